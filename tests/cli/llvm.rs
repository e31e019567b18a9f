//! The commands on LLVM IR.

use crate::{ARCHES, Ended, Folder, Tests, tests};
use std::fs::File;

pub const TESTS: Tests = &tests![
    the_text_tells_its_language_and_target,
    folded_ir_compiles_again,
    skipped_functions_may_hold_anything,
    faults_name_their_place,
    explain_shows_references_as_compiled,
    the_interpreter_has_the_data,
];

pub const EMULATED: Tests = &tests![machine_code_has_the_data, a_driver_is_a_test];

/// `@scaled` calls `@factor` with an argument that it does not take, as old C may.
const SCALED: &str = "; test the scale
@scale = internal global i32 3
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }]
  [{ i32, ptr, ptr } { i32 65535, ptr @start, ptr null }]

define internal void @start() {
  store i32 4, ptr @scale
  ret void
}

define weak i32 @factor() {
  %scale = load i32, ptr @scale
  ret i32 %scale
}

define i32 @scaled(i32 %x) {
  %factor = call i32 @factor(i64 0)
  %product = mul i32 %x, %factor
  ret i32 %product
}
";

fn for_arch(arch: &str) -> String {
    format!("{SCALED}target triple = \"{arch}-unknown-linux-gnu\"\n")
}

fn the_text_tells_its_language_and_target(folder: &Folder) {
    for (arch, multiply) in [("riscv64", "mulw"), ("aarch64", "mul w0")] {
        folder.write("text", format!("\u{feff}{}", for_arch(arch).replace('\n', "\r\n")));
        let expected = [multiply, ".weak factor", ".init_array", ".cfi_startproc"];
        let assembly = folder.eyot("compile text").expect(0, &expected);
        let text = File::open(folder.path("text")).unwrap();
        assert_eq!(Ended::of(folder.command("compile - --jobs 2").stdin(text)).ok(), assembly);
    }
    folder.eyot("compile text --target riscv64 --stats").expect(0, &["\"functions\":3"]);
    folder.write("f.ll", for_arch("s390x"));
    folder.eyot("compile f.ll").refused(&["s390x", "--target"]);
}

fn folded_ir_compiles_again(folder: &Folder) {
    for arch in ARCHES {
        folder.write("f.ll", for_arch(arch));
        let ir = folder.eyot("compile f.ll --emit ir").expect(0, &["\nfunction %scaled(", "\n}\n"]);
        folder.write("f.clif", ir);
        assert_eq!(folder.eyot("compile f.clif").ok(), folder.eyot("compile f.ll").ok());
    }
}

fn skipped_functions_may_hold_anything(folder: &Folder) {
    folder.write("f.ll", for_arch("aarch64").replace("ret i32 %scale", "what is this"));
    folder.eyot("compile f.ll").refused(&["f.ll:13"]);
    let assembly = folder.eyot("compile f.ll --skip-function factor").expect(0, &["bl factor"]);
    assert!(!assembly.contains("factor:"), "{assembly}");
    folder.eyot("compile f.ll --skip-function missing").refused(&["missing"]);
}

fn faults_name_their_place(folder: &Folder) {
    folder.write("f.bc", b"BC\xc0\xde\x35\x14\0\0");
    folder.eyot("compile f.bc --target riscv64").refused(&["llvm-dis"]);
    folder.write("f.ll", "\n@one = global i8 1, section \".bss\"\n");
    folder.eyot("compile f.ll --target riscv64").refused(&["only zeros", "f.ll:2", "@one = "]);
}

fn explain_shows_references_as_compiled(folder: &Folder) {
    folder.write("f.ll", for_arch("aarch64"));
    let text = folder.eyot("explain f.ll").expect(0, &["%product = mul i32 %x", ":lo12:scale"]);
    assert!(!text.contains("triple") && !text.contains(".cfi"), "{text}");
}

fn the_interpreter_has_the_data(folder: &Folder) {
    folder.write("f.ll", for_arch("s390x"));
    assert_eq!(folder.eyot("run f.ll --call @factor()").expect(0, &["interpreter"]), "4\n");
}

fn machine_code_has_the_data(folder: &Folder) {
    for arch in ARCHES {
        folder.write("f.ll", for_arch(arch));
        assert_eq!(folder.eyot("run f.ll --call scaled(5)").expect(0, &["code"]), "20\n");
    }
}

fn a_driver_is_a_test(folder: &Folder) {
    let driver = |bytes| {
        format!(
            r#"#include <stdio.h>
            int scaled(int);
            int main(void) {{
                long bytes;
            #ifdef __aarch64__
                __asm__(".arch_extension sve\n rdvl %0, #1" : "=r"(bytes));
            #else
                __asm__("csrr %0, 0xc22" : "=r"(bytes));
            #endif
                printf("vectors of %ld bytes\n", bytes);
                return scaled(bytes) != 4 * {bytes};
            }}"#
        )
    };
    folder.write("f.main.c", driver(64));
    folder.write("f.ll", format!("; test compile\n; target riscv64\n{SCALED}"));
    folder.eyot("test f.ll").expect(1, &["needs `test run`"]);
    let targets = "; target riscv64 has_v vlen=512\n; target aarch64 vlen=512\n";
    folder.write("f.ll", format!("; test run\n{targets}{SCALED}"));
    folder.eyot("test f.ll").expect(0, &["1 passed, 0 failed"]);
    folder.write("f.ll", format!("; test run\n; target riscv64 has_v\n{SCALED}"));
    folder.eyot("test f.ll").expect(1, &["the driver failed", "vectors of 16 bytes", "1 failed"]);
}
