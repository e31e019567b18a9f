//! From bytes to an instruction, for printing. A reading counts only if it encodes to those bytes.

use super::*;
use crate::machine::Decoded;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// Whether there is a VEX prefix, the map, and the opcode.
type Key = (bool, u8, u8);

/// The instructions that each opcode may be.
static BY_OPCODE: LazyLock<FxHashMap<Key, Vec<Inst>>> = LazyLock::new(|| {
    let mut index = FxHashMap::<_, Vec<_>>::default();
    for (inst, shape, encoding) in every_form() {
        let other = match encoding.shortcut {
            Shortcut::Byte(op) | Shortcut::One(op) | Shortcut::Reverse(op) => {
                Some((encoding.map, op))
            }
            Shortcut::Near(op) => Some((0, op)),
            _ => None,
        };
        let all =
            [Some((encoding.map, encoding.opcode)), other, encoding.accumulator.map(|op| (0, op))];
        let added = if shape.conditional {
            16
        } else if shape.place == Place::Opcode {
            8
        } else {
            1
        };
        for (map, first) in all.into_iter().flatten() {
            (0..added)
                .for_each(|n| index.entry((shape.vex, map, first + n)).or_default().push(inst));
        }
    }
    index
});

/// What the bytes up to the opcode say of the operands.
#[derive(Default)]
struct Head {
    key: Key,
    thread: bool,
    /// The high bits of the registers, as REX holds them.
    high: u8,
    vvvv: u8,
}

/// The instruction that `bytes` start with, if eyot would encode it so.
pub(crate) fn decode(bytes: &[u8]) -> Option<Decoded> {
    let mut rest = bytes;
    let head = head(&mut rest)?;
    BY_OPCODE.get(&head.key)?.iter().find_map(|&blank| {
        let mut rest = rest;
        let mut inst = operands(blank, &head, &mut rest)?;
        let len = bytes.len() - rest.len();
        let (shape, _) = look_up(&inst)?;
        if shape.ending == Ending::Label {
            inst.args[DISP] = inst.args[DISP].checked_add(len as i32)?;
        }
        let same = encode::bytes(&inst, len == 2)? == bytes[..len];
        same.then(|| print::describe(&inst, len))?
    })
}

fn head(bytes: &mut &[u8]) -> Option<Head> {
    let mut next = || bytes.split_off_first().copied();
    let (mut head, mut byte) = (Head::default(), next()?);
    // Which of the others are there is settled by encoding again. No instruction has over three.
    for _ in 0..3 {
        if matches!(byte, 0x64 | 0x66 | 0xf0 | 0xf2 | 0xf3) {
            head.thread |= byte == 0x64;
            byte = next()?;
        }
    }
    if byte & 0xf0 == 0x40 {
        (head.high, byte) = (byte & 7, next()?);
    }
    head.key = match byte {
        0xc4 | 0xc5 => {
            let first = next()?;
            let (map, high, last) =
                if byte == 0xc4 { (first & 31, 7, next()?) } else { (1, 4, first) };
            (head.high, head.vvvv) = (!first >> 5 & high, !last >> 3 & 15);
            (true, map, next()?)
        }
        0x0f => match next()? {
            0x38 => (false, 2, next()?),
            0x3a => (false, 3, next()?),
            opcode => (false, 1, opcode),
        },
        opcode => (false, 0, opcode),
    };
    Some(head)
}

/// Takes a signed number of `len` bytes.
fn number(bytes: &mut &[u8], len: usize) -> Option<i32> {
    let taken = bytes.split_off(..len)?;
    let top = taken.last().map_or(0, |&byte| i32::from(byte as i8) >> 7);
    Some(taken.iter().rev().fold(top, |value, &byte| value << 8 | i32::from(byte)))
}

/// Fills in an instruction from the bytes after its opcode.
fn operands(mut inst: Inst, head: &Head, bytes: &mut &[u8]) -> Option<Inst> {
    let (shape, encoding) = look_up(&inst)?;
    let (opcode, sized) = (head.key.2, number_bytes(&inst));
    let args = &mut inst.args;
    match shape.place {
        Place::Nowhere => _ = bytes.split_off(..usize::from(encoding.tail.is_some()))?,
        Place::Opcode => args[BASE] = (opcode & 7 | head.high << 3 & 8).into(),
        _ if encoding.accumulator == Some(opcode) => args[BASE] = 0,
        _ => mod_rm(args, head, bytes)?,
    }
    if encoding.shortcut == Shortcut::Reverse(opcode) {
        args.swap(REG, BASE);
    }
    match (shape.ending, encoding.shortcut) {
        (Ending::None, _) => {}
        (_, Shortcut::One(it)) if it == opcode => args[EXTRA] = 1,
        (_, Shortcut::Byte(it)) if it == opcode => args[EXTRA] = number(bytes, 1)?,
        (_, Shortcut::Near(it)) if it & 0xf0 == opcode & 0xf0 && opcode >= it => {
            args[DISP] = number(bytes, 1)?;
        }
        (Ending::Label, _) => args[DISP] = number(bytes, 4)?,
        (Ending::Byte, _) => args[EXTRA] = number(bytes, 1)? & 0xff,
        (Ending::Word, _) => args[EXTRA] = number(bytes, 2)? & 0xffff,
        (Ending::Sized, _) => args[EXTRA] = number(bytes, sized)?,
        (Ending::Quad, _) => (args[DISP], args[EXTRA]) = (number(bytes, 4)?, number(bytes, 4)?),
        (Ending::Register, _) => args[EXTRA] = number(bytes, 1)? >> 4 & 15,
    }
    if shape.conditional {
        args[CC] = (opcode & 15).into();
    }
    if let Some(slot) = shape.vvvv {
        args[usize::from(slot)] = head.vvvv.into();
    }
    if let Some(slot) = shape.tied {
        args[LAST] = args[usize::from(slot)];
    }
    Some(inst)
}

fn mod_rm(args: &mut [i32; 7], head: &Head, bytes: &mut &[u8]) -> Option<()> {
    let register = |low: u8, bit: u8| i32::from(low & 7 | (head.high >> bit & 1) << 3);
    let byte = *bytes.split_off_first()?;
    let mode = byte >> 6;
    (args[REG], args[BASE]) = (register(byte >> 3, 2), register(byte, 0));
    if mode == 3 {
        return Some(());
    }
    let mut absent = RIP;
    if byte & 7 == 4 {
        let sib = *bytes.split_off_first()?;
        let index = register(sib >> 3, 1);
        (args[BASE], args[INDEX]) = (register(sib, 0), if index == 4 { NONE } else { index });
        args[FORM] |= i32::from(sib >> 6) << SCALE_SHIFT;
        absent = if head.thread { FS } else { NONE };
    }
    let mut len = [0, 1, 4][usize::from(mode)];
    if mode == 0 && args[BASE] & 7 == 5 {
        (args[BASE], len) = (absent, 4);
    }
    args[DISP] = number(bytes, len)?;
    Some(())
}
