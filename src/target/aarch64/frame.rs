//! The prologue and epilogue. Registers are saved in pairs, with the frame record lowest.

use super::a64::{self, Hint, Step, Way};
use super::{Aarch64, Emitter, FP, LR, SP, X};
use crate::machine::{Access, Addressing, Direction, Framing, Inst};
use crate::target::Feature;
use regalloc2::{PReg, RegClass};
use smallvec::SmallVec;

/// Saves or restores each pair of registers. The first also moves the stack pointer.
fn transfers(e: &Emitter, way: Way) -> SmallVec<[Inst; 12]> {
    let pairs =
        e.frame.saved.chunk_by(|a, b| a.class() == b.class()).flat_map(|class| class.chunks(2));
    let transfer = |(index, pair): (usize, &[PReg])| {
        let (offset, step) = match (index, way) {
            (0, Way::Store) => (-e.frame.saved_bytes, Step::Before),
            (0, Way::Load) => (e.frame.saved_bytes, Step::After),
            _ => (16 * index as i32, Step::None),
        };
        // An odd one out is paired with a scratch register of its class that holds nothing here.
        let (op, spare) = if pair[0].class() == RegClass::Int {
            (a64::PAIR, super::ZR)
        } else {
            (a64::FLOAT_PAIR, 31)
        };
        let second = pair.get(1).map_or(spare, |reg| reg.hw_enc() as i32);
        Inst::new(op, [way.into(), pair[0].hw_enc() as i32, second, offset, step.into()])
    };
    pairs.enumerate().map(transfer).collect()
}

/// The hints that sign and authenticate the return address, if this function does.
fn signing(e: &Emitter) -> Option<[Hint; 2]> {
    let saves_link = e.frame.saved.contains(&PReg::new(LR as usize, RegClass::Int));
    let signs = e.target.has(Feature::SignReturn) && (saves_link || e.target.has(Feature::SignAll));
    signs.then(|| match e.target.has(Feature::SignKeyB) {
        true => [Hint::Pacibsp, Hint::Autibsp],
        false => [Hint::Paciasp, Hint::Autiasp],
    })
}

/// The function has a frame record, so the link register is free to strip a signature in.
pub(super) fn return_address(e: &mut Emitter, to: i32) {
    let signed = signing(e).is_some();
    Aarch64::access(e, Direction::Load, Access::U64, if signed { LR } else { to }, FP, 8);
    if signed {
        e.put(a64::hint(Hint::Xpaclri));
        e.put(a64::mov(X, to, LR));
    }
}

impl Framing for Aarch64 {
    fn save_pairs(ints: usize, floats: usize) -> usize {
        ints.div_ceil(2) + floats.div_ceil(2)
    }

    fn prologue(e: &mut Emitter) {
        // The signature depends on the stack pointer. Signing below the tail room lets a tail call
        // authenticate without first leaving its arguments above the stack pointer.
        e.grow_stack_first(e.frame.tail_room);
        if let Some([sign, _]) = signing(e) {
            e.put(a64::hint(sign));
        }
        transfers(e, Way::Store).into_iter().for_each(|inst| e.put(inst));
        if e.frame.frame_pointer {
            Aarch64::add_offset(e, FP, SP, 0);
        }
        e.grow_stack(e.frame.locals);
    }

    fn epilogue(e: &mut Emitter, popped: i32) {
        e.move_sp(e.frame.locals);
        transfers(e, Way::Load).into_iter().rev().for_each(|inst| e.put(inst));
        if let Some([_, authenticate]) = signing(e) {
            e.put(a64::hint(authenticate));
        }
        e.move_sp(e.frame.tail_room + popped);
    }
}
