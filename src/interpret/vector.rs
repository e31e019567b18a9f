//! Instructions on vectors, as scalar instructions on their lanes.

use super::memory::Memory;
use super::{Stop, scalar};
use crate::ir::{Effect, Function, MemFlags, Node, Opcode, Scalar, Type};
use std::rc::Rc;

/// The interpreter's `vscale`. It is not 1, so that code which ignores it goes wrong.
const SCALE: u32 = 2;

/// A value's lanes. A scalar is one lane, which stands beside each lane of a vector.
pub(super) type Lanes = Rc<[Scalar]>;

/// An instruction, with the values and the types of its operands.
pub(super) struct Work<'a> {
    pub func: &'a Function,
    pub node: &'a Node,
    pub args: [Lanes; 3],
}

fn count(ty: Type) -> usize {
    (ty.lanes() * if ty.is_scalable() { SCALE } else { 1 }) as usize
}

pub(super) fn zeros(ty: Type) -> Lanes {
    vec![Scalar::from_bits(ty.lane(), 0); count(ty)].into()
}

fn apply(op: Opcode, x: Scalar, y: Scalar) -> Result<Scalar, Stop> {
    let bits = scalar(&Node::new(op, x.ty(), []), [x, y, y])?;
    Ok(Scalar::from_bits(x.ty(), bits))
}

/// The least and the greatest signed value of a type.
fn signed_range(ty: Type) -> (i128, i128) {
    let most = i128::MAX >> (128 - ty.bits());
    (!most, most)
}

impl Work<'_> {
    /// The result's lanes.
    pub fn run(&self, memory: &mut Memory) -> Result<Lanes, Stop> {
        let ty = self.node.ty;
        if self.node.op.effect() == Effect::Store {
            return self.store(memory).map(|()| Lanes::default());
        }
        // A mask keeps the low bit of a number, but reads a scalar operand as a condition.
        let truth =
            |bits| if self.node.op == Opcode::Splat { u128::from(bits != 0) } else { bits & 1 };
        let lane = |index| {
            let bits = match self.node.op.effect() {
                Effect::Load => self.load(memory, index)?,
                _ => self.lane(index)?,
            };
            Ok(Scalar::from_bits(ty.lane(), if ty.is_mask() { truth(bits) } else { bits }))
        };
        (0..count(ty)).map(lane).collect()
    }

    fn at(&self, operand: usize, index: usize) -> Scalar {
        let lanes = &self.args[operand];
        lanes[index.min(lanes.len() - 1)]
    }

    /// A lane of the first two operands, side by side.
    fn of_both(&self, index: usize) -> Scalar {
        let [x, y, _] = &self.args;
        if index < x.len() { x[index] } else { y[index - x.len()] }
    }

    /// The lane that an immediate, or else the operand `variable`, names.
    fn chosen(&self, variable: usize) -> usize {
        match self.node.op {
            Opcode::Extractlane | Opcode::Insertlane => self.node.tag as usize,
            _ => self.at(variable, 0).bits().min(self.args[0].len() as u128 - 1) as usize,
        }
    }

    /// Lane `index` of the result, with any stray high bits.
    fn lane(&self, index: usize) -> Result<u128, Stop> {
        use Opcode::*;
        let (node, [xs, ..]) = (self.node, &self.args);
        let [x, y, z] = [0, 1, 2].map(|operand| self.at(operand, index));
        let (lane, half) = (node.ty.lane(), xs.len() / 2);
        let from_mask = self.func.ty(node.args[0]).is_mask();
        let as_scalar = |op, x| scalar(&Node { op, ty: lane, ..*node }, [x, y, z]);
        Ok(match node.op {
            Vscale => SCALE.into(),
            Vconst => self.func.lanes(node.get())[index],
            ScalarToVector if index > 0 => 0,
            Splat | ScalarToVector | LowerLanes | UwidenLow => x.bits(),
            StepVector => index as u128,
            ActiveLanes => (x.bits() + (index as u128) < y.bits()).into(),
            MaskFromBits => x.bits() >> index,
            Extractlane | ExtractlaneAt => xs[self.chosen(1)].bits(),
            Insertlane | InsertlaneAt if index != self.chosen(2) => x.bits(),
            Insertlane | InsertlaneAt if from_mask => (y.bits() != 0).into(),
            Insertlane | InsertlaneAt => y.bits(),
            Shuffle => self.of_both(self.func.lanes(node.get())[index] as usize).bits(),
            Swizzle => xs.get(y.bits() as usize).map_or(0, |byte| byte.bits()),
            UpperLanes | UwidenHigh => xs[half + index].bits(),
            SwidenLow => x.signed() as u128,
            SwidenHigh => xs[half + index].signed() as u128,
            ConcatLanes => self.of_both(index).bits(),
            Sextend if from_mask => x.bits().wrapping_neg(),
            Bitcast => self.bits_from(index * lane.bytes() as usize, lane.bytes() as usize),
            IcmpMask | IcmpLanes => as_scalar(Icmp, x)?.wrapping_neg(),
            FcmpMask | FcmpLanes => as_scalar(Fcmp, x)?.wrapping_neg(),
            Vselect => as_scalar(Select, x)?,
            VanyTrue => xs.iter().any(|lane| lane.bits() != 0).into(),
            VallTrue => xs.iter().all(|lane| lane.bits() != 0).into(),
            VhighBits => xs.iter().rfold(0, |bits, lane| {
                bits << 1 | u128::from(if from_mask { lane.bits() != 0 } else { lane.signed() < 0 })
            }),
            IaddPairwise => {
                apply(Iadd, self.of_both(2 * index), self.of_both(2 * index + 1))?.bits()
            }
            Snarrow | Unarrow | Uunarrow => saturate(node.op, lane, self.of_both(index), y),
            UaddSat | SaddSat | UsubSat | SsubSat | SqmulRoundSat => saturate(node.op, lane, x, y),
            AvgRound => x.bits().midpoint(y.bits()) + ((x.bits() ^ y.bits()) & 1),
            FvpromoteLow => as_scalar(Fpromote, x)?,
            Fvdemote if index >= xs.len() => 0,
            Fvdemote => as_scalar(Fdemote, x)?,
            ReduceFaddOrdered => xs.iter().try_fold(y, |sum, &x| apply(Fadd, sum, x))?.bits(),
            ReduceFmulOrdered => {
                xs.iter().try_fold(y, |product, &x| apply(Fmul, product, x))?.bits()
            }
            op => match combiner(op) {
                Some(op) => xs[1..].iter().try_fold(x, |total, &x| apply(op, total, x))?.bits(),
                None => as_scalar(op, x)?,
            },
        })
    }

    /// `len` bytes of the first operand, from its byte `start`.
    fn bits_from(&self, start: usize, len: usize) -> u128 {
        let size = self.args[0][0].ty().bytes() as usize;
        let byte = |at: usize| self.args[0][at / size].bits() >> (at % size * 8) & 0xff;
        (start..start + len).rfold(0, |bits, at| bits << 8 | byte(at))
    }

    /// Where a lane is, given the operand that holds the address or the addresses.
    fn address(&self, operand: usize, index: usize, lane: Type) -> u64 {
        let scattered = self.func.ty(self.node.args[operand]).is_vector();
        let skipped = if scattered { 0 } else { index as u64 * u64::from(lane.bytes()) };
        let base = self.at(operand, index).bits() as u64;
        base.wrapping_add_signed(self.node.get::<i32>().into()).wrapping_add(skipped)
    }

    fn load(&self, memory: &mut Memory, index: usize) -> Result<u128, Stop> {
        if self.node.op != Opcode::Load && self.at(1, index).bits() == 0 {
            return Ok(self.at(2, index).bits());
        }
        let (flags, lane): (MemFlags, _) = (self.node.get(), self.node.ty.lane());
        Ok(memory.load(flags, self.address(0, index, lane), lane)?.bits())
    }

    fn store(&self, memory: &mut Memory) -> Result<(), Stop> {
        for (index, &lane) in self.args[0].iter().enumerate() {
            if self.node.op == Opcode::Store || self.at(2, index).bits() != 0 {
                memory.store(self.node.get(), self.address(1, index, lane.ty()), lane)?;
            }
        }
        Ok(())
    }
}

