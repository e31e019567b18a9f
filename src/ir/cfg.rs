//! Block order, dominators and loops. Nothing here recurses, and buffers are reused.

use super::{Block, Function};

/// No block, or no loop.
pub(crate) const NONE: u32 = u32::MAX;

/// What is known of one reachable block. Blocks are named by their rank in reverse postorder.
#[derive(Clone, Copy)]
struct Facts {
    first_pred: u32,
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

#[derive(Default)]
pub(crate) struct Cfg {
    /// The reachable blocks in reverse postorder, as close to layout order as that allows.
    pub order: Vec<Block>,
    /// Whether some cycle has more than one way in.
    pub irreducible: bool,
    ranks: Vec<u32>,
    /// One for each rank, and one more to end the last list of predecessors.
    facts: Vec<Facts>,
    preds: Vec<u32>,
    stack: Vec<(u32, bool)>,
    scratch: Vec<u32>,
}

impl Cfg {
    /// Finds the order and the dominators.
    pub fn compute(&mut self, func: &Function) {
        self.find_order(func);
        self.find_preds(func);
        self.find_dominators();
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

    fn find_order(&mut self, func: &Function) {
        self.order.clear();
        self.ranks.clear();
        self.ranks.resize(func.blocks.len(), NONE);
        self.stack.push((0, false));
        while let Some((block, finished)) = self.stack.pop() {
            if finished {
                self.order.push(Block(block));
            } else if std::mem::replace(&mut self.ranks[block as usize], 0) == NONE {
                self.stack.push((block, true));
                let first = self.stack.len();
                let successors = func.edges_from(Block(block)).iter().map(|edge| edge.to);
                let unseen = successors.filter(|to| self.ranks[to.index()] == NONE);
                self.stack.extend(unseen.map(|to| (to.0, false)));
                // The successor that is walked first comes last in the order.
                self.stack[first..].sort_unstable();
            }
        }
        self.order.reverse();
        for (rank, block) in self.order.iter().enumerate() {
            self.ranks[block.index()] = rank as u32;
        }
    }

    fn find_preds(&mut self, func: &Function) {
        let blank = Facts {
            first_pred: 0,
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
        for edge in self.order.iter().flat_map(|&block| func.edges_from(block)) {
            self.facts[self.ranks[edge.to.index()] as usize].first_pred += 1;
        }
        let mut end = 0;
        for facts in &mut self.facts {
            end += facts.first_pred;
            facts.first_pred = end;
        }
        self.preds.resize(end as usize, 0);
        for (from, &block) in self.order.iter().enumerate().rev() {
            for edge in func.edges_from(block) {
                let to = self.ranks[edge.to.index()] as usize;
                let facts = &mut self.facts[to];
                facts.first_pred -= 1;
                facts.reentered |= to <= from;
                self.preds[facts.first_pred as usize] = from as u32;
            }
        }
    }

    /// The nearest block that dominates both.
    fn meet(&self, mut a: u32, mut b: u32) -> u32 {
        while a != b {
            let (earlier, later) = (a.min(b), self.at(a.max(b)));
            (a, b) = (earlier, if later.skip > earlier { later.skip } else { later.idom });
        }
        a
    }

    /// One pass of the iterative algorithm by Cooper, Harvey and Kennedy. Says if it changed
    /// anything. The first leaves out retreating edges, which only matter in irreducible flow.
    fn refine_dominators(&mut self, first: bool) -> bool {
        let mut changed = false;
        for rank in 1..self.order.len() as u32 {
            let preds = self.preds(rank).iter().copied().filter(|&pred| !first || pred < rank);
            let idom = preds.reduce(|a, b| self.meet(a, b)).unwrap_or(0);
            let parent = *self.at(idom);
            let skipped = *self.at(parent.skip);
            let even = parent.depth - skipped.depth == skipped.depth - self.at(skipped.skip).depth;
            let facts = &mut self.facts[rank as usize];
            changed |= facts.idom != idom;
            facts.idom = idom;
            facts.depth = parent.depth + 1;
            facts.skip = if even { skipped.skip } else { idom };
        }
        changed
    }

    fn find_dominators(&mut self) {
        let count = self.order.len();
        self.refine_dominators(true);
        self.irreducible = (0..count as u32).filter(|&rank| self.is_reentered(rank)).any(|rank| {
            self.preds(rank).iter().any(|&pred| pred > rank && self.meet(pred, rank) != rank)
        });
        while self.irreducible && self.refine_dominators(false) {}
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
    }

    /// Finds the natural loops, inner ones first, by walking back from each one's latches.
    pub fn find_loops(&mut self) {
        // For each block, one nearer the header of the outermost loop yet found around it.
        let mut towards = std::mem::take(&mut self.scratch);
        towards.clear();
        towards.extend(0..self.order.len() as u32);
        let mut work = std::mem::take(&mut self.stack);
        for header in (0..self.order.len() as u32).rev() {
            let latches = self.preds(header).iter().filter(|&&pred| pred >= header);
            // An edge back from outside the loop would bypass whatever is put in its preheader.
            let closed = || latches.clone().all(|&latch| self.dominates(header, latch));
            if !self.is_reentered(header) || !closed() {
                continue;
            }
            work.extend(latches.map(|&latch| (latch, false)));
            self.facts[header as usize].header = header;
            while let Some((mut rank, _)) = work.pop() {
                while towards[rank as usize] != rank {
                    towards[rank as usize] = towards[towards[rank as usize] as usize];
                    rank = towards[rank as usize];
                }
                if rank != header {
                    towards[rank as usize] = header;
                    let facts = &mut self.facts[rank as usize];
                    *(if facts.header == rank { &mut facts.outer } else { &mut facts.header }) =
                        header;
                    work.extend(self.preds(rank).iter().map(|&pred| (pred, false)));
                }
            }
        }
        (self.scratch, self.stack) = (towards, work);
    }
}
