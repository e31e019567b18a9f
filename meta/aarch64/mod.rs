//! The AArch64 instruction table. `meta/table.rs` explains the notation.
//!
//! Register 31 is the zero register in some fields and the stack pointer in others. We number the
//! stack pointer -1, so that the encoder refuses either where the other is meant.

mod modes;
mod neon;
mod sme;
mod sve;

use super::table::{Field, Role, Table, choice, custom, field, names};

fn gpr(name: &'static str, role: Role, place: u32) -> Field {
    field(name, role).at(place, 5).shown(custom("register"))
}

fn gpr_or_sp(name: &'static str, role: Role, place: u32) -> Field {
    gpr(name, role, place).within(-1, 30)
}

fn fpr(name: &'static str, role: Role, place: u32) -> Field {
    field(name, role).at(place, 5).float()
}

fn number(name: &'static str, place: u32, length: u32) -> Field {
    field(name, Role::Number).at(place, length)
}

/// Selects 64 bits rather than 32, by setting each of `places`.
fn size(name: &'static str, places: &[u32], prefixes: [&str; 2]) -> Field {
    let runs: Vec<_> = places.iter().map(|&place| (0, 1, place)).collect();
    field(name, Role::Size(64)).scattered(&runs).shown(names(&prefixes))
}

fn label(name: &'static str, place: u32, length: u32) -> Field {
    field(name, Role::Label).scattered(&[(2, length, place)]).signed()
}

/// How assembly names a lane of each size.
const LETTERS: [&str; 4] = ["b", "h", "s", "d"];

/// How a mnemonic names one.
const UNITS: [&str; 4] = ["b", "h", "w", "d"];

/// How an address shows that its index counts lanes of a size.
fn scaled(size: i32) -> String {
    if size == 0 { String::new() } else { format!(", lsl #{size}") }
}

/// The size of the lanes that a shift's immediate is for, which its highest set bit gives.
fn shifted_size(immediate: i32) -> usize {
    (immediate / 8).max(1).ilog2() as usize
}

/// Log2 of the bytes of a type's lanes.
fn lane_size(name: &'static str, texts: &[&str]) -> Field {
    field(name, Role::Measured("lane_size")).at(22, 2).shown(names(texts))
}

/// Prints each value below `count` as `text` says.
fn texts<T: ToString>(count: i32, text: impl Fn(i32) -> T) -> String {
    let texts: Vec<_> = (0..count).map(|value| text(value).to_string()).collect();
    names(&texts.iter().map(String::as_str).collect::<Vec<_>>())
}

/// Adds rows of vector instructions. After its bits, each names the field that gives its lanes:
/// `{T}` is that field, and `{Vd}`, `{Zn}` and the like are registers with those lanes.
fn sized_rows(t: &mut Table, rows: &[(&str, u32, &str, &str)]) {
    for &(name, bits, lanes, syntax) in rows {
        let mut syntax = syntax.to_owned();
        for (letter, field) in [('d', "fd"), ('u', "fu"), ('n', "fn_"), ('m', "fm")] {
            syntax = syntax.replace(&format!("{{V{letter}}}"), &format!("v{{{field}}}.{{T}}"));
            syntax = syntax.replace(&format!("{{Z{letter}}}"), &format!("z{{{field}}}.{{T}}"));
        }
        t.row(name, bits, &syntax.replace("{T}", &format!("{{{lanes}}}")));
    }
}

const CONDITIONS: &str = "Eq=0=eq Ne=1=ne Hs=2=hs Lo=3=lo Mi=4=mi Pl=5=pl Vs=6=vs Vc=7=vc \
                          Hi=8=hi Ls=9=ls Ge=10=ge Lt=11=lt Gt=12=gt Le=13=le";

