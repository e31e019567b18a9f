//! The external terms of the rules for vectors. Their ISLE declarations say what each means.

use crate::ir::{Lanes, Opcode, Type, Value};
use crate::machine::{Reg, op};
use crate::prelude::side_by_side;
use crate::target::aarch64::a64;
use crate::target::aarch64::rules::C;

/// Log2 of a lane's bytes.
pub(crate) fn lane_size(ty: Type) -> i32 {
    ty.lane().bytes().ilog2() as i32
}

pub(crate) fn lane_bytes(ty: Type) -> i32 {
    1 << lane_size(ty)
}

/// Log2 of the bytes that a register has for each lane.
pub(crate) fn container_size(ty: Type) -> i32 {
    4 - ty.lanes().ilog2() as i32
}

/// The field that names one lane.
pub(crate) fn element_of_size(size: i32, lane: u32) -> i64 {
    (2 * i64::from(lane) + 1) << size
}

impl C<'_> {
    pub fn is_scalable_work(&mut self, value: Value) -> bool {
        let node = self.func.node(value);
        node.op == Opcode::Vscale
            || node.ty.is_scalable()
            || self.func.ty(node.args[0]).is_scalable()
    }

    pub fn lane_size(&mut self, ty: Type) -> i64 {
        lane_size(ty).into()
    }

    pub fn element(&mut self, ty: Type, lane: u32) -> i64 {
        element_of_size(lane_size(ty), lane << (container_size(ty) - lane_size(ty)))
    }

    pub fn byte_of_lane(&mut self, ty: Type, lane: u32) -> i64 {
        (lane << container_size(ty)).into()
    }

    pub fn vector_constant(&mut self, bits: u128) -> Reg {
        let def = self.temporary();
        self.push(op::with_wide_constant(a64::V_CONSTANT, def.0, bits));
        def
    }

    pub fn repeated(&mut self, ty: Type, lane: i64) -> u128 {
        let mask = u128::MAX >> (128 - ty.lane_bits());
        (lane as u128 & mask) * (u128::MAX / mask)
    }

    pub fn shift_amounts(&mut self, ty: Type, lanes: Lanes, direction: i64) -> u128 {
        let amount = |&lane| direction * (lane % u128::from(ty.lane_bits())) as i64;
        side_by_side(ty, self.func.lanes(lanes).iter().map(|lane| (amount(lane) as u8).into()))
    }

    pub fn lane_weights(&mut self, ty: Type) -> u128 {
        side_by_side(ty, (0..ty.lanes()).map(|lane| 1 << (lane % 8)))
    }

    pub fn second_table(&mut self, indices: u128) -> u128 {
        indices ^ self.repeated(Type::I8X16, 16)
    }
}
