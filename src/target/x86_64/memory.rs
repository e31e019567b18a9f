//! Loads, stores and address arithmetic. Every offset fits the instruction.

use super::x64::{self, Address, Alu, B, Extend, L, PackedUnary, Q, Size};
use super::{Emitter, NO_ZERO, RAX, RSP, X86_64, has_avx, integers};
use crate::ir::{Global, GlobalData, MemFlags};
use crate::machine::{Access, Addressing, Direction, Inst, Lower};

#[inline]
fn load(avx: bool, access: Access, to: i32, at: Address) -> Inst {
    let size = Size::from_log2(access.log2_bytes());
    match access {
        Access::U8 => x64::extend(Extend::Movzb, L, to, at),
        Access::U16 => x64::extend(Extend::Movzw, L, to, at),
        Access::U32 | Access::U64 => x64::mov(size, to, at),
        Access::S8 => x64::extend(Extend::Movsb, Q, to, at),
        Access::S16 => x64::extend(Extend::Movsw, Q, to, at),
        Access::S32 => x64::extend(Extend::Movsl, Q, to, at),
        Access::F32 | Access::F64 => x64::float_load(avx, size, to, at),
        Access::F128 => x64::packed_unary(avx, PackedUnary::Movups, size, to, at),
    }
}

#[inline]
fn store(avx: bool, access: Access, x: i32, at: Address) -> Inst {
    let size = Size::from_log2(access.log2_bytes());
    match access {
        Access::F32 | Access::F64 => x64::float_store(avx, size, at, x),
        Access::F128 => x64::packed_store(avx, size, at, x),
        _ => x64::mov_store(size, at, x),
    }
}

impl Addressing for X86_64 {
    #[inline]
    fn add_offset(e: &mut Emitter, to: i32, base: i32, offset: i32) {
        match (to, base, offset) {
            (_, _, 0) if to == base => {}
            (RSP, RSP, -8) => e.put(x64::push(RAX)),
            _ => integers::add_up(e, Q, to, Address::at(base, offset)),
        }
    }

    fn align_down(e: &mut Emitter, reg: i32, align: u32) {
        e.put(x64::alu_imm(Alu::And, Q, reg, (align as i32).wrapping_neg()));
    }

    #[inline]
    fn access(
        e: &mut Emitter,
        direction: Direction,
        access: Access,
        reg: i32,
        base: i32,
        offset: i32,
    ) {
        let at = Address::at(base, offset);
        e.put_access(match direction {
            // A probe need only touch the page.
            _ if reg == NO_ZERO => x64::cmp_imm(B, at, 0),
            Direction::Load => load(has_avx(e), access, reg, at),
            Direction::Store => store(has_avx(e), access, reg, at),
        });
    }
}

impl Lower<'_, X86_64> {
    pub(super) fn is_stack_guard(&mut self, global: Global) -> bool {
        matches!(
            self.func.globals.get(global.index()),
            Some(GlobalData::Symbol { name, offset: 0, colocated: false, .. }) if &**name == "__stack_chk_guard"
        )
    }

    pub(super) fn is_volatile(&mut self, flags: MemFlags) -> bool {
        flags.is_volatile()
    }
}
