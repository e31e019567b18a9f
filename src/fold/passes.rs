//! How often a function goes through the pass: most once, and one with vectors twice.
//!
//! The first time nothing is legalised, so the folds see each access and each mask whole. Then
//! [`boundaries`] gives edges and calls only values that a register holds. The second time,
//! `isle/legalize/vectors/` does the same for every instruction. `f16` takes the same way,
//! and so does a function with [`crowds`] of long-lived values.

use super::vectors::{boundaries, count_lanes};
use super::{Folder, Needs, crowds};
use crate::ir::{Function, Opcode, Uses};
use crate::report::Report;
use crate::{Options, Result, limits};

impl Folder {
    /// Writes the folded form of `input` over `func`.
    pub fn run(
        &mut self,
        input: &Function,
        func: &mut Function,
        needs: Needs,
        options: &Options,
        report: &mut Report,
    ) -> Result<()> {
        if !needs.legalize {
            self.pass_whole(input, func, needs, options, report);
            return Ok(());
        }
        if is_plain(input) {
            self.pass(input, func, needs, options, report);
            if crowds::find(func).is_empty() {
                return Ok(());
            }
        }
        limits::LANES.check(count_lanes(input))?;
        needs.check_scalable(input)?;
        let mut whole = Function::new(input.name.clone(), input.signature.clone());
        self.pass_whole(input, &mut whole, needs, options, report);
        let mut uses = Uses::default();
        uses.compute(&whole);
        uses.prune(&mut whole);
        let idle = crowds::find(&whole);
        crowds::keep_in_memory(&mut whole, &idle);
        boundaries::spread(&mut whole, needs)?;
        // The first pass has seen to NaNs.
        let mut options = options.clone();
        options.canonical_nans = false;
        self.pass(&whole, func, needs, &options, report);
        Ok(())
    }
}

fn is_plain(func: &Function) -> bool {
    func.nodes.iter().all(|node| node.ty.is_plain() && node.op != Opcode::Vscale)
        && func.signature.results.iter().all(|result| result.ty.is_plain())
}
