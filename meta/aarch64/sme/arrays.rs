//! Groups of vectors of the ZA array: sums of products into them, and moves.

use super::{ALL, Section, letter, places, size_of};
use crate::meta::opcodes::Effect;
use crate::meta::table::Table;

/// An operation on a tuple and a second operand: its name, in which `*` is where the kind of that
/// operand goes; its lanes; its mnemonic; ZA's letter; a feature; and its encodings.
type Product<const N: usize> =
    (&'static str, &'static str, &'static str, &'static str, &'static str, [u32; N]);

/// By a single vector, by a tuple, and by an indexed lane. Each is for two vectors; zero is none.
#[rustfmt::skip]
const NARROW: &[Product<3>] = &[
    ("sdot*.za32", "i8", "sdot", "s", "", [0xc120_1400, 0xc1a0_1400, 0xc150_1020]),
    ("udot*.za32", "i8", "udot", "s", "", [0xc120_1410, 0xc1a0_1410, 0xc150_1030]),
    ("usdot*.za32", "i8", "usdot", "s", "", [0xc120_1408, 0xc1a0_1408, 0xc150_1028]),
    ("sudot*.za32", "i8", "sudot", "s", "", [0xc120_1418, 0, 0xc150_1038]),
    ("sdot*.za32", "i16", "sdot", "s", "", [0xc160_1408, 0xc1e0_1408, 0xc150_1000]),
    ("udot*.za32", "i16", "udot", "s", "", [0xc160_1418, 0xc1e0_1418, 0xc150_1010]),
    ("sdot*.za64", "i16", "sdot", "d", "sme-i16i64", [0xc160_1400, 0xc1e0_1400, 0xc1d0_0008]),
    ("udot*.za64", "i16", "udot", "d", "sme-i16i64", [0xc160_1410, 0xc1e0_1410, 0xc1d0_0018]),
    ("fdot*.za32", "f16", "fdot", "s", "", [0xc120_1000, 0xc1a0_1000, 0xc150_1008]),
    ("fdot*.za32", "bf16", "bfdot", "s", "", [0xc120_1010, 0xc1a0_1010, 0xc150_1018]),
    ("fmla*", "f16", "fmla", "h", "sme-f16f16", [0xc120_1c00, 0xc1a0_1008, 0xc110_1000]),
    ("fmls*", "f16", "fmls", "h", "sme-f16f16", [0xc120_1c08, 0xc1a0_1018, 0xc110_1010]),
    ("fmla*", "bf16", "bfmla", "h", "sme-b16b16", [0xc160_1c00, 0xc1e0_1008, 0xc110_1020]),
    ("fmls*", "bf16", "bfmls", "h", "sme-b16b16", [0xc160_1c08, 0xc1e0_1018, 0xc110_1030]),
    ("fmla*", "f32", "fmla", "s", "", [0xc120_1800, 0xc1a0_1800, 0xc150_0000]),
    ("fmls*", "f32", "fmls", "s", "", [0xc120_1808, 0xc1a0_1808, 0xc150_0010]),
    ("fmla*", "f64", "fmla", "d", "sme-f64f64", [0xc160_1800, 0xc1e0_1800, 0xc1d0_0000]),
    ("fmls*", "f64", "fmls", "d", "sme-f64f64", [0xc160_1808, 0xc1e0_1808, 0xc1d0_0010]),
    ("add.write*.za", "i32", "add", "s", "", [0xc120_1810, 0xc1a0_1810, 0]),
    ("sub.write*.za", "i32", "sub", "s", "", [0xc120_1818, 0xc1a0_1818, 0]),
    ("add.write*.za", "i64", "add", "d", "sme-i16i64", [0xc160_1810, 0xc1e0_1810, 0]),
    ("sub.write*.za", "i64", "sub", "d", "sme-i16i64", [0xc160_1818, 0xc1e0_1818, 0]),
];

/// Those that widen, and so write two or four of ZA's vectors for each of the tuple's. The last
/// two encodings are for one vector, by a single vector and by a lane.
#[rustfmt::skip]
const WIDENING: &[Product<5>] = &[
    ("fmlal*", "f16", "fmlal", "s", "", [0xc120_0800, 0xc1a0_0800, 0xc190_1000, 0xc120_0c00, 0xc180_1000]),
    ("fmlsl*", "f16", "fmlsl", "s", "", [0xc120_0808, 0xc1a0_0808, 0xc190_1008, 0xc120_0c08, 0xc180_1008]),
    ("fmlal*", "bf16", "bfmlal", "s", "", [0xc120_0810, 0xc1a0_0810, 0xc190_1010, 0xc120_0c10, 0xc180_1010]),
    ("fmlsl*", "bf16", "bfmlsl", "s", "", [0xc120_0818, 0xc1a0_0818, 0xc190_1018, 0xc120_0c18, 0xc180_1018]),
    ("smlal*", "i16", "smlal", "s", "", [0xc160_0800, 0xc1e0_0800, 0xc1d0_1000, 0xc160_0c00, 0xc1c0_1000]),
    ("smlsl*", "i16", "smlsl", "s", "", [0xc160_0808, 0xc1e0_0808, 0xc1d0_1008, 0xc160_0c08, 0xc1c0_1008]),
    ("umlal*", "i16", "umlal", "s", "", [0xc160_0810, 0xc1e0_0810, 0xc1d0_1010, 0xc160_0c10, 0xc1c0_1010]),
    ("umlsl*", "i16", "umlsl", "s", "", [0xc160_0818, 0xc1e0_0818, 0xc1d0_1018, 0xc160_0c18, 0xc1c0_1018]),
    ("smla.za32*", "i8", "smlall", "s", "", [0xc120_0000, 0xc1a0_0000, 0xc110_0000, 0xc120_0400, 0xc100_0000]),
    ("smls.za32*", "i8", "smlsll", "s", "", [0xc120_0008, 0xc1a0_0008, 0xc110_0008, 0xc120_0408, 0xc100_0008]),
    ("umla.za32*", "i8", "umlall", "s", "", [0xc120_0010, 0xc1a0_0010, 0xc110_0010, 0xc120_0410, 0xc100_0010]),
    ("umls.za32*", "i8", "umlsll", "s", "", [0xc120_0018, 0xc1a0_0018, 0xc110_0018, 0xc120_0418, 0xc100_0018]),
    ("usmla.za32*", "i8", "usmlall", "s", "", [0xc120_0004, 0xc1a0_0004, 0xc110_0020, 0xc120_0404, 0xc100_0004]),
    ("sumla.za32*", "i8", "sumlall", "s", "", [0xc120_0014, 0, 0xc110_0030, 0, 0xc100_0014]),
    ("smla.za64*", "i16", "smlall", "d", "sme-i16i64", [0xc160_0000, 0xc1e0_0000, 0xc190_0000, 0xc160_0400, 0xc180_0000]),
    ("smls.za64*", "i16", "smlsll", "d", "sme-i16i64", [0xc160_0008, 0xc1e0_0008, 0xc190_0008, 0xc160_0408, 0xc180_0008]),
    ("umla.za64*", "i16", "umlall", "d", "sme-i16i64", [0xc160_0010, 0xc1e0_0010, 0xc190_0010, 0xc160_0410, 0xc180_0010]),
    ("umls.za64*", "i16", "umlsll", "d", "sme-i16i64", [0xc160_0018, 0xc1e0_0018, 0xc190_0018, 0xc160_0418, 0xc180_0018]),
];

/// Dot products down the tuple, by an indexed lane. The tuple has as many vectors as lanes go into
/// each sum.
#[rustfmt::skip]
const VERTICAL: &[Product<1>] = &[
    ("fvdot*.za32", "f16", "fvdot", "s", "", [0xc150_0008]),
    ("fvdot*.za32", "bf16", "bfvdot", "s", "", [0xc150_0018]),
    ("svdot*.za32", "i16", "svdot", "s", "", [0xc150_0020]),
    ("uvdot*.za32", "i16", "uvdot", "s", "", [0xc150_0030]),
    ("svdot*.za32", "i8", "svdot", "s", "", [0xc150_8020]),
    ("uvdot*.za32", "i8", "uvdot", "s", "", [0xc150_8030]),
    ("suvdot*.za32", "i8", "suvdot", "s", "", [0xc150_8038]),
    ("usvdot*.za32", "i8", "usvdot", "s", "", [0xc150_8028]),
    ("svdot*.za64", "i16", "svdot", "d", "sme-i16i64", [0xc1d0_8808]),
    ("uvdot*.za64", "i16", "uvdot", "d", "sme-i16i64", [0xc1d0_8818]),
];

/// The tuple alone, added to ZA or taken from it.
#[rustfmt::skip]
const SUMS: &[Product<1>] = &[
    ("*.za32", "i32", "", "s", "", [0xc1a0_1c10]),
    ("*.za64", "i64", "", "d", "sme-i16i64", [0xc1e0_1c10]),
    ("*.za32", "f32", "f", "s", "", [0xc1a0_1c00]),
    ("*.za64", "f64", "f", "d", "sme-f64f64", [0xc1e0_1c00]),
    ("*.za16", "f16", "f", "h", "sme-f16f16", [0xc1a4_1c00]),
    ("*.za16", "bf16", "bf", "h", "sme-b16b16", [0xc1e4_1c00]),
];

#[derive(Clone, Copy)]
enum Second<'a> {
    Single,
    Tuple,
    /// With the places of its index.
    Lane(&'a str),
}

pub fn add(t: &mut Table) {
    let index = |za| match za {
        "h" => Second::Lane("11,10,3"),
        "s" => Second::Lane("11,10"),
        _ => Second::Lane("10"),
    };
    for line @ (.., za, _, bits) in NARROW {
        pairs_and_quads(t, line, 1, index(za), &bits[..]);
    }
    for line @ (_, lane, mnemonic, .., bits) in WIDENING {
        let (width, index, lone_index) = match (mnemonic.ends_with("ll"), *lane) {
            (false, _) => (2, "11,10,2", "15,11,10"),
            (true, "i8") => (4, "11,10,2,1", "15,12,11,10"),
            (true, _) => (4, "10,2,1", "15,11,10"),
        };
        pairs_and_quads(t, line, width, Second::Lane(index), bits);
        product(t, line, (width, 1), Second::Single, bits[3]);
        product(t, line, (width, 1), Second::Lane(lone_index), bits[4]);
    }
    for line @ (_, lane, _, za, _, [bits]) in VERTICAL {
        let count = if *za == "s" && size_of(lane) == 1 { 2 } else { 4 };
        product(t, line, (1, count), index(za), *bits);
    }
    for count in [2, 4] {
        sums(t, count);
        moves(t, count);
    }
}

fn pairs_and_quads<const N: usize>(
    t: &mut Table,
    line: &Product<N>,
    width: u32,
    lane: Second,
    bits: &[u32],
) {
    for ((second, four), &bits) in
        [(Second::Single, 20), (Second::Tuple, 16), (lane, 15)].into_iter().zip(bits)
    {
        product(t, line, (width, 2), second, bits);
        product(t, line, (width, 4), second, if bits == 0 { 0 } else { bits | 1 << four });
    }
}

/// One form of `line`, which writes `width` of ZA's vectors for each of `count`.
fn product<const N: usize>(
    t: &mut Table,
    line: &Product<N>,
    (width, count): (u32, u32),
    second: Second,
    bits: u32,
) {
    if bits == 0 {
        return;
    }
    let (&(name, lane, mnemonic, za, feature, _), z) = (line, letter(line.1));
    let (kind, any, form, operand) = match second {
        Second::Single => (".single", "any", "fm: T".to_owned(), format!("z{{fm_low}}.{z}")),
        Second::Tuple => ("", "", format!("fm: {count} T"), format!("(fm_{count}.{z})")),
        Second::Lane(places) => {
            let most = (1 << places.split(',').count()) - 1;
            (
                ".lane",
                "",
                format!("fm: T, index: 0..{most}"),
                format!("z{{fm_low}}.{z}[{{index@{places}}}]"),
            )
        }
    };
    let (group, tuple, reach) = match count {
        1 => (String::new(), format!("z{{fn_}}.{z}"), 16),
        _ => (format!(", vgx{count}"), format!("(fn_{any}{count}.{z})"), 8u32),
    };
    let step = places(0, (reach / width).ilog2(), width);
    Section::new(t, Effect::Ordered, &format!("Streaming Za sme2 {feature}")).line(
        &format!("sme.{}.vg{width}x{count}.$T", name.replace('*', kind)),
        lane,
        &format!("slice: i32, fn: {count} T, {form}"),
        bits,
        &format!(
            "{mnemonic} za.{za}[w{{slice_group}}, {{step@{step}}}{group}], {tuple}, {operand}"
        ),
    );
}

fn sums(t: &mut Table, count: u32) {
    for &(name, lane, prefix, za, feature, [bits]) in SUMS {
        for (operation, negated) in [("add", 0), ("sub", 8)] {
            Section::new(t, Effect::Ordered, &format!("Streaming Za sme2 {feature}")).line(
                &format!("sme.{}.vg1x{count}.$T", name.replace('*', operation)),
                lane,
                &format!("slice: i32, fn: {count} T"),
                bits | negated | (count / 4) << 16,
                &format!("{prefix}{operation} za.{za}[w{{slice_group}}, {{step@2,1,0}}, vgx{count}], (fn_{count}.{za})"),
            );
        }
    }
}

#[rustfmt::skip]
fn moves(t: &mut Table, n: u32) {
    let (mut s, four) = (Section::new(t, Effect::Ordered, "Streaming Za sme2"), (n / 4) << 10);
    s.line(&format!("sme.read.vg1x{n}.$T"), ALL, &format!("slice: i32 -> {n} T"), 0xc006_0800 | four,
           &format!("mov (fd_{n}.d), za.d[w{{slice_group}}, {{step@7,6,5}}, vgx{n}]"));
    s.line(&format!("sme.write.vg1x{n}.$T"), ALL, &format!("slice: i32, fn: {n} T"), 0xc004_0800 | four,
           &format!("mov za.d[w{{slice_group}}, {{step@2,1,0}}, vgx{n}], (fn_{n}.d)"));
}
