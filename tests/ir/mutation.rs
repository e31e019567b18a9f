//! Damaged text is refused with a place, or is a function like any other.

use crate::{SAMPLE, print, reprint};
use eyot::ir::{Function, Scalar};
use eyot::{ErrorKind, Interpreter, clif};
use fastrand::Rng;

const EXTRAS: &str = "i128 f64 -> 0 -1 4294967295 v4294967296 0x8000000000000000 \" \\ % é \0 ; \
                      iadd_imm band_not stack_load global_value isplit iconcat function { }";

/// Makes one change to a word or a line, which may bring in one of the words in `extras`.
pub fn mutate(text: &str, extras: &str, rng: &mut Rng) -> String {
    let by_line = rng.u8(..4) == 0;
    let ends = |c: char| if by_line { c == '\n' } else { !c.is_alphanumeric() && c != '_' };
    let mut pieces: Vec<_> = text.split_inclusive(ends).collect();
    let (at, other) = (rng.usize(..pieces.len()), rng.usize(..pieces.len()));
    let (word, end) = pieces[at].split_at(pieces[at].trim_end_matches(ends).len());
    // A word that begins alike is likely to be of the same kind, and so to get past the parser.
    let words = pieces.iter().map(|piece| piece.trim_end_matches(ends));
    let alike: Vec<_> = words.filter(|w| w.chars().next() == word.chars().next()).collect();
    match rng.u8(..8) {
        0 => drop(pieces.remove(at)),
        1 => pieces.swap(at, other),
        2 => pieces.insert(at, pieces[other]),
        3 => drop(pieces.splice(at..=at, [pick(extras.split(' ').collect(), rng), end])),
        _ => drop(pieces.splice(at..=at, [pick(alike, rng), end])),
    }
    pieces.concat()
}

fn pick<'a>(words: Vec<&'a str>, rng: &mut Rng) -> &'a str {
    words[rng.usize(..words.len())]
}

fn exercise(functions: &[Function], rng: &mut Rng) {
    let printed = print(functions);
    assert_eq!(reprint(&printed), printed);
    for func in functions {
        let params = func.signature().params().iter();
        let args: Vec<_> = params.map(|p| Scalar::from_bits(p.ty(), rng.u128(..3))).collect();
        let outcome = Interpreter::new(functions).with_step_limit(200).call(func.name(), &args);
        assert_ne!(outcome.err().map(|error| error.kind()), Some(ErrorKind::Internal), "{func}");
    }
}

#[test]
fn damaged_text_never_panics() {
    let mut rng = Rng::with_seed(1);
    let (mut accepted, mut refused) = (0, 0);
    let originals: Vec<_> = SAMPLE.split_inclusive("}\n").collect();
    for _ in 0..6000 {
        let mut text = originals[rng.usize(..originals.len())].to_owned();
        for _ in 0..rng.u8(1..4) {
            text = mutate(&text, EXTRAS, &mut rng);
        }
        let file = clif::File::read(&text);
        match clif::read(&text) {
            Ok(functions) => {
                assert_eq!(file.unwrap().definitions.len(), functions.len());
                exercise(&functions, &mut rng);
                accepted += 1;
            }
            Err(error) => {
                let shown = error.with_source("sample.clif", &text).to_string();
                assert!(shown.contains("--> sample.clif:"), "{shown}");
                refused += 1;
            }
        }
    }
    assert!(accepted > 500 && refused > 500, "{accepted} accepted, {refused} refused");
}

#[test]
fn a_function_that_is_cut_short_is_refused() {
    let end = SAMPLE.find('}').unwrap();
    for len in (1..=end).filter(|&len| SAMPLE.is_char_boundary(len)) {
        assert!(clif::read(&SAMPLE[..len]).is_err(), "{}", &SAMPLE[..len]);
    }
}
