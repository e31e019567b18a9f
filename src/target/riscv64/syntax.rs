//! How the table's irregular fields are written. Each function gets a field's value and all of its
//! row's arguments, and gives nothing if those make no instruction.

use super::rv::Group;
use crate::machine::table::Args;

/// A shift's amount, which must be below 32 if the row's first argument makes it a `w` form.
pub(super) fn shift_amount(amount: i32, args: &Args) -> Option<String> {
    (amount < 64 >> args[0]).then(|| amount.to_string())
}

/// The SEW of a `vsetivli`. Half a register need not hold an element of 64 bits.
pub(super) fn element_bits(log2_bytes: i32, args: &Args) -> Option<String> {
    let half = args[2] == Group::Half as i32;
    (log2_bytes < 3 || !half).then(|| (8 << log2_bytes).to_string())
}

pub(super) fn vector(number: i32, _: &Args) -> Option<String> {
    Some(format!("v{number}"))
}

/// A source that must differ from the register that is the row's argument `RESULT`.
pub(super) fn vector_unlike<const RESULT: usize>(number: i32, args: &Args) -> Option<String> {
    vector(number, args).filter(|_| number != args[RESULT])
}
