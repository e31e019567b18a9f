//! `eyot test`. `docs/testing.md` describes the files that it reads.

mod batch;
mod checks;
mod comments;
mod coverage;
mod driver;
mod expectation;
mod file;
mod functions;
mod launches;
mod plan;
mod progress;
mod report;
mod runs;
mod search;

pub use plan::is_kind;

use crate::args::Test;
use crate::execute::Toolchain;
use crate::{Result, output};
use coverage::Coverage;
use eyot::{Arch, Rule, Target};
use progress::Progress;
use rayon::prelude::*;
use report::Report;
use search::search;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::mpsc;

/// What the tests of all files share.
struct Suite<'a> {
    args: &'a Test,
    /// The one architecture to test.
    only: Option<Arch>,
    toolchains: [Toolchain; 3],
}

impl Suite<'_> {
    fn covers(&self, arch: Arch) -> bool {
        self.only.is_none_or(|only| only == arch)
    }

    /// Every rule but those in the folders of architectures that are left out.
    fn rules(&self) -> Vec<&'static Rule> {
        let is_left_out = |folder| Target::new(folder).is_ok_and(|it| !self.covers(it.arch()));
        Rule::all().iter().filter(|rule| !rule.file.split('/').any(is_left_out)).collect()
    }

    fn print(&self, report: &Report) -> Result<()> {
        match self.args.json {
            true => output::print(format!("{}\n", report.json())),
            false => output::print(&report.text),
        }
    }
}

pub fn main(args: &Test) -> Result<ExitCode> {
    let target = args.target.as_deref().map(Target::new).transpose();
    let only = target.map_err(|error| error.to_string())?.map(Target::arch);
    let toolchains = [Arch::Riscv64, Arch::Aarch64, Arch::X86_64].map(Toolchain::new);
    let suite = Suite { args, only, toolchains };
    let (mut total, coverage) = test_all(&suite, &find_files(&args.paths)?)?;
    if args.coverage {
        for report in coverage.judge(&suite.rules()) {
            suite.print(&report)?;
            total.absorb(report);
        }
    }
    if !args.json {
        output::print(total.summary())?;
    }
    Ok(if total.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn find_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        let cannot_read = |error| format!("cannot read {}: {error}", path.display());
        if path == "-" || !path.metadata().map_err(cannot_read)?.is_dir() {
            files.push(path.clone());
            continue;
        }
        let found = search(path).map_err(cannot_read)?;
        if found.is_empty() {
            return Err(format!("{} holds no .clif or .ll file", path.display()));
        }
        files.extend(found);
    }
    Ok(files)
}

/// Tests files in parallel, and prints each one's report as soon as those before it are printed.
fn test_all(suite: &Suite, files: &[PathBuf]) -> Result<(Report, Coverage)> {
    let (sender, receiver) = mpsc::channel();
    std::thread::scope(move |scope| {
        scope.spawn(move || {
            let files = files.iter().enumerate().par_bridge();
            files.try_for_each(|(i, path)| sender.send((i, file::test(suite, path))).ok())
        });
        let (mut total, mut coverage) = (Report::default(), Coverage::default());
        let (mut waiting, mut next) = (BTreeMap::new(), 0);
        let (progress, mut failed) = (Progress::new(files.len()), 0);
        loop {
            progress.show(next + waiting.len(), failed);
            let (index, (report, rules)): (_, (Report, _)) =
                match receiver.recv_timeout(progress::TICK) {
                    Ok(ended) => ended,
                    Err(mpsc::RecvTimeoutError::Timeout) => continue,
                    Err(mpsc::RecvTimeoutError::Disconnected) => return Ok((total, coverage)),
                };
            failed += report.failed;
            waiting.insert(index, (report, rules));
            while let Some((report, rules)) = waiting.remove(&next) {
                progress.hide();
                suite.print(&report)?;
                total.absorb(report);
                coverage.absorb(rules);
                next += 1;
            }
        }
    })
}
