//! Bad or unsupported text gives an error of the right kind that names the line, the construct and
//! the function.

use eyot::ErrorKind::{self, Invalid, Limit, Symbol, Syntax, Unsupported};
use eyot::llvm;

/// The first line that `text` marks with `;!` must be blamed, for `cause`.
#[track_caller]
fn check(text: &str, kind: ErrorKind, cause: &str) -> String {
    let Err(error) = llvm::read(text) else { panic!("accepted: {text}") };
    let line = text.lines().position(|line| line.contains(";!")).map(|index| index as u32 + 1);
    assert_eq!((error.kind(), error.line()), (kind, line), "{error}\n{text}");
    assert!(error.to_string().contains(cause), "`{cause}` is not in: {error}");
    error.to_string()
}

#[track_caller]
fn check_bodies(kind: ErrorKind, cases: &[(&str, &str)]) {
    for (lines, cause) in cases {
        let head = "declare void @g()\ndefine void @f(i32 %x, ptr %p, <4 x i1> %m) {\nentry:";
        let shown = check(&format!("{head}\n{lines} ;!\nret void\n}}"), kind, cause);
        assert!(shown.contains("in @f"), "{shown}");
    }
}

#[track_caller]
fn check_items(kind: ErrorKind, cases: &[(&str, &str)]) {
    for (lines, cause) in cases {
        check(&format!("@g = global i32 0\n{lines} ;!\n"), kind, cause);
    }
}

#[test]
#[rustfmt::skip]
fn syntax() {
    check_bodies(Syntax, &[
        ("%y = add i32 %x %x", "expected `,`, found `%x`"),
        ("%y = frobnicate i32 %x", "expected an instruction, found `frobnicate`"),
        ("%y = add int %x, 1", "expected a type, found `int`"),
        ("%y = icmp lt i32 %x, 1", "expected a condition"),
        ("%y = add i32 %x, 1.0", "expected a value of type `i32`, found `1.0`"),
        ("%y = fadd float 0.1, 1.0", "must hold the number exactly"),
        ("%y = add i32 %x, 1\nnext:", "has no terminator"),
        ("fence sometimes", "expected an ordering"),
        ("store i32 %x, ptr €", "found `€`"),
    ]);
    check_items(Syntax, &[
        ("definitely", "expected a definition or a declaration"),
        ("define void @f() nonesuch { ret void }", "a known attribute or `{`, found `nonesuch`"),
        ("declare void @f(i32 nonesuch)", "found `nonesuch`"),
        ("declare void @f(ptr byval)", "as in `byval(i64)`"),
        ("attributes #0 = { nonesuch }", "found `nonesuch`"),
        ("define void @f() { ;!\nret void", "this `{` has no `}`"),
        ("@s = constant [1 x i8] c\"a", "no closing quote"),
    ]);
}

#[test]
#[rustfmt::skip]
fn invalid() {
    check_bodies(Invalid, &[
        ("%y = add i64 %x, 1", "%x has type `i64` here, but `i32` on line 2"),
        ("%y = add i32 %z, 1", "%z is not defined"),
        ("br label %nowhere ;!\nnext:", "%nowhere is not defined"),
        ("br label %entry ;!\nnext:", "the entry block cannot be branched to"),
        ("%5 = add i32 1, 1\n%4 = add i32 1, 1", "%4 is out of order"),
        ("%y = add i32 %z, 1 ;!\n%z = add i32 %x, 1", "its definition may not have run"),
        ("%y = fadd i32 %x, %x", "expected a float"),
        ("%y = zext i32 %x to i8", "cannot turn `i32` into `i8`"),
        ("%y = store i32 %x, ptr %p", "gives no value"),
        ("%y = load %Missing, ptr %p", "%Missing is not defined"),
        ("%y = getelementptr { i8 }, ptr %p, i32 0, i32 %x", "must be constant"),
        ("%y = extractvalue { i8, i8 } undef, 2", "`{ i8, i8 }` has no member 2"),
        ("%y = phi i32 [ 1, %entry ]", "a `phi` must come first"),
        ("invoke void @g() to label %a unwind label %a ;!\na:", "must unwind to a `landingpad`"),
        (
            "invoke void @g() to label %b unwind label %a ;!\na:\nlandingpad ptr cleanup\nret void\nb:",
            "needs a `personality`",
        ),
        ("br label %next ;!\nnext:\n%y = phi i32 [ 1, %next ]", "has no value for it"),
        ("switch i32 %x, label %n [ i32 1, label %n i32 1, label %n ] ;!\nn:", "two cases for 1"),
        ("ret i32 %x ;!\nnext:", "expected a value of type `void`"),
        ("call void @missing()", "@missing is not declared"),
        ("call void (i32) @g()", "takes 1 arguments, but is given 0"),
        ("musttail call void @g()", "must have the signature of its caller"),
        ("%y = call i64 @llvm.smax.i32(i32 %x, i32 %x)", "@llvm.smax.i32 does not take or give"),
        ("%y = load atomic i24, ptr %p seq_cst, align 4", "unlike `i24`"),
        ("%y = shufflevector <4 x i1> %m, <4 x i1> %m, <1 x i32> <i32 8>", "must name lanes"),
        (
            "call void @llvm.masked.store.v2i8.p0(<2 x i8> undef, ptr %p, <4 x i1> %m)",
            "the mask `<4 x i1>` does not fit the vector `<2 x i8>`",
        ),
    ]);
    check_items(Invalid, &[
        ("@a = global [2 x i8] [i8 1]", "has 2 members, but 1 are given"),
        ("@a = global [2 x i8] c\"abc\"", "found one of `[3 x i8]`"),
        ("@a = global %Missing zeroinitializer", "%Missing is not defined"),
        ("%T = type opaque\n@a = global %T zeroinitializer", "`%T` has no size"),
        ("@a = global i8 0, align 3", "not a power of two"),
        ("@a = common global i8 1", "must start as zeros"),
        ("@a = alias i8, ptr @a", "an alias must lead to"),
        ("@t = thread_local global i8 0\n@a = global ptr @t", "thread-local @t"),
        ("@a = global ptr blockaddress(@f, %no) ;!\ndefine void @f() { ret void }", "%no is not defined"),
    ]);
    check_items(Symbol, &[("@g = global i8 0", "@g is defined twice")]);
    check_bodies(Symbol, &[("%x = add i32 1, 1", "%x is defined twice")]);
}

