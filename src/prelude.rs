//! The Rust side of `isle/prelude.isle`, which folding and every target share.

pub(crate) use crate::ir::{
    AtomicOp, FloatCC, FuncRef, Global, IntCC, MemFlags, Node, Opcode, StackSlot, TrapCode, Type,
    Value,
};

pub(crate) const I8: Type = Type::I8;
pub(crate) const I16: Type = Type::I16;
pub(crate) const I32: Type = Type::I32;
pub(crate) const I64: Type = Type::I64;
pub(crate) const I128: Type = Type::I128;
pub(crate) const F32: Type = Type::F32;
pub(crate) const F64: Type = Type::F64;
pub(crate) const INTEGER_OVERFLOW: TrapCode = TrapCode::INTEGER_OVERFLOW;
pub(crate) const DIVISION_BY_ZERO: TrapCode = TrapCode::INTEGER_DIVISION_BY_ZERO;
pub(crate) const BAD_CONVERSION: TrapCode = TrapCode::BAD_CONVERSION_TO_INTEGER;

/// The external terms of the prelude. Its ISLE declarations say what each means.
pub(crate) trait Prelude {
    fn func(&self) -> &crate::ir::Function;

    #[inline]
    fn node(&mut self, value: Value) -> (Opcode, Type, Value, Value, Value) {
        let Node { op, ty, args: [a, b, c], .. } = *self.func().node(value);
        (op, ty, a, b, c)
    }

    #[inline]
    fn type_of(&mut self, value: Value) -> Type {
        self.func().ty(value)
    }

    #[inline]
    fn bits(&mut self, ty: Type) -> i64 {
        ty.bits().into()
    }

    #[inline]
    fn is_narrow(&mut self, ty: Type) -> bool {
        ty.bits() < 32
    }

    #[inline]
    fn is_float(&mut self, ty: Type) -> bool {
        ty.is_float()
    }

    #[inline]
    fn unsigned(&mut self, ty: Type, value: i64) -> u64 {
        ty.zero_extend(value)
    }

    #[inline]
    fn amount(&mut self, ty: Type, amount: i64) -> i64 {
        amount & i64::from(ty.bits() - 1)
    }

    #[inline]
    fn low_mask(&mut self, bits: i64) -> i64 {
        1i64.unbounded_shl(bits as u32).wrapping_sub(1)
    }

    #[inline]
    fn log2(&mut self, ty: Type, value: i64) -> Option<i64> {
        let value = ty.zero_extend(value);
        value.is_power_of_two().then(|| value.ilog2().into())
    }

    #[inline]
    fn width(&mut self, ty: Type, value: i64) -> i64 {
        (64 - ty.zero_extend(value).leading_zeros()).into()
    }

    #[inline]
    fn access_bytes(&mut self, access: Value) -> i64 {
        let node = self.func().node(access);
        node.op.access_bytes(self.func().controlling_type(node)).into()
    }

    #[inline]
    fn is_big_endian(&mut self, flags: MemFlags) -> bool {
        flags.is_big_endian()
    }

    #[inline]
    fn inverse(&mut self, cc: &IntCC) -> IntCC {
        cc.inverse()
    }

    #[inline]
    fn float_inverse(&mut self, cc: &FloatCC) -> FloatCC {
        cc.inverse()
    }

    #[inline]
    fn swapped(&mut self, cc: &IntCC) -> IntCC {
        cc.swapped()
    }

    #[inline]
    fn is_signed(&mut self, cc: &IntCC) -> bool {
        cc.is_signed()
    }
}
