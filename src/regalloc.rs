//! regalloc2, with its memory kept between runs and its checker on request.

use crate::{Error, Options, Result, limits};
use regalloc2::checker::Checker;
use regalloc2::{
    Algorithm, Block, Function, Inst, MachineEnv, OperandKind, Output, RegClass, RegallocOptions,
};

#[derive(Default)]
pub(crate) struct Regalloc(regalloc2::Ctx);

// SAFETY: `regalloc2::Ctx` is not `Send` only because its collections share a bump arena through
// an `Rc`. Every clone of that `Rc` lives inside the `Ctx`: none is in its `Output`, which is all
// that we lend out. So they all move between threads together.
unsafe impl Send for Regalloc {}
// SAFETY: a shared reference gives only that `Output`, which is plain data.
unsafe impl Sync for Regalloc {}

impl Regalloc {
    /// Allocates, and checks that if the options ask.
    pub fn run(
        &mut self,
        program: &impl Function,
        environment: &MachineEnv,
        algorithm: Algorithm,
        options: &Options,
    ) -> Result<&Output> {
        let output =
            self.run_unchecked(program, environment, algorithm, options.check_allocation)?;
        check(program, environment, output, options)
    }

    pub fn run_unchecked(
        &mut self,
        program: &impl Function,
        environment: &MachineEnv,
        algorithm: Algorithm,
        validate_ssa: bool,
    ) -> Result<&mut Output> {
        check_size(program)?;
        let settings = RegallocOptions { verbose_log: false, validate_ssa, algorithm };
        regalloc2::run_with_ctx(program, environment, &settings, &mut self.0)
            .map_err(|error| Error::internal(format!("register allocation failed: {error}")))?;
        Ok(&mut self.0.output)
    }

    /// What the latest run gave.
    #[cfg(feature = "amdgpu")]
    pub fn output(&self) -> &Output {
        &self.0.output
    }
}

/// Runs the checker, if the options ask.
pub(crate) fn check<'a>(
    program: &impl Function,
    environment: &MachineEnv,
    output: &'a Output,
    options: &Options,
) -> Result<&'a Output> {
    if options.check_allocation {
        let mut checker = Checker::new(program, environment);
        checker.prepare(output);
        checker
            .run()
            .map_err(|errors| Error::internal(format!("the allocation is wrong: {errors:?}")))?;
    }
    Ok(output)
}

/// Refuses a program whose spill slots regalloc2 might be unable to number.
fn check_size(program: &impl Function) -> Result<()> {
    let words =
        [RegClass::Int, RegClass::Float, RegClass::Vector].map(|it| program.spillslot_size(it));
    let bound = program.num_vregs() * words.into_iter().fold(1, usize::max);
    if bound as u64 <= limits::REGISTERS.most {
        return Ok(());
    }
    let operands = (0..program.num_insts()).flat_map(|inst| program.inst_operands(Inst::new(inst)));
    let results = operands.filter(|it| it.kind() == OperandKind::Def).map(|it| it.class());
    let params =
        (0..program.num_blocks()).flat_map(|block| program.block_params(Block::new(block)));
    let classes = results.chain(params.map(|param| param.class()));
    limits::REGISTERS.check(classes.map(|class| words[class as usize]).sum::<usize>())
}
