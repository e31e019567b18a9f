//! Every instruction of the x86-64 table, at each size, against LLVM's assembler and capstone.

use super::report;
use crate::assembly::assemble;
use crate::{Machine, Result};
use eyot::internals::{Sample, samples};
use object::{Object, ObjectSection};
use std::path::Path;

/// More bytes than any instruction has, and what fills them up.
const SLOT: usize = 16;
const FILLER: u8 = 0xcc;

fn all_samples(machine: Machine) -> Result<Vec<Sample>> {
    let mut random = fastrand::Rng::with_seed(2);
    let samples = samples(machine.target("")?.arch(), || random.u64(..), 8)?;
    assert!(samples.len() > 8_000, "there are only {} samples", samples.len());
    Ok(samples)
}

/// Fails unless each text assembles to its sample's bytes. Only an object has labels filled in.
fn assembles_back(machine: Machine, mc: &Path, texts: &[(&Sample, &str)]) -> Result {
    let lines = texts.iter().map(|(_, text)| format!("{text}\n.balign {SLOT}, {FILLER}\n"));
    let file = assemble(machine, mc, &lines.collect::<String>(), &[])?;
    let file = object::File::parse(&file[..])?;
    let code = file.section_by_name(".text").ok_or("there is no code")?.data()?;
    assert_eq!(code.len(), SLOT * texts.len(), "each line is one instruction");
    report(texts.iter().zip(code.chunks(SLOT)).filter_map(|(&(sample, text), slot)| {
        let rest = slot.strip_prefix(&sample.bytes[..]);
        let same = rest.is_some_and(|rest| rest.iter().all(|&byte| byte == FILLER));
        (!same).then(|| (sample, format!("llvm-mc makes {slot:02x?} of `{text}`")))
    }))
}

/// A row's own text, and what our decoder makes of its bytes.
pub fn rows_assemble(machine: Machine, mc: &Path) -> Result {
    let samples = all_samples(machine)?;
    let undecoded = samples.iter().filter(|sample| sample.decoded.is_none());
    report(undecoded.map(|sample| (sample, "eyot cannot decode it".to_owned())))?;
    let texts = samples.iter().flat_map(|s| [Some(&s.text), s.decoded.as_ref()].map(|t| (s, t)));
    assembles_back(machine, mc, &texts.filter_map(|(s, t)| Some((s, &t?[..]))).collect::<Vec<_>>())
}

/// Capstone reads all of each sample's bytes, as something that assembles to them again.
#[cfg(feature = "disasm")]
pub fn capstone_agrees(machine: Machine, mc: &Path) -> Result {
    use capstone::arch::x86::{ArchMode, ArchSyntax};
    use capstone::prelude::*;
    let capstone = Capstone::new().x86().mode(ArchMode::Mode64).syntax(ArchSyntax::Att).build()?;
    let samples = all_samples(machine)?;
    let read = |sample: &Sample| {
        let insts = capstone.disasm_count(&sample.bytes, 0, 1).ok()?;
        let inst = insts.first().filter(|inst| inst.len() == sample.bytes.len())?;
        let (mnemonic, operands) = (inst.mnemonic()?, inst.op_str()?);
        // At address zero, a branch's target is its offset.
        let is_branch = sample.text.split_once(' ').is_some_and(|(_, to)| {
            to.strip_prefix('.').is_some_and(|distance| distance.parse::<i64>().is_ok())
        });
        Some(format!("{mnemonic} {}{operands}", if is_branch { ".+" } else { "" }))
    };
    let texts: Vec<_> = samples.iter().map(|sample| (sample, read(sample))).collect();
    let unread = texts.iter().filter(|(_, text)| text.is_none());
    report(unread.map(|&(sample, _)| (sample, "capstone cannot read it".to_owned())))?;
    let texts = texts.iter().filter_map(|(sample, text)| Some((*sample, text.as_deref()?)));
    assembles_back(machine, mc, &texts.collect::<Vec<_>>())
}
