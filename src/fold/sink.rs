//! Moves work that only cold blocks need into those blocks, so that what a guard records costs the
//! hot path nothing. It runs on the folded function, whose blocks come after their dominators.

use crate::ir::{Block, Effect, Function, List, Node, Opcode, Value};
use rustc_hash::FxHashMap;

/// How deep an expression may be moved. The rest of it stays where it is.
const MAX_DEPTH: u32 = 24;
/// How many copies may be made for each value of the function, since many guards may share one.
const COPIES_PER_VALUE: usize = 4;

#[derive(Default)]
pub(super) struct Sinker {
    /// For each value, whether a hot block needs it.
    hot: Vec<bool>,
    /// For each load, and for each block's start, a number that changes where memory may have.
    load_epochs: Vec<u32>,
    block_epochs: Vec<u32>,
    /// What each value has become in the current cold block.
    copies: FxHashMap<Value, Value>,
    budget: usize,
}

/// The lists of the pool that an instruction reads.
pub(super) fn lists(func: &Function, node: &Node) -> impl Iterator<Item = List> {
    let edges = if node.op.is_branch() { &func.edges[node.get::<List>().range()] } else { &[] };
    let listed = node.op.info().has_list.then(|| node.get());
    listed.into_iter().chain(edges.iter().map(|edge| edge.args))
}

impl Sinker {
    /// Gives how many instructions it moved.
    pub fn run(&mut self, func: &mut Function) -> usize {
        let before = func.nodes.len();
        self.find_hot(func);
        self.find_epochs(func);
        self.budget = COPIES_PER_VALUE * before;
        for block in func.block_ids() {
            if func.blocks[block.index()].cold {
                self.fill(func, block);
            }
        }
        func.nodes.len() - before
    }

    fn find_hot(&mut self, func: &Function) {
        self.hot.clear();
        self.hot.resize(func.nodes.len(), false);
        for block in func.block_ids().rev().filter(|block| !func.blocks[block.index()].cold) {
            for &inst in [func.terminator(block)].iter().chain(func.insts(block).iter().rev()) {
                let node = func.node(inst);
                if node.must_run() || self.hot[inst.index()] {
                    self.hot[inst.index()] = true;
                    let listed = lists(func, node).flat_map(|list| func.values(list));
                    node.args().iter().chain(listed).for_each(|arg| self.hot[arg.index()] = true);
                }
            }
        }
    }

    /// A block with one way in goes on with its predecessor's epoch.
    fn find_epochs(&mut self, func: &Function) {
        let mut entrances = vec![0u8; func.blocks.len()];
        for edge in func.block_ids().flat_map(|block| func.edges_from(block)) {
            entrances[edge.to.index()] = entrances[edge.to.index()].saturating_add(1);
        }
        self.block_epochs.clear();
        self.block_epochs.extend(func.block_ids().map(|block| func.terminator(block).0));
        self.load_epochs.resize(func.nodes.len(), 0);
        for block in func.block_ids() {
            let mut epoch = self.block_epochs[block.index()];
            for &inst in func.insts(block) {
                if matches!(func.node(inst).op.effect(), Effect::Store | Effect::Barrier) {
                    epoch = inst.0;
                }
                self.load_epochs[inst.index()] = epoch;
            }
            for edge in func.edges_from(block).iter().filter(|edge| entrances[edge.to.index()] == 1)
            {
                self.block_epochs[edge.to.index()] = epoch;
            }
        }
    }

    /// Starts `block` with copies of what it alone needs.
    fn fill(&mut self, func: &mut Function, block: Block) {
        self.copies.clear();
        let insts = func.take_insts(block);
        for &inst in insts.iter().chain(&[func.terminator(block)]) {
            let node = *func.node(inst);
            if node.op != Opcode::Result {
                func.nodes[inst.index()].args =
                    node.args.map(|arg| self.bring(func, arg, block, 0));
            }
            for position in lists(func, &node).flat_map(List::range).collect::<Vec<_>>() {
                func.pool[position] = self.bring(func, func.pool[position], block, 0);
            }
        }
        insts.into_iter().for_each(|inst| func.place(block, inst));
    }

    /// The value itself, or a copy of it in `block`.
    fn bring(&mut self, func: &mut Function, value: Value, block: Block, depth: u32) -> Value {
        if let Some(&copy) = self.copies.get(&value) {
            return copy;
        }
        let node = *func.node(value);
        let movable = match node.op.effect() {
            _ if func.blocks[node.block.index()].cold || self.hot[value.index()] => false,
            Effect::Pure => node.op.info().results.len() == 1,
            Effect::Load => self.load_epochs[value.index()] == self.block_epochs[block.index()],
            _ => false,
        };
        if !movable || depth == MAX_DEPTH || self.budget == 0 {
            return value;
        }
        self.budget -= 1;
        let args = node.args.map(|arg| self.bring(func, arg, block, depth + 1));
        let copy = func.append(block, Node { args, ..node }, func.positions[value.index()]);
        self.copies.insert(value, copy);
        copy
    }
}
