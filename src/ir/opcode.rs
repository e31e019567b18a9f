//! What the opcode table in `meta/opcodes.rs` says about each instruction.

use super::{
    AtomicOp, FloatCC, FuncRef, Global, IntCC, Lanes, MemFlags, Node, StackSlot, TrapCode, Type,
    Value,
};

include!(concat!(env!("OUT_DIR"), "/opcodes.rs"));

/// A row of the opcode table.
pub(crate) struct Info {
    pub name: &'static str,
    /// In text order.
    pub fields: &'static [Field],
    /// Those of the fields that are single values, and which has the controlling type.
    slots: &'static [Slot],
    controlling: Option<u8>,
    /// A call's results follow its signature instead.
    pub results: &'static [Slot],
    /// What the controlling type, or a lane of it, may be.
    pub types: &'static [Type],
    pub shape: Shape,
    /// How many fields are single values.
    pub arity: u8,
    pub effect: Effect,
    pub commutative: bool,
    /// Whether the node's immediate is a list of further operands.
    pub has_list: bool,
}

/// Whether an instruction works on vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Scalar,
    /// On scalars, and on each lane of a vector.
    Lanes,
    /// As `Lanes`, and on masks.
    LanesOrMask,
    /// Only on vectors.
    Vector,
}

/// How an instruction relates to its surroundings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Has no operands, and is built again at each use rather than kept in a register.
    Rebuilt,
    /// Depends on its operands alone, and may run anywhere.
    Pure,
    /// May be merged or removed, but not moved: an earlier check may be what makes it safe.
    Guarded,
    /// May trap, so stays unless an identical instruction has already run.
    Traps,
    /// Reads or writes state other than memory. Never merged, moved or removed.
    Ordered,
    Load,
    Store,
    /// May read and write any memory. Never merged, moved or removed.
    Barrier,
    Terminator,
    /// Not an instruction of the text format.
    Internal,
}

/// The type of an operand or result, in terms of the controlling type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    Controlling,
    Fixed(Type),
    AnyInt,
    AnyFloat,
    Narrower,
    Wider,
    SameSize,
    Half,
    Double,
    AnyVector,
    Lane,
    /// A truth value, an integer of a lane's size, or an address, for each lane.
    Mask,
    Ints,
    Addresses,
    /// The same size, in lanes of half or twice the width.
    Narrowed,
    Widened,
    HalfLanes,
    DoubleLanes,
    /// A lane for each index of a shuffle.
    Shuffled,
}

/// One part of an instruction's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    Value(Slot),
    Imm64,
    Ieee32,
    Ieee64,
    Offset,
    Index,
    /// A lane's number.
    Lane,
    /// `[1 2 3 4]`
    Lanes,
    IntCC,
    FloatCC,
    TrapCode,
    MemFlags,
    AtomicOp,
    StackSlot,
    Global,
    FuncRef,
    SigRef,
    /// A stack map's id and size.
    Site,
    /// `(v1, v2)`
    Arguments,
    /// `v1, v2`
    Returned,
    /// `[v1, v2]`
    Recorded,
    /// `fn0(v1), [v2]`
    SiteCall,
    /// `block1(v1)`
    Edge,
    /// `block1, block2`
    TwoEdges,
    /// `block1, [block2, block3]`: the default comes first.
    Table,
}

impl Field {
    /// Whether a comma stands between this field and `next`.
    pub fn comma_before(self, next: Self) -> bool {
        !matches!(self, Self::IntCC | Self::FloatCC | Self::MemFlags | Self::AtomicOp)
            && !matches!(next, Self::Offset | Self::Arguments)
    }
}

impl Slot {
    /// The type of a result in this slot.
    #[inline]
    pub fn result_type(self, controlling: Type) -> Type {
        match self {
            Self::Fixed(ty) => ty,
            Self::Half => controlling.half(),
            Self::Double => controlling.double(),
            Self::Lane => controlling.lane(),
            Self::Mask => controlling.as_mask(),
            Self::Ints => controlling.as_int(),
            Self::Addresses => controlling.with_lane(Type::I64),
            Self::Narrowed => controlling.narrowed(),
            Self::Widened => controlling.widened(),
            Self::HalfLanes => controlling.half_lanes(),
            Self::DoubleLanes => controlling.double_lanes(),
            _ => controlling,
        }
    }
}

impl Info {
    /// What each single-value operand may be.
    #[inline]
    pub fn operands(&self) -> impl Iterator<Item = Slot> {
        self.slots.iter().copied()
    }

    /// The operand that has the controlling type, if one does.
    #[inline]
    pub fn controlling_operand(&self) -> Option<usize> {
        self.controlling.map(usize::from)
    }
}

impl Opcode {
    /// The name of every instruction of the text format.
    pub(crate) fn names() -> impl Iterator<Item = &'static str> {
        TABLE.iter().map(|info| info.name).filter(|name| Self::from_name(name).is_some())
    }

    #[inline]
    pub(crate) fn info(self) -> &'static Info {
        &TABLE[self as usize]
    }

    #[inline]
    pub(crate) fn effect(self) -> Effect {
        self.info().effect
    }

    #[inline]
    pub(crate) fn is_branch(self) -> bool {
        matches!(self, Self::Jump | Self::Brif | Self::BrTable | Self::Catch)
    }

    pub(crate) fn is_site(self) -> bool {
        matches!(self, Self::Stackmap | Self::Patchpoint | Self::Statepoint)
    }

    pub(crate) fn is_tail_call(self) -> bool {
        matches!(self, Self::ReturnCall | Self::ReturnCallIndirect)
    }

    /// How many bytes a load or store of a `ty` value touches, at most.
    pub(crate) fn access_bytes(self, ty: Type) -> u32 {
        match self {
            Self::Uload8 | Self::Sload8 | Self::Istore8 => 1,
            Self::Uload16 | Self::Sload16 | Self::Istore16 => 2,
            Self::Uload32 | Self::Sload32 | Self::Istore32 => 4,
            _ if ty.is_scalable() => ty.bytes() * Type::MAX_SCALE,
            _ => ty.bytes(),
        }
    }

    pub(crate) fn is_signed_load(self) -> bool {
        matches!(self, Self::Sload8 | Self::Sload16 | Self::Sload32)
    }
}
