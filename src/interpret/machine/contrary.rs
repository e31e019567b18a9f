//! The other answer wherever the IR allows more than one. A program that ends differently when the
//! interpreter is contrary depends on such a choice, and so cannot be held against machine code.

use super::{Frame, Machine};
use crate::Error;
use crate::interpret::{Stop, scalar};
use crate::ir::{Node, Opcode, Scalar, Type, Value};

/// Fills memory that has not been written. No two words are alike, so that they cannot cancel.
pub(super) fn fill_with_junk(bytes: &mut [u8]) {
    for (byte, at) in bytes.iter_mut().zip(1u64..) {
        *byte = (at.wrapping_mul(at).wrapping_mul(JUNK) >> 56) as u8;
    }
}

const JUNK: u64 = 0x9e37_79b9_7f4a_7c15;

/// A NaN's fraction and the bit of it that makes it quiet, or `None` for any other value.
fn nan_fraction(x: Scalar) -> Option<(u128, u128)> {
    let width = match x.ty() {
        Type::F16 => 10,
        Type::F32 => 23,
        Type::F64 => 52,
        Type::F128 => 112,
        _ => return None,
    };
    let most = u128::MAX >> (129 - x.ty().bits());
    let fraction = (x.bits() & most).checked_sub(most >> width << width)?;
    (fraction != 0).then_some((fraction, 1 << (width - 1)))
}

fn is_signalling(x: Scalar) -> bool {
    nan_fraction(x).is_some_and(|(fraction, quiet)| fraction & quiet == 0)
}

impl Machine<'_> {
    /// Gives the pinned register and the stack's addresses other values, before the first call.
    pub(super) fn start_otherwise(&mut self) -> Result<(), Stop> {
        self.pinned = JUNK;
        Ok(self.memory.reserve(0x1_1110, 16).map(drop)?)
    }

    pub(super) fn spoil(&mut self, address: u64, len: u64) {
        self.memory.bytes(address, len).into_iter().for_each(fill_with_junk);
    }

    /// Follows an instruction that has just been run as usual.
    pub(super) fn choose_otherwise(&mut self, frame: &Frame, inst: Value) -> Result<(), Stop> {
        use Opcode::*;
        let node = frame.func.node(inst);
        let [xs, ys] = [0, 1].map(|index| self.lanes(frame, node.args[index]));
        match node.op {
            StackAlloc => self.spoil(self.get(frame, inst).bits() as u64, xs[0].bits() as u64),
            FcvtToUintUnchecked | FcvtToSintUnchecked => {
                let op = if node.op == FcvtToUintUnchecked { FcvtToUint } else { FcvtToSint };
                let checked = Node::new(op, node.ty.lane(), []);
                xs.iter().try_for_each(|&x| scalar(&checked, [x; 3]).map(drop))?;
            }
            FminNum | FmaxNum | ReduceFminNum | ReduceFmaxNum
                if xs.iter().chain(&*ys).any(|&x| is_signalling(x)) =>
            {
                return Err(Error::invalid("a signalling NaN may give either result").into());
            }
            Fadd | Fsub | Fmul | Fdiv | Fma | Sqrt | Fmin | Fmax | FminNum | FmaxNum | Ceil
            | Floor | Trunc | Nearest | Round | Fpromote | Fdemote | FvpromoteLow | Fvdemote
            | ReduceFmin | ReduceFmax | ReduceFminNum | ReduceFmaxNum | ReduceFadd | ReduceFmul
            | ReduceFaddOrdered | ReduceFmulOrdered => self.change_nans(frame, inst),
            _ => {}
        }
        Ok(())
    }

    /// Gives each NaN in a result the other sign and every bit of payload.
    pub(super) fn change_nans(&mut self, frame: &Frame, result: Value) {
        let other = |&x: &Scalar| nan_fraction(x).map_or(x, |_| Scalar::from_bits(x.ty(), !0));
        let lanes = self.lanes(frame, result).iter().map(other).collect();
        self.set_lanes(frame, result, lanes);
    }
}
