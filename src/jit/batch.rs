//! What has been defined but not yet published, and what its names mean.

use super::threads;
use crate::ir::{Binding, Data, Function, Hook, Linkage, Module, Name, Symbol};
use crate::{Code, Context, Error, ErrorKind, Result};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) type Symbols = FxHashMap<Symbol, Definition>;

#[derive(Clone, Copy)]
pub(super) struct Definition {
    pub place: Place,
    pub kind: Kind,
    pub strength: Strength,
}

/// Where a symbol is: at an offset from something.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place(pub Base, pub i64);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Base {
    /// Each indexes the batch's list of its kind.
    Function(usize),
    Data(usize),
    Absolute(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Host,
    Function,
    Data,
    ThreadLocal,
}

/// Of two definitions with one name, the stronger counts, and else the first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Strength {
    Weak,
    Common { size: u64 },
    Firm,
}

impl Definition {
    pub fn host(address: usize) -> Self {
        Self {
            place: Place(Base::Absolute(address), 0),
            kind: Kind::Host,
            strength: Strength::Firm,
        }
    }
}

/// What the names of one module mean to that module alone.
#[derive(Default)]
pub(super) struct Scope {
    pub locals: Symbols,
    pub weak_imports: FxHashSet<Symbol>,
}

/// Each item comes with the index of its scope.
#[derive(Default)]
pub(super) struct Batch {
    pub functions: Vec<(Code, usize)>,
    pub data: Vec<(Data, usize)>,
    pub constructors: Vec<(Hook, usize)>,
    pub destructors: Vec<(Hook, usize)>,
    pub scopes: Vec<Scope>,
    pub exports: Symbols,
}

/// A module's definitions, by name.
#[derive(Default)]
struct Names<'a>(FxHashMap<&'a Symbol, (Linkage, Definition)>);

impl<'a> Names<'a> {
    fn add(
        &mut self,
        name: &'a Symbol,
        binding: &Binding,
        place: Place,
        kind: Kind,
        size: u64,
    ) -> Result<()> {
        let strength = match binding.linkage {
            Linkage::Common => Strength::Common { size },
            _ if binding.is_replaceable() => Strength::Weak,
            _ => Strength::Firm,
        };
        match self.0.insert(name, (binding.linkage, Definition { place, kind, strength })) {
            None => Ok(()),
            Some(_) => Err(Error::defined_twice(Name(name))),
        }
    }
}

impl Batch {
    /// Adds `functions` and all else of `module`, or on failure nothing.
    pub fn add<'a>(
        &mut self,
        context: &mut Context,
        published: &Symbols,
        functions: impl Iterator<Item = (&'a Function, &'a Binding)> + Clone,
        module: &'a Module,
    ) -> Result<()> {
        let (mut scope, mut exports) = (Scope::default(), Vec::new());
        for (name, (linkage, definition)) in self.name_all(functions.clone(), module)?.0 {
            if linkage == Linkage::Local {
                scope.locals.insert(name.clone(), definition);
            } else if self.prevails(name, definition.strength, published)? {
                exports.push((name.clone(), definition));
            }
        }
        let weak_imports = module.imports.iter().filter(|import| import.weak);
        scope.weak_imports.extend(weak_imports.map(|import| import.name.clone()));

        let index = self.scopes.len();
        let data = module.data.iter().map(|(data, binding)| Ok((data.checked(binding)?, index)));
        let data: Vec<_> = data.collect::<Result<_>>()?;
        let codes = functions.map(|(func, _)| Ok((threads::compile(context, func)?, index)));
        self.functions.extend(codes.collect::<Result<Vec<_>>>()?);
        self.data.extend(data);
        self.constructors.extend(module.constructors.iter().map(|hook| (hook.clone(), index)));
        self.destructors.extend(module.destructors.iter().map(|hook| (hook.clone(), index)));
        self.scopes.push(scope);
        self.exports.extend(exports);
        Ok(())
    }

    fn name_all<'a>(
        &self,
        functions: impl Iterator<Item = (&'a Function, &'a Binding)>,
        module: &'a Module,
    ) -> Result<Names<'a>> {
        let mut names = Names::default();
        for ((func, binding), index) in functions.zip(self.functions.len()..) {
            names.add(&func.name, binding, Place(Base::Function(index), 0), Kind::Function, 0)?;
        }
        for ((data, binding), index) in module.data.iter().zip(self.data.len()..) {
            let kind = if data.thread_local { Kind::ThreadLocal } else { Kind::Data };
            names.add(&data.name, binding, Place(Base::Data(index), 0), kind, data.size)?;
        }
        for ((alias, binding), (root, offset)) in module.aliases.iter().zip(module.alias_roots()?) {
            let found = names.0.get(root).filter(|(linkage, _)| *linkage != Linkage::Common);
            let &(_, Definition { place, kind, .. }) = found.ok_or_else(|| alias.dangling(root))?;
            names.add(&alias.name, binding, Place(place.0, offset), kind, alias.size)?;
        }
        Ok(names)
    }

    /// Whether a new definition of `name` is the one that counts.
    pub fn prevails(&self, name: &str, strength: Strength, published: &Symbols) -> Result<bool> {
        let Some(earlier) = self.exports.get(name).or(published.get(name)) else { return Ok(true) };
        if (earlier.strength, strength) == (Strength::Firm, Strength::Firm) {
            return Err(Error::defined_twice(Name(name)));
        }
        if strength > earlier.strength && published.contains_key(name) {
            let message = format!("the weaker definition of {} is already published", Name(name));
            return Err(
                Error::new(ErrorKind::Symbol, message).help("define the stronger one first")
            );
        }
        Ok(strength > earlier.strength)
    }
}
