//! Walks a kernel forwards, and has `isle/amdgpu/lower/` select each instruction that is needed.
//!
//! A machine block has the rank of its IR block. What a rule does the work of is lowered all the
//! same, and goes with the other dead code.

use super::Facts;
use super::accesses::Accesses;
use super::terms::{self, rules, word_count};
use super::uniformity::Level;
use crate::ir::{self, Effect, Function, IntCC, MemFlags, Opcode, Type, Value};
use crate::report::Report;
use crate::target::amdgpu::inst::{Arg, Bank, Inst};
use crate::target::amdgpu::program::{Block, Condition, Edge, End, Program};
use crate::target::amdgpu::table::Op;
use crate::{Error, Options, Result, limits};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::Range;

/// Where a value is; `isle/amdgpu/lower/operands.isle` explains it.
#[derive(Clone, Copy)]
pub(crate) enum Held {
    Nothing,
    Words { arg: Arg },
    Mask { arg: Arg },
}

/// Where the hidden arguments start, and where the local memory that a launch adds does.
#[derive(Clone, Copy)]
pub(super) struct Sizes {
    pub hidden: u32,
    pub local: u32,
}

#[derive(Default)]
pub(super) struct State {
    pub held: Vec<Held>,
    pub truths: Vec<bool>,
    pub slot_offsets: Vec<u32>,
    pub accesses: Accesses,
    /// The VGPRs in which scalars and masks leave divergent loops.
    escaped: FxHashMap<Value, Arg>,
    /// The first of some block parameters that are one matrix sum, and how many they are.
    sum_params: FxHashMap<Value, usize>,
    /// What this block has made that the rest of it may use.
    pub shared: FxHashMap<Shared, Arg>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Shared {
    /// So many words of an operand, in a bank.
    Copy(Arg, u8, Bank),
    /// A register plus a constant, in so many words.
    Sum(Arg, Arg, u8),
}

pub(crate) struct Lowerer<'a> {
    pub(super) func: &'a Function,
    pub(super) facts: &'a Facts,
    pub(super) sizes: Sizes,
    /// Where matrix products keep their sums.
    pub(super) sums: Bank,
    pub(super) state: &'a mut State,
    pub(super) program: &'a mut Program,
    pub(super) options: &'a Options,
    pub(super) report: &'a mut Report,
    /// The machine block that is being written, and the rank of the IR block whose view of values
    /// it has.
    pub(super) block: usize,
    pub(super) rank: u32,
    pub(super) inst: Value,
}

impl State {
    pub fn run(
        &mut self,
        (func, facts, sizes): (&Function, &Facts, Sizes),
        program: &mut Program,
        options: &Options,
        report: &mut Report,
    ) -> Result<()> {
        program.clear();
        program.blocks.resize_with(facts.cfg.order.len(), Block::default);
        program.item_dimensions = item_dimensions(func, facts);
        program.private_bytes = self.lay_out_slots(func, facts)?;
        self.held.clear();
        self.held.resize(func.nodes.len(), Held::Nothing);
        self.truths.clear();
        self.truths.resize(func.nodes.len(), false);
        self.escaped.clear();
        self.find_sum_params(func, facts);
        let (state, sums, inst) = (self, bank_of_sums(func), Value::NOTHING);
        let mut lowerer = Lowerer {
            func,
            facts,
            sizes,
            sums,
            state,
            program,
            options,
            report,
            block: 0,
            rank: 0,
            inst,
        };
        (0..).zip(&facts.cfg.order).try_for_each(|(rank, &block)| lowerer.lower_block(rank, block))
    }

    /// A sum that goes round a loop was split into pairs. They share one register again, or each
    /// trip would move them in and out of the product's.
    fn find_sum_params(&mut self, func: &Function, facts: &Facts) {
        self.sum_params.clear();
        for sum in matrix_sums(func) {
            let pieces = pieces_of(func, &[sum]);
            let first = func.node(pieces[0]);
            let is_in_lanes = |&piece: &Value| {
                facts.uses.count(piece) > 0 && facts.uniformity.level(piece) != Level::Scalar
            };
            if first.op == Opcode::Param
                && func.params(first.block).windows(pieces.len()).any(|run| *run == *pieces)
                && pieces.iter().all(is_in_lanes)
            {
                self.sum_params.insert(pieces[0], pieces.len());
            }
        }
    }

