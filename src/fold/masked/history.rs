//! The accesses that have been made on the way to each block.
//!
//! Each event links to the one before it, so the histories of all blocks form a tree. Its root
//! stands for an unknown past: the function's entry, or a barrier. Where paths join, the history
//! goes back to the last event that they share, and their stores since then become possible ones.

use super::MAX_ACCESSES;
use crate::ir::{Block, Value};
use smallvec::SmallVec;

/// An event's index plus one.
type Cursor = u32;

const UNKNOWN: Cursor = 0;

/// How many events one join may visit.
const MAX_JOIN_STEPS: usize = 4 * MAX_ACCESSES;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::fold) enum Role {
    Load,
    Store,
    /// A store on only some paths, or in an earlier trip round a loop.
    PossibleStore,
}

struct Event {
    access: Value,
    role: Role,
    previous: Cursor,
}

#[derive(Default)]
pub(in crate::fold) struct History {
    events: Vec<Event>,
    latest: Cursor,
    /// For each output block. It stays empty in a function with no vectors.
    at_exit: Vec<Cursor>,
}

impl History {
    pub fn reset(&mut self) {
        self.events.clear();
        self.at_exit.clear();
        self.forget();
    }

    #[inline]
    pub fn forget(&mut self) {
        self.latest = UNKNOWN;
    }

    /// Whether there is any access that a later one could reuse.
    #[inline]
    pub fn is_known(&self) -> bool {
        self.latest != UNKNOWN
    }

    pub fn push(&mut self, access: Value, role: Role) {
        self.events.push(Event { access, role, previous: self.latest });
        self.latest = self.events.len() as Cursor;
    }

    /// Every event of the function.
    pub(super) fn accesses(&self) -> impl Iterator<Item = (Value, Role)> {
        self.events.iter().map(|event| (event.access, event.role))
    }

    pub(super) fn latest(&self) -> Cursor {
        self.latest
    }

    /// Gives the event at `cursor`, and moves that to the one before.
    pub(super) fn step_back(&self, cursor: &mut Cursor) -> Option<(Value, Role)> {
        let event = &self.events[cursor.checked_sub(1)? as usize];
        *cursor = event.previous;
        Some((event.access, event.role))
    }

    #[inline]
    pub fn leave(&mut self, block: Block) {
        if !self.events.is_empty() {
            self.at_exit.resize(self.at_exit.len().max(block.index() + 1), UNKNOWN);
            self.at_exit[block.index()] = self.latest;
        }
    }

    #[inline]
    pub fn merge(&mut self, sources: impl Iterator<Item = Block>) {
        if !self.events.is_empty() {
            let (shared, stores) = self.join(sources).unwrap_or_default();
            self.latest = shared;
            stores.into_iter().for_each(|store| self.push(store, Role::PossibleStore));
        }
    }

    /// The last event on the way to all of `sources`, and the stores on any way since.
    fn join(
        &self,
        sources: impl Iterator<Item = Block>,
    ) -> Option<(Cursor, SmallVec<[Value; 16]>)> {
        let mut ends =
            sources.map(|block| self.at_exit.get(block.index()).copied().unwrap_or(UNKNOWN));
        let (mut shared, mut stores, mut steps) = (ends.next()?, SmallVec::new(), MAX_JOIN_STEPS);
        for mut other in ends {
            while other != shared {
                steps = steps.checked_sub(1).filter(|_| shared.min(other) != UNKNOWN)?;
                let later = if shared > other { &mut shared } else { &mut other };
                let (access, role) = self.step_back(later)?;
                if role != Role::Load {
                    stores.push(access);
                }
            }
        }
        stores.sort_unstable_by_key(|store: &Value| store.0);
        stores.dedup();
        (shared != UNKNOWN && stores.len() < MAX_ACCESSES).then_some((shared, stores))
    }
}
