//! Runs regalloc2.

use super::{Backend, Program, register_set};
use crate::{Error, OptLevel, Options, Result};
use regalloc2::checker::Checker;
use regalloc2::{Algorithm, MachineEnv, Output, PReg, PRegSet, RegClass, RegallocOptions};

pub(crate) struct Allocator {
    context: regalloc2::Ctx,
    /// Without and with a frame pointer.
    environments: [MachineEnv; 2],
    call_clobbers: PRegSet,
}

// SAFETY: `regalloc2::Ctx` is not `Send` only because its collections share a bump arena through
// an `Rc`. Every clone of that `Rc` lives inside the `Ctx`: none is in its `Output`, which is all
// that we lend out. So they all move between threads together.
unsafe impl Send for Allocator {}
// SAFETY: nothing can be done with a shared reference to an `Allocator`.
unsafe impl Sync for Allocator {}

impl Allocator {
    pub fn new<T: Backend>() -> Self {
        let by_class =
            |[ints, floats]: [u32; 2]| [[ints, 0], [0, floats], [0, 0]].map(register_set);
        let environments = [false, true].map(|frame_pointer| {
            let mut callee_saved = by_class(T::REGISTERS.callee_saved);
            if frame_pointer {
                callee_saved[0].remove(PReg::new(T::REGISTERS.fp as usize, RegClass::Int));
            }
            MachineEnv {
                preferred_regs_by_class: by_class(T::REGISTERS.caller_saved),
                non_preferred_regs_by_class: callee_saved,
                scratch_by_class: [None; 3],
                fixed_stack_slots: Vec::new(),
            }
        });
        let call_clobbers = register_set(T::REGISTERS.caller_saved);
        Self { context: regalloc2::Ctx::default(), environments, call_clobbers }
    }

    pub fn run(&mut self, program: &mut Program, options: &Options) -> Result<&Output> {
        program.call_clobbers = self.call_clobbers;
        program.frame.frame_pointer |= options.frame_pointers;
        let environment = &self.environments[usize::from(program.frame.frame_pointer)];
        let algorithm = match options.opt_level {
            OptLevel::Quick => Algorithm::Fastalloc,
            OptLevel::Speed => Algorithm::Ion,
        };
        let settings = RegallocOptions {
            verbose_log: false,
            validate_ssa: options.check_allocation,
            algorithm,
        };
        let output = regalloc2::run_with_ctx(program, environment, &settings, &mut self.context)
            .map_err(|error| Error::internal(format!("register allocation failed: {error}")))?;
        if options.check_allocation {
            let mut checker = Checker::new(program, environment);
            checker.prepare(output);
            checker.run().map_err(|errors| {
                Error::internal(format!("the allocation is wrong: {errors:?}"))
            })?;
        }
        Ok(output)
    }
}
