//! From an instruction to its bytes.

use super::*;

/// Room for any instruction, of which none has over 15 bytes, and for a number after that.
const ROOM: usize = 24;

/// An instruction's bytes so far.
struct Bytes<'a> {
    bytes: &'a mut [u8; ROOM],
    len: usize,
}

impl Bytes<'_> {
    #[inline(always)]
    fn push(&mut self, byte: u8) {
        self.push_if(true, byte);
    }

    #[inline(always)]
    fn push_if(&mut self, wanted: bool, byte: u8) {
        self.bytes[self.len & 15] = byte;
        self.len += usize::from(wanted);
    }

    /// Appends the low `len` bytes of a number.
    #[inline(always)]
    fn number(&mut self, value: i32, len: usize) {
        self.bytes[self.len & 15..][..4].copy_from_slice(&value.to_le_bytes());
        self.len += len;
    }
}

/// What the operands make of an `Encoding`, once any shortcut is taken.
struct Plan {
    map: u8,
    opcode: u8,
    place: Place,
    reg: i32,
    rm: i32,
    index: i32,
    vvvv: i32,
    /// A number to end with, and its bytes.
    number: (i32, usize),
}

/// Appends an instruction, unless its operands do not fit. Only if `short` may a jump be short.
pub(crate) fn encode(inst: &Inst, short: bool, out: &mut Vec<u8>) -> Option<()> {
    let start = out.len();
    out.extend_from_slice(&[0; ROOM]);
    let len = out.last_chunk_mut().and_then(|room| write(inst, short, room));
    out.truncate(start + len.unwrap_or(0));
    len.map(drop)
}

pub(super) fn bytes(inst: &Inst, short: bool) -> Option<Vec<u8>> {
    let mut out = Vec::new();
    encode(inst, short, &mut out).map(|()| out)
}

/// The bytes of an instruction's shortest form, or zero if it has none.
pub(crate) fn len(inst: &Inst) -> u8 {
    write(inst, true, &mut [0; ROOM]).unwrap_or(0) as u8
}

/// The instruction with its label, or its address from `RIP`, at `distance` from its own start.
#[inline]
pub(crate) fn aimed(mut inst: Inst, distance: i32) -> Inst {
    let own = if has_memory(inst.op) { len(&inst) } else { 0 };
    inst.args[DISP] = distance.wrapping_sub(own.into());
    inst
}

/// The member of a row for 64 bits, as a constant.
const fn quad(op: u16) -> (Shape, Encoding) {
    let shape = SHAPES[(op - FIRST_REAL) as usize];
    (shape, *shape.members[Q.0 as usize].expect("the row has that size"))
}

/// Gives the length. Reloads, spills and the commonest shapes each get a copy of the code, without
/// what they never need.
#[inline]
fn write(inst: &Inst, short: bool, bytes: &mut [u8; ROOM]) -> Option<usize> {
    const RELOAD: (Shape, Encoding) = quad(MOV + 1);
    const SPILL: (Shape, Encoding) = quad(MOV_STORE);
    let out = Bytes { bytes, len: 0 };
    if (inst.args[FORM], inst.args[INDEX]) == (Q.0, NONE) {
        if inst.op == MOV + 1 {
            return write_as(out, inst, &RELOAD.0, &RELOAD.1, short);
        } else if inst.op == MOV_STORE {
            return write_as(out, inst, &SPILL.0, &SPILL.1, short);
        }
    }
    let (shape, encoding) = look_up(inst)?;
    let legacy = |place, ending| Shape { vex: false, vvvv: None, place, ending, ..*shape };
    match (shape.vex, shape.place, shape.ending) {
        (false, Place::Memory, Ending::None) => {
            write_as(out, inst, &legacy(Place::Memory, Ending::None), encoding, short)
        }
        (false, Place::Register, Ending::None) => {
            write_as(out, inst, &legacy(Place::Register, Ending::None), encoding, short)
        }
        (false, Place::Nowhere, Ending::Label) => {
            write_as(out, inst, &legacy(Place::Nowhere, Ending::Label), encoding, short)
        }
        _ => write_as(out, inst, shape, encoding, short),
    }
}

