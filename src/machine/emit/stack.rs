//! Moves the stack pointer: the parts of prologues and epilogues that all targets share, probes,
//! the stack limit, and dynamic allocation.

use crate::ir::{Global, GlobalData, Purpose, TrapCode};
use crate::machine::abi::Place;
use crate::machine::{Access, Backend, Direction, Emitter, Reg};
use crate::{Error, Result};
use smallvec::SmallVec;

/// How many probes are written out before a loop is shorter.
const UNROLLED_PROBES: i32 = 3;

impl<T: Backend> Emitter<'_, T> {
    pub fn move_sp(&mut self, bytes: i32) {
        for step in T::stack_steps(bytes).into_iter().filter(|&step| step != 0) {
            T::add_offset(self, T::REGISTERS.sp, T::REGISTERS.sp, step);
            self.note_sp_moved(step);
        }
    }

    /// The most that a function may lower the stack pointer without touching memory. A caller may
    /// leave as much untouched, so this is half of the interval between probes.
    fn probe_step(&self) -> i32 {
        let intervals = [self.options.stack_probe_interval, self.func.attributes.probe_interval];
        let least = intervals.into_iter().flatten().min();
        least.map_or(i32::MAX, |interval| (interval / 2).max(16) as i32 & !15)
    }

    /// Touches the top of the stack. A store is for where nothing is yet.
    fn probe(&mut self, direction: Direction) {
        self.set_trap(TrapCode::STACK_OVERFLOW);
        T::access(self, direction, Access::U64, T::REGISTERS.zero, T::REGISTERS.sp, 0);
        self.clear_trap();
    }

    /// As `grow_stack`, for the first of a prologue's two steps, which includes the tail room.
    /// There may be no register to save between them, and so nothing else to touch the stack.
    pub fn grow_stack_first(&mut self, bytes: i32) {
        self.grow_stack(bytes);
        if self.frame.tail_room > 0 && self.frame.size() > self.probe_step() {
            self.probe(Direction::Store);
        }
    }

    /// Lowers the stack pointer, with probes if it goes far.
    pub fn grow_stack(&mut self, bytes: i32) {
        let (step, sp, end) = (self.probe_step(), T::REGISTERS.sp, T::REGISTERS.scratch[1]);
        if bytes / step <= UNROLLED_PROBES {
            for _ in 0..bytes / step {
                self.move_sp(-step);
                self.probe(Direction::Store);
            }
        } else {
            let whole = bytes - bytes % step;
            T::add_offset(self, end, sp, -whole);
            self.note_sp_heading_for(end, -whole);
            let again = self.label_here();
            T::add_offset(self, sp, sp, -step);
            self.probe(Direction::Store);
            T::branch_if_below(self, end, sp, again);
            self.note_sp_moved(-whole);
        }
        self.move_sp(-(bytes % step));
    }

    /// Ends the prologue of a frame whose slots are aligned to more than the stack is.
    pub(super) fn realign(&mut self) {
        if self.frame.align > 16 {
            let end = T::REGISTERS.scratch[1];
            T::add_offset(self, end, T::REGISTERS.sp, 0);
            T::align_down(self, end, self.frame.align);
            self.extend_stack_to(end);
        }
    }

    /// Moves the stack pointer so that the outgoing arguments end at the register `bottom`.
    pub fn set_bottom(&mut self, bottom: i32, extends: bool) {
        let (sp, outgoing) = self.frame.resolve::<T>(Reg::BOTTOM.0, 0);
        let end = if extends { T::REGISTERS.scratch[1] } else { sp };
        T::add_offset(self, end, bottom, -outgoing);
        if extends {
            // Vectors of 256 bits among the outgoing arguments must stay aligned.
            if self.frame.widest[1] > 16 && self.frame.align > 16 {
                T::align_down(self, end, self.frame.widest[1]);
            }
            self.extend_stack_to(end);
        }
    }

    /// Lowers the stack pointer to the register `end`, probing on the way and there.
    fn extend_stack_to(&mut self, end: i32) {
        let (step, sp) = (self.probe_step(), T::REGISTERS.sp);
        if step == i32::MAX {
            return T::add_offset(self, sp, end, 0);
        }
        let again = self.label_here();
        self.probe(Direction::Load);
        T::add_offset(self, sp, sp, -step);
        T::branch_if_below(self, end, sp, again);
        T::add_offset(self, sp, end, 0);
        self.probe(Direction::Load);
    }

    /// Starts an epilogue: frees all that is below the saved registers, but for `kept` bytes.
    pub fn release_locals(&mut self, kept: i32) {
        let freed = self.frame.locals - kept;
        if self.frame.is_fixed() {
            self.move_sp(freed);
        } else {
            let (base, offset) =
                self.frame.resolve::<T>(Reg::INCOMING.0, freed - self.frame.size());
            T::add_offset(self, T::REGISTERS.sp, base, offset);
            self.note_sp_moved(freed);
        }
        self.note_frame_pointer_dropped();
    }

    /// Traps if the frame would go below the function's stack limit.
    pub(super) fn check_stack_limit(&mut self) -> Result<()> {
        let size = self.frame.size() - T::PUSHED;
        let Some(limit) = self.func.stack_limit.filter(|_| size > 0) else {
            return Ok(());
        };
        let limit = self.evaluate_limit(limit)?;
        let lowest = T::REGISTERS.scratch[0];
        T::add_offset(self, lowest, T::REGISTERS.sp, -size - (self.frame.align as i32 - 16));
        self.set_trap(TrapCode::STACK_OVERFLOW);
        let overflow = self.trap_label();
        self.unwinding.before_frame = Some(overflow);
        T::branch_if_below(self, lowest, limit, overflow);
        Ok(())
    }

    /// Computes a global from `vmctx`, before the prologue, and says which register has it.
    fn evaluate_limit(&mut self, mut global: Global) -> Result<i32> {
        let (func, result) = (self.func, T::REGISTERS.scratch[1]);
        let mut steps = SmallVec::<[&GlobalData; 4]>::new();
        while let step @ (GlobalData::Load { base, .. } | GlobalData::Add { base, .. }) =
            &func.globals[global.index()]
        {
            steps.push(step);
            global = *base;
        }
        let mut places = T::CONVENTION.places();
        let mut placed =
            func.signature.params.iter().map(|&param| (param.purpose, places.next(param)));
        let mut reg = result;
        match placed.find(|(purpose, _)| *purpose == Purpose::VmContext) {
            Some((_, Place::Reg(context))) => reg = context.hw_enc() as i32,
            Some((_, Place::Stack(offset))) => {
                T::access(
                    self,
                    Direction::Load,
                    Access::U64,
                    result,
                    T::REGISTERS.sp,
                    T::PUSHED + offset as i32,
                );
            }
            None => return Err(Error::internal("the stack limit has lost its `vmctx`")),
        }
        for step in steps.into_iter().rev() {
            match *step {
                GlobalData::Load { offset, .. } => {
                    T::access(self, Direction::Load, Access::U64, result, reg, offset)
                }
                GlobalData::Add { offset, .. } => {
                    let too_far = |_| {
                        Error::unsupported("an offset in the stack limit does not fit in 32 bits")
                    };
                    T::add_offset(self, result, reg, offset.try_into().map_err(too_far)?);
                }
                _ => {}
            }
            reg = result;
        }
        Ok(reg)
    }
}
