//! A position in the text, and the words, numbers and names found there.
//!
//! There is no stream of tokens: the grammar always knows what may come next, and asks for it.

use crate::ir::{Name, Type, literal};
use crate::read::{column, unescape};
use crate::{Error, ErrorKind, Result};

/// A place that an error can point at.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    offset: u32,
    pub line: u32,
}

/// Always rests on the start of a token, or at the end of the text.
pub(super) struct Cursor<'a> {
    text: &'a str,
    at: usize,
    line: u32,
    /// The end of the last token.
    previous: Mark,
}

fn is_word(byte: u8) -> bool {
    const WORD: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    WORD[usize::from(byte)]
}

/// The number in a word like `block12`, given `block`.
pub(super) fn numbered(word: &str, prefix: &str) -> Option<u32> {
    word.strip_prefix(prefix)?.parse().ok()
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut cursor = Self { text, at: 0, line: 1, previous: Mark { offset: 0, line: 1 } };
        cursor.take(0);
        cursor
    }

    pub fn mark(&self) -> Mark {
        Mark { offset: self.at as u32, line: self.line }
    }

    pub fn is_at_end(&self) -> bool {
        self.at == self.text.len()
    }

    /// Whether the next token is the first on its line.
    pub fn is_on_new_line(&self) -> bool {
        self.line > self.previous.line
    }

    /// The byte `ahead` of the cursor, or zero past the end.
    #[inline]
    pub fn peek(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    /// How far bytes that `belong` reach, starting `from` bytes ahead.
    #[inline]
    fn span(&self, from: usize, belong: impl Fn(u8) -> bool) -> usize {
        let rest = &self.text.as_bytes()[self.at + from..];
        from + rest.iter().position(|&byte| !belong(byte)).unwrap_or(rest.len())
    }

    /// Takes a token of `len` bytes, and the blanks and comments after it.
    #[inline]
    fn take(&mut self, len: usize) -> &'a str {
        let token = &self.text[self.at..self.at + len];
        self.at += len;
        self.previous = self.mark();
        loop {
            match self.peek(0) {
                b' ' | b'\t' | b'\r' | b'\x0c' => self.at += 1,
                b'\n' => (self.at, self.line) = (self.at + 1, self.line + 1),
                b';' => self.at += self.span(0, |byte| byte != b'\n'),
                _ => return token,
            }
        }
    }

    /// Takes the punctuation `byte` if it is next.
    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        self.peek(0) == byte && !self.take(1).is_empty()
    }

    #[inline]
    pub fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(&format!("`{}`", byte as char))) }
    }

    pub fn eat_arrow(&mut self) -> bool {
        self.peek(0) == b'-' && self.peek(1) == b'>' && !self.take(2).is_empty()
    }

    /// The next word, which is empty if something else is next.
    #[inline]
    pub fn peek_word(&self) -> &'a str {
        &self.text[self.at..self.at + self.span(0, is_word)]
    }

    pub fn word(&mut self) -> &'a str {
        self.take(self.span(0, is_word))
    }

    /// Takes the next word if `meaning` finds one for it.
    #[inline]
    pub fn eat_with<T>(&mut self, meaning: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let word = self.peek_word();
        let found = meaning(word)?;
        self.take(word.len());
        Some(found)
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.eat_with(|next| (next == word).then_some(())).is_some()
    }

    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    /// Takes a word that `meaning` knows; `what` describes those.
    #[inline]
    pub fn keyword<T>(&mut self, what: &str, meaning: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        self.eat_with(meaning).ok_or_else(|| self.expected(what))
    }

    /// Takes a word like `block12` if one is next, and gives its number.
    ///
    /// Most words are labels, so this looks at each byte once.
    #[inline(always)]
    pub fn eat_label(&mut self, prefix: &str) -> Option<u32> {
        let digits = self.text.as_bytes()[self.at..].strip_prefix(prefix.as_bytes())?;
        let (mut number, mut len) = (0u32, prefix.len());
        for digit in digits.iter().take_while(|byte| byte.is_ascii_digit()) {
            number = number.checked_mul(10)?.checked_add((digit - b'0').into())?;
            len += 1;
        }
        (len > prefix.len() && !is_word(self.peek(len)) && !self.take(len).is_empty())
            .then_some(number)
    }

    #[inline]
    pub fn label(&mut self, prefix: &str) -> Result<u32> {
        self.eat_label(prefix).ok_or_else(|| self.expected(&format!("a name like `{prefix}0`")))
    }

    fn sign_len(&self) -> usize {
        matches!(self.peek(0), b'+' | b'-').into()
    }

    /// An integer from -2^63 to 2^64 - 1, wrapped.
    pub fn integer(&mut self) -> Result<i64> {
        if !self.peek(self.sign_len()).is_ascii_digit() {
            return Err(self.expected("an integer"));
        }
        let start = self.mark();
        let token = self.take(self.span(self.sign_len(), is_word));
        literal::parse_int(token, 64).map(|bits| bits as i64).map_err(|why| self.error(start, why))
    }

    /// An integer that fits a `T`; `what` says what it is for.
    pub fn integer_as<T: TryFrom<i64>>(&mut self, what: &str) -> Result<T> {
        let start = self.mark();
        let value = self.integer()?;
        T::try_from(value).map_err(|_| self.error(start, format!("{what} cannot be {value}")))
    }

    /// `+8`, `-8`, or nothing for zero.
    pub fn offset<T: TryFrom<i64> + Default>(&mut self) -> Result<T> {
        if self.sign_len() == 0 { Ok(T::default()) } else { self.integer_as("an offset") }
    }

    /// The text of a number of any kind; `what` describes it.
    pub fn literal(&mut self, what: &str) -> Result<&'a str> {
        let len = self.span(0, |byte| is_word(byte) || b"+-.:".contains(&byte));
        if len == 0 || self.is_on_new_line() {
            return Err(self.expected(what));
        }
        Ok(self.take(len))
    }

    /// The bits of a float.
    pub fn float(&mut self, ty: Type) -> Result<u128> {
        let start = self.mark();
        literal::parse_float(self.literal("a float")?, ty).map_err(|why| self.error(start, why))
    }

    /// A string of UTF-8.
    pub fn string(&mut self) -> Result<String> {
        let start = self.mark();
        String::from_utf8(self.bytes()?).map_err(|_| self.error(start, "the string is not UTF-8"))
    }

    /// The bytes of a string in quotes.
    pub fn bytes(&mut self) -> Result<Vec<u8>> {
        if self.peek(0) != b'"' {
            return Err(self.expected("a string"));
        }
        let (start, end) = (self.mark(), self.span(1, |byte| byte != b'"' && byte != b'\n'));
        if self.peek(end) != b'"' {
            return Err(self.error(start, "the string does not end on its line"));
        }
        Ok(unescape(&self.take(end + 1)[1..end]).into_owned())
    }

    /// A symbol: `%plain`, `%"anything else"` or `u0:1`.
    pub fn name(&mut self) -> Result<String> {
        if self.peek(0) != b'%' {
            let len = self.span(0, |byte| is_word(byte) || byte == b':');
            if Name(&self.text[self.at..self.at + len]).is_numbered() {
                return Ok(self.take(len).to_owned());
            }
        } else if self.peek(1) == b'"' {
            self.at += 1;
            return self.string();
        } else if Name::is_plain(self.peek(1)) {
            return Ok(self.take(self.span(1, Name::is_plain))[1..].to_owned());
        }
        Err(self.expected("a name like `%f` or `u0:1`"))
    }

    /// Takes everything up to a comment or the end of the line.
    pub fn rest_of_line(&mut self) -> &'a str {
        self.take(self.span(0, |byte| byte != b'\n' && byte != b';'))
    }

    /// Goes to the first line after `start` that begins with a `wanted` word, or to the end.
    pub fn skip_to_line_with(&mut self, wanted: impl Fn(&str) -> bool, start: Mark) {
        (self.at, self.line) = (start.offset as usize, start.line);
        self.rest_of_line();
        while !self.is_at_end() && !wanted(self.peek_word()) {
            self.rest_of_line();
        }
    }

    #[cold]
    pub fn place(&self, mark: Mark, error: Error) -> Error {
        error.at(mark.line, column(self.text, mark.offset as usize))
    }

    #[cold]
    pub fn error(&self, mark: Mark, message: impl Into<String>) -> Error {
        self.place(mark, Error::new(ErrorKind::Syntax, message))
    }

    /// Says that `what` should continue the line.
    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        if self.is_on_new_line() {
            return self.error(self.previous, format!("expected {what} before the line's end"));
        }
        self.unexpected(what)
    }

    /// Says that `what` should stand where the next token does.
    #[cold]
    pub fn unexpected(&self, what: &str) -> Error {
        let found = match (self.peek_word(), self.text[self.at..].chars().next()) {
            (_, None) => {
                return self.error(self.previous, format!("expected {what}, but the text ends"));
            }
            ("", Some(c)) if c.is_ascii_graphic() => c.to_string(),
            ("", Some(c)) => c.escape_debug().to_string(),
            (word, _) => word.chars().take(60).collect(),
        };
        self.error(self.mark(), format!("expected {what}, found `{found}`"))
    }
}
