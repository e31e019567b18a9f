//! The V extension. A row stands for a family of instructions that differ only in their `funct6`.

use super::{bits, f, number};
use crate::meta::table::{Field, Role, Table, choice, custom, field};

// The kinds of operands, as the manual names the values of `funct3`.
const IVV: u32 = 0;
const FVV: u32 = 1;
const MVV: u32 = 2;
const IVI: u32 = 3;
const IVX: u32 = 4;
const FVF: u32 = 5;
const MVX: u32 = 6;

const UNMASKED: u32 = 1 << 25;

/// The fixed bits of an instruction that takes a mask from v0.
const fn masked(funct6: u32, kind: u32) -> u32 {
    bits(funct6 << 1, 0, kind, 0x57)
}

const fn plain(funct6: u32, kind: u32) -> u32 {
    masked(funct6, kind) | UNMASKED
}

/// An instruction of one operand, which `vs1` tells from the others of its `funct6`.
const fn unary(funct6: u32, kind: u32, vs1: u32) -> u32 {
    plain(funct6, kind) | vs1 << 15
}

fn v(name: &'static str, role: Role, place: u32) -> Field {
    field(name, role).at(place, 5).vector().shown(custom("vector"))
}

/// Those of an enum's `variants` that a form has: all but the ones that it `lacks`.
fn family(name: &'static str, ty: &'static str, variants: &'static str, lacks: &str) -> Field {
    let Role::Choice(_, mut variants) = choice(name, ty, variants).role else { unreachable!() };
    variants.retain(|variant| !lacks.split(' ').any(|lacked| lacked == variant.0));
    field(name, Role::Choice(ty, variants)).at(26, 6)
}

pub fn add_rows(t: &mut Table) {
    fields(t);
    families(t);
    without_needs(t);
    t.pseudo("zero_vector", "{vd}").constant = true;
    t.pseudo("pooled_vector", "{vd} {word0} {word1} {word2} {word3}").constant = true;
    // From here on, each row starts with what it needs of `vl` and `vtype`.
    t.pseudo("load_vector", "{need} {vd} {base} {offset}");
    t.pseudo("store_vector", "{need} {vs3} {base} {offset}");
    t.pseudo("load_masked", "{need} {vd_kept} {base} {offset} {v0}");
    t.pseudo("store_masked", "{need} {vs3} {base} {offset} {v0}");
    t.pseudo("slide_up", "{need} {vd_reused} {vs2} {uimm5}");
    for &(name, bits, syntax) in ROWS {
        t.row(name, bits, &format!("{{need}}{syntax}"));
    }
}

#[rustfmt::skip]
fn fields(t: &mut Table) {
    use Role::*;
    t.fields.extend([
        choice("need", "Need", "E8=0 E16=1 E32=2 E64=3 Half8=4 Half16=5 Half32=6 Whole=7 \
                                Aligned2=8 Aligned4=9 Aligned8=10").within(0, 10),
        v("vd", Def, 7), v("vd_early", EarlyDef, 7), v("vd_reused", Reuse, 7),
        v("vs1", Use, 15), v("vs2", Use, 20), v("vs3", Use, 7),
        // No result but a mask or a reduction's may overwrite the mask that governs it.
        field("v0", Use).vector().within(0, 0).throughout(0).shown(custom("vector")),
        v("vd_merged", Def, 7).except(0), v("vd_kept", Reuse, 7).except(0),
        v("vd_and_vs2", Reuse, 7).scattered(&[(0, 5, 7), (0, 5, 20)]).except(0),
        f("fscalar", Use, 15),
        number("imm5", &[(0, 5, 15)]).signed(), number("uimm5", &[(0, 5, 15)]),
        choice("eew", "Element", "E8=0=8 E16=5=16 E32=6=32 E64=7=64").at(12, 3),
        number("sew", &[(0, 2, 23)]).shown(custom("element_bits")),
        choice("lmul", "Group", "One=0=m1 Half=7=mf2").at(20, 3),
        choice("frm", "Round", "Nearest=0=0 Zero=1=1 Down=2=2 Up=3=3 Away=4=4").at(15, 3),
    ]);
    t.fields.extend(["word0", "word1", "word2", "word3"].map(|name| field(name, Number)));
    // A source that may not be the result, which is the row's argument of this number.
    t.views.extend([
        ("vs2!0", "vs2", custom("vector_unlike::<0>")),
        ("vs2!1", "vs2", custom("vector_unlike::<1>")), ("vs1!1", "vs1", custom("vector_unlike::<1>")),
        ("vs2!2", "vs2", custom("vector_unlike::<2>")),
    ]);
}

