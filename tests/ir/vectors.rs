//! Vectors through the library: types, the builder, and what cannot be compiled.

use eyot::ir::{Builder, IntCC, Scalar, Signature, Type};
use eyot::{ErrorKind, Interpreter, Outcome};

#[test]
fn types_have_their_limits() {
    let three = Type::F16.by(3).unwrap();
    assert_eq!((three.lanes(), three.lane(), three.bytes()), (3, Type::F16, 6));
    assert!(three.is_vector() && !three.is_float());
    assert_eq!(Type::mask(8).and_then(Type::scalable).unwrap().to_string(), "i1x8xN");
    let refused =
        [Type::I8.by(0), Type::I8.by(1025), three.by(2), three.scalable(), Type::I8.scalable()];
    assert_eq!(refused, [None; 5]);
}

#[test]
fn a_built_function_runs_and_reads_back() -> eyot::Result<()> {
    let ty = Type::I16.by(3).unwrap();
    let mut b = Builder::new("f", Signature::new(&[ty], &[ty]));
    let (x, total) = (b.param(0), b.variable(ty));
    let (zeros, steps) = (b.get(total), b.vconst(ty, &[10, 20, 0x1_001e]));
    let negative = b.icmp_mask(IntCC::Slt, x, 0);
    let (sum, turned) = (b.iadd(x, steps), b.shuffle(x, zeros, &[2, 0, 3]));
    let result = b.vselect(negative, sum, turned);
    b.ret(&[result]);
    let built = vec![b.finish()?];

    let expected = Outcome::Returned(vec![Scalar::parse(ty, "[9 -1 27]")?]);
    for functions in [eyot::clif::read(&built[0].to_string())?, built] {
        assert_eq!(
            Interpreter::new(&functions).call("f", &[Scalar::parse(ty, "[-1 5 -3]")?])?,
            expected
        );
    }
    Ok(())
}

#[test]
fn the_interpreter_refuses_a_result_that_it_cannot_give() -> eyot::Result<()> {
    let functions = eyot::clif::read(
        "function %f() -> i64x3 {\nblock0:\nv0 = step_vector.i64x3\nreturn v0\n}",
    )?;
    let error = Interpreter::new(&functions).call("f", &[]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    Ok(())
}

#[test]
fn what_cannot_be_compiled_says_why() -> eyot::Result<()> {
    let long = (1..3000).map(|n| format!("v{n} = bnot v{}\n", n - 1)).collect::<String>();
    for (params, body, cause) in [
        ("i32", "v9 = splat.i32x4xN v0", "+sve"),
        ("i32", "v9 = vscale", "+sve"),
        ("i128", "v9 = splat.i128x2xN v0", "cannot have lanes of i128"),
        ("i64x4", "stackmap 1, 0, [v0]", "i64x4 fits in no stack map location"),
        ("i8x1024", &long, "lanes of vectors"),
    ] {
        let text = format!("function %f({params}) {{\nblock0(v0: {params}):\n{body}\nreturn\n}}");
        let target = eyot::Target::new("aarch64")?;
        let mut context = eyot::Context::new(target, eyot::Options::default());
        let error = context.compile(&eyot::clif::read(&text)?[0]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    Ok(())
}
