//! `llvm.aarch64.*`: the intrinsics of SVE and SME.
//!
//! Those that the IR's own instructions say exactly become those, which the folds understand. The
//! rest are the IR's intrinsics of the same name.

use super::unknown;
use crate::Result;
use crate::ir::{Builder, FloatCC, IntCC, Intrinsic, Node, Opcode, Type, Value};
use crate::read::llvm::body::calls::Call;
use crate::read::llvm::body::memory::PLAIN;
use crate::read::llvm::body::{Body, Parts};
use crate::read::llvm::constants::Constant;
use crate::read::llvm::types::Format;
use smallvec::smallvec;

/// The pattern of `ptrue` and `cntb` that means every lane.
const ALL_LANES: u64 = 31;

#[derive(Clone, Copy)]
enum How {
    /// `(mask, x, y)`, with anything in the lanes that the mask leaves out.
    Binary(Opcode),
    /// `(inactive, mask, x)`
    Unary(Opcode),
    /// `(mask, x, y)` on masks, and false in the lanes that the first leaves out.
    Logic(Opcode),
    Compare(IntCC),
    CompareFloats(FloatCC),
    /// `(mask, x)`, and whether the lanes that are left out count as all ones rather than zeros,
    /// and have their top bit flipped after that.
    Reduce(Opcode, bool, bool),
    Load,
    Store,
    Splat,
    MergeSplat,
    Select,
    Index,
    True,
    /// The lanes in 128 bits.
    Count(i64),
}

#[rustfmt::skip]
fn expansion(family: &str) -> Option<How> {
    use {How::*, Opcode::*};
    Some(match family {
        "add.u" => Binary(Iadd), "sub.u" => Binary(Isub), "mul.u" => Binary(Imul),
        "and.u" => Binary(Band), "orr.u" => Binary(Bor), "eor.u" => Binary(Bxor),
        "fadd.u" => Binary(Fadd), "fsub.u" => Binary(Fsub), "fmul.u" => Binary(Fmul),
        "abs" => Unary(Iabs), "neg" => Unary(Ineg), "not" => Unary(Bnot), "clz" => Unary(Clz),
        "cls" => Unary(Cls), "cnt" => Unary(Popcnt), "rbit" => Unary(Bitrev), "revb" => Unary(Bswap),
        "fabs" => Unary(Fabs), "fneg" => Unary(Fneg), "fsqrt" => Unary(Sqrt), "frintn" => Unary(Nearest),
        "frintp" => Unary(Ceil), "frintm" => Unary(Floor), "frintz" => Unary(Trunc), "frinta" => Unary(Round),
        "scvtf" => Unary(FcvtFromSint), "ucvtf" => Unary(FcvtFromUint),
        "fcvtzs" => Unary(FcvtToSintSat), "fcvtzu" => Unary(FcvtToUintSat),
        "and.z" => Logic(Band), "orr.z" => Logic(Bor), "eor.z" => Logic(Bxor),
        "cmpeq" => Compare(IntCC::Eq), "cmpne" => Compare(IntCC::Ne), "cmpge" => Compare(IntCC::Sge),
        "cmpgt" => Compare(IntCC::Sgt), "cmphs" => Compare(IntCC::Uge), "cmphi" => Compare(IntCC::Ugt),
        "fcmpeq" => CompareFloats(FloatCC::Eq), "fcmpne" => CompareFloats(FloatCC::Ne),
        "fcmpge" => CompareFloats(FloatCC::Ge), "fcmpgt" => CompareFloats(FloatCC::Gt),
        "fcmpuo" => CompareFloats(FloatCC::Uno),
        "orv" => Reduce(ReduceOr, false, false), "eorv" => Reduce(ReduceXor, false, false),
        "andv" => Reduce(ReduceAnd, true, false), "umaxv" => Reduce(ReduceUmax, false, false),
        "uminv" => Reduce(ReduceUmin, true, false), "smaxv" => Reduce(ReduceSmax, false, true),
        "sminv" => Reduce(ReduceSmin, true, true),
        "ld1" | "ldnt1" => How::Load, "st1" | "stnt1" => How::Store,
        "dup.x" => How::Splat, "dup" => MergeSplat, "sel" => How::Select, "index" => Index,
        "ptrue" => True,
        "cntb" => Count(16), "cnth" => Count(8), "cntw" => Count(4), "cntd" => Count(2),
        _ => return None,
    })
}

/// A name without the types at its end.
fn family_of(name: &str) -> &str {
    name.split(".nxv").next().unwrap_or(name)
}

