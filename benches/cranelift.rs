//! Compiles LLVM IR for x86-64 with Cranelift, so that `scripts/measure-programs` can run its code.
//!
//! eyot reads the module, and each function goes to Cranelift as text before any fold. One that
//! Cranelift cannot take, such as a variadic one, is left to eyot, as is the data. It writes
//! assembly. Then it prints the seconds of reading and compiling, without the detour through text,
//! and the share of the instructions that Cranelift compiled.

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{self, ExternalName};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{FinalizedRelocTarget, isa};
use eyot::ir::{Function, Linkage};
use eyot::object::Object;
use eyot::{Context, OptLevel, Options, Target};
use std::fmt::Write;
use std::time::{Duration, Instant};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const TRIPLE: &str = "x86_64-unknown-linux-gnu";

/// What Cranelift has in place of our spellings.
const SPELLINGS: [(&str, &str); 6] = [
    (" llvm", " system_v"),
    (", ...", ""),
    ("div_unchecked", "div"),
    ("rem_unchecked", "rem"),
    ("int_unchecked", "int_sat"),
    (" volatile", ""),
];

fn main() -> Result<()> {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let [level, input, _, output] = &words[..] else {
        println!("scripts/benchmark runs this, with: -O0|-O2 FILE.ll -o OUT.s");
        return Ok(());
    };
    let (mut flags, mut options) = (settings::builder(), Options::default());
    let (their_level, allocator);
    (options.opt_level, their_level, allocator) = match &level[..] {
        "-O0" => (OptLevel::Quick, "none", "single_pass"),
        _ => (OptLevel::Speed, "speed", "backtracking"),
    };
    flags.set("opt_level", their_level)?;
    flags.set("regalloc_algorithm", allocator)?;
    flags.set("enable_verifier", "false")?;
    flags.enable("is_pic")?;
    let mut features = isa::lookup_by_name(TRIPLE)?;
    features.enable("x86-64-v2")?;
    let isa = features.finish(settings::Flags::new(flags))?;

    let (mut ours, mut theirs) =
        (Context::new(Target::new(TRIPLE)?, options), cranelift_codegen::Context::new());
    let mut spent = Duration::ZERO;
    let module = timed(&mut spent, || Ok(eyot::llvm::read(&std::fs::read_to_string(input)?)?))?;
    let (mut text, mut taken, mut all) = (String::from(".text\n"), 0, 0);
    let mut rest = eyot::clif::File::read(&module.to_string())?.module;
    for func in module.functions() {
        all += func.instruction_count();
        if let Some((translated, names)) = translate(func, &*isa) {
            theirs.clear();
            theirs.func = translated;
            let compile = || Ok(theirs.compile(&*isa, &mut ControlPlane::default()).is_ok());
            if timed(&mut spent, compile)? {
                taken += func.instruction_count();
                write_function(&mut text, func.name(), &theirs, &names)?;
                continue;
            }
        }
        rest.add_function(func.clone(), Linkage::Export);
    }
    let object = timed(&mut spent, || Ok(Object::from_module(&rest, &mut ours)?))?;
    std::fs::write(output, object.assembly()? + &text)?;
    println!("{} {}", spent.as_secs_f64(), taken as f64 / all as f64);
    Ok(())
}

fn timed<T>(spent: &mut Duration, job: impl FnOnce() -> Result<T>) -> Result<T> {
    let (start, result) = (Instant::now(), job());
    *spent += start.elapsed();
    result
}

/// The function as Cranelift has it, in which the `n`th of the names is spelt `%sn`.
fn translate(func: &Function, isa: &dyn isa::TargetIsa) -> Option<(ir::Function, Vec<String>)> {
    let (mut text, mut names) = (String::new(), Vec::new());
    let ours = func.to_string();
    let numbers =
        ours.split([' ', '(', ',', ':']).filter_map(|word| word.strip_prefix('v')?.parse().ok());
    let mut unused = numbers.max().unwrap_or(0u32) + 1..;
    for line in ours.lines() {
        let first = line.split_whitespace().next().unwrap_or_default();
        // Cranelift does not tell a variadic callee how many floats there are.
        if line.split_once("...").is_some_and(|(_, extra)| extra.contains(", f")) {
            return None;
        }
        let mut line = SPELLINGS.iter().fold(line.to_owned(), |line, (a, b)| line.replace(a, b));
        if let Some((before, after)) = line.split_once('%') {
            let (name, after) =
                after.split_at(after.find([' ', '(', '+', '-']).unwrap_or(after.len()));
            names.push(name.to_owned());
            line = format!("{before}%s{}{after}", names.len() - 1);
        }
        // Its tail calls need a convention of their own.
        if let Some(call) = line.trim_start().strip_prefix("return_call") {
            let count = func.signature().results().len();
            let results: Vec<_> = unused.by_ref().take(count).map(|n| format!("v{n}")).collect();
            let (results, equals) = (results.join(", "), if count > 0 { "=" } else { "" });
            line = format!("{results} {equals} call{call}\nreturn {results}");
        }
        if !matches!(first, "cpu" | "features" | "inline" | "align") {
            text += &(line + "\n");
        }
    }
    let translated = cranelift_reader::parse_functions(&text).ok()?.pop()?;
    cranelift_codegen::verify_function(&translated, isa).ok()?;
    Some((translated, names))
}

fn write_function(
    text: &mut String,
    name: &str,
    context: &cranelift_codegen::Context,
    names: &[String],
) -> Result<()> {
    let code = context.compiled_code().ok_or("it was not compiled")?;
    writeln!(text, ".p2align 4\n.globl \"{name}\"\n\"{name}\":")?;
    for reloc in code.buffer.relocs() {
        let kind = match reloc.kind {
            Reloc::X86CallPCRel4 | Reloc::X86CallPLTRel4 => "R_X86_64_PLT32",
            Reloc::X86PCRel4 => "R_X86_64_PC32",
            Reloc::X86GOTPCRel4 => "R_X86_64_GOTPCREL",
            other => return Err(format!("{name} has the relocation {other}").into()),
        };
        let target = match &reloc.target {
            FinalizedRelocTarget::ExternalName(ExternalName::TestCase(symbol)) => {
                names[symbol.to_string()["%s".len()..].parse::<usize>()?].as_str()
            }
            other => return Err(format!("{name} refers to {other:?}").into()),
        };
        writeln!(
            text,
            ".reloc \"{name}\"+{}, {kind}, \"{target}\"{:+}",
            reloc.offset, reloc.addend
        )?;
    }
    for line in code.code_buffer().chunks(32) {
        writeln!(text, ".byte {}", Vec::from_iter(line.iter().map(u8::to_string)).join(","))?;
    }
    Ok(())
}
