//! The external terms of `isle/amdgpu/lower/`, whose declarations say what each means. Those about
//! memory are in `memory_terms.rs`.

use super::accesses::Span;
use super::lower::{Held, Lowerer, Shared, pieces_of};
use super::memory_terms::{Address, Memory};
use super::opcodes::{self, F16X2, F32X2, I16X2};
use super::uniformity::Level;
use crate::ir::{Function, Scope};
use crate::prelude::*;
use crate::target::amdgpu::inst::{Arg, Bank, Dpp, Inst};
use crate::target::amdgpu::operands;
use crate::target::amdgpu::program::Input;
use crate::target::amdgpu::table::{Op, allow};
use smallvec::SmallVec;

#[allow(unused, unreachable_patterns, irrefutable_let_patterns, clippy::all)]
pub(super) mod rules {
    include!(concat!(env!("OUT_DIR"), "/amdgpu_rules.rs"));
}

type C<'a> = Lowerer<'a>;

const UNSET: Arg = Arg::None;
const EXEC: Arg = Arg::EXEC;
const SHARED_BASE: Arg = Arg::SHARED_BASE;
const PRIVATE_BASE: Arg = Arg::PRIVATE_BASE;

pub(super) type Words = SmallVec<[Arg; 16]>;

/// An operand, and how it is read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Source {
    arg: Arg,
    neg: bool,
    abs: bool,
    /// Whether the low result, and the high one, come from a packed operand's high half.
    halves: [bool; 2],
    /// It goes in as it is, rather than through a register.
    is_direct: bool,
}

impl From<Arg> for Source {
    fn from(arg: Arg) -> Self {
        let is_direct = matches!(arg, Arg::Fixed(_));
        Self { arg, neg: false, abs: false, halves: [false, true], is_direct }
    }
}

pub(super) fn word_count(ty: Type) -> u8 {
    ty.bits().div_ceil(32) as u8
}

impl Prelude for Lowerer<'_> {
    #[inline]
    fn func(&self) -> &Function {
        self.func
    }
}

