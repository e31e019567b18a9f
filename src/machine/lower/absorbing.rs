//! What a target with memory operands needs, to let one instruction do another's work.

use super::Demand;
use crate::ir::{Effect, MemFlags, Opcode, Value};
use crate::machine::{Backend, Lower, Reg};

/// How many instructions a load may pass on its way to its user.
const MAX_DISTANCE: usize = 12;

impl<T: Backend> Lower<'_, T> {
    /// Whether the instruction being lowered may do this load in its own place: nothing else wants
    /// the value, and nothing in between could tell.
    #[inline]
    pub fn may_sink(&mut self, load: Value) -> bool {
        let (func, node) = (&*self.func, self.func.node(load));
        let is_ours = self.state.demands[load.index()] == Demand::None
            && self.state.uses.count(load) == 1
            && node.block == func.node(self.inst).block;
        if !is_ours || node.get::<MemFlags>().is_volatile() {
            return false;
        }
        let passes = |other: Value| match func.node(other).op.effect() {
            Effect::Load | Effect::Traps => !(node.must_run() && func.node(other).must_run()),
            _ => !func.node(other).must_run(),
        };
        let start = func.blocks[node.block.index()].insts.list.range().start;
        let mut before = func.pool[start..self.position].iter().rev().take(MAX_DISTANCE);
        before.find(|&&other| other == load || !passes(other)) == Some(&load)
    }

    /// Notes that the instruction just emitted does this load, which is then no longer there.
    #[inline]
    pub fn sunk(&mut self, load: Value) {
        self.program.insts.last_mut().into_iter().for_each(|last| last.origin = load);
        self.func.nodes[load.index()].op = Opcode::Nop;
    }

    /// Whether a comparison is made once, by the instruction being lowered, and on every path.
    #[inline]
    pub fn is_own_condition(&mut self, value: Value) -> bool {
        let is_tested = self.func.node(self.inst).args[0] == value && self.is_absorbable(value);
        is_tested || value == self.inst
    }

    /// It saturates.
    pub fn use_count(&mut self, value: Value) -> u32 {
        self.state.uses.count(value).into()
    }

    pub fn is_unused(&mut self, value: Value) -> bool {
        self.state.demands[value.index()] == Demand::None
    }

    /// Notes that the instruction just emitted names a callee-saved register.
    pub fn with_every_register(&mut self, result: Reg) -> Reg {
        self.program.frame.every_register = true;
        result
    }
}
