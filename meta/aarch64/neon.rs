//! Advanced SIMD, on whole 128-bit registers. The rows' names start with `v_`.
//!
//! A *size* is log2 of a lane's bytes. Where an operation's value has bit 5 set, that is the
//! manual's `U`, and the bits below are its `opcode`.

use super::{LETTERS, fpr, lane_size, number, shifted_size, sized_rows, texts};
use crate::meta::table::{Role, Table, choice, custom, field, names};

const WHOLE: [&str; 4] = ["16b", "8h", "4s", "2d"];
const HALF: [&str; 3] = ["8b", "4h", "2s"];

#[rustfmt::skip]
pub fn add(t: &mut Table) {
    t.fields.extend([
        fpr("fu", Role::Reuse, 0),
        lane_size("any", &WHOLE),
        lane_size("short", &WHOLE).within(0, 2),
        lane_size("shorter", &WHOLE).within(0, 1),
        lane_size("middle", &WHOLE).within(1, 2),
        lane_size("real", &WHOLE).at(22, 1).within(2, 3),
    ]);
    t.views.extend([
        ("short_letter", "short", names(&LETTERS)), ("real_letter", "real", names(&LETTERS)),
        ("short_doubled", "short", names(&WHOLE[1..])),
        ("real_pair", "real", names(&["", "", "2s", "2d"])),
    ]);
    integers(t);
    widths(t);
    floats(t);
    lanes(t);
}

#[rustfmt::skip]
fn integers(t: &mut Table) {
    let binary = |name, ty, variants| choice(name, ty, variants).scattered(&[(0, 5, 11), (5, 1, 29)]);
    let unary = |name, ty, variants| choice(name, ty, variants).scattered(&[(0, 5, 12), (5, 1, 29)]);
    // The lane's bits plus a distance to the left, or twice them less a distance to the right.
    let shift = |name, distance: fn(i32, i32) -> i32| {
        number(name, 16, 7).within(8, 127).shown(texts(128, |value| distance(value, 8 << shifted_size(value))))
    };
    t.fields.extend([
        binary("v_int", "VInt", "Sqadd=1=sqadd Sqsub=5=sqsub Cmgt=6=cmgt Cmge=7=cmge Sshl=8=sshl Add=16=add \
                                 Cmtst=17=cmtst Addp=23=addp Uqadd=33=uqadd Uqsub=37=uqsub Cmhi=38=cmhi \
                                 Cmhs=39=cmhs Ushl=40=ushl Sub=48=sub Cmeq=49=cmeq"),
        binary("v_short", "VShort", "Smax=12=smax Smin=13=smin Sabd=14=sabd Mul=19=mul Urhadd=34=urhadd \
                                     Umax=44=umax Umin=45=umin Uabd=46=uabd Umaxp=52=umaxp"),
        choice("v_fused", "Arith", "Add=0=a Sub=1=s").at(29, 1),
        choice("v_logic", "Logic", "And=0=and Bic=1=bic Orr=2=orr Orn=3=orn Eor=4=eor").scattered(&[(0, 2, 22), (2, 1, 29)]),
        choice("v_blend", "VBlend", "Bsl=1=bsl Bit=2=bit Bif=3=bif").at(22, 2),
        unary("v_unary", "VUnary", "Abs=11=abs Neg=43=neg"),
        unary("v_sign", "VZero", "Gt=8=gt Eq=9=eq Lt=10=lt Ge=40=ge Le=41=le"),
        unary("v_count", "VCount", "Rev64=0=rev64 Cls=4=cls Clz=36=clz"),
        unary("v_across", "VAcross", "Smax=10=smax Smin=26=smin Add=27=add Umax=42=umax Umin=58=umin"),
        choice("v_bytes", "VBytes", "Rev16=0=rev16 Cnt=1=cnt Not=5=mvn Rbit=7=rbit")
            .scattered(&[(0, 1, 14), (1, 1, 22), (2, 1, 29)]),
        choice("u", "Sign", "Signed=0=s Unsigned=1=u").at(29, 1),
        shift("left", |value, bits| value - bits), shift("right", |value, bits| 2 * bits - value),
    ]);
    let lanes = texts(128, |value| WHOLE[shifted_size(value)]);
    t.views.extend([("left_lanes", "left", lanes.clone()), ("right_lanes", "right", lanes)]);
    sized_rows(t, &[
        ("v_int", 0x4e20_0400, "any", "{v_int} {Vd}, {Vn}, {Vm}"),
        ("v_short", 0x4e20_0400, "short", "{v_short} {Vd}, {Vn}, {Vm}"),
        ("v_sqrdmulh", 0x6e20_b400, "middle", "sqrdmulh {Vd}, {Vn}, {Vm}"),
        ("v_mul_add", 0x4e20_9400, "short", "ml{v_fused} {Vu}, {Vn}, {Vm}"),
        ("v_logic", 0x4e20_1c00, "", "{v_logic} v{fd}.16b, v{fn_}.16b, v{fm}.16b"),
        ("v_blend", 0x6e20_1c00, "", "{v_blend} v{fu}.16b, v{fn_}.16b, v{fm}.16b"),
        ("v_unary", 0x4e20_0800, "any", "{v_unary} {Vd}, {Vn}"),
        ("v_compare_zero", 0x4e20_0800, "any", "cm{v_sign} {Vd}, {Vn}, #0"),
        ("v_count", 0x4e20_0800, "short", "{v_count} {Vd}, {Vn}"),
        ("v_rev32", 0x6e20_0800, "shorter", "rev32 {Vd}, {Vn}"),
        ("v_bytes", 0x4e20_1800, "", "{v_bytes} v{fd}.16b, v{fn_}.16b"),
        ("v_across", 0x4e30_0800, "short", "{v_across}v {short_letter}{fd}, {Vn}"),
        ("v_add_halves", 0x5ef1_b800, "", "addp d{fd}, v{fn_}.2d"),
        ("v_shl", 0x4f00_5400, "left_lanes", "shl {Vd}, {Vn}, #{left}"),
        ("v_shr", 0x4f00_0400, "right_lanes", "{u}shr {Vd}, {Vn}, #{right}"),
        ("v_shr_add", 0x4f00_1400, "right_lanes", "{u}sra {Vu}, {Vn}, #{right}"),
        ("v_shr_insert", 0x6f00_4400, "right_lanes", "sri {Vu}, {Vn}, #{right}"),
    ]);
}

