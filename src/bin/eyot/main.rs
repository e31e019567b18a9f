//! The `eyot` command. It uses only the library's public interface.

mod args;
mod call;
mod compile;
mod execute;
mod explain;
mod filetest;
mod kernels;
mod language;
mod listing;
mod output;
mod run;
mod setup;
mod source;
mod tools;

use args::Command;
use clap::Parser;
use std::process::ExitCode;

/// It asks for huge pages. With the system's, page faults take an eighth of a short compilation.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The error is a whole message, less the leading `error: `.
type Result<T> = std::result::Result<T, String>;

fn main() -> ExitCode {
    let done = |()| ExitCode::SUCCESS;
    let status = match Command::parse() {
        Command::Compile(args) => compile::main(&args).map(done),
        Command::Run(args) if kernels::is_launch(&args.call) => kernels::run::main(&args).map(done),
        Command::Run(args) => run::main(&args).map(done),
        Command::Test(args) => filetest::main(&args),
        Command::Explain(args) => explain::main(&args).map(done),
    };
    status.unwrap_or_else(|message| {
        output::note(&format!("error: {message}"));
        ExitCode::FAILURE
    })
}
