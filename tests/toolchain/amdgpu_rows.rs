//! Every encoding of every row of the GPU's table, against LLVM's assembler.

use crate::Result;
use crate::support::{llvm, output, trial};
use eyot::internals::samples;
use libtest_mimic::Trial;
use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

pub fn trials() -> Vec<Trial> {
    vec![trial("amdgpu::rows_assemble".to_owned(), [llvm("llvm-mc")], |[mc]| rows_assemble(&mc))]
}

/// The bytes of each line.
fn encode(mc: &Path, lines: &[&str]) -> Result<Vec<Vec<u8>>> {
    let file = tempfile::NamedTempFile::with_suffix(".s")?;
    std::fs::write(&file, lines.join("\n"))?;
    let flags =
        ["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "--show-encoding", "--fatal-warnings"];
    let listing = output(Command::new(mc).args(flags).arg(file.path()))?;
    let parse = |line: &str| {
        let list = line.strip_suffix(']')?.split_once("encoding: [")?.1;
        list.split(',').map(|byte| u8::from_str_radix(byte.get(2..)?, 16).ok()).collect()
    };
    Ok(listing.lines().filter_map(parse).collect())
}

fn rows_assemble(mc: &Path) -> Result {
    let mut random = fastrand::Rng::with_seed(2);
    let samples = samples(eyot::Arch::Amdgpu, || random.u64(..), 24)?;
    assert!(samples.len() > 24 * 500, "only {} samples", samples.len());
    let theirs = encode(mc, &samples.iter().map(|sample| &sample.text[..]).collect::<Vec<_>>())?;
    assert_eq!(theirs.len(), samples.len(), "each line is one instruction");

    let mut faults = BTreeMap::new();
    for (sample, bytes) in samples.iter().zip(theirs) {
        let (text, ours, decoded) = (&sample.text, &sample.bytes, &sample.decoded);
        if *ours != bytes || decoded.as_ref() != Some(text) {
            let fault =
                format!("`{text}` is {bytes:02x?}; ours is {ours:02x?}, read as {decoded:?}\n");
            faults.entry(sample.row).or_insert(fault);
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.into_values().collect::<String>().into()) }
}
