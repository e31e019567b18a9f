//! Every kind of branch, forwards and backwards, over a gap that its direct form cannot span.
//!
//! The hot path is a row of tests, then the gap. Each test may branch to a cold block, which is
//! placed after the gap, and which comes back by the same test on another value.

use crate::Result;
use crate::setup::{CPUS, Setup, mix, mixed};
use eyot::ir::{Block, Builder, FloatCC, IntCC, TrapCode, Type, Value};
use eyot::{Arch, Code};
use libtest_mimic::Trial;

/// The ids of the stack maps that show where the hot path, the gap and the cold blocks lie.
const NEAR: u64 = 1;
const GAP: u64 = 2;
const FAR: u64 = 3;

const LONGEST_SHADOW: u32 = 1 << 16;
/// The input that leads into the gap, which no test gives.
const NEVER: i64 = 0x5eed_5eed_5eed;

/// A branch on a word, to the first block if it holds, and when it does.
type Kind = (fn(&mut Builder, Value, [Block; 2]), fn(u64) -> bool);

fn branch(b: &mut Builder, condition: Value, [then, otherwise]: [Block; 2]) {
    b.brif(condition, then, &[], otherwise, &[]);
}

/// A branch on the bits of `mask`, taken if they are `cc` to `constant`.
fn on_bits(b: &mut Builder, x: Value, mask: i64, cc: IntCC, constant: i64, to: [Block; 2]) {
    let bits = b.band(x, mask);
    let holds = b.icmp(cc, bits, constant);
    branch(b, holds, to);
}

fn on_halves(b: &mut Builder, x: Value, cc: IntCC, to: [Block; 2]) {
    let turned = b.rotl(x, 32);
    let holds = b.icmp(cc, x, turned);
    branch(b, holds, to);
}

/// The constant comes from the pool after the code.
fn on_float(b: &mut Builder, x: Value, cc: FloatCC, to: [Block; 2]) {
    let (float, constant) = (b.bitcast(Type::F64, x), b.f64const(0.1));
    let holds = b.fcmp(cc, float, constant);
    branch(b, holds, to);
}

fn on_vector(b: &mut Builder, x: Value, to: [Block; 2]) {
    let (lanes, constant) =
        (b.splat(Type::I64X2, x), b.vconst(Type::I64X2, &[0x1234_5678_9abc, 7]));
    let product = b.bxor(lanes, constant);
    let sum = b.reduce_add(product);
    on_bits(b, sum, 0x10, IntCC::Eq, 0, to);
}

fn on_both(b: &mut Builder, x: Value, to: [Block; 2]) {
    let (low, high) = (b.icmp(IntCC::Ugt, x, 1 << 62), b.icmp(IntCC::Sgt, x, 5));
    let both = b.band(low, high);
    branch(b, both, to);
}

fn on_overflow(b: &mut Builder, x: Value, to: [Block; 2]) {
    let (_, overflows) = b.uadd_overflow(x, x);
    branch(b, overflows, to);
}

/// The table lies after the code, and its default is as far as its entries.
fn by_table(b: &mut Builder, x: Value, [then, otherwise]: [Block; 2]) {
    let bits = b.urem(x, 7);
    let index = b.ireduce(Type::I32, bits);
    let entries = [otherwise, then, otherwise, then, otherwise].map(|block| (block, &[][..]));
    b.br_table(index, (then, &[]), &entries);
}

