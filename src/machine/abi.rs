//! Where arguments and results go.

use crate::ir::{CallConv, Param, Purpose, Signature, Type};
use regalloc2::{PReg, RegClass};
use std::ops::Range;

/// A target's C convention, as data. Registers are hardware numbers.
pub(crate) struct Convention {
    pub int_args: Range<usize>,
    pub float_args: Range<usize>,
    /// How many of the argument registers may hold results. `tail` functions use them all.
    pub int_results: usize,
    pub float_results: usize,
    /// The register for an `sret` pointer, unless it is an ordinary argument.
    pub struct_return: Option<usize>,
    /// Whether floats go on to the integer registers when their own run out.
    pub floats_overflow_to_ints: bool,
    /// Whether an `i128` starts at an even register, and so is never half on the stack.
    pub even_pairs: bool,
    /// Whether the receiver may rely on `uext` and `sext`.
    pub trusts_extension: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Reg(PReg),
    /// Bytes above the stack pointer at the call.
    Stack(u32),
}

/// Hands out places in order.
pub(crate) struct Places<'a> {
    convention: &'a Convention,
    ints: Range<usize>,
    floats: Range<usize>,
    stack: u32,
}

impl Places<'_> {
    /// The place of the next parameter or result of a flat signature.
    #[inline]
    pub fn next(&mut self, param: Param) -> Place {
        if param.purpose == Purpose::StructReturn
            && let Some(reg) = self.convention.struct_return
        {
            return Place::Reg(PReg::new(reg, RegClass::Int));
        }
        if matches!(param.purpose, Purpose::LowHalf { .. }) {
            if self.convention.even_pairs {
                self.ints.start = self.ints.start.next_multiple_of(2);
            }
            if self.ints.is_empty() {
                self.stack = self.stack.next_multiple_of(16);
            }
        }
        let (free, class) = match param.ty.is_float() {
            true => (&mut self.floats, RegClass::Float),
            false => (&mut self.ints, RegClass::Int),
        };
        match free.next() {
            Some(reg) => Place::Reg(PReg::new(reg, class)),
            None => {
                self.stack += 8;
                Place::Stack(self.stack - 8)
            }
        }
    }

    /// The size of the arguments on the stack so far, as the stack pointer moves for them.
    pub fn stack_bytes(&self) -> u32 {
        self.stack.next_multiple_of(16)
    }
}

impl Convention {
    pub fn places(&self) -> Places<'_> {
        let (ints, floats) = (self.int_args.clone(), self.float_args.clone());
        Places { convention: self, ints, floats, stack: 0 }
    }

    /// Whether the results are written, all of them and laid out as a C structure, through a
    /// hidden first parameter.
    pub fn returns_in_memory(&self, signature: &Signature) -> bool {
        let floats = signature.results.iter().filter(|result| result.ty.is_float()).count();
        let wide = signature.results.iter().filter(|result| result.ty == Type::I128).count();
        let ints = signature.results.len() - floats + wide;
        match signature.conv {
            CallConv::Tail => ints > self.int_args.len() || floats > self.float_args.len(),
            _ => ints > self.int_results || floats > self.float_results,
        }
    }

    /// Rewrites a signature so that each parameter and result fills one register or stack slot,
    /// and has the type of the register file that it travels in.
    pub fn flatten(&self, signature: &mut Signature) {
        let in_memory = self.returns_in_memory(signature);
        let params = &signature.params;
        let crowded =
            params.len() > self.float_args.len() && params.iter().any(|p| p.ty.is_float());
        let wide = params.iter().chain(&signature.results).any(|param| param.ty == Type::I128);
        if !(in_memory || crowded || wide) {
            return;
        }
        let params = std::mem::take(&mut signature.params);
        let results = std::mem::take(&mut signature.results);
        if !in_memory {
            signature.results.extend(results.into_iter().flat_map(|r| halves(r, Purpose::Normal)));
        }
        let mut places = self.places();
        let params = params
            .into_iter()
            .flat_map(|param| halves(param, Purpose::LowHalf { even_register: false }));
        for mut param in in_memory.then_some(Param::struct_return()).into_iter().chain(params) {
            if self.floats_overflow_to_ints && places.floats.is_empty() && !places.ints.is_empty() {
                param.ty = param.ty.as_int();
            }
            places.next(param);
            signature.params.push(param);
        }
    }
}

/// The parameter itself, or the two halves of an `i128`.
fn halves(param: Param, low: Purpose) -> impl Iterator<Item = Param> {
    let half = Param::new(Type::I64);
    let wide = param.ty == Type::I128;
    [if wide { Param { purpose: low, ..half } } else { param }]
        .into_iter()
        .chain(wide.then_some(half))
}
