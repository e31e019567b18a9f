//! SME, which the interpreter does not run. Each generator has a model that gives the results.

pub mod modes;
pub mod tuples;
