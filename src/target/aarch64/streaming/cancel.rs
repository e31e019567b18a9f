//! The walk of the fold: offers pairs of steps to the rules, and adds the changes at returns.

use super::super::rules;
use super::{Lower, is_change};
use crate::Fold;
use crate::ir::{Block, Edge, List, Node, Opcode, Position, Type, Uses, Value};
use crate::report::at_line;

/// How many blocks back an explanation looks for a change.
const EXPLAINED_BLOCKS: usize = 64;

/// `exit` is the change that must come before each return, if any. Nothing goes unless `folds`.
pub(super) fn run(lower: &mut Lower, exit: Option<Node>, folds: bool) {
    let mut uses = Uses::default();
    uses.compute(lower.func);
    let mut walk = Walk { lower, uses, folds, open: Vec::new() };
    let blocks: Vec<_> = walk.lower.func.block_ids().collect();
    blocks.iter().for_each(|&block| walk.cancel_within(block));
    let Some(exit) = exit else { return };
    let mut entrances = vec![Vec::new(); blocks.len()];
    for &from in &blocks {
        walk.lower
            .func
            .edges_from(from)
            .iter()
            .for_each(|edge| entrances[edge.to.index()].push(from));
    }
    for block in blocks {
        if walk.lower.func.node(walk.lower.func.terminator(block)).op == Opcode::Return {
            walk.leave_by(block, exit, &entrances[block.index()]);
        }
    }
}

struct Walk<'a, 'b> {
    lower: &'a mut Lower<'b>,
    uses: Uses,
    folds: bool,
    /// For each block, its last change, if only neutral work follows that.
    open: Vec<Option<Value>>,
}

impl Walk<'_, '_> {
    /// What nothing needs is never lowered, and so is neutral.
    fn is_needed(&self, inst: Value) -> bool {
        self.lower.func.node(inst).must_run() || self.uses.count(inst) > 0
    }

    fn cancel_within(&mut self, block: Block) {
        let (mut change, mut state, mut blocked) = (None, None, None);
        for position in self.lower.func.blocks[block.index()].insts.list.range() {
            let inst = self.lower.func.pool[position];
            let node = *self.lower.func.node(inst);
            if is_change(&node) {
                if self.lower.options.explain && change.is_none() {
                    self.explain_kept(block, blocked.take(), inst);
                }
                change = self.offer(change, inst);
            } else if matches!(node.op, Opcode::SuspendState | Opcode::ResumeState) {
                state = self.offer(state, inst);
            }
            if self.is_needed(inst) && self.lower.func.node(inst).op != Opcode::Nop {
                let is_in_the_way = |&mut last: &mut Value| {
                    last != inst && !rules::constructor_is_mode_neutral(self.lower, inst)
                };
                blocked = change.take_if(is_in_the_way).map(|last| (last, inst)).or(blocked);
                state = state.filter(|&last| {
                    last == inst || rules::constructor_is_state_neutral(self.lower, inst)
                });
            }
        }
        self.open.push(change);
    }

    /// Says why `change` stays although it undoes the one before. `blocked` is that one and the
    /// instruction in the way, if they are in this block.
    #[cold]
    fn explain_kept(&mut self, block: Block, blocked: Option<(Value, Value)>, change: Value) {
        let func = &*self.lower.func;
        let line = |inst: Value| func.positions[inst.index()].line;
        let enters = |&from: &Block| func.edges_from(from).iter().any(|edge| edge.to == block);
        let (earlier, cause, reason) = if let Some((earlier, blocker)) = blocked {
            // One call's own two changes are no pair.
            if line(earlier) == line(change) {
                return;
            }
            let node = func.node(blocker);
            let name = func.intrinsic(node).map_or(node.op.info().name, |row| row.name);
            let reason = format!("the `{name}`{} may depend on the mode", at_line(line(blocker)));
            (earlier, line(blocker), reason)
        } else {
            let nearby = (0..block.0).rev().take(EXPLAINED_BLOCKS).map(Block);
            let open = nearby.filter(enters).find_map(|from| self.open[from.index()]);
            let Some(earlier) = open else { return };
            let reason = format!("the change{} is in another block", at_line(line(earlier)));
            (earlier, line(earlier), reason)
        };
        let lines = [line(change), cause];
        if self.undoes(earlier, change) {
            let reason = format_args!("the mode changes back and forth: {reason}");
            self.lower.report.missed(Fold::SmeModes, lines, reason);
        }
    }

    /// Removes both steps if they cancel. Otherwise gives `later`, which the next may yet cancel.
    fn offer(&mut self, earlier: Option<Value>, later: Value) -> Option<Value> {
        let Some(earlier) = earlier.filter(|&earlier| self.undoes(earlier, later)) else {
            return Some(later);
        };
        self.remove(earlier);
        self.remove(later);
        None
    }

    fn undoes(&mut self, earlier: Value, later: Value) -> bool {
        self.folds && rules::constructor_cancels(self.lower, earlier, later)
    }

    fn remove(&mut self, step: Value) {
        self.lower.func.cancel(step);
        self.lower.report.count(Fold::SmeModes);
    }

    /// Puts the change `exit` before the return that ends `block`. If the block is neutral, the
    /// change moves onto those edges into it where it cancels.
    fn leave_by(&mut self, block: Block, exit: Node, entrances: &[Block]) {
        let step = self.lower.func.add(exit, Position::NONE);
        if self.offer(self.open[block.index()], step).is_none() {
            return;
        }
        let movable = self.is_neutral(block);
        let (cancelling, others): (Vec<Block>, Vec<_>) = entrances.iter().partition(|&&from| {
            let jumps = self.lower.func.node(self.lower.func.terminator(from)).op == Opcode::Jump;
            movable && jumps && self.open[from.index()].is_some_and(|last| self.undoes(last, step))
        });
        if cancelling.is_empty() {
            return self.lower.func.place(block, step);
        }
        let rest = if others.is_empty() { block } else { self.split(block, step) };
        for from in cancelling {
            self.open[from.index()].into_iter().for_each(|last| self.remove(last));
            let edge = self.lower.func.edge_list(from).start as usize;
            self.lower.func.edges[edge].to = rest;
        }
    }

    fn is_neutral(&mut self, block: Block) -> bool {
        let func = &*self.lower.func;
        let received =
            func.params(block).iter().chain(func.listed(func.node(func.terminator(block))));
        let scalar = received.into_iter().all(|&value| !func.ty(value).is_vector());
        scalar
            && func.insts(block).to_vec().into_iter().all(|inst| {
                !self.is_needed(inst) || rules::constructor_is_mode_neutral(self.lower, inst)
            })
    }

    /// Moves all of `block` into a new one, and leaves it only `step` and a jump there.
    fn split(&mut self, block: Block, step: Value) -> Block {
        let func = &mut *self.lower.func;
        let rest = func.add_block();
        func.blocks.swap(block.index(), rest.index());
        func.blocks[block.index()].cold = func.blocks[rest.index()].cold;
        let params = func.params(rest).to_vec();
        let moved: Vec<_> =
            func.body(rest).flat_map(|inst| func.results(inst).chain([inst])).collect();
        moved.iter().chain(&params).for_each(|value| func.nodes[value.index()].block = rest);
        let passed: Vec<_> = params
            .iter()
            .map(|&param| func.add_param(block, func.ty(param), Position::NONE))
            .collect();
        let edge = Edge { to: rest, args: func.add_list(&passed) };
        let jump = Node::new(Opcode::Jump, Type::VOID, []).with(List::new(&mut func.edges, [edge]));
        func.place(block, step);
        func.append(block, jump, Position::NONE);
        rest
    }
}
