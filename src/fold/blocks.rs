//! Control flow. Drops blocks that cannot run and parameters that merge one value, joins straight
//! lines of blocks, skips empty ones, and gives every loop a preheader.

use super::Rewriter;
use super::rules::{self, Test};
use crate::Fold;
use crate::ir::cfg::{Cfg, NONE};
use crate::ir::{Block, Edge, Function, List, Node, Opcode, Type, Value};
use smallvec::SmallVec;

/// How many empty blocks one edge may skip, and how often one branch's test may be simplified.
const MAX_STEPS: usize = 8;

pub(super) type Values = SmallVec<[Value; 16]>;

/// The output blocks that stand for an input block that edges come back to.
#[derive(Clone, Copy)]
pub(super) struct LoopEntry {
    pub preheader: Block,
    pub header: Block,
}

#[derive(Default)]
pub(super) struct Flow {
    /// For each output block, the rank of the input block that it starts with.
    ranks: Vec<u32>,
    /// For each rank, the latest output edge that waits for that block to be made.
    waiting: Vec<u32>,
    /// For each output edge, the block that it leaves and the next edge that waits with it.
    sources: Vec<(Block, u32)>,
    loops: Vec<Option<LoopEntry>>,
    /// For each input value, if it is a loop header's parameter, whether no trip round changes it.
    invariant: Vec<bool>,
    /// In ascending order, the blocks that convert a tried call's results. Each has the rank of its
    /// call's block but does not dominate the handlers, so no other work may join it.
    pub returned_to: Vec<Block>,
}

impl Flow {
    pub fn reset(&mut self, input: &Function, cfg: &Cfg) {
        self.ranks.clear();
        self.sources.clear();
        self.returned_to.clear();
        self.waiting.clear();
        self.waiting.resize(cfg.order.len(), NONE);
        self.loops.clear();
        self.loops.resize(cfg.order.len(), None);
        self.invariant.clear();
        self.invariant.resize(input.nodes.len(), true);
        for (rank, &block) in cfg.order.iter().enumerate() {
            for edge in
                input.edges_from(block).iter().filter(|edge| cfg.rank(edge.to) <= rank as u32)
            {
                for (param, arg) in input.params(edge.to).iter().zip(input.values(edge.args)) {
                    self.invariant[param.index()] &= param == arg;
                }
            }
        }
    }

    #[inline]
    pub fn rank_of(&self, block: Block) -> u32 {
        self.ranks[block.index()]
    }

    #[inline]
    pub fn loop_entry(&self, rank: u32) -> Option<LoopEntry> {
        *self.loops.get(rank as usize)?
    }

    /// The edges that wait for the block at `rank`, and the blocks that they leave.
    pub fn incoming(&self, rank: u32) -> impl Iterator<Item = (usize, Block)> + Clone {
        let mut edge = self.waiting[rank as usize] as usize;
        std::iter::from_fn(move || {
            let &(from, next) = self.sources.get(edge)?;
            Some((std::mem::replace(&mut edge, next as usize), from))
        })
    }
}

