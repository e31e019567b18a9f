//! Random instructions, for holding the table against other tools.

use super::*;
use crate::machine::Decoded;
use crate::target::sample::Sample;
use crate::{Error, Result};

/// `count` samples of each member of each row at each size. A label is written `.+distance`.
pub(crate) fn samples(mut random: impl FnMut() -> u64, count: usize) -> Result<Vec<Sample>> {
    let with_label = |it: Decoded| it.text.replace("{}", &format!(".{:+}", it.label.unwrap_or(0)));
    let forms = every_form().flat_map(|form| std::iter::repeat_n(form, count));
    let samples = forms.map(|(blank, shape, encoding)| {
        let attempts = std::iter::repeat_with(|| {
            let inst = draw(blank, shape, &mut random);
            let bytes = encode::bytes(&inst, true)?;
            let text = with_label(print::describe(&inst, bytes.len())?);
            let decoded = decode(&bytes).filter(|it| it.len == bytes.len()).map(with_label);
            Some(Sample { row: encoding.mnemonic, text, bytes, decoded, long_text: None })
        });
        let fault = || Error::internal(format!("`{}` takes no operands", encoding.mnemonic));
        attempts.take(1000).flatten().next().ok_or_else(fault)
    });
    samples.collect()
}

/// Operands that may not fit, with numbers often at the edge of a shorter encoding.
fn draw(mut inst: Inst, shape: &Shape, random: &mut impl FnMut() -> u64) -> Inst {
    let mut pick = |choices: &[i32]| {
        let (any, nth) = (random() as i32, random() as usize);
        let others = [any & 15, any & 15, any >> 24, any >> 16, any >> 2];
        choices.iter().chain(&others).nth(nth % (choices.len() + others.len())).map_or(0, |&n| n)
    };
    let args = &mut inst.args;
    [args[REG], args[BASE], args[LAST]] = [(); 3].map(|()| pick(&[0]) & 15);
    args[DISP] = pick(&[0, 0, -129, -128, -127, -126, 127, 128, 129, 130]);
    args[EXTRA] = pick(&[0, 1, -129, -128, 127, 128, 255, 0xffff, i32::MIN, i32::MAX]);
    if shape.place == Place::Memory {
        let register =
            |choice: i32| if matches!(choice, NONE | RIP | FS) { choice } else { choice & 15 };
        args[BASE] = register(pick(&[NONE, RIP, FS, 4, 5, 12, 13]));
        args[INDEX] = register(pick(&[NONE, NONE, NONE, 5, 12]));
        args[FORM] |= (pick(&[]) & 3) << SCALE_SHIFT;
    }
    if let Some(slot) = shape.tied {
        args[LAST] = args[usize::from(slot)];
    }
    inst
}
