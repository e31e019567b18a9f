//! The loops and dominators of the machine blocks, and how often each block may be expected to run.

use super::lower::Origin;
use super::{Lowering, Program};
use crate::ir::cfg::{Cfg, NONE};
use crate::ir::{Block, Function, IntCC, Opcode, Type};

/// How often a loop is taken to go round, and how much rarer a cold successor is than another.
const TRIPS: f32 = 16.0;
const COLD: f32 = 1024.0;
/// How much more often two values differ than are equal.
const UNEQUAL: f32 = 1.6;

/// A loop's index. Outer loops come first.
pub(super) type Loop = usize;

#[derive(Clone, Copy, Default)]
pub(super) struct BlockFacts {
    /// That of its IR block in the `Cfg`. For an edge, that of the block that it leaves.
    rank: u32,
    pub is_edge: bool,
    /// The innermost loop around it.
    pub within: Option<Loop>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct LoopFacts {
    pub header: usize,
    /// The header's immediate dominator.
    pub preheader: usize,
    pub outer: Option<Loop>,
    /// How many loops it is in, itself included.
    pub depth: usize,
    pub has_inner: bool,
    /// The positions from its first block to its last, which may take in some that are not its own.
    pub start: usize,
    pub end: usize,
}

#[derive(Default)]
pub(crate) struct Flow {
    cfg: Cfg,
    /// The machine block of each rank.
    of_rank: Vec<usize>,
    pub(super) blocks: Vec<BlockFacts>,
    pub(super) loops: Vec<LoopFacts>,
}

impl Flow {
    /// Also sets the frequency of each of the program's blocks.
    pub fn compute(&mut self, func: &Function, lowering: &Lowering, program: &mut Program) {
        self.cfg.compute(func);
        self.cfg.find_loops();
        self.of_rank.resize(self.cfg.order.len(), 0);
        self.blocks.clear();
        self.loops.clear();
        let mut rank = 0;
        for (index, origin) in lowering.layout.origins.iter().enumerate() {
            // An edge is in the loop that it leads to, and comes right after the block it leaves.
            let (home, is_edge) = match *origin {
                Origin::Edge(edge) => (self.cfg.rank(func.edges[edge].to), true),
                Origin::Block(block) => {
                    rank = self.cfg.rank(block);
                    self.of_rank[rank as usize] = index;
                    (rank, false)
                }
            };
            let within = match self.cfg.header(home) {
                header if header == rank && !is_edge => Some(self.add_loop(rank)),
                header => self.headed_by(header),
            };
            self.blocks.push(BlockFacts { rank, is_edge, within });
        }
        self.measure_loops(program);
        self.estimate_frequencies(func, &lowering.layout.origins, program);
    }

    /// Finds each loop's positions, which change when groups move.
    pub(super) fn measure_loops(&mut self, program: &Program) {
        for (block, facts) in program.blocks.iter().zip(&self.blocks) {
            if let Some(within) = facts.within.map(|within| &mut self.loops[within]) {
                within.start = program.blocks[within.header].groups.start as usize;
                within.end = block.groups.range().end;
            }
        }
        for index in (0..self.loops.len()).rev() {
            if let LoopFacts { outer: Some(outer), end, .. } = self.loops[index] {
                let outer = &mut self.loops[outer];
                (outer.end, outer.has_inner) = (outer.end.max(end), true);
            }
        }
    }

    /// A block comes after those that dominate it, so its loop's header has been met.
    fn headed_by(&self, header: u32) -> Option<Loop> {
        if header == NONE { None } else { self.blocks[self.of_rank[header as usize]].within }
    }

    fn add_loop(&mut self, rank: u32) -> Loop {
        let outer = self.headed_by(self.cfg.outer(rank));
        self.loops.push(LoopFacts {
            header: self.of_rank[rank as usize],
            preheader: self.of_rank[self.cfg.idom(rank) as usize],
            outer,
            depth: outer.map_or(1, |outer| self.loops[outer].depth + 1),
            ..LoopFacts::default()
        });
        self.loops.len() - 1
    }

    /// A branch goes as its condition suggests, unless one way is cold or leaves the loop.
    fn estimate_frequencies(&self, func: &Function, origins: &[Origin], program: &mut Program) {
        let Program { blocks, block_pool, .. } = program;
        blocks[0].frequency = 1.0;
        for (index, &BlockFacts { within, .. }) in self.blocks.iter().enumerate() {
            // A loop with several exits would otherwise seem to be left more often than entered.
            let frequency = match within.map(|within| self.loops[within].header) {
                Some(header) if header == index => blocks[index].frequency * TRIPS,
                header => blocks[index].frequency.min(blocks[header.unwrap_or(0)].frequency),
            };
            let frequency = frequency.clamp(1e-30, 1e30);
            blocks[index].frequency = frequency;
            let succs = block_pool[blocks[index].succs.range()].iter().map(|to| to.index());
            let odds = match origins[index] {
                Origin::Block(block) if succs.len() == 2 => odds(func, block),
                _ => 1.0,
            };
            let first = succs.clone().next();
            let weight = |to: usize, cold: bool| match (cold, self.blocks[to].within < within) {
                (true, _) => 1.0 / COLD,
                (_, true) => 1.0 / (TRIPS - 1.0),
                _ if Some(to) == first => odds,
                _ => 1.0,
            };
            let total: f32 = succs.clone().map(|to| weight(to, blocks[to].cold)).sum();
            for to in succs.filter(|&to| to > index) {
                blocks[to].frequency += frequency * (weight(to, blocks[to].cold) / total);
            }
        }
    }

    /// Whether every path to the block `below` passes another block, `above`.
    pub(super) fn dominates(&self, above: usize, below: usize) -> bool {
        let (above, below) = (&self.blocks[above], &self.blocks[below]);
        !above.is_edge && self.cfg.dominates(above.rank, below.rank)
    }

    /// The nearest block, other than an edge, that dominates both.
    pub(super) fn meet(&self, a: usize, b: usize) -> usize {
        self.of_rank[self.cfg.meet(self.blocks[a].rank, self.blocks[b].rank) as usize]
    }
}

/// How much more often a block's condition is taken to hold than not.
fn odds(func: &Function, block: Block) -> f32 {
    let branch = func.node(func.terminator(block));
    let test = func.node(branch.args[0]);
    match test.op {
        _ if branch.op != Opcode::Brif => 1.0,
        Opcode::Icmp => match test.get() {
            IntCC::Eq => 1.0 / UNEQUAL,
            IntCC::Ne => UNEQUAL,
            _ => 1.0,
        },
        // A pointer is seldom null, and a flag is seldom set.
        Opcode::Band if test.ty != Type::I8 => 1.0 / UNEQUAL,
        _ if test.ty == Type::I64 => UNEQUAL,
        _ => 1.0,
    }
}
