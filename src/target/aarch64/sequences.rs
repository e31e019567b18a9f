//! The shortest way that we know to build each integer: four instructions at most.

use super::a64::{self, Logic, Shift, Wide};
use super::constants::bitmask;
use super::{W, X, ZR};
use crate::machine::Inst;
use smallvec::{SmallVec, smallvec};

pub(super) type Sequence = SmallVec<[Inst; 4]>;

/// The instructions that leave `value` in the register `to`, and touch no other.
pub(super) fn sequence(to: i32, value: u64) -> Sequence {
    let mut best = by_pieces(to, value);
    // `by_pieces` finds every constant of one instruction, so two cannot be beaten.
    for way in [by_patching, by_low_word, by_two_masks, by_shifted_copy] {
        if best.len() <= 2 {
            break;
        }
        best = way(to, value).filter(|steps| steps.len() < best.len()).unwrap_or(best);
    }
    best
}

fn piece(value: u64, index: i32) -> u16 {
    (value >> (16 * index)) as u16
}

/// How many 16-bit pieces are not zero.
fn count_pieces(value: u64) -> usize {
    (0..4).filter(|&index| piece(value, index) != 0).count()
}

/// The low `size` bits, again and again.
fn repeat(element: u64, size: u32) -> u64 {
    let mask = u64::MAX >> (64 - size);
    (element & mask) * (u64::MAX / mask)
}

/// `first`, which gives `start`, and a `movk` for each piece that differs from that.
fn patched(first: Inst, start: u64, to: i32, value: u64) -> Sequence {
    let wrong = (0..4).filter(|&index| piece(start ^ value, index) != 0);
    let keep = |index| a64::mov_wide(Wide::Keep, value >> 32 != 0, to, piece(value, index), index);
    [first].into_iter().chain(wrong.map(keep)).collect()
}

fn load_mask(wide: bool, to: i32, mask: u64) -> Option<Inst> {
    Some(a64::logic_imm(Logic::Orr, wide, to, ZR, bitmask(wide, mask)?))
}

/// A logical immediate, or `movz` or `movn` and then the remaining pieces.
fn by_pieces(to: i32, value: u64) -> Sequence {
    // The W forms clear the upper half for free.
    let (wide, ones) = if value >> 32 == 0 { (W, u32::MAX.into()) } else { (X, u64::MAX) };
    let inverted = count_pieces(value ^ ones) < count_pieces(value);
    let (how, filler) = if inverted { (Wide::Not, ones) } else { (Wide::Zero, 0) };
    let rest = value ^ filler;
    if count_pieces(rest) > 1
        && let Some(only) = load_mask(wide, to, value)
    {
        return smallvec![only];
    }
    let index = (rest.trailing_zeros() as i32 / 16) % 4;
    let first = a64::mov_wide(how, wide, to, piece(rest, index), index);
    patched(first, filler ^ rest & 0xffff << (16 * index), to, value)
}

/// A W form, and then the upper pieces.
fn by_low_word(to: i32, value: u64) -> Option<Sequence> {
    let word = value & 0xffff_ffff;
    let [first] = by_pieces(to, word)[..] else { return None };
    Some(patched(first, word, to, value))
}

/// A logical immediate that has two or three of the pieces, and then the others.
fn by_patching(to: i32, value: u64) -> Option<Sequence> {
    // Any 16 bits of a logical immediate are one themselves, or are all alike.
    let fits = |index| {
        let piece = piece(value, index);
        piece == 0 || piece == 0xffff || bitmask(X, repeat(piece.into(), 16)).is_some()
    };
    let pairs = [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)];
    let starts = pairs.into_iter().filter(|&(a, b)| fits(a) && fits(b)).flat_map(|(a, b)| {
        // The other pieces of such an immediate are all alike, or repeat one of these.
        let fillers = [0, 0xffff, piece(value, a), piece(value, b)];
        (0..16).map(move |mut choices: usize| {
            (0..4).fold(0, |start, index| {
                let mut chosen = piece(value, index);
                if index != a && index != b {
                    (chosen, choices) = (fillers[choices % 4], choices / 4);
                }
                start | u64::from(chosen) << (16 * index)
            })
        })
    });
    let masks = starts.filter(|&start| bitmask(X, start).is_some());
    let start = masks.min_by_key(|start| count_pieces(start ^ value))?;
    Some(patched(load_mask(X, to, start)?, start, to, value))
}

