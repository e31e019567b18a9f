//! The intrinsics on single SVE vectors that are not just one of the IR's own instructions.
//! `src/read/llvm/body/intrinsics/aarch64.rs` has those that are.

use super::{ALL, FLOATS, INTS, Section, UNITS};
use crate::meta::opcodes::Effect::{Barrier, Pure};
use crate::meta::table::{Role, Table, field, names};

pub fn add(t: &mut Table) {
    t.fields.extend([
        field("fm_8", Role::Use).at(16, 3).float().below(8),
        field("fm_16", Role::Use).at(16, 4).float().below(16),
        field("size_23", Role::Measured("lane_size")).at(23, 2).shown(names(&super::LETTERS)),
    ]);
    t.views.push(("size_23_word", "size_23", names(&UNITS)));
    arithmetic(&mut Section::new(t, Pure, "Scalable"));
    products(&mut Section::new(t, Pure, "Scalable"));
    lanes(&mut Section::new(t, Pure, "Scalable"));
    let syntax = "ld1rq{size_23_word} <z{fd}.{size_23}>, p{pg}/z, [x{sn}]";
    Section::new(t, Barrier, "Scalable").line(
        "sve.ld1rq.$T",
        ALL,
        "pg: P, sn: i64 -> T",
        0xa400_2000,
        syntax,
    );
}

/// Lanes that the mask leaves out keep the first vector's value.
#[rustfmt::skip]
fn arithmetic(s: &mut Section) {
    const MERGING: &str = "pg: P, fu: T, fn: T -> T";
    for op in "add sub mul smax umax smin umin smulh umulh and orr eor asr lsr lsl".split(' ') {
        s.using(&format!("sve.{op}.$T"), INTS, MERGING, &["z_int"], op);
    }
    for sign in ["s", "u"] {
        s.using(&format!("sve.{sign}div.$T"), "i32 i64", MERGING, &["z_divide"], sign);
        for op in ["qadd", "qsub"] {
            s.using(&format!("sve.{sign}{op}.x.$T"), INTS, "fn: T, fm: T -> T", &["z_plain"], &format!("{sign}{op}"));
        }
        s.using(&format!("sve.{sign}addv.$T"), INTS, "mask: P, x: T -> i64", &[], "");
    }
    s.t.fields.push(field("size_narrow", Role::Measured("lane_size")).at(22, 2).within(0, 2).shown(names(&super::LETTERS)));
    s.row("z_signed_sum", INTS, 0x0400_2000, "saddv d{fd}, p{pg}, z{fn_}.{size_narrow}");
    for op in "add sub mul div max min maxnm minnm".split(' ') {
        s.using(&format!("sve.f{op}.$T"), FLOATS, MERGING, &["z_float"], op);
    }
    for op in "add max min maxnm minnm".split(' ') {
        s.using(&format!("sve.f{op}v.$T"), "f32 f64", "pg: P, fn: T -> E", &["z_facross"], op);
    }
    s.using("sve.fadda.$T", "f32 f64", "pg: P, fu: E, fn: T -> E", &["z_fadd_ordered"], "");
}

#[rustfmt::skip]
fn products(s: &mut Section) {
    const FUSED: &str = "pg: P, fu: T, fn: T, fm: T -> T";
    for (sign, into_factor, negated) in [("a", "fmad", 0), ("s", "fmsb", 1 << 10)] {
        s.using(&format!("sve.ml{sign}.$T"), INTS, FUSED, &["z_mul_add"], sign);
        s.using(&format!("sve.fml{sign}.$T"), FLOATS, FUSED, &["z_fma"], sign);
        s.using(&format!("sve.{into_factor}.$T"), FLOATS, FUSED, &["z_fma_into_factor"], sign);
        for (lane, z, most, factor, bits) in [("f16", "h", 7, "fm_8}.h[{index@22,20,19", 0x6420_0000), ("f32", "s", 3, "fm_8}.s[{index@20,19", 0x64a0_0000), ("f64", "d", 1, "fm_16}.d[{index@20", 0x64e0_0000)] {
            s.line(&format!("sve.fml{sign}.lane.$T"), lane, &format!("fu: T, fn: T, fm: T, index: 0..{most} -> T"), bits | negated,
                   &format!("fml{sign} z{{fu}}.{z}, z{{fn_}}.{z}, z{{{factor}}}]"));
        }
    }
    for (op, unsigned) in [("sdot", 0), ("udot", 1 << 10)] {
        for (to, from, [wide, narrow], most, factor, bits) in [
            ("i32", "i8", ["s", "b"], 3, "z{fm_8}.b[{index@20,19}]", 0x4480_0000),
            ("i64", "i16", ["d", "h"], 1, "z{fm_16}.h[{index@20}]", 0x44c0_0000),
        ] {
            let (form, start) = (format!("fu: T, fn: V{from}, fm: V{from}"), format!("{op} z{{fu}}.{wide}, z{{fn_}}.{narrow}"));
            s.line(&format!("sve.{op}.$T"), to, &format!("{form} -> T"), bits | unsigned, &format!("{start}, z{{fm}}.{narrow}"));
            s.line(&format!("sve.{op}.lane.$T"), to, &format!("{form}, index: 0..{most} -> T"), bits | unsigned | 1 << 21, &format!("{start}, {factor}"));
        }
    }
}

#[rustfmt::skip]
fn lanes(s: &mut Section) {
    for (op, number) in ["zip1", "zip2", "uzp1", "uzp2", "trn1", "trn2"].into_iter().zip(0..) {
        s.line(&format!("sve.{op}.$T"), ALL, "fn: T, fm: T -> T", 0x0520_6000 | number << 10, &format!("{op} z{{fd}}.{{lane_letter}}, z{{fn_}}.{{lane_letter}}, z{{fm}}.{{lane_letter}}"));
    }
    let table = s.row("z_table", ALL, 0x0520_3000, "tbl z{fd}.{lane_letter}, <z{fn_}.{lane_letter}>, z{fm}.{lane_letter}");
    for lane in ALL.split(' ') {
        s.using("sve.tbl.$T", lane, &format!("fn: T, fm: Vi{} -> T", super::bits_of(lane)), &[&table], "");
    }
    for (op, number) in ["sunpklo", "sunpkhi", "uunpklo", "uunpkhi"].into_iter().zip(0..) {
        let row = s.row(&format!("z_{op}"), INTS, 0x0530_3800 | number << 16, &format!("{op} z{{fd}}.{{size_wide}}, z{{fn_}}.{{size_halved}}"));
        for (to, from) in [("i16", "i8"), ("i32", "i16"), ("i64", "i32")] {
            s.using(&format!("sve.{op}.$T"), to, &format!("fn: V{from} -> T"), &[&row], "");
        }
    }
    // The narrower float is in the low half of each lane of the wider.
    for (name, to, from, wider, bits) in [
        ("f32f16", "f32", "f16", "f32", 0x6589_a000), ("f16f32", "f16", "f32", "f32", 0x6588_a000),
        ("f64f32", "f64", "f32", "f64", 0x65cb_a000), ("f32f64", "f32", "f64", "f64", 0x65ca_a000),
    ] {
        s.line(&format!("sve.fcvt.{name}"), wider, &format!("fu: V{to}, pg: P, fn: V{from} -> V{to}"), bits,
               &format!("fcvt z{{fu}}.{}, p{{pg}}/m, z{{fn_}}.{}", super::letter(to), super::letter(from)));
    }
}
