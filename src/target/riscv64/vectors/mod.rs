//! The V extension: what it does natively, and its pseudo-instructions.

mod shuffles;
mod state;
mod terms;

pub(super) use shuffles::Pattern;
pub(super) use state::SETTINGS;

use super::{Emitter, Riscv64, T6, rv};
use crate::ir::{Opcode, Type};
use crate::machine::{Addressing, Direction, Inst, op};

/// Never allocated.
const V31: i32 = 31;

pub(super) fn is_native(op: Opcode, ty: Type) -> bool {
    use Opcode::*;
    match op {
        _ if ty.is_scalable() => false,
        IaddPairwise => ty.lane_bits() < 64,
        Splat | Fma | Imul | Ineg | Iabs | Umulhi | Smulhi | Smin | Smax | Umin | Umax => true,
        UdivUnchecked | SdivUnchecked | UremUnchecked | SremUnchecked => true,
        UaddSat | SaddSat | UsubSat | SsubSat | AvgRound | SqmulRoundSat => true,
        Snarrow | Unarrow | Uunarrow | Swizzle | VallTrue | MaskedLoad | MaskedStore => true,
        Fmin | Fmax | FminNum | FmaxNum | Fcopysign | Ceil | Floor | Trunc | Nearest | Round => {
            true
        }
        FvpromoteLow | Fvdemote | FcvtFromSint | FcvtFromUint => true,
        FcvtToSintSat | FcvtToUintSat | FcvtToSintUnchecked | FcvtToUintUnchecked => true,
        ReduceAdd | ReduceAnd | ReduceOr | ReduceXor => true,
        ReduceSmin | ReduceSmax | ReduceUmin | ReduceUmax => true,
        ReduceFmin | ReduceFmax | ReduceFminNum | ReduceFmaxNum => true,
        ReduceFadd | ReduceFaddOrdered => true,
        _ => false,
    }
}

/// The register that holds `base + offset`, since an access has no offset of its own.
fn address(e: &mut Emitter, base: i32, offset: i32) -> i32 {
    match e.frame.resolve::<Riscv64>(base, offset) {
        (base, 0) => base,
        (base, offset) => {
            Riscv64::add_offset(e, T6, base, offset);
            T6
        }
    }
}

/// Loads or stores 128 bits, in the state that is in force.
pub(super) fn access(e: &mut Emitter, direction: Direction, reg: i32, base: i32, offset: i32) {
    let (elements, address) = (state::elements(e.mode(state::VTYPE)), address(e, base, offset));
    let access = if direction == Direction::Load { rv::vle } else { rv::vse };
    e.put_access(access(elements, reg, address));
}

pub(super) fn expand(e: &mut Emitter, inst: &Inst) {
    let [_, reg, a, b, ..] = inst.args;
    match inst.op {
        rv::ZERO_VECTOR => e.put(rv::vmv_v_i(rv::Need::Whole, inst.args[0], 0)),
        rv::POOLED_VECTOR => {
            let label = e.out.constants(&op::wide_constant(inst));
            e.put_to(rv::auipc(T6, 0), label);
            access(e, Direction::Load, inst.args[0], T6, 0);
        }
        rv::LOAD_VECTOR => access(e, Direction::Load, reg, a, b),
        rv::STORE_VECTOR => access(e, Direction::Store, reg, a, b),
        rv::LOAD_MASKED | rv::STORE_MASKED => {
            let (elements, address) = (state::elements(e.mode(state::VTYPE)), address(e, a, b));
            let access = if inst.op == rv::LOAD_MASKED { rv::vle_masked } else { rv::vse_masked };
            e.put_access(access(elements, reg, address));
        }
        // A slide up may not read the register that it writes, as it would for a vector and itself.
        rv::SLIDE_UP if reg == a => {
            e.put(rv::vmv1r(V31, a));
            e.put(rv::vslideup(reg, V31, b));
        }
        rv::SLIDE_UP => e.put(rv::vslideup(reg, a, b)),
        _ => e.lacks_expansion(inst),
    }
}
