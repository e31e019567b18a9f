//! The rules of `isle/riscv64/`, and their external terms.

use super::rv::{
    Accumulate, Amo, Cc, Compare, Convert, Fill, FloatCompare, FloatOp, FloatReduce, Int, IntOp,
    MaskOp, MulOp, Narrow, Need, Negated, Order, Reduce, Round,
};
use super::vectors::Pattern;
use super::{Riscv64, TP};
use crate::ir::{Extension, Ordering};
use crate::machine::{Access, Inst, Lower, Recorded, Reg};
use crate::prelude::*;
use crate::target::Feature;

#[allow(unused, unreachable_patterns, irrefutable_let_patterns, clippy::all)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/riscv64_rules.rs"));
}
pub(super) use generated::*;

type C<'a> = Lower<'a, Riscv64>;

impl C<'_> {
    fn has_zba(&mut self) -> bool {
        self.target.has(Feature::Zba)
    }

    fn has_zbb(&mut self) -> bool {
        self.target.has(Feature::Zbb)
    }

    fn has_zbs(&mut self) -> bool {
        self.target.has(Feature::Zbs)
    }

    fn has_zicond(&mut self) -> bool {
        self.target.has(Feature::Zicond)
    }

    fn thread_pointer(&mut self) -> Reg {
        Reg(TP)
    }

    #[inline]
    fn is_imm12(&mut self, value: i64) -> bool {
        (-2048..2048).contains(&value)
    }

    fn flip(&mut self, cc: &Cc) -> Cc {
        match cc {
            Cc::Eq => Cc::Ne,
            Cc::Ne => Cc::Eq,
            Cc::Lt => Cc::Ge,
            Cc::Ge => Cc::Lt,
            Cc::Ltu => Cc::Geu,
            Cc::Geu => Cc::Ltu,
        }
    }

    fn fails_on_nan(&mut self, cc: &FloatCC) -> bool {
        matches!(
            cc,
            FloatCC::Ord | FloatCC::Eq | FloatCC::Lt | FloatCC::Le | FloatCC::Gt | FloatCC::Ge
        )
    }
}
