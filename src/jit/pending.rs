//! What has been compiled but not yet published.

use super::names::{Base, Definition, Kind, Place, Strength, Symbols};
use crate::ir::{
    Binding, Data, Hook, Inline, Linkage, Module, Name, Reference, Symbol, Visibility,
};
use crate::{Code, Error, Result};
use rustc_hash::{FxHashMap, FxHashSet};

/// A function, data or hook comes with the index of its scope.
#[derive(Default)]
pub(super) struct Pending {
    pub parts: Vec<Part>,
    pub constructors: Vec<(Hook, usize)>,
    pub destructors: Vec<(Hook, usize)>,
    pub scopes: Vec<Scope>,
    pub exports: Symbols,
    /// The parts that are new versions of published functions.
    pub replacements: FxHashMap<Symbol, usize>,
    /// The parts that another compiler made, with the fields in each that hold addresses.
    pub foreign: FxHashMap<usize, Vec<Reference>>,
}

/// Each becomes an item.
#[expect(clippy::large_enum_variant, reason = "most parts are functions")]
pub(super) enum Part {
    Function(Code, usize),
    /// Of the function just before it.
    Entry,
    Data(Data, usize),
}

/// What the names of one module mean to that module alone.
#[derive(Default)]
pub(super) struct Scope {
    pub locals: Symbols,
    pub weak_imports: FxHashSet<Symbol>,
}

/// Whether callers reach a function through an entry, and never hold a copy of it.
pub(super) fn is_redefinable(inline: Inline, binding: &Binding) -> bool {
    (binding.linkage, binding.visibility) == (Linkage::Export, Visibility::Default)
        && !binding.is_replaceable()
        && inline != Inline::Always
}

/// A module's definitions, by name.
#[derive(Default)]
struct Names(FxHashMap<Symbol, (Linkage, Definition)>);

impl Names {
    fn add(
        &mut self,
        name: &Symbol,
        binding: &Binding,
        place: Place,
        kind: Kind,
        size: u64,
    ) -> Result<()> {
        let definition = Definition { place, kind, strength: Strength::of(binding, size) };
        match self.0.insert(name.clone(), (binding.linkage, definition)) {
            None => Ok(()),
            Some(_) => Err(Error::defined_twice(Name(name))),
        }
    }
}

impl Pending {
    /// Adds `functions` and all else of `module`, or on failure nothing.
    pub fn add<'a>(
        &mut self,
        published: &Symbols,
        functions: impl IntoIterator<Item = (Code, &'a Binding)>,
        module: &Module,
    ) -> Result<()> {
        let before = self.parts.len();
        let names = self.add_parts(functions, module);
        let added = names.and_then(|names| self.add_scope(names, published, module));
        added.inspect_err(|_| self.parts.truncate(before))
    }

    pub fn add_replacement(&mut self, code: Code) -> Result<()> {
        if self.replacements.contains_key(&code.name) {
            return Err(Error::defined_twice(Name(&code.name)).help("publish between the two"));
        }
        self.replacements.insert(code.name.clone(), self.parts.len());
        self.parts.push(Part::Function(code, self.scopes.len()));
        self.scopes.push(Scope::default());
        Ok(())
    }

    fn push(&mut self, part: Part) -> Place {
        self.parts.push(part);
        Place(Base::Pending(self.parts.len() - 1), 0)
    }

    fn add_parts<'a>(
        &mut self,
        functions: impl IntoIterator<Item = (Code, &'a Binding)>,
        module: &Module,
    ) -> Result<Names> {
        let (mut names, scope) = (Names::default(), self.scopes.len());
        for (code, binding) in functions {
            let (name, inline) = (code.name.clone(), code.inline);
            let mut place = self.push(Part::Function(code, scope));
            if is_redefinable(inline, binding) {
                place = self.push(Part::Entry);
            }
            names.add(&name, binding, place, Kind::Function, 0)?;
        }
        for (data, binding) in &module.data {
            let kind = if data.thread_local { Kind::ThreadLocal } else { Kind::Data };
            let place = self.push(Part::Data(data.checked(binding)?, scope));
            names.add(&data.name, binding, place, kind, data.size)?;
        }
        for ((alias, binding), (root, offset)) in module.aliases.iter().zip(module.alias_roots()?) {
            let found = names.0.get(root).filter(|(linkage, _)| *linkage != Linkage::Common);
            let &(_, Definition { place, kind, .. }) = found.ok_or_else(|| alias.dangling(root))?;
            let base = match place.0 {
                // An offset is into the code, not into the stub that leads there.
                Base::Pending(index) if offset != 0 => Base::Pending(self.behind(index)),
                base => base,
            };
            names.add(&alias.name, binding, Place(base, offset), kind, alias.size)?;
        }
        Ok(names)
    }

    fn add_scope(&mut self, names: Names, published: &Symbols, module: &Module) -> Result<()> {
        let (mut scope, mut exports) = (Scope::default(), Vec::new());
        for (name, (linkage, definition)) in names.0 {
            if linkage == Linkage::Local {
                scope.locals.insert(name, definition);
            } else if definition.strength.prevails(&name, &self.exports)?
                && definition.strength.prevails_over_published(&name, published)?
            {
                exports.push((name, definition));
            }
        }
        let weak_imports = module.imports.iter().filter(|import| import.weak);
        scope.weak_imports.extend(weak_imports.map(|import| import.name.clone()));

        let index = self.scopes.len();
        self.constructors.extend(module.constructors.iter().map(|hook| (hook.clone(), index)));
        self.destructors.extend(module.destructors.iter().map(|hook| (hook.clone(), index)));
        self.scopes.push(scope);
        self.exports.extend(exports);
        Ok(())
    }

    /// An entry's function. Any other part is its own.
    pub fn behind(&self, index: usize) -> usize {
        index - usize::from(matches!(self.parts[index], Part::Entry))
    }
}
