//! The steps that `src/target/aarch64/streaming/` adds to a folded function. They have no text.
//! `isle/aarch64/sme_modes.isle` explains `when` and `what`.

use super::opcodes::Effect::{Barrier, Guarded};
use super::opcodes::Row;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    ("entry_mode", "-> ptr", "", Guarded, "Bit 0 is set if the function was entered in streaming mode."),
    ("start_streaming", "entered: ptr, when: Index", "", Barrier, "Enters streaming mode."),
    ("stop_streaming", "entered: ptr, when: Index", "", Barrier, "Leaves streaming mode."),
    ("save_length", "at: ptr", "", Barrier, "Stores the vector length at entry, for unwinders."),
    ("own_state", "what: Index", "", Barrier, "Starts a ZA or ZT0 of the function's own."),
    ("drop_state", "", "", Barrier, "Turns ZA off for the caller."),
    ("reserve_state", "area: ptr", "", Barrier, "Allocates the buffer of a lazy save, and describes it at `area`."),
    ("suspend_state", "area: ptr, what: Index", "", Barrier, "Makes state safe from a callee that does not share it."),
    ("resume_state", "area: ptr, what: Index", "", Barrier, "Undoes `suspend_state`."),
];
