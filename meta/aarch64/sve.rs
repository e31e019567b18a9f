//! The Scalable Vector Extension. The rows' names start with `z_`, or with `p_` if they give a
//! predicate.
//!
//! A Z register is the float register of the same number. Predicates are regalloc2's third class.

use super::{LETTERS, UNITS, gpr, lane_size, number, scaled, shifted_size, sized_rows, texts};
use crate::meta::table::{Field, Role, Table, choice, custom, field, names};

fn predicate(name: &'static str, role: Role, place: u32) -> Field {
    field(name, role).at(place, 4).vector()
}

#[rustfmt::skip]
pub fn add(t: &mut Table) {
    use Role::*;
    t.fields.extend([
        predicate("pd", Def, 0), predicate("pn", Use, 5), predicate("pm", Use, 16), predicate("pv", Use, 10),
        predicate("pt", Use, 0), predicate("pg", Use, 10).at(10, 3).below(8),
        lane_size("z", &LETTERS),
        lane_size("zf", &LETTERS).within(1, 3),
        lane_size("zw", &LETTERS).at(22, 1).within(2, 3),
        // The size of what holds a lane, which is more than the lane's own if the type is unpacked.
        field("zc", Measured("container_size")).at(22, 2).shown(names(&LETTERS)),
    ]);
    integers(t);
    floats(t);
    predicates(t);
    lanes(t);
    memory(t);
}

#[rustfmt::skip]
fn integers(t: &mut Table) {
    let shift = |name| field(name, Role::Number).scattered(&[(0, 5, 16), (5, 2, 22)]).within(8, 127);
    t.fields.extend([
        choice("z_plain", "ZPlain", "Add=0=add Sub=1=sub Sqadd=4=sqadd Uqadd=5=uqadd Sqsub=6=sqsub Uqsub=7=uqsub").at(10, 3),
        choice("z_product", "ZProduct", "Mul=0=mul Smulh=2=smulh Umulh=3=umulh").at(10, 2),
        choice("z_bitwise", "ZLogic", "And=0=and Orr=1=orr Eor=2=eor Bic=3=bic").at(22, 2),
        choice("z_int", "ZInt", "Add=0=add Sub=1=sub Smax=8=smax Umax=9=umax Smin=10=smin Umin=11=umin Mul=16=mul \
                                 Smulh=18=smulh Umulh=19=umulh Orr=24=orr Eor=25=eor And=26=and Asr=48=asr Lsr=49=lsr Lsl=51=lsl")
            .scattered(&[(0, 5, 16), (5, 1, 15)]),
        choice("z_fused", "Arith", "Add=0=a Sub=1=s").at(13, 1),
        choice("z_unary", "ZUnary", "Abs=6=abs Neg=7=neg Cls=8=cls Clz=9=clz Cnt=10=cnt Not=14=not").at(16, 4),
        choice("z_across", "ZAcross", "Smax=8=smax Umax=9=umax Smin=10=smin Umin=11=umin Or=24=or Eor=25=eor And=26=and").at(16, 5),
        choice("z_fill", "Sign", "Signed=0=a Unsigned=1=l").at(10, 1),
        field("extended", Role::Measured("lane_size")).at(17, 2).within(0, 2).shown(names(&["b", "h", "w"])),
        shift("z_left").shown(texts(128, |value| value - (8 << shifted_size(value)))),
        shift("z_right").shown(texts(128, |value| (16 << shifted_size(value)) - value)),
    ]);
    let letters = texts(128, |value| LETTERS[shifted_size(value)]);
    t.views.extend([
        ("z_left_letter", "z_left", letters.clone()), ("z_right_letter", "z_right", letters),
        ("z_wider", "z", custom("wider_letter")),
    ]);
    sized_rows(t, &[
        ("z_plain", 0x0420_0000, "z", "{z_plain} {Zd}, {Zn}, {Zm}"),
        ("z_product", 0x0420_6000, "z", "{z_product} {Zd}, {Zn}, {Zm}"),
        ("z_logic", 0x0420_3000, "", "{z_bitwise} z{fd}.d, z{fn_}.d, z{fm}.d"),
        ("z_int", 0x0400_0000, "z", "{z_int} {Zu}, p{pg}/m, {Zu}, {Zn}"),
        ("z_divide", 0x0494_0000, "zw", "{sign}div {Zu}, p{pg}/m, {Zu}, {Zn}"),
        ("z_mul_add", 0x0400_4000, "z", "ml{z_fused} {Zu}, p{pg}/m, {Zn}, {Zm}"),
        ("z_unary", 0x0410_a000, "z", "{z_unary} {Zd}, p{pg}/m, {Zn}"),
        ("z_extend", 0x0410_a000, "z_wider", "{sign}xt{extended} {Zd}, p{pg}/m, {Zn}"),
        ("z_rbit", 0x0527_8000, "z", "rbit {Zd}, p{pg}/m, {Zn}"),
        ("z_revb", 0x0524_8000, "zf", "revb {Zd}, p{pg}/m, {Zn}"),
        ("z_shl", 0x0420_9c00, "z_left_letter", "lsl {Zd}, {Zn}, #{z_left}"),
        ("z_shr", 0x0420_9000, "z_right_letter", "{z_fill}sr {Zd}, {Zn}, #{z_right}"),
        ("z_sum", 0x0401_2000, "z", "uaddv d{fd}, p{pg}, {Zn}"),
        ("z_across", 0x0400_2000, "z", "{z_across}v {T}{fd}, p{pg}, {Zn}"),
    ]);
}

