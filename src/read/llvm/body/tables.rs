//! Memory that each function borrows while it is read.

use crate::ir::{Function, Node, Position, Value};
use std::mem::swap;

/// A function's large tables. It grows in these, and then gets copies of just the right size.
#[derive(Default)]
pub(super) struct Tables {
    nodes: Vec<Node>,
    positions: Vec<Position>,
    pool: Vec<Value>,
}

impl Tables {
    /// Takes the function's tables, and gives it the spare ones with the same contents.
    pub fn lend(&mut self, func: &mut Function) {
        fn lend<T: Copy>(spare: &mut Vec<T>, own: &mut Vec<T>) {
            spare.clone_from(own);
            swap(spare, own);
        }
        lend(&mut self.nodes, &mut func.nodes);
        lend(&mut self.positions, &mut func.positions);
        lend(&mut self.pool, &mut func.pool);
    }

    /// With no spare memory, lending makes exact copies.
    pub fn take_back(&mut self, func: &mut Function) {
        *self = Self::default();
        self.lend(func);
        func.blocks.shrink_to_fit();
        func.edges.shrink_to_fit();
    }
}
