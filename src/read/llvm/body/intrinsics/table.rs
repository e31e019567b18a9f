//! The intrinsics that are supported.

use super::super::shuffles::Rearrangement;
use super::super::sites::Kind;
use crate::ir::{IntCC, Opcode};

/// A name without `llvm.` or the types that end it, a form, and what it does.
///
/// A form has a letter for the result and one for each argument, and ends in `*` if more may
/// follow. Its capitals all stand for one type, which is called `T` here.
///
/// | Letter | Type |
/// |---|---|
/// | `I`, `F` | An integer, or a float; or a vector of them. |
/// | `V`, `T` | A vector; any scalar or vector. |
/// | `n`, `f`, `m` | Integers, floats or `i1`s, as many as `T` has lanes. |
/// | `l` | A lane of `T`. |
/// | `w`, `s` | Any vector; any scalar or vector. |
/// | `p`, `i`, `b` | A pointer, any integer, an `i8`. |
/// | `v`, `_` | `void`; anything. |
pub(in super::super) type Row = (&'static str, &'static str, How);

#[derive(Clone, Copy)]
pub(in super::super) enum How {
    /// Makes no code, and gives zero if anything.
    Hint,
    /// Gives its first argument.
    Identity,
    /// Gives these bits.
    Fixed(u128),
    IsConstant,
    /// Gives the answer that means "unknown".
    ObjectSize,
    /// The C function that does it, and whether that may be called.
    Copy(&'static str, bool),
    Fill(bool),
    LoadRelative,
    PointerMask,
    Trap,
    DebugTrap,
    ClearCache,
    Site(Kind),
    Stack(Stack),
    Int(Int),
    Float(Float),
    Vector(Vector),
}

#[derive(Clone, Copy)]
pub(in super::super) enum Stack {
    VaStart,
    VaCopy,
    Save,
    Restore,
    FrameAddress,
    ReturnAddress,
}

#[derive(Clone, Copy)]
pub(in super::super) enum Int {
    Bits(Opcode),
    Abs,
    Order(Opcode),
    Funnel {
        is_left: bool,
    },
    Overflow(Opcode),
    /// The operation that overflows, and the one that saturates lanes.
    Saturate(Opcode, Opcode),
    /// With the right shift that undoes it.
    SaturateShift(Opcode),
    /// With the condition that gives -1.
    ThreeWay(IntCC),
}

#[derive(Clone, Copy)]
pub(in super::super) enum Float {
    Native(Opcode),
    /// As `Native`, but a signalling NaN counts as a quiet one.
    Quieted(Opcode),
    MulAdd,
    Canonicalize,
    Library(&'static str),
    /// A library function whose second parameter is an `int`.
    WithExponent(&'static str),
    /// A library function with a second result.
    Split(&'static str),
    SinCos,
    RoundToInt(Opcode),
    Saturate {
        is_signed: bool,
    },
    Classify,
}

#[derive(Clone, Copy)]
pub(in super::super) enum Vector {
    Masked(Opcode),
    Expand,
    Compress,
    Rearrange(Rearrangement),
    Reduce(Opcode),
    /// The reduction in order, the one in any order, and the operation that it repeats.
    Accumulate(Opcode, Opcode, Opcode),
    Scale,
    Step,
    ActiveLanes,
    LeadingZeros,
}

#[rustfmt::skip]
static TABLE: &[Row] = {
    use How::{Float as F, Int as I, Stack as S, Vector as V};
    use Opcode::*;
    &[
        ("assume", "v*", How::Hint),
        ("codeview.annotation", "v*", How::Hint),
        ("dbg.addr", "v*", How::Hint),
        ("dbg.assign", "v*", How::Hint),
        ("dbg.declare", "v*", How::Hint),
        ("dbg.label", "v*", How::Hint),
        ("dbg.value", "v*", How::Hint),
        ("donothing", "v", How::Hint),
        ("fake.use", "v*", How::Hint),
        ("invariant.end", "v*", How::Hint),
        ("invariant.start", "_*", How::Hint),
        ("lifetime.end", "v*", How::Hint),
        ("lifetime.start", "v*", How::Hint),
        ("noalias.scope.decl", "v*", How::Hint),
        ("prefetch", "v*", How::Hint),
        ("pseudoprobe", "v*", How::Hint),
        ("riscv.pause", "v", How::Hint),
        ("sideeffect", "v", How::Hint),
        ("va_end", "vp", How::Hint),
        ("var.annotation", "v*", How::Hint),
        ("x86.sse2.pause", "v", How::Hint),
        ("get.dynamic.area.offset", "i", How::Fixed(0)),
        ("allow.runtime.check", "m_", How::Fixed(1)),
        ("allow.ubsan.check", "m_", How::Fixed(1)),
        ("widenable.condition", "m", How::Fixed(1)),
        ("annotation", "TT*", How::Identity),
        ("arithmetic.fence", "TT", How::Identity),
        ("expect", "TTT", How::Identity),
        ("expect.with.probability", "TTT_", How::Identity),
        ("launder.invariant.group", "pp", How::Identity),
        ("ptr.annotation", "pp*", How::Identity),
        ("ssa.copy", "TT", How::Identity),
        ("strip.invariant.group", "pp", How::Identity),
        ("threadlocal.address", "pp", How::Identity),
        ("is.constant", "m_", How::IsConstant),
        ("objectsize", "Ipi*", How::ObjectSize),

        ("memcpy", "vppii*", How::Copy("memcpy", true)),
        ("memcpy.inline", "vppii", How::Copy("memcpy", false)),
        ("memmove", "vppii*", How::Copy("memmove", true)),
        ("memset", "vpbii*", How::Fill(true)),
        ("memset.inline", "vpbii", How::Fill(false)),
        ("stackmap", "vii*", How::Site(Kind::StackMap)),
        ("patchpoint", "_iipi*", How::Site(Kind::Patchpoint)),
        ("patchpoint.void", "viipi*", How::Site(Kind::Patchpoint)),
        ("gc.statepoint", "_iipii*", How::Site(Kind::Statepoint)),
        ("gc.result", "__", How::Site(Kind::Result)),
        ("gc.relocate", "p_ii", How::Site(Kind::Relocate)),
        ("load.relative", "ppi", How::LoadRelative),
        ("ptrmask", "TTn", How::PointerMask),
        ("trap", "v", How::Trap),
        ("ubsantrap", "vi", How::Trap),
        ("debugtrap", "v", How::DebugTrap),
        ("clear_cache", "vpp", How::ClearCache),
        ("va_start", "vp", S(Stack::VaStart)),
        ("va_copy", "vpp", S(Stack::VaCopy)),
        ("stacksave", "p", S(Stack::Save)),
        ("stackrestore", "vp", S(Stack::Restore)),
        ("frameaddress", "pi", S(Stack::FrameAddress)),
        ("returnaddress", "pi", S(Stack::ReturnAddress)),

        ("ctlz", "II*", I(Int::Bits(Clz))),
        ("cttz", "II*", I(Int::Bits(Ctz))),
        ("ctpop", "II", I(Int::Bits(Popcnt))),
        ("bswap", "II", I(Int::Bits(Bswap))),
        ("bitreverse", "II", I(Int::Bits(Bitrev))),
        ("abs", "IIi", I(Int::Abs)),
        ("smin", "III", I(Int::Order(Smin))),
        ("smax", "III", I(Int::Order(Smax))),
        ("umin", "III", I(Int::Order(Umin))),
        ("umax", "III", I(Int::Order(Umax))),
        ("fshl", "IIII", I(Int::Funnel { is_left: true })),
        ("fshr", "IIII", I(Int::Funnel { is_left: false })),
        ("uadd.with.overflow", "_II", I(Int::Overflow(UaddOverflow))),
        ("sadd.with.overflow", "_II", I(Int::Overflow(SaddOverflow))),
        ("usub.with.overflow", "_II", I(Int::Overflow(UsubOverflow))),
        ("ssub.with.overflow", "_II", I(Int::Overflow(SsubOverflow))),
        ("umul.with.overflow", "_II", I(Int::Overflow(UmulOverflow))),
        ("smul.with.overflow", "_II", I(Int::Overflow(SmulOverflow))),
        ("uadd.sat", "III", I(Int::Saturate(UaddOverflow, UaddSat))),
        ("sadd.sat", "III", I(Int::Saturate(SaddOverflow, SaddSat))),
        ("usub.sat", "III", I(Int::Saturate(UsubOverflow, UsubSat))),
        ("ssub.sat", "III", I(Int::Saturate(SsubOverflow, SsubSat))),
        ("ushl.sat", "III", I(Int::SaturateShift(Ushr))),
        ("sshl.sat", "III", I(Int::SaturateShift(Sshr))),
        ("ucmp", "nII", I(Int::ThreeWay(IntCC::Ult))),
        ("scmp", "nII", I(Int::ThreeWay(IntCC::Slt))),

        ("fabs", "FF", F(Float::Native(Fabs))),
        ("copysign", "FFF", F(Float::Native(Fcopysign))),
        ("sqrt", "FF", F(Float::Native(Sqrt))),
        ("fma", "FFFF", F(Float::Native(Fma))),
        ("floor", "FF", F(Float::Native(Floor))),
        ("ceil", "FF", F(Float::Native(Ceil))),
        ("trunc", "FF", F(Float::Native(Trunc))),
        ("round", "FF", F(Float::Native(Round))),
        ("roundeven", "FF", F(Float::Native(Nearest))),
        ("rint", "FF", F(Float::Native(Nearest))),
        ("nearbyint", "FF", F(Float::Native(Nearest))),
        ("minnum", "FFF", F(Float::Native(FminNum))),
        ("maxnum", "FFF", F(Float::Native(FmaxNum))),
        ("minimumnum", "FFF", F(Float::Quieted(FminNum))),
        ("maximumnum", "FFF", F(Float::Quieted(FmaxNum))),
        ("minimum", "FFF", F(Float::Native(Fmin))),
        ("maximum", "FFF", F(Float::Native(Fmax))),
        ("fmuladd", "FFFF", F(Float::MulAdd)),
        ("canonicalize", "FF", F(Float::Canonicalize)),
        ("lround", "nF", F(Float::RoundToInt(Round))),
        ("llround", "nF", F(Float::RoundToInt(Round))),
        ("lrint", "nF", F(Float::RoundToInt(Nearest))),
        ("llrint", "nF", F(Float::RoundToInt(Nearest))),
        ("fptoui.sat", "nF", F(Float::Saturate { is_signed: false })),
        ("fptosi.sat", "nF", F(Float::Saturate { is_signed: true })),
        ("is.fpclass", "mFi", F(Float::Classify)),
        ("powi", "FFi", F(Float::WithExponent("__powi"))),
        ("ldexp", "FFn", F(Float::WithExponent("ldexp"))),
        ("frexp", "_F", F(Float::Split("frexp"))),
        ("modf", "_F", F(Float::Split("modf"))),
        ("sincos", "_F", F(Float::SinCos)),
        ("pow", "FFF", F(Float::Library("pow"))),
        ("atan2", "FFF", F(Float::Library("atan2"))),
        ("exp", "FF", F(Float::Library("exp"))),
        ("exp2", "FF", F(Float::Library("exp2"))),
        ("exp10", "FF", F(Float::Library("exp10"))),
        ("log", "FF", F(Float::Library("log"))),
        ("log2", "FF", F(Float::Library("log2"))),
        ("log10", "FF", F(Float::Library("log10"))),
        ("sin", "FF", F(Float::Library("sin"))),
        ("cos", "FF", F(Float::Library("cos"))),
        ("tan", "FF", F(Float::Library("tan"))),
        ("asin", "FF", F(Float::Library("asin"))),
        ("acos", "FF", F(Float::Library("acos"))),
        ("atan", "FF", F(Float::Library("atan"))),
        ("sinh", "FF", F(Float::Library("sinh"))),
        ("cosh", "FF", F(Float::Library("cosh"))),
        ("tanh", "FF", F(Float::Library("tanh"))),

        ("masked.load", "_sss*", V(Vector::Masked(MaskedLoad))),
        ("masked.store", "_sss*", V(Vector::Masked(MaskedStore))),
        ("masked.gather", "_sss*", V(Vector::Masked(MaskedGather))),
        ("masked.scatter", "_sss*", V(Vector::Masked(MaskedScatter))),
        ("masked.expandload", "VpmV", V(Vector::Expand)),
        ("masked.compressstore", "vVpm", V(Vector::Compress)),
        ("vector.reverse", "VV", V(Vector::Rearrange(Rearrangement::Reverse))),
        ("vector.splice", "VVVi", V(Vector::Rearrange(Rearrangement::Splice))),
        ("vector.splice.left", "VVVi", V(Vector::Rearrange(Rearrangement::Splice))),
        ("vector.splice.right", "VVVi", V(Vector::Rearrange(Rearrangement::SpliceRight))),
        ("vector.extract", "wVi", V(Vector::Rearrange(Rearrangement::Extract))),
        ("vector.insert", "VVwi", V(Vector::Rearrange(Rearrangement::Insert))),
        ("vector.interleave2", "wVV", V(Vector::Rearrange(Rearrangement::Interleave))),
        ("vector.deinterleave2", "_V", V(Vector::Rearrange(Rearrangement::Deinterleave))),
        ("vector.reduce.add", "lI", V(Vector::Reduce(ReduceAdd))),
        ("vector.reduce.mul", "lI", V(Vector::Reduce(ReduceMul))),
        ("vector.reduce.and", "lI", V(Vector::Reduce(ReduceAnd))),
        ("vector.reduce.or", "lI", V(Vector::Reduce(ReduceOr))),
        ("vector.reduce.xor", "lI", V(Vector::Reduce(ReduceXor))),
        ("vector.reduce.smin", "lI", V(Vector::Reduce(ReduceSmin))),
        ("vector.reduce.smax", "lI", V(Vector::Reduce(ReduceSmax))),
        ("vector.reduce.umin", "lI", V(Vector::Reduce(ReduceUmin))),
        ("vector.reduce.umax", "lI", V(Vector::Reduce(ReduceUmax))),
        ("vector.reduce.fmin", "lF", V(Vector::Reduce(ReduceFminNum))),
        ("vector.reduce.fmax", "lF", V(Vector::Reduce(ReduceFmaxNum))),
        ("vector.reduce.fminimum", "lF", V(Vector::Reduce(ReduceFmin))),
        ("vector.reduce.fmaximum", "lF", V(Vector::Reduce(ReduceFmax))),
        ("vector.reduce.fadd", "llF", V(Vector::Accumulate(ReduceFaddOrdered, ReduceFadd, Fadd))),
        ("vector.reduce.fmul", "llF", V(Vector::Accumulate(ReduceFmulOrdered, ReduceFmul, Fmul))),
        ("vscale", "i", V(Vector::Scale)),
        ("stepvector", "I", V(Vector::Step)),
        ("get.active.lane.mask", "Vii", V(Vector::ActiveLanes)),
        ("cttz.elts", "iIi", V(Vector::LeadingZeros)),
    ]
};

/// The row for a name such as `memcpy.p0.p0.i64`. Many were once `experimental`.
pub(super) fn find(name: &str) -> Option<&'static Row> {
    let name = name.strip_prefix("experimental.").unwrap_or(name);
    let is_type = |word: &str| {
        let mut size = ["i", "f", "bf", "p", "v", "nxv", "a"]
            .iter()
            .filter_map(|kind| word.strip_prefix(kind));
        size.any(|size| size.starts_with(|c: char| c.is_ascii_digit())) || word.starts_with("sl_")
    };
    let types = name.match_indices('.').find(|&(dot, _)| is_type(&name[dot + 1..]));
    let stem = types.map_or(name, |(dot, _)| &name[..dot]);
    TABLE.iter().find(|row| row.0 == stem)
}
