//! Calls that may throw.
//!
//! What the text spells `try_call` is two nodes: a call or statepoint, last in its block, and the
//! terminator `catch`. So all that is true of calls, and all that is true of edges, holds for it.
//! The first edge is taken on return, and alone may pass the call's results. Each other edge is a
//! handler's, and may pass the payload, which is the two results of the `catch`.

use super::verify::require;
use super::{
    Block, Builder, CallConv, Callable, Edge, FuncRef, Function, List, MemFlags, Node, Opcode,
    Position, SigRef, StackSlot, Type, Value,
};
use crate::{Error, Result};
use std::fmt::{self, Display, Formatter, from_fn};

/// How many words an exception brings to its handler.
pub(crate) const PAYLOAD: usize = 2;

/// An entry in the table of a [`try_call`](Builder::try_call). The first that fits is taken.
///
/// A handler's block has two `i64` parameters, for the exception's payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Catch {
    /// A handler for the exceptions with this tag.
    Tag(u32, Block),
    /// A handler for any exception.
    Default(Block),
    /// An `i64` that the runtime can read from the frame, to tell what the tags after it mean.
    Context(Value),
}

/// A [`Catch`] as a function holds it. Each but a context has an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clause {
    Tag(u32),
    Default,
    Context(StackSlot),
}

/// Calls with handlers.
impl Builder {
    /// Calls a function, and goes on at `returned`, whose parameters are the results. If the
    /// callee throws, goes on at a handler in `table`.
    ///
    /// ```
    /// use eyot::ir::{Builder, Catch, Signature, Type};
    ///
    /// let mut b = Builder::new("caught", Signature::new(&[Type::I64], &[Type::I64]));
    /// let throw = b.callee("eyot_throw", Signature::new(&[Type::I32, Type::I64, Type::I64], &[]));
    /// let (returned, handler) = (b.block(), b.block());
    /// let [first, second] = [Type::I64; 2].map(|ty| b.block_param(handler, ty));
    /// let args = [b.iconst(Type::I32, 7), b.param(0), b.param(0)];
    /// b.try_call(throw, &args, returned, &[Catch::Tag(7, handler)]);
    ///
    /// b.switch_to(returned);
    /// b.ret(&[b.param(0)]);
    /// b.switch_to(handler);
    /// let sum = b.iadd(first, second);
    /// b.ret(&[sum]);
    ///
    /// let outcome = eyot::Interpreter::new(&[b.finish()?]).call("caught", &[21i64.into()])?;
    /// assert_eq!(outcome, eyot::Outcome::Returned(vec![42i64.into()]));
    /// # Ok::<(), eyot::Error>(())
    /// ```
    pub fn try_call(&mut self, callee: FuncRef, args: &[Value], returned: Block, table: &[Catch]) {
        let results = self.call(callee, args);
        self.catch(&results, returned, table);
    }

    /// As [`try_call`](Self::try_call), through a pointer.
    pub fn try_call_indirect(
        &mut self,
        signature: SigRef,
        callee: Value,
        args: &[Value],
        returned: Block,
        table: &[Catch],
    ) {
        let results = self.call_indirect(signature, callee, args);
        self.catch(&results, returned, table);
    }

    pub(crate) fn catch(&mut self, results: &[Value], returned: Block, table: &[Catch]) {
        let mut table_of = TableWriter::new(&mut self.func, self.current, self.position);
        let mut edges = vec![(returned, results)];
        let payload = table_of.payload();
        for &entry in table {
            let (clause, handler) = match entry {
                Catch::Tag(tag, handler) => (Clause::Tag(tag), Some(handler)),
                Catch::Default(handler) => (Clause::Default, Some(handler)),
                Catch::Context(value) => (table_of.context(&mut self.func, value), None),
            };
            table_of.clauses.push(clause);
            edges.extend(handler.map(|handler| (handler, &payload[..])));
        }
        self.add_edges(edges);
        table_of.finish(&mut self.func);
    }
}

/// Ends a block, whose last instruction is a call, with a `catch`. Its edges are those that the
/// function gains in the meantime.
pub(crate) struct TableWriter {
    pub clauses: Vec<Clause>,
    block: Block,
    position: Position,
    catch: Value,
    first_edge: usize,
    contexts: usize,
}

impl TableWriter {
    pub fn new(func: &mut Function, block: Block, position: Position) -> Self {
        let catch = func.add(Node { block, ..Node::new(Opcode::Catch, Type::I64, []) }, position);
        func.add(Node { block, ..Node::result(Type::I64, catch, 1) }, position);
        let first_edge = func.edges.len();
        Self { clauses: Vec::new(), block, position, catch, first_edge, contexts: 0 }
    }

    pub fn payload(&self) -> [Value; PAYLOAD] {
        [self.catch, self.catch.result(1)]
    }

    /// Stores a context, just before the call, in a slot that all tables share.
    pub fn context(&mut self, func: &mut Function, value: Value) -> Clause {
        if self.contexts == func.context_slots.len() {
            func.context_slots.push(StackSlot::new(func.slots.len()));
            func.slots.push(super::SlotData { size: 8, align: 8 });
        }
        let slot = func.context_slots[self.contexts];
        self.contexts += 1;
        let mut append = |node| func.append(self.block, node, self.position);
        // The cast is for the verifier, which then refuses a value of another size.
        let word = append(Node::bitcast(Type::I64, value));
        let address = append(Node::stack_addr(Type::I64, slot, 0));
        append(Node::store(MemFlags::trusted(), word, address, 0));
        let end = func.blocks[self.block.index()].insts.list.range().end;
        func.pool[end - 4..end].rotate_left(1);
        Clause::Context(slot)
    }

