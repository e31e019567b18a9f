//! The bits of integer and float literals.

use super::types::Format;

/// The low `bits` bits set.
#[inline]
pub(super) fn low_mask(bits: u32) -> u128 {
    u128::MAX.checked_shr(128u32.saturating_sub(bits)).unwrap_or(0)
}

/// The low `bits` bits of `value`, read as signed.
#[inline]
pub(super) fn signed(value: u128, bits: u32) -> i128 {
    ((value << (128 - bits)) as i128) >> (128 - bits)
}

/// An integer, wrapped to 128 bits: `-12`, `u0xff`, or `s0xff`, whose highest one is its sign.
pub(super) fn integer(text: &str) -> Option<u128> {
    let read = |digits: &str, radix: u32| {
        let step = |value: u128, digit: char| {
            Some(value.wrapping_mul(radix.into()).wrapping_add(digit.to_digit(radix)?.into()))
        };
        digits.chars().try_fold(0, step).filter(|_| !digits.is_empty())
    };
    if let Some(digits) = text.strip_prefix('-') {
        read(digits, 10).map(u128::wrapping_neg)
    } else if let Some(digits) = text.strip_prefix("u0x") {
        read(digits, 16)
    } else if let Some(digits) = text.strip_prefix("s0x") {
        read(digits, 16).map(|value| signed(value, (128 - value.leading_zeros()).max(1)) as u128)
    } else {
        read(text, 10)
    }
}

/// A decimal integer as its bytes, lowest first, wrapped to `bits` bits.
pub(super) fn wide_integer(text: &str, bits: u32) -> Option<Vec<u8>> {
    let digits =
        Some(text.strip_prefix('-').unwrap_or(text)).filter(|digits| !digits.is_empty())?;
    let mut bytes = vec![0u8; bits.div_ceil(8) as usize];
    for digit in digits.chars() {
        let mut carry = digit.to_digit(10)? as i32 * if text.starts_with('-') { -1 } else { 1 };
        for byte in &mut bytes {
            carry += i32::from(*byte) * 10;
            (*byte, carry) = (carry as u8, carry >> 8);
        }
    }
    *bytes.last_mut()? &= 0xff >> (bits.wrapping_neg() % 8);
    Some(bytes)
}

/// A float, if `format` holds it exactly. Decimals and plain hexadecimal are a `double`'s.
pub(super) fn float(text: &str, format: Format) -> Option<u128> {
    let Some(digits) = text.strip_prefix("0x") else {
        let is_decimal =
            text.trim_start_matches(['+', '-']).starts_with(|c: char| c.is_ascii_digit());
        return from_double(text.parse::<f64>().ok().filter(|_| is_decimal)?.to_bits(), format);
    };
    let hex = |digits: &str| u64::from_str_radix(digits, 16).ok().map(u128::from);
    match (digits.split_at_checked(1)?, format) {
        (("H", digits), Format::HALF) | (("R", digits), Format::BFLOAT) => {
            hex(digits).filter(|&bits| bits <= 0xffff)
        }
        // The low half is written first.
        (("L", digits), Format::QUAD) if digits.len() == 32 => {
            Some(hex(&digits[..16])? | hex(&digits[16..])? << 64)
        }
        _ => from_double(hex(digits)? as u64, format),
    }
}

/// The `double` with these bits in another format, if nothing is lost.
pub(super) fn from_double(bits: u64, format: Format) -> Option<u128> {
    let sign = u128::from(bits >> 63) << (format.bits() - 1);
    let (exponent, fraction) = ((bits >> 52 & 0x7ff) as i32, u128::from(bits) & low_mask(52));
    let shift = |value: u128, left: i32| match u32::try_from(-left) {
        Ok(right) => {
            (value.trailing_zeros() >= right).then(|| value.checked_shr(right).unwrap_or(0))
        }
        Err(_) => Some(value << left),
    };
    let width = format.fraction as i32;
    let (significand, scale) = match exponent {
        0x7ff => return Some(sign | format.infinity() | shift(fraction, width - 52)?),
        0 if fraction == 0 => return Some(sign),
        0 => (fraction, -1074),
        _ => (fraction | 1 << 52, exponent - 1075),
    };
    // The value is `significand * 2^scale`. A normal number's leading one adds 1 to its exponent.
    let bias = (1 << (format.exponent - 1)) - 1;
    let top = (scale + significand.ilog2() as i32).max(1 - bias);
    let magnitude = shift(significand, scale - top + width)?;
    (top <= bias).then(|| sign | ((((top + bias - 1) as u128) << width) + magnitude))
}
