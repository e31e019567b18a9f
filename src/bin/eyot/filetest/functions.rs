//! The tests that count once for each function: `test verifier`, `test optimize` and `test compile`.

use super::batch::{Batch, read_back};
use super::checks::{self, Subject};
use super::comments::{Comment, Word};
use super::file::FileTest;
use super::plan::Kind;
use super::report::{Report, Verdict};
use crate::setup::Setup;
use crate::{Result, listing};
use eyot::ir::Function;
use eyot::{Code, ErrorKind, Target};

impl FileTest<'_> {
    /// With `is_shown`, another test has said whether the function reads and compiles.
    pub fn function_tests(&self, index: usize, is_shown: bool, report: &mut Report) {
        let (plan, definition) = (&self.plan, &self.source.file.definitions[index]);
        let mut count = |test: &str, verdict| {
            let title = format!("{test} of {}", definition.name);
            self.count(report, definition.line, &title, verdict);
        };
        let errors = self.expected_errors(index);
        if plan.has(Kind::Verifier) {
            count("verifier test", self.verifier_test(index, &errors));
        }
        if !errors.is_empty() {
            return;
        }
        if plan.has(Kind::Optimize) {
            count("optimize test", self.each(index, &self.folded, Self::check_ir));
        }
        if plan.has(Kind::Compile) {
            count("compile test", self.each(index, &self.compiled, Self::check_assembly));
        } else if !is_shown && let Some(fault) = self.fault(index) {
            count("build", fault);
        }
    }

    /// Why a function does not read or compile, unless one of its own tests has said so.
    fn fault(&self, index: usize) -> Option<Verdict> {
        if let Err(error) = &self.source.file.definitions[index].function {
            let is_tested = self.plan.has(Kind::Optimize) || self.plan.has(Kind::Verifier);
            let is_fault = !is_tested && error.kind() != ErrorKind::Unsupported;
            return self.unreadable(index).filter(|_| is_fault);
        }
        let mut verdict = Verdict::default();
        for batch in &self.compiled {
            if let Some(Err(message)) = &batch.results[index] {
                verdict.fail(&batch.setup, message.clone());
            }
        }
        (!verdict.has_passed()).then_some(verdict)
    }

    fn expected_errors(&self, index: usize) -> Vec<&Comment<'_>> {
        let own = self.comments.iter().skip(self.comments.partition_point(|c| c.function < index));
        own.take_while(|c| c.function == index).filter(|c| c.word == Word::Error).collect()
    }

    fn verifier_test(&self, index: usize, expected: &[&Comment]) -> Verdict {
        let [Comment { line, text, .. }] = expected else {
            return match expected {
                [] => self.unreadable(index).unwrap_or_default(),
                _ => Verdict::failure("a function gives only its first error: expect one in each"),
            };
        };
        let got = match &self.source.file.definitions[index].function {
            Err(e) if e.line() == Some(*line) && e.message().contains(text) => {
                return Verdict::default();
            }
            Err(error) => self.source.blame(error),
            Ok(_) => "no error".to_owned(),
        };
        Verdict::failure(format!("expected `{text}` on line {line}, but got: {got}"))
    }

    /// Judges what a function became in each of `batches`.
    fn each<T>(
        &self,
        index: usize,
        batches: &[Batch<T>],
        judge: fn(&Self, usize, &Setup, &T) -> Result<()>,
    ) -> Verdict {
        if let Some(verdict) = self.unreadable(index) {
            return verdict;
        }
        let mut verdict = self.plan.lack().map(Verdict::skipped).unwrap_or_default();
        for Batch { setup, results, .. } in batches {
            let Some(result) = &results[index] else { continue };
            let made = result.as_ref().map_err(String::clone);
            if let Err(message) = made.and_then(|made| judge(self, index, setup, made)) {
                verdict.fail(setup, message);
            }
        }
        verdict
    }

    fn check_assembly(&self, index: usize, setup: &Setup, code: &Code) -> Result<()> {
        let assembly = listing::assembly(code).map_err(|e| self.source.blame(&e))?;
        // At the level that the file does not ask for, it is enough that it compiles.
        if !self.plan.setups.contains(setup) {
            return Ok(());
        }
        let text = assembly + &listing::frame(setup.target.arch(), code);
        self.check(index, Subject::Assembly, setup.target, &text)
    }

    fn check_ir(&self, index: usize, setup: &Setup, folded: &Function) -> Result<()> {
        read_back(folded)?;
        self.check(index, Subject::Ir, setup.target, &folded.to_string())
    }

    fn check(&self, index: usize, subject: Subject, target: Target, text: &str) -> Result<()> {
        let all = &self.plan.checks;
        let own = all[all.partition_point(|check| check.comment.function < index)..].iter();
        let own = own.take_while(|check| check.comment.function == index);
        let own: Vec<_> = own.filter(|c| c.subject == subject && c.applies_to(target)).collect();
        checks::apply(&own, text)
    }
}
