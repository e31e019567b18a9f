//! What differs between targets: [`Backend`], and a trait for each of its larger parts. Registers
//! are hardware numbers.

use super::{
    Access, Buffer, Emitter, Frame, GroupKind, Inst, Label, Lower, Recorded, Reg, Transfer, abi,
    modes, op, table,
};
use crate::code::RelocationKind;
use crate::ir::{Extension, Opcode, Symbol, Type, Value};
use crate::target::link::Link;
use crate::{Options, Result, Target};
use regalloc2::{PReg, PRegSet, RegClass};
use smallvec::SmallVec;
use std::ops::RangeInclusive;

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

/// One instruction, as the target's table reads it.
pub(crate) struct Decoded {
    pub len: usize,
    /// In LLVM's syntax, with `{}` for a label.
    pub text: String,
    /// In bytes from this instruction.
    pub label: Option<i64>,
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

/// A processor: its instructions, its registers, and how values move between those.
pub(crate) trait Backend:
    Addressing + Calling + Framing + Materialising + Reaching + Selecting
{
    const ROWS: &[table::Row];
    const REGISTERS: &Registers;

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
        e.fail(crate::Error::internal("an operand is not in a register"));
    }
    /// The length of an access that `pair` may replace.
    const PAIRED_BYTES: usize = 0;
    /// One instruction for two accesses that lie side by side, the lower first.
    #[inline]
    fn pair(_accesses: [Transfer; 2]) -> Option<Inst> {
        None
    }
    /// Emits a pseudo-instruction that the emitter does not know by itself.
    #[inline]
    fn expand(e: &mut Emitter<Self>, inst: &Inst) {
        let [a, b, c, d, ..] = inst.args;
        match inst.op {
            op::CONSTANT => Self::build_integer(e, a, op::join(b, c)),
            op::FLOAT_CONSTANT => Self::build_float(e, a, b != 0, op::join(c, d) as u64),
            op::CONSTANT_TABLE => {
                let table = e.constant_table(b, c);
                e.put_to(Self::label_address(a), table);
            }
            op::RETURN_ADDRESS => Self::return_address(e, a),
            _ => Self::expand_own(e, inst),
        }
    }
    /// The same for those that only this target has.
    fn expand_own(e: &mut Emitter<Self>, inst: &Inst);
    /// Copies as much of a register as `e.frame.widest` says.
    fn copy(e: &mut Emitter<Self>, to: PReg, from: PReg);
    /// Stores or loads as much.
    #[inline]
    fn spill(e: &mut Emitter<Self>, direction: Direction, reg: PReg, base: i32, offset: i32) {
        let wide = reg.class() == RegClass::Float && e.frame.widest[1] > 8;
        let access = if wide { Access::F128 } else { Access::whole(reg) };
        Self::access(e, direction, access, reg.hw_enc() as i32, base, offset);
    }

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

/// How a target chooses instructions.
pub(crate) trait Selecting: Sized {
    /// Whether the rules lower an opcode that `isle/legalize/` could also expand.
    fn is_native(target: Target, op: Opcode, ty: Type) -> bool;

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
}

/// How a target calls, returns and names symbols.
pub(crate) trait Calling: Sized {
    const CONVENTION: &abi::Convention;
    const LINK: &dyn Link;
    /// The bytes of a patchpoint's call to any 48-bit address.
    const PATCHED_CALL_BYTES: u32;
    /// Whether code that is patched into a patchpoint with no callee must keep the link register.
    const IDLE_PATCHPOINT_KEEPS_LINK: bool;
    /// The integer registers, scratch and link apart, that a `GroupKind::Support` may change.
    const SUPPORT_CLOBBERS: u32 = 0;

    /// Stores an argument that is a vector or an `f128`.
    fn store_wide(_ty: Type, reg: i32, base: i32, offset: i32) -> Inst {
        op::store_float(reg, Access::F128, base, offset)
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
    /// Clears what registers hold above 128 bits, before going to code that may not expect any.
    fn clear_long_vectors(_e: &mut Emitter<Self>) {}
    /// Marks a place that an indirect call, or else an indirect jump, may reach.
    fn landing_pad(_e: &mut Emitter<Self>, _call: bool) {}
    fn ret() -> Inst;
}

/// How a target builds constants.
pub(crate) trait Materialising: Sized {
    /// What one instruction can add to a register.
    const ADDITIONS: RangeInclusive<i64>;

    /// How many instructions a `constant`, `float_constant`, `add_offset`, `symbol_address` or
    /// constant row of the target's own expands to, and one more if they read memory.
    fn cost(target: Target, options: &Options, inst: &Inst) -> usize;
    fn build_integer(e: &mut Emitter<Self>, to: i32, value: i64);
    fn build_float(e: &mut Emitter<Self>, to: i32, double: bool, bits: u64);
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
    /// Loads the return address, in a function that keeps a frame pointer.
    fn return_address(e: &mut Emitter<Self>, to: i32);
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

    /// The instruction that puts the address of its label in the register `to`.
    fn label_address(to: i32) -> Inst;
    /// Goes through `table`, whose entries are 32-bit distances from its start. Given a count and a
    /// default, it goes to that unless the i32 `index` is below the count; else the whole register is.
    fn switch(e: &mut Emitter<Self>, index: i32, bound: Option<(u32, Label)>, table: Label);
    /// Branches if `a` is below `b`, unsigned. `b` may be the stack pointer.
    fn branch_if_below(e: &mut Emitter<Self>, a: i32, b: i32, label: Label);
}

/// Implements the methods of `Selecting` that enter the rules, beside the generated functions.
macro_rules! rule_entry_points {
    () => {
        fn lower(lower: &mut Lower<Self>, inst: Value) -> Option<Reg> {
            constructor_lower(lower, inst)
        }

        fn send(lower: &mut Lower<Self>, extension: Extension, value: Value) -> Reg {
            constructor_send(lower, &extension, value)
        }

        fn send_constant(
            lower: &mut Lower<Self>,
            extension: Extension,
            value: Value,
        ) -> Option<i64> {
            constructor_send_constant(lower, &extension, value)
        }

        fn receive(lower: &mut Lower<Self>, value: Value, arrived: Reg) -> Reg {
            constructor_receive(lower, value, arrived)
        }

        fn zero_from(lower: &mut Lower<Self>, value: Value) -> i64 {
            constructor_zero_from(lower, value)
        }

        fn locate(lower: &mut Lower<Self>, value: Value) -> Option<Recorded> {
            constructor_locate(lower, value)
        }

        fn merged_load(lower: &mut Lower<Self>, extension: Value) -> Option<Opcode> {
            constructor_merged_load(lower, extension)
        }

        fn converting_load(lower: &mut Lower<Self>, conversion: Value) -> Option<Access> {
            constructor_converting_load(lower, conversion)
        }
    };
}
pub(crate) use rule_entry_points;
