//! Damaged text is refused with a place, or is a module like any other.

use super::SAMPLE;
use crate::mutation::mutate;
use eyot::{ErrorKind, llvm};

const EXTRAS: &str = "i1 i128 i129 ptr void label metadata token fp128 half {} [0xi8] <1xi1> %0 @f \
                      undef null -1 0 4294967296 18446744073709551615 \" \\ % é \0 ; ( ) { } < * ...";

/// Other texts to damage, which have the rarer instructions and intrinsics.
const FILETESTS: [&str; 6] = [
    include_str!("../../../filetests/llvm/control.ll"),
    include_str!("../../../filetests/llvm/floats.ll"),
    include_str!("../../../filetests/llvm/globals.ll"),
    include_str!("../../../filetests/llvm/memory.ll"),
    include_str!("../../../filetests/llvm/scalable.ll"),
    include_str!("../../../filetests/llvm/vectors.ll"),
];

/// Whether `text` is accepted.
fn survives(text: &str) -> bool {
    let Err(error) = llvm::read(text) else { return true };
    assert!(error.line().is_some() && error.kind() != ErrorKind::Internal, "{error}\n{text}");
    assert!(error.with_source("a.ll", text).to_string().contains("--> a.ll:"));
    false
}

#[test]
fn damaged_text_never_panics() {
    let rounds = std::env::var("EYOT_DAMAGE").map_or(500, |rounds| rounds.parse().unwrap());
    let (mut rng, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..rounds {
        let mut text = FILETESTS.get(rng.usize(..9)).unwrap_or(&SAMPLE).to_string();
        for _ in 0..rng.u8(1..3) {
            text = mutate(&text, EXTRAS, &mut rng);
        }
        accepted += usize::from(survives(&text));
    }
    assert!((rounds / 20..rounds * 19 / 20).contains(&accepted), "{accepted} accepted");
}

#[test]
fn text_that_is_cut_short_inside_a_function_is_refused() {
    let inside = SAMPLE.find("define").unwrap()..SAMPLE.find("\n}").unwrap() + 2;
    for len in (0..SAMPLE.len()).filter(|&len| SAMPLE.is_char_boundary(len)) {
        assert!(!(survives(&SAMPLE[..len]) && inside.contains(&len)), "{}", &SAMPLE[..len]);
    }
}
