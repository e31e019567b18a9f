//! Each operation on each type, as LLVM IR.

use super::body::Body;
use super::types::Ty;

const INTEGERS: &str = "i32 i64 i16 i8 2xi16 4xi32";
const SCALARS: &str = "i32 i64 i16 i8";
const FLOATS: &str = "float double half 2xhalf 2xfloat";
const VECTORS: &str = "2xi16 2xhalf 2xfloat 4xi32 8xhalf 2xi64 4xi8";

/// Types, words to put for `?`, and instructions. In those, `T` is the type, `L` its lane's and `B`
/// its comparison's; `$a` to `$c` are operands, `$1` is the first result, `#n` is a constant of type
/// `T`, `#w` is its width less one, and `@f(..)` calls an intrinsic on that type.
#[rustfmt::skip]
const ROWS: &[(&str, &str, &str)] = &[
    (INTEGERS, "add sub mul and or xor", "? T $a, $b"),
    (INTEGERS, "shl lshr ashr", "and T $b, #w; ? T $a, $1"),
    (INTEGERS, "smin smax umin umax", "@?(T $a, T $b)"),
    (INTEGERS, "eq ne slt sge ugt ule", "icmp ? T $a, $b; select B $1, T $c, T $a"),
    ("i32 i64 i16 2xi16", "uadd.sat usub.sat sadd.sat ssub.sat", "@?(T $a, T $b)"),
    (SCALARS, "udiv urem", "@umax(T $b, T #1); ? T $a, $1"),
    (SCALARS, "sdiv srem", "add T $b, #1; icmp ult T $1, #2; select B $2, T #3, T $b; ? T $a, $3"),
    (SCALARS, "ctpop bitreverse", "@?(T $a)"),
    (SCALARS, "ctlz cttz abs", "@?(T $a, i1 false)"),
    (SCALARS, "fshl fshr", "@?(T $a, T $b, T $c)"),
    ("i32 i64 i16", "bswap", "@?(T $a)"),
    ("i32 i64 i16 2xi16", "mul and or xor add", "? T $a, $b; add T $1, $c"),
    ("i32 i64", "and or xor", "xor T $b, #-1; ? T $a, $1"),
    ("i32 i64", "and or xor", "? T $a, $b; xor T $1, #-1"),
    ("i32 i64", "not", "xor T $a, #-1"),
    ("i32 i64", "1 2 4", "shl T $a, #?; add T $1, $b"),
    ("i32", "add", "? T $a, $b; and T $c, #w; shl T $1, $2"),
    ("i32", "mask", "and T $a, #w; shl T #1, $1; add T $2, #-1; and T $b, #w; shl T $3, $4"),
    ("i32 i64", "eq ne", "and T $a, #32; icmp ? T $1, #0; select B $2, T $b, T $c"),
    ("i32 i16", "s u", "@?max(T $a, T #3); @?min(T $1, T #60)"),
    ("i32", "lshr ashr", "? T $a, #8; ? T $b, #9; mul T $1, $2"),
    ("i64", "lshr ashr", "? T $a, #40; ? T $b, #41; mul T $1, $2"),
    ("i64", "lshr ashr", "? T $a, #32; ? T $b, #32; mul T $1, $2; add T $3, $c"),
    ("i32 i64", "add or", "shl T $a, #3; ? T $1, $b"),
    ("i32 i64", "lshr ashr", "shl T $a, #9; ? T $1, #21"),
    ("i32 i16", "smin smax umin umax", "@?(T $a, T $b); @?(T $1, T $c)"),
    ("i32", "and or", "? T $a, $b; or T $1, $c"),
    ("i32", "lshr ashr", "? T $a, #8; ? T $b, #9; mul T $1, $2; add T $3, $c"),
    ("i32", "zext sext", "? T $a to i64; ? T $b to i64; mul i64 $1, $2; lshr i64 $3, 32; trunc i64 $4 to T"),
    ("i32 i64", "and or xor", "icmp slt T $a, $b; icmp ugt T $b, $c; ? i1 $1, $2; sext i1 $3 to T"),
    ("i32", "ubfe sbfe", "and T $b, #15; and T $c, #15; @amdgcn.?(T $a, T $1, T $2)"),
    ("i32", "perm", "and T $c, #252645135; call T @llvm.amdgcn.?(T $a, T $b, T $1)"),
    (FLOATS, "fadd fsub fmul fdiv", "? T $a, $b"),
    (FLOATS, "minnum maxnum minimum maximum", "@?(T $a, T $b)"),
    ("float half", "minnum maxnum", "@?(T $a, T $b); @?(T $1, T $c)"),
    ("float", "clamp", "@maxnum(T $a, T #0.5); @minnum(T $1, T #4.0); fadd T $2, $b"),
    ("half", "fdiv", "? T #1.0, $a"),
    (FLOATS, "fma", "@?(T $a, T $b, T $c)"),
    (FLOATS, "fabs sqrt floor ceil trunc roundeven round", "@?(T $a)"),
    (FLOATS, "fmul", "fneg T $a; @fabs(T $b); ? T $1, $2"),
    (FLOATS, "copysign", "@maxnum(T $b, T #-1.0); @?(T $a, T $1)"),
    (FLOATS, "oeq one olt oge ugt ule uno", "fcmp ? T $a, $b; select B $1, T $c, T $a"),
    ("float double", "ldexp", "@maxnum(T $b, T #-99.0); @minnum(T $1, T #99.0); fptosi T $2 to i32; @?(T $a, i32 $3)"),
    ("float", "rcp rsq sqrt exp2 log fract sin cos", "@amdgcn.?(T $a)"),
    (VECTORS, "extract", "extractelement T $a, i32 1; insertelement T $b, L $1, i32 0"),
    ("2xi16 2xhalf 2xfloat 2xi64", "shuffle", "shufflevector T $a, T $b, <2 x i32> <i32 1, i32 2>"),
    ("2xi16 2xhalf 2xfloat", "swap", "shufflevector T $a, T $a, <2 x i32> <i32 1, i32 0>"),
];

