//! GPU kernels: the emulator against LLVM's code, and then our code and code objects against both.

mod bench;
mod code_object;
mod command;
#[path = "../support/kernels/mod.rs"]
mod generated;
mod graphs;
mod hip;
mod kernels;
mod llc;
mod operations;
mod random;
mod rejections;
#[path = "../support/mod.rs"]
mod support;
mod table;

use eyot::ir::Module;
use eyot::object::Object;
use eyot::{Context, OptLevel, Options, Target};
use libtest_mimic::{Arguments, Failed, Trial};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

type Result<T = ()> = std::result::Result<T, Failed>;

const TRIPLE: &str = "amdgcn-amd-amdhsa";
const LEVELS: [OptLevel; 2] = [OptLevel::Quick, OptLevel::Speed];

fn compile(module: &Module, level: OptLevel) -> eyot::Result<Object> {
    let mut options = Options::default();
    (options.opt_level, options.check_allocation) = (level, true);
    Object::from_module(module, &mut Context::new(Target::new(TRIPLE)?, options))
}

/// A test that is given `llc` or `llvm-mc`, and `ld.lld`.
fn with_llvm(name: &str, tool: &str, test: impl FnOnce(&Llvm) -> Result + Send + 'static) -> Trial {
    let triple = format!("-{}triple={TRIPLE}", if tool == "llc" { "m" } else { "" });
    let tools = [tool, "ld.lld"].map(support::llvm);
    support::trial(name, tools, move |[tool, linker]| test(&Llvm { tool, triple, linker }))
}

struct Llvm {
    tool: PathBuf,
    triple: String,
    linker: PathBuf,
}

impl Llvm {
    /// The code object that LLVM makes of `text`.
    fn build(&self, text: &str) -> Result<Vec<u8>> {
        let folder = tempfile::tempdir()?;
        let [source, object, linked] = ["in", "out.o", "out"].map(|name| folder.path().join(name));
        fs::write(&source, text)?;
        let flags = [&self.triple, "-mcpu=gfx942", "-filetype=obj", "-o"];
        support::output(Command::new(&self.tool).args(flags).arg(&object).arg(source))?;
        support::output(
            Command::new(&self.linker).args(["-shared", "-o"]).arg(&linked).arg(object),
        )?;
        Ok(fs::read(linked)?)
    }
}

/// The filetests that hold the fold's cases and the whole kernels.
fn cases() -> Vec<PathBuf> {
    let kernels = Path::new("filetests/amdgpu/kernels").read_dir().expect("the folder is there");
    let mut files: Vec<_> = kernels.flatten().map(|entry| entry.path()).collect();
    files.sort();
    files.push("filetests/amdgpu/folds.ll".into());
    files
}

fn ensure(holds: bool, message: impl std::fmt::Display) -> Result {
    if holds { Ok(()) } else { Err(message.into()) }
}

fn main() -> ExitCode {
    let groups = [
        llc::trials,
        rejections::trials,
        table::trials,
        operations::trials,
        code_object::trials,
        command::trials,
        random::trials,
        graphs::trials,
        hip::trials,
        kernels::trials,
    ];
    let trials = groups.into_iter().flat_map(|trials| trials()).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
