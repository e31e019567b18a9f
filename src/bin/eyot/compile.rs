//! `eyot compile`.

use crate::args::{Compile, Emit};
use crate::setup::Setup;
use crate::source::Source;
use crate::{Result, call, output};
use eyot::ir::{Binding, Function};
use eyot::object::Object;
use eyot::{Code, Context, Fold, Stats};
use serde_json::{Map, json};
use std::io::IsTerminal;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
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
    let source = Source::read_skipping(&args.input.file, &args.skip_function)?;
    let read_time = began.elapsed();
    let mut setup = Setup::choose(&args.input, &source)?;
    setup.options.time_stages = args.stats;
    let (functions, bindings) = select(&source, &args.skip_function)?;
    let batch = Batch { source: &source, setup: &setup, functions, jobs: args.jobs.get() };

    let began = Instant::now();
    let needs_code = args.stats || emit != Some(Emit::Ir);
    let (codes, stats) = if needs_code { batch.map(Context::compile)? } else { Default::default() };
    let report = report(&batch.functions, &codes, &stats, [read_time, began.elapsed()]);

    let bytes = match emit {
        None => Vec::new(),
        Some(Emit::Ir) => source.module_with(batch.map(Context::fold)?.0).to_string().into_bytes(),
        #[cfg(not(feature = "disasm"))]
        Some(Emit::Disasm) => return Err("`--emit disasm` needs the cargo feature `disasm`".into()),
        Some(emit) => batch.link(codes, bindings, emit).map_err(|error| source.blame(&error))?,
    };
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

/// The file's functions, less the skipped ones, which need not even be readable.
fn select<'a>(
    source: &'a Source,
    skipped: &[String],
) -> Result<(Vec<&'a Function>, Vec<&'a Binding>)> {
    source.check_names()?;
    let mut kept: Vec<_> = source.file.definitions.iter().map(Some).collect();
    for name in skipped.iter().filter(|_| !source.is_llvm) {
        kept[call::find(source, name)?] = None;
    }
    kept.into_iter().flatten().map(|kept| Ok((source.function(kept)?, &kept.binding))).collect()
}

struct Batch<'a> {
    source: &'a Source,
    setup: &'a Setup,
    functions: Vec<&'a Function>,
    jobs: usize,
}

impl Batch<'_> {
    /// Applies `work` to each function. The results, or the first error, are in the file's order.
    fn map<T: Send>(
        &self,
        work: impl Fn(&mut Context, &Function) -> eyot::Result<T> + Sync,
    ) -> Result<(Vec<T>, Stats)> {
        const MOST_THREADS: usize = 256;
        let next = AtomicUsize::new(0);
        let worker = || {
            let mut context = self.setup.context();
            let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let claims = claims.take_while(|&index| index < self.functions.len());
            let done = claims.map(|index| (index, work(&mut context, self.functions[index])));
            (done.collect::<Vec<_>>(), context.stats().clone())
        };
        let shares = match self.jobs.min(self.functions.len()).min(MOST_THREADS) {
            0 | 1 => vec![worker()],
            threads => (rayon::ThreadPoolBuilder::new().num_threads(threads).build())
                .map_err(|error| format!("cannot start {threads} threads: {error}"))?
                .broadcast(|_| worker()),
        };
        let (mut all, mut total) = (Vec::new(), Stats::default());
        for (done, stats) in shares {
            all.extend(done);
            total += &stats;
        }
        all.sort_unstable_by_key(|&(index, _)| index);
        let results = all.into_iter().map(|(_, result)| result).collect::<eyot::Result<_>>();
        Ok((results.map_err(|error| self.source.blame(&error))?, total))
    }

    fn link(&self, codes: Vec<Code>, bindings: Vec<&Binding>, emit: Emit) -> eyot::Result<Vec<u8>> {
        let mut object = Object::from_module(&self.source.file.module, &mut self.setup.context())?;
        for (code, binding) in codes.into_iter().zip(bindings) {
            object.add(code, binding.clone())?;
        }
        match emit {
            Emit::Obj => object.elf(),
            #[cfg(feature = "disasm")]
            Emit::Disasm => object.disassembly().map(String::into_bytes),
            _ => object.assembly().map(String::into_bytes),
        }
    }
}

fn report(
    functions: &[&Function],
    codes: &[Code],
    stats: &Stats,
    [read, compile]: [Duration; 2],
) -> serde_json::Value {
    let ms = |time: Duration| json!(time.as_micros() as f64 / 1000.0);
    let stages = stats.stage_times().map(|(stage, time)| (stage.to_owned(), ms(time)));
    let folds = Fold::ALL.iter().map(|&fold| (fold.to_string(), json!(stats.fold_count(fold))));
    json!({
        "read_ms": ms(read),
        "compile_ms": ms(compile),
        "code_bytes": codes.iter().map(|code| code.bytes().len()).sum::<usize>(),
        "functions": functions.len(),
        "instructions": functions.iter().map(|func| func.instruction_count()).sum::<usize>(),
        "stage_ms": Map::from_iter(stages),
        "spills": stats.spills,
        "reloads": stats.reloads,
        "moves": stats.moves,
        "folds": Map::from_iter(folds),
    })
}