#[rustfmt::skip]
pub fn table() -> Table {
    use Role::*;
    let mut t = Table::new("aarch64", "a64");
    t.features = &["lse", "csdb", "sve2", "sme"];
    t.fields.extend([
        gpr("rd", Def, 0), gpr("rn", Use, 5), gpr("rm", Use, 16), gpr("ra", Use, 10), gpr("rt", Use, 0),
        gpr_or_sp("sd", Def, 0), gpr_or_sp("sn", Use, 5),
        fpr("fd", Def, 0), fpr("fn_", Use, 5), fpr("fm", Use, 16), fpr("fa", Use, 10), fpr("ft", Use, 0),
        size("sf", &[31], ["w", "x"]), size("fp", &[22], ["s", "d"]),
        choice("cc", "Cc", CONDITIONS).at(12, 4),
    ]);
    t.macros.extend([
        ("{Rd}", "{sf}{rd}"), ("{Rn}", "{sf}{rn}"), ("{Rm}", "{sf}{rm}"), ("{Ra}", "{sf}{ra}"),
        ("{Sd}", "{sf}{sd}"), ("{Sn}", "{sf}{sn}"),
        ("{Fd}", "{fp}{fd}"), ("{Fn}", "{fp}{fn_}"), ("{Fm}", "{fp}{fm}"), ("{Fa}", "{fp}{fa}"),
    ]);
    integers(&mut t);
    control(&mut t);
    memory(&mut t);
    floats(&mut t);
    neon::add(&mut t);
    sve::add(&mut t);
    sme::add(&mut t);
    modes::add(&mut t);
    t
}

