//! `eyot compile`.

use crate::args::{Compile, Emit};
use crate::setup::Setup;
use crate::source::Source;
use crate::{Result, call, output};
use eyot::ir::{Binding, Function, Module};
use eyot::object::Object;
use eyot::{Code, Context, Fold, Stats};
use serde_json::{Map, json};
use std::io::IsTerminal;
use std::path::Path;
use std::time::{Duration, Instant};

pub fn main(args: &Compile) -> Result<()> {
    let path = args.output.as_deref().filter(|&path| path != "-");
    let emit = match (args.emit, &args.output) {
        (None, Some(_)) => Some(Emit::Obj),
        (None, None) => (!args.stats).then_some(Emit::Asm),
        (emit, _) => emit,
    };
    check_destination(&args.input.file, path, emit)?;

    let began = Instant::now();
    let mut source = Source::read_skipping(&args.input.file, &args.skip_function)?;
    let read_time = began.elapsed();
    let mut setup = Setup::choose(&args.input, &source)?;
    (setup.options.time_stages, setup.options.threads) = (args.stats, args.jobs.get());
    let mut module = take_module(&mut source, &args.skip_function)?;
    source.allow_inlining(&mut module, args.input.inline);
    let (mut context, blame) = (setup.context(), |error| source.blame(&error));

    let began = Instant::now();
    let needs_code = args.stats || emit != Some(Emit::Ir);
    let codes =
        if needs_code { context.compile_module(&module).map_err(blame)? } else { Vec::new() };
    let report = report(&module, &codes, context.stats(), [read_time, began.elapsed()]);

    let bytes = match emit {
        None => Vec::new(),
        Some(Emit::Ir) => {
            module.inline(&setup.options).map_err(blame)?;
            let mut folded = source.file.module.clone();
            for (func, binding) in module.functions().zip(module.bindings()) {
                folded.add_function(context.fold(func).map_err(blame)?, binding.clone());
            }
            folded.to_string().into_bytes()
        }
        #[cfg(not(feature = "disasm"))]
        Some(Emit::Disasm) => return Err("`--emit disasm` needs the cargo feature `disasm`".into()),
        Some(emit) => link(&source.file.module, codes, &mut context, emit).map_err(blame)?,
    };
    // The process is about to end, which frees it all much sooner.
    std::mem::forget(module);
    match path {
        Some(path) => output::save(path, &bytes)?,
        None => output::print(bytes)?,
    }
    if args.stats { output::print(format!("{report}\n")) } else { Ok(()) }
}

fn check_destination(input: &Path, path: Option<&Path>, emit: Option<Emit>) -> Result<()> {
    let file = |path: &Path| path.canonicalize().ok().filter(|path| path.is_file());
    match path {
        Some(path) if file(path).is_some() && file(path) == file(input) => {
            Err(format!("{} is both the input and the output", path.display()))
        }
        None if emit == Some(Emit::Obj) && std::io::stdout().is_terminal() => {
            Err("an object is not text\n = help: name a file with `-o`".to_owned())
        }
        _ => Ok(()),
    }
}

/// Moves the file's functions into a module, less the skipped ones, which need not even be readable.
fn take_module(source: &mut Source, skipped: &[String]) -> Result<Module> {
    source.check_names()?;
    let skipped = skipped.iter().filter(|_| !source.is_llvm).map(|name| call::find(source, name));
    let skipped: Vec<_> = skipped.collect::<Result<_>>()?;
    let mut module = source.file.module.clone();
    for (index, definition) in std::mem::take(&mut source.file.definitions).into_iter().enumerate()
    {
        if !skipped.contains(&index) {
            let func = definition.function.map_err(|error| source.blame(&error))?;
            module.add_function(func, definition.binding);
        }
    }
    Ok(module)
}

/// `data` is the module without its functions.
fn link(
    data: &Module,
    codes: Vec<(Code, Binding)>,
    context: &mut Context,
    emit: Emit,
) -> eyot::Result<Vec<u8>> {
    let mut object = Object::from_module(data, context)?;
    codes.into_iter().try_for_each(|(code, binding)| object.add(code, binding))?;
    match emit {
        Emit::Obj => object.elf(),
        #[cfg(feature = "disasm")]
        Emit::Disasm => object.disassembly().map(String::into_bytes),
        _ => object.assembly().map(String::into_bytes),
    }
}

fn report(
    module: &Module,
    codes: &[(Code, Binding)],
    stats: &Stats,
    [read, compile]: [Duration; 2],
) -> serde_json::Value {
    let ms = |time: Duration| json!(time.as_micros() as f64 / 1000.0);
    let stages = stats.stage_times().map(|(stage, time)| (stage.to_owned(), ms(time)));
    let folds = Fold::ALL.iter().map(|&fold| (fold.to_string(), json!(stats.fold_count(fold))));
    json!({
        "read_ms": ms(read),
        "compile_ms": ms(compile),
        "code_bytes": codes.iter().map(|(code, _)| code.bytes().len()).sum::<usize>(),
        "functions": module.functions().len(),
        "instructions": module.functions().map(Function::instruction_count).sum::<usize>(),
        "stage_ms": Map::from_iter(stages),
        "spills": stats.spills,
        "reloads": stats.reloads,
        "moves": stats.moves,
        "folds": Map::from_iter(folds),
    })
}
