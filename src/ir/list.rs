//! Short lists, stored side by side in one vector.

use std::ops::Range;

/// A range of a pool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct List {
    pub start: u32,
    pub len: u32,
}

impl List {
    /// Appends `items` to `pool` as a new list.
    pub fn new<T>(pool: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Self {
        let start = pool.len();
        pool.extend(items);
        Self::since(start, pool)
    }

    /// What `pool` has gained since it was `start` long.
    pub fn since<T>(start: usize, pool: &[T]) -> Self {
        Self { start: start as u32, len: (pool.len() - start) as u32 }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// A list that can grow while others are added to its pool, in amortised constant time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct GrowingList {
    pub list: List,
    capacity: u32,
}

impl GrowingList {
    #[inline]
    pub fn push<T: Copy>(&mut self, pool: &mut Vec<T>, item: T) {
        let end = self.list.range().end;
        if self.list.len < self.capacity {
            pool[end] = item;
        } else if end == pool.len() {
            pool.push(item);
            self.capacity += 1;
        } else {
            let start = pool.len();
            self.capacity = (self.list.len * 2).max(4);
            pool.extend_from_within(self.list.range());
            pool.resize(start + self.capacity as usize, item);
            self.list.start = start as u32;
        }
        self.list.len += 1;
    }
}
