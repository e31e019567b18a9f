//! Scalar floats: SSE, its VEX forms, and FMA.

use super::notation::Families;

pub fn add(t: &mut Families) {
    t.one("float_load", "=reg:x m", "movs? lq ss 0F =10").sse_or_vex();
    t.one("float_store", "m reg:x", "movs? lq ss 0F =11").sse_or_vex();
    t.one("to_xmm", "=reg:x r:s", "mov@ lq Wq 66 0F =6E").sse_or_vex();
    t.one("from_xmm", "=r:s reg:x", "mov@ lq Wq 66 0F =7E").sse_or_vex();

    // Those of one input take it last. The other only supplies the result's upper lanes.
    let arithmetic = [
        "adds? lq ss 0F =58 'Add'",
        "subs? lq ss 0F =5C 'Sub'",
        "muls? lq ss 0F =59 'Mul'",
        "divs? lq ss 0F =5E 'Div'",
        "mins? lq ss 0F =5D 'Min'",
        "maxs? lq ss 0F =5F 'Max'",
        "sqrts? lq ss 0F =51 'Sqrt'",
        "cvtss2sd|cvtsd2ss lq ss 0F =5A 'Resize'",
    ];
    t.many("float", "=reg:x vvvv:x rm:x", "Float", arithmetic).sse_or_vex();
    t.one("float_round", "=reg:x vvvv:x rm:x ib", "rounds? lq 66 0F3A =0A|=0B").sse_or_vex();
    t.one("ucomis", "reg:x rm:x", "ucomis? lq ps 0F =2E").sse_or_vex().sets_flags();
    t.many("fma", "+reg:x vvvv:x rm:x", "Fma", fused("s", 1)).vex();

    // The size is the integer's.
    let to_float = ["cvtsi2ss# lq Wq F3 0F =2A", "cvtsi2sd# lq Wq F2 0F =2A"];
    t.many("int_to_float", "=reg:x vvvv:x rm:s", "IntToFloat", to_float).sse_or_vex();
    let to_int = ["cvttss2si lq Wq F3 0F =2C", "cvttsd2si lq Wq F2 0F =2C"];
    t.many("float_to_int", "=reg:s rm:x", "FloatToInt", to_int).sse_or_vex();
}

/// The fused multiplications that overwrite their addend. `kind` is `s` or `p`, and scalars' opcodes
/// are `past` 1 those of vectors.
pub fn fused(kind: &str, past: u8) -> [String; 4] {
    [("madd", 0xb8), ("msub", 0xba), ("nmadd", 0xbc), ("nmsub", 0xbe)].map(|(name, opcode)| {
        format!("vf{name}231{kind}? lq Wq 66 0F38 ={:02X} 'F{name}231'", opcode + past)
    })
}
