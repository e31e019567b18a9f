//! Joins an access to the one before it, on a target that can load or store two registers at once.

use crate::machine::{Access, Backend, Direction, Emitter};

/// A load or store of one register, at an offset from another.
#[derive(Clone, Copy)]
pub(crate) struct Transfer {
    pub direction: Direction,
    pub access: Access,
    pub reg: i32,
    pub base: i32,
    pub offset: i32,
}

impl Transfer {
    /// The two by address, if they are alike and side by side, and neither waits for the other.
    fn beside(self, next: Self) -> Option<[Self; 2]> {
        let alike =
            (self.direction, self.access, self.base) == (next.direction, next.access, next.base);
        let overwrites = self.reg == next.reg || (self.reg == self.base && !self.access.is_float());
        let apart = self.offset.abs_diff(next.offset) == 1 << self.access.log2_bytes();
        (alike && apart && !(overwrites && self.direction == Direction::Load))
            .then_some(if self.offset < next.offset { [self, next] } else { [next, self] })
    }
}

impl<T: Backend> Emitter<'_, T> {
    /// Emits an access that can neither fault nor be watched, so that its order does not matter.
    #[inline]
    pub(super) fn put_pairable(&mut self, next: Transfer) {
        let start = self.out.least_len();
        if let Some((latest, _)) = self.unpaired.take().filter(|&(_, end)| end == start)
            && let Some(pair) = latest.beside(next).and_then(T::pair)
        {
            self.out.take_back(T::PAIRED_BYTES);
            return self.put(pair);
        }
        T::access(self, next.direction, next.access, next.reg, next.base, next.offset);
        let end = self.out.least_len();
        // A site may lie between two accesses without a byte of its own.
        if end - start == T::PAIRED_BYTES && self.func.sites.is_empty() {
            self.unpaired = Some((next, end));
        }
    }
}
