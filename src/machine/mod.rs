//! What the targets share, from folded IR to bytes: the lowering driver, the bridge to regalloc2,
//! frames, and labels with branch relaxation.
//!
//! A target supplies an instruction table, ISLE rules, and the [`Backend`] trait.

pub(crate) mod abi;
#[cfg(feature = "x86_64")]
mod absorbing;
mod allocate;
pub(crate) mod apple;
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
mod flow;
mod frame;
mod hoist;
mod live_outs;
mod lower;
pub(crate) mod modes;
mod operands;
mod order;
mod pairs;
pub(crate) mod patch;
mod program;
pub(crate) mod recipes;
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
mod unpin;
mod unwind;
mod zeros;

pub(crate) use allocate::Allocator;
pub(crate) use buffer::{Buffer, Label};
pub(crate) use constants::Materialising;
pub(crate) use delay::Delaying;
pub(crate) use emit::{Emission, Emitter};
pub(crate) use flow::Flow;
pub(crate) use frame::Frame;
pub(crate) use hoist::Hoisting;
pub(crate) use lower::{Lower, Lowering};
pub(crate) use pairs::Transfer;
pub(crate) use program::{GroupKind, Program, Reg};
pub(crate) use sites::Recorded;
pub(crate) use stow::Stowing;
pub(crate) use table::Inst;

use crate::code::RelocationKind;
use crate::ir::{Extension, Opcode, Symbol, Type, Value};
use crate::target::backend::Decoded;
use crate::{Result, Target};
use regalloc2::{PReg, PRegSet, RegClass};
use smallvec::SmallVec;

/// The pseudo-instructions that every target's table starts with.
#[allow(dead_code)]
pub(crate) mod op {
    use super::Inst;
    include!(concat!(env!("OUT_DIR"), "/shared_table.rs"));

    /// Whether a row only names a register of the next instruction; see `tuples`.
    pub(crate) fn is_member(op: u16) -> bool {
        (MEMBER..=NEW_VECTOR_MEMBER).contains(&op)
    }

    /// The constant whose halves are these arguments.
    pub(crate) fn join(low: i32, high: i32) -> i64 {
        i64::from(high) << 32 | i64::from(low as u32)
    }
}
pub(crate) use op::Access;

impl Access {
    /// The access that an instruction's argument stands for.
    #[inline]
    pub fn from_arg(arg: i32) -> Self {
        use Access::*;
        [[U8, U16, U32, U64, U64], [S8, S16, S32, U64, U64], [F32, F32, F32, F64, F128]]
            [arg as usize >> 3][arg as usize & 7]
    }

    /// The access that saves or restores what a callee must keep of a register.
    pub fn whole(reg: PReg) -> Self {
        if reg.class() == RegClass::Int { Self::U64 } else { Self::F64 }
    }

    #[inline]
    pub fn log2_bytes(self) -> i32 {
        self as i32 & 7
    }

    #[inline]
    #[allow(dead_code, reason = "x86-64 has no need of it")]
    pub fn is_signed(self) -> bool {
        self as i32 & 8 != 0
    }

    #[inline]
    pub fn is_float(self) -> bool {
        self as i32 & 16 != 0
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Load,
    Store,
}

/// Where a call goes.
pub(crate) enum Destination<'a> {
    Symbol(&'a Symbol),
    /// To the address in [`Registers::callee`].
    Register,
}

/// A target's registers by their jobs. A set is a mask for each of regalloc2's three classes.
pub(crate) struct Registers {
    pub caller_saved: [u32; 3],
    /// Includes the frame pointer if it may be allocated.
    pub callee_saved: [u32; 3],
    pub zero: i32,
    pub sp: i32,
    pub fp: i32,
    pub link: i32,
    /// A callee-saved register, which is not allocated if the options pin it.
    pub pinned: i32,
    /// Never allocated. Expansions may use the first freely; shared code keeps values in the second.
    pub scratch: [i32; 2],
    /// Holds the address for a call through a pointer: caller-saved, and not for arguments.
    pub callee: usize,
    /// The DWARF number of each class's first register.
    pub first_dwarf: [u16; 3],
}

pub(crate) fn register_set(masks: [u32; 3]) -> PRegSet {
    let mut set = PRegSet::empty();
    for (mut mask, class) in
        masks.into_iter().zip([RegClass::Int, RegClass::Float, RegClass::Vector])
    {
        while mask != 0 {
            set.add(PReg::new(mask.trailing_zeros() as usize, class));
            mask &= mask - 1;
        }
    }
    set
}

/// What differs between targets. Registers are hardware numbers.
pub(crate) trait Backend: Addressing + Framing + Materialising + Reaching {
    const ROWS: &[table::Row];
    const CONVENTION: &abi::Convention;
    const REGISTERS: &Registers;
    /// The bytes of a patchpoint's call to any 48-bit address.
    const PATCHED_CALL_BYTES: u32;
    /// Whether code that is patched into a patchpoint with no callee must keep the link register.
    const IDLE_PATCHPOINT_KEEPS_LINK: bool;

