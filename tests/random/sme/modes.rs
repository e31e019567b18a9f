//! Random calls among normal, streaming, compatible and locally streaming functions, against a
//! scalar model of what each computes and of the mode that it should find itself in.

use crate::case::{Call, Case};
use fastrand::Rng;
use std::fmt::Write;

const FUNCTIONS: usize = 14;
const TYPE: &str = "(i64, f64) -> i64, f64 system_v";

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Normal,
    Streaming,
    Compatible,
}

#[derive(Clone, Copy)]
enum Step {
    Integer,
    Float,
    /// Mixes in whether the vector length is the streaming one.
    Look,
    /// Work on a vector of fixed length, which may use Advanced SIMD only in normal mode.
    Fixed,
    /// Remembers both values, in a scalable vector where there are any. They are added at the end.
    Keep,
    Call {
        callee: usize,
        indirect: bool,
    },
    /// Goes straight to the end if `x` has this bit.
    Leave(u32),
}

struct Function {
    interface: Mode,
    local: bool,
    steps: Vec<Step>,
}

impl Function {
    fn body(&self) -> Mode {
        if self.local { Mode::Streaming } else { self.interface }
    }

    fn signature(&self) -> String {
        format!("{TYPE}{}", ["", " streaming", " streaming_compatible"][self.interface as usize])
    }
}

/// Floats stay small whole numbers, so every sum is exact.
fn evaluate(
    program: &[Function],
    index: usize,
    caller_streams: bool,
    (mut x, mut y): (i64, f64),
) -> (i64, f64) {
    let func = &program[index];
    let streams = if func.body() == Mode::Compatible {
        caller_streams
    } else {
        func.body() == Mode::Streaming
    };
    let mut kept = (0, 0.0);
    for &step in &func.steps {
        match step {
            Step::Integer => x = x.wrapping_mul(0x2545_f491) ^ 5,
            Step::Float => y = (x & 0xff) as f64 - y,
            Step::Look => x = x.wrapping_mul(3).wrapping_add(streams.into()),
            Step::Fixed => x = x.wrapping_add(i64::from((x as u32).count_ones() as i32)),
            Step::Keep => kept = (x, (x & 7) as f64),
            Step::Call { callee, .. } => (x, y) = evaluate(program, callee, streams, (x, y)),
            Step::Leave(bit) if x >> bit & 1 != 0 => return (x, y),
            Step::Leave(_) => {}
        }
    }
    (x.wrapping_add(kept.0), y + kept.1)
}

