//! Emits calls, with what must be kept around them.

use crate::ir::Value;
use crate::machine::lower::INDIRECT;
use crate::machine::{Access, Backend, Destination, Direction, Emitter, Reg};

impl<T: Backend> Emitter<'_, T> {
    /// The callee takes `popped` bytes of our outgoing area off the stack.
    pub(super) fn ordinary_call(&mut self, origin: Value, callee: i32, popped: i32) {
        let signature = self.func.call_signature(self.func.node(origin));
        let twice = signature
            .is_some_and(|signature| self.func.signatures[signature.index()].returns_twice);
        // By a second return the spill slots may hold other values. So they are put back as they
        // were at the call, just as the callee puts back the callee-saved registers.
        self.returned_twice += i32::from(twice);
        let copy = self.returned_twice * self.frame.spills.bytes as i32;
        if twice {
            self.copy_spill_slots(0, copy);
        }
        self.keeping_link(true, |this| {
            this.end_shadow();
            this.call_popping(callee, popped);
            if twice {
                T::landing_pad(this, false);
            }
            this.move_sp(-popped);
        });
        if twice {
            self.copy_spill_slots(copy, 0);
        }
    }

    /// Comes before a call or a return, in a function that has vectors of over 128 bits. No register
    /// holds one by then, unless it is being passed.
    #[cold]
    pub(super) fn leave_long_vectors(&mut self, origin: Value) {
        let passed = self.func.listed(self.func.node(origin));
        if passed.iter().all(|&value| self.func.ty(value).bytes() <= 16) {
            T::clear_long_vectors(self);
        }
    }

    fn copy_spill_slots(&mut self, from: i32, to: i32) {
        for slot in (0..self.frame.spills.bytes as i32).step_by(8) {
            self.access_frame(Direction::Load, T::REGISTERS.scratch[1], Reg::SPILLS, from + slot);
            self.access_frame(Direction::Store, T::REGISTERS.scratch[1], Reg::SPILLS, to + slot);
        }
    }

    fn access_frame(&mut self, direction: Direction, reg: i32, area: Reg, offset: i32) {
        let (base, offset) = self.frame.resolve::<T>(area.0, offset);
        T::access(self, direction, Access::U64, reg, base, offset);
    }

    /// Emits code that, if it `calls`, changes the link register, which the prologue may not have saved.
    #[inline]
    pub(super) fn keeping_link(&mut self, calls: bool, emit: impl FnOnce(&mut Self)) {
        let Some(slot) = self.frame.link_slot.filter(|_| calls) else { return emit(self) };
        self.access_frame(Direction::Store, T::REGISTERS.link, Reg::SLOTS, slot);
        self.note_saved(Self::link_register(), self.frame.resolve::<T>(Reg::SLOTS.0, slot).1);
        emit(self);
        self.access_frame(Direction::Load, T::REGISTERS.link, Reg::SLOTS, slot);
        self.note_restored(Self::link_register());
    }

    /// An unwinder comes back with the arguments popped, and looks for its rule at the call itself.
    pub(super) fn call_popping(&mut self, callee: i32, popped: i32) {
        if popped != 0 {
            self.note_sp_moved(popped);
        }
        self.call(callee, false);
        self.out.mark_return();
    }

    pub(super) fn call(&mut self, callee: i32, tail: bool) {
        let destination = match callee {
            INDIRECT => Destination::Register,
            _ => Destination::Symbol(&self.func.callees[callee as usize].name),
        };
        T::call(self, destination, tail);
    }
}
