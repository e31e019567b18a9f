//! Tuples of vectors, apart from ZA: their loads and stores, and arithmetic on all members at once.

use super::{ALL, FLOATS, INTS, LETTERS, Section, UNITS, scaled, texts};
use crate::meta::opcodes::Effect::{Barrier, Ordered};
use crate::meta::table::{Role, Table, custom, field, names};

const NEEDS: &str = "Streaming sme2";

pub fn add(t: &mut Table) {
    let vectors = |name, low| {
        field(name, Role::Number).scattered(&[(low, 4, 16)]).signed().shown(custom("vector_offset"))
    };
    t.fields.extend([
        vectors("vectors_2", 1),
        vectors("vectors_4", 2),
        field("size_wide", Role::Measured("lane_size"))
            .at(22, 2)
            .within(1, 3)
            .shown(names(&LETTERS)),
    ]);
    t.views.extend([
        ("size_13_word", "size_13", names(&UNITS)),
        ("size_13_scale", "size_13", texts(4, scaled)),
        ("size_halved", "size_wide", names(&["", "b", "h", "s"])),
    ]);
    for count in [2, 4] {
        accesses(t, count);
        arithmetic(t, count);
        conversions(t, count);
    }
    permutations(t);
}

/// Each has four rows: at so many vectors from an address and at an index, and both again strided.
fn accesses(t: &mut Table, n: u32) {
    let mut s = Section::new(t, Barrier, NEEDS);
    for (mnemonic, stores, streams) in
        [("ld1", 0, 0), ("ldnt1", 0, 1), ("st1", 1, 0), ("stnt1", 1, 1)]
    {
        let (list, zeroing, form) = match stores {
            0 => ("fd", "/z", format!("pg: C, address: i64 -> {n} T")),
            _ => ("ft", "", format!("ft: {n} T, pg: C, address: i64")),
        };
        let mut rows = Vec::new();
        for (layout, bits) in [("", streams), ("strided", 1 << 24 | streams << 3)] {
            let places = [
                ("", 1 << 22, format!("{{vectors_{n}}}")),
                ("indexed", 0, ", x{lanes_on}{size_13_scale}".into()),
            ];
            for (how, mode, place) in places {
                rows.push(s.row(
                    &[mnemonic, &format!("x{n}"), layout, how].into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_"),
                    ALL,
                    0xa000_0000 | bits | mode | stores << 21 | (n / 4) << 15,
                    &format!("{mnemonic}{{size_13_word}} ({list}_{layout}{n}.{{size_13}}), pn{{pg_counter}}{zeroing}, [x{{sn}}{place}]"),
                ));
            }
        }
        let rows: Vec<_> = rows.iter().map(String::as_str).collect();
        s.using(&format!("sve.{mnemonic}.pn.x{n}.$T"), ALL, &form, &rows, "");
    }
}

#[rustfmt::skip]
fn arithmetic(t: &mut Table, n: u32) {
    let (mut s, four) = (Section::new(t, Ordered, NEEDS), (n / 4) << 11);
    for (op, lanes, bits) in [
        ("add", INTS, 0xc120_a300), ("smax", INTS, 0xc120_a000), ("umax", INTS, 0xc120_a001),
        ("smin", INTS, 0xc120_a020), ("umin", INTS, 0xc120_a021), ("srshl", INTS, 0xc120_a220),
        ("urshl", INTS, 0xc120_a221), ("fmax", FLOATS, 0xc120_a100), ("fmin", FLOATS, 0xc120_a101),
        ("fmaxnm", FLOATS, 0xc120_a120), ("fminnm", FLOATS, 0xc120_a121),
    ] {
        let z = if lanes == INTS { "{lane_letter}" } else { "{size_wide}" };
        let start = format!("{op} (fu_{n}.{z}), (fu_{n}.{z})");
        s.line(&format!("sve.{op}.single.x{n}.$T"), lanes, &format!("fu: {n} T, fm: T -> {n} T"), bits | four, &format!("{start}, z{{fm_low}}.{z}"));
        if op != "add" {
            s.line(&format!("sve.{op}.x{n}.$T"), lanes, &format!("fu: {n} T, fm: {n} T -> {n} T"), bits | four | 1 << 12, &format!("{start}, (fm_{n}.{z})"));
        }
    }
    for (op, lanes, z, bits) in [("sclamp", INTS, "{lane_letter}", 0xc120_c400), ("uclamp", INTS, "{lane_letter}", 0xc120_c401), ("fclamp", FLOATS, "{size_wide}", 0xc120_c000)] {
        s.line(&format!("sve.{op}.single.x{n}.$T"), lanes, &format!("fu: {n} T, fn: T, fm: T -> {n} T"), bits | four,
               &format!("{op} (fu_{n}.{z}), z{{fn_}}.{z}, z{{fm}}.{z}"));
    }
    s.line(&format!("sve.sel.x{n}.$T"), ALL, &format!("pg: C, fn: {n} T, fm: {n} T -> {n} T"), 0xc120_8000 | (n / 4) << 16,
           &format!("sel (fd_{n}.{{lane_letter}}), pn{{pg_counter}}, (fn_{n}.{{lane_letter}}), (fm_{n}.{{lane_letter}})"));
}

