//! A position in the text, and the words, numbers and names found there.
//!
//! There is no stream of tokens: the grammar always knows what may come next, and asks for it.
//! Line ends mean nothing, except that they end comments.

use crate::read::{column, unescape};
use crate::{Error, ErrorKind, Result};
use memchr::{memchr, memchr_iter, memchr2, memchr3};
use std::borrow::Cow;
use std::fmt;

/// A place that an error can point at, or that the cursor can go back to.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    offset: u32,
    pub line: u32,
}

/// What follows a `%`, `@` or `$`. `%1` and `%"1"` are different names.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Name<'a> {
    Number(u32),
    Text(Cow<'a, str>),
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Text(text) if text.bytes().all(is_name) => f.write_str(text),
            Self::Text(text) => write!(f, "{text:?}"),
        }
    }
}

/// Always rests on the start of a token, or at the end of the text.
pub(super) struct Cursor<'a> {
    text: &'a str,
    at: usize,
    line: u32,
}

/// Whether `byte` may stand in a keyword, a number or a name without quotes.
#[inline]
fn is_name(byte: u8) -> bool {
    static NAME: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte.is_ascii() {
            table[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | b'-');
            byte += 1;
        }
        table
    };
    NAME[byte as usize]
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut cursor = Self { text, at: 0, line: 1 };
        cursor.skip(0);
        cursor
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        Mark { offset: self.at as u32, line: self.line }
    }

    pub fn go_to(&mut self, mark: Mark) {
        (self.at, self.line) = (mark.offset as usize, mark.line);
    }

    pub fn text_len(&self) -> usize {
        self.text.len()
    }

    /// Whether `word` is anywhere in the text, but for its comments.
    pub fn has_word(&self, word: &str) -> bool {
        let has = |line: &str| line.split(';').next().is_some_and(|code| code.contains(word));
        self.text.contains(word) && self.text.lines().any(has)
    }

    pub fn is_at_end(&self) -> bool {
        self.at == self.text.len()
    }

    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// The byte `ahead` of the cursor, or zero past the end.
    #[inline]
    pub fn peek(&self, ahead: usize) -> u8 {
        let (bytes, at) = (self.text.as_bytes(), self.at + ahead);
        if at < bytes.len() { bytes[at] } else { 0 }
    }

    /// How far a word reaches that starts `from` bytes ahead.
    #[inline]
    fn word_end(&self, from: usize) -> usize {
        let mut end = from;
        while is_name(self.peek(end)) {
            end += 1;
        }
        end
    }

    /// Passes a token of `len` bytes, and the blanks and comments after it.
    #[inline]
    pub fn skip(&mut self, len: usize) {
        self.at += len;
        self.at += usize::from(self.peek(0) == b' ');
        if matches!(self.peek(0), 0..=b' ' | b';' | b'/') {
            self.skip_blanks();
        }
    }

    fn skip_blanks(&mut self) {
        loop {
            match self.peek(0) {
                b' ' => self.at += self.spaces(),
                b'\t' | b'\r' | b'\x0c' => self.at += 1,
                b'\n' => (self.at, self.line) = (self.at + 1, self.line + 1),
                b';' => self.at += memchr2(b'\n', b'\r', self.rest()).unwrap_or(self.rest().len()),
                b'/' if self.peek(1) == b'*' => {
                    let end = memchr::memmem::find(&self.rest()[2..], b"*/");
                    self.advance(end.map_or(self.rest().len(), |end| end + 4));
                }
                _ => return,
            }
        }
    }

    /// How many spaces are next, from one to eight. LLVM pads the comment after a label with dozens.
    #[inline]
    fn spaces(&self) -> usize {
        let others = |&bytes| u64::from_le_bytes(bytes) ^ u64::from_le_bytes([b' '; 8]);
        self.rest().first_chunk().map_or(1, |bytes| others(bytes).trailing_zeros() as usize / 8)
    }

    /// Passes `len` bytes that may hold line ends.
    fn advance(&mut self, len: usize) {
        self.line += memchr_iter(b'\n', &self.rest()[..len]).count() as u32;
        self.at += len;
    }

    /// Takes the punctuation `byte` if it is next.
    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek(0) == byte;
        if found {
            self.skip(1);
        }
        found
    }

    #[inline]
    pub fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected_token(byte as char)) }
    }

    /// In a list that `close` ends, whether an item is next. `first` says that no comma leads it.
    #[inline]
    pub fn has_item(&mut self, first: bool, close: u8) -> Result<bool> {
        if self.eat(close) {
            return Ok(false);
        }
        if first || self.eat(b',') {
            return Ok(true);
        }
        Err(self.expected(&format!("`,` or `{}`", close as char)))
    }

    /// Takes a comma, unless it leads to attached metadata.
    #[inline]
    pub fn eat_comma(&mut self) -> bool {
        let before = self.mark();
        let found = self.eat(b',') && self.peek(0) != b'!';
        if !found {
            self.go_to(before);
        }
        found
    }

    /// Takes a comma and `word`, if both are next.
    #[inline]
    pub fn eat_clause(&mut self, word: &str) -> bool {
        let before = self.mark();
        let found = self.eat(b',') && self.eat_word(word);
        if !found {
            self.go_to(before);
        }
        found
    }

    /// The next word, which is empty if something else is next.
    #[inline]
    pub fn peek_word(&self) -> &'a str {
        &self.text[self.at..self.at + self.word_end(0)]
    }

    #[inline]
    pub fn word(&mut self) -> &'a str {
        let word = self.peek_word();
        self.skip(word.len());
        word
    }

    /// Takes the next word if `meaning` finds one for it.
    #[inline]
    pub fn eat_with<T>(&mut self, meaning: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let word = self.peek_word();
        let found = meaning(word)?;
        self.skip(word.len());
        Some(found)
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.rest().starts_with(word.as_bytes()) && !is_name(self.peek(word.len()));
        if found {
            self.skip(word.len());
        }
        found
    }

    #[inline(always)]
    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected_token(word)) }
    }

    /// Takes a word that `meaning` knows; `what` describes those.
    #[inline]
    pub fn keyword<T>(&mut self, what: &str, meaning: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        self.eat_with(meaning).ok_or_else(|| self.expected(what))
    }

    /// The decimal number that starts `from` bytes ahead and fills its word, and where it ends.
    #[inline]
    fn digits(&self, from: usize) -> Option<(u64, usize)> {
        let (mut number, mut end) = (0u64, from);
        while let digit @ b'0'..=b'9' = self.peek(end) {
            number = number.checked_mul(10)?.checked_add((digit - b'0').into())?;
            end += 1;
        }
        (end > from && !is_name(self.peek(end))).then_some((number, end))
    }

    /// Takes a decimal number that comes after `prefix` bytes, if there is one and `fits` takes it.
    #[inline]
    pub fn eat_number<T>(&mut self, prefix: usize, fits: impl Fn(u64) -> Option<T>) -> Option<T> {
        let (number, end) = self.digits(prefix)?;
        let found = fits(number)?;
        self.skip(end);
        Some(found)
    }

    #[inline]
    pub fn number(&mut self) -> Result<u64> {
        self.eat_number(0, Some).ok_or_else(|| self.expected("a number"))
    }

    /// A number in parentheses.
    pub fn enclosed_number(&mut self) -> Result<u64> {
        self.expect(b'(')?;
        let number = self.number()?;
        self.expect(b')')?;
        Ok(number)
    }

    /// An integer or a float as it is written, which unlike a word may hold a `+`.
    pub fn literal(&mut self) -> &'a str {
        let mut end = self.word_end(0);
        while self.peek(end) == b'+' {
            end = self.word_end(end + 1);
        }
        let literal = &self.text[self.at..self.at + end];
        self.skip(end);
        literal
    }

    /// What stands between a string's quotes, with its escapes still in it.
    pub fn raw_string(&mut self) -> Result<&'a str> {
        if self.peek(0) != b'"' {
            return Err(self.expected("a string"));
        }
        let Some(len) = memchr(b'"', &self.rest()[1..]) else {
            return Err(self.error(self.mark(), "the string has no closing quote"));
        };
        let string = &self.text[self.at + 1..self.at + 1 + len];
        self.advance(len + 1);
        self.skip(1);
        Ok(string)
    }

    pub fn string(&mut self) -> Result<Cow<'a, str>> {
        let start = self.mark();
        let raw = self.raw_string()?;
        match unescape(raw) {
            Cow::Borrowed(_) => Ok(Cow::Borrowed(raw)),
            Cow::Owned(bytes) => String::from_utf8(bytes).map(Cow::Owned).map_err(|_| {
                self.place(start, Error::unsupported("a name that is not UTF-8 is not supported"))
            }),
        }
    }

    /// A name that starts with `sigil`.
    #[inline]
    pub fn name(&mut self, sigil: u8) -> Result<Name<'a>> {
        if self.peek(0) != sigil || !(is_name(self.peek(1)) || self.peek(1) == b'"') {
            return Err(self.expected(&format!("a name like `{}x`", sigil as char)));
        }
        self.at += 1;
        self.bare_name()
    }

    #[inline]
    fn bare_name(&mut self) -> Result<Name<'a>> {
        Ok(match self.eat_number(0, |number| u32::try_from(number).ok()) {
            Some(number) => Name::Number(number),
            None if self.peek(0) == b'"' => Name::Text(self.string()?),
            None => Name::Text(self.word().into()),
        })
    }

    /// Takes a name and its colon, if they are next.
    pub fn eat_label(&mut self) -> Result<Option<Name<'a>>> {
        let end = self.word_end(0);
        if self.peek(0) != b'"' && (end == 0 || self.peek(end) != b':') {
            return Ok(None);
        }
        let name = self.bare_name()?;
        self.expect(b':')?;
        Ok(Some(name))
    }

    /// Passes the bracket that is next, and everything up to its partner.
    pub fn skip_group(&mut self) -> Result<()> {
        let (open, close) = match self.peek(0) {
            b'{' => (b'{', b'}'),
            b'[' => (b'[', b']'),
            b'<' => (b'<', b'>'),
            _ => (b'(', b')'),
        };
        if self.peek(0) != open {
            return Err(self.expected_token(open as char));
        }
        let Some(len) = group_len(self.rest(), open, close) else {
            let message = format!("this `{}` has no `{}`", open as char, close as char);
            return Err(self.error(self.mark(), message).help("the text may have been cut short"));
        };
        self.advance(len);
        self.skip(0);
        Ok(())
    }

    /// Places `error` at `mark`, unless it has a place.
    #[cold]
    pub fn place(&self, mark: Mark, error: Error) -> Error {
        if error.line().is_some() {
            return error;
        }
        error.at(mark.line, column(self.text, mark.offset as usize))
    }

    #[cold]
    pub fn error(&self, mark: Mark, message: impl Into<String>) -> Error {
        self.place(mark, Error::new(ErrorKind::Syntax, message))
    }

    #[cold]
    fn expected_token(&self, token: impl fmt::Display) -> Error {
        self.expected(&format!("`{token}`"))
    }

    /// Says that `what` should stand where the next token does.
    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        let rest = &self.text[self.at..];
        let found = match rest.chars().next() {
            None => {
                let error =
                    Error::new(ErrorKind::Syntax, format!("expected {what}, but the text ends"));
                return error.at(self.text.trim_end().lines().count().max(1) as u32, 0);
            }
            Some(c) if "%@!#".contains(c) || is_name(self.peek(0)) => {
                rest[..self.word_end(1).min(60)].to_owned()
            }
            Some(c) if c.is_ascii_graphic() => c.to_string(),
            Some(c) => c.escape_debug().to_string(),
        };
        self.error(self.mark(), format!("expected {what}, found `{found}`"))
    }
}

/// The length of the group that `text` starts with. Brackets in strings and comments do not count.
fn group_len(text: &[u8], open: u8, close: u8) -> Option<usize> {
    let (mut at, mut depth) = (1, 1usize);
    'search: while depth > 0 {
        let hit = at + memchr3(open, close, b'"', &text[at..])?;
        while let Some(start) = memchr2(b';', b'/', &text[at..hit]) {
            at += start + 1;
            match text[at - 1..=at] {
                [b';', _] => at += memchr2(b'\n', b'\r', &text[at..])?,
                [_, b'*'] => at += 3 + memchr::memmem::find(&text[at + 1..], b"*/")?,
                _ => {}
            }
            if at > hit {
                continue 'search;
            }
        }
        at = hit + 1;
        match text[hit] {
            b'"' => at += memchr(b'"', &text[at..])? + 1,
            byte if byte == open => depth += 1,
            _ => depth -= 1,
        }
    }
    Some(at)
}
