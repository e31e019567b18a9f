//! AMD's gfx942 (CDNA3), with 64 lanes in a wave. `docs/amdgpu-internals.md` explains the stages.

mod allocate;
pub(crate) mod emit;
mod exec;
pub(crate) mod inst;
pub(crate) mod link;
mod operands;
mod order;
mod prepare;
pub(crate) mod program;
mod select;
pub(crate) mod table;

use crate::code::Kernel;
use crate::ir::Function;
use crate::report::{Report, Stage};
use crate::{Code, Options, Result, Target};
use allocate::Allocator;
use program::{Input, Program};

impl Kernel {
    /// All but the registers and the private memory, which allocation fills in.
    fn new(func: &Function, program: &Program) -> Self {
        let reads = |wanted| program.inputs.iter().any(|input| input.0 == wanted);
        Self {
            local_bytes: func.local_bytes(),
            dispatch_pointer: reads(Input::Dispatch),
            kernarg_pointer: reads(Input::Kernarg),
            group_ids: [0, 1, 2].map(|axis| reads(Input::GroupId(axis))),
            last_item_id: program.item_dimensions.saturating_sub(1),
            layout: func.kernel_layout(),
            attributes: func.attributes.kernel,
            ..Self::default()
        }
    }
}

/// The stages' memory, kept between kernels.
#[derive(Default)]
pub(crate) struct Compiler {
    selector: select::Selector,
    program: Program,
    allocator: Allocator,
}

impl Compiler {
    pub fn compile(
        &mut self,
        func: &Function,
        target: Target,
        options: &Options,
        report: &mut Report,
    ) -> Result<Code> {
        let Self { selector, program, allocator, .. } = self;
        let folded = selector.run(func, program, target, options, report)?;
        prepare::run(program, options)?;
        report.finished(Stage::Hoist);

        let mut kernel = Kernel::new(func, program);
        allocator.vectors(program, &mut kernel, (options, &mut report.stats))?;
        exec::run(program)?;
        allocator.scalars(program, &mut kernel, (options, &mut report.stats))?;
        report.finished(Stage::Allocate);

        let mut code = Code::empty(func, target);
        if emit::run(program, folded, options, &mut code)? {
            kernel.sgprs = inst::FAR_BRANCH_SGPRS.end.into();
        }
        (code.align, code.frame_size) = (256, kernel.private_bytes);
        code.kernel = Some(Box::new(kernel));
        report.finished(Stage::Emit);
        Ok(code)
    }

    /// Runs the folds alone.
    pub fn fold(
        &mut self,
        func: &Function,
        folded: &mut Function,
        target: Target,
        options: &Options,
        report: &mut Report,
    ) -> Result<()> {
        self.selector.fold(func, folded, target, options, report)
    }
}
