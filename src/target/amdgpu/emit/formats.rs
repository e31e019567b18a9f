//! Where each encoding keeps its fields. The encoder and the decoder both read these.

use crate::target::amdgpu::table::{Format, Row};

/// Which of a row's encodings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// That of its format.
    Own,
    Long,
    Dpp,
}

#[derive(Clone, Copy)]
pub(super) enum Field {
    Opcode,
    Def(usize),
    /// A source's code: a register of either unit, or a constant.
    Source(usize),
    /// A source that is a VGPR or an AGPR.
    Vector(usize),
    /// Half the number of the first source.
    Pair,
    /// The shared base of a global or scratch address, or all ones.
    Base,
    Present(usize),
    /// Whether the source, or the result if there is one, is in AGPRs.
    AccumulatorSource(usize),
    AccumulatorData(usize),
    // These four start from the given bit of their value.
    Offset(u8),
    Neg(u8),
    Abs(u8),
    OpSelHi(u8),
    NegHi,
    OpSel,
    Cache(u8),
    DppControl,
    BoundControl,
    BankMask,
    RowMask,
}

/// A field, its lowest bit and its width.
type Placed = (Field, u8, u8);

pub(super) struct Layout {
    /// The bits outside all fields.
    pub fixed: u64,
    pub bytes: usize,
    /// What to add to the row's opcode.
    pub first_opcode: u16,
    pub fields: [&'static [Placed]; 2],
}

use Field::*;

const THREE_SOURCES: &[Placed] =
    &[(Def(0), 0, 8), (Source(0), 32, 9), (Source(1), 41, 9), (Source(2), 50, 9)];
const VOP3: &[Placed] = &[(Opcode, 16, 10), (Abs(0), 8, 3), (Neg(0), 61, 3)];
const VOP3_WITH_CARRY: &[Placed] = &[(Opcode, 16, 10), (Def(1), 8, 7), (Neg(0), 61, 3)];
const VOP3P: &[Placed] = &[
    (Opcode, 16, 7),
    (OpSelHi(2), 14, 1),
    (OpSel, 11, 3),
    (NegHi, 8, 3),
    (OpSelHi(0), 59, 2),
    (Neg(0), 61, 3),
];
const MFMA: &[Placed] = &[
    (Opcode, 16, 7),
    (Offset(0), 8, 7),
    (Offset(7), 61, 3),
    (AccumulatorSource(0), 59, 1),
    (AccumulatorSource(1), 60, 1),
    (AccumulatorData(2), 15, 1),
];
const DPP: &[Placed] = &[
    (Vector(0), 32, 8),
    (DppControl, 40, 9),
    (BoundControl, 51, 1),
    (Neg(0), 52, 1),
    (Abs(0), 53, 1),
    (Neg(1), 54, 1),
    (Abs(1), 55, 1),
    (BankMask, 56, 4),
    (RowMask, 60, 4),
];
/// The first source's code that says that a DPP word follows.
const DPP_SOURCE: u64 = 250;
const SMEM: &[Placed] = &[
    (Opcode, 18, 8),
    (Def(0), 6, 7),
    (Pair, 0, 6),
    (Offset(0), 32, 21),
    (Source(1), 57, 7),
    (Present(1), 14, 1),
];
const DS: &[Placed] = &[
    (Opcode, 17, 8),
    (Offset(0), 0, 16),
    (Vector(0), 32, 8),
    (Vector(1), 40, 8),
    (Vector(2), 48, 8),
    (Def(0), 56, 8),
    (AccumulatorData(1), 25, 1),
];
const FLAT: &[Placed] = &[
    (Opcode, 18, 7),
    (Cache(0), 16, 1),
    (Cache(1), 25, 1),
    (Offset(0), 0, 13),
    (Vector(0), 32, 8),
    (Vector(2), 40, 8),
    (Def(0), 56, 8),
    (AccumulatorData(2), 55, 1),
];

impl Layout {
    pub fn of(row: &Row, form: Form) -> Self {
        let new = |fixed: u64, bytes, first: &'static [Placed], second: &'static [Placed]| Self {
            fixed,
            bytes,
            first_opcode: 0,
            fields: [first, second],
        };
        let short = |fixed: u64, fields| match form {
            Form::Dpp => new(fixed | DPP_SOURCE, 8, fields, DPP),
            _ => new(fixed, 4, fields, &[(Source(0), 0, 9)]),
        };
        let long = |first_opcode| {
            let fields = if row.defs.len() == 2 { VOP3_WITH_CARRY } else { VOP3 };
            Self { first_opcode, ..new(0x34 << 26, 8, THREE_SOURCES, fields) }
        };
        let two_sources = &[(Source(0), 0, 8), (Source(1), 8, 8)];
        let number = &[(Offset(0), 0, 16)];
        match row.format {
            Format::Vop1 if form == Form::Long => long(320),
            Format::Vop2 if form == Form::Long => long(256),
            Format::Vopc if form == Form::Long => long(0),
            Format::Vop3 => long(0),
            Format::Vop1 => short(0x3f << 25, &[(Opcode, 9, 8), (Def(0), 17, 8)]),
            Format::Vop2 if row.op == super::Op::VFmamkF32 => {
                short(0, &[(Opcode, 25, 6), (Def(0), 17, 8), (Vector(2), 9, 8)])
            }
            Format::Vop2 => short(0, &[(Opcode, 25, 6), (Def(0), 17, 8), (Vector(1), 9, 8)]),
            Format::Vopc => short(0x3e << 25, &[(Opcode, 17, 8), (Vector(1), 9, 8)]),
            Format::Vop3p => new(0x1a7 << 23, 8, THREE_SOURCES, VOP3P),
            Format::Mfma => new(0x1a7 << 23, 8, THREE_SOURCES, MFMA),
            Format::Sop2 => new(2 << 30, 4, &[(Opcode, 23, 7), (Def(0), 16, 7)], two_sources),
            Format::Sopc => new(0x17e << 23, 4, &[(Opcode, 16, 7)], two_sources),
            Format::Sop1 => {
                new(0x17d << 23, 4, &[(Opcode, 8, 8), (Def(0), 16, 7), (Source(0), 0, 8)], &[])
            }
            Format::Sopk if row.defs.is_empty() => {
                new(0xb << 28, 4, &[(Opcode, 23, 5), (Source(0), 16, 7)], number)
            }
            Format::Sopk => new(0xb << 28, 4, &[(Opcode, 23, 5), (Def(0), 16, 7)], number),
            Format::Sopp => new(0x17f << 23, 4, &[(Opcode, 16, 7)], number),
            Format::Smem => new(0x30 << 26 | 1 << 17, 8, SMEM, &[]),
            Format::Ds => new(0x36 << 26, 8, DS, &[]),
            Format::Flat => new(0x37 << 26, 8, FLAT, &[]),
            Format::Scratch => {
                new(0x37 << 26 | 1 << 14, 8, FLAT, &[(Base, 48, 7), (Present(0), 13, 1)])
            }
            Format::Global => new(0x37 << 26 | 2 << 14, 8, FLAT, &[(Base, 48, 7)]),
            Format::Cache => new(0x38 << 26, 8, &[(Opcode, 18, 7), (Cache(0), 14, 2)], &[]),
            Format::Pseudo => new(0, 0, &[], &[]),
        }
    }

    /// Each field, with its lowest bit and the mask of its value.
    pub fn fields(&self) -> impl Iterator<Item = (Field, u8, u64)> {
        let [first, second] = self.fields;
        first.iter().chain(second).map(|&(field, at, width)| (field, at, (1 << width) - 1))
    }
}
