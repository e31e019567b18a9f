//! Lays out the machine blocks: one for each IR block, followed by one for each of its edges that
//! needs a place for moves. At `-O0` those wait while branches go on into blocks that nothing else
//! reaches, so that Fastalloc can take such a run as one block.

use super::Demand;
use crate::OptLevel;
use crate::ir::{self, Function, List, Opcode, Uses, Value};
use crate::machine::program::{MachineBlock, Program};
use crate::machine::{Backend, Lower, Reg};
use regalloc2::Block;

/// What a machine block is lowered from.
#[derive(Clone, Copy)]
pub(in crate::machine) enum Origin {
    Block(ir::Block),
    /// By its index in the function.
    Edge(usize),
}

#[derive(Default)]
pub(in crate::machine) struct Layout {
    pub origins: Vec<Origin>,
    /// For each IR edge, where its branch goes first. It is the edge's own index if that has a
    /// block of its own; an earlier edge's if the two are alike; or `DIRECT`.
    via: Vec<u32>,
    /// The machine block of each IR block, and of each edge that has one.
    of_block: Vec<Block>,
    of_edge: Vec<Block>,
    /// For each IR block, the latest edge into it that got a block.
    latest: Vec<u32>,
    /// The edges that have yet to get their blocks, and whether each is cold.
    waiting: Vec<(usize, bool)>,
}

const DIRECT: u32 = u32::MAX;
/// How many edges may wait. Fastalloc takes what they pass to be live all that while.
const MAX_WAITING: usize = 8;

impl Layout {
    /// The machine block that a branch along the IR edge goes to.
    pub fn destination(&self, func: &Function, edge: usize) -> Block {
        match self.via[edge] {
            DIRECT => self.of_block[func.edges[edge].to.index()],
            via => self.of_edge[via as usize],
        }
    }

    pub fn compute(
        &mut self,
        func: &Function,
        uses: &Uses,
        program: &mut Program,
        level: OptLevel,
    ) {
        self.origins.clear();
        self.of_block.clear();
        self.via.clear();
        self.via.resize(func.edges.len(), DIRECT);
        self.of_edge.resize(func.edges.len(), Block::invalid());
        self.latest.clear();
        self.latest.resize(func.blocks.len(), DIRECT);
        for block in func.block_ids() {
            let cold = func.blocks[block.index()].cold;
            let machine_block = self.add(Origin::Block(block), cold, program);
            self.of_block.push(machine_block);
            let branch = func.node(func.terminator(block)).op;
            if branch != Opcode::Jump {
                self.split_edges(func, uses, block);
            }
            let goes_on =
                |edge: usize| self.via[edge] == DIRECT && func.edges[edge].to.0 == block.0 + 1;
            let may_wait = level == OptLevel::Quick && branch == Opcode::Brif;
            if !(may_wait
                && self.waiting.len() < MAX_WAITING
                && func.edge_list(block).range().any(goes_on))
            {
                for nth in 0..self.waiting.len() {
                    let (edge, cold) = self.waiting[nth];
                    self.of_edge[edge] = self.add(Origin::Edge(edge), cold, program);
                }
                self.waiting.clear();
            }
        }
        for (index, &origin) in self.origins.iter().enumerate() {
            let pool = &mut program.block_pool;
            program.blocks[index].succs = match origin {
                Origin::Edge(edge) => List::new(pool, [self.of_block[func.edges[edge].to.index()]]),
                Origin::Block(block) => {
                    let distinct =
                        func.edge_list(block).range().filter(|&edge| self.via[edge] >= edge as u32);
                    List::new(pool, distinct.map(|edge| self.destination(func, edge)))
                }
            };
        }
        find_preds(program);
    }

    fn add(&mut self, origin: Origin, cold: bool, program: &mut Program) -> Block {
        self.origins.push(origin);
        program.blocks.push(MachineBlock { cold, ..MachineBlock::default() });
        Block::new(program.blocks.len() - 1)
    }

    /// Only a jump passes arguments, or may enter a block that has other ways in.
    fn split_edges(&mut self, func: &Function, uses: &Uses, block: ir::Block) {
        let edges = func.edge_list(block).range();
        let table = func.node(func.terminator(block)).op == Opcode::BrTable;
        for index in edges.clone() {
            let edge = func.edges[index];
            if uses.edges_into(edge.to).len > 1 || edge.args.len > 0 {
                let latest = &mut self.latest[edge.to.index()];
                let alike = table
                    && edges.contains(&(*latest as usize))
                    && func.values(func.edges[*latest as usize].args) == func.values(edge.args);
                *latest = if alike { *latest } else { index as u32 };
                self.via[index] = *latest;
            }
        }
        // An edge to the next block goes last, so that it can fall through.
        for to_next in [false, true] {
            for index in edges.clone() {
                let to = func.edges[index].to;
                if self.via[index] == index as u32 && (to.0 == block.0 + 1) == to_next {
                    let cold = func.blocks[block.index()].cold || func.blocks[to.index()].cold;
                    self.waiting.push((index, cold));
                }
            }
        }
    }
}

fn find_preds(program: &mut Program) {
    let Program { blocks, block_pool: pool, .. } = program;
    pool.iter().for_each(|succ| blocks[succ.index()].preds.len += 1);
    let mut end = pool.len() as u32;
    for preds in blocks.iter_mut().map(|block| &mut block.preds) {
        preds.start = end;
        end += std::mem::take(&mut preds.len);
    }
    pool.resize(end as usize, Block::invalid());
    for from in 0..blocks.len() {
        for index in blocks[from].succs.range() {
            let preds = &mut blocks[pool[index].index()].preds;
            pool[preds.range().end] = Block::new(from);
            preds.len += 1;
        }
    }
}

/// A branch may do the work of an instruction before it, to use the flags that that sets.
impl<T: Backend> Lower<'_, T> {
    pub fn can_take_over(&mut self, value: Value, users: u32) -> bool {
        self.inst == self.func.terminator(self.func.node(value).block)
            && u32::from(self.state.uses.count(value)) == users
            && self.state.demands[value.index()] != Demand::None
    }

    /// The last `count` instructions of the block being lowered, backwards.
    pub fn last_of_block(&self, count: usize) -> impl Iterator<Item = Value> {
        let block = self.func.node(self.inst).block;
        let insts = &self.func.pool[self.func.blocks[block.index()].insts.list.range()];
        insts.iter().rev().take(count).copied()
    }

    pub fn take_over(&mut self, value: Value, reg: Reg) -> Reg {
        self.define(value, reg);
        self.state.demands[value.index()] = Demand::None;
        reg
    }
}
