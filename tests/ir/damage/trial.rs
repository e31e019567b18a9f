//! Takes any bytes through a reader to code, and panics at whatever eyot must never do.
//!
//! The first line says how to compile. It is a comment to both readers, and has an architecture,
//! then any of its CLIF flags and the words of [`OPTIONS`]: `; riscv64 has_v opt_level=none`.

use eyot::ir::Module;
use eyot::object::Object;
use eyot::{Context, Error, ErrorKind, Options, Target, clif, llvm};
use fastrand::Rng;

const TARGETS: [&str; 13] = [
    "x86_64",
    "x86_64 has_avx",
    "x86_64 haswell",
    "aarch64",
    "aarch64 has_lse use_bti use_csdb sign_return_address",
    "aarch64 has_sve",
    "aarch64 has_sme2",
    "aarch64 has_sve2 has_sme2 has_sme_i16i64 has_sme_f64f64",
    "aarch64-apple-darwin",
    "riscv64",
    "riscv64 has_c=false has_zba has_zbb has_zbs has_zicond",
    "riscv64 has_v",
    "amdgpu",
];

/// Settings, folds to turn off, and more work; each is asked for once in so many times.
const OPTIONS: [(&str, u8); 14] = [
    ("opt_level=none", 2),
    ("preserve_frame_pointers", 8),
    ("enable_pinned_reg", 8),
    ("enable_nan_canonicalization", 12),
    ("regalloc_checker", 8),
    ("simplify", 6),
    ("value_numbering", 12),
    ("memory", 12),
    ("stack_map", 12),
    ("no_constant_pools", 12),
    ("explain", 8),
    ("inlining", 4),
    ("reprint", 8),
    ("again", 12),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Clif,
    Llvm,
}

impl Language {
    pub fn read(self, bytes: &[u8]) -> eyot::Result<Module> {
        match self {
            Self::Clif => clif::read_module(&String::from_utf8_lossy(bytes)),
            Self::Llvm => llvm::Reader::new().read_bytes(bytes),
        }
    }
}

/// How far an input got.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Reached {
    Nothing,
    Module,
    Code,
}

/// A first line. Half of the time it keeps the target of `old`, which the text may need.
pub fn random_heading(old: &str, rng: &mut Rng) -> String {
    let own = old.split_whitespace().skip(1).filter(|word| OPTIONS.iter().all(|o| o.0 != *word));
    let mut words: Vec<_> = own.collect();
    if words.is_empty() || rng.bool() {
        words = vec![TARGETS[rng.usize(..TARGETS.len())]];
    }
    words.extend(OPTIONS.iter().filter(|option| rng.u8(..option.1) == 0).map(|option| option.0));
    format!("; {}\n", words.join(" "))
}

pub fn run(language: Language, bytes: &[u8]) -> Reached {
    let text = &*String::from_utf8_lossy(bytes);
    let module = match language.read(bytes) {
        Ok(module) => module,
        Err(error) => {
            // Only bitcode and UTF-16 are refused as a whole.
            assert!(error.line().is_some() || str::from_utf8(bytes).is_err(), "no line: {error}");
            check_refusal(error, text);
            if language == Language::Clif {
                // This one goes on after a bad function.
                clif::File::read(text).err().into_iter().for_each(|e| check_refusal(e, text));
            }
            return Reached::Nothing;
        }
    };
    let heading: Vec<_> = text.lines().next().unwrap_or("").split(' ').skip(1).collect();
    if heading.contains(&"reprint") {
        check_reprint(&module);
    }
    match compile(module, &heading) {
        Ok(()) => Reached::Code,
        Err(error) => {
            check_refusal(error, text);
            Reached::Module
        }
    }
}

fn check_refusal(error: Error, text: &str) {
    let shown = error.clone().with_source("input", text).to_string();
    assert!(error.kind() != ErrorKind::Internal, "{shown}");
    assert!(shown.contains("--> input"), "{shown}");
}

fn check_reprint(module: &Module) {
    let printed = module.to_string();
    let again = clif::read_module(&printed).unwrap_or_else(|error| {
        panic!("not read back: {}", error.with_source("printed", &printed));
    });
    assert_eq!(again.functions().len(), module.functions().len());
}

fn compile(mut module: Module, heading: &[&str]) -> eyot::Result<()> {
    let mut target = Target::new(heading.first().unwrap_or(&""))?;
    let mut options = Options::default();
    for &word in &heading[1..] {
        match word {
            "no_constant_pools" => options.constant_pools = false,
            "explain" => (options.explain, options.trace_rules) = (true, true),
            "inlining" => module.allow_inlining(),
            "reprint" | "again" => {}
            _ if OPTIONS.iter().all(|option| option.0 != word) => {
                target = target.with_clif_flag(word)?;
            }
            _ => match word.parse() {
                Ok(fold) => options.disable(fold),
                Err(_) => options.apply_clif_setting(word)?,
            },
        }
    }
    let mut context = Context::new(target, options);
    let object = Object::from_module(&module, &mut context)?;
    if heading.contains(&"reprint") {
        for func in module.functions() {
            context.fold(func).unwrap_or_else(|error| panic!("compiled, not folded: {error}"));
        }
    }
    let elf = object.elf()?;
    if heading.contains(&"again") {
        let again = Object::from_module(&module, &mut context).and_then(|object| object.elf());
        assert!(again.is_ok_and(|again| again == elf), "a used context gives other code");
    }
    object.assembly().map(drop)
}
