//! gcc links our objects, and other tools read them.

use crate::support::{llvm, output, tools, trial};
use crate::{LEVELS, Machine, Result, compile};
use eyot::object::Object;
use libtest_mimic::Trial;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

const SYMBOLS: &str = include_str!("symbols.clif");

/// How the object becomes part of a program.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Static,
    Pie,
    Shared,
}

/// A compiler and a way to run what it makes.
pub struct Toolchain {
    pub machine: Machine,
    gcc: PathBuf,
    qemu: PathBuf,
}

impl Toolchain {
    pub fn trial(
        machine: Machine,
        name: &str,
        test: impl FnOnce(Self) -> Result + Send + 'static,
    ) -> Trial {
        Self::trial_with(machine, name, [], |toolchain, []| test(toolchain))
    }

    /// A test that needs `more` tools.
    pub fn trial_with<const N: usize>(
        machine: Machine,
        name: &str,
        more: [tools::Found; N],
        test: impl FnOnce(Self, [PathBuf; N]) -> Result + Send + 'static,
    ) -> Trial {
        let qemu = if tools::is_host(machine.name) {
            tools::on_path(&["env"])
        } else {
            tools::qemu(machine.name)
        };
        let name = format!("{}::{name}", machine.name);
        let others = more.iter().try_for_each(|tool| tool.clone().map(drop));
        trial(name, [others.and(tools::gcc(machine.name)), qemu], move |[gcc, qemu]| {
            test(Self { machine, gcc, qemu }, more.map(tools::Found::unwrap))
        })
    }

    /// Links each object with the C program `main`, and runs it.
    pub fn run(&self, mode: Mode, main: &str, objects: &[Object]) -> Result {
        self.run_each(
            mode,
            main,
            &objects.iter().map(Object::elf).collect::<eyot::Result<Vec<_>>>()?,
        )
    }

    /// As [`run`](Self::run), for the contents of object files.
    pub fn run_each(&self, mode: Mode, main: &str, objects: &[Vec<u8>]) -> Result {
        let folder = self.prepare(mode, main)?;
        objects.chunks(1).try_for_each(|object| self.link_and_run(&folder, mode, "", object))
    }

    /// Links all `objects` into one program and runs it. Gives the file that they went into.
    pub fn run_together(
        &self,
        mode: Mode,
        main: &str,
        flags: &str,
        objects: &[Vec<u8>],
    ) -> Result<Vec<u8>> {
        let folder = self.prepare(mode, main)?;
        self.link_and_run(&folder, mode, flags, objects)?;
        Ok(fs::read(folder.path().join(if mode == Mode::Shared { "libcode.so" } else { "main" }))?)
    }

    fn prepare(&self, mode: Mode, main: &str) -> Result<TempDir> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("main.c"), main)?;
        // Data that stays in the same image as the object.
        fs::write(folder.path().join("near.c"), "long c_neighbour[] = {11, 22};")?;
        self.gcc(&folder, &format!("-D{mode:?} -funwind-tables -c main.c near.c"))?;
        Ok(folder)
    }

    fn link_and_run(
        &self,
        folder: &TempDir,
        mode: Mode,
        flags: &str,
        objects: &[Vec<u8>],
    ) -> Result {
        let mut inputs = format!("{flags} near.o");
        for (index, object) in objects.iter().enumerate() {
            fs::write(folder.path().join(format!("{index}.o")), object)?;
            inputs += &format!(" {index}.o");
        }
        match mode {
            Mode::Static => self.gcc(folder, &format!("-static main.o {inputs} -o main"))?,
            Mode::Pie => self.gcc(folder, &format!("-pie main.o {inputs} -o main"))?,
            Mode::Shared => {
                self.gcc(folder, &format!("-shared {inputs} -o libcode.so"))?;
                self.gcc(
                    folder,
                    &format!("{flags} -pie main.o -L. -lcode -Wl,-rpath,$ORIGIN -o main"),
                )?
            }
        }
        let libraries = format!("/usr/{}-linux-gnu", self.machine.name);
        let mut qemu = Command::new(&self.qemu);
        // The standard cipher for pointer authentication is very slow to emulate.
        qemu.envs((self.machine.name == "aarch64").then_some(("QEMU_CPU", "max,pauth-impdef=on")));
        output(qemu.env("QEMU_LD_PREFIX", libraries).arg(folder.path().join("main"))).map(drop)
    }

    fn gcc(&self, folder: &TempDir, arguments: &str) -> Result {
        let strict = ["-O2", "-fPIC", "-Wl,--fatal-warnings,-z,text"];
        let mut gcc = Command::new(&self.gcc);
        output(gcc.current_dir(folder).args(strict).args(arguments.split_whitespace())).map(drop)
    }
}

pub fn trials(machine: Machine) -> Vec<Trial> {
    let link = |mode| {
        Toolchain::trial(machine, &format!("gcc_links::{mode:?}"), move |toolchain| {
            let last = machine.variants[machine.variants.len() - 1];
            let objects = [
                compile(machine.target("")?, LEVELS[1], SYMBOLS)?,
                compile(machine.target(last)?, LEVELS[0], SYMBOLS)?,
            ];
            toolchain.run(mode, include_str!("symbols.c"), &objects)
        })
    };
    let read = |name: &str, test: fn(Machine, &Path) -> Result| {
        let name = format!("{}::readobj_reads::{name}", machine.name);
        trial(name, [llvm("llvm-readobj")], move |[readobj]| test(machine, &readobj))
    };
    let mut trials = Vec::from([Mode::Static, Mode::Pie, Mode::Shared].map(link));
    trials.extend([read("stack_maps", stack_maps), read("features", features)]);
    trials
}

/// Checks that `expected` occur in order in what llvm-readobj prints.
fn reads(readobj: &Path, object: &Object, option: &str, expected: &[&str]) -> Result {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, object.elf()?)?;
    let text = output(Command::new(readobj).args(option.split(' ')).arg(file.path()))?;
    let mut rest = &text[..];
    for words in expected {
        rest = rest
            .split_once(words)
            .ok_or_else(|| format!("no `{words}` in its place in\n{text}"))?
            .1;
    }
    Ok(())
}

fn stack_maps(machine: Machine, readobj: &Path) -> Result {
    let (second_argument, sp) = if machine.name == "riscv64" { (11, 2) } else { (1, 31) };
    let expected = [
        "StackMap Version: 3",
        "Num Functions: 1",
        "stack size: 16, callsite record count: 3",
        "Num Constants: 1",
        "Num Records: 3",
        "Record ID: 18446744073709551614",
        &format!("#1: Register R#{second_argument}, size: 8"),
        &format!("#2: Indirect [R#{sp} + 16], size: 4"),
        "#3: Constant 4294967289, size: 8",
        "#4: ConstantIndex #0 (4294967297), size: 8",
        &format!("#5: Direct R#{sp} + 0, size: 8"),
        "Record ID: 2",
        "#2: ConstantIndex #0",
        "Record ID: 3",
        "0 locations",
    ];
    reads(readobj, &compile(machine.target("")?, LEVELS[1], SYMBOLS)?, "--stackmap", &expected)
}

fn features(machine: Machine, readobj: &Path) -> Result {
    let object = compile(machine.target(machine.variants[1])?, LEVELS[1], SYMBOLS)?;
    let expected: &[&str] = match machine.name {
        "riscv64" => &["FLOAT_ABI_DOUBLE", "RVC", "16-bytes", "_c2p0_zicond1p0_", "_zbs1p0"],
        _ => &["BTI, PAC"],
    };
    reads(readobj, &object, "--file-header --arch-specific --notes", expected)
}
