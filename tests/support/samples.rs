//! Integers of the shapes that some target has a short way to build, and of no shape.

use fastrand::Rng;

/// `count` seeded values, or as many as the variable `EYOT_CONSTANTS` asks for.
pub fn integers(count: usize) -> impl Iterator<Item = i64> {
    let asked = std::env::var("EYOT_CONSTANTS").map(|text| text.parse().expect("a count"));
    let mut rng = Rng::with_seed(3);
    std::iter::repeat_with(move || integer(&mut rng)).take(asked.unwrap_or(count))
}

fn integer(rng: &mut Rng) -> i64 {
    let word = rng.i64(..) >> rng.u32(32..64);
    let value = match rng.u8(..14) {
        0 => rng.i64(..) >> rng.u32(..64),
        1 => word.rotate_left(rng.u32(..64)),
        2 => i64::from(rng.u32(..)) << rng.u32(..33),
        3 => {
            [i64::MAX, 1 << 31, 1 << 32, 1 << rng.u32(..64)][rng.usize(..4)] ^ rng.i64(-4096..4096)
        }
        4 => (0..rng.u8(..5)).fold(word, |value, _| value ^ 1 << rng.u32(..64)),
        5 => i64::from(rng.i32(..)) * [3, 5, 9][rng.usize(..3)],
        6 => word.wrapping_add(word << rng.u32(8..48)),
        7 => word ^ word << rng.u32(8..48),
        8 => i64::from(rng.u32(..)).wrapping_mul(0x1_0000_0001),
        9 => (0..4).fold(0, |value, _| value << 16 | piece(rng)),
        10 => (0..rng.u8(1..3)).fold(mask(rng), |value, _| {
            let place = 16 * rng.u32(..4);
            value & !(0xffff << place) | piece(rng) << place
        }),
        11 => mask(rng) | mask(rng),
        12 => mask(rng) ^ mask(rng),
        _ => rng.i64(..),
    };
    match rng.u8(..8) {
        0 | 1 => !value,
        2 => value.wrapping_add(rng.i64(-2048..2048)),
        _ => value,
    }
}

fn piece(rng: &mut Rng) -> i64 {
    [0, 0xffff, 0xff00, 0x5555, rng.i64(0..0x10000), rng.i64(0..0x10000)][rng.usize(..6)]
}

/// A run of ones, repeated and rotated.
fn mask(rng: &mut Rng) -> i64 {
    let size = [2, 4, 8, 16, 16, 32, 32, 64, 64, 64][rng.usize(..10)];
    let run = (u64::MAX >> (64 - rng.usize(1..size))) as i64;
    (0..64).step_by(size).fold(0i64, |mask, at| mask | run << at).rotate_left(rng.u32(..64))
}
