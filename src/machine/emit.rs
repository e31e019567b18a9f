//! Writes the allocated program: applies the allocator's choices and moves, and
//! expands the pseudo-instructions that all targets share.

use super::frame::Frame;
use super::modes::{self, Plan};
use super::order::{Order, Placed};
use super::program::Lowered;
use super::streaming::Streaming;
use super::unwind::Unwinding;
use super::{
    Access, Backend, Buffer, Direction, Inst, Label, Program, Reg, Transfer, live_outs, op,
};
use crate::code::{Relocation, RelocationKind};
use crate::ir::{CallConv, Effect, Function, MemFlags, Opcode, Symbol, TrapCode, Value};
use crate::{Code, Error, FrameLayout, Options, Result, Stats, Target, TrapSite, limits};
use regalloc2::{Allocation, Edit, InstPosition, Output, PReg, PRegSet, RegClass};
use rustc_hash::FxHashMap;
use std::marker::PhantomData;

/// The stage's memory, kept between functions.
#[derive(Default)]
pub(crate) struct Emission {
    buffer: Buffer,
    order: Order,
    modes: Vec<Plan>,
    /// Conditional traps that wait for a gap in the code.
    stubs: Vec<(Label, TrapSite)>,
}

pub(crate) struct Emitter<'a, T> {
    pub target: Target,
    pub options: &'a Options,
    pub frame: Frame,
    pub out: &'a mut Buffer,
    pub(super) func: &'a Function,
    pub(super) program: &'a Program,
    pub(super) unwinding: Unwinding,
    pub(super) modes: &'a mut [Plan],
    pub(super) streaming: Streaming,
    /// Only in a function with sites: the frame for a runtime, and what is live after each
    /// patchpoint's group.
    pub(super) layout: Option<FrameLayout>,
    pub(super) live_outs: FxHashMap<usize, PRegSet>,
    /// The group being emitted.
    pub(super) group: usize,
    /// How many calls that return twice have been emitted.
    pub(super) returned_twice: i32,
    blocks: &'a [Placed],
    stubs: &'a mut Vec<(Label, TrapSite)>,
    stats: &'a mut Stats,
    /// What a fault in the instruction being emitted would mean.
    trap: Option<TrapSite>,
    /// What last set the flags, and the length of the code while they are sure to hold that.
    pub(super) flags: Option<(Inst, usize)>,
    /// The latest access that another may join, and the length of the code while one still can.
    pub(super) unpaired: Option<(Transfer, usize)>,
    pub(super) failure: Option<Error>,
    backend: PhantomData<T>,
}

impl Emission {
    pub fn run<T: Backend>(
        &mut self,
        (func, program, allocation): (&Function, &Program, &Output),
        options: &Options,
        stats: &mut Stats,
        code: &mut Code,
    ) -> Result<()> {
        modes::plan::<T>(&mut self.modes, program, allocation);
        self.order.compute(program, allocation, &self.modes);
        self.buffer.reset(program.blocks.len());
        self.stubs.clear();
        let mut emitter = Emitter::<T> {
            target: code.target,
            options,
            frame: Frame::new::<T>(program, allocation)?,
            out: &mut self.buffer,
            func,
            program,
            unwinding: Unwinding::default(),
            modes: &mut self.modes,
            streaming: Streaming::new(program, code.target),
            layout: None,
            live_outs: FxHashMap::default(),
            group: 0,
            returned_twice: 0,
            blocks: &self.order.blocks,
            stubs: &mut self.stubs,
            stats,
            trap: None,
            flags: None,
            unpaired: None,
            failure: None,
            backend: PhantomData,
        };
        emitter.note_entry(emitter.popped_at_return());
        emitter.note_line(func.line);
        T::landing_pad(&mut emitter, true);
        emitter.check_stack_limit()?;
        T::prologue(&mut emitter);
        emitter.realign();
        if !func.sites.is_empty() {
            emitter.prepare_for_sites(allocation);
        }
        for (nth, &block) in self.order.emitted.iter().enumerate() {
            emitter.block(
                block as usize,
                self.order.emitted.get(nth + 1).map(|&next| Label(next)),
                allocation,
            )?;
        }
        emitter.end_shadow();
        code.frame_size = (emitter.frame.size() - T::PUSHED) as u32;
        let least = T::alignment(code.target).max(T::FAST_ALIGNMENT);
        code.align = least.max(options.function_alignment).max(func.attributes.align);
        code.frame = emitter.layout.map(Box::new);
        emitter.failure.map_or(Ok(()), Err)?;
        self.buffer.finish::<T>(code)
    }
}

