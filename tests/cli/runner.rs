//! `eyot test`: above all, that it fails when it should.

use crate::{ARCHES, Ended, Folder, Tests, tests};
use std::collections::BTreeSet;

pub const TESTS: Tests = &tests![
    run_lines_count_once_each,
    malformed_run_lines_fail,
    nothing_passes_unchecked,
    checks_pass_and_fail,
    qualifiers_choose_the_text_and_the_target,
    verifier_tests_want_the_line_and_the_words,
    only_what_eyot_lacks_is_skipped,
    a_missing_tool_skips_except_in_ci,
    folders_are_searched_and_targets_filter,
    json_has_a_line_for_each_report,
    coverage_lists_idle_rules,
    coverage_wants_a_checked_result,
];
pub const EMULATED: Tests = &tests![
    machine_code_is_judged,
    coverage_follows_only_calls_that_remain,
    coverage_starts_from_what_a_driver_calls,
    a_wrong_name_is_read_as_cranelift_reads_it,
    a_disaster_fails_only_its_own_line
];

const DIVIDE: &str = "function %divide(i32, i32) -> i32 {
block0(v0: i32, v1: i32):
    v2 = iconst.i32 0
    v3 = iadd v0, v2
    v4 = udiv v3, v1
    return v4
}";

/// Tests a file, and asserts how many tests passed, failed and were skipped.
#[track_caller]
fn tally(folder: &Folder, parts: &[&str], counts: [u32; 3], words: &[&str]) {
    folder.write("t.clif", parts.join("\n"));
    check_tally(folder.eyot("test t.clif --timeout 1"), counts, words);
}

#[track_caller]
fn check_tally(ended: Ended, [passed, failed, skipped]: [u32; 3], words: &[&str]) {
    let report = ended.expect((failed > 0).into(), words);
    let last = format!("{passed} passed, {failed} failed, {skipped} skipped");
    assert_eq!(report.lines().last(), Some(&*last), "{report}");
}

const RIGHT: &str = "; run: %divide(7, 2) == 3
; run: %divide(-1, 1) == [0xffffffff] ; all ones
;; run: %divide(7, 2) != 4
; run: %divide(7, 0) traps int_divz
; print: %divide(9, 3)";

const WRONG: &str = "; run: %divide(7, 2) == 4
; run: %divide(7, 2) != 3
; run: %divide(7, 0) != 3
; run: %divide(7, 0) traps int_ovf
; run: %divide(7, 1) traps int_divz";

fn run_lines_count_once_each(folder: &Folder) {
    let words = ["t.clif:14: run: %divide(7, 2) == 4\n    interpreter: gave 3", "(9, 3) gave 3"];
    tally(folder, &["test interpret", DIVIDE, RIGHT, WRONG], [4, 5, 0], &words);
    let saved = ["\u{feff}test interpret", DIVIDE, RIGHT].join("\n").replace('\n', "\r\n");
    tally(folder, &[&saved], [4, 0, 0], &[]);
    tally(folder, &["test optimize", DIVIDE, RIGHT, WRONG], [5, 5, 0], &["after folding"]);
}

fn malformed_run_lines_fail(folder: &Folder) {
    let calls = "%divide(7, 2)|%divide(7, 2) = 3|%divide(7, 2) ==|%divide(7, 2) == [3, 3]|\
        %divide(7) == 3|%divide(7, 2 == 3|%other(7, 2) == 3|%divide(7, 2) == 3.0|%divide(7, 0) traps";
    for call in calls.split('|') {
        tally(folder, &["test interpret", DIVIDE, &format!("; run: {call}")], [0, 1, 0], &[call]);
    }
    tally(folder, &["test interpret", DIVIDE, "; run"], [0, 1, 0], &["2 parameters"]);
}

