//! Accesses that overlap in every way, stay in bounds, and keep the promises of their flags.

use super::Generator;
use eyot::ir::{
    AtomicOp, Builder, CallConv, Data, Global, MemFlags, Param, Region, StackSlot, Type, Value,
};
use fastrand::Rng;

/// The bytes in an area. Few, so that accesses meet.
const SIZE: i32 = 32;

/// Written memory, aligned to 16 bytes.
#[derive(Clone, Copy)]
pub struct Area {
    base: Base,
    region: Option<Region>,
    readonly: bool,
}

#[derive(Clone, Copy)]
enum Base {
    Slot(StackSlot, i32),
    Pointer(Value),
    Symbol(Global),
    ThreadLocal(Global),
}

impl Area {
    pub fn at(address: Value, readonly: bool) -> Self {
        Self { base: Base::Pointer(address), region: None, readonly }
    }
}

/// A parameter that points to one of the caller's areas, or to a copy of it.
#[derive(Clone, Copy, PartialEq)]
pub enum Pointer {
    Writable,
    Readonly,
    ByValue,
}

impl Pointer {
    pub fn any(conv: CallConv, rng: &mut Rng) -> Self {
        let kinds = if conv == CallConv::Tail { 3 } else { 4 };
        [Self::Writable, Self::Writable, Self::Readonly, Self::ByValue][rng.usize(..kinds)]
    }

    pub fn param(self) -> Param {
        if self == Self::ByValue { Param::by_value(SIZE as u32, 16) } else { Type::I64.into() }
    }

    pub fn area(self, address: Value) -> Area {
        Area::at(address, self == Self::Readonly)
    }
}

type Load = fn(&mut Builder, Type, MemFlags, Value, i32) -> Value;
type Store = fn(&mut Builder, MemFlags, Value, Value, i32);

/// The accesses to fewer bytes than their value has.
const NARROW: [(u32, [Load; 2], Store); 3] = [
    (1, [Builder::uload8, Builder::sload8], Builder::istore8),
    (2, [Builder::uload16, Builder::sload16], Builder::istore16),
    (
        4,
        [|b, _, f, p, o| b.uload32(f, p, o), |b, _, f, p, o| b.sload32(f, p, o)],
        Builder::istore32,
    ),
];

const ATOMIC_OPS: [AtomicOp; 11] = {
    use AtomicOp::*;
    [Nand, And, Or, Xor, Xchg, Add, Sub, Umin, Umax, Smin, Smax]
};

