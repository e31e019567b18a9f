//! Each operation on each type, against the interpreter: on values that differ by lane, and on
//! uniform ones. From llc's code this checks the emulator's arithmetic, and from ours the lowering.

use super::bench::Bench;
use super::generated::body::{Body, PARAMETERS};
use super::generated::operations::Operation;
use super::{LEVELS, Llvm, Result, TRIPLE, compile, ensure, with_llvm};
use eyot::gpu::{Emulator, Grid};
use eyot::ir::{Linkage, Module};
use fastrand::Rng;
use libtest_mimic::Trial;

/// Takes its operands by the id `workitem` or `workgroup`.
fn kernel(operation: &Operation, id: &str) -> String {
    let mut body = Body::default();
    let slot = body.value(format!("call i32 @llvm.amdgcn.{id}.id.x()"));
    let operands = [0, 1, 2].map(|index| body.input(operation.operand, index * 64, &slot));
    let result = operation.write(&mut body, &operands);
    body.output(operation.result, &result, 0, &slot);
    format!(
        "define amdgpu_kernel void @{}({PARAMETERS}) {{\n{}  ret void\n}}\n",
        operation.name, body.text
    )
}

pub fn trials() -> Vec<Trial> {
    let ways =
        [("workitem", Grid::new([1; 3], [64, 1, 1])), ("workgroup", Grid::new([12, 1, 1], [1; 3]))];
    let trials = ways.map(|(id, grid)| {
        [
            with_llvm(&format!("operations::llc::by_{id}"), "llc", move |llvm| {
                check(id, grid, Some(llvm))
            }),
            Trial::test(format!("operations::eyot::by_{id}"), move || check(id, grid, None)),
        ]
    });
    trials.into_iter().flatten().collect()
}

fn check(id: &str, grid: Grid, llvm: Option<&Llvm>) -> Result {
    let kernels: String = Operation::all().iter().map(|operation| kernel(operation, id)).collect();
    let text = format!("target triple = \"{TRIPLE}\"\n{kernels}");
    let module = eyot::llvm::read(&text).map_err(|error| error.with_source("kernels", &text))?;
    let mut theirs = llvm
        .map(|llvm| Ok::<_, libtest_mimic::Failed>(Emulator::load(&llvm.build(&text)?)?))
        .transpose()?;
    let (bench, mut failures) = (Bench::new(&mut Rng::with_seed(1), grid, 64), String::new());
    for kernel in module.functions() {
        let (name, mut alone) = (kernel.name(), Module::new());
        alone.add_function(kernel.clone(), Linkage::Export);
        let expected = bench.interpret(&module, kernel)?;
        let verdict = match &mut theirs {
            Some(emulator) => bench.compare(emulator, name, &expected),
            None => LEVELS.into_iter().try_for_each(|level| {
                bench.compare(
                    &mut Emulator::load(&compile(&alone, level)?.elf()?)?,
                    name,
                    &expected,
                )
            }),
        };
        if let Err(failure) = verdict {
            let message = failure.message().and_then(|message| message.lines().next());
            failures += &format!("{name}: {}\n", message.unwrap_or_default());
        }
    }
    ensure(failures.is_empty(), failures)
}
