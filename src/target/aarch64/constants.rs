//! Immediate fields, and how other constants are built.

use super::a64::{self, Wide};
use super::sequences::{Sequence, sequence};
use super::{Aarch64, Emitter, IP0, X, ZR, vectors};
use crate::code::RelocationKind;
use crate::machine::{Inst, Materialising, op};
use crate::{Options, Target};
use std::ops::RangeInclusive;

/// From this many instructions for a float's bits on, a load from the constant pool does better.
const POOL_FLOATS_FROM: usize = 3;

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

/// The instructions that leave a float in the register `to`, unless it is to be loaded.
fn float_steps(options: &Options, to: i32, double: bool, bits: u64) -> Option<Sequence> {
    let value = if double { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() };
    let field = (value.to_bits() >> 56 & 0x80 | value.to_bits() >> 48 & 0x7f) as i32;
    let (mut steps, last) = match bits {
        0 => (Sequence::new(), a64::fmov_from_int(double, to, ZR)),
        _ if float_immediate(field) == value => (Sequence::new(), a64::fmov_imm(double, to, field)),
        _ => (sequence(IP0, bits), a64::fmov_from_int(double, to, IP0)),
    };
    let built = steps.len() < POOL_FLOATS_FROM || !options.constant_pools;
    steps.push(last);
    built.then_some(steps)
}

impl Materialising for Aarch64 {
    const ADDITIONS: RangeInclusive<i64> = -4095..=4095;

    #[inline]
    fn cost(_: Target, options: &Options, inst: &Inst) -> usize {
        let [_, a, b, c, ..] = inst.args;
        match inst.op {
            op::CONSTANT if u16::try_from(op::join(a, b)).is_ok() => 1,
            op::CONSTANT => sequence(IP0, op::join(a, b) as u64).len(),
            op::FLOAT_CONSTANT => float_steps(options, 0, a != 0, op::join(b, c) as u64)
                .map_or(2, |steps| steps.len()),
            a64::V_CONSTANT => vectors::constants::cost(options, inst),
            a64::P_TRUE | a64::P_FALSE | a64::Z_CONSTANT | a64::Z_COUNT => 1,
            op::ADD_OFFSET => 1 + usize::from(imm12(b.into()).is_none()),
            _ => 2 + usize::from(a != RelocationKind::Address as i32),
        }
    }

    #[inline]
    fn build_integer(e: &mut Emitter, to: i32, value: i64) {
        match u16::try_from(value) {
            Ok(small) => e.put(a64::mov_wide(Wide::Zero, !X, to, small, 0)),
            Err(_) => sequence(to, value as u64).into_iter().for_each(|inst| e.put(inst)),
        }
    }

    fn build_float(e: &mut Emitter, to: i32, double: bool, bits: u64) {
        let Some(steps) = float_steps(e.options, to, double, bits) else {
            let label = e.out.constant(bits);
            return e.put_to(a64::float_literal(double, to, 0), label);
        };
        steps.into_iter().for_each(|inst| e.put(inst));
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
}
