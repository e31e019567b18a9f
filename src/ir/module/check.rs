//! What must hold of a module before it is linked.

use super::{Alias, Binding, Data, Linkage, Module, Reference};
use crate::ir::{Name, Symbol};
use crate::{Error, ErrorKind, Result, limits};
use rustc_hash::FxHashMap;

impl Module {
    /// For each alias, the name at the end of its chain and the offset from there.
    pub(crate) fn alias_roots(&self) -> Result<Vec<(&Symbol, i64)>> {
        let by_name: FxHashMap<_, _> = self.aliases.iter().map(|(a, _)| (&a.name, a)).collect();
        let mut roots = Vec::new();
        for (alias, _) in &self.aliases {
            let chain = std::iter::successors(Some(alias), |a| by_name.get(&a.target).copied());
            let start = (&alias.target, 0i64);
            let (root, offset) = (chain.take(limits::ALIASES.most as usize))
                .fold(start, |(_, offset), next| (&next.target, offset.wrapping_add(next.offset)));
            if by_name.contains_key(root) {
                let error = limits::ALIASES.refusal(limits::ALIASES.most + 1);
                return Err(error.in_function(Name(&alias.name)));
            }
            roots.push((root, offset));
        }
        Ok(roots)
    }
}

impl Alias {
    /// Says that the end of its chain is nothing that a place can be found in.
    pub(crate) fn dangling(&self, root: &str) -> Error {
        let (name, root) = (Name(&self.name), Name(root));
        Error::new(ErrorKind::Symbol, format!("the alias {name} needs a definition of {root}"))
            .help("an alias stands for a function of its module, or for data that is not common")
    }
}

impl Binding {
    /// Whether a linker may keep another definition in place of this one.
    pub(crate) fn is_replaceable(&self) -> bool {
        match self.linkage {
            Linkage::Local => false,
            Linkage::Export => self.comdat.is_some(),
            Linkage::Weak | Linkage::Common => true,
        }
    }
}

impl Data {
    /// Whether it holds nothing but zeros.
    pub(crate) fn is_zero(&self) -> bool {
        self.references.is_empty() && self.bytes.iter().all(|&byte| byte == 0)
    }

    /// Places `error` at the definition.
    pub(crate) fn blame(&self, error: Error) -> Error {
        error.in_function(Name(&self.name)).at(self.line, 0)
    }

    /// A copy with its references in order, once it is known that all its parts fit.
    pub(crate) fn checked(&self, binding: &Binding) -> Result<Self> {
        let mut data = self.clone();
        data.references.sort_by_key(|reference| reference.offset);
        data.check(binding).map_err(|error| self.blame(error))?;
        Ok(data)
    }

    fn check(&self, binding: &Binding) -> Result<()> {
        let (size, align) = (self.size, self.align);
        if !align.is_power_of_two() {
            return Err(Error::invalid(format!("the alignment {align} is not a power of two")));
        }
        limits::DATA_ALIGNMENT.check(align)?;
        limits::DATA.check(size)?;
        if self.bytes.len() as u64 > size {
            return Err(Error::invalid(format!("the contents are longer than the size, {size}")));
        }
        if binding.linkage == Linkage::Common && !(self.writable && self.is_zero()) {
            return Err(Error::invalid("common data must be writable zeros").help("make it weak"));
        }
        if self.thread_local && self.references.iter().any(|reference| reference.relative) {
            return Err(Error::invalid("a thread-local cannot hold a distance from itself"));
        }
        let mut end = 0;
        for &Reference { offset, bytes, .. } in &self.references {
            let free = offset >= end;
            end = offset.saturating_add(bytes.into());
            if !free || end > size {
                let fault = if free { "passes the end of the data" } else { "overlaps another" };
                return Err(Error::invalid(format!("the address at offset {offset} {fault}")));
            }
        }
        Ok(())
    }
}
