//! Immediate fields, and the sequences that build other constants.

use super::a64::{self, Logic, Wide};
use super::{Emitter, IP0, X, ZR};
use crate::machine::Inst;
use smallvec::{SmallVec, smallvec};

/// The field of `add` and `cmp`: twelve bits, which bit 12 shifts left by twelve.
#[inline]
pub(super) fn imm12(value: i64) -> Option<i32> {
    if value & !0xfff == 0 {
        return Some(value as i32);
    }
    (value & !0xfff000 == 0).then_some(0x1000 | (value >> 12) as i32)
}

/// The field of the logical instructions, `N:immr:imms`: a run of ones, rotated within an element
/// that repeats across the register.
pub(super) fn bitmask(wide: bool, value: u64) -> Option<i32> {
    let value = if wide { value } else { (value & 0xffff_ffff) * 0x1_0000_0001 };
    if value == 0 || value == u64::MAX {
        return None;
    }
    // Turn the value so that a run starts at bit 0. The next run then starts one element on.
    let rotation = (value & !value.rotate_left(1)).trailing_zeros();
    let turned = value.rotate_right(rotation);
    let ones = turned.trailing_ones();
    let size = (ones + (turned >> ones).trailing_zeros()).min(64);
    if !size.is_power_of_two() || value.rotate_right(size) != value {
        return None;
    }
    let imms = (!(2 * size - 1) | (ones - 1)) & 0x3f;
    Some((u32::from(size == 64) << 12 | (rotation.wrapping_neg() & (size - 1)) << 6 | imms) as i32)
}

/// The value of a `bitmask` field, if that is how `bitmask` would write it.
pub(super) fn bitmask_value(wide: bool, field: i32) -> Option<u64> {
    let size = 1 << (field >> 6 & 0x40 | !field & 0x3f).checked_ilog2()?;
    let run = 1u64.checked_shl((field as u32 & (size - 1)) + 1)? - 1;
    let repeated = (0..64).step_by(size as usize).fold(0, |value, at| value | run << at);
    let value =
        repeated.rotate_right(field as u32 >> 6 & 0x3f) & if wide { u64::MAX } else { 0xffff_ffff };
    (bitmask(wide, value) == Some(field)).then_some(value)
}

/// The value of `fmov`'s field: a sign, three bits of exponent and four of fraction.
pub(super) fn float_immediate(field: i32) -> f64 {
    let magnitude = f64::from(16 + (field & 15)) * f64::from(1 << ((field >> 4 & 7) ^ 4)) / 128.0;
    if field & 0x80 == 0 { magnitude } else { -magnitude }
}

/// The instructions that leave `value` in the register `to`.
fn sequence(to: i32, value: u64) -> SmallVec<[Inst; 4]> {
    // The W forms clear the upper half for free.
    let wide = value >> 32 != 0;
    let pieces = (0..if wide { 4 } else { 2 })
        .map(|index| (index, i32::from((value >> (16 * index)) as u16)));
    let others = |filler| pieces.clone().filter(move |&(_, piece)| piece != filler);
    let (how, filler) = if others(0xffff).count() < others(0).count() {
        (Wide::Not, 0xffff)
    } else {
        (Wide::Zero, 0)
    };
    if others(filler).count() > 1
        && let Some(field) = bitmask(wide, value)
    {
        return smallvec![a64::logic_imm(Logic::Orr, wide, to, ZR, field)];
    }
    let mut needed = others(filler);
    let (index, piece) = needed.next().unwrap_or((0, filler));
    let first = a64::mov_wide(how, wide, to, piece ^ filler, index);
    [first]
        .into_iter()
        .chain(needed.map(|(index, piece)| a64::mov_wide(Wide::Keep, wide, to, piece, index)))
        .collect()
}

pub(super) fn cost(value: i64) -> usize {
    sequence(IP0, value as u64).len()
}

#[inline]
pub(super) fn build(e: &mut Emitter, to: i32, value: i64) {
    match u16::try_from(value) {
        Ok(small) => e.put(a64::mov_wide(Wide::Zero, !X, to, small, 0)),
        Err(_) => sequence(to, value as u64).into_iter().for_each(|inst| e.put(inst)),
    }
}

pub(super) fn build_float(e: &mut Emitter, to: i32, double: bool, bits: u64) {
    let value = if double { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() };
    let field = (value.to_bits() >> 56 & 0x80 | value.to_bits() >> 48 & 0x7f) as i32;
    let steps = sequence(IP0, bits);
    if bits == 0 {
        e.put(a64::fmov_from_int(double, to, ZR));
    } else if float_immediate(field) == value {
        e.put(a64::fmov_imm(double, to, field));
    } else if steps.len() > 2 && e.options.constant_pools {
        let label = e.out.constant(bits);
        e.put_to(a64::float_literal(double, to, 0), label);
    } else {
        steps.into_iter().for_each(|inst| e.put(inst));
        e.put(a64::fmov_from_int(double, to, IP0));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn there_are_as_many_bitmasks_as_the_manual_allows() {
        // An element of n bits has n - 1 lengths of run, each in n rotations.
        for (wide, largest) in [(false, 5), (true, 6)] {
            let expected: usize = (1..=largest).map(|log| (1 << log) * ((1 << log) - 1)).sum();
            assert_eq!(
                (0..1 << 13).filter_map(|field| bitmask_value(wide, field)).count(),
                expected
            );
        }
    }

    #[test]
    fn sequences_build_their_values() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..100_000 {
            let piece = |_| [0, 0xffff, 0xff00, random.u64(..0x10000)][random.usize(..4)];
            let value = (0..4).map(piece).fold(0, |value, piece| value << 16 | piece);
            let built = sequence(0, value).iter().fold(0, |reg, inst| {
                let [how, wide, _, piece, index, ..] = inst.args;
                let shifted = || (piece as u64) << (16 * index);
                let result = match inst.op {
                    a64::LOGIC_IMM => bitmask_value(wide != 0, index).unwrap(),
                    _ if how == Wide::Zero as i32 => shifted(),
                    _ if how == Wide::Not as i32 => !shifted(),
                    _ => reg & !(0xffff << (16 * index)) | shifted(),
                };
                if wide != 0 { result } else { result & 0xffff_ffff }
            });
            assert_eq!(built, value);
        }
    }
}
