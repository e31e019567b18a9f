//! Vector instructions at odd and long lengths, on every type of lane.
//!
//! A function does a few of them, and hashes the memory that it stores each result in, with the
//! bytes around it. Its first argument is zero, which the compiler cannot know; its second stirs
//! the operands. The bits of a computed NaN never reach the hash. A kernel has no hash: it
//! stores each result in its output.

use crate::case::{Call, Case, Launch, ROW_WORDS};
use crate::constants::Constants;
use eyot::ir::{Scalar, Type};
use fastrand::Rng;

const STEPS: usize = 7;
const WORK_ITEMS: usize = 4;

const INTS: [Type; 9] = {
    let [a, b, c, d] = [Type::I8, Type::I16, Type::I32, Type::I64];
    [a, b, c, d, a, b, c, d, Type::I128]
};
const FLOATS: [Type; 6] = [Type::F32, Type::F64, Type::F32, Type::F64, Type::F16, Type::F128];
const LENGTHS: [u32; 18] = [1, 2, 2, 3, 4, 4, 4, 5, 6, 7, 8, 8, 9, 12, 16, 16, 17, 34];

const INT_CONDITIONS: &str = "eq ne slt sle sgt sge ult ule ugt uge";
const FLOAT_CONDITIONS: &str = "ord uno eq ne one ueq lt le gt ge ult ule ugt uge";

/// What SVE has no instruction for.
const FIXED_ONLY: &str = "reduce_mul reduce_fmul reduce_fmul_ordered";

/// Bytes around a stored vector, which must stay as they were.
const MARGIN: u32 = 16;

/// A function, after its name.
const HASH: &str = "\
(i64, i64, i64) -> i64 {
block0(v0: i64, v1: i64, v2: i64):
    jump block1(v0, v2)
block1(v3: i64, v4: i64):
    v5 = load.i64 notrap v3
    v6 = bxor v4, v5
    v7 = imul_imm v6, 0x100000001b3
    v8 = rotl_imm v7, 23
    v9 = iadd_imm v3, 8
    v10 = icmp ult v9, v1
    brif v10, block1(v9, v8), block2
block2:
    return v8
}
";

/// A function of fixed vectors, or of scalable ones. The interpreter's `vscale` is that of 256 bits.
pub fn function(name: &str, scalable: bool, rng: &mut Rng) -> eyot::Result<Case> {
    let stirs = [0, rng.i64(..)];
    let Writer { callees, declarations, body, hash, .. } = Writer::write(name, scalable, None, rng);
    let text = format!(
        "function %{name}_hash{HASH}{callees}
function %{name}(i64, i64) -> i64 {{
    fn0 = %{name}_hash(i64, i64, i64) -> i64
    fn1 = %Memset(i64, i32, i64)
{declarations}block0(v0: i64, v1: i64):
{body}    return {hash}
}}
"
    );
    let call =
        |stir: i64| Call::Run { function: name.to_owned(), args: vec![0i64.into(), stir.into()] };
    Case::read(&text, stirs.map(call).into())
}

/// What stirs the operands is the first input of a work-item's own row, or of the first row.
pub fn kernel(name: &str, rng: &mut Rng) -> eyot::Result<Case> {
    let (mut inputs, row) = (vec![0; WORK_ITEMS * ROW_WORDS], if rng.bool() { "v7" } else { "v3" });
    inputs.iter_mut().step_by(ROW_WORDS).for_each(|stir| *stir = rng.u64(..) * rng.u64(..2));
    let Writer { body, output_bytes, .. } = Writer::write(name, false, Some(8), rng);
    let (row_bytes, output_bytes) = (8 * ROW_WORDS, output_bytes.unwrap_or_default() as usize);
    let text = format!(
        "function %{name}(i64 global, i64 global, i64) kernel {{
block0(v2: i64, v3: i64, v0: i64):
    v4 = intrinsic amdgcn.workitem.id.x()
    v5 = uextend.i64 v4
    v6 = imul_imm v5, {row_bytes}
    v7 = iadd v3, v6
    v1 = load.i64 {row}
    v8 = imul_imm v5, {output_bytes}
    v{OUTPUT} = iadd v2, v8
{body}    return
}}
"
    );
    let launch = Launch {
        kernel: name.to_owned(),
        groups: 1,
        size: WORK_ITEMS,
        output_words: WORK_ITEMS * output_bytes / 8,
        input_words: inputs.len(),
        inputs,
        values: vec![0i64.into()],
    };
    Case::read(&text, vec![Call::Launch(launch)])
}

/// The number of a work-item's output address, which is the last value of a kernel's first lines.
const OUTPUT: u32 = 9;

struct Writer<'a> {
    rng: &'a mut Rng,
    constants: Constants,
    scalable: bool,
    lanes: u32,
    /// Functions to go before this one, its declarations, and its blocks.
    callees: String,
    declarations: String,
    body: String,
    /// The number of the latest value, block or declaration.
    label: u32,
    values: Vec<(Type, String)>,
    hash: String,
    /// In a kernel, how much of a work-item's output is taken.
    output_bytes: Option<u32>,
}

