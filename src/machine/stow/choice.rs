//! Stows the values that make the most room for the fewest loads and stores, until all chokes fit.
//!
//! What is stowed is a *piece*. The outermost is a web: a value, with the parameters that it flows
//! through in one loop. Inside that is a piece for each loop that uses a value from before it,
//! which can keep a register when the piece around it does not.

use super::super::Program;
use super::super::flow::{Flow, Loop};
use super::{Holding, NONE, Stowing, loops_between};
use crate::ir::List;
use regalloc2::{Function, Inst, OperandConstraint, OperandKind, RegClass, VReg};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A piece whose price has risen by less than this keeps its turn, which bounds the work.
const TOLERANCE: f32 = 1.25;

#[derive(Clone, Copy)]
pub(super) struct Piece {
    first_inner: u32,
    next: u32,
    /// How many more loads and stores would run, were it stowed and its inner pieces not.
    cost: f32,
    /// The chokes that it is live at, outside its inner pieces.
    chokes: List,
    pub is_stowed: bool,
    /// For a loop's piece, the register that it is loaded into.
    pub vreg: Option<VReg>,
}

#[derive(Default)]
pub(super) struct Choice {
    pub pieces: Vec<Piece>,
    /// How many are webs, which come first.
    webs: usize,
    /// For each value, whether it is live at some choke.
    is_member: Vec<bool>,
    /// The pool behind their chokes.
    covered: Vec<u32>,
    /// For each value, one more than the index of a loop or else zero, and its piece there.
    answers: Vec<(u32, u32)>,
    /// For each choke, how often it runs; or zero, once its values fit.
    reliefs: Vec<f32>,
    /// Pieces by their prices, as the bits of positive floats.
    queue: BinaryHeap<Reverse<(u32, u32)>>,
    /// Each loop's pieces: the block that would load them, the value, and the piece.
    pub entries: Vec<(u32, VReg, u32)>,
}

impl Choice {
    fn add_piece(&mut self, outer: u32) -> u32 {
        let index = self.pieces.len() as u32;
        let outer = self.pieces.get_mut(outer as usize);
        let next = outer.map_or(NONE, |outer| std::mem::replace(&mut outer.first_inner, index));
        let (cost, chokes) = (0.0, List::default());
        self.pieces.push(Piece {
            first_inner: NONE,
            next,
            cost,
            chokes,
            is_stowed: false,
            vreg: None,
        });
        index
    }

    fn inner(&self, piece: u32) -> impl Iterator<Item = u32> {
        let some = |piece: u32| (piece != NONE).then_some(piece);
        let first = some(self.pieces[piece as usize].first_inner);
        std::iter::successors(first, move |&inner| some(self.pieces[inner as usize].next))
    }
}

impl Stowing {
    pub(super) fn choose(&mut self, program: &Program, flow: &Flow, class: RegClass) {
        self.join_webs(program, flow, class);
        self.count_costs(program, flow);
        self.list_chokes(flow);
        self.choice.reliefs.clear();
        self.choice.reliefs.extend(self.chokes.list.iter().map(|choke| choke.frequency));
        (0..self.choice.webs as u32).for_each(|web| self.offer(web));
        while let Some(Reverse((known, piece))) = self.choice.queue.pop() {
            match self.price(piece) {
                Some(price) if price <= f32::from_bits(known) * TOLERANCE => self.stow(piece),
                Some(price) => self.choice.queue.push(Reverse((price.to_bits(), piece))),
                None => {}
            }
        }
    }

    fn root(&mut self, mut index: usize) -> usize {
        while self.values[index].parent as usize != index {
            self.values[index].parent = self.values[self.values[index].parent as usize].parent;
            index = self.values[index].parent as usize;
        }
        index
    }

