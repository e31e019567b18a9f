//! One test for each file under `filetests/`, judged by `eyot test`.

mod support;

use libtest_mimic::{Arguments, Completion, Failed, Trial};
use std::path::{Path, PathBuf};
use std::process::Command;

fn main() -> std::io::Result<()> {
    let mut files = Vec::new();
    search(Path::new("filetests"), &mut files)?;
    assert!(!files.is_empty(), "there are no filetests");
    files.sort();
    let trial =
        |file: PathBuf| Trial::ignorable_test(file.display().to_string(), move || test(&file));
    libtest_mimic::run(&Arguments::from_args(), files.into_iter().map(trial).collect()).exit()
}

fn search(folder: &Path, files: &mut Vec<PathBuf>) -> std::io::Result<()> {
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.is_dir() {
            search(&path, files)?;
        } else if path.extension().is_some_and(|e| e == "clif" || e == "ll") {
            files.push(path);
        }
    }
    Ok(())
}

/// Only a missing tool excuses a skip: our own tests use nothing that eyot lacks.
fn test(file: &Path) -> Result<Completion, Failed> {
    let mut eyot = Command::new(env!("CARGO_BIN_EXE_eyot"));
    let report = support::output(eyot.args(["test", "--verbose"]).arg(file))?;
    let skips = report.lines().filter_map(|line| line.strip_prefix("skipped ")?.split_once(": "));
    let reasons: Vec<_> = skips.map(|(_, reason)| reason).collect();
    if !reasons.iter().all(|reason| reason.ends_with("is not installed")) {
        Err(report.into())
    } else if reasons.is_empty() {
        Ok(Completion::Completed)
    } else {
        support::missing(&reasons.join(", "))
    }
}
