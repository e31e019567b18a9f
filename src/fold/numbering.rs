//! The hash table of value numbering.

use crate::ir::{Node, Value};

/// Remembers what each computation became. A key's `block` says from where its value may be used.
#[derive(Default)]
pub(super) struct Table {
    /// An index into `entries` plus one, or zero. Open addressing; at most half full.
    slots: Vec<u32>,
    entries: Vec<(Node, Value)>,
}

/// Where a key is or would go, while the table has so many entries.
#[derive(Clone, Copy)]
pub(super) struct Place {
    slot: usize,
    entries: usize,
}

#[inline]
fn same(a: &Node, b: &Node) -> bool {
    (a.args == b.args) & (a.imm == b.imm) & (a.op == b.op) & (a.ty == b.ty) & (a.tag == b.tag)
}

impl Table {
    pub fn reset(&mut self, input_values: usize) {
        self.entries.clear();
        self.slots.clear();
        self.slots.resize((input_values + 16).next_power_of_two(), 0);
    }

    /// The slot that holds `key`, or the empty one where it would go.
    #[inline(always)]
    fn slot(&self, key: &Node) -> usize {
        // Each field is read alone: a wider load would wait for the stores that have just made it.
        let [a, b, c] = key.args.map(|arg| u64::from(arg.0));
        let words = [
            a << 32 ^ b << 8 ^ key.op as u64,
            u64::from(key.tag) << 32 ^ c << 12 ^ u64::from(key.ty.code()),
        ];
        let mix = |hash: u64, word: u64| {
            (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let hash = words.into_iter().fold(mix(0, key.imm), mix);
        let mut slot = (hash >> (64 - self.slots.len().ilog2())) as usize;
        while self.slots[slot] != 0 && !same(&self.entries[self.slots[slot] as usize - 1].0, key) {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }

    /// Looks for `key`. Inserting it there next takes no second search, unless the table has changed.
    #[inline(always)]
    pub fn find(&self, key: &Node) -> Place {
        Place { slot: self.slot(key), entries: self.entries.len() }
    }

    #[inline]
    pub fn get(&self, place: Place) -> Option<&(Node, Value)> {
        self.entries.get((self.slots[place.slot] as usize).wrapping_sub(1))
    }

    #[inline(always)]
    pub fn insert(&mut self, place: Place, key: Node, value: Value) {
        let slot =
            if place.entries == self.entries.len() { place.slot } else { self.find_again(&key) };
        if let Some(entry) = self.entries.get_mut((self.slots[slot] as usize).wrapping_sub(1)) {
            *entry = (key, value);
            return;
        }
        self.entries.push((key, value));
        self.slots[slot] = self.entries.len() as u32;
        if self.entries.len() * 2 > self.slots.len() {
            self.grow();
        }
    }

    #[inline(never)]
    fn find_again(&self, key: &Node) -> usize {
        self.slot(key)
    }

    #[cold]
    fn grow(&mut self) {
        let size = self.slots.len() * 4;
        self.slots.clear();
        self.slots.resize(size, 0);
        for index in 0..self.entries.len() {
            let slot = self.slot(&self.entries[index].0);
            self.slots[slot] = index as u32 + 1;
        }
    }
}
