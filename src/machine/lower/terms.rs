//! The Rust side of `isle/lower.isle`, which says what each of these means.

use super::Demand;
use crate::code::RelocationKind;
use crate::ir::{Function, GlobalData, List, Ordering, Symbol};
use crate::machine::{Backend, Lower, Reg, op};
use crate::prelude::*;

/// A jump table may grow by half, and by so many entries, to save its check.
const MAX_FILLED: usize = 4;

impl<T> Prelude for Lower<'_, T> {
    #[inline]
    fn func(&self) -> &Function {
        self.func
    }
}

impl<T: Backend> Lower<'_, T> {
    #[inline]
    pub fn fired(&mut self, rule: usize) {
        if self.options.trace_rules {
            self.report.fired(rule, self.func.positions[self.inst.index()].line);
        }
    }

    #[inline]
    pub fn reg(&mut self, value: Value) -> Reg {
        self.demand(value, Demand::Whole)
    }

    #[inline]
    pub fn reg_for_low_bits(&mut self, value: Value) -> Reg {
        self.demand(value, Demand::Low)
    }

    #[inline]
    pub fn only_low_bits_used(&mut self, value: Value) -> bool {
        self.state.demands[value.index()] != Demand::Whole
    }

    #[inline]
    pub fn is_sole_use(&mut self, value: Value) -> bool {
        self.state.uses.count(value) == 1
    }

    #[inline]
    pub fn is_absorbable(&mut self, value: Value) -> bool {
        self.is_sole_use(value) && self.is_nearby(value)
    }

    #[inline]
    pub fn is_nearby(&mut self, value: Value) -> bool {
        self.func.node(value).block == self.func.node(self.inst).block
    }

    pub fn no_reg(&mut self) -> Reg {
        Reg::NONE
    }

    pub fn zero_reg(&mut self) -> Reg {
        Reg(T::REGISTERS.zero)
    }

    pub fn stack_pointer(&mut self) -> Reg {
        Reg(T::REGISTERS.sp)
    }

    pub fn frame_pointer(&mut self) -> Reg {
        self.program.frame.frame_pointer = true;
        Reg(T::REGISTERS.fp)
    }

    pub fn pinned_register(&mut self) -> Reg {
        if !self.options.pinned_register {
            let help = "turn on `Options::pinned_register`, or in CLIF `set enable_pinned_reg`";
            self.fail(crate::Error::invalid("no register is pinned").help(help));
        }
        Reg(T::REGISTERS.pinned)
    }

    pub fn set_pinned_register(&mut self, value: Reg) -> Reg {
        let pinned = self.pinned_register();
        self.push(op::copy(pinned.0, value.0));
        Reg::NONE
    }

    pub fn slots_base(&mut self) -> Reg {
        Reg::SLOTS
    }

    pub fn incoming_base(&mut self) -> Reg {
        Reg::INCOMING
    }

    pub fn bottom_base(&mut self) -> Reg {
        Reg::BOTTOM
    }

    pub fn among_incoming(&mut self, offset: i32) -> i64 {
        let below = &mut self.program.frame.below_incoming;
        *below = offset.min(0).unsigned_abs().max(*below);
        offset.into()
    }

    pub fn moving_stack(&mut self, _: Reg) -> Reg {
        self.program.frame.dynamic = true;
        Reg::NONE
    }

    pub fn ordering(&mut self, flags: MemFlags) -> Ordering {
        flags.ordering()
    }

    /// A slot gets its place when it is first used. A frame that is too large is refused later.
    pub fn slot_offset(&mut self, slot: StackSlot) -> i64 {
        let (data, frame) = (self.func.slots[slot.index()], &mut self.program.frame);
        frame.align = frame.align.max(data.align);
        let end = &mut frame.slots;
        let offset = *self.state.slot_offsets[slot.index()].get_or_insert_with(|| {
            let start = end.next_multiple_of(data.align.into());
            *end = start + u64::from(data.size);
            start
        });
        offset.min(crate::limits::FRAME.most) as i64
    }

    pub fn is_near(&mut self, offset: i32) -> bool {
        offset.unsigned_abs() < 1 << 28
    }

    #[inline]
    fn mark_last(&mut self, code: Option<TrapCode>) {
        if let Some(last) = self.program.insts.last_mut() {
            last.trap = code.map_or(0, TrapCode::byte);
        }
    }

    #[inline]
    pub fn may_fault(&mut self, flags: MemFlags, result: Reg) -> Reg {
        self.mark_last(flags.trap_code());
        result
    }

    pub fn side_exit(&mut self, when: bool, _: Reg) -> Reg {
        if let Some(last) = self.program.insts.last_mut() {
            last.side_exit = Some(u8::from(!when));
        }
        Reg::NONE
    }

    pub fn as_one_branch(&mut self, _: Reg) -> Reg {
        let insts = &mut self.program.insts;
        let start =
            insts.iter().rposition(|lowered| lowered.origin != self.inst).map_or(0, |n| n + 1);
        insts[start..].sort_by_key(|lowered| {
            let row = &T::ROWS[usize::from(lowered.inst.op)];
            row.sets_flags || row.label.is_some()
        });
        Reg::NONE
    }

    pub fn raising(&mut self, code: TrapCode, _: Reg) -> Reg {
        self.mark_last(Some(code));
        Reg::NONE
    }

    pub fn halves_from(&mut self, low: Reg) -> Reg {
        self.define(self.inst.result(1), low);
        self.define(self.inst.result(2), Reg(low.0 + 1));
        Reg::NONE
    }

    pub fn atomic_kind(&mut self, op: &AtomicOp) -> i64 {
        *op as i64
    }

    /// An index of few bits needs no check if the default fills the table up to all their values.
    pub fn lower_switch(&mut self, index: Reg) -> Reg {
        let node = *self.func.node(self.inst);
        let edges = node.get::<List>().range();
        let values = 1usize << self.zeros_of(node.args[0]).min(31);
        let is_checked = values > edges.len() + edges.len() / 2 + MAX_FILLED;
        let filled = if is_checked { 0 } else { (values + 1).saturating_sub(edges.len()) };
        let edges = edges.clone().chain(std::iter::repeat_n(edges.start, filled));
        let blocks = edges.map(|edge| self.state.layout.destination(self.func, edge));
        let table = List::new(&mut self.program.block_pool, blocks);
        self.push(op::switch(index.0, table.start as i32, table.len as i32, is_checked));
        Reg::NONE
    }

    fn address_of(&mut self, symbol: Symbol, kind: RelocationKind, addend: i32) -> Reg {
        let def = self.temporary();
        self.push(op::symbol_address(
            def.0,
            kind as i32,
            self.program.symbols.len() as i32,
            addend,
        ));
        self.program.symbols.push(symbol);
        def
    }

    pub fn function_address(&mut self, callee: FuncRef) -> Reg {
        let callee = &self.func.callees[callee.index()];
        let kind =
            if callee.colocated { RelocationKind::Address } else { RelocationKind::TableEntry };
        self.address_of(callee.name.clone(), kind, 0)
    }

    /// How to find a global's symbol, and how much of its offset the linker can add.
    fn reference(&self, global: Global) -> Option<(&Symbol, RelocationKind, i64, i32)> {
        let GlobalData::Symbol { name, offset, colocated, tls } =
            &self.func.globals[global.index()]
        else {
            return None;
        };
        let (kind, addend) = match (tls, colocated) {
            (true, _) => (RelocationKind::ThreadOffset, 0),
            (false, true) => (RelocationKind::Address, i16::try_from(*offset).unwrap_or(0).into()),
            (false, false) => (RelocationKind::TableEntry, 0),
        };
        Some((name, kind, *offset, addend))
    }

    pub fn global_address(&mut self, global: Global) -> Reg {
        match self.reference(global) {
            Some((name, kind, _, addend)) => self.address_of(name.clone(), kind, addend),
            None => Reg::NONE,
        }
    }

    pub fn global_offset(&mut self, global: Global) -> i64 {
        self.reference(global).map_or(0, |(_, _, offset, addend)| offset - i64::from(addend))
    }
}
