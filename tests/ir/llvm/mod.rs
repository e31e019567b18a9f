//! The reader of LLVM IR. What its output does as machine code is tested in `filetests/llvm/`.

mod errors;
mod reading;
mod widths;

use eyot::ir::Function;

/// Has most kinds of item and instruction, as clang writes them.
pub const SAMPLE: &str = include_str!("sample.ll");

/// The module as CLIF.
#[track_caller]
fn translate(text: &str) -> String {
    eyot::llvm::read(text).unwrap().to_string()
}

#[track_caller]
fn functions(text: &str) -> Vec<Function> {
    eyot::llvm::read(text).unwrap().functions().cloned().collect()
}
