//! The ways to make a program smaller. Any of them may also change what it computes.

use super::listing::{Block, Function, Inst, Listing, Value, number};
use super::promises::{fixed_values, must_stay};
use crate::case::{Call, Ending};
use eyot::Outcome;
use eyot::ir::{Param, Scalar, Signature, Type};
use std::collections::BTreeSet;

#[derive(Clone, Copy, PartialEq)]
pub enum Edit {
    /// Removes an instruction whose results are not used.
    Delete,
    /// Turns a branch into a jump along this edge.
    Jump(usize),
    /// Uses this operand of an instruction in place of its result.
    Bypass(usize),
    /// Makes an instruction's results constants.
    Constant(u8),
    /// Makes them parameters, and passes the values that they had. So what follows computes the
    /// same, and no fold sees a new constant.
    Parameter,
    /// Returns a result at once, and nothing else.
    Return,
    /// Removes a parameter that is not used.
    DropParameter,
}

/// In the order to try them.
pub const EDITS: &[Edit] = {
    use Edit::*;
    &[
        Delete,
        Jump(0),
        Jump(1),
        Jump(2),
        Bypass(0),
        Parameter,
        Bypass(1),
        Constant(0),
        Bypass(2),
        Constant(1),
        Return,
        DropParameter,
    ]
};

/// The index of a function, of a block, and of an instruction or for `DropParameter` a parameter.
pub type Site = [usize; 3];

/// The function of the only call, if that is a run line. Its signature is free to change.
fn entry(listing: &Listing) -> Option<usize> {
    let [Call::Run { function, .. }] = &listing.calls[..] else { return None };
    listing.functions.iter().position(|func| func.name == *function)
}

fn arguments(listing: &mut Listing) -> &mut Vec<Scalar> {
    let [Call::Run { args, .. }] = &mut listing.calls[..] else { panic!("there is no entry") };
    args
}

fn resign(func: &mut Function, edit: impl FnOnce(&mut Vec<Param>, &mut Vec<Param>)) {
    let old = &func.signature;
    let (mut params, mut results) = (old.params().to_vec(), old.results().to_vec());
    edit(&mut params, &mut results);
    func.signature = Signature::from_params(params, results).with_call_conv(old.call_conv());
}

impl Edit {
    /// Where it can be made, in the order of the text.
    pub fn sites(self, listing: &Listing) -> Vec<Site> {
        let needs_entry = matches!(self, Self::Parameter | Self::Return | Self::DropParameter);
        let mut sites = Vec::new();
        for (index, func) in listing.functions.iter().enumerate() {
            if needs_entry && entry(listing) != Some(index) {
                continue;
            }
            let used: BTreeSet<_> = func.insts().flat_map(Inst::operands).collect();
            if self == Self::DropParameter {
                let is_free = func.insts().all(|inst| inst.name() != "load_param");
                let params = func.blocks[0].params.iter().enumerate();
                let unused = params.filter(|(_, param)| is_free && !used.contains(param));
                return unused.map(|(at, _)| [index, 0, at]).collect();
            }
            let fixed = fixed_values(func);
            for (nth, block) in func.blocks.iter().enumerate() {
                let suits = |&at: &usize| self.suits(func, block, at, &used, &fixed);
                sites.extend((0..block.insts.len()).filter(suits).map(|at| [index, nth, at]));
            }
        }
        sites
    }

    fn suits(
        self,
        func: &Function,
        block: &Block,
        at: usize,
        used: &BTreeSet<Value>,
        fixed: &BTreeSet<Value>,
    ) -> bool {
        let inst @ Inst { results, .. } = &block.insts[at];
        if at + 1 == block.insts.len() {
            return matches!(self, Self::Jump(nth) if inst.name() != "jump" && nth < inst.edges().len());
        } else if must_stay(func, inst) {
            return false;
        } else if self == Self::Delete {
            return !results.iter().any(|result| used.contains(result));
        } else if results.is_empty() || inst.is_constant() {
            return false;
        }
        let can_be_passed =
            |value| func.types[value].bits() <= 128 && !func.types[value].is_scalable();
        !results.iter().any(|result| fixed.contains(result))
            && match self {
                Self::Bypass(nth) => inst.operands().get(nth).is_some_and(|operand| {
                    !fixed.contains(operand) && func.types[operand] == func.types[&results[0]]
                }),
                Self::Parameter | Self::Return => results.iter().all(can_be_passed),
                _ => matches!(self, Self::Constant(_)),
            }
    }