#[rustfmt::skip]
fn conversions(t: &mut Table, n: u32) {
    let mut s = Section::new(t, Ordered, NEEDS);
    for (op, to, from, bits) in [
        ("scvtf", "f32", "i32", 0xc122_e000), ("ucvtf", "f32", "i32", 0xc122_e020),
        ("fcvtzs", "i32", "f32", 0xc121_e000), ("fcvtzu", "i32", "f32", 0xc121_e020),
        ("frintn", "f32", "f32", 0xc1a8_e000), ("frintp", "f32", "f32", 0xc1a9_e000),
        ("frintm", "f32", "f32", 0xc1aa_e000), ("frinta", "f32", "f32", 0xc1ac_e000),
    ] {
        let second = if to == from { String::new() } else { format!(".${from}") };
        s.line(&format!("sve.{op}.x{n}.$T{second}"), to, &format!("fn: {n} V{from} -> {n} T"), bits | (n / 4) << 20, &format!("{op} (fd_{n}.s), (fn_{n}.s)"));
    }
    let (z, to) = if n == 2 { ("h", "i16") } else { ("b", "i8") };
    for (op, bits) in [("sqcvt", 0xc123_e000), ("uqcvt", 0xc123_e020), ("sqcvtu", 0xc163_e000)] {
        s.line(&format!("sve.{op}.x{n}.$T"), "i32", &format!("fn: {n} T -> V{to}"), bits | (n / 4) << 20, &format!("{op} z{{fd}}.{z}, (fn_{n}.s)"));
    }
    let half = if n == 2 { "z{fn_}.{size_halved}" } else { "(fn_2.{size_halved})" };
    for (op, bits) in [("sunpk", 0xc125_e000), ("uunpk", 0xc125_e001)] {
        let row = s.row(&format!("{op}_x{n}"), INTS, bits | (n / 4) << 20, &format!("{op} (fd_{n}.{{size_wide}}), {half}"));
        for (to, from) in [("i16", "i8"), ("i32", "i16"), ("i64", "i32")] {
            s.using(&format!("sve.{op}.x{n}.$T"), to, &format!("fn: {} V{from} -> {n} T", n / 2), &[&row], "");
        }
    }
}

#[rustfmt::skip]
fn permutations(t: &mut Table) {
    let mut s = Section::new(t, Ordered, NEEDS);
    for (op, unzips) in [("zip", 0), ("uzp", 1)] {
        s.line(&format!("sve.{op}.x2.$T"), ALL, "fn: T, fm: T -> 2 T", 0xc120_d000 | unzips, &format!("{op} (fd_2.{{lane_letter}}), z{{fn_}}.{{lane_letter}}, z{{fm}}.{{lane_letter}}"));
        s.line(&format!("sve.{op}.x4.$T"), ALL, "fn: 4 T -> 4 T", 0xc136_e000 | unzips << 1, &format!("{op} (fd_4.{{lane_letter}}), (fn_4.{{lane_letter}})"));
    }
    for (name, bits) in [("fcvt.x2.$T", 0xc120_e000), ("fcvtn.x2.$T", 0xc120_e020), ("bfcvt.x2", 0xc160_e000), ("bfcvtn.x2", 0xc160_e020)] {
        let op = name.split('.').next().unwrap_or(name);
        s.line(&format!("sve.{name}"), "f32", "fn: 2 T -> Vf16", bits, &format!("{op} z{{fd}}.h, (fn_2.s)"));
    }
}
