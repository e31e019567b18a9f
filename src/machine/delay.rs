//! Moves cheap arithmetic in loops down to where it is wanted, for either of two reasons.
//!
//! - Only a rarer block uses it.
//! - It steps a loop's counter or pointer. If `i + 1` is made while `i` is still wanted, the two need
//!   a register each, and a move on the way back to the header, often with a jump as well.

use super::flow::Flow;
use super::{Backend, Program, Reg};
use crate::ir::{self, Function, Opcode};
use regalloc2::{Function as _, Inst, Operand, OperandKind, RegClass, VReg};

const NONE: u32 = u32::MAX;
const LEAVES: usize = usize::MAX;

/// How often a block may run, beside the one that an instruction is in, to count as rarer.
const RARER: f32 = 0.7;
/// How many positions an instruction may move, if it keeps two values alive in place of one.
const NEAR: usize = 32;

/// A block, and a position in it.
type Place = (usize, usize);

/// An instruction that could move.
#[derive(Clone, Copy)]
struct Candidate {
    made: Place,
    /// The last place that comes before every use of its result.
    wanted: Option<Place>,
    reads_two: bool,
    /// Whether it steps a loop's parameter that is used after it.
    is_early_step: bool,
}

#[derive(Clone, Copy)]
struct Value {
    /// The candidate that makes it.
    candidate: u32,
    /// For a loop's parameter, what an edge back to the header passes to it.
    next: u32,
}

/// The pass's memory, kept between functions.
#[derive(Default)]
pub(crate) struct Delaying {
    candidates: Vec<Candidate>,
    values: Vec<Value>,
    /// Positions, each with that of a group that goes before it, or `LEAVES` if its own goes.
    changes: Vec<(usize, usize)>,
}

impl Delaying {
    pub fn run<T: Backend>(&mut self, func: &Function, flow: &mut Flow, program: &mut Program) {
        // A sum with the vector length must stay in its mode.
        if flow.loops.is_empty() || program.frame.changes_mode {
            return;
        }
        self.follow_back_edges(program);
        self.find_candidates::<T>(func, flow, program);
        self.changes.clear();
        for candidate in &self.candidates {
            if let Some((block, at)) = candidate.destination(flow, program) {
                let (to, from) = (start_of_lowering(func, program, (block, at)), candidate.made.1);
                if block != candidate.made.0 || to > from + 1 {
                    self.changes.extend([(to, from), (from, LEAVES)]);
                }
            }
        }
        if !self.changes.is_empty() {
            self.rewrite(program);
            flow.measure_loops(program);
        }
    }

    fn follow_back_edges(&mut self, program: &Program) {
        self.values.clear();
        self.values.resize(program.vreg_count, Value { candidate: NONE, next: NONE });
        for (index, block) in program.blocks.iter().enumerate().filter(|(_, b)| b.args.len > 0) {
            let header = program.succs(index)[0].index();
            let pairs = program.args(block).iter().zip(program.params(&program.blocks[header]));
            for (next, param) in pairs.filter(|_| header <= index) {
                self.values[param.vreg()].next = next.vreg() as u32;
            }
        }
    }

    fn find_candidates<T: Backend>(&mut self, func: &Function, flow: &Flow, program: &Program) {
        self.candidates.clear();
        for (index, block) in program.blocks.iter().enumerate().skip(flow.loops[0].header) {
            let (in_loop, last) =
                (flow.blocks[index].within.is_some(), block.groups.range().end - 1);
            for at in block.groups.range() {
                let operands = program.inst_operands(Inst::new(at));
                for operand in operands.iter().filter(|it| it.kind() == OperandKind::Use) {
                    self.note_use(flow, program, operand.vreg(), (index, at));
                }
                if in_loop && at < last && can_move::<T>(func, program, (index, at)) {
                    self.values[operands[0].vreg().vreg()].candidate = self.candidates.len() as u32;
                    let (made, reads_two) = ((index, at), operands.len() > 2);
                    self.candidates.push(Candidate {
                        made,
                        wanted: None,
                        reads_two,
                        is_early_step: false,
                    });
                }
            }
            program
                .args(block)
                .iter()
                .for_each(|&arg| self.note_use(flow, program, arg, (index, last)));
        }
    }

