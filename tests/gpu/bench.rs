//! A way to run generated kernels, and to compare what they leave.

use super::Result;
use super::generated::{body, types};
use eyot::Interpreter;
use eyot::gpu::{Argument, Emulator, Grid};
use eyot::ir::{Function, Module};
use fastrand::Rng;

/// A launch of any kernel with `body::PARAMETERS`.
pub struct Bench {
    pub grid: Grid,
    inputs: Vec<u8>,
    output_slots: usize,
}

impl Bench {
    pub fn new(rng: &mut Rng, grid: Grid, output_slots: usize) -> Self {
        Self { grid, inputs: types::inputs(body::ROWS, rng), output_slots }
    }

    fn run(
        &self,
        launch: impl FnOnce(&mut [Argument]) -> eyot::Result<()>,
    ) -> eyot::Result<Vec<u8>> {
        let (mut out, mut inputs) = (vec![0x11; 16 * self.output_slots], self.inputs.clone());
        launch(&mut [Argument::Buffer(&mut out), Argument::Buffer(&mut inputs)])?;
        Ok(out)
    }

    pub fn interpret(&self, module: &Module, kernel: &Function) -> eyot::Result<Vec<u8>> {
        let mut interpreter = Interpreter::new(std::slice::from_ref(kernel)).with_data(module)?;
        self.run(|args| interpreter.launch(kernel.name(), &self.grid, args))
    }

    pub fn compare(&self, emulator: &mut Emulator, name: &str, expected: &[u8]) -> Result {
        let found = self.run(|args| emulator.launch(name, &self.grid, args))?;
        let [found, expected] = [&found[..], expected].map(|bytes| bytes.as_chunks::<16>().0);
        let Some(slot) = (0..found.len()).find(|&slot| found[slot] != expected[slot]) else {
            return Ok(());
        };
        let [found, expected] = [found, expected].map(|slots| u128::from_le_bytes(slots[slot]));
        Err(format!("slot {slot} holds {found:#x}, not {expected:#x}").into())
    }
}
