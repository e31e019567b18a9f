//! Advanced SIMD and SVE: which of the optional instructions the rules lower.

pub(super) mod constants;
pub(super) mod scalable;
mod shuffles;
mod sve_terms;
pub(super) mod terms;

use crate::ir::Opcode::{self, *};
use crate::ir::Type;
use crate::target::{Feature, Target};

pub(super) fn is_native(target: Target, op: Opcode, ty: Type) -> bool {
    match ty.is_scalable() {
        false if target.has(Feature::MayStream) => false,
        true => target.has(Feature::Sve) && sve_has(op),
        false => neon_has(op, ty) || borrows_sve(target, op, ty),
    }
}

/// Whether SVE does an instruction on a vector of fixed length, or does it better.
fn borrows_sve(target: Target, op: Opcode, ty: Type) -> bool {
    target.has(Feature::Sve)
        && match op {
            MaskedLoad | MaskedStore | ReduceAnd | ReduceOr | ReduceXor | ReduceFaddOrdered => true,
            ActiveLanes => true,
            _ if is_division(op) => ty.lane_bits() >= 32,
            _ => ty.lane_bits() == 64 && (op == Imul || stops_at_words(op)),
        }
}

fn is_division(op: Opcode) -> bool {
    matches!(op, UdivUnchecked | SdivUnchecked | UremUnchecked | SremUnchecked)
}

/// Whether Advanced SIMD has it for all lanes but double words, and SVE for all.
fn stops_at_words(op: Opcode) -> bool {
    matches!(op, Umulhi | Smulhi | Smin | Smax | Umin | Umax | Clz | Cls | Ctz)
        || matches!(op, ReduceSmin | ReduceSmax | ReduceUmin | ReduceUmax)
}

fn both_have(op: Opcode) -> bool {
    matches!(op, Splat | Fma | Imul | Ineg | Iabs | Popcnt | Bitrev | Bswap | ReduceAdd)
        || matches!(op, UaddSat | SaddSat | UsubSat | SsubSat)
        || matches!(op, Fmin | Fmax | FminNum | FmaxNum | Ceil | Floor | Trunc | Nearest | Round)
        || matches!(op, FcvtFromSint | FcvtFromUint | FcvtToSintSat | FcvtToUintSat)
        || matches!(op, FcvtToSintUnchecked | FcvtToUintUnchecked)
        || matches!(op, ReduceFmin | ReduceFmax | ReduceFminNum | ReduceFmaxNum | ReduceFadd)
}

fn neon_has(op: Opcode, ty: Type) -> bool {
    both_have(op)
        || matches!(op, Rotl | Rotr | Swizzle | SqmulRoundSat | IaddPairwise | VallTrue)
        || matches!(op, Snarrow | Unarrow | Uunarrow | Fcopysign | FvpromoteLow | Fvdemote)
        || (ty.lane_bits() < 64 && (op == AvgRound || stops_at_words(op)))
}

fn sve_has(op: Opcode) -> bool {
    both_have(op)
        || stops_at_words(op)
        || is_division(op)
        || matches!(op, MaskedLoad | MaskedStore | Extractlane)
        || matches!(op, ReduceAnd | ReduceOr | ReduceXor | ReduceFaddOrdered)
}
