//! Target intrinsics through the builder and as text, and what a target must have for them.

use eyot::ir::{Builder, Function, Signature};
use eyot::{ErrorKind, Interpreter};

fn calling(name: &str, signature: Signature, literals: &[i64]) -> eyot::Result<Function> {
    let mut b = Builder::new("f", signature);
    b.intrinsic(name, &[], literals);
    b.ret(&[]);
    b.finish()
}

#[test]
fn every_intrinsic_prints_and_reads_back() -> eyot::Result<()> {
    use eyot::internals::IntrinsicInput::{Literal, Value};
    for row in eyot::internals::intrinsics() {
        let (mut types, mut literals) = (Vec::new(), Vec::new());
        for input in &row.inputs {
            match input {
                Value(ty) => types.push(*ty),
                Literal(all) => literals.extend(all.last()),
            }
        }
        let mut b = Builder::new("f", Signature::new(&types, row.results).sharing_zt0());
        b.set_locally_streaming();
        b.set_new_za();
        let values: Vec<_> = (0..types.len()).map(|index| b.param(index)).collect();
        let results = b.intrinsic(row.name, &values, &literals);
        b.ret(&results);
        let text = b.finish()?.to_string();
        assert_eq!(eyot::clif::read(&text)?[0].to_string(), text);
    }
    Ok(())
}

#[test]
fn a_name_without_its_type_gets_a_suggestion() {
    let error = calling("aarch64.sme.read.vg1x2", Signature::new(&[], &[]), &[]).unwrap_err();
    assert!(error.to_string().contains("did you mean `aarch64.sme.read.vg1x2.nxv"), "{error}");
}

#[test]
fn state_is_either_shared_or_new() {
    let mut b = Builder::new("f", Signature::new(&[], &[]).sharing_za());
    b.set_new_za();
    b.ret(&[]);
    assert_eq!(b.finish().unwrap_err().message(), "`new_za` contradicts `shares_za`");
}

#[test]
fn the_interpreter_refuses_them() -> eyot::Result<()> {
    let functions = [calling("aarch64.sme.cntsb", Signature::new(&[], &[]), &[])?];
    let error = Interpreter::new(&functions).call("f", &[]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    Ok(())
}

#[test]
fn a_target_names_what_it_lacks() -> eyot::Result<()> {
    let plain = Signature::new(&[], &[]);
    for (arch, features, name, signature, literals, cause) in [
        ("riscv64", "", "sme.cntsb", plain.clone(), &[][..], "has no `aarch64.sme.cntsb`"),
        ("aarch64", "", "sme.cntsb", plain.clone(), &[], "+sme"),
        ("aarch64", "+sme2,-sme", "sme.cntsb", plain.clone(), &[], "+sme"),
        ("aarch64", "+sme", "sve.ptrue.c8", plain.clone().streaming(), &[], "+sme2"),
        ("aarch64", "+sme2", "sve.cntb", plain.clone(), &[1], "%f lacks the attribute `streaming`"),
    ] {
        let target = eyot::Target::new(arch)?.with_features(features)?;
        let func = calling(&format!("aarch64.{name}"), signature, literals)?;
        let error = eyot::Context::new(target, Default::default()).compile(&func).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(error.to_string().contains(cause), "{error}");
    }
    Ok(())
}

#[test]
fn llvm_calls_are_checked() {
    for (call, cause) in [
        (
            "void @llvm.aarch64.sme.zero(i32 %x)",
            "the mask of `aarch64.sme.zero` must be a constant",
        ),
        ("void @llvm.aarch64.sme.zero(i32 256)", "is 256, but must be from 0 to 255"),
        ("void @llvm.aarch64.sme.zero()", "does not take or give these types"),
        ("i32 @llvm.aarch64.sme.cntsd()", "does not take or give these types"),
        ("i32 @llvm.aarch64.sve.index.nxv4i32(i32 0, i32 %x)", "does not work on i32"),
        ("void @llvm.aarch64.sme.zero.zt(i32 0)", "`aarch64_inout_zt0`"),
        ("void @llvm.aarch64.sve.setffr()", "@llvm.aarch64.sve.setffr is not supported"),
    ] {
        let text =
            format!("define void @f(i32 %x) \"aarch64_inout_za\" {{\ncall {call}\nret void\n}}");
        let error = eyot::llvm::read(&text).map(drop).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
