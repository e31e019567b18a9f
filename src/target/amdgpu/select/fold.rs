//! Offers each source of each machine instruction to `isle/amdgpu/subreg_immediates.isle`, whose
//! declarations say what the terms here mean.
//!
//! Blocks come after those that dominate them, so a register's definition has been met, and folded
//! itself, before any of its uses.

use super::uniformity::outermost_loop;
use crate::ir::Function;
use crate::ir::cfg::Cfg;
use crate::report::Report;
use crate::target::amdgpu::inst::{Arg, Bank, Inst};
use crate::target::amdgpu::operands;
use crate::target::amdgpu::program::Program;
use crate::target::amdgpu::table::{Format, Op, Ty, allow};
use crate::{Fold, Options};
use rustc_hash::FxHashMap;

#[allow(unused, unreachable_patterns, irrefutable_let_patterns, clippy::all)]
mod rules {
    include!(concat!(env!("OUT_DIR"), "/subreg_immediates_rules.rs"));
}

type C<'a> = Folder<'a>;

/// How many SGPRs may hold constants throughout a loop, or a block.
const MAX_SHARED_WORDS: usize = 24;

/// Where a tuple's words start in the program's pool.
type Tuple = i32;

#[derive(Clone, Copy)]
pub(crate) enum Definition {
    Copy { from: Arg, is_here: bool },
    Tuple { parts: Tuple, is_here: bool },
    Extract { from: Arg, offset: u32 },
}

#[derive(Clone, Copy)]
pub(crate) enum Halves {
    Of { low: u64, high: u64 },
}

#[derive(Default)]
pub(super) struct State {
    /// For each register that only moves bits, how, and in which block.
    definitions: Vec<Option<(Definition, usize)>>,
    /// The SGPRs that hold constants, by the block that sets them, their bits and their words.
    constants: FxHashMap<(usize, u64, u8), Arg>,
    /// For each block, how many words of those it sets.
    shared_words: Vec<usize>,
    spare: Vec<Inst>,
}

pub(crate) struct Folder<'a> {
    state: &'a mut State,
    program: &'a mut Program,
    func: &'a Function,
    options: &'a Options,
    report: &'a mut Report,
    block: usize,
    /// The block before the outermost loop around this one, or else this one.
    home: usize,
    line: u32,
}

impl State {
    pub fn run(
        &mut self,
        func: &Function,
        cfg: &Cfg,
        program: &mut Program,
        options: &Options,
        report: &mut Report,
    ) {
        self.definitions.clear();
        self.definitions.resize(program.classes.len(), None);
        self.constants.clear();
        self.shared_words.clear();
        self.shared_words.resize(program.blocks.len(), 0);
        let mut folder =
            Folder { state: self, program, func, options, report, block: 0, home: 0, line: 0 };
        for block in 0..folder.program.blocks.len() {
            let may_hoist = block < cfg.order.len() && options.runs(Fold::Constants);
            let header = may_hoist.then(|| outermost_loop(cfg, block as u32)).flatten();
            (folder.block, folder.home) =
                (block, header.map_or(block, |header| cfg.idom(header) as usize));
            folder.fold_block();
        }
    }
}

