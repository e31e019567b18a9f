//! The program as Fastalloc is shown it: a few long stretches of code, with hardly any edges.
//!
//! Fastalloc keeps nothing in a register from one of its blocks to another. It stores such a value
//! where it is made, and each block loads what it wants. So it need not hear of a branch that
//! passes nothing, or of a block that only jumps; and a block that only the one before it reaches
//! can go on with that one's registers. This rests on how regalloc2 does it, which is why
//! `Cargo.toml` names one version. The checker is given the real blocks and edges.

use super::super::program::{GroupKind, MachineBlock};
use super::super::{Program, op};
use super::webs::Webs;
use regalloc2::{Block, Edit, Function, Inst, InstPosition, InstRange};
use regalloc2::{Operand, OperandKind, PRegSet, ProgPoint, RegClass, VReg};

/// Blocks in a row, which are one to Fastalloc.
#[derive(Clone, Copy)]
struct Stretch {
    first: usize,
    last: usize,
    /// Where the last passes arguments to, and which stretch defines values on its way here.
    succ: Option<Block>,
    pred: Option<Block>,
}

/// The view's memory, kept between functions.
#[derive(Default)]
pub(super) struct Stretches {
    list: Vec<Stretch>,
    of_block: Vec<Block>,
    /// For each group, whether it is a jump that passes arguments.
    passes: Vec<bool>,
    webs: Webs,
}

pub(super) struct View<'a> {
    program: &'a Program,
    stretches: &'a Stretches,
}

/// Whether a group is a branch that does no more than choose a block.
#[inline]
fn only_branches(program: &Program, group: usize) -> bool {
    program.groups[group].kind == GroupKind::Branch
        && program.inst_operands(Inst::new(group)).iter().all(|it| it.kind() == OperandKind::Use)
}

fn only_jumps(program: &Program, block: &MachineBlock) -> bool {
    (block.groups.len, block.params.len, block.args.len) == (1, 0, 0)
        && program.last_op(block) == op::JUMP
}

impl Stretches {
    pub fn view<'a>(&'a mut self, program: &'a Program) -> View<'a> {
        self.list.clear();
        self.of_block.clear();
        for (index, block) in program.blocks.iter().enumerate() {
            let only_pred = match program.block_pool[block.preds.range()] {
                [pred] if block.params.len == 0 => Some(pred.index()),
                _ => None,
            };
            let last_group = |block: usize| program.blocks[block].groups.range().end - 1;
            let pred = only_pred.filter(|&pred| !only_branches(program, last_group(pred)));
            match self.list.last_mut().filter(|_| pred.is_none()) {
                Some(stretch) if only_pred == Some(index - 1) && stretch.last == index - 1 => {
                    stretch.last = index;
                }
                Some(_) if only_jumps(program, block) => {}
                _ => {
                    let pred = pred.map(|pred| self.of_block[pred]);
                    self.list.push(Stretch { first: index, last: index, succ: None, pred });
                }
            }
            self.of_block.push(Block::new(self.list.len() - 1));
        }
        self.passes.clear();
        self.passes.resize(program.groups.len(), false);
        for stretch in self.list.iter_mut().filter(|it| program.blocks[it.last].args.len > 0) {
            self.passes[program.blocks[stretch.last].groups.range().end - 1] = true;
            stretch.succ = Some(self.of_block[program.succs(stretch.last)[0].index()]);
        }
        self.webs.compute(program);
        View { program, stretches: self }
    }
}

/// What Fastalloc puts after a branch is for the block that goes on from it.
pub(super) fn move_past_branches(program: &Program, edits: &mut [(ProgPoint, Edit)]) {
    for (point, _) in edits {
        if point.pos() == InstPosition::After && only_branches(program, point.inst().index()) {
            *point = point.next();
        }
    }
}

impl View<'_> {
    #[inline]
    fn at(&self, block: Block) -> &Stretch {
        &self.stretches.list[block.index()]
    }
}

impl Function for View<'_> {
    fn num_insts(&self) -> usize {
        self.program.num_insts()
    }

    fn num_blocks(&self) -> usize {
        self.stretches.list.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    #[inline]
    fn block_insns(&self, block: Block) -> InstRange {
        let Stretch { first, last, .. } = *self.at(block);
        let (first, last) = (&self.program.blocks[first], &self.program.blocks[last]);
        InstRange::new(Inst::new(first.groups.range().start), Inst::new(last.groups.range().end))
    }

    #[inline]
    fn block_succs(&self, block: Block) -> &[Block] {
        self.at(block).succ.as_slice()
    }

    #[inline]
    fn block_preds(&self, block: Block) -> &[Block] {
        self.at(block).pred.as_slice()
    }

    #[inline]
    fn block_params(&self, block: Block) -> &[VReg] {
        &self.stretches.webs.vreg_pool[self.program.blocks[self.at(block).first].params.range()]
    }

    fn is_ret(&self, group: Inst) -> bool {
        self.program.is_ret(group)
    }

    #[inline]
    fn is_branch(&self, group: Inst) -> bool {
        self.stretches.passes[group.index()]
    }

    #[inline]
    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        &self.stretches.webs.vreg_pool[self.program.blocks[self.at(block).last].args.range()]
    }

    #[inline]
    fn inst_operands(&self, group: Inst) -> &[Operand] {
        &self.stretches.webs.operands[self.program.operand_range(group.index())]
    }

    #[inline]
    fn inst_clobbers(&self, group: Inst) -> PRegSet {
        self.program.inst_clobbers(group)
    }

    fn num_vregs(&self) -> usize {
        self.program.vreg_count
    }

    fn spillslot_size(&self, class: RegClass) -> usize {
        self.program.spillslot_size(class)
    }
}
