//! What a run line wants of its call.

use super::comments::Word;
use crate::{Result, call};
use eyot::Outcome;
use eyot::ir::{Scalar, Signature};

pub enum Expectation {
    /// With each `?NaN` read as positive, and as negative. A bit in which they differ may be either.
    Equal([Vec<Scalar>; 2]),
    Unequal(Vec<Scalar>),
    /// Of a bare `run`.
    NonZero,
    Trap(String),
    Print,
}

impl Expectation {
    /// `rest` is what follows the call. A bare `run` or `print` has none.
    pub fn read(word: Word, rest: Option<&str>, signature: &Signature) -> Result<Self> {
        match (word, rest, signature.results()) {
            (Word::Print, None | Some(""), _) => Ok(Self::Print),
            (Word::Print, ..) => Err("`print` takes only a call".to_owned()),
            (_, Some(rest), _) => Self::read_comparison(rest, signature),
            (_, None, [one]) if one.ty().is_int() => Ok(Self::NonZero),
            _ => Err("a bare `run` needs a function that gives one integer".to_owned()),
        }
    }

    fn read_comparison(text: &str, signature: &Signature) -> Result<Self> {
        let results = |text: &str| {
            let listed = text.trim().strip_prefix('[').and_then(|text| text.strip_suffix(']'));
            call::values(listed.unwrap_or(text), signature.results(), "result")
        };
        let words: Vec<_> = text.split_whitespace().collect();
        match (text.split_at_checked(2), &words[..]) {
            (Some(("==", rest)), [_, ..]) if !rest.is_empty() => {
                let [a, b] = ["+NaN", "-NaN"].map(|nan| results(&rest.replace("?NaN", nan)));
                Ok(Self::Equal([a?, b?]))
            }
            (Some(("!=", rest)), _) => results(rest).map(Self::Unequal),
            (_, ["traps", code]) => Ok(Self::Trap((*code).to_owned())),
            (_, []) if signature.results().is_empty() => Ok(Self::Equal(Default::default())),
            _ => Err("expected `== VALUE`, `!= VALUE` or `traps CODE` after the call".to_owned()),
        }
    }

    /// Whether it names the right outcome, so that wrong code would hardly meet it.
    pub fn is_exact(&self) -> bool {
        match self {
            Self::Equal([results, _]) => !results.is_empty(),
            Self::Trap(_) => true,
            Self::Unequal(_) | Self::NonZero | Self::Print => false,
        }
    }

    pub fn accepts(&self, outcome: &Outcome) -> bool {
        match (self, outcome) {
            (Self::Equal([a, b]), Outcome::Returned(results)) => {
                let bits =
                    |values: &[Scalar]| values.iter().map(|value| value.bits()).collect::<Vec<_>>();
                let fits = |((x, a), b): ((u128, u128), u128)| (x ^ a) & !(a ^ b) == 0;
                results.len() == a.len()
                    && bits(results).into_iter().zip(bits(a)).zip(bits(b)).all(fits)
            }
            (Self::Unequal(expected), Outcome::Returned(results)) => results != expected,
            (Self::NonZero, Outcome::Returned(results)) => results[0].bits() != 0,
            (Self::Trap(expected), Outcome::Trapped(code)) => code.to_string() == *expected,
            (Self::Print, _) => true,
            _ => false,
        }
    }
}
