//! Instructions in AT&T's syntax, as LLVM writes it.

use super::*;
use crate::machine::Decoded;
use crate::machine::op::join;

const CONDITIONS: [&str; 16] =
    ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"];

/// The text and the label of an instruction that has been encoded in `len` bytes.
pub(super) fn describe(inst: &Inst, len: usize) -> Option<Decoded> {
    let (shape, encoding) = look_up(inst)?;
    let args = &inst.args;
    let named = |arg: usize, width| register(args[arg], width, is_long(inst));
    let operands = shape.shown.iter().map(|shown| match *shown {
        Shown::Reg => named(REG, encoding.reg),
        Shown::Rm if shape.place == Place::Memory => address(inst),
        Shown::Rm => named(BASE, encoding.rm),
        Shown::Register(arg, widths) => named(arg, widths[usize::from(args[FORM] & 3 == 3)]),
        Shown::Fixed(name) => format!("%{name}"),
        Shown::Number => match shape.ending {
            Ending::Label => "{}".to_owned(),
            Ending::Quad => format!("${}", join(args[DISP], args[EXTRA])),
            Ending::Sized => format!("${}", encode::sized_number(inst).unwrap_or_default()),
            _ => format!("${}", args[EXTRA]),
        },
    });
    let text = format!(
        "{}{}{}{} {}",
        if encoding.lock { "lock " } else { "" },
        if shape.prefixes_v { "v" } else { "" },
        encoding.mnemonic,
        if shape.conditional { CONDITIONS.get(args[CC] as usize)? } else { "" },
        operands.collect::<Vec<_>>().join(", "),
    );
    let label = match shape.ending {
        Ending::Label => Some(args[DISP].into()),
        _ if shape.place == Place::Memory && args[BASE] == RIP => {
            Some(i64::from(args[DISP]) + len as i64)
        }
        _ => None,
    };
    Some(Decoded { len, text: text.trim_end().replace("* ", " *"), label })
}

fn register(number: i32, width: Width, long: bool) -> String {
    const FIRST: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
    match (width, FIRST.get(number as usize)) {
        (Width::V, _) if long => format!("%ymm{number}"),
        (Width::X | Width::V, _) => format!("%xmm{number}"),
        (Width::B, Some(name)) => format!("%{}l", name.trim_end_matches('x')),
        (_, Some(name)) => format!("%{}{name}", ["", "", "e", "r"][width as usize]),
        (_, None) => format!("%r{number}{}", ["b", "w", "d", ""][width as usize]),
    }
}

fn address(inst: &Inst) -> String {
    let [_, base, index, disp, form, ..] = inst.args;
    let whole = |number| register(number, Width::Q, false);
    let scaled = match index {
        NONE => String::new(),
        _ => format!(",{},{}", whole(index), 1 << (form >> SCALE_SHIFT)),
    };
    let segment = if base == FS { "%fs:" } else { "" };
    match base {
        RIP => "{}(%rip)".to_owned(),
        NONE | FS if index == NONE => format!("{segment}{disp}"),
        NONE | FS => format!("{segment}{disp}({scaled})"),
        _ if disp == 0 => format!("({}{scaled})", whole(base)),
        _ => format!("{disp}({}{scaled})", whole(base)),
    }
}
