//! However a file is saved, and however its names are spelled, it compiles to the same bytes.

use crate::damage::trial::Language;
use crate::{clif, llvm};
use eyot::object::Object;
use eyot::{Context, Options, Target};

const KERNEL: &str = r#"target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @"größe"(ptr addrspace(1) %v, i32 %m) {
entry:
  store i32 %m, ptr addrspace(1) %v
  ret void
}
"#;

/// Each of these defines or uses the symbol `größe`.
const SAMPLES: [(Language, &str, &[&str]); 3] = [
    (Language::Clif, clif::SAMPLE, &["x86_64", "aarch64", "riscv64"]),
    (Language::Llvm, llvm::SAMPLE, &["x86_64", "aarch64", "riscv64"]),
    (Language::Llvm, KERNEL, &["amdgpu"]),
];

fn outputs(language: Language, text: &str, arch: &str) -> (Vec<u8>, String) {
    let module = language.read(text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let mut context = Context::new(Target::new(arch).unwrap(), Options::default());
    let object = Object::from_module(&module, &mut context).unwrap();
    (object.elf().unwrap(), object.assembly().unwrap())
}

fn check(variants: impl Fn(Language, &str) -> Vec<String>) {
    for (language, text, arches) in SAMPLES {
        for arch in arches {
            let expected = outputs(language, text, arch);
            for variant in variants(language, text) {
                assert_ne!(variant, text);
                assert!(outputs(language, &variant, arch) == expected, "{arch}: {variant:?}");
            }
        }
    }
}

#[test]
fn ways_of_saving() {
    check(|_, text| {
        vec![
            text.replace('\n', "\r\n"),
            text.replacen('\n', "\r\n", 3),
            format!("; first\n{text}").replace('\n', "\r"),
            format!("\u{feff}{text}"),
            text.replace("  ", "\t").replace(", ", " ,\t"),
            text.replace(", ", ","),
            text.replace('\n', &format!("{:19}\n", "")),
            text.trim_end().to_owned(),
            text.replace('\n', " ; größer → 日本語 😀 \"}\n\n") + "; no newline",
        ]
    });
}

#[test]
fn spellings_of_names() {
    check(|language, text| match language {
        Language::Clif => vec![
            text.replace("%größe", "%\"größe\""),
            text.replace("%größe", r#"%"gr\c3\B6\C3\9fe""#),
            text.replace("%memory", r#"%"m\65mory""#),
        ],
        Language::Llvm => vec![
            text.replace("@\"größe\"", r#"@"gr\c3\B6\C3\9fe""#),
            text.replacen("%v,", "%\"v\",", 1),
            text.replace("%m,", "%\"名 前\",").replace("%m)", "%\"名 前\")"),
            text.replace("entry:", "\"début; {\":"),
        ],
    });
}

#[test]
fn names_stay_text() {
    for (language, text, arches) in SAMPLES {
        let (elf, assembly) = outputs(language, text, arches[0]);
        assert!(String::from_utf8_lossy(&elf).contains("größe\0"));
        assert!(assembly.contains("\"größe\""), "{assembly}");
        assert!(language.read(text.as_bytes()).unwrap().to_string().contains("%größe"));
    }
}