    /// The integer registers, scratch and link apart, that a `GroupKind::Support` may change.
    const SUPPORT_CLOBBERS: u32 = 0;

    /// What has modes that instructions depend on.
    const SETTINGS: &[modes::Setting] = &[];

    /// The registers that hold a type.
    #[inline]
    fn class_of(ty: Type) -> RegClass {
        if ty.is_int() { RegClass::Int } else { RegClass::Float }
    }
    /// DWARF's number for an integer register. The stack pointer's is usually its own, modulo 32.
    #[inline]
    fn dwarf_int(reg: i32) -> u16 {
        (reg & 31) as u16
    }
    /// The most that a value of a type may need of a spill slot.
    #[inline]
    fn spill_bytes(ty: Type) -> u32 {
        ty.bytes()
    }

    /// Stores an argument that is a vector or an `f128`.
    fn store_wide(_ty: Type, reg: i32, base: i32, offset: i32) -> Inst {
        op::store_float(reg, Access::F128, base, offset)
    }

    /// Whether the rules lower an opcode that `isle/legalize/` could also expand.
    fn is_native(target: Target, op: Opcode, ty: crate::ir::Type) -> bool;

    /// Adds the target's own steps to a folded function.
    fn prepare(_lower: &mut Lower<Self>) -> crate::Result<()> {
        Ok(())
    }
    /// What one of the target's rows is to the allocator, if it is no branch.
    fn group_kind(_op: u16) -> GroupKind {
        GroupKind::Plain
    }
    /// Whether the processor's mode allows an instruction. See `streaming`.
    fn suits_mode(_e: &Emitter<Self>, _inst: &Inst) -> bool {
        true
    }

    // The entry points of the rules, which `isle/lower.isle` declares.
    fn lower(lower: &mut Lower<Self>, inst: Value) -> Option<Reg>;
    fn send(lower: &mut Lower<Self>, extension: Extension, value: Value) -> Reg;
    fn send_constant(lower: &mut Lower<Self>, extension: Extension, value: Value) -> Option<i64>;
    fn receive(lower: &mut Lower<Self>, value: Value, arrived: Reg) -> Reg;
    fn zero_from(lower: &mut Lower<Self>, value: Value) -> i64;
    fn locate(lower: &mut Lower<Self>, value: Value) -> Option<Recorded>;
    fn merged_load(lower: &mut Lower<Self>, extension: Value) -> Option<Opcode>;
    fn converting_load(lower: &mut Lower<Self>, conversion: Value) -> Option<Access>;
    fn lower_second_form(_lower: &mut Lower<Self>, _value: Value) -> Option<Reg> {
        None
    }

