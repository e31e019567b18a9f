//! The tables by which the system's unwinder walks compiled frames.
//!
//! Before GCC 13, libgcc keeps its tables in a list, so a table for each function would make
//! freeing and unwinding take quadratic time. Instead a slab registers one table, with an entry for
//! each slot. An unwinder indexes an entry by its range, which never changes, and reads the rules
//! only when it meets a frame there. So a new function has only to write its rules.

use super::system;
use crate::Code;
use crate::unwind::eh_frame::Absolute;
use std::mem::ManuallyDrop;

/// What functions must have in common to share a table.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Shape {
    entry_len: usize,
    common: Vec<u8>,
}

impl Shape {
    pub fn of(frames: &Absolute) -> Self {
        let entry_len = (Absolute::HEADER + frames.rules.len()).next_power_of_two().max(64);
        Self { entry_len, common: frames.common.clone() }
    }
}

/// A table of one function's frames, for a tool. It has no handlers of exceptions.
pub(super) fn table_of(code: &Code, start: usize) -> Vec<u8> {
    let facts = crate::target::backend::link(code.target.arch()).facts();
    Absolute::new(facts, code).table([(start, code.bytes.len())])
}

/// Registered for as long as it lives.
pub(super) struct Table {
    /// A boxed slice, held by its address since other threads' unwinders read it.
    start: usize,
    len: usize,
    first_entry: usize,
    entry_len: usize,
    entries: usize,
}

impl Table {
    /// For so many `slots` of `size` bytes, from `code` on.
    pub fn new(shape: &Shape, code: usize, size: usize, slots: usize) -> Self {
        let Shape { entry_len, ref common } = *shape;
        let blank =
            Absolute { common: common.clone(), rules: vec![0; entry_len - Absolute::HEADER] };
        let bytes = blank.table((0..slots).map(|index| (code + index * size, size)));
        let mut bytes = ManuallyDrop::new(bytes.into_boxed_slice());
        let (start, len) = (bytes.as_mut_ptr().expose_provenance(), bytes.len());
        let table =
            Self { start, len, first_entry: start + common.len(), entry_len, entries: slots };
        table.announce(true);
        table
    }

    fn entry(&self, index: usize) -> usize {
        self.first_entry + index * self.entry_len
    }

    fn announce(&self, present: bool) {
        let entries = (0..self.entries).map(|index| self.entry(index));
        // SAFETY: the table is well formed, and is freed only after it has been withdrawn.
        unsafe { system::announce_frames(self.start, entries, present) }
    }

    /// Sets the rules of a slot that holds no running code.
    pub fn describe(&mut self, index: usize, frames: &Absolute) {
        assert!(index < self.entries);
        let rules = std::ptr::with_exposed_provenance_mut(self.entry(index) + Absolute::HEADER);
        // SAFETY: the bytes lie in the table, and no unwinder reads them while the slot is unused.
        let room =
            unsafe { std::slice::from_raw_parts_mut(rules, self.entry_len - Absolute::HEADER) };
        let (used, rest) = room.split_at_mut(frames.rules.len());
        used.copy_from_slice(&frames.rules);
        // A zero is the rule that does nothing.
        rest.fill(0);
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        self.announce(false);
        let start = std::ptr::with_exposed_provenance_mut::<u8>(self.start);
        // SAFETY: this is the box that `new` let go of, and no unwinder knows of it any more.
        drop(unsafe { Box::from_raw(std::ptr::slice_from_raw_parts_mut(start, self.len)) });
    }
}