/// The saturating instructions, whose result has the type `ty`.
fn saturate(op: Opcode, ty: Type, x: Scalar, y: Scalar) -> u128 {
    let (unsigned_most, (least, most)) = (u128::MAX >> (128 - ty.bits()), signed_range(ty));
    let signed = match op {
        Opcode::UaddSat => return x.bits().saturating_add(y.bits()).min(unsigned_most),
        Opcode::UsubSat => return x.bits().saturating_sub(y.bits()),
        Opcode::Uunarrow => return x.bits().min(unsigned_most),
        Opcode::Unarrow => return (x.signed().max(0) as u128).min(unsigned_most),
        Opcode::SaddSat => x.signed().saturating_add(y.signed()),
        Opcode::SsubSat => x.signed().saturating_sub(y.signed()),
        Opcode::SqmulRoundSat => (x.signed() * y.signed() - least / 2) >> (ty.bits() - 1),
        _ => x.signed(),
    };
    signed.clamp(least, most) as u128
}

/// What a reduction applies to its lanes.
fn combiner(op: Opcode) -> Option<Opcode> {
    use Opcode::*;
    Some(match op {
        ReduceAdd => Iadd,
        ReduceMul => Imul,
        ReduceAnd => Band,
        ReduceOr => Bor,
        ReduceXor => Bxor,
        ReduceSmin => Smin,
        ReduceSmax => Smax,
        ReduceUmin => Umin,
        ReduceUmax => Umax,
        ReduceFmin => Fmin,
        ReduceFmax => Fmax,
        ReduceFminNum => FminNum,
        ReduceFmaxNum => FmaxNum,
        ReduceFadd => Fadd,
        ReduceFmul => Fmul,
        _ => return None,
    })
}
