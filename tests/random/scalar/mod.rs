//! Programs of a few functions, and the statements that they are made of.
//!
//! A function folds what it computes into a checksum, so that a wrong value anywhere shows in its
//! results. It never lets an address, unwritten memory or the bits of a computed NaN reach them.

mod calls;
mod expressions;
mod flow;
mod kernel;
mod markers;
mod memory;

pub use kernel::kernel;

use crate::case::{Call, Case};
use crate::constants::Constants;
use crate::families::Platform;
use calls::Facts;
use eyot::ir::{Builder, Data, Function, Inline, Linkage, Module, TrapCode, Type, Value, Variable};
use fastrand::Rng;
use memory::Area;
use std::collections::HashSet;
use std::ops::Range;

/// How many statements a function may be written with.
pub const ANY_SIZE: &[usize] = &[1, 2, 4, 8, 16, 30];
pub const SMALL: &[usize] = &[1, 1, 2, 3, 4];

const CALLS_PER_FUNCTION: usize = 4;

const INTEGERS: [Type; 5] = [Type::I8, Type::I16, Type::I32, Type::I64, Type::I128];

/// Roughly how many statements a function may run, its callees' included.
const BUDGET: usize = 400;

/// Ranges of the kinds in `Generator::statement`: all; memory; branches; both, with loops and calls.
const THEMES: [Range<u8>; 4] = [ANY_STATEMENT, 0..10, 10..13, 6..19];
const ANY_STATEMENT: Range<u8> = 0..40;

struct Generator<'a> {
    b: Builder,
    rng: &'a mut Rng,
    constants: Constants,
    /// Values that dominate the current block.
    scope: Vec<Value>,
    /// Floats whose bits are the same on every machine, even if they are NaN.
    exact: HashSet<Value>,
    areas: Vec<Area>,
    /// Most values have this type, so that instructions combine.
    favourite: Type,
    may_trap: bool,
    /// How often the current block may run.
    repeats: usize,
    /// How many more statements to write.
    fuel: usize,
    /// The kinds of statement that half of the function is made of.
    theme: Range<u8>,
    variables: Vec<(Variable, Type)>,
    checksum: Variable,
    facts: Facts,
    callees: &'a [Facts],
    platform: Platform,
    /// What the function's symbols name.
    data: Vec<Data>,
    /// In a kernel, where the work-item stores its results.
    output: Option<Value>,
}

/// Functions that call only the ones before them.
pub fn program(
    name: &str,
    sizes: &[usize],
    platform: Platform,
    rng: &mut Rng,
) -> eyot::Result<Case> {
    let (mut module, mut callees, mut calls) = (Module::new(), Vec::new(), Vec::new());
    let count = rng.usize(1..=4);
    for index in 0..count {
        let (name, favourite) = (format!("{name}_{index}"), any_type(platform, rng));
        let facts = Facts::any(&name, favourite, index + 1 < count, &callees, platform, rng);
        for _ in (0..CALLS_PER_FUNCTION).filter(|_| facts.takes_only_numbers()) {
            let (mut constants, params) = (Constants::default(), facts.signature.params().iter());
            let args = params.map(|param| constants.next(param.ty(), rng)).collect();
            calls.push(Call::Run { function: name.clone(), args });
        }
        let mut generator = Generator::new(facts, favourite, sizes, &callees, platform, rng);
        generator.receive();
        let (func, facts, data) = generator.function()?;
        module.add_function(func, Linkage::Export);
        data.into_iter().for_each(|data| module.add_data(data, Linkage::Export));
        callees.push(facts);
    }
    Ok(Case { module, calls })
}

fn any_type(platform: Platform, rng: &mut Rng) -> Type {
    use Type as T;
    match rng.u8(..40) {
        0 => T::F16,
        1 if !platform.is_gpu => T::F128,
        _ => {
            [T::I8, T::I16, T::I32, T::I32, T::I64, T::I64, T::I128, T::F32, T::F64][rng.usize(..9)]
        }
    }
}

/// The integer of the same size.
fn as_int(ty: Type) -> Type {
    INTEGERS[ty.bytes().ilog2() as usize]
}

impl<'a> Generator<'a> {
    fn new(
        facts: Facts,
        favourite: Type,
        sizes: &[usize],
        callees: &'a [Facts],
        platform: Platform,
        rng: &'a mut Rng,
    ) -> Self {
        let mut b = Builder::new(&facts.name, facts.signature.clone());
        let numbers = facts.addresses..facts.signature.params().len();
        let scope: Vec<_> = numbers.map(|n| b.param(n)).collect();
        Self {
            checksum: b.variable(Type::I64),
            areas: Vec::new(),
            exact: scope.iter().copied().collect(),
            may_trap: !platform.is_gpu && rng.u8(..6) == 0,
            fuel: sizes[rng.usize(..sizes.len())],
            theme: THEMES[rng.usize(..THEMES.len())].clone(),
            constants: Constants::default(),
            variables: Vec::new(),
            repeats: 1,
            data: Vec::new(),
            output: None,
            b,
            rng,
            scope,
            favourite,
            facts,
            callees,
            platform,
        }
    }

