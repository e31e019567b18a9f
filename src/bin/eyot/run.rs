//! `eyot run`.

use crate::args::{Input, Run};
use crate::call::{self, Call};
use crate::execute::{self, Build, Toolchain};
use crate::setup::{self, Setup};
use crate::source::Source;
use crate::{Result, kernels, output};
use eyot::ir::{CallConv, Function};
use eyot::{ErrorKind, Interpreter, Outcome};

pub fn main(args: &Run) -> Result<()> {
    let mut source = Source::read(&args.input.file)?;
    check(&source)?;
    let setup = choose_setup(&args.input, &source)?;
    if let Some(setup) = &setup {
        source.inline(&setup.options, args.input.inline)?;
    }
    let (call, functions) = read_call(&source, &args.call)?;
    let outcome = match &setup {
        Some(setup) => run(&source, setup, &functions, &call)?,
        None => interpret(&source, &functions, &call, "no target that eyot has is named")?,
    };
    match outcome {
        Outcome::Returned(results) if results.is_empty() => Ok(()),
        Outcome::Returned(results) => output::print(call::spell(&results) + "\n"),
        other => Err(format!("the call {}", call::describe(&other))),
    }
}

/// Refuses a faulty file. A function that is only unsupported matters once the call needs it.
fn check(source: &Source) -> Result<()> {
    source.check_names()?;
    let errors = source.file.definitions.iter().filter_map(|d| d.function.as_ref().err());
    let mut faults = errors.filter(|error| error.kind() != ErrorKind::Unsupported);
    faults.next().map_or(Ok(()), |error| Err(source.blame(error)))
}

/// Nothing if there is no target to compile for. The settings and flags must still make sense.
fn choose_setup(input: &Input, source: &Source) -> Result<Option<Setup>> {
    let has_features = input.cpu.is_some() || !input.features.is_empty();
    if setup::choose_target(input, source)?.is_some() || has_features {
        return Setup::choose(input, source).map(Some);
    }
    setup::settings(source, None).map_err(|(line, error)| source.blame_line(line, error))?;
    for name in &input.no_fold {
        name.parse::<eyot::Fold>().map_err(|error| error.to_string())?;
    }
    Ok(None)
}

/// The call and the functions that it needs, of which it calls the first.
fn read_call<'a>(source: &'a Source, text: &str) -> Result<(Call, Vec<&'a Function>)> {
    let (name, args, rest) = call::split(text)?;
    if !rest.is_empty() {
        return Err(format!("`{rest}` follows the call"));
    }
    let needed = source.reachable(call::find(source, name)?).into_iter();
    let functions = needed.map(|index| source.function(&source.file.definitions[index]));
    let functions = functions.collect::<Result<Vec<_>>>()?;
    if functions[0].signature().call_conv() == CallConv::Kernel {
        return Err(kernels::misspelt(text, name));
    }
    let args = call::arguments(args, functions[0].signature())?;
    Ok((Call { function: 0, args }, functions))
}

fn run(source: &Source, setup: &Setup, functions: &[&Function], call: &Call) -> Result<Outcome> {
    #[cfg(target_os = "linux")]
    if execute::host_runs(setup.target) {
        output::note(&format!("running {setup} code in this process, through the JIT"));
        let (module, callee) = (source.module_with(functions), functions[call.function]);
        return execute::jit::call(setup, module, callee, &call.args).map_err(|e| source.blame(&e));
    }
    let toolchain = Toolchain::new(setup.target.arch());
    // A function of LLVM IR may add features of its own.
    let machine = if source.is_llvm { toolchain.ample_machine() } else { toolchain.machine(setup) };
    let machine = match machine {
        Ok(machine) => machine,
        Err(reason) => return interpret(source, functions, call, &reason),
    };
    let mut context = setup.context();
    let compile = |func| Ok((func, context.compile(func).map_err(|error| source.blame(&error))?));
    let compiled = functions.iter().copied().map(compile).collect::<Result<Vec<_>>>()?;
    output::note(&format!("running {setup} code under QEMU"));
    let functions = compiled.iter().map(|(func, code)| (*func, code)).collect();
    let builds = [Build { setup, machine: &machine, module: &source.file.module, functions }];
    toolchain.link(&builds)?.call_attached(0, call)
}

fn interpret(source: &Source, functions: &[&Function], call: &Call, why: &str) -> Result<Outcome> {
    output::note(&format!("running on the interpreter: {why}"));
    let outcome = Interpreter::new(functions.iter().copied())
        .with_data(&source.file.module)
        .and_then(|mut interpreter| interpreter.call(functions[call.function].name(), &call.args));
    outcome.map_err(|error| source.blame(&error))
}
