//! The names of functions and data, and how the text format spells them.

use std::fmt::{self, Display, Formatter, Write, from_fn};
use std::sync::Arc;

/// The name of a function or of data.
pub(crate) type Symbol = Arc<str>;

/// A symbol as the text format spells it: `%plain`, `u0:1` or `%"anything else"`.
pub(crate) struct Name<'a>(pub &'a str);

#[rustfmt::skip]
const LIBRARY_CALLS: &[(&str, &str)] = &[
    ("CeilF32", "ceilf"), ("CeilF64", "ceil"), ("FloorF32", "floorf"), ("FloorF64", "floor"),
    ("TruncF32", "truncf"), ("TruncF64", "trunc"), ("FmaF32", "fmaf"), ("FmaF64", "fma"),
    ("NearestF32", "nearbyintf"), ("NearestF64", "nearbyint"), ("ElfTlsGetAddr", "__tls_get_addr"),
    ("Memcpy", "memcpy"), ("Memmove", "memmove"), ("Memset", "memset"), ("Memcmp", "memcmp"),
];

impl Name<'_> {
    /// Whether this is a name like `u0:1`, which needs no `%`.
    pub fn is_numbered(&self) -> bool {
        let digits = |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit());
        let parts = self.0.strip_prefix('u').and_then(|rest| rest.split_once(':'));
        parts.is_some_and(|(space, index)| digits(space) && digits(index))
    }

    /// The C function that CLIF means by this name, if it is one of its library calls.
    pub fn library_call(&self) -> Option<&'static str> {
        LIBRARY_CALLS.iter().find(|row| row.0 == self.0).map(|row| row.1)
    }

    /// Whether `byte` may stand in a name without quotes.
    pub fn is_plain(byte: u8) -> bool {
        byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_.$".contains(&byte)
    }
}

impl Display for Name<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let plain = !self.0.is_empty() && self.0.bytes().all(Self::is_plain);
        if self.is_numbered() {
            f.write_str(self.0)
        } else if plain && self.library_call().is_none() {
            write!(f, "%{}", self.0)
        } else {
            write!(f, "%{}", quoted(self.0))
        }
    }
}

/// A string, with `"`, `\` and control characters as `\` and two hexadecimal digits.
pub(crate) fn quoted(text: &str) -> impl Display {
    from_fn(move |f| {
        f.write_char('"')?;
        for c in text.chars() {
            match c {
                '"' | '\\' | '\0'..='\x1f' | '\x7f' => write!(f, "\\{:02x}", c as u32)?,
                _ => f.write_char(c)?,
            }
        }
        f.write_char('"')
    })
}
