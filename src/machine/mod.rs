//! What the targets share, from folded IR to bytes: the lowering driver, the bridge to regalloc2,
//! frames, and labels with branch relaxation.
//!
//! A target supplies an instruction table, ISLE rules, and the [`Backend`] trait.

pub(crate) mod abi;
mod allocate;
pub(crate) mod apple;
mod backend;
mod delay;
mod edit;
mod emit;
mod flow;
mod hoist;
mod lower;
pub(crate) mod op;
pub(crate) mod patch;
mod program;
pub(crate) mod shuffles;
mod stow;
pub(crate) mod table;
pub(crate) mod tuples;

pub(crate) use allocate::{Allocator, Carrying, Fusing};
pub(crate) use backend::*;
pub(crate) use delay::Delaying;
pub(crate) use emit::{Buffer, Emission, Emitter, Frame, Label, Transfer, modes};
pub(crate) use flow::Flow;
pub(crate) use hoist::Hoisting;
pub(crate) use lower::{Lower, Lowering, Recorded, recipes};
pub(crate) use op::Access;
pub(crate) use program::{GroupKind, Program, Reg};
pub(crate) use stow::Stowing;
pub(crate) use table::Inst;
