//! One machine instruction, before or after allocation.
//!
//! An instruction names an operation, never an encoding. Masks and carries are ordinary pairs of
//! SGPRs. SCC is implicit: a reader takes it from the nearest earlier writer in its block, and
//! nothing that a later stage puts between them changes it.
//!
//! | Pseudo-instruction | What it does |
//! |---|---|
//! | `Copy` | Gives its result's words from `args[0]`, between any banks. An `Imm` repeats if the result has over two words, and `None` leaves it unset. |
//! | `Tuple` | Gives one word for each of [`Program::parts`](super::program::Program::parts). |
//! | `Address` | Gives the address of `Program::symbols[offset]`, and changes SCC. |
//! | `TrapIf` | Traps if the mask has an active lane. |

use super::table::{Format, Op, Row, flag};
use crate::ir::Value;

/// The pair through which a far branch goes. It is never allocated.
pub(crate) const FAR_BRANCH_SGPRS: std::ops::Range<u16> = 100..102;

/// What `s_trap` takes to abort the launch.
pub(crate) const ABORT: i32 = 2;

/// A virtual register: one or more consecutive words of one bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Vreg(pub u32);

impl Vreg {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Bank {
    Scalar,
    Vector,
    Accumulator,
}

impl Bank {
    /// The number of its first register, in an [`Arg::Fixed`].
    pub fn first(self) -> u16 {
        self as u16 * 256
    }

    pub fn of(number: u16) -> Self {
        [Self::Scalar, Self::Vector, Self::Accumulator][usize::from(number / 256)]
    }

    /// What the number of the first register of so many must be a multiple of.
    pub fn alignment(self, words: u8) -> u8 {
        match words {
            ..=1 => 1,
            3.. if self == Self::Scalar => 4,
            _ => 2,
        }
    }
}

/// An operand. Its row says how many words it has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Arg {
    #[default]
    None,
    /// From this word of the register on.
    Reg(Vreg, u8),
    /// The bits that the operand reads, before `op_sel`, `neg` and `abs`.
    Imm(u64),
    /// An offset in the lane's scratch memory.
    Slot(u32),
    /// From this hardware register on: see [`Bank::first`].
    Fixed(u16),
}

impl Arg {
    pub const VCC: Self = Self::Fixed(106);
    pub const EXEC: Self = Self::Fixed(126);
    /// The flat addresses of LDS and of scratch memory, to read as pairs.
    pub const SHARED_BASE: Self = Self::Fixed(235);
    pub const PRIVATE_BASE: Self = Self::Fixed(237);

    #[inline]
    pub fn vreg(self) -> Option<Vreg> {
        if let Self::Reg(vreg, _) = self { Some(vreg) } else { None }
    }

    #[inline]
    pub fn constant(self) -> Option<u64> {
        match self {
            Self::Imm(bits) => Some(bits),
            Self::Slot(offset) => Some(offset.into()),
            _ => None,
        }
    }

    /// The same operand from so many words further on.
    #[inline]
    pub fn skip(self, words: u8) -> Self {
        match self {
            Self::Reg(vreg, word) => Self::Reg(vreg, word + words),
            Self::Fixed(number) => Self::Fixed(number + u16::from(words)),
            Self::Imm(bits) => Self::Imm(bits.checked_shr(32 * u32::from(words)).unwrap_or(0)),
            Self::Slot(_) if words > 0 => Self::Imm(0),
            _ => self,
        }
    }
}

/// What changes an instruction's meaning. The first five have a bit for each source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mods {
    /// For a packed source, of the low half.
    pub neg: u8,
    pub neg_hi: u8,
    pub abs: u8,
    /// Which half of a packed source feeds the low result, and which the high one.
    pub op_sel: u8,
    pub op_sel_hi: u8,
    /// `SC0`, `SC1` or both. An atomic's `SC0` follows from its row.
    pub cache: u8,
    /// A volatile load: it stays though unused, and keeps its place.
    pub volatile: bool,
    /// Lanes that it does not write keep `args[3]`, or are unset if that is `None`.
    pub dpp: Option<Dpp>,
}

impl Mods {
    pub const SC0: u8 = 1;
    pub const SC1: u8 = 2;

    pub const NONE: Self = Self {
        neg: 0,
        neg_hi: 0,
        abs: 0,
        op_sel: 0,
        op_sel_hi: 7,
        cache: 0,
        volatile: false,
        dpp: None,
    };
}

/// Which lane the first source comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dpp {
    pub control: u16,
    pub row_mask: u8,
    pub bank_mask: u8,
    pub bound_control: bool,
}