/// What targets build with.
impl<T: Backend> Emitter<'_, T> {
    /// Emits a real instruction.
    #[inline]
    pub fn put(&mut self, inst: Inst) {
        if self.streaming.is_restricted() {
            self.check_mode(&inst);
        }
        self.put_in_any_mode(inst);
    }

    #[inline]
    pub fn put_in_any_mode(&mut self, inst: Inst) {
        if let Err(error) = self.out.put::<T>(self.target, &inst) {
            self.fail(error);
        }
    }

    /// Keeps the first error.
    #[cold]
    fn fail(&mut self, error: Error) {
        self.failure.get_or_insert(error);
    }

    /// Emits a memory access, as a trap site if the IR says that it may fault.
    #[inline]
    pub fn put_access(&mut self, inst: Inst) {
        if let Some(site) = self.trap {
            self.out.add_trap(site);
        }
        self.put(inst);
    }

    /// Emits an instruction that refers to `label`, in whatever form will reach it.
    #[inline]
    pub fn put_to(&mut self, inst: Inst, label: Label) {
        self.out.put_span(inst, label, T::reach_bytes(self.target, &inst, 0));
    }

    /// Emits instructions that the linker will fill in, and so in their long forms.
    pub fn put_relocated(
        &mut self,
        insts: &[Inst],
        kind: RelocationKind,
        symbol: &Symbol,
        addend: i32,
    ) {
        self.out.add_relocation(Relocation { offset: 0, kind, symbol: symbol.clone(), addend });
        for inst in insts {
            if let Err(error) = self.out.put_long::<T>(inst) {
                self.fail(error);
            }
        }
    }

    #[inline]
    pub fn bind(&mut self, label: Label) {
        self.end_shadow();
        (self.flags, self.unpaired) = (None, None);
        self.out.bind(label);
    }

    pub fn label_here(&mut self) -> Label {
        let label = self.out.new_label();
        self.bind(label);
        label
    }

    /// Pads out what is left of a stack map's shadow.
    #[inline]
    pub fn end_shadow(&mut self) {
        if self.out.shadow_left() > 0 {
            self.pad(self.out.shadow_left());
        }
    }

    pub(super) fn set_trap(&mut self, code: TrapCode) {
        self.trap = Some(TrapSite { offset: 0, code, source_position: None });
    }

    pub(super) fn clear_trap(&mut self) {
        self.trap = None;
    }

    /// The label of an instruction, out of the way, that raises the pending trap.
    pub(super) fn trap_label(&mut self) -> Label {
        let label = self.out.new_label();
        self.stubs.extend(self.trap.take().map(|site| (label, site)));
        label
    }
}

