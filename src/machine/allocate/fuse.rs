//! Hides from the allocator each integer that only the very next instruction reads.
//!
//! About one value in four is such a *temporary*, and regalloc2 spends nearly as long on one as on
//! any other. Its two groups become one. It travels in the register of the second's own result, or
//! else in the target's [`Carrying::CARRIER`].
//!
//! The values that remain are numbered again, with those that leave their blocks first. Ion's sets
//! of live values are then a few words each, and need no hashing.

use super::super::program::{Group, GroupKind, Lowered, renamed};
use super::super::table::bits;
use super::super::{Backend, Program, Reg, op};
use crate::ir::List;
use regalloc2::{Operand, OperandConstraint, OperandKind, OperandPos, RegClass, VReg};
use std::ops::Range;

/// How a target takes a temporary from one instruction to the next.
pub(crate) trait Carrying: Backend {
    /// A scratch register, unless naming one would cost the instructions their short forms.
    const CARRIER: Option<i32> = Some(Self::REGISTERS.scratch[1]);
    /// Its own pseudo-instructions that read all their registers before they write one, and leave
    /// the carrier alone.
    const SIMPLE_EXPANSIONS: &[u16];
}

/// How many operands a group may come to, since each needs a register at the same time.
const MAX_OPERANDS: usize = 5;
/// How many instructions in a row may write one result, which bounds the work for each.
const MAX_WRITERS: usize = 8;

/// As a value's `home`: more than one block names it.
const MANY_BLOCKS: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Value {
    /// The block that defines it, and from then on its new number.
    home: u32,
    /// A use that wants it in some other register counts as two.
    uses: u32,
}

/// The latest group, if its result could be a temporary.
#[derive(Clone, Copy)]
struct Maker {
    temporary: VReg,
    /// Where its definition is among the operands, and the first instruction that writes it.
    def: usize,
    first_writer: usize,
}

/// The pass's memory, kept between functions.
#[derive(Default)]
pub(crate) struct Fusing {
    values: Vec<Value>,
    /// The next number for a value that leaves its block, and for one that does not.
    next: [u32; 2],
}

/// Groups and operands are written over those that have been read.
struct Writer<'a> {
    insts: &'a mut [Lowered],
    operands: &'a mut [Operand],
    /// The operands of the latest group that has been written.
    latest: Range<usize>,
}

impl Fusing {
    pub fn run<T: Carrying>(&mut self, program: &mut Program) {
        self.count_uses(program);
        let Program { insts, groups, operands, blocks, vreg_pool, .. } = program;
        let (mut out, mut count) = (Writer { insts, operands, latest: 0..0 }, 0);
        for block in blocks {
            vreg_pool[block.params.range()].iter().for_each(|&param| self.name(param));
            let (start, mut maker) = (count, None);
            for at in block.groups.range() {
                let (group, next) = (groups[at], groups[at + 1]);
                let insts = group.first_inst as usize..next.first_inst as usize;
                let operands = group.first_operand as usize..next.first_operand as usize;
                let fused = maker.and_then(|maker| {
                    self.fuse::<T>(&mut out, maker, group.kind, insts.clone(), operands.clone())
                });
                let made = fused.unwrap_or_else(|| {
                    groups[count] = Group { first_operand: out.latest.end as u32, ..group };
                    (count, out.latest.start) = (count + 1, out.latest.end);
                    self.copy(&mut out, operands, usize::MAX, insts.end - 1)
                });
                groups[count - 1].kind = group.kind;
                maker = made.filter(|_| group.kind == GroupKind::Plain);
            }
            block.groups = List { start: start as u32, len: (count - start) as u32 };
        }
        let end = out.latest.end;
        groups[count] = Group { first_operand: end as u32, ..groups[groups.len() - 1] };
        groups.truncate(count + 1);
        operands.truncate(end);
        for vreg in vreg_pool {
            *vreg = VReg::new(self.values[vreg.vreg()].home as usize, vreg.class());
        }
        program.vreg_count = self.next[1] as usize;
    }

    fn count_uses(&mut self, program: &Program) {
        self.values.clear();
        self.values.resize(program.vreg_count, Value::default());
        for (index, block) in (0..).zip(&program.blocks) {
            let mut note = |vreg: VReg, uses: u32| {
                let value = &mut self.values[vreg.vreg()];
                value.home = if uses == 0 || value.home == index { index } else { MANY_BLOCKS };
                value.uses += uses;
            };
            program.params(block).iter().for_each(|&param| note(param, 0));
            for operand in program.operands_of(block) {
                let is_use = u32::from(operand.kind() == OperandKind::Use);
                let is_pinned = matches!(operand.constraint(), OperandConstraint::FixedReg(_));
                note(operand.vreg(), is_use << u32::from(is_pinned));
            }
            program.args(block).iter().for_each(|&arg| note(arg, 2));
        }
        self.next = [0, self.values.iter().filter(|it| it.home == MANY_BLOCKS).count() as u32];
    }

