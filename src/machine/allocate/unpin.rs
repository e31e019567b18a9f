//! Keeps the values that outlive calls apart from the registers that calls name.
//!
//! Ion wants one register for a value and all the block parameters that it flows through: its *web*.
//! If a web is an argument or result and also lives across a call, no register will do, and Ion
//! splits it. From the third split on it gives every use a piece of its own, with moves around
//! each, even in loops. Such a web needs a move at each named register anyway, so this pass writes
//! those moves out, and leaves Ion a web that it can keep whole.

use super::super::program::{GroupKind, Lowered};
use super::super::{Program, op};
use regalloc2::{Function, Inst, Operand, OperandConstraint, OperandKind, OperandPos, PReg, VReg};
use smallvec::SmallVec;

/// Ion does well enough with one definition and one use.
const LEAST_OPERANDS: u32 = 3;

#[derive(Clone, Copy, Default)]
struct Web {
    /// A value nearer to the one that speaks for the web, which is its own parent.
    parent: u32,
    /// Of this value alone: its block, and how many calls come before its definition.
    block: u32,
    calls_before: u32,
    /// How often it is read or written.
    operands: u32,
    pinned: bool,
    outlives_call: bool,
}

/// The pass's memory, kept between functions.
#[derive(Default)]
pub(super) struct Unpinning {
    webs: Vec<Web>,
    /// For each block, the first block of the innermost loop around it that calls, or zero.
    calling_loops: Vec<u32>,
}

fn pin(operand: &Operand) -> Option<PReg> {
    match operand.constraint() {
        OperandConstraint::FixedReg(reg) => Some(reg),
        _ => None,
    }
}

impl Web {
    fn is_torn(&self) -> bool {
        self.pinned && self.outlives_call && self.operands >= LEAST_OPERANDS
    }
}

impl Unpinning {
    pub fn run(&mut self, program: &mut Program) {
        if program.frame.calls {
            self.find_calling_loops(program);
            self.measure_values(program);
            self.join_webs(program);
            if self.webs.iter().any(Web::is_torn) {
                self.add_transfers(program);
            }
        }
    }

    /// A loop is taken to be the blocks from where an edge goes back to, up to that edge.
    fn find_calling_loops(&mut self, program: &Program) {
        self.calling_loops.clear();
        self.calling_loops.resize(program.blocks.len(), 0);
        // At first each entry is the latest block that calls.
        let mut latest_call = 0;
        for (index, block) in program.blocks.iter().enumerate() {
            let groups = &program.groups[block.groups.range()];
            if groups.iter().any(|group| group.kind.calls()) {
                latest_call = index as u32;
            }
            self.calling_loops[index] = latest_call;
        }
        let mut open = SmallVec::<[usize; 16]>::new();
        for index in (0..program.blocks.len()).rev() {
            let latest_call = self.calling_loops[index] as usize;
            open.extend(
                program.succs(index).iter().map(|to| to.index()).filter(|&to| to <= latest_call),
            );
            while open.last().is_some_and(|&first| first > index) {
                open.pop();
            }
            self.calling_loops[index] = open.last().map_or(0, |&first| first as u32);
        }
    }

    /// A value is taken to outlive the calls that are laid out between its definition and a use.
    fn measure_values(&mut self, program: &Program) {
        self.webs.clear();
        self.webs
            .extend((0..program.vreg_count as u32).map(|parent| Web { parent, ..Web::default() }));
        let mut calls = 0;
        for (index, block) in program.blocks.iter().enumerate() {
            let (calls_at_start, calling_loop) = (calls, self.calling_loops[index]);
            let mut note = |vreg: VReg, kind: OperandKind, pinned: bool, calls: u32| {
                let web = &mut self.webs[vreg.vreg()];
                match kind {
                    OperandKind::Def => (web.block, web.calls_before) = (index as u32, calls),
                    OperandKind::Use => {
                        web.outlives_call |= calls > web.calls_before || calling_loop > web.block
                    }
                }
                web.pinned |= pinned;
                web.operands += 1;
            };
            for &param in &program.vreg_pool[block.params.range()] {
                note(param, OperandKind::Def, false, calls);
            }
            for at in block.groups.range() {
                let after = calls + u32::from(program.groups[at].kind.calls());
                for operand in program.inst_operands(Inst::new(at)) {
                    let calls = if operand.kind() == OperandKind::Def { after } else { calls };
                    note(operand.vreg(), operand.kind(), pin(operand).is_some(), calls);
                }
                calls = after;
            }
            for &arg in &program.vreg_pool[block.args.range()] {
                note(arg, OperandKind::Use, false, calls);
            }
            // Nothing later has been through the calls of a block that leaves the function.
            if block.succs.len == 0 {
                calls = calls_at_start;
            }
        }
    }