#[rustfmt::skip]
fn floats(t: &mut Table) {
    t.fields.extend([
        choice("z_fplain", "ZFloat", "Add=0=add Sub=1=sub Mul=2=mul").at(10, 2),
        choice("z_float", "ZFloat", "Add=0=add Sub=1=sub Mul=2=mul MaxNum=4=maxnm MinNum=5=minnm Max=6=max Min=7=min Div=13=div").at(16, 4),
        choice("z_facross", "ZFloat", "Add=0=add MaxNum=4=maxnm MinNum=5=minnm Max=6=max Min=7=min").at(16, 3),
        choice("z_funary", "ZFunary", "Nearest=0=rintn Up=1=rintp Down=2=rintm Zero=3=rintz Away=4=rinta Sqrt=13=sqrt").at(16, 4),
        choice("z_fsign", "ZUnary", "Abs=6=abs Neg=7=neg").at(16, 1).within(6, 7),
        // The integer's size, then the float's.
        choice("z_sizes", "Sizes", "SS=2=s SD=4=s DS=6=d DD=7=d").scattered(&[(0, 2, 17), (2, 1, 22)]),
    ]);
    t.views.extend([
        ("z_sizes_float", "z_sizes", names(&["", "", "s", "", "d", "", "s", "d"])),
        ("z_fused_into", "z_fused", names(&["ad", "sb"])),
    ]);
    sized_rows(t, &[
        ("z_fplain", 0x6500_0000, "zf", "f{z_fplain} {Zd}, {Zn}, {Zm}"),
        ("z_float", 0x6500_8000, "zf", "f{z_float} {Zu}, p{pg}/m, {Zu}, {Zn}"),
        ("z_fma", 0x6520_0000, "zf", "fml{z_fused} {Zu}, p{pg}/m, {Zn}, {Zm}"),
        ("z_fma_into_factor", 0x6520_8000, "zf", "fm{z_fused_into} {Zu}, p{pg}/m, {Zn}, {Zm}"),
        ("z_funary", 0x6500_a000, "zf", "f{z_funary} {Zd}, p{pg}/m, {Zn}"),
        ("z_fsign", 0x041c_a000, "zf", "f{z_fsign} {Zd}, p{pg}/m, {Zn}"),
        ("z_facross", 0x6500_2000, "zf", "f{z_facross}v {T}{fd}, p{pg}, {Zn}"),
        ("z_fadd_ordered", 0x6518_2000, "zf", "fadda {T}{fu}, p{pg}, {T}{fu}, {Zn}"),
        ("z_promote", 0x65cb_a000, "", "fcvt z{fd}.d, p{pg}/m, z{fn_}.s"),
        ("z_demote", 0x65ca_a000, "", "fcvt z{fd}.s, p{pg}/m, z{fn_}.d"),
        ("z_to_float", 0x6590_a000, "", "{sign}cvtf z{fd}.{z_sizes_float}, p{pg}/m, z{fn_}.{z_sizes}"),
        ("z_to_int", 0x6598_a000, "", "fcvtz{sign} z{fd}.{z_sizes}, p{pg}/m, z{fn_}.{z_sizes_float}"),
    ]);
}

