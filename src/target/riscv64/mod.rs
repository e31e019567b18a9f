//! RISC-V. The instructions are in `meta/riscv64/`, and the rules in `isle/riscv64/`.

mod atomics;
mod branches;
mod calls;
mod constants;
mod frame;
mod link;
mod memory;
mod rules;
mod sequences;
mod syntax;
mod vectors;

use self::rv::Fill;
use super::{Feature, Target};
use crate::ir::Type;
use crate::machine::modes::Setting;
use crate::machine::table::Row;
use crate::machine::{Access, Addressing, Backend, Carrying, Direction, Inst, Registers};
use regalloc2::{PReg, RegClass};

#[allow(unused, clippy::all)]
mod rv {
    use super::syntax;
    use crate::machine::table::*;
    include!(concat!(env!("OUT_DIR"), "/riscv64_table.rs"));
}

type Emitter<'a> = crate::machine::Emitter<'a, Riscv64>;

const ZERO: i32 = 0;
const RA: i32 = 1;
const SP: i32 = 2;
const TP: i32 = 4;
const FP: i32 = 8;
const T5: i32 = 30;
const T6: i32 = 31;

/// As the `w` of an instruction: its form for all 64 bits.
const FULL: bool = false;

pub(crate) struct Riscv64;

fn mv(to: i32, from: i32) -> Inst {
    rv::addi(FULL, to, from, 0)
}

fn fmv(to: i32, from: i32) -> Inst {
    rv::fsgnj(true, to, from, from)
}

/// Splits a value into the fields of a `lui` or `auipc` and of the addition after it.
fn split(value: i32) -> (i32, i32) {
    (value.wrapping_add(0x800) >> 12 & 0xfffff, value << 20 >> 20)
}

impl Carrying for Riscv64 {
    const CARRIER: Option<i32> = None;
    const SIMPLE_EXPANSIONS: &[u16] = &[rv::SHIFT_PAIR];
}

impl Backend for Riscv64 {
    const ROWS: &[Row] = &rv::ROWS;

    const REGISTERS: &Registers = &Registers {
        caller_saved: [0x3003_fce0, 0xf003_fcff, 0x7fff_ffff],
        callee_saved: [0x0ffc_0300, 0x0ffc_0300, 0],
        zero: ZERO,
        sp: SP,
        fp: FP,
        link: RA,
        pinned: 27,
        scratch: [T6, T5],
        callee: 6,
        first_dwarf: [0, 32, 96],
    };

    const SETTINGS: &[Setting] = vectors::SETTINGS;

    #[inline]
    fn class_of(ty: Type) -> RegClass {
        match ty {
            _ if ty.is_int() => RegClass::Int,
            _ if ty.is_vector() => RegClass::Vector,
            _ => RegClass::Float,
        }
    }

    #[inline]
    fn shortens(target: Target) -> bool {
        target.has(Feature::Compressed)
    }

    fn expand_own(e: &mut Emitter, inst: &Inst) {
        let [a, b, c, d, amount, ..] = inst.args;
        match inst.op {
            rv::SHIFT_PAIR => {
                e.put(rv::slli(FULL, a, c, d));
                e.put(Inst::new(
                    if b == Fill::Signs as i32 { rv::SRAI } else { rv::SRLI },
                    [0, a, a, amount],
                ));
            }
            rv::SELECT | rv::SELECT_FLOAT => branches::select(e, inst),
            rv::RMW_LOOP => atomics::read_modify_write(e, inst),
            rv::CAS_LOOP => atomics::compare_and_swap(e, inst),
            _ => vectors::expand(e, inst),
        }
    }

    #[inline]
    fn copy(e: &mut Emitter, to: PReg, from: PReg) {
        let copy = match to.class() {
            RegClass::Int => mv,
            RegClass::Float => fmv,
            RegClass::Vector => rv::vmv1r,
        };
        e.put(copy(to.hw_enc() as i32, from.hw_enc() as i32));
    }

    #[inline]
    fn spill(e: &mut Emitter, direction: Direction, reg: PReg, base: i32, offset: i32) {
        let number = reg.hw_enc() as i32;
        match reg.class() {
            RegClass::Vector => vectors::access(e, direction, number, base, offset),
            _ => Self::access(e, direction, Access::whole(reg), number, base, offset),
        }
    }

    fn trap() -> Inst {
        rv::unimp()
    }

    fn nop() -> Inst {
        mv(ZERO, ZERO)
    }

    fn alignment(target: Target) -> u32 {
        if target.has(Feature::Compressed) { 2 } else { 4 }
    }
}
