//! The RISC-V instruction table. `meta/table.rs` explains the notation.

mod vectors;

use super::table::{Field, Role, Table, choice, custom, field, names};

const X: &str = "zero ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 \
                 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 t6";
const F: &str = "ft0 ft1 ft2 ft3 ft4 ft5 ft6 ft7 fs0 fs1 fa0 fa1 fa2 fa3 fa4 fa5 fa6 fa7 \
                 fs2 fs3 fs4 fs5 fs6 fs7 fs8 fs9 fs10 fs11 ft8 ft9 ft10 ft11";

const OP: u32 = 0x33;
const OP_IMM: u32 = 0x13;
const OP_32: u32 = 0x3b;
const OP_IMM_32: u32 = 0x1b;
const OP_FP: u32 = 0x53;
const AMO: u32 = 0x2f;

/// The fixed bits of an instruction, in the manual's order.
const fn bits(funct7: u32, rs2: u32, funct3: u32, opcode: u32) -> u32 {
    funct7 << 25 | rs2 << 20 | funct3 << 12 | opcode
}

fn x(name: &'static str, role: Role, place: u32) -> Field {
    field(name, role).at(place, 5).shown(names(&X.split_whitespace().collect::<Vec<_>>()))
}

fn f(name: &'static str, role: Role, place: u32) -> Field {
    field(name, role).at(place, 5).float().shown(names(&F.split_whitespace().collect::<Vec<_>>()))
}

/// One of the eight registers that most compressed instructions can name.
fn popular(register: Field) -> Field {
    let place = register.runs[0].2;
    register.at(place, 3).within(8, 15)
}

fn number(name: &'static str, runs: &[(u32, u32, u32)]) -> Field {
    field(name, Role::Number).scattered(runs)
}

fn label(name: &'static str, runs: &[(u32, u32, u32)]) -> Field {
    field(name, Role::Label).scattered(runs).signed()
}

pub fn table() -> Table {
    let mut table = Table::new("riscv64", "rv");
    table.features = &["zba", "zbb", "zbs", "zicond", "unaligned_vectors"];
    base(&mut table);
    bit_manipulation(&mut table);
    floats(&mut table);
    atomics(&mut table);
    compressed(&mut table);
    vectors::add_rows(&mut table);
    table
}

