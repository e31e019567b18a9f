//! The one backward pass, which hands each needed IR instruction to the target's rules.
//!
//! Going backwards, every user of a value is lowered before the value is. So an instruction that
//! its users have absorbed (into an address, say) is never lowered, and one that is lowered knows
//! whether its upper bits matter.

#[cfg(feature = "x86_64")]
mod absorbing;
mod blocks;
mod calls;
mod constants;
mod exceptions;
mod operands;
pub(crate) mod recipes;
mod sites;
mod terms;
mod zeros;

pub(super) use blocks::Origin;
pub(super) use calls::INDIRECT;
pub(super) use exceptions::keeps_registers;
pub(crate) use sites::Recorded;
pub(super) use sites::call_len;

use super::abi::Place;
use super::program::{Lowered, Program, Reg};
use super::{Backend, Inst, op};
use crate::ir::{Block, Effect, Function, List, Node, Opcode, Type, Uses, Value};
use crate::report::Report;
use crate::{Error, OptLevel, Options, Result, Target};
use blocks::Layout;
use regalloc2::{Operand, VReg};
use rustc_hash::FxHashMap;
use std::marker::PhantomData;

/// How much of a value's register its users read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Demand {
    None,
    /// Only the bits of its type.
    Low,
    /// Whatever the target promises of the other bits, too.
    Whole,
}

/// A register's entry in `Lowering::names` before it has one.
pub(super) const UNNAMED: u32 = u32::MAX;
/// Marks an entry as another name for the register in its other bits.
pub(super) const ALIAS: u32 = 1 << 31;

/// The pass's memory, kept between functions.
#[derive(Default)]
pub(crate) struct Lowering {
    pub uses: Uses,
    pub(super) layout: Layout,
    demands: Vec<Demand>,
    /// For each virtual register, its final number, an alias, or `UNNAMED`. The first of them
    /// stand for the IR's values, and temporaries follow.
    names: Vec<u32>,
    /// The operands of the instructions that have any number of them.
    listed: Vec<Operand>,
    /// Where each of the function's parameters arrives.
    param_places: Vec<Place>,
    inquiry: zeros::Inquiry,
    /// Where each stack slot starts, once something has used it.
    slot_offsets: Vec<Option<u64>>,
    pub(super) ballot: super::tuples::Ballot,
    arrivals: exceptions::Arrivals,
    /// The registers that have been promised for values' second forms, and not yet made.
    second_forms: FxHashMap<Value, Reg>,
}

/// What the rules work on.
pub(crate) struct Lower<'a, T> {
    pub func: &'a mut Function,
    pub target: Target,
    pub options: &'a Options,
    pub(super) state: &'a mut Lowering,
    pub(super) program: &'a mut Program,
    pub report: &'a mut Report,
    /// The IR instruction being lowered.
    pub(super) inst: Value,
    /// Its place in the function's pool. A terminator's is the end of its block's list.
    pub(super) position: usize,
    pub(super) failure: Option<Error>,
    backend: PhantomData<T>,
}

impl Lowering {
    pub fn run<T: Backend>(
        &mut self,
        func: &mut Function,
        program: &mut Program,
        target: Target,
        options: &Options,
        report: &mut Report,
    ) -> Result<()> {
        program.clear();
        let (inst, backend) = (Value::NOTHING, PhantomData);
        let mut lower = Lower::<T> {
            func,
            target,
            options,
            state: self,
            program,
            report,
            inst,
            position: 0,
            failure: None,
            backend,
        };
        T::prepare(&mut lower)?;
        lower.state.reset(lower.func, lower.program, options.opt_level);
        lower.measure_incoming();
        lower.merge_loads();
        for index in (0..lower.program.blocks.len()).rev() {
            lower.lower_block(index);
            if !lower.func.catches.is_empty() {
                lower.in_order(|this| this.receive_returned(index));
            }
        }
        lower.settle_frame();
        lower.failure.map_or(Ok(()), Err)?;
        program.insts.reverse();
        self.collect_operands::<T>(program, options.opt_level);
        Ok(())
    }

