//! Which operands an instruction can take.

use super::inst::{Arg, Bank, Inst, Mods};
use super::program::Program;
use super::table::{Format, Op, Operand, Ty, allow, flag};

/// What the instruction allows as a source, which DPP narrows.
pub(super) fn source(inst: &Inst, index: usize) -> Operand {
    let listed = inst.row().args.get(index).copied();
    match (listed, inst.mods.dpp) {
        (Some(operand), None) => operand,
        (Some(operand), Some(_)) => Operand { allows: allow::VGPR, ..operand },
        (None, Some(_)) if index == 3 => Operand { ty: Ty::B32, allows: allow::VGPR | allow::OFF },
        (None, _) => Operand { ty: Ty::B32, allows: allow::OFF },
    }
}

/// The word after the instruction that a source needs, if it is a constant and not inline.
pub(super) fn literal(inst: &Inst, index: usize) -> Option<u32> {
    let (bits, operand) = (inst.args[index].constant()?, inst.row().args.get(index)?);
    let is_inline = operand.allows & allow::INLINE != 0 && operand.ty.inline(bits).is_some();
    literal_for(inst.op, operand.ty, bits).filter(|_| !is_inline)
}

/// Whether one move can put these bits in a pair.
pub(super) fn is_one_move(bits: u64) -> bool {
    Ty::B64.inline(bits).is_some() || literal_for(Op::SMovB64, Ty::B64, bits).is_some()
}

/// The literal that gives these bits. The moves of a pair are known to extend it with zeros.
pub(super) fn literal_for(op: Op, ty: Ty, bits: u64) -> Option<u32> {
    match op {
        Op::SMovB64 | Op::VMovB64 => u32::try_from(bits).ok(),
        _ => ty.literal(bits),
    }
}

/// Whether a literal leaves only the short encoding, in which any mask is VCC.
pub(super) fn must_be_short(inst: &Inst) -> bool {
    inst.row().format.has_two_lengths()
        && (inst.op.is(flag::SHORT_ONLY) || literal(inst, 0).is_some())
}

/// Whether the row's short encoding has no place for the masks that it reads and writes.
pub(super) fn has_vcc_masks(op: Op) -> bool {
    let row = op.row();
    row.format == Format::Vopc
        || row.format == Format::Vop2 && (row.defs.len() == 2 || op == Op::VCndmaskB32)
}

/// Whether its scalar result can only be VCC.
pub(super) fn writes_vcc(inst: &Inst) -> bool {
    has_vcc_masks(inst.op) && must_be_short(inst)
}

impl Program {
    /// Whether the instruction can be encoded, once its registers are allocated.
    pub fn fits(&self, inst: &Inst) -> bool {
        inst.row().format == Format::Pseudo && inst.op != Op::TrapIf
            || self.misfit(inst).is_none() && inst.row().offsets().contains(&inst.offset)
    }

    /// A source that must be copied to a register of another kind, if any must.
    pub(super) fn misfit(&self, inst: &Inst) -> Option<usize> {
        if let Some(index) = (0..4).find(|&index| !self.suits(inst, index)) {
            return Some(index);
        }
        let format = inst.row().format;
        if format == Format::Mfma {
            let (sum, result) = (self.bank(inst.args[2]), self.bank(inst.defs[0]));
            return (sum.is_some() && sum != result).then_some(2);
        }
        if format.is_valu() {
            return self
                .crowds_bus(inst)
                .or_else(|| (must_be_short(inst) && !self.has_short_sources(inst)).then_some(0));
        }
        matches!((literal(inst, 0), literal(inst, 1)), (Some(a), Some(b)) if a != b).then_some(1)
    }

    /// Whether a source is of a kind that its place allows, taken alone.
    fn suits(&self, inst: &Inst, index: usize) -> bool {
        let (arg, Operand { ty, allows }) = (inst.args[index], source(inst, index));
        let first = match arg {
            Arg::None => return allows & allow::OFF != 0,
            Arg::Reg(_, word) => u16::from(word),
            // An aperture is a source of arithmetic only.
            Arg::SHARED_BASE | Arg::PRIVATE_BASE => return inst.op == Op::SMovB64,
            Arg::Fixed(number) => number,
            Arg::Imm(_) | Arg::Slot(_) => {
                let bits = arg.constant().unwrap_or_default();
                return allows & allow::INLINE != 0 && ty.inline(bits).is_some()
                    || allows & allow::LITERAL != 0 && literal_for(inst.op, ty, bits).is_some();
            }
        };
        self.bank(arg).is_some_and(|bank| {
            let aligned = first % u16::from(bank.alignment(inst.arg_words(index))) == 0;
            aligned && allows & 1 << bank as u8 != 0
        })
    }

    /// The vector unit reads only one SGPR or literal. Those that can be nothing else come first.
    fn crowds_bus(&self, inst: &Inst) -> Option<usize> {
        let mut taken = None;
        for movable in [false, true] {
            for (index, operand) in inst.row().args.iter().enumerate() {
                let arg = inst.args[index];
                let rider = match literal(inst, index) {
                    _ if (operand.allows & allow::VGPR != 0) != movable => continue,
                    Some(word) => (Arg::Imm(word.into()), 1),
                    None if self.bank(arg) == Some(Bank::Scalar) => (arg, operand.ty.words()),
                    None => continue,
                };
                // `v_div_fmas` counts its VCC even if another source is the same.
                if *taken.get_or_insert(rider) != rider || inst.reads_vcc() && movable {
                    return Some(index);
                }
            }
        }
        None
    }

    /// Whether the sources and modifiers allow the short encoding.
    pub(super) fn has_short_sources(&self, inst: &Inst) -> bool {
        let second = inst.args[1];
        inst.mods == Mods::NONE
            && (second == Arg::None
                || inst.op == Op::VFmamkF32
                || self.bank(second) == Some(Bank::Vector))
    }
}