/// The integer comparisons and `whilelo` also set the flags.
#[rustfmt::skip]
fn predicates(t: &mut Table) {
    t.fields.extend([
        choice("p_order", "POrder", "Hs=0=hs Hi=1=hi Ge=8=ge Gt=9=gt Eq=10=eq Ne=11=ne").scattered(&[(0, 1, 4), (1, 3, 13)]),
        choice("p_signed", "PSigned", "Ge=0=ge Gt=1=gt Lt=2=lt Le=3=le Eq=8=eq Ne=9=ne").scattered(&[(0, 1, 4), (1, 3, 13)]),
        choice("p_unsigned", "PUnsigned", "Hs=0=hs Hi=1=hi Lo=2=lo Ls=3=ls").scattered(&[(0, 1, 4), (1, 1, 13)]),
        choice("p_float", "PFloat", "Ge=0=ge Gt=1=gt Eq=2=eq Ne=3=ne Uo=4=uo").scattered(&[(0, 1, 4), (1, 1, 13), (2, 1, 15)]),
        choice("p_logic", "PLogic", "And=0=and Bic=1=bic Eor=2=eor Orr=4=orr").scattered(&[(0, 1, 4), (1, 1, 9), (2, 1, 23)]),
        choice("p_half", "Half", "Low=0=lo High=1=hi").at(16, 1),
        number("imm5", 16, 5).signed(), number("imm7u", 14, 7),
        number("first_lanes", 5, 5).shown(custom("lane_pattern")),
    ]);
    sized_rows(t, &[
        ("p_compare", 0x2400_0000, "z", "cmp{p_order} p{pd}.{T}, p{pg}/z, {Zn}, {Zm}"),
        ("p_compare_signed", 0x2500_0000, "z", "cmp{p_signed} p{pd}.{T}, p{pg}/z, {Zn}, #{imm5}"),
        ("p_compare_unsigned", 0x2420_0000, "z", "cmp{p_unsigned} p{pd}.{T}, p{pg}/z, {Zn}, #{imm7u}"),
        ("p_fcompare", 0x6500_4000, "zf", "fcm{p_float} p{pd}.{T}, p{pg}/z, {Zn}, {Zm}"),
        ("p_logic", 0x2500_4000, "", "{p_logic} p{pd}.b, p{pv}/z, p{pn}.b, p{pm}.b"),
        ("p_select", 0x2500_4210, "", "sel p{pd}.b, p{pv}, p{pn}.b, p{pm}.b"),
        ("p_while_below", 0x2520_1c00, "zc", "whilelo p{pd}.{T}, x{rn}, x{rm}"),
        ("p_unpack", 0x0530_4000, "", "punpk{p_half} p{pd}.h, p{pn}.b"),
        ("p_pack", 0x0520_4800, "zc", "uzp1 p{pd}.{T}, p{pn}.{T}, p{pm}.{T}"),
    ]);
    t.row("p_true", 0x2518_e000, "ptrue p{pd}.{zc}{first_lanes}").constant = true;
    t.row("p_false", 0x2518_e400, "pfalse p{pd}.b").constant = true;
    t.row("p_test", 0x2550_c000, "ptest p{pv}, p{pn}.b").sets_flags = true;
}

#[rustfmt::skip]
fn lanes(t: &mut Table) {
    t.fields.extend([
        number("z_imm8", 5, 8).signed(), number("z_start", 5, 5).signed(),
        choice("z_sign", "Sign", "Signed=0=s Unsigned=1=u").at(17, 1),
        choice("z_half", "Half", "Low=0=lo High=1=hi").at(16, 1),
        field("unpacked", Role::Measured("container_size")).at(22, 2).within(1, 3).shown(names(&LETTERS)),
        number("counted", 22, 2).shown(names(&UNITS)),
        number("times", 16, 4).shown(texts(16, |less| if less == 0 { String::new() } else { format!(", all, mul #{}", less + 1) })),
    ]);
    t.views.extend([
        ("packed", "unpacked", names(&["", "b", "h", "s"])),
        ("z_holder", "z", names(&["w", "w", "w", "x"])),
    ]);
    sized_rows(t, &[
        ("z_dup", 0x0520_3800, "z", "mov {Zd}, {z_holder}{sn}"),
        ("z_dup_lane", 0x0520_2000, "element_letter", "dup {Zd}, z{fn_}.{element}"),
        ("z_index", 0x0420_4000, "zc", "index {Zd}, #{z_start}, #{imm5}"),
        ("z_select", 0x0520_c000, "zc", "sel {Zd}, p{pv}, {Zn}, {Zm}"),
        ("z_or_zero", 0x0510_0000, "z", "mov {Zd}, p{pm}/z, #{z_imm8}"),
        ("z_unpack", 0x0530_3800, "unpacked", "{z_sign}unpk{z_half} {Zd}, z{fn_}.{packed}"),
        ("z_count", 0x0420_e3e0, "", "cnt{counted} x{rd}{times}"),
        ("z_pack", 0x0520_6800, "zc", "uzp1 {Zd}, {Zn}, {Zm}"),
    ]);
    t.row("z_constant", 0x2538_c000, "mov z{fd}.{z}, #{z_imm8}").constant = true;
}

