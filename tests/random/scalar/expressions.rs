//! Trees of instructions. Leaves repeat and constants are related, so that rules match.

use super::{Generator, INTEGERS, as_int};
use eyot::ir::{Builder as B, FloatCC, IntCC, Scalar, Type, Value};

type Unary = fn(&mut B, Value) -> Value;
type Binary = fn(&mut B, Value, Value) -> Value;
type Convert = fn(&mut B, Type, Value) -> Value;
type Overflow = fn(&mut B, Value, Value) -> (Value, Value);
type Carry = fn(&mut B, Value, Value, Value) -> (Value, Value);

const ARITHMETIC: &[Binary] = &[B::iadd, B::iadd, B::isub, B::isub, B::imul];
const BITWISE: &[Binary] = &[B::band, B::band, B::bor, B::bxor];
const ORDERED: &[Binary] = &[B::smin, B::smax, B::umin, B::umax, B::umulhi, B::smulhi];
const SHIFTS: &[Binary] = &[B::ishl, B::ushr, B::sshr, B::ishl, B::ushr, B::rotl, B::rotr];
const COUNTS: &[Unary] = &[B::iabs, B::clz, B::cls, B::ctz, B::popcnt, B::bitrev];
const DIVISIONS: &[Binary] = &[B::udiv, B::sdiv, B::urem, B::srem];
const UNCHECKED: &[Binary] =
    &[B::udiv_unchecked, B::sdiv_unchecked, B::urem_unchecked, B::srem_unchecked];
const OVERFLOWS: &[Overflow] = &[
    B::uadd_overflow,
    B::sadd_overflow,
    B::usub_overflow,
    B::ssub_overflow,
    B::umul_overflow,
    B::smul_overflow,
];
const CARRIES: &[Carry] =
    &[B::uadd_overflow_cin, B::sadd_overflow_cin, B::usub_overflow_bin, B::ssub_overflow_bin];
const FLOAT_UNARY: &[Unary] = &[B::sqrt, B::ceil, B::floor, B::trunc, B::nearest, B::round];
const FLOAT_BINARY: &[Binary] = &[B::fadd, B::fsub, B::fmul, B::fdiv, B::fmin, B::fmax];
/// Saturating, trapping and unchecked; unsigned first.
const TO_INTEGER: [[Convert; 3]; 2] = [
    [B::fcvt_to_uint_sat, B::fcvt_to_uint, B::fcvt_to_uint_unchecked],
    [B::fcvt_to_sint_sat, B::fcvt_to_sint, B::fcvt_to_sint_unchecked],
];

const INT_CONDITIONS: &[IntCC] = {
    use IntCC::*;
    &[Eq, Ne, Eq, Ne, Slt, Sge, Sgt, Sle, Ult, Uge, Ugt, Ule]
};
const FLOAT_CONDITIONS: &[FloatCC] = {
    use FloatCC::*;
    &[Ord, Uno, Eq, Ne, One, Ueq, Lt, Uge, Le, Ugt, Gt, Ule, Ge, Ult]
};

