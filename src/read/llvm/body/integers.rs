//! Arithmetic on integers of any width, and on vectors of them.
//!
//! Each method takes the width in `bits`. Operands have zeros above it, and so do results, unless
//! the method says otherwise. A vector of `i1` is a mask, which is widened to compute with.

use super::operations::numeric;
use super::{Body, Parts};
use crate::ir::{IntCC, Node, Opcode, Type, Value};
use crate::read::llvm::literals::low_mask;
use crate::read::llvm::operators::IntOp;
use std::cmp::Ordering;

impl Body<'_, '_> {
    /// How many bits the IR's type has above the width.
    #[inline]
    fn padding(&self, x: Value, bits: u32) -> u32 {
        self.b.type_of(x).lane_bits() - bits
    }

    /// A mask as lanes of 0 and 1. Anything else is left alone.
    #[inline]
    pub fn unmask(&mut self, x: Value) -> Value {
        let ty = self.b.type_of(x);
        if ty.is_mask() { self.b.uextend(numeric(ty), x) } else { x }
    }

    /// Clears what is above the width.
    #[inline]
    pub fn wrap(&mut self, x: Value, bits: u32) -> Value {
        let ty = self.b.type_of(x);
        if ty.lane_bits() == bits {
            x
        } else if bits == 1 && ty.is_vector() {
            self.b.ireduce(ty.as_mask(), x)
        } else {
            self.with_constant(Opcode::Band, x, low_mask(bits))
        }
    }

    /// Fills what is above the width with the sign.
    #[inline]
    pub fn signed(&mut self, x: Value, bits: u32) -> Value {
        let x = self.unmask(x);
        match self.padding(x, bits) {
            0 => x,
            _ if bits == 1 => self.b.ineg(x),
            padding => {
                let top = self.b.ishl(x, i64::from(padding));
                self.b.sshr(top, i64::from(padding))
            }
        }
    }

    /// Converts between the IR's own widths.
    #[inline]
    pub fn resize(&mut self, x: Value, to: Type, is_signed: bool) -> Value {
        match self.b.type_of(x).lane_bits().cmp(&to.lane_bits()) {
            Ordering::Equal => x,
            Ordering::Greater => self.b.ireduce(to, x),
            _ if is_signed => self.b.sextend(to, x),
            _ => self.b.uextend(to, x),
        }
    }

    /// The signed value of `x`, filling the type `to`.
    pub fn sign_extend(&mut self, x: Value, bits: u32, to: Type) -> Value {
        if self.padding(x, bits) == 0 || to.lane_bits() < bits {
            return self.resize(x, to, true);
        }
        let wide = self.resize(x, to, false);
        self.signed(wide, bits)
    }

    pub fn with_constant(&mut self, op: Opcode, x: Value, constant: u128) -> Value {
        let y = self.like(x, constant);
        self.uniform(op, &[x, y])
    }

    fn shift(&mut self, op: Opcode, x: Value, amount: u32) -> Value {
        if amount == 0 {
            return x;
        }
        let amount = self.b.iconst(Type::I32, amount.into());
        self.uniform(op, &[x, amount])
    }

    pub fn integer_op(&mut self, op: IntOp, bits: u32, x: Value, y: Value) -> Value {
        let opcode = match op {
            IntOp::And => return self.b.band(x, y),
            IntOp::Or => return self.b.bor(x, y),
            IntOp::Xor => return self.b.bxor(x, y),
            IntOp::Add => Opcode::Iadd,
            IntOp::Sub => Opcode::Isub,
            IntOp::Mul => Opcode::Imul,
            IntOp::Udiv => Opcode::UdivUnchecked,
            IntOp::Urem => Opcode::UremUnchecked,
            IntOp::Sdiv => Opcode::SdivUnchecked,
            IntOp::Srem => Opcode::SremUnchecked,
            IntOp::Shl => Opcode::Ishl,
            IntOp::Lshr => Opcode::Ushr,
            IntOp::Ashr => Opcode::Sshr,
        };
        let operands = match op {
            IntOp::Sdiv | IntOp::Srem => [self.signed(x, bits), self.signed(y, bits)],
            IntOp::Ashr => [self.signed(x, bits), self.unmask(y)],
            _ => [self.unmask(x), self.unmask(y)],
        };
        let result = self.uniform(opcode, &operands);
        let only_shrinks = matches!(op, IntOp::Udiv | IntOp::Urem | IntOp::Lshr) && bits > 1;
        if only_shrinks { result } else { self.wrap(result, bits) }
    }

