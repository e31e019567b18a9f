//! What linking needs to know about an architecture.

use super::Target;
use crate::code::RelocationKind;
use object::elf::RelocationType;

/// The facts that differ between architectures. Wherever there is an `insts`, it starts at the
/// first instruction of a relocation.
pub(crate) trait Link: Sync {
    fn facts(&self) -> &'static Facts;

    /// Makes `insts`, which will run at `place`, a reference of `kind` to `target`. It may turn an
    /// `Address` into a `TableEntry` or back. Changes nothing and fails if `target` is too far.
    #[must_use]
    fn patch(&self, kind: RelocationKind, insts: &mut [u8], place: u64, target: u64) -> bool;

    /// The ELF relocations for the first instruction and the second.
    fn elf_types(&self, kind: RelocationKind, insts: &[u8]) -> (RelocationType, Second);

    /// Assembly for `insts`, as lines. `label` is free for it to define.
    fn symbolic(&self, kind: RelocationKind, insts: &[u8], symbol: &str, label: &str) -> String;

    /// What a file says about itself if it holds code for all of `targets`.
    fn header(&self, targets: &[Target]) -> Header;

    /// The length of the instruction that `bytes` start with, or a step past an unknown one.
    fn instruction_len(&self, bytes: &[u8]) -> usize;

    #[cfg(feature = "disasm")]
    fn capstone(&self) -> capstone::CsResult<capstone::Capstone>;
}

pub(crate) struct Facts {
    pub architecture: object::Architecture,
    /// Stores a symbol's address in 64 bits.
    pub absolute: RelocationType,
    /// Store the distance from a field to a symbol, in 32 and in 64 bits.
    pub distances: [Distance; 2],
    /// DWARF register numbers.
    pub stack_pointer: u8,
    pub return_address: u8,
    /// The bytes of return address that a call pushes.
    pub pushed: i32,
    /// The bytes that a `Call` relocation covers, and that the other kinds do.
    pub call_len: usize,
    pub address_len: usize,
    /// Whether a relocation is a distance in the last four of those bytes, counted from their end.
    pub counts_from_end: bool,
    /// Whether symbols mark where instructions and data start.
    pub has_mapping_symbols: bool,
    /// Whether an `Address` depends on the distance alone, not on where the section is placed.
    pub relative_addresses: bool,
    /// Jumps to the address stored right after these instructions, which fill whole doublewords.
    /// It changes only a register that holds nothing at a call.
    pub veneer: &'static [u32],
    /// Fills the gaps between functions: a run of it traps.
    pub fill: u8,
    /// Starts a comment in assembly.
    pub comment: &'static str,
    /// Marks a function that takes or gives a value in registers that a lazy binder may not keep.
    pub variant_directive: &'static str,
    pub is_variant: fn(Target, crate::ir::Type) -> bool,
}

impl Facts {
    /// The bytes that a relocation covers.
    pub fn len(&self, kind: RelocationKind) -> usize {
        if kind == RelocationKind::Call { self.call_len } else { self.address_len }
    }

    /// How far into those bytes the place is that the relocation's distance counts from.
    pub fn origin(&self, kind: RelocationKind) -> usize {
        if self.counts_from_end { self.len(kind) } else { 0 }
    }

    /// How to store a distance in a field of so many `bytes`.
    pub fn distance(&self, bytes: u8) -> &Distance {
        &self.distances[usize::from(bytes == 8)]
    }
}

