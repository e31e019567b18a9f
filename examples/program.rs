//! Runs a whole C program in the JIT: `cargo run --example program -- FILE.ll`, where FILE.ll comes
//! from `clang -S -emit-llvm`.

use std::ffi::{c_char, c_int};

type Main = extern "C" fn(c_int, *const *const c_char) -> c_int;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("name a file of LLVM IR")?;
    let text = std::fs::read_to_string(&path)?;
    let module = eyot::llvm::read(&text).map_err(|error| error.with_source(&path, &text))?;

    let mut jit = eyot::Jit::new()?;
    jit.use_process_symbols();
    jit.define_module(&module)?;
    jit.publish()?;

    // SAFETY: this is the signature of C's `main`, and `jit` is never dropped. What the program
    // does is what the user asked to run.
    let status = unsafe {
        let main: Main = std::mem::transmute(jit.address("main")?);
        jit.run_constructors();
        let status = main(1, [c"program".as_ptr(), std::ptr::null()].as_ptr());
        jit.run_destructors();
        status
    };
    std::process::exit(status)
}
