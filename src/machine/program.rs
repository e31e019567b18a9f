//! A function's machine instructions before allocation, stored as regalloc2 reads them.

use super::{Inst, Recorded};
use crate::ir::{List, Symbol, Value};
use regalloc2::{Block, InstRange, Operand, PRegSet, RegClass, VReg};

/// A register operand: a hardware number, a frame area, or a virtual register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reg(pub i32);

impl Reg {
    /// What an instruction with no result gives.
    pub const NONE: Self = Self(-4);
    /// As a base: the start of the stack slots, and of the arguments on the stack. Where these lie
    /// is known only after allocation.
    pub const SLOTS: Self = Self(-3);
    pub const INCOMING: Self = Self(-2);

    const FIRST_VIRTUAL: i32 = 64;

    #[inline]
    pub fn from_index(index: usize) -> Self {
        Self(index as i32 + Self::FIRST_VIRTUAL)
    }

    /// The number of a virtual register.
    #[inline]
    pub fn index(self) -> Option<usize> {
        usize::try_from(self.0 - Self::FIRST_VIRTUAL).ok()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Lowered {
    pub inst: Inst,
    /// The byte of a `TrapCode`, or zero. A branch that has one goes to a trap, not a block.
    pub trap: u8,
    /// The IR instruction that it came from.
    pub origin: Value,
}

/// One instruction as the allocator sees it: a run of machine instructions of which only the last
/// defines anything. Joining a comparison with its consumer gives the allocator less to do.
#[derive(Clone, Copy)]
pub(crate) struct Group {
    pub first_inst: u32,
    pub first_operand: u32,
    pub kind: GroupKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum GroupKind {
    Plain,
    Call,
    Branch,
    Exit,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct MachineBlock {
    pub groups: List,
    pub succs: List,
    pub preds: List,
    pub params: List,
    /// What its jump passes. Other branches pass nothing.
    pub args: List,
    pub cold: bool,
}

/// What the frame must provide.
#[derive(Clone, Copy, Default)]
pub(crate) struct FrameNeeds {
    /// Bytes of stack slots.
    pub slots: u64,
    /// Bytes of arguments on the stack: the function's own, and the most for any call or tail call.
    pub incoming: u32,
    pub outgoing: u32,
    pub tail_outgoing: u32,
    pub calls: bool,
    pub frame_pointer: bool,
}

#[derive(Default)]
pub(crate) struct Program {
    pub insts: Vec<Lowered>,
    /// With one more to mark the ends of the last.
    pub groups: Vec<Group>,
    pub operands: Vec<Operand>,
    pub blocks: Vec<MachineBlock>,
    /// The pool behind successors, predecessors and jump tables.
    pub block_pool: Vec<Block>,
    /// The pool behind parameters and arguments.
    pub vreg_pool: Vec<VReg>,
    pub vreg_count: usize,
    pub symbols: Vec<Symbol>,
    /// The entries of each `constant_table`.
    pub tabled: Vec<u64>,
    pub recorded: Vec<Recorded>,
    pub frame: FrameNeeds,
    pub call_clobbers: PRegSet,
}

impl Program {
    pub fn clear(&mut self) {
        self.insts.clear();
        self.groups.clear();
        self.operands.clear();
        self.blocks.clear();
        self.block_pool.clear();
        self.vreg_pool.clear();
        self.symbols.clear();
        self.tabled.clear();
        self.recorded.clear();
        self.vreg_count = 0;
        self.frame = FrameNeeds::default();
    }

    #[inline]
    pub fn group_insts(&self, group: usize) -> &[Lowered] {
        &self.insts
            [self.groups[group].first_inst as usize..self.groups[group + 1].first_inst as usize]
    }

    #[inline]
    pub fn succs(&self, block: usize) -> &[Block] {
        &self.block_pool[self.blocks[block].succs.range()]
    }
}

impl regalloc2::Function for Program {
    fn num_insts(&self) -> usize {
        self.groups.len() - 1
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    #[inline]
    fn block_insns(&self, block: Block) -> InstRange {
        let groups = self.blocks[block.index()].groups.range();
        InstRange::new(regalloc2::Inst::new(groups.start), regalloc2::Inst::new(groups.end))
    }

    #[inline]
    fn block_succs(&self, block: Block) -> &[Block] {
        self.succs(block.index())
    }

    #[inline]
    fn block_preds(&self, block: Block) -> &[Block] {
        &self.block_pool[self.blocks[block.index()].preds.range()]
    }

    #[inline]
    fn block_params(&self, block: Block) -> &[VReg] {
        &self.vreg_pool[self.blocks[block.index()].params.range()]
    }

    #[inline]
    fn is_ret(&self, group: regalloc2::Inst) -> bool {
        self.groups[group.index()].kind == GroupKind::Exit
    }

    #[inline]
    fn is_branch(&self, group: regalloc2::Inst) -> bool {
        self.groups[group.index()].kind == GroupKind::Branch
    }

    #[inline]
    fn branch_blockparams(&self, block: Block, _: regalloc2::Inst, _: usize) -> &[VReg] {
        &self.vreg_pool[self.blocks[block.index()].args.range()]
    }

    #[inline]
    fn inst_operands(&self, group: regalloc2::Inst) -> &[Operand] {
        let [start, end] =
            [0, 1].map(|next| self.groups[group.index() + next].first_operand as usize);
        &self.operands[start..end]
    }

    #[inline]
    fn inst_clobbers(&self, group: regalloc2::Inst) -> PRegSet {
        if self.groups[group.index()].kind != GroupKind::Call {
            return PRegSet::empty();
        }
        // A register that holds a result must not also be listed as clobbered.
        let mut clobbers = self.call_clobbers;
        let operands = self.inst_operands(group).iter().rev();
        for result in operands.take_while(|operand| operand.kind() == regalloc2::OperandKind::Def) {
            if let regalloc2::OperandConstraint::FixedReg(reg) = result.constraint() {
                clobbers.remove(reg);
            }
        }
        clobbers
    }

    fn num_vregs(&self) -> usize {
        self.vreg_count
    }

    fn spillslot_size(&self, _: RegClass) -> usize {
        1
    }

    fn is_block_cold(&self, block: Block) -> bool {
        self.blocks[block.index()].cold
    }
}
