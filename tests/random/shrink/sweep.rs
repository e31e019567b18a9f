//! Removes what no call can reach or observe.

use super::listing::{Function, Inst, Listing, Value, number, words};
use crate::table::Effect;
use std::collections::BTreeSet;

pub fn sweep(listing: &mut Listing) {
    for func in &mut listing.functions {
        drop_unreachable_blocks(func);
        while join_two_blocks(func) {}
        drop_dead_values(func);
        while drop_unused_declarations(func) {}
    }
    // A function names only those before it.
    let mut named: BTreeSet<_> = listing.calls.iter().map(|it| it.function().to_owned()).collect();
    for func in listing.functions.iter().rev() {
        if named.contains(&func.name) {
            named.extend(func.declarations.iter().flat_map(|line| words(line)).map(str::to_owned));
        }
    }
    listing.functions.retain(|func| named.contains(&func.name));
    listing.data.retain(|text| words(text).nth(1).is_some_and(|name| named.contains(name)));
}

/// All that can be reached from `start` by `next`.
pub fn closure(start: Vec<u32>, mut next: impl FnMut(u32) -> Vec<u32>) -> BTreeSet<u32> {
    let (mut reached, mut waiting) = (BTreeSet::new(), start);
    while let Some(item) = waiting.pop() {
        if reached.insert(item) {
            waiting.extend(next(item));
        }
    }
    reached
}

pub fn drop_unreachable_blocks(func: &mut Function) {
    let reached = closure(vec![func.blocks[0].number], |number| {
        let edges = func.block(number).insts.last().into_iter().flat_map(Inst::edges);
        edges.map(|edge| edge.to).collect()
    });
    func.blocks.retain(|block| reached.contains(&block.number));
}

/// Joins a block to one that jumps to it, if nothing else leads there.
fn join_two_blocks(func: &mut Function) -> bool {
    let targets: Vec<_> = func.edges().map(|edge| edge.to).collect();
    let found = func.blocks.iter().find_map(|block| {
        let edge = block.insts.last().filter(|last| last.name() == "jump")?.edges().pop()?;
        (targets.iter().filter(|&&to| to == edge.to).count() == 1).then_some((block.number, edge))
    });
    let Some((from, edge)) = found else { return false };
    for (param, arg) in func.block(edge.to).params.clone().into_iter().zip(&edge.args) {
        func.replace(param, number(arg, "v").expect("a jump passes only values"));
    }
    let insts = func.block(edge.to).insts.clone();
    func.blocks.retain(|block| block.number != edge.to);
    for block in func.blocks.iter_mut().filter(|block| block.number == from) {
        block.insts.pop();
        block.insts.extend_from_slice(&insts);
    }
    true
}

/// Whether an instruction matters only for its results. The text does not say that of an intrinsic.
fn only_computes(inst: &Inst) -> bool {
    use Effect::{Guarded, Load, Pure, Rebuilt, Traps};
    let is_quiet = |effect| matches!(effect, Rebuilt | Pure | Guarded | Traps | Load);
    let gives_results = !inst.results.is_empty() && inst.name() != "intrinsic";
    gives_results && inst.opcode().is_some_and(|op| is_quiet(op.effect))
}

fn drop_dead_values(func: &mut Function) {
    let without_arguments = |inst: &Inst| {
        let mut bare = inst.clone();
        bare.edit_edges(|edge| edge.args.clear());
        bare.operands()
    };
    let needed = func.insts().filter(|inst| !only_computes(inst)).flat_map(without_arguments);
    let needed: Vec<Value> = needed.chain(func.blocks[0].params.clone()).collect();
    let (definitions, arguments) = (func.definitions(), func.arguments());
    let live = closure(needed, |value| match definitions.get(&value) {
        Some(inst) => inst.operands(),
        None => arguments.get(&value).cloned().unwrap_or_default(),
    });
    let before = func.clone();
    for block in &mut func.blocks {
        block.params.retain(|param| live.contains(param));
        let is_used = |inst: &Inst| inst.results.iter().any(|result| live.contains(result));
        block.insts.retain(|inst| is_used(inst) || !only_computes(inst));
        block.insts.last_mut().expect("a block has a terminator").edit_edges(|edge| {
            let mut params = before.block(edge.to).params.iter();
            edge.args.retain(|_| params.next().is_some_and(|param| live.contains(param)));
        });
    }
}

fn drop_unused_declarations(func: &mut Function) -> bool {
    let definitions = func.declarations.iter().filter_map(|line| Some(line.split_once(" = ")?.1));
    let texts = func.insts().map(|inst| &*inst.text).chain(definitions);
    let used: BTreeSet<_> = texts.flat_map(words).map(str::to_owned).collect();
    let count = func.declarations.len();
    // An attribute's name has no number.
    let is_unused =
        |name: &str| name.ends_with(|c: char| c.is_ascii_digit()) && !used.contains(name);
    func.declarations.retain(|line| !words(line).next().is_some_and(is_unused));
    func.declarations.len() < count
}