/// Two logical immediates, joined by `orr`, `and` or `eor`.
fn by_two_masks(to: i32, value: u64) -> Option<Sequence> {
    let join = |logic: Logic, (a, b): (u64, u64)| {
        let last = a64::logic_imm(logic, X, to, to, bitmask(X, b)?);
        Some(smallvec![load_mask(X, to, a)?, last])
    };
    (as_union(value).and_then(|masks| join(Logic::Orr, masks)))
        .or_else(|| as_union(!value).and_then(|(a, b)| join(Logic::And, (!a, !b))))
        .or_else(|| toggles(value).find_map(|mask| join(Logic::Eor, (mask, value ^ mask))))
}

/// Two repeated runs that hold all the ones of `value` between them, and no others.
fn as_union(value: u64) -> Option<(u64, u64)> {
    // The run of ones around a bit, repeated as often as stays within the value.
    let widest = |bit: u32| {
        let turned = value.rotate_right(bit);
        let run = turned & !turned.wrapping_add(1) | !(u64::MAX >> turned.leading_ones());
        let doubled = |mask: u64, by| Some(mask | mask.rotate_left(by)).filter(|m| m & !value == 0);
        let mut sizes = [32, 16, 8, 4, 2].into_iter();
        let (Ok(mask) | Err(mask)) =
            sizes.try_fold(run.rotate_left(bit), |mask, by| doubled(mask, by).ok_or(mask));
        mask
    };
    let first = widest(value.trailing_zeros());
    let second = widest((value & !first).trailing_zeros());
    (first | second == value).then_some((first, second))
}

/// If `value` is two logical immediates joined by `eor`, one of these is one of them.
///
/// The one with the longer elements is level for a whole element of the other, starting at one of
/// the first few places where the value changes. If the elements are equally long, any run will do.
fn toggles(value: u64) -> impl Iterator<Item = u64> {
    let changes = value ^ value.rotate_left(1);
    let places = (0..64).filter(move |place| changes >> place & 1 != 0).take(6);
    places.flat_map(move |place| {
        let turned = value.rotate_right(place);
        let run = turned & !turned.wrapping_add(1);
        let windows = [2, 4, 8, 16, 32].map(|size| repeat(turned, size));
        let runs = [8, 16, 32, 64].map(|size| repeat(run, size));
        windows.into_iter().chain(runs).map(move |mask| mask.rotate_left(place))
    })
}

/// `x ^ (x << n)` or its complement, for an `x` of one or two pieces.
fn by_shifted_copy(to: i32, value: u64) -> Option<Sequence> {
    let starts = (16..48).flat_map(|by| {
        // Each step moves the error twice as far up, and the second moves it out.
        let solve = |result: u64| [by, 2 * by].iter().fold(result, |x, &n| x ^ x.unbounded_shl(n));
        [(solve(value), Logic::Eor, by), (solve(!value), Logic::Eon, by)]
    });
    let (start, logic, by) =
        starts.min_by_key(|&(start, ..)| count_pieces(start).min(count_pieces(!start)))?;
    let mut steps = by_pieces(to, start);
    steps.push(a64::logic_shifted(logic, X, to, to, to, Shift::Lsl, by as i32));
    Some(steps)
}

#[cfg(test)]
mod tests {
    use super::super::constants::bitmask_value;
    use super::*;

    fn logic(how: i32, a: u64, b: u64) -> u64 {
        let b = if how & 1 == 0 { b } else { !b };
        [a & b, a | b, a ^ b][how as usize / 2]
    }

    /// Runs a sequence on register 0, which starts as junk.
    fn interpret(steps: &[Inst]) -> u64 {
        steps.iter().fold(0x5a5a_1234_a5a5_4321, |x, inst| {
            assert!((a64::ROWS[usize::from(inst.op)].encode)(&inst.args).is_some());
            let result = match (inst.op, inst.args) {
                (a64::MOV_WIDE, [how, _, 0, piece, index, ..]) => {
                    let shifted = (piece as u64) << (16 * index);
                    match how {
                        _ if how == Wide::Zero as i32 => shifted,
                        _ if how == Wide::Not as i32 => !shifted,
                        _ => x & !(0xffff << (16 * index)) | shifted,
                    }
                }
                (a64::LOGIC_IMM, [how, wide, 0, from @ (0 | ZR), field, ..]) => {
                    let mask = bitmask_value(wide != 0, field).unwrap();
                    logic(how, if from == ZR { 0 } else { x }, mask)
                }
                (a64::LOGIC_SHIFTED, [how, _, 0, 0, 0, 0, by]) => logic(how, x, x << by),
                other => panic!("no sequence should hold {other:?}"),
            };
            if inst.args[1] != 0 { result } else { result & 0xffff_ffff }
        })
    }

    #[test]
    fn sequences_build_their_values() {
        for value in crate::target::samples::integers(20_000) {
            let steps = sequence(0, value as u64);
            assert_eq!(interpret(&steps), value as u64, "{value:#x}");
            assert!(steps.len() <= 4);
        }
    }
}