    pub fn finish(self, func: &mut Function) {
        let (edges, node) = (List::since(self.first_edge, &func.edges), *func.node(self.catch));
        func.nodes[self.catch.index()] = node.with(edges).with(func.catches.len() as u32);
        func.catches.push(self.clauses);
        func.blocks[self.block.index()].terminator = self.catch;
    }
}

impl CallConv {
    /// Whether whoever throws out of a callee must restore the callee-saved registers.
    pub(crate) fn keeps_registers_on_throw(self) -> bool {
        !matches!(self, Self::Tail | Self::PreserveAll | Self::Winch)
    }
}

impl Function {
    /// The call whose exceptions the block's terminator catches, if that is a `catch`.
    #[inline]
    pub(crate) fn tried_call(&self, block: Block) -> Option<Value> {
        let catches = !self.catches.is_empty() && self.ends_in_catch(block);
        self.insts(block).last().copied().filter(|_| catches)
    }

    pub(crate) fn ends_in_catch(&self, block: Block) -> bool {
        self.node(self.terminator(block)).op == Opcode::Catch
    }

    /// The table of a block that ends in a `catch`.
    pub(crate) fn clauses(&self, block: Block) -> &[Clause] {
        &self.catches[self.node(self.terminator(block)).tag as usize]
    }

    /// For each of that block's edges but the first, its tag, unless it is a default.
    pub(crate) fn tags(&self, block: Block) -> impl Iterator<Item = Option<u32>> {
        self.clauses(block).iter().filter_map(|clause| match *clause {
            Clause::Tag(tag) => Some(Some(tag)),
            Clause::Default => Some(None),
            Clause::Context(_) => None,
        })
    }

    /// Gives the edge that a tried call returns by a block of its own, which may use the results.
    pub(crate) fn split_return_edge(&mut self, block: Block) {
        let (first, rest) = (self.edge_list(block).start as usize, self.add_block());
        let onward = Edge { to: rest, args: List::default() };
        let onward = std::mem::replace(&mut self.edges[first], onward);
        let jump = Node::new(Opcode::Jump, Type::VOID, []);
        let jump = jump.with(List::new(&mut self.edges, [onward]));
        self.append(rest, jump, self.positions[self.terminator(block).index()]);
        self.blocks[rest.index()].cold = self.blocks[block.index()].cold;
    }

    pub(super) fn verify_catch(&self, block: Block) -> Result<()> {
        for clause in self.clauses(block) {
            let Clause::Context(slot) = *clause else { continue };
            let data = self.slots[slot.index()];
            require!(
                data.size >= 8 && data.align <= 16,
                "a context's slot must have 8 bytes or more, aligned to 16 or less"
            );
        }
        self.personality
            .as_ref()
            .map_or(Ok(()), |personality| personality.verify_table(self, block))
    }

    /// Prints a call and its `catch` as one instruction.
    pub(super) fn write_try_call(&self, f: &mut Formatter<'_>, call: Value) -> fmt::Result {
        let node = self.node(call);
        let Some((callee, args)) = self.call_operands(node) else { return f.write_str("catch") };
        match callee {
            Callable::Function(callee) => write!(f, "try_call fn{}", callee.0)?,
            Callable::Pointer(_, to) => write!(f, "try_call_indirect {}", self.value_name(to))?,
            Callable::Address(_, to) => write!(f, "try_call_indirect {to:#x}")?,
        }
        let signature = self.call_signature(node).map_or(0, SigRef::index);
        write!(f, "({}), sig{signature}, ", self.names(args))?;
        let mut edges = self.edges_from(node.block).iter().map(|edge| self.try_edge(call, edge));
        let mut next_edge = |f: &mut Formatter<'_>| edges.next().map_or(Ok(()), |edge| edge.fmt(f));
        next_edge(f)?;
        f.write_str(", [")?;
        for (nth, clause) in self.clauses(node.block).iter().enumerate() {
            f.write_str(if nth == 0 { "" } else { ", " })?;
            match clause {
                Clause::Tag(tag) => write!(f, "tag{tag}: ").and_then(|()| next_edge(f))?,
                Clause::Default => f.write_str("default: ").and_then(|()| next_edge(f))?,
                Clause::Context(slot) => write!(f, "context ss{}", slot.0)?,
            }
        }
        f.write_str("]")?;
        if node.op.is_site() { self.site(node).write_roots(f) } else { Ok(()) }
    }

    fn try_edge(&self, call: Value, edge: &Edge) -> impl Display {
        let name = move |&value: &Value| {
            let (inst, index) = match self.nodes.get(value.index()) {
                Some(node) if node.op == Opcode::Result => (node.args[0], node.tag),
                _ => (value, 0),
            };
            match inst {
                _ if inst == call => format!("ret{index}"),
                _ if inst == self.terminator(self.node(call).block) => format!("exn{index}"),
                _ => self.value_name(value).to_string(),
            }
        };
        let args: Vec<_> = self.values(edge.args).iter().map(name).collect();
        let block = self.block_name(edge.to);
        from_fn(move |f| match args.is_empty() {
            true => block.fmt(f),
            false => write!(f, "{block}({})", args.join(", ")),
        })
    }
}