    fn reset(&mut self, func: &mut Function, program: &mut Program, level: OptLevel) {
        self.uses.compute(func);
        self.layout.compute(func, &self.uses, program, level);
        self.demands.clear();
        self.demands.resize(func.nodes.len(), Demand::None);
        self.names.clear();
        self.names.resize(func.nodes.len(), UNNAMED);
        self.listed.clear();
        self.ballot.reset();
        self.arrivals.clear();
        self.second_forms.clear();
        self.slot_offsets.clear();
        self.slot_offsets.resize(func.slots.len(), None);
    }
}

impl<T: Backend> Lower<'_, T> {
    /// Lets each load whose only user extends it do the extending.
    fn merge_loads(&mut self) {
        while let Some(extension) = self.state.uses.extensions.pop() {
            self.inst = extension;
            if let Some(op) = T::merged_load(self, extension) {
                let Node { ty, args: [load, ..], .. } = *self.func.node(extension);
                self.func.nodes[extension.index()].op = Opcode::Copy;
                let load = &mut self.func.nodes[load.index()];
                (load.op, load.ty) = (op, ty);
            }
        }
    }

    fn lower_block(&mut self, index: usize) {
        let block = match self.state.layout.origins[index] {
            Origin::Edge(edge) => return self.in_order(|this| this.lower_jump(index, edge)),
            Origin::Block(block) => block,
        };
        self.inst = self.func.terminator(block);
        self.position = self.func.blocks[block.index()].insts.list.range().end;
        self.in_order(|this| match this.func.node(this.inst).op {
            Opcode::Jump => this.lower_jump(index, this.func.edge_list(block).start as usize),
            Opcode::Catch => this.lower_tried_call(block),
            _ => this.lower_inst(),
        });
        let lasting = if block == Block::ENTRY { self.lasting_params() } else { 0 };
        for position in
            (self.func.blocks[block.index()].insts.list.start as usize..self.position).rev()
        {
            (self.inst, self.position) = (self.func.pool[position], position);
            let has_run = !self.state.second_forms.is_empty() && self.make_second_form();
            if self.state.demands[self.inst.index()] != Demand::None
                || (self.func.node(self.inst).must_run() && !has_run)
            {
                self.in_order(Self::lower_inst);
            }
        }
        if block == Block::ENTRY {
            self.in_order(|this| this.lower_entry(lasting));
        } else {
            let params =
                self.func.params(block).iter().filter(|&&param| self.state.uses.count(param) > 0);
            let params =
                params.map(|&param| VReg::new(param.index(), T::class_of(self.func.ty(param))));
            self.program.blocks[index].params = List::new(&mut self.program.vreg_pool, params);
        }
    }

    /// Promises a register for `value` in another form, which is made once, where the value is.
    pub fn second_form(&mut self, value: Value) -> Reg {
        if let Some(&promised) = self.state.second_forms.get(&value) {
            return promised;
        }
        let promised = self.temporary();
        self.state.second_forms.insert(value, promised);
        promised
    }

    /// Whether a block lists the instruction that gives `value`, so that it can have a second form.
    pub fn has_own_place(&mut self, value: Value) -> bool {
        matches!(self.func.node(value).op.effect(), Effect::Pure | Effect::Load)
    }

    /// Makes the second form of the instruction in hand, and says whether it was promised.
    fn make_second_form(&mut self) -> bool {
        let Some(promised) = self.state.second_forms.remove(&self.inst) else { return false };
        self.in_order(|this| {
            match (promised.index(), T::lower_second_form(this, this.inst).and_then(Reg::index)) {
                (Some(promised), Some(made)) => this.state.names[promised] = made as u32 | ALIAS,
                _ => this.fail(Error::internal("no rule makes a value's second form")),
            }
        });
        true
    }

    /// Lets `lower` emit forwards, though the whole list is being made backwards.
    #[inline]
    fn in_order(&mut self, lower: impl FnOnce(&mut Self)) {
        let start = self.program.insts.len();
        lower(self);
        self.program.insts[start..].reverse();
    }

    #[inline]
    pub(super) fn lower_inst(&mut self) {
        let (inst, start) = (self.inst, self.program.insts.len());
        let result = self.apply_rules(inst);
        if matches!(self.func.node(inst).op, Opcode::Uextend | Opcode::Sextend | Opcode::Bitcast) {
            self.allow_reload(start, result);
        }
        if result != Reg::NONE {
            self.define(inst, result);
        }
    }

    fn apply_rules(&mut self, inst: Value) -> Reg {
        T::lower(self, inst).unwrap_or_else(|| {
            let node = self.func.node(inst);
            let (name, ty) = (node.op.info().name, self.func.controlling_type(node));
            let order = if node.op.effect() == Effect::Barrier
                && node.get::<crate::ir::MemFlags>().is_big_endian()
            {
                "big-endian "
            } else {
                ""
            };
            let error = Error::unsupported(format!(
                "target `{}` cannot do {order}`{name}.{ty}`",
                self.target
            ));
            self.fail(error.help(match name.starts_with("atomic") {
                true => "do it under a lock, or call a routine of your own",
                false => "use other types, or call a routine of your own",
            }));
            Reg::NONE
        })
    }

    /// Keeps the error that comes first in the function, which is the last to be met.
    pub(super) fn fail(&mut self, error: Error) {
        self.failure = Some(self.func.blame_inst(self.inst, error));
    }

    fn lower_jump(&mut self, machine_block: usize, edge: usize) {
        let (edge, start) = (self.func.edges[edge], self.program.vreg_pool.len());
        for (index, position) in edge.args.range().enumerate() {
            if self.state.uses.count(self.func.params(edge.to)[index]) > 0 {
                let arg = self.func.pool[position];
                let reg = self.reg(arg);
                let vreg = self.vreg(reg, self.func.ty(arg));
                self.program.vreg_pool.push(vreg);
            }
        }
        self.program.blocks[machine_block].args = List::since(start, &self.program.vreg_pool);
        self.push(op::jump());
    }

    /// A virtual register for `reg`. The only hardware register that rules give is the zero one.
    #[inline]
    pub(super) fn vreg(&mut self, reg: Reg, ty: Type) -> VReg {
        let index = reg.index().or_else(|| self.build_constant(0).index());
        self.note_width(ty);
        VReg::new(index.unwrap_or_default(), T::class_of(ty))
    }

    /// Makes the spill slots and moves of its class wide enough for a value of type `ty`.
    #[inline]
    pub fn note_width(&mut self, ty: Type) {
        if !ty.is_int() && T::spill_bytes(ty) > 8 {
            let widest = &mut self.program.frame.widest[T::class_of(ty) as usize];
            *widest = T::spill_bytes(ty).max(*widest);
        }
    }

    /// Makes `reg` the register that `value`'s users have been promised.
    #[inline]
    pub(super) fn define(&mut self, value: Value, reg: Reg) {
        self.state.names[value.index()] = self.vreg(reg, self.func.ty(value)).vreg() as u32 | ALIAS;
    }

    #[inline]
    pub(super) fn demand(&mut self, value: Value, demand: Demand) -> Reg {
        if self.func.node(value).op.effect() == Effect::Rebuilt || self.is_converted_argument(value)
        {
            self.note_width(self.func.ty(value));
            return self.apply_rules(value);
        }
        let known = &mut self.state.demands[value.index()];
        *known = demand.max(*known);
        Reg::from_index(value.index())
    }

    #[inline]
    pub fn temporary(&mut self) -> Reg {
        self.state.names.push(UNNAMED);
        Reg::from_index(self.state.names.len() - 1)
    }

    #[inline]
    pub fn push(&mut self, inst: Inst) {
        self.program.insts.push(Lowered {
            inst,
            trap: 0,
            reload: None,
            side_exit: None,
            origin: self.inst,
        });
    }

    /// A rule's number as an instruction's argument. The encoder checks its field's range.
    #[inline]
    pub fn immediate(&mut self, value: i64) -> i32 {
        i32::try_from(value).unwrap_or_else(|_| {
            self.fail(Error::internal(format!("a rule gave the immediate {value}")));
            0
        })
    }
}
