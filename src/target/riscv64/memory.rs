//! Loads, stores and address arithmetic, at any offset.

use super::rv::{self, Width};
use super::{Emitter, FULL, Riscv64, T6, split};
use crate::machine::{Access, Addressing, Direction, Materialising};

impl Addressing for Riscv64 {
    fn add_offset(e: &mut Emitter, to: i32, base: i32, offset: i32) {
        if split(offset).0 == 0 {
            return e.put(rv::addi(FULL, to, base, offset));
        }
        Self::build_integer(e, T6, offset.into());
        e.put(rv::add(FULL, to, base, T6));
    }

    fn align_down(e: &mut Emitter, reg: i32, align: u32) {
        e.put(rv::srli(FULL, reg, reg, align.ilog2() as i32));
        e.put(rv::slli(FULL, reg, reg, align.ilog2() as i32));
    }

    #[inline]
    fn access(
        e: &mut Emitter,
        direction: Direction,
        access: Access,
        reg: i32,
        mut base: i32,
        offset: i32,
    ) {
        let low = split(offset).1;
        if low != offset {
            Self::build_integer(e, T6, i64::from(offset) - i64::from(low));
            e.put(rv::add(FULL, T6, T6, base));
            base = T6;
        }
        let (size, double) = (access.log2_bytes(), access == Access::F64);
        e.put_access(match (direction, access.is_float()) {
            (Direction::Load, true) => rv::flx(double, reg, low, base),
            (Direction::Store, true) => rv::fsx(double, reg, low, base),
            (Direction::Store, false) => rv::sx(size, reg, low, base),
            (Direction::Load, false) if access.is_signed() || access == Access::U64 => {
                rv::lx(size, reg, low, base)
            }
            (Direction::Load, false) => rv::lx(Width::Bu as i32 + size, reg, low, base),
        });
    }
}
