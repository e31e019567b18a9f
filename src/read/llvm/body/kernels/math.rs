//! What a kernel does where a CPU would call the C library.

use crate::ir::{FloatCC, Type, Value};
use crate::read::llvm::body::Body;
use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2, TAU};

impl Body<'_, '_> {
    /// The result of the intrinsic `amdgcn.NAME`.
    pub fn gpu(&mut self, name: &str, args: &[Value]) -> Value {
        self.b.intrinsic(&format!("amdgcn.{name}"), args, &[]).first().copied().unwrap_or_default()
    }

    /// What the C library's `name` gives, if a GPU has instructions for it.
    pub fn kernel_math(&mut self, name: &str, args: &[Value]) -> Option<Value> {
        let x = args[0];
        Some(match (name, self.b.type_of(x)) {
            ("ldexp", ty @ (Type::F32 | Type::F64)) => self.gpu(&format!("ldexp.{ty}"), args),
            ("exp2", Type::F32) => self.exp2(x),
            ("exp", Type::F32) => self.exponential(x, LOG2_E),
            ("exp10", Type::F32) => self.exponential(x, LOG2_10),
            ("log2", Type::F32) => self.log2(x),
            ("log" | "log10", Type::F32) => {
                let log = self.log2(x);
                self.times(log, if name == "log" { LN_2 } else { LOG10_2 })
            }
            // The instructions take turns, and only a few hundred of them.
            ("sin" | "cos", Type::F32) => {
                let turns = self.times(x, TAU.recip());
                let turns = self.gpu("fract.f32", &[turns]);
                self.gpu(&format!("{name}.f32"), &[turns])
            }
            _ => return None,
        })
    }

    fn times(&mut self, x: Value, factor: f64) -> Value {
        let factor = self.b.f32const(factor as f32);
        self.b.fmul(x, factor)
    }

    /// `then` if `x` is below `bound`, else zero.
    fn if_below(&mut self, x: Value, bound: f32, then: Value) -> Value {
        let (bound, zero) = (self.b.f32const(bound), self.like(then, 0));
        let is_below = self.b.fcmp(FloatCC::Lt, x, bound);
        self.b.select(is_below, then, zero)
    }

    /// The instruction gives no subnormals, so those are made 2^64 too large at first.
    fn exp2(&mut self, x: Value) -> Value {
        let (up, down) = (self.b.f32const(64.0), self.b.iconst(Type::I32, -64));
        let (up, down) = (self.if_below(x, -126.0, up), self.if_below(x, -126.0, down));
        let raised = self.b.fadd(x, up);
        let power = self.gpu("exp2.f32", &[raised]);
        self.gpu("ldexp.f32", &[power, down])
    }

    /// The instruction takes no subnormals, so those are made 2^32 times as large.
    fn log2(&mut self, x: Value) -> Value {
        let (up, down) = (self.b.iconst(Type::I32, 32), self.b.f32const(32.0));
        let [up, down] = [up, down].map(|then| self.if_below(x, f32::MIN_POSITIVE, then));
        let raised = self.gpu("ldexp.f32", &[x, up]);
        let log = self.gpu("log.f32", &[raised]);
        self.b.fsub(log, down)
    }

    /// `2^(x * factor)`. The product's whole part goes to `ldexp`, and what rounding the product
    /// lost is added to the rest. Past ±256 every result is zero or infinite.
    fn exponential(&mut self, x: Value, factor: f64) -> Value {
        let [least, most, high, low] = [-256.0, 256.0, factor, factor - f64::from(factor as f32)]
            .map(|number| self.b.f32const(number as f32));
        let x = self.b.fmax(x, least);
        let x = self.b.fmin(x, most);
        let product = self.b.fmul(x, high);
        let whole = self.b.nearest(product);
        let negated = self.b.fneg(whole);
        let rest = self.b.fma(x, high, negated);
        let rest = self.b.fma(x, low, rest);
        let (power, whole) =
            (self.gpu("exp2.f32", &[rest]), self.b.fcvt_to_sint_sat(Type::I32, whole));
        self.gpu("ldexp.f32", &[power, whole])
    }
}
