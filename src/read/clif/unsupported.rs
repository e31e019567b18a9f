//! What CLIF has and eyot lacks, so that it is refused by name rather than as bad syntax.

use super::cursor::{Cursor, numbered};
use crate::{Error, Result};

const VECTORS: &str = "vectors";
const DYNAMIC: &str = "dynamic vectors";

/// Each missing feature, and its instructions.
const OPCODES: &[(&str, &str)] = &[
    (
        VECTORS,
        "splat swizzle shuffle insertlane extractlane vconst scalar_to_vector blendv vany_true \
         vall_true vhigh_bits avg_round uadd_sat sadd_sat usub_sat ssub_sat sqmul_round_sat \
         iadd_pairwise uload8x8 sload8x8 uload16x4 sload16x4 uload32x2 sload32x2 snarrow unarrow \
         uunarrow swiden_low swiden_high uwiden_low uwiden_high fvdemote fvpromote_low x86_pshufb \
         x86_pmulhrsw x86_pmaddubsw x86_cvtt2dq",
    ),
    (DYNAMIC, "dynamic_stack_addr extract_vector"),
    ("f16", "f16const"),
    ("f128", "f128const"),
    ("exceptions", "try_call try_call_indirect get_exception_handler_address"),
    ("the pinned register", "get_pinned_reg set_pinned_reg"),
    ("stack switching", "stack_switch"),
];

/// Words in signatures, in declarations and after calls.
const ATTRIBUTES: &[(&str, &str)] = &[
    ("apple_aarch64", "Apple's calling convention"),
    ("probestack", "the convention of stack probes"),
    ("dyn_scale_target_const", DYNAMIC),
];

pub(super) fn of_opcode(name: &str) -> Option<&'static str> {
    OPCODES.iter().find(|row| row.1.split(' ').any(|other| other == name)).map(|row| row.0)
}

pub(super) fn of_attribute(word: &str) -> Option<&'static str> {
    ATTRIBUTES.iter().find(|row| row.0 == word).map(|row| row.1)
}

pub(super) fn of_declaration(word: &str) -> Option<&'static str> {
    numbered(word, "dt").or(numbered(word, "dss")).map(|_| DYNAMIC)
}

pub(super) fn of_type(word: &str) -> Option<&'static str> {
    let is_lane = |lane| numbered(lane, "i").or(numbered(lane, "f")).is_some();
    match word.split_once('x') {
        Some((lane, count)) if is_lane(lane) && count.starts_with(char::is_numeric) => {
            Some(VECTORS)
        }
        _ if numbered(word, "dt").is_some() => Some(DYNAMIC),
        _ => ["f16", "f128"].into_iter().find(|&name| name == word),
    }
}

pub(super) fn error(feature: &str) -> Error {
    Error::unsupported(format!("eyot does not support {feature}"))
}

impl Cursor<'_> {
    /// Fails if `feature_of` says that the next word needs a missing feature.
    pub(super) fn refuse(&self, feature_of: fn(&str) -> Option<&'static str>) -> Result<()> {
        let word = self.peek_word();
        let error = match feature_of(word) {
            None => return Ok(()),
            Some(feature) if feature == word => error(feature),
            Some(feature) => error(&format!("{feature} (`{word}`)")),
        };
        Err(self.place(self.mark(), error))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Opcode;
    use std::collections::BTreeSet;

    #[test]
    fn each_of_cranelifts_opcodes_is_either_ours_or_refused() {
        let list = include_str!(concat!(env!("OUT_DIR"), "/clif_opcodes.txt"));
        let theirs: BTreeSet<_> = list.lines().collect();
        let ours: BTreeSet<_> = Opcode::names().collect();
        let refused: BTreeSet<_> = OPCODES.iter().flat_map(|row| row.1.split(' ')).collect();
        assert_eq!(refused, &theirs - &ours);

        let added: Vec<_> = ours.difference(&theirs).copied().collect();
        let mut unchecked = added.iter().filter_map(|name| name.strip_suffix("_unchecked"));
        assert!(unchecked.all(|name| theirs.contains(name)));
    }
}
