//! The shrinker on failures of each sort. The wrong results come from a compiler with a planted
//! fault: eyot itself, given the program with one opcode swapped for another.

use super::shrink;
use crate::batch::{Batch, Header};
use crate::case::{Call, Case, MOST_STEPS};
use crate::families::{Family, GPU, Platform};
use crate::runner::Runner;
use crate::running;
use fastrand::Rng;
use libtest_mimic::{Failed, Trial};

pub fn trials() -> Vec<Trial> {
    let planted = |name: &str, family, target, swap, most| {
        let test = move |runner: &Runner| wrong_result(runner, family, target, swap, most);
        running(format!("shrink::{name}"), &[target], test)
    };
    vec![
        planted("integers", "scalar", "x86_64", ["sshr", "ushr"], 5),
        planted("floats", "scalar", "aarch64", ["fmin", "fmax"], 5),
        planted("vectors", "vectors", "x86_64", ["sadd_sat", "uadd_sat"], 30),
        planted("kernels", "scalar_kernels", GPU, ["smin", "umin"], 20),
        running("shrink::refusal".to_owned(), &["x86_64", "riscv64"], refusal),
        Trial::test("shrink::undefined_programs", undefined_programs),
    ]
}

fn header(target: &'static str) -> Header {
    Header { target, settings: Vec::new(), interprets: true }
}

/// The first program of a middling size that `fails`.
fn failing(family: &str, target: &str, fails: impl Fn(&Case) -> bool) -> Result<Case, Failed> {
    let (family, platform) = (Family::named(family).ok_or(family)?, Platform::new(target, &[""]));
    for seed in 0..2000 {
        let case = (family.generate)("p", platform, &mut Rng::with_seed(seed))?;
        if (100..300).contains(&case.instructions()) && fails(&case) {
            return Ok(case);
        }
    }
    Err("no program fails".into())
}

fn wrong_result(
    runner: &Runner,
    family: &str,
    target: &'static str,
    [right, wrong]: [&str; 2],
    most: usize,
) -> Result<(), Failed> {
    let swapped = |text: &str| {
        let swap =
            |text: String, end| text.replace(&format!(" {right}{end}"), &format!(" {wrong}{end}"));
        [' ', '.'].into_iter().fold(text.to_owned(), swap)
    };
    let fails = |case: &Case| {
        let miscompiled = Case::read(&swapped(&case.module.to_string()), case.calls.clone());
        miscompiled.and_then(|it| Ok(it.endings()? != case.endings()?)).unwrap_or(false)
    };
    let small = shrink(&failing(family, target, fails)?, fails)?;
    let text = header(target).filetest(std::slice::from_ref(&small))?;
    if small.instructions() > most || small.calls.len() > 1 || !fails(&small) {
        return Err(format!("this is not a small program that fails:\n{text}").into());
    }
    // A launch line has no numbers to hold the swapped kernel to.
    if target != GPU && runner.test(&swapped(&text))?.is_none() {
        return Err(format!("this filetest misses the planted fault:\n{text}").into());
    }
    runner.require(&text)
}

/// RISC-V has no atomics on `i128`, so a program that was generated for x86-64 may be refused.
fn refusal(runner: &Runner) -> Result<(), Failed> {
    let has_one = |case: &Case| {
        let mut all = case.module.functions().flat_map(eyot::internals::instructions);
        all.any(|inst| inst == ("atomic_rmw", eyot::ir::Type::I128))
    };
    let mut batch = Batch::new(Family::named("scalar").ok_or("no family")?, "riscv64", 0, 4)?;
    batch.name = "refusal".to_owned();
    batch.header.settings.push("no_constant_pools".to_owned());
    batch.cases.insert(1, failing("scalar", "x86_64", has_one)?);
    let path = batch.check(runner)?.ok_or("the batch passes")?.path;
    let text = std::fs::read_to_string(&path)?;
    std::fs::remove_file(path)?;
    if text.lines().count() > 30 || !text.contains("atomic_") || text.contains("set ") {
        return Err(format!("this is not small, or has lost the fault:\n{text}").into());
    }
    runner.require(&text.replace("target riscv64", "target x86_64"))
}

/// Each of these returns something that machine code need not.
const UNDEFINED: [&str; 7] = [
    "v1 = stack_addr.i64 ss0\nv2 = load.i64 v1",
    "v2 = stack_addr.i64 ss0",
    "v2 = get_pinned_reg.i64",
    "v1 = sqrt v0\nv2 = bitcast.i64 v1",
    "v1 = splat.f64x2 v0\nv3 = sqrt v1\nv4 = extractlane v3, 1\nv2 = bitcast.i64 v4",
    "v2 = fcvt_to_uint_unchecked.i64 v0",
    "v1 = f64const sNaN:0x1\nv3 = fmin_num v0, v1\nv2 = fcvt_to_sint_sat.i64 v3",
];

fn undefined_programs() -> Result<(), Failed> {
    let call = Call::Run { function: "f".to_owned(), args: vec![(-1.5).into()] };
    for body in UNDEFINED {
        let head = "function %f(f64) -> i64 {\nss0 = explicit_slot 8\nblock0(v0: f64):";
        let case = Case::read(&format!("{head}\n{body}\nreturn v2\n}}"), vec![call.clone()])?;
        case.endings()?;
        if case.is_well_defined(MOST_STEPS) {
            return Err(format!("this is taken to be well defined:\n{body}").into());
        }
    }
    Ok(())
}
