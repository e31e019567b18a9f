//! The memory of every `Jit` in the process.
//!
//! Each function and each definition of data has a *slot*. Slots of one size and kind lie together
//! in a *slab*, so that taking one or freeing one seldom needs the system.

use super::pages::{Access, Pages, Space};
use super::{lock, system, unwind};
use crate::Result;
use crate::unwind::eh_frame::Absolute;
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::mem::ManuallyDrop;
use std::sync::{Mutex, MutexGuard, Once};

/// A pool's slabs double in size, between these. A slot above `LARGE` has a slab to itself.
const SMALLEST_SLAB: usize = 1 << 14;
const LARGEST_SLAB: usize = 1 << 20;
const LARGE: usize = 1 << 16;

pub(super) struct Heap {
    space: Space,
    pools: Vec<Pool>,
    pool_of: BTreeMap<Shape, usize>,
    /// By address.
    slabs: BTreeMap<usize, Slab>,
}

/// What the slots of a pool have in common.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Shape {
    access: Access,
    size: usize,
    frames: Option<unwind::Shape>,
}

struct Pool {
    shape: Shape,
    /// The slabs that have a free slot.
    open: BTreeSet<usize>,
    /// How many slots all its slabs have.
    slots: usize,
}

struct Slab {
    pool: usize,
    pages: Pages,
    slots: usize,
    free: Vec<u32>,
    frames: Option<unwind::Table>,
}

/// Memory that is freed on drop.
pub(super) struct Slot(usize);

/// Whoever holds this is the only thread that changes any `Jit`'s memory.
pub(super) fn heap() -> MutexGuard<'static, Heap> {
    static HEAP: Mutex<Heap> = Mutex::new(Heap {
        space: Space::new(),
        pools: Vec::new(),
        pool_of: BTreeMap::new(),
        slabs: BTreeMap::new(),
    });
    lock(&HEAP)
}

/// From now on, keeps the two sides of a `fork` from writing to each other's code.
pub(super) fn watch_forks() {
    thread_local! {
        static HELD: ManuallyDrop<Cell<Option<MutexGuard<'static, Heap>>>> =
            const { ManuallyDrop::new(Cell::new(None)) };
    }
    extern "C" fn before() {
        let mut heap = heap();
        heap.slabs.values_mut().for_each(|slab| slab.pages.note_fork());
        HELD.with(|held| held.set(Some(heap)));
    }
    extern "C" fn after() {
        HELD.with(|held| held.set(None));
    }
    static WATCHING: Once = Once::new();
    WATCHING.call_once(|| system::around_fork(before, after));
}

/// There are four sizes to each doubling, so that a slot wastes at most a fifth.
fn slot_size(len: usize, align: usize) -> usize {
    len.max(1).next_multiple_of((len.next_power_of_two() / 8).max(align).max(16))
}

impl Slot {
    /// Room for code, which unwinders will walk by `frames`.
    pub fn for_code(len: usize, align: usize, guarded: bool, frames: &Absolute) -> Result<Self> {
        let (access, size) = (Access::Code { guarded }, slot_size(len, align));
        let shape = Shape { access, size, frames: Some(unwind::Shape::of(frames)) };
        heap().allocate(shape).map(Self)
    }

    /// Room for data, all zeros.
    pub fn for_data(len: usize, align: usize, writable: bool) -> Result<Self> {
        let access = if writable { Access::Variables } else { Access::Constants };
        let size = slot_size(len, align);
        let slot = Self(heap().allocate(Shape { access, size, frames: None })?);
        if size <= LARGE {
            // SAFETY: the slot is new, and long enough. A larger one has new pages.
            unsafe { heap().write(slot.0, &vec![0; len])? };
        }
        Ok(slot)
    }

    pub fn address(&self) -> usize {
        self.0
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        heap().free(self.0);
    }
}

impl Heap {
    fn allocate(&mut self, shape: Shape) -> Result<usize> {
        let pool = *self.pool_of.entry(shape).or_insert_with_key(|shape| {
            self.pools.push(Pool { shape: shape.clone(), open: BTreeSet::new(), slots: 0 });
            self.pools.len() - 1
        });
        let start = match self.pools[pool].open.first() {
            Some(&start) => start,
            None => self.add_slab(pool)?,
        };
        let (slab, pool) = self.slab_at(start);
        let index = slab.free.pop().expect("an open slab has a free slot");
        if slab.free.is_empty() {
            pool.open.remove(&start);
        }
        Ok(start + index as usize * pool.shape.size)
    }

    fn add_slab(&mut self, index: usize) -> Result<usize> {
        let pool = &mut self.pools[index];
        let Shape { access, size, ref frames } = pool.shape;
        let bytes = (pool.slots.max(2) * size).next_power_of_two();
        let slots = if size > LARGE { 1 } else { bytes.clamp(SMALLEST_SLAB, LARGEST_SLAB) / size };
        let pages = self.space.take(access, slots * size, 1 << size.trailing_zeros())?;
        let start = pages.start;
        let frames = frames.as_ref().map(|shape| unwind::Table::new(shape, start, size, slots));
        let free = (0..slots as u32).rev().collect();
        self.slabs.insert(start, Slab { pool: index, pages, slots, free, frames });
        pool.open.insert(start);
        pool.slots += slots;
        Ok(start)
    }

    /// A pool keeps one empty slab, or else defining and freeing by turns would map one each time.
    fn free(&mut self, address: usize) {
        let (slab, pool) = self.slab_at(address);
        let start = slab.pages.start;
        slab.free.push(((address - start) / pool.shape.size) as u32);
        pool.open.insert(start);
        if slab.free.len() == slab.slots && (pool.open.len() > 1 || pool.shape.size > LARGE) {
            pool.open.remove(&start);
            pool.slots -= slab.slots;
            if let Some(Slab { pages, frames, .. }) = self.slabs.remove(&start) {
                drop(frames);
                self.space.give_back(pages);
            }
        }
    }

    fn slab_at(&mut self, address: usize) -> (&mut Slab, &mut Pool) {
        let (_, slab) = self.slabs.range_mut(..=address).next_back().expect("a slot has a slab");
        let pool = &mut self.pools[slab.pool];
        (slab, pool)
    }

    /// # Safety
    /// The range lies in a slot, and no thread is using it, unless as the target of a stub.
    pub unsafe fn write(&mut self, address: usize, bytes: &[u8]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.slab_at(address).0.pages.write(address, bytes) }
    }

    /// Writes the code of a new slot, and how to unwind it.
    ///
    /// # Safety
    /// The slot was made for so much code and for frames of this shape, and nothing runs it yet.
    pub unsafe fn fill(&mut self, start: usize, code: &[u8], frames: &Absolute) -> Result<()> {
        let (slab, pool) = self.slab_at(start);
        if let Some(table) = &mut slab.frames {
            table.describe((start - slab.pages.start) / pool.shape.size, frames);
        }
        // SAFETY: the caller's promise.
        unsafe { slab.pages.write(start, code) }
    }
}
