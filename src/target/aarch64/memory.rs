//! Loads, stores and address arithmetic, at any offset.

use super::a64::{self, Arith, Index, Logic, Step};
use super::{Aarch64, Emitter, IP0, SP, X, constants};
use crate::machine::{Access, Addressing, Direction, Inst, Materialising, Transfer};

/// The `a64::Transfer` for an access. Signed loads fill the whole X register.
#[inline]
fn transfer(direction: Direction, access: Access) -> i32 {
    access.log2_bytes() << 2
        | if direction == Direction::Store { 0 } else { 1 + i32::from(access.is_signed()) }
}

/// The one instruction for an access at this offset, if there is one.
#[inline]
fn direct(direction: Direction, access: Access, reg: i32, base: i32, offset: i32) -> Option<Inst> {
    if access == Access::F128 {
        let way = direction == Direction::Load;
        return match offset {
            0..0x10000 if offset % 16 == 0 => Some(a64::quad_scaled(way, reg, base, offset)),
            -256..256 => Some(a64::quad_unscaled(way, reg, base, offset)),
            _ => None,
        };
    }
    let (how, units) = (transfer(direction, access), offset >> access.log2_bytes());
    let (ops, field) = if units << access.log2_bytes() == offset && (0..4096).contains(&units) {
        ([a64::SCALED, a64::FLOAT_SCALED], units)
    } else if (-256..256).contains(&offset) {
        ([a64::UNSCALED, a64::FLOAT_UNSCALED], offset)
    } else {
        return None;
    };
    Some(Inst::new(ops[usize::from(access.is_float())], [how, reg, base, field]))
}

fn by_index(direction: Direction, access: Access, reg: i32, [base, by, index]: [i32; 3]) -> Inst {
    if access == Access::F128 {
        return a64::quad_indexed(direction == Direction::Load, reg, base, by, index);
    }
    let op = if access.is_float() { a64::FLOAT_INDEXED } else { a64::INDEXED };
    Inst::new(op, [transfer(direction, access), reg, base, by, index])
}

#[inline]
pub(super) fn indexed(e: &mut Emitter, direction: Direction, inst: &Inst) {
    let [reg, access, base, by, index, ..] = inst.args;
    e.put_access(by_index(direction, Access::from_arg(access), reg, [base, by, index]));
}

#[inline]
pub(super) fn pair([low, high]: [Transfer; 2]) -> Option<Inst> {
    let Transfer { direction, access, base, offset, .. } = low;
    let (way, units) = ((direction == Direction::Load).into(), offset >> access.log2_bytes());
    if units << access.log2_bytes() != offset || !(-64..64).contains(&units) {
        return None;
    }
    let op = match (access, base == SP) {
        (Access::U64, true) => a64::PAIR,
        (Access::F64, true) => a64::FLOAT_PAIR,
        (Access::U32, _) => a64::WORD_PAIR,
        (Access::U64, _) => a64::BASED_PAIR,
        (Access::F64, _) => a64::BASED_FLOAT_PAIR,
        (Access::F128, _) => a64::QUAD_PAIR,
        _ => return None,
    };
    let place = match op {
        a64::PAIR | a64::FLOAT_PAIR => [offset, Step::None.into()],
        _ => [base, offset],
    };
    Some(Inst::new(op, [way, low.reg, high.reg, place[0], place[1]]))
}

impl Addressing for Aarch64 {
    fn add_offset(e: &mut Emitter, to: i32, mut base: i32, offset: i32) {
        let (op, size) =
            (if offset < 0 { Arith::Sub } else { Arith::Add }, i64::from(offset).abs());
        let Some(upper) = constants::imm12(size & !0xfff) else {
            Self::build_integer(e, IP0, size);
            return e.put(a64::arith_sp(op, to, base, IP0));
        };
        if upper != 0 {
            e.put(a64::arith_imm(op, X, to, base, upper));
            base = to;
        }
        if size & 0xfff != 0 || upper == 0 {
            e.put(a64::arith_imm(op, X, to, base, size as i32 & 0xfff));
        }
    }

    fn align_down(e: &mut Emitter, reg: i32, align: u32) {
        let mask = constants::bitmask(X, u64::from(align).wrapping_neg()).unwrap_or(-1);
        e.put(a64::logic_imm(Logic::And, X, reg, reg, mask));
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
        let inst = direct(direction, access, reg, base, offset).unwrap_or_else(|| {
            match direct(direction, access, reg, IP0, offset & 0xfff) {
                Some(inst) if offset.unsigned_abs() < 0xfff000 => {
                    Self::add_offset(e, IP0, base, offset & !0xfff);
                    inst
                }
                _ => {
                    Self::build_integer(e, IP0, offset.into());
                    by_index(direction, access, reg, [base, Index::Plain.into(), IP0])
                }
            }
        });
        e.put_access(inst);
    }
}
