//! What a `Jit` has published: its items, the names for them, and what keeps each alive.
//!
//! A name, a handle, or a place among the constructors and destructors *holds* an item. An item
//! *uses* those that it refers to. Code refers to a function that can be redefined through its
//! [`Entry`](Item::Entry).

use super::graph::{Graph, Id};
use super::heap::{Slot, heap};
use super::index::Listing;
use super::names::{Base, Definition, Kind, Place, Symbols};
use super::{gdb, pages, threads};
use crate::ir::Name;
use crate::target::link::Link;
use crate::unwind::eh_frame::Absolute;
use crate::{Code, Error, ErrorKind, Result};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

pub(super) enum Item {
    /// Data, or a function that is still being linked.
    Memory(Slot),
    ThreadLocal(threads::Block),
    Function(Resident),
    /// Uses each version of a function that may be running, the current one last. Once something
    /// needs its address it has a stub, which jumps to that one.
    Entry(Option<Slot>),
}

/// A published function. The fields are dropped in order, so its memory goes last.
pub(super) struct Resident {
    pub listing: Listing,
    pub _debugger: Option<gdb::Registration>,
    pub _slot: Option<Slot>,
}

pub(super) struct Store {
    pub link: &'static dyn Link,
    pub graph: Graph<Item>,
    /// The host's, and those that are published.
    pub symbols: Symbols,
    /// The priority and the address of each that has yet to run.
    pub constructors: Vec<(u32, usize)>,
    pub destructors: Vec<(u32, usize)>,
    /// Holds all that they lead to: a constructor may have told anyone of any of it.
    pub hooks: Vec<Id>,
    pub notes: Notes,
    pub uses_process_symbols: bool,
    pub tells_gdb: bool,
    pub tells_perf: bool,
}

/// Lists of items that do not keep them alive.
#[derive(Default)]
pub(super) struct Notes {
    /// The id of each site, with its function and its index there.
    pub sites: BTreeSet<(u64, Id, usize)>,
    /// The entries that have replaced versions.
    pub redefined: FxHashSet<Id>,
}

impl Notes {
    fn forget(&mut self, id: Id, item: Item) {
        if let Item::Function(function) = &item {
            for (index, map) in function.listing.code.stack_maps.iter().enumerate() {
                self.sites.remove(&(map.id, id, index));
            }
        }
        self.redefined.remove(&id);
    }
}

/// A veneer, and the address that it jumps to.
pub(super) fn stub(link: &dyn Link, target: usize) -> impl Iterator<Item = u8> {
    let veneer = link.facts().veneer.iter().flat_map(|word| word.to_le_bytes());
    veneer.chain((target as u64).to_le_bytes())
}

pub(super) fn veneer_len(link: &dyn Link) -> usize {
    size_of_val(link.facts().veneer)
}

impl Store {
    pub fn new(link: &'static dyn Link) -> Self {
        Self {
            link,
            graph: Graph::default(),
            symbols: Symbols::default(),
            constructors: Vec::new(),
            destructors: Vec::new(),
            hooks: Vec::new(),
            notes: Notes::default(),
            uses_process_symbols: false,
            tells_gdb: false,
            tells_perf: false,
        }
    }

    pub fn release(&mut self, id: Id) {
        self.graph.release(id, |id, item| self.notes.forget(id, item));
    }

    pub fn free(&mut self, name: &str) -> Result<()> {
        if let Place(Base::Published(id), _) = self.definition(name)?.place {
            self.release(id);
        }
        self.symbols.remove(name);
        Ok(())
    }

    /// Leaves only what handles keep alive.
    pub fn clear(&mut self) {
        for definition in std::mem::take(&mut self.symbols).into_values() {
            if let Place(Base::Published(id), _) = definition.place {
                self.release(id);
            }
        }
        std::mem::take(&mut self.hooks).into_iter().for_each(|id| self.release(id));
        self.graph.free_cycles(|id, item| self.notes.forget(id, item));
    }

    pub fn definition(&self, name: &str) -> Result<Definition> {
        self.symbols.get(name).copied().ok_or_else(|| {
            Error::undefined(Name(name)).help("define it, and publish its batch if it is in one")
        })
    }