/// The IR's intrinsic for a name. Newer LLVM adds the pointer's type, and a `.u` form only allows
/// more in the lanes that are left out.
fn find(name: &str) -> Option<usize> {
    let name = name.strip_suffix(".p0").unwrap_or(name);
    let counter = "taarch64.svcountt";
    Intrinsic::find(name)
        .or_else(|| Intrinsic::find(&name.replacen(".u.", ".", 1)))
        .or_else(|| Intrinsic::find(&name.replacen(counter, "nxv16i1", 1)))
}

impl<'a> Body<'a, '_> {
    /// The results of a call, unless its arguments do not fit.
    pub(super) fn aarch64_intrinsic(
        &mut self,
        name: &str,
        call: &mut Call<'a>,
    ) -> Result<Option<Parts>> {
        let how = family_of(name).strip_prefix("aarch64.sve.").and_then(expansion);
        let number = find(name);
        if how.is_none() && number.is_none() {
            return Err(unknown(name));
        }
        self.rest_of_call(call)?;
        call.refuse_bundles()?;
        match self.expand_scalable(how, call)? {
            None => self.target_intrinsic(number.ok_or_else(|| unknown(name))?, &call.values),
            parts => Ok(parts),
        }
    }

    /// The IR's own instructions for a call, if it has them.
    fn expand_scalable(&mut self, how: Option<How>, call: &Call<'a>) -> Result<Option<Parts>> {
        let types = &self.p.types;
        // The IR would take a `bfloat` for a `half`.
        let computes = matches!(how, Some(How::Binary(_) | How::Unary(_) | How::CompareFloats(_)));
        let is_bfloat = call.args.iter().any(|arg| types.format(arg.ty) == Some(Format::BFLOAT));
        let Some(how) = how.filter(|_| !(computes && is_bfloat)) else { return Ok(None) };
        if let (How::Store, &[x, mask, address]) = (how, &call.values[..]) {
            self.b.masked_store(PLAIN, x, address, 0, mask);
            return Ok(Some(Parts::new()));
        }
        let (result, ty) = (call.result.0, types.ir(call.result.0)?);
        let value = match (how, &call.values[..]) {
            (How::Load, &[mask, address]) => {
                let mut zeros = Parts::new();
                self.constant_parts(result, &Constant::Zero, &mut zeros)?;
                Some(self.b.masked_load(PLAIN, address, 0, mask, zeros[0]))
            }
            (How::True | How::Count(_), &[pattern]) if self.known(pattern) != Some(ALL_LANES) => {
                None
            }
            (_, values) => self.on_lanes(how, ty, values),
        };
        Ok(value.map(|value| smallvec![value]))
    }

    fn on_lanes(&mut self, how: How, ty: Type, values: &[Value]) -> Option<Value> {
        let b = &mut self.b;
        let within = |b: &mut Builder, mask: Value, truths: Value| b.band(truths, mask);
        Some(match (how, values) {
            (How::Binary(op), &[_, x, y]) => b.push(Node::new(op, ty, [x, y])),
            (How::Unary(op), &[inactive, mask, x]) if b.type_of(x).as_int() == ty.as_int() => {
                let active = b.push(Node::new(op, ty, [x]));
                b.vselect(mask, active, inactive)
            }
            (How::Logic(op), &[mask, x, y]) => {
                let truths = b.push(Node::new(op, ty, [x, y]));
                within(b, mask, truths)
            }
            (How::Compare(cc), &[mask, x, y]) => {
                let truths = b.icmp_mask(cc, x, y);
                within(b, mask, truths)
            }
            (How::CompareFloats(cc), &[mask, x, y]) => {
                let truths = b.fcmp_mask(cc, x, y);
                within(b, mask, truths)
            }
            (How::Reduce(op, ones, flipped), &[mask, x]) if ty.is_int() && !ty.is_wide() => {
                let neutral =
                    b.iconst(ty, -i64::from(ones) ^ i64::from(flipped) << (ty.bits() - 1));
                let neutral = b.splat(b.type_of(x), neutral);
                let lanes = b.vselect(mask, x, neutral);
                b.push(Node::new(op, ty, [lanes]))
            }
            (How::Splat, &[x]) => b.splat(ty, x),
            (How::MergeSplat, &[inactive, mask, x]) => {
                let active = b.splat(ty, x);
                b.vselect(mask, active, inactive)
            }
            (How::Select, &[mask, x, y]) => b.vselect(mask, x, y),
            (How::Index, &[start, step]) => {
                let (start, step, numbers) =
                    (b.splat(ty, start), b.splat(ty, step), b.step_vector(ty));
                let steps = b.imul(numbers, step);
                b.iadd(steps, start)
            }
            (How::True, [_]) => {
                let truth = b.iconst(Type::I8, 1);
                b.splat(ty, truth)
            }
            (How::Count(lanes), [_]) => {
                let scale = b.vscale();
                b.imul(scale, lanes)
            }
            _ => return None,
        })
    }
}
