//! The reader and the printer of CLIF.

mod errors;
mod files;
mod reading;

/// Uses every kind of declaration and operand, spelled as the printer spells it.
pub const SAMPLE: &str = include_str!("sample.clif");
