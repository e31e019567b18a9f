//! The multipliers of `isle/folds/simplify/division.isle`.

use super::Rewriter;
use super::rules::Magic;

impl Rewriter<'_> {
    /// Finds the least shift at which `2^shift / divisor`, rounded up, is close enough.
    ///
    /// The rounding adds `x * excess / 2^shift` to the dividend `x`. That must stay below one for
    /// the greatest `x` that is one short of a multiple of the divisor (Warren, *Hacker's Delight*,
    /// chapter 10). It does once the shift is the two widths together, which is at most 127.
    pub(super) fn magic(&mut self, divisor: u64, bits: i64) -> Magic {
        let (divisor, limit) = (u128::from(divisor), 1u128 << bits);
        let worst = (limit - limit % divisor).saturating_sub(1);
        let is_exact = |&shift: &i64| (divisor - (1 << shift) % divisor) * worst < 1 << shift;
        let shift = (bits + 1..127).find(is_exact).unwrap_or(127);
        let whole = (1u128 << shift).div_ceil(divisor);
        let multiplier = whole as i64;
        match whole >> 64 {
            0 => Magic::Short { multiplier, shift },
            _ => Magic::Long { multiplier, shift },
        }
    }
}
