//! Lays out the frame.
//!
//! ```text
//!   incoming arguments
//!   ------------------  the stack pointer at entry
//!   tail room           for tail calls that pass more than came in, or extra arguments' registers
//!   saved registers
//!   scalable registers  those that a function with scalable parameters or results keeps whole
//!   stack slots       \
//!   spill slots        > locals
//!   outgoing arguments/
//!   ------------------  the stack pointer after the prologue
//! ```
//!
//! If a slot is aligned to over 16 bytes, the locals move down to suit it, and what is above them is
//! found from the frame pointer. What `stack_alloc` takes goes between the outgoing arguments and
//! the spill slots, and then everything but those arguments is found from the frame pointer.

use super::spills::Spills;
use crate::ir::Type;
use crate::machine::{Backend, Program, Reg};
use crate::{Result, limits};
use regalloc2::{Allocation, Edit, Output, PReg, RegClass};
use smallvec::SmallVec;

/// Sizes are multiples of 16 bytes, or of 8 where registers are pushed.
pub(crate) struct Frame {
    /// The frame pointer if it is kept, the link register if it is saved, then the others.
    pub saved: SmallVec<[PReg; 24]>,
    pub frame_pointer: bool,
    pub tail_room: i32,
    pub saved_bytes: i32,
    pub locals: i32,
    /// For each class, the most bytes that a value in its registers has.
    pub widest: [u32; 3],
    /// The scalable registers to save, and where, from `Reg::INCOMING`. They count as locals.
    pub kept_whole: ([u32; 3], i32),
    pub changes_mode: bool,
    /// Whether `stack_alloc` moves the stack pointer.
    pub(super) dynamic: bool,
    pub(super) align: u32,
    /// Where among the stack slots the link register waits during each call, if the prologue does
    /// not save it.
    pub(super) link_slot: Option<i32>,
    pub(super) spills: Spills,
    spills_at: i32,
    slots_at: i32,
}

impl Frame {
    pub(super) fn new<T: Backend>(program: &Program, allocation: &Output) -> Result<Self> {
        let (needs, registers) = (&program.frame, T::REGISTERS);
        let mut written = named_registers(allocation);
        for reg in needs.loses_registers.then_some(program.throw_clobbers).into_iter().flatten() {
            written[reg.class() as usize] |= 1 << reg.hw_enc();
        }
        if needs.changes_mode {
            written[1..].fill(u32::MAX);
        }
        let int = |number: i32| PReg::new(number as usize, RegClass::Int);
        let saves_link =
            T::PUSHED > 0 || needs.frame_pointer || (needs.calls && needs.link_slot.is_none());
        let mut saved = SmallVec::<[PReg; 24]>::new();
        saved.extend(needs.frame_pointer.then_some(int(registers.fp)));
        saved.extend(saves_link.then_some(int(registers.link)));
        saved.extend(crate::machine::register_set(
            [0, 1, 2].map(|class| written[class] & registers.callee_saved[class]),
        ));
        let floats = saved.iter().filter(|reg| reg.class() == RegClass::Float).count();
        let (mut saved_bytes, unused) = T::save_area(saved.len() - floats, floats);

        let kept = kept_whole::<T>(program, written);
        let kept_bytes = (kept[1].count_ones() * 16 + kept[2].count_ones() * 2) * Type::MAX_SCALE;

        let spills = Spills::new(program, allocation);
        let all_spills = spills.bytes.saturating_mul(1 + u64::from(needs.calls_returning_twice));
        let slots_at =
            (u64::from(needs.outgoing) + all_spills).next_multiple_of(needs.align.max(8).into());
        // Locals that stay next to the saved registers may fill what those leave over.
        let spare = if needs.align > 16 || kept_bytes > 0 { 0 } else { unused };
        let mut locals = (slots_at + needs.slots).saturating_sub(spare.into()).next_multiple_of(16)
            + u64::from(kept_bytes);
        if T::PUSHED > 0 {
            // Pushes leave no gap, and only locals and calls need the stack aligned.
            let aligns = needs.calls || needs.dynamic || slots_at + needs.slots > 0;
            saved_bytes -= unused;
            locals += if aligns { u64::from(unused) } else { 0 };
        }
        let tail_room = needs.below_incoming.next_multiple_of(16) as i32;
        limits::FRAME.check(locals + u64::from(needs.incoming))?;
        Ok(Self {
            frame_pointer: needs.frame_pointer,
            tail_room,
            kept_whole: (kept, -(tail_room + saved_bytes as i32 + kept_bytes as i32)),
            saved_bytes: saved_bytes as i32,
            saved,
            locals: locals as i32,
            widest: needs.widest,
            changes_mode: needs.changes_mode,
            dynamic: needs.dynamic,
            align: needs.align.max(16),
            link_slot: needs.link_slot,
            spills,
            spills_at: needs.outgoing as i32,
            slots_at: slots_at as i32,
        })
    }

    /// How far the call and the prologue lower the stack pointer, realigning apart.
    pub fn size(&self) -> i32 {
        self.tail_room + self.saved_bytes + self.locals
    }

    /// Whether the stack pointer stays `size` below where it was at entry.
    pub(super) fn is_fixed(&self) -> bool {
        !self.dynamic && self.align == 16
    }

    /// Where a place among the stack slots is from the stack pointer at entry, unless realigned.
    pub(super) fn slot_from_entry(&self, offset: i32) -> i32 {
        self.slots_at + offset - self.size()
    }

    /// Turns an address whose base may be an area of the frame into a register and an offset.
    #[inline]
    pub fn resolve<T: Backend>(&self, base: i32, offset: i32) -> (i32, i32) {
        let (start, moves) = match Reg(base) {
            Reg::SLOTS => (self.slots_at, self.dynamic),
            Reg::SPILLS => (self.spills_at, self.dynamic),
            Reg::INCOMING => (self.size(), !self.is_fixed()),
            Reg::BOTTOM => (self.spills_at, false),
            _ => return (base, offset),
        };
        match moves {
            false => (T::REGISTERS.sp, start + offset),
            true => (T::REGISTERS.fp, start + offset - self.size() + T::frame_pointer_depth(self)),
        }
    }
}

/// For each class, the registers that any operand or move is given.
fn named_registers(allocation: &Output) -> [u32; 3] {
    // A store each, with no load to wait for. The last is for all the slots.
    let mut is_named = [false; PReg::NUM_INDEX];
    let mut note = |at: &Allocation| {
        is_named[usize::from(if at.is_reg() { at.index() as u8 } else { u8::MAX })] = true;
    };
    allocation.allocs.iter().for_each(&mut note);
    allocation.edits.iter().for_each(|(_, Edit::Move { to, .. })| note(to));
    let set = |class: usize| is_named[class << PReg::MAX_BITS..][..32].iter().rev();
    [0, 1, 2].map(|class| set(class).fold(0, |set, &is_named| set << 1 | u32::from(is_named)))
}

/// The scalable registers that the function must keep, and that it or its callees may change.
fn kept_whole<T: Backend>(program: &Program, written: [u32; 3]) -> [u32; 3] {
    if !program.keeps_scalable() {
        return [0; 3];
    }
    let changed = if program.callees_keep_scalable() { written } else { [u32::MAX; 3] };
    [0, 1, 2].map(|class| changed[class] & T::CONVENTION.scalable_kept[class])
}
