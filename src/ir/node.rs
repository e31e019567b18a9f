//! The 32-byte record behind every value and instruction.
//!
//! ```text
//! | op | ty |  tag  |  args[0] args[1] args[2]  |  block  |      imm      |
//! 0    2    4       8                           20        24              32
//! ```
//!
//! Each type of immediate has one home, `tag` or `imm`, whatever the opcode; [`Immediate`] says
//! which. An instruction is named by its first result, so there is no separate instruction index.

use super::{
    AtomicOp, Block, Effect, FloatCC, FuncRef, Global, IntCC, Lanes, List, MemFlags, Opcode,
    SigRef, Site, StackSlot, TrapCode, Type, Value,
};

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Node {
    pub op: Opcode,
    /// The type of the first result.
    pub ty: Type,
    pub tag: u32,
    /// Unused operands are [`Value::NOTHING`].
    pub args: [Value; 3],
    /// Where the value is defined.
    pub block: Block,
    pub imm: u64,
}

impl Node {
    #[inline]
    pub fn new<const N: usize>(op: Opcode, ty: Type, operands: [Value; N]) -> Self {
        let mut args = [Value::NOTHING; 3];
        args[..N].copy_from_slice(&operands);
        Self { op, ty, tag: 0, args, block: Block::ENTRY, imm: 0 }
    }

    #[inline]
    pub fn with(mut self, immediate: impl Immediate) -> Self {
        immediate.write(&mut self);
        self
    }

    #[inline]
    pub fn get<T: Immediate>(&self) -> T {
        T::read(self)
    }

    /// The operands that are not in a list.
    #[inline]
    pub fn args(&self) -> &[Value] {
        &self.args[..self.op.info().arity as usize]
    }

    /// Whether the instruction must run even if nothing uses its result.
    #[inline]
    pub fn must_run(&self) -> bool {
        match self.op.effect() {
            Effect::Rebuilt | Effect::Pure | Effect::Guarded | Effect::Internal => false,
            Effect::Load => self.get::<MemFlags>().is_observable(),
            Effect::Traps
            | Effect::Ordered
            | Effect::Store
            | Effect::Barrier
            | Effect::Terminator => true,
        }
    }
}

/// An operand that is stored in the node. Reading never fails, even from a node of another
/// opcode, because generated matchers may read a field before they test the opcode.
pub(crate) trait Immediate: Copy {
    fn read(node: &Node) -> Self;
    fn write(self, node: &mut Node);
}

macro_rules! immediates {
    ($($ty:ty: $home:ident, |$bits:ident| $read:expr, |$value:ident, $node:pat_param| $write:expr;)*) => {$(
        impl Immediate for $ty {
            #[inline]
            fn read(node: &Node) -> Self {
                let $bits = node.$home;
                $read
            }

            #[inline]
            fn write(self, node: &mut Node) {
                let ($value, $node) = (self, &*node);
                node.$home = $write;
            }
        }
    )*};
}

#[inline]
fn keyword<T: Copy>(all: &[T], index: usize) -> T {
    all[index.min(all.len() - 1)]
}

immediates! {
    i64: imm, |bits| bits as i64, |value, node| node.ty.sign_extend(value) as u64;
    u64: imm, |bits| bits, |value, _| value;
    i32: imm, |bits| bits as i32, |offset, _| u64::from(offset as u32);
    AtomicOp: imm, |bits| keyword(Self::ALL, bits as usize), |op, _| op as u64;
    List: imm, |bits| Self { start: bits as u32, len: (bits >> 32) as u32 },
        |list, _| u64::from(list.start) | u64::from(list.len) << 32;
    u32: tag, |bits| bits, |index, _| index;
    IntCC: tag, |bits| keyword(Self::ALL, bits as usize), |cc, _| cc as u32;
    FloatCC: tag, |bits| keyword(Self::ALL, bits as usize), |cc, _| cc as u32;
    TrapCode: tag, |bits| Self::from_byte(bits as u8).unwrap_or(Self::HEAP_OUT_OF_BOUNDS),
        |code, _| code.byte().into();
    MemFlags: tag, |bits| Self(bits), |flags, _| flags.0;
    StackSlot: tag, |bits| Self(bits), |slot, _| slot.0;
    Global: tag, |bits| Self(bits), |global, _| global.0;
    FuncRef: tag, |bits| Self(bits), |callee, _| callee.0;
    SigRef: tag, |bits| Self(bits), |signature, _| signature.0;
    Lanes: tag, |bits| Self(bits), |lanes, _| lanes.0;
    Site: tag, |bits| Self(bits), |site, _| site.0;
}
