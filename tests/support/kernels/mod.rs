//! GPU kernels that are generated as LLVM IR, so that llc can compile them too.

#![allow(dead_code, reason = "each test program uses a part")]

pub mod body;
pub mod operations;
pub mod outline;
pub mod types;
pub mod writer;