/// The instructions whose lanes are wider on one side. The size is that of the narrower.
#[rustfmt::skip]
fn widths(t: &mut Table) {
    t.fields.extend([
        // A size, plus 4 for the upper half of the register.
        field("part", Role::Number).scattered(&[(0, 2, 22), (2, 1, 30)]).within(0, 6).except(3)
            .shown(names(&[&HALF[..], &[""], &WHOLE].concat())),
        choice("v_long", "VLong", "Add=0=add Sub=2=sub Mul=12=mul").at(12, 4),
        choice("v_wide", "Arith", "Add=0=add Sub=1=sub").at(13, 1),
        choice("v_narrow", "VNarrow", "Sqxtn=20=sqxtn Sqxtun=50=sqxtun Uqxtn=52=uqxtn").scattered(&[(0, 5, 12), (5, 1, 29)]),
        number("spread", 16, 6).within(8, 63).shown(texts(64, |value| value - (8 << shifted_size(value)))),
    ]);
    t.views.extend([
        ("upper", "part", texts(7, |part| ["", "2"][part as usize / 4])),
        ("doubled", "part", texts(7, |part| WHOLE[(part as usize + 1) % 4])),
        ("v_wide_fused", "v_wide", names(&["a", "s"])),
        ("short_half", "short", names(&HALF)),
        ("spread_half", "spread", texts(64, |value| HALF[shifted_size(value)])),
        ("spread_whole", "spread", texts(64, |value| WHOLE[shifted_size(value)])),
        ("spread_doubled", "spread", texts(64, |value| WHOLE[shifted_size(value) + 1])),
    ]);
    sized_rows(t, &[
        ("v_long", 0x0e20_0000, "part", "{u}{v_long}l{upper} v{fd}.{doubled}, {Vn}, {Vm}"),
        ("v_wide", 0x0e20_1000, "doubled", "{u}{v_wide}w{upper} {Vd}, {Vn}, v{fm}.{part}"),
        ("v_long_mul_add", 0x0e20_8000, "part", "{u}ml{v_wide_fused}l{upper} v{fu}.{doubled}, {Vn}, {Vm}"),
        ("v_add_pairs", 0x4e20_2800, "short", "{u}addlp v{fd}.{short_doubled}, {Vn}"),
        ("v_widen_low", 0x0f00_a400, "spread_doubled", "{u}shll {Vd}, v{fn_}.{spread_half}, #{spread}"),
        ("v_widen_high", 0x4f00_a400, "spread_doubled", "{u}shll2 {Vd}, v{fn_}.{spread_whole}, #{spread}"),
        ("v_narrow_low", 0x0e20_0800, "short_doubled", "{v_narrow} v{fd}.{short_half}, {Vn}"),
        ("v_narrow_high", 0x4e20_0800, "short_doubled", "{v_narrow}2 v{fu}.{short}, {Vn}"),
    ]);
}

