//! For four lanes: every pair of constant masks, in every pairing, with every kind of pass-through.

use super::{Memory, case, compare, context};
use eyot::ir::{Builder, Function, MemFlags, Type, Value};
use libtest_mimic::Failed;

/// With the fold, with vector masking and without; then without the fold.
const HEADER: &str = "test run
target riscv64 has_v
target aarch64 has_sve
target aarch64
target x86_64
target x86_64 has_avx2
set no_fold=masked_memory
target riscv64 has_v
";

/// Masks are numbered by their bits. This one more stands for an ordinary access.
const ORDINARY: u8 = 16;

/// Offsets in the slot: two inputs, then the vector under test. Results replace the inputs.
const X: i32 = 0;
const Y: i32 = 16;
const CELL: i32 = 32;

/// So many consecutive seeds run every pair as machine code.
const SHARES: usize = 16;

const FLAGS: MemFlags = MemFlags::new().notrap();

/// What an access stores or passes through.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Data {
    Zero,
    First,
    Second,
    /// What the earlier access loaded.
    Loaded,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Access {
    Load(Data),
    Store(Data),
}

use Access::{Load, Store};
use Data::{First, Loaded, Second, Zero};

const PAIRINGS: [(Access, Access); 15] = [
    (Load(Zero), Load(Zero)),
    (Load(Zero), Load(Second)),
    (Load(Zero), Load(Loaded)),
    (Load(First), Load(Zero)),
    (Load(First), Load(First)),
    (Load(First), Load(Second)),
    (Load(First), Load(Loaded)),
    (Store(First), Load(Zero)),
    (Store(First), Load(First)),
    (Store(First), Load(Second)),
    (Load(Zero), Store(Loaded)),
    (Load(First), Store(Loaded)),
    (Load(First), Store(Second)),
    (Store(First), Store(First)),
    (Store(First), Store(Second)),
];

/// Each pairing with each mask for its earlier access.
fn groups() -> impl Iterator<Item = (usize, u8)> {
    (0..PAIRINGS.len()).flat_map(|pairing| (0..=ORDINARY).map(move |mask| (pairing, mask)))
}

/// A function that makes the pair once for each mask of the later access.
fn function((pairing, earlier_mask): (usize, u8)) -> eyot::Result<Function> {
    let (mut b, memory, mut hash) = Memory::start(&format!("pair_{pairing}_{earlier_mask}"), 48);
    let ((earlier, later), base) = (PAIRINGS[pairing], memory.base);
    for later_mask in 0..=ORDINARY {
        let zero = b.vconst(Type::I32X4, &[0; 4]);
        let [x, y] = [X, Y].map(|offset| b.load(Type::I32X4, FLAGS, base, offset));
        let first = make(&mut b, base, earlier, earlier_mask, [zero, x, y, zero]);
        let second = make(&mut b, base, later, later_mask, [zero, x, y, first.unwrap_or(zero)]);
        for (result, offset) in [first, second].into_iter().flatten().zip([X, Y]) {
            b.store(FLAGS, result, base, offset);
        }
        hash = memory.stir(&mut b, hash);
    }
    b.ret(&[hash]);
    b.finish()
}

fn make(b: &mut Builder, base: Value, access: Access, mask: u8, data: [Value; 4]) -> Option<Value> {
    let lanes = [0, 1, 2, 3].map(|lane| u128::from(mask >> lane & 1));
    let mask = Type::mask(4).filter(|_| mask != ORDINARY).map(|ty| b.vconst(ty, &lanes));
    match (access, mask) {
        (Load(_), None) => return Some(b.load(Type::I32X4, FLAGS, base, CELL)),
        (Load(passthru), Some(mask)) => {
            return Some(b.masked_load(FLAGS, base, CELL, mask, data[passthru as usize]));
        }
        (Store(x), None) => b.store(FLAGS, data[x as usize], base, CELL),
        (Store(x), Some(mask)) => b.masked_store(FLAGS, data[x as usize], base, CELL, mask),
    }
    None
}

/// How many of the two accesses have to be made.
fn needed(pairing: (Access, Access), earlier: u8, later: u8) -> usize {
    let [earlier, later] = [earlier, later].map(|mask| mask.min(15));
    let (narrower, wider) = (later & !earlier == 0, earlier & !later == 0);
    let one_will_do = match pairing {
        (_, Load(_)) | (Load(_), Store(Loaded)) => narrower,
        (Load(_), Store(_)) => false,
        (Store(x), Store(y)) => wider || (narrower && x == y),
    };
    let active = usize::from(earlier != 0) + usize::from(later != 0);
    if one_will_do { active.min(1) } else { active }
}

/// In the interpreter. The fold must also leave no access that it could remove.
pub fn check_all() -> Result<(), Failed> {
    let (mut on, mut off) = (context(true)?, context(false)?);
    for group @ (pairing, earlier) in groups() {
        let func = function(group)?;
        let folded = on.fold(&func)?;
        compare(&func, &folded, &[1])?;
        compare(&func, &off.fold(&func)?, &[1])?;
        let left = folded.to_string().matches(&format!("+{CELL}")).count();
        let least: usize =
            (0..=ORDINARY).map(|later| needed(PAIRINGS[pairing], earlier, later)).sum();
        if left != least {
            return Err(format!("{left} accesses are left, not {least}, in\n{folded}").into());
        }
    }
    Ok(())
}

/// One share of them as machine code.
pub fn filetest(seed: u64) -> eyot::Result<String> {
    let share = groups().skip(seed as usize % SHARES).step_by(SHARES);
    let functions = share.map(|group| case(&function(group)?, &[1])?.text());
    Ok([HEADER, &functions.collect::<eyot::Result<String>>()?].concat())
}
