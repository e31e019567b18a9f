//! Input that is deep rather than long: whatever follows it must not recurse without bound.

use crate::setup::{ALL, Setup, mix, mixed};
use crate::{Result, deeply, join, plain, refused};
use eyot::ir::{Builder, Inline, Linkage, Module, Signature, Type, Value};
use eyot::object::Object;
use eyot::{Arch, Interpreter, Jit, OptLevel, Outcome, llvm};
use libtest_mimic::Trial;

const NESTING: &str = "levels of nested types or constants";
const CHAIN: usize = 20_000;

/// `core` within so many of `before` and `after`.
fn wrapped(depth: usize, before: &str, core: &str, after: &str) -> String {
    [before.repeat(depth), core.into(), after.repeat(depth)].concat()
}

/// A module whose `@f` gives 7, with something nested so deep.
type Nest = fn(usize) -> String;

const LOAD: &str = "define i8 @f() { %x = load i8, ptr @g ret i8 %x }";

const NESTS: &[(&str, Nest)] = &[
    ("arrays", |depth| {
        let value = (0..depth).fold("i8 7".into(), |inner: String, level| {
            format!("{} [{inner}]", wrapped(level + 1, "[1 x ", "i8", "]"))
        });
        format!("@g = global {value}\n{LOAD}")
    }),
    ("named_structures", |depth| {
        let types = join(depth, "\n", |n| format!("%T{} = type {{ %T{n} }}", n + 1));
        let value = (0..depth)
            .fold("%T0 { i8 7 }".into(), |inner: String, n| format!("%T{} {{ {inner} }}", n + 1));
        format!("%T0 = type {{ i8 }}\n{types}\n@g = global {value}\n{LOAD}")
    }),
    ("aggregate_values", |depth| {
        let (ty, path) = (wrapped(depth, "{ ", "i8", " }"), ", 0".repeat(depth));
        format!(
            "define {ty} @pass({ty} %a) noinline {{ ret {ty} %a }}
            define i8 @f() {{
                %p = alloca {ty}
                %a = insertvalue {ty} zeroinitializer, i8 7 {path}
                store {ty} %a, ptr %p
                %b = load {ty}, ptr %p
                %c = call {ty} @pass({ty} %b)
                %d = extractvalue {ty} %c {path}
                ret i8 %d
            }}"
        )
    }),
    ("function_types", |depth| {
        format!(
            "@p = global {} null\ndefine i8 @f() {{ ret i8 7 }}",
            wrapped(depth, "void (", "i8", ")*")
        )
    }),
    ("known_expressions", |depth| {
        format!("@g = global i8 {}\n{LOAD}", wrapped(depth, "add (i8 ", "7", ", i8 0)"))
    }),
    ("expressions_for_instructions", |depth| {
        let zero = wrapped(depth, "mul (i8 ", "ptrtoint (ptr @f to i8)", ", i8 0)");
        format!("define i8 @f() {{ %x = add i8 {zero}, 7 ret i8 %x }}")
    }),
    ("addresses", |depth| {
        let address = wrapped(depth, "getelementptr (i8, ptr ", "@g", ", i64 0)");
        format!("@g = global i8 7\ndefine i8 @f() {{ %x = load i8, ptr {address} ret i8 %x }}")
    }),
    // Each unknown index is a level of the expression, though not of the text.
    ("unknown_indices", |depth| {
        let indices = ", i64 mul (i64 ptrtoint (ptr @g to i64), i64 0)".repeat(8);
        let before = format!("getelementptr ({}, ptr ", wrapped(8, "[1 x ", "i8", "]"));
        let address = wrapped(depth / 8, &before, "@g", &format!("{indices})"));
        format!("@g = global i8 7\ndefine i8 @f() {{ %x = load i8, ptr {address} ret i8 %x }}")
    }),
];

fn gives_seven(module: &Module) -> Result {
    let functions: Vec<_> = module.functions().cloned().collect();
    let outcome = Interpreter::new(&functions).with_data(module)?.call("f", &[])?;
    assert_eq!(outcome, Outcome::Returned(vec![7i8.into()]));
    Ok(())
}

