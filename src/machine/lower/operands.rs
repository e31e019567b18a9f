//! Turns the lowered instructions into what regalloc2 reads: groups, operands and dense numbers.

use super::{ALIAS, Lowering, UNNAMED};
use crate::OptLevel;
use crate::ir::List;
use crate::machine::program::{Group, GroupKind, Lowered, Program, Reg};
use crate::machine::table::{Constraint, Row, bits};
use crate::machine::{Backend, Inst, op};
use regalloc2::{Operand, OperandConstraint, OperandKind, OperandPos, PReg, RegClass, VReg};

impl Lowering {
    /// Groups the instructions and lists their operands, as the table describes them.
    pub(super) fn collect_operands<T: Backend>(&mut self, program: &mut Program, level: OptLevel) {
        let Program { insts, groups, operands, blocks, vreg_pool, vreg_count, .. } = program;
        let mut group = Group { first_inst: 0, first_operand: 0, kind: GroupKind::Plain };
        let (mut blocks, mut block_start) = (blocks.iter_mut(), 0);
        for (index, Lowered { inst, trap, reload, side_exit, .. }) in insts.iter().enumerate() {
            let row = &T::ROWS[usize::from(inst.op)];
            for arg in bits(inst.operands(row)) {
                let (bit, reg) = (1 << arg, Reg(inst.args[arg]).index().unwrap_or_default());
                let class = match (row.floats | row.vectors) & bit {
                    0 => RegClass::Int,
                    _ if row.vectors & bit == 0 => RegClass::Float,
                    _ => RegClass::Vector,
                };
                let kind = if row.defs & bit != 0 { OperandKind::Def } else { OperandKind::Use };
                let pos = if row.defs & !row.early & bit != 0 {
                    OperandPos::Late
                } else {
                    OperandPos::Early
                };
                let anywhere = reload.is_some() & (kind == OperandKind::Use);
                operands.push(Operand::new(
                    self.rename(reg, class, vreg_count),
                    if anywhere { OperandConstraint::Any } else { OperandConstraint::Reg },
                    kind,
                    pos,
                ));
            }
            if !row.constraints.is_empty() {
                constrain(row, inst, &mut operands[group.first_operand as usize..], level);
            }
            if inst.op <= op::STACK_MAP {
                for listed in inst.args[0] as usize..(inst.args[0] + inst.args[1]) as usize {
                    let old = self.listed[listed];
                    let vreg = self.rename(old.vreg().vreg(), old.class(), vreg_count);
                    operands.push(Operand::new(vreg, old.constraint(), old.kind(), old.pos()));
                }
            }
            // A constant made straight in an argument register belongs with its call.
            if row.sets_flags
                || side_exit.is_some()
                || (inst.op == op::CONSTANT && Reg(inst.args[0]).index().is_none())
            {
                continue;
            }
            group.kind = match inst.op {
                op::CALL | op::SITE_CALL => GroupKind::Call,
                op::TRY_CALL => GroupKind::TryCall,
                op::LEAVE | op::TAIL_CALL | op::TRAP => GroupKind::Exit,
                op::JUMP | op::SWITCH => GroupKind::Branch,
                _ if row.label.is_some() && *trap == 0 => GroupKind::Branch,
                op => T::group_kind(op),
            };
            groups.push(group);
            if (group.kind == GroupKind::Exit || group.kind.branches())
                && let Some(block) = blocks.next()
            {
                block.groups =
                    List::since(std::mem::replace(&mut block_start, groups.len()), groups);
            }
            (group.first_inst, group.first_operand) = (index as u32 + 1, operands.len() as u32);
        }
        groups.push(group);
        for vreg in vreg_pool {
            *vreg = self.rename(vreg.vreg(), vreg.class(), vreg_count);
        }
    }

    /// The register that the allocator will know the virtual register `index` by. Numbers are
    /// handed out here, so that they are dense.
    #[inline]
    fn rename(&mut self, first: usize, class: RegClass, count: &mut usize) -> VReg {
        let mut index = first;
        while self.names[index] != UNNAMED && self.names[index] & ALIAS != 0 {
            index = (self.names[index] & !ALIAS) as usize;
        }
        if self.names[index] == UNNAMED {
            self.names[index] = *count as u32;
            *count += 1;
        }
        let mut alias = first;
        while alias != index {
            let name = self.names[index];
            alias = (std::mem::replace(&mut self.names[alias], name) & !ALIAS) as usize;
        }
        VReg::new(self.names[index] as usize, class)
    }
}

/// Applies a row's constraints to the operands of `inst`, which are the last of its `group`.
fn constrain(row: &Row, inst: &Inst, group: &mut [Operand], level: OptLevel) {
    let operands = inst.operands(row);
    let mut pinned = 0;
    for &(arg, constraint) in row.constraints.iter().filter(|(arg, _)| operands >> arg & 1 != 0) {
        let (last, from_here) = (group.len() - 1, (operands >> arg).count_ones() as usize);
        let operand = &mut group[last + 1 - from_here];
        let fixed = |number| OperandConstraint::FixedReg(PReg::new(number, operand.class()));
        let late = matches!(constraint, Constraint::Throughout(_));
        let pos = if late { OperandPos::Late } else { operand.pos() };
        let constraint = match constraint {
            Constraint::Reuse => OperandConstraint::Reuse(last),
            Constraint::Only(number) | Constraint::Throughout(number) => fixed(number.into()),
            Constraint::Below(count) if level == OptLevel::Speed => {
                OperandConstraint::Limit(count.into())
            }
            // Fastalloc knows no limits.
            Constraint::Below(_) => {
                pinned += 1;
                fixed(pinned - 1)
            }
        };
        *operand = Operand::new(operand.vreg(), constraint, operand.kind(), pos);
    }
}