    /// Gives a piece to each web that is live at some choke.
    fn join_webs(&mut self, program: &Program, flow: &Flow, class: RegClass) {
        for (index, block) in program.blocks.iter().enumerate().filter(|(_, b)| b.args.len > 0) {
            let to = program.succs(index)[0].index();
            for (arg, param) in program.args(block).iter().zip(program.params(&program.blocks[to]))
            {
                let value = &self.values[arg.vreg()];
                if arg.class() == class
                    && !value.is_stuck
                    && flow.blocks[value.block as usize].within == flow.blocks[to].within
                    && !self.live.enters(value, to)
                {
                    let [from, to] = [arg, param].map(|vreg| self.root(vreg.vreg()));
                    self.values[from].parent = to as u32;
                }
            }
        }
        self.choice.pieces.clear();
        let members = &mut self.choice.is_member;
        members.clear();
        members.resize(self.values.len(), false);
        self.chokes.members.iter().for_each(|&member| members[member as usize] = true);
        for index in 0..self.values.len() {
            if !self.choice.is_member[index] {
                continue;
            }
            let root = self.root(index);
            if self.values[root].piece == NONE && !self.values[root].is_stuck {
                self.values[root].piece = self.choice.add_piece(NONE);
            }
        }
        self.choice.webs = self.choice.pieces.len();
        for index in 0..self.values.len() {
            let root = self.root(index);
            self.values[index].piece = self.values[root].piece;
        }
    }

    /// Counts the loads and stores that `rewrite` would make.
    fn count_costs(&mut self, program: &Program, flow: &Flow) {
        self.loop_pieces.clear();
        self.is_shared.clear();
        self.is_shared.resize(program.groups.len(), false);
        self.choice.entries.clear();
        let mut chokes = std::mem::take(&mut self.chokes);
        let mut barriers = chokes.barriers();
        for (index, block) in program.blocks.iter().enumerate() {
            let holding =
                |vreg, since: usize| Holding { vreg, block: index as u32, since: since as u32 };
            let mut barrier = 0;
            barriers.enter(program, index);
            for at in block.groups.range() {
                barrier = barriers.pass(at);
                for operand in program.inst_operands(Inst::new(at)) {
                    let (vreg, value) = (operand.vreg(), &mut self.values[operand.vreg().vreg()]);
                    if value.piece == NONE {
                    } else if operand.kind() == OperandKind::Def {
                        value.latest = holding(VReg::invalid(), at + 1);
                        self.choice.pieces[value.piece as usize].cost += block.frequency;
                    } else if value.latest.reaches(flow, index, barrier) {
                        self.is_shared[value.latest.since as usize] |= value.latest.vreg == vreg;
                    } else {
                        if operand.constraint() != OperandConstraint::Any {
                            value.latest = holding(vreg, at);
                        }
                        self.count_use((program, flow), vreg, index);
                    }
                }
            }
            let to = program.succs(index).first().map_or(block, |to| &program.blocks[to.index()]);
            for (&arg, param) in program.args(block).iter().zip(program.params(to)) {
                let [from, to] = [arg, *param].map(|vreg| self.values[vreg.vreg()]);
                if from.piece != to.piece {
                    if from.piece != NONE && !from.latest.reaches(flow, index, barrier) {
                        self.count_use((program, flow), arg, index);
                    }
                    if let Some(piece) = self.choice.pieces.get_mut(to.piece as usize) {
                        piece.cost += block.frequency;
                    }
                }
            }
        }
        self.chokes = chokes;
    }

    fn count_use(&mut self, (program, flow): (&Program, &Flow), vreg: VReg, block: usize) {
        let piece = self.piece_for((program, flow), vreg, flow.blocks[block].within);
        self.choice.pieces[piece as usize].cost += program.blocks[block].frequency;
    }