fn write(name: &str, program: &[Function], index: usize, has_sve: bool) -> String {
    let func = &program[index];
    let scalable = has_sve || func.body() == Mode::Streaming;
    let mut out = format!("\nfunction %{name}_{index}{} {{\n", func.signature());
    out += if func.local { "locally_streaming\n" } else { "" };
    for (callee, other) in program[..index].iter().enumerate() {
        _ = writeln!(
            out,
            "sig{callee} = {}\nfn{callee} = colocated %{name}_{callee} sig{callee}",
            other.signature()
        );
    }
    out += "block0(v0: i64, v1: f64):\n";
    let (mut x, mut y, mut kept) = (0, 1, None);
    for (nth, &step) in func.steps.iter().enumerate() {
        // Each step has ten numbers for its values.
        let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|offset| 10 * (nth + 1) + offset);
        let (text, next) = match step {
            Step::Integer => {
                (format!("v{b} = imul_imm v{x}, 0x2545f491\nv{a} = bxor_imm v{b}, 5"), (a, y))
            }
            Step::Float => (
                format!(
                    "v{b} = band_imm v{x}, 255\nv{c} = fcvt_from_sint.f64 v{b}\nv{a} = fsub v{c}, v{y}"
                ),
                (x, a),
            ),
            Step::Look => (
                format!(
                    "v{b} = vscale\nv{c} = intrinsic aarch64.sme.cntsd()\nv{d} = iadd v{b}, v{b}\nv{e} = icmp eq v{c}, v{d}\n\
                     v{0} = uextend.i64 v{e}\nv{1} = imul_imm v{x}, 3\nv{a} = iadd v{1}, v{0}",
                    e + 1,
                    e + 2
                ),
                (a, y),
            ),
            Step::Fixed => (
                format!(
                    "v{b} = ireduce.i32 v{x}\nv{c} = splat.i32x4 v{b}\nv{d} = popcnt v{c}\nv{e} = reduce_umax v{d}\n\
                     v{0} = uextend.i64 v{e}\nv{a} = iadd v{x}, v{0}",
                    e + 1
                ),
                (a, y),
            ),
            Step::Keep => {
                kept = Some((a, c));
                let shape = if scalable { "i64x2xN" } else { "i64x2" };
                (
                    format!(
                        "v{a} = splat.{shape} v{x}\nv{b} = band_imm v{x}, 7\nv{c} = fcvt_from_sint.f64 v{b}"
                    ),
                    (x, y),
                )
            }
            Step::Call { callee, indirect: false } => {
                (format!("v{a}, v{b} = call fn{callee}(v{x}, v{y})"), (a, b))
            }
            Step::Call { callee, .. } => (
                format!(
                    "v{c} = func_addr.i64 fn{callee}\nv{a}, v{b} = call_indirect sig{callee}, v{c}(v{x}, v{y})"
                ),
                (a, b),
            ),
            Step::Leave(bit) => (
                format!(
                    "v{a} = band_imm v{x}, {}\nbrif v{a}, block1(v{x}, v{y}), block{a}\nblock{a}:",
                    1 << bit
                ),
                (x, y),
            ),
        };
        _ = writeln!(out, "{text}");
        (x, y) = next;
    }
    if let Some((vector, float)) = kept {
        // Only if every lane has survived are the least and the greatest the same.
        _ = writeln!(
            out,
            "v2 = reduce_umin v{vector}\nv3 = reduce_umax v{vector}\nv4 = band v2, v3\nv5 = iadd v{x}, v4\nv6 = fadd v{y}, v{float}"
        );
        (x, y) = (5, 6);
    }
    out + &format!("jump block1(v{x}, v{y})\nblock1(v7: i64, v8: f64):\nreturn v7, v8\n}}\n")
}

/// The two vector lengths of the target must differ.
pub fn program(name: &str, has_sve: bool, rng: &mut Rng) -> eyot::Result<Case> {
    let mut program = Vec::<Function>::new();
    for index in 0..FUNCTIONS {
        let interface =
            [Mode::Normal, Mode::Normal, Mode::Streaming, Mode::Compatible][rng.usize(..4)];
        let mut func = Function { interface, local: rng.u8(..3) == 0, steps: Vec::new() };
        let looks = has_sve || func.body() == Mode::Streaming;
        let step = |rng: &mut Rng| match rng.u8(..12) {
            0..5 if index > 0 => {
                Step::Call { callee: rng.usize(..index.min(9)), indirect: rng.u8(..4) == 0 }
            }
            5 | 6 if looks => Step::Look,
            7 => Step::Fixed,
            8 => Step::Keep,
            9 => Step::Leave(rng.u32(..8)),
            10 => Step::Float,
            _ => Step::Integer,
        };
        func.steps = (0..rng.usize(1..8)).map(|_| step(rng)).collect();
        program.push(func);
    }
    let (mut text, mut calls) = (String::new(), Vec::new());
    for (index, func) in program.iter().enumerate() {
        text += &write(name, &program, index, has_sve);
        for _ in (0..4).filter(|_| func.interface != Mode::Streaming) {
            let input = (rng.i64(..), f64::from(rng.i8(..)));
            let (x, y) = evaluate(&program, index, false, input);
            let (args, results) = (vec![input.0.into(), input.1.into()], vec![x.into(), y.into()]);
            calls.push(Call::Modelled { function: format!("{name}_{index}"), args, results });
        }
    }
    Case::read(&text, calls)
}
