//! A function's tables.

use super::lanes::LaneLists;
use super::list::GrowingList;
use super::{
    Attributes, Block, Callable, Clause, Effect, FuncRef, Global, List, MemFlags, Name, Node,
    Opcode, Personality, Shape, SigRef, Signature, SiteData, StackSlot, Symbol, Type, Value,
};
use crate::Error;
use std::sync::Arc;

/// A function in SSA form.
///
/// One that you can hold has passed the verifier. It prints as text that [`crate::clif`] reads.
#[derive(Clone)]
pub struct Function {
    pub(crate) name: Symbol,
    pub(crate) signature: Signature,
    pub(crate) attributes: Attributes,
    pub(crate) slots: Vec<SlotData>,
    pub(crate) signatures: Vec<Signature>,
    pub(crate) callees: Vec<Callee>,
    pub(crate) globals: Vec<GlobalData>,
    pub(crate) regions: Vec<RegionData>,
    pub(crate) sites: Vec<SiteData>,
    /// The table of each `catch`, and the slots that hold their contexts.
    pub(crate) catches: Vec<Vec<Clause>>,
    pub(super) context_slots: Vec<StackSlot>,
    pub(crate) personality: Option<Arc<Personality>>,
    pub(super) lane_lists: LaneLists,
    pub(crate) stack_limit: Option<Global>,
    /// Spares the many functions that have none a search for them.
    pub(crate) has_intrinsics: bool,

    pub(crate) nodes: Vec<Node>,
    /// Where each node came from.
    pub(crate) positions: Vec<Position>,
    /// In layout order; the first is the entry.
    pub(crate) blocks: Vec<BlockData>,
    pub(crate) edges: Vec<Edge>,
    /// The pool behind every list of values.
    pub(crate) pool: Vec<Value>,

    /// The line of the `function` keyword, and the numbers that values and blocks had in the
    /// text. Zero and empty for a function that was built.
    pub(crate) line: u32,
    pub(crate) value_labels: Vec<u32>,
    pub(crate) block_labels: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BlockData {
    pub params: GrowingList,
    /// Without the terminator, so that instructions can be added to a finished block.
    pub insts: GrowingList,
    pub terminator: Value,
    pub cold: bool,
}

/// Where a branch may go, and what it passes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub to: Block,
    pub args: List,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Position {
    /// In the IR's text; 0 if there is none.
    pub line: u32,
    /// The front end's own mark, `@01af` in text; `u32::MAX` if there is none.
    pub source: u32,
}

impl Position {
    pub const NONE: Self = Self { line: 0, source: u32::MAX };

