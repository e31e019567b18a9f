//! The Rust side of `isle/prelude.isle` and `isle/vectors.isle`, which folding and every target share.

pub(crate) use crate::ir::{
    AtomicOp, FloatCC, FuncRef, Global, IntCC, Lanes, MemFlags, Node, Opcode, StackSlot, TrapCode,
    Type, Value,
};

pub(crate) const I8: Type = Type::I8;
pub(crate) const I16: Type = Type::I16;
pub(crate) const I32: Type = Type::I32;
pub(crate) const I64: Type = Type::I64;
pub(crate) const I128: Type = Type::I128;
pub(crate) const F16: Type = Type::F16;
pub(crate) const F32: Type = Type::F32;
pub(crate) const F64: Type = Type::F64;
pub(crate) const F128: Type = Type::F128;
pub(crate) const I8X16: Type = Type::I8X16;
pub(crate) const I16X8: Type = Type::I16X8;
pub(crate) const I32X4: Type = Type::I32X4;
pub(crate) const I64X2: Type = Type::I64X2;
pub(crate) const F32X4: Type = Type::F32X4;
pub(crate) const F64X2: Type = Type::F64X2;
pub(crate) const INTEGER_OVERFLOW: TrapCode = TrapCode::INTEGER_OVERFLOW;
pub(crate) const DIVISION_BY_ZERO: TrapCode = TrapCode::INTEGER_DIVISION_BY_ZERO;
pub(crate) const BAD_CONVERSION: TrapCode = TrapCode::BAD_CONVERSION_TO_INTEGER;

/// What the lanes of a type are.
#[derive(Clone, Copy)]
pub(crate) enum Holds {
    Scalar,
    Ints,
    Floats,
    Truths,
}

/// The external terms of the prelude. Its ISLE declarations say what each means.
pub(crate) trait Prelude {
    fn func(&self) -> &crate::ir::Function;

    #[inline]
    fn node(&mut self, value: Value) -> (Opcode, Type, Value, Value, Value) {
        let Node { op, ty, args: [a, b, c], .. } = *self.func().node(value);
        (op, ty, a, b, c)
    }

    #[inline]
    fn intrinsic_call(&mut self, value: Value) -> (u32, Value, Value, Value, Value, i64, i64) {
        let (func, node) = (self.func(), self.func().node(value));
        let family = func.intrinsic(node).map_or(u32::MAX, |row| row.family.into());
        let [a, b, c, d] =
            std::array::from_fn(|nth| func.listed(node).get(nth).copied().unwrap_or_default());
        let [first, second] = std::array::from_fn(|nth| func.literals(node).nth(nth).unwrap_or(0));
        (family, a, b, c, d, first, second)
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

    #[inline]
    fn lane_type(&mut self, ty: Type) -> Type {
        ty.lane()
    }

    #[inline]
    fn lane_count(&mut self, ty: Type) -> u32 {
        ty.lanes()
    }

    #[inline]
    fn lane_bits(&mut self, ty: Type) -> i64 {
        ty.lane_bits().into()
    }

    #[inline]
    fn holds(&mut self, ty: Type) -> Holds {
        match ty.lane().is_float() {
            _ if !ty.is_vector() => Holds::Scalar,
            _ if ty.is_mask() => Holds::Truths,
            true => Holds::Floats,
            false => Holds::Ints,
        }
    }

    #[inline]
    fn is_vector(&mut self, ty: Type) -> bool {
        ty.is_vector()
    }

    #[inline]
    fn is_scalable(&mut self, ty: Type) -> bool {
        ty.is_scalable()
    }

    #[inline]
    fn is_vector_work(&mut self, value: Value) -> bool {
        self.func().is_vector_work(self.func().node(value))
    }

    fn uniform(&mut self, value: Value) -> Option<i64> {
        let (func, node) = (self.func(), self.func().node(value));
        let lane = match node.op {
            // A half is never itself fused.
            Opcode::Fused if node.args[0] == node.args[1] => return self.uniform(node.args[0]),
            _ if !node.ty.lane().is_int() || node.ty.lane_bits() > 64 => return None,
            Opcode::Splat if func.node(node.args[0]).op == Opcode::Iconst => {
                func.node(node.args[0]).get()
            }
            Opcode::Vconst => {
                let (first, rest) = func.lanes(node.get()).split_first()?;
                rest.iter().all(|lane| lane == first).then_some(*first as i64)?
            }
            _ => return None,
        };
        Some(if node.ty.is_mask() {
            -i64::from(lane != 0)
        } else {
            node.ty.lane().sign_extend(lane)
        })
    }

    fn lane_at(&mut self, lanes: Lanes, index: u32) -> i64 {
        self.func().lanes(lanes).get(index as usize).map_or(0, |&lane| lane as i64)
    }

    fn constant_bits(&mut self, ty: Type, lanes: Lanes) -> u128 {
        side_by_side(ty, self.func().lanes(lanes).iter().copied())
    }
}

/// The bits of a vector of up to 128, given its lanes.
pub(crate) fn side_by_side(ty: Type, lanes: impl DoubleEndedIterator<Item = u128>) -> u128 {
    lanes.rfold(0, |high, lane| high.unbounded_shl(ty.lane_bits()) | lane)
}
