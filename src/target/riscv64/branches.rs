//! The forms of each instruction with a label, by how far they reach; jump tables; and selects.
//!
//! A jump is `c.j`, `j`, or `auipc` and `jalr`. A conditional branch is `c.beqz` or the like, itself,
//! or its inverse over a jump. An address, given as an `auipc`, and a load are always two
//! instructions.

use super::rv::{self, Cc, ROWS, Width};
use super::{Emitter, FULL, Riscv64, T5, T6, ZERO, fmv, mv, split};
use crate::machine::{Backend, Buffer, Inst, Label, Materialising, Reaching};
use crate::target::Feature;
use crate::{Result, Target};

#[inline]
fn bytes_of(target: Target, inst: &Inst) -> Option<u8> {
    Some(ROWS[usize::from(inst.op)].encode_shortest(&inst.args, Riscv64::shortens(target))?.1)
}

/// The bytes of the inverse of a branch, which only has to skip a jump.
fn skip_bytes(target: Target, branch: &Inst) -> u8 {
    bytes_of(target, branch).unwrap_or(4)
}

pub(super) fn select(e: &mut Emitter, inst: &Inst) {
    let [to, cc, a, b, x, y, _] = inst.args;
    let (copy, float): (fn(i32, i32) -> Inst, _) =
        if inst.op == rv::SELECT { (mv, false) } else { (fmv, true) };
    let (branch, done) = (rv::branch(cc, a, b, 0), e.out.new_label());
    if to == y {
        e.put_to(Riscv64::invert(branch), done);
        e.put(copy(to, x));
    } else if to == x || float || (to != a && to != b) {
        if to != x {
            e.put(copy(to, x));
        }
        e.put_to(branch, done);
        e.put(copy(to, y));
    } else {
        // The result's register is one that the branch compares.
        let otherwise = e.out.new_label();
        e.put_to(Riscv64::invert(branch), otherwise);
        e.put(copy(to, x));
        e.put_to(rv::j(0), done);
        e.bind(otherwise);
        e.put(copy(to, y));
    }
    e.bind(done);
}

impl Reaching for Riscv64 {
    fn jump() -> Inst {
        rv::j(0)
    }

    #[inline]
    fn reach_bytes(target: Target, inst: &Inst, distance: i32) -> u8 {
        if !matches!(inst.op, rv::J | rv::BRANCH) {
            return 8;
        }
        match bytes_of(target, &inst.to(&ROWS, distance)) {
            Some(bytes) => bytes,
            None if inst.op == rv::J => 8,
            None => {
                let skip = skip_bytes(target, inst);
                skip + Self::reach_bytes(target, &rv::j(0), distance - i32::from(skip))
            }
        }
    }

    fn reach(
        out: &mut Buffer,
        target: Target,
        inst: &Inst,
        distance: i32,
        bytes: u8,
    ) -> Result<()> {
        let (upper, low) = split(distance);
        let [a, b, _, base, ..] = inst.args;
        let (through, second) = match (inst.op, bytes) {
            (_, 2) => return out.put::<Riscv64>(target, &inst.to(&ROWS, distance)),
            (_, 4) => return out.put_long::<Riscv64>(&inst.to(&ROWS, distance)),
            (rv::BRANCH, _) => {
                let skip = skip_bytes(target, inst);
                out.put::<Riscv64>(target, &Riscv64::invert(*inst).to(&ROWS, bytes.into()))?;
                return Self::reach(
                    out,
                    target,
                    &rv::j(0),
                    distance - i32::from(skip),
                    bytes - skip,
                );
            }
            (rv::J, _) => (T6, rv::jalr(ZERO, low, T6)),
            (rv::AUIPC, _) => (a, rv::addi(FULL, a, a, low)),
            (load, _) => (base, Inst::new(load, [a, b, low, base])),
        };
        out.put_long::<Riscv64>(&rv::auipc(through, upper))?;
        out.put_long::<Riscv64>(&second)
    }

    fn label_address(to: i32) -> Inst {
        rv::auipc(to, 0)
    }

    /// An index of 2^31 or more is sign-extended, and so is still above any count.
    fn switch(e: &mut Emitter, index: i32, bound: Option<(u32, Label)>, table: Label) {
        if let Some((count, default)) = bound {
            Self::build_integer(e, T5, count.into());
            e.put_to(rv::branch(Cc::Geu, index, T5, 0), default);
        }
        e.put_to(rv::auipc(T6, 0), table);
        if e.target.has(Feature::Zba) {
            e.put(rv::shadd(2, T5, index, T6));
        } else {
            e.put(rv::slli(FULL, T5, index, 2));
            e.put(rv::add(FULL, T5, T5, T6));
        }
        e.put(rv::lx(Width::W, T5, 0, T5));
        e.put(rv::add(FULL, T6, T6, T5));
        e.put(rv::jalr(ZERO, 0, T6));
    }

    fn branch_if_below(e: &mut Emitter, a: i32, b: i32, label: Label) {
        e.put_to(rv::branch(Cc::Ltu, a, b, 0), label);
    }
}
