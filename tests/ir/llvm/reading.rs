//! What valid text becomes, however it is laid out.

use super::{SAMPLE, functions, translate};
use crate::result_of;
use eyot::llvm::Reader;
use std::fmt::Write;

#[test]
fn line_ends_mean_nothing_and_comments_may_hold_any_bytes() {
    let clean = translate(SAMPLE);
    let bare = SAMPLE.replace("; ModuleID = 'größe.c'", "").replace("; a } in a comment", "");
    for text in
        [bare.replace('\n', " "), bare.replace(", ", ",\n").replace(" = ", " /* } \" */\n= ")]
    {
        assert_eq!(translate(&text), clean, "{text}");
    }
    let latin = [b"; gr\xf6\xdfe\n", SAMPLE.as_bytes()].concat();
    assert_eq!(Reader::new().read_bytes(&latin).unwrap().to_string(), clean);
}

#[test]
fn the_sample_prints_as_clif_that_reads_back() {
    let printed = translate(SAMPLE);
    assert_eq!(eyot::clif::read_module(&printed).unwrap().to_string(), printed);
    for part in ["frame_pointer = non_leaf", "features = \"+lse\"", " cold:", "array(2, 8)"] {
        assert!(printed.contains(part), "`{part}` is not in {printed}");
    }
}

#[test]
fn llvmlite_quotes_every_name_and_has_no_target() {
    let text = r#"
        target triple = "unknown-unknown-unknown"
        target datalayout = ""
        define i32 @"f"(i32 %".1")
        {
        "first.block":
          %"a b" = alloca i32
          store i32 %".1", i32* %"a\20b"
          switch i32 %.1, label %"2" [i32 0, label %"2" i32 1, label %"2"]
        "2":
          %".5" = load i32, i32* %"a b"
          ret i32 %".5"
        }"#;
    assert_eq!(eyot::llvm::read(text).unwrap().triple(), None);
    assert_eq!(result_of(&functions(text), &[7i32.into()]), 7);
}

#[test]
fn the_data_layout_decides_where_fields_lie() {
    for (layout, offset) in [("", 16), ("e-i64:64-i128:128", 16), ("e-i64:64", 8), ("e", 4)] {
        let text = format!(
            "target datalayout = \"{layout}\"
            define ptr @f() {{ ret ptr getelementptr ({{ i8, i128 }}, ptr null, i32 0, i32 1) }}"
        );
        assert_eq!(result_of(&functions(&text), &[]), offset, "{layout}");
    }
}

#[test]
fn only_what_is_sure_to_be_near_is_colocated() {
    for (qualifiers, is_near) in [
        ("", false),
        ("dso_local", false),
        ("hidden", true),
        ("extern_weak hidden", false),
        ("extern_weak dso_local", false),
    ] {
        let text = format!(
            "declare {qualifiers} void @g() define void @f() {{ call void @g() ret void }}"
        );
        assert_eq!(translate(&text).contains("colocated"), is_near, "{qualifiers}");
    }
    for (qualifiers, is_near) in
        [("", false), ("dso_local", true), ("weak dso_local", false), ("internal", true)]
    {
        let text = format!("define {qualifiers} void @f() {{ call void @f() ret void }}");
        assert_eq!(translate(&text).contains("colocated"), is_near, "{qualifiers}");
    }
}

#[test]
fn a_call_is_a_tail_call_only_where_that_is_safe() {
    for (head, call, is_tail) in [
        ("i8 @f(ptr %p)", "tail call i8 @g()", true),
        ("i8 @f(ptr %p)", "tail call i8 %p()", true),
        ("zeroext i8 @f(ptr %p)", "tail call zeroext i8 @g()", true),
        ("i8 @f(ptr %p)", "call i8 @g()", false),
        ("zeroext i8 @f(ptr %p)", "tail call signext i8 @g()", false),
        ("i8 @f(ptr %p)", "tail call i8 @g(ptr byval(i64) %p)", false),
        ("i8 @f(ptr %p)", "tail call i8 @g() store i8 0, ptr %p", false),
        ("i8 @f(ptr %p)", "tail call i8 @g() returns_twice", false),
        ("i8 @f(ptr %p) \"disable-tail-calls\"=\"true\"", "tail call i8 @g()", false),
    ] {
        let text = format!("declare i8 @g() define {head} {{ %r = {call} ret i8 %r }}");
        assert_eq!(translate(&text).contains("return_call"), is_tail, "{text}");
    }
}

#[test]
fn dead_code_may_use_what_a_tail_call_gives() {
    for dead in ["ret i8 %r", "%s = add i8 %after, %r br label %end", "br label %end"] {
        let text = format!(
            "define i8 @g() noinline {{ ret i8 7 }}
            define internal i8 @h() {{
              br label %call
              early: ret i8 %after
              call: %r = tail call i8 @g() %after = add i8 %r, 1 br label %end
              dead: {dead}
              end: %given = phi i8 [ %r, %call ], [ %r, %dead ] ret i8 %given
            }}
            define i8 @f() {{ %r = call i8 @h() ret i8 %r }}"
        );
        let mut module = eyot::llvm::read(&text).unwrap();
        assert!(module.to_string().contains("return_call"), "{module}");
        let printed = eyot::clif::read_module(&module.to_string()).unwrap();
        module.inline(&eyot::Options::default()).unwrap();
        for module in [module, printed] {
            assert_eq!(result_of(&module.functions().cloned().collect::<Vec<_>>(), &[]), 7);
        }
    }
}

