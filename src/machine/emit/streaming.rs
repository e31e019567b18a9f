//! Follows the changes of the processor's mode, for a target that has two.
//!
//! Code is *away* where the mode is not that of the function's body: from a change before a call to
//! the change back, and at both ends of a locally streaming function. What the allocator puts there
//! must work in either mode.
use crate::code::Unwind;
use crate::machine::{Backend, Emitter, GroupKind, Inst, Program};
use crate::target::Feature;
use crate::{Error, Target};

pub(super) struct Streaming {
    /// For each block, whether it starts away. Empty if the mode never changes.
    starts_away: Vec<Option<bool>>,
    away: bool,
    may_stream: bool,
}

impl Streaming {
    pub fn new(program: &Program, target: Target) -> Self {
        let away = program.frame.starts_away;
        let (mut starts_away, mut pending) = (Vec::new(), Vec::new());
        if away || program.frame.changes_mode {
            starts_away.resize(program.blocks.len(), None);
            pending.push((0, away));
        }
        while let Some((block, away)) = pending.pop() {
            if starts_away[block].replace(away).is_none() {
                let groups = program.groups[program.blocks[block].groups.range()].iter();
                let changes = groups.filter(|group| group.kind == GroupKind::ModeChange).count();
                let away = away ^ (changes % 2 == 1);
                pending.extend(program.succs(block).iter().map(|to| (to.index(), away)));
            }
        }
        Self { starts_away, away, may_stream: target.has(Feature::MayStream) }
    }

    #[inline]
    pub fn enter(&mut self, block: usize) {
        self.away = self.starts_away.get(block) == Some(&Some(true));
    }

    #[inline]
    pub fn is_restricted(&self) -> bool {
        self.away | self.may_stream
    }
}

impl<T: Backend> Emitter<'_, T> {
    #[inline]
    pub fn is_away(&self) -> bool {
        self.streaming.away
    }

    /// The mode has just changed.
    pub fn turn(&mut self) {
        self.streaming.away ^= true;
    }

    #[cold]
    pub(super) fn check_mode(&mut self, inst: &Inst) {
        if !T::suits_mode(self, inst) {
            let name = T::ROWS[usize::from(inst.op)].name;
            self.fail(Error::internal(format!("`{name}` is in the wrong mode")));
        }
    }

    /// The caller's value of DWARF's `register` is at `offset` among the stack slots.
    pub fn note_kept(&mut self, register: u16, offset: i32) {
        let offset = self.frame.slot_from_entry(offset) - self.unwinding.at_entry;
        self.out.add_unwind(Unwind::Saved { register, offset });
    }

    pub fn note_no_longer_kept(&mut self, register: u16) {
        self.out.add_unwind(Unwind::Restored { register });
    }
}
