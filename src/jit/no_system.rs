//! Stands in for `system.rs` where no `Jit` can be made, so that the crate still compiles.

use std::io::{ErrorKind::Unsupported, Result};
use std::ops::Range;

pub fn page_size() -> usize {
    1
}

pub fn map(_: usize) -> Result<usize> {
    Err(Unsupported.into())
}

pub unsafe fn protect(_: Range<usize>, _: Range<usize>, _: bool) -> Result<()> {
    Err(Unsupported.into())
}

pub unsafe fn remap(_: usize, _: usize, _: usize) -> Result<()> {
    Err(Unsupported.into())
}

pub unsafe fn unmap(_: usize, _: usize) {}

pub unsafe fn announce_frames(_: usize, _: bool) {}

pub fn at_thread_exit(_: extern "C" fn(*mut std::ffi::c_void)) {}

pub fn look_up(_: &str) -> Option<usize> {
    None
}
