//! Lets the users of an instruction's several results vote on how its registers are laid out.

use crate::ir::{Function, Opcode, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How many values are looked at on the way back through block parameters.
const MOST_VISITS: usize = 16;

#[derive(Default)]
pub(crate) struct Ballot {
    is_open: bool,
    /// What the edges pass to each scalable parameter.
    incoming: FxHashMap<Value, SmallVec<[Value; 2]>>,
    votes: FxHashMap<Value, i64>,
}

impl Ballot {
    pub fn reset(&mut self) {
        if std::mem::take(&mut self.is_open) {
            self.incoming.clear();
            self.votes.clear();
        }
    }

    /// Gets ready for the votes, and says so, unless that has been done for this function.
    pub fn open(&mut self, func: &Function) -> bool {
        if std::mem::replace(&mut self.is_open, true) {
            return false;
        }
        for edge in func.block_ids().flat_map(|block| func.edges_from(block)) {
            for (&param, &arg) in func.params(edge.to).iter().zip(func.values(edge.args)) {
                if func.ty(param).is_scalable() {
                    self.incoming.entry(param).or_default().push(arg);
                }
            }
        }
        true
    }

    /// Each intrinsic with several results that `value` may come from, and which result it is.
    pub fn origins(&self, func: &Function, value: Value) -> SmallVec<[(Value, u32); 2]> {
        let (mut seen, mut origins) =
            (SmallVec::<[Value; 4]>::from_slice(&[value]), SmallVec::new());
        for visit in 0..MOST_VISITS {
            let Some(&value) = seen.get(visit) else { break };
            let node = func.node(value);
            let (inst, nth) =
                if node.op == Opcode::Result { (node.args[0], node.tag) } else { (value, 0) };
            if func.intrinsic(func.node(inst)).is_some_and(|row| row.results.len() > 1) {
                origins.push((inst, nth));
            }
            for &arg in self.incoming.get(&value).into_iter().flatten().take(MOST_VISITS) {
                if !seen.contains(&arg) {
                    seen.push(arg);
                }
            }
        }
        origins
    }

    pub fn vote(&mut self, inst: Value, weight: i64) {
        *self.votes.entry(inst).or_default() += weight;
    }

    pub fn votes(&self, inst: Value) -> i64 {
        self.votes.get(&inst).copied().unwrap_or(0)
    }
}
