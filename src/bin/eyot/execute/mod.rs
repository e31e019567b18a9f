//! Runs machine code: in a program that gcc links, or in this process.

mod harness;
#[cfg(target_os = "linux")]
pub mod jit;
mod main_program;
mod program;
mod toolchain;

pub use program::Build;
pub use toolchain::{Machine, Toolchain};

use eyot::Target;

/// The optional instructions that code for `target` may hold, by Cranelift's names.
fn extensions(target: Target) -> Vec<String> {
    let words = target.to_string();
    let added = |word: &&str| word.starts_with("has_") && !word.contains('=');
    words.split(' ').filter(added).map(str::to_owned).collect()
}

/// Whether this machine's own processor runs code for `target`.
pub fn host_runs(target: Target) -> bool {
    Target::host().is_ok_and(|host| {
        let present = extensions(host);
        host.arch() == target.arch() && extensions(target).iter().all(|e| present.contains(e))
    })
}
