//! Readers, which turn text into functions.

pub mod clif;
pub mod llvm;

use crate::{Result, limits};
use std::borrow::Cow;

/// `text` without a byte-order mark, if it is short enough for offsets of 32 bits.
fn admit(text: &str) -> Result<&str> {
    limits::TEXT.check(text.len()).map(|()| text.trim_start_matches('\u{feff}'))
}

/// The column, in characters from 1, of the byte at `offset` in `text`.
fn column(text: &str, offset: usize) -> u32 {
    text[..offset].chars().rev().take_while(|&c| c != '\n').count() as u32 + 1
}

/// The bytes that a string stands for: `\\` is a backslash, and `\41` is `A`.
fn unescape(text: &str) -> Cow<'_, [u8]> {
    let mut rest = text.as_bytes();
    if !rest.contains(&b'\\') {
        return Cow::Borrowed(rest);
    }
    let mut bytes = Vec::with_capacity(rest.len());
    while let [first, after @ ..] = rest {
        let digit = |index: usize| char::from(*after.get(index)?).to_digit(16);
        let (byte, len) = match (first, digit(0), digit(1)) {
            (b'\\', Some(high), Some(low)) => ((high << 4 | low) as u8, 3),
            (b'\\', ..) if after.first() == Some(&b'\\') => (b'\\', 2),
            _ => (*first, 1),
        };
        bytes.push(byte);
        rest = &rest[len..];
    }
    Cow::Owned(bytes)
}