impl Generator<'_> {
    fn literal(&mut self, value: Scalar) -> Value {
        let (ty, bits) = (value.ty(), value.bits());
        let value = match ty {
            Type::F32 => self.b.f32const(f32::from_bits(bits as u32)),
            Type::F64 => self.b.f64const(f64::from_bits(bits as u64)),
            Type::F16 | Type::F128 => {
                let bits = self.literal(Scalar::from_bits(as_int(ty), bits));
                self.b.bitcast(ty, bits)
            }
            Type::I128 => {
                let low = self.b.iconst(Type::I64, bits as i64);
                if i64::try_from(value.signed()).is_ok() && self.chance(70) {
                    return self.b.sextend(ty, low);
                }
                let high = self.b.iconst(Type::I64, (bits >> 64) as i64);
                self.b.iconcat(low, high)
            }
            _ => self.b.iconst(ty, bits as i64),
        };
        self.exact.insert(value);
        value
    }

    fn constant(&mut self, ty: Type) -> Value {
        let value = self.constants.next(ty, self.rng);
        self.literal(value)
    }

    fn float_literal(&mut self, ty: Type, value: f64) -> Value {
        let near = self.literal(if ty == Type::F32 { (value as f32).into() } else { value.into() });
        match ty {
            Type::F16 => self.b.fdemote(ty, near),
            Type::F128 => self.b.fpromote(ty, near),
            _ => near,
        }
    }

    /// A constant, or a value in scope: most often a recent one.
    pub fn leaf(&mut self, ty: Type) -> Value {
        if self.chance(20) || self.scope.is_empty() {
            return self.constant(ty);
        }
        if let Some(param) = self.chance(3).then(|| self.reloaded_param(ty)).flatten() {
            return param;
        }
        let reach = self.pick(&[1, 2, 3, usize::MAX]);
        let fitting = self.scope.iter().rev().filter(|&&value| self.b.type_of(value) == ty);
        let fitting: Vec<_> = fitting.take(reach).copied().collect();
        self.rng.choice(fitting).unwrap_or_else(|| {
            let other = self.scope[self.rng.usize(..self.scope.len())];
            self.convert(other, ty)
        })
    }

    pub fn leaves(&mut self, types: &[Type]) -> Vec<Value> {
        types.iter().map(|&ty| self.leaf(ty)).collect()
    }

    /// Replaces a NaN whose bits might differ between machines.
    pub fn settle(&mut self, x: Value) -> Value {
        let ty = self.b.type_of(x);
        if ty.is_int() || self.exact.contains(&x) {
            return x;
        }
        let (is_nan, stand_in) = (self.b.fcmp(FloatCC::Uno, x, x), self.float_literal(ty, 77.25));
        self.b.select(is_nan, stand_in, x)
    }

    pub fn expression(&mut self, ty: Type, depth: u32) -> Value {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        let value = match self.rng.u8(..20) {
            0..=2 => {
                let from = if self.chance(70) { self.pick(&INTEGERS) } else { self.ty() };
                let x = self.expression(from, depth);
                self.convert(x, ty)
            }
            3 | 4 => self.selection(ty, depth),
            5 => self.load(ty).unwrap_or_else(|| self.leaf(ty)),
            _ if ty.is_float() => self.float(ty, depth),
            _ => self.integer(ty, depth),
        };
        if self.chance(15) {
            self.scope.push(value);
        }
        value
    }

    /// Two operands, of which one is often a constant or a leaf.
    fn operands(&mut self, ty: Type, depth: u32) -> (Value, Value) {
        let x = self.expression(ty, depth);
        let y = match self.rng.u8(..20) {
            0 => x,
            1..=8 => self.constant(ty),
            9..=13 => self.leaf(ty),
            _ => self.expression(ty, depth),
        };
        if self.chance(25) { (y, x) } else { (x, y) }
    }

    fn unary(&mut self, ops: &[Unary], x: Value) -> Value {
        self.pick(ops)(&mut self.b, x)
    }

    fn binary(&mut self, ops: &[Binary], (x, y): (Value, Value)) -> Value {
        self.pick(ops)(&mut self.b, x, y)
    }

    fn compare(&mut self, (x, y): (Value, Value)) -> Value {
        let (int, float) = (self.pick(INT_CONDITIONS), self.pick(FLOAT_CONDITIONS));
        if self.b.type_of(x).is_int() { self.b.icmp(int, x, y) } else { self.b.fcmp(float, x, y) }
    }

    /// An integer of any type that is fairly often zero.
    pub fn condition(&mut self, depth: u32) -> Value {
        let (ty, int, depth) = (self.ty(), self.int_type(), depth.saturating_sub(1));
        match self.rng.u8(..12) {
            0 => self.expression(int, depth + 1),
            1 => {
                let (x, bit) = (self.expression(int, depth), 1 << self.rng.u32(..int.bits()));
                let mask = self.literal(Scalar::from_bits(int, bit));
                self.b.band(x, mask)
            }
            2 => {
                let pair = (self.condition(depth), self.condition(depth.min(1)));
                let pair = (self.convert(pair.0, int), self.convert(pair.1, int));
                self.binary(BITWISE, pair)
            }
            3 | 4 => {
                let inner = self.condition(depth);
                let inner = self.convert(inner, int);
                let bound = Scalar::from_bits(int, self.pick(&[0, 0, 0, 1, u128::MAX]));
                let bound = self.literal(bound);
                self.compare((inner, bound))
            }
            5 => self.overflow(int, depth).1,
            _ => {
                let pair = self.operands(ty, depth);
                self.compare(pair)
            }
        }
    }

    fn selection(&mut self, ty: Type, depth: u32) -> Value {
        let (x, y) = self.operands(ty, depth);
        let condition = if self.chance(30) { self.compare((x, y)) } else { self.condition(depth) };
        let (x, y) = if self.chance(50) { (x, y) } else { (y, x) };
        match self.chance(85) {
            true => self.b.select(condition, x, y),
            false => self.b.select_spectre_guard(condition, x, y),
        }
    }

    fn integer(&mut self, ty: Type, depth: u32) -> Value {
        let family = match self.rng.u8(..32) {
            0..=5 => ARITHMETIC,
            6..=10 => BITWISE,
            11 | 12 => ORDERED,
            13..=17 => {
                let x = self.expression(ty, depth);
                return self.shift(x, depth);
            }
            18..=21 => return self.one_operand(ty, depth),
            22 | 23 => return self.division(ty, depth),
            24 => return self.overflow(ty, depth).0,
            25 | 26 => {
                let condition = self.condition(depth);
                let masked = self.chance(30);
                return if masked {
                    self.b.bmask(ty, condition)
                } else {
                    self.convert(condition, ty)
                };
            }
            _ => return self.idiom(ty, depth),
        };
        let (x, y) = self.operands(ty, depth);
        let value = self.binary(family, (x, y));
        if self.chance(65) {
            return value;
        }
        // A second step in the same family, on a constant or on an operand of the first.
        let related = if self.chance(50) { self.constant(ty) } else { self.pick(&[x, y]) };
        let pair = self.pick(&[(value, related), (related, value)]);
        self.binary(family, pair)
    }

    fn one_operand(&mut self, ty: Type, depth: u32) -> Value {
        let x = self.expression(ty, depth);
        match self.rng.u8(..8) {
            0..=3 => self.unary(&[B::ineg, B::bnot], x),
            4 if ty != Type::I8 => self.b.bswap(x),
            _ => self.unary(COUNTS, x),
        }
    }

    fn shift(&mut self, x: Value, depth: u32) -> Value {
        let (width, ty) = (self.b.type_of(x).bits(), self.int_type());
        let amount = if self.chance(65) {
            let amount = self.constants.amount(width, self.rng);
            self.literal(Scalar::from_bits(ty, amount as u128))
        } else {
            let (amount, mask) = (self.expression(ty, depth), self.pick(&[7, 15, 31, 63, 127]));
            if self.chance(40) { self.b.band(amount, mask) } else { amount }
        };
        self.binary(SHIFTS, (x, amount))
    }

    /// Shapes that one machine instruction often covers, and near misses of them.
    fn idiom(&mut self, ty: Type, depth: u32) -> Value {
        let (x, y) = self.operands(ty, depth);
        let (family, pair) = match self.rng.u8(..10) {
            0 | 1 => {
                let inner = self.shift(x, 0);
                return self.shift(inner, 0);
            }
            2 => (BITWISE, (self.shift(x, 0), self.shift(x, 0))),
            3 => (BITWISE, (self.shift(x, 0), self.constant(ty))),
            4 => (BITWISE, (x, self.b.bnot(y))),
            5 => {
                let one = self.literal(Scalar::from_bits(ty, 1));
                let bit = self.b.ishl(one, y);
                (BITWISE, (x, if self.chance(30) { self.b.bnot(bit) } else { bit }))
            }
            6 => (ARITHMETIC, (self.leaf(ty), self.b.imul(x, y))),
            7 => {
                let narrow = self.pick(&INTEGERS[..4]);
                let [x, y] = [x, y].map(|value| {
                    let value = self.convert(value, narrow);
                    self.convert(value, ty)
                });
                (ARITHMETIC, (x, if self.chance(40) { self.shift(y, 0) } else { y }))
            }
            8 => (ARITHMETIC, (x, self.shift(y, 0))),
            _ => {
                let mask = self.expression(ty, depth);
                return self.b.bitselect(mask, x, y);
            }
        };
        self.binary(family, pair)
    }

    /// Whether dividing or converting a `ty` is a call, and the function can make none.
    fn needs_library(&self, ty: Type) -> bool {
        self.platform.is_gpu && ty == Type::I128
    }

    fn division(&mut self, ty: Type, depth: u32) -> Value {
        let (x, y) = self.operands(ty, depth);
        if self.needs_library(ty) {
            return x;
        } else if self.may_trap && self.chance(60) {
            return self.binary(DIVISIONS, (x, y));
        }
        // Only 0 and -1 can trap.
        let constant = self.constants.next(ty, self.rng);
        let y = if !matches!(constant.signed(), -1 | 0) && self.chance(60) {
            self.literal(constant)
        } else {
            let even = self.b.band(y, -2);
            self.b.bor(even, 2)
        };
        let family = self.pick(&[DIVISIONS, DIVISIONS, UNCHECKED]);
        self.binary(family, (x, y))
    }

    fn overflow(&mut self, ty: Type, depth: u32) -> (Value, Value) {
        let (x, y) = self.operands(ty, depth);
        let (value, flag) = if self.chance(60) {
            self.pick(OVERFLOWS)(&mut self.b, x, y)
        } else {
            let carry = self.leaf(Type::I8);
            self.pick(CARRIES)(&mut self.b, x, y, carry)
        };
        if self.chance(50) {
            self.scope.extend([value, flag]);
            self.observe(flag);
        }
        if self.may_trap && self.chance(40) {
            let code = self.trap_code();
            return (self.b.uadd_overflow_trap(x, y, code), flag);
        }
        (value, flag)
    }

    fn float(&mut self, ty: Type, depth: u32) -> Value {
        let (x, y) = self.operands(ty, depth);
        match self.rng.u8(..16) {
            0..=4 => self.binary(FLOAT_BINARY, (x, y)),
            5 => {
                // What these make of a signalling NaN varies, and a sum is never one.
                let quiet = (self.b.fadd(x, x), self.b.fadd(y, y));
                self.binary(&[B::fmin_num, B::fmax_num], quiet)
            }
            6..=8 => self.unary(FLOAT_UNARY, x),
            9 | 10 => {
                let value = self.unary(&[B::fneg, B::fabs], x);
                self.exact.extend(self.exact.contains(&x).then_some(value));
                value
            }
            11 | 12 => {
                let operands = [x, y, self.leaf(ty)];
                let [x, y, z] = operands.map(|v| if self.chance(30) { self.b.fneg(v) } else { v });
                self.b.fma(x, y, z)
            }
            13 => {
                let sign = self.settle(y);
                self.b.fcopysign(x, sign)
            }
            _ => {
                let [x, y, mask] = [x, y, self.leaf(ty)].map(|value| self.settle(value));
                let value = match self.rng.u8(..5) {
                    0 => self.b.bnot(x),
                    1 => self.b.bitselect(mask, x, y),
                    _ => self.binary(BITWISE, (x, y)),
                };
                self.exact.insert(value);
                value
            }
        }
    }

    /// Any of the ways from one type to another.
    fn convert(&mut self, x: Value, to: Type) -> Value {
        let from = self.b.type_of(x);
        let ways: &[Convert] = match (from.is_int(), to.is_int()) {
            _ if from == to => return x,
            _ if from.bits() == to.bits() && self.chance(50) => {
                let x = self.settle(x);
                let value = self.b.bitcast(to, x);
                self.exact.insert(value);
                return value;
            }
            (true, true) if from.bits() == 2 * to.bits() && self.chance(25) => {
                let (low, high) = self.b.isplit(x);
                return self.pick(&[low, high]);
            }
            (true, true) if 2 * from.bits() == to.bits() && self.chance(15) => {
                let high = self.leaf_without_conversion(x);
                return self.b.iconcat(x, high);
            }
            (true, true) if from.bits() > to.bits() => &[B::ireduce],
            (true, true) => &[B::uextend, B::sextend],
            _ if self.needs_library(from) || self.needs_library(to) => {
                let word = self.convert(x, Type::I64);
                return self.convert(word, to);
            }
            (true, false) => &[B::fcvt_from_uint, B::fcvt_from_sint],
            (false, true) => return self.truncate(x, to),
            (false, false) if from.bits() > to.bits() => return self.b.fdemote(to, x),
            (false, false) => return self.b.fpromote(to, x),
        };
        self.pick(ways)(&mut self.b, to, x)
    }

    /// A leaf of the type of `x`. Having `x` in scope ends the search for one.
    fn leaf_without_conversion(&mut self, x: Value) -> Value {
        self.scope.push(x);
        self.leaf(self.b.type_of(x))
    }

    fn truncate(&mut self, x: Value, to: Type) -> Value {
        let signed = self.chance(50);
        let [saturating, trapping, unchecked] = TO_INTEGER[usize::from(signed)];
        if self.may_trap && self.chance(50) {
            return trapping(&mut self.b, to, x);
        } else if self.chance(60) {
            return saturating(&mut self.b, to, x);
        }
        let (from, size) = (self.b.type_of(x), self.b.fabs(x));
        let bound = (1u128 << (to.bits() - 1)) as f64 * if signed { 1.0 } else { 2.0 };
        let (bound, other) = (self.float_literal(from, bound), self.float_literal(from, -0.75));
        let fits = self.b.fcmp(FloatCC::Lt, size, bound);
        let x = self.b.select(fits, if signed { x } else { size }, other);
        self.pick(&[trapping, unchecked])(&mut self.b, to, x)
    }
}
