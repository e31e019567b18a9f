//! What CLIF has and eyot lacks, so that it is refused by name rather than as bad syntax.

use super::cursor::Cursor;
use crate::{Error, Result};

/// Words, each with the missing feature that it needs.
type Missing = &'static [(&'static str, &'static str)];

pub(super) const OPCODES: Missing = &[
    ("get_exception_handler_address", "the address of a handler as a value"),
    ("stack_switch", "stack switching"),
];

pub(super) const CONVENTIONS: Missing = &[("probestack", "the convention of stack probes")];

pub(super) fn error(feature: &str) -> Error {
    Error::unsupported(format!("eyot does not support {feature}"))
}

impl Cursor<'_> {
    /// Fails if the next word is one of those `missing`.
    pub(super) fn refuse(&self, missing: Missing) -> Result<()> {
        let Some((word, feature)) = missing.iter().find(|row| row.0 == self.peek_word()) else {
            return Ok(());
        };
        Err(self.place(self.mark(), error(&format!("{feature} (`{word}`)"))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn each_of_cranelifts_opcodes_is_either_ours_or_refused() {
        let list = include_str!(concat!(env!("OUT_DIR"), "/clif_opcodes.txt"));
        let theirs: BTreeSet<_> = list.lines().collect();
        let ours: BTreeSet<_> = super::super::body::instruction_names().collect();
        let refused: BTreeSet<_> = OPCODES.iter().map(|row| row.0).collect();
        assert_eq!(refused, &theirs - &ours);

        let added: Vec<_> = ours.difference(&theirs).copied().collect();
        let mut unchecked = added.iter().filter_map(|name| name.strip_suffix("_unchecked"));
        assert!(unchecked.all(|name| theirs.contains(name)));
    }
}
