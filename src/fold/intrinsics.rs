//! Copies a target's intrinsics. No rule rewrites them, but pure ones are shared and leave loops.

use super::{Rewriter, rules};
use crate::Fold;
use crate::ir::{Block, List, Node, Opcode, Value};

impl Rewriter<'_> {
    pub(super) fn rewrite_intrinsic(&mut self, inst: Value, node: Node) {
        let values = self.input.listed(&node).iter().map(|value| self.state.renamed[value.index()]);
        let node = node.with(List::new(&mut self.func.pool, values));
        let first = match node.op {
            Opcode::MemoryIntrinsic => self.barrier(node),
            Opcode::Intrinsic if node.get::<List>().len as usize <= node.args.len() => {
                self.make_pure_intrinsic(node)
            }
            _ => self.func.append(self.block, node, self.position),
        };
        for (index, result) in self.input.results(inst).enumerate() {
            self.state.renamed[result.index()] = first.result(index);
        }
        if self.needs.is_gpu() && self.needs.legalize && node.ty.is_vector() {
            self.state.renamed[inst.index()] = rules::constructor_in_pairs(self, node.ty, first, 0);
        }
    }

    pub(super) fn make_pure_intrinsic(&mut self, node: Node) -> Value {
        // Numbering and loop motion look only at `args`.
        let (mut key, values) = (node.with(List::default()), self.func.listed(&node));
        key.args[..values.len()].copy_from_slice(values);
        let place = self.state.numbers.find(&key);
        if let Some(earlier) = self.available(place) {
            self.report.count(Fold::ValueNumbering);
            return earlier;
        }
        key.block = self.outside_loops(&key, Block::ENTRY);
        let value = self.func.append(key.block, node, self.position);
        if self.options.runs(Fold::ValueNumbering) {
            self.state.numbers.insert(place, key, value);
        }
        value
    }
}
