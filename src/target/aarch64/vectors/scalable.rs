//! Z registers and predicates in the frame.
//!
//! Each has room for the longest that a processor may have. So no frame's size depends on the
//! processor, and unwinding needs no expressions.

use crate::ir::Type;
use crate::machine::{Addressing, Direction, Inst, Reg};
use crate::target::aarch64::a64::{self, PLogic, ZLogic};
use crate::target::aarch64::{Aarch64, Emitter, IP0};
use regalloc2::{PReg, RegClass};

pub(crate) const VECTOR_BYTES: u32 = 16 * Type::MAX_SCALE;
pub(crate) const PREDICATE_BYTES: u32 = VECTOR_BYTES / 8;

/// Whether this function's moves and spills of a register take more than 128 bits. No
/// scalable value is used in the other mode, where the length is another.
pub(crate) fn holds_scalable(e: &Emitter, reg: PReg) -> bool {
    e.frame.widest[reg.class() as usize] > 16 && !(e.is_away() && reg.class() == RegClass::Float)
}

pub(crate) fn copy(class: RegClass, to: i32, from: i32) -> Inst {
    match class {
        RegClass::Vector => a64::p_logic(PLogic::Orr, to, from, from, from),
        _ => a64::z_logic(ZLogic::Orr, to, from, from),
    }
}

/// Moves whole registers of one class to or from consecutive places.
pub(crate) fn transfer(
    e: &mut Emitter,
    direction: Direction,
    (class, mut registers): (RegClass, u32),
    (mut base, offset): (i32, i32),
) {
    let op = match (class, direction) {
        (RegClass::Vector, Direction::Load) => a64::P_RELOAD,
        (RegClass::Vector, Direction::Store) => a64::P_SPILL,
        (_, Direction::Load) => a64::Z_RELOAD,
        (_, Direction::Store) => a64::Z_SPILL,
    };
    if offset != 0 && registers != 0 {
        Aarch64::add_offset(e, IP0, base, offset);
        base = IP0;
    }
    for nth in 0..registers.count_ones() as i32 {
        e.put(Inst::new(op, [registers.trailing_zeros() as i32, base, nth]));
        registers &= registers - 1;
    }
}

/// Saves or restores what a function with scalable parameters or results must keep.
pub(crate) fn transfer_kept(e: &mut Emitter, direction: Direction) {
    let ([_, vectors, predicates], at) = e.frame.kept_whole;
    let (base, offset) = e.frame.resolve::<Aarch64>(Reg::INCOMING.0, at);
    transfer(e, direction, (RegClass::Vector, predicates), (base, offset));
    let offset = offset + (predicates.count_ones() * PREDICATE_BYTES) as i32;
    transfer(e, direction, (RegClass::Float, vectors), (base, offset));
}
