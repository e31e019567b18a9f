//! Lays out the frame, and emits the parts of the prologue that all targets share.
//!
//! ```text
//!   incoming arguments
//!   ------------------  the stack pointer at entry
//!   tail room           for tail calls that pass more on the stack than came in
//!   saved registers
//!   stack slots       \
//!   spill slots        > locals
//!   outgoing arguments/
//!   ------------------  the stack pointer from the prologue on
//! ```

use super::abi::Place;
use super::{Access, Backend, Direction, Emitter, Program, Reg};
use crate::ir::{Global, GlobalData, Purpose, TrapCode};
use crate::{Error, Result, limits};
use regalloc2::{Allocation, Edit, Output, PReg, RegClass};
use smallvec::SmallVec;

/// How many probes are written out before a loop is shorter.
const UNROLLED_PROBES: i32 = 3;

/// Sizes are multiples of 16 bytes.
pub(crate) struct Frame {
    /// The frame pointer if it is kept, the link register if it is saved, then the others.
    pub saved: SmallVec<[PReg; 24]>,
    pub frame_pointer: bool,
    pub tail_room: i32,
    pub saved_bytes: i32,
    pub locals: i32,
    spills_at: i32,
    slots_at: i32,
}

impl Frame {
    pub(super) fn new<T: Backend>(program: &Program, allocation: &Output) -> Result<Self> {
        let (needs, registers) = (&program.frame, T::REGISTERS);
        let mut written = [0u32; 2];
        let moved = allocation.edits.iter().map(|(_, Edit::Move { to, .. })| to);
        for reg in
            allocation.allocs.iter().chain(moved).filter_map(|allocation| allocation.as_reg())
        {
            written[reg.class() as usize & 1] |= 1 << reg.hw_enc();
        }
        let int = |number: i32| PReg::new(number as usize, RegClass::Int);
        let mut saved = SmallVec::<[PReg; 24]>::new();
        saved.extend(needs.frame_pointer.then_some(int(registers.fp)));
        saved.extend((needs.frame_pointer || needs.calls).then_some(int(registers.link)));
        saved.extend(super::register_set(
            [0, 1].map(|class| written[class] & registers.callee_saved[class]),
        ));
        let floats = saved.iter().filter(|reg| reg.class() == RegClass::Float).count();

        let slots_at =
            (u64::from(needs.outgoing) + 8 * allocation.num_spillslots as u64).next_multiple_of(16);
        let locals = (slots_at + needs.slots).next_multiple_of(16);
        limits::check("bytes of frame", locals as usize, limits::FRAME)?;
        Ok(Self {
            frame_pointer: needs.frame_pointer,
            tail_room: needs.tail_outgoing.saturating_sub(needs.incoming) as i32,
            saved_bytes: 16 * T::save_pairs(saved.len() - floats, floats) as i32,
            saved,
            locals: locals as i32,
            spills_at: needs.outgoing as i32,
            slots_at: slots_at as i32,
        })
    }

    pub fn size(&self) -> i32 {
        self.tail_room + self.saved_bytes + self.locals
    }

    pub(super) fn spill_offset(&self, slot: Allocation) -> i32 {
        self.spills_at + 8 * slot.index() as i32
    }

    /// Turns an address whose base may be an area of the frame into a register and an offset.
    #[inline]
    pub(super) fn resolve<T: Backend>(&self, base: i32, offset: i32) -> (i32, i32) {
        match Reg(base) {
            Reg::SLOTS => (T::REGISTERS.sp, self.slots_at + offset),
            Reg::INCOMING => (T::REGISTERS.sp, self.size() + offset),
            _ => (base, offset),
        }
    }
}

impl<T: Backend> Emitter<'_, T> {
    pub fn move_sp(&mut self, bytes: i32) {
        if bytes != 0 {
            T::add_offset(self, T::REGISTERS.sp, T::REGISTERS.sp, bytes);
        }
    }

    /// The most that a function may lower the stack pointer without touching memory. A caller may
    /// leave as much untouched, so this is half of the interval between probes.
    fn probe_step(&self) -> i32 {
        self.options
            .stack_probe_interval
            .map_or(i32::MAX, |interval| (interval / 2).max(16) as i32 & !15)
    }

    /// Touches the top of the stack.
    fn probe(&mut self) {
        self.set_trap(TrapCode::STACK_OVERFLOW);
        T::access(self, Direction::Store, Access::U64, T::REGISTERS.zero, T::REGISTERS.sp, 0);
        self.clear_trap();
    }

    /// As `grow_stack`, for the first of a prologue's two steps, which includes the tail room.
    /// There may be no register to save between them, and so nothing else to touch the stack.
    pub fn grow_stack_first(&mut self, bytes: i32) {
        self.grow_stack(bytes);
        if self.frame.tail_room > 0 && self.frame.size() > self.probe_step() {
            self.probe();
        }
    }

    /// Lowers the stack pointer, with probes if it goes far.
    pub fn grow_stack(&mut self, bytes: i32) {
        let (step, sp, end) = (self.probe_step(), T::REGISTERS.sp, T::REGISTERS.scratch[1]);
        let probe = |this: &mut Self| {
            this.move_sp(-step);
            this.probe();
        };
        if bytes / step <= UNROLLED_PROBES {
            (0..bytes / step).for_each(|_| probe(self));
        } else {
            T::add_offset(self, end, sp, -(bytes - bytes % step));
            let again = self.label_here();
            probe(self);
            T::branch_if_below(self, end, sp, again);
        }
        self.move_sp(-(bytes % step));
    }

    /// Traps if the frame would go below the function's stack limit.
    pub(super) fn check_stack_limit(&mut self) -> Result<()> {
        let Some(limit) = self.func.stack_limit.filter(|_| self.frame.size() > 0) else {
            return Ok(());
        };
        let limit = self.evaluate_limit(limit)?;
        let lowest = T::REGISTERS.scratch[0];
        T::add_offset(self, lowest, T::REGISTERS.sp, -self.frame.size());
        self.set_trap(TrapCode::STACK_OVERFLOW);
        let overflow = self.trap_label();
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
                    offset as i32,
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
