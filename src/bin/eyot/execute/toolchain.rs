//! The C compiler for one architecture, which links compiled functions with a driver.

use super::program::{Build, Program};
use super::scratch::{absolute, scratch, succeed, write};
use crate::{Result, tools};
use eyot::Arch;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, OnceLock};
use tempfile::TempDir;

pub struct Toolchain {
    arch: Arch,
    /// A folder that holds `driver.o`, made when it is first needed.
    driver: OnceLock<Result<TempDir>>,
    /// Whether QEMU knows each processor that it has been asked about.
    pub(super) known: Mutex<HashMap<String, bool>>,
}

impl Toolchain {
    pub fn new(arch: Arch) -> Self {
        Self { arch, driver: OnceLock::new(), known: Mutex::default() }
    }

    pub fn arch(&self) -> Arch {
        self.arch
    }

    /// Links `builds` into one static program.
    pub fn link<'a>(&self, builds: &'a [Build<'a>]) -> Result<Program<'a>> {
        let driver = self.driver.get_or_init(|| self.compile_driver()).as_ref()?;
        let program = Program::new(builds)?;
        let has_sme = builds.iter().any(|build| build.setup.streaming_length().is_some());
        let mut gcc = self.gcc(program.folder())?;
        gcc.args(["-static", "-s", "-Wl,--build-id=none", "-o", Program::FILE]);
        succeed(
            gcc.arg(driver.path().join("driver.o"))
                .args(program.write_objects()?)
                .args(libraries(has_sme)?),
        )?;
        Ok(program)
    }

    fn compile_driver(&self) -> Result<TempDir> {
        let folder = scratch()?;
        write(
            &folder.path().join("driver.c"),
            [include_str!("driver.c"), include_str!("throw.c")].concat(),
        )?;
        succeed(self.gcc(folder.path())?.args(["-c", "-funwind-tables", "driver.c"]))?;
        Ok(folder)
    }

    pub(super) fn gcc(&self, folder: &Path) -> Result<Command> {
        let mut command = Command::new(absolute(&tools::gcc(&self.arch.to_string())?)?);
        command.current_dir(folder);
        Ok(command)
    }
}

/// What a program is linked with, after its objects.
pub(super) fn libraries(has_sme: bool) -> Result<Vec<PathBuf>> {
    let mut libraries = vec!["-lm".into()];
    if has_sme {
        let folder = absolute(&tools::sme_libgcc()?)?;
        libraries.extend(["libgcc_eh.a", "libgcc.a"].map(|name| folder.join(name)));
    }
    Ok(libraries)
}
