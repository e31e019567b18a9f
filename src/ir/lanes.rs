//! Lists of numbers, one for each lane: constant vectors, and the indices of shuffles.

use super::{Builder, Function, Lanes, Node, Scalar, Type, Value};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Holds each list once, so that equal lists are equal immediates.
#[derive(Clone, Default)]
pub(crate) struct LaneLists {
    lists: Vec<Arc<[u128]>>,
    known: FxHashMap<Arc<[u128]>, Lanes>,
}

impl Function {
    /// The numbers of a list. Matchers may ask of any node's tag, so an unknown list is empty.
    pub(crate) fn lanes(&self, lanes: Lanes) -> &[u128] {
        self.lane_lists.lists.get(lanes.index()).map_or(&[], |list| list)
    }

    pub(crate) fn intern_lanes(&mut self, numbers: impl IntoIterator<Item = u128>) -> Lanes {
        let LaneLists { lists, known } = &mut self.lane_lists;
        *known.entry(numbers.into_iter().collect()).or_insert_with_key(|list| {
            lists.push(list.clone());
            Lanes::new(lists.len() - 1)
        })
    }

    /// The list for a constant of type `ty`, with each number cut to a lane.
    pub(crate) fn intern_constant(
        &mut self,
        ty: Type,
        numbers: impl IntoIterator<Item = u128>,
    ) -> Lanes {
        self.intern_lanes(numbers.into_iter().map(|bits| match ty.is_mask() {
            true => (bits != 0).into(),
            false => Scalar::from_bits(ty.lane(), bits).bits(),
        }))
    }
}

/// The vector instructions that take lists.
impl Builder {
    /// A constant vector, from the low bits of a number for each lane. A mask's lane is true
    /// unless its number is zero.
    pub fn vconst(&mut self, ty: Type, lanes: &[u128]) -> Value {
        let lanes = self.func.intern_constant(ty, lanes.iter().copied());
        self.push(Node::vconst(ty, lanes))
    }

    /// A vector with a lane for each of `indices`, which number the lanes of `x` and then of `y`.
    pub fn shuffle(&mut self, x: Value, y: Value, indices: &[u32]) -> Value {
        let ty = self.type_of(x).with_lanes(indices.len().try_into().unwrap_or(0));
        let lanes = self.func.intern_lanes(indices.iter().map(|&index| index.into()));
        self.push(Node::shuffle(ty, x, y, lanes))
    }
}
