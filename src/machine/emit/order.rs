//! Decides, after allocation, which blocks are emitted and in what order.

use super::chains::Chains;
use super::modes::Plan;
use super::twins::Twins;
use crate::machine::{Program, op};
use regalloc2::Output;

#[derive(Default)]
pub(super) struct Order {
    pub blocks: Vec<Placed>,
    pub emitted: Vec<u32>,
    chains: Chains,
    twins: Twins,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Placed {
    pub first_edit: u32,
    /// Where branches to the block go: past it, if all that it does is jump.
    pub forward: u32,
    /// Whether it is reached from later code, or through a jump table or by an exception.
    reentered: bool,
    pub in_table: bool,
}

impl Order {
    /// Leaves out the blocks that only jump or have a twin, and puts the cold ones last.
    pub fn compute(&mut self, program: &Program, allocation: &Output, modes: &[Plan]) {
        let (edits, count) = (&allocation.edits, program.blocks.len());
        self.blocks.clear();
        self.blocks.resize(count, Placed::default());
        self.twins.clear();
        let mut edit = edits.len();
        for (index, block) in program.blocks.iter().enumerate().rev() {
            let edits_end = edit;
            while edit > 0 && edits[edit - 1].0.inst().index() >= block.groups.start as usize {
                edit -= 1;
            }
            for succ in program.succs(index).iter().filter(|succ| succ.index() <= index) {
                self.blocks[succ.index()].reentered = true;
            }
            let only_jumps = program.group_insts(block.groups.start as usize)[0].inst.op
                == op::JUMP
                && !modes.iter().any(|plan| plan.switches_in(index));
            let forward = match program.succs(index) {
                [to] if index > 0 && !self.blocks[index].reentered => {
                    let later = to.index() > index;
                    let to = if later { self.blocks[to.index()].forward } else { to.raw_u32() };
                    let edits = &edits[edit..edits_end];
                    if only_jumps && edits.is_empty() {
                        to
                    } else if modes.is_empty() && program.is_weighed() {
                        self.twins
                            .find((program, allocation), index, edits, to)
                            .unwrap_or(index as u32)
                    } else {
                        index as u32
                    }
                }
                _ => index as u32,
            };
            (self.blocks[index].first_edit, self.blocks[index].forward) = (edit as u32, forward);
        }
        self.emitted.clear();
        self.chains.link(program, &self.blocks);
        for cold in [false, true] {
            for index in (0..count).filter(|&index| program.blocks[index].cold == cold) {
                if self.blocks[index].forward as usize == index {
                    self.chains.take(index, &mut self.emitted);
                }
            }
        }
        for (index, block) in program.blocks.iter().enumerate() {
            let indirect = match program.last_op(block) {
                op::SWITCH => program.succs(index),
                op::TRY_CALL => &program.succs(index)[1..],
                _ => &[],
            };
            for succ in indirect {
                let forward = self.blocks[succ.index()].forward;
                self.blocks[forward as usize].in_table = true;
            }
        }
    }
}