    /// Whether the target has the table's short forms.
    fn shortens(_target: Target) -> bool {
        false
    }
    /// Appends a real instruction, in a short form if `short` allows one, unless its operands do
    /// not fit. By default, each row is a word with fields.
    #[inline]
    fn encode(inst: &Inst, short: bool, out: &mut Vec<u8>) -> Option<()> {
        let (word, bytes) = Self::ROWS[usize::from(inst.op)].encode_shortest(&inst.args, short)?;
        let end = out.len() + usize::from(bytes);
        out.extend_from_slice(&word.to_le_bytes());
        out.truncate(end);
        Some(())
    }
    /// The instruction that `bytes` start with, if it is one of the table's.
    fn decode(bytes: &[u8]) -> Option<Decoded> {
        let inst = table::decode(Self::ROWS, bytes)?;
        let row = &Self::ROWS[usize::from(inst.op)];
        let text = Self::respell(&inst, row.print(&inst.args, "{}")?);
        let label = row.label.map(|index| inst.args[index].into());
        Some(Decoded { len: row.bytes.into(), text, label })
    }
    /// A better spelling than the table's, if there is one.
    fn respell(_inst: &Inst, text: String) -> String {
        text
    }

    /// Emits a real instruction that a rule has chosen.
    #[inline]
    fn put_chosen(e: &mut Emitter<Self>, inst: Inst) {
        e.put_access(inst);
    }
    /// Whether an instruction that a rule has chosen can read this argument from a spill slot.
    #[inline]
    fn can_read_slot(_inst: &Inst, _arg: usize) -> bool {
        false
    }
    /// Emits it so, given the slot's offset from `Reg::SPILLS`.
    fn put_reading_slot(e: &mut Emitter<Self>, _inst: Inst, _arg: usize, _offset: i32) {
        e.failure.get_or_insert(crate::Error::internal("an operand is not in a register"));
    }
    /// The length of an access that `pair` may replace.
    const PAIRED_BYTES: usize = 0;
    /// One instruction for two accesses that lie side by side, the lower first.
    #[inline]
    fn pair(_accesses: [Transfer; 2]) -> Option<Inst> {
        None
    }
    /// Emits a pseudo-instruction of the target's own, or a shared one that it must expand:
    /// `constant`, `float_constant`, `constant_table` or `return_address`.
    fn expand(e: &mut Emitter<Self>, inst: &Inst);
    /// Copies as much of a register as `e.frame.widest` says.
    fn copy(e: &mut Emitter<Self>, to: PReg, from: PReg);
    /// Stores or loads as much.
    #[inline]
    fn spill(e: &mut Emitter<Self>, direction: Direction, reg: PReg, base: i32, offset: i32) {
        let wide = reg.class() == RegClass::Float && e.frame.widest[1] > 8;
        let access = if wide { Access::F128 } else { Access::whole(reg) };
        Self::access(e, direction, access, reg.hw_enc() as i32, base, offset);
    }
    fn symbol_address(
        e: &mut Emitter<Self>,
        to: i32,
        kind: RelocationKind,
        symbol: &Symbol,
        addend: i32,
    );
    fn call(e: &mut Emitter<Self>, destination: Destination, tail: bool);
    /// Calls, or else jumps to, a fixed address. It changes no register that may hold a value.
    fn go_to_address(address: u64, call: bool) -> SmallVec<[Inst; 8]>;
    /// Goes through `table`, whose entries are 32-bit distances from its start. Given a count and a
    /// default, it goes to that unless the i32 `index` is below the count; else the whole register is.
    fn switch(e: &mut Emitter<Self>, index: i32, bound: Option<(u32, Label)>, table: Label);
    /// Branches if `a` is below `b`, unsigned. `b` may be the stack pointer.
    fn branch_if_below(e: &mut Emitter<Self>, a: i32, b: i32, label: Label);

    /// Clears what registers hold above 128 bits, before going to code that may not expect any.
    fn clear_long_vectors(_e: &mut Emitter<Self>) {}

    /// Marks a place that an indirect call, or else an indirect jump, may reach.
    fn landing_pad(_e: &mut Emitter<Self>, _call: bool) {}

