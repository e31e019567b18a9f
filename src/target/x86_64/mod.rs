//! x86-64. The instructions are in `meta/x86_64/`, and the rules in `isle/x86_64/`.

mod atomics;
mod branches;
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

use self::x64::{Address, Cc, Q, RIP};
use super::{Feature, Target};
use crate::code::RelocationKind;
use crate::ir::{Extension, Opcode, Symbol, Type, Value};
use crate::machine::abi::{Convention, ResultRegisters, VaList};
use crate::machine::table::Row;
use crate::machine::{
    Access, Addressing, Backend, Destination, Direction, Inst, Label, Lower, Recorded, Reg,
    Registers, op, rule_entry_points,
};
use regalloc2::{PReg, RegClass};
use smallvec::{SmallVec, smallvec};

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

impl Backend for X86_64 {
    const ROWS: &[Row] = &x64::ROWS;

    const CONVENTION: &Convention = &Convention {
        int_args: 0..6,
        float_args: 0..8,
        // rdi, rsi, rdx, rcx, r8 and r9; then rax, rdx, rcx, rsi, rdi and r8.
        int_order: Some([&[7, 6, 2, 1, 8, 9], &[0, 2, 1, 6, 7, 8]]),
        vector_args: 0..0,
        is_third_class: |_| false,
        scalable_kept: [0; 3],
        results: ResultRegisters(2, 2, 2),
        llvm_results: ResultRegisters(3, 4, 7),
        struct_return: None,
        returns_struct_address: true,
        float_count: Some(RAX as usize),
        floats_overflow_to_ints: false,
        even_pairs: false,
        keeps_pairs_whole: true,
        keeps_arrays_whole: false,
        structures_on_stack: true,
        trusts_extension: false,
        short_vectors_as_doubles: false,
        lone_lanes_as_scalars: true,
        va_list: VaList::SystemV,
    };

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

    const PATCHED_CALL_BYTES: u32 = 13;
    const IDLE_PATCHPOINT_KEEPS_LINK: bool = false;
    const FAST_ALIGNMENT: u32 = 16;

    #[inline]
    fn dwarf_int(reg: i32) -> u16 {
        [0, 2, 1, 3, 7, 6, 4, 5].get(reg as usize).copied().unwrap_or(reg as u16)
    }

    fn is_native(target: Target, op: Opcode, ty: Type) -> bool {
        use Opcode::*;
        if ty.is_vector() {
            return vectors::is_native(target, op, ty);
        }
        matches!(op, Rotl | Rotr | Clz | Ctz | Popcnt | Bswap | Fcopysign)
            || (op == Fma && target.has(Feature::Fma))
    }

    rule_entry_points!(rules);

    #[inline]
    fn shortens(_: Target) -> bool {
        true
    }

    #[inline]
    fn encode(inst: &Inst, short: bool, out: &mut Vec<u8>) -> Option<()> {
        x64::encode(inst, short, out)
    }

    fn decode(bytes: &[u8]) -> Option<super::backend::Decoded> {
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

    fn expand(e: &mut Emitter, inst: &Inst) {
        let [a, b, c, d, ..] = inst.args;
        match inst.op {
            op::CONSTANT => constants::build(e, a, op::join(b, c)),
            op::FLOAT_CONSTANT => constants::build_float(e, a, b != 0, op::join(c, d) as u64),
            op::CONSTANT_TABLE => {
                let table = e.constant_table(b, c);
                e.put_to(x64::lea(Q, a, Address::at(RIP, 0)), table);
            }
            op::RETURN_ADDRESS => e.put(x64::mov(Q, a, Address::at(RBP, 8))),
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
            _ => atomics::wide_read_modify_write(e, inst),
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

    fn store_wide(ty: Type, reg: i32, base: i32, offset: i32) -> Inst {
        match ty.bytes() {
            32 => vectors::store_long(reg, Address::at(base, offset)),
            _ => op::store_float(reg, Access::F128, base, offset),
        }
    }

    fn clear_long_vectors(e: &mut Emitter) {
        e.put(x64::vzeroupper());
    }

    fn symbol_address(
        e: &mut Emitter,
        to: i32,
        kind: RelocationKind,
        symbol: &Symbol,
        addend: i32,
    ) {
        let inst = match kind {
            RelocationKind::Address => x64::lea(Q, to, Address::at(RIP, 0)),
            _ => x64::mov(Q, to, Address::at(RIP, 0)),
        };
        e.put_relocated(&[inst], kind, symbol, addend);
    }

    fn call(e: &mut Emitter, destination: Destination, tail: bool) {
        match (destination, tail) {
            (Destination::Symbol(symbol), _) => {
                let inst =
                    if tail { x64::jmp(link::CALL_LEN) } else { x64::call_near(link::CALL_LEN) };
                e.put_relocated(&[inst], RelocationKind::Call, symbol, 0);
            }
            (Destination::Register, false) => e.put(x64::call_indirect(R10)),
            (Destination::Register, true) => e.put(x64::jmp_indirect(R10)),
        }
    }

    /// Always all 64 bits, so that a runtime can change the address in place.
    fn go_to_address(address: u64, call: bool) -> SmallVec<[Inst; 8]> {
        let go = if call { x64::call_indirect(R11) } else { x64::jmp_indirect(R11) };
        smallvec![x64::movabs(R11, address as i32, (address >> 32) as i32), go]
    }

    fn switch(e: &mut Emitter, index: i32, bound: Option<(u32, Label)>, table: Label) {
        branches::switch(e, index, bound, table);
    }

    fn branch_if_below(e: &mut Emitter, a: i32, b: i32, label: Label) {
        e.put(x64::cmp(Q, a, b));
        e.put_to(x64::jcc(Cc::B, 0), label);
    }

    fn ret() -> Inst {
        x64::ret()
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
