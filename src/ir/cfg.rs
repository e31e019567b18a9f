//! Block order, dominators and loops. Nothing here recurses, and buffers are reused.

use super::{Block, Function, List};

/// No block, or no loop.
pub(crate) const NONE: u32 = u32::MAX;

/// What is known of one reachable block. Blocks are named by their rank in reverse postorder.
#[derive(Clone, Copy)]
struct Facts {
    first_pred: u32,
    /// The block's place in `visits`.
    visit: u32,
    idom: u32,
    /// A dominator further up, and the depth in the tree, for searches in logarithmic time.
    skip: u32,
    depth: u32,
    /// The block's interval in a preorder of the dominator tree.
    preorder: u32,
    descendants: u32,
    /// The header of the innermost loop around the block; a header names itself.
    header: u32,
    /// For a header, that of the loop around its own.
    outer: u32,
    /// Whether an edge from here or later comes back to this block.
    reentered: bool,
}

/// A block in the order that the depth-first walk first met it. Others are named by that order too.
#[derive(Clone, Copy)]
struct Visit {
    block: Block,
    parent: u32,
    semidominator: u32,
    /// An ancestor further up, and the least semidominator on the way there.
    ancestor: u32,
    least: u32,
}

#[derive(Default)]
pub(crate) struct Cfg {
    /// The reachable blocks in reverse postorder, as close to layout order as that allows.
    pub order: Vec<Block>,
    /// Whether some cycle has more than one way in.
    pub irreducible: bool,
    /// For each block, reachable or not, its successors in `succs`.
    succ_lists: Vec<List>,
    succs: Vec<Block>,
    ranks: Vec<u32>,
    /// One for each rank, and one more to end the last list of predecessors.
    facts: Vec<Facts>,
    preds: Vec<u32>,
    visits: Vec<Visit>,
    /// Blocks to visit, each with its parent, or with `NONE` once it only waits to be finished.
    walk: Vec<(u32, u32)>,
    work: Vec<u32>,
    scratch: Vec<u32>,
}

impl Cfg {
    /// Finds the order and the dominators.
    pub fn compute(&mut self, func: &Function) {
        self.list_successors(func);
        self.find_order();
        self.find_preds();
        // The edges that go forwards decide it, unless one that goes back enters a cycle sideways.
        self.find_dominators(|cfg, rank| {
            let forward = cfg.preds(rank).iter().copied().take_while(|&pred| pred < rank);
            forward.reduce(|a, b| cfg.meet(a, b)).unwrap_or(0)
        });
        if self.irreducible {
            self.find_semidominators();
            self.facts.iter_mut().for_each(|facts| facts.descendants = 0);
            self.find_dominators(Self::meet_of_parent_and_semidominator);
        }
    }

    /// The block's place in `order`, or `NONE` if it is unreachable.
    #[inline]
    pub fn rank(&self, block: Block) -> u32 {
        self.ranks[block.index()]
    }

    /// One entry for each edge into the block, ascending.
    #[inline]
    pub fn preds(&self, rank: u32) -> &[u32] {
        &self.preds[self.at(rank).first_pred as usize..self.at(rank + 1).first_pred as usize]
    }

