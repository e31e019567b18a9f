//! Generates a target's rows, instruction constructors and ISLE terms from its table.

use super::isle::Generated;
use super::join;
use super::table::{Field, Role, Row, Table};
use std::collections::BTreeMap;

/// A row's fields in argument order, and its assembly as the library's `Piece`s.
fn parse<'a>(table: &'a Table, row: &Row) -> (Vec<&'a Field>, Vec<String>) {
    let (mut fields, mut pieces) = (Vec::<&Field>::new(), Vec::new());
    for (nth, part) in row.syntax.split(['{', '}']).enumerate().filter(|part| !part.1.is_empty()) {
        if nth % 2 == 0 {
            pieces.push(format!("Piece::Text({part:?})"));
            continue;
        }
        let view = table.views.iter().find(|view| view.0 == part);
        let name = view.map_or(part, |view| view.1);
        let field = table.fields.iter().find(|field| field.name == name);
        let field = field.unwrap_or_else(|| panic!("row {} names no field {name}", row.name));
        let index = fields.iter().position(|known| known.name == name).unwrap_or_else(|| {
            fields.push(field);
            fields.len() - 1
        });
        pieces.push(format!("Piece::Arg({index}, {})", view.map_or(&field.show, |view| &view.2)));
    }
    (fields, pieces)
}

/// The enums that the table's choices name, and their variants.
fn enums(table: &Table) -> BTreeMap<&str, BTreeMap<&str, i32>> {
    let mut enums = BTreeMap::<_, BTreeMap<_, _>>::new();
    for field in &table.fields {
        if let Role::Choice(name, variants) = &field.role {
            enums.entry(*name).or_default().extend(variants.iter().map(|v| (v.0, v.1)));
        }
    }
    enums
}

/// The numbers, constructors and enums of the rows that `table` has beyond those of `inherited`.
pub fn constructors(table: &Table, inherited: Option<&Table>) -> String {
    let mut out = String::new();
    let known = inherited.map(enums).unwrap_or_default();
    for (name, variants) in enums(table).into_iter().filter(|(name, _)| !known.contains_key(name)) {
        let variants = join(variants, ", ", |(name, value)| format!("{name} = {value}"));
        line!(
            out,
            "#[derive(Clone, Copy, Debug, PartialEq, Eq)] pub(crate) enum {name} {{ {variants} }}"
        );
        line!(
            out,
            "impl From<{name}> for i32 {{ #[inline] fn from(x: {name}) -> i32 {{ x as i32 }} }}"
        );
    }
    for (op, row) in
        table.rows.iter().enumerate().skip(inherited.map_or(0, |table| table.rows.len()))
    {
        let fields = parse(table, row).0;
        let (name, constant) = (&row.name, row.name.to_uppercase());
        line!(out, "pub(crate) const {constant}: u16 = {op};");
        line!(
            out,
            "#[inline] pub(crate) fn {name}({}) -> Inst {{ Inst::new({constant}, [{}]) }}",
            join(&fields, ", ", |field| format!("{}: impl Into<i32>", field.name)),
            join(&fields, ", ", |field| format!("{}.into()", field.name)),
        );
    }
    out
}

fn field_data(field: &Field) -> String {
    let choices = match &field.role {
        Role::Choice(_, variants) => variants.iter().fold(0u64, |bits, v| bits | 1 << v.1),
        _ => u64::MAX,
    };
    format!(
        "Field {{ least: {}, most: {}, excluded: {}, low_bits: {}, choices: {choices}, runs: &{:?} }}",
        field.range.0,
        field.range.1,
        field.excluded.unwrap_or(i32::MIN),
        (1 << field.runs.iter().map(|run| run.0).min().unwrap_or(0)) - 1,
        field.runs,
    )
}

/// The short forms of `row`, as the library's `ShortForm`s.
fn short_forms(table: &Table, row: &Row) -> String {
    let forms = table.rows.iter().enumerate().filter_map(|(op, short)| {
        let (_, arguments) = short.short_for.filter(|(long, _)| *long == row.name)?;
        let fields = parse(table, short).0;
        let arguments = join(arguments.split_whitespace(), ", ", |text| {
            match fields.iter().position(|field| field.name == text) {
                Some(index) => format!("Source::Arg({index})"),
                None => format!("Source::Fixed({text})"),
            }
        });
        Some(format!("ShortForm {{ op: {op}, long_args: &[{arguments}] }}"))
    });
    join(forms, ", ", |form| form)
}

