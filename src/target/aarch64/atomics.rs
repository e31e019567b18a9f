//! Exclusive loops. Each is one instruction to the allocator, because a spill between the
//! exclusive load and its store could keep the store from ever succeeding.

use super::a64::{self, Arith, Cc, Fill, Logic, Otherwise};
use super::{Emitter, IP0, IP1, W, X};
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

pub(super) fn wide_read_modify_write(e: &mut Emitter, inst: &Inst) {
    let [old_low, old_high, status, kind, address, low, high] = inst.args;
    let op = AtomicOp::ALL[kind as usize];
    let again = e.label_here();
    e.put_access(a64::ldaxp(old_low, old_high, address));
    let halves = [(IP0, old_low, low), (IP1, old_high, high)];
    if !matches!(op, AtomicOp::And | AtomicOp::Nand | AtomicOp::Or | AtomicOp::Xor | AtomicOp::Xchg)
    {
        let arith = if op == AtomicOp::Add { Arith::Add } else { Arith::Sub };
        e.put(a64::arith_flags(arith, IP0, old_low, low));
        e.put(a64::arith_carry(arith, IP1, old_high, high));
    }
    for (new, old, x) in halves {
        let keep_old_if = |cc| a64::csel(Otherwise::Same, X, new, old, x, cc);
        e.put(match op {
            AtomicOp::Add | AtomicOp::Sub => continue,
            AtomicOp::And | AtomicOp::Nand => a64::logic(Logic::And, X, new, old, x),
            AtomicOp::Or => a64::logic(Logic::Orr, X, new, old, x),
            AtomicOp::Xor => a64::logic(Logic::Eor, X, new, old, x),
            AtomicOp::Xchg => a64::mov(X, new, x),
            // The zero flag is that of the high half alone, so none of these may test it.
            AtomicOp::Umin => keep_old_if(Cc::Lo),
            AtomicOp::Umax => keep_old_if(Cc::Hs),
            AtomicOp::Smin => keep_old_if(Cc::Lt),
            AtomicOp::Smax => keep_old_if(Cc::Ge),
        });
        if op == AtomicOp::Nand {
            e.put(a64::mvn(X, new, new));
        }
    }
    e.put_access(a64::stlxp(status, IP0, IP1, address));
    e.put_to(a64::cbz(Cc::Ne, W, status, 0), again);
}

/// A pair is only known to have been read at once if a store to it then succeeds, so a failed
/// comparison stores back what it found.
pub(super) fn wide_compare_and_swap(e: &mut Emitter, inst: &Inst) {
    let [old_low, old_high, address, expected_low, expected_high, low, high] = inst.args;
    let (again, differs, stored) = (e.label_here(), e.out.new_label(), e.out.new_label());
    e.put_access(a64::ldaxp(old_low, old_high, address));
    for (old, expected) in [(old_low, expected_low), (old_high, expected_high)] {
        e.put(a64::compare(Arith::Sub, X, old, expected));
        e.put_to(a64::b_if(Cc::Ne, 0), differs);
    }
    e.put_access(a64::stlxp(IP1, low, high, address));
    e.put_to(a64::b(0), stored);
    e.bind(differs);
    e.put_access(a64::stlxp(IP1, old_low, old_high, address));
    e.bind(stored);
    e.put_to(a64::cbz(Cc::Ne, W, IP1, 0), again);
}
