//! The same statements as a GPU's kernel. Its parameters are uniform, and each work-item has a row
//! of inputs, a row of outputs and some LDS to itself.

use super::calls::Facts;
use super::memory::Area;
use super::{ANY_SIZE, Generator, any_type};
use crate::case::{Call, Case, Launch, ROW_WORDS};
use crate::constants::Constants;
use crate::families::Platform;
use eyot::ir::{Axis, Linkage, MemFlags, Module, Param, Signature, Space, Type, Value};
use fastrand::Rng;

const ROW_BYTES: usize = 8 * ROW_WORDS;
/// Each input and result has a cell of so many bytes.
const CELL: usize = 16;
/// Where the part of an output row starts that serves as memory.
const AREA: i64 = 64;

pub fn kernel(name: &str, platform: Platform, rng: &mut Rng) -> eyot::Result<Case> {
    let favourite = any_type(platform, rng);
    let types = |most: usize, rng: &mut Rng| -> Vec<Type> {
        let count = rng.usize(..=most);
        (0..count).map(|_| if rng.bool() { favourite } else { any_type(platform, rng) }).collect()
    };
    let (uniform, divergent) = (types(4, rng), types(ROW_BYTES / CELL, rng));
    let (size, mut constants) = ([3, 9, 9, 23, 64, 70][rng.usize(..6)], Constants::default());
    let mut inputs = Vec::new();
    for cell in 0..size.min(16usize).next_power_of_two() * ROW_BYTES / CELL {
        let ty = divergent.get(cell % (ROW_BYTES / CELL));
        let bits = ty.map_or(0, |&ty| constants.next(ty, rng).bits());
        inputs.extend([bits as u64, (bits >> 64) as u64]);
    }
    let values = uniform.iter().map(|&ty| constants.next(ty, rng)).collect();
    let (output_words, input_words) = (size * ROW_WORDS, size.next_power_of_two() * ROW_WORDS);
    let kernel = name.to_owned();
    let launch = Launch { kernel, groups: 1, size, output_words, input_words, inputs, values };

    let buffers = [Param::pointer(Space::Global); 2].into_iter();
    let signature = Signature::kernel(buffers.chain(uniform.into_iter().map(Param::new)));
    let (name, extras) = (name.to_owned(), Vec::new());
    let facts = Facts { name, signature, addresses: 2, pointer: None, extras, cost: 1 };
    let mut generator = Generator::new(facts, favourite, ANY_SIZE, &[], platform, rng);
    generator.enter_kernel(size, &divergent);
    let mut module = Module::new();
    module.add_function(generator.function()?.0, Linkage::Export);
    Ok(Case { module, calls: vec![Call::Launch(launch)] })
}

impl Generator<'_> {
    fn enter_kernel(&mut self, size: usize, inputs: &[Type]) {
        let id = self.b.workitem_id(Axis::X);
        let wide = self.b.uextend(Type::I64, id);
        let offset = self.b.imul(wide, ROW_BYTES as i64);
        let [output, input] = [0, 1].map(|index| self.b.iadd(self.b.param(index), offset));
        self.scope.push(id);
        for (&ty, cell) in inputs.iter().zip((0..).step_by(CELL)) {
            let value = self.b.load(ty, MemFlags::trusted(), input, cell);
            self.exact.insert(value);
            self.scope.push(value);
        }
        self.rng.shuffle(&mut self.scope);
        self.output = Some(output);
        if self.chance(50) {
            self.areas.push(Area::at(self.b.iadd(output, AREA), false));
        }
        if self.chance(20) {
            let rows = [input, self.b.param(1)];
            let area = Area::at(self.pick(&rows), true);
            self.areas.push(area);
        }
        if self.chance(30) {
            let all = self.b.local_memory((size * ROW_BYTES) as u32, 16);
            let area = Area::at(self.b.iadd(all, offset), false);
            self.fill(area);
        }
    }

    /// Stores the checksum and a few values.
    pub fn leave_kernel(&mut self, output: Value) {
        let results: Vec<_> = (0..self.rng.usize(..4)).map(|_| Param::new(self.ty())).collect();
        let mut values = self.values_for(&results);
        values.push(self.b.get(self.checksum));
        for (value, cell) in values.into_iter().zip((0..).step_by(CELL)) {
            self.b.store(MemFlags::trusted(), value, output, cell);
        }
        self.b.ret(&[]);
    }
}
