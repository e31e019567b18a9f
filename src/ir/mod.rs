//! The SSA intermediate representation. It knows no target.
//!
//! Make a [`Function`] with a [`Builder`], or read one with [`crate::clif`]. Its text is a
//! superset of Cranelift's CLIF, with CLIF's meaning.

mod attributes;
mod builder;
pub(crate) mod cfg;
mod entities;
mod exceptions;
mod function;
mod immediates;
mod intrinsic;
mod kernel;
mod keywords;
mod lanes;
mod list;
pub(crate) mod literal;
mod mem_flags;
mod module;
mod name;
mod node;
mod opcode;
mod personality;
mod print;
mod promote;
mod scalar;
mod signature;
mod site;
mod sme;
mod switch;
mod types;
mod uses;
mod variables;
mod verify;

pub use attributes::Inline;
pub use builder::{Builder, Operand, Results};
pub use entities::{Block, FuncRef, Global, Region, SigRef, StackSlot, Value, Variable};
pub use exceptions::Catch;
pub use function::Function;
pub use immediates::{AtomicOp, FloatCC, IntCC, TrapCode};
pub use kernel::{Axis, Scope, Space};
pub use mem_flags::MemFlags;
pub use module::{Binding, Data, Linkage, Module, Visibility};
pub use scalar::Scalar;
pub use signature::{CallConv, Param, Signature};
pub use site::{Callable, Exit, Root};
pub use types::Type;

pub(crate) use attributes::{Attributes, FramePointer};
pub(crate) use entities::{Lanes, Site};
pub(crate) use exceptions::{Clause, PAYLOAD, TableWriter};
pub(crate) use function::{Callee, Edge, GlobalData, Position, RegionData, SlotData};
pub(crate) use intrinsic::{Input, Intrinsic, Need};
#[allow(unused_imports, reason = "only a GPU needs them all")]
pub(crate) use kernel::{Argument, KernelAttributes, KernelLayout};
pub(crate) use list::List;
pub(crate) use mem_flags::Ordering;
pub(crate) use module::{Alias, Hook, Import, Reference};
pub(crate) use name::{Name, Symbol};
pub(crate) use node::Node;
pub(crate) use opcode::{Effect, Field, Opcode, Shape, Slot};
pub(crate) use personality::{Action, Personality};
pub(crate) use promote::promote;
pub(crate) use signature::{Extension, Purpose, Stacking};
pub(crate) use site::{RootData, SiteData, no_location};
pub(crate) use sme::{Interface, Mode};
pub(crate) use uses::Uses;
