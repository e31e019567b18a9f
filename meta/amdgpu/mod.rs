//! The instructions of gfx942, and what is generated from them.
//!
//! A row is an operation. Its short, long and DPP encodings follow from its format, and
//! `src/target/amdgpu/emit/encode.rs` picks one once the registers are known.
//!
//! Operands are written `results = sources`, each as `place.type`. With no place, an operand may be
//! whatever the format usually allows. The types are those of `Ty` in `src/target/amdgpu/table.rs`,
//! which also explains the flags.
//!
//! | Place | Allows |
//! |---|---|
//! | `s`, `v`, `a` | an SGPR, a VGPR, an AGPR; with `?`, also nothing |
//! | `d` | a VGPR or an AGPR |
//! | `c` | the same, or an inline constant for every word |
//! | `u` | an SGPR or an inline constant |
//! | `k` | only a literal |
//! | `vcc` | only VCC, which the assembly does not name |
//! | `off` | nothing |

pub mod intrinsics;
mod memory;
mod scalar;
mod vector;

use super::isle::Generated;
use super::{camel_case, join};

struct Row {
    name: String,
    format: &'static str,
    number: u32,
    operands: String,
    flags: String,
    passes: u8,
    commuted: Option<String>,
    compact: Option<String>,
}

#[derive(Default)]
pub struct Table {
    rows: Vec<Row>,
}

/// The rows that were just added.
struct Added<'a>(&'a mut [Row]);

pub fn table() -> Table {
    let mut t = Table::default();
    // `src/target/amdgpu/inst.rs` says what these do.
    t.rows("Pseudo", "", "copy:0 tuple:0 address:0");
    t.rows("Pseudo", "= s.b64", "trap_if:0").with("EFFECT | WRITES_SCC");
    scalar::rows(&mut t);
    vector::rows(&mut t);
    memory::rows(&mut t);
    t
}

/// Reads a list of `name:opcode`.
fn numbered(list: &str) -> impl Iterator<Item = (&str, u32)> {
    list.split_whitespace().map(|item| {
        let parsed = item.split_once(':').and_then(|(name, n)| Some((name, n.parse().ok()?)));
        parsed.unwrap_or_else(|| panic!("`{item}` is not a name and an opcode"))
    })
}

impl Table {
    fn rows(&mut self, format: &'static str, operands: &str, list: &str) -> Added<'_> {
        let start = self.rows.len();
        self.rows.extend(numbered(list).map(|(name, number)| Row {
            name: name.to_owned(),
            format,
            number,
            operands: operands.to_owned(),
            flags: "0".to_owned(),
            passes: 0,
            commuted: None,
            compact: None,
        }));
        Added(&mut self.rows[start..])
    }

    /// Rows with consecutive opcodes, each of which commutes to its mirror image.
    fn comparisons(
        &mut self,
        format: &'static str,
        operands: &str,
        (stem, ty): (&str, &str),
        first: u32,
        conditions: &[&str],
    ) -> Added<'_> {
        let list = join((first..).zip(conditions), " ", |(n, it)| format!("{stem}_{it}_{ty}:{n}"));
        let added = self.rows(format, operands, &list);
        for (row, condition) in added.0.iter_mut().zip(conditions) {
            let swaps = [("lt", "gt"), ("gt", "lt"), ("le", "ge"), ("ge", "le")];
            let swap = swaps.into_iter().find(|(from, _)| condition.ends_with(from));
            let mirror = swap.map_or(condition.to_string(), |(a, b)| condition.replace(a, b));
            row.commuted = Some(format!("{stem}_{mirror}_{ty}"));
        }
        added
    }

    /// Says that `short` does what `long` does in fewer bytes, for some operands.
    fn compact(&mut self, long: &str, short: &str) {
        let row = self.rows.iter_mut().find(|row| row.name == long);
        row.unwrap_or_else(|| panic!("there is no row {long}")).compact = Some(short.to_owned());
    }

