//! Writes the stores and loads. A stowed value's own virtual register stands for its slot.

use super::super::edit::Editor;
use super::super::flow::Flow;
use super::super::program::{Lowered, renamed};
use super::super::table::bits;
use super::super::{Backend, Program, op};
use super::choice::Piece;
use super::{Holding, Stowing, Value, loops_between};
use regalloc2::{Operand, OperandConstraint, OperandKind, OperandPos, VReg};
use smallvec::SmallVec;

/// The group that is about to be written.
#[derive(Clone, Copy)]
struct Place<'a> {
    flow: &'a Flow,
    block: usize,
    at: u32,
    barrier: u32,
    transfer: Lowered,
}

fn in_slot(vreg: VReg, kind: OperandKind) -> Operand {
    let pos = if kind == OperandKind::Def { OperandPos::Late } else { OperandPos::Early };
    Operand::new(vreg, OperandConstraint::Stack, kind, pos)
}

impl Stowing {
    pub(super) fn rewrite<T: Backend>(&mut self, program: &mut Program, flow: &Flow) {
        self.values.iter_mut().for_each(|value| value.latest = Holding::NEVER);
        let mut entries = std::mem::take(&mut self.choice.entries);
        entries.sort_by_key(|entry| entry.0);
        let (mut editor, mut chokes) = (program.edit(), std::mem::take(&mut self.chokes));
        let (mut barriers, mut rest) = (chokes.barriers(), &entries[..]);
        for block in 0..program.blocks.len() {
            barriers.enter(program, block);
            let due;
            (due, rest) =
                rest.split_at(rest.iter().take_while(|it| it.0 as usize == block).count());
            let has_work_at_end = !due.is_empty() || self.passes_stowed(program, block);
            for at in program.blocks[block].groups.range() {
                let barrier = barriers.pass(at);
                let (kind, insts, operands) = editor.group(at);
                let is_end = has_work_at_end && kind.branches();
                if !is_end && !operands.iter().any(|operand| self.is_stowed(operand.vreg())) {
                    continue;
                }
                let transfer = Lowered::of(op::transfer(), insts[0].origin);
                let place = Place { flow, block, at: at as u32, barrier, transfer };
                editor.copy_until(program, at);
                if is_end {
                    due.iter()
                        .for_each(|&(_, vreg, piece)| self.enter(program, place, vreg, piece));
                    self.pass_arguments(program, place);
                }
                self.rewrite_group::<T>(&mut editor, program, place);
            }
        }
        editor.finish(program);
        (self.chokes, self.choice.entries) = (chokes, entries);
    }

    fn rewrite_group<T: Backend>(
        &mut self,
        editor: &mut Editor,
        program: &mut Program,
        place: Place,
    ) {
        let (_, insts, operands) = editor.group(place.at as usize);
        let mut stores = SmallVec::<[(VReg, VReg); 4]>::new();
        let mut may_stay = !self.is_shared[place.at as usize];
        for (nth, operand) in operands.iter_mut().enumerate() {
            if !self.is_stowed(operand.vreg()) {
            } else if may_stay
                && (operand.kind(), operand.constraint())
                    == (OperandKind::Use, OperandConstraint::Reg)
                && can_read_slot::<T>(insts, nth)
                && self.held(place, operand.vreg()).is_none()
            {
                (*operand, may_stay) = (in_slot(operand.vreg(), OperandKind::Use), false);
            } else {
                let vreg = self.stand_in(program, place, *operand);
                if operand.kind() == OperandKind::Def {
                    stores.push((operand.vreg(), vreg));
                }
                *operand = renamed(*operand, vreg.vreg() as u32);
            }
        }
        for &(slot, vreg) in &stores {
            editor.copy_until(program, place.at as usize + 1);
            self.hold(place, slot, vreg, place.at + 1);
            store(program, place, slot, vreg);
        }
    }

    /// Whether a block's jump has a stowed argument or parameter.
    fn passes_stowed(&self, program: &Program, block: usize) -> bool {
        let args = program.args(&program.blocks[block]);
        let params = || program.params(&program.blocks[program.succs(block)[0].index()]);
        !args.is_empty() && args.iter().chain(params()).any(|&vreg| self.is_stowed(vreg))
    }

