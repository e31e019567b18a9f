//! Bounds the search for bits that are known to be zero, and follows it through block parameters.

use crate::ir::{Block, Opcode, Value};
use crate::machine::{Backend, Lower};
use smallvec::{SmallVec, smallvec};

/// How many values one question may look at. This also bounds the recursion.
const MAX_VISITS: u32 = 16;

/// The question in progress.
#[derive(Default)]
pub(super) struct Inquiry {
    depth: u32,
    visits: u32,
}

impl<T: Backend> Lower<'_, T> {
    /// Runs one step of a question, unless that has used up its visits.
    fn inquire<R>(&mut self, step: impl FnOnce(&mut Self) -> Option<R>) -> Option<R> {
        let inquiry = &mut self.state.inquiry;
        inquiry.visits = if inquiry.depth == 0 { 0 } else { inquiry.visits + 1 };
        if inquiry.visits >= MAX_VISITS {
            return None;
        }
        inquiry.depth += 1;
        let answer = step(self);
        self.state.inquiry.depth -= 1;
        answer
    }

    pub fn zeros_of(&mut self, value: Value) -> i64 {
        self.inquire(|this| Some(T::zero_from(this, value))).unwrap_or(64)
    }

    /// Parameters that only pass values to each other add no bits of their own.
    pub fn zeros_of_arguments(&mut self, param: Value) -> Option<i64> {
        let is_param = |this: &Self, value| {
            let node = this.func.node(value);
            node.op == Opcode::Param && node.block != Block::ENTRY
        };
        if !is_param(self, param) {
            return None;
        }
        self.inquire(|this| {
            let (mut seen, mut next, mut most): (SmallVec<[Value; 16]>, _, _) =
                (smallvec![param], 0, 0);
            while let Some(&value) = seen.get(next) {
                next += 1;
                if !is_param(this, value) {
                    most = Some(most.max(this.zeros_of(value))).filter(|&most| most < 64)?;
                    continue;
                }
                for (nth, argument) in this.state.uses.arguments(this.func, value).enumerate() {
                    if nth.max(seen.len()) == MAX_VISITS as usize {
                        return None;
                    }
                    seen.extend((!seen.contains(&argument)).then_some(argument));
                }
            }
            Some(most)
        })
    }
}
