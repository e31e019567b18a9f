//! The shortest way that we know to build each integer: eight instructions at most.

use super::{FULL, T6, ZERO, rv, split};
use crate::machine::Inst;
use crate::target::{Feature, Target};
use smallvec::{SmallVec, smallvec};

const UPPER_WORD: i64 = -1 << 32;

pub(super) type Sequence = SmallVec<[Inst; 8]>;

pub(super) fn is_imm12(value: i64) -> bool {
    (-2048..2048).contains(&value)
}

fn is_word(value: i64) -> bool {
    i32::try_from(value).is_ok()
}

/// The low twelve bits, sign-extended.
fn low_part(value: i64) -> i32 {
    split(value as i32).1
}

/// The instructions that leave `value` in the register `to`. They may also write t6.
pub(super) fn sequence(target: Target, to: i32, value: i64) -> Sequence {
    let mut search = Search { target, to, best: Sequence::new() };
    search.best = search.plain(value);
    let ways = [
        Search::by_shifts,
        Search::by_rounding,
        Search::by_complement,
        Search::by_single_bits,
        Search::by_scaling,
        Search::by_rotation,
        Search::by_repetition,
    ];
    for way in ways {
        // `plain` finds every constant of one instruction, so two cannot be beaten.
        if search.best.len() <= 2 {
            break;
        }
        way(&mut search, value);
    }
    search.best
}

/// Each `by_` method works back from a last step to the value that it would have to start from.
struct Search {
    target: Target,
    to: i32,
    best: Sequence,
}

impl Search {
    /// Builds all but the low twelve bits, less their trailing zeros, then shifts and adds.
    fn plain(&self, value: i64) -> Sequence {
        let (to, low) = (self.to, low_part(value));
        let rest = value.wrapping_sub(low.into());
        if rest == 0 {
            return smallvec![rv::addi(FULL, to, ZERO, low)];
        }
        let is_bit = |value: i64| value.count_ones() == 1 && self.target.has(Feature::Zbs);
        let set_bit = |value: i64| smallvec![rv::bseti(to, ZERO, value.trailing_zeros() as i32)];
        if low != 0 && is_bit(value) {
            return set_bit(value);
        }
        let mut steps = match is_word(value) || is_word(rest) {
            true => smallvec![rv::lui(to, split(value as i32).0)],
            false if is_bit(rest) => set_bit(rest),
            false => self.shifted(rest),
        };
        // Just below 2^31 the upper part has wrapped, and `addiw` wraps it back.
        let wrapped = is_word(value) && !is_word(rest);
        steps.extend((low != 0).then(|| rv::addi(wrapped, to, to, low)));
        steps
    }

    /// Builds a value that ends in twelve zeros or more.
    fn shifted(&self, value: i64) -> Sequence {
        let (to, mut shift) = (self.to, value.trailing_zeros() as i32);
        let unsigned = |start: i64| self.target.has(Feature::Zba) && start >> 32 == 0;
        // `lui` supplies twelve zeros of its own.
        let with_zeros = value >> (shift - 12);
        if shift > 12 && !is_imm12(value >> shift) && (is_word(with_zeros) || unsigned(with_zeros))
        {
            shift -= 12;
        }
        let start = value >> shift;
        let (start, last) = match unsigned(start) && !is_word(start) {
            true => (start | UPPER_WORD, rv::slli_uw(to, to, shift)),
            false => (start, rv::slli(FULL, to, to, shift)),
        };
        let mut steps = self.plain(start);
        steps.push(last);
        steps
    }

    /// Keeps the sequence that builds `start` and goes on with `ending`, if it is the shortest yet.
    fn offer(&mut self, start: i64, ending: &[Inst]) {
        let mut steps = self.plain(start);
        if steps.len() + ending.len() < self.best.len() {
            steps.extend_from_slice(ending);
            self.best = steps;
        }
    }

    fn by_shifts(&mut self, value: i64) {
        let (to, zeros) = (self.to, value.trailing_zeros() as i32);
        if zeros > 0 {
            self.offer(value >> zeros, &[rv::slli(FULL, to, to, zeros)]);
        }
        self.by_clearing_top(value, None);
    }

    /// Leading zeros come from a last shift, which drops either zeros or ones.
    fn by_clearing_top(&mut self, value: i64, then: Option<Inst>) {
        let (to, zeros) = (self.to, value.leading_zeros() as i32);
        let ending = |step| [step].into_iter().chain(then).collect::<SmallVec<[Inst; 2]>>();
        if zeros > 0 {
            self.offer(!(!value << zeros), &ending(rv::srli(FULL, to, to, zeros)));
            self.offer(value << zeros, &ending(rv::srli(FULL, to, to, zeros)));
        }
        if zeros == 32 && self.target.has(Feature::Zba) {
            self.offer(value | UPPER_WORD, &ending(rv::add_uw(to, to, ZERO)));
        }
    }

    fn by_complement(&mut self, value: i64) {
        self.by_clearing_top(!value, Some(rv::xori(self.to, self.to, -1)));
    }

    /// Low bits such as 0x17ff round up to 0x1800, whose own low part carries into bit 12.
    fn by_rounding(&mut self, value: i64) {
        let low = low_part(value);
        if low > 0 && value & 0x1000 != 0 {
            let last = low - 0x800;
            self.offer(value.wrapping_sub(last.into()), &[rv::addi(FULL, self.to, self.to, last)]);
        }
    }

