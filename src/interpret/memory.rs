//! The only memory that interpreted code can reach: a stack and data, at addresses of its own.

use super::Stop;
use crate::ir::{Function, MemFlags, Scalar, Type};
use crate::{Error, Result, limits};

/// The address just above the stack. It is aligned for any slot.
pub(super) const TOP: u64 = 0x7000_0000_0000;

/// Where data starts: aligned for any, and near enough to functions for a distance of 32 bits.
pub(super) const DATA: u64 = 0x4000_0000;

/// Where a function's slots are, from the bottom of its frame.
pub(super) struct Layout {
    pub offsets: Vec<u64>,
    pub size: u64,
    pub align: u64,
}

impl Layout {
    pub fn of(func: &Function) -> Self {
        let mut layout = Self { offsets: Vec::new(), size: 0, align: 16 };
        for slot in &func.slots {
            let offset = layout.size.next_multiple_of(slot.align.into());
            layout.offsets.push(offset);
            layout.size = offset + u64::from(slot.size);
            layout.align = layout.align.max(slot.align.into());
        }
        layout
    }
}

pub(super) struct Memory {
    /// The lowest address in use.
    pub pointer: u64,
    /// Ends at `TOP`.
    bytes: Vec<u8>,
    /// Starts at `DATA`.
    pub data: Vec<u8>,
    /// What a kernel's launch provides, each with its address.
    pub regions: Vec<(u64, Vec<u8>)>,
}

impl Memory {
    pub fn new(data: Vec<u8>) -> Self {
        Self { pointer: TOP, bytes: Vec::new(), data, regions: Vec::new() }
    }

    /// Moves the stack pointer down by at least `size`, to a multiple of `align`.
    pub fn reserve(&mut self, size: u64, align: u64) -> Result<u64> {
        let depth = (TOP - self.pointer + size).next_multiple_of(align);
        let len = usize::try_from(depth).unwrap_or(usize::MAX);
        limits::INTERPRETER_STACK.check(len)?;
        if len > self.bytes.len() {
            let mut grown = vec![0; len.next_power_of_two()];
            let start = grown.len() - self.bytes.len();
            grown[start..].copy_from_slice(&self.bytes);
            self.bytes = grown;
        }
        self.pointer = TOP - depth;
        Ok(self.pointer)
    }

    /// The `len` bytes at `address`, if all are in use.
    pub fn bytes(&mut self, address: u64, len: u64) -> Option<&mut [u8]> {
        if (DATA..DATA + self.data.len() as u64).contains(&address) {
            return self.data[(address - DATA) as usize..].get_mut(..len.try_into().ok()?);
        }
        for (start, bytes) in &mut self.regions {
            if (*start..*start + bytes.len() as u64).contains(&address) {
                return bytes[(address - *start) as usize..].get_mut(..len.try_into().ok()?);
            }
        }
        if address < self.pointer || address.checked_add(len)? > TOP {
            return None;
        }
        let start = self.bytes.len() - (TOP - address) as usize;
        Some(&mut self.bytes[start..start + len as usize])
    }

    fn access(&mut self, flags: MemFlags, address: u64, ty: Type) -> Result<&mut [u8], Stop> {
        let broken = |promise| {
            let message =
                format!("an access to {ty} at {address:#x} breaks its promise of {promise}");
            Stop::Error(Error::invalid(message))
        };
        let Some(bytes) = self.bytes(address, ty.bytes().into()) else {
            return Err(flags.trap_code().map_or_else(|| broken("`notrap`"), Stop::Trap));
        };
        if flags.is_aligned() && !address.is_multiple_of(ty.bytes().into()) {
            return Err(broken("alignment"));
        }
        Ok(bytes)
    }

    pub fn load(&mut self, flags: MemFlags, address: u64, ty: Type) -> Result<Scalar, Stop> {
        let bytes = self.access(flags, address, ty)?.iter();
        let append = |bits: u128, &byte: &u8| bits << 8 | u128::from(byte);
        let bits = match flags.is_big_endian() {
            true => bytes.fold(0, append),
            false => bytes.rev().fold(0, append),
        };
        Ok(Scalar::from_bits(ty, bits))
    }

    pub fn load_word(&mut self, flags: MemFlags, address: u64) -> Result<u64, Stop> {
        Ok(self.load(flags, address, Type::I64)?.bits() as u64)
    }

    pub fn store(&mut self, flags: MemFlags, address: u64, value: Scalar) -> Result<(), Stop> {
        let bytes = self.access(flags, address, value.ty())?;
        bytes.copy_from_slice(&value.bits().to_le_bytes()[..bytes.len()]);
        if flags.is_big_endian() {
            bytes.reverse();
        }
        Ok(())
    }
}
