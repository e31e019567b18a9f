//! What the reader accepts, and that the printer's text reads back.

use super::SAMPLE;
use crate::{on_small_stack, print, reprint, result_of};
use eyot::clif;
use eyot::ir::{Builder, CallConv, Scalar, Signature};

#[track_caller]
fn evaluate(text: &str, args: &[Scalar]) -> i128 {
    let functions = clif::read(text).unwrap();
    let result = result_of(&functions, args);
    assert_eq!(result_of(&clif::read(&print(&functions)).unwrap(), args), result);
    result
}

/// Runs `body`, which makes `v9` of type `ty` from `v0`.
#[track_caller]
fn apply(body: &str, argument: Scalar, ty: &str) -> i128 {
    let from = argument.ty();
    let text = format!(
        "function %f({from}) -> {ty} {{
            ss4 = explicit_slot 16
        block0(v0: {from}):
            {body}
            return v9
        }}"
    );
    evaluate(&text, &[argument])
}

#[test]
fn printed_text_reads_back_unchanged() {
    assert_eq!(reprint(SAMPLE), SAMPLE);
}

#[test]
fn any_name_survives_printing() {
    for name in ["a b", "\"", "\\41", "line\nbreak", "ü.$", "u1:2", "u1:", "%", ";", "Memcpy"] {
        let mut b = Builder::new(name, Signature::new(&[], &[]));
        b.callee(name, Signature::new(&[], &[]));
        b.ret(&[]);
        let read = clif::read(&b.finish().unwrap().to_string()).unwrap();
        assert_eq!((read[0].name(), read[0].callees().next()), (name, Some(name)));
    }
}

#[test]
fn values_may_be_used_before_the_line_that_defines_them() {
    let text = "function %f(i64) -> i32 {
        block4294967295(v4294967295: i64):
            jump block7
        block2:
            v5 = iadd v4, v3
            v9 -> v5
            return v9
        block1:
            v3, v4 = isplit v8
            jump block2
        block7:
            v8 -> v6
            v6 -> v2
            v2 = ineg v4294967295
            jump block1
        }";
    assert_eq!(evaluate(text, &[(-0x5_0000_0003i64).into()]), 8);
}

#[test]
fn long_chains_of_aliases_and_inferred_types_do_not_recurse() {
    on_small_stack(|| {
        let mut text = "function %f(i32) -> i32 {\nblock0(v0: i32):\njump block1\n".to_owned();
        text += "block2:\nreturn v1\n";
        for n in 1..10_000 {
            let (block, next, alias) = (n + 2, n + 1, n + 20_000);
            text += &format!("block{block}:\nv{n} = bnot v{next}\njump block{next}\n");
            text += &format!("v{alias} -> v{}\n", alias + 1);
        }
        text += "block1:\nv30000 -> v0\nv10000 -> v20001\njump block10001\n}";
        assert_eq!(evaluate(&text, &[5.into()]), !5);
    });
}

#[test]
fn an_inline_signature_takes_the_next_number() {
    let text = "function %f() {
            sig4 = (i8)
            fn0 = %CeilF32(f32) -> f32
            fn1 = %NearestF32 sig5
        block0:
            return
        }";
    let functions = clif::read(text).unwrap();
    assert_eq!(functions[0].callees().collect::<Vec<_>>(), ["ceilf", "nearbyintf"]);
    assert_eq!(functions[0].signature().call_conv(), CallConv::Fast);
    assert!(print(&functions).contains("fn1 = %nearbyintf sig1"));
}

#[test]
fn declarations_have_defaults() {
    let text = reprint(
        "function %f(i64 vmctx) {
            stack_limit = gv7
            gv7 = load.i64 gv9
            gv9 = vmctx
            ss1 = explicit_slot 1, key = 77
            ss0 = explicit_slot 24
            region3 = 5 \"one\"
            region4 = 5 \"the same\"
        block0(v0: i64):
            v1 = load.i8 region4 v0
            v2 = load.i8 heap v0
            v3 = load.i8 table v0
            return
        }",
    );
    for line in [
        "ss0 = explicit_slot 1, align = 8",
        "ss1 = explicit_slot 24, align = 16",
        "gv0 = load.i64 gv1",
        "stack_limit = gv0",
        "v1 = load.i8 region0 v0",
        "v2 = load.i8 region1 v0",
        "v3 = load.i8 region2 v0",
    ] {
        assert!(text.contains(line), "{line} is not in {text}");
    }
}

#[test]
fn constants_fit_as_signed_or_unsigned() {
    for literal in ["-1", "255", "0xff", "+0xF_F", "0xffff_ffff_ffff_ffff"] {
        assert_eq!(apply(&format!("v9 = iconst.i8 {literal}"), 0.into(), "i8"), -1, "{literal}");
    }
}

#[test]
fn older_instructions_keep_their_meaning() {
    for (body, expected) in [
        ("v9 = iadd_imm v0, -1", -21),
        ("v9 = imul_imm.i32 v0, 3", -60),
        ("v9 = irsub_imm v0, 1", 21),
        ("v9 = sdiv_imm v0, 3", -6),
        ("v9 = srem_imm v0, 3", -2),
        ("v9 = udiv_imm v0, 0x40000000", 3),
        ("v9 = urem_imm v0, 16", 12),
        ("v9 = band_imm v0, 0xff", 0xec),
        ("v9 = bor_imm v0, 7", -17),
        ("v9 = bxor_imm v0, 7", -21),
        ("v9 = ishl_imm v0, 33", -40),
        ("v9 = ushr_imm v0, 28", 15),
        ("v9 = sshr_imm v0, 2", -5),
        ("v9 = rotl_imm v0, 1", -39),
        ("v9 = rotr_imm v0, 1", 0x7fff_fff6),
        ("v1 = icmp_imm slt v0, -19\n v9 = uextend.i32 v1", 1),
        ("v1 = iconst.i32 6\n v9 = band_not v1, v0", 2),
        ("v1 = iconst.i32 6\n v9 = bor_not v1, v0", 23),
        ("v1 = iconst.i32 6\n v9 = bxor_not v1, v0", 21),
        ("stack_store v0, ss4+4\n v1 = stack_load.i8 ss4+5\n v9 = uextend.i32 v1", 255),
        ("v1 = bitcast.f32 little v0\n v9 = bitcast.i32 big v1", -20),
    ] {
        assert_eq!(apply(body, (-20).into(), "i32"), expected, "{body}");
    }
    assert_eq!(apply("v9 = iadd_imm v0, -1", 0i128.into(), "i128"), -1);
    assert_eq!(apply("v9 = bor_imm v0, -1", 0i128.into(), "i128"), u64::MAX.into());
}

#[test]
fn global_value_spells_out_its_expression() {
    let text = "function %f() -> i64 {
            ss0 = explicit_slot 16
            fn0 = %g(i64 vmctx) -> i64
        block0:
            v0 = iconst.i64 40
            stack_store v0, ss0+8
            v1 = stack_addr.i64 ss0
            v2 = call fn0(v1)
            return v2
        }
        function %g(i64 vmctx) -> i64 {
            gv0 = vmctx
            gv1 = load.i64 notrap aligned gv0+8
            gv2 = iadd_imm.i64 gv1, 2
        block0(v0: i64):
            v1 = global_value.i64 gv2
            return v1
        }";
    assert_eq!(evaluate(text, &[]), 42);
}
