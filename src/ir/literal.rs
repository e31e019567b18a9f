//! Numbers in text, spelled as CLIF spells them.

use super::Type;
use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Half, Quad};
use std::fmt::Display;

/// Reads a decimal or hexadecimal integer of `bits` bits, signed or not, and gives its low bits.
pub(crate) fn parse_int(text: &str, bits: u32) -> Result<u128, String> {
    let (negative, digits) = split_sign(text);
    let (radix, digits) = digits.strip_prefix("0x").map_or((10, digits), |hex| (16, hex));
    let not_a_number = || format!("`{text}` is not an integer");
    let too_big = || format!("`{text}` does not fit in {bits} bits");
    let mut magnitude: Option<u128> = None;
    for c in digits.chars().filter(|&c| c != '_') {
        let digit = c.to_digit(radix).ok_or_else(not_a_number)?;
        let shifted = magnitude.unwrap_or(0).checked_mul(radix.into());
        magnitude = Some(shifted.and_then(|n| n.checked_add(digit.into())).ok_or_else(too_big)?);
    }
    let magnitude = magnitude.ok_or_else(not_a_number)?;
    let mask = u128::MAX >> (128 - bits);
    match negative {
        false if magnitude <= mask => Ok(magnitude),
        true if magnitude <= mask / 2 + 1 => Ok(magnitude.wrapping_neg() & mask),
        _ => Err(too_big()),
    }
}

/// Reads a hexadecimal number of any length, and gives its bytes from the lowest.
pub(crate) fn parse_bytes(text: &str) -> Result<Vec<u8>, String> {
    let digits = text.strip_prefix("0x").filter(|digits| !digits.is_empty()).and_then(|digits| {
        digits
            .chars()
            .rev()
            .filter(|&c| c != '_')
            .map(|c| c.to_digit(16))
            .collect::<Option<Vec<_>>>()
    });
    let digits = digits.ok_or_else(|| format!("`{text}` is neither `[lanes]` nor hexadecimal"))?;
    let byte = |pair: &[u32]| pair.iter().rfold(0, |byte, &digit| byte << 4 | digit as u8);
    Ok(digits.chunks(2).map(byte).collect())
}

/// Spells lanes as in `[1 2 3 4]`.
pub(crate) fn bracketed(lanes: impl Iterator<Item = impl Display>) -> String {
    format!("[{}]", lanes.map(|lane| lane.to_string()).collect::<Vec<_>>().join(" "))
}

