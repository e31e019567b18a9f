//! The pseudo-instructions that every target's table starts with, and how their arguments hold what
//! is no plain number. `meta/table.rs` lists them.

use super::Inst;
use regalloc2::{PReg, RegClass};

#[allow(dead_code, reason = "rules make some rows through their own terms")]
mod generated {
    use super::Inst;
    include!(concat!(env!("OUT_DIR"), "/shared_table.rs"));
}
pub(crate) use generated::*;

/// Whether a row only names a register of the next instruction; see `tuples`.
pub(crate) fn is_member(op: u16) -> bool {
    (MEMBER..=NEW_VECTOR_MEMBER).contains(&op)
}

/// The constant whose halves are these arguments.
#[inline]
pub(crate) fn join(low: i32, high: i32) -> i64 {
    i64::from(high) << 32 | i64::from(low as u32)
}

/// The instruction of a row that defines a register from 128 bits.
pub(crate) fn with_wide_constant(op: u16, def: i32, bits: u128) -> Inst {
    let [a, b, c, d] = [0, 32, 64, 96].map(|at| (bits >> at) as i32);
    Inst::new(op, [def, a, b, c, d])
}

/// The halves of those bits, the lower first.
pub(crate) fn wide_constant(inst: &Inst) -> [u64; 2] {
    let [_, a, b, c, d, ..] = inst.args;
    [join(a, b) as u64, join(c, d) as u64]
}

impl Access {
    /// The access that an instruction's argument stands for.
    #[inline]
    pub fn from_arg(arg: i32) -> Self {
        use Access::*;
        [[U8, U16, U32, U64, U64], [S8, S16, S32, U64, U64], [F32, F32, F32, F64, F128]]
            [arg as usize >> 3][arg as usize & 7]
    }

    /// The access that saves or restores what a callee must keep of a register.
    pub fn whole(reg: PReg) -> Self {
        if reg.class() == RegClass::Int { Self::U64 } else { Self::F64 }
    }

    #[inline]
    pub fn log2_bytes(self) -> i32 {
        self as i32 & 7
    }

    #[inline]
    pub fn is_signed(self) -> bool {
        self as i32 & 8 != 0
    }

    #[inline]
    pub fn is_float(self) -> bool {
        self as i32 & 16 != 0
    }
}
