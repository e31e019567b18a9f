//! SME's streaming mode, ZA and ZT0 across calls.
//!
//! This works on the folded function, so that it sees the library calls that legalising has added.
//! [`steps`] says what each call needs around it, [`cancel`] removes what is undone at once, and
//! [`emit`] expands the pseudo-instructions. `isle/aarch64/sme_modes.isle` has the rules.

mod cancel;
pub(super) mod emit;
mod steps;
mod terms;

use super::Aarch64;
use crate::ir::{Block, Function, Node, Opcode, Position, SlotData, StackSlot, Type, Value};
use crate::target::Feature;
use crate::{Fold, Result};
use steps::{Change, OFF, When, ZA};

type Lower<'a> = crate::machine::Lower<'a, Aarch64>;

/// The block that TPIDR2_EL0 points at, and ZT0.
const AREA: SlotData = SlotData { size: 16 + 64, align: 16 };

/// Adds to the function every change of mode and every save of state that it needs.
pub(super) fn prepare(lower: &mut Lower) -> Result<()> {
    if !lower.func.involves_sme() {
        return Ok(());
    }
    steps::check(lower.func, lower.target.has(Feature::Sme))?;
    let mut placer = Placer::new(lower.func);
    placer.func.block_ids().for_each(|block| placer.around_calls(block));
    placer.at_entry();
    let Placer { entered, .. } = placer;
    let exit = steps::own_change(lower.func).map(|change| change.node(entered, true));
    cancel::run(lower, exit, lower.options.runs(Fold::SmeModes));
    if exit.is_some() {
        lower.start_away();
    }
    finish(lower.func);
    Ok(())
}

struct Placer<'a> {
    func: &'a mut Function,
    entered: Value,
    area: Value,
    /// Whether some call leaves ZA to be saved lazily.
    saves_lazily: bool,
}

impl<'a> Placer<'a> {
    fn new(func: &'a mut Function) -> Self {
        let (position, slot) = (Position::NONE, StackSlot::new(func.slots.len()));
        func.slots.push(AREA);
        let area = func.add(Node::stack_addr(Type::I64, slot, 0), position);
        let entered = func.add(Node::entry_mode(), position);
        Self { func, entered, area, saves_lazily: false }
    }

    fn around_calls(&mut self, block: Block) {
        for inst in self.func.take_insts(block) {
            let (node, position) = (*self.func.node(inst), self.func.positions[inst.index()]);
            let callee = self
                .func
                .call_signature(&node)
                .map(|callee| self.func.signatures[callee.index()].sme);
            let change = callee.and_then(|callee| steps::change_for(self.func, callee));
            let what =
                callee.map(|callee| steps::state_for(self.func, callee)).filter(|&what| what != 0);
            self.saves_lazily |= what.is_some_and(|what| what & ZA != 0);
            let before = [
                what.map(|what| Node::suspend_state(self.area, what)),
                change.map(|change| change.node(self.entered, false)),
            ];
            let after = [
                change.map(|change| change.node(self.entered, true)),
                what.map(|what| Node::resume_state(self.area, what)),
            ];
            append(self.func, block, &before, position);
            self.func.place(block, inst);
            append(self.func, block, &after, position);
        }
    }

    fn at_entry(&mut self) {
        let rest = self.func.take_insts(Block::ENTRY);
        let own = steps::own_state(self.func);
        let first = [
            (own != 0).then(|| Node::own_state(own)),
            self.saves_lazily.then(|| Node::reserve_state(self.area)),
            steps::own_change(self.func).map(|change| change.node(self.entered, false)),
        ];
        self.func.place(Block::ENTRY, self.entered);
        append(self.func, Block::ENTRY, &first, Position::NONE);
        rest.into_iter().for_each(|inst| self.func.place(Block::ENTRY, inst));
    }
}

/// Adds what depends on the changes that are left anywhere in the function.
fn finish(func: &mut Function) {
    if steps::own_state(func) & OFF != 0 {
        for block in func.block_ids() {
            if func.node(func.terminator(block)).op == Opcode::Return {
                func.append(block, Node::drop_state(), Position::NONE);
            }
        }
    }
    if func.block_ids().flat_map(|block| func.insts(block)).any(|&inst| is_change(func.node(inst)))
    {
        func.slots.push(SlotData { size: 8, align: 8 });
        let place = Node::stack_addr(Type::I64, StackSlot::new(func.slots.len() - 1), 0);
        let (at, rest) = (func.add(place, Position::NONE), func.take_insts(Block::ENTRY));
        func.append(Block::ENTRY, Node::save_length(at), Position::NONE);
        rest.into_iter().for_each(|inst| func.place(Block::ENTRY, inst));
    }
}

fn is_change(node: &Node) -> bool {
    matches!(node.op, Opcode::StartStreaming | Opcode::StopStreaming)
}

/// Adds those of `steps` that there are to the end of `block`.
fn append(func: &mut Function, block: Block, steps: &[Option<Node>], position: Position) {
    for &step in steps.iter().flatten() {
        func.append(block, step, position);
    }
}

impl Change {
    /// The instruction that makes the change, or that undoes it.
    fn node(self, entered: Value, undo: bool) -> Node {
        let entered = if self.when == When::Always { Value::NOTHING } else { entered };
        match self.starts != undo {
            true => Node::start_streaming(entered, self.when as u32),
            false => Node::stop_streaming(entered, self.when as u32),
        }
    }
}
