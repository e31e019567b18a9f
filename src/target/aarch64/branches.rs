//! The forms of each instruction with a label, by how far they reach, and jump tables.
//!
//! | instruction | near | within 128 MiB | beyond |
//! |---|---|---|---|
//! | `b` | itself | itself | far address, `br` |
//! | conditional | itself | inverse over a `b` | inverse over the far `b` |
//! | `adr` | itself | far address | far address |
//! | literal load | itself | far address, load | far address, load |

use super::a64::{self, Arith, Cc, Extend, Hint, Otherwise, ROWS, Transfer, Way, Wide};
use super::{Aarch64, Emitter, IP0, IP1, SP, W, X, ZR, constants};
use crate::machine::{Buffer, Inst, Label, Materialising, Reaching};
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

    fn label_address(to: i32) -> Inst {
        a64::adr(to, 0)
    }

    fn switch(e: &mut Emitter, mut index: i32, bound: Option<(u32, Label)>, table: Label) {
        if let Some((count, default)) = bound {
            match constants::imm12(count.into()) {
                Some(field) => e.put(a64::compare_imm(Arith::Sub, W, index, field)),
                None => {
                    Self::build_integer(e, IP0, count.into());
                    e.put(a64::compare(Arith::Sub, W, index, IP0));
                }
            }
            e.put_to(a64::b_if(Cc::Hs, 0), default);
        }
        // An instruction's label may be reached through both scratch registers, so this comes first.
        e.put_to(a64::adr(IP0, 0), table);
        if bound.is_some() && e.target.has(Feature::Csdb) {
            e.put(a64::csel(Otherwise::Same, W, IP1, index, ZR, Cc::Lo));
            e.put(a64::hint(Hint::Csdb));
            index = IP1;
        }
        e.put(a64::indexed(a64::Transfer::Ldrsw, IP1, IP0, a64::Index::ScaledUxtw, index));
        e.put(a64::arith(Arith::Add, X, IP0, IP0, IP1));
        e.put(a64::br(IP0));
    }

    fn branch_if_below(e: &mut Emitter, a: i32, b: i32, label: Label) {
        e.put(if b == SP { a64::compare_sp(a) } else { a64::compare(Arith::Sub, X, b, a) });
        e.put_to(a64::b_if(Cc::Hi, 0), label);
    }
}
