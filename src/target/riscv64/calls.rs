//! The lp64d convention, and the instructions that call or name a symbol.

use super::rv::{self, Need, Width};
use super::{Emitter, FULL, RA, Riscv64, T6, ZERO, mv, split};
use crate::code::RelocationKind;
use crate::ir::{Symbol, Type};
use crate::machine::abi::{Convention, ResultRegisters, VaList};
use crate::machine::{Backend, Calling, Destination, Inst};
use crate::target::link::Link;
use smallvec::SmallVec;

impl Calling for Riscv64 {
    const CONVENTION: &Convention = &Convention {
        int_args: 10..18,
        float_args: 10..18,
        int_order: None,
        vector_args: 8..24,
        is_third_class: Type::is_vector,
        scalable_kept: [0; 3],
        results: ResultRegisters(2, 2, 4),
        llvm_results: ResultRegisters(2, 2, 2),
        struct_return: None,
        returns_struct_address: false,
        float_count: None,
        floats_overflow_to_ints: true,
        even_pairs: false,
        keeps_pairs_whole: false,
        keeps_arrays_whole: false,
        structures_on_stack: false,
        trusts_extension: true,
        short_vectors_as_doubles: false,
        lone_lanes_as_scalars: false,
        va_list: VaList::Pointer,
    };
    const LINK: &dyn Link = &Self;
    const PATCHED_CALL_BYTES: u32 = 28;
    const IDLE_PATCHPOINT_KEEPS_LINK: bool = true;

    fn store_wide(_: Type, reg: i32, base: i32, offset: i32) -> Inst {
        rv::store_vector(Need::Aligned8, reg, base, offset)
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

    fn ret() -> Inst {
        rv::jalr(ZERO, 0, RA)
    }
}
