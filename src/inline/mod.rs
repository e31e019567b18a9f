//! Inlines a module's small functions into their callers.
//!
//! [`Inliner::new`] decides once which functions may be copied. Each caller is then expanded on its
//! own, from the callees as they were written, so any number of threads can do it in any order.

mod cost;
mod splice;

use crate::ir::{
    Block, Builder, FuncRef, Function, Inline, Module, Node, Opcode, StackSlot, Value, promote,
};
use crate::{Error, ErrorKind, Fold, OptLevel, Options, Result, limits};
use cost::Body;
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// A caller may gain so many nodes, and as many again as it had.
const MOST_GROWTH: usize = 50_000;

pub(crate) struct Inliner<'a> {
    bodies: FxHashMap<&'a str, Body<'a>>,
}

impl<'a> Inliner<'a> {
    /// Only `callees` are ever copied. At `-O0`, only those that always want to be.
    pub fn new(callees: impl Iterator<Item = &'a Function>, options: &Options) -> Self {
        let is_wanted = |func: &&Function| match func.attributes.inline {
            _ if !options.runs(Fold::Inline) => false,
            Inline::Never => false,
            Inline::Small => options.opt_level == OptLevel::Speed,
            Inline::Always => true,
        };
        Self { bodies: cost::choose(callees.filter(is_wanted)) }
    }

    pub fn may_copy(&self, func: &Function) -> bool {
        self.bodies.contains_key(&*func.name)
    }

    /// The function with calls replaced by their callees' bodies, and how many were.
    pub fn expand<'f>(&self, func: &'f Function) -> Result<(Cow<'f, Function>, u64)> {
        let has_candidate = || func.callees().any(|name| self.bodies.contains_key(name));
        if self.bodies.is_empty() || !has_candidate() || !cost::may_grow(func) {
            return Ok((Cow::Borrowed(func), 0));
        }
        let most = (2 * func.nodes.len() + MOST_GROWTH).min(limits::VALUES.most as usize);
        let mut caller =
            Caller { inliner: self, func: func.clone(), most, count: 0, passed: Vec::new() };
        // The blocks that this adds are expanded in their turn.
        let mut next = 0;
        while next < caller.func.blocks.len() {
            caller.expand_block(Block::new(next));
            next += 1;
        }
        match caller.count {
            0 => Ok((Cow::Borrowed(func), 0)),
            count => Ok((Cow::Owned(caller.finish()?), count)),
        }
    }
}

struct Caller<'a> {
    inliner: &'a Inliner<'a>,
    func: Function,
    /// How many nodes it may have.
    most: usize,
    count: u64,
    /// The slots whose addresses went to calls that are now gone.
    passed: Vec<StackSlot>,
}

impl<'a> Caller<'a> {
    fn expand_block(&mut self, mut block: Block) {
        let is_cold = self.func.blocks[block.index()].cold;
        let last = self.func.terminator(block);
        // The handlers of a `try_call` are for that one call.
        let tried = self.func.tried_call(block);
        let callee = |this: &Self, inst| this.callee(inst, is_cold).filter(|_| Some(inst) != tried);
        if self.func.insts(block).iter().any(|&inst| callee(self, inst).is_some()) {
            for inst in self.func.take_insts(block) {
                match callee(self, inst) {
                    Some(callee) => block = self.replace(block, inst, callee),
                    None => self.keep(block, inst),
                }
            }
            self.func.blocks[block.index()].terminator = last;
            self.move_to(block, last);
        }
        if let Some(callee) = self.callee(last, is_cold) {
            self.replace(block, last, callee);
        }
    }

    fn keep(&mut self, block: Block, inst: Value) {
        self.func.place(block, inst);
        self.move_to(block, inst);
    }

    fn move_to(&mut self, block: Block, inst: Value) {
        let moved = self.func.results(inst).chain([inst]);
        moved.for_each(|value| self.func.nodes[value.index()].block = block);
    }

    /// The body to put in the place of `inst`, if that is a call that should go.
    fn callee(&self, inst: Value, is_cold: bool) -> Option<&'a Function> {
        let node = self.func.node(inst);
        if !matches!(node.op, Opcode::Call | Opcode::ReturnCall) {
            return None;
        }
        let declared = &self.func.callees[node.get::<FuncRef>().index()];
        let body = self.inliner.bodies.get(&*declared.name)?;
        let has_room = self.func.nodes.len() + body.func.nodes.len() <= self.most;
        (has_room && body.suits(&self.func, declared.signature, is_cold)).then_some(body.func)
    }

    /// Gives the block in which the caller goes on.
    fn replace(&mut self, block: Block, call: Value, callee: &Function) -> Block {
        let args = self.func.listed(self.func.node(call)).iter().map(|&arg| self.func.node(arg));
        self.passed
            .extend(args.filter(|arg| arg.op == Opcode::StackAddr).map(Node::get::<StackSlot>));
        self.count += 1;
        splice::splice(&mut self.func, block, call, callee)
    }

    /// Turns into variables the slots whose addresses no longer go anywhere.
    fn finish(mut self) -> Result<Function> {
        self.func.value_labels.clear();
        self.func.block_labels.clear();
        let mut b = Builder::new("", self.func.signature.clone());
        b.func = self.func;
        self.passed.sort_unstable_by_key(|slot| slot.0);
        self.passed.dedup();
        promote(&mut b, &mut self.passed, &[]);
        b.finish().map_err(|error| match error.kind() {
            ErrorKind::Invalid => Error::internal(format!("inlining broke a function: {error}")),
            _ => error,
        })
    }
}

impl Module {
    /// Inlines calls as [`Context::compile_module`](crate::Context::compile_module) would with
    /// these options, but keeps every function.
    pub fn inline(&mut self, options: &Options) -> Result<()> {
        let inliner = Inliner::new(self.functions(), options);
        let expanded = self.functions().map(|func| match inliner.expand(func)?.0 {
            Cow::Owned(func) => Ok(Some(func)),
            Cow::Borrowed(_) => Ok(None),
        });
        let expanded: Vec<_> = expanded.collect::<Result<_>>()?;
        for ((old, _), new) in self.functions.iter_mut().zip(expanded) {
            new.into_iter().for_each(|new| *old = new);
        }
        Ok(())
    }

    /// Lets the module's small functions be inlined into its others, as those of LLVM IR are.
    ///
    /// Weak ones are left alone, since another definition may replace them.
    pub fn allow_inlining(&mut self) {
        for (func, binding) in &mut self.functions {
            if func.attributes.inline == Inline::Never
                && binding.linkage != crate::ir::Linkage::Weak
            {
                func.attributes.inline = Inline::Small;
            }
        }
    }
}
