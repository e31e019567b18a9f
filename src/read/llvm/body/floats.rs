//! Arithmetic on floats, and the functions of the C library that do what no instruction does.

use super::memory::PLAIN;
use super::{Body, Parts};
use crate::Result;
use crate::ir::{IntCC, Opcode, Type, Value};
use crate::read::llvm::literals::{self, low_mask};
use crate::read::llvm::operators::FloatOp;
use crate::read::llvm::types::Format;
use smallvec::smallvec;

impl Body<'_, '_> {
    pub fn float_op(&mut self, op: FloatOp, x: Value, y: Value) -> Result<Value> {
        Ok(match op {
            FloatOp::Add => self.b.fadd(x, y),
            FloatOp::Sub => self.b.fsub(x, y),
            FloatOp::Mul => self.b.fmul(x, y),
            FloatOp::Div => self.b.fdiv(x, y),
            FloatOp::Rem => self.math_call("fmod", &[x, y])?,
        })
    }

    /// Calls the C library's `name` for the type of the first value, lane by lane.
    pub fn math_call(&mut self, name: &'static str, values: &[Value]) -> Result<Value> {
        let ty = self.b.type_of(values[0]);
        let results = self.each_lane(name, values, &[ty], |this, values| {
            let values: Parts = values.iter().map(|&x| this.widen_half(x)).collect();
            let result = this.math(name, &values, Some(this.b.type_of(values[0])));
            Ok(smallvec![this.narrow_to(ty.lane(), result)])
        });
        Ok(results?[0])
    }

    /// Calls the variant of `name` that suits the first argument.
    fn math(&mut self, name: &'static str, args: &[Value], result: Option<Type>) -> Value {
        if self.b.func.is_kernel()
            && let Some(value) = self.kernel_math(name, args)
        {
            return value;
        }
        let suffix = match (name, self.b.type_of(args[0])) {
            ("__powi", Type::F32) => "sf2",
            ("__powi", Type::F64) => "df2",
            ("__powi", _) => "tf2",
            (_, Type::F32) => "f",
            (_, Type::F64) => "",
            _ => "l",
        };
        self.library_call(name, suffix, args, result)
    }

    /// The C library has nothing for `half`.
    fn widen_half(&mut self, x: Value) -> Value {
        if self.b.type_of(x) == Type::F16 { self.b.fpromote(Type::F32, x) } else { x }
    }

    fn narrow_to(&mut self, ty: Type, x: Value) -> Value {
        if self.b.type_of(x) == ty { x } else { self.b.fdemote(ty, x) }
    }

    /// `frexp` or `modf`, which give their second result, of type `second`, through a pointer.
    pub fn split_float(&mut self, name: &'static str, x: Value, second: Type) -> Result<Parts> {
        let (ty, slot) = (self.b.type_of(x), self.b.stack_slot(16, 16));
        self.each_lane(name, &[x], &[ty, second], |this, values| {
            let (x, place) = (this.widen_half(values[0]), this.b.stack_addr(slot, 0));
            let wide = this.b.type_of(x);
            let first = this.math(name, &[x, place], Some(wide));
            let stored = if second.lane().is_float() { wide } else { Type::I32 };
            let other = this.b.load(stored, PLAIN, place, 0);
            let other = match stored {
                Type::I32 => this.resize(other, second.lane(), true),
                _ => this.narrow_to(second.lane(), other),
            };
            Ok(smallvec![this.narrow_to(ty.lane(), first), other])
        })
    }

    /// An exponent as C's `int`. One that is too large to fit has the effect of the largest.
    pub fn exponent(&mut self, x: Value, bits: u32) -> Value {
        let mut x = self.signed(x, bits);
        if bits > 32 {
            x = self.with_constant(Opcode::Smin, x, low_mask(31));
            x = self.with_constant(Opcode::Smax, x, !low_mask(31));
        }
        self.resize(x, self.b.type_of(x).with_lane(Type::I32), true)
    }

    /// `x` to a constant power, by squaring.
    pub fn power(&mut self, format: Format, mut x: Value, exponent: i32) -> Value {
        let (mut product, mut rest) = (None, exponent.unsigned_abs());
        while rest > 0 {
            if rest & 1 == 1 {
                product = Some(product.map_or(x, |product| self.b.fmul(product, x)));
            }
            (x, rest) = (self.b.fmul(x, x), rest >> 1);
        }
        let one = self.like(x, literals::from_double(1f64.to_bits(), format).unwrap_or(0));
        match product {
            Some(product) if exponent < 0 => self.b.fdiv(one, product),
            _ => product.unwrap_or(one),
        }
    }

    /// `x`, but a signalling NaN becomes a quiet one.
    pub fn quiet(&mut self, format: Format, x: Value) -> Value {
        let one = self.power(format, x, 0);
        self.b.fmul(x, one)
    }

    /// Whether `x` is in one of `classes`. From the lowest, its bits ask for signalling and quiet
    /// NaNs, then negative infinity, normals, subnormals and zero, then those four reversed.
    pub fn classify(&mut self, format: Format, x: Value, classes: u64) -> Value {
        let (infinity, quiet) = (format.infinity(), 1 << (format.fraction - 1));
        let (normal, sign) = (quiet << 1, 1 << (format.bits() - 1));
        // Each class is a range of magnitudes, and has a bit for each sign.
        let ranges = [
            (0, 0, 6, 5),
            (1, normal - 1, 7, 4),
            (normal, infinity - 1, 8, 3),
            (infinity, infinity, 9, 2),
            (infinity + 1, infinity + quiet - 1, 0, 0),
            (infinity + quiet, sign - 1, 1, 1),
        ];
        let mut wanted: Vec<(u128, u128, u64)> = Vec::new();
        for (low, high, positive, negative) in ranges {
            let signs = (classes >> positive & 1) | (classes >> negative & 1) << 1;
            match wanted.last_mut() {
                Some(last) if last.2 == signs => last.1 = high,
                _ => wanted.push((low, high, signs)),
            }
        }
        let bits = self.b.bitcast(self.b.type_of(x).as_int(), x);
        let magnitude = self.with_constant(Opcode::Band, bits, sign - 1);
        let mut any = None;
        for (low, high, signs) in wanted.into_iter().filter(|range| range.2 != 0) {
            let tested = if signs == 3 { magnitude } else { bits };
            let offset =
                self.with_constant(Opcode::Isub, tested, low + if signs == 2 { sign } else { 0 });
            let is_in = self.compare_with(IntCC::Ule, offset, high - low);
            any = Some(any.map_or(is_in, |any| self.b.bor(any, is_in)));
        }
        any.unwrap_or_else(|| self.compare_with(IntCC::Ult, bits, 0))
    }
}
