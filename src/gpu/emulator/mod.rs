//! An emulator of gfx942's waves.
//!
//! It judges the compiler, so it shares nothing with it: it has its own decoder, opcode numbers and
//! hazard table, and reads only the bytes of a code object. Each instruction is decoded once, to
//! the registers that it touches and a closure that does its work. `waits` and `hazards` look at
//! those registers before the closure runs, so results can be stored at once.

mod access;
mod decode;
mod float;
mod hazards;
mod launch;
mod load;
mod matrix;
mod memory;
mod operation;
mod scalar;
mod vector;
mod vector_table;
mod waits;
mod wave;

use super::{Argument, Grid};
use crate::ir::Name;
use crate::{Error, ErrorKind, Result, suggest};
use load::{Kernel, Segment};

/// Runs the kernels of a code object for gfx942, strictly.
///
/// It refuses what hardware would let pass with wrong results: touching a register that a load has
/// yet to fill, too few wait states between two instructions, and any register, LDS, scratch or
/// memory that the kernel's descriptor and arguments do not grant. Nothing starts as zero.
/// `docs/kernels.md` lists the checks, and what is not modelled.
pub struct Emulator {
    segments: Vec<Segment>,
    kernels: Vec<Kernel>,
    step_limit: u64,
}

impl Emulator {
    /// Loads a code object, as [`Object::elf`](crate::object::Object::elf) or a linker makes it.
    pub fn load(code_object: &[u8]) -> Result<Self> {
        let (segments, kernels) = load::read(code_object)?;
        Ok(Self { segments, kernels, step_limit: crate::limits::EMULATOR_STEPS.most })
    }

    /// Makes a launch fail once its waves have run `steps` instructions in all. The default is 10
    /// million.
    #[must_use]
    pub fn with_step_limit(self, steps: u64) -> Self {
        Self { step_limit: steps, ..self }
    }

    /// Runs the kernel `name` to its end, one work-group after another.
    ///
    /// The code object's own variables keep their contents from one launch to the next. After an
    /// error, the buffers hold what had been stored by then.
    pub fn launch(&mut self, name: &str, grid: &Grid, args: &mut [Argument]) -> Result<()> {
        let Some(kernel) = self.kernels.iter().find(|kernel| kernel.name == name) else {
            let message = format!("the code object has no kernel {}", Name(name));
            let error = Error::new(ErrorKind::Symbol, message);
            return Err(match suggest::closest(name, self.kernels.iter().map(|k| &*k.name)) {
                Some(near) => error.help(format!("did you mean `{near}`?")),
                None => error,
            });
        };
        launch::run(kernel, &mut self.segments, grid, args, self.step_limit)
            .map_err(|error| error.in_function(Name(name)))
    }
}

/// The mnemonic and length of the instruction that starts `bytes`, if the emulator can run it.
#[cfg(feature = "internals")]
pub(crate) fn identify(bytes: &[u8]) -> Result<(String, usize)> {
    decode::decode(bytes).map(|inst| (inst.name, inst.len))
}
