//! Which of the optional vector instructions the rules lower.

use crate::ir::{Opcode, Type};
use crate::target::Target;

pub(super) fn is_native(_: Target, op: Opcode, ty: Type) -> bool {
    !ty.is_scalable() && neon_has(op, ty)
}

fn neon_has(op: Opcode, ty: Type) -> bool {
    use Opcode::*;
    match op {
        Splat | Imul | Ineg | Iabs | Rotl | Rotr | Popcnt | Bitrev | Bswap | Swizzle => true,
        UaddSat | SaddSat | UsubSat | SsubSat | SqmulRoundSat | IaddPairwise => true,
        Snarrow | Unarrow | Uunarrow | VallTrue | ReduceAdd => true,
        Umulhi | Smulhi | Smin | Smax | Umin | Umax | Clz | Cls | Ctz | AvgRound | ReduceSmin
        | ReduceSmax | ReduceUmin | ReduceUmax => ty.lane_bits() < 64,
        Fmin | Fmax | FminNum | FmaxNum | Fcopysign | Ceil | Floor | Trunc | Nearest | Round => {
            true
        }
        FvpromoteLow | Fvdemote | FcvtFromSint | FcvtFromUint | FcvtToSintSat | FcvtToUintSat => {
            true
        }
        FcvtToSintUnchecked | FcvtToUintUnchecked => true,
        ReduceFmin | ReduceFmax | ReduceFminNum | ReduceFmaxNum | ReduceFadd => true,
        _ => false,
    }
}
