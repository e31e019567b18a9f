//! Runs regalloc2, and shapes the program to suit it.

mod fuse;
mod straight;
mod unpin;
mod webs;

pub(crate) use fuse::{Carrying, Fusing};

use super::program::Group;
use super::{Backend, Program, register_set};
use crate::regalloc::{self, Regalloc};
use crate::{OptLevel, Options, Result};
use regalloc2::{Algorithm, MachineEnv, Output, PReg, PRegSet, RegClass};
use unpin::Unpinning;

pub(crate) struct Allocator {
    regalloc: Regalloc,
    unpinning: Unpinning,
    stretches: straight::Stretches,
    /// With every register, with all but the frame pointer, and with only the caller-saved ones.
    /// The second three are for a function that keeps scalable registers.
    environments: [[MachineEnv; 3]; 2],
}

impl Allocator {
    pub fn new<T: Backend>() -> Self {
        let by_class = |[a, b, c]: [u32; 3]| [[a, 0, 0], [0, b, 0], [0, 0, c]].map(register_set);
        let environments = [[0; 3], T::CONVENTION.scalable_kept].map(|kept| {
            let free = [0, 1, 2].map(|class| T::REGISTERS.caller_saved[class] & !kept[class]);
            let all @ [ints, floats, vectors] =
                [0, 1, 2].map(|class| T::REGISTERS.callee_saved[class] | kept[class]);
            // The few predicates that are free may not be enough for one instruction.
            let offered = [all, [ints & !(1 << T::REGISTERS.fp), floats, vectors], [0, 0, kept[2]]];
            offered.map(|callee_saved| MachineEnv {
                preferred_regs_by_class: by_class(free),
                non_preferred_regs_by_class: by_class(callee_saved),
                scratch_by_class: [None; 3],
                fixed_stack_slots: Vec::new(),
            })
        });
        Self {
            regalloc: Regalloc::default(),
            unpinning: Unpinning::default(),
            stretches: Default::default(),
            environments,
        }
    }

    pub fn run<T: Backend>(&mut self, program: &mut Program, options: &Options) -> Result<&Output> {
        program.call_clobbers = call_clobbers::<T>(program);
        program.support_clobbers = register_set([T::SUPPORT_CLOBBERS, 0, 0]);
        // Fastalloc takes registers in turn, so a leaf would save some that it has no need of.
        let sparing = options.opt_level == OptLevel::Quick
            && !program.frame.calls
            && !program.frame.every_register;
        let without_fp = program.frame.frame_pointer || program.frame.spares_frame_pointer;
        let environment = &self.environments[usize::from(program.keeps_scalable())]
            [if sparing { 2 } else { without_fp.into() }];
        let pinned = options.pinned_register.then_some(T::REGISTERS.pinned);
        let adjusted = reserving(environment, program.frame.reserved, pinned);
        let environment = adjusted.as_ref().unwrap_or(environment);
        let kept = environment.non_preferred_regs_by_class.into_iter();
        program.throw_clobbers = kept.fold(program.call_clobbers, |all, class| all | class);
        if options.opt_level == OptLevel::Speed {
            self.unpinning.run(program);
        }
        if options.opt_level == OptLevel::Speed || is_wide(program) {
            return self.regalloc.run(program, environment, Algorithm::Ion, options);
        }
        let view = self.stretches.view(program);
        let output =
            self.regalloc.run_unchecked(&view, environment, Algorithm::Fastalloc, false)?;
        straight::move_past_branches(program, &mut output.edits);
        regalloc::check(program, environment, output, options)
    }
}

/// At every instruction, Fastalloc clears a word for each operand of the widest. With enough of both,
/// Ion is quicker.
fn is_wide(program: &Program) -> bool {
    const WIDE: u32 = 4096;
    let is_wide = |[a, b]: &[Group; 2]| b.first_operand - a.first_operand > WIDE;
    program.groups.len() > WIDE as usize && program.groups.array_windows().any(is_wide)
}

/// The environment with some registers as a last resort and without the `pinned` one, if that
/// makes a difference.
fn reserving(
    environment: &MachineEnv,
    reserved: [u32; 3],
    pinned: Option<i32>,
) -> Option<MachineEnv> {
    let mut environment = (reserved != [0; 3] || pinned.is_some()).then(|| environment.clone())?;
    for reg in register_set(reserved) {
        environment.preferred_regs_by_class[reg.class() as usize].remove(reg);
        environment.non_preferred_regs_by_class[reg.class() as usize].add(reg);
    }
    if let Some(pinned) = pinned {
        environment.non_preferred_regs_by_class[0]
            .remove(PReg::new(pinned as usize, RegClass::Int));
    }
    Some(environment)
}

fn call_clobbers<T: Backend>(program: &Program) -> PRegSet {
    // Ion records every clobber of every call, which is wasted on a class that holds nothing.
    let used = program.operands.iter().fold(1, |used, operand| used | 1 << operand.class() as u8);
    let spared = program.frame.calls && program.callees_keep_scalable();
    register_set([0, 1, 2].map(|class| {
        let kept = if spared { T::CONVENTION.scalable_kept[class] } else { 0 };
        // A callee keeps only eight bytes of a register.
        let partly =
            if program.frame.widest[class] > 8 { T::REGISTERS.callee_saved[class] } else { 0 };
        if used >> class & 1 != 0 { (T::REGISTERS.caller_saved[class] | partly) & !kept } else { 0 }
    }))
}
