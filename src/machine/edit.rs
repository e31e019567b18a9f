//! Writes a program again in order, for the passes that add and drop groups before allocation.

use super::Program;
use super::program::{Group, GroupKind, Lowered};
use crate::ir::List;
use regalloc2::Operand;
use std::mem::swap;

/// The program as it was. A *position* is the index of one of its groups.
#[derive(Default)]
pub(super) struct Editor {
    insts: Vec<Lowered>,
    groups: Vec<Group>,
    operands: Vec<Operand>,
}

impl Editor {
    /// Empties the program, and lets `write` fill it, given each block and each position in that.
    pub fn rewrite(
        &mut self,
        program: &mut Program,
        mut write: impl FnMut(&mut Self, &mut Program, usize, usize),
    ) {
        swap(&mut self.insts, &mut program.insts);
        swap(&mut self.groups, &mut program.groups);
        swap(&mut self.operands, &mut program.operands);
        program.insts.clear();
        program.groups.clear();
        program.operands.clear();
        for block in 0..program.blocks.len() {
            let start = program.groups.len();
            for at in program.blocks[block].groups.range() {
                write(self, program, block, at);
            }
            program.blocks[block].groups = List::since(start, &program.groups);
        }
        program.append(GroupKind::Plain, &[], &[]);
    }

    /// What stood at a position.
    #[inline]
    pub fn group(&mut self, at: usize) -> (GroupKind, &[Lowered], &mut [Operand]) {
        let (group, next) = (self.groups[at], self.groups[at + 1]);
        let insts = &self.insts[group.first_inst as usize..next.first_inst as usize];
        let operands =
            &mut self.operands[group.first_operand as usize..next.first_operand as usize];
        (group.kind, insts, operands)
    }
}

impl Program {
    #[inline]
    pub(super) fn append(&mut self, kind: GroupKind, insts: &[Lowered], operands: &[Operand]) {
        let (first_inst, first_operand) = (self.insts.len() as u32, self.operands.len() as u32);
        self.groups.push(Group { first_inst, first_operand, kind });
        self.insts.extend_from_slice(insts);
        self.operands.extend_from_slice(operands);
    }
}
