//! Counts tests, and words their failures.

use serde_json::json;
use std::collections::{BTreeMap, HashSet};

/// What one test came to, in all the places where it ran. With neither field, it passed.
#[derive(Clone, Default)]
pub struct Verdict {
    /// Each message, and the places that gave it.
    failures: Vec<(String, Vec<String>)>,
    /// Why it did not run somewhere.
    skip: Option<String>,
}

impl Verdict {
    pub fn failure(message: impl Into<String>) -> Self {
        Self { failures: vec![(message.into(), Vec::new())], skip: None }
    }

    pub fn skipped(reason: impl Into<String>) -> Self {
        Self { failures: Vec::new(), skip: Some(reason.into()) }
    }

    pub fn fail(&mut self, place: impl ToString, message: String) {
        match self.failures.iter_mut().find(|(known, _)| *known == message) {
            Some((_, places)) => places.push(place.to_string()),
            None => self.failures.push((message, vec![place.to_string()])),
        }
    }

    pub fn skip(&mut self, reason: &str) {
        self.skip.get_or_insert_with(|| reason.to_owned());
    }

    pub fn has_passed(&self) -> bool {
        self.failures.is_empty() && self.skip.is_none()
    }
}

/// The tests of one file, or the sum of other reports.
#[derive(Default)]
pub struct Report {
    name: String,
    /// What there is to say about single tests.
    pub text: String,
    pub passed: usize,
    pub failed: usize,
    pub left_out: usize,
    /// How often each reason was given.
    skipped: BTreeMap<String, usize>,
    /// Messages that have been shown whole. Later, their first line will do.
    shown: HashSet<String>,
}

impl Report {
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    /// Counts the test called `title`. With `verbose`, names it if it was skipped.
    pub fn count(&mut self, title: &str, verdict: Verdict, verbose: bool) {
        if !verdict.failures.is_empty() {
            self.failed += 1;
            self.text += &format!("FAIL {title}\n");
            for (message, places) in verdict.failures {
                self.describe(message, &places);
            }
        } else if let Some(reason) = verdict.skip {
            if verbose {
                self.text += &format!("SKIP {title}\n    {reason}\n");
            }
            // The tally leaves out which type or instruction gave the reason.
            let general = reason.split(" (").next().unwrap_or_default();
            *self.skipped.entry(general.to_owned()).or_default() += 1;
        } else {
            self.passed += 1;
        }
    }

    fn describe(&mut self, message: String, places: &[String]) {
        let mut lines = message.lines();
        let cause = lines.next().unwrap_or_default();
        self.text += &match places {
            [] => format!("    {cause}\n"),
            _ => format!("    {}: {cause}\n", places.join(", ")),
        };
        if self.shown.insert(message.clone()) {
            self.text.extend(lines.map(|line| format!("    {line}\n")));
        }
    }

    /// Adds another report's counts.
    pub fn absorb(&mut self, other: Self) {
        self.passed += other.passed;
        self.failed += other.failed;
        self.left_out += other.left_out;
        for (reason, count) in other.skipped {
            *self.skipped.entry(reason).or_default() += count;
        }
    }

    pub fn json(&self) -> serde_json::Value {
        let Self { name, passed, failed, skipped, text, .. } = self;
        json!({"name": name, "passed": passed, "failed": failed, "skipped": skipped, "text": text})
    }

    pub fn summary(&self) -> String {
        let mut text = match self.left_out {
            0 => String::new(),
            1 => "left out 1 file that does not name the target\n".to_owned(),
            count => format!("left out {count} files that do not name the target\n"),
        };
        text.extend(self.skipped.iter().map(|(why, count)| format!("skipped {count}: {why}\n")));
        let skipped: usize = self.skipped.values().sum();
        text + &format!("{} passed, {} failed, {skipped} skipped\n", self.passed, self.failed)
    }
}
