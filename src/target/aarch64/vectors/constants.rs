//! Constants that fill a 128-bit register.

use crate::Options;
use crate::machine::{Inst, op};
use crate::target::aarch64::a64;
use crate::target::aarch64::constants::float_immediate;
use crate::target::aarch64::sequences::sequence;
use crate::target::aarch64::{Emitter, IP0, X};
use smallvec::{SmallVec, smallvec};

/// The 64 bits that `movi`, `mvni` or `fmov` repeats. `pattern` is the manual's `op` and `cmode`.
pub(crate) fn expand(pattern: i32, seed: u8) -> Option<u64> {
    let (byte, float) = (u64::from(seed), float_immediate(seed.into()));
    let (words, half_words) = (0x1_0000_0001, 0x1_0001_0001_0001);
    let plain = match (pattern, pattern & 15) {
        (14, _) => return Some(byte * 0x0101_0101_0101_0101),
        (30, _) => return Some((0..8).map(|bit| ((byte >> bit & 1) * 0xff) << (8 * bit)).sum()),
        (15, _) => return Some(u64::from((float as f32).to_bits()) * words),
        (31, _) => return Some(float.to_bits()),
        (_, mode @ (0 | 2 | 4 | 6)) => (byte << (4 * mode)) * words,
        (_, mode @ (8 | 10)) => (byte << (4 * (mode - 8))) * half_words,
        (_, 12) => (byte << 8 | 0xff) * words,
        (_, 13) => (byte << 16 | 0xffff) * words,
        _ => return None,
    };
    Some(if pattern < 16 { plain } else { !plain })
}

/// The one instruction that puts `bits` in both halves of the register `to`, if there is one.
fn repeating(to: i32, bits: u64) -> Option<Inst> {
    // The form for masks of bytes is first: processors know its zero to depend on nothing.
    [30].into_iter().chain(0..32).find_map(|pattern| {
        let plain = if pattern < 16 { bits } else { !bits };
        let seed = match (pattern, pattern & 15) {
            (30, _) => (0..8).map(|bit| (bits >> (8 * bit) & 1) << bit).sum(),
            (15, _) => bits >> 24 & 0x80 | bits >> 19 & 0x7f,
            (31, _) => bits >> 56 & 0x80 | bits >> 48 & 0x7f,
            (_, mode @ 0..12) => plain >> (4 * (mode & 6)),
            (_, mode @ (12 | 13)) => plain >> (8 * (mode - 11)),
            _ => bits,
        } as u8;
        (expand(pattern, seed) == Some(bits)).then(|| a64::v_pattern(pattern, to, seed))
    })
}

/// The instructions for a `v_constant`, unless it is to be loaded.
fn steps(options: &Options, inst: &Inst) -> Option<SmallVec<[Inst; 10]>> {
    let (to, [low, high]) = (inst.args[0], op::wide_constant(inst));
    if low == high
        && let Some(only) = repeating(to, low)
    {
        return Some(smallvec![only]);
    }
    let mut steps = SmallVec::new();
    if low == high {
        let bytes = [2, 4].into_iter().find(|bytes| low.rotate_left(8 * bytes) == low).unwrap_or(8);
        steps.extend(sequence(IP0, low & u64::MAX >> (64 - 8 * bytes)));
        steps.push(a64::v_dup(to, bytes as i32, IP0));
    } else {
        steps.extend(sequence(IP0, low));
        steps.push(a64::fmov_from_int(X, to, IP0));
        if high != 0 {
            steps.extend(sequence(IP0, high));
            steps.push(a64::fmov_to_high(to, IP0));
        }
    }
    (steps.len() <= 2 || !options.constant_pools).then_some(steps)
}

pub(crate) fn cost(options: &Options, inst: &Inst) -> usize {
    steps(options, inst).map_or(2, |steps| steps.len())
}

pub(crate) fn build(e: &mut Emitter, inst: &Inst) {
    let Some(steps) = steps(e.options, inst) else {
        let label = e.out.wide_constant(op::wide_constant(inst));
        return e.put_to(a64::v_literal(inst.args[0], 0), label);
    };
    steps.into_iter().for_each(|inst| e.put(inst));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_is_found_again() {
        let all =
            (0..32).flat_map(|pattern| (0..=255).filter_map(move |seed| expand(pattern, seed)));
        for bits in all {
            let [pattern, _, seed, ..] = repeating(0, bits).expect("one instruction").args;
            assert_eq!(expand(pattern, seed as u8), Some(bits));
        }
    }
}
