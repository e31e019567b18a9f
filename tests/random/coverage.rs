//! The generators must reach every opcode at every type, fire every fold, and leave nothing open.

use crate::case::{Case, MOST_STEPS};
use crate::families::{FAMILIES, Family, Platform, SETTINGS};
use crate::table::{OPCODES, Opcode};
use eyot::ir::Type;
use eyot::{Context, Fold, Options, Target};
use fastrand::Rng;
use libtest_mimic::Failed;
use std::collections::BTreeSet;

/// It does nothing that the interpreter could be held against.
const NEVER_GENERATED: &str = "debugtrap";

/// How many programs of a family to look through.
const PATIENCE: u64 = 20_000;

/// An opcode, its controlling type or that of its lanes as the table spells them, and whether a
/// scalar opcode is working on lanes.
type Form = (&'static str, &'static str, bool);

const TYPES: [(Type, &str); 9] = [
    (Type::I8, "I8"),
    (Type::I16, "I16"),
    (Type::I32, "I32"),
    (Type::I64, "I64"),
    (Type::I128, "I128"),
    (Type::F16, "F16"),
    (Type::F32, "F32"),
    (Type::F64, "F64"),
    (Type::F128, "F128"),
];

/// The family's programs for its first target, with every setting on.
fn programs(family: &Family) -> impl Iterator<Item = eyot::Result<Case>> {
    let platform = Platform::new(family.targets[0], SETTINGS);
    (0..).map(move |seed| (family.generate)("p", platform, &mut Rng::with_seed(seed)))
}

fn forms(op: &Opcode) -> Vec<Form> {
    let types = || op.types.split(' ');
    let mut forms: Vec<_> = types().map(|ty| (op.name, ty, false)).collect();
    if op.shape.starts_with("Lanes") {
        forms.extend(types().map(|ty| (op.name, ty, true)));
    }
    // An extension takes a mask, but never gives one.
    if op.shape == "LanesOrMask" && !op.name.ends_with("extend") {
        forms.push((op.name, "MASK", true));
    }
    forms
}

fn form_of(op: &Opcode, ty: Type) -> Form {
    let spelt = match TYPES.iter().find(|row| row.0 == ty.lane()) {
        _ if op.types.is_empty() => "",
        Some(row) if !ty.is_mask() => row.1,
        _ => "MASK",
    };
    (op.name, spelt, ty.is_vector() && op.shape.starts_with("Lanes"))
}

pub fn every_opcode_at_every_type() -> Result<(), Failed> {
    let expected = OPCODES.values().filter(|op| op.name != NEVER_GENERATED);
    let mut missing: BTreeSet<_> = expected.flat_map(forms).collect();
    let is_of_vectors = |form: &Form| form.2 || OPCODES[form.0].shape == "Vector";
    let mut sources: Vec<_> =
        FAMILIES.iter().map(|family| (family.name, programs(family))).collect();
    for round in 0..PATIENCE {
        for (name, programs) in &mut sources {
            // After a few of each, only a family that makes what is missing is worth the time.
            let is_needed = match *name {
                "scalar" | "scalar_kernels" => !missing.iter().all(is_of_vectors),
                "vectors" => missing.iter().any(is_of_vectors),
                _ => round < 3,
            };
            for case in programs.take(is_needed.into()) {
                for (name, ty) in case?.module.functions().flat_map(eyot::internals::instructions) {
                    if let Some(op) = OPCODES.get(name) {
                        missing.remove(&form_of(op, ty));
                    }
                }
            }
        }
    }
    if missing.is_empty() { Ok(()) } else { Err(format!("never generated: {missing:?}").into()) }
}

pub fn every_fold() -> Result<(), Failed> {
    let mut idle = Fold::ALL.to_vec();
    for family in FAMILIES {
        let mut words = family.targets[0].split(' ').filter(|word| !word.contains("len="));
        let baseline = Target::new(words.next().unwrap_or_default())?;
        let mut options = Options::default();
        options.pinned_register = !Platform::new(family.targets[0], SETTINGS).is_gpu;
        let mut context = Context::new(words.try_fold(baseline, Target::with_clif_flag)?, options);
        for case in programs(family).take(family.in_test / 4) {
            context.compile_module(&case?.module)?;
        }
        idle.retain(|&fold| context.stats().fold_count(fold) == 0);
    }
    if idle.is_empty() { Ok(()) } else { Err(format!("never fired: {idle:?}").into()) }
}

pub fn every_program_is_well_defined() -> Result<(), Failed> {
    for case in FAMILIES.iter().flat_map(|family| programs(family).take(family.in_test / 4)) {
        let case = case?;
        if !case.is_well_defined(MOST_STEPS) {
            return Err(format!("the results depend on what is left open:\n{}", case.module).into());
        }
    }
    Ok(())
}
