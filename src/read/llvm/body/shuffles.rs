//! `shufflevector`, and the intrinsics that rearrange lanes.

use super::memory::{MAX_VSCALE, PLAIN};
use super::operations::numeric;
use super::{Body, Parts, Typed, single};
use crate::ir::{Opcode, Type, Value};
use crate::read::llvm::constants::Constant;
use crate::{Error, Result};
use smallvec::smallvec;

/// A way to rearrange lanes that an intrinsic names.
#[derive(Clone, Copy)]
pub(super) enum Rearrangement {
    Reverse,
    Splice,
    SpliceRight,
    Extract,
    Insert,
    Interleave,
    Deinterleave,
}

impl Body<'_, '_> {
    pub fn shuffle(&mut self) -> Result<Typed> {
        let (ty, x) = self.typed_single()?;
        self.p.text.expect(b',')?;
        let y = self.single_of(ty)?;
        self.p.text.expect(b',')?;
        let mask_ty = self.p.ty()?;
        let (mask, lane) = (self.p.constant(mask_ty)?, self.p.types.lane(ty));
        let (Some((count, scalable)), Some((len, is_scalable))) =
            (self.p.types.lanes(ty), self.p.types.lanes(mask_ty))
        else {
            return Err(Error::invalid("`shufflevector` takes three vectors"));
        };
        let result = self.p.types.with_lane(mask_ty, lane);
        let ir = self.p.types.ir(result)?;
        if mask.uniform_bits() == Some(0) {
            let first = self.first_lane(x);
            return Ok(single(result, self.b.splat(ir, first)));
        }
        let indices = shuffle_indices(&mask, len, 2 * count).filter(|_| !scalable && !is_scalable);
        let indices = indices
            .ok_or_else(|| Error::invalid("a shuffle's mask must name lanes of its vectors"))?;
        Ok(single(result, self.b.shuffle(x, y, &indices)))
    }

    /// LLVM writes a splat as an insertion at lane 0 and a shuffle.
    fn first_lane(&mut self, x: Value) -> Value {
        let node = self.b.func.node(x);
        if node.op == Opcode::Insertlane && node.get::<u32>() == 0 {
            node.args[1]
        } else {
            self.b.extractlane(x, 0)
        }
    }

    /// `result` is the type of the first result.
    pub fn rearrange(
        &mut self,
        how: Rearrangement,
        values: &[Value],
        result: Type,
    ) -> Result<Parts> {
        let (x, ty) = (values[0], self.b.type_of(values[0]));
        let (count, last) = (ty.lanes(), values[values.len() - 1]);
        let index = self.known(last).map(|index| index as i32);
        let index = || index.ok_or_else(|| Error::invalid("the lane's number must be constant"));
        if ty.is_scalable() || result.is_scalable() {
            return self.rearrange_scalable(how, values, result, index().ok());
        }
        let within = |first: i32, len: u32, end: u32| {
            let first = u32::try_from(first).ok().filter(|first| first + len <= end);
            first
                .map(|first| first..first + len)
                .ok_or_else(|| Error::invalid("the lanes lie outside the vector"))
        };
        let (y, indices): (_, Vec<_>) = match how {
            Rearrangement::Reverse => (x, (0..count).rev().collect()),
            Rearrangement::Extract => (x, within(index()?, result.lanes(), count)?.collect()),
            Rearrangement::Splice | Rearrangement::SpliceRight => {
                let is_right = matches!(how, Rearrangement::SpliceRight);
                let shift = if is_right { index()?.wrapping_neg() } else { index()? };
                let first =
                    if shift < 0 || is_right { shift.wrapping_add(count as i32) } else { shift };
                (values[1], within(first, count, 2 * count)?.collect())
            }
            Rearrangement::Interleave => {
                (last, (0..2 * count).map(|lane| lane / 2 + lane % 2 * count).collect())
            }
            Rearrangement::Insert => {
                let lanes = within(index()?, self.b.type_of(values[1]).lanes(), count)?;
                return Ok(smallvec![self.insert_lanes(x, values[1], lanes.start)]);
            }
            Rearrangement::Deinterleave => {
                let half =
                    |first| self.b.shuffle(x, x, &(first..count).step_by(2).collect::<Vec<_>>());
                return Ok((0..2).map(half).collect());
            }
        };
        Ok(smallvec![self.b.shuffle(x, y, &indices)])
    }

