//! What shrinking must leave alone, because the interpreter would not notice the promise it breaks.
//!
//! It cannot tell that an access has strayed into another slot, region or work-item's memory, that
//! a sum depends on the order of its lanes, or that `va_arg` has the wrong type.

use super::listing::{Function, Inst, Value};
use super::sweep::closure;
use crate::table::VALUE_KINDS;
use std::collections::BTreeSet;

/// The opcode table's names for the operands that are addresses.
const ADDRESS_FIELDS: &str = "address addresses list to from mark size callee";
const GIVE_ADDRESSES: &str = "stack_addr symbol_value tls_value func_addr stack_alloc stack_save \
                              get_frame_pointer get_stack_pointer get_return_address";
const PASS_ADDRESSES_ON: &str = "iadd isub select splat vselect";
const IN_ANY_ORDER: &str = "reduce_fadd reduce_fmul";
/// The intrinsics that order one work-item's use of LDS after another's.
const BARRIERS: [&str; 3] = ["amdgcn.s.barrier", "amdgcn.acquire", "amdgcn.release"];

fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|other| other == name)
}

/// The operands of which an instruction expects something.
fn constrained(inst: &Inst) -> Vec<Value> {
    let is_value = |kind: &str| VALUE_KINDS.iter().any(|row| row.0 == kind);
    let fields = inst.opcode().into_iter().flat_map(|op| &op.fields).filter(|it| is_value(it.1));
    let is_constrained =
        |field: &str| is_among(field, ADDRESS_FIELDS) || is_among(inst.name(), IN_ANY_ORDER);
    fields
        .zip(inst.operands())
        .filter(|(field, _)| is_constrained(field.0))
        .map(|it| it.1)
        .collect()
}

/// Addresses, and all that they are computed from, as far back as a mask that bounds an index.
pub fn fixed_values(func: &Function) -> BTreeSet<Value> {
    let (definitions, arguments) = (func.definitions(), func.arguments());
    let results_of = |names| func.insts().filter(move |inst| is_among(inst.name(), names));
    let passing: Vec<_> = results_of(PASS_ADDRESSES_ON).map(|it| (it, it.operands())).collect();
    let first = results_of(GIVE_ADDRESSES).flat_map(|inst| inst.results.clone()).collect();
    let addresses = closure(first, |address| {
        let users = passing.iter().filter(|(_, operands)| operands.contains(&address));
        users.flat_map(|(inst, _)| inst.results.clone()).collect()
    });

    let is_known = |value: &Value| {
        let from = |value| definitions.get(&value).map_or(Vec::new(), |inst| inst.operands());
        let is_spelt = |inst: &&Inst| inst.is_constant() || !inst.operands().is_empty();
        closure(vec![*value], from).iter().all(|it| definitions.get(it).is_some_and(is_spelt))
    };
    let start = func.insts().flat_map(constrained).chain(addresses).collect();
    closure(start, |value| {
        let Some(inst) = definitions.get(&value) else {
            return arguments.get(&value).cloned().unwrap_or_default();
        };
        let operands = inst.operands();
        match inst.name() {
            "band" if is_known(&operands[1]) => vec![operands[1]],
            "select" | "vselect" => operands[1..].to_vec(),
            _ => operands,
        }
    })
}

/// Whether an instruction must stay although nothing may use its results.
pub fn must_stay(func: &Function, inst: &Inst) -> bool {
    let reads_lds = |inst: &Inst| inst.name() == "load" && inst.text.contains(" local ");
    let is_barrier = BARRIERS.iter().any(|name| inst.text.contains(name));
    inst.name().starts_with("va_") || (is_barrier && func.insts().any(reads_lds))
}
