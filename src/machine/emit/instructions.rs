//! Emits the allocator's moves, branches, and the pseudo-instructions that all targets share.

use crate::code::RelocationKind;
use crate::ir::{Effect, MemFlags, TrapCode, Value};
use crate::machine::program::Lowered;
use crate::machine::{Access, Backend, Direction, Emitter, Inst, Label, Reg, Transfer, op};
use crate::{Error, OptLevel, TrapSite};
use regalloc2::{Allocation, PReg, RegClass};

impl<T: Backend> Emitter<'_, T> {
    pub(super) fn edit(&mut self, from: Allocation, to: Allocation) {
        self.modes_for_move(from, to);
        let (direction, reg, slot) = match (from.as_reg(), to.as_reg()) {
            (Some(from), Some(to)) => {
                self.stats.moves += 1;
                return T::copy(self, to, from);
            }
            (Some(reg), None) => (Direction::Store, reg, to),
            (None, Some(reg)) => (Direction::Load, reg, from),
            (None, None) => {
                return self.fail(Error::internal("a move between spill slots"));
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
                && self.options.opt_level == OptLevel::Speed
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
    pub(super) fn apply(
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
    pub(super) fn branch(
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
    pub(super) fn pseudo(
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
