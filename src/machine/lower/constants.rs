//! Constants as pseudo-instructions.

use crate::Fold;
use crate::ir::Type;
use crate::machine::{Backend, Lower, Reg, op};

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

    /// Gives the place of the first, for `Emitter::aligned_constant`.
    #[cfg(feature = "x86_64")]
    pub fn add_to_table(&mut self, words: impl Iterator<Item = u64>) -> i32 {
        let first = self.program.tabled.len();
        self.program.tabled.extend(words);
        first as i32
    }

    #[inline]
    pub fn constant_cost(&mut self, value: i64) -> i64 {
        let inst = op::constant(0, value as i32, (value >> 32) as i32);
        T::cost(self.target, self.options, &inst) as i64
    }

    pub fn has_constant_pools(&mut self) -> bool {
        self.options.constant_pools
    }

    #[inline]
    pub fn hoists_constants(&mut self) -> bool {
        self.options.runs(Fold::Constants)
    }
}
