//! Vectors: which instructions the rules lower, and what is emitted for them besides.

mod masked;
mod shuffles;
mod terms;

pub(super) use masked::readable_lanes;
pub(super) use terms::Pattern;

use super::x64::{self, Address, L, Packed, PackedUnary, RIP, Size};
use super::{Emitter, has_avx};
use crate::ir::Opcode::{self, *};
use crate::ir::Type;
use crate::machine::{Direction, Inst};
use crate::target::{Feature, Target};

/// As an address's base: a constant of 128 or of 256 bits, by its place in the program's table.
const SHORT_CONSTANT: i32 = -7;
const LONG_CONSTANT: i32 = -8;

pub(super) fn is_native(target: Target, op: Opcode, ty: Type) -> bool {
    match ty.bits() {
        _ if ty.is_scalable() => false,
        128 => has_on_xmm(target, op, ty),
        // AVX alone has no work on integers, but its convention passes vectors in ymm registers.
        256 if op == Fused => target.has(Feature::Avx),
        // A ymm register has whatever an xmm register has, if it works lane by lane.
        256 => target.has(Feature::Avx2) && op != Bitcast,
        _ => false,
    }
}

/// Which of the optional instructions the rules lower. `ty` is that of the first operand.
fn has_on_xmm(target: Target, op: Opcode, ty: Type) -> bool {
    let bits = ty.lane_bits();
    match op {
        Splat | Imul | Ineg | Iabs | Popcnt | Swizzle | VallTrue => true,
        Fmin | Fmax | FminNum | FmaxNum | Ceil | Floor | Trunc | Nearest | Round => true,
        FvpromoteLow | Fvdemote | FcvtFromSint | FcvtFromUint => true,
        FcvtToSintSat | FcvtToUintSat | FcvtToSintUnchecked | FcvtToUintUnchecked => bits == 32,
        Smin | Smax | Umin | Umax | Snarrow | Unarrow | Uunarrow => bits <= 32,
        UaddSat | SaddSat | UsubSat | SsubSat | AvgRound => bits <= 16,
        Umulhi | Smulhi | SqmulRoundSat | ReduceUmin => bits == 16,
        IaddPairwise => bits == 16 || bits == 32,
        ReduceAdd => bits == 8,
        Fma => target.has(Feature::Fma),
        MaskedLoad | MaskedStore => bits >= 32 && target.has(Feature::Avx),
        _ => false,
    }
}

fn pool_address(first: i32, ty: Type) -> Address {
    Address::at(if ty.bits() > 128 { LONG_CONSTANT } else { SHORT_CONSTANT }, first)
}

/// Whether an address's base is one of `pool_address`.
#[inline]
pub(super) fn is_pooled(base: i32) -> bool {
    base <= SHORT_CONSTANT
}

/// Emits an instruction that reads a constant, and puts that after the code.
pub(super) fn put_pooled(e: &mut Emitter, mut inst: Inst) {
    let words = if inst.args[x64::BASE] == LONG_CONSTANT { 4 } else { 2 };
    let label = e.aligned_constant(inst.args[x64::DISP], words);
    (inst.args[x64::BASE], inst.args[x64::DISP]) = (RIP, 0);
    e.put_to(inst, label);
}

/// Fills a register with zeros or with ones. Processors know that neither needs the old value.
pub(super) fn fill(e: &mut Emitter, inst: &Inst) {
    let [to, ones, bits, ..] = inst.args;
    // Writing an xmm register with VEX clears the rest.
    let size = if ones != 0 && bits > 128 { L.long() } else { L };
    let op = if ones != 0 { Packed::Pcmpeq } else { Packed::Xorp };
    if size != L && !e.target.has(Feature::Avx2) {
        const ALWAYS: i32 = 15;
        return e.put(x64::packed_imm(true, x64::PackedImm::Cmpp, size, to, to, to, ALWAYS));
    }
    e.put(x64::packed(has_avx(e), op, size, to, to, to));
}

/// As much of a register as any value of the function may fill.
#[inline]
fn whole(e: &Emitter) -> Size {
    if e.frame.widest[1] > 16 { L.long() } else { L }
}

#[inline]
pub(super) fn copy(e: &mut Emitter, to: i32, from: i32) {
    e.put(x64::packed_unary(has_avx(e), PackedUnary::Movaps, whole(e), to, from));
}

/// Stores or loads a register in a function that has vectors.
pub(super) fn spill(e: &mut Emitter, direction: Direction, reg: i32, at: Address) {
    let (avx, size) = (has_avx(e), whole(e));
    e.put(match direction {
        Direction::Load => x64::packed_unary(avx, PackedUnary::Movups, size, reg, at),
        Direction::Store => x64::packed_store(avx, size, at, reg),
    });
}

/// Stores an argument of 256 bits.
pub(super) fn store_long(reg: i32, at: Address) -> Inst {
    x64::packed_store(true, L.long(), at, reg)
}