    pub fn compare_integers(&mut self, cc: IntCC, bits: u32, x: Value, y: Value) -> Value {
        let [x, y] =
            [x, y].map(|v| if cc.is_signed() { self.at_top(v, bits) } else { self.unmask(v) });
        self.compare(cc, x, y)
    }

    /// Moves the value to the top of its IR type, where it compares and overflows as it should.
    fn at_top(&mut self, x: Value, bits: u32) -> Value {
        let x = self.unmask(x);
        self.shift(Opcode::Ishl, x, self.padding(x, bits))
    }

    fn take_top(&mut self, x: Value, bits: u32) -> Value {
        let low = self.shift(Opcode::Ushr, x, self.padding(x, bits));
        if bits == 1 { self.wrap(low, bits) } else { low }
    }

    /// A minimum, a maximum or an absolute value.
    pub fn ordering_op(&mut self, op: Opcode, bits: u32, values: &[Value]) -> Value {
        let tops: Parts = values.iter().map(|&x| self.at_top(x, bits)).collect();
        let result = self.uniform(op, &tops);
        self.take_top(result, bits)
    }

    /// Counts or reverses bits.
    pub fn bit_op(&mut self, op: Opcode, bits: u32, x: Value) -> Value {
        let x = self.unmask(x);
        let padding = self.padding(x, bits);
        let stop = op == Opcode::Ctz && padding > 0;
        let x = if stop { self.with_constant(Opcode::Bor, x, 1 << bits) } else { x };
        let result = self.uniform(op, &[x]);
        let result = match op {
            _ if padding == 0 => return result,
            Opcode::Clz => self.with_constant(Opcode::Isub, result, padding.into()),
            Opcode::Bitrev | Opcode::Bswap => return self.take_top(result, bits),
            _ => result,
        };
        if bits == 1 { self.wrap(result, bits) } else { result }
    }

    /// The high half of `high:low` shifted left, or the low half of it shifted right.
    pub fn funnel_shift(&mut self, is_left: bool, bits: u32, values: &[Value]) -> Value {
        let [high, low, amount] = [0, 1, 2].map(|index| self.unmask(values[index]));
        if high == low && self.padding(high, bits) == 0 {
            return self
                .uniform(if is_left { Opcode::Rotl } else { Opcode::Rotr }, &[high, amount]);
        }
        let amount = match bits.is_power_of_two() {
            true => self.with_constant(Opcode::Band, amount, (bits - 1).into()),
            false => self.with_constant(Opcode::UremUnchecked, amount, bits.into()),
        };
        // The other half moves by `bits - amount`, in two steps since that may be all the way.
        let most = self.like(amount, (bits - 1).into());
        let rest = self.b.isub(most, amount);
        let (high, low) = if is_left {
            let low = self.shift(Opcode::Ushr, low, 1);
            (self.b.ishl(high, amount), self.b.ushr(low, rest))
        } else {
            let high = self.shift(Opcode::Ishl, high, 1);
            (self.b.ishl(high, rest), self.b.ushr(low, amount))
        };
        let joined = self.b.bor(high, low);
        self.wrap(joined, bits)
    }

    /// The wrapped result of one of the IR's `_overflow` operations, and whether it overflowed.
    pub fn overflowing(&mut self, op: Opcode, bits: u32, x: Value, y: Value) -> (Value, Value) {
        let x = self.at_top(x, bits);
        let y = match op {
            Opcode::UmulOverflow => self.unmask(y),
            Opcode::SmulOverflow => self.signed(y, bits),
            _ => self.at_top(y, bits),
        };
        let (result, overflowed) = self.overflowing_in_full(op, x, y);
        (self.take_top(result, bits), overflowed)
    }

