//! Blocks, `phi` and terminators.
//!
//! A `phi` becomes parameters of its block. A branch passes them, so it is only noted where it
//! stands, and is made once the whole function has been read.

use super::values::Operand;
use super::{Body, Parts, Typed, nothing};
use crate::ir::{Block, Builder, Global, GlobalData, Opcode, TrapCode, Type, Value};
use crate::read::llvm::cursor::Name;
use crate::read::llvm::types::Ty;
use crate::{Error, Result};
use rustc_hash::FxHashMap;
use std::mem::take;
use std::ops::Range;

/// What `unreachable` and `llvm.trap` trap with.
pub(super) const UNREACHABLE: TrapCode = TrapCode::user(1).unwrap();

/// A table of blocks' addresses becomes a branch's own if it is no sparser than this.
const ENTRIES_PER_TARGET: usize = 128;

/// One of LLVM's blocks.
struct Label {
    /// The IR block that it starts with.
    block: Block,
    phis: u32,
    /// It holds nothing but `unreachable`.
    is_dead_end: bool,
    /// Whether all the edges into it are rare, if there are any.
    is_rare: Option<bool>,
}

/// What a `phi` gives on one edge.
struct Incoming<'a> {
    /// The labels that the edge leaves and enters, and which of the block's `phi`s this is.
    key: (u32, u32, u32),
    ty: Ty,
    operand: Operand<'a>,
}

#[derive(Clone, Copy)]
enum Test {
    None,
    If(Value),
    /// The first target is the default.
    Switch(Value),
    /// The value is one of the cases.
    Among(Value),
}

/// A branch that waits to be made.
struct Exit {
    label: usize,
    block: Block,
    line: u32,
    test: Test,
    targets: Range<usize>,
    weights: Option<u64>,
}

#[derive(Default)]
pub(super) struct Flow<'a> {
    labels: Vec<Label>,
    /// The label whose terminator is yet to come.
    current: Option<usize>,
    incoming: Vec<Incoming<'a>>,
    exits: Vec<Exit>,
    /// Labels, each with its case.
    targets: Vec<(usize, i128)>,
}

impl Flow<'_> {
    pub fn clear(&mut self) {
        self.labels.clear();
        self.incoming.clear();
        self.exits.clear();
        self.targets.clear();
    }

    pub fn is_open(&self) -> bool {
        self.current.is_some()
    }

    pub fn current(&self) -> usize {
        self.current.unwrap_or(0)
    }

    pub fn is_in_entry(&self) -> bool {
        self.current == Some(0)
    }

    pub fn add_label(&mut self, b: &mut Builder) -> usize {
        let block = if self.labels.is_empty() { Block::ENTRY } else { b.block() };
        self.labels.push(Label { block, phis: 0, is_dead_end: false, is_rare: None });
        self.labels.len() - 1
    }

    /// Gives weights to the branch that has just been read, if that is what it was.
    pub fn weigh(&mut self, weights: u64) {
        if let (None, Some(exit)) = (self.current, self.exits.last_mut()) {
            exit.weights = Some(weights);
        }
    }
}