    #[inline]
    fn note_use(&mut self, flow: &Flow, program: &Program, vreg: VReg, (block, at): Place) {
        let Value { candidate, next } = self.values[vreg.vreg()];
        if let Some(next) = self.values.get(next as usize)
            && let Some(step) = self.candidates.get_mut(next.candidate as usize)
        {
            let reads = &program.inst_operands(Inst::new(step.made.1))[1..];
            step.is_early_step |= matches!(reads, [only] if only.vreg() == vreg)
                && flow.dominates(step.made.0, block);
        }
        let Some(Candidate { wanted, .. }) = self.candidates.get_mut(candidate as usize) else {
            return;
        };
        *wanted = Some(match *wanted {
            None => (block, at),
            Some(first) if first.0 == block || flow.dominates(first.0, block) => first,
            Some(first) => {
                let above = flow.meet(first.0, block);
                (above, program.blocks[above].groups.range().end - 1)
            }
        });
    }

    fn rewrite(&mut self, program: &mut Program) {
        self.changes.sort_unstable();
        let mut editor = program.edit();
        for &(at, from) in &self.changes {
            if from == LEAVES {
                editor.omit(program, at);
            } else {
                editor.copy_until(program, at);
                let (kind, insts, operands) = editor.group(from);
                program.append_all(kind, insts, operands);
            }
        }
        editor.finish(program);
    }
}

impl Candidate {
    fn destination(&self, flow: &Flow, program: &Program) -> Option<Place> {
        let ((home, from), (block, at)) = (self.made, self.wanted?);
        let stays_in_loop = flow.blocks[home].within == flow.blocks[block].within;
        // An edge with nothing on it needs no jump.
        let is_rarer = !flow.blocks[block].is_edge
            && program.blocks[block].frequency < RARER * program.blocks[home].frequency
            && (!self.reads_two || at - from <= NEAR);
        (stays_in_loop && (self.is_early_step || is_rarer)).then_some((block, at))
    }
}

/// Whether a group is all the code of some cheap arithmetic, whose result depends on one or two
/// virtual registers and nothing else.
#[inline]
fn can_move<T: Backend>(func: &Function, program: &Program, (block, at): Place) -> bool {
    use Opcode::*;
    let [lowered] = program.group_insts(at) else { return false };
    let is_use = |operand: &Operand| operand.kind() == OperandKind::Use;
    let is_virtual = |(nth, &arg): (usize, &i32)| {
        T::ROWS[usize::from(lowered.inst.op)].registers >> nth & 1 == 0
            || Reg(arg).index().is_some()
            || Reg(arg) == Reg::NONE
    };
    matches!(func.node(lowered.origin).op, Iadd | Isub | Ishl | Ushr | Band | Uextend | Sextend)
        && matches!(program.inst_operands(Inst::new(at)), [result, reads @ ..]
            if !is_use(result) && result.class() == RegClass::Int
                && (1..=2).contains(&reads.len()) && reads.iter().all(is_use))
        && lowered.inst.args.iter().enumerate().all(is_virtual)
        && (at == program.blocks[block].groups.start as usize
            || origin(program, at, 1) != lowered.origin)
        && origin(program, at + 1, 0) != lowered.origin
}

/// Where the instruction came from that is so far `before` a position's first.
#[inline]
fn origin(program: &Program, at: usize, before: usize) -> ir::Value {
    program.insts[program.groups[at].first_inst as usize - before].origin
}

/// Whether no one IR instruction's code lies on both sides of a position's start, so that no flags
/// are live there. Code that has absorbed a load is known by that load instead.
fn is_boundary(func: &Function, program: &Program, at: usize) -> bool {
    let (a, b) = (origin(program, at, 1), origin(program, at, 0));
    a != b && func.node(a).op != Opcode::Nop && func.node(b).op != Opcode::Nop
}

/// The nearest boundary at or before a place.
fn start_of_lowering(func: &Function, program: &Program, (block, at): Place) -> usize {
    let first = program.blocks[block].groups.start as usize;
    (first + 1..=at).rev().find(|&at| is_boundary(func, program, at)).unwrap_or(first)
}
