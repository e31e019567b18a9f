//! Keeps crowds of long-lived values from the register allocator.
//!
//! Both of regalloc2's algorithms take a step for each block that a value lives through, so
//! thousands of values across thousands of blocks would take quadratic time. Where that threatens,
//! each value that is seldom used for the length of its life is stored once, and loaded in each block
//! that needs it. Few of them could have had a register.
//!
//! This works on folded functions, whose blocks are in reverse postorder.

use super::sink::lists;
use crate::ir::{Block, Effect, Function, List, MemFlags, Node, SlotData, StackSlot, Type, Value};
use rustc_hash::FxHashMap;

/// For each of its uses, a value may live through so many blocks.
const BLOCKS_PER_USE: u64 = 64;
/// So many steps of the allocator are never worth avoiding. No real function comes near.
const FREE_STEPS: u64 = 1 << 21;

/// A value's uses outside its own block.
#[derive(Clone, Copy, Default)]
struct Life {
    uses: u32,
    /// The last block in which it may be live.
    end: u32,
}

/// The values that are better kept in memory. There are none unless the function is crowded.
pub(super) fn find(func: &Function) -> Vec<Value> {
    let blocks = func.blocks.len() as u64;
    if blocks <= BLOCKS_PER_USE || blocks * func.nodes.len() as u64 <= FREE_STEPS {
        return Vec::new();
    }
    let mut lives = vec![Life::default(); func.nodes.len()];
    let mut allowed = FREE_STEPS;
    for block in func.block_ids() {
        let mut note = |values: &[Value]| {
            allowed += BLOCKS_PER_USE * values.len() as u64;
            for &value in values {
                let (source, life) = (func.node(value), &mut lives[value.index()]);
                let is_far = (source.block != block) & (source.op.effect() != Effect::Rebuilt);
                *life = Life { uses: life.uses + u32::from(is_far), end: block.0 };
            }
        };
        func.body(block).map(|inst| func.node(inst)).for_each(|node| {
            note(node.args());
            note(func.listed(node));
        });
        func.edges_from(block).iter().for_each(|edge| note(func.values(edge.args)));
    }

    let (mut loops, mut steps, mut idle) = (Loops::new(func), 0, Vec::new());
    for block in func.block_ids().rev() {
        defined_in(func, block).filter(|value| lives[value.index()].uses > 0).for_each(|value| {
            let Life { uses, end } = lives[value.index()];
            let length = u64::from(loops.extend(end) - block.0);
            // A long vector becomes many registers.
            steps += length * u64::from(func.ty(value).lanes().max(1));
            if length > BLOCKS_PER_USE * u64::from(uses) {
                idle.push(value);
            }
        });
        loops.admit(block);
    }
    if steps > allowed { idle } else { Vec::new() }
}

fn defined_in(func: &Function, block: Block) -> impl Iterator<Item = Value> {
    let results = func.insts(block).iter().flat_map(|&inst| func.results(inst));
    func.params(block).iter().copied().chain(results)
}

/// The stretches of blocks that edges go back over, for a walk from the last block to the first.
struct Loops {
    /// For each block, the last one that has an edge to it.
    last_sources: Vec<u32>,
    /// The first and last block of each, latest first. Those that overlap are one.
    stretches: Vec<(u32, u32)>,
}

impl Loops {
    fn new(func: &Function) -> Self {
        let mut last_sources = vec![0; func.blocks.len()];
        for block in func.block_ids() {
            func.edges_from(block).iter().for_each(|edge| last_sources[edge.to.index()] = block.0);
        }
        Self { last_sources, stretches: Vec::new() }
    }

    /// Adds the edges that come back to `block`.
    fn admit(&mut self, block: Block) {
        let mut last = self.last_sources[block.index()];
        if last > block.0 {
            while let Some((_, end)) = self.stretches.pop_if(|&mut (first, _)| first <= last) {
                last = last.max(end);
            }
            self.stretches.push((block.0, last));
        }
    }

    /// The last block from which the admitted edges lead back to `block` or before it.
    fn extend(&self, block: u32) -> u32 {
        let around = self.stretches.partition_point(|&(first, _)| first > block);
        self.stretches.get(around).map_or(block, |&(_, last)| last.max(block))
    }
}

