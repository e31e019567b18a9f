//! Each integer operation, at many widths and on lanes too, against arithmetic on wider numbers.

use super::functions;
use crate::result_of;

/// Up to this width, no exact result overflows an `i128`.
const WIDTHS: [u32; 9] = [1, 2, 7, 8, 13, 16, 32, 48, 63];

/// Two operands, read as unsigned and as signed.
#[derive(Clone, Copy)]
struct Operands {
    bits: u32,
    x: i128,
    y: i128,
    a: i128,
    b: i128,
}

impl Operands {
    fn unsigned(self, exact: i128) -> i128 {
        exact.clamp(0, (1 << self.bits) - 1)
    }

    fn signed(self, exact: i128) -> i128 {
        exact.clamp(-1 << (self.bits - 1), (1 << (self.bits - 1)) - 1)
    }

    fn amount(self) -> Option<i128> {
        (self.y < self.bits.into()).then_some(self.y)
    }
}

/// Instructions that make `%r` of `%x` and `%y`, all of type `T`, and what they give if that is
/// defined. `M` is the type of a comparison.
type Case = (String, fn(Operands) -> Option<i128>);

#[rustfmt::skip]
fn cases() -> Vec<Case> {
    let op = |name: &str| format!("%r = {name} T %x, %y");
    let call = |name: &str, args: &str| format!("%r = call T @llvm.{name}({args})");
    let binary = |name: &str| call(name, "T %x, T %y");
    let flag = |code: String| format!("{code} %r = select M %c, T %one, T zeroinitializer");
    let compare = |cc: &str| flag(format!("%c = icmp {cc} T %x, %y"));
    let pair = |name: &str| format!("%p = call {{ T, M }} @llvm.{name}.with.overflow(T %x, T %y)");
    let overflows = |name: &str| flag(pair(name) + " %c = extractvalue { T, M } %p, 1");
    vec![
        (op("add"), |o| Some(o.x + o.y)),
        (op("sub"), |o| Some(o.x - o.y)),
        (op("mul"), |o| Some(o.x * o.y)),
        (op("udiv"), |o| o.x.checked_div(o.y)),
        (op("urem"), |o| o.x.checked_rem(o.y)),
        (op("sdiv"), |o| o.a.checked_div(o.b).filter(|&q| q == o.signed(q))),
        (op("srem"), |o| o.a.checked_div(o.b).filter(|&q| q == o.signed(q)).map(|_| o.a % o.b)),
        (op("shl"), |o| Some(o.x << o.amount()?)),
        (op("lshr"), |o| Some(o.x >> o.amount()?)),
        (op("ashr"), |o| Some(o.a >> o.amount()?)),
        (compare("slt"), |o| Some((o.a < o.b).into())),
        (compare("uge"), |o| Some((o.x >= o.y).into())),
        (binary("smin"), |o| Some(o.a.min(o.b))),
        (binary("umax"), |o| Some(o.x.max(o.y))),
        (binary("scmp"), |o| Some(o.a.cmp(&o.b) as i128)),
        (binary("ucmp"), |o| Some(o.x.cmp(&o.y) as i128)),
        (binary("uadd.sat"), |o| Some(o.unsigned(o.x + o.y))),
        (binary("usub.sat"), |o| Some(o.unsigned(o.x - o.y))),
        (binary("sadd.sat"), |o| Some(o.signed(o.a + o.b))),
        (binary("ssub.sat"), |o| Some(o.signed(o.a - o.b))),
        (binary("ushl.sat"), |o| Some(o.unsigned(o.x << o.amount()?))),
        (binary("sshl.sat"), |o| Some(o.signed(o.a << o.amount()?))),
        (overflows("uadd"), |o| Some((o.unsigned(o.x + o.y) != o.x + o.y).into())),
        (overflows("usub"), |o| Some((o.x < o.y).into())),
        (overflows("umul"), |o| Some((o.unsigned(o.x * o.y) != o.x * o.y).into())),
        (overflows("sadd"), |o| Some((o.signed(o.a + o.b) != o.a + o.b).into())),
        (overflows("ssub"), |o| Some((o.signed(o.a - o.b) != o.a - o.b).into())),
        (overflows("smul"), |o| Some((o.signed(o.a * o.b) != o.a * o.b).into())),
        (pair("smul") + " %r = extractvalue { T, M } %p, 0", |o| Some(o.a * o.b)),
        (call("abs", "T %x, i1 false"), |o| Some(o.a.abs())),
        (call("ctpop", "T %x"), |o| Some(o.x.count_ones().into())),
        (call("ctlz", "T %x, i1 false"), |o| Some((o.x.leading_zeros() + o.bits - 128).into())),
        (call("cttz", "T %x, i1 false"), |o| Some(o.x.trailing_zeros().min(o.bits).into())),
        (call("bitreverse", "T %x"), |o| Some(o.x.reverse_bits() >> (128 - o.bits))),
        (call("fshl", "T %x, T %y, T %y"), |o| {
            Some((o.x << o.bits | o.y) >> (i128::from(o.bits) - o.y % i128::from(o.bits)))
        }),
        (call("fshr", "T %x, T %x, T %y"), |o| Some((o.x << o.bits | o.x) >> (o.y % i128::from(o.bits)))),
    ]
}

/// Puts `code` in a function that gives `%r` as an `i128`, or else the last of its three lanes.
fn function(code: &str, bits: u32, on_lanes: bool) -> String {
    let operand = |name: &str, from: &str| match on_lanes {
        false => format!("%{name} = trunc i128 {from} to T\n"),
        true => format!(
            "%{name}0 = trunc i128 {from} to L  %{name}1 = insertelement T poison, L %{name}0, i32 0
             %{name} = shufflevector T %{name}1, T poison, <3 x i32> zeroinitializer\n"
        ),
    };
    let operands = operand("x", "%a") + &operand("y", "%b") + &operand("one", "1");
    let last = if on_lanes { "extractelement T %r, i32 2" } else { "freeze T %r" };
    let [ty, mask] = if on_lanes { ["<3 x L>", "<3 x i1>"] } else { ["L", "i1"] };
    let text = format!(
        "define i128 @f(i128 %a, i128 %b) {{
            {operands} {code} %l = {last}  %w = zext L %l to i128  ret i128 %w
        }}"
    );
    text.replace('T', ty).replace('M', mask).replace('L', &format!("i{bits}"))
}

#[test]
fn every_operation_is_right_at_every_width() {
    let mut rng = fastrand::Rng::with_seed(2);
    for (code, model) in cases() {
        for (bits, on_lanes) in WIDTHS.into_iter().flat_map(|bits| [(bits, false), (bits, true)]) {
            let (functions, mask) =
                (functions(&function(&code, bits, on_lanes)), (1i128 << bits) - 1);
            for _ in 0..24 {
                let mut pick = || {
                    let edges =
                        [0, 1, -1, mask / 2, mask / 2 + 1, rng.i128(0..bits.into()), rng.i128(..)];
                    edges[rng.usize(..edges.len())] & mask
                };
                let (x, y) = (pick(), pick());
                let [a, b] = [x, y].map(|value| value << (128 - bits) >> (128 - bits));
                let Some(expected) = model(Operands { bits, x, y, a, b }) else { continue };
                let found = result_of(&functions, &[x.into(), y.into()]);
                assert_eq!(
                    found,
                    expected & mask,
                    "{code} on i{bits} {x}, {y}; on lanes: {on_lanes}"
                );
            }
        }
    }
}
