//! Lays out the spill slots. regalloc2 makes each as large as a register, but one that is only ever
//! recorded, and never loaded, need be no larger than the values that the records name. In a
//! large frame at `-O2`, those that are named most go first, where their offsets are shortest.

use crate::machine::{Access, Program, Recorded, op};
use regalloc2::{Allocation, Edit, Function, Inst, Output, PReg, RegClass};

const WHOLE: u8 = 8;

/// So many slots are all near enough, in any order.
const FEW: usize = 12;

#[derive(Default)]
pub(super) struct Spills {
    /// Each slot's offset and size. Empty if all are whole.
    slots: Vec<(i32, u8)>,
    pub bytes: u64,
}

impl Spills {
    pub fn new(program: &Program, allocation: &Output) -> Self {
        let count = allocation.num_spillslots;
        if program.recorded.is_empty() && count > FEW && program.is_weighed() {
            return Self::by_mentions(program, allocation);
        }
        if program.recorded.is_empty() || program.frame.widest.iter().any(|&bytes| bytes > 8) {
            return Self { slots: Vec::new(), bytes: 8 * count as u64 };
        }
        let mut slots = vec![(0, 1); count];
        let mut read = |at: &Allocation, bytes: u8| {
            if let Some(slot) = at.as_stack() {
                slots[slot.index()].1 = bytes.max(slots[slot.index()].1);
            }
        };
        for (_, Edit::Move { from, to }) in &allocation.edits {
            read(from, WHOLE);
            // No store of a float register is narrower than this.
            read(
                to,
                if from.as_reg().is_some_and(|reg| reg.class() == RegClass::Int) { 1 } else { 4 },
            );
        }
        for group in 0..program.groups.len() - 1 {
            let allocations = allocation.inst_allocs(Inst::new(group));
            match program.group_insts(group).last().map(|last| (last.inst.op, last.inst.args)) {
                Some((op::SITE_CALL | op::STACK_MAP, [_, _, first, skipped, ..])) => {
                    // The call's arguments come first, and its results last. Those are in registers.
                    let spilled =
                        allocations.iter().rposition(|at| at.is_stack()).map_or(0, |last| last + 1);
                    let recorded = program.recorded[first as usize..].iter();
                    let allocated =
                        recorded.filter(|(how, _)| matches!(how, Recorded::Allocated { .. }));
                    for (at, (_, ty)) in
                        allocations[..spilled].iter().skip(skipped as usize).zip(allocated)
                    {
                        read(at, ty.bytes() as u8);
                    }
                }
                _ => allocations.iter().for_each(|at| read(at, WHOLE)),
            }
        }
        let mut end = 0;
        for size in [WHOLE, 4, 2, 1] {
            for slot in slots.iter_mut().filter(|slot| slot.1 == size) {
                slot.0 = end;
                end += i32::from(size);
            }
        }
        Self { slots, bytes: (end as u64).next_multiple_of(8) }
    }

    fn by_mentions(program: &Program, allocation: &Output) -> Self {
        // For each slot, how often it is named and how many words it has. Registers go in the last.
        let count = allocation.num_spillslots;
        let mut uses = vec![(0u32, 0u32); count + 1];
        let words = [RegClass::Int, RegClass::Float, RegClass::Vector]
            .map(|class| program.spillslot_size(class));
        let mut name = |at: Allocation, class: RegClass| {
            let slot = &mut uses[if at.is_stack() { at.index() } else { count }];
            *slot = (slot.0 + 1, slot.1.max(words[class as usize] as u32));
        };
        for &(_, Edit::Move { from, to }) in &allocation.edits {
            let (reg, other) = if from.is_reg() { (from, to) } else { (to, from) };
            name(other, reg.as_reg().map_or(RegClass::Int, PReg::class));
        }
        for (&at, operand) in allocation.allocs.iter().zip(&program.operands) {
            name(at, operand.class());
        }
        let named = (0..).zip(&uses[..count]).filter(|(_, slot)| slot.0 > 0);
        let key = |(slot, &(times, words)): (u64, &(u32, u32))| {
            u64::from(words) << 48
                | u64::from(!u16::try_from(times).unwrap_or(u16::MAX)) << 32
                | slot
        };
        let mut order: Vec<_> = named.map(key).collect();
        order.sort_unstable();
        let (mut slots, mut end) = (vec![(0, WHOLE); count], 0u64);
        for key in order {
            let (slot, bytes) = (key as u32 as usize, 8 * (key >> 48));
            let start = if bytes > 8 { end.next_multiple_of(16) } else { end };
            (slots[slot].0, end) = (start as i32, start + bytes);
        }
        Self { slots, bytes: end }
    }

    /// From `Reg::SPILLS`.
    #[inline]
    pub fn offset(&self, slot: Allocation) -> i32 {
        self.slots.get(slot.index()).map_or(8 * slot.index() as i32, |slot| slot.0)
    }

    /// How to store a register of `class` in the slot, if that is not whole.
    #[inline]
    pub fn narrow_store(&self, slot: Allocation, class: RegClass) -> Option<Access> {
        match (self.slots.get(slot.index())?.1, class) {
            (WHOLE, _) => None,
            (size, RegClass::Int) => Some(Access::from_arg(size.ilog2() as i32)),
            _ => Some(Access::F32),
        }
    }
}
