//! A function's machine instructions before allocation, stored as regalloc2 reads them.

use super::edit::Editor;
use super::table::Row;
use super::{Access, Backend, Inst, Recorded};
use crate::Options;
use crate::ir::{List, Symbol, Type, Value};
use regalloc2::{Block, InstRange, Operand, PRegSet, RegClass, VReg};
use std::ops::Range;

/// A register operand: a hardware number, a frame area, or a virtual register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reg(pub i32);

impl Reg {
    /// What an instruction with no result gives.
    pub const NONE: Self = Self(-4);
    /// As a base: the start of the stack slots, the spill slots, and the arguments on the stack,
    /// and the end of the outgoing arguments. Where these lie is known only after allocation.
    pub const SLOTS: Self = Self(-3);
    pub const SPILLS: Self = Self(-5);
    pub const INCOMING: Self = Self(-2);
    pub const BOTTOM: Self = Self(-6);

    /// The register that an earlier instruction of the same group has defined.
    pub const RESULT: Self = Self(63);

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

impl Inst {
    /// A bit for each argument that is a virtual register. Each is an operand, in this order.
    #[inline]
    pub(super) fn operands(&self, row: &Row) -> u8 {
        self.among(row.registers, |arg| arg >= Reg::FIRST_VIRTUAL)
    }

    /// A bit for each argument that is [`Reg::RESULT`].
    #[inline]
    pub(super) fn results(&self, row: &Row) -> u8 {
        self.among(row.registers, |arg| arg == Reg::RESULT.0)
    }

    /// It has no branch to mispredict.
    #[inline(always)]
    fn among(&self, args: u8, test: impl Fn(i32) -> bool) -> u8 {
        args & (0..self.args.len()).fold(0, |set, nth| set | u8::from(test(self.args[nth])) << nth)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Lowered {
    pub inst: Inst,
    /// The byte of a `TrapCode`, or zero. A branch that has one goes to a trap, not a block.
    pub trap: u8,
    /// The load that does the same, should the instruction's one operand be in a spill slot.
    pub reload: Option<Access>,
    /// For a branch that comes before its block's last: which successor it goes to.
    pub side_exit: Option<u8>,
    /// The IR instruction that it came from.
    pub origin: Value,
}

impl Lowered {
    #[inline]
    pub fn of(inst: Inst, origin: Value) -> Self {
        Self { inst, trap: 0, reload: None, side_exit: None, origin }
    }
}

/// One instruction as the allocator sees it: a run of machine instructions with no moves between
/// them. Joining a comparison or a temporary with its consumer gives the allocator less to do.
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
    /// A call that is also its block's branch.
    TryCall,
    /// Enters or leaves streaming mode, which zeroes all but the integer registers.
    ModeChange,
    /// Calls a routine that keeps nearly every register.
    Support,
    Branch,
    Exit,
}

impl GroupKind {
    #[inline]
    pub fn calls(self) -> bool {
        matches!(self, Self::Call | Self::TryCall)
    }

