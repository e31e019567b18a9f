//! Thousands of values that live across thousands of blocks, which no allocator takes in its stride.

use crate::Result;
use crate::setup::{ALL, CPUS, Setup, function, mix, mixed, words, words_model};
use eyot::ir::{Builder, Catch, IntCC, Signature, Type, Value};
use eyot::{Arch, Interpreter, Outcome};
use libtest_mimic::Trial;

const VALUES: usize = 4000;
const INPUTS: &[u64] = &[1, 77, 0x0123_4567_89ab_cdef];

/// Makes a value of some type from a word, and makes a word of that again.
type Kind = (fn(&mut Builder, Value) -> Value, fn(&mut Builder, Value) -> Value);

fn lanes(b: &mut Builder, word: Value, ty: Type) -> Value {
    let low = b.ireduce(Type::I32, word);
    let (all, steps) = (b.splat(ty, low), b.step_vector(ty));
    b.iadd(all, steps)
}

fn odd_lanes(b: &mut Builder, word: Value, ty: Type) -> Value {
    let lanes = lanes(b, word, ty);
    let bits = b.band(lanes, 3);
    b.icmp_mask(IntCC::Eq, bits, 1)
}

/// Only the first four lanes count, so the length of a scalable vector does not.
fn of_lanes(b: &mut Builder, vector: Value) -> Value {
    let zero = b.iconst(Type::I64, 0);
    (0..4).fold(zero, |hash, index| {
        let lane = b.extractlane(vector, index);
        let lane = b.uextend(Type::I64, lane);
        mix(b, hash, lane)
    })
}

const KINDS: &[Kind] = &[
    (|b, word| b.ireduce(Type::I8, word), |b, byte| b.uextend(Type::I64, byte)),
    (|b, word| b.fcvt_from_sint(Type::F64, word), |b, float| b.bitcast(Type::I64, float)),
    (|b, word| b.uadd_overflow(word, word).1, |b, carry| b.uextend(Type::I64, carry)),
    (
        |b, word| {
            let wide = b.sextend(Type::I128, word);
            b.imul(wide, wide)
        },
        |b, wide| {
            let (low, high) = b.isplit(wide);
            mix(b, low, high)
        },
    ),
    (|b, word| lanes(b, word, Type::I32X4), of_lanes),
    (|b, word| odd_lanes(b, word, Type::I32X4), of_lanes),
];

const SCALABLE: Type = Type::I32X4.scalable().unwrap();
const SCALABLE_KINDS: &[Kind] = &[
    (|b, word| lanes(b, word, SCALABLE), of_lanes),
    (|b, word| odd_lanes(b, word, SCALABLE), of_lanes),
];

/// Two trips round a loop that makes the values, goes through as many diamonds, and then hashes them.
/// One value in 50 is of another type than a word.
fn crowd(b: &mut Builder, input: Value, kinds: &[Kind]) -> Value {
    let (header, exit) = (b.block(), b.block());
    let [start, again] = [Type::I64, Type::I8].map(|ty| b.block_param(header, ty));
    let (yes, no) = (b.iconst(Type::I8, 1), b.iconst(Type::I8, 0));
    b.jump(header, &[input, yes]);
    b.switch_to(header);
    let (mut hash, mut values) = (start, Vec::new());
    for index in 0..VALUES {
        hash = mix(b, hash, input);
        let kind = (index % 50 == 0).then(|| kinds[index / 50 % kinds.len()]);
        values.push((kind.map_or(hash, |(make, _)| make(b, hash)), kind));
    }
    for &(value, kind) in &values {
        let (side, join) = (b.block(), b.block());
        let (joined, bit) = (b.block_param(join, Type::I64), b.band(hash, 4));
        // Some values leave on edges.
        let passed = if kind.is_none() { value } else { hash };
        b.brif(bit, side, &[], join, &[passed]);
        b.switch_to(side);
        let other = mix(b, hash, start);
        b.jump(join, &[other]);
        b.switch_to(join);
        hash = mix(b, hash, joined);
    }
    for (value, kind) in values {
        let word = kind.map_or(value, |(_, read)| read(b, value));
        hash = mix(b, hash, word);
    }
    b.brif(again, header, &[hash, no], exit, &[]);
    b.switch_to(exit);
    hash
}

fn agrees_with_the_interpreter(setup: Setup, kinds: &[Kind], reference: &[Kind]) -> Result {
    let reference = [function(|b, input| crowd(b, input, reference))?];
    let model = |input: u64| match Interpreter::new(&reference).call("f", &[(input as i64).into()])
    {
        Ok(Outcome::Returned(results)) => results[0].bits() as u64,
        other => panic!("{other:?}"),
    };
    let func = setup.build(|b, input| crowd(b, input, kinds))?;
    setup.check(vec![func], INPUTS, model).map(drop)
}

/// The values are the arguments of a row of calls that have a handler.
fn across_tried_calls(setup: Setup) -> Result {
    let signature = Signature::new(&[Type::I64; 2], &[Type::I64]);
    let f = setup.build(|b, input| {
        let (callee, handler) = (b.callee("callee", signature.clone()), b.cold_block());
        let [payload, _] = [Type::I64; 2].map(|ty| b.block_param(handler, ty));
        let mut hash = input;
        for word in words(b, input, VALUES) {
            let returned = b.block();
            b.try_call(callee, &[hash, word], returned, &[Catch::Default(handler)]);
            b.switch_to(returned);
            hash = b.block_param(returned, Type::I64);
        }
        b.ret(&[hash]);
        b.switch_to(handler);
        payload
    })?;
    let mut b = Builder::new("callee", signature);
    let (hash, word) = (b.param(0), b.param(1));
    let result = mix(&mut b, hash, word);
    b.ret(&[result]);
    let model = |input| words_model(input, VALUES).into_iter().fold(input, mixed);
    setup.check(vec![f, b.finish()?], INPUTS, model).map(drop)
}

pub fn trials() -> Vec<Trial> {
    let mut trials = Setup::trials("crowd::fixed", ALL, &["x86_64::O2", "riscv64::O0"], |setup| {
        agrees_with_the_interpreter(setup, KINDS, KINDS)
    });
    trials.extend(Setup::trials("crowd::scalable", &[Arch::Aarch64], &["aarch64::O2"], |setup| {
        agrees_with_the_interpreter(
            Setup { features: "+sve", ..setup },
            SCALABLE_KINDS,
            &KINDS[4..],
        )
    }));
    trials.extend(Setup::trials(
        "crowd::tried_calls",
        CPUS,
        &["x86_64::O0", "x86_64::O2"],
        across_tried_calls,
    ));
    trials
}
