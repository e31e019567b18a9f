//! The types of values.

mod vectors;

use std::fmt;

/// The type of a value. Integers have no sign; each instruction says how it reads them.
//
// Bits 0-2 hold log2 of a lane's size in bits, and bit 3 marks a float. Bit 4 marks a scalable
// vector, and the rest hold a vector's lane count.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(u16);

const FLOAT: u16 = 8;

const NAMES: [(Type, &str); 9] = [
    (Type::I32, "i32"),
    (Type::I64, "i64"),
    (Type::I8, "i8"),
    (Type::I16, "i16"),
    (Type::I128, "i128"),
    (Type::F32, "f32"),
    (Type::F64, "f64"),
    (Type::F16, "f16"),
    (Type::F128, "f128"),
];

impl Type {
    /// The type of an instruction with no result.
    pub(crate) const VOID: Self = Self(0);
    /// An 8-bit integer, which is also what comparisons give.
    pub const I8: Self = Self(3);
    /// A 16-bit integer.
    pub const I16: Self = Self(4);
    /// A 32-bit integer.
    pub const I32: Self = Self(5);
    /// A 64-bit integer or an address.
    pub const I64: Self = Self(6);
    /// A 128-bit integer.
    pub const I128: Self = Self(7);
    /// An IEEE 754 half-precision float.
    pub const F16: Self = Self(FLOAT | 4);
    /// An IEEE 754 single-precision float.
    pub const F32: Self = Self(FLOAT | 5);
    /// An IEEE 754 double-precision float.
    pub const F64: Self = Self(FLOAT | 6);
    /// An IEEE 754 quadruple-precision float, whose arithmetic is done by library calls.
    pub const F128: Self = Self(FLOAT | 7);

    /// The size in bits. For a scalable vector, the least.
    pub const fn bits(self) -> u32 {
        self.lanes() << (self.0 & 7)
    }

    /// The size in memory.
    pub const fn bytes(self) -> u32 {
        self.bits() / 8
    }

    /// Whether this is a scalar integer.
    pub const fn is_int(self) -> bool {
        self.0 != 0 && self.0 < FLOAT
    }

    /// Whether this is a scalar float.
    pub const fn is_float(self) -> bool {
        self.0 & !7 == FLOAT
    }

    /// Whether this is a scalar that legalising splits into two words.
    pub(crate) const fn is_wide(self) -> bool {
        matches!(self, Self::I128 | Self::F128)
    }

    /// Whether this is neither a vector nor `f16`.
    #[inline]
    pub(crate) const fn is_plain(self) -> bool {
        !self.is_vector() && self.0 != Self::F16.0
    }

    pub(crate) fn from_name(name: &str) -> Option<Self> {
        let scalar = NAMES.iter().find(|row| row.1 == name).map(|row| row.0);
        let counter = || (name == "svcount").then_some(Self::COUNTER);
        scalar.or_else(|| Self::vector_from_name(name)).or_else(counter)
    }

    /// The integer of `bytes` bytes, a power of two up to 16.
    pub(crate) const fn int_of_bytes(bytes: u32) -> Self {
        Self(bytes.trailing_zeros() as u16 + 3)
    }

    /// The integer, or the vector of integers, of the same size.
    pub(crate) const fn as_int(self) -> Self {
        Self(self.0 & !FLOAT)
    }

    /// The integer of half the size, or `VOID`.
    pub(crate) const fn half(self) -> Self {
        if self.is_int() && self.bits() > 8 { Self(self.0 - 1) } else { Self::VOID }
    }

    /// The integer of twice the size, or `VOID`.
    pub(crate) const fn double(self) -> Self {
        if self.is_int() && self.bits() < 128 { Self(self.0 + 1) } else { Self::VOID }
    }

    /// Sign-extends the low bits of `value` that this type holds: how constants are stored.
    pub(crate) const fn sign_extend(self, value: i64) -> i64 {
        let unused = 64u32.saturating_sub(self.bits());
        value << unused >> unused
    }

    /// Zero-extends the low bits of `value` that this type holds.
    pub(crate) const fn zero_extend(self, value: i64) -> u64 {
        let unused = 64u32.saturating_sub(self.bits());
        (value as u64) << unused >> unused
    }

    pub(crate) const fn code(self) -> u16 {
        self.0
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_vector() {
            return self.write_vector(f);
        }
        f.write_str(NAMES.iter().find(|row| row.0 == *self).map_or("nothing", |row| row.1))
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
