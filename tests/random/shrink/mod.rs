//! Makes a failing program small, whichever generator it came from.
//!
//! Each kind of edit is tried on all of its sites, then on halves of them, and so on down to one.
//! An edited program is kept if it is smaller, verifies, is well defined and still fails.

mod edits;
mod listing;
mod promises;
mod sweep;
pub mod tests;

use crate::case::{Call, Case, Launch, MOST_STEPS, ROW_WORDS};
use edits::{EDITS, Edit, Site};
use eyot::ir::Scalar;
use listing::{Function, Inst, Listing, Value};
use std::collections::{HashMap, HashSet};

/// Editing stops once so many programs have been tested.
const ATTEMPTS: usize = 1000;

struct Shrinker<F> {
    fails: F,
    case: Case,
    listing: Listing,
    /// The values that results of `listing` have been found to take.
    known: HashMap<Value, Scalar>,
    /// Enough for the first program. An edit that needs more has made a loop endless.
    steps: u64,
    /// False if the failure needs dead code.
    sweeps: bool,
    tried: HashSet<String>,
    attempts: usize,
}

/// A small part of `case` that still `fails`. A modelled case only loses calls and dead code.
pub fn shrink(case: &Case, fails: impl FnMut(&Case) -> bool) -> Result<Case, &'static str> {
    let mut limits = [1 << 14, 1 << 17, 1 << 20, MOST_STEPS].into_iter();
    let steps = limits.find(|&steps| case.is_well_defined(steps));
    let mut shrinker = Shrinker {
        fails,
        case: case.clone(),
        listing: Listing::of(case),
        known: HashMap::new(),
        steps: steps.ok_or("the generator made a program that is not well defined")?,
        sweeps: true,
        tried: HashSet::new(),
        attempts: 0,
    };
    shrinker.keep_one_call();
    shrinker.sweeps = shrinker.adopt(&shrinker.swept(shrinker.listing.clone()));
    if !case.is_modelled() {
        shrinker.edit_ever_more_finely();
    }
    shrinker.shorten_inputs();
    let mut tidy = shrinker.listing.clone();
    tidy.functions.iter_mut().for_each(Function::renumber);
    shrinker.adopt(&tidy);
    Ok(shrinker.case)
}

/// What shrinking lowers. A parameter or a constant is simpler than any computation.
fn size(listing: &Listing) -> usize {
    let weight = |inst: &Inst| if inst.is_constant() { 1 } else { 4 + inst.operands().len() };
    let size = |func: &Function| {
        let (params, results) = (func.signature.params().len(), func.signature.results().len());
        func.insts().map(weight).sum::<usize>() + 4 * func.edges().count() + params + results
    };
    listing.functions.iter().map(size).sum()
}

impl<F: FnMut(&Case) -> bool> Shrinker<F> {
    fn swept(&self, mut listing: Listing) -> Listing {
        match self.sweeps {
            true => sweep::sweep(&mut listing),
            false => listing.functions.iter_mut().for_each(sweep::drop_unreachable_blocks),
        }
        listing
    }

    /// Goes on from `listing` if it is well defined, and fails.
    fn adopt(&mut self, listing: &Listing) -> bool {
        let case = listing.case().ok().filter(|case| case.is_well_defined(self.steps));
        let Some(case) = case else { return false };
        self.attempts += 1;
        if !(self.fails)(&case) {
            return false;
        }
        (self.listing, self.case) = (Listing::of(&case), case);
        self.known.clear();
        true
    }

    /// The first that fails alone, since the functions before its own are its callees.
    fn keep_one_call(&mut self) {
        for call in self.case.calls.clone() {
            if self.adopt(&Listing { calls: vec![call], ..self.listing.clone() }) {
                return;
            }
        }
    }

    fn edit_ever_more_finely(&mut self) {
        let mut parts = 1;
        while self.attempts < ATTEMPTS {
            let before = size(&self.listing);
            let most = EDITS.iter().map(|&edit| self.edit_in_parts(edit, parts)).max();
            if most > Some(parts) {
                parts *= 2;
            } else if size(&self.listing) == before {
                return;
            }
        }
    }

    /// Tries `edit` on each of so many `parts` of its sites, and says how many sites it had.
    fn edit_in_parts(&mut self, edit: Edit, parts: usize) -> usize {
        let mut sites = edit.sites(&self.listing);
        let (count, width, mut start) = (sites.len(), sites.len().div_ceil(parts), 0);
        while start < sites.len() && self.attempts < ATTEMPTS {
            let part = &sites[start..sites.len().min(start + width)];
            // Of several returns, only the first would be reached.
            let edited = self.edited(edit, if edit == Edit::Return { &part[..1] } else { part });
            let is_new =
                self.tried.insert(edited.functions.iter().map(Function::to_string).collect());
            if is_new && size(&edited) < size(&self.listing) && self.adopt(&edited) {
                sites = edit.sites(&self.listing);
            } else {
                start += width;
            }
        }
        count
    }

    fn edited(&mut self, edit: Edit, sites: &[Site]) -> Listing {
        let (mut edited, Self { listing, known, .. }) = (self.listing.clone(), &mut *self);
        let mut known = |site, value| {
            *known.entry(value).or_insert_with(|| edits::first_value(listing, site, value))
        };
        sites.iter().rev().for_each(|&site| edit.apply(&mut edited, site, &mut known));
        self.swept(edited)
    }

    /// Halves a launch's rows of inputs for as long as either half will do.
    fn shorten_inputs(&mut self) {
        let [Call::Launch(launch)] = &self.case.calls.clone()[..] else { return };
        for half in launch.inputs.chunks(launch.inputs.len() / 2).filter(|it| it.len() >= ROW_WORDS)
        {
            let calls = vec![Call::Launch(Launch { inputs: half.to_vec(), ..launch.clone() })];
            if self.adopt(&Listing { calls, ..self.listing.clone() }) {
                return self.shorten_inputs();
            }
        }
    }
}
