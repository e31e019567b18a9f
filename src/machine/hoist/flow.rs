//! The loops and dominators of the machine blocks, and how often each block may be expected to run.

use super::super::Program;
use super::super::blocks::{Layout, Origin};
use super::pressure::Peaks;
use crate::ir::Function;
use crate::ir::cfg::{Cfg, NONE};

/// How often a loop is taken to go round, and how much rarer a cold successor is than another.
const TRIPS: f64 = 16.0;
const COLD: f64 = 1024.0;

/// A loop's index. Outer loops come first.
pub(super) type Loop = usize;

#[derive(Clone, Copy, Default)]
pub(super) struct BlockFacts {
    /// That of its IR block in the `Cfg`. For an edge, that of the block that it leaves.
    rank: u32,
    is_edge: bool,
    /// The innermost loop around it.
    pub within: Option<Loop>,
    pub frequency: f64,
}

#[derive(Clone, Default)]
pub(super) struct LoopFacts {
    header: usize,
    /// The header's immediate dominator.
    pub preheader: usize,
    pub outer: Option<Loop>,
    pub has_inner: bool,
    /// The positions from its first block to its last, which may take in some that are not its own.
    pub start: usize,
    pub end: usize,
    pub peaks: Peaks,
    /// For each class, the values from before it that it does not use.
    pub passing: [i32; 3],
    /// For each class, the registers given to constants: by itself, and at most by inner loops.
    pub taken: [i32; 3],
    pub taken_inside: [i32; 3],
    /// The build of its table's address.
    pub table: Option<usize>,
}

#[derive(Default)]
pub(super) struct Flow {
    cfg: Cfg,
    /// The machine block of each rank.
    of_rank: Vec<usize>,
    pub blocks: Vec<BlockFacts>,
    pub loops: Vec<LoopFacts>,
}

impl Flow {
    /// Whether no edge goes back.
    pub fn is_straight(&self, program: &Program) -> bool {
        (0..program.blocks.len()).all(|from| program.succs(from).iter().all(|to| to.index() > from))
    }

    pub fn compute(&mut self, func: &Function, layout: &Layout, program: &Program) {
        self.cfg.compute(func);
        self.cfg.find_loops();
        self.of_rank.resize(self.cfg.order.len(), 0);
        self.blocks.clear();
        self.loops.clear();
        let mut rank = 0;
        for (index, origin) in layout.origins.iter().enumerate() {
            // An edge is in the loop that it leads to, and comes right after the block it leaves.
            let (home, is_edge) = match *origin {
                Origin::Edge(edge) => (self.cfg.rank(func.edges[edge].to), true),
                Origin::Block(block) => {
                    rank = self.cfg.rank(block);
                    self.of_rank[rank as usize] = index;
                    (rank, false)
                }
            };
            let positions = program.blocks[index].groups.range();
            let within = match self.cfg.header(home) {
                header if header == rank && !is_edge => Some(self.add_loop(rank, positions.start)),
                header => self.headed_by(header),
            };
            if let Some(within) = within {
                self.loops[within].end = positions.end;
            }
            self.blocks.push(BlockFacts { rank, is_edge, within, frequency: 0.0 });
        }
        for index in (0..self.loops.len()).rev() {
            if let LoopFacts { outer: Some(outer), end, .. } = self.loops[index] {
                let outer = &mut self.loops[outer];
                (outer.end, outer.has_inner) = (outer.end.max(end), true);
            }
        }
        self.estimate_frequencies(program);
    }

    /// A block comes after those that dominate it, so its loop's header has been met.
    fn headed_by(&self, header: u32) -> Option<Loop> {
        if header == NONE { None } else { self.blocks[self.of_rank[header as usize]].within }
    }

    fn add_loop(&mut self, rank: u32, start: usize) -> Loop {
        self.loops.push(LoopFacts {
            header: self.of_rank[rank as usize],
            preheader: self.of_rank[self.cfg.idom(rank) as usize],
            outer: self.headed_by(self.cfg.outer(rank)),
            start,
            ..LoopFacts::default()
        });
        self.loops.len() - 1
    }

    /// A branch goes each way alike, unless one is cold or leaves the loop.
    fn estimate_frequencies(&mut self, program: &Program) {
        self.blocks[0].frequency = 1.0;
        for index in 0..self.blocks.len() {
            let BlockFacts { within, frequency, .. } = self.blocks[index];
            // A loop with several exits would otherwise seem to be left more often than entered.
            let frequency = match within.map(|within| self.loops[within].header) {
                Some(header) if header == index => frequency * TRIPS,
                header => frequency.min(self.blocks[header.unwrap_or(0)].frequency),
            };
            let frequency = frequency.clamp(1e-100, 1e100);
            self.blocks[index].frequency = frequency;
            let weight = |blocks: &[BlockFacts], to: usize| match () {
                _ if program.blocks[to].cold => 1.0 / COLD,
                _ if blocks[to].within < within => 1.0 / (TRIPS - 1.0),
                _ => 1.0,
            };
            let succs = program.succs(index).iter().map(|to| to.index());
            let total: f64 = succs.clone().map(|to| weight(&self.blocks, to)).sum();
            for to in succs.filter(|&to| to > index) {
                self.blocks[to].frequency += frequency * weight(&self.blocks, to) / total;
            }
        }
    }

    /// Whether every path to the block `below` passes another block, `above`.
    pub fn dominates(&self, above: usize, below: usize) -> bool {
        let (above, below) = (&self.blocks[above], &self.blocks[below]);
        !above.is_edge && self.cfg.dominates(above.rank, below.rank)
    }

    /// The nearest block, other than an edge, that dominates both.
    pub fn meet(&self, a: usize, b: usize) -> usize {
        self.of_rank[self.cfg.meet(self.blocks[a].rank, self.blocks[b].rank) as usize]
    }
}
