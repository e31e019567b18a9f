//! The one forward pass over the IR.
//!
//! It copies a function block by block, in reverse postorder. Each instruction goes through
//! [`Rewriter::make`], which reuses an equal value, simplifies (`isle/folds/`), expands what the
//! target lacks (`isle/legalize/`), and places the result outside as many loops as it can. Rules
//! build their replacements through `make` too, so expansions are folded as they appear and no
//! pass has to run twice. What nothing uses is left behind for lowering to ignore.

mod blocks;
mod calls;
mod crowds;
mod division;
mod entry;
mod exceptions;
mod gpu;
mod intrinsics;
mod masked;
mod memory;
mod numbering;
mod passes;
mod routines;
mod rules;
mod sink;
mod values;
mod vectors;

use crate::ir::cfg::Cfg;
use crate::ir::{Block, Function, Node, Opcode, Position, Value};
use crate::machine::abi::Convention;
use crate::report::Report;
use crate::{Fold, Options};

/// What the pass needs to know of the target.
#[derive(Clone, Copy)]
pub(crate) struct Needs {
    pub target: crate::Target,
    pub convention: &'static Convention,
    /// Whether the target lowers an opcode that `isle/legalize/` could also expand.
    pub is_native: fn(crate::Target, Opcode, crate::ir::Type) -> bool,
    /// Whether to expand what the target lacks, and flatten signatures.
    pub legalize: bool,
}

/// The pass's memory, kept between functions.
#[derive(Default)]
pub(crate) struct Folder {
    cfg: Cfg,
    /// What each value of the input has become.
    renamed: Vec<Value>,
    flow: blocks::Flow,
    memory: memory::Memory,
    loop_stores: masked::LoopStores,
    search: masked::Search,
    numbers: numbering::Table,
    /// The slot that legalising has added for vectors to pass through.
    scratch: Option<crate::ir::StackSlot>,
    sinker: sink::Sinker,
}

struct Rewriter<'a> {
    input: &'a Function,
    func: &'a mut Function,
    state: &'a mut Folder,
    needs: Needs,
    options: &'a Options,
    report: &'a mut Report,
    /// The input block being read, by its rank, and the output block being written.
    rank: u32,
    block: Block,
    position: Position,
    /// How many simplifications are in progress.
    depth: u32,
    entry: entry::Entry,
}

impl Folder {
    /// Goes through `input` once, and writes the result over `func`.
    fn pass(
        &mut self,
        input: &Function,
        func: &mut Function,
        needs: Needs,
        options: &Options,
        report: &mut Report,
    ) {
        func.reset_like(input);
        self.scratch = None;
        self.cfg.compute(input);
        self.cfg.find_loops();
        self.renamed.clear();
        self.renamed.resize(input.nodes.len(), Value::NOTHING);
        self.flow.reset(input, &self.cfg);
        self.memory.reset(input, &self.cfg);
        self.loop_stores.clear();
        self.numbers.reset(input.nodes.len());
        let mut rewriter = Rewriter {
            input,
            func,
            state: self,
            needs,
            options,
            report,
            rank: 0,
            block: Block::ENTRY,
            position: Position { line: input.line, ..Position::NONE },
            depth: 0,
            entry: entry::Entry::default(),
        };
        rewriter.rewrite_blocks();
        rewriter.put_tried_call_last();
        if !func.sites.is_empty() && options.runs(Fold::StackMap) {
            (0..self.sinker.run(func)).for_each(|_| report.count(Fold::StackMap));
        }
    }
}

impl Rewriter<'_> {
    fn rewrite_blocks(&mut self) {
        let input = self.input;
        for rank in 0..self.state.cfg.order.len() {
            let block = self.state.cfg.order[rank];
            self.rank = rank as u32;
            if self.enter(block) {
                input.insts(block).iter().for_each(|&inst| self.rewrite(inst));
                self.leave(block);
            }
        }
    }

    #[inline]
    fn renamed(&self, value: Value) -> Value {
        self.state.renamed[value.index()]
    }

    /// An instruction of the input, with its single operands renamed.
    #[inline]
    fn read(&mut self, inst: Value) -> Node {
        self.position = self.input.positions[inst.index()];
        let node = self.input.node(inst);
        let [a, b, c] = node.args;
        Node { args: [self.renamed(a), self.renamed(b), self.renamed(c)], ..*node }
    }

    #[inline]
    fn rewrite(&mut self, inst: Value) {
        let node = self.read(inst);
        let value = match node.op {
            Opcode::Nop => return,
            Opcode::Call | Opcode::CallIndirect | Opcode::Patchpoint | Opcode::Statepoint => {
                return self.rewrite_call(inst, node);
            }
            Opcode::Intrinsic | Opcode::OrderedIntrinsic | Opcode::MemoryIntrinsic => {
                return self.rewrite_intrinsic(inst, node);
            }
            Opcode::LoadParam => self.renamed(self.input.params(Block::ENTRY)[node.tag as usize]),
            Opcode::Stackmap => {
                let values = self.input.listed(&node).iter().map(|v| self.state.renamed[v.index()]);
                let values = crate::ir::List::new(&mut self.func.pool, values);
                self.barrier(node.with(values))
            }
            op if op.info().results.len() == 2 => {
                let [first, second] = self.make_pair(node);
                self.state.renamed[inst.result(1).index()] = second;
                first
            }
            op if self.options.canonical_nans => {
                let value = self.make(node);
                rules::canonical_nan(self, op, value)
            }
            _ => self.make_inline(node),
        };
        self.state.renamed[inst.index()] = value;
    }
}
