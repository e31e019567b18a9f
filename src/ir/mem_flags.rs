//! What a memory access promises, and how it is ordered.

use super::{Region, Scope, Space, TrapCode};

/// Where a [`MemFlags`] has its space plus one, and its scope, in two bits each.
const SPACE_SHIFT: u32 = 16;
const SCOPE_SHIFT: u32 = 18;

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

    /// An atomic need only acquire what it reads and release what it writes.
    #[must_use]
    pub const fn acq_rel(self) -> Self {
        Self(self.0 | Self::ACQUIRE_RELEASE)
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

/// Promises about a GPU's accesses. Other targets ignore them.
impl MemFlags {
    /// The address is in `space`, which spares a GPU finding that out.
    #[must_use]
    pub const fn in_space(self, space: Space) -> Self {
        Self(self.0 & !(3 << SPACE_SHIFT) | (space as u32 + 1) << SPACE_SHIFT)
    }

    /// An atomic need only synchronise within `scope`.
    #[must_use]
    pub const fn in_scope(self, scope: Scope) -> Self {
        Self(self.0 & !(3 << SCOPE_SHIFT) | (scope as u32) << SCOPE_SHIFT)
    }

    pub(crate) fn space(self) -> Option<Space> {
        (self.0 >> SPACE_SHIFT & 3).checked_sub(1).map(|index| Space::ALL[index as usize])
    }

    /// Without the promise of a space.
    pub(crate) const fn flat(self) -> Self {
        Self(self.0 & !(3 << SPACE_SHIFT))
    }

    pub(crate) fn scope(self) -> Scope {
        Scope::ALL[(self.0 >> SCOPE_SHIFT & 3) as usize]
    }
}

impl Default for MemFlags {
    fn default() -> Self {
        Self::new()
    }
}
