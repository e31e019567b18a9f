//! What the targets share, from folded IR to bytes: the lowering driver, the bridge to regalloc2,
//! frames, and labels with branch relaxation.
//!
//! A target supplies an instruction table, ISLE rules, and the [`Backend`] trait.

pub(crate) mod abi;
#[cfg(feature = "x86_64")]
mod absorbing;
mod allocate;
pub(crate) mod apple;
mod backend;
mod blocks;
mod buffer;
mod calling;
mod calls;
mod chains;
mod constants;
mod delay;
mod edit;
mod emit;
mod exceptions;
mod expansions;
mod flow;
mod frame;
mod hoist;
mod live_outs;
mod lower;
pub(crate) mod modes;
pub(crate) mod op;
mod operands;
mod order;
mod pairs;
pub(crate) mod patch;
mod program;
pub(crate) mod recipes;
pub(crate) mod shuffles;
mod sites;
mod spills;
mod stack;
mod stack_map;
mod stow;
mod streaming;
pub(crate) mod table;
mod terms;
pub(crate) mod tuples;
mod twins;
mod unwind;
mod zeros;

pub(crate) use allocate::{Allocator, Carrying, Fusing};
pub(crate) use backend::*;
pub(crate) use buffer::{Buffer, Label};
pub(crate) use delay::Delaying;
pub(crate) use emit::{Emission, Emitter};
pub(crate) use flow::Flow;
pub(crate) use frame::Frame;
pub(crate) use hoist::Hoisting;
pub(crate) use lower::{Lower, Lowering};
pub(crate) use op::Access;
pub(crate) use pairs::Transfer;
pub(crate) use program::{GroupKind, Program, Reg};
pub(crate) use sites::Recorded;
pub(crate) use stow::Stowing;
pub(crate) use table::Inst;
