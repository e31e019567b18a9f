//! The intrinsics of the Scalable Matrix Extension and of SVE, with their instructions.
//!
//! One line gives an intrinsic for each of several kinds of lane, and the row that does it.
//! `meta/intrinsics.rs` explains forms, and `meta/gen_recipes.rs` how operands find their fields.
//!
//! | In a name | In a form | Stands for |
//! |---|---|---|
//! | `$T`, `$i32` | `T`, `Vi32` | a vector of the line's lanes; of those named |
//! | `$P` | `P` | a mask with as many lanes |
//! | `$c` | `C`, `E` | the lanes' bits; a counter or any predicate register; one lane |
//!
//! A row's assembly has two abbreviations more. `{index@15,11,10}` is a number in those bits,
//! highest first, with `_` for a low bit that is always zero. `(fn_4.b)` is a list of registers.

mod arrays;
mod predicates;
mod tiles;
mod tuples;
mod vectors;

use super::{LETTERS, UNITS, number, scaled, texts};
use crate::meta::intrinsics::{Intrinsic, Selection};
use crate::meta::opcodes::Effect;
use crate::meta::table::{Field, Role, Table, custom, field, names};

const INTS: &str = "i8 i16 i32 i64";
const FLOATS: &str = "f16 f32 f64";
const ALL: &str = "i8 i16 i32 i64 f16 bf16 f32 f64";
/// For an intrinsic that has one type.
const ONCE: &str = "i8";

pub fn add(t: &mut Table) {
    planned_fields(t);
    t.fields.extend([
        field("lane_letter", Role::Measured("lane_size")).at(22, 2).shown(names(&LETTERS)),
        field("size_13", Role::Measured("lane_size")).at(13, 2).shown(names(&LETTERS)),
    ]);
    arrays::add(t);
    tiles::add(t);
    tuples::add(t);
    predicates::add(t);
    vectors::add(t);
}

/// The registers that regalloc2 has no constraint for, and `src/machine/tuples` therefore chooses.
fn planned_fields(t: &mut Table) {
    let places = [("fd", Role::Def, 0), ("ft", Role::Use, 0), ("fu", Role::Reuse, 0)];
    for (stem, role, at) in places.into_iter().chain([("fn", Role::Use, 5), ("fm", Role::Use, 16)])
    {
        let mut list = |kind: &str, runs: &[(u32, u32, u32)], stride: u8| {
            let name: &str = format!("{stem}_{kind}").leak();
            t.fields.push(field(name, role.clone()).scattered(runs).float().planned(stride));
            for by in [1, 3, 4, 8, 12] {
                let view = format!("{name}+{by}").leak();
                t.views.push((view, name, custom(&format!("later_register::<{by}>"))));
            }
        };
        list("2", &[(1, 4, at + 1)], 1);
        list("4", &[(2, 3, at + 2)], 1);
        list("any2", &[(0, 5, at)], 1);
        list("any4", &[(0, 5, at)], 1);
        list("strided2", &[(0, 3, at), (4, 1, at + 4)], 8);
        list("strided4", &[(0, 2, at), (4, 1, at + 4)], 4);
    }
    let counter = |name, role, at| field(name, role).at(at, 3).within(8, 15).vector().planned(1);
    let slice =
        |name, at, first| field(name, Role::Use).at(at, 2).within(first, first + 3).planned(1);
    t.fields.extend([
        field("fm_low", Role::Use).at(16, 4).float().planned(1),
        counter("pd_counter", Role::Def, 0),
        counter("pn_counter", Role::Use, 5),
        counter("pg_counter", Role::Use, 10),
        slice("slice_group", 13, 8),
        slice("slice_tile", 13, 12),
        slice("slice_lane", 16, 12),
    ]);
}

/// What the lines of one section have in common.
struct Section<'a> {
    t: &'a mut Table,
    effect: Effect,
    needs: &'a str,
}

impl<'a> Section<'a> {
    fn new(t: &'a mut Table, effect: Effect, needs: &'a str) -> Self {
        Self { t, effect, needs }
    }

    /// Adds intrinsics that are one new instruction.
    fn line(&mut self, name: &str, lanes: &str, form: &str, bits: u32, syntax: &str) {
        let row = self.row(name, lanes, bits, syntax);
        self.using(name, lanes, form, &[&row], "");
    }

    /// Adds a row that is named after an intrinsic, and gives its name.
    fn row(&mut self, name: &str, lanes: &str, bits: u32, syntax: &str) -> String {
        let syntax = self.with_numbers(&with_lists(syntax));
        let name = spelt(name, lanes.split(' ').next().unwrap_or(lanes));
        self.t.row(&name, bits, &syntax).name.clone()
    }

