//! Writes to the standard streams and to files.

use crate::Result;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// Writes to standard output. A reader that has gone, as `head` does, is no error.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write to standard output: {error}"))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error, which leaves nowhere to report a failure.
pub fn note(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Gives `path` the contents `bytes`, or leaves it as it was.
pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes).map_err(|error| format!("cannot write {}: {error}", path.display()))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // Renaming would replace a device or pipe, or pull a file from under an open descriptor.
    let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd"].map(|p| path.starts_with(p));
    if is_descriptor.contains(&true) || existing.as_ref().is_some_and(|file| !file.is_file()) {
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let create = |path: &Path| fs::File::create_new(path);
    let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
    file.as_file_mut().write_all(bytes)?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.persist(path)?;
    Ok(())
}
