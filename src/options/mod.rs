//! How to compile.

mod settings;

pub(crate) use settings::parse_switch;

use crate::{Error, Result};
use std::fmt;
use std::str::FromStr;

/// How hard to work on the code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OptLevel {
    /// `-O0`: no loop motion or hoisting of constants, and the single-pass register allocator.
    Quick,
    /// `-O2`: every fold, and the backtracking register allocator.
    #[default]
    Speed,
}

/// An optimisation that can be turned off, to measure it or to hunt a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fold {
    /// Algebraic simplification and constant folding.
    Simplify,
    /// Reuse of an identical earlier computation.
    ValueNumbering,
    /// Reuse of a value that was loaded from or stored to the same place.
    Memory,
    /// Removing masked and other vector loads and stores that neighbouring ones make needless.
    MaskedMemory,
    /// Moving invariant computations out of loops.
    LoopMotion,
    /// Recording stack arguments where they lie, instead of loading them.
    StackMap,
    /// Building a constant once: before a loop, for several uses, or from a constant near it.
    Constants,
    /// Choosing SME2's strided loads and stores for transposed tuples, which then need no moves.
    SmeTuples,
    /// Removing SME's changes of mode, and saves of ZA and ZT0, that undo one another.
    SmeModes,
    /// Folding constants and scalar registers into AMDGPU's operands, through parts of tuples.
    SubregImmediates,
    /// Copying small functions into their callers, within a module.
    Inline,
}

impl Fold {
    /// Every fold.
    pub const ALL: &[Self] = &[
        Self::Simplify,
        Self::ValueNumbering,
        Self::Memory,
        Self::MaskedMemory,
        Self::LoopMotion,
        Self::StackMap,
        Self::Constants,
        Self::SmeTuples,
        Self::SmeModes,
        Self::SubregImmediates,
        Self::Inline,
    ];

    fn name(self) -> &'static str {
        [
            "simplify",
            "value_numbering",
            "memory",
            "masked_memory",
            "loop_motion",
            "stack_map",
            "constants",
            "sme_tuples",
            "sme_modes",
            "subreg_immediates",
            "inline",
        ][self as usize]
    }
}

impl fmt::Display for Fold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Fold {
    type Err = Error;

    /// Reads a fold's name, with `_`, `-` or nothing between its words.
    fn from_str(name: &str) -> Result<Self> {
        let letters = |name: &str| name.replace(['-', '_'], "");
        Self::ALL.iter().copied().find(|fold| letters(fold.name()) == letters(name)).ok_or_else(
            || {
                let names: Vec<_> = Self::ALL.iter().map(|fold| fold.name()).collect();
                Error::invalid(format!("there is no fold `{name}`"))
                    .help(format!("the folds are {}", names.join(", ")))
            },
        )
    }
}

/// Settings that hold for any target. Start from `Options::default()`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// How hard to work on the code.
    pub opt_level: OptLevel,
    /// Keep a frame pointer in every function. Off by default.
    pub frame_pointers: bool,
    /// Keep one register for `get_pinned_reg` and `set_pinned_reg`: x21, s11 or r15. No function
    /// then saves it, so one that sets it must restore it before returning to C. Off by default.
    pub pinned_register: bool,
    /// Touch the stack at least this often, in bytes, while making a large frame, so that no
    /// guard page is skipped. 4096 by default; `None` makes no probes.
    pub stack_probe_interval: Option<u32>,
    /// Load costly constants from after the code rather than build them. On by default.
    pub constant_pools: bool,
    /// Give one fixed NaN from all float arithmetic. Off by default.
    pub canonical_nans: bool,
    /// Check each register allocation with regalloc2's checker, which is slow. Off by default.
    pub check_allocation: bool,
    /// Time each stage, for [`Stats`](crate::Stats). Off by default.
    pub time_stages: bool,
    /// Note each rule that fires, for [`Context::firings`](crate::Context::firings). Off by default.
    pub trace_rules: bool,
    /// Note why folds leave what they do, for [`Context::misses`](crate::Context::misses), and
    /// mark assembly with the lines that it comes from. The code is the same. Off by default.
    pub explain: bool,
    /// The most threads to compile a module on. 1 by default.
    pub threads: usize,
    disabled_folds: u32,
    /// Bytes of filler after every block, which tests use to stretch branches.
    pub(crate) block_padding: u32,
    pub(crate) function_alignment: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            opt_level: OptLevel::Speed,
            frame_pointers: false,
            pinned_register: false,
            stack_probe_interval: Some(4096),
            constant_pools: true,
            canonical_nans: false,
            check_allocation: false,
            time_stages: false,
            trace_rules: false,
            explain: false,
            threads: 1,
            disabled_folds: 0,
            block_padding: 0,
            function_alignment: 1,
        }
    }
}

impl Options {
    /// Turns a fold off.
    pub fn disable(&mut self, fold: Fold) {
        self.disabled_folds |= 1 << fold as u32;
    }

    #[inline]
    pub(crate) fn runs(&self, fold: Fold) -> bool {
        self.disabled_folds & 1 << fold as u32 == 0
            && (self.opt_level == OptLevel::Speed
                || !matches!(fold, Fold::LoopMotion | Fold::Constants))
    }
}
