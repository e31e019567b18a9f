//! Gives one name, and so one slot, to block parameters that pass a value on to each other.
//!
//! Fastalloc keeps each parameter in a slot of its own, and copies from slot to slot on every edge.
//! Where a variable goes through many merges, that is most of the code. Here a parameter joins the
//! *web* of one that is passed to it, if every member of that is dead by then.

use super::super::Program;
use super::super::program::renamed;
use regalloc2::{Operand, VReg};

/// How many of its arguments a parameter tries, and how many loops a life is followed round. These
/// bound the work for each.
const MAX_ARGUMENTS: usize = 4;
const MAX_LOOPS: usize = 32;

#[derive(Clone, Copy)]
struct Value {
    /// The first member of its web.
    name: u32,
    /// The last block that names it. For the first of a web, the last where any member may be live.
    end: u32,
    is_param: bool,
}

/// The program's operands, parameters and arguments under their new names.
#[derive(Default)]
pub(super) struct Webs {
    pub operands: Vec<Operand>,
    pub vreg_pool: Vec<VReg>,
    values: Vec<Value>,
    /// In order, each block that edges go back to, with the last that one comes from.
    loops: Vec<(u32, u32)>,
}

impl Webs {
    pub fn compute(&mut self, program: &Program) {
        self.find_ends(program);
        let mut later_loops = &self.loops[..];
        for (index, block) in (0..).zip(&program.blocks).filter(|(_, it)| it.params.len > 0) {
            later_loops = &later_loops[later_loops.partition_point(|it| it.0 <= index)..];
            let preds = &program.block_pool[block.preds.range()];
            let earlier = &preds[..preds.partition_point(|pred| pred.raw_u32() < index)];
            for (nth, param) in program.params(block).iter().enumerate() {
                let values = &mut self.values;
                let args = (earlier.iter().rev().take(MAX_ARGUMENTS))
                    .map(|pred| values[program.args(&program.blocks[pred.index()])[nth].vreg()]);
                let name = (args.filter(|arg| arg.is_param).map(|arg| arg.name))
                    .find(|&web| values[web as usize].end < index)
                    .unwrap_or(param.vreg() as u32);
                let end = round_loops(values[param.vreg()].end.max(index), later_loops);
                values[param.vreg()] = Value { name, end, is_param: true };
                values[name as usize].end = end;
            }
        }
        let name = |vreg: VReg| self.values[vreg.vreg()].name;
        self.operands.clear();
        self.operands.extend(program.operands.iter().map(|&it| renamed(it, name(it.vreg()))));
        self.vreg_pool.clear();
        self.vreg_pool
            .extend(program.vreg_pool.iter().map(|&it| VReg::new(name(it) as usize, it.class())));
    }

    fn find_ends(&mut self, program: &Program) {
        self.values.clear();
        self.values.extend((0..program.vreg_count as u32).map(|name| Value {
            name,
            end: 0,
            is_param: false,
        }));
        self.loops.clear();
        for (index, block) in (0..).zip(&program.blocks) {
            program
                .operands_of(block)
                .iter()
                .for_each(|it| self.values[it.vreg().vreg()].end = index);
            program.args(block).iter().for_each(|arg| self.values[arg.vreg()].end = index);
            let last = program.block_pool[block.preds.range()].last().map(|pred| pred.raw_u32());
            self.loops.extend(last.filter(|&last| last >= index).map(|last| (index, last)));
        }
    }
}

/// The last block where a value may be live, given the last that names it and the loops that start
/// after its own. Its block dominates all where it is live, so no way to a use goes further back.
#[inline]
fn round_loops(mut end: u32, loops: &[(u32, u32)]) -> u32 {
    for (nth, &(first, last)) in loops.iter().enumerate() {
        match nth {
            _ if first > end => break,
            MAX_LOOPS => return u32::MAX,
            _ => end = end.max(last),
        }
    }
    end
}
