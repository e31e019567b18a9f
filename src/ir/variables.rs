//! Turns a builder's mutable variables into SSA.
//!
//! A read with no earlier write in its block gets a stand-in parameter. When the function is
//! complete, each stand-in asks its block's predecessors for their values, which may make more
//! stand-ins. Those that turn out to merge only one value are replaced by it; the rest become
//! block parameters. Nothing recurses, so chains of any length are fine.

use super::{Block, Function, List, Node, Position, Type, Value, Variable};
use crate::{Result, limits};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Each round removes the needless parameters of one more level of nested control flow. Any that
/// remain are correct, and folding takes most of them.
const ROUNDS: usize = 16;

#[derive(Default)]
pub(super) struct Variables {
    types: Vec<Type>,
    /// The latest value of each variable in each block that mentions it.
    latest: FxHashMap<(Block, Variable), Value>,
    merges: Vec<Merge>,
    /// Other stand-ins, each with the value that it stands for.
    known: Vec<(Value, Value)>,
}

/// A variable's value on entry to a block.
#[derive(Clone, Copy)]
struct Merge {
    value: Value,
    block: Block,
    variable: Variable,
    /// One for each edge into the block.
    inputs: List,
}

impl Variables {
    pub fn declare(&mut self, ty: Type) -> Variable {
        self.types.push(ty);
        Variable::new(self.types.len() - 1)
    }

    pub fn type_of(&self, variable: Variable) -> Option<Type> {
        self.types.get(variable.index()).copied()
    }

    pub fn set(&mut self, block: Block, variable: Variable, value: Value) {
        self.latest.insert((block, variable), value);
    }

    pub fn get(&mut self, func: &mut Function, block: Block, variable: Variable) -> Value {
        *self.latest.entry((block, variable)).or_insert_with(|| {
            let value = func.add(Node::param(self.types[variable.index()], 0), Position::NONE);
            self.merges.push(Merge { value, block, variable, inputs: List::default() });
            value
        })
    }

    pub fn replace(&mut self, old: Value, new: Value) {
        self.known.push((old, new));
    }

    pub fn resolve(&mut self, func: &mut Function) -> Result<()> {
        if self.merges.is_empty() && self.known.is_empty() {
            return Ok(());
        }
        // Each block's incoming edges, with the blocks that they leave.
        let mut incoming = vec![SmallVec::<[_; 2]>::new(); func.blocks.len()];
        for from in func.block_ids() {
            for edge in func.edge_list(from).range() {
                incoming[func.edges[edge].to.index()].push((edge, from));
            }
        }
        let mut inputs = Vec::new();
        let mut next = 0;
        while let Some(&Merge { block, variable, .. }) = self.merges.get(next) {
            let edges = incoming[block.index()].iter().filter(|_| block != Block::ENTRY);
            let list =
                List::new(&mut inputs, edges.map(|&(_, from)| self.get(func, from, variable)));
            self.merges[next].inputs = list;
            next += 1;
            // Each variable may take a stand-in for every block, and an input for every edge.
            limits::VALUES.check(func.nodes.len())?;
            limits::OPERANDS.check(inputs.len())?;
        }

        let mut replaced = self.remove_needless(func, &inputs);
        self.merges.sort_by_key(|merge| (merge.block.0, merge.variable.0));
        for merges in self.merges.chunk_by(|a, b| a.block == b.block) {
            let block = merges[0].block;
            merges.iter().for_each(|merge| func.attach_param(block, merge.value));
            for (nth, &(edge, _)) in incoming[block.index()].iter().enumerate() {
                let start = func.pool.len();
                func.pool.extend_from_within(func.edges[edge].args.range());
                func.pool
                    .extend(merges.iter().map(|merge| inputs[merge.inputs.start as usize + nth]));
                func.edges[edge].args = List::since(start, &func.pool);
            }
        }
        func.rename_operands(|value| find(&mut replaced, value));
        Ok(())
    }

    /// Drops the merges of fewer than two values, and gives what replaces each value.
    fn remove_needless(&mut self, func: &mut Function, inputs: &[Value]) -> Vec<Value> {
        let mut replaced: Vec<_> = (0..func.nodes.len()).map(Value::new).collect();
        for &(old, new) in &self.known {
            replaced[old.index()] = find(&mut replaced, new);
        }
        let mut zeros = FxHashMap::default();
        let entry_length = func.insts(Block::ENTRY).len();
        // Stand-ins were made walking backwards, so this visits most before their readers.
        self.merges.reverse();
        for _ in 0..ROUNDS {
            let before = self.merges.len();
            self.merges.retain(|merge| {
                let values = inputs[merge.inputs.range()].iter().map(|&v| find(&mut replaced, v));
                let mut others = values.filter(|&value| value != merge.value);
                let first = others.next();
                if others.any(|value| Some(value) != first) {
                    return true;
                }
                let ty = func.ty(merge.value);
                replaced[merge.value.index()] =
                    first.unwrap_or_else(|| *zeros.entry(ty).or_insert_with(|| zero(func, ty)));
                false
            });
            if self.merges.len() == before {
                break;
            }
        }
        let entry = func.blocks[0].insts.list;
        func.pool[entry.range()].rotate_left(entry_length);
        replaced
    }
}

/// Follows replacements to their end, shortening the path.
fn find(replaced: &mut [Value], mut value: Value) -> Value {
    while let Some(&next) = replaced.get(value.index()).filter(|&&next| next != value) {
        replaced[value.index()] = replaced.get(next.index()).copied().unwrap_or(next);
        value = next;
    }
    value
}

/// Appends a zero of type `ty` to the entry block.
fn zero(func: &mut Function, ty: Type) -> Value {
    let node = match ty {
        Type::F32 => Node::f32const(0),
        Type::F64 => Node::f64const(0),
        Type::I128 => Node::uextend(ty, zero(func, Type::I64)),
        Type::F16 | Type::F128 => Node::bitcast(ty, zero(func, ty.as_int())),
        _ if ty.is_vector() => Node::splat(ty, zero(func, ty.lane())),
        _ => Node::iconst(ty, 0),
    };
    func.append(Block::ENTRY, node, Position::NONE)
}
