//! Concrete values.

use super::{Type, literal};
use crate::{Error, ErrorKind, Result};
use std::fmt;

/// An argument or result: a type and its bits. Two are equal if their bits are, NaNs included.
///
/// It may also be a vector or a mask of up to 128 bits, with its first lane in the lowest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scalar {
    ty: Type,
    bits: u128,
}

impl Scalar {
    /// The value of type `ty` made of the low bits of `bits`.
    pub const fn from_bits(ty: Type, bits: u128) -> Self {
        Self { ty, bits: bits & (u128::MAX >> 128u32.saturating_sub(ty.bits())) }
    }

    /// Reads a literal of the text format as a value of type `ty`.
    ///
    /// A vector is its lanes, as in `[1 2 3 4]` or `1 2 3 4`, or else one hexadecimal number.
    pub fn parse(ty: Type, text: &str) -> Result<Self> {
        Self::check_type(ty)?;
        let lanes = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
        let one_number = text.starts_with("0x") && !text.contains(char::is_whitespace);
        let bits = match ty.is_vector() {
            true if !one_number || ty.lanes() == 1 => {
                let lanes = lanes.split_whitespace().map(|lane| Self::parse(ty.lane(), lane));
                let lanes = lanes.collect::<Result<Vec<_>>>()?;
                match lanes.len() == ty.lanes() as usize {
                    true => Ok(Self::from_lanes(ty, &lanes).bits),
                    false => Err(format!("{ty} has {} lanes, not {}", ty.lanes(), lanes.len())),
                }
            }
            _ if ty.is_float() => literal::parse_float(text, ty),
            _ => literal::parse_int(text, ty.bits()),
        };
        Ok(Self::from_bits(ty, bits.map_err(|cause| Error::new(ErrorKind::Syntax, cause))?))
    }

    /// Refuses a type that is too long.
    pub(crate) fn check_type(ty: Type) -> Result<()> {
        if ty.bits() <= 128 && !ty.is_scalable() {
            return Ok(());
        }
        Err(Error::unsupported(format!("a value of type {ty} cannot be given or shown"))
            .help("call it from a function whose arguments and results have at most 128 bits"))
    }

    pub(crate) fn from_lanes(ty: Type, lanes: &[Self]) -> Self {
        let bits = |lane: &Self| if ty.is_mask() { (lane.bits != 0).into() } else { lane.bits };
        let append = |high: u128, lane| high.unbounded_shl(ty.lane_bits()) | bits(lane);
        Self::from_bits(ty, lanes.iter().rfold(0, append))
    }

    /// Each lane of a vector, or just a scalar itself.
    pub fn lanes(self) -> impl Iterator<Item = Self> {
        let (ty, width) = (self.ty, self.ty.lane_bits());
        let bits = move |index| self.bits.unbounded_shr(index * width) & u128::MAX >> (128 - width);
        (0..ty.lanes()).map(move |index| Self::from_bits(ty.lane(), bits(index)))
    }

    /// The type.
    pub const fn ty(self) -> Type {
        self.ty
    }

    /// The bits, zero-extended.
    pub const fn bits(self) -> u128 {
        self.bits
    }

    /// The bits, sign-extended.
    pub const fn signed(self) -> i128 {
        let unused = 128u32.saturating_sub(self.ty.bits());
        (self.bits as i128) << unused >> unused
    }
}

macro_rules! conversions {
    ($($rust:ty => $ty:ident, |$value:ident| $bits:expr;)*) => {$(
        impl From<$rust> for Scalar {
            fn from($value: $rust) -> Self {
                Self::from_bits(Type::$ty, $bits as u128)
            }
        }
    )*};
}

conversions! {
    i8 => I8, |value| value;
    i16 => I16, |value| value;
    i32 => I32, |value| value;
    i64 => I64, |value| value;
    i128 => I128, |value| value;
    f32 => F32, |value| value.to_bits();
    f64 => F64, |value| value.to_bits();
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ty.is_float() {
            _ if self.ty.is_vector() => f.write_str(&literal::bracketed(self.lanes())),
            true => f.write_str(&literal::format_float(self.bits, self.ty)),
            false => write!(f, "{}", self.signed()),
        }
    }
}

impl fmt::Debug for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}: {}", self.ty)
    }
}
