//! ZA's tiles: outer products, and their slices to and from registers and memory. And ZT0.

use super::{
    ALL, LETTERS, ONCE, Section, UNITS, lanes_of_size, letter, number, places, scaled, texts,
};
use crate::meta::opcodes::Effect::{Barrier, Ordered, Pure};
use crate::meta::table::{Role, Table, choice, custom, field, names};

/// A name and a mnemonic, in which `*` is `a` to add or `s` to subtract; the lanes; log2 of the
/// bytes of the tile's lanes; features; and the encoding that adds.
#[rustfmt::skip]
const OUTER_PRODUCTS: &[(&str, &str, &str, u32, &str, u32)] = &[
    ("mop*", "fmop*", "f16", 1, "sme-f16f16", 0x8180_0008),
    ("mop*", "bfmop*", "bf16", 1, "sme-b16b16", 0x81a0_0008),
    ("mop*", "fmop*", "f32", 2, "", 0x8080_0000),
    ("mop*", "fmop*", "f64", 3, "sme-f64f64", 0x80c0_0000),
    ("mop*.wide", "fmop*", "f16", 2, "", 0x81a0_0000),
    ("mop*.wide", "bfmop*", "bf16", 2, "", 0x8180_0000),
    ("smop*.wide", "smop*", "i8", 2, "", 0xa080_0000),
    ("umop*.wide", "umop*", "i8", 2, "", 0xa1a0_0000),
    ("sumop*.wide", "sumop*", "i8", 2, "", 0xa0a0_0000),
    ("usmop*.wide", "usmop*", "i8", 2, "", 0xa180_0000),
    ("smop*.wide", "smop*", "i16", 3, "sme-i16i64", 0xa0c0_0000),
    ("umop*.wide", "umop*", "i16", 3, "sme-i16i64", 0xa1e0_0000),
    ("sumop*.wide", "sumop*", "i16", 3, "sme-i16i64", 0xa0e0_0000),
    ("usmop*.wide", "usmop*", "i16", 3, "sme-i16i64", 0xa1c0_0000),
    ("smop*.za32", "smop*", "i16", 2, "sme2", 0xa080_0008),
    ("umop*.za32", "umop*", "i16", 2, "sme2", 0xa180_0008),
    ("bmop*.za32", "bmop*", "i32", 2, "sme2", 0x8080_0008),
];

/// How intrinsics on one slice and on several name each direction, and how assembly does.
const DIRECTIONS: [(&str, &str, &str); 2] = [("horiz", "hor", "h"), ("vert", "ver", "v")];

pub fn add(t: &mut Table) {
    t.fields.extend([
        field("pm_low", Role::Use).at(13, 3).vector().below(8),
        choice("along", "Along", "Row=0=h Column=1=v").at(15, 1),
        number("mask_of_tiles", 0, 8).shown(custom("tiles")),
        number("step_and_vectors", 0, 4),
    ]);
    t.views.push((
        "vectors_on",
        "step_and_vectors",
        texts(16, |count| match count {
            0 => String::new(),
            _ => format!(", #{count}, mul vl"),
        }),
    ));
    outer_products(t);
    for size in 0..=4 {
        slices_in_memory(t, size);
        single_slices(t, size);
    }
    for size in 0..4 {
        slice_groups(t, size, 2);
        slice_groups(t, size, 4);
    }
    whole_state(t);
    look_ups(t);
}

fn tile_letter(size: u32) -> &'static str {
    LETTERS.get(size as usize).unwrap_or(&"q")
}

/// The operand that names one of the tiles with lanes of a size.
fn tile(size: u32) -> String {
    format!("tile: 0..{}", (1 << size) - 1)
}

/// The assembly for `count` slices. The tile's bits follow the step's, which start at `lowest`.
fn slices(size: u32, count: u32, lowest: u32) -> String {
    let steps = (4 - count.ilog2()).saturating_sub(size);
    let (tile, step) = (places(lowest + steps, size, 1), places(lowest, steps, count));
    format!("za{{tile@{tile}}}{{along}}.{}[w{{slice_tile}}, {{step@{step}}}]", tile_letter(size))
}

