//! `eyot run`.

use crate::{ARCHES, Ended, Folder, Tests, tests};

pub const TESTS: Tests = &tests![
    without_tools_it_interprets,
    bad_calls_are_refused,
    a_name_is_never_taken_for_its_start
];
pub const EMULATED: Tests = &tests![it_runs_machine_code, functions_may_call_the_c_library];

const DIVIDE: &str = "function %divide(i32, i32) -> i32, i32 {
block0(v0: i32, v1: i32):
    v2 = sdiv v0, v1
    v3 = srem v0, v1
    return v2, v3
}
function %probe(i32) probestack {
block0(v0: i32):
    return
}
";

fn without_tools_it_interprets(folder: &Folder) {
    folder.write("f.clif", DIVIDE);
    let other = ARCHES.iter().find(|&&arch| arch != std::env::consts::ARCH).unwrap();
    let run = |call| {
        let args = format!("run f.clif --target {other} --call");
        Ended::of(folder.bare_command(&args).arg(call))
    };
    assert_eq!(run("divide(-7, 2)").expect(0, &["interpreter", "not installed"]), "[-3, -1]\n");
    run("%divide(1, 0)").refused(&["trapped with int_divz"]);
    assert_eq!(folder.eyot("run f.clif --call divide(0x10,3)").expect(0, &["running"]), "[5, 1]\n");
}

fn bad_calls_are_refused(folder: &Folder) {
    folder.write("f.clif", DIVIDE);
    for (call, words) in [
        ("divide", "not a call"),
        ("divide(1,2)==3", "follows the call"),
        ("multiply(1,2)", "no function `multiply`"),
        ("divide(1)", "2 parameters, not 1"),
        ("divide(1,two)", "`two` is not an integer"),
        ("divide(1,0x100000000)", "32 bits"),
        ("probe(1)", "f.clif:7"),
        ("divide(1,2) --target vax", "vax"),
    ] {
        folder.eyot(&format!("run f.clif --call {call}")).refused(&[words]);
    }
}

fn a_name_is_never_taken_for_its_start(folder: &Folder) {
    folder.write("f.ll", "define i32 @a() { ret i32 1 }\ndefine i32 @a-b() { ret i32 2 }");
    for name in ["a-b", "@a-b", "@\"a-b\""] {
        assert_eq!(
            folder.eyot(&format!("run f.ll --call {name}()")).expect(0, &["running"]),
            "2\n"
        );
        let story = folder.eyot(&format!("explain f.ll --target aarch64 --function {name}")).ok();
        assert!(story.starts_with("a-b for"), "{story}");
    }
    folder.eyot("run f.ll --call @a-c()").refused(&["no function `@a-c`"]);
}

fn it_runs_machine_code(folder: &Folder) {
    folder.write("f.clif", DIVIDE);
    for arch in ARCHES {
        let run = |call| folder.eyot(&format!("run f.clif --target {arch} --call {call}"));
        let how = if arch == std::env::consts::ARCH { "JIT" } else { "QEMU" };
        assert_eq!(run("divide(-7,2)").expect(0, &[arch, how]), "[-3, -1]\n");
        run("divide(1,0)").refused(&["trapped with int_divz"]);
        run("divide(-2147483648,-1)").refused(&["trapped with int_ovf"]);
    }
}

fn functions_may_call_the_c_library(folder: &Folder) {
    let text = "function %main(i32) -> i32 {
        fn0 = %putchar(i32 sext) -> i32
    block0(v0: i32):
        v1 = call fn0(v0)
        return v1
    }";
    folder.write("f.clif", text);
    folder.write("lost.clif", text.replace("putchar", "nowhere"));
    for arch in ARCHES {
        let run = |file| folder.eyot(&format!("run {file} --target {arch} --call main(65)"));
        assert_eq!(run("f.clif").ok(), "A65\n");
        run("lost.clif").refused(&["nowhere"]);
    }
}
