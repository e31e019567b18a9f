//! Lowers the intrinsics that are one instruction, as `meta/gen_recipes.rs` has derived.

use crate::ir::{Function, Value};
use crate::machine::table::Args;
use crate::machine::tuples::Ballot;
use crate::machine::{Backend, Inst, Lower, Reg, op};
use regalloc2::RegClass;
use smallvec::SmallVec;

pub(crate) struct Recipe {
    /// The rows that can do it, among which the target's rules choose.
    pub forms: &'static [Form],
    /// Which of its values select slices and memory, for the rules to take apart.
    pub slice: Option<usize>,
    pub address: Option<usize>,
    /// Log2 of the bytes of its lanes.
    pub size: u8,
}

pub(crate) struct Form {
    pub op: u16,
    pub sources: &'static [Source],
    /// The bits that its step may have.
    pub steps: u8,
}

/// Where an argument of the row comes from.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    Number(i32),
    /// How many steps a literal is above its least.
    Literal {
        nth: u8,
        least: i32,
        step: i32,
    },
    Value(u8),
    Result,
    /// The first of registers that are `stride` apart. They hold `count` values from the `first`,
    /// and then, if it `defines`, the results.
    Tuple {
        first: u8,
        count: u8,
        defines: bool,
        stride: u8,
    },
    Slice,
    Step,
    Base,
    Displacement,
}

/// What the target's rules have made of a slice and an address.
pub(crate) struct Given {
    pub slice: Reg,
    pub step: i32,
    pub base: Reg,
    pub displacement: i32,
}

impl Recipe {
    /// The positions among its values of each tuple that it reads.
    pub fn tuples(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        self.forms[0].sources.iter().filter_map(|source| match *source {
            Source::Tuple { first, count: count @ 2.., .. } => {
                Some(first.into()..usize::from(first + count))
            }
            _ => None,
        })
    }
}

impl<T: Backend> Lower<'_, T> {
    /// Emits the intrinsic `inst` in one of its forms, and defines its results.
    pub fn follow(&mut self, inst: Value, form: &Form, given: Given) {
        let node = *self.func.node(inst);
        let values = SmallVec::<[Value; 12]>::from_slice(self.func.listed(&node));
        // Asking for a register may emit a constant, which must not come between the members.
        let (mut args, mut members) = (Args::default(), SmallVec::<[Inst; 12]>::new());
        for (arg, &source) in (0..).zip(form.sources) {
            args[arg as usize] = match source {
                Source::Number(number) => number,
                Source::Literal { nth, least, step } => {
                    let literal = self.func.literals(&node).nth(nth.into()).unwrap_or(0);
                    (literal as i32 - least) / step
                }
                Source::Value(nth) => self.reg(values[usize::from(nth)]).0,
                Source::Result => self.result(inst).0,
                Source::Tuple { first, count, defines, stride } => {
                    let offsets = || (0..).step_by(stride.into());
                    let read = &values[first.into()..][..count.into()];
                    for (&value, offset) in read.iter().zip(offsets()) {
                        members.push(self.member_inst(value, false, arg, offset));
                    }
                    let written = self.func.results(inst).filter(|_| defines);
                    for (value, offset) in written.zip(offsets()) {
                        members.push(self.member_inst(value, true, arg, offset));
                    }
                    0
                }
                Source::Slice => {
                    members.push(op::member(given.slice.0, arg, 0));
                    0
                }
                Source::Step => given.step,
                Source::Base => given.base.0,
                Source::Displacement => given.displacement,
            };
        }
        self.program.frame.every_register |= !members.is_empty();
        members.into_iter().for_each(|member| self.push(member));
        self.push(Inst { op: form.op, args });
    }

    fn result(&mut self, value: Value) -> Reg {
        let reg = self.temporary();
        self.define(value, reg);
        reg
    }

    fn member_inst(&mut self, value: Value, defines: bool, arg: i32, offset: i32) -> Inst {
        let reg = if defines { self.result(value) } else { self.reg(value) };
        let row = match (T::class_of(self.func.ty(value)), defines) {
            (RegClass::Float, false) => op::FLOAT_MEMBER,
            (RegClass::Float, true) => op::NEW_FLOAT_MEMBER,
            (_, false) => op::VECTOR_MEMBER,
            (_, true) => op::NEW_VECTOR_MEMBER,
        };
        Inst::new(row, [reg.0, arg, offset])
    }

    /// Lets the planner choose the integer register that is argument `arg` of the next instruction.
    pub fn planned(&mut self, arg: i64, reg: Reg) -> Reg {
        self.program.frame.every_register = true;
        self.push(op::member(reg.0, arg as i32, 0));
        Reg(0)
    }

    pub fn ballot(&mut self) -> (&Function, &mut Ballot) {
        (self.func, &mut self.state.ballot)
    }
}
