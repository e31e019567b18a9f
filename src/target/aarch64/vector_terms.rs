//! The external terms of the rules for vectors. Their ISLE declarations say what each means.

use super::a64;
use super::rules::C;
use crate::ir::{Lanes, Opcode, Type, Value};
use crate::machine::Reg;

/// Log2 of a lane's bytes.
pub(super) fn lane_size(ty: Type) -> i32 {
    ty.lane().bytes().ilog2() as i32
}

pub(super) fn lane_bytes(ty: Type) -> i32 {
    1 << lane_size(ty)
}

/// Log2 of the bytes that a register has for each lane.
pub(super) fn container_size(ty: Type) -> i32 {
    4 - ty.lanes().ilog2() as i32
}

/// The field that names one lane.
pub(super) fn element_of_size(size: i32, lane: u32) -> i64 {
    (2 * i64::from(lane) + 1) << size
}

impl C<'_> {
    pub(super) fn is_scalable_work(&mut self, value: Value) -> bool {
        let node = self.func.node(value);
        node.op == Opcode::Vscale
            || node.ty.is_scalable()
            || self.func.ty(node.args[0]).is_scalable()
    }

    pub(super) fn lane_size(&mut self, ty: Type) -> i64 {
        lane_size(ty).into()
    }

    pub(super) fn element(&mut self, ty: Type, lane: u32) -> i64 {
        element_of_size(lane_size(ty), lane << (container_size(ty) - lane_size(ty)))
    }

    pub(super) fn byte_of_lane(&mut self, ty: Type, lane: u32) -> i64 {
        (lane << container_size(ty)).into()
    }

    pub(super) fn vector_constant(&mut self, bits: u128) -> Reg {
        let (def, [a, b, c, d]) = (self.temporary(), [0, 32, 64, 96].map(|at| (bits >> at) as i32));
        self.push(a64::v_constant(def.0, a, b, c, d));
        def
    }

    pub(super) fn repeated(&mut self, ty: Type, lane: i64) -> u128 {
        let mask = u128::MAX >> (128 - ty.lane_bits());
        (lane as u128 & mask) * (u128::MAX / mask)
    }

    pub(super) fn constant_bits(&mut self, ty: Type, lanes: Lanes) -> u128 {
        side_by_side(ty, self.func.lanes(lanes).iter().copied())
    }

    pub(super) fn shift_amounts(&mut self, ty: Type, lanes: Lanes, direction: i64) -> u128 {
        let amount = |&lane| direction * (lane % u128::from(ty.lane_bits())) as i64;
        side_by_side(ty, self.func.lanes(lanes).iter().map(|lane| (amount(lane) as u8).into()))
    }

    pub(super) fn lane_weights(&mut self, ty: Type) -> u128 {
        side_by_side(ty, (0..ty.lanes()).map(|lane| 1 << (lane % 8)))
    }

    pub(super) fn second_table(&mut self, indices: u128) -> u128 {
        indices ^ self.repeated(Type::I8X16, 16)
    }
}

fn side_by_side(ty: Type, lanes: impl DoubleEndedIterator<Item = u128>) -> u128 {
    lanes.rfold(0, |high, lane| high << ty.lane_bits() | lane)
}
