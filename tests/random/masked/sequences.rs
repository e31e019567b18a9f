//! Random sequences of accesses through pointers that may alias, with branches and loops, under
//! masks that are built from each other.

use super::{Memory, compare, context};
use crate::case::Case;
use eyot::Fold;
use eyot::ir::{Builder, Function, IntCC, MemFlags, Region, Type, Value, Variable};
use fastrand::Rng;
use libtest_mimic::Failed;

const INTERPRETED: usize = 64;
const INPUTS: [i64; 4] = [1, 2, 3, 4];

/// The size of the slot, in vectors. The last two are a region of their own.
const VECTORS: i32 = 10;

/// Half have four lanes of 32 bits, where constant masks most often meet.
const SHAPES: [(Type, u32); 5] =
    [(Type::I32, 4), (Type::I64, 2), (Type::I16, 8), (Type::I32, 3), (Type::I32, 8)];

/// What later statements may use. It shrinks again after a branch or a loop.
#[derive(Clone, Default)]
struct Scope {
    vectors: Vec<Value>,
    masks: Vec<Value>,
    pointers: Vec<(Value, Region)>,
    /// Integers that differ between runs, or between trips round a loop.
    words: Vec<Value>,
}

struct Sequence<'a> {
    b: Builder,
    rng: &'a mut Rng,
    memory: Memory,
    ty: Type,
    mask_type: Type,
    /// The bytes in a vector, when `vscale` is 2 as it is in the interpreter.
    size: i32,
    scope: Scope,
    /// Depends on every vector loaded, and `hash` on every scalar.
    sum: Variable,
    hash: Variable,
}

/// Many functions in the interpreter, some with scalable vectors.
pub fn check(seed: u64) -> Result<(), Failed> {
    let (mut rng, mut context) = (Rng::with_seed(seed), context(true)?);
    for number in 0..INTERPRETED {
        let func = function(&format!("sequence_{number}"), number % 8 == 7, &mut rng)?;
        compare(&func, &context.fold(&func)?, &INPUTS)?;
    }
    match context.stats().fold_count(Fold::MaskedMemory) as usize {
        count if count < INTERPRETED => Err(format!("the fold fired only {count} times").into()),
        _ => Ok(()),
    }
}

/// One to run as machine code.
pub fn case(name: &str, scalable: bool, rng: &mut Rng) -> eyot::Result<Case> {
    super::case(&function(name, scalable, rng)?, &INPUTS)
}

fn function(name: &str, scalable: bool, rng: &mut Rng) -> eyot::Result<Function> {
    let (lane, lanes) =
        SHAPES[if rng.bool() { 0 } else { rng.usize(..5 - 2 * usize::from(scalable)) }];
    let [ty, mask_type] = [lane.by(lanes), Type::mask(lanes)]
        .map(|ty| if scalable { ty.and_then(Type::scalable) } else { ty }.unwrap());
    let size = ty.bytes() as i32 * if scalable { 2 } else { 1 };
    let (mut b, memory, word) = Memory::start(name, VECTORS * size);
    let (sum, hash) = (b.variable(ty), b.variable(Type::I64));
    let scope = Scope { words: vec![word], ..Scope::default() };
    let mut this = Sequence { b, rng, memory, ty, mask_type, size, scope, sum, hash };
    this.begin(word);
    this.statements(24, 2);
    let Sequence { mut b, memory, .. } = this;
    let hash = b.get(hash);
    let hash = memory.stir(&mut b, hash);
    let sum = b.get(sum);
    b.store(MemFlags::new(), sum, memory.base, 0);
    let hash = memory.stir(&mut b, hash);
    b.ret(&[hash]);
    b.finish()
}

/// Mostly the first few or the latest, so that statements meet.
fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    let index = rng.usize(..items.len()).min(rng.usize(..items.len()));
    items[if rng.u8(..3) == 0 { items.len() - 1 - index } else { index }]
}

