//! Calls written as text: `%name(1, 2)`.

use crate::Result;
use crate::source::{Source, find_unquoted};
use eyot::Outcome;
use eyot::ir::{Function, Param, Scalar, Signature, Type};

pub struct Call {
    /// The index of its definition.
    pub function: usize,
    pub args: Vec<Scalar>,
}

/// Splits `name(args) rest` into those three.
pub fn split(text: &str) -> Result<(&str, &str, &str)> {
    let parts = find_unquoted(text, '(').and_then(|open| {
        let (args, rest) = text[open + 1..].split_once(')')?;
        Some((text[..open].trim(), args, rest.trim()))
    });
    parts.ok_or_else(|| format!("`{text}` is not a call\n = help: write it as `name(1, 2)`"))
}

/// The index of a function that is named plainly, or as CLIF or LLVM IR spells it.
pub fn find(source: &Source, name: &str) -> Result<usize> {
    source.find(name).or_else(|missing| {
        let name = name.strip_prefix('@').map_or(name.to_owned(), |rest| format!("%{rest}"));
        // The reader alone knows how names are quoted. LLVM IR needs no quotes for some more.
        let read = eyot::clif::read(&format!("function {name}() {{\nblock0:\nreturn\n}}"));
        let read = read.as_deref().ok().and_then(<[_]>::first).map(Function::name);
        let bare = read.or(name.strip_prefix('%'));
        bare.and_then(|bare| source.find(bare).ok()).ok_or(missing)
    })
}

/// A type of the signature that is too long to be written in a call or its result.
pub fn unspellable(signature: &Signature) -> Option<Type> {
    let mut types = signature.params().iter().chain(signature.results()).map(|param| param.ty());
    types.find(|ty| ty.bits() > 128 || ty.is_scalable())
}

/// Reads the arguments of a call whose results can be shown.
pub fn arguments(text: &str, signature: &Signature) -> Result<Vec<Scalar>> {
    match unspellable(signature) {
        None => values(text, signature.params(), "parameter"),
        Some(ty) => Err(format!(
            "a value of type {ty} cannot be given or shown\n = help: call it from a function \
             whose arguments and results have at most 128 bits"
        )),
    }
}

/// Reads one literal for each of `params`, with commas between.
pub fn values(text: &str, params: &[Param], what: &str) -> Result<Vec<Scalar>> {
    let words: Vec<_> = match text.trim() {
        "" => Vec::new(),
        text => text.split(',').map(str::trim).collect(),
    };
    if words.len() != params.len() {
        let (wanted, given) = (params.len(), words.len());
        let plural = if wanted == 1 { "" } else { "s" };
        return Err(format!("the function has {wanted} {what}{plural}, not {given}"));
    }
    let values = params.iter().zip(words).map(|(param, word)| Scalar::parse(param.ty(), word));
    values.collect::<eyot::Result<_>>().map_err(|error| error.to_string())
}

/// Spells results as a run line does.
pub fn spell(results: &[Scalar]) -> String {
    match results {
        [one] => one.to_string(),
        _ => format!("[{}]", results.iter().map(Scalar::to_string).collect::<Vec<_>>().join(", ")),
    }
}

/// Completes "the call ...".
pub fn describe(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Returned(results) => format!("gave {}", spell(results)),
        Outcome::Trapped(code) => format!("trapped with {code}"),
        other => format!("ended as {other:?}"),
    }
}
