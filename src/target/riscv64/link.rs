//! Relocations and veneers on RISC-V.
//!
//! No relocation is marked for relaxation: a linker that shortened a call would move the branch
//! targets, trap sites and stack maps after it.

use super::Riscv64;
use crate::code::RelocationKind::{self, Address, Call, TableEntry, ThreadOffset};
use crate::machine::Backend;
use crate::target::link::{Distance, Facts, Header, Link, Second, fits, set_words, word};
use crate::target::{Feature, Target};
use object::elf::{self, RelocationType};

const AUIPC: u32 = 0x0017;
const JALR: u32 = 0x0067;
const ADDI: u32 = 0x0013;
const LD: u32 = 0x3003;
/// The `rd` and `rs1` fields.
const REGISTERS: u32 = 0x1f << 7 | 0x1f << 15;

/// Extensions and their versions, in canonical order, each with the feature that calls for it.
const EXTENSIONS: &[(&str, Option<Feature>)] = &[
    ("rv64i2p1_m2p0_a2p1_f2p2_d2p2", None),
    ("c2p0", Some(Feature::Compressed)),
    ("v1p0", Some(Feature::Vector)),
    ("zicond1p0", Some(Feature::Zicond)),
    ("zicsr2p0_zifencei2p0", None),
    ("zba1p0", Some(Feature::Zba)),
    ("zbb1p0", Some(Feature::Zbb)),
    ("zbs1p0", Some(Feature::Zbs)),
    ("zve32f1p0_zve32x1p0_zve64d1p0_zve64f1p0_zve64x1p0", Some(Feature::Vector)),
    ("zvl128b1p0_zvl32b1p0_zvl64b1p0", Some(Feature::Vector)),
];

/// The name of the register that instruction `index` writes, as the table prints it in an `auipc`.
fn destination(insts: &[u8], index: usize) -> String {
    let auipc = AUIPC | word(insts, index) & 0x1f << 7;
    let text = Riscv64::decode(&auipc.to_le_bytes()).map(|inst| inst.text);
    text.unwrap_or_default().split([' ', ',']).nth(1).unwrap_or_default().to_owned()
}