    /// The piece that a use in a loop belongs to, which is made if need be.
    fn piece_for(
        &mut self,
        (program, flow): (&Program, &Flow),
        vreg: VReg,
        within: Option<Loop>,
    ) -> u32 {
        let value = &mut self.values[vreg.vreg()];
        let Some(within) = within.filter(|&it| flow.loops[it].header > value.block as usize) else {
            return value.piece;
        };
        value.has_pieces = true;
        let key = (vreg.vreg() as u32, within);
        if let Some(&piece) = self.loop_pieces.get(&key) {
            return piece;
        }
        let outer = self.piece_for((program, flow), vreg, flow.loops[within].outer);
        let (piece, preheader) = (self.choice.add_piece(outer), flow.loops[within].preheader);
        self.choice.pieces[outer as usize].cost += program.blocks[preheader].frequency;
        self.choice.pieces[piece as usize].cost -= program.blocks[preheader].frequency;
        self.choice.entries.push((preheader as u32, vreg, piece));
        self.loop_pieces.insert(key, piece);
        piece
    }

    /// Turns each choke's values into pieces, and gives each piece its chokes.
    fn list_chokes(&mut self, flow: &Flow) {
        let (pieces, members) = (&mut self.choice.pieces, &mut self.chokes.members);
        // Chokes in a row are mostly in one loop, so each value remembers its latest answer.
        self.choice.answers.clear();
        self.choice.answers.resize(self.values.len(), (NONE, NONE));
        for choke in &self.chokes.list {
            let within = flow.blocks[choke.block as usize].within.map_or(0, |it| it as u32 + 1);
            for member in &mut members[choke.members.range()] {
                let answer = &mut self.choice.answers[*member as usize];
                if answer.0 != within {
                    let value = &self.values[*member as usize];
                    let inner = loops_between(flow, value.block, choke.block as usize)
                        .take_while(|_| value.has_pieces)
                        .find_map(|around| self.loop_pieces.get(&(*member, around)).copied());
                    *answer = (within, inner.unwrap_or(value.piece));
                }
                *member = answer.1;
                if let Some(piece) = pieces.get_mut(*member as usize) {
                    piece.chokes.len += 1;
                }
            }
        }
        let mut end = 0;
        for piece in &mut *pieces {
            piece.chokes.start = end;
            end += std::mem::take(&mut piece.chokes.len);
        }
        self.choice.covered.resize(end as usize, 0);
        for (index, choke) in (0..).zip(&self.chokes.list) {
            for &member in &members[choke.members.range()] {
                if let Some(piece) = pieces.get_mut(member as usize) {
                    self.choice.covered[piece.chokes.range().end] = index;
                    piece.chokes.len += 1;
                }
            }
        }
    }

    /// What stowing a piece costs, and how often the chokes run that it would still help: first
    /// for itself, and then with its inner pieces.
    fn worth(&self, index: u32) -> [(f32, f32); 2] {
        let piece = &self.choice.pieces[index as usize];
        let chokes = self.choice.covered[piece.chokes.range()].iter();
        let relief = chokes.map(|&choke| self.choice.reliefs[choke as usize]).sum();
        let inner = self.choice.inner(index).map(|inner| self.worth(inner)[1]);
        let own = (piece.cost, relief);
        [own, inner.fold(own, |(a, b), (cost, relief)| (a + cost, b + relief))]
    }

    /// The least cost for each unit of relief, unless a piece would give none.
    fn price(&self, piece: u32) -> Option<f32> {
        let price = |(cost, relief): (f32, f32)| match relief > 0.0 {
            _ if cost < 0.0 => Some(0.0),
            true => Some(cost / relief),
            false => None,
        };
        self.worth(piece).into_iter().filter_map(price).min_by(f32::total_cmp)
    }

    fn offer(&mut self, piece: u32) {
        let price = self.price(piece);
        self.choice.queue.extend(price.map(|price| Reverse((price.to_bits(), piece))));
    }

    fn stow(&mut self, index: u32) {
        let piece = &mut self.choice.pieces[index as usize];
        piece.is_stowed = true;
        for &choke in &self.choice.covered[piece.chokes.range()] {
            let excess = &mut self.chokes.list[choke as usize].excess;
            *excess -= 1;
            if *excess == 0 {
                self.choice.reliefs[choke as usize] = 0.0;
            }
        }
        let mut inner = piece.first_inner;
        while inner != NONE {
            self.offer(inner);
            inner = self.choice.pieces[inner as usize].next;
        }
    }
}
