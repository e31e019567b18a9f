//! Predicates, as masks and as counters.

use super::{INTS, ONCE, Section, UNITS, letter, number, texts};
use crate::meta::opcodes::Effect::{Ordered, Pure};
use crate::meta::table::{Role, Table, choice, custom, field, names};

const CONDITIONS: &str = "Ge=0=ge Gt=1=gt Lt=2=lt Le=3=le Hs=4=hs Hi=5=hi Lo=6=lo Ls=7=ls";

#[rustfmt::skip]
pub fn add(t: &mut Table) {
    let condition = |name, equal| choice(name, "While", CONDITIONS).scattered(&[(0, 1, equal), (1, 2, 10)]);
    let count = |name, place| number(name, place, 1).shown(names(&["vlx2", "vlx4"]));
    t.fields.extend([
        condition("while_mask", 4), condition("while_counter", 3), condition("while_pair", 0),
        choice("while_size", "Width", "W=0=w X=1=x").at(12, 1),
        count("count_13", 13), count("count_10", 10),
        number("pattern_any", 5, 5).shown(texts(32, pattern)),
        field("pd_even", Role::Def).scattered(&[(1, 3, 1)]).vector().planned(1),
        field("pd_any", Role::Def).at(0, 4).within(0, 14).vector().planned(1),
    ]);
    t.views.extend([
        ("pd_even+1", "pd_even", custom("later_register::<1>")),
        ("pd_any+1", "pd_any", custom("later_register::<1>")),
        ("size_word", "lane_letter", names(&UNITS)),
    ]);
    loops(t);
    masks(t);
    counters(t);
}

/// Which lanes `ptrue` sets.
fn pattern(number: i32) -> String {
    match number {
        0 => "pow2".into(),
        1..=8 => format!("vl{number}"),
        9..=13 => format!("vl{}", 16 << (number - 9)),
        29 => "mul4".into(),
        30 => "mul3".into(),
        31 => "all".into(),
        _ => format!("#{number}"),
    }
}

#[rustfmt::skip]
fn loops(t: &mut Table) {
    t.row("while_mask", 0x2520_0000, "while{while_mask} p{pd}.{lane_letter}, {while_size}{rn}, {while_size}{rm}");
    t.row("while_counter", 0x2520_4010, "while{while_counter} pn{pd_counter}.{lane_letter}, x{rn}, x{rm}, {count_13}");
    t.row("while_pair", 0x2520_5010, "while{while_pair} <p{pd_even}.{lane_letter}, p{pd_even+1}.{lane_letter}>, x{rn}, x{rm}");
    for cc in ["lt", "le", "lo", "ls", "ge", "gt", "hs", "hi"] {
        // Counting down came with SVE2, all of which streaming mode has.
        let needs = if cc.starts_with('l') { "Scalable" } else { "Streaming sme" };
        for (int, size) in [("i32", "w"), ("i64", "x")] {
            let form = format!("rn: {int}, rm: {int} -> P");
            Section::new(t, Pure, needs).using(&format!("sve.while{cc}.$P.{int}"), INTS, &form, &["while_mask"], &format!("{cc} {size}"));
        }
        Section::new(t, Pure, "Streaming sme2").using(&format!("sve.while{cc}.$c"), INTS, "rn: i64, rm: i64, count: 2..4/2 -> C", &["while_counter"], cc);
        Section::new(t, Ordered, "Streaming sme2").using(&format!("sve.while{cc}.x2.$P"), INTS, "rn: i64, rm: i64 -> 2 P", &["while_pair"], cc);
    }
}

#[rustfmt::skip]
fn masks(t: &mut Table) {
    let mut s = Section::new(t, Pure, "Scalable");
    s.line("sve.ptrue.$P", INTS, "pattern: 0..31 -> P", 0x2518_e000, "ptrue p{pd}.{lane_letter}, {pattern_any}");
    s.line("sve.cntp.$P", INTS, "pv: P, pn: P -> i64", 0x2520_8000, "cntp x{rd}, p{pv}, p{pn}.{lane_letter}");
    let count = s.row("count_pattern", ONCE, 0x0420_e000, "cnt{size_word} x{rd}, {pattern_any}");
    for (unit, lane) in UNITS.into_iter().zip(INTS.split(' ')) {
        s.using(&format!("sve.cnt{unit}"), lane, "pattern: 0..31 -> i64", &[&count], "");
    }
    s.using("sve.convert.to.svbool.$P", INTS, "mask: P -> C", &[], "");
    s.using("sve.convert.from.svbool.$P", INTS, "mask: C -> P", &[], "");
    for which in ["any", "first", "last"] {
        s.using(&format!("sve.ptest.{which}.$P"), INTS, "within: P, mask: P -> i8", &[], "");
    }
}

#[rustfmt::skip]
fn counters(t: &mut Table) {
    let mut s = Section::new(t, Pure, "Streaming sme2");
    s.line("sve.ptrue.$c", INTS, "-> C", 0x2520_7810, "ptrue pn{pd_counter}.{lane_letter}");
    s.line("sve.cntp.$c", INTS, "pn: C, count: 2..4/2 -> i64", 0x2520_8200, "cntp x{rd}, pn{pn}.{lane_letter}, {count_10}");
    s.line("sve.pext.$P", INTS, "pn: C, index: 0..3 -> P", 0x2520_7010, "pext p{pd}.{lane_letter}, pn{pn_counter}[{index@9,8}]");
    s.effect = Ordered;
    s.line("sve.pext.x2.$P", INTS, "pn: C, index: 0..1 -> 2 P", 0x2520_7410, "pext <p{pd_any}.{lane_letter}, p{pd_any+1}.{lane_letter}>, pn{pn_counter}[{index@8}]");
    let mut s = Section::new(t, Pure, "Streaming sme");
    for (lane, (marker, step)) in INTS.split(' ').zip([(18, "23,22,20,19"), (19, "23,22,20"), (20, "23,22"), (22, "23")]) {
        let syntax = format!("psel p{{pd}}, p{{pv}}, p{{pn}}.{}[w{{slice_lane}}, {{step@{step}}}]", letter(lane));
        s.line("sve.psel.$P", lane, "pv: C, pn: P, slice: i32 -> C", 0x2520_4000 | 1 << marker, &syntax);
    }
}