/// Instructions.
impl Lowerer<'_> {
    #[inline]
    fn fired(&mut self, rule: usize) {
        if self.options.trace_rules {
            self.report.fired(rule, self.func.positions[self.inst.index()].line);
        }
    }

    #[inline]
    pub(super) fn push(&mut self, inst: Inst) {
        self.program.blocks[self.block].insts.push(Inst { origin: self.inst, ..inst });
    }

    /// `arg` in a register of `bank`, which the rest of the block shares.
    fn in_bank(&mut self, arg: Arg, bank: Bank, words: u8) -> Arg {
        if self.program.bank(arg) == Some(bank) || arg == Arg::None {
            return arg;
        }
        let key = Shared::Copy(arg, words, bank);
        self.state.shared.get(&key).copied().unwrap_or_else(|| {
            let copy = self.program.temporary(bank, words);
            self.push(Inst::copy(copy, arg, words));
            self.state.shared.insert(key, copy);
            copy
        })
    }

    /// Gives an instruction its results, and its sources registers, but for those in `direct`.
    pub(super) fn finish(&mut self, mut inst: Inst, direct: u8) -> Arg {
        let bank_for =
            |allows: u8| if allows & allow::VGPR != 0 { Bank::Vector } else { Bank::Scalar };
        for index in (0..inst.args.len()).filter(|index| direct >> index & 1 == 0) {
            let (arg, allows) = (inst.args[index], operands::source(&inst, index).allows);
            let is_kept =
                allows & allow::AGPR != 0 && self.program.bank(arg) == Some(Bank::Accumulator);
            if arg != Arg::None && !is_kept {
                inst.args[index] = self.in_bank(arg, bank_for(allows), inst.arg_words(index));
            }
        }
        for (def, operand) in inst.defs.iter_mut().zip(inst.op.row().defs) {
            if *def == Arg::None {
                *def = self.program.temporary(bank_for(operand.allows), operand.ty.words());
            }
        }
        self.push(inst);
        inst.defs[0]
    }

    fn emit(&mut self, op: Op, sources: &[Source]) -> Arg {
        let (mut inst, mut direct) = (Inst::new(op, &[], &[]), 0);
        for (index, source) in sources.iter().enumerate() {
            let bit = |is_set: bool| u8::from(is_set) << index;
            inst.args[index] = source.arg;
            inst.mods.neg |= bit(source.neg);
            inst.mods.neg_hi |= bit(source.neg && op.row().args[index].ty.is_packed());
            inst.mods.abs |= bit(source.abs);
            inst.mods.op_sel |= bit(source.halves[0]);
            inst.mods.op_sel_hi &= !bit(!source.halves[1]);
            direct |= bit(source.is_direct);
        }
        self.finish(inst, direct)
    }

    fn emit1(&mut self, op: &Op, a: Source) -> Arg {
        self.emit(*op, &[a])
    }

    pub(super) fn emit2(&mut self, op: &Op, a: Source, b: Source) -> Arg {
        self.emit(*op, &[a, b])
    }

    pub(super) fn emit3(&mut self, op: &Op, a: Source, b: Source, c: Source) -> Arg {
        self.emit(*op, &[a, b, c])
    }

    fn emit4(&mut self, op: &Op, a: Source, b: Source, c: Source, d: Source) -> Arg {
        self.emit(*op, &[a, b, c, d])
    }

    fn effect(&mut self, op: &Op) -> Held {
        self.emit(*op, &[]);
        Held::Nothing
    }

    fn latest_mask(&mut self) -> Arg {
        self.program.blocks[self.block].insts.last().map_or(Arg::None, |inst| inst.defs[1])
    }

    fn with_dpp(&mut self, op: &Op, dpp: Dpp, x: Arg, y: Arg, old: Arg) -> Arg {
        let mut inst = Inst::new(*op, &[], &[x, y, Arg::None, old]);
        inst.mods.dpp = Some(dpp);
        self.finish(inst, 0)
    }

    fn product(&mut self, op: &Op, a: Value, b: Value, c: Value) -> Arg {
        let (bank, words) = (self.sums, word_count(self.func.ty(c)));
        let [a, b] = [a, b].map(|factor| self.in_one_tuple(&[factor], Bank::Vector));
        let (c, result) = (self.in_one_tuple(&[c], bank), self.program.temporary(bank, words));
        self.finish(Inst::new(*op, &[result], &[a, b, c]), 0)
    }
}

/// Operands.
impl Lowerer<'_> {
    pub(super) fn word_constant(&mut self, k: i64) -> Arg {
        Arg::Imm((k as u32).into())
    }

    fn pair_constant(&mut self, bits: u64) -> Arg {
        Arg::Imm(bits)
    }

    pub(super) fn inline(&mut self, k: i64) -> Source {
        Source { is_direct: true, ..Arg::Imm(k as u64).into() }
    }

    fn source(&mut self, arg: Arg) -> Source {
        arg.into()
    }

    fn negated(&mut self, source: Source) -> Source {
        Source { neg: !source.neg, ..source }
    }

    fn absolute(&mut self, source: Source) -> Source {
        Source { abs: true, ..source }
    }

    fn picking(&mut self, source: Source, low: u32, high: u32) -> Source {
        Source { halves: [low != 0, high != 0], ..source }
    }

    fn words_from(&mut self, arg: Arg, words: u8, first: u32) -> Arg {
        let bank = self.program.bank(arg).unwrap_or(Bank::Scalar);
        self.in_bank(arg, bank, words).skip(first as u8)
    }

    fn two_words(&mut self, low: Arg, high: Arg) -> Arg {
        let banks = [low, high].map(|arg| self.program.bank(arg).unwrap_or(Bank::Scalar));
        self.tuple(&[low, high], banks[0].max(banks[1]).min(Bank::Vector))
    }

    fn tuple(&mut self, words: &[Arg], bank: Bank) -> Arg {
        let tuple = self.program.temporary(bank, words.len() as u8);
        let inst = self.program.tuple(tuple, words);
        self.push(inst);
        tuple
    }

    /// The words of all these values, in `bank` unless there is only one value.
    pub(super) fn in_one_tuple(&mut self, values: &[Value], bank: Bank) -> Arg {
        if let [only] = *values
            && self.func.node(only).op != Opcode::Joined
        {
            return rules::constructor_words_of(self, only);
        }
        let mut words = Words::new();
        for value in pieces_of(self.func, values) {
            let first = rules::constructor_words_of(self, value);
            let word = |index| match first.skip(index) {
                Arg::Imm(bits) => Arg::Imm(bits & u64::from(u32::MAX)),
                other => other,
            };
            words.extend((0..word_count(self.func.ty(value))).map(word));
        }
        self.tuple(&words, bank)
    }
}