fn nothing_passes_unchecked(folder: &Folder) {
    let run = "; run: %divide(7, 2) == 3";
    for (header, comment, words) in [
        ("", run, "no `test` line"),
        ("test cat", run, "unknown test `cat`"),
        ("test compile precise-output\ntarget aarch64", "", "unknown test"),
        ("test interpret", "", "no run line"),
        ("test run", run, "need a `target` line"),
        ("test run\ntarget arch64", run, "unknown target"),
        ("test run\ntarget aarch64 has_zba", run, "has_zba"),
        ("test interpret\nset no_fold=origami", run, "origami"),
        ("test verifier", run, "needs `test interpret`"),
        ("test verifier", "; check: udiv", "needs `test compile`"),
        ("test optimize", "; error: udiv", "needs `test verifier`"),
        ("test optimize\n; check: udiv", "", "before the first function"),
        ("test optimize", "; chekc: udiv", "unknown directive"),
        ("test optimize", "; CHECK-NOT: udiv", "unknown directive"),
        ("test optimize", "; sameln: udiv", "unknown directive"),
        ("test optimize", "; run %divide(7, 2) == 3", "colon"),
        ("test optimize", "; check:", "no text"),
        ("test optimize", "; count: udiv", "a number"),
        ("test compile\ntarget aarch64", "; check(riscv64): ret", "no `target` line matches"),
        ("test compile\ntarget aarch64", "; check(arch64): ret", "unknown target"),
        ("test compile\ntarget aarch64", "; check(ir): udiv", "needs `test optimize`"),
    ] {
        tally(folder, &[header, DIVIDE, comment], [0, 1, 0], &[words]);
    }
    tally(folder, &["test verifier"], [0, 1, 0], &["no function"]);
    let broken = DIVIDE.replace("%divide", "%uncalled").replace("v3, v1", "v3, v9");
    tally(folder, &["test interpret", DIVIDE, run, &broken], [1, 1, 0], &["v9"]);
}

fn checks_pass_and_fail(folder: &Folder) {
    let header = "test optimize\nset no_fold=simplify";
    for (checks, passes) in [
        ("; check: =   iadd\n; nextln: udiv\n; not: iadd\n; Note: prose", true),
        ("; check: udiv\n; check: iadd", false),
        ("; check: iadd\n; check: iadd", false),
        ("; check: iadd\n; nextln: return", false),
        ("; nextln: function", false),
        ("; not: udiv\n; check: iadd", true),
        ("; check: iadd\n; not: udiv\n; check: return", false),
        ("; check: iadd\n; not: return", false),
        ("; check: return\n; count: 1 udiv\n; count: 0 sdiv", true),
        ("; count: 2 udiv", false),
    ] {
        tally(folder, &[header, DIVIDE, checks], [passes.into(), (!passes).into(), 0], &[]);
    }
    tally(folder, &["test optimize", DIVIDE, "; check: iadd"], [0, 1, 0], &["line 9: not found"]);
}

fn qualifiers_choose_the_text_and_the_target(folder: &Folder) {
    let header = "test compile\ntest optimize\n\
        target aarch64\ntarget riscv64\ntarget riscv64 has_zba\ntarget s390x";
    let right = "; check(aarch64): udiv w\n; check(riscv64): divuw\n; check(s390x): dlr\n\
        ; check: frame size 0\n; check(ir): udiv v";
    tally(folder, &[header, DIVIDE, right], [2, 0, 0], &[]);
    for (check, place) in [
        ("; check: divuw", "    aarch64 -O2: "),
        ("; check(riscv64 has_zba): frame size 16", "    riscv64 has_zba -O2: "),
        ("; not(riscv64 has_zba=false): divuw", "    riscv64 -O2: "),
        ("; check(ir aarch64): iadd", "optimize test of divide\n    aarch64 -O2: "),
    ] {
        tally(folder, &[header, DIVIDE, check], [1, 1, 0], &[place]);
    }
}

fn verifier_tests_want_the_line_and_the_words(folder: &Folder) {
    let edited = |new: &str| DIVIDE.replace("v3, v1", new);
    tally(folder, &["test verifier", DIVIDE, &edited("v3, v9 ; error: v9")], [2, 0, 0], &[]);
    for wrong in ["v3, v9", "v3, v9 ; error: v8", "v3, v9\n; error: v9", "v3, v1 ; error: v1"] {
        tally(folder, &["test verifier", &edited(wrong)], [0, 1, 0], &[]);
    }
}

fn only_what_eyot_lacks_is_skipped(folder: &Folder) {
    let switch = "function %switch(i64) {\nblock0(v0: i64):\n    v1 = stack_switch v0, v0, v0\n    return\n}
        function %caller(i64) {\n    fn0 = %switch(i64)\nblock0(v0: i64):\n    call fn0(v0)\n    return\n}
        ; run: %switch(0)\n; run: %caller(0)";
    tally(
        folder,
        &["test interpret", switch, DIVIDE, RIGHT],
        [4, 0, 2],
        &["skipped 2: ", "stack switching"],
    );
    let run = "; run: %divide(7, 2) == 3";
    tally(
        folder,
        &["test run\nset tls_model=coff\ntarget aarch64", DIVIDE, run],
        [0, 0, 1],
        &["thread-local"],
    );
    tally(folder, &["test run\ntarget s390x", DIVIDE, run], [0, 0, 1], &["no target"]);
    check_tally(folder.eyot("test t.clif --verbose"), [0, 0, 1], &["SKIP t.clif:10"]);
}

