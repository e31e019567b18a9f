//! Metadata. All is skipped, but for branch weights and the module flags that change the code.

use super::Parser;
use super::attributes::{Attribute, Setting};
use crate::{Error, Result};
use rustc_hash::FxHashMap;

/// An edge is rare if it is taken at most once in so many times.
const RARE: u64 = 100;

#[derive(Default)]
pub(super) struct Metadata<'a> {
    /// For each node of branch weights, which of its edges are rare.
    rare_edges: FxHashMap<u64, Vec<bool>>,
    /// What module flags say of every function that does not say otherwise.
    pub defaults: Vec<Attribute<'a>>,
}

impl Metadata<'_> {
    pub fn is_rare(&self, weights: u64, edge: usize) -> bool {
        self.rare_edges.get(&weights).is_some_and(|rare| rare.get(edge) == Some(&true))
    }
}

impl<'a> Parser<'a> {
    /// `!0 = !{...}` or `!name = !{...}`
    pub fn metadata_definition(&mut self) -> Result<()> {
        let number = self.text.eat_number(1, Some);
        if number.is_none() {
            self.skip_metadata_name();
        }
        self.text.expect(b'=')?;
        self.text.eat_word("distinct");
        let start = self.text.mark();
        if let (Some(number), b'!', b'{') = (number, self.text.peek(0), self.text.peek(1)) {
            self.text.skip(2);
            self.tuple(number)?;
            self.text.go_to(start);
        }
        self.skip_metadata()
    }

    /// Notes what a tuple says, if it is of a kind that matters.
    fn tuple(&mut self, number: u64) -> Result<()> {
        let is_flag = self.eat_integer().is_some() && self.text.eat(b',');
        match self.eat_metadata_string()? {
            Some(key) if is_flag && self.text.eat(b',') => return self.module_flag(key),
            Some("branch_weights") => {}
            _ => return Ok(()),
        }
        let mut weights = Vec::new();
        while self.text.eat(b',') {
            self.eat_metadata_string()?;
            weights.extend(self.eat_integer().map(|weight| u64::from(weight as u32)));
        }
        let total: u64 = weights.iter().sum();
        let rare = weights.iter().map(|weight| weight * RARE * (weights.len() as u64 - 1) < total);
        self.metadata.rare_edges.insert(number, rare.collect());
        Ok(())
    }

    fn module_flag(&mut self, key: &str) -> Result<()> {
        let (text, is_on) =
            (self.eat_metadata_string()?, self.eat_integer().is_some_and(|n| n != 0));
        let (setting, value) = match (key, text) {
            ("target-abi", Some(abi @ ("lp64" | "lp64f" | "lp64e" | "aapcs-soft"))) => {
                return Err(Error::unsupported(format!("the ABI `{abi}` is not supported"))
                    .help("floats are passed in float registers: on RISC-V, use lp64d"));
            }
            ("stack-protector-guard", Some("tls" | "sysreg"))
            | ("stack-protector-guard-symbol", Some(_)) => {
                return Err(Error::unsupported(format!(
                    "the module flag `{key}` is not supported"
                ))
                .help("the guard is always the global `__stack_chk_guard`"));
            }
            ("branch-target-enforcement", _) if is_on => (Setting::BranchTargets, "true"),
            ("sign-return-address", _) if is_on => (Setting::SignReturn, "non-leaf"),
            ("sign-return-address-all", _) if is_on => (Setting::SignReturn, "all"),
            ("sign-return-address-with-bkey", _) if is_on => (Setting::SigningKey, "b_key"),
            _ => return Ok(()),
        };
        let default = Attribute::Setting(setting, value);
        if !self.metadata.defaults.contains(&default) {
            // Later ones win, and "all" says more than "non-leaf".
            let at = if value == "all" { self.metadata.defaults.len() } else { 0 };
            self.metadata.defaults.insert(at, default);
        }
        Ok(())
    }

    fn eat_integer(&mut self) -> Option<i64> {
        (self.text.eat_word("i32") || self.text.eat_word("i64")).then_some(())?;
        self.text.word().parse().ok()
    }

    fn skip_metadata_name(&mut self) {
        self.text.skip(1);
        self.text.word();
    }

    /// A reference, a string, a tuple or a node such as `!DIExpression()`.
    pub fn skip_metadata(&mut self) -> Result<()> {
        self.text.expect(b'!')?;
        match self.text.peek(0) {
            b'0'..=b'9' => self.text.number().map(drop),
            b'"' => self.text.raw_string().map(drop),
            _ => {
                self.text.word();
                self.text.skip_group()
            }
        }
    }

    /// Takes `!kind !0`, and gives the node's number if it may hold branch weights.
    pub fn attachment(&mut self) -> Result<Option<u64>> {
        self.text.expect(b'!')?;
        let is_profile = self.text.word() == "prof";
        match (self.text.peek(0) == b'!').then(|| self.text.eat_number(1, Some)).flatten() {
            Some(number) => Ok(is_profile.then_some(number)),
            None => self.skip_metadata().map(|()| None),
        }
    }

    fn eat_metadata_string(&mut self) -> Result<Option<&'a str>> {
        if (self.text.peek(0), self.text.peek(1)) != (b'!', b'"') {
            return Ok(None);
        }
        self.text.skip(1);
        self.text.raw_string().map(Some)
    }
}
