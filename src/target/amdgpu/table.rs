//! The rows that `meta/amdgpu` generates, and the constants that each type of operand can hold.

#[allow(dead_code, clippy::identity_op)]
mod generated {
    use super::{Format, Operand, Row, Ty, allow::*, flag::*};
    include!(concat!(env!("OUT_DIR"), "/amdgpu_table.rs"));
}
pub(crate) use generated::{Op, ROWS};

/// One operation.
pub(crate) struct Row {
    pub op: Op,
    pub name: &'static str,
    /// `Vop1`, `Vop2` and `Vopc` have a long form too, and the first two a DPP form.
    pub format: Format,
    /// The opcode in that format.
    pub number: u16,
    pub defs: &'static [Operand],
    pub args: &'static [Operand],
    flags: u16,
    /// For MFMA: how long it takes.
    pub passes: u8,
    /// The row that does the same with the first two sources swapped.
    pub commuted: Option<Op>,
    /// A shorter row, for a 16-bit constant or for a result that replaces the last source.
    pub compact: Option<Op>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Pseudo,
    Sop1,
    Sop2,
    Sopc,
    Sopk,
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    Mfma,
    Ds,
    Global,
    Scratch,
    Flat,
    Cache,
}

pub(crate) mod flag {
    /// It must run even if nothing reads its results.
    pub const EFFECT: u16 = 1;
    pub const STORES: u16 = 1 << 1;
    pub const READS_SCC: u16 = 1 << 2;
    pub const WRITES_SCC: u16 = 1 << 3;
    /// Its result replaces its last source.
    pub const TIED: u16 = 1 << 4;
    pub const SHORT_ONLY: u16 = 1 << 5;
    pub const TRANSCENDENTAL: u16 = 1 << 6;
    /// It reads or writes one lane, whether or not that is active.
    pub const ONE_LANE: u16 = 1 << 7;
    /// MFMA of 16-bit floats, whose hazards differ.
    pub const NARROW_INPUTS: u16 = 1 << 8;
    /// Its `offset` is two bytes, each counting elements.
    pub const TWO_OFFSETS: u16 = 1 << 9;
    /// Its `offset` is a branch's distance in words, some other number, or a signed constant.
    pub const LABEL: u16 = 1 << 10;
    pub const NUMBER: u16 = 1 << 11;
    pub const SIGNED: u16 = 1 << 12;
}

/// What an operand may be.
pub(crate) mod allow {
    pub const SGPR: u8 = 1;
    pub const VGPR: u8 = 1 << 1;
    pub const AGPR: u8 = 1 << 2;
    pub const INLINE: u8 = 1 << 3;
    pub const LITERAL: u8 = 1 << 4;
    pub const OFF: u8 = 1 << 5;
    pub const ONLY_VCC: u8 = 1 << 6;
}

#[derive(Clone, Copy)]
pub(crate) struct Operand {
    pub ty: Ty,
    pub allows: u8,
}

/// How an operand's bits are read. `B` is for integers and plain bits, and `Pk` for two of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ty {
    F16,
    B32,
    F32,
    B64,
    F64,
    PkB16,
    PkF16,
    PkF32,
    B96,
    B128,
    B256,
    B512,
}

impl Op {
    #[inline]
    pub fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    /// Whether its row has any of these flags.
    #[inline]
    pub fn is(self, flags: u16) -> bool {
        self.row().flags & flags != 0
    }
}

impl Row {
    /// The offsets, or other numbers, that its encoding holds.
    pub fn offsets(&self) -> std::ops::RangeInclusive<i32> {
        match self.format {
            Format::Global | Format::Scratch => -0x1000..=0xfff,
            Format::Flat => 0..=0xfff,
            Format::Smem => -0x10_0000..=0xf_ffff,
            Format::Mfma => 0..=0x3ff,
            _ if self.op.is(flag::LABEL | flag::SIGNED) => -0x8000..=0x7fff,
            Format::Ds | Format::Sopk => 0..=0xffff,
            _ if self.op.is(flag::NUMBER) => 0..=0xffff,
            _ => 0..=0,
        }
    }
}