const KINDS: &[Kind] = &[
    (|b, x, to| on_bits(b, x, 0x11, IntCC::Eq, 0, to), |x| x & 0x11 == 0),
    (|b, x, to| on_bits(b, x, 0x104, IntCC::Ne, 0, to), |x| x & 0x104 != 0),
    (|b, x, to| on_bits(b, x, 1 << 3, IntCC::Eq, 0, to), |x| x & 1 << 3 == 0),
    (|b, x, to| on_bits(b, x, 1 << 40, IntCC::Ne, 0, to), |x| x & 1 << 40 != 0),
    (|b, x, to| on_bits(b, x, 3, IntCC::Eq, 2, to), |x| x & 3 == 2),
    (|b, x, to| on_bits(b, x, -1, IntCC::Slt, 0, to), |x| (x as i64) < 0),
    (|b, x, to| on_bits(b, x, -1, IntCC::Sge, 0, to), |x| x as i64 >= 0),
    (
        |b, x, to| {
            let rest = b.urem(x, 3);
            branch(b, rest, to)
        },
        |x| !x.is_multiple_of(3),
    ),
    (
        |b, x, [yes, no]| {
            let rest = b.urem(x, 3);
            branch(b, rest, [no, yes])
        },
        |x| x.is_multiple_of(3),
    ),
    (|b, x, to| on_halves(b, x, IntCC::Slt, to), |x| (x as i64) < x.rotate_left(32) as i64),
    (|b, x, to| on_halves(b, x, IntCC::Sge, to), |x| x as i64 >= x.rotate_left(32) as i64),
    (|b, x, to| on_halves(b, x, IntCC::Ugt, to), |x| x > x.rotate_left(32)),
    (|b, x, to| on_halves(b, x, IntCC::Ule, to), |x| x <= x.rotate_left(32)),
    (|b, x, to| on_float(b, x, FloatCC::Lt, to), |x| f64::from_bits(x) < 0.1),
    (|b, x, to| on_float(b, x, FloatCC::Ge, to), |x| f64::from_bits(x) >= 0.1),
    // These take two branches on some targets. The inputs include 0.1 and a NaN.
    (|b, x, to| on_float(b, x, FloatCC::Eq, to), |x| f64::from_bits(x) == 0.1),
    (|b, x, to| on_float(b, x, FloatCC::Ne, to), |x| f64::from_bits(x) != 0.1),
    (
        |b, x, to| on_float(b, x, FloatCC::One, to),
        |x| f64::from_bits(x).partial_cmp(&0.1).is_some_and(|it| it.is_ne()),
    ),
    (
        |b, x, to| on_float(b, x, FloatCC::Ueq, to),
        |x| f64::from_bits(x).partial_cmp(&0.1).is_none_or(|it| it.is_eq()),
    ),
    (on_vector, |x| (x ^ 0x1234_5678_9abc).wrapping_add(x ^ 7) & 0x10 == 0),
    (on_both, |x| x > 1 << 62 && x as i64 > 5),
    (on_overflow, |x| x.checked_add(x).is_none()),
    (by_table, |x| !matches!(x % 7, 0 | 2 | 4)),
];

/// What the cold blocks test.
fn second_word(input: u64) -> u64 {
    input ^ FLIP
}

const FLIP: u64 = 0x4046_6666_6666_6667;

fn inputs() -> Vec<u64> {
    let mut random = fastrand::Rng::with_seed(11);
    let special = [0.1f64.to_bits(), u64::MAX, 0].into_iter().flat_map(|x| [x, second_word(x)]);
    special.chain((0..200).map(|_| random.u64(..))).collect()
}

fn tests_around_a_gap(b: &mut Builder, input: Value, gap: u32) -> Value {
    let hash = b.variable(Type::I64);
    let step = |b: &mut Builder, id: u64, word: i64| {
        b.stackmap(id, 0, &[]);
        let old = b.get(hash);
        let new = mix(b, old, word);
        b.set(hash, new);
    };
    let second = b.bxor(input, FLIP as i64);
    // The trap is after the gap too.
    let distance = b.bxor(input, NEVER + 1);
    b.trapz(distance, TrapCode::HEAP_OUT_OF_BOUNDS);
    for (kind, _) in KINDS {
        let (next, skipped, far, farther) = (b.block(), b.block(), b.cold_block(), b.cold_block());
        kind(b, input, [far, skipped]);
        b.switch_to(far);
        step(b, FAR, 1);
        kind(b, second, [next, farther]);
        b.switch_to(farther);
        step(b, FAR, 2);
        b.jump(next, &[]);
        b.switch_to(skipped);
        step(b, NEAR, 3);
        b.jump(next, &[]);
        b.switch_to(next);
        step(b, NEAR, 4);
    }
    // Both ways past the gap have a branch over it, whichever comes first.
    let (inside, exit) = (b.block(), b.block());
    let distance = b.bxor(input, NEVER);
    b.brif(distance, exit, &[], inside, &[]);
    b.switch_to(inside);
    for start in (0..gap).step_by(LONGEST_SHADOW as usize) {
        b.stackmap(GAP, LONGEST_SHADOW.min(gap - start), &[]);
    }
    b.jump(exit, &[]);
    b.switch_to(exit);
    b.get(hash)
}

