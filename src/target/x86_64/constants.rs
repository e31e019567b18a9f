//! How constants are built. Any integer takes one instruction.

use super::x64::{self, Address, Alu, L, Packed, Q, RIP};
use super::{Emitter, R11, X86_64, flags, has_avx};
use crate::code::RelocationKind;
use crate::machine::{Inst, Materialising, op};
use crate::{Options, Target};
use std::ops::RangeInclusive;

impl Materialising for X86_64 {
    const ADDITIONS: RangeInclusive<i64> = -(1 << 30)..=1 << 30;

    #[inline]
    fn cost(_: Target, _: &Options, inst: &Inst) -> usize {
        let [_, a, b, c, ..] = inst.args;
        match inst.op {
            op::FLOAT_CONSTANT => 1 + usize::from(op::join(b, c) != 0),
            op::SYMBOL_ADDRESS => 1 + usize::from(a != RelocationKind::Address as i32),
            _ => 1,
        }
    }

    /// It may change the flags, which hold nothing between instructions of the allocator's.
    #[inline]
    fn build_integer(e: &mut Emitter, to: i32, value: i64) {
        let inst = match value {
            0 => return e.put(x64::alu(Alu::Xor, L, to, to)),
            1..=0xffff_ffff => x64::mov_imm(L, to, value as i32),
            -0x8000_0000..0 => x64::mov_signed(to, value as i32),
            _ => x64::movabs(to, value as i32, (value >> 32) as i32),
        };
        flags::put_keeping(e, inst, to);
    }

    fn build_float(e: &mut Emitter, to: i32, double: bool, bits: u64) {
        let (avx, size) = (has_avx(e), if double { Q } else { L });
        if bits == 0 {
            e.put(x64::packed(avx, Packed::Xorp, size, to, to, to));
        } else if e.options.constant_pools {
            let label = e.out.constant(bits);
            e.put_to(x64::float_load(avx, size, to, Address::at(RIP, 0)), label);
        } else {
            Self::build_integer(e, R11, bits as i64);
            e.put(x64::to_xmm(avx, size, to, R11));
        }
    }
}