#[rustfmt::skip]
fn integers(t: &mut Table) {
    t.fields.extend([
        choice("arith", "Arith", "Add=0=add Sub=1=sub").at(30, 1),
        choice("logic", "Logic", "And=0=and Bic=1=bic Orr=2=orr Orn=3=orn Eor=4=eor Eon=5=eon")
            .scattered(&[(0, 1, 21), (1, 2, 29)]),
        choice("plain", "Logic", "And=0=and Orr=2=orr Eor=4=eor").scattered(&[(1, 2, 29)]),
        choice("shift", "Shift", "Lsl=0=lsl Lsr=1=lsr Asr=2=asr").at(22, 2),
        choice("shifter", "Shift", "Lsl=0=lsl Lsr=1=lsr Asr=2=asr Ror=3=ror").at(10, 2),
        choice("extend", "Extend", "Uxtb=0=uxtb Uxth=1=uxth Uxtw=2=uxtw Sxtb=4=sxtb Sxth=5=sxth Sxtw=6=sxtw").at(13, 3),
        choice("wide", "Wide", "Not=0=n Zero=2=z Keep=3=k").at(29, 2),
        choice("fill", "Fill", "Signs=0=s Zeros=2=u").at(29, 2),
        choice("fused", "Arith", "Add=0=add Sub=1=sub").at(15, 1),
        choice("otherwise", "Otherwise", "Same=0=el Increment=1=inc Invert=2=inv Negate=3=neg")
            .scattered(&[(0, 1, 10), (1, 1, 30)]),
        number("amount", 10, 6).shown(custom("amount")),
        number("immr", 16, 6).shown(custom("amount")),
        number("scale", 10, 3).within(0, 4),
        number("imm12", 10, 13).shown(custom("shifted_12")),
        number("bitmask", 10, 13).shown(custom("bitmask")),
        number("lsb", 10, 6).shown(custom("first_amount")),
        number("tested", 10, 13).shown(custom("first_bitmask")),
        number("imm16", 5, 16),
        number("hw", 21, 2).shown(custom("half_word")),
        size("sfn", &[31, 22], ["w", "x"]), size("sfr", &[31, 10], ["w", "x"]),
    ]);
    t.views.extend([
        ("with_carry", "arith", names(&["adc", "sbc"])),
        ("compare", "arith", names(&["cmn", "cmp"])),
        ("not_cc", "cc", names(&["ne", "eq", "lo", "hs", "pl", "mi", "vc", "vs", "ls", "hi", "lt", "ge", "le", "gt"])),
    ]);
    for (name, bits, syntax) in [
        ("arith", 0x0b00_0000, "{arith} {Rd}, {Rn}, {Rm}"),
        ("arith_shifted", 0x0b00_0000, "{arith} {Rd}, {Rn}, {Rm}, {shift} #{amount}"),
        ("arith_extended", 0x0b20_0000, "{arith} {Sd}, {Sn}, w{rm}, {extend} #{scale}"),
        ("arith_sp", 0x8b20_6000, "{arith} x{sd}, x{sn}, x{rm}, uxtx"),
        ("arith_imm", 0x1100_0000, "{arith} {Sd}, {Sn}, {imm12}"),
        ("arith_flags", 0xab00_0000, "{arith}s x{rd}, x{rn}, x{rm}"),
        ("arith_carry", 0xba00_0000, "{with_carry}s x{rd}, x{rn}, x{rm}"),
        ("neg", 0x4b00_03e0, "neg {Rd}, {Rm}"),
        ("logic", 0x0a00_0000, "{logic} {Rd}, {Rn}, {Rm}"),
        ("logic_shifted", 0x0a00_0000, "{logic} {Rd}, {Rn}, {Rm}, {shift} #{amount}"),
        ("logic_imm", 0x1200_0000, "{plain} {Sd}, {Rn}, #{bitmask}"),
        ("mov", 0x2a00_03e0, "mov {Rd}, {Rm}"),
        ("mvn", 0x2a20_03e0, "mvn {Rd}, {Rm}"),
        ("mov_wide", 0x1280_0000, "mov{wide} {Rd}, #{imm16}{hw}"),
        ("bitfield", 0x1300_0000, "{fill}bfm {sfn}{rd}, {sfn}{rn}, #{immr}, #{amount}"),
        ("extr", 0x1380_0000, "extr {sfn}{rd}, {sfn}{rn}, {sfn}{rm}, #{lsb}"),
        ("shift", 0x1ac0_2000, "{shifter} {Rd}, {Rn}, {Rm}"),
        ("udiv", 0x1ac0_0800, "udiv {Rd}, {Rn}, {Rm}"),
        ("sdiv", 0x1ac0_0c00, "sdiv {Rd}, {Rn}, {Rm}"),
        ("mul", 0x1b00_7c00, "mul {Rd}, {Rn}, {Rm}"),
        ("mul_add", 0x1b00_0000, "m{fused} {Rd}, {Rn}, {Rm}, {Ra}"),
        ("smull", 0x9b20_7c00, "smull x{rd}, w{rn}, w{rm}"),
        ("umull", 0x9ba0_7c00, "umull x{rd}, w{rn}, w{rm}"),
        ("smulh", 0x9b40_7c00, "smulh x{rd}, x{rn}, x{rm}"),
        ("umulh", 0x9bc0_7c00, "umulh x{rd}, x{rn}, x{rm}"),
        ("rbit", 0x5ac0_0000, "rbit {Rd}, {Rn}"),
        ("rev", 0x5ac0_0800, "rev {sfr}{rd}, {sfr}{rn}"),
        ("clz", 0x5ac0_1000, "clz {Rd}, {Rn}"),
        ("cls", 0x5ac0_1400, "cls {Rd}, {Rn}"),
        ("csel", 0x1a80_0000, "cs{otherwise} {Rd}, {Rn}, {Rm}, {cc}"),
        ("set_unless", 0x1a9f_07e0, "cset {Rd}, {not_cc}"),
    ] {
        t.row(name, bits, syntax);
    }
    for (name, bits, syntax) in [
        ("compare", 0x2b00_001f, "{compare} {Rn}, {Rm}"),
        ("compare_imm", 0x3100_001f, "{compare} {Sn}, {imm12}"),
        ("compare_sp", 0xeb20_63ff, "cmp sp, x{rm}"),
        ("tst", 0x6a00_001f, "tst {Rn}, {Rm}"),
        ("tst_imm", 0x7200_001f, "tst {Rn}, #{tested}"),
    ] {
        t.row(name, bits, syntax).sets_flags = true;
    }
}

