//! Readers, which turn text into functions.

pub mod clif;
pub mod llvm;
