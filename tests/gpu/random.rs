//! Random kernels from llc hold the emulator and the interpreter to each other.
//!
//! `EYOT_RANDOM=100..200` tries other seeds. `tests/random/` gives the same kernels to eyot.

use super::bench::Bench;
use super::generated::outline::Program;
use super::generated::writer;
use super::{Llvm, Result, support, with_llvm};
use eyot::gpu::{Emulator, Grid};
use fastrand::Rng;
use libtest_mimic::Trial;

/// The last has enough variables to spill.
const SEEDS: std::ops::Range<u64> = 1..4;

pub fn trials() -> Vec<Trial> {
    let trial = |seed| with_llvm(&format!("random::llc::{seed}"), "llc", move |it| test(seed, it));
    support::seeds(SEEDS).map(trial).collect()
}

fn test(seed: u64, llvm: &Llvm) -> Result {
    let program = Program::new(seed);
    let grid = Grid::new([program.groups as u32, 1, 1], [program.size as u32, 1, 1]);
    let bench = Bench::new(&mut Rng::with_seed(seed), grid, program.output_slots());
    let text = writer::write("random", &program);
    let module = eyot::llvm::read(&text)?;
    let expected = bench.interpret(&module, module.functions().next().ok_or("no kernel")?)?;
    bench.compare(&mut Emulator::load(&llvm.build(&text)?)?, "random", &expected)
}