#[rustfmt::skip]
fn families(t: &mut Table) {
    const INT: &str = "Add=0=add Sub=2=sub Rsub=3=rsub Minu=4=minu Min=5=min Maxu=6=maxu Max=7=max \
        And=9=and Or=10=or Xor=11=xor Saddu=32=saddu Sadd=33=sadd Ssubu=34=ssubu Ssub=35=ssub \
        Sll=37=sll Smul=39=smul Srl=40=srl Sra=41=sra";
    const MUL: &str = "Aaddu=8=aaddu Divu=32=divu Div=33=div Remu=34=remu Rem=35=rem \
        Mulhu=36=mulhu Mul=37=mul Mulh=39=mulh";
    const FLOAT: &str = "Add=0=add Sub=2=sub Min=4=min Max=6=max Sgnj=8=sgnj Sgnjn=9=sgnjn \
        Sgnjx=10=sgnjx Div=32=div Rdiv=33=rdiv Mul=36=mul Rsub=39=rsub";
    const COMPARE: &str = "Eq=24=eq Ne=25=ne Ltu=26=ltu Lt=27=lt Leu=28=leu Le=29=le Gtu=30=gtu Gt=31=gt";
    const FLOAT_COMPARE: &str = "Eq=24=eq Le=25=le Lt=27=lt Ne=28=ne Gt=29=gt Ge=31=ge";
    t.fields.extend([
        family("int_vv", "IntOp", INT, "Rsub"),
        family("int_vx", "IntOp", INT, ""),
        family("int_vi", "IntOp", INT, "Sub Minu Min Maxu Max Ssubu Ssub Sll Smul Srl Sra"),
        family("shift", "IntOp", "Sll=37=sll Srl=40=srl Sra=41=sra", ""),
        family("mul", "MulOp", MUL, ""),
        family("accumulate", "Accumulate", "Add=45=macc Subtract=47=nmsac", ""),
        family("narrow", "Narrow", "Srl=44=srl Clipu=46=clipu Clip=47=clip", ""),
        family("float_vv", "FloatOp", FLOAT, "Rdiv Rsub"),
        family("float_vf", "FloatOp", FLOAT, ""),
        family("compare_vv", "Compare", COMPARE, "Gtu Gt"),
        family("compare_vx", "Compare", COMPARE, ""),
        family("compare_vi", "Compare", COMPARE, "Ltu Lt"),
        family("fcompare_vv", "FloatCompare", FLOAT_COMPARE, "Gt Ge"),
        family("fcompare_vf", "FloatCompare", FLOAT_COMPARE, ""),
        family("logic", "MaskOp", "Andn=24=andn And=25=and Or=26=or Xor=27=xor Orn=28=orn Nand=29=nand Nor=30=nor", ""),
        family("reduce", "Reduce", "Sum=0=sum And=1=and Or=2=or Xor=3=xor Minu=4=minu Min=5=min Maxu=6=maxu Max=7=max", ""),
        family("freduce", "FloatReduce", "Sum=1=usum OrderedSum=3=osum Min=5=min Max=7=max", ""),
        choice("macc", "Negated", "Neither=0=macc Both=1=nmacc Addend=2=msac Product=3=nmsac").at(26, 2),
        choice("madd", "Negated", "Neither=0=madd Both=1=nmadd Addend=2=msub Product=3=nmsub").at(26, 2),
        choice("extend", "Fill", "Zeros=0=z Signs=1=s").at(15, 1),
        choice("convert", "Convert", "Rounded=1=x.f FromUnsigned=2=f.xu FromSigned=3=f.x \
                                      ToUnsigned=6=rtz.xu.f ToSigned=7=rtz.x.f").at(15, 3),
    ]);
}

