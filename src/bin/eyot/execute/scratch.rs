//! Files and outside programs in a scratch folder, with errors that name them.

use crate::Result;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use tempfile::TempDir;

/// Tools start in a scratch folder.
pub(super) fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path).map_err(|error| format!("cannot find {}: {error}", path.display()))
}

pub(super) fn succeed(command: &mut Command) -> Result<()> {
    let name = command.get_program().display().to_string();
    match command.stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => Ok(()),
        Ok(output) => {
            Err(format!("{name} failed\n{}", String::from_utf8_lossy(&output.stderr).trim_end()))
        }
        Err(error) => Err(format!("cannot start {name}: {error}")),
    }
}

pub(super) fn scratch() -> Result<TempDir> {
    TempDir::with_prefix("eyot-").map_err(|error| format!("cannot make a folder: {error}"))
}

pub(super) fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    std::fs::write(path, bytes).map_err(|error| format!("cannot write {}: {error}", path.display()))
}
