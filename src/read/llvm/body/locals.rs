//! The names of a function's values and blocks, which may be used before they are defined.

use super::Body;
use crate::ir::{List, Node, Value};
use crate::read::llvm::cursor::{Mark, Name};
use crate::read::llvm::types::Ty;
use crate::{Error, Result};
use rustc_hash::FxHashMap;

/// How far past the highest number so far one may be, and still be found without hashing.
const NEAR: usize = 1 << 12;

#[derive(Clone, Copy)]
pub(super) struct LocalId(u32);

struct Local {
    ty: Ty,
    /// Its parts, which until it is defined are stand-ins, made when first needed. For a block,
    /// `start` is its place among the labels.
    parts: Option<List>,
    defined: bool,
    first_seen: Mark,
}

#[derive(Default)]
pub(super) struct Locals<'a> {
    all: Vec<Local>,
    numbered: Vec<Option<LocalId>>,
    named: FxHashMap<Name<'a>, LocalId>,
    has_far_numbers: bool,
    /// What the next value or block with no name is called.
    next_number: u32,
    pool: Vec<Value>,
}

impl<'a> Locals<'a> {
    pub fn clear(&mut self) {
        self.all.clear();
        self.numbered.clear();
        // Clearing takes time for all its room, which one large function may have made.
        self.named.shrink_to(2 * self.named.len());
        self.named.clear();
        self.pool.clear();
        (self.next_number, self.has_far_numbers) = (0, false);
    }

    pub fn part_count(&self) -> usize {
        self.pool.len()
    }

    #[inline]
    fn get(&self, name: &Name<'a>) -> Option<LocalId> {
        if let &Name::Number(number) = name {
            let near = self.numbered.get(number as usize).copied().flatten();
            if near.is_some() || !self.has_far_numbers {
                return near;
            }
        }
        self.named.get(name).copied()
    }

    #[inline]
    fn add(&mut self, name: Name<'a>, ty: Ty, first_seen: Mark) -> LocalId {
        let id = LocalId(self.all.len() as u32);
        self.all.push(Local { ty, parts: None, defined: false, first_seen });
        match name {
            Name::Number(number) if (number as usize) < 4 * self.all.len() + NEAR => {
                self.numbered.resize(self.numbered.len().max(number as usize + 1), None);
                self.numbered[number as usize] = Some(id);
            }
            _ => {
                self.has_far_numbers |= matches!(name, Name::Number(_));
                self.named.insert(name, id);
            }
        }
        id
    }

    pub fn is_block(&self, name: &Name<'a>) -> bool {
        self.get(name).is_some_and(|id| self.all[id.0 as usize].ty == Ty::LABEL)
    }
}

impl<'a> Body<'a, '_> {
    /// The local of this name, which must be of type `ty`.
    #[inline]
    fn mention(&mut self, name: Name<'a>, ty: Ty, at: Mark) -> Result<LocalId> {
        match self.s.locals.get(&name) {
            None => Ok(self.s.locals.add(name, ty, at)),
            Some(id) if self.s.locals.all[id.0 as usize].ty == ty => Ok(id),
            Some(id) => Err(self.p.text.place(at, self.conflict(&name, id, ty))),
        }
    }

    #[cold]
    fn conflict(&self, name: &Name<'a>, id: LocalId, ty: Ty) -> Error {
        let Local { ty: known, first_seen, .. } = self.s.locals.all[id.0 as usize];
        let (here, there, line) =
            (self.p.types.show(ty), self.p.types.show(known), first_seen.line);
        let message = format!("%{name} has type `{here}` here, but `{there}` on line {line}");
        Error::invalid(message)
    }

    /// Takes a name that starts with `%`.
    #[inline]
    pub fn local(&mut self, ty: Ty) -> Result<LocalId> {
        let (at, name) = (self.p.text.mark(), self.p.text.name(b'%')?);
        self.mention(name, ty, at)
    }

    #[inline]
    pub fn parts_of(&mut self, id: LocalId) -> Result<&[Value]> {
        let list = match self.s.locals.all[id.0 as usize].parts {
            Some(list) => list,
            None => self.stand_in(id)?,
        };
        Ok(&self.s.locals.pool[list.range()])
    }

    fn stand_in(&mut self, id: LocalId) -> Result<List> {
        let locals = &mut self.s.locals;
        let (local, start) = (&mut locals.all[id.0 as usize], locals.pool.len());
        for (part, _) in self.p.types.parts(local.ty)? {
            let node = Node::param(self.p.types.ir(part)?, 0);
            locals.pool.push(self.b.func.add(node, self.b.position));
        }
        Ok(*local.parts.insert(List::since(start, &locals.pool)))
    }

    /// Marks a name as defined. With none, it takes the next number.
    #[inline]
    fn claim(&mut self, name: Option<Name<'a>>, ty: Ty) -> Result<LocalId> {
        let next = self.s.locals.next_number;
        let name = name.unwrap_or(Name::Number(next));
        if let Name::Number(number) = name {
            if number < next {
                return Err(Error::invalid(format!(
                    "%{number} is out of order: the next is %{next}"
                ))
                .help("parameters, blocks and results that have no name take numbers too"));
            }
            self.s.locals.next_number = number.saturating_add(1);
        }
        let at = self.start;
        let id = match self.s.locals.get(&name) {
            None => self.s.locals.add(name, ty, at),
            Some(id) => match &self.s.locals.all[id.0 as usize] {
                Local { defined: true, .. } => {
                    return Err(Error::defined_twice(format_args!("%{name}")));
                }
                local if local.ty != ty => return Err(self.conflict(&name, id, ty)),
                _ => id,
            },
        };
        self.s.locals.all[id.0 as usize].defined = true;
        Ok(id)
    }

    #[inline]
    pub fn define(&mut self, name: Option<Name<'a>>, ty: Ty, parts: &[Value]) -> Result<()> {
        let id = self.claim(name, ty)?;
        let locals = &mut self.s.locals;
        let list = List::new(&mut locals.pool, parts.iter().copied());
        if let Some(stand_ins) = locals.all[id.0 as usize].parts.replace(list) {
            for (&old, &new) in locals.pool[stand_ins.range()].iter().zip(parts) {
                self.b.replace(old, new);
                self.escaped.push(new);
            }
        }
        Ok(())
    }

    fn label_of(&mut self, id: LocalId) -> usize {
        let new = || List { start: self.s.flow.add_label(&mut self.b) as u32, len: 0 };
        self.s.locals.all[id.0 as usize].parts.get_or_insert_with(new).start as usize
    }

    /// Takes a block's name, and gives its place among the labels.
    pub fn label(&mut self) -> Result<usize> {
        self.local(Ty::LABEL).map(|id| self.label_of(id))
    }

    pub fn define_label(&mut self, name: Option<Name<'a>>) -> Result<usize> {
        self.claim(name, Ty::LABEL).map(|id| self.label_of(id))
    }

    /// Refuses a name that was used and never defined.
    pub fn check_names(&mut self) -> Result<()> {
        let locals = &self.s.locals;
        let unknown = locals.all.iter().find(|local| !local.defined).map(|local| local.first_seen);
        let taken = self.p.symbols.taken_blocks(self.id).filter(|(name, _)| !locals.is_block(name));
        let Some(at) = unknown.or(taken.map(|(_, at)| at).min_by_key(|at| at.line)) else {
            return Ok(());
        };
        self.p.text.go_to(at);
        let name = self.p.text.name(b'%')?;
        Err(self.p.text.place(at, Error::invalid(format!("%{name} is not defined"))))
    }
}
