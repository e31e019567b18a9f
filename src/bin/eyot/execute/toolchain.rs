//! The C compiler and the emulator for one architecture.

use super::program::{Build, Program};
use super::{extensions, host_runs};
use crate::{Result, tools};
use eyot::{Arch, Target};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use tempfile::TempDir;

pub struct Toolchain {
    arch: Arch,
    /// A folder that holds `driver.o`, made when it is first needed.
    driver: OnceLock<Result<TempDir>>,
    has_zicond: OnceLock<bool>,
}

/// Something that runs programs.
pub enum Machine {
    Host,
    Qemu { path: PathBuf, cpu: String },
}

impl Machine {
    pub(super) fn command(&self, program: &Path) -> Command {
        let Self::Qemu { path, cpu } = self else { return Command::new(program) };
        let mut command = Command::new(path);
        command.args(["-cpu", cpu]).arg(program);
        command
    }
}

impl Toolchain {
    pub fn new(arch: Arch) -> Self {
        Self { arch, driver: OnceLock::new(), has_zicond: OnceLock::new() }
    }

    pub fn arch(&self) -> Arch {
        self.arch
    }

    /// A machine for `target`, or the tool that is missing. An emulated one has as few other
    /// features as can be, so that an instruction from outside the target is caught.
    pub fn machine(&self, target: Target) -> Result<Machine> {
        tools::gcc(&self.arch.to_string())?;
        if host_runs(target) {
            return Ok(Machine::Host);
        }
        let path = absolute(&tools::qemu(&self.arch.to_string())?)?;
        let cpu = match self.arch {
            Arch::Riscv64 => self.riscv_cpu(&path, target)?,
            _ if target.to_string() == "aarch64" => "cortex-a57".to_owned(),
            // The standard cipher for pointer authentication is very slow to emulate.
            _ => "max,pauth-impdef=on".to_owned(),
        };
        Ok(Machine::Qemu { path, cpu })
    }

    /// Compressed instructions stay on, because the C library has them.
    fn riscv_cpu(&self, qemu: &Path, target: Target) -> Result<String> {
        let wanted = extensions(target);
        let has = |name: &str| wanted.contains(&format!("has_{name}"));
        let switches = ["zba", "zbb", "zbc", "zbs"].map(|name| format!(",{name}={}", has(name)));
        let cpu = "rv64".to_owned() + &switches.concat();
        if !has("zicond") {
            return Ok(cpu);
        }
        match self.has_zicond.get_or_init(|| probe(qemu, "rv64,zicond=true")) {
            true => Ok(cpu + ",zicond=true"),
            false => Err("a QEMU with Zicond is not installed".to_owned()),
        }
    }

    /// Links `builds` into one static program.
    pub fn link<'a>(&self, builds: &'a [Build<'a>]) -> Result<Program<'a>> {
        let driver = self.driver.get_or_init(|| self.compile_driver()).as_ref()?;
        let program = Program::new(builds)?;
        let mut gcc = self.gcc(program.folder())?;
        gcc.args(["-static", "-s", "-Wl,--build-id=none", "-o", Program::FILE]);
        succeed(gcc.arg(driver.path().join("driver.o")).args(program.write_objects()?).arg("-lm"))?;
        Ok(program)
    }

    fn compile_driver(&self) -> Result<TempDir> {
        let folder = scratch()?;
        write(&folder.path().join("driver.c"), include_str!("driver.c"))?;
        succeed(self.gcc(folder.path())?.args(["-c", "driver.c"]))?;
        Ok(folder)
    }

    fn gcc(&self, folder: &Path) -> Result<Command> {
        let mut command = Command::new(absolute(&tools::gcc(&self.arch.to_string())?)?);
        command.current_dir(folder);
        Ok(command)
    }
}

/// Whether QEMU knows `cpu`. It checks only once it has opened a program, so it is given itself:
/// it names a property that it lacks before it finds that it cannot run that.
fn probe(qemu: &Path, cpu: &str) -> bool {
    let output = Command::new(qemu).args(["-cpu", cpu]).arg(qemu).stdin(Stdio::null()).output();
    output.is_ok_and(|output| !String::from_utf8_lossy(&output.stderr).contains("Property"))
}

/// Tools start in a scratch folder.
fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path).map_err(|error| format!("cannot find {}: {error}", path.display()))
}

fn succeed(command: &mut Command) -> Result<()> {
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
