//! The interpreter's own bounds. Filetests cover what instructions mean.

use crate::{on_small_stack, result_of};
use eyot::ir::TrapCode;
use eyot::{ErrorKind, Interpreter, Outcome, Result, clif};

fn run(body: &str) -> Result<Outcome> {
    let text = format!(
        "function %f(i64) -> i64 {{
            ss0 = explicit_slot 16
            fn0 = %Memset(i64, i32, i64)
            fn1 = %Memmove(i64, i64, i64) -> i64
            fn2 = %Memcmp(i64, i64, i64) -> i32
            fn3 = %missing()
            fn4 = %f()
        block0(v0: i64):
            v1 = stack_addr.i64 ss0
            {body}
            return v9
        }}"
    );
    Interpreter::new(&clif::read(&text).unwrap()).with_step_limit(1000).call("f", &[0i64.into()])
}

#[test]
fn an_access_outside_the_stack_traps() {
    for (body, code) in [
        ("v9 = load.i64 v0", TrapCode::HEAP_OUT_OF_BOUNDS),
        ("v9 = load.i64 v0-4", TrapCode::HEAP_OUT_OF_BOUNDS),
        ("v9 = load.i64 v1-1", TrapCode::HEAP_OUT_OF_BOUNDS),
        ("v9 -> v0\n store user3 v0, v1+4096", TrapCode::user(3).unwrap()),
    ] {
        assert_eq!(run(body), Ok(Outcome::Trapped(code)), "{body}");
    }
}

#[test]
fn what_has_no_meaning_is_an_error() {
    use ErrorKind::{Invalid, Limit, Symbol};
    for (body, kind, cause) in [
        ("v9 = load.i64 notrap v0", Invalid, "`notrap`"),
        ("v9 = load.i64 aligned v1+4", Invalid, "alignment"),
        ("v9 = urem_unchecked v1, v0", Invalid, "int_divz"),
        ("v9 = call fn1(v1, v1, v1)", Invalid, "not in the stack"),
        ("v9 -> v0\n call fn3()", Symbol, "%missing is not defined"),
        ("v9 -> v0\n call fn4()", Invalid, "%f is called as () fast"),
        ("v9 -> v0\n call_indirect sig3, v1()", Invalid, "not the address of a function"),
        ("v9 -> v0\n jump block1\n block1:\n jump block1\n block2:", Limit, "limit of 1000"),
    ] {
        let error = run(body).unwrap_err();
        assert!(error.kind() == kind && error.message().contains(cause), "{body}: {error:?}");
        assert!(error.line().is_some_and(|line| line >= 10), "{body}: {error:?}");
    }
}

#[test]
fn the_c_library_works_on_the_stack() {
    let body = "v2 = iconst.i32 0x141
        v3 = iconst.i64 3
        v4 = iadd_imm v1, 2
        store v0, v1
        call fn0(v1, v2, v3)
        v5 = call fn1(v4, v1, v3)
        v6 = iadd_imm v5, 1
        v7 = call fn2(v6, v1, v3)
        istore8 v7, v1+7
        v9 = load.i64 v1";
    let expected = 0xff00_0041_4141_4141_u64 as i64;
    assert_eq!(run(body), Ok(Outcome::Returned(vec![expected.into()])));
}

/// Counts down to zero by calling itself with `call`.
fn countdown(call: &str) -> Vec<eyot::ir::Function> {
    let text = format!(
        "function %f(i32) -> i32 tail {{
            ss0 = explicit_slot 64
            fn0 = %f(i32) -> i32 tail
        block0(v0: i32):
            brif v0, block1, block2
        block1:
            v1 = iadd_imm v0, -1
            {call}
        block2:
            return v0
        }}"
    );
    clif::read(&text).unwrap()
}

#[test]
fn calls_nest_to_the_limit_and_tail_calls_do_not_nest() {
    on_small_stack(|| {
        let nested = countdown("v2 = call fn0(v1)\n v3 = iadd_imm v2, 2\n return v3");
        assert_eq!(result_of(&nested, &[20_000.into()]), 40_000);
        let mut shallow = Interpreter::new(&nested).with_depth_limit(10);
        assert_eq!(shallow.call("f", &[9.into()]), Ok(Outcome::Returned(vec![18.into()])));
        assert_eq!(shallow.call("f", &[10.into()]).unwrap_err().kind(), ErrorKind::Limit);

        let tail = countdown("return_call fn0(v1)");
        let outcome = Interpreter::new(&tail).with_depth_limit(1).call("f", &[20_000.into()]);
        assert_eq!(outcome, Ok(Outcome::Returned(vec![0.into()])));
    });
}

#[test]
fn a_bad_request_is_an_error() {
    let kind = |functions: &[_], name, args: &[_]| {
        Interpreter::new(functions).call(name, args).unwrap_err().kind()
    };
    let once = countdown("return v1");
    assert_eq!(kind(&once, "g", &[]), ErrorKind::Symbol);
    assert_eq!(kind(&once, "f", &[]), ErrorKind::Invalid);
    assert_eq!(kind(&once, "f", &[1i64.into()]), ErrorKind::Invalid);
    assert_eq!(kind(&[once.clone(), once].concat(), "f", &[1.into()]), ErrorKind::Symbol);
    let huge = clif::read("function %f() { ss0 = explicit_slot 0xffffffff block0: return }");
    assert_eq!(kind(&huge.unwrap(), "f", &[]), ErrorKind::Limit);
}

#[test]
fn a_call_sees_nothing_of_the_calls_before_it() {
    // The frame of `%sum` starts where `%outer` left its ones.
    let text = "function %f() -> i8 {
            fn0 = %outer()
            fn1 = %middle() -> i8
        block0:
            call fn0()
            v0 = call fn1()
            return v0
        }
        function %outer() {
        block0:
            v0 = iconst.i8 1
            v1 = iconst.i8 1
            v2 = iconst.i8 1
            return
        }
        function %middle() -> i8 {
            fn0 = %sum() -> i8
        block0:
            v0 = call fn0()
            return v0
        }
        function %sum() -> i8 {
        block0:
            v0 = iconst.i8 2
            v1, v2 = uadd_overflow v0, v0
            return v1
        }";
    assert_eq!(result_of(&clif::read(text).unwrap(), &[]), 4);
}
