//! Modules with data become objects that both linkers take, and text that reads back.

use crate::errors::refused;
use crate::linking::{Mode, Toolchain};
use crate::support::llvm;
use crate::{LEVELS, Machine, Result, context};
use eyot::ErrorKind::{Invalid, Limit, Symbol, Syntax, Unsupported};
use eyot::clif::read_module;
use eyot::object::Object;
use libtest_mimic::Trial;

pub const MODULE: &str = include_str!("module.clif");

/// A second copy of a group, which a linker must drop whole.
const RIVAL: &str = r#"
    data %grouped_data comdat "grouped" = size 8 { "\63" }
    bind %grouped comdat "grouped"
    function %grouped() -> i64 {
        gv0 = symbol colocated %grouped_data
    block0:
        v0 = symbol_value.i64 gv0
        return v0
    }"#;

pub fn object(machine: Machine, text: &str) -> eyot::Result<Object> {
    Object::from_module(&read_module(text)?, &mut context(machine.target("")?, LEVELS[1]))
}

pub fn trials(machine: Machine) -> Vec<Trial> {
    let name = |test| format!("{}::modules::{test}", machine.name);
    let mut trials = vec![
        Trial::test(name("faults_are_errors"), move || faults_are_errors(machine)),
        Trial::test(name("text_reads_back"), move || text_reads_back(machine)),
    ];
    for mode in [Mode::Static, Mode::Pie, Mode::Shared] {
        let name = |linker| format!("modules::{linker}_links::{mode:?}");
        trials.push(Toolchain::trial(machine, &name("ld"), move |tools| links(&tools, mode, "")));
        trials.push(Toolchain::trial_with(
            machine,
            &name("lld"),
            [llvm("ld.lld")],
            move |tools, [lld]| {
                // gcc looks for it by its plain name, which it has in its own folder.
                let folder = lld.canonicalize()?.with_file_name("");
                links(&tools, mode, &format!("-fuse-ld=lld -B{}", folder.display()))
            },
        ));
    }
    trials
}

fn links(tools: &Toolchain, mode: Mode, linker: &str) -> Result {
    let objects = [object(tools.machine, MODULE)?.elf()?, object(tools.machine, RIVAL)?.elf()?];
    assert!(objects[0].len() < 1 << 14, "zeros take room in the file");
    let flags = format!("-Wl,--gc-sections {linker}");
    let image = tools.run_together(mode, include_str!("module.c"), &flags, &objects)?;
    let holds = |text: &str| image.windows(text.len()).any(|bytes| bytes == text.as_bytes());
    assert!(holds("kept by retain") && !holds("dropped by gc"));
    Ok(())
}

fn text_reads_back(machine: Machine) -> Result {
    let printed = read_module(MODULE)?.to_string();
    assert_eq!(read_module(&printed)?.to_string(), printed);
    assert!(object(machine, &printed)?.elf()? == object(machine, MODULE)?.elf()?);
    assert_eq!(read_module(&printed)?.triple(), Some("unknown"));
    refused(eyot::clif::read(MODULE), Unsupported, "read_module");
    Ok(())
}

fn faults_are_errors(machine: Machine) -> Result {
    let cases = [
        ("data %d = size 1, align 3 {}", Invalid, "power of two"),
        ("data %d = size 1, align 0x80000000 {}", Limit, "alignment"),
        ("data %d = size 1 { \"ab\" }", Invalid, "longer"),
        ("data %d = size 9 { 2: address %d }", Invalid, "passes the end"),
        ("data %d = size 32 { 4: address %d 0: address %d }", Invalid, "overlaps"),
        ("data %d = size 0x7fffffffffffffff {}", Limit, "bytes of data"),
        ("data %d = size 0x100000000 { \"a\" }", Limit, "in one object"),
        ("data %d common = writable size 1 { \"a\" }", Invalid, "common"),
        ("data %d section \".bss.d\" = size 1 { \"a\" }", Invalid, "only zeros"),
        ("data %d section \".tdata\" = size 1 {}", Invalid, "only thread-locals"),
        ("data %d = tls size 8 { 0: address %d }", Symbol, "thread-local"),
        ("data %d = size 0 {}\nalias %d = %e", Symbol, "twice"),
        ("alias %a = %b", Symbol, "needs a definition of %b"),
        ("alias %a = %b\nalias %b = %a", Limit, "cycle"),
        ("bind %f weak", Syntax, "no function %f"),
        ("data %d = size 8 { 0: pointer %d }", Syntax, "`address`"),
        ("data %d = size 8 {", Syntax, "the text ends"),
    ];
    for (text, kind, words) in cases {
        refused(object(machine, text).and_then(|object| object.elf()), kind, words);
    }
    Ok(())
}
