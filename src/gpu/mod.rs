//! Runs GPU kernels without a GPU.
//!
//! The `Emulator` runs the machine code of a code object, and
//! [`Interpreter::launch`](crate::Interpreter::launch) runs a kernel's IR. Both take a [`Grid`] and
//! a list of [`Argument`]s.

#[cfg(feature = "amdgpu")]
pub(crate) mod emulator;
pub(crate) mod hidden;
pub(crate) mod lanes;
#[cfg(feature = "amdgpu")]
pub(crate) mod metadata;

#[cfg(feature = "amdgpu")]
pub use emulator::Emulator;

use crate::ir::{Scalar, Space};
use crate::{Error, Result, limits};

/// The shape of a launch: how many work-groups, and how many work-items in each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub(crate) groups: [u32; 3],
    pub(crate) size: [u32; 3],
    pub(crate) lds: u32,
}

/// What a kernel's parameter is given.
#[derive(Debug)]
#[non_exhaustive]
pub enum Argument<'a> {
    /// A pointer to these bytes, in global memory.
    Buffer(&'a mut [u8]),
    /// A number or a short vector.
    Value(Scalar),
    /// The bytes of a structure or a long vector, passed by value.
    Bytes(&'a [u8]),
    /// A pointer to this many bytes of LDS, which each work-group has to itself.
    Lds(u32),
}

impl Argument<'_> {
    /// Writes argument `index` into `slot`, its place among the kernel's arguments.
    pub(crate) fn pass(&self, index: usize, kind: &str, lds: u32, slot: &mut [u8]) -> Result<()> {
        let size = slot.len();
        let holds = |bytes: usize| size == bytes || size == bytes.next_power_of_two();
        match (kind, self) {
            ("global_buffer" | "by_value", Self::Buffer(_)) if size == 8 => {
                fill(slot, buffer_address(index).into());
            }
            ("dynamic_shared_pointer", Self::Lds(_)) => fill(slot, lds.into()),
            (_, Self::Value(value)) if holds(value.ty().bytes() as usize) => {
                fill(slot, value.bits())
            }
            (_, Self::Bytes(bytes)) if holds(bytes.len()) => {
                slot[..bytes.len()].copy_from_slice(bytes)
            }
            _ => {
                let message = format!("argument {index} does not fit a `{kind}` of {size} bytes");
                return Err(Error::invalid(message));
            }
        }
        Ok(())
    }
}

/// What the metadata calls a parameter that points into `space`.
pub(crate) fn value_kind(space: Option<Space>) -> &'static str {
    match space {
        Some(Space::Local) => "dynamic_shared_pointer",
        Some(_) => "global_buffer",
        None => "by_value",
    }
}

pub(crate) fn fill(slot: &mut [u8], value: u128) {
    slot.iter_mut().zip(value.to_le_bytes()).for_each(|(byte, value)| *byte = value);
}

impl Grid {
    /// `groups` work-groups of `size` work-items each, along x, y and z.
    pub fn new(groups: [u32; 3], size: [u32; 3]) -> Self {
        Self { groups, size, lds: 0 }
    }

    /// Gives each work-group `bytes` of LDS after the kernel's own, for its array without a size.
    #[must_use]
    pub fn with_lds(self, bytes: u32) -> Self {
        Self { lds: bytes, ..self }
    }

    /// Holds the grid to a kernel's promises of its groups' greatest and exact size.
    pub(crate) fn check(&self, most: u32, exact: Option<[u32; 3]>) -> Result<()> {
        if self.groups.contains(&0) || self.size.contains(&0) {
            return Err(Error::invalid("the grid is empty").help("make each dimension at least 1"));
        }
        if let Some(size) = exact.filter(|&size| size != self.size) {
            return Err(Error::invalid(format!("the kernel needs groups of size {size:?}")));
        }
        limits::GROUP_SIZE.at(limits::GROUP_SIZE.most.min(most.into())).check(self.items())?;
        (self.groups.iter().zip(self.size)).try_for_each(|(&groups, size)| {
            let items = u64::from(groups) * u64::from(size);
            limits::GRID.check(items)
        })
    }

    /// How many work-items one group has.
    pub(crate) fn items(&self) -> usize {
        self.size.iter().fold(1, |product, &size| product.saturating_mul(size as usize))
    }

    /// The id of a group's work-item number `index`. Waves take them in this order.
    pub(crate) fn item_id(&self, index: usize) -> [u32; 3] {
        let ([x, y, _], index) = (self.size, index as u32);
        [index % x, index / x % y, index / x / y]
    }

    pub(crate) fn group_ids(&self) -> impl Iterator<Item = [u32; 3]> + use<> {
        let [x, y, z] = self.groups;
        (0..z).flat_map(move |z| (0..y).flat_map(move |y| (0..x).map(move |x| [x, y, z])))
    }

    /// How much LDS a group has after `fixed` bytes of the kernel's own, and where the part of
    /// each [`Argument::Lds`] starts.
    pub(crate) fn lay_out_lds(&self, fixed: u32, args: &[Argument]) -> Result<(usize, Vec<u32>)> {
        let (mut end, mut starts) = (u64::from(fixed) + u64::from(self.lds), Vec::new());
        for arg in args {
            starts.push(end.next_multiple_of(16) as u32);
            if let Argument::Lds(bytes) = *arg {
                end = end.next_multiple_of(16) + u64::from(bytes);
            }
        }
        limits::LOCAL_MEMORY.check(end)?;
        Ok((end as usize, starts))
    }
}

/// Where the buffer of argument `index` lies. Each crosses a multiple of 4 GiB after 256 bytes, so
/// that a carry lost from an address shows.
pub(crate) fn buffer_address(index: usize) -> u64 {
    (index as u64 + 1) << 40 | 0xffff_ff00
}

pub(crate) fn check_count(parameters: usize, args: &[Argument]) -> Result<()> {
    if parameters == args.len() {
        return Ok(());
    }
    let plural = if parameters == 1 { "" } else { "s" };
    Err(Error::invalid(format!(
        "the kernel has {parameters} parameter{plural}, not {}",
        args.len()
    )))
}
