//! Bad text gives an error of the right kind, on the right line, that says why.

use eyot::ErrorKind::{self, Invalid, Limit, Syntax, Unsupported};
use eyot::clif;

/// The line that `text` marks with `;!` must be blamed, for `cause`.
#[track_caller]
fn check(text: &str, kind: ErrorKind, cause: &str) {
    let Err(error) = clif::read(text) else { panic!("accepted: {text}") };
    let line = text.lines().position(|line| line.contains(";!")).map(|index| index as u32 + 1);
    assert_eq!((error.kind(), error.line()), (kind, line), "{error}\n{text}");
    assert!(error.to_string().contains(cause), "`{cause}` is not in: {error}");
}

fn with_declarations(lines: &str) -> String {
    format!("function %f() {{\n{lines} ;!\nblock0:\nreturn\n}}")
}

/// Unless `lines` mark another, their last is to blame.
fn with_body(lines: &str) -> String {
    format!(
        "function %f(i32, i64, f32) {{
            fn0 = %g(i32) -> i8
        block0(v0: i32, v1: i64, v2: f32):
            {lines} ;!
            return
        }}"
    )
}

#[test]
fn syntax() {
    for (lines, cause) in [
        ("v3 = iadd v0 v0", "expected `,`, found `v0`"),
        ("v3 = iadd v0,", "expected a value before the line's end"),
        ("v3 = iadd v0, 1", "expected a value, found `1`"),
        ("v3 iadd v0, v0", "expected `=`"),
        ("v3 = iad v0, v0", "did you mean `iadd`?"),
        ("v3 = frobnicate v0", "unknown instruction `frobnicate`"),
        ("v3 = iconst 1", "`iconst` needs a type"),
        ("v3 = iconst.i33 1", "expected a type, found `i33`"),
        ("v3 = iconst.i64 0x1_0000_0000_0000_0000", "does not fit in 64 bits"),
        ("v3 = f32const 0x1.000001p0", "not a value of type f32"),
        ("v3 = icmp lt v0, v0", "expected a condition"),
        ("v3 = load.i8 v1+0x80000000", "an offset cannot be 2147483648"),
        ("trapz v0, user251", "expected a trap code"),
        ("ss0 = explicit_slot 8", "declarations go before the first block"),
        ("@xyz nop", "expected a position"),
        ("nop €", "found `€`"),
    ] {
        check(&with_body(lines), Syntax, cause);
    }
    for (lines, cause) in [
        ("ss0 = explicit_slot -1", "a slot's size cannot be -1"),
        ("ss0 = explicit_slot 8, align = 3", "power of two"),
        ("region0 = 1 \"open", "does not end"),
        ("fn0 = g()", "expected a name"),
        ("v0 = iconst.i8 0", "expected a declaration or a block"),
    ] {
        check(&with_declarations(lines), Syntax, cause);
    }
    check("\nfunktion %f() { ;!", Syntax, "expected `function`");
    check("function %f() {\nblock0:\nreturn ;!\n\n", Syntax, "the text ends");
}

#[test]
fn names() {
    for (lines, cause) in [
        ("v3 = ineg v9", "v9 is not defined"),
        ("v0 = iconst.i8 0", "v0 is defined twice"),
        ("v3 -> v3", "v3 is an alias of itself"),
        ("v3 = stack_addr.i64 ss2", "ss2 is not defined"),
        ("call fn1()", "fn1 is not defined"),
        ("v3 = load.i8 region0 v1", "region0 is not defined"),
        ("jump block5 ;!\nblock1:", "block5 is not defined"),
        ("return\nblock0:", "block0 is defined twice"),
        ("v3 = load_param.i8 3", "no parameter 3"),
    ] {
        check(&with_body(lines), Invalid, cause);
    }
    check(&with_declarations("sig0 = ()\nsig0 = ()"), Invalid, "sig0 is defined twice");
    check(&with_declarations("stack_limit = gv0"), Invalid, "gv0 is not defined");
}

