//! What the JIT asks of Linux and its C library.

use libc::{
    MAP_ANONYMOUS, MAP_FAILED, MAP_PRIVATE, PROT_EXEC, PROT_READ, PROT_WRITE, c_int, c_void,
};
use std::ffi::CString;
use std::ops::Range;
use std::sync::OnceLock;
use std::{io, ptr};

pub fn page_size() -> usize {
    // SAFETY: the call only reads a constant of the system.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

pub fn map(len: usize) -> io::Result<usize> {
    let (access, flags) = (PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS);
    // SAFETY: a new mapping at an address of the kernel's choice disturbs nothing.
    match unsafe { libc::mmap(ptr::null_mut(), len, access, flags, -1, 0) } {
        MAP_FAILED => Err(io::Error::last_os_error()),
        start => Ok(start.expose_provenance()),
    }
}

/// Makes `code` executable and `constants` only readable.
///
/// # Safety
/// Both are whole pages that came from `map`, and nothing will write to them again.
pub unsafe fn protect(
    code: Range<usize>,
    constants: Range<usize>,
    guarded: bool,
) -> io::Result<()> {
    const PROT_BTI: c_int = 0x10;
    let set = |pages: &Range<usize>, more| {
        let start = ptr::with_exposed_provenance_mut(pages.start);
        // SAFETY: the caller's promise.
        pages.is_empty() || unsafe { libc::mprotect(start, pages.len(), PROT_READ | more) == 0 }
    };
    // A processor without BTI refuses the flag, and takes the landing pads for no-ops.
    let runs = guarded && set(&code, PROT_EXEC | PROT_BTI) || set(&code, PROT_EXEC);
    if runs && set(&constants, 0) { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// # Safety
/// Both ranges came from `map`, and the pages at `from` may stand in for those at `to`.
pub unsafe fn remap(from: usize, to: usize, len: usize) -> io::Result<()> {
    let [from, to] = [from, to].map(ptr::with_exposed_provenance_mut::<c_void>);
    // SAFETY: the caller's promise.
    match unsafe { libc::mremap(from, len, len, libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED, to) } {
        MAP_FAILED => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// # Safety
/// The range came from `map`, and nothing will use it again.
pub unsafe fn unmap(start: usize, len: usize) {
    // SAFETY: the caller's promise.
    unsafe { libc::munmap(ptr::with_exposed_provenance_mut(start), len) };
}

/// Tells libgcc's unwinder that an `.eh_frame` table is `present`, or no longer is. Other
/// unwinders mean something else by these names, and are told nothing.
///
/// # Safety
/// The table is well formed, and stays in place from the one call to the other.
pub unsafe fn announce_frames(_table: usize, _present: bool) {
    #[cfg(target_env = "gnu")]
    // SAFETY: the caller's promise.
    unsafe {
        unsafe extern "C" {
            fn __register_frame(table: usize);
            fn __deregister_frame(table: usize);
        }
        if _present { __register_frame(_table) } else { __deregister_frame(_table) }
    }
}

/// Has this thread call `cleanup` when it ends. Every call must name the same one.
pub fn at_thread_exit(cleanup: extern "C" fn(*mut c_void)) {
    static KEY: OnceLock<Option<libc::pthread_key_t>> = OnceLock::new();
    // SAFETY: the key is ours, and its value, which only has to be set, is never followed.
    unsafe {
        let mut key = 0;
        let create = || (libc::pthread_key_create(&mut key, Some(cleanup)) == 0).then_some(key);
        if let Some(key) = *KEY.get_or_init(create) {
            libc::pthread_setspecific(key, ptr::dangling());
        }
    }
}

/// The address that the dynamic linker knows for `name`.
pub fn look_up(name: &str) -> Option<usize> {
    // glibc links this one into each program, and exports it from none.
    if name == "atexit" {
        return Some((libc::atexit as *const ()).expose_provenance());
    }
    let name = CString::new(name).ok()?;
    // SAFETY: `dlsym` only reads the name, which ends in a zero.
    let address = unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) };
    (!address.is_null()).then(|| address.expose_provenance())
}
