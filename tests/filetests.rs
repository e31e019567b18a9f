//! One test for each file under `filetests/`, and two of the rules that they cover.
//!
//! A single `eyot test --json` judges them all, and each test waits for its own line of that.

#[path = "../src/bin/eyot/filetest/search.rs"]
mod search;
mod support;

use libtest_mimic::{Arguments, Completion, Failed, Trial};
use serde_json::Value;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex};

/// The names under which `--coverage` reports.
const COVERAGE: [&str; 2] = ["every rule fires", "every rule is executed"];

/// The command, which starts when a report is first wanted, and the reports that it has given.
struct Runner {
    command: Command,
    started: Option<(Child, BufReader<ChildStdout>)>,
    reports: Vec<Value>,
}

impl Runner {
    fn report(&mut self, name: &str) -> Result<Value, Failed> {
        loop {
            if let Some(report) = self.reports.iter().find(|report| report["name"] == name) {
                return Ok(report.clone());
            }
            let line = self.next_line()?;
            self.reports.push(serde_json::from_str(&line)?);
        }
    }

    fn next_line(&mut self) -> Result<String, Failed> {
        let (child, output) = match &mut self.started {
            Some(started) => started,
            None => {
                let mut child =
                    self.command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
                let output = child.stdout.take().ok_or("eyot has no output")?;
                // Through a pipe it shows no progress, which would garble the list of tests.
                let mut errors = child.stderr.take().ok_or("eyot has no output")?;
                std::thread::spawn(move || std::io::copy(&mut errors, &mut std::io::stderr()));
                self.started.insert((child, BufReader::new(output)))
            }
        };
        let mut line = String::new();
        match output.read_line(&mut line)? {
            0 => Err(format!("eyot test ended before this test ({})", child.wait()?).into()),
            _ => Ok(line),
        }
    }
}

fn main() -> std::io::Result<()> {
    let arguments = Arguments::from_args();
    let command = Command::new(env!("CARGO_BIN_EXE_eyot"));
    let runner = Arc::new(Mutex::new(Runner { command, started: None, reports: Vec::new() }));

    let files = search::search(Path::new("filetests"))?;
    assert!(!files.is_empty(), "there are no filetests");
    let file_trials = files.iter().map(|file| {
        let (name, runner) = (file.display().to_string(), runner.clone());
        Trial::ignorable_test(name.clone(), move || judge_file(&runner.lock()?.report(&name)?))
    });
    let coverage_trials = COVERAGE.map(|name| {
        let runner = runner.clone();
        Trial::ignorable_test(name.replace(' ', "_"), move || {
            judge_coverage(&mut *runner.lock()?, name)
        })
    });
    let mut trials: Vec<_> = file_trials.collect();

    // Coverage needs every file, whichever of them are wanted as tests.
    let is_wanted = |trial: &Trial| !arguments.is_filtered_out(trial);
    let wants_coverage = coverage_trials.iter().any(is_wanted);
    let needed = trials.iter().filter(|trial| wants_coverage || is_wanted(trial));
    if let Ok(Runner { command, .. }) = runner.lock().as_deref_mut() {
        command.args(["test", "--json", "--verbose"]).args(wants_coverage.then_some("--coverage"));
        command.args(needed.map(Trial::name));
        command.envs(arguments.test_threads.map(|count| ("RAYON_NUM_THREADS", count.to_string())));
    }
    trials.extend(coverage_trials);
    libtest_mimic::run(&arguments, trials).exit()
}

/// Only a missing tool excuses a skip: our own tests use nothing that eyot lacks.
fn judge_file(report: &Value) -> Result<Completion, Failed> {
    let reasons = skips(report);
    if report["failed"] != 0 || !reasons.iter().all(|reason| reason.ends_with("is not installed")) {
        Err(failure(report))
    } else if reasons.is_empty() {
        Ok(Completion::Completed)
    } else {
        support::missing(&reasons.join(", "))
    }
}

fn judge_coverage(runner: &mut Runner, name: &str) -> Result<Completion, Failed> {
    let report = runner.report(name)?;
    if report["failed"] == 0 {
        Ok(Completion::Completed)
    } else if runner.reports.iter().any(|report| !skips(report).is_empty()) {
        support::missing("some files were skipped")
    } else {
        Err(failure(&report))
    }
}

/// The reasons for which tests were skipped.
fn skips(report: &Value) -> Vec<&str> {
    let reasons = report["skipped"].as_object().expect("a report lists its skips");
    reasons.keys().map(String::as_str).collect()
}

fn failure(report: &Value) -> Failed {
    report["text"].as_str().unwrap_or_default().into()
}
