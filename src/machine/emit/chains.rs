//! Chooses which block falls through to which, so that as few jumps as possible are run.
//!
//! Edges join blocks into chains, those that save the most jumps first. This also turns a loop that
//! ends in a jump so that it ends in its test, and puts the moves of a back edge before the header.

use super::order::Placed;
use crate::machine::{Program, op};
use std::cmp::Reverse;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Link {
    previous: u32,
    next: u32,
    /// For the first or last block of a chain, the other end.
    other_end: u32,
    taken: bool,
}

#[derive(Default)]
pub(super) struct Chains {
    links: Vec<Link>,
    /// For each edge: the jumps that it would save, as the bits of a positive float; whether it
    /// departs from the order of the source; and its ends.
    edges: Vec<(Reverse<u32>, bool, u32, u32)>,
}

impl Chains {
    pub fn link(&mut self, program: &Program, placed: &[Placed]) {
        let alone = |other_end| Link { previous: NONE, next: NONE, other_end, taken: false };
        self.links.clear();
        self.links.extend((0..placed.len() as u32).map(alone));
        if !program.is_weighed() {
            return;
        }
        self.list_edges(program, placed);
        self.edges.sort_unstable();
        for &(.., from, to) in &self.edges {
            let (tail, head) = (self.links[from as usize], self.links[to as usize]);
            if tail.next == NONE && head.previous == NONE && tail.other_end != to {
                (self.links[from as usize].next, self.links[to as usize].previous) = (to, from);
                self.links[tail.other_end as usize].other_end = head.other_end;
                self.links[head.other_end as usize].other_end = tail.other_end;
            }
        }
    }

    fn list_edges(&mut self, program: &Program, placed: &[Placed]) {
        self.edges.clear();
        let mut following = NONE;
        for (from, block) in program.blocks.iter().enumerate().rev() {
            if placed[from].forward as usize != from {
                continue;
            }
            let frequency = |block: regalloc2::Block| program.blocks[block.index()].frequency;
            let last = program.last_op(block);
            // Whichever way a branch falls through, it saves a jump on its rarer side.
            let (succs, saved) = match program.succs(from) {
                _ if last == op::SWITCH => (&[][..], 0.0),
                succs if last == op::TRY_CALL => (&succs[..1], block.frequency),
                succs @ &[a, b] => (succs, frequency(a).min(frequency(b))),
                succs => (succs, block.frequency),
            };
            for to in succs.iter().map(|to| placed[to.index()].forward) {
                let branches_back = succs.len() > 1 && to as usize <= from;
                if !branches_back && program.blocks[to as usize].cold == block.cold {
                    self.edges.push((Reverse(saved.to_bits()), to != following, from as u32, to));
                }
            }
            following = from as u32;
        }
    }

    /// Appends the chain that a block is in, unless it has been taken.
    pub fn take(&mut self, mut block: usize, emitted: &mut Vec<u32>) {
        if self.links[block].taken {
            return;
        }
        while self.links[block].previous != NONE {
            block = self.links[block].previous as usize;
        }
        while let Some(link) = self.links.get_mut(block) {
            emitted.push(block as u32);
            (link.taken, block) = (true, link.next as usize);
        }
    }
}