fn model(input: u64) -> u64 {
    let words =
        KINDS.iter().flat_map(|(_, holds)| match (holds(input), holds(second_word(input))) {
            (true, true) => &[1, 4][..],
            (true, false) => &[1, 2, 4],
            (false, _) => &[3, 4],
        });
    words.copied().fold(0, mixed)
}

/// From the last of the hot path to the first cold block.
fn gap_in(code: &Code) -> i64 {
    let of = |id| {
        code.stack_maps().iter().filter(move |map| map.id == id).map(|map| i64::from(map.offset))
    };
    of(FAR).min().unwrap_or(0) - of(NEAR).max().unwrap_or(0)
}

fn branches_reach(setup: Setup, gap: u32) -> Result {
    let func = setup.build(|b, input| tests_around_a_gap(b, input, gap))?;
    let code = setup.check(vec![func], &inputs(), model)?;
    assert!(gap_in(&code) >= gap.into(), "the cold blocks are only {} bytes away", gap_in(&code));
    Ok(())
}

/// Branches on SCC and on EXEC, of both senses, with 128 KiB of padding in every block.
fn a_kernels_branches_reach(mut setup: Setup) -> Result {
    setup.options.apply_clif_setting("bb_padding_log2_minus_one=18")?;
    let kernel = setup.build(|b, input| {
        let (hash, trips, left) =
            (b.variable(Type::I64), b.variable(Type::I32), b.variable(Type::I64));
        let [outer, even, odd, joined, inner, latch, exit] = [(); 7].map(|()| b.block());
        let step = |b: &mut Builder, word: i64| {
            let old = b.get(hash);
            // Long enough for a wave with no lanes to branch round it.
            let new = (0..8).fold(old, |hash, _| mix(b, hash, word));
            b.set(hash, new);
        };
        b.set(hash, input);
        let groups = b.workgroup_count(eyot::ir::Axis::X);
        b.set(trips, groups);
        b.jump(outer, &[]);
        b.switch_to(outer);
        let count = b.get(trips);
        b.brif(count, odd, &[], even, &[]);
        for (block, word) in [(odd, 1), (even, 2)] {
            b.switch_to(block);
            step(b, word);
            b.jump(joined, &[]);
        }
        b.switch_to(joined);
        let rounds = b.band(input, 3);
        b.set(left, rounds);
        b.brif(rounds, inner, &[], latch, &[]);
        b.switch_to(inner);
        step(b, 3);
        let rounds = b.get(left);
        let rounds = b.isub(rounds, 1);
        b.set(left, rounds);
        b.brif(rounds, inner, &[], latch, &[]);
        b.switch_to(latch);
        let fewer = b.isub(count, 1);
        b.set(trips, fewer);
        b.brif(count, outer, &[], exit, &[]);
        b.switch_to(exit);
        b.get(hash)
    })?;
    let model = |x: u64| {
        let trip = |first| [first].into_iter().chain((0..x & 3).map(|_| 3));
        trip(1).chain(trip(2)).flat_map(|word| [word; 8]).fold(x, mixed)
    };
    // In the second launch no lane enters the inner loop.
    for inputs in [[4, 5, 6, 7], [0, 4, 8, 12]] {
        let code = setup.check(vec![kernel.clone()], &inputs, model)?;
        assert!(code.bytes().len() > 7 << 17);
    }
    Ok(())
}

pub fn trials() -> Vec<Trial> {
    // Each is the range of some direct form: x86-64's short jumps and RISC-V's compressed and plain
    // branches; AArch64's tests of a bit; its other conditions and literals, and RISC-V's jumps;
    // AArch64's jumps. Nothing within the limit on code is beyond x86-64's long jumps.
    let gaps: [(&str, u32, &[Arch]); 4] = [
        ("4_KiB", 4 << 10, CPUS),
        ("32_KiB", 32 << 10, &[Arch::Aarch64]),
        ("1_MiB", 1 << 20, CPUS),
        ("128_MiB", 128 << 20, &[Arch::Aarch64]),
    ];
    let mut trials = Setup::trials(
        "branches_over::128_KiB",
        &[Arch::Amdgpu],
        &["amdgpu::O2"],
        a_kernels_branches_reach,
    );
    for (name, gap, arches) in gaps {
        let test = move |setup| branches_reach(setup, gap);
        let usual: &[&str] = if gap > 1 << 20 { &["aarch64::O2"] } else { &[] };
        trials.extend(Setup::trials(&format!("branches_over::{name}"), arches, usual, test));
    }
    trials
}
