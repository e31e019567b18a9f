//! The rules of `isle/x86_64/`, and their external terms.

use super::X86_64;
use super::vectors::{self, Pattern};
use super::x64::*;
use crate::ir::{Effect, Extension, Ordering};
use crate::machine::{Access, Inst, Lower, Recorded, Reg, Selecting, rule_entry_points};
use crate::prelude::*;
use crate::target::{Feature, Target};

#[allow(unused, unreachable_patterns, irrefutable_let_patterns, clippy::all)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/x86_64_rules.rs"));
}
pub(super) use generated::*;

pub(super) type C<'a> = Lower<'a, X86_64>;

/// A type as the size of a pseudo-instruction.
#[inline]
fn log2_bytes(ty: Type) -> i32 {
    ty.bytes().trailing_zeros() as i32
}

impl Selecting for X86_64 {
    rule_entry_points!();

    fn is_native(target: Target, op: Opcode, ty: Type) -> bool {
        use Opcode::*;
        if ty.is_vector() {
            return vectors::is_native(target, op, ty);
        }
        matches!(op, Rotl | Rotr | Clz | Ctz | Popcnt | Bswap | Fcopysign)
            || (op == Fma && target.has(Feature::Fma))
    }
}

impl C<'_> {
    #[inline]
    fn word(&mut self, ty: Type) -> Type {
        if ty.bits() == 64 { I64 } else { I32 }
    }

    #[inline]
    fn signed(&mut self, ty: Type, value: i64) -> i64 {
        ty.sign_extend(value)
    }

    #[inline]
    fn moved(&mut self, access: &Access) -> Type {
        Type::int_of_bytes(1 << access.log2_bytes())
    }

    fn far_page(&mut self, _: &Access, _: i64) -> Option<i64> {
        None
    }

    fn next_result(&mut self, first: Reg) -> Reg {
        Reg(first.0 + 1)
    }

    #[inline]
    fn is_rebuilt(&mut self, value: Value) -> bool {
        self.func.node(value).op.effect() == Effect::Rebuilt
    }

    fn faults_alike(&mut self, load: Value, store: MemFlags) -> bool {
        self.func.node(load).get::<MemFlags>().trap_code() == store.trap_code()
            && !store.is_volatile()
    }

    fn clears_upper_half(&mut self, op: &Opcode) -> bool {
        use Opcode::*;
        matches!(op, Iadd | Isub | Ineg | Imul | Band | Bor | Bxor | Bnot | Select | Load | Iconst)
            || matches!(op, Ishl | Ushr | Sshr | Rotl | Rotr | Clz | Ctz | Popcnt | Bswap | Bitcast)
            || matches!(
                op,
                UdivUnchecked | SdivUnchecked | UremUnchecked | SremUnchecked | LoadParam
            )
    }

    #[inline]
    fn cc_number(&mut self, cc: &Cc) -> i64 {
        *cc as i64
    }

    #[inline]
    fn flip(&mut self, cc: &Cc) -> Cc {
        use Cc::*;
        [No, O, Ae, B, Ne, E, A, Be, Ns, S, Np, P, Ge, L, G, Le][*cc as usize]
    }

    #[inline]
    fn int_cc(&mut self, cc: &IntCC) -> Cc {
        match cc {
            IntCC::Eq => Cc::E,
            IntCC::Ne => Cc::Ne,
            IntCC::Slt => Cc::L,
            IntCC::Sge => Cc::Ge,
            IntCC::Sgt => Cc::G,
            IntCC::Sle => Cc::Le,
            IntCC::Ult => Cc::B,
            IntCC::Uge => Cc::Ae,
            IntCC::Ugt => Cc::A,
            IntCC::Ule => Cc::Be,
        }
    }
}