fn a_missing_tool_skips_except_in_ci(folder: &Folder) {
    folder.write("t.clif", ["test interpret\ntest run\ntarget aarch64", DIVIDE, WRONG].join("\n"));
    check_tally(Ended::of(&mut folder.bare_command("test t.clif")), [0, 5, 0], &[]);
    folder.write(
        "t.clif",
        ["test run\ntarget aarch64", DIVIDE, "; run: %divide(7, 2) == 3"].join("\n"),
    );
    let mut command = folder.bare_command("test t.clif");
    check_tally(Ended::of(&mut command), [0, 0, 1], &["aarch64-linux-gnu-gcc is not installed"]);
    check_tally(Ended::of(command.env("CI", "true")), [0, 1, 0], &["not installed"]);
}

fn folders_are_searched_and_targets_filter(folder: &Folder) {
    std::fs::create_dir_all(folder.path("deep/empty")).unwrap();
    folder.write("deep/a.clif", ["test compile\ntarget aarch64", DIVIDE].join("\n"));
    let both = ["test compile\ntarget aarch64\ntarget riscv64", DIVIDE, "; check: divuw"];
    folder.write("b.clif", both.join("\n"));
    folder.write("notes.txt", "not a test");
    check_tally(folder.eyot("test ."), [1, 1, 0], &["b.clif"]);
    check_tally(folder.eyot("test . --target riscv64-linux-gnu"), [1, 0, 0], &["left out 1 file"]);
    folder.eyot("test deep/empty").refused(&["no .clif or .ll file"]);
    folder.eyot("test . missing").refused(&["missing"]);
    folder.eyot("test . --target vax").refused(&["vax"]);
}

fn json_has_a_line_for_each_report(folder: &Folder) {
    folder.write("a.clif", ["test interpret", DIVIDE, RIGHT, WRONG].join("\n"));
    folder.write("b.clif", ["test compile\ntarget s390x", DIVIDE].join("\n"));
    let output = folder.eyot("test a.clif b.clif --json --coverage").expect(1, &[]);
    let lines = output.lines().map(|line| serde_json::from_str(line).unwrap());
    let [a, b, fires, executed] = &lines.collect::<Vec<serde_json::Value>>()[..] else {
        panic!("{output}")
    };
    assert!(a["name"] == "a.clif" && a["passed"] == 4 && a["failed"] == 5, "{a}");
    assert!(a["text"].as_str().unwrap().contains("FAIL a.clif:14"), "{a}");
    assert_eq!(b["skipped"]["the file names no target that eyot has"], 1);
    assert!(fires["name"] == "every rule fires" && fires["failed"] == 1);
    assert!(executed["name"] == "every rule is executed" && executed["passed"] == 1);
}

fn coverage_lists_idle_rules(folder: &Folder) {
    folder.write("t.clif", ["test compile\ntarget riscv64", DIVIDE].join("\n"));
    let report = folder.eyot("test t.clif --coverage").expect(1, &["1 passed, 2 failed"]);
    let idle = report.matches("never fired: ").count();
    assert!(0 < idle && idle < eyot::Rule::all().len() && report.contains("isle/aarch64/"));
    assert_eq!(idle + report.matches("never executed: ").count(), eyot::Rule::all().len());
    let report =
        folder.eyot("test t.clif --coverage --target riscv64").expect(1, &["isle/riscv64/"]);
    assert!(!report.contains("isle/aarch64/") && !report.contains("isle/amdgpu/"));
}

/// Tests a file, and asserts where the rules that are never executed fired, as `LINE for SETUP`.
#[track_caller]
fn unexecuted(folder: &Folder, parts: &[&str], expected: &[&str]) {
    folder.write("t.clif", parts.join("\n"));
    let report = folder.eyot("test t.clif --coverage").expect(1, &["fired rules were executed"]);
    let gaps = report.lines().filter(|line| line.starts_with("never executed: "));
    let places: BTreeSet<_> =
        gaps.map(|gap| gap.split_once("fired at t.clif:").unwrap().1).collect();
    assert_eq!(Vec::from_iter(places), expected, "{}", parts.join("\n"));
}

/// It takes rules that `DIVIDE` does not, both to fold and to lower.
const SQUARE: &str = "function %square(i32) -> i32 {
block0(v0: i32):
    v1 = band v0, v0
    v2 = imul v1, v1
    return v2
}";

