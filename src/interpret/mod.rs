//! The reference interpreter: what each instruction means.
//!
//! It shares no arithmetic with the folds or the targets, so that it can judge them.

mod access;
mod data;
mod float;
mod integer;
mod library;
mod machine;
mod memory;
mod soft_float;
mod stack;
mod vector;
mod wave;

use crate::ir::{Function, Name, Node, Scalar, TrapCode};
use crate::{Error, Result, limits};
use machine::Machine;
use rustc_hash::FxHashMap;

/// Runs functions without compiling them.
///
/// They can reach only their own stack slots, each other, any [data](Self::with_data), `eyot_throw`,
/// and the C library's `memcpy`, `memmove`, `memset`, `memcmp`, `fma` and rounding functions. An
/// access anywhere else traps. A broken promise that the interpreter notices, such as `notrap` on
/// that access, is an error. Its `vscale` is 2.
pub struct Interpreter<'a> {
    functions: Vec<&'a Function>,
    /// `None` for a name that is defined twice.
    by_name: FxHashMap<&'a str, Option<usize>>,
    /// Of data, aliases and weak imports.
    addresses: FxHashMap<&'a str, u64>,
    data: Vec<u8>,
    step_limit: u64,
    depth_limit: usize,
    /// For tests: see `machine/contrary.rs`.
    pub(crate) contrary: bool,
}

/// How a call ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The function returned these results.
    Returned(Vec<Scalar>),
    /// It, or a function that it called, trapped.
    Trapped(TrapCode),
}

/// Why execution cannot go on.
enum Stop {
    Trap(TrapCode),
    Error(Error),
}

impl Stop {
    fn map_error(self, change: impl FnOnce(Error) -> Error) -> Self {
        match self {
            Self::Error(error) => Self::Error(change(error)),
            trap => trap,
        }
    }
}

impl From<TrapCode> for Stop {
    fn from(code: TrapCode) -> Self {
        Self::Trap(code)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl<'a> Interpreter<'a> {
    /// An interpreter for `functions`, which call each other by name.
    pub fn new(functions: impl IntoIterator<Item = &'a Function>) -> Self {
        let functions: Vec<_> = functions.into_iter().collect();
        let mut by_name = FxHashMap::default();
        for (index, &func) in functions.iter().enumerate() {
            by_name.entry(func.name()).and_modify(|twice| *twice = None).or_insert(Some(index));
        }
        let (addresses, data, contrary) = Default::default();
        Self {
            functions,
            by_name,
            addresses,
            data,
            contrary,
            step_limit: limits::INTERPRETER_STEPS.most,
            depth_limit: limits::INTERPRETER_CALLS.most as usize,
        }
    }

    /// Makes a call fail after about `steps` instructions. The default is 100 million.
    #[must_use]
    pub fn with_step_limit(self, steps: u64) -> Self {
        Self { step_limit: steps, ..self }
    }

    /// Makes a call fail once more than `depth` calls are in progress. The default is 100,000.
    #[must_use]
    pub fn with_depth_limit(self, depth: usize) -> Self {
        Self { depth_limit: depth, ..self }
    }

    /// Calls the function `name`, on a fresh stack.
    pub fn call(&mut self, name: &str, args: &[Scalar]) -> Result<Outcome> {
        let index = self.find(name)?.ok_or_else(|| Error::undefined(Name(name)))?;
        let func = self.functions[index];
        let params = func.signature.params.iter().map(|param| param.ty);
        if !params.eq(args.iter().map(|arg| arg.ty())) {
            let message = format!("the arguments {args:?} do not fit {}", func.signature);
            return Err(func.blame(Error::invalid(message)));
        }
        let mut types = func.signature.params.iter().chain(&func.signature.results);
        types
            .try_for_each(|param| Scalar::check_type(param.ty))
            .map_err(|error| func.blame(error))?;
        let data = std::mem::take(&mut self.data);
        let mut machine = Machine::new(self, data);
        let ended = machine.run(index, args);
        self.data = machine.into_data();
        match ended {
            Ok(results) => Ok(Outcome::Returned(results)),
            Err(Stop::Trap(code)) => Ok(Outcome::Trapped(code)),
            Err(Stop::Error(error)) => Err(error),
        }
    }

    fn find(&self, name: &str) -> Result<Option<usize>> {
        match self.by_name.get(name) {
            Some(None) => Err(Error::defined_twice(Name(name))),
            found => Ok(found.copied().flatten()),
        }
    }
}

impl std::fmt::Debug for Interpreter<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Interpreter").finish_non_exhaustive()
    }
}

/// The result of an instruction that only computes with scalars.
fn scalar(node: &Node, args: [Scalar; 3]) -> Result<u128, Stop> {
    if let Some(result) = integer::evaluate(node, args)? {
        return Ok(result);
    }
    let unknown = || Error::internal("the interpreter lacks this instruction").into();
    float::evaluate(node, args)?.ok_or_else(unknown)
}
