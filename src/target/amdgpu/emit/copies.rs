//! Turns each allocated `Copy` into moves. None of them changes SCC.

use crate::target::amdgpu::inst::{Arg, Bank, Inst};
use crate::target::amdgpu::operands::is_one_move;
use crate::target::amdgpu::program::Program;
use crate::target::amdgpu::table::{Op, Ty};

pub(super) fn expand(program: &mut Program) {
    let mut old = Vec::new();
    for block in &mut program.blocks {
        std::mem::swap(&mut old, &mut block.insts);
        block.insts.reserve(old.len());
        for inst in old.drain(..) {
            match inst.op {
                Op::Copy => copy(&inst, &mut block.insts),
                _ => block.insts.push(inst),
            }
        }
    }
}

fn copy(inst: &Inst, out: &mut Vec<Inst>) {
    let ([to @ Arg::Fixed(first), _], [from, ..]) = (inst.defs, inst.args) else { return };
    if from == to || from == Arg::None {
        return;
    }
    let (start, mut word) = (out.len(), 0);
    while word < inst.words {
        let source = match from.constant() {
            Some(bits) if inst.words > 2 => Arg::Imm(Ty::B32.cut(bits) * 0x1_0000_0001),
            _ => from.skip(word),
        };
        let number = first + u16::from(word);
        let pair = pair_move(number, source).filter(|_| word + 2 <= inst.words);
        let op = pair.unwrap_or_else(|| word_move(Bank::of(number), source));
        out.push(Inst { origin: inst.origin, ..Inst::new(op, &[to.skip(word)], &[source]) });
        word += 1 + u8::from(pair.is_some());
    }
    if matches!(from, Arg::Fixed(source) if (source..source + u16::from(inst.words)).contains(&first))
    {
        out[start..].reverse();
    }
}

fn pair_move(to: u16, from: Arg) -> Option<Op> {
    let op = *[Op::SMovB64, Op::VMovB64].get(Bank::of(to) as usize)?;
    let suits = match from {
        Arg::SHARED_BASE | Arg::PRIVATE_BASE => true,
        Arg::Fixed(number) => number.is_multiple_of(2) && Bank::of(number) <= Bank::of(to),
        _ => from.constant().is_some_and(is_one_move),
    };
    (suits && to.is_multiple_of(2)).then_some(op)
}

fn word_move(to: Bank, from: Arg) -> Op {
    let from = if let Arg::Fixed(number) = from { Bank::of(number) } else { Bank::Scalar };
    match (to, from) {
        (Bank::Scalar, Bank::Scalar) => Op::SMovB32,
        (Bank::Scalar, _) => Op::VReadfirstlaneB32,
        (Bank::Vector, Bank::Accumulator) => Op::VAccvgprReadB32,
        (Bank::Vector, _) => Op::VMovB32,
        (Bank::Accumulator, Bank::Accumulator) => Op::VAccvgprMovB32,
        (Bank::Accumulator, _) => Op::VAccvgprWriteB32,
    }
}
