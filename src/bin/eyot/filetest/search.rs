//! Finds the filetests in a folder. The tests share this file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The tests under `root`. Links to folders are not followed, since they may form a loop.
pub fn search(root: &Path) -> std::io::Result<BTreeSet<PathBuf>> {
    let (mut files, mut folders) = (BTreeSet::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir()? {
            let entry = entry?;
            let path = entry.path();
            if entry.file_type()?.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|e| e == "clif" || e == "ll") {
                files.insert(path);
            }
        }
    }
    Ok(files)
}