#[rustfmt::skip]
fn memory(t: &mut Table) {
    // Each is the size in memory, then the size of the container. A load that extends the sign has
    // all those bits inverted.
    let sizes = |form: i32| if form >> 2 <= form & 3 { (form >> 2, form & 3, "") } else { (3 - (form >> 2), 3 - (form & 3), "s") };
    let in_memory = |size: i32| UNITS[size as usize];
    t.fields.extend([
        number("loaded", 21, 4).shown(texts(16, |form| format!("{}{}", sizes(form).2, in_memory(sizes(form).0)))),
        number("stored", 21, 4).shown(custom("stored_size")),
        field("scattered", Role::Measured("lane_size")).at(23, 2).shown(texts(4, in_memory)),
        field("scaled", Role::Measured("lane_size")).at(23, 2).within(1, 3).shown(texts(4, in_memory)),
        number("vectors", 16, 4).signed().shown(custom("vector_offset")),
        field("registers", Role::Number).scattered(&[(0, 3, 10), (3, 6, 16)]).signed().shown(custom("vector_offset")),
        gpr("lanes_on", Role::Use, 16).within(0, 30),
    ]);
    for (form, container, scale) in [("loaded", "loaded_letter", "loaded_scale"), ("stored", "stored_letter", "stored_scale")] {
        t.views.push((container, form, texts(16, |form| LETTERS[sizes(form).1 as usize])));
        t.views.push((scale, form, texts(16, |form| scaled(sizes(form).0))));
    }
    t.views.push(("scaled_by", "scaled", texts(4, scaled)));
    sized_rows(t, &[
        ("z_load", 0xa400_a000, "", "ld1{loaded} <z{fd}.{loaded_letter}>, p{pg}/z, [x{sn}{vectors}]"),
        ("z_load_indexed", 0xa400_4000, "", "ld1{loaded} <z{fd}.{loaded_letter}>, p{pg}/z, [x{sn}, x{lanes_on}{loaded_scale}]"),
        ("z_store", 0xe400_e000, "", "st1{stored} <z{ft}.{stored_letter}>, p{pg}, [x{sn}{vectors}]"),
        ("z_store_indexed", 0xe400_4000, "", "st1{stored} <z{ft}.{stored_letter}>, p{pg}, [x{sn}, x{lanes_on}{stored_scale}]"),
        ("z_gather", 0xc420_c000, "", "ld1{scattered} <z{fd}.d>, p{pg}/z, [z{fn_}.d]"),
        ("z_gather_from", 0xc440_c000, "", "ld1{scattered} <z{fd}.d>, p{pg}/z, [x{sn}, z{fm}.d]"),
        ("z_gather_indexed", 0xc460_c000, "", "ld1{scaled} <z{fd}.d>, p{pg}/z, [x{sn}, z{fm}.d{scaled_by}]"),
        ("z_scatter", 0xe440_a000, "", "st1{scattered} <z{ft}.d>, p{pg}, [z{fn_}.d]"),
        ("z_scatter_from", 0xe400_a000, "", "st1{scattered} <z{ft}.d>, p{pg}, [x{sn}, z{fm}.d]"),
        ("z_scatter_indexed", 0xe420_a000, "", "st1{scaled} <z{ft}.d>, p{pg}, [x{sn}, z{fm}.d{scaled_by}]"),
        ("z_reload", 0x8580_4000, "", "ldr z{fd}, [x{sn}{registers}]"),
        ("z_spill", 0xe580_4000, "", "str z{ft}, [x{sn}{registers}]"),
        ("p_reload", 0x8580_0000, "", "ldr p{pd}, [x{sn}{registers}]"),
        ("p_spill", 0xe580_0000, "", "str p{pt}, [x{sn}{registers}]"),
    ]);
}
