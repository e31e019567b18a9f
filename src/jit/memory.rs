//! Pages that are first writable and then executable, but never both.

use super::system;
use crate::{Error, ErrorKind, Result};
use std::sync::Mutex;
use std::{io, ptr, slice};

/// Where the parts of an image start. Code comes first, and each kind of data starts a page.
#[derive(Clone, Copy, Default)]
pub(super) struct Regions {
    pub unwind: usize,
    pub read_only: usize,
    pub writable: usize,
    pub end: usize,
    pub align: usize,
}

/// Private pages, unmapped on drop.
struct Mapping {
    start: usize,
    len: usize,
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the pages are this value's own. Whoever calls into them has promised that the
        // `Jit` outlives the call.
        unsafe { system::unmap(self.start, self.len) }
    }
}

pub(super) struct Writable {
    mapping: Mapping,
    /// The aligned start of the regions.
    address: usize,
    regions: Regions,
}

pub(super) struct Executable {
    _mapping: Mapping,
    unwind_table: usize,
}

impl Drop for Executable {
    fn drop(&mut self) {
        // SAFETY: the table was announced, and is unmapped only after this.
        unsafe { system::announce_frames(self.unwind_table, false) }
    }
}

impl Writable {
    pub fn new(regions: Regions) -> Result<Self> {
        let len = regions.end + regions.align.saturating_sub(system::page_size());
        let start = system::map(len).map_err(|e| refused(&format!("map {len} bytes"), e))?;
        let address = start.next_multiple_of(regions.align);
        Ok(Self { mapping: Mapping { start, len }, address, regions })
    }

    pub fn address(&self) -> usize {
        self.address
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        let start = ptr::with_exposed_provenance_mut(self.address);
        // SAFETY: the range lies in the mapping, which is initialised, writable and ours alone.
        unsafe { slice::from_raw_parts_mut(start, self.regions.end) }
    }

    /// Afterwards every thread may run the code. `guarded` asks for landing pads to be enforced.
    pub fn make_executable(self, guarded: bool) -> Result<Executable> {
        let Self { mapping, address, regions } = self;
        let [unwind_table, read_only, writable] =
            [regions.unwind, regions.read_only, regions.writable].map(|offset| address + offset);
        // SAFETY: the pages are ours, and taking `self` has ended every borrow of them. The image
        // has put its table in place, and `Executable` withdraws it.
        unsafe {
            system::protect(address..read_only, read_only..writable, guarded)
                .map_err(|e| refused("make code executable", e))?;
            flush(address, regions.unwind)
                .map_err(|e| refused("flush the instruction cache", e))?;
            system::announce_frames(unwind_table, true);
        }
        Ok(Executable { _mapping: mapping, unwind_table })
    }
}

/// Changes the code at `start`, by putting changed copies in the place of its pages.
///
/// # Safety
/// The range lies in executable memory of ours, and no thread is executing it.
pub(super) unsafe fn replace_code(start: usize, code: &[u8], guarded: bool) -> Result<()> {
    // Two copies of one page would each lack the other's change.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let page = system::page_size();
    let first = start - start % page;
    let len = (start + code.len().max(1)).next_multiple_of(page) - first;
    let mut copy = Writable::new(Regions { end: len, align: 1, ..Regions::default() })?;
    let (from, bytes) = (copy.address(), copy.bytes());
    // SAFETY: the pages are readable, and only this function, which has its turn, changes them.
    bytes.copy_from_slice(unsafe {
        slice::from_raw_parts(ptr::with_exposed_provenance(first), len)
    });
    bytes[start - first..][..code.len()].copy_from_slice(code);
    // SAFETY: the copy differs only where no thread is, and the kernel swaps the pages at once.
    // Their new place belongs to the mapping that they replace, which will unmap them.
    unsafe {
        let failed = |error| refused("replace code", error);
        system::protect(from..from + len, 0..0, guarded).map_err(failed)?;
        flush(from, len).and_then(|()| system::remap(from, first, len)).map_err(failed)?;
        std::mem::forget(copy);
        flush(first, len).map_err(failed)
    }
}

fn refused(what: &str, error: io::Error) -> Error {
    Error::new(ErrorKind::System, format!("cannot {what}: {error}"))
        .help("check the process's memory limits, and that its security policy allows a JIT")
}

/// Makes every processor fetch what has been written to the range.
///
/// # Safety
/// The range is mapped and readable.
#[cfg(all(target_os = "linux", target_arch = "aarch64"))]
unsafe fn flush(start: usize, len: usize) -> io::Result<()> {
    use std::arch::asm;
    const MEMBARRIER_SYNC_CORE: libc::c_int = 1 << 5;
    const MEMBARRIER_REGISTER_SYNC_CORE: libc::c_int = 1 << 6;
    // SAFETY: Linux lets a process read the cache type and maintain lines that it may read. None
    // of this changes the contents of memory.
    unsafe {
        let cache_type: usize;
        asm!("mrs {}, ctr_el0", out(reg) cache_type, options(nomem, nostack, preserves_flags));
        let lines = |shift: u32| {
            let size = 4usize << (cache_type >> shift & 0xf);
            (start & !(size - 1)..start + len).step_by(size)
        };
        // Bits 28 and 29 say that the data or the instruction cache keeps itself coherent.
        if cache_type >> 28 & 1 == 0 {
            lines(16).for_each(|line| asm!("dc cvau, {}", in(reg) line, options(nostack)));
        }
        asm!("dsb ish", options(nostack));
        if cache_type >> 29 & 1 == 0 {
            lines(0).for_each(|line| asm!("ic ivau, {}", in(reg) line, options(nostack)));
        }
        asm!("dsb ish", "isb", options(nostack));
        // The other threads' `isb`. Where the kernel lacks or forbids it we go without: the pages
        // have only just become executable, so no pipeline has fetched from them.
        let membarrier =
            |command: libc::c_int| libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0;
        if !membarrier(MEMBARRIER_SYNC_CORE) && membarrier(MEMBARRIER_REGISTER_SYNC_CORE) {
            membarrier(MEMBARRIER_SYNC_CORE);
        }
    }
    Ok(())
}

/// A `fence.i` would reach only this hart, and the thread may move to another.
#[cfg(all(target_os = "linux", target_arch = "riscv64"))]
unsafe fn flush(start: usize, len: usize) -> io::Result<()> {
    const FLUSH_ICACHE: libc::c_long = 259;
    const ALL_THREADS: usize = 0;
    // SAFETY: the call changes no memory.
    match unsafe { libc::syscall(FLUSH_ICACHE, start, start + len, ALL_THREADS) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

#[cfg(not(all(target_os = "linux", any(target_arch = "aarch64", target_arch = "riscv64"))))]
unsafe fn flush(_: usize, _: usize) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
