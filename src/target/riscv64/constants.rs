//! Whether a constant is built or loaded, and what that costs.

use super::rv::{self, Width};
use super::sequences::{Sequence, is_imm12, sequence};
use super::{Emitter, FULL, Riscv64, T5, T6, ZERO};
use crate::code::RelocationKind;
use crate::machine::{Inst, Materialising, op};
use crate::{Options, Target};
use std::ops::RangeInclusive;

/// From this many instructions on, a load from the constant pool does better.
const POOL_INTEGERS_FROM: usize = 6;
const POOL_FLOATS_FROM: usize = 3;

/// `auipc`, a load, and the wait for memory.
const LOAD_COST: usize = 3;

/// The instructions that leave `value` in the register `to`, unless it is to be loaded.
fn integer_steps(target: Target, options: &Options, to: i32, value: i64) -> Option<Sequence> {
    let steps = sequence(target, to, value);
    (steps.len() < POOL_INTEGERS_FROM || !options.constant_pools).then_some(steps)
}

/// The same for a float, by way of t6.
fn float_steps(
    target: Target,
    options: &Options,
    to: i32,
    double: bool,
    bits: i64,
) -> Option<Sequence> {
    if bits == 0 {
        return Some(Sequence::from_elem(rv::fmv_from_int(double, to, ZERO), 1));
    }
    let mut steps = sequence(target, T6, if double { bits } else { (bits as i32).into() });
    let built = steps.len() < POOL_FLOATS_FROM || !options.constant_pools;
    steps.push(rv::fmv_from_int(double, to, T6));
    built.then_some(steps)
}

impl Materialising for Riscv64 {
    const ADDITIONS: RangeInclusive<i64> = -2048..=2047;

    #[inline]
    fn cost(target: Target, options: &Options, inst: &Inst) -> usize {
        let [_, a, b, c, ..] = inst.args;
        let steps = match inst.op {
            op::CONSTANT if is_imm12(op::join(a, b)) => return 1,
            op::CONSTANT => integer_steps(target, options, T5, op::join(a, b)),
            op::FLOAT_CONSTANT => float_steps(target, options, 0, a != 0, op::join(b, c)),
            rv::ZERO_VECTOR => return 1,
            rv::POOLED_VECTOR => return LOAD_COST + 1,
            op::ADD_OFFSET if is_imm12(b.into()) => return 1,
            op::ADD_OFFSET => return 1 + sequence(target, T6, b.into()).len(),
            _ if a == RelocationKind::Address as i32 => return 2,
            _ => None,
        };
        steps.map_or(LOAD_COST, |steps| steps.len())
    }

    #[inline]
    fn build_integer(e: &mut Emitter, to: i32, value: i64) {
        if is_imm12(value) {
            return e.put(rv::addi(FULL, to, ZERO, value as i32));
        }
        let Some(steps) = integer_steps(e.target, e.options, to, value) else {
            let label = e.out.constant(value as u64);
            return e.put_to(rv::lx(Width::D, to, 0, to), label);
        };
        steps.into_iter().for_each(|inst| e.put(inst));
    }

    fn build_float(e: &mut Emitter, to: i32, double: bool, bits: u64) {
        let Some(steps) = float_steps(e.target, e.options, to, double, bits as i64) else {
            let label = e.out.constant(bits);
            return e.put_to(rv::flx(double, to, 0, T6), label);
        };
        steps.into_iter().for_each(|inst| e.put(inst));
    }
}
