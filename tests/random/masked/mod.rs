//! The masked fold must change neither results nor memory.
//!
//! A function under test leaves its results in a stack slot, beside the memory that it works on,
//! and returns a hash of it all. The interpreter says what that is without any folding.

pub mod pairs;
pub mod sequences;

use crate::case::{Call, Case};
use eyot::ir::{Builder, FuncRef, Function, Linkage, Signature, Type, Value};
use eyot::{Context, Fold, Options, Target};
use libtest_mimic::Failed;

/// Hashes so many bytes into a number, and fills them with noise that depends on the hash.
/// Each function has its own copy, whose name comes before this.
const STIR: &str = "\
(i64, i64, i64) -> i64 {
block0(v0: i64, v1: i64, v2: i64):
    jump block1(v1, v2)

block1(v3: i64, v4: i64):
    v5 = iadd_imm v3, -8
    v6 = iadd v0, v5
    v7 = load.i64 v6
    v8 = bxor v4, v7
    v9 = imul_imm v8, 0x2545_f491_4f6c_dd1d
    v10 = rotl_imm v9, 29
    v11 = iadd_imm v10, 1
    store v11, v6
    brif v5, block1(v5, v11), block2

block2:
    return v11
}
";

/// The slot of a function under test, which takes a seed.
struct Memory {
    base: Value,
    bytes: i32,
    stir: FuncRef,
}

impl Memory {
    /// Starts the function, and fills its slot from the seed.
    fn start(name: &str, bytes: i32) -> (Builder, Self, Value) {
        let mut b = Builder::new(name, Signature::new(&[Type::I64], &[Type::I64]));
        let slot = b.stack_slot(bytes as u32, 16);
        let stir = b.callee(&format!("{name}_stir"), Signature::new(&[Type::I64; 3], &[Type::I64]));
        let memory = Self { base: b.stack_addr(slot, 0), bytes, stir };
        let (seed, zero, size) =
            (b.param(0), b.iconst(Type::I32, 0), b.iconst(Type::I64, bytes.into()));
        let memset = Signature::new(&[Type::I64, Type::I32, Type::I64], &[Type::I64]);
        let memset = b.callee("memset", memset);
        b.call(memset, &[memory.base, zero, size]);
        let hash = memory.stir(&mut b, seed);
        (b, memory, hash)
    }

    fn stir(&self, b: &mut Builder, hash: Value) -> Value {
        let size = b.iconst(Type::I64, self.bytes.into());
        b.call(self.stir, &[self.base, size, hash])[0]
    }
}

/// The function with a call for each seed.
fn case(func: &Function, seeds: &[i64]) -> eyot::Result<Case> {
    let name = func.name();
    let call = |&seed: &i64| Call::Run { function: name.to_owned(), args: vec![seed.into()] };
    let mut case =
        Case::read(&format!("function %{name}_stir{STIR}"), seeds.iter().map(call).collect())?;
    case.module.add_function(func.clone(), Linkage::Export);
    Ok(case)
}

fn context(with_fold: bool) -> eyot::Result<Context> {
    let mut options = Options::default();
    if !with_fold {
        options.disable(Fold::MaskedMemory);
    }
    Ok(Context::new(Target::new("aarch64")?, options))
}

/// Holds `folded` against `func` in the interpreter.
fn compare(func: &Function, folded: &Function, seeds: &[i64]) -> Result<(), Failed> {
    if case(folded, seeds)?.endings()? != case(func, seeds)?.endings()? {
        return Err(format!("given one of {seeds:?},\n{func}\ndiffers from\n{folded}").into());
    }
    Ok(())
}
