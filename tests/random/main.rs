//! Random functions must do as machine code what they do in the interpreter.
//!
//! The tests here run a small batch of each family on each of its targets. Given `campaign` as its
//! first argument, the program is `scripts/fuzz-code` instead. `docs/fuzzing.md` has the method.

mod batch;
mod campaign;
mod case;
mod constants;
mod coverage;
mod division;
mod families;
#[path = "../support/kernels/mod.rs"]
mod kernels;
mod masked;
mod runner;
mod scalar;
mod shrink;
mod sme;
#[path = "../support/mod.rs"]
mod support;
mod table;
mod vectors;

use batch::Batch;
use campaign::Campaign;
use clap::Parser;
use families::{FAMILIES, GPU, architecture};
use libtest_mimic::{Arguments, Failed, Trial};
use runner::Runner;
use std::ops::Range;
use std::process::ExitCode;
use support::tools;

/// For the masked fold's own tests. `EYOT_RANDOM=100..200` tries others.
const SEEDS: Range<u64> = 0..4;

/// The targets that a filetest of all processors needs tools for.
const PROCESSORS: &[&str] = &["x86_64", "aarch64", "riscv64"];

fn main() -> ExitCode {
    if std::env::args().nth(1).is_some_and(|first| first == "campaign") {
        return Campaign::parse_from(std::env::args().skip(1)).main();
    }
    let mut trials = vec![
        Trial::test("coverage::opcodes", coverage::every_opcode_at_every_type),
        Trial::test("coverage::folds", coverage::every_fold),
        Trial::test("coverage::well_defined", coverage::every_program_is_well_defined),
        Trial::test("masked_pairs::interpreted", masked::pairs::check_all),
    ];
    trials.extend(shrink::tests::trials());
    for family in FAMILIES {
        for (seed, &target) in (0..).zip(family.targets) {
            let name = format!("{}::{}", family.name, target.replace(' ', "+"));
            trials.push(running(name, &[target], move |runner| {
                let batch = Batch::new(family, target, seed, family.in_test)?;
                batch.check(runner)?.map_or(Ok(()), |finding| Err(finding.into()))
            }));
        }
    }
    for seed in support::seeds(SEEDS) {
        let check = move || masked::sequences::check(seed);
        trials.push(Trial::test(format!("masked::interpreted::{seed}"), check));
        trials.push(running(format!("masked_pairs::{seed}"), PROCESSORS, move |runner| {
            runner.require(&masked::pairs::filetest(seed)?)
        }));
    }
    trials.extend([8, 16, 32, 64].map(|bits| {
        let test = move |runner: &Runner| runner.require(&division::filetest(bits));
        running(format!("division::i{bits}"), PROCESSORS, test)
    }));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// A test that needs the tools to link and run code for `targets`.
fn running(
    name: String,
    targets: &[&str],
    test: impl FnOnce(&Runner) -> Result<(), Failed> + Send + 'static,
) -> Trial {
    let mut needed = Vec::new();
    for target in targets.iter().filter(|&&target| target != GPU) {
        needed.extend([tools::gcc, tools::qemu].map(|find| find(architecture(target))));
        if target.contains("has_sme") {
            needed.extend([tools::sme_qemu(), tools::sme_libgcc()]);
        }
    }
    match needed.into_iter().find_map(Result::err) {
        Some(reason) => Trial::ignorable_test(name, move || support::missing(&reason)),
        None => Trial::test(name, move || test(&Runner::default())),
    }
}
