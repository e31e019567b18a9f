//! Variables become SSA, and mistakes become errors.

use crate::{on_small_stack, reprint, result_of};
use eyot::ErrorKind;
use eyot::ir::{Block, Builder, Function, IntCC, MemFlags, Signature, Type, Value};
use fastrand::Rng;

fn start() -> Builder {
    Builder::new("f", Signature::new(&[Type::I32], &[Type::I32]))
}

#[track_caller]
fn finish(b: Builder) -> [Function; 1] {
    let func = b.finish().unwrap();
    assert_eq!(reprint(&func.to_string()), func.to_string());
    [func]
}

#[test]
fn only_variables_that_change_in_a_loop_become_its_parameters() {
    let mut b = start();
    let [step, sum, unused] = [(); 3].map(|()| b.variable(Type::I32));
    b.set(step, b.param(0));
    let (body, exit) = (b.block(), b.block());
    b.jump(body, &[]);
    b.switch_to(exit);
    let total = b.get(sum);
    b.ret(&[total]);
    b.switch_to(body);
    let (by, old) = (b.get(step), b.get(sum));
    let new = b.iadd(old, by);
    b.set(sum, new);
    b.set(unused, new);
    let more = b.icmp(IntCC::Slt, new, 100);
    b.brif(more, body, &[], exit, &[]);

    let functions = finish(b);
    assert_eq!(result_of(&functions, &[7.into()]), 105);
    assert_eq!(functions[0].to_string().matches(": i32").count(), 2, "{}", functions[0]);
}

#[test]
fn a_variable_is_zero_until_it_is_set() {
    for ty in [Type::I8, Type::I64, Type::I128, Type::F32, Type::F64] {
        let mut b = Builder::new("f", Signature::new(&[], &[ty]));
        let variable = b.variable(ty);
        let value = b.get(variable);
        b.ret(&[value]);
        assert_eq!(result_of(&finish(b), &[]), 0);
    }
}

/// A block that sets variable `to` to `3 * from + 1`, then branches on that value's bit 1.
struct Step {
    from: usize,
    to: usize,
    next: [usize; 2],
}

const VARIABLES: usize = 4;
const FUEL: i32 = 40;

fn build_graph(steps: &[Step]) -> [Function; 1] {
    let mut b = start();
    let variables = [(); VARIABLES].map(|()| b.variable(Type::I32));
    let (fuel, exit) = (b.variable(Type::I32), b.block());
    let blocks: Vec<_> = steps.iter().map(|_| b.block()).collect();
    b.set(variables[0], b.param(0));
    b.set(fuel, i64::from(FUEL));
    b.brif(b.param(0), blocks[0], &[], blocks[1], &[]);
    for (step, &block) in steps.iter().zip(&blocks).rev() {
        b.switch_to(block);
        let (old, left, onward) = (b.get(variables[step.from]), b.get(fuel), b.block());
        let (tripled, left) = (b.imul(old, 3), b.isub(left, 1));
        let new = b.iadd(tripled, 1);
        b.set(variables[step.to], new);
        b.set(fuel, left);
        b.brif(left, onward, &[], exit, &[]);
        b.switch_to(onward);
        let bit = b.band(new, 2);
        b.brif(bit, blocks[step.next[1]], &[], blocks[step.next[0]], &[]);
    }
    b.switch_to(exit);
    let values = variables.map(|variable| b.get(variable));
    let sum = values.into_iter().reduce(|x, y| b.iadd(x, y)).unwrap();
    b.ret(&[sum]);
    finish(b)
}

#[test]
fn variables_keep_their_values_through_any_graph_even_an_irreducible_one() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..300 {
        let count = rng.usize(2..8);
        let step = |_| Step {
            from: rng.usize(..VARIABLES),
            to: rng.usize(..VARIABLES),
            next: [rng.usize(..count), rng.usize(..count)],
        };
        let steps: Vec<_> = (0..count).map(step).collect();
        let functions = build_graph(&steps);
        for argument in [0, rng.i32(..)] {
            let (mut variables, mut at) = ([argument, 0, 0, 0], usize::from(argument == 0));
            for _ in 0..FUEL {
                let Step { from, to, next } = steps[at];
                variables[to] = variables[from].wrapping_mul(3).wrapping_add(1);
                at = next[usize::from(variables[to] & 2 != 0)];
            }
            let sum = variables.into_iter().fold(0, i32::wrapping_add);
            assert_eq!(result_of(&functions, &[argument.into()]), sum.into(), "{}", functions[0]);
        }
    }
}

#[test]
fn a_long_chain_of_blocks_needs_no_deep_stack() {
    on_small_stack(|| {
        let mut b = start();
        let variable = b.variable(Type::I32);
        b.set(variable, b.param(0));
        for _ in 0..15_000 {
            let next = b.block();
            b.jump(next, &[]);
            b.switch_to(next);
        }
        let value = b.get(variable);
        b.ret(&[value]);
        assert_eq!(result_of(&finish(b), &[9.into()]), 9);
    });
}

/// The last of many things that another function's builder makes.
fn foreign<T>(mut make: impl FnMut(&mut Builder) -> T) -> T {
    let mut other = start();
    (0..100).map(|_| make(&mut other)).last().unwrap()
}

fn no_signature() -> Signature {
    Signature::new(&[], &[])
}

