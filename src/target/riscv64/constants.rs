//! The sequences that build constants.

use super::rv::{self, Width};
use super::{Emitter, FULL, T6, ZERO, split};
use crate::machine::Inst;
use crate::target::{Feature, Target};
use smallvec::SmallVec;

/// From this many instructions on, a load from the constant pool does better.
const POOL_INTEGERS_FROM: usize = 6;
const POOL_FLOATS_FROM: usize = 3;

type Sequence = SmallVec<[Inst; 8]>;

/// Builds all but the low twelve bits, less their trailing zeros, then shifts and adds.
fn plain(to: i32, value: i64) -> Sequence {
    let mut steps = Sequence::new();
    let low = (value as i32) << 20 >> 20;
    if let Ok(word) = i32::try_from(value) {
        let upper = split(word).0;
        steps.extend((upper != 0).then(|| rv::lui(to, upper)));
        // Just below 2^31 the upper part has wrapped, and `addiw` wraps it back.
        steps.extend(
            (upper == 0 || low != 0)
                .then(|| rv::addi(upper != 0, to, if upper == 0 { ZERO } else { to }, low)),
        );
        return steps;
    }
    let rest = value.wrapping_sub(low.into());
    let mut shift = rest.trailing_zeros();
    // `lui` supplies twelve zeros of its own.
    if shift > 12
        && !(-2048..2048).contains(&(rest >> shift))
        && i32::try_from(rest >> (shift - 12)).is_ok()
    {
        shift -= 12;
    }
    steps = plain(to, rest >> shift);
    steps.push(rv::slli(FULL, to, to, shift as i32));
    steps.extend((low != 0).then(|| rv::addi(FULL, to, to, low)));
    steps
}

/// The instructions that leave `value` in the register `to`.
fn sequence(target: Target, to: i32, value: i64) -> Sequence {
    let mut best = plain(to, value);
    if best.len() > 1 && target.has(Feature::Zbs) && value.count_ones() == 1 {
        return [rv::bseti(to, ZERO, value.trailing_zeros() as i32)].into_iter().collect();
    }
    if best.len() > 2 {
        let (leading, trailing) = (value.leading_zeros() as i32, value.trailing_zeros() as i32);
        for (start, last) in [
            (value >> trailing, rv::slli(FULL, to, to, trailing)),
            (value << leading, rv::srli(FULL, to, to, leading)),
            (!(!value << leading), rv::srli(FULL, to, to, leading)),
        ] {
            let mut steps = plain(to, start);
            steps.push(last);
            best = if steps.len() < best.len() { steps } else { best };
        }
    }
    best
}

pub(super) fn cost(target: Target, value: i64) -> usize {
    sequence(target, T6, value).len()
}

#[inline]
pub(super) fn build(e: &mut Emitter, to: i32, value: i64) {
    if (-2048..2048).contains(&value) {
        return e.put(rv::addi(FULL, to, ZERO, value as i32));
    }
    let steps = sequence(e.target, to, value);
    if steps.len() >= POOL_INTEGERS_FROM && e.options.constant_pools {
        let label = e.out.constant(value as u64);
        return e.put_to(rv::lx(Width::D, to, 0, to), label);
    }
    steps.into_iter().for_each(|inst| e.put(inst));
}

pub(super) fn build_float(e: &mut Emitter, to: i32, double: bool, bits: i64) {
    let steps = sequence(e.target, T6, if double { bits } else { (bits as i32).into() });
    if bits == 0 {
        e.put(rv::fmv_from_int(double, to, ZERO));
    } else if steps.len() >= POOL_FLOATS_FROM && e.options.constant_pools {
        let label = e.out.constant(bits as u64);
        e.put_to(rv::flx(double, to, 0, T6), label);
    } else {
        steps.into_iter().for_each(|inst| e.put(inst));
        e.put(rv::fmv_from_int(double, to, T6));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sequences_build_their_values() {
        let target = Target::new("riscv64").unwrap().with_features("+zbs").unwrap();
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..100_000 {
            let bits = (random.i64(..) >> random.u32(..64)).rotate_left(random.u32(..64));
            let value = [bits, bits >> 32, 0x7fff_f800 + (bits & 0xfff), i64::MAX - (bits & 0xfff)]
                [random.usize(..4)];
            let steps = sequence(target, 1, value);
            let built = steps.iter().fold(0i64, |reg, inst| match (inst.op, inst.args) {
                (rv::LUI, [_, upper, ..]) => (upper << 12).into(),
                (rv::ADDI, [_, _, ZERO, low, ..]) => low.into(),
                (rv::ADDI, [0, _, _, low, ..]) => reg.wrapping_add(low.into()),
                (rv::ADDI, [_, _, _, low, ..]) => (reg as i32).wrapping_add(low).into(),
                (rv::SLLI, [_, _, _, amount, ..]) => reg << amount,
                (rv::SRLI, [_, _, _, amount, ..]) => (reg as u64 >> amount) as i64,
                (_, [_, _, bit, ..]) => 1 << bit,
            });
            assert_eq!(built, value);
            assert!(steps.len() <= 8);
        }
    }
}
