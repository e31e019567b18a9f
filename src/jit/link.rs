//! Gives each part of a batch its memory, and fills in what it refers to.
//!
//! A function is followed by the data for its personality, if any, and by room for a stub for each
//! of its targets: a veneer, then the target's address. A reference goes straight to its target if
//! that is near enough. If not, a call goes to the veneer, and an address is loaded from the stub.

use super::graph::Id;
use super::heap::{Slot, heap};
use super::names::{Base, Definition, Kind, Place};
use super::pending::{Part, Pending};
use super::store::{Item, Store, stub, veneer_len};
use super::threads::{Block, Template};
use super::{builtins, system, throw};
use crate::code::{Relocation, RelocationKind};
use crate::ir::{Data, Hook, Name, Reference, Signature};
use crate::target::Feature;
use crate::unwind::eh_frame::Absolute;
use crate::unwind::lsda::Lsda;
use crate::{Code, Error, ErrorKind, Result, limits};
use rustc_hash::{FxHashMap, FxHashSet};

/// Finds the host's names that it has not defined beforehand.
pub(super) type LookUp<'a> = &'a dyn Fn(&str) -> Option<usize>;

pub(super) struct Linker<'a> {
    pub store: &'a mut Store,
    pub pending: &'a Pending,
    pub look_up: LookUp<'a>,
    /// The item of each part so far. The linker's caller holds them.
    pub ids: &'a mut Vec<Id>,
}

/// What a name led to: its address, and the item that must live for that to stay good.
pub(super) type Found = (usize, Option<Id>);

