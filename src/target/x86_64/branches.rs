//! Instructions with labels. A jump has a form with one byte of distance and one with four; an
//! operand among the constants always has four.

use super::x64::{self, Address, Alu, Cc, Extend, L, Q, RIP};
use super::{Emitter, R10, R11, X86_64};
use crate::machine::{Buffer, Inst, Label, Reaching};
use crate::{Result, Target};

/// The bytes of a near jump.
const NEAR: u8 = 2;

impl Reaching for X86_64 {
    #[inline]
    fn jump() -> Inst {
        x64::jmp(0)
    }

    #[inline]
    fn invert(mut branch: Inst) -> Inst {
        branch.args[x64::CC] ^= 1;
        branch
    }

    #[inline]
    fn reach_bytes(_: Target, inst: &Inst, distance: i32) -> u8 {
        match inst.op {
            x64::JMP | x64::JCC if i8::try_from(distance - i32::from(NEAR)).is_ok() => NEAR,
            x64::JMP => 5,
            x64::JCC => 6,
            _ => x64::len(inst),
        }
    }

    #[inline]
    fn reach(
        out: &mut Buffer,
        target: Target,
        inst: &Inst,
        distance: i32,
        bytes: u8,
    ) -> Result<()> {
        let inst = x64::aimed(*inst, distance);
        match inst.op {
            x64::JMP | x64::JCC if bytes > NEAR => out.put_long::<Self>(&inst),
            _ => out.put::<Self>(target, &inst),
        }
    }

    fn label_address(to: i32) -> Inst {
        x64::lea(Q, to, Address::at(RIP, 0))
    }

    /// The rule has claimed `r10`.
    fn switch(e: &mut Emitter, mut index: i32, bound: Option<(u32, Label)>, table: Label) {
        if let Some((count, default)) = bound {
            e.put(x64::cmp_imm(L, index, count as i32));
            e.put_to(x64::jcc(Cc::Ae, 0), default);
            e.put(x64::mov(L, R10, index));
            index = R10;
        }
        e.put_to(Self::label_address(R11), table);
        e.put(x64::extend(Extend::Movsl, Q, R10, Address::indexed(R11, index, 2, 0)));
        e.put(x64::alu(Alu::Add, Q, R11, R10));
        e.put(x64::jmp_indirect(R11));
    }

    fn branch_if_below(e: &mut Emitter, a: i32, b: i32, label: Label) {
        e.put(x64::cmp(Q, a, b));
        e.put_to(x64::jcc(Cc::B, 0), label);
    }
}

/// Emits code that is jumped over if the condition holds.
pub(super) fn unless(e: &mut Emitter, cc: impl Into<i32>, emit: impl FnOnce(&mut Emitter)) {
    e.skipping(x64::jcc(cc, 0), emit);
}
