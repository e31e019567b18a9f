//! From bytes back to an instruction, so that assembly shows what was really encoded.

use super::encode::{LITERAL, cache_bits, takes_dpp};
use super::formats::{Field, Form, Layout};
use crate::machine::Decoded;
use crate::target::amdgpu::inst::{Arg, Bank, Dpp, Inst};
use crate::target::amdgpu::operands::{has_vcc_masks, literal};
use crate::target::amdgpu::table::{Format, Op, ROWS, Row, allow, flag};
use std::sync::LazyLock;

/// The encodings that a row has.
pub(crate) fn forms(row: &Row) -> impl Iterator<Item = Form> + use<> {
    let has_long = row.format.has_two_lengths() && !row.op.is(flag::SHORT_ONLY);
    let has = [takes_dpp(row.op), has_long, row.format != Format::Pseudo];
    [Form::Dpp, Form::Long, Form::Own].into_iter().zip(has).filter(|it| it.1).map(|it| it.0)
}

/// Every encoding, with the mask of the bits that tell it apart, and their values.
static PATTERNS: LazyLock<Vec<(u64, u64, Op, Form)>> = LazyLock::new(|| {
    let pattern = |row: &Row, form| {
        let layout = Layout::of(row, form);
        let (mut known, mut bits) = (u64::MAX >> (64 - 8 * layout.bytes), layout.fixed);
        for (field, at, mask) in layout.fields() {
            match field {
                Field::Opcode => bits |= u64::from(layout.first_opcode + row.number) << at,
                _ => known &= !(mask << at),
            }
        }
        (known, bits, row.op, form)
    };
    ROWS.iter().flat_map(|row| forms(row).map(move |form| pattern(row, form))).collect()
});

/// The instruction that `bytes` start with, if it is one that eyot makes.
pub(crate) fn decode(bytes: &[u8]) -> Option<Decoded> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    let bits = u64::from(word(0)?) | u64::from(word(4).unwrap_or(0)) << 32;
    let matching = PATTERNS.iter().filter(|&&(known, fixed, ..)| bits & known == fixed);
    matching.into_iter().find_map(|&(.., op, form)| {
        let layout = Layout::of(op.row(), form);
        let mut inst = read_fields(op, form, &layout, bits);
        let has_literal = read_constants(&mut inst, word(layout.bytes))?;
        let len = layout.bytes + 4 * usize::from(has_literal);
        // The two rows of an atomic differ only in `sc0`.
        if len > bytes.len() || cache_bits(&inst) != inst.mods.cache {
            return None;
        }
        let needless_literal = has_literal && (0..3).all(|index| literal(&inst, index).is_none());
        let text = super::print::assembly(&inst, form, needless_literal)?;
        let label = op.is(flag::LABEL).then(|| 4 + 4 * i64::from(inst.offset));
        Some(Decoded { len, text, label })
    })
}

/// The instruction, with each constant's source code standing as a register.
fn read_fields(op: Op, form: Form, layout: &Layout, bits: u64) -> Inst {
    let (row, mut inst) = (op.row(), Inst::new(op, &[], &[]));
    let mut dpp = Dpp { control: 0, row_mask: 0, bank_mask: 0, bound_control: false };
    if has_vcc_masks(op) || row.args.len() == 4 {
        (inst.defs, inst.args) = ([Arg::VCC; 2], [Arg::VCC; 4]);
    }
    let to_accumulator = |arg: &mut Arg| {
        if let Arg::Fixed(number @ 256..512) = arg {
            *number += 256;
        }
    };
    for (field, at, mask) in layout.fields() {
        let value = (bits >> at & mask) as u32;
        let (number, small, mods) = (value as u16, value as u8, &mut inst.mods);
        match field {
            Field::Def(index) => {
                let allows = row.defs.get(index).map_or(allow::VGPR, |def| def.allows);
                let bank = Bank::of(allows.trailing_zeros() as u16 * 256);
                inst.defs[index] = Arg::Fixed(bank.first() + number);
            }
            Field::Source(index) => inst.args[index] = Arg::Fixed(number),
            Field::Vector(index) => inst.args[index] = Arg::Fixed(256 + number),
            Field::Pair => inst.args[0] = Arg::Fixed(2 * number),
            Field::Base if u64::from(value) != mask => inst.args[1] = Arg::Fixed(number),
            Field::Present(index) if value == 0 => inst.args[index] = Arg::None,
            Field::AccumulatorSource(index) if value != 0 => to_accumulator(&mut inst.args[index]),
            Field::AccumulatorData(index) if value != 0 => {
                to_accumulator(&mut inst.args[index]);
                to_accumulator(&mut inst.defs[0]);
            }
            Field::Offset(from) => inst.offset |= (value << from) as i32,
            Field::Neg(from) => mods.neg |= small << from,
            Field::Abs(from) => mods.abs |= small << from,
            Field::OpSelHi(from) => mods.op_sel_hi &= !((!small & mask as u8) << from),
            Field::NegHi => mods.neg_hi = small,
            Field::OpSel => mods.op_sel = small,
            Field::Cache(from) => mods.cache |= small << from,
            Field::DppControl => dpp.control = number,
            Field::BoundControl => dpp.bound_control = value != 0,
            Field::BankMask => dpp.bank_mask = small,
            Field::RowMask => dpp.row_mask = small,
            _ => {}
        }
    }
    if inst.offset > *row.offsets().end() {
        inst.offset += 2 * row.offsets().start();
    }
    inst.mods.dpp = (form == Form::Dpp).then_some(dpp);
    inst.defs[row.defs.len()..].fill(Arg::None);
    inst.args[row.args.len()..].fill(Arg::None);
    for (arg, operand) in inst.args.iter_mut().zip(row.args) {
        match operand.allows {
            allow::AGPR => to_accumulator(arg),
            allow::LITERAL => *arg = Arg::Fixed(LITERAL),
            _ => {}
        }
    }
    inst
}

/// Gives the constants their bits, and says whether one is the literal `next`.
fn read_constants(inst: &mut Inst, next: Option<u32>) -> Option<bool> {
    let mut has_literal = false;
    let operands = inst.row().args;
    for (arg, operand) in inst.args.iter_mut().zip(operands) {
        let Arg::Fixed(code) = *arg else { continue };
        if code == LITERAL {
            has_literal = true;
            *arg = Arg::Imm(u64::from(next?) << if operand.ty == super::Ty::F64 { 32 } else { 0 });
        } else if let Some(bits) = operand.ty.inline_bits(code) {
            *arg = Arg::Imm(bits);
        }
    }
    Some(has_literal)
}
