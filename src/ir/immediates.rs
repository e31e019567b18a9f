//! Operands that are part of an instruction: conditions, atomic operations and trap codes.

use super::keywords::keywords;
use std::fmt;
use std::num::NonZeroU8;

keywords! {
    /// How `icmp` compares: `S` is signed and `U` unsigned.
    IntCC {
        Eq "eq", Ne "ne",
        Slt "slt", Sge "sge", Sgt "sgt", Sle "sle",
        Ult "ult", Uge "uge", Ugt "ugt", Ule "ule",
    }
}

keywords! {
    /// How `fcmp` compares. Those that begin with `U`, and `Ne`, hold if either operand is NaN.
    FloatCC {
        Ord "ord", Uno "uno", Eq "eq", Ne "ne", One "one", Ueq "ueq",
        Lt "lt", Uge "uge", Le "le", Ugt "ugt", Gt "gt", Ule "ule", Ge "ge", Ult "ult",
    }
}

keywords! {
    /// What `atomic_rmw` does to memory.
    #[non_exhaustive]
    AtomicOp {
        Add "add", Sub "sub", And "and", Nand "nand", Or "or", Xor "xor", Xchg "xchg",
        Umin "umin", Umax "umax", Smin "smin", Smax "smax",
    }
}

impl IntCC {
    /// The condition that holds exactly when this one does not. Each is listed beside its own.
    pub(crate) fn inverse(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    /// The same condition for exchanged operands.
    pub(crate) fn swapped(self) -> Self {
        use IntCC::*;
        [Eq, Ne, Sgt, Sle, Slt, Sge, Ugt, Ule, Ult, Uge][self as usize]
    }

    /// The same order on unsigned operands.
    pub(crate) fn unsigned(self) -> Self {
        if self.is_signed() { Self::ALL[self as usize + 4] } else { self }
    }

    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sge | Self::Sgt | Self::Sle)
    }
}

impl FloatCC {
    /// The condition that holds exactly when this one does not. Each is listed beside its own.
    pub(crate) fn inverse(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }
}

/// Why code trapped.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TrapCode(NonZeroU8);

const FIRST_RESERVED: u8 = 251;
const RESERVED_NAMES: [&str; 5] = ["stk_ovf", "int_ovf", "heap_oob", "int_divz", "bad_toint"];

impl TrapCode {
    /// The frame would pass the function's stack limit.
    pub const STACK_OVERFLOW: Self = Self::reserved(0);
    /// A signed division or a conversion overflowed.
    pub const INTEGER_OVERFLOW: Self = Self::reserved(1);
    /// A memory access faulted.
    pub const HEAP_OUT_OF_BOUNDS: Self = Self::reserved(2);
    /// A divisor was zero.
    pub const INTEGER_DIVISION_BY_ZERO: Self = Self::reserved(3);
    /// NaN was converted to an integer.
    pub const BAD_CONVERSION_TO_INTEGER: Self = Self::reserved(4);

    const fn reserved(index: u8) -> Self {
        Self(NonZeroU8::new(FIRST_RESERVED + index).unwrap())
    }

    /// A code with a meaning of your own, if `code` is from 1 to 250.
    pub const fn user(code: u8) -> Option<Self> {
        if code < FIRST_RESERVED { Self::from_byte(code) } else { None }
    }

    pub(crate) const fn from_byte(byte: u8) -> Option<Self> {
        match NonZeroU8::new(byte) {
            Some(code) => Some(Self(code)),
            None => None,
        }
    }

    pub(crate) const fn byte(self) -> u8 {
        self.0.get()
    }

    pub(crate) fn from_name(name: &str) -> Option<Self> {
        match RESERVED_NAMES.iter().position(|&reserved| reserved == name) {
            Some(index) => Some(Self::reserved(index as u8)),
            None => Self::user(name.strip_prefix("user")?.parse().ok()?),
        }
    }
}

impl fmt::Display for TrapCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.byte().checked_sub(FIRST_RESERVED) {
            Some(index) => f.write_str(RESERVED_NAMES[index as usize]),
            None => write!(f, "user{}", self.0),
        }
    }
}

impl fmt::Debug for TrapCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
