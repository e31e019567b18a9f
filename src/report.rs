//! What the compiler says about its own work: counts, times, the rules that fired, and the folds
//! that did not.

use crate::Fold;
use std::fmt::{self, Display};
use std::ops::AddAssign;
use std::time::{Duration, Instant};

include!(concat!(env!("OUT_DIR"), "/rules.rs"));

/// An ISLE rule.
#[derive(Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Rule {
    /// Unique within its folder.
    pub name: &'static str,
    /// Its file in eyot's source.
    pub file: &'static str,
    /// The line that it starts on.
    pub line: u32,
}

impl Rule {
    /// Every rule in this build.
    pub fn all() -> &'static [Self] {
        RULES
    }
}

/// One application of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Firing {
    /// The rule.
    pub rule: &'static Rule,
    /// The line of the instruction that was being compiled, if the IR came from text.
    pub line: Option<u32>,
}

/// A place where a fold had something to work on, and left it as it was.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Miss {
    /// The fold.
    pub fold: Fold,
    /// The line of the instruction that stays, if the IR came from text.
    pub line: Option<u32>,
    /// Why, for people to read: "a store at line 12 may alias". The wording may change.
    pub reason: String,
    /// The line of the instruction that is in the way, if one is.
    pub cause: Option<u32>,
}

/// ` at line 12`, or nothing for IR that has no lines.
pub(crate) fn at_line(line: u32) -> impl Display {
    fmt::from_fn(move |f| if line == 0 { Ok(()) } else { write!(f, " at line {line}") })
}

#[derive(Clone, Copy)]
pub(crate) enum Stage {
    Fold,
    Lower,
    Hoist,
    Prepare,
    Allocate,
    Emit,
}

const STAGES: [&str; 6] = ["fold", "lower", "hoist", "prepare", "allocate", "emit"];

/// Totals over the functions that a [`Context`](crate::Context) has compiled.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Stats {
    /// Stores of a register to a spill slot.
    pub spills: u64,
    /// Loads from a spill slot.
    pub reloads: u64,
    /// Copies between registers that the allocator added.
    pub moves: u64,
    folds: [u64; Fold::ALL.len()],
    times: [Duration; STAGES.len()],
}

impl Stats {
    /// How often a fold changed the code.
    pub fn fold_count(&self, fold: Fold) -> u64 {
        self.folds[fold as usize]
    }

    pub(crate) fn add_folds(&mut self, fold: Fold, count: u64) {
        self.folds[fold as usize] += count;
    }

    /// Each stage's name and time. The times are zero without
    /// [`Options::time_stages`](crate::Options::time_stages).
    pub fn stage_times(&self) -> impl Iterator<Item = (&'static str, Duration)> {
        STAGES.into_iter().zip(self.times)
    }
}

impl AddAssign<&Stats> for Stats {
    fn add_assign(&mut self, other: &Self) {
        self.spills += other.spills;
        self.reloads += other.reloads;
        self.moves += other.moves;
        self.folds.iter_mut().zip(other.folds).for_each(|(sum, count)| *sum += count);
        self.times.iter_mut().zip(other.times).for_each(|(sum, time)| *sum += time);
    }
}

/// Where the stages report to.
#[derive(Default)]
pub(crate) struct Report {
    pub stats: Stats,
    pub firings: Vec<Firing>,
    pub misses: Vec<Miss>,
    /// When the current stage began, if stages are being timed.
    pub clock: Option<Instant>,
}

impl Report {
    #[inline]
    pub fn count(&mut self, fold: Fold) {
        self.stats.folds[fold as usize] += 1;
    }

    #[cold]
    pub fn fired(&mut self, rule: usize, line: u32) {
        self.firings.push(Firing { rule: &RULES[rule], line: (line > 0).then_some(line) });
    }

    /// Says why `fold` left the instruction at `line`. Either line may be zero, for none.
    #[cold]
    pub fn missed(&mut self, fold: Fold, [line, cause]: [u32; 2], reason: impl Display) {
        let [line, cause] = [line, cause].map(|line| (line > 0).then_some(line));
        let miss = Miss { fold, line, reason: reason.to_string(), cause };
        if self.misses.last() != Some(&miss) {
            self.misses.push(miss);
        }
    }

    pub fn finished(&mut self, stage: Stage) {
        if let Some(began) = &mut self.clock {
            let now = Instant::now();
            self.stats.times[stage as usize] += now - std::mem::replace(began, now);
        }
    }
}