fn split_sign(text: &str) -> (bool, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

/// The widths of a float's exponent and fraction.
fn layout(ty: Type) -> (u32, u32) {
    match ty {
        Type::F16 => (5, 10),
        Type::F32 => (8, 23),
        Type::F64 => (11, 52),
        _ => (15, 112),
    }
}

/// Reads a float and gives its bits: `0x1.8p3` (which must be exact), `12.0`, `Inf`, `-NaN`,
/// `NaN:0x5` or `sNaN:0x5`.
pub(crate) fn parse_float(text: &str, ty: Type) -> Result<u128, String> {
    let (exponent_bits, fraction_bits) = layout(ty);
    let (negative, body) = split_sign(text);
    let infinity = ((1u128 << exponent_bits) - 1) << fraction_bits;
    let quiet = 1u128 << (fraction_bits - 1);
    let payload = |hex: &str| u128::from_str_radix(hex, 16).ok().filter(|&bits| bits < quiet);
    let magnitude = if let Some(hex) = body.strip_prefix("0x") {
        parse_hex_float(hex, ty)
    } else if let Some(hex) = body.strip_prefix("NaN:0x") {
        payload(hex).map(|bits| infinity | quiet | bits)
    } else if let Some(hex) = body.strip_prefix("sNaN:0x") {
        payload(hex).filter(|&bits| bits != 0).map(|bits| infinity | bits)
    } else {
        match body {
            "Inf" => Some(infinity),
            "NaN" => Some(infinity | quiet),
            _ if !body.starts_with(|c: char| c.is_ascii_digit()) => None,
            _ if ty == Type::F32 => body.parse::<f32>().ok().map(|x| x.to_bits().into()),
            _ if ty == Type::F64 => body.parse::<f64>().ok().map(|x| x.to_bits().into()),
            _ if ty == Type::F16 => body.parse().ok().map(Half::to_bits),
            _ => body.parse().ok().map(Quad::to_bits),
        }
    };
    let magnitude = magnitude.ok_or_else(|| format!("`{text}` is not a value of type {ty}"))?;
    Ok(u128::from(negative) << (ty.bits() - 1) | magnitude)
}

fn parse_hex_float(text: &str, ty: Type) -> Option<u128> {
    let (exponent_bits, fraction_bits) = layout(ty);
    let (digits, exponent) = text.split_once('p').unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let fraction = fraction.trim_end_matches('0');
    let mut significand = 0u128;
    for c in whole.chars().chain(fraction.chars()) {
        significand = significand.checked_mul(16)? + u128::from(c.to_digit(16)?);
    }
    let exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    if significand == 0 {
        return (!digits.is_empty()).then_some(0);
    }
    let bias = (1i64 << (exponent_bits - 1)) - 1;
    // The exponent of the leading bit, which subnormals hold at its minimum.
    let leading = (exponent + i64::from(significand.ilog2())).max(1 - bias);
    let shift = exponent - (leading - i64::from(fraction_bits));
    if leading > bias || -shift > i64::from(significand.trailing_zeros()) {
        return None;
    }
    let scaled = if shift < 0 { significand >> -shift } else { significand << shift };
    // A normal number's leading bit carries into the exponent field.
    Some((((leading + bias - 1) as u128) << fraction_bits) + scaled)
}

/// Spells a float so that `parse_float` gives back its bits.
pub(crate) fn format_float(bits: u128, ty: Type) -> String {
    let (exponent_bits, fraction_bits) = layout(ty);
    let negative = bits >> (ty.bits() - 1) != 0;
    let fraction = bits & ((1 << fraction_bits) - 1);
    let (highest, quiet) = ((1 << exponent_bits) - 1, 1u128 << (fraction_bits - 1));
    let exponent = (bits >> fraction_bits) as i32 & highest;
    let width = fraction_bits.div_ceil(4) as usize;
    let digits = format!("{:0width$x}", fraction << (width as u32 * 4 - fraction_bits));
    let body = match (exponent, fraction) {
        (0, 0) => "0.0".to_owned(),
        (0, _) => format!("0x0.{digits}p{}", 1 - highest / 2),
        _ if exponent < highest => format!("0x1.{digits}p{}", exponent - highest / 2),
        (_, 0) => "Inf".to_owned(),
        _ if fraction == quiet => "NaN".to_owned(),
        _ if fraction > quiet => format!("NaN:{:#x}", fraction - quiet),
        _ => format!("sNaN:{fraction:#x}"),
    };
    let sign = if negative {
        "-"
    } else if exponent == highest {
        "+"
    } else {
        ""
    };
    format!("{sign}{body}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_read_as_rust_reads_them() {
        for (text, value) in [
            ("0x1.8p3", 12.0),
            ("-0x0.5", -0.3125),
            ("0x0.0000000000001p-1022", f64::from_bits(1)),
            ("0x1.fffffffffffffp1023", f64::MAX),
            ("0x1p-1022", f64::MIN_POSITIVE),
            ("0.1", 0.1),
        ] {
            assert_eq!(parse_float(text, Type::F64), Ok(f64::to_bits(value).into()), "{text}");
        }
        for inexact in ["0x1.000001p0", "0x1p128", "0x1p-150", "sNaN:0x0", "0x", "x"] {
            assert!(parse_float(inexact, Type::F32).is_err(), "{inexact}");
        }
    }

    #[test]
    fn floats_print_and_read_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..10_000 {
            for ty in [Type::F16, Type::F32, Type::F64, Type::F128] {
                let bits = (random.i128(..) >> random.u32(..128) << random.u32(..8)) as u128;
                let bits = bits >> (128 - ty.bits());
                assert_eq!(parse_float(&format_float(bits, ty), ty), Ok(bits));
            }
        }
    }

    #[test]
    fn integers_fit_as_signed_or_unsigned() {
        assert_eq!(parse_int("-128", 8), Ok(0x80));
        assert_eq!(parse_int("0xf_f", 8), Ok(0xff));
        for bad in ["-129", "256", "", "0x", "1a"] {
            assert!(parse_int(bad, 8).is_err(), "{bad}");
        }
    }
}