    fn ret() -> Inst;
    fn trap() -> Inst;
    /// The shortest nop, which is as long as `alignment`.
    fn nop() -> Inst;
    /// A longer one to start `bytes` bytes of padding with, and its length, if any fits.
    fn long_nop(_bytes: u32) -> Option<(Inst, u32)> {
        None
    }
    /// What code must be aligned to.
    fn alignment(target: Target) -> u32;
    /// What a function runs fastest at, if that is more.
    const FAST_ALIGNMENT: u32 = 1;
}

/// How a target reaches memory at any offset.
pub(crate) trait Addressing: Sized {
    /// `to = base + offset`. Either register may be the stack pointer.
    fn add_offset(e: &mut Emitter<Self>, to: i32, base: i32, offset: i32);
    /// Rounds a register down to a multiple of a power of two.
    fn align_down(e: &mut Emitter<Self>, reg: i32, align: u32);
    /// Loads or stores at any offset, marking the access itself as the pending trap site.
    fn access(
        e: &mut Emitter<Self>,
        direction: Direction,
        access: Access,
        reg: i32,
        base: i32,
        offset: i32,
    );
}

/// How a target makes and unmakes a frame.
pub(crate) trait Framing: Sized {
    /// The bytes that a call pushes. Where the return address is pushed it counts as a saved link
    /// register, and the frame starts from the stack pointer as it was before the call.
    const PUSHED: i32 = 0;

    /// The bytes that it takes to save so many registers, and how many at the bottom stay unused.
    fn save_area(ints: usize, floats: usize) -> (u32, u32);
    /// How far the frame pointer is below the stack pointer at entry.
    fn frame_pointer_depth(frame: &Frame) -> i32;
    /// A move of the stack pointer as steps that each change it once, for unwinding to follow.
    fn stack_steps(bytes: i32) -> [i32; 2] {
        [bytes, 0]
    }
    /// Saves registers and makes the frame.
    fn prologue(e: &mut Emitter<Self>);
    /// Undoes the prologue, and then raises the stack pointer by `popped` more, which may be negative.
    fn epilogue(e: &mut Emitter<Self>, popped: i32);
    /// The epilogue and the return.
    fn leave(e: &mut Emitter<Self>, popped: i32)
    where
        Self: Backend,
    {
        Self::epilogue(e, popped);
        e.put(Self::ret());
    }
}

/// How a target reaches a label at any distance.
pub(crate) trait Reaching: Sized {
    fn jump() -> Inst;
    /// The conditional branch that is taken when this one is not. By default, the condition is
    /// its first argument, and that argument's lowest bit inverts it.
    fn invert(mut branch: Inst) -> Inst {
        branch.args[0] ^= 1;
        branch
    }
    /// The bytes that an instruction with a label needs to reach `distance` from its start.
    fn reach_bytes(target: Target, inst: &Inst, distance: i32) -> u8;
    /// Writes such an instruction in the form that is `bytes` long.
    fn reach(out: &mut Buffer, target: Target, inst: &Inst, distance: i32, bytes: u8)
    -> Result<()>;
}

/// Implements the `Backend` methods that enter the rules, given the generated module.
macro_rules! rule_entry_points {
    ($rules:ident) => {
        fn lower(lower: &mut Lower<Self>, inst: Value) -> Option<Reg> {
            $rules::constructor_lower(lower, inst)
        }

        fn send(lower: &mut Lower<Self>, extension: Extension, value: Value) -> Reg {
            $rules::constructor_send(lower, &extension, value)
        }

        fn send_constant(
            lower: &mut Lower<Self>,
            extension: Extension,
            value: Value,
        ) -> Option<i64> {
            $rules::constructor_send_constant(lower, &extension, value)
        }

        fn receive(lower: &mut Lower<Self>, value: Value, arrived: Reg) -> Reg {
            $rules::constructor_receive(lower, value, arrived)
        }

        fn zero_from(lower: &mut Lower<Self>, value: Value) -> i64 {
            $rules::constructor_zero_from(lower, value)
        }

        fn locate(lower: &mut Lower<Self>, value: Value) -> Option<Recorded> {
            $rules::constructor_locate(lower, value)
        }

        fn merged_load(lower: &mut Lower<Self>, extension: Value) -> Option<Opcode> {
            $rules::constructor_merged_load(lower, extension)
        }

        fn converting_load(
            lower: &mut Lower<Self>,
            conversion: Value,
        ) -> Option<$crate::machine::Access> {
            $rules::constructor_converting_load(lower, conversion)
        }
    };
}
pub(crate) use rule_entry_points;
