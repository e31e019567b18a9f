//! Notes how to find the caller's registers from each instruction, as the frame is made and unmade.
//!
//! DWARF's canonical frame address, the CFA, is the stack pointer that the caller gets back.

use crate::code::Unwind;
use crate::machine::{Backend, Emitter, Label};
use crate::{FrameLayout, Location};
use regalloc2::{PReg, RegClass};

#[derive(Clone, Copy, Default)]
pub(super) struct Unwinding {
    /// How far the CFA is above the stack pointer: at entry, and now, unless that is not fixed.
    pub at_entry: i32,
    depth: i32,
    from_frame_pointer: bool,
    signed: bool,
    /// The trap that is reached before there is a frame.
    pub before_frame: Option<Label>,
}

pub(super) fn dwarf<T: Backend>(reg: PReg) -> u16 {
    match reg.class() {
        RegClass::Int => T::dwarf_int(reg.hw_enc() as i32),
        class => T::REGISTERS.first_dwarf[class as usize] + reg.hw_enc() as u16,
    }
}

impl<T: Backend> Emitter<'_, T> {
    /// `pops` is how many bytes of arguments the function takes off the stack.
    pub(super) fn note_entry(&mut self, pops: i32) {
        (self.unwinding.at_entry, self.unwinding.depth) = (pops, T::PUSHED);
        if pops != 0 {
            self.note_sp_moved(-pops);
            self.note_pushed_link();
        }
    }

    /// Says that the return address is where the call put it, if a call pushes it.
    fn note_pushed_link(&mut self) {
        if T::PUSHED > 0 {
            let (register, offset) =
                (T::dwarf_int(T::REGISTERS.link), -T::PUSHED - self.unwinding.at_entry);
            self.out.add_unwind(Unwind::Saved { register, offset });
        }
    }

    fn note_cfa(&mut self, register: i32, offset: i32) {
        self.out.add_unwind(Unwind::Cfa { register: T::dwarf_int(register), offset });
    }

    pub fn note_sp_moved(&mut self, bytes: i32) {
        self.unwinding.depth -= bytes;
        self.note_sp_heading_for(T::REGISTERS.sp, 0);
    }

    /// The register `end` holds what the stack pointer will, once it has moved by `bytes`.
    pub(super) fn note_sp_heading_for(&mut self, end: i32, bytes: i32) {
        if !self.unwinding.from_frame_pointer {
            self.note_cfa(end, self.unwinding.depth - bytes);
        }
    }

    /// The prologue has stored `reg` at `offset` from the stack pointer.
    pub fn note_saved(&mut self, reg: PReg, offset: i32) {
        let offset = offset - self.unwinding.depth;
        self.out.add_unwind(Unwind::Saved { register: dwarf::<T>(reg), offset });
    }

    pub fn note_restored(&mut self, reg: PReg) {
        self.out.add_unwind(Unwind::Restored { register: dwarf::<T>(reg) });
    }

    /// How far the CFA is above the stack pointer at entry.
    pub fn popped_bytes(&self) -> i32 {
        self.unwinding.at_entry
    }

    pub fn note_signed(&mut self) {
        self.unwinding.signed ^= true;
        self.out.add_unwind(Unwind::ToggleSigned);
    }

    /// Points the frame pointer at its place, and unwinds from it.
    pub fn set_frame_pointer(&mut self) {
        let depth = self.unwinding.at_entry + T::frame_pointer_depth(&self.frame);
        T::add_offset(self, T::REGISTERS.fp, T::REGISTERS.sp, self.unwinding.depth - depth);
        self.unwinding.from_frame_pointer = true;
        self.note_cfa(T::REGISTERS.fp, depth);
    }

    pub(super) fn note_frame_pointer_dropped(&mut self) {
        if std::mem::take(&mut self.unwinding.from_frame_pointer) {
            self.note_sp_moved(0);
        }
    }

    /// Emits code that leaves the function. What comes after it has the whole frame again.
    pub(super) fn leaving(&mut self, emit: impl FnOnce(&mut Self)) {
        let before = self.unwinding;
        if before.depth == T::PUSHED && !before.signed {
            return emit(self);
        }
        self.out.add_unwind(Unwind::Remember);
        emit(self);
        self.out.add_unwind(Unwind::Recall);
        self.unwinding = before;
    }

    /// Says that the next instruction, wherever it lies, runs before the prologue.
    pub(super) fn note_no_frame(&mut self) {
        self.note_cfa(T::REGISTERS.sp, T::PUSHED + self.unwinding.at_entry);
        self.frame.saved.clone().into_iter().for_each(|reg| self.note_restored(reg));
        self.note_pushed_link();
        if self.unwinding.signed {
            self.note_signed();
        }
    }

    pub fn link_register() -> PReg {
        PReg::new(T::REGISTERS.link as usize, RegClass::Int)
    }

    /// The frame for a runtime to read. To be asked right after the prologue.
    pub(super) fn frame_layout(&self) -> FrameLayout {
        let (base, offset) =
            self.frame.resolve::<T>(crate::machine::Reg::INCOMING.0, self.unwinding.at_entry);
        let (base, link) = (T::dwarf_int(base), T::dwarf_int(T::REGISTERS.link));
        let saved = self.out.unwinding().filter_map(|step| match step {
            Unwind::Saved { register, offset: below } if T::PUSHED == 0 || register != link => {
                Some((register, Location::Indirect { base, offset: offset + below, size: 8 }))
            }
            _ => None,
        });
        FrameLayout {
            size: self.frame.is_fixed().then_some((self.frame.size() - T::PUSHED) as u32),
            caller_stack_pointer: Location::Direct { base, offset },
            saved: saved.collect(),
        }
    }
}
