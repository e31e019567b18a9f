//! A compiler backend to embed as a JIT.
//!
//! Build a function with [`ir::Builder`], or read one with [`clif`] or [`llvm`]. Then call it through
//! a [`Jit`], or compile it with a [`Context`] and write it out with [`object`].
//! `docs/guide.md` in the source goes from a first function to deoptimisation.
//!
//! | To | Use |
//! |---|---|
//! | Say what to compile for, and how | [`Target`], [`Options`] |
//! | Run code in this process | [`Jit`], [`Batch`], [`Compiled`], [`Typed`] |
//! | Deoptimise, patch and collect | [`Site`], [`Handler`], [`Registers`], [`StackMap`] |
//! | Make sense of a trap or an exception | [`TrapSite`], [`CallSite`] |
//! | Run IR or a kernel without its processor | [`Interpreter`], [`gpu`] |
//! | See what the compiler did | [`Code`], [`Stats`], [`Firing`], [`Miss`] |
//!
//! # Stability
//!
//! All that these pages show keeps working from one release to the next, as does the IR's text. The
//! machine code may change, and so may the wording of errors and the names of rules and stages.

#![warn(missing_docs)]
// What targets share is dead only if no target uses it, which takes a build with all of them to tell.
#![cfg_attr(
    not(all(feature = "riscv64", feature = "aarch64", feature = "x86_64", feature = "amdgpu")),
    allow(dead_code)
)]
// With the GPU alone, nothing uses what the CPUs share.
#![cfg_attr(not(any(feature = "riscv64", feature = "aarch64", feature = "x86_64")), allow(unused))]

mod code;
mod compile;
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
mod machine;
pub mod object;
mod options;
mod prelude;
mod read;
mod regalloc;
mod report;
mod suggest;
mod target;
mod unwind;

pub use code::{
    CallSite, Code, FrameLayout, Landing, LiveOut, Location, RootLocation, SiteKind, StackMap,
    TrapSite,
};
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