impl<'a> Body<'a, '_> {
    pub fn start_block(&mut self, name: Option<Name<'a>>) -> Result<()> {
        let label = self.define_label(name)?;
        self.s.flow.current = Some(label);
        self.b.switch_to(self.s.flow.labels[label].block);
        Ok(())
    }

    pub fn mark_cold(&mut self) {
        self.b.func.blocks[self.b.current.index()].cold = self.b.current != Block::ENTRY;
    }

    pub fn phi(&mut self) -> Result<Typed> {
        self.p.skip_flags();
        let (ty, to) = (self.p.ty()?, self.s.flow.current());
        let Label { block, phis, .. } = self.s.flow.labels[to];
        if to == 0 || block != self.b.current || !self.b.func.insts(block).is_empty() {
            return Err(Error::invalid("a `phi` must come first in a block that is not the entry"));
        }
        self.s.flow.labels[to].phis += 1;
        let mut more = self.p.text.peek(0) == b'[';
        while more {
            self.p.text.expect(b'[')?;
            let operand = self.operand(ty)?;
            self.p.text.expect(b',')?;
            let key = (self.label()? as u32, to as u32, phis);
            self.p.text.expect(b']')?;
            self.s.flow.incoming.push(Incoming { key, ty, operand });
            more = self.p.text.eat_comma();
        }
        let mut parts = Parts::new();
        for (part, _) in self.p.types.parts(ty)? {
            parts.push(self.b.block_param(block, self.p.types.ir(part)?));
        }
        Ok((ty, parts))
    }

    /// `label %name`
    fn target(&mut self, case: i128) -> Result<()> {
        self.p.text.expect_word("label")?;
        let label = self.label()?;
        if label == 0 {
            return Err(Error::invalid("the entry block cannot be branched to"));
        }
        self.s.flow.targets.push((label, case));
        Ok(())
    }

    /// Ends the block, with the targets that have been read since the last one ended.
    fn exit(&mut self, test: Test) -> Result<Typed> {
        let flow = &mut self.s.flow;
        let targets = flow.exits.last().map_or(0, |exit| exit.targets.end)..flow.targets.len();
        let (label, block, line) =
            (flow.current.take().unwrap_or(0), self.b.current, self.b.position.line);
        flow.exits.push(Exit { label, block, line, test, targets, weights: None });
        Ok(nothing())
    }

    /// Reads a label, and gives it. The current block jumps there, on behalf of the label `from`.
    pub fn jump_from(&mut self, from: usize) -> Result<usize> {
        self.target(0)?;
        self.s.flow.current = Some(from);
        self.exit(Test::None)?;
        Ok(self.s.flow.targets[self.s.flow.targets.len() - 1].0)
    }

    pub fn branch(&mut self) -> Result<Typed> {
        if self.p.text.peek(0) == b'l' {
            self.target(0)?;
            return self.exit(Test::None);
        }
        let condition = self.single_of(Ty::I1)?;
        for _ in 0..2 {
            self.p.text.expect(b',')?;
            self.target(0)?;
        }
        self.exit(Test::If(condition))
    }

    pub fn switch(&mut self) -> Result<Typed> {
        let (ty, value) = self.typed_single()?;
        self.p.check_integer(ty)?;
        self.p.text.expect(b',')?;
        self.target(0)?;
        self.p.text.expect(b'[')?;
        while !self.p.text.eat(b']') {
            let found = self.p.ty()?;
            self.p.same_type(found, ty)?;
            let case = self.p.constant(ty)?.bits();
            self.p.text.expect(b',')?;
            self.target(case.ok_or_else(|| Error::invalid("a case must be a number"))? as i128)?;
        }
        self.exit(Test::Switch(value))
    }

    /// The addresses of blocks are small numbers, so this is a `switch`.
    pub fn indirect_branch(&mut self) -> Result<Typed> {
        let address = self.single_of(Ty::PTR)?;
        self.p.text.expect(b',')?;
        self.p.text.expect(b'[')?;
        let mut first = true;
        while self.p.text.has_item(take(&mut first), b']')? {
            let start = self.p.text.mark();
            self.p.text.expect_word("label")?;
            let (at, name) = (self.p.text.mark(), self.p.text.name(b'%')?);
            let number = self.p.symbols.block_number(self.id, name, at);
            self.p.text.go_to(start);
            self.target(number.into())?;
        }
        let index = self.index_of_address(address);
        self.exit(Test::Among(index.unwrap_or(address)))
    }

    /// For an interpreter's `goto *table[index]`: gives the index, and makes its values the cases
    /// of the targets just read. That saves going through two tables.
    fn index_of_address(&mut self, address: Value) -> Option<Value> {
        let func = &self.b.func;
        let made_by =
            |value: Value, op: Opcode| Some(func.node(value)).filter(|node| node.op == op);
        let load =
            made_by(address, Opcode::Load).filter(|load| !load.must_run() && load.imm == 0)?;
        let [table, offset, _] = made_by(load.args[0], Opcode::Iadd)?.args;
        let [index, stride, _] = made_by(offset, Opcode::Imul)?.args;
        made_by(stride, Opcode::Iconst).filter(|stride| stride.imm == 8)?;
        let global = made_by(table, Opcode::SymbolValue)?.get::<Global>();
        let GlobalData::Symbol { name, offset: 0, .. } = &func.globals[global.index()] else {
            return None;
        };
        let flow = &mut self.s.flow;
        let first = flow.exits.last().map_or(0, |exit| exit.targets.end);
        let most = ENTRIES_PER_TARGET * (flow.targets.len() - first);
        let numbers = self.p.symbols.block_tables.get(name).filter(|all| all.len() <= most)?;
        let labels: FxHashMap<_, _> =
            flow.targets.drain(first..).map(|(label, number)| (number as u128, label)).collect();
        let cases = numbers.iter().zip(0..).filter_map(|(n, case)| Some((*labels.get(n)?, case)));
        flow.targets.extend(cases);
        Some(self.b.ireduce(Type::I32, index))
    }

    pub fn unreachable(&mut self) -> Result<Typed> {
        let current = self.s.flow.current();
        let label = &mut self.s.flow.labels[current];
        label.is_dead_end =
            self.b.current == label.block && self.b.func.insts(label.block).is_empty();
        self.mark_cold();
        self.b.trap(UNREACHABLE);
        self.exit(Test::None)
    }

    pub fn ret(&mut self) -> Result<Typed> {
        let (ty, (wanted, passing)) = (self.p.ty()?, self.header.result);
        self.p.same_type(ty, wanted)?;
        let mut parts = if ty == Ty::VOID { Parts::new() } else { self.value(ty)? };
        self.send(ty, &passing, &mut parts)?;
        self.b.ret(&parts);
        self.must_return = false;
        self.exit(Test::None)
    }

    pub fn emit_branches(&mut self) -> Result<()> {
        let mut flow = take(&mut self.s.flow);
        flow.incoming.sort_by_key(|incoming| incoming.key);
        // A block is named once for each of its edges.
        flow.incoming.dedup_by_key(|incoming| incoming.key);
        for exit in flow
            .exits
            .iter()
            .filter(|exit| !exit.targets.is_empty() || matches!(exit.test, Test::Among(_)))
        {
            self.b.switch_to(exit.block);
            self.b.position.line = exit.line;
            let result = self.emit_branch(&flow, exit).and_then(|()| self.b.mistake());
            result.map_err(|error| super::reword(error).at(exit.line, 0))?;
            for (edge, &(label, _)) in flow.targets[exit.targets.clone()].iter().enumerate() {
                let is_rare = exit.weights.is_some_and(|node| self.p.metadata.is_rare(node, edge));
                *flow.labels[label].is_rare.get_or_insert(true) &= is_rare;
            }
        }
        for label in flow.labels.iter().filter(|label| label.is_rare == Some(true)) {
            self.b.func.blocks[label.block.index()].cold = true;
        }
        self.s.flow = flow;
        Ok(())
    }

    fn emit_branch(&mut self, flow: &Flow<'a>, exit: &Exit) -> Result<()> {
        let targets = &flow.targets[exit.targets.clone()];
        let (value, default, cases) = match exit.test {
            Test::None => {
                let (to, args) = self.edge(flow, exit, targets[0].0)?;
                self.b.jump(to, &args);
                return Ok(());
            }
            Test::If(condition) => {
                let (then, then_args) = self.edge(flow, exit, targets[0].0)?;
                let (otherwise, otherwise_args) = self.edge(flow, exit, targets[1].0)?;
                self.b.brif(condition, then, &then_args, otherwise, &otherwise_args);
                return Ok(());
            }
            Test::Switch(value) => (value, Some(targets[0].0), &targets[1..]),
            Test::Among(value) => (value, None, targets),
        };
        let default = default.filter(|&label| !flow.labels[label].is_dead_end);
        let mut entrances = FxHashMap::default();
        let mut entrance = |label: usize| match entrances.get(&label) {
            Some(&block) => Ok(block),
            None => self
                .entrance(flow, exit, label)
                .inspect(|&block| _ = entrances.insert(label, block)),
        };
        let default = default.map(&mut entrance).transpose()?;
        let cases = cases.iter().map(|&(label, case)| Ok((case, entrance(label)?)));
        let mut cases = cases.collect::<Result<Vec<_>>>()?;
        if let Test::Among(_) = exit.test {
            cases.sort_unstable_by_key(|case| case.0);
            cases.dedup();
        }
        self.b.switch_to(exit.block);
        if default.is_none() && cases.is_empty() {
            self.b.trap(UNREACHABLE);
        } else {
            self.b.switch_among(value, default, &cases);
        }
        Ok(())
    }

    /// A block with no parameters that leads to `label` as `exit` does.
    fn entrance(&mut self, flow: &Flow<'a>, exit: &Exit, label: usize) -> Result<Block> {
        if flow.labels[label].phis == 0 {
            return Ok(flow.labels[label].block);
        }
        let block = self.b.block();
        self.b.switch_to(block);
        let (to, args) = self.edge(flow, exit, label)?;
        self.b.jump(to, &args);
        Ok(block)
    }

    /// The block of `label`, and what its `phi`s give on the way from `exit`.
    fn edge(&mut self, flow: &Flow<'a>, exit: &Exit, label: usize) -> Result<(Block, Parts)> {
        let (Label { block, phis, .. }, mut args) = (&flow.labels[label], Parts::new());
        if *phis == 0 {
            return Ok((*block, args));
        }
        let (from, to) = (exit.label as u32, label as u32);
        let first = flow.incoming.partition_point(|incoming| incoming.key < (from, to, 0));
        for phi in 0..*phis {
            let found =
                flow.incoming.get(first + phi as usize).filter(|it| it.key == (from, to, phi));
            let Some(Incoming { ty, operand, .. }) = found else {
                return Err(Error::invalid(
                    "this branch leads to a `phi` that has no value for it",
                )
                .help("name this block in every `phi` of each block that it may go to"));
            };
            self.evaluate(*ty, operand, &mut args)?;
        }
        self.s.values_made += args.len();
        self.check_size().map(|()| (*block, args))
    }
}
