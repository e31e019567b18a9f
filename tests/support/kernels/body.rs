//! The text of a kernel, and how it reaches its inputs and outputs.

use super::types::Ty;
use std::fmt;

/// `%out` is compared afterwards. `%in` holds the rows of inputs.
pub const PARAMETERS: &str = "ptr addrspace(1) noalias %out, ptr addrspace(1) noalias readonly %in";

/// How many rows `%in` has.
pub const ROWS: usize = 256;
pub const ROW_BYTES: usize = 128;

/// The body of a kernel, as it is written.
#[derive(Default)]
pub struct Body {
    pub text: String,
    values: usize,
}

impl Body {
    /// Adds an instruction, and gives the name of its result.
    pub fn value(&mut self, instruction: impl fmt::Display) -> String {
        self.values += 1;
        self.text += &format!("  %v{} = {instruction}\n", self.values);
        format!("%v{}", self.values)
    }

    pub fn line(&mut self, line: impl fmt::Display) {
        self.text += &format!("  {line}\n");
    }

    /// The address of 16-byte slot number `slot`, counted from `offset` bytes into `base`.
    pub fn slot(&mut self, base: &str, offset: usize, slot: &str) -> String {
        let at = self.value(format!("getelementptr <4 x i32>, {base}, i32 {slot}"));
        let pointer = base.rsplit_once(' ').unwrap().0;
        format!(
            "{pointer} {}",
            self.value(format!("getelementptr i8, {pointer} {at}, i32 {offset}"))
        )
    }

    /// Loads from the row of inputs that is `skipped` rows after `row`.
    pub fn input(&mut self, ty: Ty, skipped: usize, row: &str) -> String {
        let slot = self.value(format!("mul i32 {row}, {}", ROW_BYTES / 16));
        let address = self.slot("ptr addrspace(1) %in", skipped * ROW_BYTES + ty.cell(), &slot);
        self.value(format!("load {ty}, {address}, align 16"))
    }

    /// Hides which NaN a float is, since that may differ.
    pub fn settled(&mut self, ty: Ty, value: &str) -> String {
        if !ty.is_float() {
            return value.to_owned();
        }
        let (is_nan, other) =
            (self.value(format!("fcmp uno {ty} {value}, {value}")), ty.splat("77.0"));
        self.value(format!("select {} {is_nan}, {ty} {other}, {ty} {value}", ty.with_lane("i1")))
    }

    pub fn output(&mut self, ty: Ty, value: &str, offset: usize, slot: &str) {
        let (value, address) =
            (self.settled(ty, value), self.slot("ptr addrspace(1) %out", offset, slot));
        self.line(format!("store {ty} {value}, {address}, align 16"));
    }
}