#[test]
#[rustfmt::skip]
fn unsupported() {
    check_bodies(Unsupported, &[
        ("%y = udiv i256 1, 2", "the type `i256` is not supported here"),
        ("call void @g({ i256 } undef)", "passing or returning `{ i256 }`"),
        ("%y = fpext double 1.0 to x86_fp80", "the type `x86_fp80`"),
        ("%y = fadd bfloat 1.0, 1.0", "arithmetic on `bfloat`"),
        ("invoke void asm unwind \"\", \"\"() to label %a unwind label %b", "`invoke` of `asm`"),
        ("call void asm \"nop\", \"\"()", "inline assembly that is not empty"),
        ("%y = call i64 asm \"\", \"={sp}\"()", "reads a named register"),
        ("call preserve_mostcc void @g()", "`preserve_mostcc`"),
        ("call cc 10 void @g()", "`cc 10`"),
        ("call void @g() [ \"funclet\"(i32 1) ]", "the operand bundle \"funclet\""),
        ("call void @g(ptr nest %p)", "`nest`"),
        ("call void @llvm.memcpy.element.unordered.atomic.p0.p0.i32()", "@llvm.memcpy.element"),
        ("%y = call ptr @llvm.returnaddress(i32 1)", "ask for level 0"),
        ("%y = load atomic i32, ptr %p seq_cst, align 2", "aligned to less than its size"),
    ]);
    check_items(Unsupported, &[
        ("target datalayout = \"E-i64:64\"", "big-endian"),
        ("target datalayout = \"e-p:32:32\"", "pointers of 32 bits"),
        ("module asm \"nop\"", "`module asm`"),
        ("@i = ifunc void (), ptr @g", "`ifunc`"),
        ("$c = comdat largest", "`largest`"),
        ("@a = global i32 ptrtoint (ptr @g to i32)", "a linker cannot work out"),
        ("define void @f() naked { unreachable }", "`naked`"),
        ("define void @f() #0 { ret void } ;!\nattributes #0 = { strictfp }", "`strictfp`"),
        ("define void @f() prefix i32 1 { ret void }", "`prefix`"),
        ("define void @f() \"split-stack\" { ret void }", "`split-stack`"),
        ("define ghccc void @f() { ret void }", "`ghccc`"),
        ("!0 = !{i32 1, !\"target-abi\", !\"lp64\"}", "the ABI `lp64`"),
    ]);
}

#[test]
fn input_past_a_limit_is_refused_at_once() {
    let doubling: String =
        (1..80).map(|n| format!("%T{n} = type {{ %T{0}, %T{0} }}\n", n - 1)).collect();
    let chain: String = (1..5000).map(|n| format!("%T{n} = type {{ %T{} }}\n", n - 1)).collect();
    let inserts = "insertvalue [16000 x i8] %a, i8 1, 0 ".repeat(1000);
    for (text, cause) in [
        (format!("@a = global {} i8", "[1 x ".repeat(100_000)), "nested"),
        (
            format!("@a = global i8 {}1{}", "xor (i8 ".repeat(9999), ", i8 1)".repeat(9999)),
            "nested",
        ),
        ("%T = type { %T }\n@a = global %T undef".into(), "only through a pointer"),
        (format!("%T0 = type {{ i8 }}\n{chain}@a = global %T4999 undef"), "nested"),
        (format!("%T0 = type {{ i8 }}\n{doubling}@a = global %T79 undef"), "bytes in a type"),
        ("@a = global { [9999999999 x i8], i8 } { [9999999999 x i8] undef, i8 1 }".into(), "data"),
        ("define void @f(ptr %p) { load [9999999 x i8], ptr %p ret void }".into(), "llvm.memcpy"),
        (format!("define void @f([16000 x i8] %a) {{ {inserts} ret void }}"), "flattened"),
    ] {
        check(&(text + " ;!"), Limit, cause);
    }
}

#[test]
fn bitcode_is_told_from_text() {
    let error = llvm::Reader::new().read_bytes(b"BC\xc0\xde\x35\x14").unwrap_err();
    assert!(error.to_string().contains("run llvm-dis"), "{error}");
}

#[test]
fn an_error_points_at_its_token() {
    let text = "define i32 @f(i32 %größe) {\n  ret i32 %x\n}".replace("%größe", "%\"größe\"");
    let error = llvm::read(&text).unwrap_err().with_source("a.ll", &text);
    let expected =
        "%x is not defined\n --> a.ll:2:11, in @f\n  |\n2 |   ret i32 %x\n  |           ^^";
    assert_eq!(error.to_string(), expected);
}
