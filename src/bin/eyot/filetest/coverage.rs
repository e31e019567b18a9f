//! The two tests of `--coverage`: that every rule fires, and that what it makes is executed.

use super::report::Report;
use eyot::Rule;
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub struct Coverage {
    /// The rules that fired for a function that was then run, with its result checked.
    executed: HashSet<&'static Rule>,
    /// Those that fired for any other, each with the first such place.
    fired: HashMap<&'static Rule, String>,
}

impl Coverage {
    pub fn add_executed(&mut self, rules: &[&'static Rule]) {
        self.executed.extend(rules);
    }

    pub fn add_fired(&mut self, rules: &[&'static Rule], place: impl Fn() -> String) {
        for rule in rules {
            self.fired.entry(rule).or_insert_with(&place);
        }
    }

    pub fn absorb(&mut self, later: Self) {
        self.executed.extend(later.executed);
        for (rule, place) in later.fired {
            self.fired.entry(rule).or_insert(place);
        }
    }

    /// Lists the gaps among `rules`, in one report for each kind.
    pub fn judge(&self, rules: &[&Rule]) -> [Report; 2] {
        let (mut idle, mut unexecuted) = (Vec::new(), Vec::new());
        for rule in rules.iter().filter(|&rule| !self.executed.contains(rule)) {
            let Rule { name, file, line, .. } = rule;
            match self.fired.get(rule) {
                None => idle.push(format!("never fired: {name} ({file}:{line})\n")),
                Some(place) => unexecuted
                    .push(format!("never executed: {name} ({file}:{line}), fired at {place}\n")),
            }
        }
        let fired = rules.len() - idle.len();
        [
            report("every rule fires", &idle, rules.len(), "rules fired"),
            report("every rule is executed", &unexecuted, fired, "fired rules were executed"),
        ]
    }
}

fn report(name: &str, gaps: &[String], total: usize, what: &str) -> Report {
    let mut report = Report::new(name);
    report.text = format!("{}{} of {total} {what}\n", gaps.concat(), total - gaps.len());
    *(if gaps.is_empty() { &mut report.passed } else { &mut report.failed }) += 1;
    report
}
