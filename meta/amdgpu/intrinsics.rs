//! AMDGPU's intrinsics, in the notation of `meta/intrinsics.rs`. Rules in `isle/amdgpu/` lower them.
//!
//! One whose result depends on which lanes run it is `Ordered` or a `Barrier`, so that no fold
//! moves it or merges it with another.

use crate::meta::intrinsics::Intrinsic;
use crate::meta::opcodes::Effect::{self, Barrier, Ordered, Pure};

/// A family, the types at the end of its name, a form and an effect.
type Row = (&'static str, &'static str, &'static str, Effect);

const ID: &str = "-> i32";
const ADDRESS: &str = "-> i64";
const SINGLE: &str = "x: f32 -> f32";
const DOUBLE: &str = "x: f64 -> f64";
const FIELD: &str = "x: i32, offset: i32, width: i32 -> i32";

#[rustfmt::skip]
const ROWS: &[Row] = &[
    ("workitem.id.x", "", ID, Pure),
    ("workitem.id.y", "", ID, Pure),
    ("workitem.id.z", "", ID, Pure),
    ("workgroup.id.x", "", ID, Pure),
    ("workgroup.id.y", "", ID, Pure),
    ("workgroup.id.z", "", ID, Pure),
    ("groupstaticsize", "", ID, Pure),
    ("kernarg.segment.ptr", "", ADDRESS, Pure),
    ("implicitarg.ptr", "", ADDRESS, Pure),
    ("dispatch.ptr", "", ADDRESS, Pure),

    // LLVM has address spaces and `fence` for these four.
    ("local.base", "", ADDRESS, Pure),
    ("private.base", "", ADDRESS, Pure),
    ("acquire", "", "scope: 0..3", Barrier),
    ("release", "", "scope: 0..3", Barrier),

    ("s.barrier", "", "", Barrier),
    ("wave.barrier", "", "", Barrier),
    ("mbcnt.lo", "", "mask: i32, base: i32 -> i32", Pure),
    ("mbcnt.hi", "", "mask: i32, base: i32 -> i32", Pure),
    ("ballot", ".i64", "condition: i8 -> i64", Ordered),
    ("readfirstlane", ".i32", "x: i32 -> i32", Ordered),
    ("readlane", ".i32", "x: i32, lane: i32 -> i32", Ordered),
    ("ds.bpermute", "", "address: i32, x: i32 -> i32", Ordered),
    ("ds.permute", "", "address: i32, x: i32 -> i32", Ordered),
    ("ds.swizzle", "", "x: i32, pattern: 0..65535 -> i32", Ordered),
    ("update.dpp", ".i32", "old: i32, x: i32, control: 0..351, rows: 0..15, banks: 0..15, bound: 0..1 -> i32", Ordered),

    ("rcp", ".f32", SINGLE, Pure),
    ("rcp", ".f64", DOUBLE, Pure),
    ("rsq", ".f32", SINGLE, Pure),
    ("rsq", ".f64", DOUBLE, Pure),
    ("sqrt", ".f32", SINGLE, Pure),
    ("exp2", ".f32", SINGLE, Pure),
    ("log", ".f32", SINGLE, Pure),
    ("sin", ".f32", SINGLE, Pure),
    ("cos", ".f32", SINGLE, Pure),
    ("fract", ".f32", SINGLE, Pure),
    ("ldexp", ".f32", "x: f32, exponent: i32 -> f32", Pure),
    ("ldexp", ".f64", "x: f64, exponent: i32 -> f64", Pure),
    ("perm", "", "high: i32, low: i32, picks: i32 -> i32", Pure),
    ("ubfe", ".i32", FIELD, Pure),
    ("sbfe", ".i32", FIELD, Pure),
];

/// Each matrix product's shape, the type of its factors, and that of its sum.
const PRODUCTS: &[(&str, &str, &str)] = &[
    ("16x16x4f32", "f32", "f32x4"),
    ("32x32x2f32", "f32", "f32x16"),
    ("16x16x16f16", "f16x4", "f32x4"),
    ("32x32x8f16", "f16x4", "f32x16"),
    ("16x16x16bf16.1k", "i16x4", "f32x4"),
    ("32x32x8bf16.1k", "i16x4", "f32x16"),
];

pub fn table() -> Vec<Intrinsic> {
    let row = |family: &str, types: &str, form: &str, effect| {
        let family = format!("amdgcn.{family}");
        Intrinsic::new(format!("{family}{types}"), family, form, effect, "")
    };
    let product = |(shape, factor, sum): &(&str, &str, &str)| {
        let literals = "cbsz: 0..0, abid: 0..0, blgp: 0..0";
        let form = format!("a: {factor}, b: {factor}, c: {sum}, {literals} -> {sum}");
        row(&format!("mfma.f32.{shape}"), "", &form, Ordered)
    };
    let plain = ROWS.iter().map(|&(family, types, form, effect)| row(family, types, form, effect));
    plain.chain(PRODUCTS.iter().map(product)).collect()
}
