//! How the table's irregular fields are written. Each function gets a field's value and all of its
//! row's arguments, and gives nothing if those make no instruction.

use super::a64::{self, Fill, Index, Logic, PLogic, Step, Way, ZLogic};
use super::{SP, ZR, constants, vectors};
use crate::machine::Inst;
use crate::machine::table::Args;

fn text(text: &str) -> Option<String> {
    Some(text.to_owned())
}

pub(super) fn register(number: i32, _: &Args) -> Option<String> {
    match number {
        SP => text("sp"),
        ZR => text("zr"),
        _ => Some(number.to_string()),
    }
}

// Most rows name their operation and then their size. Those that have only one operation take the
// `first_` forms.

pub(super) fn amount(amount: i32, args: &Args) -> Option<String> {
    (amount < 32 << args[1]).then(|| amount.to_string())
}

pub(super) fn first_amount(amount: i32, args: &Args) -> Option<String> {
    (amount < 32 << args[0]).then(|| amount.to_string())
}

pub(super) fn bitmask(field: i32, args: &Args) -> Option<String> {
    constants::bitmask_value(args[1] != 0, field).map(|value| format!("{value:#x}"))
}

pub(super) fn first_bitmask(field: i32, args: &Args) -> Option<String> {
    constants::bitmask_value(args[0] != 0, field).map(|value| format!("{value:#x}"))
}

pub(super) fn half_word(index: i32, args: &Args) -> Option<String> {
    (index < 2 << args[1])
        .then(|| if index == 0 { String::new() } else { format!(", lsl #{}", 16 * index) })
}

pub(super) fn shifted_12(field: i32, _: &Args) -> Option<String> {
    Some(format!("#{}{}", field & 0xfff, if field > 0xfff { ", lsl #12" } else { "" }))
}

pub(super) fn float_immediate(field: i32, _: &Args) -> Option<String> {
    Some(format!("{:?}", constants::float_immediate(field)))
}

pub(super) fn bit_size(bit: i32, _: &Args) -> Option<String> {
    text(if bit < 32 { "w" } else { "x" })
}

// A load or store's first argument is its `Transfer`: log2 of its size, then two bits that are 0
// for a store, 1 for a load and 2 for a signed load.

pub(super) fn direction(transfer: i32, _: &Args) -> Option<String> {
    text(if transfer & 3 == 0 { "st" } else { "ld" })
}

pub(super) fn int_prefix(transfer: i32, _: &Args) -> Option<String> {
    text(if transfer >> 2 == 3 || transfer & 3 == 2 { "x" } else { "w" })
}

pub(super) fn float_prefix(transfer: i32, _: &Args) -> Option<String> {
    text(if transfer >> 2 == 3 { "d" } else { "s" })
}

pub(super) fn scaled_offset(units: i32, args: &Args) -> Option<String> {
    Some(if units == 0 { String::new() } else { format!(", #{}", units << (args[0] >> 2)) })
}

pub(super) fn index_size(by: i32, _: &Args) -> Option<String> {
    text(if by & !1 == Index::Plain as i32 { "x" } else { "w" })
}

pub(super) fn index(by: i32, args: &Args) -> Option<String> {
    index_of_size(by, args[0] >> 2)
}

pub(super) fn quad_index(by: i32, _: &Args) -> Option<String> {
    index_of_size(by, 4)
}

fn index_of_size(by: i32, size: i32) -> Option<String> {
    let how = match by & !1 {
        _ if by == Index::Plain as i32 => return text(""),
        plain if plain == Index::Plain as i32 => "lsl",
        unsigned if unsigned == Index::Uxtw as i32 => "uxtw",
        _ => "sxtw",
    };
    Some(if by & 1 == 0 { format!(", {how}") } else { format!(", {how} #{size}") })
}

pub(super) fn pair_offset(offset: i32, args: &Args) -> Option<String> {
    Some(if args[4] == Step::After as i32 {
        format!("], #{offset}")
    } else {
        format!(", #{offset}]")
    })
}

/// Loading one register twice is unpredictable.
pub(super) fn second_float(number: i32, args: &Args) -> Option<String> {
    (args[0] == Way::Store as i32 || number != args[1]).then(|| number.to_string())
}

pub(super) fn second_register(number: i32, args: &Args) -> Option<String> {
    second_float(number, args).and(register(number, args))
}

/// So is a status register that is also the data or the address.
pub(super) fn status_register(number: i32, args: &Args) -> Option<String> {
    register(number, args).filter(|_| !args[2..4].contains(&number))
}

pub(super) fn pair_status_register(number: i32, args: &Args) -> Option<String> {
    register(number, args).filter(|_| !args[1..4].contains(&number))
}

pub(super) fn other_register(number: i32, args: &Args) -> Option<String> {
    register(number, args).filter(|_| number != args[0])
}

const LETTERS: [char; 4] = ['b', 'h', 's', 'd'];

pub(super) fn lanes_of_bytes(bytes: i32, _: &Args) -> Option<String> {
    (bytes.count_ones() == 1).then(|| format!("{}{}", 16 / bytes, LETTERS[bytes.ilog2() as usize]))
}