    #[inline]
    pub fn branches(self) -> bool {
        matches!(self, Self::Branch | Self::TryCall)
    }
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
    /// How often it is expected to run for each call of the function. Zero at `-O0`.
    pub frequency: f32,
}

/// What the frame must provide.
#[derive(Clone, Copy, Default)]
pub(crate) struct FrameNeeds {
    /// Bytes of stack slots, and the most that any is aligned to.
    pub slots: u64,
    pub align: u32,
    /// Bytes of arguments on the stack: the function's own, and the most for any call.
    pub incoming: u32,
    pub outgoing: u32,
    /// Bytes that are needed right below the incoming arguments.
    pub below_incoming: u32,
    /// For each class, the most bytes that a value in its registers has, if that is over 8.
    pub widest: [u32; 3],
    pub calls: bool,
    pub hot_calls: bool,
    pub calls_returning_twice: u32,
    /// Whether some handler may be entered with no register restored.
    pub loses_registers: bool,
    /// The slot for the link register, if each call saves it rather than the prologue.
    pub link_slot: Option<i32>,
    pub frame_pointer: bool,
    /// Whether that register holds no value even if the function keeps no frame pointer.
    pub spares_frame_pointer: bool,
    /// Whether `stack_alloc` moves the stack pointer.
    pub dynamic: bool,
    /// Whether one instruction may need the callee-saved registers as well as the others.
    pub every_register: bool,
    pub changes_mode: bool,
    /// Whether the function is entered in another mode than its body's.
    pub starts_away: bool,
    /// For each class, the registers that are planned for long-lived values. Ion would give them
    /// to others first, and then move the planned values in before each use.
    pub reserved: [u32; 3],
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
    pub recorded: Vec<(Recorded, Type)>,
    pub frame: FrameNeeds,
    pub call_clobbers: PRegSet,
    pub support_clobbers: PRegSet,
    /// What such a handler loses.
    pub throw_clobbers: PRegSet,
    /// The memory that it is edited with.
    pub(super) editor: Editor,
}

/// The same operand, of the virtual register `index`.
#[inline]
pub(super) fn renamed(operand: Operand, index: u32) -> Operand {
    let new = Operand::from_bits(operand.bits() >> 32 << 32 | u64::from(index));
    let vreg = VReg::new(index as usize, operand.class());
    debug_assert_eq!(new, Operand::new(vreg, operand.constraint(), operand.kind(), operand.pos()));
    new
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

    /// Where a group's operands are, and so their allocations too.
    #[inline]
    pub fn operand_range(&self, group: usize) -> Range<usize> {
        let both = &self.groups[group..group + 2];
        both[0].first_operand as usize..both[1].first_operand as usize
    }

    /// Whether blocks have frequencies, which is only at `-O2`.
    pub fn is_weighed(&self) -> bool {
        self.blocks[0].frequency > 0.0
    }

    /// The operands of all a block's groups.
    #[inline]
    pub fn operands_of(&self, block: &MachineBlock) -> &[Operand] {
        let Range { start, end } = block.groups.range();
        &self.operands
            [self.groups[start].first_operand as usize..self.groups[end].first_operand as usize]
    }

    /// The row of a block's last instruction.
    #[inline]
    pub fn last_op(&self, block: &MachineBlock) -> u16 {
        self.insts[self.groups[block.groups.range().end].first_inst as usize - 1].inst.op
    }

    #[inline]
    pub fn succs(&self, block: usize) -> &[Block] {
        &self.block_pool[self.blocks[block].succs.range()]
    }

    #[inline]
    pub fn params(&self, block: &MachineBlock) -> &[VReg] {
        &self.vreg_pool[block.params.range()]
    }

    #[inline]
    pub fn args(&self, block: &MachineBlock) -> &[VReg] {
        &self.vreg_pool[block.args.range()]
    }

    pub fn new_vreg(&mut self, class: RegClass) -> VReg {
        self.vreg_count += 1;
        VReg::new(self.vreg_count - 1, class)
    }

    /// For each class, how many registers there are to allocate, and how many a call preserves.
    pub fn register_counts<T: Backend>(&self, options: &Options) -> [[u32; 2]; 3] {
        let frame_pointer = options.frame_pointers || self.frame.frame_pointer;
        let reserved = [u32::from(frame_pointer) + u32::from(options.pinned_register), 0, 0];
        [0, 1, 2].map(|class| {
            let saved = T::REGISTERS.callee_saved[class].count_ones() - reserved[class];
            // A callee keeps only eight bytes of a register.
            let preserved = if self.frame.widest[class] > 8 { 0 } else { saved };
            [T::REGISTERS.caller_saved[class].count_ones() + saved, preserved]
        })
    }
}

/// The last argument of `entry` and of `call` says whether its signature keeps scalable registers.
impl Program {
    pub(super) fn keeps_scalable(&self) -> bool {
        self.insts
            .first()
            .is_some_and(|first| first.inst.op == super::op::ENTRY && first.inst.args[2] != 0)
    }

    pub(super) fn callees_keep_scalable(&self) -> bool {
        self.insts.iter().all(|lowered| match lowered.inst.op {
            super::op::CALL => lowered.inst.args[4] != 0,
            // An unwinder restores no register whole.
            op => op != super::op::SITE_CALL && op != super::op::TRY_CALL,
        })
    }
}

impl Program {
    fn clobbers(&self, group: regalloc2::Inst) -> PRegSet {
        let mut clobbers = self.call_clobbers;
        match self.groups[group.index()].kind {
            GroupKind::Call => {}
            GroupKind::TryCall => {
                let call = self.group_insts(group.index()).last();
                if call.is_some_and(|call| call.inst.args[4] != 0) {
                    clobbers = self.throw_clobbers;
                }
            }
            GroupKind::ModeChange => return super::register_set([0, !0, 0xffff]),
            GroupKind::Support => return self.support_clobbers,
            _ => {
                // An `anyreg` callee keeps the first two classes, but a `Handler` may lose the third.
                let any_reg = self.frame.every_register
                    && self.group_insts(group.index())[0].inst.op == super::op::STACK_MAP;
                let mut lost = PRegSet::empty();
                if any_reg {
                    lost = self.call_clobbers;
                    lost.intersect_from(super::register_set([0, 0, !0]));
                }
                return lost;
            }
        }
        // A register that holds a result must not also be listed as clobbered.
        let operands = regalloc2::Function::inst_operands(self, group).iter().rev();
        for result in operands.take_while(|operand| operand.kind() == regalloc2::OperandKind::Def) {
            if let regalloc2::OperandConstraint::FixedReg(reg) = result.constraint() {
                clobbers.remove(reg);
            }
        }
        clobbers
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
        self.groups[group.index()].kind.branches()
    }

    #[inline]
    fn branch_blockparams(&self, block: Block, _: regalloc2::Inst, _: usize) -> &[VReg] {
        &self.vreg_pool[self.blocks[block.index()].args.range()]
    }

    #[inline]
    fn inst_operands(&self, group: regalloc2::Inst) -> &[Operand] {
        &self.operands[self.operand_range(group.index())]
    }

    #[inline(always)]
    fn inst_clobbers(&self, group: regalloc2::Inst) -> PRegSet {
        match self.groups[group.index()].kind {
            GroupKind::Plain | GroupKind::Branch if !self.frame.every_register => PRegSet::empty(),
            _ => self.clobbers(group),
        }
    }

    fn num_vregs(&self) -> usize {
        self.vreg_count
    }

    fn spillslot_size(&self, class: RegClass) -> usize {
        self.frame.widest[class as usize].max(8) as usize / 8
    }

    fn is_block_cold(&self, block: Block) -> bool {
        self.blocks[block.index()].cold
    }
}
