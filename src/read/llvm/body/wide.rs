//! Integers of more than 128 bits, which clang makes of packed bit-fields. Their parts are words,
//! lowest first, of which the last has the bits that remain.

use super::{Body, Parts, Typed, single};
use crate::Result;
use crate::ir::{IntCC, Type, Value};
use crate::read::llvm::operators::{Cast, IntOp, Operator};
use crate::read::llvm::types::{Ty, container};
use smallvec::smallvec;

/// How many bits the last word of an integer has.
fn last_bits(bits: u32) -> u32 {
    (bits - 1) % 64 + 1
}

impl Body<'_, '_> {
    /// An instruction whose first operand, of `bits` bits, is next.
    pub fn wide_operation(&mut self, operator: Operator, ty: Ty, bits: u32) -> Result<Typed> {
        let x = self.value(ty)?;
        if let Operator::Cast(cast) = operator {
            self.p.text.expect_word("to")?;
            let to = self.p.ty()?;
            self.p.check_cast(cast, ty, to)?;
            return self.wide_cast(cast, ty, &x, to);
        }
        self.p.text.expect(b',')?;
        let y = self.value(ty)?;
        let is_signed = match operator {
            Operator::Icmp(cc) => cc.is_signed(),
            _ => operator == Operator::Int(IntOp::Ashr),
        };
        let (x, y) = (self.words(&x, bits, is_signed), self.words(&y, bits, is_signed));
        let words = match operator {
            Operator::Icmp(cc) => return Ok(single(Ty::I1, self.compare_words(cc, &x, &y))),
            Operator::Int(op @ (IntOp::And | IntOp::Or | IntOp::Xor)) => {
                x.iter().zip(y).map(|(&x, y)| self.integer_op(op, 64, x, y)).collect()
            }
            Operator::Int(op @ (IntOp::Add | IntOp::Sub)) => self.add_words(op, &x, &y),
            Operator::Int(op @ (IntOp::Shl | IntOp::Lshr | IntOp::Ashr)) => {
                self.shift_words(op, x, y[0])
            }
            _ => return Err(self.p.types.refusal(ty)),
        };
        Ok((ty, self.wide_parts(words, bits)))
    }

    /// A cast that has been checked, of which one side or both are wide.
    pub fn wide_cast(&mut self, cast: Cast, from: Ty, x: &[Value], to: Ty) -> Result<Typed> {
        let (old, new) = (self.p.types.wide_bits(from), self.p.types.wide_bits(to));
        if !matches!(cast, Cast::Trunc | Cast::Zext | Cast::Sext | Cast::Bitcast) {
            return Err(self.p.types.refusal(if old.is_some() { from } else { to }));
        }
        let is_signed = cast == Cast::Sext;
        let mut words = match old {
            Some(bits) => self.words(x, bits, is_signed),
            None if is_signed => {
                let all = self.sign_extend(x[0], self.lane_bits(from), Type::I128);
                let (low, high) = self.b.isplit(all);
                smallvec![low, high]
            }
            None => self.pack(from, x[0]),
        };
        let Some(bits) = new else { return Ok(single(to, self.unpack(to, &words)?)) };
        let filler = self.filler(&words, is_signed);
        words.resize(bits.div_ceil(64) as usize, filler);
        Ok((to, self.wide_parts(words, bits)))
    }

    /// The parts as `i64`s.
    fn words(&mut self, parts: &[Value], bits: u32, is_signed: bool) -> Parts {
        let mut words = Parts::from_slice(parts);
        let last = &mut words[parts.len() - 1];
        *last = match is_signed {
            true => self.sign_extend(*last, last_bits(bits), Type::I64),
            false => self.resize(*last, Type::I64, false),
        };
        words
    }

    fn wide_parts(&mut self, mut words: Parts, bits: u32) -> Parts {
        if let Some(last) = words.last_mut() {
            *last = self.resize(*last, container(last_bits(bits)), false);
            *last = self.wrap(*last, last_bits(bits));
        }
        words
    }

    /// What the words above the last would be.
    fn filler(&mut self, words: &[Value], is_signed: bool) -> Value {
        if is_signed {
            self.b.sshr(words[words.len() - 1], 63)
        } else {
            self.b.iconst(Type::I64, 0)
        }
    }

    /// The highest word in which they differ decides.
    fn compare_words(&mut self, cc: IntCC, x: &[Value], y: &[Value]) -> Value {
        let mut holds = self.b.icmp(cc.unsigned(), x[0], y[0]);
        for index in 1..x.len() {
            let cc = if index + 1 == x.len() { cc } else { cc.unsigned() };
            let here = self.b.icmp(cc, x[index], y[index]);
            let is_tied = self.b.icmp(IntCC::Eq, x[index], y[index]);
            holds = self.b.select(is_tied, holds, here);
        }
        holds
    }

    fn add_words(&mut self, op: IntOp, x: &[Value], y: &[Value]) -> Parts {
        let (mut carry, mut words) = (self.b.iconst(Type::I8, 0), Parts::new());
        for (&x, &y) in x.iter().zip(y) {
            let word;
            (word, carry) = match op {
                IntOp::Add => self.b.uadd_overflow_cin(x, y, carry),
                _ => self.b.usub_overflow_bin(x, y, carry),
            };
            words.push(word);
        }
        words
    }

    /// Moves whole words by each bit of the amount in turn, and then bits. If the amount is
    /// constant, folding leaves only what it picks.
    fn shift_words(&mut self, op: IntOp, mut words: Parts, amount: Value) -> Parts {
        let (filler, is_left) = (self.filler(&words, op == IntOp::Ashr), op == IntOp::Shl);
        if is_left {
            words.reverse();
        }
        let word = |words: &Parts, index: usize| words.get(index).copied().unwrap_or(filler);
        let len = words.len();
        for step in (0..).map(|power| 1 << power).take_while(|&step| step < len) {
            let moves = self.b.band(amount, 64 * step as i64);
            for index in 0..len {
                words[index] = self.b.select(moves, word(&words, index + step), words[index]);
            }
        }
        for index in 0..len {
            let (own, next) = (words[index], word(&words, index + 1));
            let operands = if is_left { [own, next, amount] } else { [next, own, amount] };
            words[index] = self.funnel_shift(is_left, 64, &operands);
        }
        if is_left {
            words.reverse();
        }
        words
    }
}