#[rustfmt::skip]
fn base(t: &mut Table) {
    use Role::*;
    t.fields.extend([
        x("rd", Def, 7), x("rs1", Use, 15), x("rs2", Use, 20),
        // An i32 selects the form that works on 32 bits and sign-extends.
        field("w", Size(32)).at(3, 1).shown(names(&["", "w"])),
        number("imm", &[(0, 12, 20)]).signed(),
        number("simm", &[(0, 5, 7), (5, 7, 25)]).signed(),
        number("upper", &[(0, 20, 12)]),
        number("shamt", &[(0, 6, 20)]),
        label("near", &[(1, 4, 8), (5, 6, 25), (11, 1, 7), (12, 1, 31)]),
        label("far", &[(1, 10, 21), (11, 1, 20), (12, 8, 12), (20, 1, 31)]),
        choice("cc", "Cc", "Eq=0=eq Ne=1=ne Lt=4=lt Ge=5=ge Ltu=6=ltu Geu=7=geu").at(12, 3),
        choice("loaded", "Width", "B=0=b H=1=h W=2=w D=3=d Bu=4=bu Hu=5=hu Wu=6=wu").at(12, 3),
        choice("stored", "Width", "B=0=b H=1=h W=2=w D=3=d").at(12, 3),
        choice("before", "Order", "R=2=r Rw=3=rw").at(24, 4),
        choice("after", "Order", "W=1=w Rw=3=rw").at(20, 4),
    ]);
    t.views.push(("shamt_w", "shamt", custom("shift_amount")));
    for (mnemonic, funct7, funct3) in [
        ("add{w}", 0x00, 0), ("sub{w}", 0x20, 0),
        ("sll{w}", 0x00, 1), ("srl{w}", 0x00, 5), ("sra{w}", 0x20, 5),
        ("slt", 0x00, 2), ("sltu", 0x00, 3), ("xor", 0x00, 4), ("or", 0x00, 6), ("and", 0x00, 7),
        ("mul{w}", 0x01, 0), ("mulh", 0x01, 1), ("mulhu", 0x01, 3),
        ("div{w}", 0x01, 4), ("divu{w}", 0x01, 5), ("rem{w}", 0x01, 6), ("remu{w}", 0x01, 7),
    ] {
        row(t, mnemonic, bits(funct7, 0, funct3, OP), "{rd}, {rs1}, {rs2}");
    }
    for (mnemonic, funct3) in [("addi{w}", 0), ("slti", 2), ("sltiu", 3), ("xori", 4), ("ori", 6), ("andi", 7)] {
        row(t, mnemonic, bits(0, 0, funct3, OP_IMM), "{rd}, {rs1}, {imm}");
    }
    for (mnemonic, funct7, funct3) in [("slli{w}", 0x00, 1), ("srli{w}", 0x00, 5), ("srai{w}", 0x20, 5)] {
        row(t, mnemonic, bits(funct7, 0, funct3, OP_IMM), "{rd}, {rs1}, {shamt_w}");
    }
    row(t, "lui", 0x37, "{rd}, {upper}");
    row(t, "auipc", 0x17, "{rd}, {upper}");
    row(t, "j", 0x6f, "{far}");
    row(t, "jalr", 0x67, "{rd}, {imm}({rs1})");
    t.row("branch", 0x63, "b{cc} {rs1}, {rs2}, {near}");
    t.row("lx", 0x03, "l{loaded} {rd}, {imm}({rs1})");
    t.row("sx", 0x23, "s{stored} {rs2}, {simm}({rs1})");
    row(t, "fence", 0x0f, "{before}, {after}");
    row(t, "ebreak", 0x0010_0073, "");
    row(t, "unimp", 0xc000_1073, "");

    // `(x << left) >> right` in one register, which both steps can then compress on.
    t.fields.extend([field("left", Number), field("right", Number), choice("fill", "Fill", "Zeros=0 Signs=1")]);
    t.pseudo("shift_pair", "{def} {fill} {x} {left} {right}");
    // `x` if `a` and `b` compare so, else `y`, by a branch over a move.
    t.pseudo("select", "{def} {cc} {a} {b} {x} {y}");
    t.pseudo("select_float", "{fdef} {cc} {a} {b} {fx} {fy}");
}

/// Adds a row named after the fixed parts of its mnemonic.
fn row(table: &mut Table, mnemonic: &str, bits: u32, operands: &str) {
    let name: String = mnemonic.split(['{', '}']).step_by(2).collect();
    table.row(name.trim_end_matches('.'), bits, format!("{mnemonic} {operands}").trim_end());
}

#[rustfmt::skip]
fn bit_manipulation(t: &mut Table) {
    t.fields.push(field("scale", Role::Number).at(13, 2).except(0));
    for (mnemonic, funct7, funct3, opcode) in [
        // Zba
        ("sh{scale}add", 0x10, 0, OP), ("sh{scale}add.uw", 0x10, 0, OP_32), ("add.uw", 0x04, 0, OP_32),
        // Zbb
        ("andn", 0x20, 7, OP), ("orn", 0x20, 6, OP), ("xnor", 0x20, 4, OP),
        ("min", 0x05, 4, OP), ("minu", 0x05, 5, OP), ("max", 0x05, 6, OP), ("maxu", 0x05, 7, OP),
        ("rol{w}", 0x30, 1, OP), ("ror{w}", 0x30, 5, OP),
        // Zbs
        ("bclr", 0x24, 1, OP), ("bext", 0x24, 5, OP), ("binv", 0x34, 1, OP), ("bset", 0x14, 1, OP),
        // Zicond
        ("czero.eqz", 0x07, 5, OP), ("czero.nez", 0x07, 7, OP),
    ] {
        row(t, mnemonic, bits(funct7, 0, funct3, opcode), "{rd}, {rs1}, {rs2}");
    }
    for (mnemonic, funct7, funct3, opcode) in [
        ("slli.uw", 0x04, 1, OP_IMM_32),
        ("bclri", 0x24, 1, OP_IMM), ("bexti", 0x24, 5, OP_IMM), ("binvi", 0x34, 1, OP_IMM), ("bseti", 0x14, 1, OP_IMM),
    ] {
        row(t, mnemonic, bits(funct7, 0, funct3, opcode), "{rd}, {rs1}, {shamt}");
    }
    row(t, "rori{w}", bits(0x30, 0, 5, OP_IMM), "{rd}, {rs1}, {shamt_w}");
    for (mnemonic, funct7, rs2, funct3, opcode) in [
        ("clz{w}", 0x30, 0, 1, OP_IMM), ("ctz{w}", 0x30, 1, 1, OP_IMM), ("cpop{w}", 0x30, 2, 1, OP_IMM),
        ("sext.b", 0x30, 4, 1, OP_IMM), ("sext.h", 0x30, 5, 1, OP_IMM), ("zext.h", 0x04, 0, 4, OP_32),
        ("rev8", 0x35, 24, 5, OP_IMM),
    ] {
        row(t, mnemonic, bits(funct7, rs2, funct3, opcode), "{rd}, {rs1}");
    }
}