/// Gives each of `values` a slot, through which it passes to other blocks.
pub(super) fn keep_in_memory(func: &mut Function, values: &[Value]) {
    if values.is_empty() {
        return;
    }
    let mut slots = FxHashMap::default();
    for &value in values {
        let ty = stored_type(func.ty(value));
        let size = ty.bytes() * if ty.is_scalable() { Type::MAX_SCALE } else { 1 };
        slots.insert(value, StackSlot::new(func.slots.len()));
        func.slots.push(SlotData { size, align: size.next_power_of_two().min(16) });
    }
    for block in func.block_ids() {
        let insts = func.take_insts(block);
        let mut writer = Writer { func, block, slots: &slots, loaded: FxHashMap::default() };
        // All loads come first, since nothing may come between a `try_call` and its edges.
        for &inst in insts.iter().chain(&[writer.func.terminator(block)]) {
            writer.load_operands(inst);
        }
        writer.func.params(block).to_vec().into_iter().for_each(|param| writer.store(param));
        for inst in insts {
            writer.func.place(block, inst);
            writer.func.results(inst).for_each(|result| writer.store(result));
        }
    }
}

/// A mask is stored as lanes of integers: bytes, or whatever fills a scalable register.
fn stored_type(ty: Type) -> Type {
    match ty.is_mask() {
        true if ty.is_scalable() => ty.with_lane(Type::int_of_bytes((16 / ty.lanes()).clamp(1, 8))),
        true => ty.with_lane(Type::I8),
        false => ty,
    }
}

/// Adds the accesses to one block.
struct Writer<'a> {
    func: &'a mut Function,
    block: Block,
    slots: &'a FxHashMap<Value, StackSlot>,
    loaded: FxHashMap<Value, Value>,
}

impl Writer<'_> {
    /// They are volatile so that no fold takes them out again.
    const FLAGS: MemFlags = MemFlags::trusted().volatile();

    fn append(&mut self, node: Node, origin: Value) -> Value {
        self.func.append(self.block, node, self.func.positions[origin.index()])
    }

    fn store(&mut self, value: Value) {
        let Some(&slot) = self.slots.get(&value) else { return };
        let ty = self.func.ty(value);
        let stored = match ty.is_mask() {
            true => self.append(Node::sextend(stored_type(ty), value), value),
            false => value,
        };
        let address = self.append(Node::stack_addr(Type::I64, slot, 0), value);
        self.append(Node::store(Self::FLAGS, stored, address, 0), value);
    }

    fn load_operands(&mut self, inst: Value) {
        let node = *self.func.node(inst);
        self.func.nodes[inst.index()].args = node.args.map(|arg| self.load(arg));
        for place in lists(self.func, &node).flat_map(List::range).collect::<Vec<_>>() {
            self.func.pool[place] = self.load(self.func.pool[place]);
        }
    }

    /// What stands for `value` in this block.
    fn load(&mut self, value: Value) -> Value {
        let Node { block, ty, .. } = *self.func.node(value);
        let Some(&slot) = self.slots.get(&value).filter(|_| block != self.block) else {
            return value;
        };
        if let Some(&earlier) = self.loaded.get(&value) {
            return earlier;
        }
        let address = self.append(Node::stack_addr(Type::I64, slot, 0), value);
        let mut loaded = self.append(Node::load(stored_type(ty), Self::FLAGS, address, 0), value);
        if ty.is_mask() {
            loaded = self.append(Node::ireduce(ty, loaded), value);
        }
        self.loaded.insert(value, loaded);
        loaded
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Builder, Signature};

    /// So many values, all used at the start of a row of so many blocks, which may be a loop.
    fn used_before_a_row(values: usize, blocks: usize, loops: bool) -> Function {
        let mut b = Builder::new("f", Signature::new(&[Type::I64], &[]));
        let input = b.param(0);
        let values: Vec<_> = (0..values).map(|_| b.bnot(input)).collect();
        let row: Vec<_> = (0..blocks).map(|_| b.block()).collect();
        for &block in &row {
            b.jump(block, &[]);
            b.switch_to(block);
            if block == row[0] {
                b.stackmap(1, 0, &values);
            }
        }
        if loops {
            b.jump(row[0], &[])
        } else {
            b.ret(&[])
        }
        b.finish().unwrap()
    }

    #[test]
    fn only_a_large_crowd_that_lives_long_is_found() {
        assert_eq!(find(&used_before_a_row(2000, 2000, true)).len(), 2000);
        assert_eq!(find(&used_before_a_row(2000, 2000, false)).len(), 0);
        assert_eq!(find(&used_before_a_row(200, 5000, true)).len(), 0);
    }
}
