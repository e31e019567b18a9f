//! Run lines: each is one test, wherever it runs.

use super::batch::{Batch, read_back};
use super::comments::{Comment, Word};
use super::expectation::Expectation;
use super::file::FileTest;
use super::plan::Kind;
use super::report::{Report, Verdict};
use crate::call::{self, Call};
use crate::execute::{Build, Machine, Toolchain};
use crate::{Result, tools};
use eyot::ir::Function;
use eyot::{Code, Interpreter, Outcome};
use std::collections::{BTreeSet, HashSet};

/// A run line whose functions can all be read.
struct Run<'a> {
    comment: &'a Comment<'a>,
    call: Call,
    expectation: Expectation,
    /// The definitions that it may reach.
    needs: Vec<usize>,
    verdict: Verdict,
    /// For `print`: each different outcome.
    printed: Vec<Outcome>,
}

impl Run<'_> {
    /// Says whether the outcome is known to be right.
    fn judge(&mut self, place: impl ToString, outcome: Result<Outcome>) -> bool {
        match outcome {
            Err(message) => self.verdict.fail(place, message),
            Ok(outcome) if !self.expectation.accepts(&outcome) => {
                self.verdict.fail(place, call::describe(&outcome));
            }
            Ok(outcome) if self.comment.word == Word::Print && !self.printed.contains(&outcome) => {
                self.printed.push(outcome);
            }
            Ok(_) => return self.expectation.is_exact(),
        }
        false
    }

    /// The first error among the functions that it needs.
    fn obstacle<T>(&self, results: &[Option<Result<T>>]) -> Option<String> {
        self.needs.iter().find_map(|&index| results[index].as_ref()?.as_ref().err().cloned())
    }
}

/// One batch of machine code, and something to run it on.
type Place<'a> = (&'a Batch<Code>, Machine);

impl<'a> FileTest<'a> {
    /// Counts each run line, and gives the definitions whose faults those lines would show.
    pub fn run_lines(&self, report: &mut Report) -> HashSet<usize> {
        let (mut runs, mut verdicts, mut shown) = (Vec::new(), Vec::new(), HashSet::new());
        for comment in self.comments.iter().filter(|comment| comment.is_call()) {
            match self.read_run(comment, &mut shown) {
                Ok(run) => runs.push(run),
                Err(verdict) => verdicts.push((comment, verdict, Vec::new())),
            }
        }
        for run in &mut runs {
            if let Some(needs) = self.needs_if_misnamed(run) {
                let Comment { line, function, .. } = *run.comment;
                let (file, name) = (&self.source.name, self.function(function).name());
                report.text += &format!("{file}:{line}: the name is a slip: calling {name}\n");
                shown.extend(&needs);
                (run.call.function, run.needs) = (function, needs);
            }
        }
        if !runs.is_empty() {
            self.run_everywhere(&mut runs);
        }
        verdicts.extend(runs.into_iter().map(|run| (run.comment, run.verdict, run.printed)));
        verdicts.sort_by_key(|(comment, ..)| comment.line);
        for (Comment { line, whole, word, .. }, verdict, printed) in verdicts {
            for outcome in printed.iter().map(call::describe) {
                report.text += &format!("{}:{line}: {whole} {outcome}\n", self.source.name);
            }
            if *word == Word::Run || !verdict.has_passed() {
                self.count(report, *line, whole, verdict);
            }
        }
        shown
    }

