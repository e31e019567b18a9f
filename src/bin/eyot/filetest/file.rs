//! Tests one file: reads it, compiles and folds it, and hands it to each kind of test.

use super::Suite;
use super::batch::Batch;
use super::comments::{self, Comment};
use super::coverage::Coverage;
use super::plan::Plan;
use super::report::{Report, Verdict};
use crate::Result;
use crate::setup::directives;
use crate::source::Source;
use eyot::ir::Function;
use eyot::{Arch, Code, ErrorKind, Options, Target};
use std::path::Path;

pub struct FileTest<'a> {
    pub suite: &'a Suite<'a>,
    pub source: &'a Source,
    pub comments: &'a [Comment<'a>],
    pub plan: Plan<'a>,
    pub compiled: Vec<Batch<Code>>,
    pub folded: Vec<Batch<Function>>,
}

pub fn test(suite: &Suite, path: &Path) -> (Report, Coverage) {
    let name = path.display().to_string();
    let mut report = Report::new(&name);
    let coverage = try_test(suite, path, &mut report).unwrap_or_else(|message| {
        report.count(&name, Verdict::failure(message), false);
        Coverage::default()
    });
    (report, coverage)
}

fn try_test(suite: &Suite, path: &Path, report: &mut Report) -> Result<Coverage> {
    let mut source = Source::read(path)?;
    if directives(&source, "set").flat_map(|line| &line.words).any(|word| word == "inline") {
        source.inline(&Options::default(), true)?;
    }
    let source = &source;
    if is_left_out(suite, source) {
        report.left_out += 1;
        return Ok(Coverage::default());
    }
    let comments = &comments::read(source)?;
    let driver = Some(path.with_extension("main.c")).filter(|driver| driver.is_file());
    let plan = Plan::read(suite, source, comments, driver.is_some())?;
    let mut test =
        FileTest { suite, source, comments, plan, compiled: Vec::new(), folded: Vec::new() };
    if suite.args.code_object.is_some() {
        test.launch_lines(report);
    } else {
        test.build();
        test.all(driver.as_deref(), report);
    }
    Ok(test.coverage())
}

/// Whether only one architecture is tested, and the file does not name it.
fn is_left_out(suite: &Suite, source: &Source) -> bool {
    let mut named = directives(source, "target").flat_map(|line| line.words.first());
    let is_wanted = |triple: &String| match Target::new(triple) {
        Ok(target) => suite.covers(target.arch()),
        // A line that names nothing real may be a slip for the architecture, so it is looked at.
        Err(error) => error.kind() != ErrorKind::Unsupported,
    };
    suite.only.is_some() && !named.any(is_wanted)
}

impl FileTest<'_> {
    fn build(&mut self) {
        let (source, trace) = (self.source, self.suite.args.coverage);
        let (to_compile, to_fold) = (self.plan.to_compile(), self.plan.to_fold());
        self.compiled = to_compile.into_iter().map(|it| Batch::new(source, it, trace)).collect();
        self.folded = to_fold.into_iter().map(|it| Batch::new(source, it, trace)).collect();
    }

    fn all(&self, driver: Option<&Path>, report: &mut Report) {
        let definitions = 0..self.source.file.definitions.len();
        // The definitions whose faults some test has already shown.
        let mut shown = self.run_lines(report);
        shown.extend(self.launch_lines(report));
        if let Some(driver) = driver {
            let title = format!("{}: driver test", self.source.name);
            report.count(&title, self.driver_test(driver), self.suite.args.verbose);
            shown.extend(definitions.clone());
        }
        for index in definitions {
            self.function_tests(index, shown.contains(&index), report);
        }
    }

    fn coverage(&self) -> Coverage {
        let mut coverage = Coverage::default();
        self.compiled.iter().for_each(|batch| batch.add_rules_to(&mut coverage, self.source));
        self.folded.iter().for_each(|batch| batch.add_rules_to(&mut coverage, self.source));
        coverage
    }

    pub fn count(&self, report: &mut Report, line: u32, title: &str, verdict: Verdict) {
        let title = format!("{}:{line}: {title}", self.source.name);
        report.count(&title, verdict, self.suite.args.verbose);
    }

    pub fn compiled_for(&self, arch: Arch) -> impl Iterator<Item = &Batch<Code>> {
        self.compiled.iter().filter(move |batch| batch.setup.target.arch() == arch)
    }

    /// The verdict on any test of a function that cannot be read.
    pub fn unreadable(&self, index: usize) -> Option<Verdict> {
        let error = self.source.file.definitions[index].function.as_ref().err()?;
        Some(match error.kind() {
            ErrorKind::Unsupported => Verdict::skipped(error.message()),
            _ => Verdict::failure(self.source.blame(error)),
        })
    }
}
