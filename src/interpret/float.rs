//! Floating-point arithmetic and conversions.
//!
//! An `f32` is worked on as an `f64`, which has enough bits that rounding twice gives the same
//! result for all but `fma` and conversions from integers. Any NaN that arithmetic makes is the
//! positive quiet one with no payload, so results do not depend on the host.

use crate::ir::{FloatCC, Node, Opcode, Scalar, TrapCode, Type};

/// The result of an instruction, or `None` if it is not about floats.
pub(super) fn evaluate(node: &Node, [x, y, z]: [Scalar; 3]) -> Result<Option<u128>, TrapCode> {
    use Opcode::*;
    if [node.ty, x.ty()].iter().any(|&ty| ty == Type::F16 || ty == Type::F128)
        && let Some(result) = super::soft_float::evaluate(node, [x, y, z])?
    {
        return Ok(Some(result));
    }
    let (a, b, c, ty) = (widen(x), widen(y), widen(z), node.ty);
    let sign = 1 << (ty.bits() - 1);
    let value = match node.op {
        Fadd => a + b,
        Fsub => a - b,
        Fmul => a * b,
        Fdiv => a / b,
        Fma if ty == Type::F32 => (a as f32).mul_add(b as f32, c as f32).into(),
        Fma => a.mul_add(b, c),
        Sqrt => a.sqrt(),
        Fmin | Fmax if a.is_nan() || b.is_nan() => f64::NAN,
        FminNum | FmaxNum if a.is_nan() => b,
        FminNum | FmaxNum if b.is_nan() => a,
        Fmin | FminNum => std::cmp::min_by(a, b, f64::total_cmp),
        Fmax | FmaxNum => std::cmp::max_by(a, b, f64::total_cmp),
        Ceil => a.ceil(),
        Floor => a.floor(),
        Trunc => a.trunc(),
        Nearest => a.round_ties_even(),
        Round => a.round(),
        Fpromote | Fdemote => a,
        FcvtFromUint if ty == Type::F32 => (x.bits() as f32).into(),
        FcvtFromSint if ty == Type::F32 => (x.signed() as f32).into(),
        FcvtFromUint => x.bits() as f64,
        FcvtFromSint => x.signed() as f64,
        _ => {
            return Ok(Some(match node.op {
                F32const | F64const => node.imm.into(),
                Fneg => x.bits() ^ sign,
                Fabs => x.bits() & !sign,
                Fcopysign => x.bits() & !sign | y.bits() & sign,
                Fcmp => compare(node.get(), a, b).into(),
                FcvtToUint => exact(a, 0.0, ty).map(|()| to_unsigned(a, ty))?,
                FcvtToSint => exact(a, -(sign as f64), ty).map(|()| to_signed(a, ty))?,
                FcvtToUintSat | FcvtToUintUnchecked => to_unsigned(a, ty),
                FcvtToSintSat | FcvtToSintUnchecked => to_signed(a, ty),
                _ => return Ok(None),
            }));
        }
    };
    Ok(Some(narrow(value, ty)))
}

fn widen(x: Scalar) -> f64 {
    match x.ty() {
        Type::F32 => f32::from_bits(x.bits() as u32).into(),
        _ => f64::from_bits(x.bits() as u64),
    }
}

fn narrow(value: f64, ty: Type) -> u128 {
    match (ty, value.is_nan()) {
        (Type::F32, true) => 0x7fc0_0000,
        (Type::F32, false) => (value as f32).to_bits().into(),
        (_, true) => 0x7ff8_0000_0000_0000,
        (_, false) => value.to_bits().into(),
    }
}

pub(super) fn compare(cc: FloatCC, a: f64, b: f64) -> bool {
    let unordered = a.is_nan() || b.is_nan();
    match cc {
        FloatCC::Ord => !unordered,
        FloatCC::Uno => unordered,
        FloatCC::Eq => a == b,
        FloatCC::Ne => a != b,
        FloatCC::One => !unordered && a != b,
        FloatCC::Ueq => unordered || a == b,
        FloatCC::Lt => a < b,
        FloatCC::Le => a <= b,
        FloatCC::Gt => a > b,
        FloatCC::Ge => a >= b,
        FloatCC::Ult => unordered || a < b,
        FloatCC::Ule => unordered || a <= b,
        FloatCC::Ugt => unordered || a > b,
        FloatCC::Uge => unordered || a >= b,
    }
}

/// Traps unless the whole part of `value` is one of the integers of `ty` from `least` up.
fn exact(value: f64, least: f64, ty: Type) -> Result<(), TrapCode> {
    let count = (1u128 << (ty.bits() - 1)) as f64 * 2.0;
    match (least..least + count).contains(&value.trunc()) {
        true => Ok(()),
        false if value.is_nan() => Err(TrapCode::BAD_CONVERSION_TO_INTEGER),
        false => Err(TrapCode::INTEGER_OVERFLOW),
    }
}

fn to_unsigned(value: f64, ty: Type) -> u128 {
    (value as u128).min(u128::MAX >> (128 - ty.bits()))
}

fn to_signed(value: f64, ty: Type) -> u128 {
    let most = i128::MAX >> (128 - ty.bits());
    (value as i128).clamp(!most, most) as u128
}
