//! Relocations and veneers on x86-64. Each relocation is one instruction that ends in a distance.

use super::X86_64;
use crate::code::RelocationKind::{self, Address, Call, TableEntry, ThreadOffset};
use crate::machine::Framing;
use crate::target::Target;
use crate::target::link::{Distance, Facts, Header, Link, Second};
use object::elf::{self, RelocationType};

pub(super) const CALL_LEN: i32 = 5;
const CALL: u8 = 0xe8;
/// These follow a REX prefix, and come before a ModRM byte.
const LEA: u8 = 0x8d;
const MOV: u8 = 0x8b;

const REGISTERS: [&str; 16] = [
    "rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13",
    "r14", "r15",
];

impl Link for X86_64 {
    fn facts(&self) -> &'static Facts {
        &Facts {
            architecture: object::Architecture::X86_64,
            absolute: elf::R_X86_64_64,
            distances: [
                Distance { to: (elf::R_X86_64_PC32, "R_X86_64_PC32"), from: None },
                Distance { to: (elf::R_X86_64_PC64, "R_X86_64_PC64"), from: None },
            ],
            stack_pointer: 7,
            return_address: 16,
            pushed: Self::PUSHED,
            call_len: CALL_LEN as usize,
            address_len: 7,
            counts_from_end: true,
            has_mapping_symbols: false,
            relative_addresses: true,
            // `jmp *2(%rip); int3; int3`
            veneer: &[0x0002_25ff, 0xcccc_0000],
            fill: 0xcc,
            comment: "#",
            variant_directive: "",
            is_variant: |_, _| false,
        }
    }

    fn patch(&self, kind: RelocationKind, insts: &mut [u8], place: u64, target: u64) -> bool {
        let len = self.facts().len(kind);
        let Ok(distance) = i32::try_from(target.wrapping_sub(place + len as u64) as i64) else {
            return false;
        };
        if kind != Call {
            insts[1] = if kind == Address { LEA } else { MOV };
        }
        insts[len - 4..len].copy_from_slice(&distance.to_le_bytes());
        true
    }

    fn elf_types(&self, kind: RelocationKind, _: &[u8]) -> (RelocationType, Second) {
        let only = match kind {
            Call => elf::R_X86_64_PLT32,
            Address => elf::R_X86_64_PC32,
            TableEntry => elf::R_X86_64_REX_GOTPCRELX,
            ThreadOffset => elf::R_X86_64_GOTTPOFF,
        };
        (only, Second::None)
    }

    fn symbolic(&self, kind: RelocationKind, insts: &[u8], symbol: &str, _: &str) -> String {
        let to = REGISTERS[usize::from((insts[0] & 4) << 1 | insts[2] >> 3 & 7)];
        match kind {
            Call if insts[0] == CALL => format!("\tcallq {symbol}"),
            // The assembler would shorten a jump to a near symbol.
            Call => format!("\t{{disp32}} jmp {symbol}"),
            Address => format!("\tleaq {symbol}(%rip), %{to}"),
            TableEntry => format!("\tmovq {symbol}@GOTPCREL(%rip), %{to}"),
            ThreadOffset => format!("\tmovq {symbol}@GOTTPOFF(%rip), %{to}"),
        }
    }

    fn header(&self, _: &[Target]) -> Header {
        Header::default()
    }

    fn instruction_len(&self, bytes: &[u8]) -> usize {
        super::x64::decode(bytes).map_or(1, |decoded| decoded.len)
    }

    #[cfg(feature = "disasm")]
    fn capstone(&self) -> capstone::CsResult<capstone::Capstone> {
        use capstone::arch::x86::{ArchMode, ArchSyntax};
        use capstone::prelude::*;
        Capstone::new().x86().mode(ArchMode::Mode64).syntax(ArchSyntax::Att).build()
    }
}
