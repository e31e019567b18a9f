//! Signatures.

use super::cursor::Cursor;
use super::unsupported;
use crate::Result;
use crate::ir::{CallConv, Extension, Mode, Param, Purpose, Signature, Space};

impl Cursor<'_> {
    pub(super) fn signature(&mut self) -> Result<Signature> {
        let mut signature = Signature::new(&[], &[]);
        self.expect(b'(')?;
        let mut more = self.peek(0) != b')';
        while more {
            if signature.fixed.is_none() && self.eat(b'.') {
                self.expect(b'.')?;
                self.expect(b'.')?;
                signature.fixed = Some(signature.params.len() as u32);
            } else {
                signature.params.push(self.param()?);
            }
            more = self.eat(b',');
        }
        self.expect(b')')?;
        more = self.eat_arrow();
        while more {
            signature.results.push(self.param()?);
            more = self.eat(b',');
        }
        self.refuse(unsupported::CONVENTIONS)?;
        signature.conv = self.eat_with(CallConv::from_name).unwrap_or(CallConv::Fast);
        signature.returns_twice = self.eat_word("returns_twice");
        loop {
            let sme = &mut signature.sme;
            match self.peek_word() {
                "streaming" if sme.mode == Mode::Normal => sme.mode = Mode::Streaming,
                "streaming_compatible" if sme.mode == Mode::Normal => sme.mode = Mode::Compatible,
                "shares_za" => sme.shares_za = true,
                "shares_zt0" => sme.shares_zt0 = true,
                _ => return Ok(signature),
            }
            self.word();
        }
    }

    fn param(&mut self) -> Result<Param> {
        let mut param = Param::new(self.ty()?);
        loop {
            if self.eat_word("uext") {
                param.extension = Extension::Zero;
            } else if self.eat_word("sext") {
                param.extension = Extension::Sign;
            } else if self.eat_word("vmctx") {
                param.purpose = Purpose::VmContext;
            } else if self.eat_word("sret") {
                param.purpose = Purpose::StructReturn;
            } else if let Some(space) = self.eat_with(Space::from_name) {
                param.purpose = Purpose::Pointer(space);
            } else if self.eat_word("sarg") {
                let (size, align) = self.count_and_alignment("a size")?;
                param.purpose = Param::by_value(size, align).purpose;
            } else if self.eat_word("array") {
                let (len, align) = self.count_and_alignment("a length")?;
                param = param.starting_array(len, align);
            } else {
                return self.refuse(unsupported::CONVENTIONS).map(|()| param);
            }
        }
    }

    /// `(24)` or `(32, 16)`.
    fn count_and_alignment(&mut self, what: &str) -> Result<(u32, u32)> {
        self.expect(b'(')?;
        let count = self.integer_as(what)?;
        let align = if self.eat(b',') { self.integer_as("an alignment")? } else { 8 };
        self.expect(b')').map(|()| (count, align))
    }
}
