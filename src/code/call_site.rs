//! What a runtime needs to know to throw an exception into compiled code.

use crate::Location;

/// A `try_call` that has handlers.
///
/// To enter a handler, put the payload in the registers of two `i64` results, and jump to it with
/// the stack pointer and the frame pointer as they would be had the callee returned.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CallSite {
    /// Where the call returns to, from the start of the function.
    pub return_offset: u32,
    /// How far that stack pointer is below the frame pointer, if the function keeps one and its
    /// frame has a fixed size.
    pub frame_offset: Option<u32>,
    /// Whether the handlers need the callee-saved registers restored. They do not if the callee's
    /// convention is `tail`, `winch` or `preserve_all`.
    pub keeps_registers: bool,
    /// In the order of the call's table.
    pub handlers: Vec<Landing>,
}

/// One handler of a [`CallSite`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Landing {
    /// Its tag, or `None` for the default.
    pub tag: Option<u32>,
    /// Where it starts, from the start of the function.
    pub offset: u32,
    /// Where the frame holds the last context before it in the table, if there is one.
    pub context: Option<Location>,
}

impl CallSite {
    /// The first handler that has this tag or is a default.
    pub fn handler(&self, tag: u32) -> Option<&Landing> {
        self.handlers.iter().find(|handler| handler.tag.is_none_or(|own| own == tag))
    }
}
