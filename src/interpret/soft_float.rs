//! `f16` and `f128`, which the host may lack.
//!
//! All work is done on `f128`s, which hold every other float exactly, and have so many more bits
//! than an `f16` that rounding twice changes nothing.

use crate::ir::{Node, Opcode, Scalar, TrapCode, Type};
use rustc_apfloat::ieee::{Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round as Mode, Status};

/// The result of an instruction, or `None` if it only moves bits.
pub(super) fn evaluate(node: &Node, [x, y, z]: [Scalar; 3]) -> Result<Option<u128>, TrapCode> {
    use Opcode::*;
    let (a, b, c, ty) = (widen(x), widen(y), widen(z), node.ty);
    let whole = |mode| a.round_to_integral(mode).value;
    let below = a < b || (a == b && a.is_negative());
    let value = match node.op {
        Fadd => (a + b).value,
        Fsub => (a - b).value,
        Fmul => (a * b).value,
        Fdiv => (a / b).value,
        Fma => a.mul_add(b, c).value,
        Sqrt => square_root(a),
        Fmin | Fmax if a.is_nan() || b.is_nan() => Quad::NAN,
        FminNum | FmaxNum if a.is_nan() => b,
        FminNum | FmaxNum if b.is_nan() => a,
        Fmin | FminNum if below => a,
        Fmax | FmaxNum if !below => a,
        Fmin | FminNum | Fmax | FmaxNum => b,
        Ceil => whole(Mode::TowardPositive),
        Floor => whole(Mode::TowardNegative),
        Trunc => whole(Mode::TowardZero),
        Nearest => whole(Mode::NearestTiesToEven),
        Round => whole(Mode::NearestTiesToAway),
        Fpromote | Fdemote => a,
        FcvtFromUint => Quad::from_u128(x.bits()).value,
        FcvtFromSint => Quad::from_i128(x.signed()).value,
        Fcmp => {
            let (a, b) = match a.partial_cmp(&b) {
                None => (f64::NAN, 0.0),
                Some(order) => (f64::from(order as i8), 0.0),
            };
            return Ok(Some(super::float::compare(node.get(), a, b).into()));
        }
        FcvtToUint | FcvtToUintSat | FcvtToUintUnchecked => {
            return to_int(node, a, false).map(Some);
        }
        FcvtToSint | FcvtToSintSat | FcvtToSintUnchecked => return to_int(node, a, true).map(Some),
        _ => return Ok(None),
    };
    Ok(Some(narrow(if value.is_nan() { Quad::NAN } else { value }, ty)))
}

fn convert<From: FloatConvert<To>, To: Float>(value: From) -> To {
    value.convert(&mut false).value
}

fn widen(x: Scalar) -> Quad {
    match x.ty() {
        Type::F16 => convert(Half::from_bits(x.bits())),
        Type::F32 => convert(Single::from_bits(x.bits())),
        Type::F64 => convert(Double::from_bits(x.bits())),
        _ => Quad::from_bits(x.bits()),
    }
}

fn narrow(value: Quad, ty: Type) -> u128 {
    match ty {
        Type::F16 => convert::<_, Half>(value).to_bits(),
        Type::F32 => convert::<_, Single>(value).to_bits(),
        Type::F64 => convert::<_, Double>(value).to_bits(),
        _ => value.to_bits(),
    }
}

fn to_int(node: &Node, value: Quad, signed: bool) -> Result<u128, TrapCode> {
    let width = node.ty.bits() as usize;
    let result = match signed {
        true => value.to_i128_r(width, Mode::TowardZero, &mut true).map(|int| int as u128),
        false => value.to_u128_r(width, Mode::TowardZero, &mut true),
    };
    match matches!(node.op, Opcode::FcvtToUint | Opcode::FcvtToSint) {
        true if value.is_nan() => Err(TrapCode::BAD_CONVERSION_TO_INTEGER),
        true if result.status.contains(Status::INVALID_OP) => Err(TrapCode::INTEGER_OVERFLOW),
        _ => Ok(result.value),
    }
}

/// By long division in base two. A root is never halfway, so one more bit decides the rounding.
fn square_root(value: Quad) -> Quad {
    if value.is_zero() || (value.is_infinite() && !value.is_negative()) {
        return value;
    }
    if value.is_nan() || value.is_negative() {
        return Quad::NAN;
    }
    let (fraction_bits, exponent) = (Quad::PRECISION as i32 - 1, value.ilogb().div_euclid(2));
    // From 1 up to 4, in fixed point.
    let digits = value.scalbn(fraction_bits - 2 * exponent).to_u128(128).value;
    let (mut root, mut rest) = (0u128, 0u128);
    for step in 0..fraction_bits + 2 {
        let pair = u32::try_from(fraction_bits - 2 * step).map_or(0, |shift| digits >> shift & 3);
        rest = rest << 2 | pair;
        let trial = root << 2 | 1;
        root = root << 1 | u128::from(rest >= trial);
        rest = rest.checked_sub(trial).unwrap_or(rest);
    }
    Quad::from_u128(root.div_ceil(2)).value.scalbn(exponent - fraction_bits)
}
