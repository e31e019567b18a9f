//! A user's C program, linked with compiled code and run for its exit status.

use super::Machine;
use super::scratch::{absolute, scratch, succeed, write};
use super::toolchain::{Toolchain, libraries};
use crate::{Result, tools};
use object::{Object, ObjectSymbol};
use std::error::Error;
use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use tempfile::TempDir;

pub struct MainProgram<'a> {
    toolchain: &'a Toolchain,
    /// Holds `main.o`.
    folder: TempDir,
    imports: Vec<String>,
    /// The object that `program` is linked with.
    linked: Vec<u8>,
    has_sme: bool,
}

impl Toolchain {
    /// Compiles the C file `main`. For a target with SME, it may use that too.
    pub fn driver(&self, main: &Path, has_sme: bool) -> Result<MainProgram<'_>> {
        let folder = scratch()?;
        let mut compiler = self.gcc(folder.path())?;
        if has_sme {
            compiler = Command::new(absolute(&tools::sme_clang()?)?);
            compiler.current_dir(folder.path());
            compiler.args(["--target=aarch64-linux-gnu", "-march=armv8-a+sme2"]);
        }
        succeed(compiler.args(["-O1", "-w", "-c", "-o", "main.o"]).arg(absolute(main)?))?;
        let imports = undefined_symbols(&folder.path().join("main.o"))
            .map_err(|error| format!("cannot read the object of {}: {error}", main.display()))?;
        Ok(MainProgram { toolchain: self, folder, imports, linked: Vec::new(), has_sme })
    }
}

impl MainProgram<'_> {
    /// The names that the C code uses and does not define.
    pub fn imports(&self) -> impl Iterator<Item = &str> {
        self.imports.iter().map(String::as_str)
    }

    /// Fails unless the program, with `object`, exits with 0.
    pub fn run(&mut self, object: Vec<u8>, machine: &Machine, seconds: u16) -> Result<()> {
        let folder = self.folder.path();
        if self.linked != object {
            self.linked.clear();
            write(&folder.join("code.o"), &object)?;
            let flags = "-static -s -Wl,--build-id=none -o program main.o code.o -pthread";
            succeed(
                self.toolchain.gcc(folder)?.args(flags.split(' ')).args(libraries(self.has_sme)?),
            )?;
            self.linked = object;
        }
        let (mut command, log) = (machine.command(&folder.join("program")), folder.join("log"));
        // The limit is meant for processor time, and the machine may be busy.
        let limit = Duration::from_secs(20 * u64::from(seconds));
        let ending = match wait(command.current_dir(folder), &log, limit) {
            Ok(Some(status)) if status.success() => return Ok(()),
            Ok(Some(status)) => format!("the driver failed ({status})"),
            Ok(None) => "the driver ran out of time".to_owned(),
            Err(error) => format!("cannot run {}: {error}", command.get_program().display()),
        };
        let said = std::fs::read(log).unwrap_or_default();
        let said = String::from_utf8_lossy(&said);
        Err(said.lines().take(40).fold(ending, |message, line| format!("{message}\n  | {line}")))
    }
}

fn undefined_symbols(path: &Path) -> std::result::Result<Vec<String>, Box<dyn Error>> {
    let bytes = std::fs::read(path)?;
    let object = object::File::parse(&*bytes)?;
    let undefined = object.symbols().filter(ObjectSymbol::is_undefined);
    undefined.map(|symbol| Ok(symbol.name()?.to_owned())).collect()
}

/// Gives nothing if the command had to be stopped.
fn wait(command: &mut Command, log: &Path, limit: Duration) -> io::Result<Option<ExitStatus>> {
    let (log, began) = (File::create(log)?, Instant::now());
    let mut child = command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).spawn()?;
    while began.elapsed() < limit {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    child.kill()?;
    child.wait().map(|_| None)
}
