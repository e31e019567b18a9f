//! Writes the program again, with its constants built where they now belong.

use super::super::program::{Group, GroupKind, Lowered};
use super::super::{Access, Program, op};
use super::{Build, Hoister, Hoisting, Source};
use crate::ir::List;
use regalloc2::{Operand, VReg};
use std::mem::swap;

/// The program as it was, and what its registers have become.
#[derive(Default)]
pub(super) struct Scratch {
    insts: Vec<Lowered>,
    groups: Vec<Group>,
    operands: Vec<Operand>,
    /// For each virtual register, the number of the one that stands for it.
    names: Vec<u32>,
}

impl Scratch {
    #[inline]
    fn rename(&self, vreg: VReg) -> VReg {
        VReg::new(self.names[vreg.vreg()] as usize, vreg.class())
    }

    /// Appends the group that was at this position.
    #[inline]
    fn copy(&self, at: usize, program: &mut Program) {
        let (group, next) = (self.groups[at], self.groups[at + 1]);
        start_group(program, group.kind);
        let insts = &self.insts[group.first_inst as usize..next.first_inst as usize];
        program.insts.extend_from_slice(insts);
        let operands = &self.operands[group.first_operand as usize..next.first_operand as usize];
        program.operands.extend(operands.iter().map(|old| {
            Operand::new(self.rename(old.vreg()), old.constraint(), old.kind(), old.pos())
        }));
    }
}

#[inline]
fn start_group(program: &mut Program, kind: GroupKind) {
    let (first_inst, first_operand) = (program.insts.len() as u32, program.operands.len() as u32);
    program.groups.push(Group { first_inst, first_operand, kind });
}

impl Hoister<'_> {
    /// The first `lowered` builds have groups in the program, which are dropped.
    pub(super) fn rewrite(&mut self, lowered: usize) {
        let (Hoisting { builds, order, scratch, .. }, program) =
            (&mut *self.state, &mut *self.program);
        swap(&mut scratch.insts, &mut program.insts);
        swap(&mut scratch.groups, &mut program.groups);
        swap(&mut scratch.operands, &mut program.operands);
        program.insts.clear();
        program.groups.clear();
        program.operands.clear();
        scratch.names.clear();
        scratch.names.extend(0..program.vreg_count as u32);
        // At one position, a build comes from an older one, or from a newer one that joins others.
        order.clear();
        order.extend(0..builds.len());
        order
            .sort_by_key(|&n| (builds[n].at, if builds[n].joins { -(n as i64) } else { n as i64 }));
        let mut next = 0;
        for block in 0..self.program.blocks.len() {
            let start = self.program.groups.len();
            for at in self.program.blocks[block].groups.range() {
                let mut replaced = false;
                while let Some(&build) = self.state.order.get(next)
                    && self.state.builds[build].at == at
                {
                    self.write_build(build);
                    (replaced, next) = (replaced || build < lowered, next + 1);
                }
                if !replaced {
                    self.state.scratch.copy(at, self.program);
                }
            }
            self.program.blocks[block].groups = List::since(start, &self.program.groups);
        }
        start_group(self.program, GroupKind::Plain);
        for vreg in &mut self.program.vreg_pool {
            *vreg = self.state.scratch.rename(*vreg);
        }
    }

    fn write_build(&mut self, index: usize) {
        let Hoisting { builds, constants, scratch, .. } = &mut *self.state;
        let Build { constant, source, vreg, .. } = builds[index];
        let mut lowered = constants[constant].lowered;
        // Any virtual register will do as an argument: the operands say which it is.
        let any = lowered.inst.args[0];
        let from = match source {
            Source::Sequence => None,
            Source::Build(from) if builds[from].constant == constant => {
                return scratch.names[vreg.vreg()] = scratch.names[builds[from].vreg.vreg()];
            }
            Source::Build(from) => {
                let distance = constants[constant].value - constants[builds[from].constant].value;
                lowered.inst = op::add_offset(any, any, distance as i32);
                Some(from)
            }
            Source::Table(from, offset) => {
                lowered.inst = op::load(any, Access::U64, any, offset);
                Some(from)
            }
        };
        start_group(self.program, GroupKind::Plain);
        self.program.insts.push(lowered);
        self.program.operands.push(Operand::reg_def(vreg));
        let base = from.map(|from| Operand::reg_use(scratch.rename(builds[from].vreg)));
        self.program.operands.extend(base);
    }
}
