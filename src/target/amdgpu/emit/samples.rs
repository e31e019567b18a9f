//! Instructions with random operands, for the test that holds the table against an assembler.

use super::decode::{decode, forms};
use super::encode::put;
use super::formats::Form;
use super::print::assembly;
use crate::target::amdgpu::inst::{Arg, Bank, Dpp, Inst, Mods};
use crate::target::amdgpu::program::Program;
use crate::target::amdgpu::table::{Format, Op, Operand, ROWS, Row, Ty, allow, flag};
use crate::target::sample::Sample;
use crate::{Error, Result};

/// `per_row` samples of each encoding of each row.
pub(crate) fn samples(random: &mut dyn FnMut() -> u64, per_row: usize) -> Result<Vec<Sample>> {
    let (program, mut dice) = (Program::default(), Dice(random));
    let encodings = ROWS.iter().flat_map(|row| forms(row).map(move |form| (row, form)));
    let sample = |(row, form): (&'static Row, Form)| {
        let attempts = std::iter::repeat_with(|| dice.inst(row, form));
        let inst = attempts.take(10_000).find(|inst| program.is_encodable(inst, form))?;
        let mut bytes = Vec::new();
        put(&inst, form, &mut bytes);
        let text = assembly(&inst, form, false)?.replace("{}", &inst.offset.to_string());
        let decoded = decode(&bytes).filter(|it| it.len == bytes.len());
        let words = |label: Option<i64>| (label.unwrap_or(0) / 4 - 1).to_string();
        let decoded = decoded.map(|it| it.text.replace("{}", &words(it.label)));
        Some(Sample { row: row.name, text, bytes, decoded, long_text: None })
    };
    let all = encodings.flat_map(|encoding| std::iter::repeat_n(encoding, per_row)).map(sample);
    all.collect::<Option<_>>().ok_or_else(|| Error::internal("a row takes no operands"))
}

struct Dice<'a>(&'a mut dyn FnMut() -> u64);

impl Dice<'_> {
    fn below(&mut self, bound: u64) -> u64 {
        self.0() % bound
    }

    /// Random bits one time in two, and else none.
    fn bits(&mut self, mask: u8) -> u8 {
        (self.below(2) * self.0()) as u8 & mask
    }

    fn operand(&mut self, Operand { ty, allows }: Operand) -> Arg {
        let words = ty.words();
        let bank = match 1 << self.below(7) & allows {
            0 => return self.operand(Operand { ty, allows }),
            allow::OFF => return Arg::None,
            allow::ONLY_VCC => return Arg::VCC,
            allow::SGPR if words <= 2 && self.below(3) == 0 => return Arg::VCC,
            allow::INLINE => {
                let code =
                    if self.below(2) == 0 { 128 + self.below(81) } else { 240 + self.below(9) };
                return Arg::Imm(ty.inline_bits(code as u16).unwrap_or(0));
            }
            allow::LITERAL if ty == Ty::F64 => return Arg::Imm(self.0() << 32),
            allow::LITERAL => return Arg::Imm(ty.cut(self.0() >> 32)),
            kind => Bank::of(kind.trailing_zeros() as u16 * 256),
        };
        let count = if bank == Bank::Scalar { 102 } else { 256 };
        let step = u64::from(if words == 16 { 16 } else { bank.alignment(words) });
        let first = self.below(count + 1 - u64::from(words)) / step * step;
        Arg::Fixed(bank.first() + first as u16)
    }

    fn inst(&mut self, row: &Row, form: Form) -> Inst {
        let defs: Vec<_> = row.defs.iter().map(|&def| self.operand(def)).collect();
        let args: Vec<_> = row.args.iter().map(|&arg| self.operand(arg)).collect();
        let (least, most) = row.offsets().into_inner();
        let within = least + self.below((most - least + 1) as u64) as i32;
        let mut inst = Inst::new(row.op, &defs, &args);
        inst.offset = [least, most, 0, within, within][self.below(5) as usize];
        if row.op == Op::SWaitcnt {
            inst = Inst::wait(Some(self.below(64) as u8), Some(self.below(16) as u8));
        }
        if row.op.is(flag::TIED) {
            inst.args[2] = inst.defs[0];
        }
        Inst { mods: self.modifiers(row, form), ..inst }
    }

    fn modifiers(&mut self, row: &Row, form: Form) -> Mods {
        let mut mods = Mods::NONE;
        let written = if row.op.is(flag::TIED) { 3 } else { 7 };
        if row.format.is_valu() {
            let sources = ((1 << row.args.len()) - 1) & written;
            (mods.neg, mods.abs) = (self.bits(sources), self.bits(sources));
            if row.format == Format::Vop3p {
                (mods.op_sel, mods.neg_hi) = (self.bits(sources), self.bits(sources));
                mods.op_sel_hi ^= self.bits(sources);
            }
        }
        mods.cache = match row.format {
            format if format.is_vector_memory() || format == Format::Cache => self.bits(3),
            _ => 0,
        };
        mods.dpp = (form == Form::Dpp).then(|| Dpp {
            control: self.below(0x160) as u16,
            row_mask: self.below(16) as u8,
            bank_mask: self.below(16) as u8,
            bound_control: self.below(2) == 0,
        });
        mods
    }
}