#[rustfmt::skip]
fn floats(t: &mut Table) {
    let unary = |name, ty, variants| choice(name, ty, variants).scattered(&[(0, 3, 12), (3, 1, 16), (4, 1, 23), (5, 1, 29)]);
    t.fields.extend([
        choice("v_float", "VFloat", "MaxNum=0=maxnm Add=2=add Cmeq=4=cmeq Max=6=max MinNum=8=minnm Sub=10=sub Min=14=min \
                                     Addp=18=addp Mul=19=mul Cmge=20=cmge Div=23=div Abd=26=abd Cmgt=28=cmgt")
            .scattered(&[(0, 3, 11), (3, 1, 23), (4, 1, 29)]),
        unary("v_funary", "VFunary", "Nearest=8=frintn Down=9=frintm Scvtf=13=scvtf Abs=23=fabs Up=24=frintp Zero=25=frintz \
                                      Fcvtzs=27=fcvtzs Away=40=frinta Ucvtf=45=ucvtf Neg=55=fneg Fcvtzu=59=fcvtzu Sqrt=63=fsqrt"),
        choice("v_fsign", "VZero", "Gt=8=gt Eq=9=eq Lt=10=lt Ge=40=ge Le=41=le").scattered(&[(0, 2, 12), (3, 1, 15), (5, 1, 29)]),
        choice("v_ffused", "Arith", "Add=0=a Sub=1=s").at(23, 1),
        choice("v_lane_fused", "Arith", "Add=0=a Sub=1=s").at(14, 1),
        choice("v_extreme", "VExtreme", "MaxNum=0=maxnm Max=3=max MinNum=4=minnm Min=7=min").scattered(&[(0, 2, 12), (2, 1, 23)]),
        // A float lane: its offset in words, plus 4 if it is a double.
        field("factor", Role::Number).scattered(&[(0, 1, 21), (1, 1, 11), (2, 1, 22)]).within(0, 6).except(5)
            .shown(names(&["s[0]", "s[1]", "s[2]", "s[3]", "d[0]", "", "d[1]"])),
    ]);
    t.views.push(("factor_lanes", "factor", texts(7, |factor| WHOLE[2 + factor as usize / 4])));
    sized_rows(t, &[
        ("v_float", 0x4e20_c400, "real", "f{v_float} {Vd}, {Vn}, {Vm}"),
        ("v_fma", 0x4e20_cc00, "real", "fml{v_ffused} {Vu}, {Vn}, {Vm}"),
        ("v_fmul_lane", 0x4f80_9000, "factor_lanes", "fmul {Vd}, {Vn}, v{fm}.{factor}"),
        ("v_fma_lane", 0x4f80_1000, "factor_lanes", "fml{v_lane_fused} {Vu}, {Vn}, v{fm}.{factor}"),
        ("v_funary", 0x4e20_8800, "real", "{v_funary} {Vd}, {Vn}"),
        ("v_fcompare_zero", 0x4ea0_4800, "real", "fcm{v_fsign} {Vd}, {Vn}, #0.0"),
        ("v_extreme_of_four", 0x6e30_c800, "", "f{v_extreme}v s{fd}, v{fn_}.4s"),
        ("v_extreme_of_two", 0x7e70_c800, "", "f{v_extreme}p d{fd}, v{fn_}.2d"),
        ("v_fadd_two", 0x7e30_d800, "real_pair", "faddp {real_letter}{fd}, {Vn}"),
        ("v_promote_low", 0x0e61_7800, "", "fcvtl v{fd}.2d, v{fn_}.2s"),
        ("v_promote_high", 0x4e61_7800, "", "fcvtl2 v{fd}.2d, v{fn_}.4s"),
        ("v_demote", 0x0e61_6800, "", "fcvtn v{fd}.2s, v{fn_}.2d"),
    ]);
}