impl Folder<'_> {
    fn fold_block(&mut self) {
        let spare = std::mem::take(&mut self.state.spare);
        let mut insts = std::mem::replace(&mut self.program.blocks[self.block].insts, spare);
        for mut inst in insts.drain(..) {
            self.line = self.func.positions[inst.origin.index()].line;
            if inst.op == Op::Tuple {
                self.fold_parts(&inst);
            } else {
                self.fold_sources(&mut inst);
            }
            self.define(&inst);
            self.program.blocks[self.block].insts.push(inst);
        }
        self.state.spare = insts;
    }

    fn is_traceable(&self, arg: Arg) -> bool {
        arg.vreg()
            .is_some_and(|vreg| matches!(self.state.definitions.get(vreg.index()), Some(Some(_))))
    }

    fn fold_parts(&mut self, tuple: &Inst) {
        for index in (tuple.offset as usize..).take(tuple.words.into()) {
            let part = self.program.part_pool[index];
            if self.is_traceable(part)
                && let Some(nearer) =
                    rules::constructor_fold_part(self, part).filter(|&it| it != part)
            {
                self.program.part_pool[index] = nearer;
                self.report.count(Fold::SubregImmediates);
            }
        }
    }

    /// A fold that moves sources about starts the round again. Each leaves one fewer to trace, or
    /// one that is nearer its origin, so there are few.
    fn fold_sources(&mut self, inst: &mut Inst) {
        let mut index = 0;
        while let Some(&arg) = inst.args.get(usize::from(index)) {
            let folded =
                self.is_traceable(arg).then(|| rules::constructor_fold_source(self, *inst, index));
            index += 1;
            if let Some(folded) = folded.flatten().filter(|folded| folded != inst) {
                index = if folded.op == inst.op { index } else { 0 };
                *inst = folded;
                self.report.count(Fold::SubregImmediates);
            }
        }
        if self.options.explain {
            (0..4).for_each(|index| self.explain(inst, index));
        }
    }

    fn define(&mut self, inst: &Inst) {
        let definition = match (inst.op, inst.args) {
            // A constant in more than two words repeats, which is no range of its bits.
            (Op::Copy, [Arg::Imm(_), ..]) if inst.words > 2 => return,
            (Op::Copy, [from, ..]) => Definition::Copy { from, is_here: false },
            (Op::Tuple, _) => Definition::Tuple { parts: inst.offset, is_here: false },
            (Op::SLshrB32, [from, Arg::Imm(by), ..])
            | (Op::VLshrrevB32, [Arg::Imm(by), from, ..])
                if (1..32).contains(&by) =>
            {
                Definition::Extract { from, offset: by as u32 }
            }
            _ => return,
        };
        if let Some(vreg) = inst.defs[0].vreg() {
            self.state.definitions[vreg.index()] = Some((definition, self.block));
        }
    }

    /// Says why a source that is a constant is still in a register.
    #[cold]
    fn explain(&mut self, inst: &Inst, index: u8) {
        let (arg, operand) = (inst.args[usize::from(index)], operands::source(inst, index.into()));
        let (fired, width) = (self.report.firings.len(), self.width_at(*inst, index));
        let shared =
            self.state.constants.iter().find(|entry| *entry.1 == arg).map(|(key, _)| key.1);
        let traced = arg.vreg().and_then(|_| rules::constructor_trace(self, arg, 0, width, 8));
        self.report.firings.truncate(fired);
        let bits = match (shared, traced) {
            _ if operand.allows & allow::INLINE == 0 => return,
            (Some(bits), _) | (_, Some(rules::Candidate::Immediate { bits })) => bits,
            _ => return,
        };
        let why = match inst.row().format {
            _ if operand.ty.literal(bits).is_none() => "no literal gives all 64 bits",
            Format::Vop3 | Format::Vop3p | Format::Mfma if inst.op != Op::VFmaF32 => {
                "its encoding has no literal"
            }
            _ if inst.op == Op::VCndmaskB32 => "the mask takes the constant bus",
            _ => "it has no room for a literal there beside its other operands",
        };
        let reason = format!(
            "{:#x} stays in a register for `{}`: it is not inline, and {why}",
            bits,
            inst.row().name
        );
        self.report.missed(Fold::SubregImmediates, [self.line, 0], reason);
    }

    #[inline]
    fn fired(&mut self, rule: usize) {
        if self.options.trace_rules {
            self.report.fired(rule, self.line);
        }
    }
}

