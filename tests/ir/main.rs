//! The IR through its public interface: reading, printing, building and interpreting it,
//! and that the code depends on nothing else.

mod builder;
mod clif;
mod damage;
mod determinism;
mod interpreter;
mod intrinsics;
mod llvm;
mod variants;
mod vectors;

use eyot::ir::{Function, Scalar};
use eyot::{Interpreter, Outcome};

fn print(functions: &[Function]) -> String {
    functions.iter().map(Function::to_string).collect::<Vec<_>>().join("\n")
}

#[track_caller]
fn reprint(text: &str) -> String {
    print(&eyot::clif::read(text).unwrap())
}

/// The one result of calling `%f`.
#[track_caller]
fn result_of(functions: &[Function], args: &[Scalar]) -> i128 {
    match Interpreter::new(functions).call("f", args).unwrap() {
        Outcome::Returned(results) if results.len() == 1 => results[0].signed(),
        other => panic!("{other:?}"),
    }
}

/// Runs `work` on a stack that is too small for recursion over its input.
fn on_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
}
