//! The rules of `isle/riscv64/`, and their external terms.

use super::rv::{
    Accumulate, Amo, Cc, Compare, Convert, Fill, FloatCompare, FloatOp, FloatReduce, Int, IntOp,
    MaskOp, MulOp, Narrow, Need, Negated, Order, Reduce, Round,
};
use super::vectors::{self, Pattern};
use super::{Riscv64, TP};
use crate::ir::{Extension, Ordering};
use crate::machine::{Access, Inst, Lower, Recorded, Reg, Selecting, rule_entry_points};
use crate::prelude::*;
use crate::target::{Feature, Target};

#[allow(unused, unreachable_patterns, irrefutable_let_patterns, clippy::all)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/riscv64_rules.rs"));
}
pub(super) use generated::*;

type C<'a> = Lower<'a, Riscv64>;

impl Selecting for Riscv64 {
    rule_entry_points!();

    fn is_native(target: Target, op: Opcode, ty: Type) -> bool {
        use Opcode::*;
        if ty.is_vector() {
            return target.has(Feature::Vector) && vectors::is_native(op, ty);
        }
        let in_zbb = matches!(
            op,
            Smin | Smax | Umin | Umax | Iabs | Rotl | Rotr | Clz | Ctz | Popcnt | Bswap
        );
        matches!(op, Fcopysign | Fma | FcvtToUintSat | FcvtToSintSat)
            || (in_zbb && target.has(Feature::Zbb))
    }

    fn lower_second_form(lower: &mut Lower<Self>, value: Value) -> Option<Reg> {
        lower.note_width(Type::I8X16);
        Some(constructor_mask_of(lower, value))
    }
}

impl C<'_> {
    fn thread_pointer(&mut self) -> Reg {
        Reg(TP)
    }

    #[inline]
    fn is_imm12(&mut self, value: i64) -> bool {
        super::sequences::is_imm12(value)
    }

    fn flip(&mut self, cc: &Cc) -> Cc {
        match cc {
            Cc::Eq => Cc::Ne,
            Cc::Ne => Cc::Eq,
            Cc::Lt => Cc::Ge,
            Cc::Ge => Cc::Lt,
            Cc::Ltu => Cc::Geu,
            Cc::Geu => Cc::Ltu,
        }
    }

    fn fails_on_nan(&mut self, cc: &FloatCC) -> bool {
        matches!(
            cc,
            FloatCC::Ord | FloatCC::Eq | FloatCC::Lt | FloatCC::Le | FloatCC::Gt | FloatCC::Ge
        )
    }
}