impl Sequence<'_> {
    fn begin(&mut self, word: Value) {
        let (b, base, size) = (&mut self.b, self.memory.base, i64::from(self.size));
        let (shared, own) = (b.region("shared"), b.region("own"));
        // The second pointer is the first, or up to three lanes further on.
        let lanes = b.band(word, 3);
        let bytes = b.imul(lanes, i64::from(self.ty.lane().bytes()));
        let first = b.iadd(base, size);
        let (second, third) = (b.iadd(first, bytes), b.iadd(base, 8 * size));
        self.scope.pointers = vec![(first, shared), (second, shared), (third, own)];
        self.scope.vectors =
            [5, 6, 7].map(|at| b.load(self.ty, MemFlags::new(), base, at * self.size)).into();
        b.set(self.sum, self.scope.vectors[0]);
        b.set(self.hash, word);
        let mask = b.icmp_mask(IntCC::Slt, self.scope.vectors[0], self.scope.vectors[1]);
        self.scope.masks.push(mask);
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn statements(&mut self, most: usize, depth: u32) {
        let outer = self.scope.clone();
        for _ in 0..self.rng.usize(most / 3..=most) {
            match self.rng.u8(..if depth == 0 { 44 } else { 50 }) {
                0..=14 => self.load(),
                15..=27 => self.store(),
                28..=37 => self.new_mask(),
                38..=40 => self.new_vector(),
                41..=42 => self.scalar_access(),
                43 => self.obstacle(),
                44..=46 => self.branch(depth - 1),
                _ => self.counted_loop(depth - 1),
            }
        }
        self.scope = outer;
    }

    fn vector(&mut self) -> Value {
        pick(self.rng, &self.scope.vectors)
    }

    fn mask(&mut self) -> Value {
        pick(self.rng, &self.scope.masks)
    }

    /// One bit that is not known until run time.
    fn bit(&mut self) -> Value {
        let word = pick(self.rng, &self.scope.words);
        let word = self.b.ushr(word, self.rng.i64(0..4));
        self.b.band(word, 1)
    }

    fn new_mask(&mut self) {
        let (ty, [m, n, o], [x, y]) =
            (self.mask_type, [0; 3].map(|_| self.mask()), [0; 2].map(|_| self.vector()));
        let mask = match self.rng.u8(..13) {
            0..=2 => self.b.band(m, n),
            3..=4 => self.b.bor(m, n),
            5..=6 => self.b.bnot(m),
            7 => self.b.vselect(m, n, o),
            8..=10 if !ty.is_scalable() => {
                let lanes: Vec<_> = (0..ty.lanes()).map(|_| self.rng.bool().into()).collect();
                self.b.vconst(ty, &lanes)
            }
            11 => {
                let bit = self.bit();
                let bit = self.b.ireduce(Type::I8, bit);
                self.b.splat(ty, bit)
            }
            _ => self.b.icmp_mask(pick(self.rng, &[IntCC::Slt, IntCC::Sge, IntCC::Ult]), x, y),
        };
        self.scope.masks.push(mask);
    }

    fn new_vector(&mut self) {
        let (mask, x, y) = (self.mask(), self.vector(), self.vector());
        let vector = if self.chance(70) { self.b.vselect(mask, x, y) } else { self.b.iadd(x, y) };
        self.scope.vectors.push(vector);
    }

    fn place(&mut self) -> (MemFlags, Value, i32) {
        let index = if self.chance(65) { 0 } else { self.rng.usize(..self.scope.pointers.len()) };
        let (mut pointer, region) = self.scope.pointers[index];
        let offset = match self.rng.u8(..12) {
            0 => self.ty.lane().bytes() as i32,
            1 if self.ty.is_scalable() => {
                let scale = self.b.vscale();
                let stride = self.b.imul(scale, i64::from(self.size >> self.rng.u8(1..3)));
                pointer = self.b.iadd(pointer, stride);
                0
            }
            1 => self.size,
            _ => 0,
        };
        let mut flags = MemFlags::new().in_region(region);
        for (percent, change) in [
            (20, (|_| MemFlags::new()) as fn(MemFlags) -> MemFlags),
            (90, MemFlags::notrap),
            (15, MemFlags::can_move),
            (2, MemFlags::volatile),
        ] {
            flags = if self.chance(percent) { change(flags) } else { flags };
        }
        (flags, pointer, offset)
    }

    fn in_some_order(&mut self, flags: MemFlags) -> MemFlags {
        if !self.ty.is_scalable() && self.chance(15) { flags.big_endian() } else { flags }
    }

    /// Mostly the usual type, or else one with float lanes, or with bytes for lanes.
    fn other_type(&mut self, is_masked: bool) -> Type {
        let other = match self.rng.u8(..10) {
            0 if self.ty.lane() == Type::I32 => Type::F32.by(self.ty.lanes()),
            1 if !is_masked => Type::I8.by(self.ty.bytes()),
            _ => None,
        };
        other.filter(|_| !self.ty.is_scalable()).unwrap_or(self.ty)
    }

    fn retype(&mut self, ty: Type, x: Value) -> Value {
        if self.b.type_of(x) == ty { x } else { self.b.bitcast(ty, x) }
    }

    fn load(&mut self) {
        let ((flags, pointer, offset), is_masked) = (self.place(), self.chance(85));
        let (ty, mask, passthru) = (self.other_type(is_masked), self.mask(), self.vector());
        let passthru = self.retype(ty, passthru);
        let loaded = match is_masked {
            true => self.b.masked_load(flags, pointer, offset, mask, passthru),
            false => {
                let flags = self.in_some_order(flags);
                self.b.load(ty, flags, pointer, offset)
            }
        };
        let loaded = self.retype(self.ty, loaded);
        self.scope.vectors.push(loaded);
        if self.chance(80) {
            self.observe(loaded);
        }
    }

    fn observe(&mut self, vector: Value) {
        let sum = self.b.get(self.sum);
        let twice = self.b.iadd(sum, sum);
        let thrice = self.b.iadd(twice, sum);
        let sum = self.b.iadd(thrice, vector);
        self.b.set(self.sum, sum);
    }

    fn store(&mut self) {
        let ((flags, pointer, offset), is_masked) = (self.place(), self.chance(85));
        let (ty, mask, x) = (self.other_type(is_masked), self.mask(), self.vector());
        let x = self.retype(ty, x);
        match is_masked {
            true => self.b.masked_store(flags, x, pointer, offset, mask),
            false => {
                let flags = self.in_some_order(flags);
                self.b.store(flags, x, pointer, offset)
            }
        }
    }

    fn scalar_access(&mut self) {
        let ((flags, pointer, offset), hash) = (self.place(), self.b.get(self.hash));
        let offset = offset + self.rng.i32(0..self.size - 1);
        if self.rng.bool() {
            return self.b.istore16(flags, hash, pointer, offset);
        }
        let loaded = self.b.uload16(Type::I64, flags, pointer, offset);
        let hash = self.b.rotl(hash, 7);
        let hash = self.b.iadd(hash, loaded);
        self.b.set(self.hash, hash);
    }

    /// A call, an atomic, a gather or a scatter.
    fn obstacle(&mut self) {
        let (hash, mask, x) = (self.b.get(self.hash), self.mask(), self.vector());
        let (flags, pointer, offset) = self.place();
        match (self.rng.u8(..4), Type::I64.by(self.ty.lanes()).filter(|_| !self.ty.is_scalable())) {
            (kind @ 0..=1, Some(ty)) => {
                let lane = u128::from(self.ty.lane().bytes());
                let steps: Vec<_> = (0..ty.lanes().into()).rev().map(|i: u128| i * lane).collect();
                let (steps, base) = (self.b.vconst(ty, &steps), self.b.splat(ty, pointer));
                let addresses = self.b.iadd(base, steps);
                if kind == 0 {
                    return self.b.masked_scatter(flags, x, addresses, offset, mask);
                }
                let gathered = self.b.masked_gather(flags, addresses, offset, mask, x);
                self.observe(gathered);
            }
            (2, _) => {
                let byte = self.b.ireduce(Type::I8, hash);
                self.b.atomic_store(MemFlags::new(), byte, pointer);
            }
            _ => {
                let hash = self.memory.stir(&mut self.b, hash);
                self.b.set(self.hash, hash);
            }
        }
    }

    fn branch(&mut self, depth: u32) {
        let (bit, [left, right, join]) = (self.bit(), [0; 3].map(|_| self.b.block()));
        self.b.brif(bit, left, &[], right, &[]);
        for (arm, most) in [(left, 4), (right, 2)] {
            self.b.switch_to(arm);
            self.statements(most, depth);
            if arm == right && self.chance(15) {
                let hash = self.b.get(self.hash);
                let hash = self.memory.stir(&mut self.b, hash);
                self.b.ret(&[hash]);
            } else {
                self.b.jump(join, &[]);
            }
        }
        self.b.switch_to(join);
    }

    /// Three trips, with a mask and a pointer that change between them.
    fn counted_loop(&mut self, depth: u32) {
        let (body, done, outer) = (self.b.block(), self.b.block(), self.scope.clone());
        let (trip, mask) =
            (self.b.block_param(body, Type::I64), self.b.block_param(body, self.mask_type));
        let (zero, first) = (self.b.iconst(Type::I64, 0), self.mask());
        self.b.jump(body, &[zero, first]);
        self.b.switch_to(body);
        let (start, region) = outer.pointers[0];
        let bytes = self.b.imul(trip, i64::from(self.size));
        self.scope.pointers.push((self.b.iadd(start, bytes), region));
        self.scope.masks.push(mask);
        self.scope.words.push(trip);
        self.statements(6, depth);
        let (next, flipped) = (self.b.iadd(trip, 1), self.b.bnot(mask));
        let again = self.b.icmp(IntCC::Ult, next, 3);
        self.b.brif(again, body, &[next, flipped], done, &[]);
        self.b.switch_to(done);
        if self.rng.bool() {
            self.scope = outer;
        }
    }
}
