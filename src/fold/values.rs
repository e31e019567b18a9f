//! Makes one value: reuses, rewrites or places it.

use super::numbering::Place;
use super::{Rewriter, rules};
use crate::Fold;
use crate::ir::cfg::NONE;
use crate::ir::{Block, Effect, Node, Opcode, Value};

/// How many simplifications may nest. This bounds the stack, and ends any cycle of rules.
const MAX_DEPTH: u32 = 6;

/// How many loops a value may leave, which bounds the work for each.
const MAX_LOOPS_LEFT: u32 = 8;

impl Rewriter<'_> {
    /// Gives a value equal to `node`, after performing whatever effect it has.
    pub(super) fn make(&mut self, node: Node) -> Value {
        self.make_inline(node)
    }

    /// As `make`, for the one caller that every instruction of the input passes through.
    #[inline(always)]
    pub(super) fn make_inline(&mut self, node: Node) -> Value {
        match node.op.effect() {
            Effect::Rebuilt if node.op != Opcode::StackAddr => self.make_rebuilt(node),
            Effect::Load => self.make_load(node),
            Effect::Store => self.make_store(node),
            Effect::Ordered | Effect::Barrier => self.make_in_order(node),
            _ => self.make_numbered(node),
        }
    }

    fn make_in_order(&mut self, node: Node) -> Value {
        match node.op.effect() {
            Effect::Barrier => self.expand(node).unwrap_or_else(|| self.barrier(node)),
            _ => self.func.append(self.block, node, self.position),
        }
    }

    fn make_numbered(&mut self, mut node: Node) -> Value {
        let info = node.op.info();
        if info.commutative {
            // Constants go last, where rules expect them; otherwise the older value goes first.
            let rank = |value: Value| {
                let op = self.func.node(value).op;
                let is_constant = (op == Opcode::Iconst) | (op == Opcode::Vconst);
                u64::from(is_constant) << 33
                    | u64::from(op == Opcode::Splat) << 32
                    | u64::from(value.0)
            };
            let (a, b) = (rank(node.args[0]), rank(node.args[1]));
            (node.args[0], node.args[1]) = (Value(a.min(b) as u32), Value(a.max(b) as u32));
        }
        let place = self.state.numbers.find(&node);
        if let Some(earlier) = self.available(place) {
            self.report.count(Fold::ValueNumbering);
            return earlier;
        }
        let value = self.func.add(node, self.position);
        let result = self.simplify(value).or_else(|| self.legalize(value)).unwrap_or_else(|| {
            let block = match info.effect {
                Effect::Rebuilt => Block::ENTRY,
                Effect::Pure => self.outside_loops(&node, Block::ENTRY),
                _ => self.block,
            };
            self.func.place(block, value);
            value
        });
        // A check is only known to have been made from here on, wherever its result lives.
        node.block =
            if info.effect == Effect::Traps { self.block } else { self.func.node(result).block };
        if self.options.runs(Fold::ValueNumbering) {
            self.state.numbers.insert(place, node, result);
        }
        result
    }

    /// A constant is made once, in the entry block. Lowering builds it where it is used.
    #[inline(never)]
    fn make_rebuilt(&mut self, mut node: Node) -> Value {
        let place = self.state.numbers.find(&node);
        if let Some(&(_, earlier)) = self.state.numbers.get(place) {
            return earlier;
        }
        node.block = Block::ENTRY;
        let value = self.func.add(node, self.position);
        self.func.place(Block::ENTRY, value);
        self.state.numbers.insert(place, node, value);
        value
    }

    /// As `make`, for an instruction with two results.
    pub(super) fn make_pair(&mut self, node: Node) -> [Value; 2] {
        match self.expand(node) {
            Some(pair) => [0, 1].map(|index| self.func.node(pair).args[index]),
            None => {
                let first = self.func.append(self.block, node, self.position);
                [first, first.result(1)]
            }
        }
    }

    /// An equal value that has been computed on every path to here.
    #[inline]
    pub(super) fn available(&self, place: Place) -> Option<Value> {
        let (earlier, value) = self.state.numbers.get(place)?;
        let home = self.state.flow.rank_of(earlier.block);
        self.state.cfg.dominates(home, self.rank).then_some(*value)
    }

    /// Applies `rules` to `node` without placing it.
    #[inline]
    pub(super) fn try_rules(
        &mut self,
        node: Node,
        rules: impl FnOnce(&mut Self, Value) -> Option<Value>,
    ) -> Option<Value> {
        let value = self.func.add(node, self.position);
        let result = rules(self, value);
        if value.index() + 1 == self.func.nodes.len() {
            self.func.nodes.pop();
            self.func.positions.pop();
        }
        result
    }

    /// Replaces `node` by simpler instructions, if the target needs that.
    #[inline]
    pub(super) fn expand(&mut self, node: Node) -> Option<Value> {
        self.try_rules(node, Self::legalize)
    }

    #[inline(always)]
    pub(super) fn legalize(&mut self, value: Value) -> Option<Value> {
        match self.needs.legalize && !self.needs.is_gpu() && self.is_plain(value) {
            true => rules::constructor_legalize(self, value),
            false => self.legalize_any(value),
        }
    }

    fn legalize_any(&mut self, value: Value) -> Option<Value> {
        if self.needs.is_gpu()
            && self.needs.legalize
            && let Some(result) = self.legalize_for_gpu(value)
        {
            return (result != value).then_some(result);
        }
        match self.needs.legalize {
            false => None,
            true if self.is_plain(value) => rules::constructor_legalize(self, value),
            true if self.is_fused_work(value) => None,
            true if self.func.is_vector_work(self.func.node(value)) => {
                rules::constructor_legalize_vector(self, value)
            }
            true => rules::constructor_legalize_half(self, value),
        }
    }

    /// Whether an instruction has nothing to do with vectors or `f16`, which have their own rules.
    #[inline(always)]
    pub(super) fn is_plain(&self, value: Value) -> bool {
        let node = self.func.node(value);
        node.ty.is_plain() && self.func.ty(node.args[0]).is_plain()
    }

    #[inline]
    fn simplify(&mut self, value: Value) -> Option<Value> {
        // The rules reckon in 64 bits. They meet 128-bit work once it has been split.
        let node = self.func.node(value);
        let wide = node.ty.is_wide() || self.func.ty(node.args[0]).is_wide();
        if wide || self.depth == MAX_DEPTH || !self.options.runs(Fold::Simplify) {
            return None;
        }
        self.depth += 1;
        let simpler = match self.is_plain(value) {
            true => rules::constructor_simplify(self, value),
            false => rules::constructor_simplify_vector(self, value),
        };
        self.depth -= 1;
        simpler.inspect(|_| self.report.count(Fold::Simplify))
    }

    /// Where to compute `node`, which may run anywhere after its operands and the block `after`.
    ///
    /// Output blocks are numbered so that each comes after those that dominate it. An operand is
    /// therefore invariant in a loop exactly if its block comes before the loop's header.
    #[inline]
    pub(super) fn outside_loops(&mut self, node: &Node, after: Block) -> Block {
        let mut header = self.state.cfg.header(self.rank);
        let mut block = self.block;
        if header == NONE
            || !self.options.runs(Fold::LoopMotion)
            || self.func.blocks[block.index()].cold
        {
            return block;
        }
        let latest =
            node.args.iter().fold(after.0, |latest, &arg| latest.max(self.func.node(arg).block.0));
        for _ in 0..MAX_LOOPS_LEFT {
            match self.state.flow.loop_entry(header) {
                Some(entry) if latest < entry.header.0 => block = entry.preheader,
                _ => break,
            }
            header = self.state.cfg.outer(header);
        }
        if block != self.block {
            self.report.count(Fold::LoopMotion);
        }
        block
    }
}
