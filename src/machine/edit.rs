//! Writes a program again in order, for the passes that add and drop groups before allocation.

use super::Program;
use super::program::{Group, GroupKind, Lowered};
use crate::ir::List;
use regalloc2::Operand;
use std::mem::swap;

/// The program as it was. A *position* is the index of one of its groups.
///
/// A pass stops only where it changes something, and what lies between is copied whole. Blocks keep
/// their old positions until the end.
#[derive(Default)]
pub(super) struct Editor {
    insts: Vec<Lowered>,
    groups: Vec<Group>,
    operands: Vec<Operand>,
    /// The first position that has been neither copied nor taken.
    next: usize,
    /// The new position of each block that has been reached.
    starts: Vec<u32>,
}

impl Editor {
    /// Copies all that comes before a position. What is appended next is in that position's block.
    pub(super) fn copy_until(&mut self, program: &mut Program, at: usize) {
        let shift = (program.groups.len() as u32).wrapping_sub(self.next as u32);
        let reached = program.blocks[self.starts.len()..].iter().map(|block| block.groups.start);
        let reached = reached.take_while(|&start| start as usize <= at);
        self.starts.extend(reached.map(|start| start.wrapping_add(shift)));
        if at <= self.next {
            return;
        }
        let (first, end) = (self.groups[self.next], self.groups[at]);
        let insts = (program.insts.len() as u32).wrapping_sub(first.first_inst);
        let operands = (program.operands.len() as u32).wrapping_sub(first.first_operand);
        program.groups.extend(self.groups[self.next..at].iter().map(|&group| Group {
            first_inst: group.first_inst.wrapping_add(insts),
            first_operand: group.first_operand.wrapping_add(operands),
            ..group
        }));
        program
            .insts
            .extend_from_slice(&self.insts[first.first_inst as usize..end.first_inst as usize]);
        program.operands.extend_from_slice(
            &self.operands[first.first_operand as usize..end.first_operand as usize],
        );
        self.next = at;
    }

    /// Copies all that comes before a position, and leaves out what stood there.
    pub(super) fn omit(&mut self, program: &mut Program, at: usize) {
        self.copy_until(program, at);
        self.next = at + 1;
    }

    /// What stood at a position. Changes to its operands last, if it has yet to be copied.
    #[inline]
    pub(super) fn group(&mut self, at: usize) -> (GroupKind, &[Lowered], &mut [Operand]) {
        let (group, next) = (self.groups[at], self.groups[at + 1]);
        let insts = &self.insts[group.first_inst as usize..next.first_inst as usize];
        let operands =
            &mut self.operands[group.first_operand as usize..next.first_operand as usize];
        (group.kind, insts, operands)
    }

    /// Copies the rest.
    pub(super) fn finish(mut self, program: &mut Program) {
        self.copy_until(program, self.groups.len() - 1);
        let mut end = program.groups.len() as u32;
        for (block, &start) in program.blocks.iter_mut().zip(&self.starts).rev() {
            (block.groups, end) = (List { start, len: end - start }, start);
        }
        program.open_group(GroupKind::Plain);
        program.editor = self;
    }
}

impl Program {
    /// Empties the program, for the editor to fill again.
    pub(super) fn edit(&mut self) -> Editor {
        let mut old = std::mem::take(&mut self.editor);
        swap(&mut old.insts, &mut self.insts);
        swap(&mut old.groups, &mut self.groups);
        swap(&mut old.operands, &mut self.operands);
        self.insts.clear();
        self.groups.clear();
        self.operands.clear();
        old.starts.clear();
        old.next = 0;
        old
    }

    /// Lets `write` replace each group in turn, given its position.
    pub(super) fn rewrite(&mut self, mut write: impl FnMut(&mut Editor, &mut Self, usize)) {
        let mut editor = self.edit();
        for at in 0..editor.groups.len() - 1 {
            editor.omit(self, at);
            write(&mut editor, self, at);
        }
        editor.finish(self);
    }

    #[inline]
    fn open_group(&mut self, kind: GroupKind) {
        let (first_inst, first_operand) = (self.insts.len() as u32, self.operands.len() as u32);
        self.groups.push(Group { first_inst, first_operand, kind });
    }

    /// Adds a group of one instruction.
    #[inline]
    pub(super) fn append<const N: usize>(&mut self, inst: Lowered, operands: [Operand; N]) {
        self.open_group(GroupKind::Plain);
        self.insts.push(inst);
        self.operands.extend(operands);
    }

    /// Adds any group.
    pub(super) fn append_all(&mut self, kind: GroupKind, insts: &[Lowered], operands: &[Operand]) {
        self.open_group(kind);
        self.insts.extend_from_slice(insts);
        self.operands.extend_from_slice(operands);
    }
}
