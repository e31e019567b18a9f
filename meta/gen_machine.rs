//! Generates a target's rows, instruction constructors and ISLE terms from its table.

use super::isle::Generated;
use super::table::{Field, Role, Row, Table};
use super::{camel_case, join};
use std::collections::BTreeMap;

/// A row's fields in argument order, and its assembly as the library's `Piece`s.
pub fn parse<'a>(table: &'a Table, row: &Row) -> (Vec<&'a Field>, Vec<String>) {
    parse_syntax(table, &row.name, &row.syntax)
}

fn parse_syntax<'a>(table: &'a Table, row: &str, syntax: &str) -> (Vec<&'a Field>, Vec<String>) {
    let (mut fields, mut pieces) = (Vec::<&Field>::new(), Vec::new());
    for (nth, part) in syntax.split(['{', '}']).enumerate().filter(|part| !part.1.is_empty()) {
        if nth % 2 == 0 {
            pieces.push(format!("Piece::Text({:?})", part.replace('<', "{ ").replace('>', " }")));
            continue;
        }
        let view = table.views.iter().find(|view| view.0 == part);
        let name = view.map_or(part, |view| view.1);
        let field = table.fields.iter().find(|field| field.name == name);
        let field = field.unwrap_or_else(|| panic!("row {row} names no field {name}"));
        let index = fields.iter().position(|known| known.name == name).unwrap_or_else(|| {
            fields.push(field);
            fields.len() - 1
        });
        pieces.push(format!("Piece::Arg({index}, {})", view.map_or(&field.show, |view| &view.2)));
    }
    (fields, pieces)
}