    /// Gives the verdict instead if the line cannot be run.
    fn read_run(
        &self,
        comment: &'a Comment,
        shown: &mut HashSet<usize>,
    ) -> std::result::Result<Run<'a>, Verdict> {
        let text = crate::source::split_comment(comment.text).0.trim();
        let (function, args, rest) = if comment.text.is_empty() {
            (comment.function, "", None)
        } else {
            let (name, args, rest) = call::split(text).map_err(Verdict::failure)?;
            let function = match call::find(self.source, name) {
                Ok(named) => named,
                // Cranelift ignores the name here, so some of its tests have it wrong.
                Err(_) if !self.goes_by_name() => comment.function,
                Err(why) => {
                    return Err(self.unreadable(comment.function).unwrap_or(Verdict::failure(why)));
                }
            };
            (function, args, Some(rest))
        };
        let needs = self.source.reachable(function);
        if let Some((index, verdict)) = needs.iter().find_map(|&i| Some((i, self.unreadable(i)?))) {
            shown.insert(index);
            return Err(verdict);
        }
        let signature = self.function(function).signature();
        let args = call::arguments(args, signature).map_err(Verdict::failure)?;
        let expectation =
            Expectation::read(comment.word, rest, signature).map_err(Verdict::failure)?;
        shown.extend(&needs);
        let (call, verdict) = (Call { function, args }, Verdict::default());
        Ok(Run { comment, call, expectation, needs, verdict, printed: Vec::new() })
    }

    /// Cranelift's `test run` calls the function that a line follows, whatever the line names. So
    /// in files that it runs in no other way, a wrong name goes unseen. We take the name for a
    /// slip only on the interpreter's word, so that wrong machine code cannot pass by this.
    fn needs_if_misnamed(&self, run: &Run) -> Option<Vec<usize>> {
        let (named, above) = (run.call.function, run.comment.function);
        if named == above || self.goes_by_name() || self.unreadable(above).is_some() {
            return None;
        }
        let holds = |root: usize| {
            let needs = self.source.reachable(root).into_iter();
            let definitions = needs.map(|i| self.source.file.definitions[i].function.clone().ok());
            let functions: Vec<_> = definitions.collect::<Option<_>>()?;
            let outcome = Interpreter::new(&functions).call(functions[0].name(), &run.call.args);
            Some(run.expectation.accepts(&outcome.ok()?))
        };
        let alike = self.function(named).signature() == self.function(above).signature();
        (alike && !holds(named)? && holds(above)?).then(|| self.source.reachable(above))
    }

    fn goes_by_name(&self) -> bool {
        self.source.is_llvm || self.plan.has(Kind::Interpret) || self.plan.has(Kind::Optimize)
    }

    fn function(&self, index: usize) -> &'a Function {
        let function = self.source.file.definitions[index].function.as_ref();
        function.expect("a run line needs only functions that were read")
    }

    fn run_everywhere(&self, runs: &mut [Run]) {
        let plan = &self.plan;
        if plan.has(Kind::Interpret) {
            let definitions = self.source.file.definitions.iter();
            let functions: Vec<_> = definitions.map(|d| d.function.clone().ok().map(Ok)).collect();
            self.interpret(runs, "interpreter", functions);
        }
        for batch in &self.folded {
            let reread = |folded: &Result<Function>| read_back(folded.as_ref()?);
            let functions = batch.results.iter().map(|it| it.as_ref().map(reread)).collect();
            let place = format!("interpreter after folding for {}", batch.setup);
            for index in self.interpret(runs, &place, functions) {
                batch.note_checked(index);
            }
        }
        if plan.has(Kind::Run) {
            for toolchain in &self.suite.toolchains {
                self.execute(runs, toolchain);
            }
        }
        if let Some(reason) = plan.lack_for_runs() {
            runs.iter_mut().for_each(|run| run.verdict.skip(reason));
        }
    }

    /// Gives the definitions whose outcomes are known to be right.
    fn interpret(
        &self,
        runs: &mut [Run],
        place: &str,
        functions: Vec<Option<Result<Function>>>,
    ) -> Vec<usize> {
        let obstacles: Vec<_> = runs.iter().map(|run| run.obstacle(&functions)).collect();
        let functions: Vec<_> = functions.into_iter().flatten().flatten().collect();
        let mut interpreter = Interpreter::new(&functions).with_data(&self.source.file.module);
        let mut checked = Vec::new();
        for (run, obstacle) in runs.iter_mut().zip(obstacles) {
            let name = self.function(run.call.function).name();
            let mut call =
                || interpreter.as_mut().map_err(|e| e.clone())?.call(name, &run.call.args);
            let outcome = obstacle.map_or_else(|| call().map_err(|e| self.source.blame(&e)), Err);
            if run.judge(place, outcome) {
                checked.push(run.call.function);
            }
        }
        checked
    }

    /// Runs the machine code of one architecture.
    fn execute(&self, runs: &mut [Run], toolchain: &Toolchain) {
        let mut places = Vec::new();
        for batch in self.compiled_for(toolchain.arch()) {
            let machine = toolchain.machine(&batch.setup);
            for run in runs.iter_mut() {
                match (run.obstacle(&batch.results), &machine) {
                    (Some(message), _) => run.verdict.fail(&batch.setup, message),
                    (_, Err(why)) if tools::are_required() => {
                        run.verdict.fail(&batch.setup, why.clone())
                    }
                    (_, Err(why)) => run.verdict.skip(why),
                    _ => {}
                }
            }
            places.extend(machine.map(|machine| (batch, machine)));
        }
        let mut runs: Vec<_> = runs.iter_mut().collect();
        if self.link_and_call(&mut runs, toolchain, &places, true).is_ok() {
            return;
        }
        // An undefined symbol fails only the lines that need it.
        runs.sort_by_key(|run| run.call.function);
        for runs in runs.chunk_by_mut(|a, b| a.call.function == b.call.function) {
            if let Err(message) = self.link_and_call(runs, toolchain, &places, false) {
                runs.iter_mut().for_each(|run| run.verdict.fail(toolchain.arch(), message.clone()));
            }
        }
    }

    /// With `whole`, links even functions that no run calls: one may be named as a symbol.
    fn link_and_call(
        &self,
        runs: &mut [&mut Run],
        toolchain: &Toolchain,
        places: &[Place],
        whole: bool,
    ) -> Result<()> {
        let wanted: BTreeSet<usize> = match whole {
            true => (0..self.source.file.definitions.len()).collect(),
            false => runs.iter().flat_map(|run| &run.needs).copied().collect(),
        };
        let (mut builds, mut contents) = (Vec::new(), Vec::new());
        for (batch @ Batch { setup, results, .. }, machine) in places {
            let code = |index| batch.product(index);
            let is_whole = |&i: &usize| self.source.reachable(i).iter().all(|&i| code(i).is_some());
            let all_compiled = results.iter().all(|code| matches!(code, Some(Ok(_))));
            let indices: Vec<_> =
                wanted.iter().copied().filter(|i| all_compiled || is_whole(i)).collect();
            let functions = indices.iter().filter_map(|&i| Some((self.function(i), code(i)?)));
            if runs.iter().any(|run| indices.binary_search(&run.call.function).is_ok()) {
                let module = &self.source.file.module;
                builds.push(Build { setup, machine, module, functions: functions.collect() });
                contents.push((batch, indices));
            }
        }
        if builds.is_empty() {
            return Ok(());
        }
        let program = toolchain.link(&builds)?;
        for (index, (batch, indices)) in contents.iter().enumerate() {
            let linked = runs.iter_mut().filter_map(|run| {
                let function = indices.binary_search(&run.call.function).ok()?;
                Some((Call { function, args: run.call.args.clone() }, run))
            });
            let (calls, runs): (Vec<_>, Vec<_>) = linked.unzip();
            let outcomes = program.call_all(index, &calls, self.suite.args.timeout.get());
            for (run, outcome) in runs.into_iter().zip(outcomes) {
                if run.judge(&batch.setup, outcome) {
                    batch.note_checked(run.call.function);
                }
            }
        }
        Ok(())
    }
}
