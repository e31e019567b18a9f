//! Catches panics, so that a run goes on, and keeps the shortest input for each.

use std::cell::Cell;
use std::panic::UnwindSafe;
use std::path::Path;
use std::{fs, io, panic, ptr};

thread_local! {
    /// While a panic is being caught: its message and place, once it has happened.
    static FAULT: Cell<Option<String>> = const { Cell::new(None) };
}

/// Prepares for panics, and for overflows of the stack.
pub fn watch() {
    let abort = panic::take_hook();
    panic::set_hook(Box::new(move |info| match (FAULT.take(), info.location()) {
        (Some(_), Some(place)) => {
            let file = place.file().rsplit("src/").next().unwrap_or_default();
            let message = info.payload_as_str().unwrap_or_default();
            FAULT.set(Some(format!("{file} {message}\nat {place}")));
        }
        _ => abort(info),
    }));
    // libFuzzer saves the input at a signal, but only if its handler has a stack to run on.
    let spare = vec![0u8; 1 << 18].leak();
    let stack =
        libc::stack_t { ss_sp: spare.as_mut_ptr().cast(), ss_flags: 0, ss_size: spare.len() };
    // SAFETY: the memory is never freed, and nothing else uses it.
    unsafe { libc::sigaltstack(&stack, ptr::null_mut()) };
}

pub fn catch<T>(work: impl FnOnce() -> T + UnwindSafe) -> Result<T, String> {
    FAULT.set(Some(String::new()));
    let outcome = panic::catch_unwind(work);
    let fault = FAULT.take();
    outcome.map_err(|_| fault.unwrap_or_default())
}

/// Faults count as one if their first lines begin alike, apart from numbers and quotations.
pub fn keep(folder: &Path, fault: &str, input: &[u8]) -> io::Result<()> {
    let unquoted: String = fault.lines().take(1).flat_map(|l| l.split('`').step_by(2)).collect();
    let words = unquoted.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| word.len() > 2);
    let path = folder.join(words.take(12).collect::<Vec<_>>().join("-"));
    if fs::metadata(&path).is_ok_and(|kept| kept.len() <= input.len() as u64) {
        return Ok(());
    }
    fs::write(path.with_extension("txt"), fault)?;
    fs::write(path, input)
}
