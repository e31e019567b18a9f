//! The module's functions, variables and aliases, as their headers describe them.

use super::attributes::{Attributes, Passing};
use super::cursor::{Mark, Name};
use super::types::Ty;
use crate::ir::{Binding, Linkage, Symbol, Visibility};
use crate::{Error, Result};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SymbolId(u32);

/// Anything with a name that starts with `@`.
pub(super) struct Global<'a> {
    pub name: Name<'a>,
    /// Its name to the linker.
    pub symbol: Symbol,
    pub start: Mark,
    pub binding: Binding,
    pub kind: Kind<'a>,
    /// The type of its address.
    pub pointer: Ty,
    /// Where its body, initialiser or aliasee is, if this module is to define it.
    pub definition: Option<Mark>,
    pub dso_local: bool,
    pub extern_weak: bool,
    /// The definition that a linker chooses need not do the same as this one.
    pub may_differ: bool,
    /// It is `local_unnamed_addr`, which only LLVM's optimiser infers.
    pub optimised: bool,
    pub thread_local: bool,
}

pub(super) enum Kind<'a> {
    Function(Rc<Header<'a>>),
    Variable { ty: Ty, constant: bool, align: Option<u64> },
    Alias { ty: Ty },
}

/// What comes before a function's body.
pub(super) struct Header<'a> {
    pub convention: Cow<'a, str>,
    pub result: (Ty, Passing<'a>),
    pub params: Vec<(Ty, Passing<'a>)>,
    /// One for each parameter.
    pub names: Vec<Option<Name<'a>>>,
    pub variadic: bool,
    /// Where the type and the value of its personality are written.
    pub personality: Option<Mark>,
    pub attributes: Attributes<'a>,
}

impl Global<'_> {
    /// Whether it is sure to lie in the image that the module is linked into. `dso_local` is
    /// not enough for a declaration, which the `Jit` may find anywhere.
    pub fn is_colocated(&self) -> bool {
        let Binding { linkage, visibility, .. } = self.binding;
        let stays =
            linkage == Linkage::Export && (self.dso_local || visibility != Visibility::Default);
        let is_own = self.definition.is_some() && (linkage == Linkage::Local || stays);
        is_own || visibility == Visibility::Hidden && !self.extern_weak
    }
}

#[derive(Default)]
pub(super) struct Symbols<'a> {
    globals: Vec<Global<'a>>,
    by_name: FxHashMap<Name<'a>, SymbolId>,
    /// For each function, the numbers that stand for the addresses of its blocks, and where each
    /// was first asked for.
    block_numbers: FxHashMap<SymbolId, FxHashMap<Name<'a>, (u32, Mark)>>,
    /// The entries of each constant array of such addresses.
    pub block_tables: FxHashMap<Symbol, Vec<u128>>,
    /// What each alias that has been read names, and the offset from it.
    pub aliasees: FxHashMap<SymbolId, (SymbolId, i64)>,
}

/// A name to the linker. A leading `\01` only forbids mangling, of which ELF has none.
pub(super) fn linker_name(name: &Name<'_>) -> Symbol {
    match name {
        Name::Number(number) => format!("__unnamed_{number}").into(),
        Name::Text(text) => text.strip_prefix('\u{1}').unwrap_or(text).into(),
    }
}

impl<'a> Symbols<'a> {
    pub fn add(&mut self, global: Global<'a>) -> Result<SymbolId> {
        let (id, name) = (SymbolId(self.globals.len() as u32), &global.name);
        if global.symbol.is_empty() || global.symbol.contains('\0') {
            return Err(Error::invalid(format!("{:?} cannot be a symbol's name", global.symbol)));
        }
        if self.by_name.insert(name.clone(), id).is_some() {
            return Err(Error::defined_twice(format_args!("@{name}")));
        }
        self.globals.push(global);
        Ok(id)
    }

    pub fn ids(&self) -> impl Iterator<Item = SymbolId> + use<> {
        (0..self.globals.len() as u32).map(SymbolId)
    }

    pub fn get(&self, name: &Name<'a>) -> Option<SymbolId> {
        self.by_name.get(name).copied()
    }

    pub fn find(&self, name: &Name<'a>) -> Result<SymbolId> {
        self.get(name).ok_or_else(|| {
            Error::invalid(format!("@{name} is not declared")).help("declare or define it")
        })
    }

    /// The address of a block: a small number that is not zero, and differs from the others in
    /// its function.
    pub fn block_number(&mut self, function: SymbolId, block: Name<'a>, mention: Mark) -> u32 {
        let numbers = self.block_numbers.entry(function).or_default();
        let next = numbers.len() as u32 + 1;
        numbers.entry(block).or_insert((next, mention)).0
    }

    pub fn has_block_addresses(&self) -> bool {
        !self.block_numbers.is_empty()
    }

    /// The blocks of `function` whose address has been taken so far.
    pub fn taken_blocks(&self, function: SymbolId) -> impl Iterator<Item = (&Name<'a>, Mark)> {
        self.block_numbers.get(&function).into_iter().flatten().map(|(name, row)| (name, row.1))
    }
}

impl<'a> Index<SymbolId> for Symbols<'a> {
    type Output = Global<'a>;

    fn index(&self, id: SymbolId) -> &Global<'a> {
        &self.globals[id.0 as usize]
    }
}

impl IndexMut<SymbolId> for Symbols<'_> {
    fn index_mut(&mut self, id: SymbolId) -> &mut Self::Output {
        &mut self.globals[id.0 as usize]
    }
}