/// Relocations, each with its name in assembly.
pub(crate) struct Distance {
    pub to: (RelocationType, &'static str),
    /// Subtracts the field's own address, unless `to` does.
    pub from: Option<(RelocationType, &'static str)>,
}

/// The ELF relocation of a pair's second instruction.
pub(crate) enum Second {
    None,
    /// It names the same symbol as the first.
    OfSymbol(RelocationType),
    /// It names a label on the first instruction.
    OfFirst(RelocationType),
}

#[derive(Default)]
pub(crate) struct Header {
    pub e_flags: object::elf::FileFlags,
    /// A section of build attributes: its name, type and contents.
    pub attributes: Option<(&'static str, object::elf::SectionType, Vec<u8>)>,
    /// A GNU property and its value.
    pub property: Option<(object::elf::GnuPropertyType, u32)>,
    /// Lines that make an assembler accept every instruction, and encode each as written.
    pub directives: String,
}

/// The 32-bit instruction `index`.
pub(super) fn word(insts: &[u8], index: usize) -> u32 {
    u32::from_le_bytes(insts.as_chunks().0[index])
}

pub(super) fn set_words(insts: &mut [u8], words: &[u32]) {
    for (inst, word) in insts.as_chunks_mut().0.iter_mut().zip(words) {
        *inst = word.to_le_bytes();
    }
}

pub(super) fn fits(value: i64, bits: u32) -> bool {
    matches!(value >> (bits - 1), 0 | -1)
}

#[cfg(all(test, any(feature = "riscv64", feature = "aarch64")))]
mod tests {
    use super::*;
    use crate::target::{Arch, backend};
    use RelocationKind::{Address, Call, TableEntry};

    const PLACE: u64 = 0x40_0000_0ff8;

    /// The instructions after patching them to refer to `distance` bytes from themselves.
    fn patched(
        arch: Arch,
        kind: RelocationKind,
        insts: [u32; 2],
        distance: i64,
    ) -> Option<[u32; 2]> {
        let mut bytes = [0; 8];
        set_words(&mut bytes, &insts);
        let target = PLACE.wrapping_add_signed(distance);
        let reaches = backend::link(arch).patch(kind, &mut bytes, PLACE, target);
        let after = [word(&bytes, 0), word(&bytes, 1)];
        assert!(reaches || after == insts);
        reaches.then_some(after)
    }

    #[test]
    #[cfg(feature = "riscv64")]
    fn riscv64_reaches_to_its_limits() {
        // `auipc a0, 0; addi a0, a0, 0`
        let patch = |kind, by| patched(Arch::Riscv64, kind, [0x0000_0517, 0x0005_0513], by);
        assert_eq!(patch(Address, 0x7ff), Some([0x0000_0517, 0x7ff5_0513]));
        assert_eq!(patch(TableEntry, 0x800), Some([0x0000_1517, 0x8005_3503]));
        assert_eq!(patch(Call, 0x7fff_f7fe), Some([0x7fff_f517, 0x7fe5_0567]));
        assert_eq!(patch(Call, 0x7fff_f800), None);
        assert_eq!(patch(Address, -0x8000_0800), Some([0x8000_0517, 0x8005_0513]));
        assert_eq!(patch(Address, -0x8000_0801), None);
    }

    #[test]
    #[cfg(feature = "aarch64")]
    fn aarch64_reaches_to_its_limits() {
        let call = |by| patched(Arch::Aarch64, Call, [0x9400_0000, 0], by).map(|insts| insts[0]);
        assert_eq!([(1 << 27) - 4, 1 << 27].map(call), [Some(0x95ff_ffff), None]);
        assert_eq!([-1 << 27, (-1 << 27) - 4].map(call), [Some(0x9600_0000), None]);
        // `adrp x1, .; add x1, x1, #0`. The next page is eight bytes away.
        let patch = |kind, by| patched(Arch::Aarch64, kind, [0x9000_0001, 0x9100_0021], by);
        assert_eq!(patch(Address, 9), Some([0xb000_0001, 0x9100_0421]));
        assert_eq!(patch(TableEntry, (1 << 32) - 4096), Some([0xf07f_ffe1, 0xf947_fc21]));
        assert_eq!(patch(Address, (1 << 32) - 4088), None);
        assert_eq!(patch(Address, (-1 << 32) - 4088), Some([0x9080_0001, 0x9100_0021]));
        assert_eq!(patch(Address, (-1 << 32) - 4089), None);
    }
}
