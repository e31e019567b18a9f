//! What eyot's own tests need to see. Behind the cargo feature `internals`, and not a stable API.

use crate::ir::{Function, Input, Opcode, Type};
use crate::machine::table::{Args, Field, Row};
use crate::machine::{Backend, Inst};
use crate::target::backend::with_backend;
use crate::{Arch, Interpreter, Result};

pub use crate::target::sample::Sample;

/// Each limit on input: its name, its height and its way forward.
pub fn limits() -> impl Iterator<Item = (&'static str, u64, &'static str)> {
    crate::limits::ALL.iter().map(|limit| (limit.name, limit.most, limit.help))
}

/// `per_row` samples of every real row of a target's table, with operands drawn from `random`.
pub fn samples(arch: Arch, mut random: impl FnMut() -> u64, per_row: usize) -> Result<Vec<Sample>> {
    crate::Target::new(&arch.to_string())?;
    #[cfg(feature = "x86_64")]
    if arch == Arch::X86_64 {
        return crate::target::x86_64::x64::samples(random, per_row);
    }
    #[cfg(feature = "amdgpu")]
    if arch == Arch::Amdgpu {
        return crate::target::amdgpu::emit::samples::samples(&mut random, per_row);
    }
    with_backend!(arch, T => {
        let real = (0..T::ROWS.len()).filter(|&op| T::ROWS[op].bytes > 0);
        real.flat_map(|op| std::iter::repeat_n(op, per_row)).map(|op| {
            let attempts = std::iter::repeat_with(|| sample::<T>(op, &mut random));
            let name = T::ROWS[op].name;
            attempts.take(10_000).flatten().next().ok_or_else(|| crate::Error::internal(format!("`{name}` takes no operands")))
        }).collect()
    })
}

/// A value in the field's range, often at one of its ends.
fn draw(field: &Field, random: &mut impl FnMut() -> u64) -> i32 {
    let span = (i64::from(field.most) - i64::from(field.least) + 1) as u64;
    let within = (i64::from(field.least) + (random() % span) as i64) as i32;
    let tries = [field.least, field.most, within, within, within, within];
    let value = tries[random() as usize % tries.len()] & !field.low_bits;
    if field.accepts(value) { value } else { draw(field, random) }
}

fn text<T: Backend>(op: usize, args: &Args) -> Option<String> {
    let row: &Row = &T::ROWS[op];
    let label = row.label.map(|index| args[index].to_string()).unwrap_or_default();
    Some(T::respell(&Inst { op: op as u16, args: *args }, row.print(args, &label)?))
}

fn sample<T: Backend>(op: usize, random: &mut impl FnMut() -> u64) -> Option<Sample> {
    let (row, mut args) = (&T::ROWS[op], Args::default());
    args.iter_mut().zip(row.fields).for_each(|(arg, field)| *arg = draw(field, random));
    let bytes = (row.encode)(&args)?.to_le_bytes()[..row.bytes.into()].to_vec();
    let decoded =
        T::decode(&bytes).map(|inst| inst.text.replace("{}", &inst.label.unwrap_or(0).to_string()));
    let long = row.lengthen.map(|lengthen| lengthen(&args));
    let long_text = long.and_then(|long| text::<T>(long.op.into(), &long.args));
    Some(Sample { row: row.name, text: text::<T>(op, &args)?, bytes, decoded, long_text })
}

/// A row of the table of intrinsics.
#[derive(Clone, Debug)]
pub struct Intrinsic {
    /// LLVM's name, without `llvm.`.
    pub name: &'static str,
    /// Its operands.
    pub inputs: Vec<IntrinsicInput>,
    /// The types of its results.
    pub results: &'static [Type],
    /// Whether it loads or stores.
    pub touches_memory: bool,
}

/// An operand of an [`Intrinsic`].
#[derive(Clone, Debug)]
pub enum IntrinsicInput {
    /// A value of this type.
    Value(Type),
    /// Any of these numbers.
    Literal(Vec<i64>),
}

/// The intrinsics of every target.
pub fn intrinsics() -> impl Iterator<Item = Intrinsic> {
    let input = |input: &Input| match *input {
        Input::Value(ty) => IntrinsicInput::Value(ty),
        Input::Literal(it) => {
            IntrinsicInput::Literal((it.least..=it.most).step_by(it.step as usize).collect())
        }
    };
    crate::ir::Intrinsic::all().iter().map(move |row| Intrinsic {
        name: row.name,
        inputs: row.inputs.iter().map(input).collect(),
        results: row.results,
        touches_memory: row.opcode == Opcode::MemoryIntrinsic,
    })
}

/// The mnemonic and length of the instruction that starts `bytes`, if the emulator can run it.
#[cfg(feature = "amdgpu")]
pub fn emulated(bytes: &[u8]) -> Result<(String, usize)> {
    crate::gpu::emulator::identify(bytes)
}

/// Makes an interpreter choose otherwise wherever the IR leaves a result open: unwritten memory,
/// the stack's addresses, the bits of a computed NaN, and so on.
pub fn contrary(mut interpreter: Interpreter) -> Interpreter {
    interpreter.contrary = true;
    interpreter
}

/// The opcode and the controlling type of each instruction.
pub fn instructions(func: &Function) -> impl Iterator<Item = (&'static str, Type)> {
    let nodes = func.block_ids().flat_map(|block| func.body(block)).map(|inst| func.node(inst));
    nodes.map(|node| (node.op.info().name, func.controlling_type(node)))
}

/// Each value's name in the function's text, and its type.
pub fn values(func: &Function) -> impl Iterator<Item = (String, Type)> {
    let defined = func.block_ids().flat_map(|block| {
        let results = func.body(block).flat_map(|inst| func.results(inst));
        func.params(block).iter().copied().chain(results)
    });
    defined.map(|value| (func.value_name(value).to_string(), func.ty(value)))
}
