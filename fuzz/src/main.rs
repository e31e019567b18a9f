//! Joins libFuzzer to the trial and the mutations of `tests/ir/damage/`.
//!
//! `EYOT_FUZZ` names the folder of a run, which is called `clif` or `llvm`. Its file `words` has
//! text to take words from, and faults go to its folder `finds`.

#![no_main]

mod finds;
#[path = "../../tests/ir/damage/mutate.rs"]
mod mutate;
#[path = "../../tests/ir/damage/trial.rs"]
mod trial;

use fastrand::Rng;
use libfuzzer_sys::{Corpus, fuzz_crossover, fuzz_mutator, fuzz_target, fuzzer_mutate};
use mutate::Mutator;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;
use trial::Language;

/// An input that takes longer is not mutated further, or such inputs would take all the time.
const COSTLY: Duration = Duration::from_millis(40);
/// An input that takes longer is a find.
const SLOW: Duration = Duration::from_secs(2);

static FOLDER: LazyLock<PathBuf> =
    LazyLock::new(|| std::env::var_os("EYOT_FUZZ").expect("run scripts/fuzz-readers").into());
static MUTATOR: LazyLock<Mutator> = LazyLock::new(|| {
    Mutator::new(&std::fs::read_to_string(FOLDER.join("words")).expect("the folder has `words`"))
});

fuzz_target!(init: finds::watch(), |bytes: &[u8]| -> Corpus {
    let language = if FOLDER.ends_with("llvm") { Language::Llvm } else { Language::Clif };
    let began = processor_time();
    let outcome = finds::catch(|| trial::run(language, bytes));
    let time = processor_time() - began;
    let fault = match outcome {
        Ok(_) if time < COSTLY => return Corpus::Keep,
        Ok(_) if time < SLOW => return Corpus::Reject,
        Ok(_) => format!("slow\n{time:?}"),
        Err(fault) => fault,
    };
    finds::keep(&FOLDER.join("finds"), &fault, bytes).expect("a find can be written");
    Corpus::Reject
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let rng = &mut Rng::with_seed(seed.into());
    let text = String::from_utf8_lossy(&data[..size]);
    let (heading, body) = text.split_once('\n').unwrap_or(("", &text));
    let changed = match rng.u8(..10) {
        0 | 1 => None,
        2 => Some(trial::random_heading(heading, rng) + body),
        _ => MUTATOR.mutate(body, rng).map(|body| format!("{heading}\n{body}")),
    };
    match changed {
        Some(text) => fill(&mut data[..max_size], &text),
        None => fuzzer_mutate(data, size, max_size),
    }
});

fuzz_crossover!(|text: &[u8], donor: &[u8], out: &mut [u8], seed: u32| {
    let [text, donor] = [text, donor].map(String::from_utf8_lossy);
    let grafted = mutate::graft(&text, &donor, &mut Rng::with_seed(seed.into()));
    grafted.map_or(0, |text| fill(out, &text))
});

fn fill(out: &mut [u8], text: &str) -> usize {
    let len = text.len().min(out.len());
    out[..len].copy_from_slice(&text.as_bytes()[..len]);
    len
}

/// Unlike the time on the wall, this does not depend on what else the machine is doing.
fn processor_time() -> Duration {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `now` is valid for writing.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut now) };
    Duration::new(now.tv_sec as u64, now.tv_nsec as u32)
}
