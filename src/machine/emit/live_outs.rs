//! Which registers are live after each patchpoint. The allocator does not say, so this solves
//! liveness again, over hardware registers.

use crate::machine::Program;
use regalloc2::{Allocation, Edit, Function, Inst, OperandKind, Output, PRegSet, ProgPoint};
use rustc_hash::FxHashMap;

/// For each of the groups `wanted`, the allocated registers whose values are needed after it.
pub(super) fn find(
    program: &Program,
    allocation: &Output,
    wanted: impl Fn(usize) -> bool,
) -> FxHashMap<usize, PRegSet> {
    let count = program.blocks.len();
    let everything = PRegSet::empty().invert();
    let through =
        |live| (0..count).map(move |block| scan(program, allocation, block, live, |_, _| ()));
    // A block needs the first set whatever follows it, and passes on only what is in the second.
    let (mut live_in, passed): (Vec<_>, Vec<_>) =
        through(PRegSet::empty()).zip(through(everything)).unzip();
    let mut live_out = vec![PRegSet::empty(); count];
    let mut work: Vec<_> = (0..count).collect();
    while let Some(block) = work.pop() {
        for pred in
            program.block_preds(regalloc2::Block::new(block)).iter().map(|pred| pred.index())
        {
            live_out[pred] = live_out[pred] | live_in[block];
            let needed = live_in[pred] | (live_out[pred] & passed[pred]);
            if std::mem::replace(&mut live_in[pred], needed) != needed {
                work.push(pred);
            }
        }
    }
    let mut found = FxHashMap::default();
    for (block, &live) in live_out.iter().enumerate() {
        scan(program, allocation, block, live, |group, live| {
            found.extend(wanted(group).then_some((group, live)))
        });
    }
    found
}

/// Gives what is live at a block's start if `live` is at its end. Tells `visit` what is live after
/// each group.
fn scan(
    program: &Program,
    allocation: &Output,
    block: usize,
    mut live: PRegSet,
    mut visit: impl FnMut(usize, PRegSet),
) -> PRegSet {
    let groups = program.blocks[block].groups.range();
    let edits_before =
        |group| allocation.edits.partition_point(|(point, _)| point.inst().index() < group);
    let mut edits = &allocation.edits[edits_before(groups.start)..edits_before(groups.end)];
    let mut undo_edits = |live: &mut PRegSet, from: ProgPoint| {
        while let [rest @ .., (point, Edit::Move { from: source, to })] = edits
            && *point >= from
        {
            to.as_reg().into_iter().for_each(|reg| live.remove(reg));
            source.as_reg().into_iter().for_each(|reg| live.add(reg));
            edits = rest;
        }
    };
    for group in groups.rev().map(Inst::new) {
        undo_edits(&mut live, ProgPoint::after(group));
        visit(group.index(), live);
        let registers = |kind| -> PRegSet {
            let operands = program.inst_operands(group).iter().zip(allocation.inst_allocs(group));
            operands
                .filter(|(operand, _)| operand.kind() == kind)
                .filter_map(|(_, &at)| Allocation::as_reg(at))
                .collect()
        };
        live = live & (registers(OperandKind::Def) | program.inst_clobbers(group)).invert()
            | registers(OperandKind::Use);
        undo_edits(&mut live, ProgPoint::before(group));
    }
    live
}
