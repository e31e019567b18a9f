//! Our code objects, against what llvm-mc and lld make of our assembly.

use super::{Llvm, Result, cases, compile, ensure, support, with_llvm};
use eyot::OptLevel;
use eyot::gpu::{Argument, Emulator, Grid};
use libtest_mimic::Trial;
use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol};
use std::collections::BTreeMap;
use std::process::Command;

/// Names that an assembler or its YAML could take for something else.
const NAMES: [&str; 6] = ["12", "true", "null", "a b; c: #d", "größe", "infinity"];

pub fn trials() -> Vec<Trial> {
    let mut trials: Vec<_> = (cases().into_iter())
        .map(|file| {
            let name = format!("code_object::{}", file.file_stem().unwrap_or_default().display());
            with_llvm(&name, "llvm-mc", move |llvm| agrees(llvm, &std::fs::read_to_string(file)?))
        })
        .collect();
    let odd =
        NAMES.map(|name| format!("define amdgpu_kernel void @\"{name}\"() {{\n  ret void\n}}\n"));
    trials.extend([
        with_llvm("code_object::odd_names", "llvm-mc", move |llvm| agrees(llvm, &odd.concat())),
        with_llvm("code_object::empty", "llvm-mc", |llvm| agrees(llvm, "")),
        with_llvm("code_object::data", "llvm-mc", |llvm| data(llvm, DATA)),
        with_llvm("code_object::zeros", "llvm-mc", zeros),
        support::trial("code_object::readelf", [support::llvm("llvm-readelf")], |[it]| {
            readelf(&it)
        }),
        Trial::test("code_object::refusals", refusals),
    ]);
    trials
}

fn read(text: &str) -> eyot::Result<eyot::ir::Module> {
    let triple = format!("target triple = \"{}\"\n", super::TRIPLE);
    eyot::llvm::read(&(if text.contains("target triple") { String::new() } else { triple } + text))
}

/// The file's identity, its note, and each symbol's bytes. A descriptor must lead to its kernel.
fn contents(bytes: &[u8]) -> Result<BTreeMap<String, Vec<u8>>> {
    let file = ElfFile64::<LittleEndian>::parse(bytes)?;
    let note = file.section_by_name(".note").ok_or("there is no note")?.data()?;
    let header = [&bytes[..24], &bytes[48..52]].concat();
    let mut all = BTreeMap::from([("the header".into(), header), ("the note".into(), note.into())]);
    for symbol in file.dynamic_symbols() {
        let plain = file.symbol_by_name(symbol.name()?).map(|it| (it.address(), it.size()));
        ensure(plain == Some((symbol.address(), symbol.size())), "the symbol tables differ")?;
        let section =
            file.section_by_index(symbol.section_index().ok_or("a symbol has no section")?)?;
        let data = section.data_range(symbol.address(), symbol.size())?;
        let mut data = data.ok_or("a symbol is outside its section")?.to_vec();
        if let Some(name) = symbol.name()?.strip_suffix(".kd") {
            let entry = symbol.address() + u64::from_le_bytes(data[16..24].try_into()?);
            let kernel = file.dynamic_symbols().find(|it| it.name() == Ok(name));
            ensure(
                kernel.map(|it| it.address()) == Some(entry),
                format!("{name} has the wrong entry"),
            )?;
            data[16..24].fill(0);
        }
        all.insert(format!("{} ({:?})", symbol.name()?, symbol.flags().elf_visibility()), data);
    }
    Ok(all)
}

fn agrees(llvm: &Llvm, text: &str) -> Result {
    let object = compile(&read(text)?, OptLevel::Speed)?;
    let (ours, theirs) = (contents(&object.elf()?)?, contents(&llvm.build(&object.assembly()?)?)?);
    ensure(ours.keys().eq(theirs.keys()), format!("{:?}, not {:?}", ours.keys(), theirs.keys()))?;
    ours.iter().zip(theirs.values()).try_for_each(|((name, ours), theirs)| {
        ensure(
            ours == theirs,
            format!("{name} is\n{}\nnot\n{}", ours.escape_ascii(), theirs.escape_ascii()),
        )
    })
}

const DATA: &str = "
@table = internal addrspace(4) constant [3 x i32] [i32 10, i32 20, i32 30]
@pointer = protected addrspace(1) global ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i64 4)
@total = protected addrspace(1) global i32 0
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %index) {
  %at = getelementptr i32, ptr addrspace(4) @table, i32 %index
  %near = load i32, ptr addrspace(4) %at
  %pointer = load ptr addrspace(4), ptr addrspace(1) @pointer
  %far = load i32, ptr addrspace(4) %pointer
  %sum = add i32 %near, %far
  %old = atomicrmw add ptr addrspace(1) @total, i32 %sum monotonic
  store i32 %old, ptr addrspace(1) %out
  ret void
}
";

/// A linker places data elsewhere, so here it is the results that must agree.
fn data(llvm: &Llvm, text: &str) -> Result {
    let object = compile(&read(text)?, OptLevel::Speed)?;
    for bytes in [object.elf()?, llvm.build(&object.assembly()?)?] {
        let (mut emulator, mut out) = (Emulator::load(&bytes)?, [0; 4]);
        for expected in [0, 50, 100] {
            let args = &mut [Argument::Buffer(&mut out), Argument::Value(2i32.into())];
            emulator.launch("k", &Grid::new([1; 3], [1; 3]), args)?;
            ensure(out == [expected, 0, 0, 0], format!("{out:?}, not {expected}"))?;
        }
    }
    Ok(())
}

/// The total is the last word of 4 MiB, which the file does not hold.
fn zeros(llvm: &Llvm) -> Result {
    let last = "getelementptr (i32, ptr addrspace(1) @total, i64 1048575),";
    let text = DATA.replace("@total,", last);
    let text = text.replace("global i32 0", "global [1048576 x i32] zeroinitializer");
    let len = compile(&read(&text)?, OptLevel::Speed)?.elf()?.len();
    ensure(len < 1 << 14, format!("the file has {len} bytes"))?;
    data(llvm, &text)
}

/// LLVM's reader finds the symbols through the hash table, and has no warning.
fn readelf(tool: &std::path::Path) -> Result {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, compile(&read(DATA)?, OptLevel::Speed)?.elf()?)?;
    let warnings = Command::new(tool).arg("--all").arg(file.path()).output()?.stderr;
    ensure(warnings.is_empty(), warnings.escape_ascii())?;
    let flags = ["--hash-symbols", "--dyn-relocations", "--notes", "--file-header"];
    let text = support::output(Command::new(tool).args(flags).arg(file.path()))?;
    let wanted =
        [" k.kd\n", " total\n", "R_AMDGPU_RELATIVE64", "gfx942, xnack, sramecc", "by_value"];
    ensure(wanted.iter().all(|wanted| text.contains(wanted)), text)
}

fn refusals() -> Result {
    for (from, to, message) in [
        (
            "protected addrspace(1) global i32 0",
            "external addrspace(1) global i32",
            "%total is not defined",
        ),
        ("@table", "@k.kd", "k.kd is defined twice"),
    ] {
        let ended =
            read(&DATA.replace(from, to)).and_then(|it| compile(&it, OptLevel::Quick)?.elf());
        let found = ended.err().map(|error| error.to_string()).unwrap_or_default();
        ensure(found.contains(message), format!("expected `{message}`, but got: {found}"))?;
    }
    Ok(())
}
