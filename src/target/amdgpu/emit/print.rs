//! An allocated instruction in LLVM's syntax.

use super::encode::cache_bits;
use super::formats::Form;
use crate::target::amdgpu::inst::{Arg, Bank, Inst, Mods};
use crate::target::amdgpu::operands::literal_for;
use crate::target::amdgpu::table::{Format, Op, Operand, Ty, allow, flag};

/// The text, with `{}` for a label. `as_literal` keeps a second source that could be inline from
/// becoming so.
pub(crate) fn assembly(inst: &Inst, form: Form, as_literal: bool) -> Option<String> {
    let row = inst.row();
    let mut operands = Vec::new();
    for (&def, operand) in inst.defs.iter().zip(row.defs) {
        operands.push(register(def, operand.ty.words())?);
    }
    let order = if row.format.is_vector_memory() { [0, 2, 1] } else { [0, 1, 2] };
    for index in order.into_iter().filter(|&index| inst.tied() != Some(index)) {
        match (row.args.get(index), inst.args[index]) {
            (None, _) => {}
            (_, Arg::None) if matches!(row.format, Format::Flat | Format::Smem) => {}
            (_, Arg::Imm(bits)) if as_literal && index == 1 => {
                operands.push(format!("lit({bits:#x})"));
            }
            (Some(&operand), _) => operands.push(source(inst, index, operand)?),
        }
    }
    operands.extend(number(inst));
    let suffix = match form {
        Form::Own if !row.format.has_two_lengths() || inst.op.is(flag::SHORT_ONLY) => "",
        Form::Own => "_e32",
        Form::Long => "_e64",
        Form::Dpp => "_dpp",
    };
    let mut words = vec![format!("{}{suffix}", row.name), operands.join(", ")];
    add_offsets(inst, &mut words);
    add_modifiers(inst, &mut words)?;
    words.retain(|word| !word.is_empty());
    Some(words.join(" "))
}

fn register(arg: Arg, words: u8) -> Option<String> {
    let Arg::Fixed(number) = arg else { return None };
    let special = match (number, words) {
        (106, 2) => "vcc",
        (106, 1) => "vcc_lo",
        (107, 1) => "vcc_hi",
        (126, 2) => "exec",
        (126, 1) => "exec_lo",
        (127, 1) => "exec_hi",
        _ if arg == Arg::SHARED_BASE => "src_shared_base",
        _ if arg == Arg::PRIVATE_BASE => "src_private_base",
        (102..256, _) => return None,
        _ => {
            let (letter, first) = (["s", "v", "a"][Bank::of(number) as usize], number % 256);
            return Some(match words {
                1 => format!("{letter}{first}"),
                _ => format!("{letter}[{first}:{}]", first + u16::from(words) - 1),
            });
        }
    };
    Some(special.to_owned())
}

fn constant(op: Op, bits: u64, Operand { ty, allows }: Operand) -> Option<String> {
    const FLOATS: [&str; 8] = ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0"];
    Some(match ty.inline(bits).filter(|_| allows & allow::INLINE != 0) {
        Some(code @ ..=192) => (code - 128).to_string(),
        Some(code @ ..=208) => format!("-{}", code - 192),
        Some(code @ ..=247) => FLOATS[usize::from(code - 240)].to_owned(),
        Some(_) if matches!(ty, Ty::B64 | Ty::F64) => "0.15915494309189532".to_owned(),
        Some(_) => "0.15915494".to_owned(),
        None => format!("{:#x}", literal_for(op, ty, bits)?),
    })
}

fn source(inst: &Inst, index: usize, operand: Operand) -> Option<String> {
    let arg = inst.args[index];
    let text = match arg.constant() {
        Some(bits) => constant(inst.op, bits, operand)?,
        None if arg == Arg::None => "off".to_owned(),
        None => register(arg, inst.arg_words(index))?,
    };
    let has = |bits: u8| bits >> index & 1 != 0 && !operand.ty.is_packed();
    Some(match (has(inst.mods.neg), has(inst.mods.abs)) {
        (false, false) => text,
        (false, true) => format!("|{text}|"),
        (true, true) => format!("-|{text}|"),
        (true, false) if arg.constant().is_some() => format!("neg({text})"),
        (true, false) => format!("-{text}"),
    })
}

/// The `offset`, where it is written as a last operand.
fn number(inst: &Inst) -> Option<String> {
    match inst.row().format {
        _ if inst.op.is(flag::LABEL) => Some("{}".to_owned()),
        _ if inst.op == Op::SWaitcnt => {
            let [vector, others] = inst.counts();
            let vector = (vector < 63 || others == 15).then(|| format!("vmcnt({vector})"));
            let others = (others < 15).then(|| format!("lgkmcnt({others})"));
            Some(vector.into_iter().chain(others).collect::<Vec<_>>().join(" "))
        }
        Format::Sopk => Some(inst.offset.to_string()),
        Format::Smem if inst.args[1] == Arg::None => Some(inst.offset.to_string()),
        _ => inst.op.is(flag::NUMBER).then(|| inst.offset.to_string()),
    }
}

fn add_offsets(inst: &Inst, words: &mut Vec<String>) {
    let (format, offset) = (inst.row().format, inst.offset);
    let named: &[_] = match format {
        Format::Mfma => &[("cbsz", offset & 7), ("abid", offset >> 3 & 15), ("blgp", offset >> 7)],
        _ if inst.op.is(flag::TWO_OFFSETS) => {
            &[("offset0", offset & 255), ("offset1", offset >> 8)]
        }
        // Without this, the assembler would pick another encoding.
        Format::Smem if inst.args[1] != Arg::None => return words.push(format!("offset:{offset}")),
        _ if format == Format::Ds || format.is_vector_memory() => &[("offset", offset)],
        _ => &[],
    };
    words
        .extend(named.iter().filter(|it| it.1 != 0).map(|(name, value)| format!("{name}:{value}")));
}

fn add_modifiers(inst: &Inst, words: &mut Vec<String>) -> Option<()> {
    let (args, mods) = (inst.row().args, inst.mods);
    if args.first().is_some_and(|arg| arg.ty.is_packed()) {
        let all = (1 << args.len()) - 1;
        let lists = [
            ("op_sel", mods.op_sel, 0),
            ("op_sel_hi", mods.op_sel_hi, all),
            ("neg_lo", mods.neg, 0),
            ("neg_hi", mods.neg_hi, 0),
        ];
        for (name, bits, _) in lists.into_iter().filter(|&(_, bits, usual)| bits & all != usual) {
            let list: Vec<_> = (0..args.len()).map(|nth| (bits >> nth & 1).to_string()).collect();
            words.push(format!("{name}:[{}]", list.join(",")));
        }
    }
    let caches = [(Mods::SC0, "sc0"), (Mods::SC1, "sc1")].into_iter();
    words.extend(caches.filter(|it| cache_bits(inst) & it.0 != 0).map(|it| it.1.to_owned()));
    if let Some(it) = mods.dpp {
        let control = it.control_name()?;
        words.push(format!("{control} row_mask:{:#x} bank_mask:{:#x}", it.row_mask, it.bank_mask));
        words.extend(it.bound_control.then(|| "bound_ctrl:1".to_owned()));
    }
    Some(())
}