/// Operands.
impl Folder<'_> {
    fn immediate(&mut self, bits: u64) -> Arg {
        Arg::Imm(bits)
    }

    fn immediate_in(&mut self, arg: Arg) -> Option<u64> {
        if let Arg::Imm(bits) = arg { Some(bits) } else { None }
    }

    fn slot_in(&mut self, arg: Arg) -> Option<u32> {
        if let Arg::Slot(offset) = arg { Some(offset) } else { None }
    }

    fn register(&mut self, arg: Arg) -> Option<()> {
        arg.vreg().map(drop)
    }

    fn is_sgpr(&mut self, arg: Arg) -> bool {
        self.program.bank(arg) == Some(Bank::Scalar)
    }

    fn defined_by(&mut self, arg: Arg) -> Option<(Definition, u32)> {
        let Arg::Reg(vreg, word) = arg else { return None };
        let (mut definition, block) = (*self.state.definitions.get(vreg.index())?)?;
        if let Definition::Copy { is_here, .. } | Definition::Tuple { is_here, .. } =
            &mut definition
        {
            *is_here = block == self.block;
        }
        Some((definition, 32 * u32::from(word)))
    }

    fn part(&mut self, tuple: Tuple, index: u32) -> Arg {
        self.program.part_pool[tuple as usize + index as usize]
    }

    fn skip(&mut self, arg: Arg, words: u32) -> Arg {
        arg.skip(words as u8)
    }

    fn are_adjacent(&mut self, first: Arg, next: Arg) -> bool {
        first.skip(1) == next
    }

    fn low_bits(&mut self, bits: u64, count: u32) -> u64 {
        bits & 1u64.unbounded_shl(count).wrapping_sub(1)
    }

    fn is_inline(&mut self, ty: &Ty, bits: u64) -> bool {
        ty.inline(bits).is_some()
    }

    fn takes_sgpr(&mut self, mut inst: Inst, index: u8) -> bool {
        // Any SGPR that the instruction does not read already stands for the one to come.
        inst.args[usize::from(index)] = Arg::Fixed(0);
        self.program.fits(&inst)
    }

    fn constant_sgpr(&mut self, bits: u64, width: u32) -> Arg {
        let words = width.div_ceil(32) as u8;
        let homes = [self.home, self.block];
        if let Some(&known) =
            homes.iter().find_map(|&home| self.state.constants.get(&(home, bits, words)))
        {
            return known;
        }
        let home = homes.into_iter().find(|&home| self.state.shared_words[home] < MAX_SHARED_WORDS);
        let sgpr = self.program.temporary(Bank::Scalar, words);
        self.program.blocks[home.unwrap_or(self.block)].insts.push(Inst::copy(
            sgpr,
            Arg::Imm(bits),
            words,
        ));
        if let Some(home) = home {
            self.state.shared_words[home] += usize::from(words);
            self.state.constants.insert((home, bits, words), sgpr);
        }
        sgpr
    }
}

/// Instructions.
impl Folder<'_> {
    fn opcode(&mut self, inst: Inst) -> Op {
        inst.op
    }

    fn is_pseudo(&mut self, inst: Inst) -> bool {
        inst.op == Op::Copy
    }

    fn is_scratch(&mut self, inst: Inst) -> bool {
        inst.row().format == Format::Scratch
    }

    fn source_at(&mut self, inst: Inst, index: u8) -> Arg {
        inst.args[usize::from(index)]
    }

    fn type_at(&mut self, inst: Inst, index: u8) -> Ty {
        operands::source(&inst, index.into()).ty
    }

    fn width_at(&mut self, inst: Inst, index: u8) -> u32 {
        match self.type_at(inst, index) {
            Ty::F16 => 16,
            _ => 32 * u32::from(inst.arg_words(index.into())),
        }
    }

    fn with_source(&mut self, mut inst: Inst, index: u8, arg: Arg) -> Inst {
        inst.args[usize::from(index)] = arg;
        inst
    }

    fn with_opcode(&mut self, inst: Inst, op: &Op) -> Inst {
        Inst { op: *op, ..inst }
    }

    fn with_fixed_address(&mut self, mut inst: Inst, more: u64) -> Inst {
        inst.args[0] = Arg::None;
        inst.at(inst.offset.saturating_add_unsigned(more as u32))
    }

    fn as_copy(&mut self, inst: Inst, from: Arg) -> Inst {
        Inst { origin: inst.origin, ..Inst::copy(inst.defs[0], from, 1) }
    }

    fn commuted(&mut self, inst: Inst) -> Option<Inst> {
        inst.commuted()
    }

    fn fitting(&mut self, inst: Inst) -> Option<Inst> {
        self.program.fits(&inst).then_some(inst)
    }

    fn halves_read(&mut self, inst: Inst, index: u8, bits: u64) -> Option<Halves> {
        let ty = Some(self.type_at(inst, index)).filter(|ty| ty.is_packed())?;
        let size = 16 * u32::from(ty.words());
        let mut half =
            |picks: u8| self.low_bits(bits >> (size * u32::from(picks >> index & 1)), size);
        Some(Halves::Of { low: half(inst.mods.op_sel), high: half(inst.mods.op_sel_hi) })
    }

    fn with_op_sel(&mut self, mut inst: Inst, index: u8, low: bool, high: bool) -> Inst {
        for (picks, is_high) in [(&mut inst.mods.op_sel, low), (&mut inst.mods.op_sel_hi, high)] {
            *picks = *picks & !(1 << index) | u8::from(is_high) << index;
        }
        inst
    }
}