#[rustfmt::skip]
fn floats(t: &mut Table) {
    use Role::*;
    /// The rounding mode in `frm`, which assembly leaves unsaid.
    const DYNAMIC: u32 = 7;
    t.fields.extend([
        f("fd", Def, 7), f("fs1", Use, 15), f("fs2", Use, 20), f("fs3", Use, 27),
        field("fmt", Size(64)).at(25, 1).shown(names(&["s", "d"])),
        field("size", Size(64)).at(12, 1).shown(names(&["w", "d"])),
        choice("int", "Int", "W=0=w Wu=1=wu L=2=l Lu=3=lu").at(20, 2),
        choice("rm", "Round", "Nearest=0=rne Zero=1=rtz Down=2=rdn Up=3=rup Away=4=rmm").at(12, 3),
    ]);
    t.views.push(("fmt_w", "fmt", names(&["w", "d"])));
    for (mnemonic, funct7, funct3) in [
        ("fadd.{fmt}", 0x00, DYNAMIC), ("fsub.{fmt}", 0x04, DYNAMIC),
        ("fmul.{fmt}", 0x08, DYNAMIC), ("fdiv.{fmt}", 0x0c, DYNAMIC),
        ("fsgnj.{fmt}", 0x10, 0), ("fsgnjn.{fmt}", 0x10, 1), ("fsgnjx.{fmt}", 0x10, 2),
        ("fmin.{fmt}", 0x14, 0), ("fmax.{fmt}", 0x14, 1),
    ] {
        row(t, mnemonic, bits(funct7, 0, funct3, OP_FP), "{fd}, {fs1}, {fs2}");
    }
    for (mnemonic, funct3) in [("fle.{fmt}", 0), ("flt.{fmt}", 1), ("feq.{fmt}", 2)] {
        row(t, mnemonic, bits(0x50, 0, funct3, OP_FP), "{rd}, {fs1}, {fs2}");
    }
    for (mnemonic, opcode) in [("fmadd.{fmt}", 0x43), ("fmsub.{fmt}", 0x47), ("fnmsub.{fmt}", 0x4b), ("fnmadd.{fmt}", 0x4f)] {
        row(t, mnemonic, bits(0, 0, DYNAMIC, opcode), "{fd}, {fs1}, {fs2}, {fs3}");
    }
    row(t, "fsqrt.{fmt}", bits(0x2c, 0, DYNAMIC, OP_FP), "{fd}, {fs1}");
    row(t, "fcvt.s.d", bits(0x20, 1, DYNAMIC, OP_FP), "{fd}, {fs1}");
    row(t, "fcvt.d.s", bits(0x21, 0, 0, OP_FP), "{fd}, {fs1}");
    t.row("fcvt_to_int", bits(0x60, 0, 0, OP_FP), "fcvt.{int}.{fmt} {rd}, {fs1}, {rm}");
    // Conversions that are always exact are written with no rounding mode.
    t.fields.extend([
        choice("word", "Int", "W=0=w Wu=1=wu").at(20, 2),
        choice("long", "Int", "L=2=l Lu=3=lu").at(20, 2),
    ]);
    t.row("fcvt_s_int", bits(0x68, 0, DYNAMIC, OP_FP), "fcvt.s.{int} {fd}, {rs1}");
    t.row("fcvt_d_word", bits(0x69, 0, 0, OP_FP), "fcvt.d.{word} {fd}, {rs1}");
    t.row("fcvt_d_long", bits(0x69, 0, DYNAMIC, OP_FP), "fcvt.d.{long} {fd}, {rs1}");
    t.row("fmv_to_int", bits(0x70, 0, 0, OP_FP), "fmv.x.{fmt_w} {rd}, {fs1}");
    t.row("fmv_from_int", bits(0x78, 0, 0, OP_FP), "fmv.{fmt_w}.x {fd}, {rs1}");
    t.row("flx", bits(0, 0, 2, 0x07), "fl{size} {fd}, {imm}({rs1})");
    t.row("fsx", bits(0, 0, 2, 0x27), "fs{size} {fs2}, {simm}({rs1})");
}

