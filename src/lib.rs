//! A compiler backend to embed as a JIT.
//!
//! Build a function with [`ir::Builder`] or read one with [`clif`]. Then call it through a
//! [`Jit`], or compile it with a [`Context`] and write it out with [`object`].
//! `docs/guide.md` in the source goes from a first function to deoptimisation.

#![warn(missing_docs)]
// What targets share is dead only if no target uses it, which takes a build with all of them to tell.
#![cfg_attr(
    not(all(feature = "riscv64", feature = "aarch64", feature = "x86_64", feature = "amdgpu")),
    allow(dead_code)
)]
// With the GPU alone, nothing uses what the CPUs share.
#![cfg_attr(not(any(feature = "riscv64", feature = "aarch64", feature = "x86_64")), allow(unused))]

mod call_site;
mod code;
mod compile;
mod compile_module;
mod eh_frame;
mod error;
mod fold;
pub mod gpu;
mod inline;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
mod interpret;
pub mod ir;
mod jit;
mod limits;
mod lsda;
mod machine;
pub mod object;
mod options;
mod prelude;
mod read;
mod regalloc;
mod report;
mod settings;
mod stack_map;
mod suggest;
mod target;

pub use call_site::{CallSite, Landing};
pub use code::{Code, TrapSite};
pub use compile::Context;
pub use error::{Error, ErrorKind, Result};
pub use interpret::{Interpreter, Outcome};
#[cfg(feature = "cranelift")]
pub use jit::cranelift;
#[cfg(all(unix, target_pointer_width = "64"))]
pub use jit::throw::throw;
pub use jit::{Batch, Compiled, FnType, Handler, Jit, Patch, Registers, Site, Typed};
pub use options::{Fold, OptLevel, Options};
pub use read::{clif, llvm};
pub use report::{Firing, Miss, Rule, Stats};
pub use stack_map::{FrameLayout, LiveOut, Location, RootLocation, SiteKind, StackMap};
pub use target::{Arch, Target};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../docs/from-llvm.md")]
struct FromLlvm;
