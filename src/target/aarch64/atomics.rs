//! Exclusive loops. Each is one instruction to the allocator, because a spill between the
//! exclusive load and its store could keep the store from ever succeeding.

use super::a64::{self, Arith, Cc, Fill, Logic, Otherwise};
use super::{Emitter, IP0, IP1, W};
use crate::ir::AtomicOp;
use crate::machine::{Access, Inst};
use crate::target::Feature;

pub(super) fn read_modify_write(e: &mut Emitter, inst: &Inst) {
    let [old, kind, size, address, x, ..] = inst.args;
    let (op, wide) = (AtomicOp::ALL[kind as usize], size == Access::U64 as i32);
    let again = e.label_here();
    e.put_access(a64::ldaxr(size, old, address));
    let mut keep_old_if = |cc| {
        let narrow_signed = size < Access::U32 as i32 && matches!(cc, Cc::Lt | Cc::Gt);
        if narrow_signed {
            e.put(a64::bitfield(Fill::Signs, W, IP0, old, 0, (8 << size) - 1));
        }
        e.put(a64::compare(Arith::Sub, wide, if narrow_signed { IP0 } else { old }, x));
        a64::csel(Otherwise::Same, wide, IP0, old, x, cc)
    };
    let combine = match op {
        AtomicOp::Add => a64::arith(Arith::Add, wide, IP0, old, x),
        AtomicOp::Sub => a64::arith(Arith::Sub, wide, IP0, old, x),
        AtomicOp::And | AtomicOp::Nand => a64::logic(Logic::And, wide, IP0, old, x),
        AtomicOp::Or => a64::logic(Logic::Orr, wide, IP0, old, x),
        AtomicOp::Xor => a64::logic(Logic::Eor, wide, IP0, old, x),
        AtomicOp::Xchg => a64::mov(wide, IP0, x),
        AtomicOp::Umin => keep_old_if(Cc::Lo),
        AtomicOp::Umax => keep_old_if(Cc::Hi),
        AtomicOp::Smin => keep_old_if(Cc::Lt),
        AtomicOp::Smax => keep_old_if(Cc::Gt),
    };
    e.put(combine);
    if op == AtomicOp::Nand {
        e.put(a64::mvn(wide, IP0, IP0));
    }
    e.put_access(a64::stlxr(size, IP1, IP0, address));
    e.put_to(a64::cbz(Cc::Ne, W, IP1, 0), again);
}

pub(super) fn compare_and_swap(e: &mut Emitter, inst: &Inst) {
    let [old, size, address, expected, new, ..] = inst.args;
    let wide = size == Access::U64 as i32;
    if e.target.has(Feature::Lse) {
        e.put(a64::mov(wide, old, expected));
        return e.put_access(a64::casal(size, old, new, address));
    }
    let (again, done) = (e.label_here(), e.out.new_label());
    e.put_access(a64::ldaxr(size, old, address));
    e.put(a64::compare(Arith::Sub, wide, old, expected));
    e.put_to(a64::b_if(Cc::Ne, 0), done);
    e.put_access(a64::stlxr(size, IP1, new, address));
    e.put_to(a64::cbz(Cc::Ne, W, IP1, 0), again);
    e.bind(done);
}