impl Linker<'_> {
    /// Writes every part into memory that nothing else refers to yet.
    pub fn link(&mut self) -> Result<()> {
        let (pending, mut frames) = (self.pending, Vec::new());
        let facts = self.store.link.facts();
        for (index, part) in pending.parts.iter().enumerate() {
            let item = match part {
                Part::Function(code, scope) => {
                    code.check_calls(|name| self.signature(*scope, name))?;
                    frames.push(match pending.foreign.contains_key(&index) {
                        true => Absolute::unknown(facts),
                        false => self.frames(code, 0),
                    });
                    Item::Memory(self.place_function(code, &frames[frames.len() - 1])?)
                }
                Part::Entry => Item::Entry(None),
                Part::Data(data, _) => place_data(data).map_err(|error| data.blame(error))?,
            };
            self.ids.push(self.store.graph.add(item));
            if let (Part::Entry, &[.., function, entry]) = (part, &self.ids[..]) {
                self.store.graph.connect(entry, function);
            }
        }
        let mut frames = frames.iter();
        for (index, part) in pending.parts.iter().enumerate() {
            match part {
                Part::Function(code, scope) => {
                    let frames = frames.next().expect("each function has frames");
                    self.write_function(index, code, *scope, frames)
                        .map_err(|error| error.in_function(Name(&code.name)))?;
                }
                Part::Entry => {}
                Part::Data(data, scope) => {
                    self.write_data(self.ids[index], data, *scope).map_err(|e| data.blame(e))?;
                }
            }
        }
        Ok(())
    }

    /// The priority of each hook, and its function.
    pub fn hooks(&mut self, hooks: &[(Hook, usize)]) -> Result<Vec<(u32, Found)>> {
        let find = |(hook, scope): &(Hook, _)| {
            Ok((hook.priority, self.find(*scope, &hook.function, false)?))
        };
        hooks.iter().map(find).collect()
    }

    /// `data` is the address of what a personality reads. It makes no difference to the size.
    fn frames(&self, code: &Code, data: usize) -> Absolute {
        let facts = self.store.link.facts();
        match code.personality.is_some() || !code.call_sites.is_empty() {
            true => Absolute::with_handlers(facts, code, [throw::dispatcher(), data]),
            false => Absolute::new(facts, code),
        }
    }

    /// Appends the address of the function's personality and then that routine's data, and gives
    /// the offset of the data.
    fn add_personality(
        &mut self,
        id: Id,
        code: &Code,
        scope: usize,
        bytes: &mut Vec<u8>,
    ) -> Result<Option<usize>> {
        let Some(personality) = &code.personality else { return Ok(None) };
        let mut data = Lsda::new(code, personality, true);
        let mut field =
            |name| self.refer(id, scope, name, false).map(|at| (at as u64).to_le_bytes());
        for &(offset, ty) in &data.types {
            data.bytes[offset..][..8].copy_from_slice(&field(ty)?);
        }
        bytes.resize(bytes.len().next_multiple_of(8), 0);
        bytes.extend(field(&personality.routine)?);
        let offset = bytes.len();
        bytes.extend(data.bytes);
        Ok(Some(offset))
    }

    fn place_function(&self, code: &Code, frames: &Absolute) -> Result<Slot> {
        let targets: FxHashSet<_> =
            code.relocations.iter().map(|r| (&r.symbol, r.addend)).collect();
        let stubs = targets.len() * (veneer_len(self.store.link) + 8);
        let data = code.personality.as_ref().map(|it| 8 + Lsda::new(code, it, true).bytes.len());
        let len =
            code.bytes.len().next_multiple_of(8) + data.unwrap_or(0).next_multiple_of(8) + stubs;
        Slot::for_code(len, code.align as usize, code.target.has(Feature::Bti), frames)
    }

    fn write_function(
        &mut self,
        index: usize,
        code: &Code,
        scope: usize,
        frames: &Absolute,
    ) -> Result<()> {
        let (link, id) = (self.store.link, self.ids[index]);
        let (start, mut bytes) = (self.store.address(id)?, code.bytes.clone());
        for field in self.pending.foreign.get(&index).into_iter().flatten() {
            self.write_field(id, scope, field, &mut bytes[field.offset as usize..])?;
        }
        let data = self.add_personality(id, code, scope, &mut bytes)?;
        let with_data = data.map(|offset| self.frames(code, start + offset));
        // Each target's address, and the offset of its stub once it has one.
        let mut targets = FxHashMap::default();
        for &Relocation { ref symbol, addend, kind, offset, .. } in &code.relocations {
            let (target, stub_offset) = match targets.get_mut(&(symbol, addend)) {
                Some(known) => known,
                None => {
                    let found =
                        self.refer(id, scope, symbol, kind == RelocationKind::ThreadOffset)?;
                    let target = found.wrapping_add_signed(addend as isize);
                    targets.entry((symbol, addend)).or_insert((target, None))
                }
            };
            let patch = |bytes: &mut [u8], kind, target: usize| {
                let place = start as u64 + u64::from(offset);
                link.patch(kind, &mut bytes[offset as usize..], place, target as u64)
            };
            let (direct, indirect, into_stub) = match kind {
                RelocationKind::Call => (RelocationKind::Call, RelocationKind::Call, 0),
                _ => (RelocationKind::Address, RelocationKind::TableEntry, veneer_len(link)),
            };
            if patch(&mut bytes, direct, *target) {
                continue;
            }
            let stub_offset = *stub_offset.get_or_insert_with(|| {
                let end = bytes.len().next_multiple_of(8);
                bytes.resize(end, link.facts().fill);
                bytes.extend(stub(link, *target));
                end
            });
            if !patch(&mut bytes, indirect, start + stub_offset + into_stub) {
                return Err(too_long(code));
            }
        }
        // SAFETY: `place_function` made the slot for these frames, and for a stub to each target.
        unsafe { heap().fill(start, &bytes, with_data.as_ref().unwrap_or(frames)) }
    }

    fn write_data(&mut self, id: Id, data: &Data, scope: usize) -> Result<()> {
        let start = self.store.address(id)?;
        // Runs of contents, by offset. A field far past the bytes starts a run of its own.
        let mut runs = vec![(0, data.bytes.clone())];
        for field in &data.references {
            let offset = field.offset as usize;
            let (first, run) = match runs.last_mut() {
                Some(last) if offset <= last.0 + last.1.len() + 4096 => last,
                _ => runs.push_mut((offset, Vec::new())),
            };
            run.resize(run.len().max(offset - *first + usize::from(field.bytes)), 0);
            self.write_field(id, scope, field, &mut run[offset - *first..])?;
        }
        if let Item::ThreadLocal(block) = &self.store.graph[id] {
            let (size, align) = (data.size as usize, data.align as usize);
            block.set_template(Template { size, align, parts: runs });
            return Ok(());
        }
        // SAFETY: checked data lies within its size, and nothing refers to its slot yet.
        runs.iter().try_for_each(|(offset, run)| unsafe { heap().write(start + offset, run) })
    }

    /// Puts what a field of the item `id` should hold at the start of `room`.
    fn write_field(
        &mut self,
        id: Id,
        scope: usize,
        field: &Reference,
        room: &mut [u8],
    ) -> Result<()> {
        let (len, target) = (field.bytes.into(), self.refer(id, scope, &field.symbol, false)?);
        let origin =
            if field.relative { self.store.address(id)? + field.offset as usize } else { 0 };
        let value = (target.wrapping_sub(origin) as i64).wrapping_add(field.addend);
        if len == 4 && i32::try_from(value).is_err() {
            let message = format!("{} is too far for a distance of 32 bits", Name(&field.symbol));
            return Err(Error::new(ErrorKind::Limit, message).help("store its address instead"));
        }
        room[..len].copy_from_slice(&value.to_le_bytes()[..len]);
        Ok(())
    }

    /// The address of `name`, which from now on lives as long as `user`.
    fn refer(&mut self, user: Id, scope: usize, name: &str, thread_local: bool) -> Result<usize> {
        let (address, used) = self.find(scope, name, thread_local)?;
        used.into_iter().filter(|&id| id != user).for_each(|id| self.store.graph.connect(user, id));
        Ok(address)
    }

    fn find(&mut self, scope: usize, name: &str, thread_local: bool) -> Result<Found> {
        let outside = || if thread_local { None } else { self.outside(scope, name) };
        let Place(base, offset) = match self.definition(scope, name).or_else(outside) {
            Some(found) if (found.kind == Kind::ThreadLocal) == thread_local => found.place,
            Some(_) => return Err(Error::mixed_use(Name(name))),
            None => return Err(undefined(name, thread_local)),
        };
        let id = match base {
            Base::Pending(index) => self.ids[index],
            Base::Published(id) => id,
            Base::Absolute(address) => return Ok((address, None)),
        };
        Ok((self.store.address(id)?.wrapping_add_signed(offset as isize), Some(id)))
    }

    /// What was defined as `name`, as a scope sees it. A published name is one that another thread
    /// may have taken from a weak definition here.
    fn definition(&self, scope: usize, name: &str) -> Option<Definition> {
        let tables =
            [&self.pending.scopes[scope].locals, &self.store.symbols, &self.pending.exports];
        tables.into_iter().find_map(|table| table.get(name).copied())
    }

    fn outside(&self, scope: usize, name: &str) -> Option<Definition> {
        (self.look_up)(name)
            .or_else(|| builtins::address(name))
            .or_else(|| self.store.uses_process_symbols.then(|| system::look_up(name))?)
            .or_else(|| self.pending.scopes[scope].weak_imports.contains(name).then_some(0))
            .map(Definition::host)
    }

    fn signature(&self, scope: usize, name: &str) -> Option<&Signature> {
        match self.definition(scope, name).filter(|found| found.kind == Kind::Function)?.place {
            Place(Base::Pending(index), 0) => match &self.pending.parts[self.pending.behind(index)]
            {
                Part::Function(code, _) => Some(&code.signature),
                _ => None,
            },
            Place(Base::Published(id), 0) => Some(&self.store.listing(id).code.signature),
            _ => None,
        }
    }
}

fn place_data(data: &Data) -> Result<Item> {
    if data.thread_local {
        limits::THREAD_LOCAL.check(data.size)?;
        return Ok(Item::ThreadLocal(Block::new()));
    }
    Slot::for_data(data.size as usize, data.align as usize, data.writable).map(Item::Memory)
}

fn undefined(name: &str, thread_local: bool) -> Error {
    let (what, help) = match thread_local {
        true => ("the thread-local ", "define it in a module: the host's own cannot be reached"),
        false => ("", "define it first or in the same batch, or call `use_process_symbols`"),
    };
    Error::undefined(format_args!("{what}{}", Name(name))).help(help)
}

fn too_long(code: &Code) -> Error {
    let message =
        format!("a call cannot reach past the {} bytes of its function", code.bytes.len());
    Error::new(ErrorKind::Limit, message).help("split the function")
}
