//! What SME's calling convention refuses, and what it tells an unwinder.

use crate::errors::refused;
use crate::{LEVELS, Machine, Result, compile};
use eyot::ErrorKind::{Invalid, Unsupported};
use libtest_mimic::Trial;

pub fn trials(machine: Machine) -> Vec<Trial> {
    let name = |test| format!("{}::sme_{test}", machine.name);
    match machine.name {
        "aarch64" => vec![
            Trial::test(name("faults_are_named"), move || faults_are_named(machine)),
            Trial::test(name("length_is_described"), move || length_is_described(machine)),
        ],
        _ => vec![Trial::test(name("is_refused"), move || {
            let text = calling("streaming", "", "()");
            refused(compile(machine.target("")?, LEVELS[1], &text), Unsupported, "no streaming");
            Ok(())
        })],
    }
}

/// A function with the attributes `interface` and `own`, that calls one with no parameters.
fn calling(interface: &str, own: &str, callee: &str) -> String {
    let result = if callee.contains("->") { "v0 = " } else { "" };
    format!(
        "function %f() {interface} {{\n{own}\nfn0 = %g{callee}\nblock0:\n{result}call fn0()\nreturn\n}}"
    )
}

fn faults_are_named(machine: Machine) -> Result {
    for (features, text, kind, words) in [
        ("", calling("streaming", "", "()"), Unsupported, "needs SME"),
        ("", calling("", "", "() streaming"), Unsupported, "needs SME"),
        (
            "has_sme has_sve",
            calling("", "", "() -> i8x16xN streaming"),
            Invalid,
            "the caller lacks the attribute `streaming`",
        ),
        (
            "has_sme",
            calling("streaming", "", "() -> i8x16xN"),
            Invalid,
            "the callee lacks the attribute `streaming`",
        ),
        (
            "has_sme",
            calling("", "", "() -> i8x16xN streaming"),
            Unsupported,
            "attribute `streaming`",
        ),
        ("has_sme", calling("", "", "() shares_za"), Invalid, "lacks the attribute `shares_za`"),
        (
            "has_sme2",
            calling("", "new_za", "() shares_zt0"),
            Invalid,
            "lacks the attribute `shares_zt0`",
        ),
        (
            "has_sme2",
            calling("shares_zt0", "new_za", "() shares_zt0"),
            Unsupported,
            "shares only ZT0",
        ),
        ("has_sme", calling("streaming", "", "() -> i8x2"), Unsupported, "cannot pass i8x2"),
    ] {
        for level in LEVELS {
            refused(compile(machine.target(features)?, level, &text), kind, words);
            refused(compile(machine.target(features)?, level, &text), kind, "%f");
        }
    }
    for (interface, line, words) in [
        ("streaming", "v4 = reduce_fadd_ordered v0, v1", "lanes in order"),
        ("streaming", "v4 = masked_gather v2, v3, v0", "cannot gather"),
        ("streaming_compatible", "masked_scatter v0, v2, v3\nv4 = fneg v1", "cannot scatter"),
    ] {
        let result = if line.contains("gather") { "f64x2xN" } else { "f64" };
        let text = format!(
            "function %f(f64x2xN, f64, i64x2xN, i1x2xN) -> {result} {interface} {{
             block0(v0: f64x2xN, v1: f64, v2: i64x2xN, v3: i1x2xN):\n{line}\nreturn v4\n}}"
        );
        refused(compile(machine.target("has_sme has_sve")?, LEVELS[1], &text), Unsupported, words);
    }
    Ok(())
}

/// DWARF's register 46 is VG, and 72 to 79 are d8 to d15.
fn length_is_described(machine: Machine) -> Result {
    for level in LEVELS {
        let object =
            compile(machine.target("has_sme has_sve")?, level, &calling("", "", "() streaming"))?;
        let assembly = object.assembly()?;
        assert!(assembly.contains(".variant_pcs g") && !assembly.contains(".variant_pcs f"));
        let (before, _) = assembly.split_once("smstart").ok_or("no change of mode")?;
        let number = |text: &str, after: &str| -> Option<i32> {
            let rest = text.rsplit_once(after)?.1;
            rest[..rest.find(|c: char| c != '-' && !c.is_ascii_digit())?].parse().ok()
        };
        let stored = number(before, "str x17, [sp, #").unwrap_or(0);
        let frame = number(before, ".cfi_def_cfa 31, ").ok_or(assembly.clone())?;
        assert_eq!(number(before, ".cfi_offset 46, "), Some(stored - frame), "{assembly}");
        assert!((72..80).all(|d| before.contains(&format!(".cfi_offset {d}, "))), "{assembly}");
    }
    Ok(())
}