#[rustfmt::skip]
fn atomics(t: &mut Table) {
    const AQRL: u32 = 3;
    t.fields.extend([
        choice("amo", "Amo", "Add=0=add Swap=1=swap Xor=4=xor Or=8=or And=12=and \
                              Min=16=min Max=20=max Minu=24=minu Maxu=28=maxu").at(27, 5),
        field("mask", Role::Use),
    ]);
    t.row("amo", bits(AQRL, 0, 2, AMO), "amo{amo}.{size}.aqrl {rd}, {rs2}, ({rs1})");
    t.row("lr", bits(0x08 | AQRL, 0, 2, AMO), "lr.{size}.aqrl {rd}, ({rs1})");
    t.row("sc", bits(0x0c | AQRL, 0, 2, AMO), "sc.{size}.aqrl {rd}, {rs2}, ({rs1})");
    // Loops that change the bits of a word under `mask`, or all of them if that is `zero`.
    t.pseudo("rmw_loop", "{early} {kind} {size} {base} {x} {mask}");
    t.pseudo("cas_loop", "{early} {size} {base} {x} {y} {mask}");
}

/// The C extension. The encoder picks the first of these that can stand for an instruction.
#[rustfmt::skip]
fn compressed(t: &mut Table) {
    use Role::*;
    t.fields.extend([
        x("r", Use, 7).except(0), x("s", Use, 2), x("nz", Use, 2).except(0), x("not_sp", Use, 7).within(1, 31).except(2),
        popular(x("p", Use, 7)), popular(x("q", Use, 2)), f("fr", Use, 7), f("fs", Use, 2), popular(f("fq", Use, 2)),
        number("i6", &[(0, 5, 2), (5, 1, 12)]).signed(),
        number("nz6", &[(0, 5, 2), (5, 1, 12)]).signed().except(0),
        number("u6", &[(0, 5, 2), (5, 1, 12)]).except(0),
        number("up", &[(0, 5, 2)]).except(0),
        number("down", &[(0, 5, 2)]).within(0xfffe0, 0xfffff),
        number("by16", &[(4, 1, 6), (5, 1, 2), (6, 1, 5), (7, 2, 3), (9, 1, 12)]).signed().except(0),
        number("by4", &[(2, 1, 6), (3, 1, 5), (4, 2, 11), (6, 4, 7)]).except(0),
        number("w7", &[(2, 1, 6), (3, 3, 10), (6, 1, 5)]),
        number("d8", &[(3, 3, 10), (6, 2, 5)]),
        number("lw8", &[(2, 3, 4), (5, 1, 12), (6, 2, 2)]),
        number("ld9", &[(3, 2, 5), (5, 1, 12), (6, 3, 2)]),
        number("sw8", &[(2, 4, 9), (6, 2, 7)]),
        number("sd9", &[(3, 3, 10), (6, 3, 7)]),
        label("b9", &[(1, 2, 3), (3, 2, 10), (5, 1, 2), (6, 2, 5), (8, 1, 12)]),
        label("j12", &[(1, 3, 3), (4, 1, 11), (5, 1, 2), (6, 1, 7), (7, 1, 6), (8, 2, 9), (10, 1, 8), (11, 1, 12)]),
    ]);
    // Some rows appear again, for the long form with its operands exchanged.
    for (nth, (bits, syntax, long, arguments)) in [
        (0x0001, "c.nop", "addi", "0 0 0 0"),
        (0x4001, "c.li {r}, {i6}", "addi", "0 r 0 i6"),
        (0x8002, "c.mv {r}, {nz}", "addi", "0 r nz 0"),
        (0x0001, "c.addi {r}, {nz6}", "addi", "0 r r nz6"),
        (0x6101, "c.addi16sp sp, {by16}", "addi", "0 2 2 by16"),
        (0x0000, "c.addi4spn {q}, sp, {by4}", "addi", "0 q 2 by4"),
        (0x4001, "c.li {r}, {i6}", "addi", "1 r 0 i6"),
        (0x2001, "c.addiw {r}, {i6}", "addi", "1 r r i6"),
        (0x6001, "c.lui {not_sp}, {up}", "lui", "not_sp up"),
        (0x7001, "c.lui {not_sp}, {down}", "lui", "not_sp down"),
        (0x0002, "c.slli {r}, {u6}", "slli", "0 r r u6"),
        (0x8001, "c.srli {p}, {u6}", "srli", "0 p p u6"),
        (0x8401, "c.srai {p}, {u6}", "srai", "0 p p u6"),
        (0x8801, "c.andi {p}, {i6}", "andi", "p p i6"),
        (0x8002, "c.mv {r}, {nz}", "add", "0 r 0 nz"), (0x8002, "c.mv {r}, {nz}", "add", "0 r nz 0"),
        (0x9002, "c.add {r}, {nz}", "add", "0 r r nz"), (0x9002, "c.add {r}, {nz}", "add", "0 r nz r"),
        (0x9c21, "c.addw {p}, {q}", "add", "1 p p q"), (0x9c21, "c.addw {p}, {q}", "add", "1 p q p"),
        (0x8c01, "c.sub {p}, {q}", "sub", "0 p p q"),
        (0x9c01, "c.subw {p}, {q}", "sub", "1 p p q"),
        (0x8c21, "c.xor {p}, {q}", "xor", "p p q"), (0x8c21, "c.xor {p}, {q}", "xor", "p q p"),
        (0x8c41, "c.or {p}, {q}", "or", "p p q"), (0x8c41, "c.or {p}, {q}", "or", "p q p"),
        (0x8c61, "c.and {p}, {q}", "and", "p p q"), (0x8c61, "c.and {p}, {q}", "and", "p q p"),
        (0x4000, "c.lw {q}, {w7}({p})", "lx", "2 q w7 p"),
        (0x6000, "c.ld {q}, {d8}({p})", "lx", "3 q d8 p"),
        (0x4002, "c.lwsp {r}, {lw8}(sp)", "lx", "2 r lw8 2"),
        (0x6002, "c.ldsp {r}, {ld9}(sp)", "lx", "3 r ld9 2"),
        (0xc000, "c.sw {q}, {w7}({p})", "sx", "2 q w7 p"),
        (0xe000, "c.sd {q}, {d8}({p})", "sx", "3 q d8 p"),
        (0xc002, "c.swsp {s}, {sw8}(sp)", "sx", "2 s sw8 2"),
        (0xe002, "c.sdsp {s}, {sd9}(sp)", "sx", "3 s sd9 2"),
        (0x2000, "c.fld {fq}, {d8}({p})", "flx", "1 fq d8 p"),
        (0x2002, "c.fldsp {fr}, {ld9}(sp)", "flx", "1 fr ld9 2"),
        (0xa000, "c.fsd {fq}, {d8}({p})", "fsx", "1 fq d8 p"),
        (0xa002, "c.fsdsp {fs}, {sd9}(sp)", "fsx", "1 fs sd9 2"),
        (0xa001, "c.j {j12}", "j", "j12"),
        (0xc001, "c.beqz {p}, {b9}", "branch", "0 p 0 b9"), (0xc001, "c.beqz {p}, {b9}", "branch", "0 0 p b9"),
        (0xe001, "c.bnez {p}, {b9}", "branch", "1 p 0 b9"), (0xe001, "c.bnez {p}, {b9}", "branch", "1 0 p b9"),
        (0x8002, "c.jr {r}", "jalr", "0 0 r"),
        (0x9002, "c.jalr {r}", "jalr", "1 0 r"),
        (0x9002, "c.ebreak", "ebreak", ""),
        (0x0000, "c.unimp", "unimp", ""),
    ].into_iter().enumerate() {
        let mnemonic = syntax.split(' ').next().unwrap_or(syntax);
        t.row(&format!("{mnemonic}_{nth}"), bits, syntax).short_for = Some((long, arguments));
    }
}
