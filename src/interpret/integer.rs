//! Integer and bitwise arithmetic. Results may have stray high bits, which the caller drops.

use super::Stop;
use crate::Error;
use crate::ir::{AtomicOp, IntCC, Node, Opcode, Scalar, TrapCode};

/// The result of an instruction that has one, or `None` if it is not about integers.
pub(super) fn evaluate(node: &Node, [x, y, z]: [Scalar; 3]) -> Result<Option<u128>, Stop> {
    use Opcode::*;
    let (a, b, width) = (x.bits(), y.bits(), x.ty().bits());
    let amount = (b % u128::from(width)) as u32;
    let opposite = (width - amount) % width;
    let leading_zeros = |bits: u128| u128::from(bits.leading_zeros() - (128 - width));
    Ok(Some(match node.op {
        Iconst => node.imm.into(),
        Select | SelectSpectreGuard if a != 0 => b,
        Select | SelectSpectreGuard => z.bits(),
        Bitselect => a & b | !a & z.bits(),
        Bmask => u128::from(a != 0).wrapping_neg(),
        Icmp => compare(node.get(), x, y).into(),
        Iadd => a.wrapping_add(b),
        Isub => a.wrapping_sub(b),
        Ineg => a.wrapping_neg(),
        Iabs => x.signed().unsigned_abs(),
        Imul => a.wrapping_mul(b),
        Umulhi => unsigned_high(x, y),
        Smulhi => signed_high(x, y),
        Smin => x.signed().min(y.signed()) as u128,
        Smax => x.signed().max(y.signed()) as u128,
        Umin => a.min(b),
        Umax => a.max(b),
        Udiv | Sdiv | Urem | Srem => divide(node.op, x, y)?,
        UdivUnchecked | SdivUnchecked | UremUnchecked | SremUnchecked => divide(node.op, x, y)
            .map_err(|code| Error::invalid(format!("an unchecked division would trap: {code}")))?,
        UaddOverflowTrap => match overflowing(UaddOverflow, [x, y, z]) {
            (_, true) => return Err(Stop::Trap(node.get())),
            (sum, false) => sum,
        },
        Band => a & b,
        Bor => a | b,
        Bxor => a ^ b,
        Bnot => !a,
        Ishl => a << amount,
        Ushr => a >> amount,
        Sshr => (x.signed() >> amount) as u128,
        Rotl => a << amount | a >> opposite,
        Rotr => a >> amount | a << opposite,
        Clz => leading_zeros(a),
        Cls => leading_zeros(x.signed().max(!x.signed()) as u128) - 1,
        Ctz => a.trailing_zeros().min(width).into(),
        Popcnt => a.count_ones().into(),
        Bitrev => a.reverse_bits() >> (128 - width),
        Bswap => a.swap_bytes() >> (128 - width),
        Bitcast | Ireduce | Uextend | Copy => a,
        Sextend => x.signed() as u128,
        Iconcat => a | b << width,
        _ => return Ok(None),
    }))
}

/// The wrapped result of an `_overflow` instruction, and whether the true one differs.
pub(super) fn overflowing(op: Opcode, [x, y, carry]: [Scalar; 3]) -> (u128, bool) {
    use Opcode::*;
    let (a, b, carry) = (x.bits(), y.bits(), u128::from(carry.bits() != 0));
    let wrap = |bits| Scalar::from_bits(x.ty(), bits);
    let sum = wrap(a.wrapping_add(b).wrapping_add(carry));
    let difference = wrap(a.wrapping_sub(b).wrapping_sub(carry));
    let product = wrap(a.wrapping_mul(b));
    let differ = |p: Scalar, q: Scalar| (p.signed() < 0) != (q.signed() < 0);
    let (result, overflowed) = match op {
        UaddOverflow | UaddOverflowCin => (sum, sum.bits() < a || sum == x && carry == 1),
        SaddOverflow | SaddOverflowCin => (sum, !differ(x, y) && differ(x, sum)),
        UsubOverflow | UsubOverflowBin => (difference, a < b || a == b && carry == 1),
        SsubOverflow | SsubOverflowBin => (difference, differ(x, y) && differ(x, difference)),
        UmulOverflow => (product, unsigned_high(x, y) != 0),
        _ => (product, wrap(signed_high(x, y)).signed() != product.signed() >> 127),
    };
    (result.bits(), overflowed)
}

/// What `atomic_rmw` leaves in memory.
pub(super) fn combine(op: AtomicOp, old: Scalar, x: Scalar) -> u128 {
    let (a, b) = (old.bits(), x.bits());
    match op {
        AtomicOp::Add => a.wrapping_add(b),
        AtomicOp::Sub => a.wrapping_sub(b),
        AtomicOp::And => a & b,
        AtomicOp::Nand => !(a & b),
        AtomicOp::Or => a | b,
        AtomicOp::Xor => a ^ b,
        AtomicOp::Xchg => b,
        AtomicOp::Umin => a.min(b),
        AtomicOp::Umax => a.max(b),
        AtomicOp::Smin => old.signed().min(x.signed()) as u128,
        AtomicOp::Smax => old.signed().max(x.signed()) as u128,
    }
}

fn compare(cc: IntCC, x: Scalar, y: Scalar) -> bool {
    match cc {
        IntCC::Eq => x == y,
        IntCC::Ne => x != y,
        IntCC::Slt => x.signed() < y.signed(),
        IntCC::Sle => x.signed() <= y.signed(),
        IntCC::Sgt => x.signed() > y.signed(),
        IntCC::Sge => x.signed() >= y.signed(),
        IntCC::Ult => x.bits() < y.bits(),
        IntCC::Ule => x.bits() <= y.bits(),
        IntCC::Ugt => x.bits() > y.bits(),
        IntCC::Uge => x.bits() >= y.bits(),
    }
}

fn divide(op: Opcode, x: Scalar, y: Scalar) -> Result<u128, TrapCode> {
    let is_minimum = x.bits() == 1 << (x.ty().bits() - 1);
    match op {
        _ if y.bits() == 0 => Err(TrapCode::INTEGER_DIVISION_BY_ZERO),
        Opcode::Udiv | Opcode::UdivUnchecked => Ok(x.bits() / y.bits()),
        Opcode::Urem | Opcode::UremUnchecked => Ok(x.bits() % y.bits()),
        Opcode::Srem | Opcode::SremUnchecked => Ok(x.signed().wrapping_rem(y.signed()) as u128),
        _ if is_minimum && y.signed() == -1 => Err(TrapCode::INTEGER_OVERFLOW),
        _ => Ok((x.signed() / y.signed()) as u128),
    }
}

fn unsigned_high(x: Scalar, y: Scalar) -> u128 {
    let (low, high) = x.bits().carrying_mul(y.bits(), 0);
    low.checked_shr(x.ty().bits()).unwrap_or(high)
}

/// Reading a negative factor as unsigned adds the other factor to the high half.
fn signed_high(x: Scalar, y: Scalar) -> u128 {
    let excess = |p: Scalar, q: Scalar| if p.signed() < 0 { q.bits() } else { 0 };
    unsigned_high(x, y).wrapping_sub(excess(x, y)).wrapping_sub(excess(y, x))
}