    /// Places the slots that are used, and gives their size.
    fn lay_out_slots(&mut self, func: &Function, facts: &Facts) -> Result<u32> {
        self.slot_offsets.clear();
        self.slot_offsets.resize(func.slots.len(), u32::MAX);
        let mut end = 0u64;
        for &inst in func.insts(ir::Block::ENTRY).iter().filter(|_| !func.slots.is_empty()) {
            let (node, slot) = (func.node(inst), func.node(inst).tag as usize);
            if node.op == Opcode::StackAddr
                && facts.uses.count(inst) > 0
                && self.slot_offsets[slot] == u32::MAX
            {
                end = end.next_multiple_of(func.slots[slot].align.into());
                self.slot_offsets[slot] = end as u32;
                end += u64::from(func.slots[slot].size);
                limits::PRIVATE_MEMORY.check(end)?;
            }
        }
        Ok(end.next_multiple_of(4) as u32)
    }
}

/// How many of the work-item's ids the hardware must give.
fn item_dimensions(func: &Function, facts: &Facts) -> u8 {
    let read = func.intrinsics().filter(|&(inst, _)| facts.uses.count(inst) > 0);
    let axes = read.filter_map(|(_, row)| row.name.strip_prefix("amdgcn.workitem.id."));
    axes.map(|axis| axis.as_bytes()[0] - b'x' + 1).max().unwrap_or(1)
}

/// What each matrix product adds to.
fn matrix_sums(func: &Function) -> impl Iterator<Item = Value> {
    let products = func.intrinsics().filter(|(_, row)| row.name.starts_with("amdgcn.mfma"));
    products.map(|(inst, _)| func.listed(func.node(inst))[2])
}

/// These values in order, with each `joined` taken apart.
pub(super) fn pieces_of(func: &Function, values: &[Value]) -> SmallVec<[Value; 8]> {
    let mut pending: SmallVec<[Value; 8]> = values.iter().rev().copied().collect();
    let mut pieces = SmallVec::new();
    while let Some(value) = pending.pop() {
        let node = func.node(value);
        match node.op {
            Opcode::Joined => pending.extend([node.args[1], node.args[0]]),
            _ => pieces.push(value),
        }
    }
    pieces
}

/// Sums in AGPRs leave the VGPRs to the rest, but any other work must first read them out. So they
/// go there only if they would fill half the VGPRs. A chain of products has one sum.
fn bank_of_sums(func: &Function) -> Bank {
    let starts_chain = |&sum: &Value| func.node(pieces_of(func, &[sum])[0]).op != Opcode::PairAt;
    let words: u32 = matrix_sums(func).filter(starts_chain).map(|sum| func.ty(sum).lanes()).sum();
    if words >= 128 { Bank::Accumulator } else { Bank::Vector }
}

