//! Calls with very many arguments, and sites with very many values.

use crate::Result;
use crate::setup::{ALL, CPUS, Setup, mix, mixed, words, words_model};
use eyot::gpu::{Argument, Emulator, Grid};
use eyot::ir::{
    Builder, CallConv, Function, Linkage, MemFlags, Param, Root, Signature, Space, Type, Value,
};
use eyot::object::Object;
use eyot::{Arch, Location};
use libtest_mimic::Trial;

const ARGUMENTS: usize = 1000;
const LIVE: usize = 10_000;
const INPUTS: &[u64] = &[77, 0x0123_4567_89ab_cdef];

/// Hashes them last first, so that all are live at once.
fn hash(b: &mut Builder, start: Value, words: &[Value]) -> Value {
    words.iter().rev().fold(start, |hash, &word| mix(b, hash, word))
}

fn hash_model(start: u64, words: &[u64]) -> u64 {
    words.iter().rev().copied().fold(start, mixed)
}

fn types() -> Vec<Type> {
    let kinds = [Type::I64, Type::F64, Type::I8, Type::I32, Type::I128, Type::F32, Type::I16];
    kinds.into_iter().cycle().take(ARGUMENTS).collect()
}

fn narrow(b: &mut Builder, word: Value, ty: Type) -> Value {
    let int = match ty.bits() {
        64 => word,
        128 => b.iconcat(word, word),
        8 | 16 => b.ireduce(ty, word),
        _ => b.ireduce(Type::I32, word),
    };
    if ty.is_float() { b.bitcast(ty, int) } else { int }
}

fn widen(b: &mut Builder, value: Value) -> Value {
    match b.type_of(value) {
        Type::I64 => value,
        Type::F64 => b.bitcast(Type::I64, value),
        Type::F32 => {
            let int = b.bitcast(Type::I32, value);
            widen(b, int)
        }
        Type::I128 => {
            let (low, high) = b.isplit(value);
            b.band(low, high)
        }
        _ => b.uextend(Type::I64, value),
    }
}

/// What is left of each word after [`narrow`] and [`widen`].
fn narrowed(words: &[u64]) -> Vec<u64> {
    words
        .iter()
        .zip(types())
        .map(|(word, ty)| word & u64::MAX >> (64 - ty.bits().min(64)))
        .collect()
}

fn hash_of_params(b: &mut Builder) -> Value {
    let params: Vec<_> = (0..ARGUMENTS).map(|index| widen(b, b.param(index))).collect();
    hash(b, params[0], &params)
}

/// `f` passes them to `relay`, which swaps those of each type end for end in a tail call.
fn many_arguments(setup: Setup, convention: CallConv) -> Result {
    let types = types();
    let signature = Signature::new(&types, &[Type::I64]).with_call_conv(convention);
    let swapped = |index: usize| (ARGUMENTS - 1 - index) / 7 * 7 + index % 7;
    let f = setup.build(|b, input| {
        let words = words(b, input, ARGUMENTS);
        let args: Vec<_> =
            words.iter().zip(&types).map(|(&word, &ty)| narrow(b, word, ty)).collect();
        let relay = b.callee("relay", signature.clone());
        let result = b.call(relay, &args)[0];
        hash(b, result, &words)
    })?;
    let mut relay = Builder::new("relay", signature.clone());
    let args: Vec<_> = (0..ARGUMENTS).map(|index| relay.param(swapped(index))).collect();
    let callee = relay.callee("callee", signature.clone());
    relay.return_call(callee, &args);
    let mut callee = Builder::new("callee", signature);
    let result = hash_of_params(&mut callee);
    callee.ret(&[result]);

    let model = |input| {
        let words = words_model(input, ARGUMENTS);
        let passed = narrowed(&words);
        let params: Vec<_> = (0..ARGUMENTS).map(|index| passed[swapped(index)]).collect();
        hash_model(hash_model(params[0], &params), &words)
    };
    setup.check(vec![f, relay.finish()?, callee.finish()?], INPUTS, model).map(drop)
}

fn many_results(setup: Setup) -> Result {
    let signature = Signature::new(&[Type::I64], &types());
    let f = setup.build(|b, input| {
        let callee = b.callee("callee", signature.clone());
        let results: Vec<_> =
            b.call(callee, &[input]).iter().map(|&result| widen(b, result)).collect();
        hash(b, input, &results)
    })?;
    let mut b = Builder::new("callee", signature);
    let input = b.param(0);
    let words = words(&mut b, input, ARGUMENTS);
    let results: Vec<_> =
        words.into_iter().zip(types()).map(|(word, ty)| narrow(&mut b, word, ty)).collect();
    b.ret(&results);
    let model = |input| hash_model(input, &narrowed(&words_model(input, ARGUMENTS)));
    setup.check(vec![f, b.finish()?], INPUTS, model).map(drop)
}