#[rustfmt::skip]
fn control(t: &mut Table) {
    t.fields.extend([
        label("to26", 0, 26), label("to19", 5, 19), label("to14", 5, 14),
        field("to21", Role::Label).scattered(&[(0, 2, 29), (2, 19, 5)]).signed(),
        choice("when", "Cc", CONDITIONS).at(0, 4),
        choice("zero", "Cc", "Eq=0=z Ne=1=nz").at(24, 1),
        field("bit", Role::Number).scattered(&[(0, 5, 19), (5, 1, 31)]),
        // As hints these do nothing on processors that lack them, and any assembler takes them.
        choice("hint", "Hint", "Xpaclri=7=xpaclri Csdb=20=csdb Paciasp=25=paciasp Pacibsp=27=pacibsp \
                                Autiasp=29=autiasp Autibsp=31=autibsp \
                                Pacia1716=8=pacia1716 Pacib1716=10=pacib1716 \
                                Autia1716=12=autia1716 Autib1716=14=autib1716 BtiC=34=bti_c BtiJ=36=bti_j").at(5, 6),
    ]);
    t.views.push(("bit_size", "bit", custom("bit_size")));
    for (name, bits, syntax) in [
        ("b", 0x1400_0000, "b {to26}"),
        ("bl", 0x9400_0000, "bl {to26}"),
        ("b_if", 0x5400_0000, "b.{when} {to19}"),
        ("cbz", 0x3400_0000, "cb{zero} {sf}{rt}, {to19}"),
        ("tbz", 0x3600_0000, "tb{zero} {bit_size}{rt}, #{bit}, {to14}"),
        ("br", 0xd61f_0000, "br x{rn}"),
        ("blr", 0xd63f_0000, "blr x{rn}"),
        ("ret", 0xd65f_03c0, "ret"),
        ("ret_to", 0xd65f_0000, "ret x{rn}"),
        ("adr", 0x1000_0000, "adr x{rd}, {to21}"),
        ("adrp", 0x9000_0000, "adrp x{rd}, 0"),
        ("nop", 0xd503_201f, "nop"),
        ("hint", 0xd503_201f, "{hint}"),
        ("udf", 0x0000_0000, "udf #0"),
        ("brk", 0xd420_0000, "brk #0"),
        ("thread_pointer", 0xd53b_d040, "mrs x{rd}, tpidr_el0"),
    ] {
        t.row(name, bits, syntax);
    }
}

