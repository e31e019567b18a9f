//! The types of vectors and masks.

use super::Type;

/// Where a type's code holds its lane count, which is zero for a scalar.
const LANES_SHIFT: u32 = 5;
const SCALABLE: u16 = 1 << 4;
const LANE: u16 = SCALABLE - 1;

impl Type {
    /// The most lanes that a vector may have.
    pub const MAX_LANES: u32 = crate::limits::VECTOR.most as u32;
    /// The greatest `vscale`.
    pub(crate) const MAX_SCALE: u32 = 16;

    /// Sixteen `i8`s.
    pub const I8X16: Self = Self::I8.with_lanes(16);
    /// Eight `i16`s.
    pub const I16X8: Self = Self::I16.with_lanes(8);
    /// Four `i32`s.
    pub const I32X4: Self = Self::I32.with_lanes(4);
    /// Two `i64`s.
    pub const I64X2: Self = Self::I64.with_lanes(2);
    /// Four `f32`s.
    pub const F32X4: Self = Self::F32.with_lanes(4);
    /// Two `f64`s.
    pub const F64X2: Self = Self::F64.with_lanes(2);
    /// Stands for every mask in the opcode table.
    pub(crate) const MASK: Self = Self(1 << LANES_SHIFT);

    /// The vector of `lanes` of this scalar, if they number from 1 to [`MAX_LANES`](Self::MAX_LANES).
    pub const fn by(self, lanes: u32) -> Option<Self> {
        if self.is_int() || self.is_float() { self.with_lanes(lanes).existing() } else { None }
    }

    /// The mask of `lanes` truth values, written as in `i1x4`.
    pub const fn mask(lanes: u32) -> Option<Self> {
        Self::MASK.with_lanes(lanes).existing()
    }

    /// The vector with [`vscale`](crate::ir::Builder::vscale) times the lanes of this one, which must
    /// be a power of two from 2 up. It is written as in `i32x4xN`.
    pub const fn scalable(self) -> Option<Self> {
        if self.is_vector() {
            Self(self.0 | SCALABLE).with_lanes(self.lanes()).existing()
        } else {
            None
        }
    }

    /// Whether this is a vector or a mask.
    pub const fn is_vector(self) -> bool {
        self.0 > LANE
    }

    /// Whether this is a mask.
    pub const fn is_mask(self) -> bool {
        self.is_vector() && self.0 & LANE == 0
    }

    /// Whether the number of lanes depends on the processor.
    pub const fn is_scalable(self) -> bool {
        self.0 & SCALABLE != 0
    }

    /// The number of lanes: 1 for a scalar, and the least for a scalable vector.
    pub const fn lanes(self) -> u32 {
        if self.is_vector() { self.0 as u32 >> LANES_SHIFT } else { 1 }
    }

    /// The scalar that a lane is read and written as. For a mask that is `i8`.
    pub const fn lane(self) -> Self {
        if self.is_mask() { Self::I8 } else { Self(self.0 & LANE) }
    }

    /// The size of a lane in bits. For a mask that is 1.
    pub const fn lane_bits(self) -> u32 {
        1 << (self.0 & 7)
    }

    const fn existing(self) -> Option<Self> {
        if self.0 == 0 { None } else { Some(self) }
    }

    /// A vector like this one but with `lanes` lanes, or `VOID`.
    pub(crate) const fn with_lanes(self, lanes: u32) -> Self {
        let scales = !self.is_scalable() || (lanes > 1 && lanes.is_power_of_two());
        if self.0 == 0 || lanes == 0 || lanes > Self::MAX_LANES || !scales {
            return Self::VOID;
        }
        Self(self.0 & (LANE | SCALABLE) | (lanes as u16) << LANES_SHIFT)
    }

    /// A type of the same shape, with lanes like those of `other`.
    pub(crate) const fn with_lane(self, other: Self) -> Self {
        Self(self.0 & !LANE | other.0 & LANE)
    }

    /// The mask with a lane for each of this vector's.
    pub(crate) const fn as_mask(self) -> Self {
        self.with_lane(Self::MASK)
    }

    /// How the opcode table names a lane.
    pub(crate) const fn element(self) -> Self {
        if self.is_mask() { Self::MASK } else { self.lane() }
    }

    pub(crate) const fn half_lanes(self) -> Self {
        if self.lanes().is_multiple_of(2) { self.with_lanes(self.lanes() / 2) } else { Self::VOID }
    }

    pub(crate) const fn double_lanes(self) -> Self {
        self.with_lanes(self.lanes() * 2)
    }

    /// Twice the lanes at half the width, or `VOID`.
    pub(crate) const fn narrowed(self) -> Self {
        if self.lane_bits() > 8 { Self(self.0 - 1).double_lanes() } else { Self::VOID }
    }

    /// Half the lanes at twice the width, or `VOID`.
    pub(crate) const fn widened(self) -> Self {
        if matches!(self.lane_bits(), 8..=64) { Self(self.0 + 1).half_lanes() } else { Self::VOID }
    }

    /// Reads a name like `i32x4` or `i1x8xN`.
    pub(super) fn vector_from_name(name: &str) -> Option<Self> {
        // A lane's name has no `x`, so this comes back at most once.
        let (lane, rest) = name.split_once('x')?;
        let count = rest.strip_suffix("xN").unwrap_or(rest);
        let lanes = count.parse().ok()?;
        let fixed = if lane == "i1" { Self::mask(lanes) } else { Self::from_name(lane)?.by(lanes) };
        if count == rest { fixed } else { fixed?.scalable() }
    }

    pub(super) fn write_vector(self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (lanes, scale) = (self.lanes(), if self.is_scalable() { "xN" } else { "" });
        match self.is_mask() {
            true => write!(f, "i1x{lanes}{scale}"),
            false => write!(f, "{}x{lanes}{scale}", self.lane()),
        }
    }
}
