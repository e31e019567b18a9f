//! Gives a filetest to `eyot test`, and reads its report.

use libtest_mimic::Failed;
use std::path::PathBuf;
use std::process::Command;

pub struct Runner {
    pub eyot: PathBuf,
}

impl Default for Runner {
    fn default() -> Self {
        Self { eyot: env!("CARGO_BIN_EXE_eyot").into() }
    }
}

/// What `eyot test` said of a file that failed.
pub struct Fault(pub String);

impl Fault {
    /// The first cause without its numbers and names, which stays the same as a program shrinks.
    pub fn kind(&self) -> String {
        let line = self.0.lines().find(|line| line.starts_with("    ")).unwrap_or_default();
        let cause = line.split_once(": ").map_or(line, |(_places, cause)| cause);
        let words = cause.split(", ").next().unwrap_or_default().split(' ');
        let plain = words.filter(|word| word.bytes().all(|byte| byte.is_ascii_lowercase()));
        plain.take(6).collect::<Vec<_>>().join(" ")
    }
}

impl Runner {
    /// Gives no fault only if each run line and launch line of `text` was run, and passed.
    pub fn test(&self, text: &str) -> Result<Option<Fault>, Failed> {
        let file = tempfile::Builder::new().prefix("eyot-").suffix(".clif").tempfile()?;
        std::fs::write(&file, text)?;
        let mut command = Command::new(&self.eyot);
        let output = command.arg("test").arg(file.path()).output();
        let output = output.map_err(|error| format!("{command:?}: {error}"))?;
        let [report, errors] = [&output.stdout, &output.stderr].map(|s| String::from_utf8_lossy(s));
        if !output.status.success() {
            return Ok(Some(Fault(format!("{report}{errors}{}", output.status))));
        }
        let last = report.lines().last().unwrap_or_default();
        let passed = last.strip_suffix(" passed, 0 failed, 0 skipped").and_then(|n| n.parse().ok());
        let lines = text.matches("\n; run:").count() + text.matches("\n; launch:").count();
        if passed < Some(lines) {
            return Err(format!("not every line was run:\n{report}").into());
        }
        Ok(None)
    }

    /// Fails with the report if `text` does.
    pub fn require(&self, text: &str) -> Result<(), Failed> {
        self.test(text)?.map_or(Ok(()), |fault| Err(fault.0.into()))
    }
}