    #[inline]
    fn name(&mut self, vreg: VReg) {
        let value = &mut self.values[vreg.vreg()];
        let next = &mut self.next[usize::from(value.home != MANY_BLOCKS)];
        (value.home, *next) = (*next, *next + 1);
    }

    #[inline]
    fn is_brief(&self, vreg: VReg) -> bool {
        let value = self.values[vreg.vreg()];
        value.uses == 1 && value.home != MANY_BLOCKS && vreg.class() == RegClass::Int
    }

    #[inline]
    fn renamed(&self, operand: Operand) -> Operand {
        renamed(operand, self.values[operand.vreg().vreg()].home)
    }

    /// Adds operands to the latest group, but for the one at `skipped`. They end with those of the
    /// instruction `last`.
    #[inline]
    fn copy(
        &mut self,
        out: &mut Writer,
        operands: Range<usize>,
        skipped: usize,
        last: usize,
    ) -> Option<Maker> {
        let (mut maker, mut defs) = (None, 0);
        for operand in operands.filter(|&at| at != skipped) {
            let (operand, def) = (out.operands[operand], out.latest.end);
            if operand.kind() == OperandKind::Def {
                let temporary = operand.vreg();
                maker = self.is_brief(temporary).then_some(Maker {
                    temporary,
                    def,
                    first_writer: last,
                });
                defs += 1;
                self.name(temporary);
            }
            out.operands[def] = self.renamed(operand);
            out.latest.end += 1;
        }
        maker.filter(|_| defs == 1)
    }

    /// Joins a group to the latest if it can, and then says what the two make.
    #[inline]
    fn fuse<T: Carrying>(
        &mut self,
        out: &mut Writer,
        maker: Maker,
        kind: GroupKind,
        insts: Range<usize>,
        operands: Range<usize>,
    ) -> Option<Option<Maker>> {
        let (earlier, later) = (&out.operands[out.latest.clone()], &out.operands[operands.clone()]);
        let read = later.iter().position(|operand| operand.vreg() == maker.temporary)?;
        if !matches!(kind, GroupKind::Plain | GroupKind::Branch)
            || earlier.len() + later.len() > MAX_OPERANDS + 2
            || insts.start - maker.first_writer == MAX_WRITERS
            || !out.insts[maker.first_writer..insts.end].iter().all(is_simple::<T>)
            || written::<T>(&out.insts[maker.first_writer]).is_none()
            || !self.go_together(earlier, later)
        {
            return None;
        }
        let mut defs = later.iter().enumerate().filter(|(_, it)| it.kind() == OperandKind::Def);
        let (def, more) = (defs.next().map(|(nth, &def)| (nth, def)), defs.next());
        let takes_result = |def: &Operand| match def.constraint() {
            OperandConstraint::Reuse(tied) => tied == read,
            // Otherwise the result might do better to share with another operand.
            _ => def.class() == RegClass::Int && (later.len() == 2 || self.is_brief(def.vreg())),
        };
        match def {
            _ if more.is_some() => None,
            Some(def) if insts.len() == 1 && kind == GroupKind::Plain && takes_result(&def.1) => {
                Some(self.through_result::<T>(out, maker, insts.start, operands, read, def))
            }
            Some((_, def)) if def.constraint() == OperandConstraint::Reuse(read) => None,
            _ if out.operands[maker.def].constraint() != OperandConstraint::Reg => None,
            _ => Some(self.through_carrier::<T>(out, maker, insts, operands, read, T::CARRIER?)),
        }
    }

    /// Whether no operand names its register, and any value that both groups read is just wanted in
    /// some register, with no result tied to it.
    #[inline]
    fn go_together(&self, earlier: &[Operand], later: &[Operand]) -> bool {
        let mut are_plain = true;
        for operand in earlier.iter().chain(later) {
            match operand.constraint() {
                OperandConstraint::Reg => {}
                OperandConstraint::Any | OperandConstraint::Reuse(_) => are_plain = false,
                _ => return false,
            }
        }
        // The temporary is the one operand that the earlier defines and the later reads.
        let is_read = |it: &Operand| it.kind() == OperandKind::Use;
        are_plain
            || later.iter().filter(|it| is_read(it)).all(|&operand| {
                let vreg = self.renamed(operand).vreg();
                earlier.iter().all(|other| !is_read(other) || other.vreg() != vreg)
            })
    }

