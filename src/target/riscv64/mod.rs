//! RISC-V. The instructions are in `meta/riscv64.rs`, and the rules in `isle/riscv64/`.

mod atomics;
mod branches;
mod constants;
mod frame;
mod link;
mod memory;
mod rules;
mod sequences;

use self::rv::{Cc, Fill, Width};
use super::{Feature, Target};
use crate::code::RelocationKind;
use crate::ir::{Extension, Opcode, Symbol, Value};
use crate::machine::abi::{Convention, ResultRegisters, VaList};
use crate::machine::table::Row;
use crate::machine::{
    Backend, Destination, Inst, Label, Lower, Recorded, Reg, Registers, op, rule_entry_points,
};
use regalloc2::{PReg, RegClass};
use smallvec::SmallVec;

#[allow(unused, clippy::all)]
mod rv {
    use super::syntax;
    use crate::machine::table::*;
    include!(concat!(env!("OUT_DIR"), "/riscv64_table.rs"));
}

mod syntax {
    /// A shift's amount, which must be below 32 if the row's first argument makes it a `w` form.
    pub(super) fn shift_amount(amount: i32, args: &crate::machine::table::Args) -> Option<String> {
        (amount < 64 >> args[0]).then(|| amount.to_string())
    }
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

impl Backend for Riscv64 {
    const ROWS: &[Row] = &rv::ROWS;

    const CONVENTION: &Convention = &Convention {
        int_args: 10..18,
        float_args: 10..18,
        results: ResultRegisters(2, 2, 4),
        llvm_results: ResultRegisters(2, 2, 2),
        struct_return: None,
        floats_overflow_to_ints: true,
        even_pairs: false,
        keeps_arrays_whole: false,
        structures_on_stack: false,
        trusts_extension: true,
        short_vectors_as_doubles: false,
        va_list: VaList::Pointer,
    };

    const REGISTERS: &Registers = &Registers {
        caller_saved: [0x3003_fce0, 0xf003_fcff, 0],
        callee_saved: [0x0ffc_0300, 0x0ffc_0300, 0],
        zero: ZERO,
        sp: SP,
        fp: FP,
        link: RA,
        scratch: [T6, T5],
        callee: 6,
        first_dwarf: [0, 32, 96],
    };
    const PATCHED_CALL_BYTES: u32 = 28;
    const IDLE_PATCHPOINT_KEEPS_LINK: bool = true;

    fn is_native(target: Target, op: Opcode, ty: crate::ir::Type) -> bool {
        use Opcode::*;
        if ty.is_vector() {
            return false;
        }
        let in_zbb = matches!(
            op,
            Smin | Smax | Umin | Umax | Iabs | Rotl | Rotr | Clz | Ctz | Popcnt | Bswap
        );
        op == Fcopysign || (in_zbb && target.has(Feature::Zbb))
    }

    rule_entry_points!(rules);

    #[inline]
    fn shortens(target: Target) -> bool {
        target.has(Feature::Compressed)
    }

    fn respell(_: &Inst, text: String) -> String {
        text
    }

    fn expand(e: &mut Emitter, inst: &Inst) {
        let [a, b, c, d, amount, ..] = inst.args;
        match inst.op {
            op::CONSTANT => constants::build(e, a, op::join(b, c)),
            op::FLOAT_CONSTANT => constants::build_float(e, a, b != 0, op::join(c, d)),
            op::CONSTANT_TABLE => {
                let table = e.constant_table(b, c);
                e.put_to(rv::auipc(a, 0), table);
            }
            op::RETURN_ADDRESS => e.put(rv::lx(Width::D, a, -8, FP)),
            rv::SHIFT_PAIR => {
                e.put(rv::slli(FULL, a, c, d));
                e.put(Inst::new(
                    if b == Fill::Signs as i32 { rv::SRAI } else { rv::SRLI },
                    [0, a, a, amount],
                ));
            }
            rv::SELECT | rv::SELECT_FLOAT => branches::select(e, inst),
            rv::RMW_LOOP => atomics::read_modify_write(e, inst),
            _ => atomics::compare_and_swap(e, inst),
        }
    }

    #[inline]
    fn copy(e: &mut Emitter, to: PReg, from: PReg) {
        let copy = if to.class() == RegClass::Int { mv } else { fmv };
        e.put(copy(to.hw_enc() as i32, from.hw_enc() as i32));
    }

    fn symbol_address(
        e: &mut Emitter,
        to: i32,
        kind: RelocationKind,
        symbol: &Symbol,
        addend: i32,
    ) {
        let low_bits =
            if kind == RelocationKind::Address { mv(to, to) } else { rv::lx(Width::D, to, 0, to) };
        e.put_relocated(&[rv::auipc(to, 0), low_bits], kind, symbol, addend);
    }

    fn call(e: &mut Emitter, destination: Destination, tail: bool) {
        let callee = Self::REGISTERS.callee as i32;
        let (link, through) = if tail { (ZERO, callee) } else { (RA, RA) };
        match destination {
            Destination::Symbol(symbol) => {
                e.put_relocated(
                    &[rv::auipc(through, 0), rv::jalr(link, 0, through)],
                    RelocationKind::Call,
                    symbol,
                    0,
                );
            }
            Destination::Register => e.put(rv::jalr(link, 0, callee)),
        }
    }

    /// Twelve bits at a time, in the one register that a patchpoint may change.
    fn go_to_address(address: u64, call: bool) -> SmallVec<[Inst; 8]> {
        let (link, through) = if call { (RA, RA) } else { (ZERO, T6) };
        let low = |value: i64| split(value as i32).1;
        let mut steps = SmallVec::from_slice(&[rv::jalr(link, low(address as i64), through)]);
        let mut rest = (address as i64).wrapping_sub(low(address as i64).into());
        while i32::try_from(rest).is_err() {
            rest >>= 12;
            steps.push(rv::slli(FULL, through, through, 12));
            steps.extend((low(rest) != 0).then(|| rv::addi(FULL, through, through, low(rest))));
            rest -= i64::from(low(rest));
        }
        steps.push(rv::lui(through, split(rest as i32).0));
        steps.reverse();
        steps
    }

    /// An index of 2^31 or more is sign-extended, and so is still above any count.
    fn switch(e: &mut Emitter, index: i32, count: u32, default: Label, table: Label) {
        constants::build(e, T5, count.into());
        e.put_to(rv::branch(Cc::Geu, index, T5, 0), default);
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

    fn ret() -> Inst {
        rv::jalr(ZERO, 0, RA)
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