impl Generator<'_> {
    pub fn add_areas(&mut self) {
        for _ in 0..self.pick(&[1, 1, 1, 1, 2, 2, 2, 8]) {
            if !self.platform.is_gpu && self.chance(15) { self.add_data() } else { self.add_slot() }
        }
    }

    /// Some slots are too large or too aligned for short offsets.
    fn add_slot(&mut self) {
        // A GPU has little private memory.
        let rarest = if self.platform.is_gpu { 2 } else { 0 };
        let start = self.pick(&[0, 0, 0, 0, 240, 2032, 4080, 32752, 70000][..9 - rarest]);
        let align = self.pick(&[16, 16, 16, 16, 64, 4096][..6 - rarest]);
        let count = self.rng.i32(1..=2);
        let slot = self.b.stack_slot((start + count * SIZE) as u32, align);
        for index in 0..count {
            let region = self.chance(75).then(|| self.b.region("area"));
            let base = Base::Slot(slot, start + index * SIZE);
            self.fill(Area { base, region, readonly: false });
        }
    }

    /// Writes all of `area`, which may then be used.
    pub fn fill(&mut self, area: Area) {
        for offset in (0..SIZE).step_by(8) {
            let (value, address) = (self.leaf(Type::I64), self.at(area, 0));
            self.b.store(MemFlags::trusted(), value, address, offset);
        }
        self.areas.push(area);
    }

    /// Data of the function's own, which keeps its contents from one call to the next.
    fn add_data(&mut self) {
        let name = format!("{}_data{}", self.facts.name, self.data.len());
        let bytes: Vec<_> = (0..SIZE).map(|_| self.rng.u8(..)).collect();
        let (data, kind) = (Data::new(&name, bytes).aligned(16), self.rng.u8(..3));
        let (data, base) = match kind {
            0 => (data, Base::Symbol(self.b.symbol(&name))),
            1 => (data.writable(), Base::Symbol(self.b.symbol(&name))),
            _ => (data.writable().thread_local(), Base::ThreadLocal(self.b.thread_local(&name))),
        };
        let region = self.chance(75).then(|| self.b.region("data"));
        self.data.push(data);
        self.areas.push(Area { base, region, readonly: kind == 0 });
    }

    /// Makes the results depend on what one of the areas holds.
    pub fn observe_areas(&mut self) {
        let Some(&area) = self.rng.choice(&self.areas) else { return };
        for offset in (0..SIZE).step_by(8) {
            let address = self.at(area, 0);
            let word = self.b.load(Type::I64, MemFlags::new(), address, offset);
            self.observe(word);
        }
    }

    /// An address that a callee may use as `pointer`.
    pub fn lend(&mut self, pointer: Pointer) -> Option<Value> {
        let area = *self.rng.choice(&self.areas)?;
        (pointer != Pointer::Writable || !area.readonly).then(|| self.at(area, 0))
    }

    fn at(&mut self, area: Area, offset: i32) -> Value {
        let address = match area.base {
            Base::Slot(slot, start) => return self.b.stack_addr(slot, start + offset),
            Base::Pointer(address) => address,
            Base::Symbol(global) => self.b.symbol_value(global),
            Base::ThreadLocal(global) => self.b.tls_value(global),
        };
        if offset == 0 { address } else { self.b.iadd(address, i64::from(offset)) }
    }

    /// Flags, an address and an offset for `bytes` bytes of `area`.
    fn place(&mut self, mut area: Area, bytes: u32, atomic: bool) -> (MemFlags, Value, i32) {
        let bytes = bytes as i32;
        let (indexed, aligned) = (self.chance(25), atomic || self.chance(75));
        let room = SIZE - if indexed { 2 * bytes } else { bytes };
        let offset = self.rng.i32(0..=room) >> self.rng.u8(..3);
        let offset = if aligned { offset - offset % bytes } else { offset };
        let in_base = if atomic { offset } else { self.pick(&[0, 0, offset, 16]) };
        let mut address = self.at(area, in_base);
        let other = self.areas[self.rng.usize(..self.areas.len())];
        let suits = !other.readonly && (!atomic || self.takes_atomics(other));
        if !area.readonly && suits && self.chance(10) {
            let (condition, second) = (self.condition(1), self.at(other, in_base));
            address = self.b.select(condition, address, second);
            area.region = None;
        }
        if indexed {
            address = self.index(address, bytes);
        }
        let far = if atomic { 0 } else { self.pick(&[0, 0, 0, 0, 0, 256, -2048, 32760, -1 << 20]) };
        if far != 0 {
            address = self.b.isub(address, i64::from(far));
        }
        (self.flags(area, aligned), address, offset - in_base + far)
    }

    /// Adds 0 or `bytes` to `address`, as array indexing would.
    fn index(&mut self, address: Value, bytes: i32) -> Value {
        let ty = self.pick(&[Type::I8, Type::I32, Type::I32, Type::I64]);
        let (index, signed) = (self.leaf(ty), self.chance(50));
        let mut index = self.b.band(index, 1);
        let mut address = address;
        if signed {
            (index, address) = (self.b.ineg(index), self.b.iadd(address, i64::from(bytes)));
        }
        let index = match ty {
            Type::I64 => index,
            _ if signed => self.b.sextend(Type::I64, index),
            _ => self.b.uextend(Type::I64, index),
        };
        let scaled = match self.chance(70) {
            true => self.b.ishl(index, i64::from(bytes.ilog2())),
            false => self.b.imul(index, i64::from(bytes)),
        };
        if self.chance(70) { self.b.iadd(address, scaled) } else { self.b.iadd(scaled, address) }
    }

    fn flags(&mut self, area: Area, aligned: bool) -> MemFlags {
        let mut flags = MemFlags::new();
        for (percent, promise) in [
            (60, MemFlags::notrap as fn(MemFlags) -> MemFlags),
            (40, MemFlags::can_move),
            (if aligned { 50 } else { 0 }, MemFlags::aligned),
            (if area.readonly { 70 } else { 0 }, MemFlags::readonly),
            (15, MemFlags::big_endian),
            (3, MemFlags::volatile),
        ] {
            if self.chance(percent) {
                flags = promise(flags);
            }
        }
        area.region.filter(|_| self.chance(80)).map_or(flags, |region| flags.in_region(region))
    }

    fn narrow_access(&mut self, ty: Type) -> Option<(u32, [Load; 2], Store)> {
        let row = self.pick(&NARROW);
        (ty.is_int() && ty != Type::I128 && row.0 < ty.bytes() && self.chance(50)).then_some(row)
    }

    /// A load of `ty`, if there is memory to load from.
    pub fn load(&mut self, ty: Type) -> Option<Value> {
        let area = *self.rng.choice(&self.areas)?;
        let (bytes, load) = match self.narrow_access(ty) {
            Some((bytes, loads, _)) => (bytes, self.pick(&loads)),
            None => (ty.bytes(), Builder::load as Load),
        };
        let (flags, address, offset) = self.place(area, bytes, false);
        let value = load(&mut self.b, ty, flags, address, offset);
        self.exact.insert(value);
        Some(value)
    }

    /// A few accesses in a row.
    pub fn accesses(&mut self) {
        for _ in 0..self.rng.usize(1..=4) {
            let (area, ty) = (self.areas[self.rng.usize(..self.areas.len())], self.ty());
            if area.readonly || self.chance(40) {
                self.load(ty).into_iter().for_each(|value| self.keep(value));
            } else if !(self.takes_atomics(area) && self.is_atomic(ty) && self.chance(35)) {
                self.store(area, ty);
            } else if ty.is_int() {
                self.atomic(area, ty);
            } else {
                self.atomic_sum(area, ty);
            }
        }
    }

    /// A GPU's private memory does not.
    fn takes_atomics(&self, area: Area) -> bool {
        !(self.platform.is_gpu && matches!(area.base, Base::Slot(..)))
    }

    fn is_atomic(&self, ty: Type) -> bool {
        match self.platform.is_gpu {
            true => matches!(ty.bits(), 32 | 64),
            false => ty.is_int() && (ty != Type::I128 || self.platform.has_wide_atomics),
        }
    }

    /// Adds whole numbers, so that no NaN is left in memory.
    fn atomic_sum(&mut self, area: Area, ty: Type) {
        let [start, x] = [(); 2].map(|()| {
            let whole = self.leaf(Type::I32);
            self.b.fcvt_from_sint(ty, whole)
        });
        let (flags, address) = (MemFlags::trusted(), self.place(area, ty.bytes(), true).1);
        self.b.store(flags, start, address, 0);
        let old = self.b.atomic_fadd(flags, address, x);
        self.keep(old);
    }

    fn store(&mut self, area: Area, ty: Type) {
        let whole = (ty.bytes(), Builder::store as Store);
        let (bytes, store) = self.narrow_access(ty).map_or(whole, |row| (row.0, row.2));
        let depth = self.rng.u32(..2);
        let value = self.expression(ty, depth);
        let (value, (flags, address, offset)) =
            (self.settle(value), self.place(area, bytes, false));
        store(&mut self.b, flags, value, address, offset);
        if bytes == ty.bytes() && self.chance(30) {
            // Read it back, with something between that may or may not change it.
            self.statements(1);
            let value = self.b.load(ty, flags, address, offset);
            self.keep(value);
        }
    }

    fn atomic(&mut self, area: Area, ty: Type) {
        let (x, (flags, address, _)) = (self.expression(ty, 1), self.place(area, ty.bytes(), true));
        let old = match self.rng.u8(..8) {
            0 => return self.b.atomic_store(flags, x, address),
            1 => self.b.atomic_load(ty, flags, address),
            2 | 3 => {
                let current = self.b.load(ty, flags, address, 0);
                let expected = if self.chance(60) { current } else { self.leaf(ty) };
                self.b.atomic_cas(flags, address, expected, x)
            }
            _ => {
                // A GPU has no `nand`, and no target does arithmetic on big-endian memory.
                let end = if flags == flags.big_endian() { 5 } else { ATOMIC_OPS.len() };
                let op = self.pick(&ATOMIC_OPS[self.platform.is_gpu.into()..end]);
                self.b.atomic_rmw(flags, op, address, x)
            }
        };
        self.keep(old);
    }
}
