//! x86-64. The instructions are in `meta/x86_64/`, and the rules in `isle/x86_64/`.

mod atomics;
mod branches;
mod calls;
mod constants;
mod flags;
mod floats;
mod frame;
mod integers;
mod link;
mod memory;
mod nops;
mod rules;
mod slots;
mod vectors;
pub(crate) mod x64;

use self::x64::{Address, Q};
use super::{Feature, Target};
use crate::machine::table::Row;
use crate::machine::{Access, Addressing, Backend, Carrying, Decoded, Direction, Inst, Registers};
use regalloc2::{PReg, RegClass};

type Emitter<'a> = crate::machine::Emitter<'a, X86_64>;

const RAX: i32 = 0;
const RCX: i32 = 1;
const RDX: i32 = 2;
const RBX: i32 = 3;
const RSP: i32 = 4;
const RBP: i32 = 5;
/// It is allocated, but holds nothing at entry or where a rule has claimed it.
const R10: i32 = 10;
/// The scratch register.
const R11: i32 = 11;
/// Stands for the return address, as in DWARF.
const LINK: i32 = 16;
/// Stands for a register that is always zero. Only a stack probe names it.
const NO_ZERO: i32 = 17;

pub(crate) struct X86_64;

/// Whether floats and vectors have their VEX encodings.
#[inline]
fn has_avx(e: &Emitter) -> bool {
    e.target.has(Feature::Avx)
}

impl Carrying for X86_64 {
    const SIMPLE_EXPANSIONS: &[u16] = &[x64::SUM, x64::TEST_ZERO, x64::SET_WHOLE];
}

impl Backend for X86_64 {
    const ROWS: &[Row] = &x64::ROWS;

    const REGISTERS: &Registers = &Registers {
        caller_saved: [0x07c7, 0xffff, 0],
        callee_saved: [0xf028, 0, 0],
        zero: NO_ZERO,
        sp: RSP,
        fp: RBP,
        link: LINK,
        pinned: 15,
        scratch: [R10, R11],
        callee: R10 as usize,
        first_dwarf: [0, 17, 0],
    };

    const FAST_ALIGNMENT: u32 = 16;

    #[inline]
    fn dwarf_int(reg: i32) -> u16 {
        [0, 2, 1, 3, 7, 6, 4, 5].get(reg as usize).copied().unwrap_or(reg as u16)
    }

    #[inline]
    fn shortens(_: Target) -> bool {
        true
    }

    #[inline]
    fn encode(inst: &Inst, short: bool, out: &mut Vec<u8>) -> Option<()> {
        x64::encode(inst, short, out)
    }

    fn decode(bytes: &[u8]) -> Option<Decoded> {
        x64::decode(bytes)
    }

    #[inline]
    fn put_chosen(e: &mut Emitter, mut inst: Inst) {
        if x64::has_memory(inst.op) {
            if vectors::is_pooled(inst.args[x64::BASE]) {
                return vectors::put_pooled(e, inst);
            }
            (inst.args[x64::BASE], inst.args[x64::DISP]) =
                e.frame.resolve::<Self>(inst.args[x64::BASE], inst.args[x64::DISP]);
        }
        flags::put(e, inst);
    }

    #[inline]
    fn can_read_slot(inst: &Inst, arg: usize) -> bool {
        slots::can_read(inst, arg)
    }

    fn put_reading_slot(e: &mut Emitter, inst: Inst, arg: usize, offset: i32) {
        slots::read(e, inst, arg, offset);
    }

    fn expand_own(e: &mut Emitter, inst: &Inst) {
        let [a, b, c, d, ..] = inst.args;
        match inst.op {
            x64::CLAIM_SCRATCH | x64::CLAIM_PAIR => {}
            x64::SUM => integers::sum(e, inst),
            x64::DIVISION => integers::division(e, inst),
            x64::SCAN => integers::scan(e, inst),
            x64::TEST_ZERO => flags::test_zero(e, inst),
            x64::ADD_FOR_FLAGS => flags::add(e, inst),
            x64::SET_WHOLE => flags::set_whole(e, a, b),
            x64::FLOAT_EQUALITY => floats::equality(e, inst),
            x64::FLOAT_SELECT => floats::select(e, inst),
            x64::EXTREME => floats::extreme(e, inst),
            x64::FROM_SIGNED => floats::from_signed(e, a != 0, x64::Size::from_log2(b), c, d),
            x64::FROM_UNSIGNED => floats::from_unsigned(e, inst),
            x64::VECTOR_FILL => vectors::fill(e, inst),
            x64::READABLE_LANES => vectors::readable_lanes(e, inst),
            x64::RMW_LOOP => atomics::read_modify_write(e, inst),
            x64::WIDE_CAS => e.put_access(x64::cmpxchg16b(Address::at(c, 0))),
            x64::WIDE_RMW_LOOP => atomics::wide_read_modify_write(e, inst),
            _ => e.lacks_expansion(inst),
        }
    }

    #[inline]
    fn copy(e: &mut Emitter, to: PReg, from: PReg) {
        let [d, s] = [to, from].map(|reg| reg.hw_enc() as i32);
        match to.class() {
            RegClass::Int => flags::put_keeping(e, x64::mov(Q, d, s), d),
            _ => vectors::copy(e, d, s),
        }
    }

    #[inline]
    fn spill(e: &mut Emitter, direction: Direction, reg: PReg, base: i32, offset: i32) {
        let number = reg.hw_enc() as i32;
        match e.frame.widest[reg.class() as usize] {
            ..16 => Self::access(e, direction, Access::whole(reg), number, base, offset),
            _ => vectors::spill(e, direction, number, Address::at(base, offset)),
        }
    }

    fn trap() -> Inst {
        x64::ud2()
    }

    fn nop() -> Inst {
        x64::nop()
    }

    fn long_nop(bytes: u32) -> Option<(Inst, u32)> {
        nops::longest(bytes)
    }

    fn alignment(_: Target) -> u32 {
        1
    }
}