#[test]
fn each_kind_of_misuse_is_an_error() {
    type Misuse = fn(&mut Builder, Value);
    let misuses: &[(&str, Misuse)] = &[
        ("not a value", |b, _| _ = b.ineg(b.param(1))),
        ("not a value", |b, _| _ = b.isplit(Value::default())),
        ("not a value", |b, x| _ = b.iadd(x, foreign(|b| b.f32const(0.0)))),
        ("does not work on nothing", |b, _| _ = b.iadd(foreign(|b| b.f32const(0.0)), 1)),
        ("a block of another", |b, _| b.switch_to(foreign(Builder::block))),
        ("a block of another", |b, _| b.jump(foreign(Builder::block), &[])),
        ("a block of another", |b, _| _ = b.block_param(foreign(Builder::block), Type::I8)),
        ("variable of another", |b, _| _ = b.get(foreign(|b| b.variable(Type::I8)))),
        ("variable of another", |b, x| b.set(foreign(|b| b.variable(Type::I32)), x)),
        ("no stack slot", |b, _| _ = b.stack_addr(foreign(|b| b.stack_slot(8, 8)), 0)),
        ("no callee", |b, _| _ = b.call(foreign(|b| b.callee("g", no_signature())), &[])),
        ("no signature", |b, x| {
            b.call_indirect(foreign(|b| b.signature(no_signature())), x, &[]);
        }),
        ("no global", |b, _| _ = b.symbol_value(foreign(|b| b.symbol("s")))),
        ("no region", |b, x| {
            b.store(MemFlags::new().in_region(foreign(|b| b.region(""))), x, x, 0)
        }),
        ("no parameter", |b, _| _ = b.load_param(Type::I32, 1)),
        ("does not work on i32", |b, x| _ = b.fadd(x, x)),
        ("does not work on i128", |b, _| _ = b.iconst(Type::I128, 0)),
        ("narrower than i16", |b, x| _ = b.sextend(Type::I16, x)),
        ("is set to i32", |b, x| {
            let variable = b.variable(Type::F32);
            b.set(variable, x);
        }),
        ("already has its terminator", |b, x| b.ret(&[x])),
        ("has no terminator", |b, _| _ = b.block()),
        ("not a power of two", |b, _| _ = b.stack_slot(8, 0)),
        ("cannot be a symbol's name", |b, _| _ = b.symbol("a\0b")),
        ("needs a `vmctx`", |b, _| b.set_stack_limit(&[8])),
        ("has no type", |b, _| _ = b.signature(Signature::new(&[], &[b.type_of(b.param(1))]))),
        ("has no type", |b, x| {
            let block = b.block();
            b.ret(&[x]);
            b.switch_to(block);
            b.block_param(block, b.type_of(b.param(1)));
        }),
        ("does not dominate", |b, x| {
            let (side, join) = (b.block(), b.block());
            b.brif(x, side, &[], join, &[]);
            b.switch_to(side);
            let negated = b.ineg(x);
            b.jump(join, &[]);
            b.switch_to(join);
            b.ineg(negated);
        }),
    ];
    for (cause, misuse) in misuses {
        let mut b = start();
        let x = b.param(0);
        misuse(&mut b, x);
        b.ret(&[x]);
        let Err(error) = b.finish() else { panic!("no error for: {cause}") };
        assert_eq!(error.kind(), ErrorKind::Invalid);
        assert!(error.message().contains(cause), "`{cause}` is not in: {error}");
        assert!(error.to_string().contains("in %f"), "{error}");
    }
}

/// Values, blocks and variables outlive their builder here, so they often reach the wrong one.
#[test]
fn calls_at_random_never_panic() {
    let mut rng = Rng::with_seed(1);
    let (mut values, mut blocks, mut variables) = (vec![Value::default()], vec![], vec![]);
    let mut accepted = 0;
    for _ in 0..20_000 {
        let mut b = start();
        values.push(b.param(0));
        let last = b.block();
        blocks.push(last);
        variables.push(b.variable(Type::I32));
        for _ in 0..rng.usize(..8) {
            let (x, y) = (recent(&values, &mut rng), recent(&values, &mut rng));
            let (block, variable): (Block, _) =
                (recent(&blocks, &mut rng), recent(&variables, &mut rng));
            let (ty, args) = (b.type_of(y), &[x, y][..rng.usize(..3)]);
            match rng.u8(..12) {
                0 => blocks.push(b.block()),
                1 => variables.push(b.variable(ty)),
                2 => values.push(b.block_param(block, ty)),
                3 | 4 => values.push(b.get(variable)),
                5 => b.set(variable, x),
                6 => values.push(b.iadd(x, y)),
                7 => values.push(b.isplit(x).1),
                8 => b.brif(x, block, args, last, &[]),
                9 => b.stackmap(0, 0, args),
                10 => {
                    let callee = b.callee("g", Signature::new(&[], &[ty, Type::I8]));
                    values.extend(b.call(callee, &[]).iter());
                }
                _ => b.switch_to(block),
            }
        }
        b.jump(last, &[]);
        b.switch_to(last);
        b.ret(&[recent(&values, &mut rng)]);
        if let Ok(func) = b.finish() {
            assert_eq!(reprint(&func.to_string()), func.to_string());
            accepted += 1;
        }
    }
    assert!(accepted > 500, "{accepted}");
}

fn recent<T: Copy>(items: &[T], rng: &mut Rng) -> T {
    items[rng.usize(items.len().saturating_sub(4)..items.len())]
}