    /// The enum `Op` and the array `ROWS`.
    pub fn rust(&self) -> String {
        let mut out =
            "/// A row's number.\n#[derive(Clone, Copy, Debug, PartialEq, Eq)]\n".to_owned();
        line!(out, "pub(crate) enum Op {{ {} }}", join(&self.rows, ", ", |r| camel_case(&r.name)));
        line!(out, "pub(crate) static ROWS: &[Row] = &[");
        for row in &self.rows {
            let Row { name, format, number, flags, passes, .. } = row;
            let (results, sources) = row.operands.split_once('=').unwrap_or_default();
            let [defs, args] = [(results, true), (sources, false)].map(|(list, is_result)| {
                let slots = list.split_whitespace().enumerate();
                join(slots, ", ", |(index, slot)| operand(format, slot, is_result, index))
            });
            let [commuted, compact] = [&row.commuted, &row.compact].map(|other| match other {
                Some(name) => format!("Some(Op::{})", camel_case(name)),
                None => "None".to_owned(),
            });
            let is_flat = ["Global", "Flat"].contains(format);
            let mnemonic = if is_flat { name.trim_end_matches("_rtn") } else { name };
            line!(
                out,
                "Row {{ op: Op::{}, name: {mnemonic:?}, format: Format::{format}, \
                 number: {number}, defs: &[{defs}], args: &[{args}], flags: {flags}, \
                 passes: {passes}, commuted: {commuted}, compact: {compact} }},",
                camel_case(name)
            );
        }
        out + "];\n"
    }

    /// `Op`, for rules.
    pub fn terms(&self) -> Generated {
        let variants = join(&self.rows, " ", |row| camel_case(&row.name));
        let isle = format!("(type Op extern (enum {variants}))\n");
        Generated { name: "(meta/amdgpu)", isle, rust: String::new() }
    }
}

impl Added<'_> {
    fn with(self, flags: &str) -> Self {
        self.0.iter_mut().for_each(|row| row.flags += &format!(" | {flags}"));
        self
    }

    /// The first two sources may change places.
    fn commutative(self) {
        self.0.iter_mut().for_each(|row| row.commuted = Some(row.name.clone()));
    }

    /// Each of two rows is the other with its first two sources swapped.
    fn mirrored(self) {
        self.0[0].commuted = Some(self.0[1].name.clone());
        self.0[1].commuted = Some(self.0[0].name.clone());
    }

    /// How long the matrix core takes, in steps of four cycles.
    fn passes(self, passes: u8) {
        self.0.iter_mut().for_each(|row| row.passes = passes);
    }
}

fn operand(format: &str, text: &str, is_result: bool, index: usize) -> String {
    let (place, ty) = text.split_once('.').unwrap_or(("", text));
    let has_short_form = ["Vop1", "Vop2", "Vopc"].contains(&format);
    let allows = match (place, is_result) {
        ("", true) if format.starts_with("So") || format == "Smem" => "SGPR",
        ("", true) if format.starts_with("Vop") => "VGPR",
        ("", true) | ("d", _) => "VGPR | AGPR",
        ("", false) if format.starts_with("So") => "SGPR | INLINE | LITERAL",
        ("", false) if has_short_form && index == 0 => "SGPR | VGPR | INLINE | LITERAL",
        ("", false) => "SGPR | VGPR | INLINE",
        ("s", _) => "SGPR",
        ("s?", _) => "SGPR | OFF",
        ("v", _) => "VGPR",
        ("v?", _) => "VGPR | OFF",
        ("a", _) => "AGPR",
        ("c", _) => "VGPR | AGPR | INLINE",
        ("u", _) => "SGPR | INLINE",
        ("k", _) => "LITERAL",
        ("vcc", _) => "SGPR | ONLY_VCC",
        ("off", _) => "OFF",
        _ => panic!("`{place}` is no place for an operand"),
    };
    format!("Operand {{ ty: Ty::{}, allows: {allows} }}", camel_case(ty))
}
