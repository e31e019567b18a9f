//! The opcode table that the library is built from.

#![allow(dead_code, reason = "the build needs more of it than the tests do")]

#[path = "../../meta/gpu_opcodes.rs"]
mod gpu_opcodes;
#[path = "../../meta/opcodes.rs"]
mod opcodes;
#[path = "../../meta/sme_opcodes.rs"]
mod sme_opcodes;
#[path = "../../meta/vector_opcodes.rs"]
mod vector_opcodes;

pub use opcodes::{Effect, Opcode, VALUE_KINDS};
use std::collections::BTreeMap;
use std::sync::LazyLock;

/// Those that have a text, by name.
pub static OPCODES: LazyLock<BTreeMap<&str, Opcode>> = LazyLock::new(|| {
    opcodes::table().into_iter().filter(|op| !op.hidden).map(|op| (op.name, op)).collect()
});