#[test]
fn aliases_lead_through_one_another_in_any_order() {
    let text = translate(
        "@a = alias i8, getelementptr (i8, ptr @b, i64 1)
        @v = global i64 0
        @b = alias i16, getelementptr (i8, ptr @c, i64 2)
        @c = alias i32, getelementptr (i8, ptr @v, i64 4)",
    );
    for alias in ["%a = %v+7, size 1", "%b = %v+6, size 2", "%c = %v+4, size 4"] {
        assert!(text.contains(alias), "`{alias}` is not in {text}");
    }
}

#[test]
fn a_skipped_function_may_hold_anything() {
    let text = "define internal void @bad() naked { what { ever } }
                define void @f() { call void @bad() ret void }";
    let module = Reader::new().skip_function("bad").read(text).unwrap();
    assert_eq!(module.functions().map(|func| func.name()).collect::<Vec<_>>(), ["f"]);
    let error = Reader::new().skip_function("worse").read(text).unwrap_err();
    assert!(error.message().contains("@worse"), "{error}");
}

#[test]
fn a_switch_takes_the_right_case_at_any_width_and_density() {
    let mut rng = fastrand::Rng::with_seed(3);
    for (bits, count) in [(3, 6), (8, 200), (16, 30), (32, 60), (64, 60), (128, 60), (64, 20_000)] {
        let (mask, mut value) = (u128::MAX >> (128 - bits), rng.u128(..));
        let mut cases = std::collections::BTreeMap::new();
        for _ in 0..count {
            let step = [1, 1, 1, 1, 2, 5, 40, rng.u128(..)][rng.usize(..8)];
            value = value.wrapping_add(step) & mask;
            cases.insert(value, rng.i128(1..4));
        }
        let mut text = format!("define i8 @f(i128 %a) {{ %x = trunc i128 %a to i{bits}\n");
        text = text.replace("trunc i128 %a to i128", "freeze i128 %a");
        write!(text, "switch i{bits} %x, label %to0 [").unwrap();
        cases
            .iter()
            .for_each(|(case, to)| writeln!(text, "i{bits} {case}, label %to{to}").unwrap());
        let functions =
            functions(&(text + "] to0: ret i8 0 to1: ret i8 1 to2: ret i8 2 to3: ret i8 3 }"));
        for case in cases.keys().step_by(1 + count / 50) {
            for value in [case.wrapping_sub(1) & mask, *case, case.wrapping_add(1) & mask] {
                let expected = cases.get(&value).copied().unwrap_or(0);
                assert_eq!(
                    result_of(&functions, &[(value as i128).into()]),
                    expected,
                    "i{bits} {value}"
                );
            }
        }
    }
}

#[test]
fn a_promoted_slot_holds_what_memory_would() {
    let mut rng = fastrand::Rng::with_seed(4);
    let types = [("i8", 1), ("i16", 2), ("i24", 3), ("float", 4), ("i64", 8), ("i128", 16)];
    for _ in 0..200 {
        let (mut memory, mut hash) = ([0u8; 24], 0u128);
        let mut text =
            "define i128 @f() { %s = alloca [24 x i8] store [3 x i64] zeroinitializer, ptr %s
                        %h0 = freeze i128 0\n"
                .to_owned();
        for step in 0..6 {
            let [(to, stored, size), (from, loaded, len)] = [(); 2].map(|()| {
                let (ty, size) = types[rng.usize(..types.len())];
                (rng.usize(..=24 - size), ty, size)
            });
            // No float is a NaN, whose bits the interpreter need not keep.
            let value = rng.u128(..) & u128::from_le_bytes([0x3f; 16]) >> (128 - 8 * size);
            memory[to..to + size].copy_from_slice(&value.to_le_bytes()[..size]);
            let found =
                memory[from..from + len].iter().rfold(0, |all, &byte| all << 8 | u128::from(byte));
            hash = hash.wrapping_mul(31) ^ found;
            let widen = if len == 16 { "bitcast" } else { "zext" };
            let (bits, next) = (8 * len, step + 1);
            writeln!(
                text,
                "%p{step} = getelementptr i8, ptr %s, i64 {to}
                store {stored} bitcast (i{} {value} to {stored}), ptr %p{step}
                br label %b{step} b{step}:
                %q{step} = getelementptr i8, ptr %s, i64 {from}
                %l{step} = load {loaded}, ptr %q{step}
                %i{step} = bitcast {loaded} %l{step} to i{bits}
                %w{step} = {widen} i{bits} %i{step} to i128
                %m{step} = mul i128 %h{step}, 31
                %h{next} = xor i128 %m{step}, %w{step}",
                8 * size
            )
            .unwrap();
        }
        let functions = functions(&(text + "ret i128 %h6 }"));
        assert!(!functions[0].to_string().contains("stack_addr"), "{}", functions[0]);
        assert_eq!(result_of(&functions, &[]), hash as i128, "{}", functions[0]);
    }
}