    /// Zbs: a word, and then each upper bit that differs from its sign.
    fn by_single_bits(&mut self, value: i64) {
        if !self.target.has(Feature::Zbs) {
            return;
        }
        let to = self.to;
        for (start, op) in [(value & 0x7fff_ffff, rv::BSETI), (value | -1 << 31, rv::BCLRI)] {
            if ((start ^ value).count_ones() as usize) < self.best.len() {
                let bits = (31..64).filter(|bit| (start ^ value) >> bit & 1 != 0);
                let mut ending: Sequence = bits.map(|bit| Inst::new(op, [to, to, bit])).collect();
                if start == 0 {
                    ending[0].args[1] = ZERO;
                    self.best = ending;
                } else {
                    self.offer(start, &ending);
                }
            }
        }
    }

    /// Zba: 3, 5 or 9 times a smaller value, and perhaps an addition.
    fn by_scaling(&mut self, value: i64) {
        if !self.target.has(Feature::Zba) {
            return;
        }
        let to = self.to;
        for low in [0, low_part(value)] {
            let product = value.wrapping_sub(low.into());
            for (scale, factor) in [(1, 3), (2, 5), (3, 9)] {
                if product % factor == 0 {
                    let ending = [rv::shadd(scale, to, to, to), rv::addi(FULL, to, to, low)];
                    self.offer(product / factor, &ending[..1 + usize::from(low != 0)]);
                }
            }
        }
    }

    /// Zbb: a small negative number, rotated.
    fn by_rotation(&mut self, value: i64) {
        if self.target.has(Feature::Zbb)
            && value.count_zeros() < 12
            && let Some(by) = (1..64).find(|&by| is_imm12(value.rotate_left(by)))
        {
            self.offer(value.rotate_left(by), &[rv::rori(FULL, self.to, self.to, by as i32)]);
        }
    }

    /// The low word plus a shifted copy of it, which takes a second register.
    fn by_repetition(&mut self, value: i64) {
        let (to, word) = (self.to, i64::from(value as i32));
        if to == T6 || word == 0 {
            return;
        }
        let rest = value.wrapping_sub(word);
        let by = rest.trailing_zeros() - word.trailing_zeros();
        if word.checked_shl(by) == Some(rest) {
            self.offer(word, &[rv::slli(FULL, T6, to, by as i32), rv::add(FULL, to, to, T6)]);
        } else if value >> 32 == word && self.target.has(Feature::Zba) {
            self.offer(word, &[rv::slli(FULL, T6, to, 32), rv::add_uw(to, to, T6)]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs a sequence on registers that hold junk, and gives them.
    fn interpret(steps: &[Inst]) -> [i64; 32] {
        let mut x = [0x5a5a_1234_a5a5_4321_i64; 32];
        x[ZERO as usize] = 0;
        for inst in steps {
            let read = |reg: i32| x[reg as usize];
            let unsigned = |reg: i32| read(reg) & !UPPER_WORD;
            let (to, result) = match (inst.op, inst.args) {
                (rv::LUI, [d, upper, ..]) => (d, (upper << 12).into()),
                (rv::ADDI, [0, d, s, k, ..]) => (d, read(s).wrapping_add(k.into())),
                (rv::ADDI, [_, d, s, k, ..]) => (d, (read(s) as i32).wrapping_add(k).into()),
                (rv::XORI, [d, s, k, ..]) => (d, read(s) ^ i64::from(k)),
                (rv::SLLI, [0, d, s, n, ..]) => (d, read(s) << n),
                (rv::SRLI, [0, d, s, n, ..]) => (d, (read(s) as u64 >> n) as i64),
                (rv::RORI, [0, d, s, n, ..]) => (d, read(s).rotate_right(n as u32)),
                (rv::SLLI_UW, [d, s, n, ..]) => (d, unsigned(s) << n),
                (rv::ADD, [0, d, s, t, ..]) => (d, read(s).wrapping_add(read(t))),
                (rv::ADD_UW, [d, s, t, ..]) => (d, unsigned(s).wrapping_add(read(t))),
                (rv::SHADD, [n, d, s, t, ..]) => (d, (read(s) << n).wrapping_add(read(t))),
                (rv::BSETI, [d, s, n, ..]) => (d, read(s) | 1 << n),
                (rv::BCLRI, [d, s, n, ..]) => (d, read(s) & !(1 << n)),
                other => panic!("no sequence should hold {other:?}"),
            };
            assert!((rv::ROWS[usize::from(inst.op)].encode)(&inst.args).is_some());
            x[to as usize] = result;
        }
        x
    }

    #[test]
    fn sequences_build_their_values() {
        for features in ["+c", "+zba", "+zbb", "+zbs", "+zba,+zbb,+zbs"] {
            let target = Target::new("riscv64").unwrap().with_features(features).unwrap();
            for (value, to) in
                crate::target::samples::integers(20_000).zip([1, 1, T6].into_iter().cycle())
            {
                let steps = sequence(target, to, value);
                assert_eq!(interpret(&steps)[to as usize], value, "{value:#x} with {features}");
                assert!(steps.len() <= 8);
            }
        }
    }
}