/// Rows that set the state or do not read it, and those that only pseudo-instructions become.
#[rustfmt::skip]
fn without_needs(t: &mut Table) {
    t.row("vsetivli", 0xc400_7057, "vsetivli zero, {uimm5}, e{sew}, {lmul}, ta, mu");
    t.row("round_up_halves", 0x00a0_5073, "csrwi vxrm, 0");
    t.row("fsrmi", 0x0020_5073, "fsrmi {rd}, {frm}");
    t.row("fsrm", 0x0020_1073, "fsrm {rs1}");
    t.row("vmv1r", plain(39, IVI), "vmv1r.v {vd}, {vs2}");
    t.row("vle", 0x07 | UNMASKED, "vle{eew}.v {vd}, ({rs1})");
    t.row("vse", 0x27 | UNMASKED, "vse{eew}.v {vs3}, ({rs1})");
    t.row("vle_masked", 0x07, "vle{eew}.v {vd_merged}, ({rs1}), v0.t");
    t.row("vse_masked", 0x27, "vse{eew}.v {vs3}, ({rs1}), v0.t");
    t.row("vslideup", plain(14, IVI), "vslideup.vi {vd}, {vs2!0}, {uimm5}");
}

#[rustfmt::skip]
const ROWS: &[(&str, u32, &str)] = &[
    ("vint_vv", plain(0, IVV), "v{int_vv}.vv {vd}, {vs2}, {vs1}"),
    ("vint_vx", plain(0, IVX), "v{int_vx}.vx {vd}, {vs2}, {rs1}"),
    ("vint_vi", plain(0, IVI), "v{int_vi}.vi {vd}, {vs2}, {imm5}"),
    ("vshift_vi", plain(0, IVI), "v{shift}.vi {vd}, {vs2}, {uimm5}"),
    ("vmul_vv", plain(0, MVV), "v{mul}.vv {vd}, {vs2}, {vs1}"),
    ("vmul_vx", plain(0, MVX), "v{mul}.vx {vd}, {vs2}, {rs1}"),
    ("vaccumulate_vv", plain(0, MVV), "v{accumulate}.vv {vd_reused}, {vs1}, {vs2}"),
    ("vaccumulate_vx", plain(0, MVX), "v{accumulate}.vx {vd_reused}, {rs1}, {vs2}"),
    ("vadd_masked", masked(0, IVI), "vadd.vi {vd_and_vs2}, {vd_and_vs2}, {imm5}, {v0}.t"),
    ("vreduce", plain(0, MVV), "vred{reduce}.vs {vd}, {vs2}, {vs1}"),

    ("vfloat_vv", plain(0, FVV), "vf{float_vv}.vv {vd}, {vs2}, {vs1}"),
    ("vfloat_vf", plain(0, FVF), "vf{float_vf}.vf {vd}, {vs2}, {fscalar}"),
    ("vfadd_masked", masked(0, FVV), "vfadd.vv {vd_kept}, {vs2}, {vs1}, {v0}.t"),
    ("vfmacc_vv", plain(44, FVV), "vf{macc}.vv {vd_reused}, {vs1}, {vs2}"),
    ("vfmacc_vf", plain(44, FVF), "vf{macc}.vf {vd_reused}, {fscalar}, {vs2}"),
    ("vfmadd_vv", plain(40, FVV), "vf{madd}.vv {vd_reused}, {vs1}, {vs2}"),
    ("vfmadd_vf", plain(40, FVF), "vf{madd}.vf {vd_reused}, {fscalar}, {vs2}"),
    ("vfsqrt", unary(19, FVV, 0), "vfsqrt.v {vd}, {vs2}"),
    ("vfcvt", unary(18, FVV, 0), "vfcvt.{convert}.v {vd}, {vs2}"),
    ("vfreduce", plain(0, FVV), "vfred{freduce}.vs {vd}, {vs2}, {vs1}"),
    ("vfredosum_masked", masked(3, FVV), "vfredosum.vs {vd}, {vs2}, {vs1}, {v0}.t"),

    ("vcompare_vv", plain(0, IVV), "vms{compare_vv}.vv {vd}, {vs2}, {vs1}"),
    ("vcompare_vx", plain(0, IVX), "vms{compare_vx}.vx {vd}, {vs2}, {rs1}"),
    ("vcompare_vi", plain(0, IVI), "vms{compare_vi}.vi {vd}, {vs2}, {imm5}"),
    ("vfcompare_vv", plain(0, FVV), "vmf{fcompare_vv}.vv {vd}, {vs2}, {vs1}"),
    ("vfcompare_vf", plain(0, FVF), "vmf{fcompare_vf}.vf {vd}, {vs2}, {fscalar}"),
    ("vmask", plain(0, MVV), "vm{logic}.mm {vd}, {vs2}, {vs1}"),
    ("vcpop", unary(16, MVV, 16), "vcpop.m {rd}, {vs2}"),
    ("vmerge_vv", masked(23, IVV), "vmerge.vvm {vd_merged}, {vs2}, {vs1}, {v0}"),
    ("vmerge_vx", masked(23, IVX), "vmerge.vxm {vd_merged}, {vs2}, {rs1}, {v0}"),
    ("vmerge_vi", masked(23, IVI), "vmerge.vim {vd_merged}, {vs2}, {imm5}, {v0}"),
    ("vfmerge", masked(23, FVF), "vfmerge.vfm {vd_merged}, {vs2}, {fscalar}, {v0}"),

    ("vmv_v_x", plain(23, IVX), "vmv.v.x {vd}, {rs1}"),
    ("vmv_v_i", plain(23, IVI), "vmv.v.i {vd}, {imm5}"),
    ("vfmv_v_f", plain(23, FVF), "vfmv.v.f {vd}, {fscalar}"),
    ("vmv_s_x", plain(16, MVX), "vmv.s.x {vd}, {rs1}"),
    ("vfmv_s_f", plain(16, FVF), "vfmv.s.f {vd}, {fscalar}"),
    ("vmv_x_s", unary(16, MVV, 0), "vmv.x.s {rd}, {vs2}"),
    ("vfmv_f_s", unary(16, FVV, 0), "vfmv.f.s {fd}, {vs2}"),
    ("vid", unary(20, MVV, 17), "vid.v {vd}"),
    ("vslidedown", plain(15, IVI), "vslidedown.vi {vd}, {vs2}, {uimm5}"),
    ("vslide1down", plain(15, MVX), "vslide1down.vx {vd}, {vs2}, {rs1}"),
    ("vfslide1down", plain(15, FVF), "vfslide1down.vf {vd}, {vs2}, {fscalar}"),
    ("vnarrow", plain(0, IVI), "vn{narrow}.wi {vd}, {vs2}, {uimm5}"),
    ("vnsrl_wx", plain(44, IVX), "vnsrl.wx {vd}, {vs2}, {rs1}"),
    ("vfncvt", unary(18, FVV, 20), "vfncvt.f.f.w {vd}, {vs2}"),

    // What gathers or widens may not overwrite a source. The old value of a reused register is never
    // one of the sources here, so that too keeps them apart.
    ("vrgather_vv", plain(12, IVV), "vrgather.vv {vd_early}, {vs2!1}, {vs1!1}"),
    ("vrgather_vi", plain(12, IVI), "vrgather.vi {vd_early}, {vs2!1}, {uimm5}"),
    ("vrgather_masked", masked(12, IVV), "vrgather.vv {vd_kept}, {vs2!1}, {vs1!1}, {v0}.t"),
    ("vextend_vf2", unary(18, MVV, 6), "v{extend}ext.vf2 {vd_early}, {vs2!2}"),
    ("vextend_vf4", unary(18, MVV, 4), "v{extend}ext.vf4 {vd_early}, {vs2!2}"),
    ("vwaddu", plain(48, MVV), "vwaddu.vv {vd_early}, {vs2!1}, {vs1!1}"),
    ("vwmaccu", plain(60, MVX), "vwmaccu.vx {vd_reused}, {rs1}, {vs2!1}"),
    ("vfwcvt", unary(18, FVV, 12), "vfwcvt.f.f.v {vd_early}, {vs2!1}"),
];