/// The table as the library reads it, and an encoder with each row's fields built in.
pub fn rows(table: &Table) -> String {
    let mut out = "pub(crate) const ROWS: &[Row] = &[\n".to_owned();
    for row in &table.rows {
        let (fields, pieces) = parse(table, row);
        let mask = |test: &dyn Fn(&Field) -> bool| {
            fields
                .iter()
                .enumerate()
                .fold(0, |bits, (index, field)| bits | u8::from(test(field)) << index)
        };
        let runs = fields.iter().flat_map(|field| &field.runs);
        let variable = runs.fold(0u32, |bits, run| bits | ((1 << run.1) - 1) << run.2);
        let bits = row.bits.unwrap_or(0);
        assert!(
            row.bits.is_none() || bits & variable == 0,
            "{}: a field overlaps fixed bits",
            row.name
        );
        line!(
            out,
            "Row {{ name: {:?}, bytes: {}, bits: {bits:#x}, fixed: {:#x}, fields: &[{}], syntax: &[{}], \
             short_forms: &[{}], registers: {}, defs: {}, early: {}, floats: {}, label: {:?}, sets_flags: {} }},",
            row.name,
            row.bits.map_or(0, |_| if row.short_for.is_some() { 2 } else { 4 }),
            !variable,
            join(&fields, ", ", |field| field_data(field)),
            pieces.join(", "),
            short_forms(table, row),
            mask(&|field| matches!(field.role, Role::Def | Role::EarlyDef | Role::Use)),
            mask(&|field| matches!(field.role, Role::Def | Role::EarlyDef)),
            mask(&|field| field.role == Role::EarlyDef),
            mask(&|field| field.float),
            fields.iter().position(|field| field.role == Role::Label),
            row.sets_flags,
        );
    }
    line!(
        out,
        "];\npub(crate) fn encode(inst: &Inst, short: bool) -> Option<(u32, u8)> {{ match inst.op {{"
    );
    for (op, _) in table.rows.iter().enumerate().filter(|(_, row)| row.bits.is_some()) {
        line!(out, "{op} => ROWS[{op}].encode_shortest(ROWS, &inst.args, short),");
    }
    out + "_ => None } }\n"
}

/// An ISLE constructor for each row. It makes the register that the row defines, and returns it.
pub fn terms(table: &Table) -> Generated {
    let (mut isle, mut rust) = (String::new(), String::new());
    for (name, variants) in enums(table) {
        line!(isle, "(type {name} extern (enum {}))", join(variants.keys(), " ", |v| (*v).into()));
    }
    let shared = Table::new("", "").rows.len();
    for (op, row) in table.rows.iter().enumerate() {
        let (mut types, mut inputs, mut args, mut def) = (vec![], vec![], vec![], false);
        for Field { name, role, .. } in parse(table, row).0 {
            let (ty, arg) = match role {
                Role::Def | Role::EarlyDef => ("", "def.0".to_owned()),
                Role::Label => ("", "0".to_owned()),
                Role::Use => ("Reg", format!("{name}.0")),
                Role::Number => ("i64", format!("self.immediate({name})")),
                Role::Size(bits) => ("Type", format!("i32::from({name}.bits() == {bits})")),
                Role::Choice(ty, _) => (*ty, format!("*{name} as i32")),
            };
            def |= matches!(role, Role::Def | Role::EarlyDef);
            args.push(arg);
            if !ty.is_empty() {
                types.push(ty);
                let by_reference = if matches!(role, Role::Choice(..)) { "&" } else { "" };
                inputs.push(format!("{name}: {by_reference}{ty}"));
            }
        }
        let term = format!("{}_{}", if op < shared { "emit" } else { table.prefix }, row.name);
        line!(isle, "(decl {term} ({}) Reg) (extern constructor {term} {term})", types.join(" "));
        line!(
            rust,
            "#[inline] fn {term}(&mut self, {}) -> Reg {{ let def = {}; let inst = Inst::new({op}, [{}]); self.push(inst); def }}",
            inputs.join(", "),
            if def { "self.temporary()" } else { "Reg::NONE" },
            args.join(", "),
        );
    }
    Generated { name: "(instruction terms)", isle, rust }
}
