//! The System V convention, and the instructions that call or name a symbol.

use super::x64::{self, Address, Q, RIP};
use super::{Emitter, R10, R11, RAX, X86_64, link, vectors};
use crate::code::RelocationKind;
use crate::ir::{Symbol, Type};
use crate::machine::abi::{Convention, ResultRegisters, VaList};
use crate::machine::{Access, Calling, Destination, Inst, op};
use crate::target::link::Link;
use smallvec::{SmallVec, smallvec};

impl Calling for X86_64 {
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
    const LINK: &dyn Link = &Self;
    const PATCHED_CALL_BYTES: u32 = 13;
    const IDLE_PATCHPOINT_KEEPS_LINK: bool = false;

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

    fn ret() -> Inst {
        x64::ret()
    }
}
