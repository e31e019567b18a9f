//! What a runtime is told about a function's sites and its frame.
//!
//! Registers have their DWARF numbers. On RISC-V, x0-x31 are 0-31 and f0-f31 are 32-63. On AArch64,
//! x0-x30 are 0-30, sp is 31 and v0-v31 are 64-95. On x86-64, rax, rdx, rcx, rbx, rsi, rdi, rbp and
//! rsp are 0-7, r8-r15 are 8-15 and xmm0-xmm15 are 17-32.

use crate::ir::Type;

/// Which instruction a [`StackMap`] is the record of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SiteKind {
    /// The record holds when control reaches its offset.
    StackMap,
    /// The record holds when control reaches its offset, and still as the callee is entered.
    Patchpoint,
    /// The record's offset is the return address. It holds throughout the call, for the registers
    /// as the callee will give them back.
    Statepoint,
}

/// Where the values of a stack map, patchpoint or statepoint are.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StackMap {
    /// The instruction's id.
    pub id: u64,
    /// From the start of the function.
    pub offset: u32,
    /// Which instruction it is.
    pub kind: SiteKind,
    /// How many bytes may be patched: from `offset` on, or for a statepoint, up to there.
    pub bytes: u32,
    /// One for each value, in order. An `anyreg` patchpoint's result and arguments come first.
    pub locations: Vec<Location>,
    /// The type of each of those values.
    pub types: Vec<Type>,
    /// A statepoint's roots.
    pub roots: Vec<RootLocation>,
    /// The registers that are needed after a patchpoint, in ascending order.
    pub live_outs: Vec<LiveOut>,
    /// Where the function's own return address is.
    pub return_address: Location,
    /// How far past `offset` a call from the site returns.
    pub(crate) call_end: u32,
    /// LLVM's numbers for a statepoint's convention and flags.
    pub(crate) llvm: [u32; 2],
}

/// Where a recorded value is. Registers have their DWARF numbers.
///
/// Only as many low bits as the value's type has mean anything, except in a `Constant`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Location {
    /// The value is in a register.
    #[non_exhaustive]
    Register {
        /// Which.
        register: u16,
        /// The value's size in bytes.
        size: u16,
    },
    /// The value is the address `base + offset`.
    #[non_exhaustive]
    Direct {
        /// The register to start from.
        base: u16,
        /// In bytes.
        offset: i32,
    },
    /// The value is in memory at `base + offset`.
    #[non_exhaustive]
    Indirect {
        /// The register to start from.
        base: u16,
        /// In bytes.
        offset: i32,
        /// The value's size in bytes.
        size: u16,
    },
    /// The value is known: an integer, sign-extended, or a float's bits.
    Constant(i64),
}

/// The frame slots of a pointer that a collector may rewrite. Several roots may share a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RootLocation {
    /// Holds the address of the object.
    pub base: Location,
    /// Holds the pointer. It is `base` itself unless the pointer is derived.
    pub pointer: Location,
}

/// A register that patched-in code must leave as it found it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LiveOut {
    /// Its DWARF number.
    pub register: u16,
    /// How many of its bytes matter.
    pub size: u8,
}

/// A function's frame, between its prologue and its epilogue.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameLayout {
    /// How far the stack pointer is below where it was at entry, unless that varies.
    pub size: Option<u32>,
    /// The stack pointer that the caller will get back.
    pub caller_stack_pointer: Location,
    /// Each register that the prologue saves, by its DWARF number, and where the caller's value is.
    /// Any other callee-saved register still holds the caller's value.
    pub saved: Vec<(u16, Location)>,
}