impl Rewriter<'_> {
    pub(super) fn start_block(&mut self, cold: bool) {
        self.block = self.func.add_block();
        self.func.blocks[self.block.index()].cold = cold;
        self.state.flow.ranks.push(self.rank);
    }

    /// Gets ready to copy an input block. Returns false if nothing reaches it.
    pub(super) fn enter(&mut self, block: Block) -> bool {
        let input = self.input;
        if block == Block::ENTRY {
            self.start_block(false);
            self.bind_signature();
            return true;
        }
        let Some((edge, from)) = self.state.flow.incoming(self.rank).next() else { return false };
        let alone = self.state.flow.sources[edge].1 == NONE;
        let cold = input.blocks[block.index()].cold;
        let mut values = Values::from_slice(self.func.values(self.func.edges[edge].args));
        let jumps = self.func.node(self.func.terminator(from)).op == Opcode::Jump;
        let returned_to = &self.state.flow.returned_to;
        if alone && jumps && returned_to.binary_search_by_key(&from.0, |block| block.0).is_err() {
            self.block = from;
        } else {
            let trap = input.node(input.terminator(block)).op == Opcode::Trap;
            let rare = cold || trap || self.follows_throw();
            self.start_block(rare || (alone && self.func.blocks[from.index()].cold));
            self.merge_edges(&mut values);
        }
        let sources = self.state.flow.incoming(self.rank).map(|(_, from)| from);
        self.state.memory.merge(sources, self.block);
        if self.state.cfg.is_reentered(self.rank) {
            self.enter_loop(block, &mut values);
        }
        let mut values = values.into_iter();
        for &param in input.params(block) {
            self.state.renamed[param.index()] = self.gather(input.ty(param), &mut values);
        }
        self.foresee_loop();
        true
    }

    /// Points the waiting edges at the current block. `values` starts as what one of them passes;
    /// each that the others do not agree on becomes a parameter.
    fn merge_edges(&mut self, values: &mut Values) {
        let keeps_all = self.keeps_params();
        let (func, incoming) = (&mut *self.func, self.state.flow.incoming(self.rank));
        let mut kept = 0;
        for (index, value) in values.iter_mut().enumerate() {
            let start = |func: &Function, edge: usize| func.edges[edge].args.start as usize;
            if keeps_all
                || incoming.clone().any(|(edge, _)| func.pool[start(func, edge) + index] != *value)
            {
                for (edge, _) in incoming.clone() {
                    let start = start(func, edge);
                    func.pool[start + kept] = func.pool[start + index];
                }
                *value = func.add_param(self.block, func.ty(*value), self.position);
                kept += 1;
            }
        }
        for (edge, _) in incoming {
            func.edges[edge].to = self.block;
            func.edges[edge].args.len = kept as u32;
        }
    }

    /// Ends the current block as the preheader, and starts the header.
    fn enter_loop(&mut self, block: Block, values: &mut Values) {
        let (input, params) = (self.input, self.input.params(block));
        let preheader = self.block;
        self.state.memory.leave(preheader);
        self.start_block(input.blocks[block.index()].cold);
        let header = self.block;
        let (mut args, mut values) = (Values::new(), values.iter_mut());
        for &param in params {
            for value in values.by_ref().take(self.parts(input.ty(param))) {
                if !self.state.flow.invariant[param.index()] {
                    args.push(*value);
                    *value = self.func.add_param(header, self.func.ty(*value), self.position);
                }
            }
        }
        let edge = Edge { to: header, args: self.func.add_list(&args) };
        let edges = self.add_settled_edge(preheader, edge);
        self.func.append(
            preheader,
            Node::new(Opcode::Jump, Type::VOID, []).with(edges),
            self.position,
        );
        self.state.flow.loops[self.rank as usize] = Some(LoopEntry { preheader, header });
        self.state.memory.enter_loop(self.rank, header);
    }

    /// Adds an edge whose output block is known, and which therefore need not wait.
    pub(super) fn add_settled_edge(&mut self, from: Block, edge: Edge) -> List {
        self.state.flow.sources.push((from, NONE));
        List::new(&mut self.func.edges, [edge])
    }

    /// Copies an input block's terminator.
    pub(super) fn leave(&mut self, block: Block) {
        let input = self.input;
        let mut node = self.read(input.terminator(block));
        match node.op {
            Opcode::Return => node = self.rewrite_return(node),
            Opcode::ReturnCall | Opcode::ReturnCallIndirect => node = self.rewrite_tail_call(node),
            Opcode::Catch if input.edges_from(block).len() > 1 => {
                return self.leave_by_catch(block);
            }
            Opcode::Trap => {}
            _ => node = self.rewrite_branch(node, input.edges_from(block)),
        }
        self.func.append(self.block, node, self.position);
        self.state.memory.leave(self.block);
    }

    fn rewrite_branch(&mut self, mut node: Node, mut edges: &[Edge]) -> Node {
        // In irreducible flow, removing an edge could leave a block that only later ones reach.
        let may_prune = !self.state.cfg.irreducible && self.options.runs(Fold::Simplify);
        let (mut only, mut reversed) = (None, false);
        if node.op == Opcode::Brif {
            if self.needs.legalize {
                node.args[0] = rules::constructor_narrow_condition(self, node.args[0]);
            }
            for _ in 0..if self.options.runs(Fold::Simplify) { MAX_STEPS } else { 0 } {
                match rules::constructor_simplify_test(self, node.args[0]) {
                    Some(Test::Known { holds }) if may_prune => {
                        only = Some(usize::from(holds == reversed))
                    }
                    Some(Test::If { value }) => node.args[0] = value,
                    Some(Test::Unless { value }) => (node.args[0], reversed) = (value, !reversed),
                    _ => break,
                }
                self.report.count(Fold::Simplify);
                if only.is_some() {
                    break;
                }
            }
        } else if node.op == Opcode::BrTable && may_prune {
            let case = rules::constructor_known_case(self, node.args[0]);
            only =
                case.map(|case| if case < edges.len() as u64 - 1 { case as usize + 1 } else { 0 });
        }
        if let Some(index) = only.or((edges.len() == 1).then_some(0)) {
            (node, edges) = (Node::new(Opcode::Jump, Type::VOID, []), &edges[index..=index]);
        }
        let start = self.func.edges.len();
        match reversed {
            false => edges.iter().for_each(|&edge| self.rewrite_edge(edge)),
            true => edges.iter().rev().for_each(|&edge| self.rewrite_edge(edge)),
        }
        node.with(List::since(start, &self.func.edges))
    }

    pub(super) fn rewrite_edge(&mut self, mut edge: Edge) {
        let input = self.input;
        for _ in 0..MAX_STEPS {
            let Some(next) = self.skippable(edge.to) else { break };
            for (param, &arg) in input.params(edge.to).iter().zip(input.values(edge.args)) {
                self.state.renamed[param.index()] = self.renamed(arg);
            }
            edge = next;
        }
        let rank = self.state.cfg.rank(edge.to);
        let entry = self.state.flow.loop_entry(rank);
        let start = self.func.pool.len();
        for (param, &arg) in input.params(edge.to).iter().zip(input.values(edge.args)) {
            if entry.is_none() || !self.state.flow.invariant[param.index()] {
                let (parts, count) = self.split(self.renamed(arg));
                self.func.pool.extend(parts.into_iter().take(count));
            }
        }
        let flow = &mut self.state.flow;
        let next =
            std::mem::replace(&mut flow.waiting[rank as usize], self.func.edges.len() as u32);
        flow.sources.push((self.block, next));
        let to = entry.map_or(Block::ENTRY, |entry| entry.header);
        self.func.edges.push(Edge { to, args: List::since(start, &self.func.pool) });
    }

    /// Where an empty block jumps to, if edges into it may go straight there.
    #[inline]
    fn skippable(&self, block: Block) -> Option<Edge> {
        let (input, cfg) = (self.input, &self.state.cfg);
        if !input.insts(block).is_empty() || input.node(input.terminator(block)).op != Opcode::Jump
        {
            return None;
        }
        let (edge, rank) = (input.edges_from(block)[0], cfg.rank(block));
        // Blocks that it dominates could use its parameters.
        let needed =
            cfg.irreducible || cfg.is_reentered(rank) || cfg.dominates(rank, cfg.rank(edge.to));
        (!needed && edge.args.len as usize <= input.params(block).len()).then_some(edge)
    }
}
