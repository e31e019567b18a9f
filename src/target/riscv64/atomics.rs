//! Load-reserved loops. Each is one instruction to the allocator, and holds only the few base
//! instructions that the architecture promises forward progress for.

use super::rv::{self, Cc};
use super::{Emitter, FULL, T5, T6, ZERO, mv};
use crate::ir::AtomicOp;
use crate::machine::{Inst, Label};

/// Stores `old` with its bits under `mask` taken from `new`, and starts again if that fails.
fn store_or_retry(e: &mut Emitter, [double, address, old, mut new, mask]: [i32; 5], again: Label) {
    if mask != ZERO {
        e.put(rv::xor(T5, new, old));
        e.put(rv::and(T5, T5, mask));
        e.put(rv::xor(T5, T5, old));
        new = T5;
    }
    e.put_access(rv::sc(double, T5, new, address));
    e.put_to(rv::branch(Cc::Ne, T5, ZERO, 0), again);
}

pub(super) fn read_modify_write(e: &mut Emitter, inst: &Inst) {
    let [old, kind, double, address, x, mask, ..] = inst.args;
    let op = AtomicOp::ALL[kind as usize];
    let again = e.label_here();
    e.put_access(rv::lr(double, old, address));
    match op {
        AtomicOp::Add => e.put(rv::add(FULL, T5, old, x)),
        AtomicOp::Sub => e.put(rv::sub(FULL, T5, old, x)),
        AtomicOp::And | AtomicOp::Nand => e.put(rv::and(T5, old, x)),
        AtomicOp::Or => e.put(rv::or(T5, old, x)),
        AtomicOp::Xor => e.put(rv::xor(T5, old, x)),
        AtomicOp::Xchg => e.put(mv(T5, x)),
        AtomicOp::Umin | AtomicOp::Umax | AtomicOp::Smin | AtomicOp::Smax => {
            choose(e, op, [old, x, mask])
        }
    }
    if op == AtomicOp::Nand {
        e.put(rv::xori(T5, T5, -1));
    }
    store_or_retry(e, [double, address, old, T5, mask], again);
}

/// Leaves in t5 whichever of `old` and `x` has the lesser, or the greater, field under `mask`.
fn choose(e: &mut Emitter, op: AtomicOp, [old, x, mask]: [i32; 3]) {
    e.put(rv::and(T5, old, mask));
    if matches!(op, AtomicOp::Umin | AtomicOp::Umax) {
        e.put(rv::sltu(T6, T5, x));
    } else {
        // The signed order is the unsigned one, reversed if the top bits differ. They do if the
        // fields' difference in bits is more than half of the mask.
        e.put(rv::xor(T5, T5, x));
        e.put(rv::srli(FULL, T6, mask, 1));
        e.put(rv::sltu(T6, T6, T5));
        e.put(rv::xor(T5, T5, x));
        e.put(rv::sltu(T5, T5, x));
        e.put(rv::xor(T6, T6, T5));
        e.put(mv(T5, old));
    }
    let keep_old = if matches!(op, AtomicOp::Umin | AtomicOp::Smin) { Cc::Ne } else { Cc::Eq };
    e.skipping(rv::branch(keep_old, T6, ZERO, 0), |e| e.put(mv(T5, x)));
}

pub(super) fn compare_and_swap(e: &mut Emitter, inst: &Inst) {
    let [old, double, address, expected, new, mask, ..] = inst.args;
    let (again, done) = (e.label_here(), e.out.new_label());
    e.put_access(rv::lr(double, old, address));
    if mask != ZERO {
        e.put(rv::and(T5, old, mask));
    }
    e.put_to(rv::branch(Cc::Ne, if mask == ZERO { old } else { T5 }, expected, 0), done);
    store_or_retry(e, [double, address, old, new, mask], again);
    e.bind(done);
}
