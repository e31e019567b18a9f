//! Numbers at the edges of types and encodings, and numbers related to the one before.

use eyot::ir::{Scalar, Type};
use fastrand::Rng;

#[derive(Default)]
pub struct Constants {
    last: i128,
}

impl Constants {
    pub fn next(&mut self, ty: Type, rng: &mut Rng) -> Scalar {
        if ty.is_float() {
            return float(ty, rng);
        }
        let value = Scalar::from_bits(ty, self.integer(ty.bits(), rng) as u128);
        self.last = value.signed();
        value
    }

    /// A shift amount for a value of `width` bits, which may need reducing.
    pub fn amount(&mut self, width: u32, rng: &mut Rng) -> i64 {
        let (width, last) = (i64::from(width), self.last as i64);
        let amount = match rng.u8(..10) {
            0 | 1 => last,
            2 => width.wrapping_sub(last),
            3 => width - 1,
            4 => rng.i64(0..=4),
            5 => [8, 16, 24, 32, 48, 56, 64][rng.usize(..7)],
            6 => rng.i64(-width..=2 * width),
            _ => rng.i64(0..width),
        };
        self.last = amount.into();
        amount
    }

    fn integer(&self, width: u32, rng: &mut Rng) -> i128 {
        let (power, last) = (1i128 << rng.u32(..width), self.last);
        let near = |value: i128, rng: &mut Rng| value.wrapping_add(rng.i128(-1..=1));
        let value = match rng.u8(..20) {
            0..=2 => return rng.i128(-1..=1),
            3 | 4 => rng.i128(0..=16),
            5 => return near(1 << (width - 1), rng),
            6 => power,
            7 => near(power, rng),
            8 => (1 << [8, 16, 32, 64][rng.usize(..4)]) - 1,
            9 => near(1 << [5, 7, 8, 11, 12, 15, 16, 24, 31, 32, 63, 64][rng.usize(..12)], rng),
            10 => power.wrapping_sub(1) << rng.u32(..width),
            11 => i128::from(rng.u16(..) >> rng.u8(..8)) << [0, 12, 16, 32, 48][rng.usize(..5)],
            12 => i128::from_le_bytes([rng.u8(..); 16]),
            13 | 14 => return last,
            15 => near(last, rng),
            16 => (1i128 << (last as u32 % width)).wrapping_sub(rng.i128(0..=1)),
            17 => rng.i128(..) >> rng.u32(..128),
            _ => rng.i128(..),
        };
        match rng.u8(..8) {
            0 => value.wrapping_neg(),
            1 => !value,
            _ => value,
        }
    }
}

fn float(ty: Type, rng: &mut Rng) -> Scalar {
    let bits = match ty {
        Type::F16 => [0x7c00, 0x8000, 0x3c00, 0x7bff, 1, rng.u128(..)][rng.usize(..12).min(5)],
        // The same number as a double if that is a normal one, and perhaps a little more.
        Type::F128 if rng.bool() => {
            let double = usual_float(Type::F64, rng).bits();
            let magnitude = ((double & u128::from(u64::MAX >> 1)) << 60) + (0x3c00 << 112);
            double >> 63 << 127 | magnitude | rng.u128(..2)
        }
        Type::F128 => [0, 1 << 127, 0x7fff << 112, rng.u128(..)][rng.usize(..4)],
        _ => return usual_float(ty, rng),
    };
    Scalar::from_bits(ty, bits)
}

fn usual_float(ty: Type, rng: &mut Rng) -> Scalar {
    let (largest, least) = match ty {
        Type::F32 => (f32::MAX.into(), f32::MIN_POSITIVE.into()),
        _ => (f64::MAX, f64::MIN_POSITIVE),
    };
    let edge =
        (1u128 << [7, 8, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64, 127][rng.usize(..13)]) as f64;
    let magnitude = match rng.u8(..10) {
        0 => return Scalar::from_bits(ty, rng.u128(..)),
        1 | 2 => [0.0, 0.0, 0.5, 1.0, 1.0, 2.0][rng.usize(..6)],
        3 => [f64::INFINITY, f64::NAN, largest, least][rng.usize(..4)],
        4 | 5 => edge + f64::from(rng.i8(-2..=2)) / 2.0,
        6 | 7 => f64::from(rng.u8(..64)) / 4.0,
        _ => rng.f64() * edge,
    };
    let bits = match ty {
        Type::F32 => (magnitude as f32).to_bits().into(),
        _ => u128::from(magnitude.to_bits()),
    };
    // A neighbour: the largest below a bound, the least subnormal, a signalling NaN.
    let bits = bits.wrapping_add_signed([0, 0, 0, 0, 0, 0, 1, -1][rng.usize(..8)]);
    Scalar::from_bits(ty, bits ^ u128::from(rng.u8(..3) == 0) << (ty.bits() - 1))
}