impl Dpp {
    /// The control's name in assembly, if gfx942 has it.
    pub fn control_name(self) -> Option<String> {
        let (control, count) = (self.control, self.control & 15);
        Some(match control {
            ..=0xff => {
                let [a, b, c, d] = [0, 2, 4, 6].map(|at| control >> at & 3);
                format!("quad_perm:[{a},{b},{c},{d}]")
            }
            0x101..=0x10f => format!("row_shl:{count}"),
            0x111..=0x11f => format!("row_shr:{count}"),
            0x121..=0x12f => format!("row_ror:{count}"),
            0x130 => "wave_shl:1".to_owned(),
            0x134 => "wave_rol:1".to_owned(),
            0x138 => "wave_shr:1".to_owned(),
            0x13c => "wave_ror:1".to_owned(),
            0x140 => "row_mirror".to_owned(),
            0x141 => "row_half_mirror".to_owned(),
            0x142 => "row_bcast:15".to_owned(),
            0x143 => "row_bcast:31".to_owned(),
            0x150..=0x15f => format!("row_newbcast:{count}"),
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Inst {
    pub op: Op,
    pub defs: [Arg; 2],
    pub args: [Arg; 4],
    /// An address's offset, the constant of SOPK or SOPP, or MFMA's `cbsz | abid << 3 | blgp << 7`.
    pub offset: i32,
    pub mods: Mods,
    /// For a pseudo-instruction: the words that it gives.
    pub words: u8,
    /// The IR instruction that it came from.
    pub origin: Value,
}

impl Inst {
    pub fn new(op: Op, defs: &[Arg], args: &[Arg]) -> Self {
        Self {
            op,
            defs: std::array::from_fn(|index| defs.get(index).copied().unwrap_or_default()),
            args: std::array::from_fn(|index| args.get(index).copied().unwrap_or_default()),
            offset: 0,
            mods: Mods::NONE,
            words: 0,
            origin: Value::NOTHING,
        }
    }

    pub fn copy(to: Arg, from: Arg, words: u8) -> Self {
        Self { words, ..Self::new(Op::Copy, &[to], &[from]) }
    }

    /// Waits until at most so many accesses are pending: of vector memory, and of LDS or SMEM.
    pub fn wait(vector: Option<u8>, others: Option<u8>) -> Self {
        let [vector, others] = [vector.unwrap_or(63), others.unwrap_or(15)].map(i32::from);
        Self::new(Op::SWaitcnt, &[], &[]).at(vector & 15 | vector >> 4 << 14 | 0x70 | others << 8)
    }

    /// The two counts of a wait. 63 and 15 wait for nothing.
    pub fn counts(&self) -> [u8; 2] {
        [self.offset & 15 | self.offset >> 14 << 4, self.offset >> 8 & 15].map(|count| count as u8)
    }

    pub fn at(self, offset: i32) -> Self {
        Self { offset, ..self }
    }

    #[inline]
    pub fn row(&self) -> &'static Row {
        self.op.row()
    }

    #[inline]
    pub fn def_words(&self, index: usize) -> u8 {
        self.row().defs.get(index).map_or(self.words, |def| def.ty.words())
    }

    #[inline]
    pub fn arg_words(&self, index: usize) -> u8 {
        let row = self.row();
        if index == 0 && row.format == Format::Global && self.args[1] != Arg::None {
            return 1;
        }
        row.args.get(index).map_or(self.words.max(1), |arg| arg.ty.words())
    }

    /// The source whose register the first result takes over.
    #[inline]
    pub fn tied(&self) -> Option<usize> {
        match self.mods.dpp {
            Some(_) => Some(3).filter(|_| self.args[3] != Arg::None),
            None => self.op.is(flag::TIED).then_some(2),
        }
    }

    /// Whether its fourth source can only be VCC.
    pub fn reads_vcc(&self) -> bool {
        self.row().args.len() == 4
    }

    pub fn writes_scc(&self) -> bool {
        self.op.is(flag::WRITES_SCC) || self.op == Op::Address
    }

    /// The same operation with its first two sources, and their modifiers, swapped.
    pub fn commuted(&self) -> Option<Self> {
        let op = self.row().commuted.filter(|_| self.mods.dpp.is_none())?;
        let mut other = Self { op, ..*self };
        other.args.swap(0, 1);
        let Mods { neg, neg_hi, abs, op_sel, op_sel_hi, .. } = &mut other.mods;
        for bits in [neg, neg_hi, abs, op_sel, op_sel_hi] {
            *bits = *bits & !3 | (*bits & 1) << 1 | *bits >> 1 & 1;
        }
        Some(other)
    }
}