#[inline(always)]
fn write_as(
    mut out: Bytes,
    inst: &Inst,
    shape: &Shape,
    encoding: &Encoding,
    short: bool,
) -> Option<usize> {
    let mut plan = plan(inst, shape, encoding)?;
    take_shortcut(&mut plan, inst, shape, encoding, short);
    if plan.place == Place::Memory && inst.args[BASE] == FS {
        out.push(0x64);
    }
    if shape.vex {
        vex(&mut out, &plan, encoding, is_long(inst));
    } else {
        prefixes(&mut out, &plan, encoding);
    }
    let in_opcode = if plan.place == Place::Opcode { plan.rm as u8 & 7 } else { 0 };
    let condition = if shape.conditional { inst.args[CC] as u8 } else { 0 };
    out.push(plan.opcode + in_opcode + condition);
    let reg = (plan.reg as u8 & 7) << 3;
    match plan.place {
        Place::Register => out.push(0xc0 | reg | plan.rm as u8 & 7),
        Place::Memory => address(&mut out, reg, inst)?,
        _ => out.push_if(encoding.tail.is_some(), encoding.tail.unwrap_or(0)),
    }
    let (mut number, len) = plan.number;
    match shape.ending {
        Ending::Label => number = number.checked_sub((out.len + len) as i32)?,
        Ending::Quad => out.number(inst.args[DISP], 4),
        _ => {}
    }
    out.number(number, len);
    Some(out.len)
}

/// The usual encoding, with every operand checked.
#[inline(always)]
fn plan(inst: &Inst, shape: &Shape, encoding: &Encoding) -> Option<Plan> {
    let args = &inst.args;
    let (place, extra) = (shape.place, args[EXTRA]);
    let within = |most: i32| (0..=most).contains(&extra).then_some(extra);
    let number = match shape.ending {
        Ending::None => (0, 0),
        Ending::Byte => (within(0xff)?, 1),
        Ending::Word => (within(0xffff)?, 2),
        Ending::Sized => (sized_number(inst)?, number_bytes(inst)),
        Ending::Quad => (extra, 4),
        Ending::Register => (within(15)? << 4, 1),
        Ending::Label => (args[DISP], 4),
    };
    let reg = match encoding.digit {
        Some(digit) => digit.into(),
        None if matches!(place, Place::Register | Place::Memory) => args[REG],
        None => 0,
    };
    let (rm, index) = match place {
        Place::Nowhere => (0, 0),
        Place::Memory => (
            if matches!(args[BASE], NONE | RIP | FS) { 0 } else { args[BASE] },
            if args[INDEX] == NONE { 0 } else { args[INDEX] },
        ),
        _ => (args[BASE], 0),
    };
    let vvvv = shape.vvvv.map_or(0, |slot| args[usize::from(slot)]);
    let condition = if shape.conditional { extra } else { 0 };
    let fits = (reg | rm | index | vvvv | condition) & !15 == 0
        && shape.tied.is_none_or(|slot| args[usize::from(slot)] == args[LAST]);
    let Encoding { map, opcode, .. } = *encoding;
    fits.then_some(Plan { map, opcode, place, reg, rm, index, vvvv, number })
}

/// An `Ending::Sized` as a signed number. It may be given as an unsigned one.
#[inline]
pub(super) fn sized_number(inst: &Inst) -> Option<i32> {
    let (given, spare) = (inst.args[EXTRA], 32 - 8 * number_bytes(inst));
    let signed = given << spare >> spare;
    (signed == given || (given << spare) as u32 >> spare == given as u32).then_some(signed)
}

