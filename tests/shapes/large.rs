//! Functions with very many blocks, cases or instructions.

use crate::setup::{ALL, CPUS, Setup, function, mix, mixed};
use crate::{Result, plain};
use eyot::ir::{Block, Builder, IntCC, Type, Value};
use eyot::{Arch, ErrorKind, Fold, Interpreter, OptLevel, Outcome};
use libtest_mimic::Trial;

const BLOCKS: usize = 15_000;
const CASES: u64 = 100_000;
const INSTRUCTIONS: usize = 1_000_000;
const FOLDABLE: u64 = 100_000;

#[derive(Clone, Copy)]
struct Shape {
    name: &'static str,
    build: fn(&mut Builder, Value) -> Value,
    model: fn(u64) -> u64,
    inputs: fn() -> Vec<u64>,
    arches: &'static [Arch],
    /// The setups for every run, as in [`Setup::trials`], and `text` for the trip through text.
    usual: &'static [&'static str],
    /// Whether the code is of the size that shows the shape to have stayed, or to have folded.
    is_sized: fn(usize) -> bool,
}

const PLAIN: Shape = Shape {
    name: "",
    build: |_, input| input,
    model: |input| input,
    inputs: || vec![0, 1, 77, 0x0123_4567_89ab_cdef, u64::MAX],
    arches: ALL,
    usual: &[],
    is_sized: |bytes| bytes > BLOCKS,
};

const SHAPES: &[Shape] = &[
    Shape {
        name: "straight_chain_of_blocks",
        build: straight_chain,
        model: |x| mixed(mixed(x, !x), !x),
        is_sized: |bytes| bytes < 256,
        usual: &["x86_64::O0", "amdgpu::O2"],
        ..PLAIN
    },
    Shape {
        name: "branching_chain_of_blocks",
        build: branching_chain,
        model: branching_chain_model,
        usual: &["text", "x86_64::O2", "aarch64::O0", "riscv64::O2"],
        ..PLAIN
    },
    Shape {
        name: "chain_of_tests",
        build: chain_of_tests,
        model: |x| if x == 0 { 1 } else { x },
        is_sized: |_| true,
        arches: CPUS,
        usual: &["x86_64::O2"],
        ..PLAIN
    },
    Shape {
        name: "dense_switch",
        build: switch::<1>,
        model: switch_model::<1>,
        inputs: switch_inputs::<1>,
        usual: &["text", "x86_64::O2", "riscv64::O0"],
        ..PLAIN
    },
    Shape {
        name: "sparse_switch",
        build: switch::<0x1_0000_0fa1>,
        model: switch_model::<0x1_0000_0fa1>,
        inputs: switch_inputs::<0x1_0000_0fa1>,
        usual: &["aarch64::O0"],
        ..PLAIN
    },
    Shape {
        name: "million_instructions",
        build: long_block,
        model: long_block_model,
        is_sized: |bytes| bytes > 2 * INSTRUCTIONS,
        usual: &["x86_64::O0", "x86_64::O2"],
        ..PLAIN
    },
    Shape {
        name: "irreducible_ladder",
        build: maze::<false>,
        model: maze_model::<false>,
        arches: CPUS,
        usual: &["x86_64::O0", "aarch64::O2"],
        ..PLAIN
    },
    Shape {
        name: "irreducible_tangle",
        build: maze::<true>,
        model: maze_model::<true>,
        arches: CPUS,
        usual: &["text", "x86_64::O2", "riscv64::O0"],
        ..PLAIN
    },
    Shape {
        name: "table_back_to_many_headers",
        build: many_headers,
        model: many_headers_model,
        arches: CPUS,
        usual: &["x86_64::O2", "aarch64::O0"],
        ..PLAIN
    },
    Shape {
        name: "foldable_sums",
        build: |b, x| (0..FOLDABLE as i64).fold(x, |sum, term| b.iadd(sum, term)),
        model: |x| x.wrapping_add((0..FOLDABLE).sum()),
        is_sized: |bytes| bytes < 256,
        usual: &["x86_64::O0", "amdgpu::O2"],
        ..PLAIN
    },
    Shape {
        name: "foldable_constants",
        build: foldable_constants,
        model: |x| x ^ (0..FOLDABLE / 2).fold(1, mixed),
        is_sized: |bytes| bytes < 256,
        usual: &["x86_64::O2"],
        ..PLAIN
    },
    Shape {
        name: "foldable_conversions",
        build: foldable_conversions,
        model: |x| (0..FOLDABLE / 4).fold(x, |x, _| (x as i32 as u64).wrapping_add(3)),
        is_sized: |_| true,
        usual: &["text", "aarch64::O2", "riscv64::O0"],
        ..PLAIN
    },
];

