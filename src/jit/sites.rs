//! Finds the sites of published functions, and rewrites them in live code.

use super::heap::heap;
use super::{Jit, index, pages};
use crate::ir::Name;
use crate::machine::{Backend, patch};
use crate::target::backend::with_backend;
use crate::{Code, Error, FrameLayout, Location, Result, SiteKind, StackMap};
use std::fmt;
use std::sync::Arc;

/// A stack map, patchpoint or statepoint in published code. It does not keep that code alive.
///
/// Finding one by its address neither allocates nor waits, so a signal handler may do it.
///
/// ```
/// extern "C" fn slow(x: i64) -> i64 {
///     x + 1
/// }
/// extern "C" fn fast(x: i64) -> i64 {
///     x + 2
/// }
/// let text = "function %f(i64) -> i64 {
///         fn0 = %slow(i64) -> i64
///     block0(v0: i64):
///         v1 = patchpoint 7, 32, fn0(v0), []
///         return v1
///     }";
/// let jit = eyot::Jit::new()?;
/// jit.define_symbol("slow", slow as *const u8)?;
/// let f = jit.define(&eyot::clif::read(text)?[0])?.typed::<fn(i64) -> i64>()?;
/// // SAFETY: both callees have the site's signature, and nothing runs while it is patched.
/// unsafe {
///     assert_eq!(f.call(10), 11);
///     jit.sites(7)[0].patch(eyot::Patch::Call(fast as *const u8))?;
///     assert_eq!(f.call(10), 12);
/// }
/// # Ok::<(), eyot::Error>(())
/// ```
#[derive(Clone)]
pub struct Site {
    code: Arc<Code>,
    /// Of the function.
    start: usize,
    index: usize,
}

/// What to put in a site's patchable bytes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Patch<'a> {
    /// A call. One in a stack map's shadow has overwritten code, so it must not return there.
    Call(*const u8),
    /// A jump, which leaves every value and the link register as they are.
    Jump(*const u8),
    /// An illegal instruction, at the start.
    Trap,
    /// Nothing but nops. Not for a shadow.
    Nops,
    /// Machine code of your own, which fills the site exactly.
    Code(&'a [u8]),
}

impl Jit {
    /// The sites with this id, in every function that has not been freed.
    pub fn sites(&self, id: u64) -> Vec<Site> {
        let store = self.store();
        let listed = store.notes.sites.range((id, Default::default(), 0)..);
        let site = |&(_, function, index): &_| {
            let listing = store.listing(function);
            Site::new(&listing.code, listing.start, index)
        };
        listed.take_while(|(found, ..)| *found == id).map(site).collect()
    }
}

impl Site {
    pub(super) fn new(code: &Arc<Code>, start: usize, index: usize) -> Self {
        Self { code: code.clone(), start, index }
    }

    /// The stack map or patchpoint that starts at `address`, in any `Jit`. Of several, the last:
    /// the others have no bytes of their own.
    pub fn at(address: usize) -> Option<Self> {
        index::find(address, |code, offset| {
            let mut there = up_to(code, offset).take_while(|(_, map)| map.offset == offset);
            let (index, _) = there.find(|(_, map)| map.kind != SiteKind::Statepoint)?;
            Some(Self::new(code, address - offset as usize, index))
        })
    }

    /// The site whose call, compiled or patched in, returns to `address`, in any `Jit`.
    pub fn returning_to(address: usize) -> Option<Self> {
        // A function's last instruction may be a call.
        index::find(address.checked_sub(1)?, |code, before| {
            let offset = before + 1;
            let (index, map) = up_to(code, offset).find(|(_, map)| {
                map.kind == SiteKind::Statepoint || (map.bytes > 0 && map.offset < offset)
            })?;
            let start = address - offset as usize;
            (map.offset + map.call_end == offset).then(|| Self::new(code, start, index))
        })
    }

    /// The name of its function.
    pub fn function_name(&self) -> &str {
        &self.code.name
    }

