//! Definitions that are published together.

use super::link::LookUp;
use super::pending::{Pending, is_redefinable};
use super::{Jit, lock, threads};
use crate::ir::{Binding, Function, Module};
use crate::{Code, Result};
use std::sync::Mutex;

/// Definitions that are published together, so that they may refer to each other.
///
/// Get one from [`Jit::batch`]. Several threads may compile into it at once. Dropping it discards
/// what it has not published.
///
/// ```
/// let text = "
///     function %even(i64) -> i8 {
///         fn0 = %odd(i64) -> i8
///     block0(v0: i64):
///         brif v0, block1, block2
///     block1:
///         v1 = iadd_imm v0, -1
///         v2 = call fn0(v1)
///         return v2
///     block2:
///         v3 = iconst.i8 1
///         return v3
///     }
///     function %odd(i64) -> i8 {
///         fn0 = %even(i64) -> i8
///     block0(v0: i64):
///         v1 = call fn0(v0)
///         v2 = bxor_imm v1, 1
///         return v2
///     }";
/// let jit = eyot::Jit::new()?;
/// let mut batch = jit.batch();
/// for func in eyot::clif::read(text)? {
///     batch.define(&func)?;
/// }
/// batch.publish()?;
/// let even = jit.function("even")?.typed::<fn(u64) -> u8>()?;
/// // SAFETY: the functions only compute.
/// assert_eq!(unsafe { even.call(10) }, 1);
/// # Ok::<(), eyot::Error>(())
/// ```
pub struct Batch<'a> {
    jit: &'a Jit,
    pending: Mutex<Pending>,
}

impl<'a> Batch<'a> {
    pub(super) fn new(jit: &'a Jit) -> Self {
        Self { jit, pending: Mutex::default() }
    }

    /// As [`Jit::define`], but leaves the function pending.
    pub fn define(&self, func: &Function) -> Result<()> {
        self.add([(self.jit.generate(func)?, &Binding::default())], &Module::new())
    }

    /// As [`Jit::redefine`], but leaves the new version pending.
    pub fn redefine(&self, func: &Function) -> Result<()> {
        let code = self.jit.generate(func)?;
        self.jit.store().entry_for(&code)?;
        lock(&self.pending).add_replacement(code)
    }

    /// As [`Jit::define_module`], but leaves all of it pending. On failure, none of it is.
    pub fn define_module(&self, module: &Module) -> Result<()> {
        let may_copy = |inline, binding: &Binding| !is_redefinable(inline, binding);
        let compiled =
            self.jit.with_context(|c| c.compile_module_by(module, may_copy, threads::compile))?;
        let (codes, bindings): (Vec<_>, Vec<_>) = compiled.into_iter().unzip();
        self.add(codes.into_iter().zip(&bindings), module)
    }

    fn add<'b>(
        &self,
        functions: impl IntoIterator<Item = (Code, &'b Binding)>,
        rest: &Module,
    ) -> Result<()> {
        lock(&self.pending).add(&self.jit.store().symbols, functions, rest)
    }

    /// Links what is pending and lets every thread call it, which leaves the batch empty.
    ///
    /// On failure it all stays pending: define what was missing, and try again.
    pub fn publish(&mut self) -> Result<()> {
        self.jit.publish_all(&mut lock(&self.pending), &|_| None)
    }
}

impl Jit {
    pub(super) fn publish_all(&self, pending: &mut Pending, look_up: LookUp) -> Result<()> {
        let mut store = self.store();
        store.publish(pending, look_up)?.into_iter().for_each(|first| store.release(first));
        Ok(())
    }
}

impl std::fmt::Debug for Batch<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Batch").finish_non_exhaustive()
    }
}