fn blocks(b: &mut Builder, count: usize) -> Vec<Block> {
    (0..count).map(|_| b.block()).collect()
}

/// Two trips round a loop of empty blocks, whose last reads what was set before the first.
fn straight_chain(b: &mut Builder, input: Value) -> Value {
    let [hash, far, again] = [Type::I64; 3].map(|ty| b.variable(ty));
    let inverse = b.bnot(input);
    b.set(hash, input);
    b.set(far, inverse);
    b.set(again, 1);
    let (chain, exit) = (blocks(b, BLOCKS), b.block());
    for &block in &chain {
        b.jump(block, &[]);
        b.switch_to(block);
    }
    let [old, far, goes_again] = [hash, far, again].map(|variable| b.get(variable));
    let new = mix(b, old, far);
    b.set(hash, new);
    b.set(again, 0);
    b.brif(goes_again, chain[0], &[], exit, &[]);
    b.switch_to(exit);
    b.get(hash)
}

/// Each block goes on to the next or the one after, so each merges the variables. They are filled
/// last to first.
fn branching_chain(b: &mut Builder, input: Value) -> Value {
    let [hash, far] = [Type::I64; 2].map(|ty| b.variable(ty));
    b.set(hash, input);
    b.set(far, input);
    let chain = blocks(b, BLOCKS + 1);
    b.jump(chain[0], &[]);
    for index in (0..BLOCKS).rev() {
        b.switch_to(chain[index]);
        let old = b.get(hash);
        let new = mix(b, old, index as i64);
        b.set(hash, new);
        let is_odd = b.band(new, 1);
        b.brif(is_odd, chain[index + 1], &[], chain[BLOCKS.min(index + 2)], &[]);
    }
    b.switch_to(chain[BLOCKS]);
    let [hash, far] = [hash, far].map(|variable| b.get(variable));
    mix(b, hash, far)
}

fn branching_chain_model(input: u64) -> u64 {
    let (mut hash, mut index) = (input, 0);
    while index < BLOCKS as u64 {
        hash = mixed(hash, index);
        index += 2 - (hash & 1);
    }
    mixed(hash, input)
}

/// Each test simplifies by looking through the one before. A kernel cannot have so many early exits.
fn chain_of_tests(b: &mut Builder, input: Value) -> Value {
    let exit = b.block();
    let (result, one, mut mask) = (b.block_param(exit, Type::I64), b.iconst(Type::I64, 1), input);
    for next in blocks(b, BLOCKS) {
        mask = b.bmask(Type::I64, mask);
        b.brif(mask, next, &[], exit, &[one]);
        b.switch_to(next);
    }
    b.jump(exit, &[input]);
    b.switch_to(exit);
    result
}

/// No case asks to share the input's register. With its debug assertions on, regalloc2 would check
/// each such request against every block.
fn switch<const STRIDE: u64>(b: &mut Builder, input: Value) -> Value {
    let (result, exit) = (b.variable(Type::I64), b.block());
    let cases: Vec<_> = (0..CASES).map(|case| (i128::from(case * STRIDE), b.block())).collect();
    b.switch(input, exit, &cases);
    for (number, &(_, block)) in (1..).zip(&cases) {
        b.switch_to(block);
        let value = b.imul(input, number * 2002 + 1);
        b.set(result, value);
        b.jump(exit, &[]);
    }
    b.switch_to(exit);
    b.get(result)
}