    /// The maker's definition becomes that of the result, which the later's other operands outlast.
    fn through_result<T: Carrying>(
        &mut self,
        out: &mut Writer,
        maker: Maker,
        inst: usize,
        operands: Range<usize>,
        read: usize,
        (defined, def): (usize, Operand),
    ) -> Option<Maker> {
        let is_brief = self.is_brief(def.vreg());
        self.next[1] -= 1;
        self.name(def.vreg());
        out.operands[maker.def] =
            renamed(out.operands[maker.def], self.values[def.vreg().vreg()].home);
        replace::<T>(&mut out.insts[inst..=inst], |nth| nth == read || nth == defined, Reg::RESULT);
        for (_, at) in operands.enumerate().filter(|&(nth, _)| nth != read && nth != defined) {
            let operand = self.renamed(out.operands[at]);
            out.operands[out.latest.end] = read_at(operand, OperandPos::Late);
            out.latest.end += 1;
        }
        is_brief.then_some(Maker { temporary: def.vreg(), ..maker })
    }

    /// The maker's definition goes, and all that wrote or read it name the carrier.
    fn through_carrier<T: Carrying>(
        &mut self,
        out: &mut Writer,
        maker: Maker,
        insts: Range<usize>,
        operands: Range<usize>,
        read: usize,
        carrier: i32,
    ) -> Option<Maker> {
        self.next[1] -= 1;
        let first = &mut out.insts[maker.first_writer];
        written::<T>(first).into_iter().for_each(|arg| first.inst.args[arg] = carrier);
        for Lowered { inst, .. } in &mut out.insts[maker.first_writer + 1..insts.start] {
            bits(inst.results(&T::ROWS[usize::from(inst.op)]))
                .for_each(|arg| inst.args[arg] = carrier);
        }
        replace::<T>(&mut out.insts[insts.clone()], |nth| nth == read, Reg(carrier));
        out.latest.end -= 1;
        for at in maker.def..out.latest.end {
            out.operands[at] = read_at(out.operands[at + 1], OperandPos::Early);
        }
        let (before, start) = (out.latest.len(), out.latest.end);
        let made = self.copy(out, operands.clone(), operands.start + read, insts.end - 1);
        for def in &mut out.operands[start..out.latest.end] {
            if let OperandConstraint::Reuse(tied) = def.constraint() {
                let tied = OperandConstraint::Reuse(before + tied - usize::from(tied > read));
                *def = Operand::new(def.vreg(), tied, def.kind(), def.pos());
            }
        }
        made
    }
}

/// Whether an instruction reads its registers before it writes one, and needs no carrier itself.
#[inline]
fn is_simple<T: Carrying>(Lowered { inst, .. }: &Lowered) -> bool {
    let row = &T::ROWS[usize::from(inst.op)];
    match inst.op {
        _ if row.bytes > 0 => row.early | row.floats | row.vectors == 0,
        op::LOAD | op::LOAD_FLOAT | op::STORE | op::STORE_FLOAT => true,
        op::CONSTANT | op::SYMBOL_ADDRESS | op::ADD_OFFSET => true,
        op => T::SIMPLE_EXPANSIONS.contains(&op),
    }
}

/// The argument that is a virtual register which an instruction defines.
#[inline]
fn written<T: Carrying>(Lowered { inst, .. }: &Lowered) -> Option<usize> {
    bits(T::ROWS[usize::from(inst.op)].defs).find(|&arg| Reg(inst.args[arg]).index().is_some())
}

#[inline]
fn read_at(operand: Operand, pos: OperandPos) -> Operand {
    Operand::new(operand.vreg(), operand.constraint(), OperandKind::Use, pos)
}

/// Puts `reg` for the arguments that are the `chosen` among a group's operands.
#[inline]
fn replace<T: Carrying>(insts: &mut [Lowered], chosen: impl Fn(usize) -> bool, reg: Reg) {
    let mut nth = 0;
    for Lowered { inst, .. } in insts {
        for arg in bits(inst.operands(&T::ROWS[usize::from(inst.op)])) {
            inst.args[arg] = if chosen(nth) { reg.0 } else { inst.args[arg] };
            nth += 1;
        }
    }
}