impl Link for Riscv64 {
    fn facts(&self) -> &'static Facts {
        &Facts {
            architecture: object::Architecture::Riscv64,
            absolute: elf::R_RISCV_64,
            distances: [
                Distance { to: (elf::R_RISCV_32_PCREL, "R_RISCV_32_PCREL"), from: None },
                Distance {
                    to: (elf::R_RISCV_ADD64, "R_RISCV_ADD64"),
                    from: Some((elf::R_RISCV_SUB64, "R_RISCV_SUB64")),
                },
            ],
            stack_pointer: 2,
            return_address: 1,
            pushed: 0,
            call_len: 8,
            address_len: 8,
            counts_from_end: false,
            has_mapping_symbols: true,
            relative_addresses: true,
            // `auipc t6, 0; ld t6, 16(t6); jr t6`, and padding.
            veneer: &[0x0000_0f97, 0x010f_bf83, 0x000f_8067, 0],
            fill: 0,
            comment: "#",
            variant_directive: "variant_cc",
            is_variant: |target, ty| ty.is_vector() && target.has(Feature::Vector),
        }
    }

    fn patch(&self, kind: RelocationKind, insts: &mut [u8], place: u64, target: u64) -> bool {
        let distance = target.wrapping_sub(place) as i64;
        // The second instruction sign-extends its twelve bits, so the upper part is rounded.
        let rounded = distance.wrapping_add(0x800);
        if !fits(rounded, 32) {
            return false;
        }
        let opcode = match kind {
            Call => JALR,
            Address => ADDI,
            TableEntry | ThreadOffset => LD,
        };
        let first = word(insts, 0) & 0xfff | rounded as u32 & !0xfff;
        let second = word(insts, 1) & REGISTERS | opcode | (distance as u32) << 20;
        set_words(insts, &[first, second]);
        true
    }

    fn elf_types(&self, kind: RelocationKind, _: &[u8]) -> (RelocationType, Second) {
        let low = Second::OfFirst(elf::R_RISCV_PCREL_LO12_I);
        match kind {
            Call => (elf::R_RISCV_CALL_PLT, Second::None),
            Address => (elf::R_RISCV_PCREL_HI20, low),
            TableEntry => (elf::R_RISCV_GOT_HI20, low),
            ThreadOffset => (elf::R_RISCV_TLS_GOT_HI20, low),
        }
    }

    fn symbolic(&self, kind: RelocationKind, insts: &[u8], symbol: &str, label: &str) -> String {
        let (base, result) = (destination(insts, 0), destination(insts, 1));
        let low = format!("%pcrel_lo({label})");
        let (operator, second) = match kind {
            Call => return call(&base, &result, symbol),
            Address => ("pcrel_hi", format!("addi {result}, {base}, {low}")),
            TableEntry => ("got_pcrel_hi", format!("ld {result}, {low}({base})")),
            ThreadOffset => ("tls_ie_pcrel_hi", format!("ld {result}, {low}({base})")),
        };
        format!("{label}:\n\tauipc {base}, %{operator}({symbol})\n\t{second}")
    }

    fn header(&self, targets: &[Target]) -> Header {
        let used = |feature| targets.iter().any(|target| target.has(feature));
        let extensions = EXTENSIONS.iter().filter(|(_, feature)| feature.is_none_or(used));
        let isa = extensions.map(|&(name, _)| name).collect::<Vec<_>>().join("_");
        let mut e_flags = elf::EF_RISCV_FLOAT_ABI_DOUBLE;
        if used(Feature::Compressed) {
            e_flags.0 |= elf::EF_RISCV_RVC.0;
        }
        Header {
            e_flags,
            attributes: Some((".riscv.attributes", elf::SHT_RISCV_ATTRIBUTES, attributes(&isa))),
            property: None,
            directives: format!(
                "\t.attribute stack_align, 16\n\t.attribute arch, \"{isa}\"\n\
                 \t.option norelax\n\t.option exact\n"
            ),
        }
    }

    fn instruction_len(&self, bytes: &[u8]) -> usize {
        if bytes[0] & 3 == 3 { 4 } else { 2 }
    }

    #[cfg(feature = "disasm")]
    fn capstone(&self) -> capstone::CsResult<capstone::Capstone> {
        use capstone::arch::riscv::{ArchExtraMode, ArchMode};
        use capstone::prelude::*;
        let compressed = [ArchExtraMode::RiscVC].into_iter();
        Capstone::new().riscv().mode(ArchMode::RiscV64).extra_mode(compressed).build()
    }
}

/// A pseudo-instruction where there is one. LLVM's take no quoted names.
fn call(base: &str, link: &str, symbol: &str) -> String {
    match (base, link, symbol.starts_with('"')) {
        ("ra", "ra", false) => format!("\tcall {symbol}"),
        ("t1", "zero", false) => format!("\ttail {symbol}"),
        (_, "zero", false) => format!("\tjump {symbol}, {base}"),
        _ => format!(
            "\t.reloc ., R_RISCV_CALL_PLT, {symbol}\n\tauipc {base}, 0\n\tjalr {link}, 0({base})"
        ),
    }
}

/// The psABI's attribute section: one vendor, with one list that covers the whole file.
fn attributes(isa: &str) -> Vec<u8> {
    const FILE: u8 = 1;
    const STACK_ALIGN: u8 = 4;
    const ARCH: u8 = 5;
    let length = |bytes: usize| (bytes as u32).to_le_bytes();
    let pairs = [&[STACK_ALIGN, 16, ARCH], isa.as_bytes(), &[0]].concat();
    let vendor = [b"riscv\0", &[FILE][..], &length(5 + pairs.len()), &pairs].concat();
    [b"A", &length(4 + vendor.len())[..], &vendor].concat()
}
