//! Finds blocks that only move the same things into the same places and jump to the same block.
//! One of them can stand for the others. Many edges into a block pass it one constant, for example.

use crate::machine::{Program, op};
use regalloc2::{Edit, Inst, Output, ProgPoint};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How many moves, and how many constants, such a block may have.
const MAX_STEPS: usize = 4;

#[derive(Default)]
pub(super) struct Twins {
    /// The first block that was asked about, for each description.
    known: FxHashMap<SmallVec<[u32; 16]>, u32>,
}

impl Twins {
    pub fn clear(&mut self) {
        self.known.clear();
    }

    /// A block that does what this one does, given its moves and where its one jump ends up.
    pub fn find(
        &mut self,
        (program, allocation): (&Program, &Output),
        block: usize,
        edits: &[(ProgPoint, Edit)],
        to: u32,
    ) -> Option<u32> {
        let data = &program.blocks[block];
        let groups = data.groups.range();
        if groups.len() > MAX_STEPS + 1 || edits.len() > MAX_STEPS {
            return None;
        }
        let mut description = SmallVec::from_slice(&[to, data.cold.into(), groups.len() as u32]);
        for group in groups.clone() {
            let [lowered] = program.group_insts(group) else { return None };
            match (lowered.inst.op, lowered.inst.args, allocation.inst_allocs(Inst::new(group))) {
                (op::CONSTANT, [_, low, high, ..], [reg]) => {
                    description.extend([reg.bits(), low as u32, high as u32]);
                }
                (op::JUMP, ..) => {}
                _ => return None,
            }
        }
        for (point, Edit::Move { from, to }) in edits {
            description.extend([
                (point.inst().index() - groups.start) as u32,
                from.bits(),
                to.bits(),
            ]);
        }
        Some(*self.known.entry(description).or_insert(block as u32))
    }
}
