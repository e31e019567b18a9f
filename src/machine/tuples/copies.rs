//! Rewrites the few shapes of operands that regalloc2 fails on, or moves in the wrong place.

use super::super::program::Lowered;
use super::super::{Program, op};
use regalloc2::{Operand, OperandConstraint, OperandKind, VReg};
use rustc_hash::FxHashMap;

fn member_count(insts: &[Lowered]) -> usize {
    insts.iter().take_while(|lowered| op::is_member(lowered.inst.op)).count()
}

fn renamed(operand: Operand, vreg: VReg) -> Operand {
    Operand::new(vreg, operand.constraint(), operand.kind(), operand.pos())
}

fn add_copy(program: &mut Program, beside: Lowered, from: VReg) -> VReg {
    let to = VReg::new(program.vreg_count, from.class());
    program.vreg_count += 1;
    let transfer = Lowered { inst: op::transfer(), trap: 0, ..beside };
    program.append(transfer, [Operand::reg_def(to), Operand::any_use(from)]);
    to
}

/// Fastalloc cannot have one value in several fixed registers, so each member gets its own.
pub(super) fn separate_repeats(program: &mut Program) {
    program.rewrite(|editor, program, at| {
        let (kind, insts, operands) = editor.group(at);
        for nth in 0..member_count(insts) {
            let member = operands[nth];
            if operands[nth + 1..].iter().any(|later| later.vreg() == member.vreg()) {
                operands[nth] = renamed(member, add_copy(program, insts[0], member.vreg()));
            }
        }
        program.append_all(kind, insts, operands);
    });
}

/// Two tuples of an instruction may share registers. Ion panics if it must split a value that is
/// named twice in one of them, so only one such member is kept.
pub(super) fn drop_twins(program: &mut Program) {
    program.rewrite(|editor, program, at| {
        let (kind, insts, operands) = editor.group(at);
        let members = member_count(insts);
        let is_kept = |nth: usize| nth >= members || !operands[..nth].contains(&operands[nth]);
        let insts: Vec<_> =
            (0..insts.len()).filter(|&nth| is_kept(nth)).map(|nth| insts[nth]).collect();
        let kept: Vec<_> =
            (0..operands.len()).filter(|&nth| is_kept(nth)).map(|nth| operands[nth]).collect();
        program.append_all(kind, &insts, &kept);
    });
}

/// A parameter or a call's result may arrive in a register other than its home. Ion would move it
/// there before each use, even in a loop, so it is copied as soon as it arrives.
pub(super) fn bring_home(program: &mut Program, homes: &[Option<u32>]) {
    let mut copies = FxHashMap::default();
    program.rewrite(|editor, program, at| {
        let (kind, insts, operands) = editor.group(at);
        let (members, others) = operands.split_at_mut(member_count(insts));
        for member in members {
            *member = copies.get(&member.vreg()).map_or(*member, |&copy| renamed(*member, copy));
        }
        let is_astray = |operand: &&Operand| match (operand.constraint(), operand.kind()) {
            (OperandConstraint::FixedReg(reg), OperandKind::Def) => {
                homes[operand.vreg().vreg()].is_some_and(|home| home as usize != reg.hw_enc())
            }
            _ => false,
        };
        let astray: Vec<_> =
            others.iter().filter(is_astray).map(|operand| operand.vreg()).collect();
        program.append_all(kind, insts, operands);
        for vreg in astray {
            copies.insert(vreg, add_copy(program, insts[0], vreg));
        }
    });
}