    /// Where its record applies.
    pub fn address(&self) -> usize {
        self.start + self.map().offset as usize
    }

    /// Its record.
    pub fn map(&self) -> &StackMap {
        &self.code.stack_maps[self.index]
    }

    /// Its function's frame.
    pub fn frame(&self) -> &FrameLayout {
        self.code.frame().expect("a function with sites has a layout")
    }

    /// Rewrites a patchpoint, a stack map's shadow, or the bytes of a statepoint.
    ///
    /// Other threads may go on running the function. A call returns to the same place whatever it
    /// calls, so a [`Handler`](crate::Handler) may patch the site that called it with another call
    /// or with nops. Fails if the function has been freed.
    ///
    /// # Safety
    /// No thread is executing the site's own instructions meanwhile. The new code keeps the site's
    /// convention, and what it leads to stays alive for as long as it may run.
    pub unsafe fn patch(&self, patch: Patch) -> Result<()> {
        let blame = |error: Error| error.in_function(Name(self.function_name()));
        let encoded: Result<(usize, Vec<u8>)> =
            with_backend!(self.code.target.arch(), T => self.encode::<T>(patch));
        let (start, bytes) = encoded.map_err(blame)?;
        let mut heap = heap();
        index::find(self.start, |code, _| Arc::ptr_eq(code, &self.code).then_some(()))
            .ok_or_else(|| blame(Error::invalid("the site's function has been freed")))?;
        // SAFETY: the slot cannot be freed while we have the heap. The caller promises the rest.
        unsafe { heap.write(start, &bytes)? };
        drop(heap);
        pages::synchronize(true)
    }

    /// The patchable bytes' start, and what `patch` makes of them.
    fn encode<T: Backend>(&self, patch: Patch) -> Result<(usize, Vec<u8>)> {
        let &StackMap { kind, bytes, call_end, .. } = self.map();
        let (start, end) = match kind {
            SiteKind::Statepoint => (self.address() - bytes as usize, bytes),
            _ => (self.address(), call_end),
        };
        let whole = bytes - bytes % T::alignment(self.code.target);
        let fill = |insts: &[_], end| patch::fill::<T>(self.code.target, whole, insts, end);
        let code = match patch {
            Patch::Call(_) if matches!(self.map().return_address, Location::Register { .. }) => {
                return Err(Error::invalid("a call here would lose the function's return address")
                    .help("patch in a jump, or give the function a patchpoint that has a callee"));
            }
            Patch::Call(_)
                if self.frame().size.is_some_and(|size| (size as i32 + T::PUSHED) % 16 != 0) =>
            {
                return Err(Error::invalid("a call here would find the stack unaligned")
                    .help("patch in a jump, or give the function a patchpoint that has a callee"));
            }
            Patch::Call(to) => {
                fill(&T::go_to_address(to.expose_provenance() as u64, true), Some(end))?
            }
            Patch::Jump(to) => fill(&T::go_to_address(to.expose_provenance() as u64, false), None)?,
            Patch::Trap => fill(&[T::trap()], None)?,
            Patch::Nops if kind == SiteKind::StackMap => {
                return Err(Error::invalid(
                    "a shadow holds the function's own code, so it cannot be nops",
                ));
            }
            Patch::Nops => fill(&[], None)?,
            Patch::Code(code) if code.len() == bytes as usize => code.to_vec(),
            Patch::Code(code) => {
                return Err(Error::invalid(format!(
                    "the site has {bytes} bytes, not {}",
                    code.len()
                ))
                .help("pad the code with nops"));
            }
        };
        Ok((start, code))
    }
}

/// The records at `offset` or before it, nearest first, with their indices.
fn up_to(code: &Code, offset: u32) -> impl Iterator<Item = (usize, &StackMap)> {
    let count = code.stack_maps.partition_point(|map| map.offset <= offset);
    code.stack_maps[..count].iter().enumerate().rev()
}

impl fmt::Debug for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Site({} of {:?} at {:#x})", self.map().id, self.function_name(), self.address())
    }
}
