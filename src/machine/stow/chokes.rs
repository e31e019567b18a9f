//! Finds the places where more values are live than there are registers for.

use super::super::Program;
use super::Value;
use super::live::Liveness;
use crate::ir::List;
use regalloc2::{Function, Inst, OperandKind, RegClass, VReg};
use std::cmp::Reverse;
use std::ops::Range;

/// Among so many positions in a row, only calls and the worst of the others count.
const STRETCH: usize = 16;

/// How many values registers can hold.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub anywhere: i32,
    pub at_calls: i32,
}

#[derive(Clone, Copy)]
pub(super) struct Choke {
    pub block: u32,
    /// The position that it comes right after.
    pub at: u32,
    pub frequency: f32,
    /// How many more values must be stowed.
    pub excess: i32,
    /// The values that are live there, less those that have just been made.
    pub members: List,
}

#[derive(Default)]
pub(super) struct Chokes {
    /// In order.
    pub list: Vec<Choke>,
    pub members: Vec<u32>,
    /// What is live at the position in hand, how many those are, and the set at the worst position.
    set: Vec<u64>,
    count: i32,
    worst: Vec<u64>,
    /// For each block, the first position after the latest choke on any way to its end.
    barriers: Vec<u32>,
}

impl Chokes {
    /// Gives nothing if there are none, or if finding them is too much work. Cold blocks are left
    /// to Ion, which saves registers round them.
    pub fn find(
        &mut self,
        (values, live): (&[Value], &Liveness),
        program: &Program,
        class: RegClass,
        room: Room,
        mut work: usize,
    ) -> Option<()> {
        self.list.clear();
        self.members.clear();
        for (index, block) in program.blocks.iter().enumerate().rev().filter(|(_, b)| !b.cold) {
            // One that only jumps has no more live than the block before it.
            if (block.groups.len, block.succs.len) == (1, 1) {
                continue;
            }
            let most = live.most_inside(index);
            let calls = || program.groups[block.groups.range()].iter().any(|it| it.kind.calls());
            if most <= room.anywhere && (most <= room.at_calls || !calls()) {
                continue;
            }
            self.leave(live, program, index);
            let bit = |vreg: VReg| (vreg.class() == class).then(|| values[vreg.vreg()].bit);
            program.args(block).iter().filter_map(|&arg| bit(arg)).for_each(|bit| self.add(bit));
            for start in block.groups.range().step_by(STRETCH).rev() {
                let stretch = start..block.groups.range().end.min(start + STRETCH);
                let known = (self.list.len(), self.members.len());
                self.scan((live, program), index, stretch, room, bit);
                self.list[known.0..].sort_unstable_by_key(|choke| Reverse(choke.at));
                let words = (self.list.len() - known.0) * self.set.len();
                work = work.checked_sub(words + self.members.len() - known.1)?;
            }
        }
        self.list.reverse();
        self.barriers.resize(program.blocks.len(), 0);
        (!self.list.is_empty()).then_some(())
    }

    /// Starts with what a block's successors need.
    fn leave(&mut self, live: &Liveness, program: &Program, block: usize) {
        self.set.clear();
        self.set.resize(live.words_inside(block), 0);
        for succ in program.succs(block) {
            self.set.iter_mut().zip(live.entering(succ.index())).for_each(|(a, b)| *a |= b);
        }
        self.count = self.set.iter().map(|word| word.count_ones() as i32).sum();
    }

    #[inline]
    fn add(&mut self, bit: u32) {
        let word = &mut self.set[bit as usize / 64];
        self.count += (!*word >> (bit % 64) & 1) as i32;
        *word |= 1 << (bit % 64);
    }

    #[inline]
    fn remove(&mut self, bit: u32) {
        let word = &mut self.set[bit as usize / 64];
        self.count -= (*word >> (bit % 64) & 1) as i32;
        *word &= !(1 << (bit % 64));
    }

    fn scan(
        &mut self,
        (live, program): (&Liveness, &Program),
        block: usize,
        stretch: Range<usize>,
        room: Room,
        bit: impl Fn(VReg) -> Option<u32>,
    ) {
        let frequency = program.blocks[block].frequency;
        let choke = |at: usize, excess: i32| Choke {
            block: block as u32,
            at: at as u32,
            frequency,
            excess,
            members: List::default(),
        };
        let mut peak = choke(0, 0);
        let mut at_call = 0;
        for at in stretch.rev() {
            let operands = program.inst_operands(Inst::new(at));
            let bits = |kind| {
                operands.iter().filter(move |o| o.kind() == kind).filter_map(|o| bit(o.vreg()))
            };
            let excess = self.count - room.anywhere;
            bits(OperandKind::Def).for_each(|bit| self.remove(bit));
            if program.groups[at].kind.calls() && self.count > room.at_calls {
                at_call = at_call.max(self.count - room.at_calls);
                let members = members(&self.set, live, block, &mut self.members);
                self.list.push(Choke { members, ..choke(at, self.count - room.at_calls) });
            } else if excess > peak.excess {
                peak = choke(at, excess);
                self.worst.clone_from(&self.set);
            }
            bits(OperandKind::Use).for_each(|bit| self.add(bit));
        }
        // Whatever makes room at a call nearly always does for what is near it.
        if peak.excess > at_call {
            peak.members = members(&self.worst, live, block, &mut self.members);
            self.list.push(peak);
        }
    }

    pub fn barriers(&mut self) -> Barriers<'_> {
        Barriers { rest: &self.list, at_ends: &mut self.barriers, current: 0 }
    }
}

/// Follows the first position after the latest choke, as each block and position is met in turn.
pub(super) struct Barriers<'a> {
    rest: &'a [Choke],
    at_ends: &'a mut [u32],
    current: u32,
}

impl Barriers<'_> {
    /// A loop is taken to have a choke.
    pub fn enter(&mut self, program: &Program, block: usize) {
        self.at_ends[block.saturating_sub(1)] = self.current;
        let start = program.blocks[block].groups.start;
        let preds = program.block_preds(regalloc2::Block::new(block)).iter();
        let before = |pred: usize| if pred < block { self.at_ends[pred] } else { start };
        self.current = preds.map(|pred| before(pred.index())).max().unwrap_or(0);
    }

    /// The barrier before a position, which is then passed.
    #[inline]
    pub fn pass(&mut self, at: usize) -> u32 {
        let barrier = self.current;
        if self.rest.first().is_some_and(|choke| choke.at as usize == at) {
            (self.current, self.rest) = (at as u32 + 1, &self.rest[1..]);
        }
        barrier
    }
}

fn members(set: &[u64], live: &Liveness, block: usize, pool: &mut Vec<u32>) -> List {
    let start = pool.len();
    for (index, mut word) in set.iter().copied().enumerate() {
        while word != 0 {
            pool.push(live.value(block, 64 * index + word.trailing_zeros() as usize));
            word &= word - 1;
        }
    }
    List::since(start, pool)
}