#[test]
fn types() {
    for (lines, cause) in [
        ("v3 = iadd v0, v1", "v1 has type i64, but `iadd` needs i32"),
        ("v3 = iadd.i64 v0, v0", "the suffix is i64, but v0 has type i32"),
        ("v3 = ineg.i8 v4 ;!\nv4 = ineg v0", "the suffix is i8, but v4 has type i32"),
        ("v3 = iadd v2, v2", "`iadd` does not work on f32"),
        ("v3, v4 = isplit v2", "`isplit` does not work on f32"),
        ("v3 = iadd_imm v2, 1", "`iadd_imm` does not work on f32"),
        ("v3 = uextend.i32 v1", "narrower than i32"),
        ("v3 = bitcast.f64 v0", "the size of f64"),
        ("v3 = iconst.i8 256", "256 does not fit in an i8"),
        ("v3 = load.i8 v0", "v0 has type i32, but `load` needs i64"),
        ("v3 = load.i8 big little v1", "both `little` and `big`"),
        ("nop.i8", "`nop` takes no type"),
        ("v3 = ineg v3", "nothing gives v3 a type"),
        ("v3 = call fn0(v1)", "arguments are (i64), but must be (i32)"),
        ("call fn0(v0)", "`call` has 1 result, but the line names 0"),
        ("v3 = uadd_overflow v0, v0", "has 2 results, but the line names 1"),
        ("jump block1(v0) ;!\nblock1(v3: i8):", "block1 are (i32), but must be (i8)"),
        ("return v0 ;!\nblock1:", "returned values are (i32), but must be ()"),
        ("return_call fn0(v0) ;!\nblock1:", "results must be declared as the caller's are"),
    ] {
        check(&with_body(lines), Invalid, cause);
    }
    check("function %f(i8) { ;!\nblock0:\nreturn\n}", Invalid, "entry block's parameters");
}

#[test]
fn structure_and_dominance() {
    for (lines, cause) in [
        ("v3 = ineg.i32 v3", "v3 is defined in block0, and does not dominate"),
        ("v3 = ineg v4 ;!\nv4 = ineg v0", "v4 is defined in block0, and does not dominate"),
        (
            "brif v0, block1, block2\nblock1:\nv3 = ineg v0\njump block2\nblock2:\nv4 = ineg v3",
            "v3 is defined in block1, and does not dominate",
        ),
        ("jump block2\nblock1(v3: i8):\njump block2\nblock2:\ntrapz v3, user1", "not dominate"),
        ("nop ;!\nblock1:", "block0 has no terminator"),
        ("return\nnop", "block0 goes on after its terminator"),
        ("jump block0(v0, v1, v2) ;!\nblock1:", "the entry block cannot be branched to"),
    ] {
        check(&with_body(lines), Invalid, cause);
    }
    check("function %f() { ;!\n}", Invalid, "no blocks");
}

#[test]
fn what_eyot_lacks_is_named() {
    for (lines, cause) in [
        ("v3 = get_exception_handler_address.i64 block0, 0", "the address of a handler"),
        ("v3 = stack_switch v1, v1, v1", "stack switching"),
    ] {
        check(&with_body(lines), Unsupported, cause);
    }
    for (lines, cause) in
        [("sig0 = () probestack", "stack probes"), ("sig0 = (i8) -> i8 probestack", "probestack")]
    {
        check(&with_declarations(lines), Unsupported, cause);
    }
}

#[test]
fn limits() {
    check(&with_body("stackmap 1, 65537, []"), Limit, "limit of 65536");
    let params = vec!["i8"; 16385].join(", ");
    check(&format!("function %f({params}) {{ ;!\nblock0:\nreturn\n}}"), Limit, "limit of 16384");
}

#[test]
fn a_message_shows_the_place_in_characters() {
    let text = "\u{feff}function %größe() { block0: jmp block1 }";
    let error = clif::read(text).unwrap_err().with_source("a.clif", text);
    let expected = "\
unknown instruction `jmp`
 --> a.clif:1:29, in %größe
  |
1 | function %größe() { block0: jmp block1 }
  |                             ^^^
  = help: did you mean `jump`?";
    assert_eq!(error.to_string(), expected);
}