fn switch_model<const STRIDE: u64>(x: u64) -> u64 {
    if x.is_multiple_of(STRIDE) && x / STRIDE < CASES {
        x.wrapping_mul((x / STRIDE + 1) * 2002 + 1)
    } else {
        0
    }
}

/// Both ends and what lies beyond them, and cases all over with their neighbours.
fn switch_inputs<const STRIDE: u64>() -> Vec<u64> {
    let cases = [0, CASES - 1, CASES].into_iter().chain((0..1000).map(|n| n * 7919 % CASES));
    let near =
        cases.flat_map(|case| [-1, 0, 1].map(|step| (case * STRIDE).wrapping_add_signed(step)));
    [1 << 32, 1 << 63].into_iter().chain(near).collect()
}

/// Each instruction reads the one before it, and one of the seven before that.
fn long_block(b: &mut Builder, input: Value) -> Value {
    let mut values: Vec<_> = (1..=8).map(|n| mix(b, input, n)).collect();
    for index in 0..INSTRUCTIONS {
        let [x, y] = [1, 2 + index % 7].map(|back| values[values.len() - back]);
        values.push(match index % 5 {
            0 | 3 => b.iadd(x, y),
            1 => b.bxor(x, y),
            2 => b.rotl(x, 7),
            _ => b.bxor(y, x),
        });
    }
    values[values.len() - 1]
}

fn long_block_model(input: u64) -> u64 {
    let mut values: Vec<_> = (1..=8).map(|n| mixed(input, n)).collect();
    for index in 0..INSTRUCTIONS {
        let [x, y] = [1, 2 + index % 7].map(|back| values[values.len() - back]);
        values.push(match index % 5 {
            0 | 3 => x.wrapping_add(y),
            2 => x.rotate_left(7),
            _ => x ^ y,
        });
    }
    values[values.len() - 1]
}

const ROOMS: usize = 5000;
const FUEL: u64 = 20_000;

/// Where a room's second door leads: back one, or anywhere.
fn side_door<const TANGLED: bool>(room: usize) -> usize {
    if TANGLED { (room * room + 7 * room + 3) % ROOMS } else { room.saturating_sub(1) }
}

/// A row of rooms that is entered at either end, so no loop in it has a header.
fn maze<const TANGLED: bool>(b: &mut Builder, input: Value) -> Value {
    let [hash, fuel] = [Type::I64; 2].map(|ty| b.variable(ty));
    b.set(hash, input);
    b.set(fuel, FUEL as i64);
    let rooms = blocks(b, ROOMS + 1);
    b.brif(input, rooms[0], &[], rooms[ROOMS - 1], &[]);
    for room in 0..ROOMS {
        b.switch_to(rooms[room]);
        let [old, left] = [hash, fuel].map(|variable| b.get(variable));
        let (new, left) = (mix(b, old, left), b.isub(left, 1));
        b.set(hash, new);
        b.set(fuel, left);
        let bits = b.band(new, 3);
        let (wants, may) = (b.icmp(IntCC::Eq, bits, 0), b.icmp(IntCC::Sgt, left, 0));
        let turns = b.band(wants, may);
        b.brif(turns, rooms[side_door::<TANGLED>(room)], &[], rooms[room + 1], &[]);
    }
    b.switch_to(rooms[ROOMS]);
    b.get(hash)
}

fn maze_model<const TANGLED: bool>(input: u64) -> u64 {
    let (mut hash, mut fuel, mut room) =
        (input, FUEL as i64, if input == 0 { ROOMS - 1 } else { 0 });
    while room < ROOMS {
        (hash, fuel) = (mixed(hash, fuel as u64), fuel - 1);
        room = if hash & 3 == 0 && fuel > 0 { side_door::<TANGLED>(room) } else { room + 1 };
    }
    hash
}