/// The deepest that is accepted is read, printed, run, compiled and dropped.
fn nested_to_the_limit(nest: Nest) -> Result {
    let deepest = (112..=130).rfind(|&depth| llvm::read(&nest(depth)).is_ok());
    let deepest = deepest.ok_or_else(|| format!("{:?}", llvm::read(&nest(112)).err()))?;
    let module = llvm::read(&nest(deepest))?;
    gives_seven(&eyot::clif::read_module(&module.to_string())?)?;
    Object::from_module(&module, &mut Setup::new(Arch::X86_64, OptLevel::Speed).context())?
        .elf()?;
    refused(llvm::read(&nest(deepest + 1)), NESTING)?;
    refused(llvm::read(&nest(400)), NESTING)
}

fn a_deep_type_in_an_error() -> Result {
    let ty = wrapped(64, "[1 x { ", "i8", " }]");
    let error = llvm::read(&format!("@g = global {ty} true")).err().ok_or("it is accepted")?;
    assert!(error.message().contains("of type `[1 x {"), "{error}");
    Ok(())
}

/// What is skipped, or has no structure to keep, may nest without limit.
fn unbounded_chains() -> Result {
    const DEPTH: usize = 100_000;
    let tuples = wrapped(DEPTH, "!{", "", "}");
    let pointers = "*".repeat(DEPTH);
    let links = join(DEPTH, "\n", |n| format!("!{} = !{{!{n}}}", n + 1));
    let text = format!(
        "@p = global i8{pointers} null\ndefine i8 @f() {{ ret i8 7 }}\n!0 = {tuples}\n{links}"
    );
    gives_seven(&llvm::read(&text)?)?;

    // Each alias is written before what it stands for.
    let aliases = join(DEPTH, "\n", |n| format!("v{n} -> v{}", n + 1));
    let text = format!(
        "function %f() -> i8 {{\nblock0:\nv{DEPTH} = iconst.i8 7\n{aliases}\nreturn v0\n}}"
    );
    gives_seven(&eyot::clif::read_module(&text)?)?;

    let globals = join(DEPTH, "\n", |n| format!("gv{} = iadd_imm.i64 gv{n}, 1", n + 1));
    let text = format!(
        "function %f(i64 vmctx) -> i64 {{\ngv0 = vmctx\n{globals}\nblock0(v0: i64):\nv1 = global_value.i64 gv{DEPTH}\nreturn v1\n}}"
    );
    let outcome = Interpreter::new(&eyot::clif::read(&text)?).call("f", &[7i64.into()])?;
    assert_eq!(outcome, Outcome::Returned(vec![(7 + DEPTH as i64).into()]));
    Ok(())
}

/// `f` calls `f1`, which calls `f2`, and so on. The last may call `f` again.
fn chain_of_calls(length: usize, inline: Inline, is_cycle: bool) -> eyot::Result<Module> {
    let name =
        |index: usize| if index.is_multiple_of(length) { "f".into() } else { format!("f{index}") };
    let signature = Signature::new(&[Type::I64], &[Type::I64]);
    let mut module = Module::new();
    for index in 0..length {
        let mut b = Builder::new(&name(index), signature.clone());
        b.set_inline(inline);
        let (input, callee) = (b.param(0), b.callee(&name(index + 1), signature.clone()));
        if index == length - 1 {
            let (again, exit) = (b.block(), b.block());
            let goes_on = if is_cycle { input } else { b.iconst(Type::I8, 1) };
            b.brif(goes_on, exit, &[], again, &[]);
            b.switch_to(exit);
            b.ret(&[input]);
            b.switch_to(again);
        }
        let inner =
            if index < length - 1 || is_cycle { b.call(callee, &[input])[0] } else { input };
        let result = mix(&mut b, inner, input);
        b.ret(&[result]);
        module.add_function(b.finish()?, if index == 0 { Linkage::Export } else { Linkage::Local });
    }
    Ok(module)
}