    #[inline]
    fn is_stowed(&self, vreg: VReg) -> bool {
        let piece = self.values[vreg.vreg()].piece;
        self.choice.pieces.get(piece as usize).is_some_and(|piece| piece.is_stowed)
    }

    fn hold(&mut self, place: Place, value: VReg, vreg: VReg, since: u32) {
        self.values[value.vreg()].latest = Holding { vreg, block: place.block as u32, since };
    }

    /// What an operand names instead of a stowed value.
    fn stand_in(&mut self, program: &mut Program, place: Place, operand: Operand) -> VReg {
        let vreg = operand.vreg();
        match (operand.kind(), operand.constraint()) {
            (OperandKind::Def, _) => program.new_vreg(vreg.class()),
            (_, OperandConstraint::Any) => self.held(place, vreg).unwrap_or(vreg),
            // One that goes straight into a named register is of no use to others.
            (_, OperandConstraint::FixedReg(_)) => {
                self.held(place, vreg).unwrap_or_else(|| load(program, place, vreg))
            }
            _ => self.fetch(program, place, vreg),
        }
    }

    /// A register that has a stowed value already.
    fn held(&self, place: Place, vreg: VReg) -> Option<VReg> {
        let Value { block, has_pieces, latest, .. } = self.values[vreg.vreg()];
        let in_loop = |within| {
            let piece = self.loop_pieces.get(&(vreg.vreg() as u32, within))?;
            self.choice.pieces[*piece as usize].vreg
        };
        let kept =
            has_pieces.then(|| loops_between(place.flow, block, place.block).find_map(in_loop));
        kept.flatten()
            .or(latest.reaches(place.flow, place.block, place.barrier).then_some(latest.vreg))
    }

    fn fetch(&mut self, program: &mut Program, place: Place, vreg: VReg) -> VReg {
        self.held(place, vreg).unwrap_or_else(|| {
            let loaded = load(program, place, vreg);
            self.hold(place, vreg, loaded, place.at);
            loaded
        })
    }

    /// Loads a stowed value for the loop that follows, if it has a register there.
    fn enter(&mut self, program: &mut Program, place: Place, vreg: VReg, piece: u32) {
        let Piece { is_stowed, .. } = self.choice.pieces[piece as usize];
        if !is_stowed && self.is_stowed(vreg) {
            self.choice.pieces[piece as usize].vreg = Some(self.fetch(program, place, vreg));
        }
    }

    /// Puts each argument of the block's jump in a slot or a register, as its parameter is.
    fn pass_arguments(&mut self, program: &mut Program, place: Place) {
        let args = program.blocks[place.block].args;
        let params = program.blocks[program.succs(place.block)[0].index()].params;
        for (at, param) in args.range().zip(params.range()) {
            let (arg, param) = (program.vreg_pool[at], program.vreg_pool[param]);
            program.vreg_pool[at] = match (self.is_stowed(arg), self.is_stowed(param)) {
                (true, false) => self.fetch(program, place, arg),
                (false, true) => {
                    let slot = program.new_vreg(arg.class());
                    store(program, place, slot, arg);
                    slot
                }
                // Ion gives the two one slot, if it can.
                (true, true) | (false, false) => arg,
            };
        }
    }
}

fn store(program: &mut Program, place: Place, slot: VReg, vreg: VReg) {
    program.append(place.transfer, [in_slot(slot, OperandKind::Def), Operand::reg_use(vreg)]);
}

fn load(program: &mut Program, place: Place, vreg: VReg) -> VReg {
    let loaded = program.new_vreg(vreg.class());
    let operands = [Operand::reg_def(loaded), in_slot(vreg, OperandKind::Use)];
    program.append(place.transfer, operands);
    loaded
}

/// Whether a group's `nth` operand may be in a slot. Its instructions' registers come first.
fn can_read_slot<T: Backend>(insts: &[Lowered], nth: usize) -> bool {
    let mut registers = insts.iter().flat_map(|Lowered { inst, .. }| {
        bits(inst.operands(&T::ROWS[usize::from(inst.op)])).map(move |arg| (inst, arg))
    });
    registers.nth(nth).is_some_and(|(inst, arg)| T::can_read_slot(inst, arg))
}
