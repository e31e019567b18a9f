//! Padding in as few instructions as may be. A long nop names an address, which it never reads.

use super::RAX;
use super::x64::{self, Address, L, W};
use crate::machine::Inst;

/// The long nop that starts `bytes` bytes of padding, and its length.
pub(super) fn longest(bytes: u32) -> Option<(Inst, u32)> {
    // Two bytes left over would take two nops.
    let len = if bytes == 11 { 8 } else { bytes.min(9) };
    // An assembler would drop a displacement of zero, and shorten one that fits a byte.
    let (near, far) = (1, 128);
    let (size, at) = match len {
        ..3 => return None,
        3 => (L, Address::at(RAX, 0)),
        4 => (L, Address::at(RAX, near)),
        5 => (L, Address::indexed(RAX, RAX, 0, near)),
        6 => (W, Address::indexed(RAX, RAX, 0, near)),
        7 => (L, Address::at(RAX, far)),
        8 => (L, Address::indexed(RAX, RAX, 0, far)),
        _ => (W, Address::indexed(RAX, RAX, 0, far)),
    };
    Some((x64::nop_memory(size, at), len))
}
