//! Derives how each intrinsic that is one instruction fills that row's fields.
//!
//! A field's *stem* is its name up to the first `_`. It takes the operand or literal that has the
//! stem as its name, or the results if it is written. The target's rules supply `slice`, `step`,
//! and the parts of an operand named `address`.

use super::gen_machine::parse;
use super::intrinsics::{Intrinsic, Kind, Selection};
use super::join;
use super::table::{Field, Role, Table};
use std::collections::BTreeMap;

fn stem(field: &Field) -> &str {
    field.name.split('_').next().unwrap_or(field.name)
}

fn value_named(intrinsic: &Intrinsic, name: &str) -> Option<usize> {
    intrinsic.values().position(|operand| operand.0 == name)
}

/// The library's `Source` for a field.
fn source(intrinsic: &Intrinsic, selection: &Selection, field: &Field) -> Option<String> {
    let (stem, has_address) = (stem(field), value_named(intrinsic, "address").is_some());
    Some(match (&field.role, stem, field.stride) {
        (_, "slice", _) => "Slice".to_owned(),
        (_, "step", _) => "Step".to_owned(),
        (_, "sn", _) if has_address => "Base".to_owned(),
        (_, "vectors" | "lanes", _) if has_address => "Displacement".to_owned(),
        (Role::Measured(_), ..) => format!("Number({})", selection.size),
        (Role::Choice(_, variants), ..) => {
            let is_picked = |text| selection.picks.split(' ').any(|pick| pick == text);
            format!("Number({})", variants.iter().find(|variant| is_picked(variant.2))?.1)
        }
        (Role::Number, ..) => {
            let mut literals = intrinsic.literals().enumerate();
            let (nth, (_, kind)) = literals.find(|(_, operand)| operand.0 == stem)?;
            let Kind::Literal { least, step, .. } = kind else { return None };
            format!("Literal {{ nth: {nth}, least: {least}, step: {step} }}")
        }
        (role, _, Some(stride)) => {
            let count = intrinsic.values().filter(|operand| operand.0 == stem).count();
            let (first, defines) = (value_named(intrinsic, stem).unwrap_or(0), role.is_written());
            format!(
                "Tuple {{ first: {first}, count: {count}, defines: {defines}, stride: {stride} }}"
            )
        }
        (Role::Use, ..) => format!("Value({})", value_named(intrinsic, stem)?),
        _ => "Result".to_owned(),
    })
}

/// The row's number, a source for each of its arguments, and the bits that its step may have.
fn form(table: &Table, intrinsic: &Intrinsic, selection: &Selection, name: &str) -> String {
    let op = table.rows.iter().position(|row| row.name == name);
    let op = op.unwrap_or_else(|| panic!("{} names no row {name}", intrinsic.name));
    let fields = parse(table, &table.rows[op]).0;
    let reused = fields.iter().find(|field| field.role == Role::Reuse && field.stride.is_none());
    let old_value = reused.map(|&field| Field { role: Role::Use, ..field.clone() });
    let sources = join(fields.iter().copied().chain(&old_value), ", ", |field| {
        let source = source(intrinsic, selection, field);
        let source = source.unwrap_or_else(|| panic!("{} lacks {}", intrinsic.name, field.name));
        format!("Source::{source}")
    });
    let steps = fields.iter().filter(|field| stem(field) == "step").flat_map(|field| &field.runs);
    let steps = steps.fold(0, |bits, run| bits | ((1 << run.1) - 1) << run.0);
    format!("Form {{ op: {op}, sources: &[{sources}], steps: {steps} }}")
}

/// The recipes of a target's intrinsics, the first of which has the number `first` among all.
pub fn recipes(table: &Table, first: usize) -> String {
    let (mut out, mut recipes, mut distinct) = (String::new(), String::new(), BTreeMap::new());
    for intrinsic in &table.intrinsics {
        let Some(selection) = &intrinsic.selection else {
            recipes += "None, ";
            continue;
        };
        let recipe = format!(
            "Recipe {{ forms: &[{}], slice: {:?}, address: {:?}, size: {} }}",
            join(&selection.rows, ", ", |row| form(table, intrinsic, selection, row)),
            value_named(intrinsic, "slice"),
            value_named(intrinsic, "address"),
            selection.size,
        );
        let count = distinct.len();
        recipes += &format!("Some(&RECIPE_{}), ", distinct.entry(recipe).or_insert(count));
    }
    line!(out, "use crate::machine::recipes::{{Form, Recipe, Source}};");
    for (recipe, number) in distinct {
        line!(out, "static RECIPE_{number}: Recipe = {recipe};");
    }
    line!(out, "pub(crate) const FIRST_INTRINSIC: usize = {first};");
    let count = table.intrinsics.len();
    out + &format!("pub(crate) static RECIPES: [Option<&Recipe>; {count}] = [{recipes}];\n")
}