    fn root(&mut self, vreg: VReg) -> usize {
        let mut index = vreg.vreg();
        while self.webs[index].parent as usize != index {
            self.webs[index].parent = self.webs[self.webs[index].parent as usize].parent;
            index = self.webs[index].parent as usize;
        }
        index
    }

    fn is_torn(&mut self, vreg: VReg) -> bool {
        let root = self.root(vreg);
        self.webs[root].is_torn()
    }

    fn join_webs(&mut self, program: &Program) {
        for (index, block) in program.blocks.iter().enumerate().filter(|(_, b)| b.args.len > 0) {
            let params = program.blocks[program.succs(index)[0].index()].params;
            for (arg, param) in block.args.range().zip(params.range()) {
                let [from, to] = [arg, param].map(|at| self.root(program.vreg_pool[at]));
                if from != to {
                    self.webs[from].parent = to as u32;
                    let (from, to) = (self.webs[from], &mut self.webs[to]);
                    to.operands += from.operands;
                    to.pinned |= from.pinned;
                    to.outlives_call |= from.outlives_call;
                }
            }
        }
    }

    fn add_transfers(&mut self, program: &mut Program) {
        let (positions, mut editor) = (0..program.groups.len() - 1, program.edit());
        // The values that arrived last, each with the operand by which it did.
        let mut arrivals = SmallVec::<[(VReg, Operand); 8]>::new();
        for at in positions {
            let (kind, _, operands) = editor.group(at);
            if !operands.iter().any(|it| pin(it).is_some() && self.is_torn(it.vreg())) {
                if kind != GroupKind::Plain {
                    arrivals.clear();
                }
                continue;
            }
            editor.copy_until(program, at);
            let (kind, insts, operands) = editor.group(at);
            let transfer = Lowered::of(op::transfer(), insts[0].origin);
            let known = arrivals.len();
            for operand in &mut *operands {
                let (Some(reg), value) = (pin(operand), operand.vreg()) else { continue };
                let is_use = operand.kind() == OperandKind::Use;
                // Nothing can follow a branch.
                if !self.is_torn(value) || (kind.branches() && !is_use) {
                    continue;
                }
                let still_there =
                    arrivals.iter().find(|(of, by)| is_use && *of == value && pin(by) == Some(reg));
                let still_there = still_there.map(|(_, by)| by.vreg());
                let short = still_there.unwrap_or(VReg::new(program.vreg_count, value.class()));
                program.vreg_count += usize::from(still_there.is_none());
                *operand = Operand::new(short, operand.constraint(), operand.kind(), operand.pos());
                if !is_use {
                    arrivals.push((value, *operand));
                } else if still_there.is_none() {
                    let operands = [Operand::reg_fixed_def(short, reg), Operand::any_use(value)];
                    program.append(transfer, operands);
                }
            }
            for &(value, by) in &arrivals[known..] {
                editor.copy_until(program, at + 1);
                let from =
                    Operand::new(by.vreg(), by.constraint(), OperandKind::Use, OperandPos::Early);
                program.append(transfer, [Operand::any_def(value), from]);
            }
            if kind != GroupKind::Plain {
                arrivals.drain(..known);
            }
        }
        editor.finish(program);
    }
}