/// Appends an instruction with one result, and gives its name.
macro_rules! emit {
    ($writer:expr, $($format:tt)*) => {{
        let text = format!($($format)*);
        $writer.define(&text)
    }};
}

mod steps;

impl<'a> Writer<'a> {
    fn write(name: &str, scalable: bool, output_bytes: Option<u32>, rng: &'a mut Rng) -> Self {
        let lanes = if scalable { 2 << rng.u32(..5) } else { LENGTHS[rng.usize(..LENGTHS.len())] };
        let (constants, callees, declarations, body, values) = Default::default();
        let hash = "v0".to_owned();
        let mut writer = Self {
            rng,
            constants,
            scalable,
            lanes,
            callees,
            declarations,
            body,
            label: OUTPUT,
            values,
            hash,
            output_bytes,
        };
        for _ in 0..STEPS {
            writer.step(name);
        }
        writer
    }

    fn is_kernel(&self) -> bool {
        self.output_bytes.is_some()
    }

    fn label(&mut self) -> u32 {
        self.label += 1;
        self.label
    }

    fn define(&mut self, text: &str) -> String {
        let name = format!("v{}", self.label());
        self.line(format!("{name} = {text}"));
        name
    }

    fn line(&mut self, text: String) {
        self.body += &format!("    {text}\n");
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        let usable =
            |word: &&str| !self.scalable || !FIXED_ONLY.split(' ').any(|other| other == *word);
        let words: Vec<_> = words.split(' ').filter(usable).collect();
        words[self.rng.usize(..words.len())]
    }

    fn shaped(&self, fixed: Option<Type>) -> Option<Type> {
        if self.scalable { fixed?.scalable() } else { fixed }
    }

    fn vector(&self, lane: Type) -> Type {
        self.shaped(lane.by(self.lanes)).unwrap()
    }

    fn mask_type(&self) -> Type {
        self.shaped(Type::mask(self.lanes)).unwrap()
    }

    fn vector_of(&mut self, lanes: &[Type]) -> Type {
        let lane = lanes[self.rng.usize(..lanes.len())];
        let rare = lane.bits() == 128 || lane == Type::F16;
        let needs_library = lane.bits() == 128 && self.is_kernel();
        if needs_library || (rare && (self.scalable || self.lanes > 9)) {
            self.vector_of(lanes)
        } else {
            self.vector(lane)
        }
    }

    fn data_type(&mut self) -> Type {
        if self.rng.bool() { self.vector_of(&INTS) } else { self.vector_of(&FLOATS) }
    }

    fn any_type(&mut self) -> Type {
        if self.rng.u8(..4) == 0 { self.mask_type() } else { self.data_type() }
    }

    fn ints_like(&self, ty: Type) -> Type {
        let lane = INTS.into_iter().find(|int| int.bits() == ty.lane().bits());
        self.shaped(lane.unwrap().by(ty.lanes())).unwrap()
    }

    /// The most lanes that a type has when it runs.
    fn count(&self, ty: Type) -> u32 {
        ty.lanes() * if ty.is_scalable() { 2 } else { 1 }
    }
}