/// Pairs of types, the words for `?`, and instructions from `T` to `U`.
#[rustfmt::skip]
const CONVERSIONS: &[(&str, &str, &str)] = &[
    ("i8>i32 i16>i32 i32>i64 i8>i16 i16>i64", "zext sext", "? T $a to U"),
    ("i64>i32 i32>i16 i32>i8 i64>i16", "trunc", "? T $a to U"),
    ("half>float float>double half>double 2xhalf>2xfloat", "fpext", "? T $a to U"),
    ("float>half double>float double>half 2xfloat>2xhalf", "fptrunc", "? T $a to U"),
    ("i32>float i32>double i64>float i64>double i16>half i8>float i32>half 2xi16>2xhalf", "sitofp uitofp", "? T $a to U"),
    ("float>i32 double>i32 float>i64 double>i64 half>i16 half>i32", "fptosi fptoui", "call U @llvm.?.sat(T $a)"),
    ("half>i16 float>i32 double>i32 float>i64 double>i64", "fptosi fptoui", "@maxnum(T $a, T #0.0); @minnum(T $1, T #30000.0); ? T $2 to U"),
    ("i32>2xi16 2xi16>i32 i64>2xi32 2xi32>i64 4xi32>2xi64 2xi64>4xi32 i32>4xi8 4xi8>i32", "bitcast", "? T $a to U"),
    ("4xi32>i32 2xi16>i16", "add", "call U @llvm.vector.reduce.?(T $a)"),
];

pub struct Operation {
    pub name: String,
    pub operand: Ty,
    pub result: Ty,
    text: String,
}

impl Operation {
    pub fn all() -> Vec<Self> {
        let mut all = Vec::new();
        for (row, (types, words, text)) in ROWS.iter().chain(CONVERSIONS).enumerate() {
            for (types, word) in
                types.split(' ').flat_map(|t| words.split(' ').map(move |w| (t, w)))
            {
                let (from, to) = types.split_once('>').unwrap_or((types, types));
                let name = format!("row{row}_{word}_{}", types.replace('>', "_"));
                let (operand, result) = (Ty::named(from), Ty::named(to));
                all.push(Self { name, operand, result, text: text.replace('?', word) });
            }
        }
        all
    }

    /// Gives the name of the result.
    pub fn write(&self, body: &mut Body, operands: &[String; 3]) -> String {
        let (ty, mut results) = (self.operand, Vec::<String>::new());
        for line in self.text.split("; ") {
            let pieces = line.split_inclusive([' ', ',', '(', ')']).map(|piece| {
                let word = piece.trim_end_matches([' ', ',', '(', ')']);
                let spelt = match word.as_bytes() {
                    b"T" => ty.to_string(),
                    b"U" => self.result.to_string(),
                    b"L" => ty.lane().to_string(),
                    b"B" => ty.with_lane("i1").to_string(),
                    b"#w" => ty.splat(&(ty.lane_bits() - 1).to_string()),
                    [b'#', ..] => ty.splat(&word[1..]),
                    [b'$', letter @ b'a'..=b'c'] => operands[usize::from(letter - b'a')].clone(),
                    [b'$', digit] => results[usize::from(digit - b'1')].clone(),
                    _ if word.ends_with("toui.sat") || word.ends_with("tosi.sat") => {
                        format!("{word}.{}.{}", self.result.suffix(), ty.suffix())
                    }
                    _ if word.contains("reduce") => format!("{word}.{}", ty.suffix()),
                    b"@ldexp" => format!("call {ty} @llvm.ldexp.{}.i32", ty.suffix()),
                    [b'@', ..] if !word.starts_with("@llvm") => {
                        format!("call {ty} @llvm.{}.{}", &word[1..], ty.suffix())
                    }
                    _ => word.to_owned(),
                };
                spelt + &piece[word.len()..]
            });
            let instruction: String = pieces.collect();
            results.push(body.value(instruction));
        }
        results.pop().unwrap()
    }
}