fn outer_products(t: &mut Table) {
    let target = |size| {
        format!("za{{tile@{}}}.{}, p{{pg}}/m, p{{pm_low}}/m", places(0, size, 1), tile_letter(size))
    };
    for &(name, mnemonic, lane, size, features, bits) in OUTER_PRODUCTS {
        for (sign, negated) in [("a", 0), ("s", 0x10)] {
            let (z, mnemonic) = (letter(lane), mnemonic.replace('*', sign));
            Section::new(t, Ordered, &format!("Streaming Za sme {features}")).line(
                &format!("sme.{}.$T", name.replace('*', sign)),
                lane,
                &format!("{}, pg: P, pm: P, fn: T, fm: T", tile(size)),
                bits | negated,
                &format!("{mnemonic} {}, z{{fn_}}.{z}, z{{fm}}.{z}", target(size)),
            );
        }
    }
    for (lane, size, feature) in [("i32", 2, ""), ("i64", 3, "sme-i16i64")] {
        for (mnemonic, bits) in [("addha", 0xc010_0000), ("addva", 0xc011_0000)] {
            Section::new(t, Ordered, &format!("Streaming Za sme {feature}")).line(
                &format!("sme.{mnemonic}.$T"),
                lane,
                &format!("{}, pg: P, pm: P, fn: T", tile(size)),
                bits | size << 22,
                &format!("{mnemonic} {}, z{{fn_}}.{}", target(size), letter(lane)),
            );
        }
    }
}

fn slices_in_memory(t: &mut Table, size: u32) {
    let mut s = Section::new(t, Barrier, "Streaming Za sme");
    let scale = scaled(size as i32);
    // There is no mask of one lane, so a slice of 128-bit lanes takes a whole predicate.
    let (lane, mask) = (format!("i{}", 8 << size), if size == 4 { "C" } else { "P" });
    for (way, zeroing, stores) in [("ld1", "/z", 0), ("st1", "", 1 << 21)] {
        let mnemonic = format!("{way}{}", UNITS.get(size as usize).unwrap_or(&"q"));
        let bits = 0xe000_0000 | stores | (if size == 4 { 7 } else { size }) << 22;
        let start = format!("{mnemonic} <{}>, p{{pg}}{zeroing}, [x{{sn}}", slices(size, 1, 0));
        let plain = s.row(&format!("sme.{mnemonic}"), &lane, bits | 31 << 16, &format!("{start}]"));
        let indexed = format!("{start}, x{{lanes_on}}{scale}]");
        let indexed = s.row(&format!("sme.{mnemonic}.indexed"), &lane, bits, &indexed);
        let form = format!("pg: {mask}, address: i64, {}, slice: i32", tile(size));
        for (direction, _, pick) in DIRECTIONS {
            s.using(
                &format!("sme.{mnemonic}.{direction}"),
                &lane,
                &form,
                &[&plain, &indexed],
                pick,
            );
        }
    }
}

fn single_slices(t: &mut Table, size: u32) {
    let (mut s, z) = (Section::new(t, Ordered, "Streaming Za sme"), tile_letter(size));
    let (q, lanes, bits) = match size {
        4 => ("q", ALL.to_owned(), 0xc0c1_0000),
        _ => ("", lanes_of_size(size), 0xc000_0000 | size << 22),
    };
    let read = format!("mov z{{fu}}.{z}, p{{pg}}/m, {}", slices(size, 1, 5));
    let read = s.row(&format!("sme.read.{z}"), &lanes, bits | 1 << 17, &read);
    let write = format!("mov {}, p{{pg}}/m, z{{fn_}}.{z}", slices(size, 1, 0));
    let write = s.row(&format!("sme.write.{z}"), &lanes, bits, &write);
    for (direction, _, pick) in DIRECTIONS {
        let form = format!("fu: T, pg: P, {}, slice: i32 -> T", tile(size));
        s.using(&format!("sme.read{q}.{direction}.$T"), &lanes, &form, &[&read], pick);
        let form = format!("{}, slice: i32, pg: P, fn: T", tile(size));
        s.using(&format!("sme.write{q}.{direction}.$T"), &lanes, &form, &[&write], pick);
    }
}

