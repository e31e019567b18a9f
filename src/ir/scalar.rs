//! Concrete values.

use super::{Type, literal};
use crate::{Error, ErrorKind, Result};
use std::fmt;

/// An argument or result: a type and its bits. Two are equal if their bits are, NaNs included.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scalar {
    ty: Type,
    bits: u128,
}

impl Scalar {
    /// The value of type `ty` made of the low bits of `bits`.
    pub const fn from_bits(ty: Type, bits: u128) -> Self {
        Self { ty, bits: bits & (u128::MAX >> (128 - ty.bits())) }
    }

    /// Reads a literal of the text format as a value of type `ty`.
    pub fn parse(ty: Type, text: &str) -> Result<Self> {
        let bits = match ty.is_float() {
            true => literal::parse_float(text, ty).map(u128::from),
            false => literal::parse_int(text, ty.bits()),
        };
        Ok(Self::from_bits(ty, bits.map_err(|cause| Error::new(ErrorKind::Syntax, cause))?))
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
        let unused = 128 - self.ty.bits();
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
            true => f.write_str(&literal::format_float(self.bits as u64, self.ty)),
            false => write!(f, "{}", self.signed()),
        }
    }
}

impl fmt::Debug for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}: {}", self.ty)
    }
}