    fn function(mut self) -> eyot::Result<(Function, Facts, Vec<Data>)> {
        if self.fuel > 2 && self.chance(60) {
            self.add_areas();
        }
        for _ in 0..self.rng.usize(..=self.fuel.min(4)) {
            let ty = self.ty();
            self.variables.push((self.b.variable(ty), ty));
        }
        while self.fuel > 0 {
            self.statement();
        }
        if !self.platform.is_gpu && self.chance(40) {
            let checksum = self.b.get(self.checksum);
            self.throw(checksum);
        }
        if self.platform.inlines && self.chance(50) {
            self.b.set_inline(Inline::Always);
        }
        self.leave();
        Ok((self.b.finish()?, self.facts, self.data))
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    fn ty(&mut self) -> Type {
        if self.chance(60) { self.favourite } else { any_type(self.platform, self.rng) }
    }

    fn int_type(&mut self) -> Type {
        Some(self.ty()).filter(|ty| ty.is_int()).unwrap_or_else(|| self.pick(&INTEGERS))
    }

    /// Whether there is time to run `cost` statements here.
    fn can_afford(&self, cost: usize) -> bool {
        self.facts.cost + self.repeats * cost <= BUDGET
    }

    fn trap_code(&mut self) -> TrapCode {
        TrapCode::user(self.rng.u8(1..=250)).unwrap()
    }

    /// Up to `most` statements.
    fn statements(&mut self, most: usize) {
        for _ in 0..self.rng.usize(..=most) {
            if self.fuel > 0 {
                self.statement();
            }
        }
    }

    fn statement(&mut self) {
        self.fuel -= 1;
        self.facts.cost += self.repeats;
        let kinds = if self.chance(50) { self.theme.clone() } else { ANY_STATEMENT };
        match self.rng.u8(kinds) {
            0..=9 if !self.areas.is_empty() => self.accesses(),
            10..=12 => self.graph(),
            13..=15 if self.can_afford(12) => self.counted_loop(),
            16..=20 => self.call(),
            21..=24 if !self.variables.is_empty() => self.use_variable(),
            25 => self.pressure(),
            26 | 30 | 31 => self.marker(),
            27..=29 if self.may_trap => self.check(),
            _ => {
                let (ty, depth) = (self.ty(), self.rng.u32(1..=4));
                let value = self.expression(ty, depth);
                self.keep(value);
            }
        }
    }

    /// Offers `value` to later statements, and usually makes the results depend on it.
    fn keep(&mut self, value: Value) {
        self.scope.push(value);
        if self.chance(85) {
            self.observe(value);
        }
    }

    fn observe(&mut self, value: Value) {
        let ty = self.b.type_of(value);
        let word = match ty {
            Type::I64 => value,
            Type::I128 => {
                let (low, high) = self.b.isplit(value);
                self.observe(low);
                high
            }
            _ if ty.is_float() => {
                let value = self.settle(value);
                let bits = self.b.bitcast(as_int(ty), value);
                return self.observe(bits);
            }
            _ if self.chance(50) => self.b.uextend(Type::I64, value),
            _ => self.b.sextend(Type::I64, value),
        };
        let old = self.b.get(self.checksum);
        let old = self.b.rotl(old, 7);
        let new = self.b.iadd(old, word);
        self.b.set(self.checksum, new);
    }

    fn use_variable(&mut self) {
        let (variable, ty) = self.variables[self.rng.usize(..self.variables.len())];
        let old = self.b.get(variable);
        self.keep(old);
        let new = self.expression(ty, 2);
        self.b.set(variable, new);
    }

    /// Keeps more values alive than there are registers.
    fn pressure(&mut self) {
        let mut values = Vec::new();
        for _ in 0..self.rng.usize(8..48) {
            let ty = self.ty();
            values.push(self.expression(ty, 1));
        }
        self.call();
        self.statements(2);
        self.rng.shuffle(&mut values);
        values.into_iter().for_each(|value| self.observe(value));
    }

    fn check(&mut self) {
        let (condition, code) = (self.condition(2), self.trap_code());
        if self.chance(50) { self.b.trapz(condition, code) } else { self.b.trapnz(condition, code) }
    }
}
