//! The forms of each instruction with a label, by how far they reach.
//!
//! | instruction | near | within 128 MiB | beyond |
//! |---|---|---|---|
//! | `b` | itself | itself | far address, `br` |
//! | conditional | itself | inverse over a `b` | inverse over the far `b` |
//! | `adr` | itself | far address | far address |
//! | literal load | itself | far address, load | far address, load |

use super::a64::{self, Arith, Extend, ROWS, Transfer, Way, Wide};
use super::{Aarch64, IP0, IP1, W, X};
use crate::machine::{Buffer, Inst, Reaching};
use crate::target::Feature;
use crate::{Result, Target};

/// The bytes of a far address.
const FAR: u8 = 16;

#[inline]
fn reaches(op: u16, distance: i32) -> bool {
    let row = &ROWS[usize::from(op)];
    row.label.is_some_and(|index| row.fields[index].accepts(distance))
}

impl Reaching for Aarch64 {
    fn jump() -> Inst {
        a64::b(0)
    }

    #[inline]
    fn reach_bytes(_: Target, inst: &Inst, distance: i32) -> u8 {
        match inst.op {
            op if reaches(op, distance) => 4,
            a64::ADR => FAR,
            a64::B | a64::FLOAT_LITERAL | a64::V_LITERAL => FAR + 4,
            _ if reaches(a64::B, distance - 4) => 8,
            _ => FAR + 8,
        }
    }

    fn reach(
        out: &mut Buffer,
        target: Target,
        inst: &Inst,
        distance: i32,
        bytes: u8,
    ) -> Result<()> {
        let mut put = |inst: Inst| out.put::<Aarch64>(target, &inst);
        if bytes == 4 {
            return put(inst.to(&ROWS, distance));
        }
        if !matches!(inst.op, a64::ADR | a64::B | a64::FLOAT_LITERAL | a64::V_LITERAL) {
            put(Aarch64::invert(*inst).to(&ROWS, bytes.into()))?;
            return Self::reach(out, target, &a64::b(0), distance - 4, bytes - 4);
        }
        let address = if inst.op == a64::ADR { inst.args[0] } else { IP0 };
        put(a64::adr(address, 0))?;
        put(a64::mov_wide(Wide::Zero, W, IP1, distance & 0xffff, 0))?;
        put(a64::mov_wide(Wide::Keep, W, IP1, distance >> 16 & 0xffff, 1))?;
        put(a64::arith_extended(Arith::Add, X, address, address, IP1, Extend::Sxtw, 0))?;
        match (inst.op, inst.args) {
            (a64::ADR, _) => Ok(()),
            // A return needs no landing pad.
            (a64::B, _) if target.has(Feature::Bti) => put(a64::ret_to(IP0)),
            (a64::B, _) => put(a64::br(IP0)),
            (a64::V_LITERAL, [reg, ..]) => put(a64::quad_scaled(Way::Load, reg, IP0, 0)),
            (_, [0, reg, ..]) => put(a64::float_scaled(Transfer::LdrW, reg, IP0, 0)),
            (_, [_, reg, ..]) => put(a64::float_scaled(Transfer::LdrX, reg, IP0, 0)),
        }
    }
}
