//! Moves and shares constants, as `isle/folds/constants.isle` decides.
//!
//! Lowering builds a constant at each use that needs it in a register, and regalloc2 never builds
//! one again. This pass runs between the two. A *position* is the index of a group of the program.

mod constants;
mod loops;
mod misses;
mod pressure;
mod rewrite;
mod sharing;

use super::flow::{Flow, Loop};
use super::{Backend, Program};
use crate::ir::Function;
use crate::report::Report;
use crate::{Fold, Options, Target};
use constants::Constant;
use regalloc2::{RegClass, VReg};
use std::ops::RangeInclusive;

#[allow(unused, unreachable_patterns, irrefutable_let_patterns, clippy::all)]
mod rules {
    include!(concat!(env!("OUT_DIR"), "/constants_rules.rs"));
}

// What the rules name.
use {loops::Uses, sharing::Pair};
type C<'a> = Hoister<'a>;
const INTEGERS: RegClass = RegClass::Int;

/// One place where a register gets a constant.
#[derive(Clone, Copy)]
struct Build {
    constant: usize,
    source: Source,
    vreg: VReg,
    block: usize,
    /// The position that it goes before, and that of its last use.
    at: usize,
    until: usize,
    /// Whether its user only copies it to another register.
    copied: bool,
    /// Whether it was made for builds that were already there to share.
    joins: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    /// The target's own sequence.
    Sequence,
    /// Another build, plus any difference.
    Build(usize),
    /// A load at this offset from the table whose address another build has.
    Table(usize, i32),
}

/// The pass's memory, kept between functions.
#[derive(Default)]
pub(crate) struct Hoisting {
    constants: Vec<Constant>,
    /// First those that lowering made, in order.
    builds: Vec<Build>,
    /// One for each loop.
    budgets: Vec<loops::Budget>,
    liveness: pressure::Liveness,
    /// Indices of builds, in whatever order a step needs.
    order: Vec<usize>,
    /// Those of the loop in hand.
    uses: Vec<Uses>,
    names: Vec<u32>,
}

/// What the rules work on.
pub(crate) struct Hoister<'a> {
    state: &'a mut Hoisting,
    program: &'a mut Program,
    func: &'a Function,
    flow: &'a Flow,
    options: &'a Options,
    report: &'a mut Report,
    /// For each class, how many registers there are, and how many a call preserves.
    registers: [[i64; 2]; 3],
    additions: RangeInclusive<i64>,
    /// The constant that the rules are being asked about.
    subject: usize,
    changed: bool,
}

impl Hoisting {
    pub fn run<T: Backend>(
        &mut self,
        (func, flow, program): (&Function, &Flow, &mut Program),
        target: Target,
        options: &Options,
        report: &mut Report,
    ) {
        if !options.runs(Fold::Constants) {
            return;
        }
        let mut hoister = Hoister {
            state: self,
            func,
            flow,
            options,
            report,
            registers: program.register_counts::<T>(options).map(|counts| counts.map(i64::from)),
            program,
            additions: T::ADDITIONS,
            subject: 0,
            changed: false,
        };
        hoister.find_constants(T::ROWS, |inst| T::cost(target, options, inst));
        hoister.hoist();
    }
}

impl Hoister<'_> {
    fn hoist(&mut self) {
        let lowered = self.state.builds.len();
        if lowered == 0 || (self.flow.loops.is_empty() && !self.has_relatives()) {
            return;
        }
        let Hoisting { budgets, liveness, builds, .. } = &mut *self.state;
        budgets.clear();
        budgets.resize(self.flow.loops.len(), loops::Budget::default());
        liveness.compute(self.program, self.flow, budgets);
        for build in builds {
            (build.until, build.copied) = liveness.last_use(build.vreg);
        }
        self.leave_loops();
        self.share();
        if self.changed {
            self.rewrite(lowered);
        }
    }

    /// Adds a build of `constant` before the position `at`, which is in `block`.
    fn add_build(&mut self, constant: usize, block: usize, at: usize, until: usize) -> usize {
        let vreg = self.program.new_vreg(self.state.constants[constant].class);
        let (source, copied, joins) = (Source::Sequence, false, false);
        self.state.builds.push(Build { constant, source, vreg, block, at, until, copied, joins });
        self.state.builds.len() - 1
    }

    fn redirect(&mut self, build: usize, source: Source) {
        self.state.builds[build].source = source;
        self.report.count(Fold::Constants);
        self.changed = true;
    }

    /// The position of a block's last instruction.
    fn end_of(&self, block: usize) -> usize {
        self.program.blocks[block].groups.range().end - 1
    }

    #[inline]
    fn fired(&mut self, rule: usize) {
        if self.options.trace_rules {
            let origin = self.state.constants[self.subject].lowered.origin;
            self.report.fired(rule, self.func.positions[origin.index()].line);
        }
    }

    fn registers(&mut self, class: RegClass) -> i64 {
        self.registers[class as usize][0]
    }

    fn saved_registers(&mut self, class: RegClass) -> i64 {
        self.registers[class as usize][1]
    }

    fn fits_addition(&mut self, distance: i64) -> bool {
        self.additions.contains(&distance)
    }
}

/// One frequency for 100 of another.
fn percent(part: f32, whole: f32) -> i64 {
    (100.0 * part / whole).round().min(1e12) as i64
}
