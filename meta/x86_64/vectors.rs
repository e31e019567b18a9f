//! Vectors: SSE up to 4.2, and AVX2. A size is that of a lane.

use super::floats::fused;
use super::notation::Families;

pub fn add(t: &mut Families) {
    t.many("packed", "=reg:v vvvv:v rm:v", "Packed", BINARY).sse_or_vex();
    t.many("packed_imm", "=reg:v vvvv:v rm:v ib", "PackedImm", BINARY_WITH_NUMBER).sse_or_vex();
    t.many("packed_unary", "=reg:v rm:v", "PackedUnary", UNARY).sse_or_vex();
    t.many("packed_unary_imm", "=reg:v rm:v ib", "PackedUnaryImm", UNARY_WITH_NUMBER).sse_or_vex();
    // The vector is the input, and the result is half as long.
    t.one("demote", "=reg:x r:v", "cvtpd2ps 66 0F =5A").sse_or_vex();
    t.many("packed_fma", "+reg:v vvvv:v rm:v", "Fma", fused("p", 0)).vex();
    t.one(
        "blendv",
        "+reg:x rm:x xmm0:x",
        "pblendvb|pblendvb|blendvps|blendvpd 66 0F38 =10|=10|=14|=15",
    );
    let blend = "vpblendvb|vpblendvb|vblendvps|vblendvpd 66 0F3A =4C|=4C|=4A|=4B";
    t.one("vblendv", "=reg:v vvvv:v rm:v is4:v", blend).vex();
    t.one("ptest", "reg:v rm:v", "ptest 66 0F38 =17").sse_or_vex().sets_flags();
    t.one("vzeroupper", "", "vzeroupper 0F =77").vex();
    shifts(t);
    lanes(t);
    memory(t);
}

fn shifts(t: &mut Families) {
    let by_register =
        ["psll@ wlq 66 0F =F1|=F2|=F3", "psrl@ wlq 66 0F =D1|=D2|=D3", "psra@ wl 66 0F =E1|=E2"];
    t.many("packed_shift", "=reg:v vvvv:v r:x", "PackedShift", by_register).sse_or_vex();
    let by_number = [
        "psll@ wlq 66 0F =71|=72|=73 /6",
        "psrl@ wlq 66 0F =71|=72|=73 /2",
        "psra@ wl 66 0F =71|=72 /4",
    ];
    t.many("packed_shift_imm", "=vvvv:v r:v ib", "PackedShift", by_number).sse_or_vex();
    let by_lanes = [
        "vpsllv@ lq Wq 66 0F38 =47 'Psll'",
        "vpsrlv@ lq Wq 66 0F38 =45 'Psrl'",
        "vpsrav@ l 66 0F38 =46 'Psra'",
    ];
    t.many("packed_shift_lanes", "=reg:v vvvv:v rm:v", "PackedShift", by_lanes).vex();
}

fn lanes(t: &mut Families) {
    let insert = "pinsr@ Wq 66 0F3A|0F|0F3A|0F3A =20|=C4|=22|=22";
    t.one("insert_lane", "=reg:x vvvv:x rm:z ib", insert).sse_or_vex();
    t.one("extract_lane", "=r:z reg:x ib", "pextr@ blq Wq 66 0F3A =14|=16|=16").sse_or_vex();
    t.one("extract_word", "=reg:l r:x ib", "pextrw 66 0F =C5").sse_or_vex();
    t.one("store_lane", "m reg:x ib", "pextr@ Wq 66 0F3A =14|=15|=16|=16").sse_or_vex();
    t.one("extract_half", "=r:x reg:v ib", "vextractf128 256 66 0F3A =19").vex();
    let signs = "pmovmskb|movmskps|movmskpd blq 66|ps|ps 0F =D7|=50|=50";
    t.one("sign_bits", "=reg:l r:v", signs).sse_or_vex();
}

fn memory(t: &mut Families) {
    t.one("packed_store", "m reg:v", "movups 0F =11").sse_or_vex();
    // Integers and floats differ only in how soon the next instruction has the result.
    let loads = ["vpmaskmov@ lq Wq 66 0F38 =8C 'Ints'", "vmaskmovp? lq 66 0F38 =2C|=2D 'Floats'"];
    t.many("masked_load", "=reg:v vvvv:v m", "Masked", loads).vex();
    let stores = ["vpmaskmov@ lq Wq 66 0F38 =8E 'Ints'", "vmaskmovp? lq 66 0F38 =2E|=2F 'Floats'"];
    t.many("masked_store", "m vvvv:v reg:v", "Masked", stores).vex();
}

