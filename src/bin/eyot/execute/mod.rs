//! Runs machine code: in a program that gcc links, or in this process.

mod harness;
#[cfg(target_os = "linux")]
pub mod jit;
mod machine;
mod main_program;
mod program;
mod scratch;
mod toolchain;

pub use machine::Machine;
#[cfg(target_os = "linux")]
pub use machine::host_runs;
pub use program::Build;
pub use toolchain::Toolchain;
