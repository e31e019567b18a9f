//! Makes one call through the JIT. A trap ends the process, with a message.

use super::harness;
use crate::setup::Setup;
use eyot::ir::{Function, Linkage, Module, Scalar};
use eyot::{Jit, Outcome, TrapSite};
use libc::{c_int, c_void};
use std::io::{Write, stderr};
use std::mem::ManuallyDrop;
use std::ptr;

/// Calls a function of `module`, between its constructors and its destructors.
pub fn call(
    setup: &Setup,
    mut module: Module,
    callee: &Function,
    args: &[Scalar],
) -> eyot::Result<Outcome> {
    const ENTRY: &str = "eyot.call";
    module.add_function(harness::trampoline(ENTRY, callee, &setup.options)?, Linkage::Export);
    // The program may leave functions to be called at exit.
    let jit = ManuallyDrop::new(Jit::with_options(setup.target, setup.options.clone())?);
    jit.use_process_symbols();
    jit.define_module(&module)?;
    let entry = jit.function(ENTRY)?.typed::<fn(*const u128, *mut u128)>()?;
    catch_faults();

    let types = callee.signature().results();
    let args: Vec<u128> = args.iter().map(|arg| arg.bits()).collect();
    let mut results = vec![0u128; types.len()];
    // SAFETY: each buffer has a cell for every value. What the function itself does is what the
    // user asked to run.
    unsafe {
        jit.run_constructors();
        entry.call(args.as_ptr(), results.as_mut_ptr());
        jit.run_destructors();
        // What it printed through C comes before its results.
        libc::fflush(ptr::null_mut());
    }
    let results =
        types.iter().zip(results).map(|(param, bits)| Scalar::from_bits(param.ty(), bits));
    Ok(Outcome::Returned(results.collect()))
}

fn catch_faults() {
    for signal in [libc::SIGILL, libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGTRAP] {
        // SAFETY: zeros are a valid `sigaction`, and the handler has the signature that
        // `SA_SIGINFO` asks for. Rust's runtime gives the main thread its alternate stack.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = report as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            libc::sigaction(signal, &action, ptr::null_mut());
        }
    }
}

/// It does not allocate, since the call may have crashed within `malloc`.
extern "C" fn report(signal: c_int, _: *mut libc::siginfo_t, _context: *mut c_void) {
    let site: Option<TrapSite> = cfg_select! {
        any(target_arch = "aarch64", target_arch = "riscv64", target_arch = "x86_64") => {
            // SAFETY: the handler is installed with `SA_SIGINFO`.
            TrapSite::at(unsafe { eyot::Registers::from_signal_context(_context) }.pc())
        }
        _ => None,
    };
    _ = match site {
        Some(site) => writeln!(stderr(), "error: the call trapped with {}", site.code),
        None => writeln!(stderr(), "error: the call crashed with signal {signal}"),
    };
    // SAFETY: `_exit` may be called anywhere.
    unsafe { libc::_exit(1) }
}