    /// Whether every path to `below` passes `above`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, above: u32, below: u32) -> bool {
        let above = self.at(above);
        self.at(below).preorder.wrapping_sub(above.preorder) <= above.descendants
    }

    /// The nearest other block that dominates this one, or `NONE` for the entry.
    pub fn idom(&self, rank: u32) -> u32 {
        self.at(rank).idom
    }

    #[inline]
    pub fn is_reentered(&self, rank: u32) -> bool {
        self.at(rank).reentered
    }

    /// The header of the innermost loop around a block, or `NONE`. Needs `find_loops`.
    #[inline]
    pub fn header(&self, rank: u32) -> u32 {
        self.at(rank).header
    }

    /// The header of the loop around the one that `header` heads, or `NONE`.
    #[inline]
    pub fn outer(&self, header: u32) -> u32 {
        self.at(header).outer
    }

    #[inline]
    fn at(&self, rank: u32) -> &Facts {
        &self.facts[rank as usize]
    }

    /// The function may be out of the cache. Read in layout order, its misses overlap.
    fn list_successors(&mut self, func: &Function) {
        self.succs.clear();
        self.succs.extend(func.edges.iter().map(|edge| edge.to));
        self.succ_lists.clear();
        self.succ_lists.extend(func.block_ids().map(|block| func.edge_list(block)));
    }

    fn find_order(&mut self) {
        self.order.clear();
        self.ranks.clear();
        self.ranks.resize(self.succ_lists.len(), NONE);
        self.visits.clear();
        self.walk.push((0, 0));
        while let Some((block, parent)) = self.walk.pop() {
            if parent == NONE {
                self.order.push(Block(block));
            } else if std::mem::replace(&mut self.ranks[block as usize], 0) == NONE {
                let visit = self.visits.len() as u32;
                self.visits.push(Visit {
                    block: Block(block),
                    parent,
                    semidominator: parent,
                    ancestor: parent,
                    least: parent,
                });
                self.walk.push((block, NONE));
                let first = self.walk.len();
                for to in &self.succs[self.succ_lists[block as usize].range()] {
                    if self.ranks[to.index()] == NONE {
                        self.walk.push((to.0, visit));
                    }
                }
                // The successor that is walked first comes last in the order.
                match &mut self.walk[first..] {
                    [] | [_] => {}
                    [a, b] => (a.0, b.0) = (a.0.min(b.0), a.0.max(b.0)),
                    many => many.sort_unstable(),
                }
            }
        }
        self.order.reverse();
        for (rank, block) in self.order.iter().enumerate() {
            self.ranks[block.index()] = rank as u32;
        }
    }

    fn find_preds(&mut self) {
        let blank = Facts {
            first_pred: 0,
            visit: 0,
            idom: NONE,
            skip: 0,
            depth: 0,
            preorder: 0,
            descendants: 0,
            header: NONE,
            outer: NONE,
            reentered: false,
        };
        self.facts.clear();
        self.facts.resize(self.order.len() + 1, blank);
        let succs = |block: Block| &self.succs[self.succ_lists[block.index()].range()];
        for &block in &self.order {
            succs(block)
                .iter()
                .for_each(|to| self.facts[self.ranks[to.index()] as usize].first_pred += 1);
        }
        let mut end = 0;
        for facts in &mut self.facts {
            end += facts.first_pred;
            facts.first_pred = end;
        }
        self.preds.resize(end as usize, 0);
        for (from, &block) in self.order.iter().enumerate().rev() {
            for to in succs(block) {
                let to = self.ranks[to.index()] as usize;
                let facts = &mut self.facts[to];
                facts.first_pred -= 1;
                facts.reentered |= to <= from;
                self.preds[facts.first_pred as usize] = from as u32;
            }
        }
    }

    /// The nearest block that dominates both.
    pub fn meet(&self, mut a: u32, mut b: u32) -> u32 {
        while a != b {
            let (earlier, later) = (a.min(b), self.at(a.max(b)));
            (a, b) = (earlier, if later.skip > earlier { later.skip } else { later.idom });
        }
        a
    }

    /// Lengauer and Tarjan's first step: for each block, the earliest visit from which a path
    /// reaches it through later visits alone.
    fn find_semidominators(&mut self) {
        for (index, visit) in self.visits.iter().enumerate() {
            self.facts[self.ranks[visit.block.index()] as usize].visit = index as u32;
        }
        for index in (1..self.visits.len() as u32).rev() {
            let Visit { block, parent: mut least, .. } = self.visits[index as usize];
            let rank = self.rank(block);
            for nth in 0..self.preds(rank).len() {
                let pred = self.at(self.preds(rank)[nth]).visit;
                least = least.min(if pred > index { self.least_above(pred, index) } else { pred });
            }
            let visit = &mut self.visits[index as usize];
            (visit.semidominator, visit.least) = (least, least);
        }
    }

    /// The least semidominator among `from` and its ancestors after `limit`. Shortens the path.
    fn least_above(&mut self, from: u32, limit: u32) -> u32 {
        let mut top = from;
        while self.visits[top as usize].ancestor > limit {
            self.work.push(top);
            top = self.visits[top as usize].ancestor;
        }
        let Visit { ancestor, mut least, .. } = self.visits[top as usize];
        while let Some(below) = self.work.pop() {
            let below = &mut self.visits[below as usize];
            least = least.min(below.least);
            (below.ancestor, below.least) = (ancestor, least);
        }
        least
    }

    /// That is a block's immediate dominator, in any flow.
    fn meet_of_parent_and_semidominator(&self, rank: u32) -> u32 {
        let Visit { parent, semidominator, .. } = self.visits[self.at(rank).visit as usize];
        let rank_of = |visit: u32| self.rank(self.visits[visit as usize].block);
        self.meet(rank_of(parent), rank_of(semidominator))
    }

    /// Builds the tree. `idom_of` may rely on it for the earlier blocks.
    fn find_dominators(&mut self, idom_of: impl Fn(&Self, u32) -> u32) {
        let count = self.order.len();
        for rank in 1..count {
            let idom = idom_of(self, rank as u32);
            let above = *self.at(idom);
            let skipped = *self.at(above.skip);
            let even = above.depth - skipped.depth == skipped.depth - self.at(skipped.skip).depth;
            let facts = &mut self.facts[rank];
            (facts.idom, facts.depth) = (idom, above.depth + 1);
            facts.skip = if even { skipped.skip } else { idom };
        }
        for rank in (1..count).rev() {
            let Facts { idom, descendants, .. } = self.facts[rank];
            self.facts[idom as usize].descendants += descendants + 1;
        }
        let next_child = &mut self.scratch;
        next_child.clear();
        next_child.push(1);
        for facts in &mut self.facts[1..count] {
            facts.preorder = next_child[facts.idom as usize];
            next_child[facts.idom as usize] += facts.descendants + 1;
            next_child.push(facts.preorder + 1);
        }
        self.irreducible =
            (0..count as u32).any(|rank| self.is_reentered(rank) && !self.is_closed(rank));
    }

    /// The edges that come back to a block.
    fn latches(&self, rank: u32) -> impl Iterator<Item = u32> {
        self.preds(rank).iter().copied().filter(move |&pred| pred >= rank)
    }

    /// Whether each of those comes from a block that this one dominates. One that does not would
    /// bypass whatever is put in a preheader.
    fn is_closed(&self, rank: u32) -> bool {
        self.latches(rank).all(|latch| self.dominates(rank, latch))
    }

    /// Finds the natural loops, inner ones first, by walking back from each one's latches.
    pub fn find_loops(&mut self) {
        // For each block, one nearer the header of the outermost loop yet found around it.
        let mut towards = std::mem::take(&mut self.scratch);
        towards.clear();
        towards.extend(0..self.order.len() as u32);
        let mut work = std::mem::take(&mut self.work);
        for header in (0..self.order.len() as u32).rev() {
            if !self.is_reentered(header) || !self.is_closed(header) {
                continue;
            }
            work.extend(self.latches(header));
            self.facts[header as usize].header = header;
            while let Some(mut rank) = work.pop() {
                while towards[rank as usize] != rank {
                    towards[rank as usize] = towards[towards[rank as usize] as usize];
                    rank = towards[rank as usize];
                }
                if rank != header {
                    towards[rank as usize] = header;
                    let facts = &mut self.facts[rank as usize];
                    *(if facts.header == rank { &mut facts.outer } else { &mut facts.header }) =
                        header;
                    work.extend(self.preds(rank));
                }
            }
        }
        (self.scratch, self.work) = (towards, work);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Builder, Signature, Type};

    /// Whether `to` can be reached without passing `avoided`.
    fn reaches(func: &Function, to: Block, avoided: Block) -> bool {
        let (mut seen, mut work) = (vec![avoided], vec![Block::ENTRY]);
        while let Some(block) = work.pop() {
            if !seen.contains(&block) {
                seen.push(block);
                work.extend(func.edges_from(block).iter().map(|edge| edge.to));
            }
        }
        seen[1..].contains(&to)
    }

    #[test]
    fn a_block_dominates_those_that_cannot_be_reached_without_it() {
        let (mut random, mut cfg) = (fastrand::Rng::with_seed(4), Cfg::default());
        for _ in 0..1000 {
            let mut b = Builder::new("f", Signature::new(&[Type::I8], &[]));
            let blocks: Vec<_> = (0..random.usize(1..14)).map(|_| b.block()).collect();
            for &block in [Block::ENTRY].iter().chain(&blocks) {
                let [x, y] = [0; 2].map(|_| blocks[random.usize(..blocks.len())]);
                b.switch_to(block);
                b.brif(b.param(0), x, &[], if random.u8(..4) == 0 { x } else { y }, &[]);
            }
            let func = b.finish().unwrap();
            cfg.compute(&func);
            for (above, &avoided) in cfg.order.iter().enumerate() {
                for (below, &to) in cfg.order.iter().enumerate() {
                    assert_eq!(
                        cfg.dominates(above as u32, below as u32),
                        !reaches(&func, to, avoided),
                        "{func}"
                    );
                }
            }
        }
    }
}
