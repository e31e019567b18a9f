//! From an allocated instruction to its bytes.

use super::formats::{Field, Form, Layout};
use crate::target::amdgpu::inst::{Arg, Bank, Inst, Mods};
use crate::target::amdgpu::operands::{has_vcc_masks, literal, must_be_short};
use crate::target::amdgpu::program::Program;
use crate::target::amdgpu::table::{Format, Op, allow, flag};
use crate::{Error, Result};

/// The source code that says that a literal follows.
pub(super) const LITERAL: u16 = 255;

impl Program {
    /// Appends the shortest encoding. An operand that does not fit is an error, never wrong bits.
    pub(crate) fn encode(&self, inst: &Inst, out: &mut Vec<u8>) -> Result<()> {
        let (short, form) = self.shortest(inst);
        if !self.is_encodable(&short, form) {
            return Err(Error::internal(format!("cannot encode {inst:?}")));
        }
        put(&short, form, out);
        Ok(())
    }

    pub(crate) fn is_encodable(&self, inst: &Inst, form: Form) -> bool {
        let row = inst.row();
        let suits = |(index, def): (usize, &super::Operand)| {
            matches!(inst.defs[index], Arg::Fixed(number) if {
                let bank = Bank::of(number);
                def.allows & 1 << bank as u8 != 0
                    && number % u16::from(bank.alignment(def.ty.words())) == 0
            })
        };
        let is_short = row.format.has_two_lengths() && form == Form::Own;
        row.format != Format::Pseudo
            && self.fits(inst)
            && row.defs.iter().enumerate().all(suits)
            && inst.args.iter().all(|arg| arg.vreg().is_none())
            && inst.tied().is_none_or(|index| inst.args[index] == inst.defs[0])
            && (row.args.get(3).is_none() || inst.args[3] == Arg::VCC)
            && if is_short { self.can_be_short(inst) } else { !must_be_short(inst) }
            && has_only_its_modifiers(inst)
    }

    fn can_be_short(&self, inst: &Inst) -> bool {
        let is_vcc = |arg: Arg| arg == Arg::VCC || self.bank(arg) != Some(Bank::Scalar);
        self.has_short_sources(inst)
            && (!has_vcc_masks(inst.op) || inst.defs.into_iter().chain([inst.args[2]]).all(is_vcc))
    }

    fn shortest(&self, inst: &Inst) -> (Inst, Form) {
        if inst.mods.dpp.is_some() {
            return (*inst, Form::Dpp);
        }
        let shortened = |inst: Inst| match self.can_be_short(&inst) {
            true => Some(inst),
            false => inst.commuted().filter(|other| self.can_be_short(other) && self.fits(other)),
        };
        let row = inst.row();
        let short = match row.compact {
            Some(op) if row.format == Format::Vop3 => {
                (inst.args[2] == inst.defs[0]).then(|| shortened(Inst { op, ..*inst })).flatten()
            }
            Some(op) => with_short_constant(inst, op),
            None if row.format.has_two_lengths() => shortened(*inst),
            None => None,
        };
        let form = if row.format.has_two_lengths() { Form::Long } else { Form::Own };
        short.map_or((*inst, form), |short| (short, Form::Own))
    }
}

/// The SOPK instruction `op`, if it can hold the literal that is the last source.
fn with_short_constant(inst: &Inst, op: Op) -> Option<Inst> {
    let last = inst.row().args.len() - 1;
    let short = Inst::new(op, &inst.defs, &inst.args[..last]).at(literal(inst, last)? as i32);
    (short.args[0].constant().is_none() && op.row().offsets().contains(&short.offset))
        .then_some(short)
}

/// Whether the encoding has a place for each modifier that is set.
fn has_only_its_modifiers(inst: &Inst) -> bool {
    let (row, mods) = (inst.row(), inst.mods);
    let floats =
        (0..).zip(row.args).fold(0, |all, (nth, it)| all | u8::from(it.ty.is_float()) << nth);
    let is_packed = row.args.first().is_some_and(|arg| arg.ty.is_packed());
    let has_cache = row.format.is_vector_memory() || row.format == Format::Cache;
    (mods.neg | mods.neg_hi | mods.abs) & !floats == 0
        && (mods.abs == 0 || !is_packed && row.defs.len() == 1)
        && (is_packed || (mods.neg_hi, mods.op_sel, mods.op_sel_hi) == (0, 0, 7))
        && (mods.cache == 0 || has_cache)
        && mods.dpp.is_none_or(|dpp| takes_dpp(inst.op) && dpp.control_name().is_some())
}