    pub fn source(self) -> Option<u32> {
        (self.source != u32::MAX).then_some(self.source)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct SlotData {
    pub size: u32,
    pub align: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Callee {
    pub name: Symbol,
    pub signature: SigRef,
    /// Defined in the same linked image.
    pub colocated: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum GlobalData {
    VmContext,
    Load { base: Global, offset: i32, flags: MemFlags },
    Add { base: Global, offset: i64 },
    Symbol { name: Symbol, offset: i64, colocated: bool, tls: bool },
}

#[derive(Clone, Debug)]
pub(crate) struct RegionData {
    pub id: u32,
    pub description: Arc<str>,
}

impl Function {
    /// The name, without the `%` that it has in text.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it takes and gives.
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    /// The names of the functions that it declares, to call them or take their address.
    pub fn callees(&self) -> impl Iterator<Item = &str> {
        self.callees.iter().map(|callee| &*callee.name)
    }

    /// The number of instructions.
    pub fn instruction_count(&self) -> usize {
        self.blocks.iter().map(|block| block.insts.list.len as usize + 1).sum()
    }

    pub(crate) fn new(name: Symbol, signature: Signature) -> Self {
        Self {
            name,
            signature,
            attributes: Attributes::default(),
            slots: Vec::new(),
            signatures: Vec::new(),
            callees: Vec::new(),
            globals: Vec::new(),
            regions: Vec::new(),
            sites: Vec::new(),
            catches: Vec::new(),
            context_slots: Vec::new(),
            personality: None,
            lane_lists: LaneLists::default(),
            stack_limit: None,
            has_intrinsics: false,
            nodes: vec![Node::nothing()],
            positions: vec![Position::NONE],
            blocks: Vec::new(),
            edges: Vec::new(),
            pool: Vec::new(),
            line: 0,
            value_labels: Vec::new(),
            block_labels: Vec::new(),
        }
    }

    /// Becomes `other` without its body, keeping the memory that it has.
    pub(crate) fn reset_like(&mut self, other: &Self) {
        self.name.clone_from(&other.name);
        self.signature.clone_from(&other.signature);
        self.attributes.clone_from(&other.attributes);
        self.slots.clone_from(&other.slots);
        self.signatures.clone_from(&other.signatures);
        self.callees.clone_from(&other.callees);
        self.globals.clone_from(&other.globals);
        self.regions.clone_from(&other.regions);
        self.sites.clone_from(&other.sites);
        self.catches.clear();
        self.personality.clone_from(&other.personality);
        self.lane_lists.clone_from(&other.lane_lists);
        (self.stack_limit, self.line) = (other.stack_limit, other.line);
        self.has_intrinsics = false;
        self.nodes.truncate(1);
        self.positions.truncate(1);
        self.blocks.clear();
        self.edges.clear();
        self.pool.clear();
    }

    #[inline]
    pub(crate) fn node(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }

    #[inline]
    pub(crate) fn ty(&self, value: Value) -> Type {
        self.node(value).ty
    }

    #[inline]
    pub(crate) fn values(&self, list: List) -> &[Value] {
        &self.pool[list.range()]
    }

    pub(crate) fn block_ids(&self) -> impl DoubleEndedIterator<Item = Block> + use<> {
        (0..self.blocks.len()).map(Block::new)
    }

    #[inline]
    pub(crate) fn params(&self, block: Block) -> &[Value] {
        self.values(self.blocks[block.index()].params.list)
    }

    /// The instructions before the terminator.
    #[inline]
    pub(crate) fn insts(&self, block: Block) -> &[Value] {
        self.values(self.blocks[block.index()].insts.list)
    }

    #[inline]
    pub(crate) fn terminator(&self, block: Block) -> Value {
        self.blocks[block.index()].terminator
    }

    /// The instructions, and the terminator if the block has it yet.
    pub(crate) fn body(&self, block: Block) -> impl Iterator<Item = Value> {
        let terminator = Some(self.terminator(block)).filter(|&last| last != Value::NOTHING);
        self.insts(block).iter().copied().chain(terminator)
    }

    /// Which of `self.edges` leave `block`.
    #[inline]
    pub(crate) fn edge_list(&self, block: Block) -> List {
        let node = self.node(self.terminator(block));
        if node.op.is_branch() { node.get() } else { List::default() }
    }

    #[inline]
    pub(crate) fn edges_from(&self, block: Block) -> &[Edge] {
        &self.edges[self.edge_list(block).range()]
    }

    /// A call's arguments, or the values returned or recorded.
    #[inline]
    pub(crate) fn listed(&self, node: &Node) -> &[Value] {
        if node.op.info().has_list { self.values(node.get()) } else { &[] }
    }

    /// The signature of a call of any kind.
    pub(crate) fn call_signature(&self, node: &Node) -> Option<SigRef> {
        match node.op {
            Opcode::Call | Opcode::ReturnCall => {
                Some(self.callees.get(node.get::<FuncRef>().index())?.signature)
            }
            Opcode::CallIndirect | Opcode::ReturnCallIndirect => Some(node.get()),
            Opcode::Patchpoint | Opcode::Statepoint => self.site_signature(self.site(node)),
            _ => None,
        }
    }

    /// What a call of any kind calls, and its arguments.
    pub(crate) fn call_operands(&self, node: &Node) -> Option<(Callable, &[Value])> {
        match node.op {
            Opcode::Call | Opcode::ReturnCall => {
                Some((Callable::Function(node.get()), self.listed(node)))
            }
            Opcode::CallIndirect | Opcode::ReturnCallIndirect => {
                Some((Callable::Pointer(node.get(), node.args[0]), self.listed(node)))
            }
            Opcode::Patchpoint | Opcode::Statepoint => {
                let operands = self.site_operands(node);
                let callee = match (self.site(node).callee?, operands.pointer) {
                    (Callable::Pointer(signature, _), Some(to)) => Callable::Pointer(signature, to),
                    (callee, _) => callee,
                };
                Some((callee, operands.args))
            }
            _ => None,
        }
    }

    /// The results of an instruction.
    pub(crate) fn results(&self, inst: Value) -> impl Iterator<Item = Value> + use<> {
        let later = self.nodes[inst.index() + 1..].iter().take_while(|n| n.op == Opcode::Result);
        let count = if self.ty(inst) == Type::VOID { 0 } else { 1 + later.count() };
        (0..count).map(move |index| inst.result(index))
    }

    /// The type that the opcode table calls `T`.
    #[inline]
    pub(crate) fn controlling_type(&self, node: &Node) -> Type {
        node.op.info().controlling_operand().map_or(node.ty, |index| self.ty(node.args[index]))
    }

    /// Whether an instruction works on vectors. Calls and parameters only pass them on.
    #[inline]
    pub(crate) fn is_vector_work(&self, node: &Node) -> bool {
        match node.op.info().shape {
            Shape::Scalar => false,
            Shape::Vector => true,
            _ => node.ty.is_vector() || self.ty(node.args[0]).is_vector(),
        }
    }

    /// Adds a node that no block lists yet.
    #[inline]
    pub(crate) fn add(&mut self, node: Node, position: Position) -> Value {
        self.nodes.push(node);
        self.positions.push(position);
        Value::new(self.nodes.len() - 1)
    }

    pub(crate) fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default());
        Block::new(self.blocks.len() - 1)
    }

    pub(crate) fn add_param(&mut self, block: Block, ty: Type, position: Position) -> Value {
        let value = self.add(Node::param(ty, 0), position);
        self.attach_param(block, value);
        value
    }

    /// Makes the `param` node `value` the last parameter of `block`.
    pub(crate) fn attach_param(&mut self, block: Block, value: Value) {
        let params = &mut self.blocks[block.index()].params;
        let node = &mut self.nodes[value.index()];
        *node = Node { block, ..node.with(params.list.len) };
        params.push(&mut self.pool, value);
    }

    pub(crate) fn add_list(&mut self, values: &[Value]) -> List {
        List::new(&mut self.pool, values.iter().copied())
    }

    pub(crate) fn add_signature(&mut self, signature: Signature) -> SigRef {
        self.signatures.push(signature);
        SigRef::new(self.signatures.len() - 1)
    }

    pub(crate) fn add_callee(&mut self, callee: Callee) -> FuncRef {
        self.callees.push(callee);
        FuncRef::new(self.callees.len() - 1)
    }

    /// Lists the node `value` last in `block`, though before its terminator.
    #[inline(always)]
    pub(crate) fn place(&mut self, block: Block, value: Value) {
        self.nodes[value.index()].block = block;
        self.blocks[block.index()].insts.push(&mut self.pool, value);
    }

    /// Empties a block of all but its terminator, and gives what it held.
    pub(crate) fn take_insts(&mut self, block: Block) -> Vec<Value> {
        let insts = self.insts(block).to_vec();
        self.blocks[block.index()].insts = Default::default();
        insts
    }

    /// Makes an instruction that has no result a `nop`, where it stands.
    pub(crate) fn cancel(&mut self, inst: Value) {
        let node = &mut self.nodes[inst.index()];
        *node = Node { block: node.block, ..Node::nop() };
    }

    /// Adds an instruction to `block`, with a node for each of its later results.
    pub(crate) fn append(&mut self, block: Block, node: Node, position: Position) -> Value {
        let inst = self.add(Node { block, ..node }, position);
        if node.op.effect() == Effect::Terminator {
            self.blocks[block.index()].terminator = inst;
            return inst;
        }
        self.place(block, inst);
        let later = |this: &mut Self, index: usize, ty: Type| {
            this.add(Node { block, ..Node::result(ty, inst, index as u32) }, position);
        };
        match self.call_signature(&node).filter(|s| s.index() < self.signatures.len()) {
            Some(signature) => {
                for index in 0..self.signatures[signature.index()].results.len() {
                    let ty = self.signatures[signature.index()].results[index].ty;
                    match index {
                        0 => self.nodes[inst.index()].ty = ty,
                        _ => later(self, index, ty),
                    }
                }
            }
            None if node.op == Opcode::Isplit => later(self, 1, node.ty),
            None if node.op.info().results.len() == 2 => later(self, 1, Type::I8),
            None => {
                if let Some(row) = self.intrinsic(&node) {
                    self.has_intrinsics = true;
                    (1..row.results.len()).for_each(|index| later(self, index, row.results[index]));
                }
            }
        }
        inst
    }

    /// Replaces every operand, in lists and on edges too.
    pub(crate) fn rename_operands(&mut self, mut rename: impl FnMut(Value) -> Value) {
        let mut rename_all = |values: &mut [Value]| values.iter_mut().for_each(|v| *v = rename(*v));
        for node in self.nodes.iter_mut().filter(|node| node.op != Opcode::Result) {
            let info = node.op.info();
            rename_all(&mut node.args[..info.arity as usize]);
            if info.has_list {
                rename_all(&mut self.pool[node.get::<List>().range()]);
            }
        }
        for edge in &self.edges {
            rename_all(&mut self.pool[edge.args.range()]);
        }
    }

    /// Places `error` in this function.
    pub(crate) fn blame(&self, error: Error) -> Error {
        let line = error.line().unwrap_or(self.line);
        error.in_function(Name(&self.name)).at(line, 0)
    }

    /// Places `error` at an instruction.
    pub(crate) fn blame_inst(&self, inst: Value, error: Error) -> Error {
        self.blame(error.at(self.positions[inst.index()].line, 0).showing(self.inst_text(inst)))
    }
}
