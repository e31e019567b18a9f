//! Where functions, data and globals are.

use super::{Frame, Machine};
use crate::interpret::Stop;
use crate::interpret::library::ROUTINES;
use crate::ir::{Block, Global, GlobalData, Name, Purpose};
use crate::{Error, Result};

/// Functions, then library routines, have addresses from here, `SPACING` apart.
pub(super) const CODE: u64 = 0x1000_0000;
const SPACING: u64 = 16;

pub(super) fn address_of(index: usize) -> u64 {
    CODE + SPACING * index as u64
}

impl Machine<'_> {
    /// The address of a function or of data.
    pub fn address(&self, name: &str) -> Result<u64> {
        let data = self.program.addresses.get(name);
        data.map_or_else(|| self.find(name).map(address_of), |&address| Ok(address))
    }

    /// The value of a symbol or a stack limit. The verifier has ruled out cycles.
    pub(super) fn global(&mut self, frame: &Frame, mut global: Global) -> Result<u64, Stop> {
        let func = frame.func;
        let mut chain = vec![&func.globals[global.index()]];
        while let GlobalData::Load { base, .. } | GlobalData::Add { base, .. } =
            func.globals[global.index()]
        {
            global = base;
            chain.push(&func.globals[global.index()]);
        }
        self.steps += chain.len() as u64;
        chain.into_iter().rev().try_fold(0u64, |base, step| match *step {
            GlobalData::VmContext => {
                let mut params = func.signature.params.iter().zip(func.params(Block::ENTRY));
                let found = params.find(|(param, _)| param.purpose == Purpose::VmContext);
                Ok(found.map_or(0, |(_, &value)| self.get(frame, value).bits() as u64))
            }
            GlobalData::Symbol { ref name, offset, .. } => {
                Ok(self.address(name)?.wrapping_add_signed(offset))
            }
            GlobalData::Add { offset, .. } => Ok(base.wrapping_add_signed(offset)),
            GlobalData::Load { offset, flags, .. } => {
                self.memory.load_word(flags, base.wrapping_add_signed(offset.into()))
            }
        })
    }

    /// The index of a function or, counting on from those, of a library routine.
    pub(super) fn find(&self, name: &str) -> Result<usize> {
        let routine = || ROUTINES.iter().position(|row| row.0 == name);
        let routine = || Some(self.program.functions.len() + routine()?);
        self.program.find(name)?.or_else(routine).ok_or_else(|| Error::undefined(Name(name)))
    }

    pub(super) fn find_at(&self, address: u64) -> Result<usize> {
        let index = (address.wrapping_sub(CODE) / SPACING) as usize;
        if index < self.program.functions.len() + ROUTINES.len() && address_of(index) == address {
            return Ok(index);
        }
        Err(Error::invalid(format!("{address:#x} is not the address of a function")))
    }
}
