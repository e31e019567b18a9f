//! A function's code does not depend on what its context did before, nor on the threads.

use crate::damage::trial::Language;
use eyot::ir::Module;
use eyot::object::Object;
use eyot::{Code, Context, OptLevel, Options, Target};

const FILES: [&str; 10] = [
    "amdgpu/kernels/scan.ll",
    "amdgpu/reading.ll",
    "calls/tail.clif",
    "constants/loops.clif",
    "control/jump_table.clif",
    "control/stowing.clif",
    "exceptions/tags.clif",
    "llvm/control.ll",
    "sme/tuples.clif",
    "vectors/masked.clif",
];

const TARGETS: [(&str, &str); 4] =
    [("x86_64", "+avx2"), ("aarch64", "+sme2"), ("riscv64", "+v"), ("amdgpu", "")];

fn read(file: &str) -> Module {
    let language = if file.ends_with(".ll") { Language::Llvm } else { Language::Clif };
    let path = format!("{}/filetests/{file}", env!("CARGO_MANIFEST_DIR"));
    language.read(&std::fs::read(path).unwrap()).unwrap()
}

fn each_setup(check: impl Fn(Target, Options)) {
    for (arch, features) in TARGETS {
        for level in [OptLevel::Quick, OptLevel::Speed] {
            let mut options = Options::default();
            options.opt_level = level;
            check(Target::new(arch).unwrap().with_features(features).unwrap(), options);
        }
    }
}

/// Every target refuses some of the functions, so the context also goes on after errors.
#[test]
fn a_used_context_is_as_a_new_one() {
    let modules = FILES.map(read);
    each_setup(|target, options| {
        let elf = |code: Code| {
            let mut object = Object::new(target);
            object.add(code, eyot::ir::Linkage::Export).and_then(|()| object.elf())
        };
        let (mut used, mut compiled) = (Context::new(target, options.clone()), 0);
        for func in modules.iter().flat_map(Module::functions) {
            let fresh = Context::new(target, options.clone()).compile(func).and_then(elf);
            assert!(used.compile(func).and_then(elf) == fresh, "{target}: {func}");
            compiled += usize::from(fresh.is_ok());
        }
        assert!(compiled > 1, "{target}");
    });
}

#[test]
fn reading_again_and_more_threads_change_nothing() {
    each_setup(|target, options| {
        let mut compiled = 0;
        for file in FILES {
            let [one, three] = [1, 3].map(|threads| {
                let mut options = options.clone();
                options.threads = threads;
                Object::from_module(&read(file), &mut Context::new(target, options))?.elf()
            });
            assert!(one == three, "{target}: {file}");
            compiled += usize::from(one.is_ok());
        }
        assert!(compiled > 1, "{target}");
    });
}
