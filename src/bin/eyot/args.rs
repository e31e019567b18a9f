//! The command line. The comments here are its help.

use clap::{Args, Parser, ValueEnum};
use std::num::{NonZeroU16, NonZeroUsize};
use std::path::PathBuf;

/// Compiles LLVM IR and CLIF for x86-64, AArch64, RISC-V and AMD's gfx942
#[derive(Parser)]
#[command(name = "eyot", version)]
pub enum Command {
    /// Compile a file to an object, assembly or folded IR
    Compile(Compile),
    /// Call one function of a file, and print its results
    Run(Run),
    /// Run filetests
    Test(Test),
    /// Show the rules that fire, why folds do not, and the code before and after
    Explain(Explain),
}

#[derive(Args)]
pub struct Input {
    /// A .ll or .clif file, or - for standard input
    pub file: PathBuf,
    /// x86_64, aarch64, riscv64 or amdgcn, alone or in a triple [default: the file's, then the host's]
    #[arg(long, value_name = "TRIPLE")]
    pub target: Option<String>,
    /// Add a processor's features, by LLVM's name for it
    #[arg(long, value_name = "NAME")]
    pub cpu: Option<String>,
    /// Turn features on or off, by LLVM's names
    #[arg(long, value_name = "+a,-b", allow_hyphen_values = true)]
    pub features: Vec<String>,
    /// How hard to work on the code [default: the file's opt_level, then 2]
    #[arg(short = 'O', value_name = "LEVEL", overrides_with = "level")]
    pub level: Option<Level>,
    /// Turn a fold off
    #[arg(long, value_name = "NAME")]
    pub no_fold: Vec<String>,
    /// Inline small functions of CLIF, as those of LLVM IR are
    #[arg(long)]
    pub inline: bool,
    /// Build every constant with instructions
    #[arg(long)]
    pub no_constant_pools: bool,
    /// Check each register allocation, which is slow
    #[arg(long)]
    pub check_allocation: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Level {
    #[value(name = "0")]
    Quick,
    #[value(name = "2")]
    Speed,
}

#[derive(Args)]
pub struct Compile {
    #[command(flatten)]
    pub input: Input,
    /// Write to this file, and only if all goes well
    #[arg(short, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// What to write [default: obj with -o, else asm]
    #[arg(long, value_name = "KIND")]
    pub emit: Option<Emit>,
    /// Leave a function out
    #[arg(long, value_name = "NAME")]
    pub skip_function: Vec<String>,
    /// Compile on this many threads; the output is the same
    #[arg(long, value_name = "N", default_value = "1")]
    pub jobs: NonZeroUsize,
    /// Print times, sizes and counts as JSON, in place of the default assembly
    #[arg(long)]
    pub stats: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Emit {
    /// A position-independent ELF object
    Obj,
    /// Assembly that LLVM's assembler accepts
    Asm,
    /// The machine code as capstone reads it
    Disasm,
    /// The IR after folding
    Ir,
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub input: Input,
    /// The function and its arguments; for a kernel, NAME<groups=2 size=64>(f32[128] = i, 7)
    #[arg(long, value_name = "NAME(1, 2)")]
    pub call: String,
}

#[derive(Args)]
pub struct Explain {
    #[command(flatten)]
    pub input: Input,
    /// Explain only this function
    #[arg(long, value_name = "NAME")]
    pub function: Vec<String>,
    /// Write one page for a browser, with the source, IR, rules and code side by side
    #[arg(long, value_name = "OUT")]
    pub html: Option<PathBuf>,
}

#[derive(Args)]
pub struct Test {
    /// Files, or folders to search
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Test only this architecture, and leave out files that do not name it
    #[arg(long, value_name = "TRIPLE")]
    pub target: Option<String>,
    /// Emulate vector registers of at least this many bits, where a target has them
    #[arg(long, value_name = "BITS", default_value = "128", value_parser = vector_length)]
    pub vlen: u32,
    /// Only launch kernels, and take their code from this code object
    #[arg(long, value_name = "FILE")]
    pub code_object: Option<PathBuf>,
    /// List the rules that never fire or whose result is never executed, and fail if there is one
    #[arg(long)]
    pub coverage: bool,
    /// Print each file's counts and failures as a line of JSON
    #[arg(long)]
    pub json: bool,
    /// Processor time for each call of machine code
    #[arg(long, value_name = "SECONDS", default_value = "5")]
    pub timeout: NonZeroU16,
    /// Name each skipped test
    #[arg(short, long)]
    pub verbose: bool,
}

fn vector_length(text: &str) -> Result<u32, &'static str> {
    let bits = text.parse().ok().filter(|bits: &u32| bits.is_power_of_two());
    bits.filter(|bits| (128..=1024).contains(bits)).ok_or("it must be 128, 256, 512 or 1024")
}
