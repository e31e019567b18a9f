//! Damaged text is refused with a place, or compiles like any other.
//!
//! `scripts/fuzz-readers` does the same for much longer, and with coverage to guide it.

mod mutate;
pub mod trial;
mod types;

use crate::{clif, llvm, print, reprint};
use eyot::ir::Scalar;
use eyot::{ErrorKind, Interpreter};
use fastrand::Rng;
use mutate::Mutator;
use trial::{Language, Reached};

/// With the sample, these have the rarer instructions and intrinsics.
const LLVM_TEXTS: [&str; 7] = [
    llvm::SAMPLE,
    include_str!("../../../filetests/llvm/control.ll"),
    include_str!("../../../filetests/llvm/floats.ll"),
    include_str!("../../../filetests/llvm/globals.ll"),
    include_str!("../../../filetests/llvm/memory.ll"),
    include_str!("../../../filetests/llvm/scalable.ll"),
    include_str!("../../../filetests/llvm/vectors.ll"),
];

fn rounds() -> usize {
    std::env::var("EYOT_DAMAGE").map_or(500, |rounds| rounds.parse().unwrap())
}

fn attempt(language: Language, input: &str) -> Reached {
    let outcome = std::panic::catch_unwind(|| trial::run(language, input.as_bytes()));
    outcome.unwrap_or_else(|_| panic!("for the input:\n{input}"))
}

/// So many texts, each one of `originals` with a change or two.
fn damaged(originals: &[&str], count: usize) -> Vec<String> {
    let (mutator, mut rng) = (Mutator::new(&originals.concat()), Rng::with_seed(1));
    let mut damage = || {
        let mut text = rng.choice(originals)?.to_string();
        for _ in 0..rng.u8(1..3) {
            text = mutator.mutate(&text, &mut rng)?;
        }
        Some(trial::random_heading("", &mut rng) + &text)
    };
    std::iter::repeat_with(&mut damage).flatten().take(count).collect()
}

fn check_all(language: Language, inputs: &[String]) {
    let reached: Vec<_> = inputs.iter().map(|input| attempt(language, input)).collect();
    for end in [Reached::Nothing, Reached::Code] {
        let count = reached.iter().filter(|&&it| it == end).count();
        assert!(count > inputs.len() / 20, "only {count} reached {end:?}");
    }
}

fn damaged_clif() -> Vec<String> {
    damaged(&clif::SAMPLE.split_inclusive("}\n").collect::<Vec<_>>(), 8 * rounds())
}

#[test]
fn clif_never_panics() {
    check_all(Language::Clif, &damaged_clif());
}

#[test]
fn llvm_never_panics() {
    check_all(Language::Llvm, &damaged(&LLVM_TEXTS, rounds()));
}

#[test]
fn clif_that_is_accepted_reads_back_and_is_interpreted() {
    let mut rng = Rng::with_seed(2);
    for functions in damaged_clif().iter().flat_map(|text| eyot::clif::read(text)) {
        let printed = print(&functions);
        assert_eq!(reprint(&printed), printed);
        for func in &functions {
            let params = func.signature().params().iter();
            let args: Vec<_> = params.map(|p| Scalar::from_bits(p.ty(), rng.u128(..3))).collect();
            let error = Interpreter::new(&functions).with_step_limit(200).call(func.name(), &args);
            assert_ne!(error.err().map(|error| error.kind()), Some(ErrorKind::Internal), "{func}");
        }
    }
}

#[test]
fn text_that_is_cut_short_inside_a_function_is_refused() {
    for (language, text, keyword) in
        [(Language::Clif, clif::SAMPLE, "function"), (Language::Llvm, llvm::SAMPLE, "define")]
    {
        let inside = text.find(keyword).unwrap() + 1..text.find("\n}").unwrap() + 2;
        for len in (0..text.len()).filter(|&len| text.is_char_boundary(len)) {
            let is_refused = attempt(language, &text[..len]) == Reached::Nothing;
            assert!(is_refused || !inside.contains(&len), "{}", &text[..len]);
        }
    }
}
