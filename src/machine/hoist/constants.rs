//! Finds the constants that a program builds, and which of them are near each other.

use super::super::program::Lowered;
use super::super::table::Row;
use super::super::{Inst, Reg, op};
use super::{Build, Hoister, Hoisting, Source};
use regalloc2::{RegClass, VReg};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub(super) struct Constant {
    /// The first instruction that builds it.
    pub lowered: Lowered,
    /// Constants of one kind differ as their values do, unless they are floats.
    kind: Kind,
    pub value: i64,
    /// The register that it is an offset from, if it is constant only while that is.
    pub from: Option<VReg>,
    pub class: RegClass,
    pub cost: i64,
    /// The constant that it and all its neighbours are one addition from. That may be itself.
    pub base: usize,
}

/// The instruction's row, and whichever of its arguments are not the value.
type Kind = (u16, i32, i32);

impl Constant {
    /// The address of a table, which is equal or near to no other constant.
    pub fn table(lowered: Lowered, index: usize) -> Self {
        let kind = (op::CONSTANT_TABLE, 0, 0);
        Self { lowered, kind, value: 0, from: None, class: RegClass::Int, cost: 1, base: index }
    }

    fn has_neighbours(&self) -> bool {
        self.cost > 1 && self.class == RegClass::Int
    }
}

impl Hoister<'_> {
    /// Lists the builds and their constants.
    pub(super) fn find_constants(&mut self, rows: &[Row], cost: impl Fn(&Inst) -> usize) {
        let (Hoisting { builds, constants, order, .. }, program) =
            (&mut *self.state, &*self.program);
        builds.clear();
        constants.clear();
        let (mut symbols, mut known) = (FxHashMap::default(), FxHashMap::default());
        for (block, data) in program.blocks.iter().enumerate() {
            for at in data.groups.range() {
                let &[lowered @ Lowered { inst, .. }] = program.group_insts(at) else { continue };
                let [_, a, b, c, d, ..] = inst.args;
                let operand = |nth: usize| {
                    program.operands[program.groups[at].first_operand as usize + nth].vreg()
                };
                let from =
                    (inst.op == op::ADD_OFFSET && Reg(a).index().is_some()).then(|| operand(1));
                let (kind, value) = match inst.op {
                    op::CONSTANT => ((inst.op, 0, 0), op::join(a, b)),
                    op::FLOAT_CONSTANT => ((inst.op, a, 0), op::join(b, c)),
                    op::ADD_OFFSET if Reg(a) == Reg::SLOTS => ((inst.op, 0, 0), b.into()),
                    op::ADD_OFFSET if let Some(from) = from => {
                        ((inst.op, 1, from.vreg() as i32), b.into())
                    }
                    op::SYMBOL_ADDRESS => {
                        let first = *symbols.entry(&program.symbols[b as usize]).or_insert(b);
                        ((inst.op, a, first), c.into())
                    }
                    op if rows[usize::from(op)].constant => ((op, a, b), op::join(c, d)),
                    _ => continue,
                };
                let vreg = operand(0);
                let constant = *known.entry((kind, value)).or_insert_with(|| {
                    let cost = cost(&inst) as i64;
                    let (class, base) = (vreg.class(), constants.len());
                    constants.push(Constant { lowered, kind, value, from, class, cost, base });
                    base
                });
                let (source, copied, joins) = (Source::Sequence, false, false);
                builds.push(Build { constant, source, vreg, block, at, until: at, copied, joins });
            }
        }
        order.clear();
        order.extend((0..constants.len()).filter(|&index| constants[index].has_neighbours()));
        order.sort_unstable_by_key(|&index| (constants[index].kind, constants[index].value));
        self.choose_bases();
    }

    /// Going up, takes as a base the greatest constant that still reaches the least without one.
    fn choose_bases(&mut self) {
        let Hoisting { constants, order, .. } = &mut *self.state;
        let mut rest = &order[..];
        while let Some(&least) = rest.first() {
            let reaches = |base: usize, other: usize| {
                let (base, other) = (&constants[base], &constants[other]);
                let distance = other.value.checked_sub(base.value);
                base.kind == other.kind && distance.is_some_and(|d| self.additions.contains(&d))
            };
            let base = rest[rest.iter().take_while(|&&base| reaches(base, least)).count() - 1];
            let count = rest.iter().take_while(|&&other| reaches(base, other)).count();
            rest[..count].iter().for_each(|&index| constants[index].base = base);
            rest = &rest[count..];
        }
    }

    /// Whether any two builds are of equal or near constants.
    pub(super) fn has_relatives(&self) -> bool {
        let Hoisting { builds, constants, .. } = &*self.state;
        builds.len() > constants.len() || constants.iter().enumerate().any(|(n, c)| c.base != n)
    }
}
