//! What a function says of the state of Arm's Scalable Matrix Extension: its mode, ZA and ZT0.

use super::verify::require;
use super::{Builder, Function, Signature, Type};
use crate::{Error, Result};
use std::fmt;

/// Whether the processor is in streaming mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Mode {
    #[default]
    Normal,
    Streaming,
    /// Whichever the caller is in.
    Compatible,
}

/// What a function's callers must know.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Interface {
    pub mode: Mode,
    pub shares_za: bool,
    pub shares_zt0: bool,
}

impl fmt::Display for Interface {
    /// As the words that end a signature, each after a space.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = [
            (self.mode == Mode::Streaming, "streaming"),
            (self.mode == Mode::Compatible, "streaming_compatible"),
            (self.shares_za, "shares_za"),
            (self.shares_zt0, "shares_zt0"),
        ];
        words.iter().filter(|word| word.0).try_for_each(|word| write!(f, " {}", word.1))
    }
}

impl Type {
    /// SME2's predicate-as-counter, `svcount_t` in C and `svcount` in text.
    ///
    /// It is the bits of a predicate register, and so another name for `i1x16xN`.
    pub const COUNTER: Self = Self::MASK.with_lanes(16).scalable().unwrap();
}

/// Arm's Scalable Matrix Extension; see `docs/sme.md`.
impl Signature {
    /// The signature of a function that is called in streaming mode: `streaming` in text.
    #[must_use]
    pub fn streaming(mut self) -> Self {
        self.sme.mode = Mode::Streaming;
        self
    }

    /// The signature of a function that is called in either mode: `streaming_compatible` in text.
    #[must_use]
    pub fn streaming_compatible(mut self) -> Self {
        self.sme.mode = Mode::Compatible;
        self
    }

    /// The signature of a function that works on its caller's ZA: `shares_za` in text.
    #[must_use]
    pub fn sharing_za(mut self) -> Self {
        self.sme.shares_za = true;
        self
    }

    /// The signature of a function that works on its caller's ZT0: `shares_zt0` in text.
    #[must_use]
    pub fn sharing_zt0(mut self) -> Self {
        self.sme.shares_zt0 = true;
        self
    }
}

/// Arm's Scalable Matrix Extension; see `docs/sme.md`.
impl Builder {
    /// Runs the function's body in streaming mode, whatever mode it is called in.
    pub fn set_locally_streaming(&mut self) {
        self.func.attributes.locally_streaming = true;
    }

    /// Gives the function a ZA of its own, which starts as zeros.
    pub fn set_new_za(&mut self) {
        self.func.attributes.new_za = true;
    }

    /// Gives the function a ZT0 of its own, which starts as zeros.
    pub fn set_new_zt0(&mut self) {
        self.func.attributes.new_zt0 = true;
    }
}

impl Function {
    /// The mode that its instructions run in.
    pub(crate) fn body_mode(&self) -> Mode {
        if self.attributes.locally_streaming { Mode::Streaming } else { self.signature.sme.mode }
    }

    pub(crate) fn has_za(&self) -> bool {
        self.signature.sme.shares_za || self.attributes.new_za
    }

    pub(crate) fn has_zt0(&self) -> bool {
        self.signature.sme.shares_zt0 || self.attributes.new_zt0
    }

    /// Whether it, or anything that it may call, has any of SME's attributes.
    pub(crate) fn involves_sme(&self) -> bool {
        let own = &self.attributes;
        let mut signatures = self.signatures.iter().chain([&self.signature]);
        own.locally_streaming
            || own.new_za
            || own.new_zt0
            || signatures.any(|signature| signature.sme != Interface::default())
    }

    /// Whether nothing is left to do to the mode, ZA or ZT0 once such a callee has returned.
    pub(crate) fn may_be_replaced_by(&self, callee: Interface) -> bool {
        let (ours, own) = (self.signature.sme, &self.attributes);
        self.body_mode() == ours.mode
            && [Mode::Compatible, ours.mode].contains(&callee.mode)
            && !(own.new_za || own.new_zt0)
            && (ours.shares_za, ours.shares_zt0) == (callee.shares_za, callee.shares_zt0)
    }

    pub(super) fn verify_sme_state(&self) -> Result<()> {
        let (shared, own) = (self.signature.sme, &self.attributes);
        require!(!(shared.shares_za && own.new_za), "`new_za` contradicts `shares_za`");
        require!(!(shared.shares_zt0 && own.new_zt0), "`new_zt0` contradicts `shares_zt0`");
        Ok(())
    }
}