    /// The function or the entry that has this name.
    pub fn function(&self, name: &str) -> Result<Id> {
        let fault = match self.definition(name)? {
            Definition { kind: Kind::Function, place: Place(Base::Published(id), 0), .. } => {
                return Ok(id);
            }
            Definition { kind: Kind::Host, .. } => "is a host symbol",
            _ => "is not a function",
        };
        Err(Error::new(ErrorKind::Symbol, format!("{} {fault}", Name(name)))
            .help("name a function that was compiled here"))
    }

    /// An entry's current version. Any other item is its own.
    pub fn current(&self, id: Id) -> Id {
        match (&self.graph[id], self.graph.uses(id)) {
            (Item::Entry(_), &[.., last]) => last,
            _ => id,
        }
    }

    /// The current version of a published function.
    pub fn listing(&self, id: Id) -> &Listing {
        match &self.graph[self.current(id)] {
            Item::Function(function) => &function.listing,
            _ => unreachable!("only functions are asked about"),
        }
    }

    /// Where code finds an item. Of a thread-local, this is its handle.
    pub fn address(&mut self, id: Id) -> Result<usize> {
        Ok(match &self.graph[id] {
            Item::Memory(slot) | Item::Entry(Some(slot)) => slot.address(),
            Item::ThreadLocal(block) => block.handle(),
            Item::Function(function) => function.listing.start,
            Item::Entry(None) => self.make_stub(id)?,
        })
    }

    /// A stub has no landing pad, so its pages are not guarded.
    fn make_stub(&mut self, entry: Id) -> Result<usize> {
        let code: Vec<_> = stub(self.link, self.address(self.current(entry))?).collect();
        let frames = Absolute::frameless(self.link.facts());
        let slot = Slot::for_code(code.len(), 8, false, &frames)?;
        let address = slot.address();
        // SAFETY: the slot has just been made for this.
        unsafe { heap().fill(address, &code, &frames)? };
        self.graph.update(entry, |_| Item::Entry(Some(slot)));
        Ok(address)
    }

    /// As [`address`](Self::address), for the host, which may call it at once.
    pub fn address_for_host(&mut self, name: &str) -> Result<usize> {
        let Definition { place: Place(base, offset), kind, .. } = self.definition(name)?;
        let start = match base {
            Base::Published(id) => self.address(id)?,
            Base::Absolute(address) => address,
            Base::Pending(_) => unreachable!("a published name has a published item"),
        };
        let address = start.wrapping_add_signed(offset as isize);
        match kind {
            Kind::ThreadLocal => Ok(threads::address(address, 0)),
            Kind::Function => pages::synchronize(false).map(|()| address),
            Kind::Host | Kind::Data => Ok(address),
        }
    }

    /// The entry that `code` can become the new version of.
    pub fn entry_for(&self, code: &Code) -> Result<Id> {
        let (id, name) = (self.function(&code.name)?, Name(&code.name));
        let (old, new) = (&self.listing(id).code.signature, &code.signature);
        let (message, help) = if !matches!(self.graph[id], Item::Entry(_)) {
            let message = format!("{name} cannot be redefined, because callers reach it directly");
            (message, "export it with the default visibility, and neither weak nor always inlined")
        } else if !old.is_interchangeable_with(new) {
            let message = format!("{name} is defined as `{old}` but redefined as `{new}`");
            (message, "keep the signature, or `free` the name and define it anew")
        } else {
            return Ok(id);
        };
        Err(Error::new(ErrorKind::Symbol, message).help(help))
    }

    /// Makes a published function the current version of an entry.
    pub fn redirect(&mut self, entry: Id, function: Id) -> Result<()> {
        let Item::Entry(Some(stub)) = &self.graph[entry] else {
            // Only a handle can have led into the old version, and that handle keeps it.
            self.graph.connect(entry, function);
            self.graph.disconnect_earlier(entry).into_iter().for_each(|old| self.release(old));
            return Ok(());
        };
        let target = (self.listing(function).start as u64).to_le_bytes();
        // SAFETY: this is the stub's target.
        unsafe { heap().write(stub.address() + veneer_len(self.link), &target)? };
        self.graph.connect(entry, function);
        self.notes.redefined.insert(entry);
        Ok(())
    }
}