fn lane(size: u32, number: i32) -> String {
    format!("{}[{number}]", LETTERS[size as usize])
}

pub(super) fn short_element(element: i32, _: &Args) -> Option<String> {
    let size = element.trailing_zeros();
    (size < 3).then(|| lane(size, element >> (size + 1)))
}

/// The lane at a byte, of the same size as the lane that it goes to.
pub(super) fn source_lane(byte: i32, args: &Args) -> Option<String> {
    let size = args[1].trailing_zeros();
    (byte.trailing_zeros() >= size).then(|| lane(size, byte >> size))
}

pub(super) fn pattern_name(pattern: i32, _: &Args) -> Option<String> {
    vectors::constants::expand(pattern, 0)?;
    text(match pattern {
        15 | 31 => "fmov",
        16..=29 => "mvni",
        _ => "movi",
    })
}

pub(super) fn pattern_operands(seed: i32, args: &Args) -> Option<String> {
    let shifted = |lanes, by| match by {
        0 => format!("{lanes}, #{seed}"),
        _ => format!("{lanes}, #{seed}, lsl #{by}"),
    };
    Some(match (args[0], args[0] & 15) {
        (14, _) => shifted("16b", 0),
        (30, _) => format!("2d, #{:#x}", vectors::constants::expand(30, seed as u8)?),
        (15, _) => format!("4s, #{}", float_immediate(seed, args)?),
        (31, _) => format!("2d, #{}", float_immediate(seed, args)?),
        (_, mode @ 0..8) => shifted("4s", 4 * mode),
        (_, mode @ 8..12) => shifted("8h", 4 * (mode - 8)),
        (_, mode) => format!("4s, #{seed}, msl #{}", 8 * (mode - 11)),
    })
}

/// The size that a lane is extended to, from the size before.
pub(super) fn wider_letter(size: i32, args: &Args) -> Option<String> {
    (size > args[1]).then(|| LETTERS[size as usize].to_string())
}

pub(super) fn lane_pattern(pattern: i32, _: &Args) -> Option<String> {
    match pattern {
        1..=8 => Some(format!(", vl{pattern}")),
        9 => text(", vl16"),
        31 => text(""),
        _ => None,
    }
}

pub(super) fn stored_size(form: i32, _: &Args) -> Option<String> {
    (form >> 2 <= form & 3).then(|| ["b", "h", "w", "d"][form as usize >> 2].to_owned())
}

pub(super) fn vector_offset(count: i32, _: &Args) -> Option<String> {
    Some(if count == 0 { String::new() } else { format!(", #{count}, mul vl") })
}

/// A later member of a list of vector registers.
pub(super) fn later_register<const BY: i32>(first: i32, _: &Args) -> Option<String> {
    Some(((first + BY) % 32).to_string())
}

/// A bit for each of ZA's tiles of double words.
pub(super) fn tiles(mask: i32, _: &Args) -> Option<String> {
    let tiles = (0..8).filter(|tile| mask >> tile & 1 != 0).map(|tile| format!("za{tile}.d"));
    Some(if mask == 0xff { "za".to_owned() } else { tiles.collect::<Vec<_>>().join(", ") })
}

/// The usual name of an instruction, if its row has another.
pub(super) fn alias(inst: &Inst) -> Option<String> {
    let [how, to, a, b, c, ..] = inst.args;
    match inst.op {
        a64::BITFIELD => bitfield_alias(inst),
        a64::V_LOGIC if how == Logic::Orr as i32 && a == b => {
            Some(format!("mov v{to}.16b, v{a}.16b"))
        }
        a64::Z_LOGIC if how == ZLogic::Orr as i32 && a == b => Some(format!("mov z{to}.d, z{a}.d")),
        a64::P_LOGIC if how == PLogic::Orr as i32 && a == b && a == c => {
            Some(format!("mov p{to}.b, p{a}.b"))
        }
        _ => None,
    }
}

fn bitfield_alias(inst: &Inst) -> Option<String> {
    let [fill, wide, to, from, immr, imms, _] = inst.args;
    let (size, signed) = (32 << wide, fill == Fill::Signs as i32);
    let (prefix, sign) = (if wide != 0 { 'x' } else { 'w' }, if signed { 's' } else { 'u' });
    let (to, from) = (register(to, &inst.args)?, register(from, &inst.args)?);
    let both = format!("{prefix}{to}, {prefix}{from}");
    Some(match (immr, imms) {
        _ if imms == size - 1 => format!("{} {both}, #{immr}", if signed { "asr" } else { "lsr" }),
        _ if !signed && imms + 1 == immr => format!("lsl {both}, #{}", size - immr),
        (0, 7 | 15 | 31) if signed || wide == 0 => {
            format!("{sign}xt{} {prefix}{to}, w{from}", ['b', 'h', 'w'][imms as usize / 15])
        }
        _ if imms < immr => format!("{sign}bfiz {both}, #{}, #{}", size - immr, imms + 1),
        _ => format!("{sign}bfx {both}, #{immr}, #{}", imms - immr + 1),
    })
}
