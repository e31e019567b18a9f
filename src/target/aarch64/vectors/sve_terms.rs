//! The external terms of the rules for SVE. Their ISLE declarations say what each means.

use super::terms::container_size;
use crate::ir::{FloatCC, IntCC, Lanes, Opcode, Type, Value};
use crate::machine::Reg;
use crate::target::Feature;
use crate::target::aarch64::a64::{self, POrder, PSigned, PUnsigned};
use crate::target::aarch64::rules::C;

impl C<'_> {
    pub fn borrows_sve(&mut self, op: &Opcode, ty: Type) -> bool {
        super::borrows_sve(self.target, *op, ty)
    }

    pub fn commutes(&mut self, op: &Opcode) -> bool {
        op.info().commutative
    }

    pub fn containers(&mut self, ty: Type) -> Type {
        ty.with_lane(Type::int_of_bytes(1 << container_size(ty)))
    }

    pub fn half_of(&mut self, ty: Type) -> Type {
        ty.half_lanes()
    }

    pub fn counted_size(&mut self, k: i64) -> Option<i64> {
        (0..4)
            .find(|size| self.exact_quotient(k, 16 >> size).is_some_and(|n| (1..=16).contains(&n)))
    }

    pub fn exact_quotient(&mut self, x: i64, y: i64) -> Option<i64> {
        (x.checked_rem(y)? == 0).then(|| x / y)
    }

    /// Every predicate that is no value's own comes from one of these.
    pub fn true_for(&mut self, ty: Type, pattern: i64) -> Reg {
        let def = self.temporary();
        self.note_width(Type::I8X16.as_mask().scalable().unwrap_or(ty));
        self.push(a64::p_true(def.0, container_size(ty), pattern as i32));
        def
    }

    pub fn leading_lanes(&mut self, lanes: Lanes) -> Option<i64> {
        let lanes = self.func.lanes(lanes);
        let count = lanes.iter().take_while(|&&lane| lane != 0 && lane == lanes[0]).count();
        let is_mask = (lanes.first()? + 1).is_power_of_two()
            && lanes[0].count_ones() as usize * lanes.len() == 128;
        (is_mask && count <= 8 && lanes[count..].iter().all(|&lane| lane == 0))
            .then_some(count as i64)
    }

    pub fn last_sum_with(&mut self, value: Value) -> Option<Value> {
        self.last_of_block(8).find(|&inst| {
            let node = self.func.node(inst);
            node.op == Opcode::Iadd && node.args[..2].contains(&value)
        })
    }

    pub fn governs_access(&mut self, mask: Value) -> bool {
        self.target.has(Feature::Sve)
            && self.last_of_block(128).map(|inst| self.func.node(inst)).any(|node| match node.op {
                Opcode::MaskedLoad => node.args[1] == mask,
                Opcode::MaskedStore => node.args[2] == mask,
                _ => false,
            })
    }

    pub fn int_condition(&mut self, comparison: Value) -> IntCC {
        self.func.node(comparison).get()
    }

    pub fn float_condition(&mut self, comparison: Value) -> FloatCC {
        self.func.node(comparison).get()
    }

    pub fn order(&mut self, cc: &IntCC) -> Option<POrder> {
        Some(match cc {
            IntCC::Eq => POrder::Eq,
            IntCC::Ne => POrder::Ne,
            IntCC::Sgt => POrder::Gt,
            IntCC::Sge => POrder::Ge,
            IntCC::Ugt => POrder::Hi,
            IntCC::Uge => POrder::Hs,
            _ => return None,
        })
    }

    pub fn signed_order(&mut self, cc: &IntCC) -> Option<PSigned> {
        Some(match cc {
            IntCC::Eq => PSigned::Eq,
            IntCC::Ne => PSigned::Ne,
            IntCC::Sgt => PSigned::Gt,
            IntCC::Sge => PSigned::Ge,
            IntCC::Slt => PSigned::Lt,
            IntCC::Sle => PSigned::Le,
            _ => return None,
        })
    }

    pub fn unsigned_order(&mut self, cc: &IntCC) -> Option<PUnsigned> {
        Some(match cc {
            IntCC::Ugt => PUnsigned::Hi,
            IntCC::Uge => PUnsigned::Hs,
            IntCC::Ult => PUnsigned::Lo,
            IntCC::Ule => PUnsigned::Ls,
            _ => return None,
        })
    }
}