#[rustfmt::skip]
fn memory(t: &mut Table) {
    use Role::*;
    // The value of `op` is the manual's `size` and `opc`, side by side.
    let transfer = |name, variants| choice(name, "Transfer", variants).scattered(&[(0, 2, 22), (2, 2, 30)]);
    t.fields.extend([
        transfer("op", "Strb=0=rb Ldrb=1=rb Ldrsb=2=rsb Strh=4=rh Ldrh=5=rh Ldrsh=6=rsh \
                        StrW=8=r LdrW=9=r Ldrsw=10=rsw StrX=12=r LdrX=13=r"),
        transfer("fop", "StrW=8=r LdrW=9=r StrX=12=r LdrX=13=r"),
        number("units", 10, 12).shown(custom("scaled_offset")),
        number("imm9", 12, 9).signed(),
        field("quad_offset", Number).scattered(&[(4, 12, 10)]),
        choice("by", "Index", "Uxtw=4 ScaledUxtw=5 Plain=6 Scaled=7 Sxtw=12 ScaledSxtw=13").at(12, 4).shown(custom("index")),
        choice("way", "Way", "Store=0=st Load=1=ld").at(22, 1),
        choice("step", "Step", "After=1 None=2 Before=3").at(23, 2),
        field("imm7", Number).scattered(&[(3, 7, 15)]).signed().shown(custom("pair_offset")),
        gpr("rt2", Use, 10).shown(custom("second_register")), fpr("ft2", Use, 10).shown(custom("second_float")),
        // The rows that save registers are the ones for two of 64 bits at the stack pointer.
        gpr("pair_base", Use, 5).within(0, 30),
        field("words", Number).scattered(&[(2, 7, 15)]).signed(),
        field("doubles", Number).scattered(&[(3, 7, 15)]).signed(),
        field("quads", Number).scattered(&[(4, 7, 15)]).signed(),
        size("fl", &[30], ["s", "d"]),
    ]);
    for (op, direction, prefix) in [("op", "direction", "prefix"), ("fop", "fdirection", "fprefix")] {
        let show = if op == "op" { "int_prefix" } else { "float_prefix" };
        t.views.extend([(direction, op, custom("direction")), (prefix, op, custom(show))]);
    }
    t.views.push(("quad_by", "by", custom("quad_index")));
    t.views.extend([("by_size", "by", custom("index_size")), ("stepped", "step", names(&["", "", "", "!"]))]);
    for (name, bits, syntax) in [
        ("scaled", 0x3900_0000, "{direction}{op} {prefix}{rt}, [x{sn}{units}]"),
        ("unscaled", 0x3800_0000, "{direction}u{op} {prefix}{rt}, [x{sn}, #{imm9}]"),
        ("indexed", 0x3820_0800, "{direction}{op} {prefix}{rt}, [x{sn}, {by_size}{rm}{by}]"),
        ("float_scaled", 0x3d00_0000, "{fdirection}{fop} {fprefix}{ft}, [x{sn}{units}]"),
        ("float_unscaled", 0x3c00_0000, "{fdirection}u{fop} {fprefix}{ft}, [x{sn}, #{imm9}]"),
        ("float_indexed", 0x3c20_0800, "{fdirection}{fop} {fprefix}{ft}, [x{sn}, {by_size}{rm}{by}]"),
        ("quad_scaled", 0x3d80_0000, "{way}r q{ft}, [x{sn}, #{quad_offset}]"),
        ("quad_unscaled", 0x3c80_0000, "{way}ur q{ft}, [x{sn}, #{imm9}]"),
        ("quad_indexed", 0x3ca0_0800, "{way}r q{ft}, [x{sn}, {by_size}{rm}{quad_by}]"),
        ("float_literal", 0x1c00_0000, "ldr {fl}{fd}, {to19}"),
        ("pair", 0xa800_03e0, "{way}p x{rt}, x{rt2}, [sp{imm7}{stepped}"),
        ("float_pair", 0x6c00_03e0, "{way}p d{ft}, d{ft2}, [sp{imm7}{stepped}"),
        ("word_pair", 0x2900_0000, "{way}p w{rt}, w{rt2}, [x{sn}, #{words}]"),
        ("based_pair", 0xa900_0000, "{way}p x{rt}, x{rt2}, [x{pair_base}, #{doubles}]"),
        ("based_float_pair", 0x6d00_0000, "{way}p d{ft}, d{ft2}, [x{pair_base}, #{doubles}]"),
        ("quad_pair", 0xad00_0000, "{way}p q{ft}, q{ft2}, [x{sn}, #{quads}]"),
    ] {
        t.row(name, bits, syntax);
    }
    t.pseudo("load_indexed", "{def} {access} {base} {by} {a}");
    t.pseudo("load_float_indexed", "{fdef} {access} {base} {by} {a}");
    t.pseudo("store_indexed", "{x} {access} {base} {by} {a}");
    t.pseudo("store_float_indexed", "{fx} {access} {base} {by} {a}");

    t.fields.extend([
        choice("size", "Access", "U8=0=b U16=1=h U32=2 U64=3").at(30, 2),
        choice("lse", "Lse", "Add=0=ldadd Clear=1=ldclr Eor=2=ldeor Set=3=ldset Smax=4=ldsmax \
                              Smin=5=ldsmin Umax=6=ldumax Umin=7=ldumin Swap=8=swp").at(12, 4),
        gpr("status", Use, 16).shown(custom("status_register")),
        gpr("pair_status", Use, 16).shown(custom("pair_status_register")),
        gpr("other", Def, 10).shown(custom("other_register")),
        field("early_high", EarlyDef), field("spare", EarlyDef),
    ]);
    t.views.push(("R", "size", names(&["w", "w", "w", "x"])));
    for (name, bits, syntax) in [
        ("ldar", 0x08df_fc00, "ldar{size} {R}{rd}, [x{sn}]"),
        ("stlr", 0x089f_fc00, "stlr{size} {R}{rt}, [x{sn}]"),
        ("ldaxr", 0x085f_fc00, "ldaxr{size} {R}{rd}, [x{sn}]"),
        ("stlxr", 0x0800_fc00, "stlxr{size} w{status}, {R}{rt}, [x{sn}]"),
        ("ldaxp", 0xc87f_8000, "ldaxp x{rd}, x{other}, [x{sn}]"),
        ("stlxp", 0xc820_8000, "stlxp w{pair_status}, x{rt}, x{ra}, [x{sn}]"),
        ("casal", 0x08e0_fc00, "casal{size} {R}{rm}, {R}{rt}, [x{sn}]"),
        ("lse", 0x38e0_0000, "{lse}al{size} {R}{rm}, {R}{rd}, [x{sn}]"),
        ("dmb", 0xd503_3bbf, "dmb ish"),
    ] {
        t.row(name, bits, syntax);
    }
    t.pseudo("rmw_loop", "{early} {kind} {size} {base} {x}");
    t.pseudo("compare_and_swap", "{early} {size} {base} {x} {y}");
    t.pseudo("wide_rmw_loop", "{early} {early_high} {spare} {kind} {base} {a} {b}");
    t.pseudo("wide_cas_loop", "{early} {early_high} {base} {a} {b} {x} {y}");
}

