//! Pages that are first writable and then executable, but never both.

use crate::{Error, ErrorKind, Result};
use std::{io, ptr, slice};

/// No system has smaller pages.
const PAGE: usize = 4096;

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
    /// The aligned part that was asked for.
    address: usize,
    len: usize,
}

pub(super) struct Executable {
    _mapping: Mapping,
}

impl Writable {
    pub fn new(len: usize, align: usize) -> Result<Self> {
        let padded = len + align.saturating_sub(PAGE);
        let start = system::map(padded).map_err(|e| refused(&format!("map {padded} bytes"), e))?;
        let mapping = Mapping { start, len: padded };
        Ok(Self { mapping, address: start.next_multiple_of(align), len })
    }

    pub fn address(&self) -> usize {
        self.address
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the range lies in the mapping, which is initialised, writable and ours alone.
        unsafe {
            slice::from_raw_parts_mut(ptr::with_exposed_provenance_mut(self.address), self.len)
        }
    }

    /// Afterwards every thread may run the code. `guarded` asks for landing pads to be enforced.
    pub fn make_executable(self, guarded: bool) -> Result<Executable> {
        let Mapping { start, len } = self.mapping;
        // SAFETY: the pages are ours, and taking `self` has ended every borrow of them.
        unsafe {
            system::protect(start, len, guarded).map_err(|e| refused("make code executable", e))?;
            flush(start, len).map_err(|e| refused("flush the instruction cache", e))?;
        }
        Ok(Executable { _mapping: self.mapping })
    }
}

fn refused(what: &str, error: io::Error) -> Error {
    Error::new(ErrorKind::System, format!("cannot {what}: {error}"))
        .help("check the process's memory limits, and that its security policy allows a JIT")
}

#[cfg(target_os = "linux")]
mod system {
    use libc::{MAP_ANONYMOUS, MAP_FAILED, MAP_PRIVATE, PROT_EXEC, PROT_READ, PROT_WRITE};
    use std::{io, ptr};

    pub fn map(len: usize) -> io::Result<usize> {
        let (access, flags) = (PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS);
        // SAFETY: a new mapping at an address of the kernel's choice disturbs nothing.
        match unsafe { libc::mmap(ptr::null_mut(), len, access, flags, -1, 0) } {
            MAP_FAILED => Err(io::Error::last_os_error()),
            start => Ok(start.expose_provenance()),
        }
    }

    /// # Safety
    /// The range came from `map`, and nothing will write to it again.
    pub unsafe fn protect(start: usize, len: usize, guarded: bool) -> io::Result<()> {
        const PROT_BTI: libc::c_int = 0x10;
        let start = ptr::with_exposed_provenance_mut(start);
        // SAFETY: the caller's promise.
        let set = |more| unsafe { libc::mprotect(start, len, PROT_READ | PROT_EXEC | more) == 0 };
        // A processor without BTI refuses the flag, and takes the landing pads for no-ops.
        if guarded && set(PROT_BTI) || set(0) { Ok(()) } else { Err(io::Error::last_os_error()) }
    }

    /// # Safety
    /// The range came from `map`, and nothing will use it again.
    pub unsafe fn unmap(start: usize, len: usize) {
        // SAFETY: the caller's promise.
        unsafe { libc::munmap(ptr::with_exposed_provenance_mut(start), len) };
    }
}

/// A `Jit` cannot be made here, but the crate still compiles.
#[cfg(not(target_os = "linux"))]
mod system {
    use std::io::{ErrorKind::Unsupported, Result};

    pub fn map(_: usize) -> Result<usize> {
        Err(Unsupported.into())
    }

    pub unsafe fn protect(_: usize, _: usize, _: bool) -> Result<()> {
        Err(Unsupported.into())
    }

    pub unsafe fn unmap(_: usize, _: usize) {}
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