#[inline(always)]
fn take_shortcut(plan: &mut Plan, inst: &Inst, shape: &Shape, encoding: &Encoding, short: bool) {
    let (number, len) = plan.number;
    let registers = plan.place == Place::Register;
    // The two-byte VEX prefix has no room for a high register in ModRM's second field.
    let needs_room = registers && shape.vex && plan.map == 1 && plan.rm > 7;
    match encoding.shortcut {
        Shortcut::Byte(opcode) if len > 1 && i8::try_from(number).is_ok() => {
            (plan.opcode, plan.number.1) = (opcode, 1);
        }
        Shortcut::One(opcode) if number == 1 => (plan.opcode, plan.number.1) = (opcode, 0),
        Shortcut::Near(opcode) if short && (-126..=129).contains(&number) => {
            (plan.map, plan.opcode, plan.number.1) = (0, opcode, 1);
        }
        Shortcut::Reverse(opcode)
            if (registers && plan.map == 0) || (needs_room && plan.reg < 8) =>
        {
            (plan.opcode, plan.reg, plan.rm) = (opcode, plan.rm, plan.reg);
        }
        Shortcut::Symmetric if !matches!(inst.args[EXTRA] & 3, 0 | 3) => {}
        Shortcut::Commutes | Shortcut::Symmetric if needs_room && plan.vvvv < 8 => {
            (plan.vvvv, plan.rm) = (plan.rm, plan.vvvv);
        }
        _ => {
            if let Some(opcode) = encoding.accumulator.filter(|_| registers && plan.rm == 0) {
                (plan.opcode, plan.place) = (opcode, Place::Nowhere);
            }
        }
    }
}

/// The high bits of the three registers, as REX holds them.
#[inline(always)]
fn high_bits(plan: &Plan) -> u8 {
    (plan.reg >> 3 << 2 | plan.index >> 3 << 1 | plan.rm >> 3) as u8
}

#[inline(always)]
fn prefixes(out: &mut Bytes, plan: &Plan, encoding: &Encoding) {
    if encoding.word | encoding.lock | (encoding.prefix != 0) {
        out.push_if(encoding.word, 0x66);
        out.push_if(encoding.lock, 0xf0);
        out.push_if(encoding.prefix != 0, [0, 0x66, 0xf3, 0xf2][usize::from(encoding.prefix & 3)]);
    }
    // Without REX, the byte registers from 4 to 7 are `ah` to `bh`.
    let names_low_byte = (encoding.reg == Width::B && plan.reg > 3)
        || (encoding.rm == Width::B && plan.place != Place::Memory && plan.rm > 3);
    let rex = u8::from(encoding.w) << 3 | high_bits(plan);
    out.push_if(rex != 0 || names_low_byte, 0x40 | rex);
    out.push_if(plan.map > 0, 0x0f);
    if plan.map > 1 {
        out.push(if plan.map == 2 { 0x38 } else { 0x3a });
    }
}

#[inline]
fn vex(out: &mut Bytes, plan: &Plan, encoding: &Encoding, long: bool) {
    let high = high_bits(plan);
    let last = (!plan.vvvv as u8 & 15) << 3 | u8::from(long) << 2 | encoding.prefix;
    if high & 3 == 0 && plan.map == 1 && !encoding.w {
        out.push(0xc5);
        out.push(!high << 5 & 0x80 | last);
    } else {
        out.push(0xc4);
        out.push(!high << 5 | plan.map);
        out.push(u8::from(encoding.w) << 7 | last);
    }
}

/// The ModRM byte, whose `reg` bits are given, and what follows it.
#[inline(always)]
fn address(out: &mut Bytes, reg: u8, inst: &Inst) -> Option<()> {
    // In ModRM, these mean that a SIB byte follows and `RIP`. In that, no index and no base.
    const RSP: u8 = 4;
    const RBP: u8 = 5;
    let [_, base, index, disp, form, ..] = inst.args;
    let shift = form >> SCALE_SHIFT;
    if shift > 3 || index == RSP.into() || (base == RIP && index != NONE) {
        return None;
    }
    let scaled = if index == NONE { RSP << 3 } else { (shift as u8) << 6 | (index as u8 & 7) << 3 };
    let low = base as u8 & 7;
    let (mode, low, len) = match base {
        RIP | NONE | FS => (0, RBP, 4),
        _ if disp == 0 && low != RBP => (0, low, 0),
        _ if i8::try_from(disp).is_ok() => (0x40, low, 1),
        _ => (0x80, low, 4),
    };
    let has_sib = index != NONE || low == RSP || matches!(base, NONE | FS);
    out.push(mode | reg | if has_sib { RSP } else { low });
    out.push_if(has_sib, scaled | low);
    out.number(disp, len);
    Some(())
}
