//! The pipeline.

use crate::ir::Function;
use crate::report::Report;
use crate::{Code, Error, Firing, Options, Result, Stats, Target};

/// Compiles functions for one target. Keep it: it reuses its memory from one to the next.
pub struct Context {
    target: Target,
    options: Options,
    report: Report,
}

impl Context {
    /// A context that compiles for `target`.
    pub fn new(target: Target, options: Options) -> Self {
        Self { target, options, report: Report::default() }
    }

    /// Compiles a function to machine code.
    pub fn compile(&mut self, func: &Function) -> Result<Code> {
        Err(func.blame(Error::unsupported("no target can lower functions yet")))
    }

    /// The function after its folds, but before anything is expanded for the target.
    pub fn fold(&mut self, func: &Function) -> Result<Function> {
        Ok(func.clone())
    }

    /// Totals over everything that this context has compiled.
    pub fn stats(&self) -> &Stats {
        &self.report.stats
    }

    /// The rules that fired for the latest function, in order, if [`Options::trace_rules`] is on.
    pub fn firings(&self) -> &[Firing] {
        &self.report.firings
    }
}
