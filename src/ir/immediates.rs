//! Operands that are part of an instruction: conditions, trap codes and memory flags.

use super::Region;
use std::fmt;
use std::num::NonZeroU8;

/// Defines an enum whose variants are keywords of the text format.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$about])* #[doc = concat!("`", $text, "` in text.")] $variant,)*
        }

        impl $name {
            #[allow(dead_code, reason = "only those that nodes hold are looked up by number")]
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),*];

            #[allow(dead_code, reason = "some are only printed")]
            pub(crate) fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($text => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(match self { $(Self::$variant => $text,)* })
            }
        }
    };
}
pub(super) use keywords;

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

/// What an atomic access orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ordering {
    Relaxed,
    AcquireRelease,
    Sequential,
}

/// Promises about a memory access. A broken promise makes the program's behaviour undefined.
//
// Bits 0-7 are switches, 8-15 the trap code (0: cannot trap), 16-19 a GPU's space and scope, and
// 20-31 the region plus one (0: any).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemFlags(pub(crate) u32);

impl MemFlags {
    const ALIGNED: u32 = 1;
    const READONLY: u32 = 2;
    const CAN_MOVE: u32 = 4;
    const LITTLE: u32 = 8;
    const BIG: u32 = 16;
    const VOLATILE: u32 = 32;
    const RELAXED: u32 = 64;
    const ACQUIRE_RELEASE: u32 = 128;
    pub(crate) const SWITCHES: [(u32, &str); 8] = [
        (Self::ALIGNED, "aligned"),
        (Self::READONLY, "readonly"),
        (Self::CAN_MOVE, "can_move"),
        (Self::LITTLE, "little"),
        (Self::BIG, "big"),
        (Self::VOLATILE, "volatile"),
        (Self::RELAXED, "relaxed"),
        (Self::ACQUIRE_RELEASE, "acq_rel"),
    ];

    /// No promises: the access may be unaligned, alias anything, and trap with `heap_oob`.
    pub const fn new() -> Self {
        Self(0).trapping(TrapCode::HEAP_OUT_OF_BOUNDS)
    }

    /// An aligned access that cannot trap.
    pub const fn trusted() -> Self {
        Self::new().aligned().notrap()
    }

    /// The address is a multiple of the access's size.
    #[must_use]
    pub const fn aligned(self) -> Self {
        Self(self.0 | Self::ALIGNED)
    }

    /// The memory does not change while the function runs.
    #[must_use]
    pub const fn readonly(self) -> Self {
        Self(self.0 | Self::READONLY)
    }

    /// The access is safe wherever its operands are available, even ahead of a branch.
    #[must_use]
    pub const fn can_move(self) -> Self {
        Self(self.0 | Self::CAN_MOVE)
    }

    /// The most significant byte comes first.
    #[must_use]
    pub const fn big_endian(self) -> Self {
        Self(self.0 & !Self::LITTLE | Self::BIG)
    }

    /// The access is made exactly as written: never removed, repeated, merged or moved.
    #[must_use]
    pub const fn volatile(self) -> Self {
        Self(self.0 | Self::VOLATILE)
    }

    /// An atomic need order no other access. Without this it is sequentially consistent.
    #[must_use]
    pub const fn relaxed(self) -> Self {
        Self(self.0 | Self::RELAXED)
    }

    /// An atomic need only acquire what it reads and release what it writes: `acq_rel` in text.
    #[must_use]
    pub const fn acquire(self) -> Self {
        Self(self.0 | Self::ACQUIRE_RELEASE)
    }

    /// The same as [`acquire`](Self::acquire), by the name that suits a store.
    #[must_use]
    pub const fn release(self) -> Self {
        self.acquire()
    }

    /// The access cannot fault, so it goes if its result is unused.
    #[must_use]
    pub const fn notrap(self) -> Self {
        Self(self.0 & !0xff00)
    }

    /// The access may fault, and is then reported as `code`.
    #[must_use]
    pub const fn trapping(self, code: TrapCode) -> Self {
        Self(self.notrap().0 | (code.byte() as u32) << 8)
    }

    /// The access overlaps none in another region. One with no region may overlap any.
    #[must_use]
    pub const fn in_region(self, region: Region) -> Self {
        Self(self.0 & 0xf_ffff | (region.0 + 1) << 20)
    }

    pub(crate) const fn trap_code(self) -> Option<TrapCode> {
        TrapCode::from_byte((self.0 >> 8) as u8)
    }

    pub(crate) fn region(self) -> Option<Region> {
        (self.0 >> 20).checked_sub(1).map(Region)
    }

    /// Without the promises that hold only within one function.
    pub(crate) const fn in_any_function(self) -> Self {
        Self(self.0 & 0xf_ffff & !(Self::READONLY | Self::CAN_MOVE))
    }

    #[cfg_attr(not(feature = "amdgpu"), allow(dead_code))]
    pub(crate) const fn is_aligned(self) -> bool {
        self.0 & Self::ALIGNED != 0
    }

    pub(crate) const fn unaligned(self) -> Self {
        Self(self.0 & !Self::ALIGNED)
    }

    pub(crate) const fn is_volatile(self) -> bool {
        self.0 & Self::VOLATILE != 0
    }

    /// Whether a load must happen even if nothing uses it.
    pub(crate) const fn is_observable(self) -> bool {
        self.trap_code().is_some() || self.is_volatile()
    }

    /// The stronger, if two are named.
    pub(crate) const fn ordering(self) -> Ordering {
        match (self.0 & Self::ACQUIRE_RELEASE, self.0 & Self::RELAXED) {
            (0, 0) => Ordering::Sequential,
            (0, _) => Ordering::Relaxed,
            _ => Ordering::AcquireRelease,
        }
    }

    pub(crate) const fn is_readonly(self) -> bool {
        self.0 & Self::READONLY != 0
    }

    /// Whether the access may run where the program would not have run it.
    pub(crate) const fn is_movable(self) -> bool {
        self.0 & Self::CAN_MOVE != 0 && self.trap_code().is_none()
    }

    pub(crate) const fn is_big_endian(self) -> bool {
        self.0 & Self::BIG != 0
    }

    pub(crate) const fn has_both_byte_orders(self) -> bool {
        self.is_big_endian() && self.0 & Self::LITTLE != 0
    }

    pub(crate) const fn little_endian(self) -> Self {
        Self(self.0 & !Self::BIG)
    }
}

impl Default for MemFlags {
    fn default() -> Self {
        Self::new()
    }
}
