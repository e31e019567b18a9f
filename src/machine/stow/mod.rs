//! Chooses which values wait on the stack where there are too few registers for them all.
//!
//! Ion would choose too, but it knows nothing of how often a block runs, gives up on a long-lived
//! value after two splits, and stores it again each time that it leaves a register. So this pass
//! finds the *chokes*, where too many values are live, and *stows* those that cost least to do
//! without. Such a value is stored once, where it is made, and loaded before its uses or before a
//! loop that has room for it. Ion still gives out every register and slot, and spills what is left.
//!
//! Only the rewriting has to be exact. The rest is estimates, and skips what would take too long.

mod choice;
mod chokes;
mod live;
mod rewrite;

use super::flow::{Flow, Loop};
use super::{Backend, Program};
use crate::Options;
use crate::ir::Function;
use regalloc2::{RegClass, VReg};
use rustc_hash::FxHashMap;

const NONE: u32 = u32::MAX;

/// How many words of sets, and members of them, there may be for each group of the program.
const WORK_PER_GROUP: usize = 96;
/// Among more calls than this, Ion is nearly sure to find one where the values fit only if they change
/// registers. It would then split whichever is longest, so it is left a register to spare.
const MANY_CALLS: usize = 64;
/// A class of fewer registers keeps some free, for the loads and for instructions that name theirs.
/// Where Ion finds no exact fit, it may spill in the hottest loop.
const FEW_REGISTERS: i32 = 16;
const SPARE: i32 = 2;
/// How deep loops may nest. This bounds the recursion over a value's pieces.
const MAX_DEPTH: usize = 16;

/// What is known of a virtual register of the class in hand.
#[derive(Clone, Copy)]
struct Value {
    /// The block that defines it.
    block: u32,
    /// Its place in a set of live values.
    bit: u32,
    /// Whether another block uses it.
    is_global: bool,
    /// A branch defines it, so no store can follow.
    is_stuck: bool,
    /// Whether it has a piece for some loop.
    has_pieces: bool,
    /// A value nearer to the one that speaks for its web, which is its own parent.
    parent: u32,
    /// Its web's piece, if it is live at some choke.
    piece: u32,
    latest: Holding,
}

/// A register that has had a value since just before a position, which is in `block`.
#[derive(Clone, Copy)]
struct Holding {
    vreg: VReg,
    block: u32,
    since: u32,
}

/// The pass's memory, kept between functions.
#[derive(Default)]
pub(crate) struct Stowing {
    values: Vec<Value>,
    live: live::Liveness,
    chokes: chokes::Chokes,
    choice: choice::Choice,
    /// The piece of each value for each loop that uses it and does not define it.
    loop_pieces: FxHashMap<(u32, Loop), u32>,
    /// For each position, whether a later use shares a value that is loaded there.
    is_shared: Vec<bool>,
}

impl Stowing {
    pub fn run<T: Backend>(
        &mut self,
        (func, flow, program): (&Function, &Flow, &mut Program),
        options: &Options,
    ) {
        // Stack maps say for themselves where their values should be.
        if !func.sites.is_empty() || flow.loops.iter().any(|facts| facts.depth > MAX_DEPTH) {
            return;
        }
        let calls = program.groups.iter().filter(|group| group.kind.calls()).count();
        let registers = program.register_counts::<T>(options);
        for class in [RegClass::Int, RegClass::Float] {
            let [all, kept] = registers[class as usize].map(|count| count as i32);
            let room = chokes::Room {
                anywhere: all - if all < FEW_REGISTERS { SPARE } else { 0 },
                at_calls: (kept - i32::from(calls > MANY_CALLS)).max(0),
            };
            let least = if program.frame.calls { room.at_calls } else { room.anywhere };
            let mut work = WORK_PER_GROUP * program.groups.len();
            if program.vreg_count > least as usize
                && (class == RegClass::Int || program.operands.iter().any(|o| o.class() == class))
                && self.live.compute(&mut self.values, (program, flow), class, &mut work).is_some()
                && self
                    .chokes
                    .find((&self.values, &self.live), program, class, room, work)
                    .is_some()
            {
                self.choose(program, flow, class);
                self.rewrite::<T>(program, flow);
            }
        }
    }
}

impl Holding {
    const NEVER: Self = Self { vreg: VReg::invalid(), block: NONE, since: 0 };

    /// Whether a use in `block` can share it, given where the latest choke before that use ends.
    fn reaches(&self, flow: &Flow, block: usize, barrier: u32) -> bool {
        let from = self.block as usize;
        self.block != NONE
            && self.since >= barrier
            && (from == block || flow.dominates(from, block))
    }
}

/// The loops around `block` that the block `home`, which dominates it, is outside. Inner ones first.
fn loops_between(flow: &Flow, home: u32, block: usize) -> impl Iterator<Item = Loop> {
    std::iter::successors(flow.blocks[block].within, |&inner| flow.loops[inner].outer)
        .take_while(move |&around| flow.loops[around].header > home as usize)
}
