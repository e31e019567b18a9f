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

use crate::ir::{Function, KernelAttributes, KernelLayout};
use crate::report::{Report, Stage};
use crate::{Code, Options, Result, Target};
use allocate::Allocator;
use program::{Input, Program};

/// What a kernel's descriptor and metadata say.
#[derive(Clone, Debug, Default)]
pub(crate) struct Kernel {
    /// One more than the highest register of each bank. VCC and the other special ones are apart.
    pub sgprs: u32,
    pub vgprs: u32,
    pub agprs: u32,
    /// Of LDS for a group, before any that a launch adds, and of scratch memory for a lane.
    pub local_bytes: u32,
    pub private_bytes: u32,
    /// Which inputs the code expects in its first SGPRs.
    pub dispatch_pointer: bool,
    pub kernarg_pointer: bool,
    pub group_ids: [bool; 3],
    /// The last of the work-item's ids that v0 must hold: 0 for x, up to 2 for z.
    pub last_item_id: u8,
    pub layout: KernelLayout,
    pub attributes: KernelAttributes,
}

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
