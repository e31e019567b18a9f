//! Statements that change the code, the frame or a register, but compute nothing.

use super::Generator;
use eyot::ir::{Callable, MemFlags, Signature, Type, Value};

impl Generator<'_> {
    pub fn marker(&mut self) {
        let address = match self.rng.u8(..if self.platform.is_gpu { 3 } else { 13 }) {
            0 => return self.b.nop(),
            1 => return self.b.fence(),
            2 => return self.b.sequence_point(),
            3 => self.b.get_frame_pointer(),
            4 => self.b.get_stack_pointer(),
            5 => self.b.get_return_address(),
            6 => return self.allocate(),
            7..=9 if self.platform.has_pinned_register => return self.pin(),
            _ => return self.site(),
        };
        let is_not_null = self.b.bmask(Type::I8, address);
        self.observe(is_not_null);
    }

    /// Values that fit a stack map's locations.
    pub fn recorded(&mut self) -> Vec<Value> {
        let mut types: Vec<_> = (0..self.rng.usize(..12)).map(|_| self.ty()).collect();
        types.retain(|ty| ty.bits() <= 64);
        self.leaves(&types)
    }

    fn site(&mut self) {
        let (values, shadow) = (self.recorded(), self.pick(&[0, 0, 4, 16]));
        if self.rng.bool() {
            return self.b.stackmap(self.rng.u64(..), shadow, &values);
        }
        let idle = Callable::Address(self.b.signature(Signature::new(&[], &[])), 0);
        self.b.patchpoint(self.rng.u64(..), shadow, idle, &[], &values);
    }

    /// Keeps a value in memory from `stack_alloc` while other code runs.
    fn allocate(&mut self) {
        let (value, mark) = (self.leaf(Type::I64), self.b.stack_save());
        let (size, align) = (self.pick(&[8, 100, 5000]), self.pick(&[8, 64]));
        let size = self.b.iconst(Type::I64, size);
        let address = self.b.stack_alloc(size, align);
        self.b.store(MemFlags::trusted(), value, address, 0);
        self.call();
        let kept = self.b.load(Type::I64, MemFlags::trusted(), address, 0);
        self.b.stack_restore(mark);
        self.observe(kept);
    }

    /// Keeps a value in the pinned register while other code runs, which may set it too.
    fn pin(&mut self) {
        let value = self.expression(Type::I64, 1);
        self.b.set_pinned_reg(value);
        self.call();
        self.statements(2);
        let kept = self.b.get_pinned_reg();
        self.keep(kept);
    }
}