/// Operands.
impl Writer<'_> {
    fn number(&mut self, lane: Type) -> u128 {
        self.constants.next(lane, self.rng).bits()
    }

    fn vconst(&mut self, ty: Type, mut number: impl FnMut(&mut Self) -> u128) -> String {
        let lanes: Vec<_> = (0..ty.lanes())
            .map(|_| Scalar::from_bits(ty.lane(), number(self)).to_string())
            .collect();
        emit!(self, "vconst.{ty} [{}]", lanes.join(" "))
    }

    fn resize(&mut self, ty: Type, value: &str, from: Type) -> String {
        let op = ["ireduce", "bitcast", "sextend"]
            [(ty.lane_bits().cmp(&from.lane_bits()) as i8 + 1) as usize];
        emit!(self, "{op}.{ty} {value}")
    }

    fn splat(&mut self, ty: Type, number: i64) -> String {
        let word = emit!(self, "iconst.i64 {number}");
        let lane = self.resize(ty.lane(), &word, Type::I64);
        emit!(self, "splat.{ty} {lane}")
    }

    fn scalar(&mut self, lane: Type) -> String {
        let (bits, int) = (self.number(lane) as i64, self.ints_like(self.vector(lane)).lane());
        let word = emit!(self, "bxor_imm v1, {bits}");
        let int = self.resize(int, &word, Type::I64);
        emit!(self, "bitcast.{lane} {int}")
    }

    /// An earlier value, or a new one.
    fn operand(&mut self, ty: Type) -> String {
        let earlier: Vec<_> = self.values.iter().filter(|value| value.0 == ty).collect();
        if !earlier.is_empty() && self.rng.bool() {
            return earlier[self.rng.usize(..earlier.len())].1.clone();
        }
        match self.rng.u8(..8) {
            0 => {
                let lane = self.scalar(ty.lane());
                emit!(self, "splat.{ty} {lane}")
            }
            1 if ty.is_mask() && !self.scalable => self.vconst(ty, |this| this.rng.u128(..2)),
            1 if !self.scalable => self.vconst(ty, |this| this.number(ty.lane())),
            _ if ty.is_mask() => self.mask(),
            _ => self.unknown(ty),
        }
    }

    /// Numbers at the edges, unless they are stirred.
    fn unknown(&mut self, ty: Type) -> String {
        let (ints, stir) =
            (self.ints_like(ty), self.resize(self.ints_like(ty).lane(), "v1", Type::I64));
        let numbers = if self.scalable {
            let (slot, _) = self.slot(ty);
            let fixed = ints.lane().by(self.count(ty)).unwrap();
            let numbers = self.vconst(fixed, |this| this.number(ty.lane()));
            self.line(format!("store {numbers}, {slot}"));
            emit!(self, "load.{ints} {slot}")
        } else {
            self.vconst(ints, |this| this.number(ty.lane()))
        };
        let stir = emit!(self, "splat.{ints} {stir}");
        let bits = emit!(self, "bxor {numbers}, {stir}");
        emit!(self, "bitcast.{ty} {bits}")
    }

    fn mask(&mut self) -> String {
        let (mask, ty) = (self.mask_type(), self.data_type());
        let (x, y, ints) = (self.operand(ty), self.operand(ty), ty.lane().is_int());
        match self.rng.u8(..6) {
            0 => {
                let base = [0, 7, -3][self.rng.usize(..3)];
                let limit = base + self.rng.i64(-1..=self.count(mask).into());
                let (base, limit) =
                    (emit!(self, "iadd_imm v0, {base}"), emit!(self, "iadd_imm v0, {limit}"));
                emit!(self, "active_lanes.{mask} {base}, {limit}")
            }
            1 if !self.scalable => {
                let bits =
                    self.scalar(INTS[(self.lanes.max(8).next_power_of_two().ilog2() - 3) as usize]);
                emit!(self, "mask_from_bits.{mask} {bits}")
            }
            2 if ints => emit!(self, "ireduce.{mask} {x}"),
            _ if ints => emit!(self, "icmp_mask {} {x}, {y}", self.word(INT_CONDITIONS)),
            _ => emit!(self, "fcmp_mask {} {x}, {y}", self.word(FLOAT_CONDITIONS)),
        }
    }

    /// Floats that are 1 or -1 if `signed`, else 0 or 2: any order and any integer will do for them.
    fn tame(&mut self, ty: Type, signed: bool) -> String {
        let ints = self.ints_like(ty);
        let (x, two, less) =
            (self.operand(ints), self.splat(ints, 2), self.splat(ints, signed.into()));
        let bit = emit!(self, "band {x}, {two}");
        let number = emit!(self, "isub {bit}, {less}");
        emit!(self, "fcvt_from_sint.{ty} {number}")
    }

    /// Zero in place of each NaN.
    fn without_nans(&mut self, ty: Type, x: &str) -> String {
        let (zeros, ordered) =
            (self.splat(self.ints_like(ty), 0), emit!(self, "fcmp_mask ord {x}, {x}"));
        let zeros = emit!(self, "bitcast.{ty} {zeros}");
        emit!(self, "vselect {ordered}, {x}, {zeros}")
    }
}

/// Results.
impl Writer<'_> {
    /// A filled slot with room for a `ty`, between margins. Gives where the room and the slot start.
    fn slot(&mut self, ty: Type) -> (String, String) {
        let (slot, size) = (self.label(), self.slot_size(ty));
        let start = if let Some(taken) = self.output_bytes {
            self.output_bytes = Some(taken + size);
            emit!(self, "iadd_imm v{OUTPUT}, {taken}")
        } else {
            self.declarations += &format!("    ss{slot} = explicit_slot {size}\n");
            let start = emit!(self, "stack_addr.i64 ss{slot}");
            let (byte, len) = (emit!(self, "iconst.i32 0x3b"), emit!(self, "iconst.i64 {size}"));
            self.line(format!("call fn1({start}, {byte}, {len})"));
            start
        };
        (emit!(self, "iadd_imm {start}, {}", self.rng.u32(1..=MARGIN)), start)
    }

    fn slot_size(&self, ty: Type) -> u32 {
        (ty.lane().bytes() * self.count(ty)).next_multiple_of(8) + 2 * MARGIN
    }

    fn hash_slot(&mut self, ty: Type, start: &str) {
        if self.is_kernel() {
            return;
        }
        let end = emit!(self, "iadd_imm {start}, {}", self.slot_size(ty));
        self.hash = emit!(self, "call fn0({start}, {end}, {})", self.hash);
    }

    fn show(&mut self, ty: Type, value: String) {
        self.values.push((ty, value.clone()));
        if ty.is_mask() {
            let ints = self.vector_of(&INTS);
            let ints = self.shaped(ints.lane().by(ty.lanes())).unwrap();
            let value = emit!(self, "{}.{ints} {value}", self.word("uextend sextend"));
            return self.show(ints, value);
        }
        let (address, start) = self.slot(ty);
        self.line(format!("store {value}, {address}"));
        self.hash_slot(ty, &start);
    }

    fn show_floats(&mut self, ty: Type, value: &str) {
        let value = self.without_nans(ty, value);
        self.show(ty, value);
    }
}