/// Facts.
impl Lowerer<'_> {
    #[inline]
    pub(super) fn is_scalar(&mut self, value: Value) -> bool {
        self.level(value) == Level::Scalar && !self.has_escaped(value)
    }

    fn in_scalar_unit(&mut self) -> bool {
        self.level(self.inst) == Level::Scalar
    }

    fn is_only_use(&mut self, value: Value) -> Option<()> {
        let is_here = self.func.node(value).block == self.func.node(self.inst).block;
        (is_here && self.facts.uses.count(value) == 1).then_some(())
    }

    fn is_used(&mut self, value: Value) -> bool {
        self.facts.uses.count(value) > 0
    }

    fn is_truth(&mut self, value: Value) -> bool {
        self.state.truths[value.index()]
    }

    fn is_constant(&mut self, value: Value) -> bool {
        matches!(self.state.held[value.index()], Held::Words { arg: Arg::Imm(_) })
    }

    fn fits_bits(&mut self, value: Value, bits: i64) -> bool {
        i64::from(self.func.known_bits(value).width) <= bits
    }

    fn word_count(&mut self, ty: Type) -> u8 {
        word_count(ty)
    }

    fn small_shift(&mut self, amount: i64) -> Option<i64> {
        (0..=4).contains(&amount).then_some(amount)
    }

    fn operand_count(&mut self, op: &Opcode) -> u8 {
        op.info().arity
    }

    fn arithmetic(&mut self, op: &Opcode, ty: Type) -> Option<Op> {
        opcodes::arithmetic(*op, ty)
    }

    fn conversion(&mut self, op: &Opcode, to: Type, from: Type) -> Option<Op> {
        opcodes::conversion(*op, to, from)
    }

    fn scalar_comparison(&mut self, cc: &IntCC, ty: Type) -> Op {
        opcodes::scalar_comparison(*cc, ty)
    }

    fn int_comparison(&mut self, cc: &IntCC, ty: Type) -> Op {
        opcodes::int_comparison(*cc, ty)
    }

    fn float_comparison(&mut self, cc: &FloatCC, ty: Type) -> Op {
        opcodes::float_comparison(*cc, ty)
    }

    fn dpp_controls(&mut self, value: Value) -> Option<(Dpp, bool)> {
        let mut literals = self.func.literals(self.func.node(value));
        let [control, rows, banks, bound] = [(); 4].map(|()| literals.next().unwrap_or(0));
        let dpp = Dpp {
            control: control as u16,
            row_mask: rows as u8,
            bank_mask: banks as u8,
            bound_control: bound != 0,
        };
        dpp.control_name().map(|_| (dpp, dpp.bound_control && rows & banks == 15))
    }
}

/// What a launch gives.
impl Lowerer<'_> {
    fn group_id(&mut self, axis: u8) -> Arg {
        self.program.input(Input::GroupId(axis))
    }

    fn item_ids(&mut self) -> Arg {
        self.program.input(Input::ItemIds)
    }

    fn kernel_arguments(&mut self) -> Arg {
        self.program.input(Input::Kernarg)
    }

    fn dispatch_packet(&mut self) -> Arg {
        self.program.input(Input::Dispatch)
    }

    fn item_dimensions(&mut self) -> u8 {
        self.program.item_dimensions
    }

    fn hidden_offset(&mut self) -> u64 {
        self.sizes.hidden.into()
    }

    fn local_bytes(&mut self) -> i64 {
        self.sizes.local.into()
    }
}
