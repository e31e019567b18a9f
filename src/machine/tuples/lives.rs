//! Roughly where each value is live: one stretch of the program as it is laid out.
//!
//! A group reads at twice its index, and writes just after.

use super::super::Program;
use super::REGISTERS;
use regalloc2::{Function, Inst, OperandConstraint, OperandKind, RegClass, VReg};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Default)]
pub(super) struct Life {
    start: usize,
    end: usize,
    pub leaves_block: bool,
    /// The register that the calling convention wants it in, if any.
    pub named: Option<u32>,
}

impl Life {
    /// The moment at which a group reads or writes.
    pub fn at(group: usize, kind: OperandKind) -> Self {
        let moment = 2 * group + usize::from(kind == OperandKind::Def);
        Self { start: moment, end: moment, ..Self::default() }
    }

    pub fn meets(self, other: Self) -> bool {
        self.start <= other.end && other.start <= self.end
    }
}

pub(super) struct Lives {
    values: Vec<Life>,
    /// How many loops are around each group.
    depths: Vec<u32>,
}

impl Lives {
    /// A loop is taken to be the blocks from where an edge goes back to, up to that edge.
    pub fn new(program: &Program) -> Self {
        let mut loop_ends = vec![0; program.blocks.len()];
        for (index, block) in program.blocks.iter().enumerate() {
            for to in program.succs(index).iter().filter(|to| to.index() <= index) {
                loop_ends[to.index()] = 2 * block.groups.range().end - 1;
            }
        }
        let mut lives = Self { values: vec![Life::default(); program.vreg_count], depths: vec![] };
        let mut loops = Vec::<Life>::new();
        for (block, end) in program.blocks.iter().zip(loop_ends) {
            let groups = block.groups.range();
            let entry = Life::at(groups.start, OperandKind::Use);
            while loops.last().is_some_and(|inner| inner.end < entry.start) {
                loops.pop();
            }
            loops.extend((end > 0).then_some(Life { end, ..entry }));
            lives.depths.resize(groups.end, loops.len() as u32);
            for param in &program.vreg_pool[block.params.range()] {
                lives.values[param.vreg()] = entry;
            }
            for group in groups.clone() {
                for operand in program.inst_operands(Inst::new(group)) {
                    let life = lives.note(operand.vreg(), group, operand.kind(), &loops);
                    life.leaves_block |= life.start < entry.start;
                    if let OperandConstraint::FixedReg(reg) = operand.constraint() {
                        life.named = Some(reg.hw_enc() as u32);
                    }
                }
            }
            for &arg in &program.vreg_pool[block.args.range()] {
                lives.note(arg, groups.end - 1, OperandKind::Use, &loops);
            }
        }
        lives
    }

    /// A value that is read in a loop, but made before it, lives to that loop's end.
    fn note(&mut self, vreg: VReg, group: usize, kind: OperandKind, loops: &[Life]) -> &mut Life {
        let (life, here) = (&mut self.values[vreg.vreg()], Life::at(group, kind));
        if kind == OperandKind::Def {
            *life = here;
        }
        let outermost = loops.get(loops.partition_point(|around| around.start <= life.start));
        life.end = life.end.max(here.end).max(outermost.map_or(0, |around| around.end));
        life
    }

    pub fn of(&self, vreg: VReg) -> Life {
        self.values[vreg.vreg()]
    }

    pub fn depth(&self, group: usize) -> u32 {
        self.depths[group]
    }
}

/// Each argument of an edge with its parameter. The edges that come last, and so close loops, lead.
pub(super) fn passed(program: &Program) -> impl Iterator<Item = (VReg, VReg)> {
    let jumps = program.blocks.iter().enumerate().rev().filter(|(_, block)| block.args.len > 0);
    jumps.flat_map(|(index, block)| {
        let params = program.blocks[program.succs(index)[0].index()].params;
        let pairs = block.args.range().zip(params.range());
        pairs.map(|(arg, param)| (program.vreg_pool[arg], program.vreg_pool[param]))
    })
}

/// For each register, the end of each stretch in which it is taken, by its start.
#[derive(Default)]
pub(super) struct Occupancy([[BTreeMap<usize, usize>; REGISTERS as usize]; 3]);

impl Occupancy {
    pub fn is_free(&self, class: RegClass, reg: u32, life: Life) -> bool {
        let latest = self.0[class as usize][reg as usize].range(..=life.end).next_back();
        latest.is_none_or(|(_, &end)| end < life.start)
    }

    /// Stretches never overlap: a register that is already taken stays as it is.
    pub fn take(&mut self, class: RegClass, reg: u32, life: Life) {
        if self.is_free(class, reg, life) {
            self.0[class as usize][reg as usize].insert(life.start, life.end);
        }
    }
}