/// Inlines, compiles and links it, runs it, and then frees it.
fn calls_in_a_chain(length: usize, inline: Inline, is_cycle: bool) -> Result {
    let module = chain_of_calls(length, inline, is_cycle)?;
    let expected = (1..length).fold(77, |hash, _| mixed(hash, 77));
    let Ok(jit) = Jit::new() else {
        let mut module = module;
        module.inline(&eyot::Options::default())?;
        let functions: Vec<_> = module.functions().cloned().collect();
        let outcome = Interpreter::new(&functions).call("f", &[77i64.into()])?;
        assert_eq!(outcome, Outcome::Returned(vec![(expected as i64).into()]));
        return Ok(());
    };
    jit.define_module(&module)?;
    let f = jit.function("f")?.typed::<fn(u64) -> u64>()?;
    // SAFETY: it only computes, and the stack has room for the whole chain.
    assert_eq!(crate::on_stack(8 << 20, || unsafe { f.call(77) }), expected);
    Ok(jit.free("f")?)
}

/// Loops within one another, each of which goes round again if a bit of the hash and fuel allow.
pub fn nested_loops(b: &mut Builder, input: Value, depth: usize) -> Value {
    let [hash, fuel] = [Type::I64; 2].map(|ty| b.variable(ty));
    b.set(hash, input);
    b.set(fuel, 20);
    let mut headers = Vec::new();
    for _ in 0..depth {
        let header = b.block();
        b.jump(header, &[]);
        b.switch_to(header);
        let old = b.get(hash);
        let new = mix(b, old, input);
        b.set(hash, new);
        headers.push((header, new));
    }
    for (header, on_entry) in headers.into_iter().rev() {
        let [old, left] = [hash, fuel].map(|variable| b.get(variable));
        let (new, has_fuel) = (mix(b, old, on_entry), b.umin(left, 1));
        let (again, exit) = (b.band(new, has_fuel), b.block());
        let left = b.isub(left, again);
        b.set(hash, new);
        b.set(fuel, left);
        b.brif(again, header, &[], exit, &[]);
        b.switch_to(exit);
    }
    b.get(hash)
}

fn nested_loops_model(input: u64, depth: usize) -> u64 {
    let (mut hash, mut fuel, mut entered, mut enters) = (input, 20, Vec::new(), true);
    loop {
        while enters && entered.len() < depth {
            hash = mixed(hash, input);
            entered.push(hash);
        }
        let Some(on_entry) = entered.pop() else { return hash };
        hash = mixed(hash, on_entry);
        enters = hash & 1 == 1 && fuel > 0;
        fuel -= u32::from(enters);
    }
}

fn loops_within_loops(setup: Setup) -> Result {
    let depth = if setup.arch == Arch::Amdgpu { 64 } else { 5000 };
    let func = setup.build(|b, input| nested_loops(b, input, depth))?;
    setup
        .check(vec![func], &[1, 77, 0x0123_4567_89ab_cdef], |x| nested_loops_model(x, depth))
        .map(drop)
}

pub fn trials() -> Vec<Trial> {
    let mut trials =
        Setup::trials("nested::loops", ALL, &["x86_64::O2", "amdgpu::O2"], loops_within_loops);
    for &(name, nest) in NESTS {
        trials.push(plain(format!("nested::{name}"), true, move || {
            deeply(|| nested_to_the_limit(nest))
        }));
    }
    trials.extend([
        plain("nested::type_in_an_error", true, || deeply(a_deep_type_in_an_error)),
        plain("nested::without_limit", true, unbounded_chains),
        plain("chain_of_calls::kept", true, || calls_in_a_chain(CHAIN, Inline::Never, false)),
        plain("chain_of_calls::small", true, || calls_in_a_chain(CHAIN, Inline::Small, false)),
        plain("chain_of_calls::always", true, || calls_in_a_chain(CHAIN, Inline::Always, false)),
        plain("chain_of_calls::cycle", true, || calls_in_a_chain(CHAIN, Inline::Small, true)),
    ]);
    trials
}