    /// Adds intrinsics that are any of `rows`, or that rules lower if there is none. A row's
    /// choices are those whose text is among `picks`.
    fn using(&mut self, name: &str, lanes: &str, form: &str, rows: &[&str], picks: &str) {
        for lane in lanes.split(' ') {
            let family = name.split(".$").next().unwrap_or(name);
            let form = typed(form, lane);
            let mut intrinsic = Intrinsic::new(
                format!("aarch64.{}", spelt(name, lane)),
                format!("aarch64.{family}"),
                &form,
                self.effect,
                self.needs,
            );
            intrinsic.selection = (!rows.is_empty()).then(|| Selection {
                rows: rows.iter().map(|&row| row.to_owned()).collect(),
                size: size_of(lane),
                picks: picks.to_owned(),
            });
            self.t.intrinsics.push(intrinsic);
        }
    }

    /// Makes a field for each `{stem@places}`. A step of several slices prints as their range.
    fn with_numbers(&mut self, syntax: &str) -> String {
        let mut parts: Vec<_> = syntax.split(['{', '}']).map(str::to_owned).collect();
        for part in parts.iter_mut().skip(1).step_by(2) {
            if let Some((stem, places)) = part.split_once('@') {
                let name = format!("{stem}_{}", places.replace('_', "x").replace(',', "_"));
                if !self.t.fields.iter().any(|field| field.name == name) {
                    self.t.fields.push(placed(name.clone().leak(), places));
                }
                *part = name;
            }
            *part = format!("{{{part}}}");
        }
        parts.concat()
    }
}

fn placed(name: &'static str, places: &str) -> Field {
    let bits = places.rsplit(',').zip(0..);
    let runs: Vec<_> =
        bits.filter_map(|(place, bit)| Some((bit, 1, place.parse().ok()?))).collect();
    let field = number(name, 0, 0).scattered(&runs);
    match 1 << places.matches('_').count() {
        1 => field,
        slices => field.shown(texts(16, |first| format!("{first}:{}", first + slices - 1))),
    }
}

/// The places of a number in `count` bits from bit `lowest`, which is a multiple of `unit`.
fn places(lowest: u32, count: u32, unit: u32) -> String {
    let bits = (lowest..lowest + count).rev().map(|place| place.to_string());
    bits.chain((0..unit.ilog2()).map(|_| "_".to_owned())).collect::<Vec<_>>().join(",")
}

/// Writes out each `(field.letter)`.
fn with_lists(syntax: &str) -> String {
    let list = |text: &str| {
        let (name, letter) = text.split_once('.').expect("a list is `field.letter`");
        let (later, between): (&[u8], _) = match name.rsplit('_').next() {
            Some("strided2") => (&[8], ", "),
            Some("strided4") => (&[4, 8, 12], ", "),
            Some("2" | "any2") => (&[1], ", "),
            _ => (&[3], " - "),
        };
        let later = later.iter().map(|by| format!("{between}z{{{name}+{by}}}.{letter}"));
        format!("<z{{{name}}}.{letter}{}>", later.collect::<String>())
    };
    let parts = syntax.split(['(', ')']).enumerate();
    parts.map(|(nth, part)| if nth % 2 == 0 { part.to_owned() } else { list(part) }).collect()
}

fn bits_of(lane: &str) -> u32 {
    lane.trim_start_matches(char::is_alphabetic).parse().expect("a lane ends in its bits")
}

/// Log2 of a lane's bytes.
fn size_of(lane: &str) -> u32 {
    (bits_of(lane) / 8).ilog2()
}

fn letter(lane: &str) -> &'static str {
    LETTERS[size_of(lane) as usize]
}

/// Those of `ALL` that have a size.
fn lanes_of_size(size: u32) -> String {
    ALL.split(' ').filter(|lane| size_of(lane) == size).collect::<Vec<_>>().join(" ")
}

/// A name with LLVM's types in it.
fn spelt(name: &str, lane: &str) -> String {
    let vector = |lane: &str| format!("nxv{}{lane}", 128 / bits_of(lane));
    let word = |word: &str| match word.strip_prefix('$') {
        Some("T") => vector(lane),
        Some("P") => format!("nxv{}i1", 128 / bits_of(lane)),
        Some("c") => format!("c{}", bits_of(lane)),
        Some(other) => vector(other),
        None => word.to_owned(),
    };
    name.split('.').map(word).collect::<Vec<_>>().join(".")
}

/// A form with the IR's types in it. The IR carries `bfloat` as `f16`.
fn typed(form: &str, lane: &str) -> String {
    let vector = |lane: &str| format!("{}x{}xN", lane.replace('b', ""), 128 / bits_of(lane));
    let word = |word: &str| {
        let (bare, comma) = word.strip_suffix(',').map_or((word, ""), |bare| (bare, ","));
        let ty = match bare {
            "T" => vector(lane),
            "P" => format!("i1x{}xN", 128 / bits_of(lane)),
            "C" => "i1x16xN".to_owned(),
            "E" => lane.to_owned(),
            _ => bare.strip_prefix('V').map_or(bare.to_owned(), vector),
        };
        ty + comma
    };
    form.split(' ').map(word).collect::<Vec<_>>().join(" ")
}
