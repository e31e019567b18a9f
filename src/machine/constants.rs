//! The Rust side of `isle/folds/constants.isle`.

use super::{Backend, Lower, Reg, op};
use crate::Fold;
use crate::ir::{Block, Type};

/// How many registers one loop's constants may take.
const MAX_HOISTED: usize = 6;

impl<T: Backend> Lower<'_, T> {
    #[inline]
    pub fn build_constant(&mut self, value: i64) -> Reg {
        let def = self.temporary();
        self.push(op::constant(def.0, value as i32, (value >> 32) as i32));
        def
    }

    pub fn build_float_constant(&mut self, ty: Type, bits: u64) -> Reg {
        let def = self.temporary();
        self.push(op::float_constant(def.0, ty == Type::F64, bits as i32, (bits >> 32) as i32));
        def
    }

    #[inline]
    pub fn in_tight_loop(&mut self) -> bool {
        self.preheader.is_some()
    }

    pub fn before_loop(&mut self, built: Reg) -> Reg {
        let (Some(preheader), Some(&last)) = (self.preheader, self.program.insts.last()) else {
            return built;
        };
        let hoisted = self.state.hoisted.entry(preheader).or_default();
        let equal = hoisted
            .iter()
            .find(|other| other.op == last.inst.op && other.args[1..] == last.inst.args[1..]);
        let reg = match equal {
            Some(equal) => Reg(equal.args[0]),
            None if hoisted.len() == MAX_HOISTED => return built,
            None => {
                hoisted.push(last.inst);
                built
            }
        };
        self.program.insts.pop();
        self.report.count(Fold::LoopMotion);
        reg
    }

    /// Emits the constants that wait for `block`. Its loop comes later, so has been lowered.
    pub(super) fn build_hoisted(&mut self, block: Block) {
        for inst in self.state.hoisted.remove(&block).into_iter().flatten() {
            self.push(inst);
        }
    }
}
