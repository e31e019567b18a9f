//! From an allocated program to bytes.

mod branches;
mod copies;
mod dataflow;
mod decode;
mod encode;
mod formats;
mod hazards;
mod print;
#[cfg(feature = "internals")]
pub(crate) mod samples;
mod waits;

pub(crate) use decode::decode;

use super::inst::{Arg, Dpp};
use super::program::Program;
use super::table::{Op, Operand, Ty};
use crate::ir::Function;
use crate::{Code, Options, Result};

/// Fills in the code, and says whether any branch needs `FAR_BRANCH_SGPRS`.
pub(super) fn run(
    program: &mut Program,
    func: &Function,
    options: &Options,
    code: &mut Code,
) -> Result<bool> {
    copies::expand(program);
    branches::skip_empty_blocks(program);
    dataflow::run::<waits::Pending>(program);
    dataflow::run::<hazards::Recent>(program);
    branches::assemble(program, func, options, code)
}