fn many_kernel_arguments(setup: Setup) -> Result {
    let params = types().into_iter().map(Param::new).chain([Param::pointer(Space::Global)]);
    let mut b = Builder::new("f", Signature::kernel(params));
    let result = hash_of_params(&mut b);
    b.store(MemFlags::trusted(), result, b.param(ARGUMENTS), 0);
    b.ret(&[]);
    let mut context = setup.context();
    let mut object = Object::new(context.target());
    object.add(context.compile(&b.finish()?)?, Linkage::Export)?;

    let (words, mut result) = (words_model(77, ARGUMENTS), [0; 8]);
    let value = |(&word, ty): (&u64, Type)| {
        Argument::Value(eyot::ir::Scalar::from_bits(ty, u128::from(word) << 64 | u128::from(word)))
    };
    let mut args: Vec<_> = words.iter().zip(types()).map(value).collect();
    args.push(Argument::Buffer(&mut result));
    Emulator::load(&object.elf()?)?.launch("f", &Grid::new([1; 3], [1; 3]), &mut args)?;
    let passed = narrowed(&words);
    assert_eq!(u64::from_le_bytes(result), hash_model(passed[0], &passed));
    Ok(())
}

type Site = fn(&mut Builder, &[Value]) -> Vec<Value>;

/// Each with the setups for every run.
const SITES: [(&str, &[&str], Site); 4] = [
    ("stack_map", &["x86_64::O0", "aarch64::O2"], |b, words| {
        b.stackmap(1, 8, words);
        words.to_vec()
    }),
    ("patchpoint", &["riscv64::O2"], |b, words| {
        let callee = b.callee("callee", Signature::new(&[], &[]));
        b.patchpoint(1, 32, callee, &[], words);
        words.to_vec()
    }),
    ("statepoint", &["x86_64::O2"], |b, words| {
        let callee = b.callee("callee", Signature::new(&[], &[]));
        b.statepoint(1, callee, &[], words, &[]);
        words.to_vec()
    }),
    ("roots", &["x86_64::O0"], |b, words| {
        let callee = b.callee("callee", Signature::new(&[], &[]));
        let roots: Vec<_> = words.iter().copied().map(Root::from).collect();
        b.statepoint(1, callee, &[], &[], &roots).1.to_vec()
    }),
];

fn live_across(setup: &Setup, site: Site) -> eyot::Result<Function> {
    setup.build(|b, input| {
        let words = words(b, input, LIVE);
        let words = site(b, &words);
        hash(b, input, &words)
    })
}

fn live_model(input: u64) -> u64 {
    hash_model(input, &words_model(input, LIVE))
}

/// The values survive the site, and each is where the record says when control is there.
fn many_values_at(setup: Setup, site: Site) -> Result {
    let mut callee = Builder::new("callee", Signature::new(&[], &[]));
    callee.ret(&[]);
    let functions = vec![live_across(&setup, site)?, callee.finish()?];
    let stop = |code: &eyot::Code| vec![code.stack_maps()[0].offset, code.frame_size()];
    let (code, printed) = setup.drive(&functions, &INPUTS[..1], stop)?;
    let (registers, stack_pointer, stack) = (&printed[..32], printed[32], &printed[33..]);
    let read = |location: Location| match location {
        Location::Register { register, .. } => registers[usize::from(register)],
        Location::Indirect { base, offset, .. } => {
            let address = registers[usize::from(base)].wrapping_add_signed(offset.into());
            stack[(address - stack_pointer) as usize / 8]
        }
        other => panic!("a word is recorded as {other:?}"),
    };
    let map = &code.stack_maps()[0];
    let locations = map.locations.iter().copied().chain(map.roots.iter().map(|root| root.pointer));
    assert!(
        locations.map(read).eq(words_model(INPUTS[0], LIVE)),
        "a value is not where it is recorded"
    );
    setup.check(functions, INPUTS, live_model).map(drop)
}

fn many_values_live(setup: Setup) -> Result {
    setup.check(vec![live_across(&setup, |_, words| words.to_vec())?], INPUTS, live_model).map(drop)
}

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for convention in [CallConv::SystemV, CallConv::Tail] {
        let test = move |setup| many_arguments(setup, convention);
        trials.extend(Setup::trials(&format!("thousand_arguments::{convention}"), CPUS, &[], test));
    }
    trials.extend(Setup::trials(
        "thousand_arguments::kernel",
        &[Arch::Amdgpu],
        &[],
        many_kernel_arguments,
    ));
    trials.extend(Setup::trials("thousand_results", CPUS, &[], many_results));
    for (name, usual, site) in SITES {
        let test = move |setup| many_values_at(setup, site);
        trials.extend(Setup::trials(&format!("ten_thousand_live::{name}"), CPUS, usual, test));
    }
    trials.extend(Setup::trials(
        "ten_thousand_live::no_site",
        ALL,
        &["x86_64::O2", "amdgpu::O2"],
        many_values_live,
    ));
    trials
}