const HEADERS: usize = 3000;

/// Loops within one another, all closed by one table. Each trip doubles the index.
fn many_headers(b: &mut Builder, input: Value) -> Value {
    let (hash, index) = (b.variable(Type::I64), b.variable(Type::I32));
    b.set(hash, input);
    let (headers, exit) = (blocks(b, HEADERS), b.block());
    for &header in &headers {
        b.jump(header, &[]);
        b.switch_to(header);
        let old = b.get(hash);
        let new = mix(b, old, input);
        b.set(hash, new);
    }
    let old = b.get(index);
    let twice = b.iadd(old, old);
    let new = b.iadd(twice, 1);
    b.set(index, new);
    let cases: Vec<_> = headers.iter().map(|&header| (header, &[][..])).collect();
    b.br_table(new, (exit, &[]), &cases);
    b.switch_to(exit);
    b.get(hash)
}

fn many_headers_model(input: u64) -> u64 {
    let starts = std::iter::successors(Some(0), |start| Some(2 * start + 1));
    let visited = starts.take_while(|&start| start < HEADERS).flat_map(|start| start..HEADERS);
    visited.fold(input, |hash, _| mixed(hash, input))
}

fn foldable_constants(b: &mut Builder, input: Value) -> Value {
    let one = b.iconst(Type::I64, 1);
    let hash = (0..FOLDABLE as i64 / 2).fold(one, |hash, word| mix(b, hash, word));
    b.bxor(input, hash)
}

fn foldable_conversions(b: &mut Builder, input: Value) -> Value {
    (0..FOLDABLE / 4).fold(input, |x, _| {
        let low = b.ireduce(Type::I32, x);
        let wide = b.sextend(Type::I128, low);
        let sum = b.iadd(wide, 3);
        b.ireduce(Type::I64, sum)
    })
}

impl Shape {
    fn runs(self, setup: Setup) -> Result {
        let code = setup.check(vec![setup.build(self.build)?], &(self.inputs)(), self.model)?;
        let bytes = code.bytes().len();
        assert!((self.is_sized)(bytes), "the code has {bytes} bytes");
        Ok(())
    }

    /// Folds it, prints that, reads it back and interprets it.
    fn goes_through_text(self) -> Result {
        let folded =
            Setup::new(Arch::Aarch64, OptLevel::Speed).context().fold(&function(self.build)?)?;
        let functions = eyot::clif::read(&folded.to_string())?;
        let outcome = Interpreter::new(&functions).call("f", &[77i64.into()])?;
        assert_eq!(outcome, Outcome::Returned(vec![((self.model)(77) as i64).into()]));
        Ok(())
    }
}

/// With nothing folded, the whole chain reaches the patterns of lowering.
fn unfolded_sums(mut setup: Setup) -> Result {
    setup.options.disable(Fold::Simplify);
    let shape = SHAPES.iter().find(|shape| shape.name == "foldable_sums").expect("it is listed");
    Shape { is_sized: |_| true, ..*shape }.runs(setup)
}

fn a_kernel_cannot_be_irreducible(setup: Setup) -> Result {
    let error = setup.context().compile(&setup.build(maze::<true>)?).err().ok_or("it compiles")?;
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.message().contains("irreducible"), "{error}");
    Ok(())
}

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for &shape in SHAPES {
        let Shape { name, arches, usual, .. } = shape;
        trials.extend(Setup::trials(name, arches, usual, move |setup| shape.runs(setup)));
        trials.push(plain(format!("{name}::text"), usual.contains(&"text"), move || {
            shape.goes_through_text()
        }));
    }
    trials.extend(Setup::trials(
        "unfolded_sums",
        ALL,
        &["x86_64::O2", "aarch64::O0"],
        unfolded_sums,
    ));
    trials.extend(Setup::trials(
        "irreducible_kernel",
        &[Arch::Amdgpu],
        &[],
        a_kernel_cannot_be_irreducible,
    ));
    trials
}