impl Lowerer<'_> {
    fn lower_block(&mut self, rank: u32, block: ir::Block) -> Result<()> {
        let (func, uses) = (self.func, &self.facts.uses);
        self.enter(rank as usize);
        self.rank = rank;
        self.state.accesses.compute(func, self.facts, block);
        self.program.blocks[self.block].insts.reserve(2 * func.insts(block).len());
        let mut next = 0;
        while let Some(run) = self.next_params(block, &mut next) {
            let params = &func.params(block)[run];
            let words = params.iter().map(|&param| word_count(func.ty(param))).sum();
            let bank = self.bank_of(params);
            let vreg = self.program.vreg(bank, words);
            self.program.blocks[self.block].params.push(vreg);
            let mut word = 0;
            for &param in params {
                self.state.held[param.index()] = Held::Words { arg: Arg::Reg(vreg, word) };
                word += word_count(func.ty(param));
            }
        }
        for &inst in func.insts(block) {
            let node = func.node(inst);
            if (node.must_run() || uses.count(inst) > 0) && !self.is_legal(node) {
                return Err(self.refusal(inst));
            }
            let is_merged = matches!(node.op, Opcode::Load | Opcode::Store)
                && self.state.accesses.get(inst).is_none();
            if !is_merged && (node.must_run() || uses.count(inst) > 0) {
                self.inst = inst;
                self.state.truths[inst.index()] = self.gives_truth(node);
                let held =
                    rules::constructor_lower(self, inst).ok_or_else(|| self.refusal(inst))?;
                self.state.held[inst.index()] = held;
            }
        }
        self.inst = func.terminator(block);
        self.program.blocks[rank as usize].end = self.lower_end(block)?;
        Ok(())
    }

    /// The block's parameters, from `next` on, that fill its next register.
    fn next_params(&self, block: ir::Block, next: &mut usize) -> Option<Range<usize>> {
        let params = self.func.params(block);
        let first = (*next..params.len()).find(|&at| self.facts.uses.count(params[at]) > 0)?;
        *next = first + self.state.sum_params.get(&params[first]).unwrap_or(&1);
        Some(first..*next)
    }

    fn bank_of(&self, params: &[Value]) -> Bank {
        let &[param] = params else { return self.sums };
        let is_sum = |arg: Value| match self.state.held[arg.index()] {
            Held::Words { arg } => self.program.bank(arg) == Some(Bank::Accumulator),
            _ => self.func.node(arg).op == Opcode::PairAt,
        };
        match self.level(param) {
            Level::Scalar => Bank::Scalar,
            _ if self.facts.uses.arguments(self.func, param).any(is_sum) => self.sums,
            _ => Bank::Vector,
        }
    }

    fn enter(&mut self, block: usize) {
        self.block = block;
        self.state.shared.clear();
    }

    /// The rules look at neither byte order nor a second word, so what legalising has missed would
    /// come out wrong.
    fn is_legal(&self, node: &ir::Node) -> bool {
        let lane = self.func.controlling_type(node).lane();
        let is_swapped = matches!(node.op.effect(), Effect::Load | Effect::Store)
            && node.get::<MemFlags>().is_big_endian()
            && node.op.access_bytes(lane) > 1;
        !is_swapped && !node.args().iter().any(|&arg| self.func.ty(arg).is_wide())
    }

    fn gives_truth(&self, node: &ir::Node) -> bool {
        match node.op {
            Opcode::Icmp | Opcode::Fcmp => true,
            Opcode::Iconst => node.ty == Type::I8 && node.imm <= 1,
            Opcode::Band | Opcode::Bor | Opcode::Bxor => {
                node.args().iter().all(|arg| self.state.truths[arg.index()])
            }
            _ => false,
        }
    }

    #[cold]
    fn refusal(&self, inst: Value) -> Error {
        let node = self.func.node(inst);
        let name = self.func.intrinsic(node).map_or(node.op.info().name, |row| row.name);
        let error = Error::unsupported(format!("gfx942 cannot do this `{name}`"));
        self.func.blame_inst(
            inst,
            match node.op {
                Opcode::AtomicRmw | Opcode::AtomicCas => error.help(
                    "it updates an i32 or an i64 in global or local memory, and has no `nand`",
                ),
                Opcode::StackExtend | Opcode::StackSave | Opcode::StackRestore => error.help(
                    "a kernel's private memory has a fixed size: allocate it in the entry block",
                ),
                _ => error.help("docs/amdgpu.md says what a kernel can do"),
            },
        )
    }

    #[inline]
    pub(super) fn level(&self, value: Value) -> Level {
        self.facts.uniformity.level(value)
    }

    /// Whether a value comes from a loop that lanes have left at different times.
    #[inline]
    pub(super) fn has_escaped(&self, value: Value) -> bool {
        let (cfg, uniformity) = (&self.facts.cfg, &self.facts.uniformity);
        uniformity.leaves_divergent_loop(cfg, cfg.rank(self.func.node(value).block), self.rank)
    }

    /// An SGPR holds only the latest trip's value, so one that has escaped is read from a VGPR that
    /// each trip sets for the lanes that make it.
    pub(super) fn held(&mut self, value: Value) -> Held {
        let held = self.state.held[value.index()];
        let (Held::Words { arg } | Held::Mask { arg }) = held else { return held };
        if self.program.bank(arg) != Some(Bank::Scalar) || !self.has_escaped(value) {
            return held;
        }
        let (words, home) = (word_count(self.func.ty(value)), self.func.node(value).block);
        let copy = *self.state.escaped.entry(value).or_insert_with(|| {
            let copy = self.program.temporary(Bank::Vector, words);
            let inst = match held {
                Held::Mask { .. } => {
                    Inst::new(Op::VCndmaskB32, &[copy], &[Arg::Imm(0), Arg::Imm(1), arg])
                }
                _ => Inst::copy(copy, arg, words),
            };
            self.program.blocks[self.facts.cfg.rank(home) as usize]
                .insts
                .push(Inst { origin: value, ..inst });
            copy
        });
        Held::Words { arg: copy }
    }

    fn lower_end(&mut self, block: ir::Block) -> Result<End> {
        let (node, edges) = (self.func.node(self.inst), self.func.edges_from(block));
        let mut edges: Vec<_> = edges.iter().map(|edge| self.lower_edge(edge)).collect();
        Ok(match node.op {
            Opcode::Return => End::Return,
            Opcode::Trap => End::Trap,
            Opcode::Jump => End::Jump(edges.remove(0)),
            Opcode::Brif => {
                let condition = match self.is_scalar(node.args[0]) {
                    true => (rules::constructor_set_scc(self, node.args[0]), Condition::Scc).1,
                    false => {
                        let mask = rules::constructor_mask_of(self, node.args[0]);
                        self.on_lanes(mask)
                    }
                };
                End::Branch(condition, [edges.remove(0), edges.remove(0)])
            }
            Opcode::BrTable => {
                edges.rotate_left(1);
                let mut runs: Vec<_> = (0..).zip(edges).collect();
                runs.dedup_by(|(_, a), (_, b)| (a.to, &a.args) == (b.to, &b.args));
                let index = rules::constructor_words_of(self, node.args[0]);
                self.search(index, &runs)
            }
            _ => return Err(self.refusal(self.inst)),
        })
    }

    fn on_lanes(&self, mask: Arg) -> Condition {
        match self.level(self.inst) {
            Level::Divergent => Condition::Lanes(mask),
            _ => Condition::AnyLane(mask),
        }
    }

    /// An argument is read as the block that it goes to sees it.
    fn lower_edge(&mut self, edge: &ir::Edge) -> Edge {
        let (func, to) = (self.func, self.facts.cfg.rank(edge.to));
        let from = std::mem::replace(&mut self.rank, to);
        let (mut args, mut next) = (Vec::new(), 0);
        while let Some(run) = self.next_params(edge.to, &mut next) {
            args.push(self.in_one_tuple(&func.values(edge.args)[run], self.sums));
        }
        self.rank = from;
        Edge { to: to as usize, args }
    }

    /// Ends the current block with a binary search for the run of cases that `index` is in. Each
    /// run has its first case. This nests once for each halving.
    fn search(&mut self, index: Arg, runs: &[(i64, Edge)]) -> End {
        if let [(_, only)] = runs {
            return End::Jump(only.clone());
        }
        let (below, above) = runs.split_at(runs.len() / 2);
        let bound = terms::Source::from(self.word_constant(above[0].0));
        let condition = if self.level(self.inst) == Level::Scalar {
            self.emit2(
                &super::opcodes::scalar_comparison(IntCC::Ult, Type::I32),
                index.into(),
                bound,
            );
            Condition::Scc
        } else {
            let mask = self.emit2(
                &super::opcodes::int_comparison(IntCC::Ult, Type::I32),
                index.into(),
                bound,
            );
            self.on_lanes(mask)
        };
        End::Branch(
            condition,
            [below, above].map(|runs| {
                if let [(_, only)] = runs {
                    return only.clone();
                }
                let to = self.program.blocks.len();
                self.program.blocks.push(Block::default());
                self.enter(to);
                self.program.blocks[to].end = self.search(index, runs);
                Edge { to, args: Vec::new() }
            }),
        )
    }
}
