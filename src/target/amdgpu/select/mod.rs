//! From a kernel's IR to machine instructions on virtual registers.

mod accesses;
mod arguments;
mod fold;
mod lower;
mod memory_terms;
mod opcodes;
mod terms;
mod uniformity;

use crate::fold::{Folder, Needs};
use crate::ir::cfg::Cfg;
use crate::ir::{Field, Function, Name, Node, Signature, Uses};
use crate::machine::abi::{Convention, ResultRegisters, VaList};
use crate::report::{Report, Stage};
use crate::target::amdgpu::program::Program;
use crate::{Error, Fold, Options, Result, Target};

/// The stages' memory, kept between kernels.
#[derive(Default)]
pub(crate) struct Selector {
    folder: Folder,
    folded: Option<Function>,
    facts: Facts,
    lowering: lower::State,
    operands: fold::State,
}

/// What is known of the folded kernel.
#[derive(Default)]
struct Facts {
    cfg: Cfg,
    uses: Uses,
    uniformity: uniformity::Uniformity,
}

impl Selector {
    /// Gives the kernel as it was lowered, whose values are the instructions' origins.
    pub fn run(
        &mut self,
        func: &Function,
        program: &mut Program,
        target: Target,
        options: &Options,
        report: &mut Report,
    ) -> Result<&Function> {
        refuse_calls(func)?;
        let layout = func.kernel_layout();
        let bound = arguments::bind(func, &layout);
        let folded =
            self.folded.get_or_insert_with(|| Function::new("".into(), Signature::kernel([])));
        self.folder.run(&bound, folded, needs(target, true), options, report)?;
        refuse_calls(folded)?;
        report.finished(Stage::Fold);

        let Facts { cfg, uses, uniformity } = &mut self.facts;
        cfg.compute(folded);
        cfg.find_loops();
        check_nesting(cfg)?;
        uses.compute(folded);
        uniformity.compute(folded, cfg)?;
        let sizes = lower::Sizes { hidden: layout.hidden.unwrap_or(0), local: func.local_bytes() };
        self.lowering.run((folded, &self.facts, sizes), program, options, report)?;
        report.finished(Stage::Lower);

        if options.runs(Fold::SubregImmediates) {
            self.operands.run(folded, &self.facts.cfg, program, options, report);
        }
        Ok(folded)
    }

    /// Runs the folds that every target shares, and expands nothing.
    pub fn fold(
        &mut self,
        func: &Function,
        folded: &mut Function,
        target: Target,
        options: &Options,
        report: &mut Report,
    ) -> Result<()> {
        self.folder.run(func, folded, needs(target, false), options, report)
    }
}

fn needs(target: Target, legalize: bool) -> Needs {
    Needs {
        target,
        convention: &NO_CALLS,
        is_native: |_, op, ty| opcodes::is_native(op, ty),
        legalize,
    }
}

fn check_nesting(cfg: &Cfg) -> Result<()> {
    let mut depths = vec![0u32; cfg.order.len()];
    for header in (0..cfg.order.len() as u32).filter(|&rank| cfg.header(rank) == rank) {
        depths[header as usize] =
            depths.get(cfg.outer(header) as usize).map_or(1, |outer| outer + 1);
        crate::limits::KERNEL_LOOPS.check(depths[header as usize])?;
    }
    Ok(())
}

/// Legalising makes calls too, for what only a library can do.
fn refuse_calls(func: &Function) -> Result<()> {
    if func.signatures.is_empty() {
        return Ok(());
    }
    let mut insts = func.block_ids().flat_map(|block| func.body(block));
    match insts.find(|&inst| func.call_signature(func.node(inst)).is_some()) {
        Some(call) => Err(func.blame_inst(call, call_refusal(func, func.node(call)))),
        None => Ok(()),
    }
}

fn call_refusal(func: &Function, call: &Node) -> Error {
    let message = if call.op.info().fields.contains(&Field::FuncRef) {
        format!("a kernel cannot call {}", Name(&func.callees[call.tag as usize].name))
    } else {
        "a kernel cannot call through a pointer".into()
    };
    Error::unsupported(message)
        .help("inline the function, or do its work with a GPU's own types and intrinsics")
}

/// The shared pass wants a convention, though a kernel neither calls nor is called.
static NO_CALLS: Convention = Convention {
    int_args: 0..8,
    float_args: 0..8,
    int_order: None,
    vector_args: 0..0,
    is_third_class: |_| false,
    scalable_kept: [0; 3],
    results: ResultRegisters(2, 2, 4),
    llvm_results: ResultRegisters(2, 2, 4),
    struct_return: None,
    returns_struct_address: false,
    float_count: None,
    floats_overflow_to_ints: false,
    even_pairs: false,
    keeps_pairs_whole: false,
    keeps_arrays_whole: false,
    structures_on_stack: false,
    trusts_extension: false,
    short_vectors_as_doubles: false,
    lone_lanes_as_scalars: false,
    va_list: VaList::Pointer,
};
