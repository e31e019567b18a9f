//! The values of the calls in progress, and those on their way between blocks and frames.

use super::{Frame, Machine};
use crate::interpret::vector::Lanes;
use crate::ir::{Scalar, Value};

impl Machine<'_> {
    pub(super) fn get(&self, frame: &Frame, value: Value) -> Scalar {
        Scalar::from_bits(frame.func.ty(value).lane(), self.values[frame.base + value.index()])
    }

    pub(super) fn lanes(&self, frame: &Frame, value: Value) -> Lanes {
        match frame.func.ty(value).is_vector() {
            true => self.vectors[&(frame.base + value.index())].clone(),
            false => [self.get(frame, value)].into(),
        }
    }

    pub(super) fn set_lanes(&mut self, frame: &Frame, value: Value, lanes: Lanes) {
        self.steps += lanes.len() as u64;
        match *lanes {
            [only] if !frame.func.ty(value).is_vector() => self.set(frame, value, only.bits()),
            _ => drop(self.vectors.insert(frame.base + value.index(), lanes)),
        }
    }

    pub(super) fn set(&mut self, frame: &Frame, value: Value, bits: u128) {
        self.values[frame.base + value.index()] = bits;
    }

    pub(super) fn pass(&mut self, frame: &Frame, values: &[Value]) {
        let mut passed = std::mem::take(&mut self.passed);
        passed.clear();
        passed.extend(values.iter().map(|&value| self.get(frame, value)));
        self.passed = passed;
        let vectors = values.iter().filter(|&&value| frame.func.ty(value).is_vector());
        self.passed_vectors = vectors.map(|&value| self.lanes(frame, value)).collect();
        self.steps += values.len() as u64 / 8;
    }

    pub(super) fn receive(&mut self, frame: &Frame, values: impl Iterator<Item = Value>) {
        let mut vectors = self.passed_vectors.iter().cloned();
        for (value, passed) in values.zip(&self.passed) {
            let place = frame.base + value.index();
            self.values[place] = passed.bits();
            if frame.func.ty(value).is_vector() {
                self.vectors.extend(vectors.next().map(|lanes| (place, lanes)));
            }
        }
    }
}