    /// Leaves the sites before this one where they were. `known` gives the value of a result.
    pub fn apply(
        self,
        listing: &mut Listing,
        site @ [index, nth, at]: Site,
        known: &mut impl FnMut(Site, Value) -> Scalar,
    ) {
        let func = &mut listing.functions[index];
        if self == Self::DropParameter {
            func.blocks[0].params.remove(at);
            resign(func, |params, _| _ = params.remove(at));
            arguments(listing).remove(at);
            return;
        }
        let (inst, mut replacement) = (func.blocks[nth].insts[at].clone(), Vec::new());
        let mut passed = Vec::new();
        match self {
            Self::Jump(which) => {
                let mut edge = inst.edges().swap_remove(which);
                for (arg, param) in edge.args.iter_mut().zip(func.block(edge.to).params.clone()) {
                    if number(arg, "v").is_none() {
                        let value = func.new_value(func.types[&param]);
                        replacement.extend(constant(func, value, 0));
                        *arg = format!("v{value}");
                    }
                }
                replacement.push(Inst::new(&[], format!("jump {edge}")));
            }
            Self::Bypass(which) => {
                func.replace(inst.results[0], inst.operands()[which]);
                replacement.extend(inst.results[1..].iter().flat_map(|&it| constant(func, it, 0)));
            }
            Self::Constant(number) => {
                replacement.extend(inst.results.iter().flat_map(|&it| constant(func, it, number)));
            }
            Self::Parameter => {
                passed.extend(inst.results.iter().map(|&result| known(site, result)));
                func.blocks[0].params.extend(&inst.results);
                resign(func, |params, _| {
                    params.extend(passed.iter().map(|it| Param::new(it.ty())))
                });
            }
            Self::Return => return return_early(func, site, inst.results[0]),
            Self::Delete | Self::DropParameter => {}
        }
        func.blocks[nth].insts.splice(at..=at, replacement);
        if !passed.is_empty() {
            arguments(listing).extend(passed);
        }
    }
}

/// Instructions that define `value` as 0 or 1, in each lane.
fn constant(func: &mut Function, value: Value, number: u8) -> Vec<Inst> {
    let ty = func.types[&value];
    let (from, opcode) = match ty {
        _ if ty.is_vector() => (ty.lane(), "splat"),
        Type::I128 => (Type::I64, "uextend"),
        _ if ty.is_int() => return vec![Inst::new(&[value], format!("iconst.{ty} {number}"))],
        _ => return vec![Inst::new(&[value], format!("{ty}const {number}.0"))],
    };
    let part = func.new_value(from);
    [constant(func, part, number), vec![Inst::new(&[value], format!("{opcode}.{ty} v{part}"))]]
        .concat()
}

/// Any other way out of the function becomes a trap.
fn return_early(func: &mut Function, [_, nth, at]: Site, value: Value) {
    for inst in func.insts_mut().filter(|inst| inst.name().starts_with("return")) {
        *inst = Inst::new(&[], "trap user1");
    }
    func.blocks[nth].insts.splice(at + 1.., [Inst::new(&[], format!("return v{value}"))]);
    let ty = func.types[&value];
    resign(func, |_, results| *results = vec![ty.into()]);
}

/// What a result of the instruction at `site` is when the call first gets there, or else zero.
pub fn first_value(listing: &Listing, site: Site, value: Value) -> Scalar {
    let mut probe = listing.clone();
    let func = &mut probe.functions[site[0]];
    let zero = Scalar::from_bits(func.types[&value], 0);
    return_early(func, site, value);
    super::sweep::drop_unreachable_blocks(func);
    match probe.case().and_then(|case| case.endings()).as_deref() {
        Ok([Ending::Call(Outcome::Returned(results))]) => results[0],
        _ => zero,
    }
}