/// For a row with a `Reuse` field: which argument that is, and before which argument a rule gives
/// its old value. In an instruction the old value follows all the others.
fn reused(table: &Table, row: &Row) -> Option<(usize, usize)> {
    let fields = parse(table, row).0;
    let index = fields.iter().position(|field| field.role == Role::Reuse)?;
    let second = row.syntax.match_indices(&format!("{{{}}}", fields[index].name)).nth(1);
    let before = |(at, _)| parse_syntax(table, &row.name, &row.syntax[..at]).0.len();
    Some((index, second.map_or(fields.len(), before)))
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

/// An enum that an instruction's argument can hold.
pub fn choice(name: &str, variants: String) -> String {
    format!(
        "#[derive(Clone, Copy, Debug, PartialEq, Eq)] pub(crate) enum {name} {{ {variants} }}\n\
         impl From<{name}> for i32 {{ #[inline] fn from(x: {name}) -> i32 {{ x as i32 }} }}\n"
    )
}

/// The numbers, constructors and enums of the rows that `table` has beyond those of `inherited`.
pub fn constructors(table: &Table, inherited: Option<&Table>) -> String {
    let mut out = String::new();
    let known = inherited.map(enums).unwrap_or_default();
    for (name, variants) in enums(table).into_iter().filter(|(name, _)| !known.contains_key(name)) {
        out += &choice(name, join(variants, ", ", |(name, value)| format!("{name} = {value}")));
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
    let covered = field.runs.iter().fold(0u64, |bits, run| bits | ((1 << run.1) - 1) << run.0);
    format!(
        "Field {{ least: {}, most: {}, excluded: {}, low_bits: {}, choices: {choices}, runs: &{:?} }}",
        field.range.0,
        field.range.1,
        field.excluded.unwrap_or(i32::MIN),
        !covered & ((1 << (covered | 1).ilog2()) - 1),
        field.runs,
    )
}

/// A function that checks a row's arguments against its fields, and places their bits.
fn encoder(row: &Row, fields: &[&Field]) -> String {
    let Some(bits) = row.bits else { return "|_| None".to_owned() };
    let (mut fits, mut word) = ("true".to_owned(), format!("{bits:#x}"));
    for (index, field) in fields.iter().enumerate() {
        fits += &format!(" && {}.accepts(args[{index}])", field_data(field));
        for (low, length, place) in &field.runs {
            word += &format!(
                " | (args[{index}] as u32 >> {low} & {:#x}) << {place}",
                (1u32 << length) - 1
            );
        }
    }
    format!("|args| ({fits}).then_some({word})")
}

/// A function that tries each short form of `row`, and gives the bits of the first that fits.
fn shortener(table: &Table, row: &Row) -> String {
    let mut body = String::new();
    for (op, short) in table.rows.iter().enumerate() {
        let Some((_, long_args)) = short.short_for.filter(|(long, _)| *long == row.name) else {
            continue;
        };
        let long_args: Vec<_> = long_args.split_whitespace().collect();
        let source = |name: &str| {
            let first = long_args
                .iter()
                .position(|&arg| arg == name)
                .expect("a field that the long form gives");
            format!("args[{first}]")
        };
        let matches = join(long_args.iter().enumerate(), "", |(index, arg)| {
            format!(
                "args[{index}] == {} && ",
                if arg.parse::<i32>().is_ok() { (*arg).to_owned() } else { source(arg) }
            )
        });
        let short_args = join(parse(table, short).0, ", ", |field| source(field.name));
        line!(
            body,
            "if {matches}let Some(word) = ENCODE_{op}(&Inst::new({op}, [{short_args}]).args) {{ return Some(word); }}"
        );
    }
    if body.is_empty() { "None".to_owned() } else { format!("Some(|args| {{ {body} None }})") }
}

/// For a short row, a function that gives the long instruction that it stands for.
fn lengthener(row: &Row, fields: &[&Field]) -> String {
    let Some((long, long_args)) = row.short_for else { return "None".to_owned() };
    let long_args = join(long_args.split_whitespace(), ", ", |arg| {
        fields
            .iter()
            .position(|field| field.name == arg)
            .map_or(arg.to_owned(), |index| format!("args[{index}]"))
    });
    format!("Some(|args| Inst::new({}, [{long_args}]))", long.to_uppercase())
}

/// The table as the library reads it.
pub fn rows(table: &Table) -> String {
    let mut names: Vec<_> = table.fields.iter().map(|field| field.name).collect();
    names.extend(table.views.iter().map(|view| view.0));
    names.sort_unstable();
    let twice: Vec<_> = names.windows(2).filter(|pair| pair[0] == pair[1]).collect();
    assert!(twice.is_empty(), "two fields or views have one name: {twice:?}");
    let (mut out, mut rows) = (String::new(), String::new());
    for (op, row) in table.rows.iter().enumerate() {
        let (fields, pieces) = parse(table, row);
        let reuse = reused(table, row).map(|(index, _)| fields[index]);
        let old_value = reuse.map(|field| Field { role: Role::Use, ..field.clone() });
        let args: Vec<_> = fields.iter().copied().chain(&old_value).collect();
        let constraint = |(index, field): (usize, &&Field)| {
            let reuse = (field.role == Role::Reuse).then(|| "Constraint::Reuse".to_owned());
            Some(format!("({index}, {})", reuse.or(field.constraint.clone())?))
        };
        let constraints: Vec<_> = args.iter().enumerate().filter_map(constraint).collect();
        let mask = |test: &dyn Fn(&Field) -> bool| {
            args.iter()
                .enumerate()
                .fold(0, |bits, (index, field)| bits | u8::from(test(field)) << index)
        };
        let runs = fields.iter().flat_map(|field| &field.runs);
        let variable = runs.fold(0u32, |bits, run| bits | ((1 << run.1) - 1) << run.2);
        let bits = row.bits.unwrap_or(0);
        assert!(bits & variable == 0, "{}: a field overlaps fixed bits", row.name);
        line!(out, "const ENCODE_{op}: Encoder = {};", encoder(row, &fields));
        line!(
            rows,
            "Row {{ name: {:?}, bytes: {}, bits: {bits:#x}, fixed: {:#x}, fields: &[{}], syntax: &[{}], \
             encode: ENCODE_{op}, shorten: {}, registers: {}, defs: {}, early: {}, floats: {}, vectors: {}, label: {:?}, \
             constraints: &[{}], sets_flags: {}, constant: {}, #[cfg(feature = \"internals\")] lengthen: {} }},",
            row.name,
            row.bits.map_or(0, |_| if row.short_for.is_some() { 2 } else { 4 }),
            !variable,
            join(&fields, ", ", |field| field_data(field)),
            pieces.join(", "),
            shortener(table, row),
            mask(&|field| field.role.is_written() || field.role == Role::Use),
            mask(&|field| field.role.is_written()),
            mask(&|field| field.role == Role::EarlyDef),
            mask(&|field| field.class == 1),
            mask(&|field| field.class == 2),
            fields.iter().position(|field| field.role == Role::Label),
            constraints.join(", "),
            row.sets_flags,
            row.constant,
            lengthener(row, &fields),
        );
    }
    rows += &join(&table.appended.rows, "", |row| format!("{row},\n"));
    let count = table.rows.len() + table.appended.rows.len();
    out + &table.appended.rust + &format!("pub(crate) static ROWS: [Row; {count}] = [\n{rows}];\n")
}

/// An ISLE term for each feature, and one for each row. That makes the registers that the row defines, numbered
/// consecutively, and returns the first.
pub fn terms(table: &Table) -> Generated {
    let (mut isle, mut rust) = (table.appended.isle.clone(), table.appended.terms.clone());
    for (name, variants) in enums(table) {
        line!(isle, "(type {name} extern (enum {}))", join(variants.keys(), " ", |v| (*v).into()));
    }
    for name in table.features {
        let (term, feature) = (format!("has_{name}"), camel_case(name));
        line!(isle, "(decl pure {term} () bool) (extern constructor {term} {term})");
        line!(rust, "fn {term}(&mut self) -> bool {{ self.target.has(Feature::{feature}) }}");
    }
    let shared = Table::shared().rows.len();
    for (op, row) in table.rows.iter().enumerate() {
        let (mut types, mut inputs, mut args, mut def) = (vec![], vec![], vec![], false);
        let reused = reused(table, row);
        let mut old_value_at = 0;
        for (index, Field { name, role, .. }) in parse(table, row).0.into_iter().enumerate() {
            let (ty, arg) = match role {
                _ if role.is_written() && def => ("", "self.temporary().0".to_owned()),
                Role::Def | Role::EarlyDef | Role::Reuse => ("", "def.0".to_owned()),
                Role::Label => ("", "0".to_owned()),
                Role::Use => ("Reg", format!("{name}.0")),
                Role::Number => ("i64", format!("self.immediate({name})")),
                Role::Size(bits) => ("Type", format!("i32::from({name}.bits() == {bits})")),
                Role::Measured(measure) => ("Type", format!("{measure}({name})")),
                Role::Choice(ty, _) => (*ty, format!("*{name} as i32")),
            };
            def |= role.is_written();
            args.push(arg);
            if !ty.is_empty() {
                types.push(ty);
                let by_reference = if matches!(role, Role::Choice(..)) { "&" } else { "" };
                inputs.push(format!("{name}: {by_reference}{ty}"));
            }
            if reused.is_some_and(|(_, before)| index < before) {
                old_value_at = inputs.len();
            }
        }
        if reused.is_some() {
            types.insert(old_value_at, "Reg");
            inputs.insert(old_value_at, "old: Reg".to_owned());
            args.push("old.0".to_owned());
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
