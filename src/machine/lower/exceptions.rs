//! Lowers calls that may throw.
//!
//! To the allocator such a call is a branch, which defines the results and the payload. Each
//! successor has no other way in, so the moves that it needs are made after the call.

use super::Demand;
use super::blocks::Origin;
use super::calls::place_results;
use crate::Error;
use crate::ir::{Block, Clause, Function, PAYLOAD, Param, Type, Value};
use crate::machine::abi::Place;
use crate::machine::{Backend, Lower, Recorded, Reg, op};
use regalloc2::{Operand, PReg, VReg};

/// For each register that a tried call leaves something wanted in, what is there.
pub(super) type Arrivals = rustc_hash::FxHashMap<Value, smallvec::SmallVec<[(PReg, VReg); 2]>>;

pub(in crate::machine) fn keeps_registers(func: &Function, call: Value) -> bool {
    let signature = func.call_signature(func.node(call));
    signature.is_none_or(|s| func.signatures[s.index()].conv.keeps_registers_on_throw())
}

impl<T: Backend> Lower<'_, T> {
    /// If the machine block `index` is where a tried call returns, starts it by taking the results.
    pub(super) fn receive_returned(&mut self, index: usize) {
        let program = &*self.program;
        let &[pred] = &program.block_pool[program.blocks[index].preds.range()] else { return };
        let Origin::Block(from) = self.state.layout.origins[pred.index()] else { return };
        let returns_here = program.succs(pred.index())[0].index() == index;
        let Some(call) = self.func.tried_call(from).filter(|_| returns_here) else { return };
        let signature = self.func.call_signature(self.func.node(call)).map_or(0, |s| s.index());
        let places = place_results::<T>(&self.func.signatures[signature].results);
        self.inst = call;
        for (result, (_, place)) in self.func.results(call).zip(places) {
            if let Some(arrived) = self.arrival(call, result, place) {
                let reg = T::receive(self, result, arrived);
                self.define(result, reg);
                self.state.demands[result.index()] = Demand::None;
            }
        }
    }

    /// What `call` leaves in the place of `value`, if that is wanted. A result and a word of the
    /// payload may share a register, and are then one value to the allocator.
    fn arrival(&mut self, call: Value, value: Value, place: Place) -> Option<Reg> {
        let is_wanted = self.state.demands[value.index()] != Demand::None;
        let (Place::Reg(fixed), true) = (place, is_wanted) else { return None };
        let arrivals = self.state.arrivals.get(&call);
        if let Some((_, known)) = arrivals.into_iter().flatten().find(|known| known.0 == fixed) {
            return Some(Reg::from_index(known.vreg()));
        }
        let reg = self.temporary();
        let vreg = self.vreg(reg, self.func.ty(value));
        self.state.arrivals.entry(call).or_default().push((fixed, vreg));
        Some(reg)
    }

    /// Lowers the last call of `block` as any other, and then makes a branch of it.
    pub(super) fn lower_tried_call(&mut self, block: Block) {
        self.position -= 1;
        let (call, catch) = (self.func.pool[self.position], self.func.terminator(block));
        self.inst = call;
        self.lower_inst();
        let places = place_results::<T>(&[Param::new(Type::I64); PAYLOAD]);
        for (word, (_, place)) in self.func.results(catch).zip(places) {
            if let Some(arrived) = self.arrival(call, word, place) {
                self.define(word, arrived);
            }
        }
        let arrivals = self.state.arrivals.remove(&call).into_iter().flatten();
        self.state.listed.extend(arrivals.map(|(fixed, vreg)| Operand::reg_fixed_def(vreg, fixed)));
        let contexts = self.program.recorded.len() as i32;
        for clause in self.func.clauses(block).to_vec() {
            if let Clause::Context(slot) = clause {
                let place = Recorded::Memory { base: Reg::SLOTS, offset: self.slot_offset(slot) };
                self.program.recorded.push((place, Type::I64));
            }
        }
        let loses_all = !keeps_registers(self.func, call);
        self.program.frame.loses_registers |= loses_all;
        let Some(last) =
            self.program.insts.pop_if(|last| matches!(last.inst.op, op::CALL | op::SITE_CALL))
        else {
            return self.fail(Error::internal("a tried call is not the last of its instructions"));
        };
        // A statepoint's index is that of its roots.
        let [first, _, index, ..] = last.inst.args;
        let popped = last.inst.args[if last.inst.op == op::CALL { 3 } else { 4 }];
        let (first, count) = self.listed_since(first as usize);
        self.push(op::try_call(first, count, index, popped, loses_all, contexts));
    }
}