const BINARY: &[&str] = &[
    "padd@ 66 0F =FC|=FD|=FE|=D4 commutes",
    "psub@ 66 0F =F8|=F9|=FA|=FB",
    "padds@ bw 66 0F =EC|=ED commutes",
    "paddus@ bw 66 0F =DC|=DD commutes",
    "psubs@ bw 66 0F =E8|=E9",
    "psubus@ bw 66 0F =D8|=D9",
    "pavg@ bw 66 0F =E0|=E3 commutes",
    "pmins@ bwl 66 0F38|0F|0F38 =38|=EA|=39 commutes",
    "pmaxs@ bwl 66 0F38|0F|0F38 =3C|=EE|=3D commutes",
    "pminu@ bwl 66 0F|0F38|0F38 =DA|=3A|=3B commutes",
    "pmaxu@ bwl 66 0F|0F38|0F38 =DE|=3E|=3F commutes",
    "pmull@ wl 66 0F|0F38 =D5|=40 commutes",
    "pmulhw 66 0F =E5 commutes",
    "pmulhuw 66 0F =E4 commutes",
    "pmulhrsw 66 0F38 =0B",
    "pmuldq 66 0F38 =28",
    "pmuludq 66 0F =F4 commutes",
    "pmaddwd 66 0F =F5 commutes",
    "pmaddubsw 66 0F38 =04",
    "psadbw 66 0F =F6 commutes",
    "phadd@ wl 66 0F38 =01|=02",
    "pcmpeq@ 66 0F|0F|0F|0F38 =74|=75|=76|=29 commutes",
    "pcmpgt@ 66 0F|0F|0F|0F38 =64|=65|=66|=37",
    "pand 66 0F =DB commutes",
    "pandn 66 0F =DF",
    "por 66 0F =EB commutes",
    "pxor 66 0F =EF commutes",
    // The size is that of the inputs' lanes.
    "packsswb|packssdw wl 66 0F =63|=6B 'Packss'",
    "packuswb|packusdw wl 66 0F|0F38 =67|=2B 'Packus'",
    "punpcklbw|punpcklwd|punpckldq|punpcklqdq 66 0F =60|=61|=62|=6C 'Punpckl'",
    "punpckhbw|punpckhwd|punpckhdq|punpckhqdq 66 0F =68|=69|=6A|=6D 'Punpckh'",
    "pshufb 66 0F38 =00",
    // The indices come first.
    "permd 256 66 0F38 =36",
    "addp? lq ps 0F =58 commutes",
    "subp? lq ps 0F =5C",
    "mulp? lq ps 0F =59 commutes",
    "divp? lq ps 0F =5E",
    "minp? lq ps 0F =5D",
    "maxp? lq ps 0F =5F",
    // These do the same to lanes of any size, and the forms for `f32` are the shortest.
    "andps 0F =54 commutes 'Andp'",
    "orps 0F =56 commutes 'Orp'",
    "xorps 0F =57 commutes 'Xorp'",
];

const BINARY_WITH_NUMBER: &[&str] = &[
    "cmpp? lq ps 0F =C2 symmetric",
    "shufp? lq ps 0F =C6",
    "pblendw|blendps|blendpd wlq 66 0F3A =0E|=0C|=0D 'Blend'",
    "palignr 66 0F3A =0F",
    "insertps 128 66 0F3A =21",
    "insertf128 256 66 0F3A =18 rm:x",
    "perm2i128 256 66 0F3A =46",
];

const UNARY: &[&str] = &[
    "movaps 0F =28 reverse=29",
    "movups 0F =10 reverse=11",
    "pabs@ bwl 66 0F38 =1C|=1D|=1E",
    "phminposuw 128 66 0F38 =41",
    "sqrtp? lq ps 0F =51",
    "cvtdq2ps 0F =5B",
    "cvttps2dq F3 0F =5B",
    // The vector is the result. These read only as much as they need of memory.
    "cvtdq2pd F3 0F =E6 rm:x",
    "cvtps2pd 0F =5A rm:x",
    "pmovsxb@ wlq 66 0F38 =20|=21|=22 rm:x",
    "pmovsxw@ lq 66 0F38 =23|=24 rm:x",
    "pmovsxd@ q 66 0F38 =25 rm:x",
    "pmovzxb@ wlq 66 0F38 =30|=31|=32 rm:x",
    "pmovzxw@ lq 66 0F38 =33|=34 rm:x",
    "pmovzxd@ q 66 0F38 =35 rm:x",
    "pbroadcast@ vex 66 0F38 =78|=79|=58|=59 rm:x",
];

const UNARY_WITH_NUMBER: &[&str] = &[
    "pshufd 66 0F =70",
    "pshuflw F2 0F =70",
    "pshufhw F3 0F =70",
    "permq 256 W 66 0F3A =00",
    "roundp? lq 66 0F3A =08|=09",
];
