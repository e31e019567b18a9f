//! AArch64. The instructions are in `meta/aarch64/`, and the rules in `isle/aarch64/`.

mod atomics;
mod branches;
mod calls;
mod constants;
mod frame;
mod intrinsics;
mod link;
mod memory;
mod rules;
mod sequences;
mod streaming;
mod syntax;
mod vectors;

use self::a64::{Logic, Unary};
use self::vectors::scalable;
use super::Target;
use crate::ir::Type;
use crate::machine::table::Row;
use crate::machine::{
    Access, Addressing, Backend, Carrying, Direction, GroupKind, Inst, Lower, Registers,
};
use regalloc2::{PReg, RegClass};

#[allow(unused, clippy::all)]
mod a64 {
    use super::syntax;
    use crate::machine::table::*;
    include!(concat!(env!("OUT_DIR"), "/aarch64_table.rs"));
}

type Emitter<'a> = crate::machine::Emitter<'a, Aarch64>;

const SP: i32 = -1;
const IP0: i32 = 16;
const IP1: i32 = 17;
const FP: i32 = 29;
const LR: i32 = 30;
const ZR: i32 = 31;

/// Register sizes, as instructions take them.
const W: bool = false;
const X: bool = true;

pub(crate) struct Aarch64;

impl Carrying for Aarch64 {
    const SIMPLE_EXPANSIONS: &[u16] = &[a64::LOAD_INDEXED, a64::STORE_INDEXED];
}

impl Backend for Aarch64 {
    const ROWS: &[Row] = &a64::ROWS;

    // x18 is left to the platform. Only the low halves of v8-v15 are callee-saved: all that a
    // scalar uses.
    const REGISTERS: &Registers = &Registers {
        caller_saved: [0xffff, 0xffff_00ff, 0xffff],
        callee_saved: [0x7ff << 19, 0xff00, 0],
        zero: ZR,
        sp: SP,
        fp: FP,
        link: LR,
        pinned: 21,
        scratch: [IP0, IP1],
        callee: 9,
        first_dwarf: [0, 64, 48],
    };

    #[inline]
    fn class_of(ty: Type) -> RegClass {
        match ty {
            _ if ty.is_int() => RegClass::Int,
            _ if ty.is_mask() => RegClass::Vector,
            _ => RegClass::Float,
        }
    }

    #[inline]
    fn spill_bytes(ty: Type) -> u32 {
        match ty {
            _ if !ty.is_scalable() => ty.bytes(),
            _ if ty.is_mask() => scalable::PREDICATE_BYTES,
            _ => scalable::VECTOR_BYTES,
        }
    }

    fn prepare(lower: &mut Lower<Self>) -> crate::Result<()> {
        streaming::prepare(lower)
    }

    #[inline]
    fn group_kind(op: u16) -> GroupKind {
        streaming::emit::group_kind(op)
    }

    fn suits_mode(e: &Emitter, inst: &Inst) -> bool {
        streaming::emit::suits_mode(e, inst)
    }

    fn respell(inst: &Inst, text: String) -> String {
        syntax::alias(inst).unwrap_or(text).replace("xsp", "sp").replace("bti_", "bti ")
    }

    const PAIRED_BYTES: usize = 4;

    #[inline]
    fn pair(accesses: [crate::machine::Transfer; 2]) -> Option<Inst> {
        memory::pair(accesses)
    }

    fn expand_own(e: &mut Emitter, inst: &Inst) {
        let [a, b, c, ..] = inst.args;
        match inst.op {
            a64::V_CONSTANT => vectors::constants::build(e, inst),
            a64::JOIN_HALVES => {
                e.put(a64::fmov_from_int(X, a, b));
                e.put(a64::fmov_to_high(a, c));
            }
            a64::CHANGE_MODE..=a64::RESTORE_LAZY_SAVE => streaming::emit::expand(e, inst),
            a64::RMW_LOOP => atomics::read_modify_write(e, inst),
            a64::WIDE_RMW_LOOP => atomics::wide_read_modify_write(e, inst),
            a64::WIDE_CAS_LOOP => atomics::wide_compare_and_swap(e, inst),
            a64::COMPARE_AND_SWAP => atomics::compare_and_swap(e, inst),
            a64::LOAD_INDEXED | a64::LOAD_FLOAT_INDEXED => {
                memory::indexed(e, Direction::Load, inst)
            }
            a64::STORE_INDEXED | a64::STORE_FLOAT_INDEXED => {
                memory::indexed(e, Direction::Store, inst)
            }
            _ => e.lacks_expansion(inst),
        }
    }

    #[inline]
    fn copy(e: &mut Emitter, to: PReg, from: PReg) {
        let [rd, rn] = [to, from].map(|reg| reg.hw_enc() as i32);
        let inst = if to.class() == RegClass::Int {
            a64::mov(X, rd, rn)
        } else if scalable::holds_scalable(e, to) {
            scalable::copy(to.class(), rd, rn)
        } else if e.frame.widest[1] > 8 && !streaming::emit::has_simd(e) {
            e.put(a64::fmov_from_high(IP0, rn));
            e.put(a64::funary(Unary::Mov, X, rd, rn));
            a64::fmov_to_high(rd, IP0)
        } else if e.frame.widest[1] > 8 {
            a64::v_logic(Logic::Orr, rd, rn, rn)
        } else {
            a64::funary(Unary::Mov, X, rd, rn)
        };
        e.put(inst);
    }

    #[inline]
    fn spill(e: &mut Emitter, direction: Direction, reg: PReg, base: i32, offset: i32) {
        let access = match e.frame.widest[reg.class() as usize] {
            ..16 => Access::whole(reg),
            _ if reg.class() == RegClass::Float && !scalable::holds_scalable(e, reg) => {
                Access::F128
            }
            _ => {
                return scalable::transfer(
                    e,
                    direction,
                    (reg.class(), 1 << reg.hw_enc()),
                    (base, offset),
                );
            }
        };
        Self::access(e, direction, access, reg.hw_enc() as i32, base, offset);
    }

    fn trap() -> Inst {
        a64::udf()
    }

    fn nop() -> Inst {
        a64::nop()
    }

    fn alignment(_: Target) -> u32 {
        4
    }
}
