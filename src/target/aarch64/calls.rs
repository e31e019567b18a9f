//! AAPCS64, and the instructions that call or name a symbol.

use super::a64::{self, Arith, Hint, Wide};
use super::{Aarch64, Emitter, IP0, X};
use crate::code::RelocationKind;
use crate::ir::{Symbol, Type};
use crate::machine::abi::{Convention, ResultRegisters, VaList};
use crate::machine::{Backend, Calling, Destination, Inst};
use crate::target::Feature;
use crate::target::link::Link;
use smallvec::SmallVec;

impl Calling for Aarch64 {
    const CONVENTION: &Convention = &Convention {
        int_args: 0..8,
        float_args: 0..8,
        int_order: None,
        vector_args: 0..4,
        is_third_class: Type::is_mask,
        scalable_kept: [0, 0x00ff_ff00, 0xfff0],
        results: ResultRegisters(2, 4, 6),
        llvm_results: ResultRegisters(8, 8, 16),
        struct_return: Some(8),
        returns_struct_address: false,
        float_count: None,
        floats_overflow_to_ints: false,
        even_pairs: true,
        keeps_pairs_whole: false,
        keeps_arrays_whole: true,
        structures_on_stack: true,
        trusts_extension: false,
        short_vectors_as_doubles: true,
        lone_lanes_as_scalars: false,
        va_list: VaList::Aapcs,
    };
    const LINK: &dyn Link = &Self;
    const PATCHED_CALL_BYTES: u32 = 16;
    const IDLE_PATCHPOINT_KEEPS_LINK: bool = false;
    const SUPPORT_CLOBBERS: u32 = 0xc003;

    fn symbol_address(
        e: &mut Emitter,
        to: i32,
        kind: RelocationKind,
        symbol: &Symbol,
        addend: i32,
    ) {
        let low_bits = match kind {
            RelocationKind::Address => a64::arith_imm(Arith::Add, X, to, to, 0),
            _ => a64::scaled(a64::Transfer::LdrX, to, to, 0),
        };
        e.put_relocated(&[a64::adrp(to), low_bits], kind, symbol, addend);
    }

    fn call(e: &mut Emitter, destination: Destination, tail: bool) {
        let callee = Self::REGISTERS.callee as i32;
        match (destination, tail) {
            (Destination::Symbol(symbol), _) => {
                e.put_relocated(
                    &[if tail { a64::b(0) } else { a64::bl(0) }],
                    RelocationKind::Call,
                    symbol,
                    0,
                );
            }
            (Destination::Register, false) => e.put(a64::blr(callee)),
            // A jump may land on a function's `bti c` only if it goes through x16 or x17.
            (Destination::Register, true) => {
                e.put(a64::mov(X, IP0, callee));
                e.put(a64::br(IP0));
            }
        }
    }

    /// Always three moves for 48 bits, so that a runtime can change the address in place.
    fn go_to_address(address: u64, call: bool) -> SmallVec<[Inst; 8]> {
        let top = if address >> 48 == 0 { 2 } else { 3 };
        let moves = (0..=top).rev().map(|index| {
            let how = if index == top { Wide::Zero } else { Wide::Keep };
            a64::mov_wide(how, X, IP0, (address >> (16 * index)) as u16, index)
        });
        moves.chain([if call { a64::blr(IP0) } else { a64::br(IP0) }]).collect()
    }

    fn landing_pad(e: &mut Emitter, call: bool) {
        if e.target.has(Feature::Bti) {
            e.put(a64::hint(if call { Hint::BtiC } else { Hint::BtiJ }));
        }
    }

    fn ret() -> Inst {
        a64::ret()
    }
}