#[rustfmt::skip]
fn floats(t: &mut Table) {
    t.fields.extend([
        choice("binary", "Binary", "Mul=0=mul Div=1=div Add=2=add Sub=3=sub Max=4=max Min=5=min MaxNum=6=maxnm MinNum=7=minnm").at(12, 4),
        choice("unary", "Unary", "Mov=0=mov Abs=1=abs Neg=2=neg Sqrt=3=sqrt \
                                  Nearest=8=rintn Up=9=rintp Down=10=rintm Zero=11=rintz Away=12=rinta").at(15, 4),
        choice("fma", "Fma", "Add=0=madd Sub=1=msub NegAdd=2=nmadd NegSub=3=nmsub").scattered(&[(0, 1, 15), (1, 1, 21)]),
        choice("sign", "Sign", "Signed=0=s Unsigned=1=u").at(16, 1),
        number("imm8", 13, 8).shown(custom("float_immediate")),
    ]);
    t.views.push(("sfn_float", "sfn", names(&["s", "d"])));
    for (name, bits, syntax) in [
        ("fbinary", 0x1e20_0800, "f{binary} {Fd}, {Fn}, {Fm}"),
        ("funary", 0x1e20_4000, "f{unary} {Fd}, {Fn}"),
        ("fma", 0x1f00_0000, "f{fma} {Fd}, {Fn}, {Fm}, {Fa}"),
        ("fcsel", 0x1e20_0c00, "fcsel {Fd}, {Fn}, {Fm}, {cc}"),
        ("fcvt_up", 0x1e22_c000, "fcvt d{fd}, s{fn_}"),
        ("fcvt_down", 0x1e62_4000, "fcvt s{fd}, d{fn_}"),
        ("cvtf", 0x1e22_0000, "{sign}cvtf {Fd}, {Rn}"),
        ("fcvtz", 0x1e38_0000, "fcvtz{sign} {Rd}, {Fn}"),
        ("fmov_to_int", 0x1e26_0000, "fmov {sfn}{rd}, {sfn_float}{fn_}"),
        ("fmov_from_int", 0x1e27_0000, "fmov {sfn_float}{fd}, {sfn}{rn}"),
        ("fmov_to_high", 0x9eaf_0000, "fmov v{ft}.d[1], x{rn}"),
        ("fmov_from_high", 0x9eae_0000, "fmov x{rd}, v{fn_}.d[1]"),
        ("fmov_imm", 0x1e20_1000, "fmov {Fd}, #{imm8}"),
        ("cnt", 0x0e20_5800, "cnt v{fd}.8b, v{fn_}.8b"),
        ("addv", 0x0e31_b800, "addv b{fd}, v{fn_}.8b"),
    ] {
        t.row(name, bits, syntax);
    }
    t.pseudo("join_halves", "{fdef} {x} {y}");
    t.row("fcmp", 0x1e20_2000, "fcmp {Fn}, {Fm}").sets_flags = true;
    t.row("fcmp_zero", 0x1e20_2008, "fcmp {Fn}, #0.0").sets_flags = true;
}