impl Format {
    /// Whether the vector unit runs it. The matrix core is apart.
    pub fn is_valu(self) -> bool {
        matches!(self, Self::Vop1 | Self::Vop2 | Self::Vopc | Self::Vop3 | Self::Vop3p)
    }

    pub fn has_two_lengths(self) -> bool {
        matches!(self, Self::Vop1 | Self::Vop2 | Self::Vopc)
    }

    pub fn is_vector_memory(self) -> bool {
        matches!(self, Self::Global | Self::Scratch | Self::Flat)
    }
}

/// The inline floats, from source code 240 on, as f16, f32 and f64. The last is 1 / 2π.
const FLOATS: [(u16, u32, u64); 9] = [
    (0x3800, 0x3f00_0000, 0x3fe0 << 48),
    (0xb800, 0xbf00_0000, 0xbfe0 << 48),
    (0x3c00, 0x3f80_0000, 0x3ff0 << 48),
    (0xbc00, 0xbf80_0000, 0xbff0 << 48),
    (0x4000, 0x4000_0000, 0x4000 << 48),
    (0xc000, 0xc000_0000, 0xc000 << 48),
    (0x4400, 0x4080_0000, 0x4010 << 48),
    (0xc400, 0xc080_0000, 0xc010 << 48),
    (0x3118, 0x3e22_f983, 0x3fc4_5f30_6dc9_c882),
];

impl Ty {
    pub fn words(self) -> u8 {
        match self {
            Self::B64 | Self::F64 | Self::PkF32 => 2,
            Self::B96 => 3,
            Self::B128 => 4,
            Self::B256 => 8,
            Self::B512 => 16,
            _ => 1,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64 | Self::PkF16 | Self::PkF32)
    }

    pub fn is_packed(self) -> bool {
        matches!(self, Self::PkB16 | Self::PkF16 | Self::PkF32)
    }

    /// The bits of a constant that such an operand reads. One of over two words repeats a word.
    pub fn cut(self, bits: u64) -> u64 {
        match self {
            Self::F16 => bits & 0xffff,
            Self::B64 | Self::F64 | Self::PkF32 => bits,
            _ => bits & 0xffff_ffff,
        }
    }

    /// The bits that an inline constant gives, before `op_sel` picks from them.
    pub fn inline_bits(self, code: u16) -> Option<u64> {
        let integer = match code {
            128..=192 => i64::from(code) - 128,
            193..=208 => 192 - i64::from(code),
            _ => {
                let &(half, single, double) = FLOATS.get(usize::from(code.checked_sub(240)?))?;
                return match self {
                    Self::F16 | Self::PkF16 => Some(half.into()),
                    Self::B64 | Self::F64 => Some(double),
                    _ => Some(single.into()),
                };
            }
        };
        Some(if self == Self::PkF32 { Self::F32 } else { self }.cut(integer as u64))
    }

    /// The source code of the inline constant that gives these bits.
    pub fn inline(self, bits: u64) -> Option<u16> {
        let gives = |&code: &u16| self.inline_bits(code) == Some(self.cut(bits));
        match bits as i8 {
            0 if self.cut(bits) == 0 => Some(128),
            small @ 1..=64 => Some(128 + small as u16).filter(gives),
            small @ -16..=-1 => Some(192 + u16::from(small.unsigned_abs())).filter(gives),
            _ => None,
        }
        .or_else(|| (240..=248).find(gives))
    }

    /// The literal that gives these bits.
    pub fn literal(self, bits: u64) -> Option<u32> {
        match self {
            Self::F64 => (bits as u32 == 0).then_some((bits >> 32) as u32),
            // Instructions differ in how they extend it.
            Self::B64 => (bits < 1 << 31).then_some(bits as u32),
            _ => Some(self.cut(bits) as u32),
        }
    }
}