/// Moves of lanes, and constants.
#[rustfmt::skip]
fn lanes(t: &mut Table) {
    let size = |element: i32| element.trailing_zeros() as usize % 4;
    t.fields.extend([
        // One lane: its number, then a one, then as many zeros as its size.
        number("element", 16, 5).within(1, 31).except(16)
            .shown(texts(32, |element| format!("{}[{}]", LETTERS[size(element)], element >> (size(element) + 1)))),
        number("from_byte", 11, 4).shown(custom("source_lane")),
        field("every", Role::Measured("lane_bytes")).at(16, 4).within(1, 8).shown(custom("lanes_of_bytes")),
        number("skipped", 11, 4),
        choice("v_permute", "Permute", "Uzp1=1=uzp1 Trn1=2=trn1 Zip1=3=zip1 Uzp2=5=uzp2 Trn2=6=trn2 Zip2=7=zip2").at(12, 3),
        // The manual's `op` and `cmode`.
        field("pattern", Role::Number).scattered(&[(0, 4, 12), (4, 1, 29)]).shown(custom("pattern_name")),
        field("seed", Role::Number).scattered(&[(0, 5, 5), (5, 3, 16)]).shown(custom("pattern_operands")),
    ]);
    t.views.extend([
        ("element_lanes", "element", texts(32, |element| WHOLE[size(element)])),
        ("element_letter", "element", texts(32, |element| LETTERS[size(element)])),
        ("element_holder", "element", texts(32, |element| if size(element) == 3 { "x" } else { "w" })),
        ("short_element", "element", custom("short_element")),
        ("every_holder", "every", texts(9, |bytes| if bytes == 8 { "x" } else { "w" })),
    ]);
    sized_rows(t, &[
        ("v_dup", 0x4e00_0c00, "every", "dup {Vd}, {every_holder}{rn}"),
        ("v_dup_lane", 0x4e00_0400, "element_lanes", "dup {Vd}, v{fn_}.{element}"),
        ("v_insert", 0x4e00_1c00, "", "mov v{fu}.{element}, {element_holder}{rn}"),
        ("v_insert_lane", 0x6e00_0400, "", "mov v{fu}.{element}, v{fn_}.{from_byte}"),
        ("v_umov", 0x0e00_3c00, "", "umov w{rd}, v{fn_}.{short_element}"),
        ("v_smov", 0x4e00_2c00, "", "smov x{rd}, v{fn_}.{short_element}"),
        ("v_extract", 0x5e00_0400, "", "mov {element_letter}{fd}, v{fn_}.{element}"),
        ("v_ext", 0x6e00_0000, "", "ext v{fd}.16b, v{fn_}.16b, v{fm}.16b, #{skipped}"),
        ("v_permute", 0x4e00_0800, "any", "{v_permute} {Vd}, {Vn}, {Vm}"),
        ("v_tbl", 0x4e00_0000, "", "tbl v{fd}.16b, <v{fn_}.16b>, v{fm}.16b"),
        ("v_tbx", 0x4e00_1000, "", "tbx v{fu}.16b, <v{fn_}.16b>, v{fm}.16b"),
        ("v_pattern", 0x4f00_0400, "", "{pattern} v{fd}.{seed}"),
        ("v_literal", 0x9c00_0000, "", "ldr q{fd}, {to19}"),
    ]);
    t.pseudo("v_constant", "{fdef} {low} {high} {first} {count}").constant = true;
}