impl<T: Backend> Emitter<'_, T> {
    fn prepare_for_sites(&mut self, allocation: &Output) {
        self.layout = Some(self.frame_layout());
        let (func, program) = (self.func, self.program);
        let is_patchpoint = |lowered: &Lowered| {
            matches!(lowered.inst.op, op::SITE_CALL | op::STACK_MAP)
                && func.node(lowered.origin).op == Opcode::Patchpoint
        };
        if program.insts.iter().any(is_patchpoint) {
            let wanted = |group| program.group_insts(group).iter().any(is_patchpoint);
            self.live_outs = live_outs::find(program, allocation, wanted);
        }
    }

    /// Zero is for what no one line asked for, such as the allocator's moves.
    #[inline]
    fn note_line(&mut self, line: u32) {
        if self.options.explain {
            self.out.add_line(line);
        }
    }

    #[inline]
    fn note_origin(&mut self, origin: Value) {
        if self.options.explain {
            self.out.add_line(self.func.positions[origin.index()].line);
        }
    }

    fn popped_at_return(&self) -> i32 {
        if self.func.signature.conv == CallConv::Tail {
            self.program.frame.incoming as i32
        } else {
            0
        }
    }

    fn block(&mut self, index: usize, next: Option<Label>, allocation: &Output) -> Result<()> {
        self.bind(Label(index as u32));
        if self.blocks[index].in_table {
            T::landing_pad(self, false);
        }
        let mut edits = &allocation.edits[self.blocks[index].first_edit as usize..];
        let mut falls_through = false;
        self.enter_modes(index);
        self.streaming.enter(index);
        for group in self.program.blocks[index].groups.range() {
            self.group = group;
            self.note_line(0);
            let before =
                regalloc2::ProgPoint::new(regalloc2::Inst::new(group), InstPosition::Before);
            while let [(point, Edit::Move { from, to }), rest @ ..] = edits
                && *point <= before
            {
                self.edit(*from, *to);
                edits = rest;
            }
            let (mut allocations, mut result) =
                (&allocation.allocs[self.program.operand_range(group)], 0);
            for lowered in self.program.group_insts(group) {
                let mut inst = lowered.inst;
                let in_slot = self.apply(&mut inst, lowered, &mut allocations, &mut result);
                self.note_origin(lowered.origin);
                if !self.modes.is_empty() {
                    self.modes_for_inst(&inst, index);
                }
                let row = &T::ROWS[usize::from(inst.op)];
                if let Some((arg, offset)) = in_slot {
                    self.stats.reloads += 1;
                    T::put_reading_slot(self, inst, arg, offset);
                } else if row.label.is_some() {
                    falls_through = self.branch(inst, lowered.side_exit, index, next);
                } else if row.bytes > 0 {
                    T::put_chosen(self, inst);
                } else {
                    falls_through = self.pseudo(&inst, (lowered.origin, allocations), index, next);
                }
            }
        }
        if !falls_through {
            self.fill_gap();
        }
        limits::CODE.check(self.out.least_len())
    }

    /// Emits what goes where control does not fall through.
    fn fill_gap(&mut self) {
        for index in 0..self.stubs.len() {
            let (label, site) = self.stubs[index];
            self.bind(label);
            self.note_line(0);
            self.out.add_trap(site);
            if self.unwinding.before_frame == Some(label) {
                self.leaving(|this| {
                    this.note_no_frame();
                    this.put(T::trap());
                });
            } else {
                self.put(T::trap());
            }
        }
        self.stubs.clear();
        if self.options.block_padding > 0 {
            let start = self.out.least_len();
            self.put(T::trap());
            self.out.repeat_last(self.out.least_len() - start, self.options.block_padding as usize);
        }
    }

    fn edit(&mut self, from: Allocation, to: Allocation) {
        self.modes_for_move(from, to);
        let (direction, reg, slot) = match (from.as_reg(), to.as_reg()) {
            (Some(from), Some(to)) => {
                self.stats.moves += 1;
                return T::copy(self, to, from);
            }
            (Some(reg), None) => (Direction::Store, reg, to),
            (None, Some(reg)) => (Direction::Load, reg, from),
            (None, None) => {
                return self.failure = Some(Error::internal("a move between spill slots"));
            }
        };
        *(if direction == Direction::Store {
            &mut self.stats.spills
        } else {
            &mut self.stats.reloads
        }) += 1;
        self.clear_trap();
        let (base, offset) = self.frame.resolve::<T>(Reg::SPILLS.0, self.frame.spills.offset(slot));
        match self.frame.spills.narrow_store(slot, reg.class()) {
            Some(access) => T::access(self, direction, access, reg.hw_enc() as i32, base, offset),
            None if T::PAIRED_BYTES > 0
                && self.frame.widest[reg.class() as usize] <= 8
                && reg.class() != RegClass::Vector =>
            {
                let (access, reg) = (Access::whole(reg), reg.hw_enc() as i32);
                self.put_pairable(Transfer { direction, access, reg, base, offset });
            }
            None => T::spill(self, direction, reg, base, offset),
        }
    }

    /// Gives an instruction its hardware registers, which it takes from the front of `allocations`.
    /// `result` is the one that its group has last defined.
    /// If it is to read an argument from a spill slot: which, and the slot's offset.
    #[inline]
    fn apply(
        &mut self,
        inst: &mut Inst,
        lowered: &Lowered,
        allocations: &mut &[Allocation],
        result: &mut i32,
    ) -> Option<(usize, i32)> {
        let row = &T::ROWS[usize::from(inst.op)];
        let (mut registers, mut in_slot) = (row.registers, None);
        while registers != 0 {
            let nth = registers.trailing_zeros() as usize;
            let arg = &mut inst.args[nth];
            registers &= registers - 1;
            if Reg(*arg).index().is_none() {
                *arg = if Reg(*arg) == Reg::RESULT { *result } else { *arg };
                continue;
            }
            let allocation = allocations.split_off_first().copied().unwrap_or(Allocation::none());
            match (allocation.as_reg(), lowered.reload) {
                (Some(reg), _) => {
                    *arg = reg.hw_enc() as i32;
                    *result = if row.defs >> nth & 1 != 0 { *arg } else { *result };
                }
                // The result is the only other register, and comes first.
                (None, Some(access)) => {
                    self.stats.reloads += 1;
                    let to = inst.args[row.defs.trailing_zeros() as usize];
                    *inst =
                        op::load(to, access, Reg::SPILLS.0, self.frame.spills.offset(allocation));
                    break;
                }
                (None, None) => in_slot = Some((nth, self.frame.spills.offset(allocation))),
            }
        }
        self.trap = TrapCode::from_byte(lowered.trap).map(|code| TrapSite {
            offset: 0,
            code,
            source_position: self.func.positions[lowered.origin.index()].source(),
        });
        in_slot
    }

    /// Whether nothing can tell how the load or store in hand is done.
    #[inline]
    fn is_plain_access(&self, origin: Value) -> bool {
        let node = self.func.node(origin);
        self.trap.is_none()
            && matches!(node.op.effect(), Effect::Load | Effect::Store)
            && !node.get::<MemFlags>().is_volatile()
    }

    pub(super) fn label_of(&self, block: regalloc2::Block) -> Label {
        Label(self.blocks[block.index()].forward)
    }

    /// Goes to `label`, and says whether it did so by falling through.
    pub(super) fn go_to(&mut self, label: Label, next: Option<Label>) -> bool {
        let falls_through = Some(label) == next && self.options.block_padding == 0;
        if !falls_through {
            self.put_to(T::jump(), label);
        }
        falls_through
    }

    /// Emits a conditional branch of `block`, and says whether it falls through to the block `next`.
    #[inline]
    fn branch(
        &mut self,
        inst: Inst,
        side_exit: Option<u8>,
        block: usize,
        next: Option<Label>,
    ) -> bool {
        let succs = self.program.succs(block);
        let only = match side_exit {
            Some(nth) => Some(self.label_of(succs[usize::from(nth)])),
            None => self.trap.is_some().then(|| self.trap_label()),
        };
        if let Some(label) = only {
            self.put_to(inst, label);
            return false;
        }
        let (taken, other) = (self.label_of(succs[0]), self.label_of(succs[1]));
        if taken == other {
            return self.go_to(taken, next);
        }
        // If neither comes next, the rarer takes the jump.
        let frequency = |nth: usize| self.program.blocks[succs[nth].index()].frequency;
        if Some(taken) == next || (Some(other) != next && frequency(1) > frequency(0)) {
            self.put_to(T::invert(inst), other);
            return self.go_to(taken, next);
        }
        self.put_to(inst, taken);
        self.go_to(other, next)
    }

    /// The same for a pseudo-instruction.
    #[inline]
    fn pseudo(
        &mut self,
        inst: &Inst,
        (origin, allocations): (Value, &[Allocation]),
        block: usize,
        next: Option<Label>,
    ) -> bool {
        let (a, b, c, d) = (inst.args[0], inst.args[1], inst.args[2], inst.args[3]);
        if self.frame.widest[1] > 16 && (op::LEAVE..=op::SITE_CALL).contains(&inst.op) {
            self.leave_long_vectors(origin);
        }
        match inst.op {
            op::JUMP => return self.go_to(self.label_of(self.program.succs(block)[0]), next),
            op::LOAD | op::LOAD_FLOAT | op::STORE | op::STORE_FLOAT => {
                let direction =
                    if inst.op < op::STORE { Direction::Load } else { Direction::Store };
                let (base, offset) = self.frame.resolve::<T>(c, d);
                let access = Access::from_arg(b);
                if T::PAIRED_BYTES > 0 && self.is_plain_access(origin) {
                    self.put_pairable(Transfer { direction, access, reg: a, base, offset });
                } else {
                    T::access(self, direction, access, a, base, offset);
                }
            }
            op::ADD_OFFSET => {
                let (base, offset) = self.frame.resolve::<T>(b, c);
                T::add_offset(self, a, base, offset);
            }
            op::SYMBOL_ADDRESS => {
                let kinds = [
                    RelocationKind::Address,
                    RelocationKind::TableEntry,
                    RelocationKind::ThreadOffset,
                ];
                let kind = kinds.into_iter().find(|&kind| kind as i32 == b).unwrap_or(kinds[0]);
                T::symbol_address(self, a, kind, &self.program.symbols[c as usize], d);
            }
            op::ENTRY | op::MEMBER..=op::NEW_VECTOR_MEMBER => {}
            op::TRANSFER if allocations[0] == allocations[1] => {}
            op::TRANSFER => self.edit(allocations[1], allocations[0]),
            op::COPY | op::COPY_FLOAT if a == b => {}
            op::COPY | op::COPY_FLOAT => {
                let class = if inst.op == op::COPY { RegClass::Int } else { RegClass::Float };
                T::copy(self, PReg::new(a as usize, class), PReg::new(b as usize, class));
            }
            op::LEAVE => self.leaving(|this| T::leave(this, this.popped_at_return())),
            op::CALL => self.ordinary_call(origin, c, d),
            op::TRY_CALL => return self.try_call(inst, origin, block, next),
            op::TAIL_CALL => self.leaving(|this| {
                T::epilogue(this, d);
                this.call(c, true);
            }),
            op::SET_BOTTOM => self.set_bottom(a, b != 0),
            op::SWITCH => {
                let (blocks, entries) =
                    (self.blocks, &self.program.block_pool[b as usize..][..c as usize]);
                let table = self
                    .out
                    .jump_table(entries[1..].iter().map(|to| Label(blocks[to.index()].forward)));
                let bound = (d != 0).then(|| (c as u32 - 1, self.label_of(entries[0])));
                T::switch(self, a, bound, table);
            }
            op::TRAP => self.put_access(T::trap()),
            op::STACK_MAP | op::SITE_CALL => self.site(inst, self.func.node(origin), allocations),
            _ => T::expand(self, inst),
        }
        false
    }
}
