//! What a loop may write, known on reaching its header.
//!
//! The pass has not yet seen the loop's body, so each store in it is stood in for by a node that no
//! block lists. That keeps the operands which are the same on every trip. The others become values
//! of which nothing is known, since what holds within one trip need not hold between two.

use super::Role;
use crate::fold::Rewriter;
use crate::ir::cfg::Cfg;
use crate::ir::{Effect, Function, Node, Opcode, Value};
use smallvec::SmallVec;

/// How many stores a loop may have for accesses before it to stay available.
const MAX_STORES: usize = 32;

/// How many levels of instructions in the loop an invariant operand may be computed by.
const MAX_DEPTH: u32 = 4;

/// The stores of a loop in the input, or nothing if it has too many, or a barrier.
type Stores = Option<SmallVec<[Value; 4]>>;

/// For each loop header's rank. It is filled when first needed.
pub(in crate::fold) type LoopStores = Vec<Stores>;

fn add(to: &mut Stores, more: Option<&[Value]>) {
    match (to.as_mut(), more) {
        (Some(stores), Some(more)) if stores.len() + more.len() <= MAX_STORES => {
            stores.extend_from_slice(more);
        }
        _ => *to = None,
    }
}

fn find_stores(loops: &mut LoopStores, input: &Function, cfg: &Cfg) {
    loops.resize(cfg.order.len(), Some(SmallVec::new()));
    for (rank, &block) in cfg.order.iter().enumerate().rev() {
        let header = cfg.header(rank as u32) as usize;
        let Some(stores) = loops.get_mut(header) else { continue };
        for &inst in input.insts(block) {
            match input.node(inst).op.effect() {
                Effect::Barrier => add(stores, None),
                Effect::Store => add(stores, Some(&[inst])),
                _ => {}
            }
        }
        if header == rank
            && let Ok([inner, outer]) =
                loops.get_disjoint_mut([rank, cfg.outer(rank as u32) as usize])
        {
            add(outer, inner.as_deref());
        }
    }
}

impl Rewriter<'_> {
    /// If the block just entered heads a loop, adds the loop's stores to the history.
    #[inline]
    pub(in crate::fold) fn foresee_loop(&mut self) {
        if self.state.memory.history.is_known() && self.state.cfg.is_reentered(self.rank) {
            self.foresee_stores();
        }
    }

    fn foresee_stores(&mut self) {
        let state = &mut *self.state;
        if state.loop_stores.is_empty() {
            find_stores(&mut state.loop_stores, self.input, &state.cfg);
        }
        let stores = state.loop_stores[self.rank as usize].take();
        let Some(stores) = stores.filter(|_| !state.cfg.irreducible) else {
            return state.memory.history.forget();
        };
        for store in stores {
            let mut node = *self.input.node(store);
            for index in 0..node.args().len() {
                let operand = node.args[index];
                // Of the value stored, only the type matters.
                let known = if index == 0 { None } else { self.bound(operand, MAX_DEPTH) };
                let unknown = Node::param(self.input.ty(operand), 0);
                node.args[index] = known.unwrap_or_else(|| self.func.add(unknown, self.position));
            }
            let node = self.simplify_address(node, 1);
            let stand_in = self.func.add(node, self.position);
            self.state.memory.history.push(stand_in, Role::PossibleStore);
        }
    }

    /// An operand's invariant value. For a mask, one with at least its lanes will do.
    fn bound(&mut self, value: Value, depth: u32) -> Option<Value> {
        self.invariant(value, depth).or_else(|| {
            let (node, depth) = (*self.input.node(value), depth.checked_sub(1)?);
            if node.op != Opcode::Band || !node.ty.is_mask() {
                return None;
            }
            match [0, 1].map(|index| self.bound(node.args[index], depth)) {
                [Some(x), Some(y)] => Some(self.make(Node::band(node.ty, x, y))),
                [x, y] => x.or(y),
            }
        })
    }

    /// What a value of the input becomes, if it is the same on every trip round this loop.
    fn invariant(&mut self, value: Value, depth: u32) -> Option<Value> {
        let renamed = self.renamed(value);
        if renamed != Value::NOTHING {
            return (self.func.node(renamed).block != self.block
                || self.func.node(renamed).op != Opcode::Param)
                .then_some(renamed);
        }
        let (mut node, depth) = (*self.input.node(value), depth.checked_sub(1)?);
        let info = node.op.info();
        // A float could yet have its NaNs replaced.
        if !matches!(info.effect, Effect::Pure | Effect::Rebuilt)
            || node.op == Opcode::LoadParam
            || info.results.len() != 1
            || node.ty.lane().is_float()
        {
            return None;
        }
        for operand in &mut node.args[..info.arity.into()] {
            *operand = self.invariant(*operand, depth)?;
        }
        Some(self.make(node))
    }
}
