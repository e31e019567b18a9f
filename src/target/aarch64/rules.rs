//! The rules of `isle/aarch64/`, and their external terms.

use super::a64::*;
use super::vectors::terms::{container_size, lane_bytes, lane_size};
use super::{Aarch64, constants, vectors};
use crate::ir::{Extension, Ordering};
use crate::machine::{Access, Inst, Lower, Recorded, Reg, Selecting, rule_entry_points};
use crate::prelude::*;
use crate::target::{Feature, Target};

#[allow(unused, unreachable_patterns, irrefutable_let_patterns, clippy::all)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/aarch64_rules.rs"));
}
pub(super) use generated::*;

pub(super) type C<'a> = Lower<'a, Aarch64>;

impl Selecting for Aarch64 {
    rule_entry_points!();

    fn is_native(target: Target, op: Opcode, ty: Type) -> bool {
        use Opcode::*;
        if ty.is_vector() {
            return vectors::is_native(target, op, ty);
        }
        matches!(op, Iabs | Rotr | Clz | Cls | Ctz | Bitrev | Bswap)
            || matches!(op, Fma | FcvtToUintSat | FcvtToSintSat)
            || (op == Popcnt && !target.has(Feature::MayStream))
    }

    fn lower_second_form(lower: &mut Lower<Self>, value: Value) -> Option<Reg> {
        constructor_lower_second_form(lower, value)
    }
}

impl C<'_> {
    #[inline]
    fn imm12(&mut self, value: i64) -> Option<i64> {
        constants::imm12(value).map(i64::from)
    }

    fn bitmask(&mut self, ty: Type, value: i64) -> Option<i64> {
        constants::bitmask(ty == I64, ty.zero_extend(value)).map(i64::from)
    }

    fn writes_w(&mut self, op: &Opcode) -> bool {
        use Opcode::*;
        matches!(op, Iadd | Isub | Ineg | Iabs | Imul | Band | Bor | Bxor | Bnot | Select | Load)
            || matches!(
                op,
                Ishl | Ushr | Sshr | Rotr | Clz | Cls | Ctz | Popcnt | Bitrev | Bswap | Bitcast
            )
            || matches!(
                op,
                UdivUnchecked | SdivUnchecked | UremUnchecked | SremUnchecked | Iconst | LoadParam
            )
    }

    fn log2_bytes(&mut self, access: &Access) -> i64 {
        access.log2_bytes().into()
    }

    fn moves_float(&mut self, access: &Access) -> bool {
        access.is_float()
    }

    fn flip(&mut self, cc: &Cc) -> Cc {
        use Cc::*;
        [Ne, Eq, Lo, Hs, Pl, Mi, Vc, Vs, Ls, Hi, Lt, Ge, Le, Gt][*cc as usize]
    }

    fn int_cc(&mut self, cc: &IntCC) -> Cc {
        match cc {
            IntCC::Eq => Cc::Eq,
            IntCC::Ne => Cc::Ne,
            IntCC::Slt => Cc::Lt,
            IntCC::Sge => Cc::Ge,
            IntCC::Sgt => Cc::Gt,
            IntCC::Sle => Cc::Le,
            IntCC::Ult => Cc::Lo,
            IntCC::Uge => Cc::Hs,
            IntCC::Ugt => Cc::Hi,
            IntCC::Ule => Cc::Ls,
        }
    }

    /// `one` and `ueq` would take two conditions, and have been expanded.
    fn float_cc(&mut self, cc: &FloatCC) -> Cc {
        match cc {
            FloatCC::Ord => Cc::Vc,
            FloatCC::Uno => Cc::Vs,
            FloatCC::Eq | FloatCC::Ueq => Cc::Eq,
            FloatCC::Ne | FloatCC::One => Cc::Ne,
            FloatCC::Lt => Cc::Mi,
            FloatCC::Uge => Cc::Pl,
            FloatCC::Le => Cc::Ls,
            FloatCC::Ugt => Cc::Hi,
            FloatCC::Gt => Cc::Gt,
            FloatCC::Ule => Cc::Le,
            FloatCC::Ge => Cc::Ge,
            FloatCC::Ult => Cc::Lt,
        }
    }
}