fn coverage_wants_a_checked_result(folder: &Folder) {
    let (folds, run) = ("test optimize\ntarget riscv64", "; run: %divide(7, 2) == 3");
    unexecuted(folder, &[folds, DIVIDE, run], &[]);
    unexecuted(folder, &[folds, DIVIDE, "; run: %divide(7, 0) traps int_divz"], &[]);
    for weak in ["", "; print: %divide(7, 2)", "; run: %divide(7, 2) != 4", WRONG] {
        unexecuted(folder, &[folds, DIVIDE, weak], &["3 for riscv64 -O2"]);
    }
    unexecuted(folder, &[folds, DIVIDE, run, SQUARE], &["11 for riscv64 -O2"]);
    // The interpreter runs the function as it was written, and not what the rules made of it.
    let compiles = "test interpret\ntest compile\ntarget riscv64";
    unexecuted(folder, &[compiles, DIVIDE, run], &["4 for riscv64 -O0"]);
}

fn coverage_follows_only_calls_that_remain(folder: &Folder) {
    let header = "test run\ntarget riscv64";
    let caller = |condition: &str| {
        format!(
            "function %caller(i32) -> i32 {{
                fn0 = %square(i32) -> i32
            block0(v0: i32):
                v1 = iconst.i32 0
                brif {condition}, block1, block2
            block1:
                v2 = call fn0(v0)
                return v2
            block2:
                return v0
            }}
            ; run: %caller(1) == 1"
        )
    };
    unexecuted(folder, &[header, SQUARE, &caller("v0")], &[]);
    unexecuted(folder, &[header, SQUARE, &caller("v1")], &["3 for riscv64 -O0"]);
}

fn coverage_starts_from_what_a_driver_calls(folder: &Folder) {
    let file = ["test run\ntarget riscv64", SQUARE, DIVIDE];
    let driver = |result: &str| {
        let declared = "int square(int), divide(int, int);";
        folder.write("t.main.c", format!("{declared} int main(void) {{ return {result}; }}"));
    };
    driver("square(3) != divide(18, 2)");
    unexecuted(folder, &file, &[]);
    driver("divide(18, 2) != 9");
    unexecuted(folder, &file, &["3 for riscv64 -O0"]);
    driver("square(3) == divide(18, 2)");
    unexecuted(folder, &file, &["3 for riscv64 -O0", "9 for riscv64 -O0"]);
}

fn machine_code_is_judged(folder: &Folder) {
    let header = "test run\ntarget aarch64\ntarget riscv64 has_zbb";
    let places = "riscv64 has_zbb -O0, riscv64 has_zbb -O2, aarch64 -O0, aarch64 -O2: gave 3";
    tally(folder, &[header, DIVIDE, RIGHT, WRONG], [4, 5, 0], &[places]);
}

fn a_wrong_name_is_read_as_cranelift_reads_it(folder: &Folder) {
    let remainder = DIVIDE.replace("%divide", "%remainder").replace("udiv", "urem");
    let runs = "; run: %divide(7, 2) == 3\n; run: %divide(7, 2) == 1\n; run: %divide(7, 2) == 2";
    let words = ["t.clif:18: the name is a slip: calling remainder"];
    tally(folder, &["test run\ntarget aarch64", DIVIDE, &remainder, runs], [2, 1, 0], &words);
    let both = "test interpret\ntest run\ntarget aarch64";
    tally(folder, &[both, DIVIDE, &remainder, runs], [1, 2, 0], &[]);
}

fn a_disaster_fails_only_its_own_line(folder: &Folder) {
    let disasters = "function %peek(i64) -> i8 {
    block0(v0: i64):
        v1 = load.i8 v0
        return v1
    }
    function %poke(i64) {
    block0(v0: i64):
        store notrap v0, v0
        return
    }
    function %spin() {
    block0:
        jump block1
    block1:
        jump block1
    }
    function %quit(i32) {
        fn0 = %exit(i32)
    block0(v0: i32):
        call fn0(v0)
        return
    }
    ; run: %peek(0) traps heap_oob
    ; run: %poke(0)
    ; run: %spin()
    ; run: %quit(0)";
    let lost = "function %lost() {\n    fn0 = %nowhere()\nblock0:\n    call fn0()\n    return\n}
    ; run: %lost()";
    let words = ["SIGSEGV at poke+", "ran out of time", "ended the process"];
    for arch in ARCHES {
        let header = format!("test run\ntarget {arch}");
        tally(folder, &[&header, disasters, DIVIDE, RIGHT], [5, 3, 0], &words);
        tally(folder, &[&header, lost, DIVIDE, RIGHT], [4, 1, 0], &["nowhere"]);
    }
}