    fn overflowing_in_full(&mut self, op: Opcode, x: Value, y: Value) -> (Value, Value) {
        let ty = self.b.type_of(x);
        if !ty.is_vector() {
            let result = self.b.push(Node::new(op, ty, [x, y]));
            return (result, result.result(1));
        }
        let result = match op {
            Opcode::UaddOverflow | Opcode::SaddOverflow => self.b.iadd(x, y),
            Opcode::UsubOverflow | Opcode::SsubOverflow => self.b.isub(x, y),
            _ => self.b.imul(x, y),
        };
        let (cc, a, b) = match op {
            Opcode::UaddOverflow => (IntCC::Ult, result, x),
            Opcode::UsubOverflow => (IntCC::Ult, x, y),
            Opcode::UmulOverflow => (IntCC::Ne, self.b.umulhi(x, y), self.like(x, 0)),
            Opcode::SmulOverflow => (
                IntCC::Ne,
                self.b.smulhi(x, y),
                self.shift(Opcode::Sshr, result, ty.lane_bits() - 1),
            ),
            _ => {
                let other = if op == Opcode::SaddOverflow { result } else { x };
                let (first, second) = (self.b.bxor(x, result), self.b.bxor(y, other));
                (IntCC::Slt, self.b.band(first, second), self.like(x, 0))
            }
        };
        (result, self.compare(cc, a, b))
    }

    /// Addition or subtraction that stops at the type's ends. `op` is the one that overflows, and
    /// `on_lanes` the one that saturates, which the IR has for vectors alone.
    pub fn saturating(
        &mut self,
        op: Opcode,
        on_lanes: Opcode,
        bits: u32,
        values: &[Value],
    ) -> Value {
        let (x, y) = (self.at_top(values[0], bits), self.at_top(values[1], bits));
        let result = if self.b.type_of(x).is_vector() {
            self.uniform(on_lanes, &[x, y])
        } else {
            let (result, overflowed) = self.overflowing_in_full(op, x, y);
            let limit = match op {
                Opcode::UaddOverflow => self.like(x, u128::MAX),
                Opcode::UsubOverflow => self.like(x, 0),
                _ => self.signed_limit(x),
            };
            self.choose(overflowed, limit, result)
        };
        self.take_top(result, bits)
    }

    /// The end of the signed range that is on the side of `x`.
    fn signed_limit(&mut self, x: Value) -> Value {
        let top = self.b.type_of(x).lane_bits() - 1;
        let signs = self.shift(Opcode::Sshr, x, top);
        self.with_constant(Opcode::Bxor, signs, low_mask(top))
    }

    /// A left shift that stops at the type's ends. `back` is the right shift that undoes it.
    pub fn saturating_shift(&mut self, back: Opcode, bits: u32, x: Value, amount: Value) -> Value {
        let (x, amount) = (self.at_top(x, bits), self.unmask(amount));
        let shifted = self.b.ishl(x, amount);
        let undone = self.uniform(back, &[shifted, amount]);
        let fits = self.compare(IntCC::Eq, undone, x);
        let limit =
            if back == Opcode::Sshr { self.signed_limit(x) } else { self.like(x, u128::MAX) };
        let result = self.choose(fits, shifted, limit);
        self.take_top(result, bits)
    }

    /// -1, 0 or 1, filling the type `to`. `below` is the condition that gives -1.
    pub fn three_way(&mut self, below: IntCC, bits: u32, values: &[Value], to: Type) -> Value {
        let [less, greater] = [below, below.swapped()].map(|cc| {
            let holds = self.compare_integers(cc, bits, values[0], values[1]);
            self.resize(holds, to, false)
        });
        self.b.isub(greater, less)
    }

    /// Converts a float, stopping at the ends of an integer of `bits` bits that `to` holds.
    pub fn saturating_cast(&mut self, is_signed: bool, x: Value, to: Type, bits: u32) -> Value {
        let to = numeric(to);
        let mut result = match is_signed {
            true => self.b.fcvt_to_sint_sat(to, x),
            false => self.b.fcvt_to_uint_sat(to, x),
        };
        if to.lane_bits() > bits && is_signed {
            result = self.with_constant(Opcode::Smin, result, low_mask(bits - 1));
            result = self.with_constant(Opcode::Smax, result, !low_mask(bits - 1));
        } else if to.lane_bits() > bits {
            result = self.with_constant(Opcode::Umin, result, low_mask(bits));
        }
        self.wrap(result, bits)
    }
}
