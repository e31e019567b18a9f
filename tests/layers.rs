//! Imports run one way: each part of the library names only those beneath it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::read_to_string;
use std::path::{Path, PathBuf};

/// Each part, and those that it stands on. It may also use all that they may. A file belongs to the
/// longest path that starts its own.
const LAYERS: &[(&str, &[&str])] = &[
    ("error", &[]),
    ("suggest", &[]),
    ("limits", &["error"]),
    ("options", &["error"]),
    ("report", &["options"]),
    ("regalloc", &["limits", "options"]),
    ("ir", &["limits", "suggest"]),
    ("read", &["ir"]),
    ("gpu", &["ir"]),
    ("interpret", &["gpu"]),
    ("inline", &["ir", "options"]),
    ("prelude", &["ir"]),
    ("target", &["ir", "options"]),
    ("code", &["target"]),
    ("target::link", &["code"]),
    ("machine", &["target::link", "prelude", "regalloc", "report"]),
    ("fold", &["machine"]),
    ("target::aarch64", &["machine"]),
    ("target::riscv64", &["machine"]),
    ("target::x86_64", &["machine"]),
    ("target::amdgpu", &["fold"]),
    (
        "target::backend",
        &["target::aarch64", "target::riscv64", "target::x86_64", "target::amdgpu"],
    ),
    ("compile", &["target::backend", "inline"]),
    ("unwind", &["target::link"]),
    ("object", &["compile", "gpu", "unwind"]),
    ("jit", &["compile", "unwind"]),
    ("jit::cranelift", &["jit", "read"]),
    ("internals", &["target::backend", "interpret"]),
];

/// A file's text without its comments and its unit tests. In a module within the file, `super` is
/// the file's own `self`.
fn code_of(file: &Path) -> String {
    let (text, mut code, mut is_inner) = (read_to_string(file).unwrap(), String::new(), false);
    for line in text.lines().take_while(|&line| line != "mod tests {") {
        let line = line.split("//").next().unwrap();
        if line.starts_with(|c: char| !c.is_whitespace()) {
            is_inner = line.split(' ').any(|word| word == "mod") && line.ends_with('{');
        }
        code += &(line.replacen("super::", "self::", is_inner.into()) + "\n");
    }
    code
}

/// The paths that the start of `text` spells: `a::{b, c::d}` is `a::b` and `a::c::d`.
fn paths(text: &mut &str) -> Vec<String> {
    let end = text.find(|c: char| !c.is_alphanumeric() && !"_:".contains(c)).unwrap();
    let stem = text[..end].to_owned();
    *text = &text[end..];
    if !(stem.ends_with("::") && text.starts_with('{')) {
        return vec![stem];
    }
    let mut all = Vec::new();
    while !text.starts_with('}') {
        *text = text[1..].trim_start();
        all.extend(paths(text).into_iter().map(|rest| format!("{stem}{rest}")));
        *text = &text[text.find([',', '}']).unwrap()..];
    }
    *text = &text[1..];
    all.retain(|path| !path.ends_with("::"));
    all
}

/// What the file of `module` names through `crate` or `super`, by paths from the crate's root.
fn imports(module: &str, code: &str) -> Vec<String> {
    let starts =
        ["crate::", "super::", "self::super::"].into_iter().flat_map(|it| code.match_indices(it));
    let starts = starts.filter(|&(at, _)| !code[..at].ends_with("::"));
    let absolute = |path: String| {
        let mut words: Vec<_> = module.split("::").collect();
        path.split("::").for_each(|word| match word {
            "crate" => words.clear(),
            "self" => {}
            "super" => _ = words.pop(),
            _ => words.push(word),
        });
        words.join("::")
    };
    starts.flat_map(|(at, _)| paths(&mut &code[at..])).map(absolute).collect()
}

fn part_of(path: &str) -> &'static str {
    let within = |part: &&str| format!("{path}::").starts_with(&format!("{part}::"));
    let parts = LAYERS.iter().map(|row| row.0).filter(within);
    parts.max_by_key(|part| part.len()).unwrap_or_else(|| panic!("`{path}` is in no layer"))
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    files.filter(|file| file.extension().is_some_and(|it| it == "rs")).collect()
}

#[test]
fn imports_run_one_way() {
    let mut allowed: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for &(part, beneath) in LAYERS {
        let inherited = beneath.iter().flat_map(|it| allowed[it].clone());
        allowed.insert(part, inherited.chain([part]).collect());
    }
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lib = code_of(&root.join("lib.rs"));
    let exported = lib.split("pub use ").skip(1).flat_map(|mut text| paths(&mut text));
    let exported: BTreeMap<_, _> =
        exported.map(|path| (path.rsplit("::").next().unwrap().to_owned(), path)).collect();

    let mut faults = BTreeSet::new();
    for file in sources(&root) {
        let name = file.strip_prefix(&root).unwrap().with_extension("");
        let words = name.iter().map(|word| word.to_str().unwrap()).filter(|&word| word != "mod");
        let module = words.collect::<Vec<_>>().join("::");
        if module == "lib" || module.starts_with("bin::") {
            continue;
        }
        for path in imports(&module, &code_of(&file)) {
            let used = part_of(exported.get(path.split("::").next().unwrap()).unwrap_or(&path));
            if !allowed[part_of(&module)].contains(used) {
                faults.insert(format!("`{module}` uses `{path}`"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