    /// The IR has no scalable shuffles, so the lanes go through memory.
    fn rearrange_scalable(
        &mut self,
        how: Rearrangement,
        values: &[Value],
        result: Type,
        index: Option<i32>,
    ) -> Result<Parts> {
        let (x, ty) = (self.unmask(values[0]), numeric(result));
        let (whole, lane) = (self.b.type_of(x), i64::from(ty.lane().bytes()));
        let slot = self.b.stack_slot(2 * MAX_VSCALE * whole.bytes(), 16);
        let (start, count) = (self.b.stack_addr(slot, 0), self.lane_count(whole));
        let size = self.b.imul(count, lane);
        let end = self.b.iadd(start, size);
        self.b.store(PLAIN, x, start, 0);
        let second = values.get(1).map(|&y| self.unmask(y)).unwrap_or_default();
        if matches!(
            how,
            Rearrangement::Splice | Rearrangement::SpliceRight | Rearrangement::Interleave
        ) {
            self.b.store(PLAIN, second, end, 0);
        }
        let index = match how {
            Rearrangement::Reverse | Rearrangement::Interleave | Rearrangement::Deinterleave => 0,
            _ => index
                .filter(|index| index.unsigned_abs() <= MAX_VSCALE * whole.lanes())
                .map(i64::from)
                .ok_or_else(|| {
                    Error::invalid("the lane's number must be a constant within the vector")
                })?,
        };
        // The number of a scalable vector's first lane in another is scaled too.
        let second_ty = self.b.type_of(second);
        let mut place_of = |part: Type| {
            let scale =
                if part.is_scalable() { self.b.vscale() } else { self.b.iconst(Type::I64, 1) };
            let offset = self.b.imul(scale, index * lane);
            self.b.iadd(start, offset)
        };
        let from = match how {
            Rearrangement::Extract => place_of(ty),
            Rearrangement::Insert => {
                let place = place_of(second_ty);
                self.b.store(PLAIN, second, place, 0);
                start
            }
            Rearrangement::Splice => self.offset(if index < 0 { end } else { start }, index * lane),
            Rearrangement::SpliceRight => self.offset(end, -index * lane),
            _ => return Ok(self.gather_rearranged(how, start, count, result)),
        };
        let loaded = self.b.load(ty, PLAIN, from, 0);
        Ok(smallvec![self.resize(loaded, result, false)])
    }

    /// Gathers a `result` from the lanes at `start`, of which each operand has `count`.
    fn gather_rearranged(
        &mut self,
        how: Rearrangement,
        start: Value,
        count: Value,
        result: Type,
    ) -> Parts {
        let (ty, wide) = (numeric(result), result.with_lane(Type::I64));
        let (steps, count) = (self.b.step_vector(wide), self.b.splat(wide, count));
        let sources: Parts = match how {
            Rearrangement::Reverse => {
                let negated = self.b.bnot(steps);
                smallvec![self.b.iadd(count, negated)]
            }
            Rearrangement::Interleave => {
                let (pair, side) =
                    (self.b.ushr(steps, 1), self.with_constant(Opcode::Band, steps, 1));
                let operand = self.b.imul(side, count);
                smallvec![self.b.iadd(operand, pair)]
            }
            _ => {
                let even = self.b.ishl(steps, 1);
                smallvec![even, self.with_constant(Opcode::Bor, even, 1)]
            }
        };
        let (start, all, zeros) =
            (self.b.splat(wide, start), self.bits(ty.as_mask(), 1), self.bits(ty, 0));
        let gather = |lanes: Value| {
            let offsets = self.with_constant(Opcode::Imul, lanes, ty.lane().bytes().into());
            let addresses = self.b.iadd(start, offsets);
            let gathered = self.b.masked_gather(PLAIN, addresses, 0, all, zeros);
            self.resize(gathered, result, false)
        };
        sources.into_iter().map(gather).collect()
    }
}

/// The `len` indices of a mask, each below `end`. An undefined one continues those before it.
fn shuffle_indices(mask: &Constant<'_>, len: u32, end: u32) -> Option<Vec<u32>> {
    let mut indices: Vec<u32> = Vec::with_capacity(len as usize);
    for position in 0..len as usize {
        let item = match mask {
            Constant::List(items) => &items[position],
            Constant::Splat(item) => item,
            _ => mask,
        };
        indices.push(match (item, &indices[..]) {
            (Constant::Zero, [.., a, b]) => {
                Some((2 * b).wrapping_sub(*a)).filter(|&next| next < end).unwrap_or(*b)
            }
            (Constant::Zero, [only]) => (only + 1) % end,
            _ => u32::try_from(item.bits()?).ok().filter(|&index| index < end)?,
        });
    }
    Some(indices)
}