fn slice_groups(t: &mut Table, size: u32, n: u32) {
    let (mut s, z) = (Section::new(t, Ordered, "Streaming Za sme2"), tile_letter(size));
    let (lanes, bits) = (lanes_of_size(size), 0xc004_0000 | size << 22 | (n / 4) << 10);
    let read = format!("mov (fd_{n}.{z}), {}", slices(size, n, 5));
    let read = s.row(&format!("sme.read.vg{n}.{z}"), &lanes, bits | 1 << 17, &read);
    let write = format!("mov {}, (fn_{n}.{z})", slices(size, n, 0));
    let write = s.row(&format!("sme.write.vg{n}.{z}"), &lanes, bits, &write);
    for (_, direction, pick) in DIRECTIONS {
        let form = format!("{}, slice: i32 -> {n} T", tile(size));
        s.using(&format!("sme.read.{direction}.vg{n}.$T"), &lanes, &form, &[&read], pick);
        let form = format!("{}, slice: i32, fn: {n} T", tile(size));
        s.using(&format!("sme.write.{direction}.vg{n}.$T"), &lanes, &form, &[&write], pick);
    }
}

/// What works in either mode.
#[rustfmt::skip]
fn whole_state(t: &mut Table) {
    Section::new(t, Ordered, "Za sme").line("sme.zero", ONCE, "mask: 0..255", 0xc008_0000, "zero <{mask_of_tiles}>");
    Section::new(t, Ordered, "Zt0 sme2").line("sme.zero.zt", ONCE, "table: 0..0", 0xc048_0001, "zero <zt0>");
    for (way, stores) in [("ldr", 0), ("str", 1 << 21)] {
        let (name, syntax) = (format!("sme.{way}.zt"), format!("{way} zt0, [x{{sn}}]"));
        Section::new(t, Barrier, "Zt0 sme2").line(&name, ONCE, "table: 0..0, sn: i64", 0xe11f_8000 | stores, &syntax);
        let (name, syntax) = (format!("sme.{way}"), format!("{way} za[w{{slice_tile}}, {{step_and_vectors}}], [x{{sn}}{{vectors_on}}]"));
        let mut s = Section::new(t, Barrier, "Za sme");
        s.row(&name, ONCE, 0xe100_0000 | stores, &syntax);
        s.using(&name, ONCE, "slice: i32, address: i64, vectors: i32", &[], "");
    }
    for unit in UNITS {
        Section::new(t, Pure, "sme").using(&format!("sme.cnts{unit}"), ONCE, "-> i64", &[], "");
    }
    for switch in ["enable", "disable"] {
        Section::new(t, Ordered, "sme").using(&format!("sme.za.{switch}"), ONCE, "", &[], "");
    }
    t.fields.push(number("lengths", 5, 6).signed());
    t.row("streaming_length", 0x04bf_5800, "rdsvl x{rd}, #{lengths}");
}

fn look_ups(t: &mut Table) {
    let entries = |name, least| {
        field(name, Role::Measured("lane_size")).at(12, 2).within(least, 2).shown(names(&LETTERS))
    };
    t.fields.extend([entries("entry", 0), entries("long_entry", 1)]);
    let mut s = Section::new(t, Ordered, "Streaming Zt0 sme2");
    for (width, count, bits) in [
        (2, 1, 0xc0cc_0000),
        (2, 2, 0xc08c_4000),
        (2, 4, 0xc08c_8000),
        (4, 1, 0xc0ca_0000),
        (4, 2, 0xc08a_4000),
        (4, 4, 0xc08a_8000),
    ] {
        let segments: u32 = 32 / width / count;
        let (lanes, z) = match segments {
            2 => ("i16 f16 bf16 i32 f32", "{long_entry}"),
            _ => ("i8 i16 f16 bf16 i32 f32", "{entry}"),
        };
        let (suffix, results) = match count {
            1 => (String::new(), format!("z{{fd}}.{z}")),
            _ => (format!(".x{count}"), format!("(fd_{count}.{z})")),
        };
        let index = places(14 + count.ilog2(), segments.ilog2(), 1);
        s.line(
            &format!("sme.luti{width}.lane.zt{suffix}.$T"),
            lanes,
            &format!("table: 0..0, fn: Vi8, index: 0..{} -> {count} T", segments - 1),
            bits,
            &format!("luti{width} {results}, zt0, z{{fn_}}[{{index@{index}}}]"),
        );
    }
}
