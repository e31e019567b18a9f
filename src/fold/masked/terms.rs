//! The external terms of `isle/folds/masked_memory.isle` and `masks.isle`, which say what each means.

use super::Patches;
use crate::fold::Rewriter;
use crate::ir::Effect;
use crate::prelude::*;

impl Rewriter<'_> {
    #[inline]
    pub(in crate::fold) fn placed(&mut self, access: Value) -> Option<(Value, i32)> {
        let node = self.func.node(access);
        match node.op.effect() {
            _ if matches!(node.op, Opcode::MaskedGather | Opcode::MaskedScatter) => None,
            Effect::Load => Some((node.args[0], node.get())),
            Effect::Store => Some((node.args[1], node.get())),
            _ => None,
        }
    }

    pub(in crate::fold) fn vector_access(
        &mut self,
        access: Value,
    ) -> Option<(Type, Value, i32, Value, Value)> {
        let node = self.func.node(access);
        let (data, base, mask) = match (node.op, node.args) {
            (Opcode::Load | Opcode::MaskedLoad, [base, mask, _]) => (access, base, mask),
            (Opcode::Store | Opcode::MaskedStore, [data, base, mask]) => (data, base, mask),
            _ => return None,
        };
        let ty = self.func.ty(data);
        ty.is_vector().then(|| (ty, base, node.get(), mask, data))
    }

    pub(in crate::fold) fn is_volatile(&mut self, flags: MemFlags) -> bool {
        flags.is_volatile()
    }

    pub(in crate::fold) fn is_readonly(&mut self, flags: MemFlags) -> bool {
        flags.is_readonly()
    }

    pub(in crate::fold) fn may_fault(&mut self, flags: MemFlags) -> bool {
        flags.trap_code().is_some()
    }

    pub(in crate::fold) fn shaped(&mut self, ty: Type) -> Type {
        ty.as_int()
    }

    pub(in crate::fold) fn lanes_reach(
        &mut self,
        ty: Type,
        at: i32,
        mask: Lanes,
        from: i32,
        bytes: i64,
    ) -> bool {
        self.has_lane_in(ty, mask, i64::from(from) - i64::from(at), bytes)
    }

    pub(in crate::fold) fn lanes_meet(
        &mut self,
        ty: Type,
        at: i32,
        mask: Lanes,
        other_ty: Type,
        from: i32,
        other_mask: Lanes,
    ) -> bool {
        let (start, size) = (i64::from(from) - i64::from(at), i64::from(other_ty.lane().bytes()));
        let mut lanes = self.func.lanes(other_mask).iter().zip(0..);
        lanes.any(|(&on, lane)| on != 0 && self.has_lane_in(ty, mask, start + lane * size, size))
    }

    /// Whether an active lane lies in `bytes` bytes that start `start` bytes after the vector.
    fn has_lane_in(&self, ty: Type, mask: Lanes, start: i64, bytes: i64) -> bool {
        let (lanes, size) = (self.func.lanes(mask), i64::from(ty.lane().bytes()));
        let [first, end] = [start, start + bytes + size - 1]
            .map(|byte| byte.div_euclid(size).clamp(0, lanes.len() as i64) as usize);
        lanes[first..end].iter().any(|&on| on != 0)
    }

    pub(in crate::fold) fn some_lane_is(&mut self, a: Lanes, p: bool, b: Lanes, q: bool) -> bool {
        let mut pairs = self.func.lanes(a).iter().zip(self.func.lanes(b));
        pairs.any(|(&a, &b)| (a != 0, b != 0) == (p, q))
    }

    pub(in crate::fold) fn patch(&mut self, from: Patches) -> Option<(Value, Patches)> {
        Some((*self.state.search.patches.get(from)?, from + 1))
    }

    pub(in crate::fold) fn no_patches(&mut self, from: Patches) -> bool {
        from == self.state.search.patches.len()
    }

    pub(in crate::fold) fn deeper(&mut self, depth: u32) -> Option<u32> {
        let less = depth.checked_sub(1)?;
        self.state.search.steps_left = self.state.search.steps_left.checked_sub(1)?;
        Some(less)
    }

    pub(in crate::fold) fn same<T: PartialEq>(&mut self, a: T, b: T) -> bool {
        a == b
    }
}