pub(super) fn takes_dpp(op: Op) -> bool {
    let row = op.row();
    matches!(row.format, Format::Vop1 | Format::Vop2)
        && !op.is(flag::SHORT_ONLY | flag::TIED)
        && row.defs.iter().chain(row.args).all(|operand| operand.ty.words() == 1)
}

/// Appends one encoding of an instruction that is known to fit it.
pub(crate) fn put(inst: &Inst, form: Form, out: &mut Vec<u8>) {
    let layout = Layout::of(inst.row(), form);
    let mut bits = layout.fixed;
    for (field, at, mask) in layout.fields() {
        bits |= (value(inst, &layout, field) & mask) << at;
    }
    out.extend_from_slice(&bits.to_le_bytes()[..layout.bytes]);
    if let Some(word) = (0..3).find_map(|index| literal(inst, index)) {
        out.extend_from_slice(&word.to_le_bytes());
    }
}

/// Appends a scalar addition whose second source is a literal, whatever its value.
pub(super) fn put_with_literal(op: Op, reg: Arg, word: u32, out: &mut Vec<u8>) {
    put(&Inst::new(op, &[reg], &[reg, Arg::Fixed(LITERAL)]), Form::Own, out);
    out.extend_from_slice(&word.to_le_bytes());
}

fn code(arg: Arg) -> u64 {
    match arg {
        Arg::Fixed(number @ 512..) => u64::from(number) - 256,
        Arg::Fixed(number) => number.into(),
        _ => 0,
    }
}

fn value(inst: &Inst, layout: &Layout, field: Field) -> u64 {
    let (row, mods) = (inst.row(), inst.mods);
    let is_accumulator = |arg| matches!(arg, Arg::Fixed(512..)).into();
    let unused = 7 << row.args.len().min(3);
    let dpp = |get: fn(super::Dpp) -> u16| mods.dpp.map_or(0, get).into();
    match field {
        Field::Opcode => (layout.first_opcode + row.number).into(),
        Field::Def(index) => code(inst.defs[index]),
        Field::Source(2) if inst.op.is(flag::TIED) => 0,
        Field::Source(index) => match (inst.args[index].constant(), row.args.get(index)) {
            (Some(bits), Some(operand)) if operand.allows & allow::INLINE != 0 => {
                operand.ty.inline(bits).unwrap_or(LITERAL).into()
            }
            _ => code(inst.args[index]),
        },
        Field::Vector(index) => code(inst.args[index]),
        Field::Pair => code(inst.args[0]) / 2,
        Field::Base if inst.args[1] == Arg::None => !0,
        Field::Base => code(inst.args[1]),
        Field::Present(index) => (inst.args[index] != Arg::None).into(),
        Field::AccumulatorSource(index) => is_accumulator(inst.args[index]),
        Field::AccumulatorData(index) if row.defs.is_empty() => is_accumulator(inst.args[index]),
        Field::AccumulatorData(_) => is_accumulator(inst.defs[0]),
        Field::Offset(from) => (inst.offset >> from) as u64,
        Field::Neg(from) => (mods.neg >> from).into(),
        Field::Abs(from) => (mods.abs >> from).into(),
        Field::OpSelHi(from) => ((mods.op_sel_hi | unused) >> from).into(),
        Field::NegHi => mods.neg_hi.into(),
        Field::OpSel => (mods.op_sel & !unused).into(),
        Field::Cache(from) => (cache_bits(inst) >> from).into(),
        Field::DppControl => dpp(|dpp| dpp.control),
        Field::BoundControl => dpp(|dpp| dpp.bound_control.into()),
        Field::BankMask => dpp(|dpp| dpp.bank_mask.into()),
        Field::RowMask => dpp(|dpp| dpp.row_mask.into()),
    }
}

/// On an atomic, `sc0` asks for the old value.
pub(super) fn cache_bits(inst: &Inst) -> u8 {
    let row = inst.row();
    match row.format.is_vector_memory() && row.number >= 64 {
        true => inst.mods.cache & !Mods::SC0 | u8::from(!row.defs.is_empty()),
        false => inst.mods.cache,
    }
}
