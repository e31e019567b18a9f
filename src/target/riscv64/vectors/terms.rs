//! The external terms of the vector rules, whose declarations say what each means.

use super::super::Riscv64;
use super::super::rv::{self, Compare, Fill, FloatCompare, FloatOp, IntOp, Need};
use crate::ir::{IntCC, Lanes, MemFlags, Type};
use crate::machine::{Lower, Reg, op};

/// The row of a table that has one for each width of lane.
fn by_width<T: Copy>(ty: Type, table: [T; 4]) -> T {
    table[ty.lane().bytes().ilog2() as usize & 3]
}

impl Lower<'_, Riscv64> {
    pub fn pooled(&mut self, bits: u128) -> Reg {
        let def = self.temporary();
        self.push(op::with_wide_constant(rv::POOLED_VECTOR, def.0, bits));
        def
    }

    pub fn is_aligned(&mut self, flags: MemFlags) -> bool {
        flags == flags.aligned()
    }

    pub fn all_of(&mut self, ty: Type) -> Need {
        by_width(ty, [Need::E8, Need::E16, Need::E32, Need::E64])
    }

    /// No rule asks this of 64-bit lanes.
    pub fn half_of(&mut self, ty: Type) -> Need {
        by_width(ty, [Need::Half8, Need::Half16, Need::Half32, Need::Half32])
    }

    pub fn aligned_for(&mut self, ty: Type) -> Need {
        by_width(ty, [Need::E8, Need::Aligned2, Need::Aligned4, Need::Aligned8])
    }

    pub fn wider(&mut self, ty: Type) -> Option<Type> {
        by_width(ty, [Some(Type::I16X8), Some(Type::I32X4), Some(Type::I64X2), None])
    }

    pub fn is_imm5(&mut self, value: i64) -> bool {
        (-16..16).contains(&value)
    }

    pub fn steps_by(&mut self, lanes: Lanes, step: i64) -> bool {
        self.func
            .lanes(lanes)
            .windows(2)
            .all(|pair| pair[1] as i128 - pair[0] as i128 == step.into())
    }

    pub fn truth_bits(&mut self, ty: Type, lanes: Lanes) -> Option<i64> {
        let ones = u128::MAX >> (128 - ty.lane_bits());
        let append = |bits: i64, &lane: &u128| {
            (lane == 0 || lane == ones).then_some(bits << 1 | i64::from(lane != 0))
        };
        self.func.lanes(lanes).iter().try_rfold(0, append)
    }

    pub fn same_fill(&mut self, a: &Fill, b: &Fill) -> bool {
        a == b
    }

    pub fn takes_imm5(&mut self, op: &IntOp) -> bool {
        use IntOp::*;
        matches!(op, Add | Rsub | And | Or | Xor | Saddu | Sadd)
    }

    pub fn exchanged(&mut self, op: &IntOp) -> Option<IntOp> {
        use IntOp::*;
        match op {
            Sub => Some(Rsub),
            Add | Min | Minu | Max | Maxu | Saddu | Sadd | Smul => Some(*op),
            _ => None,
        }
    }

    pub fn float_exchanged(&mut self, op: &FloatOp) -> Option<FloatOp> {
        use FloatOp::*;
        match op {
            Sub => Some(Rsub),
            Div => Some(Rdiv),
            Add | Mul | Min | Max => Some(*op),
            _ => None,
        }
    }

    pub fn comparison(&mut self, cc: &IntCC) -> Option<Compare> {
        Some(match cc {
            IntCC::Eq => Compare::Eq,
            IntCC::Ne => Compare::Ne,
            IntCC::Slt => Compare::Lt,
            IntCC::Sle => Compare::Le,
            IntCC::Sgt => Compare::Gt,
            IntCC::Ult => Compare::Ltu,
            IntCC::Ule => Compare::Leu,
            IntCC::Ugt => Compare::Gtu,
            IntCC::Sge | IntCC::Uge => return None,
        })
    }

    /// The caller keeps `k` small, so only an unsigned zero has nothing before it.
    pub fn against_previous(&mut self, cc: &IntCC, k: i64) -> Option<Compare> {
        match cc {
            IntCC::Slt => Some(Compare::Le),
            IntCC::Sge => Some(Compare::Gt),
            IntCC::Ult if k != 0 => Some(Compare::Leu),
            IntCC::Uge if k != 0 => Some(Compare::Gtu),
            _ => None,
        }
    }

    pub fn mirrored(&mut self, op: &FloatCompare) -> FloatCompare {
        match op {
            FloatCompare::Lt => FloatCompare::Gt,
            FloatCompare::Le => FloatCompare::Ge,
            _ => *op,
        }
    }
}
