//! Builds a function from Rust.

use super::variables::Variables;
use super::{
    AtomicOp, Block, Callee, Edge, FloatCC, FuncRef, Function, Global, GlobalData, IntCC, List,
    MemFlags, Node, Opcode, Position, Region, RegionData, SigRef, Signature, Slot, SlotData,
    StackSlot, TrapCode, Type, Value, Variable,
};
use crate::{Error, Result};
use smallvec::SmallVec;

/// Builds a [`Function`], one instruction at a time.
///
/// No method fails or panics: [`finish`](Self::finish) reports the first mistake. Blocks may be
/// filled in any order, and need no sealing.
///
/// ```
/// use eyot::ir::{Builder, IntCC, Signature, Type};
///
/// let mut b = Builder::new("triangle", Signature::new(&[Type::I64], &[Type::I64]));
/// let (n, sum) = (b.variable(Type::I64), b.variable(Type::I64));
/// b.set(n, b.param(0));
/// let (body, exit) = (b.block(), b.block());
/// b.jump(body, &[]);
///
/// b.switch_to(body);
/// let (count, total) = (b.get(n), b.get(sum));
/// let total = b.iadd(total, count);
/// let count = b.isub(count, 1);
/// b.set(sum, total);
/// b.set(n, count);
/// let more = b.icmp(IntCC::Sgt, count, 0);
/// b.brif(more, body, &[], exit, &[]);
///
/// b.switch_to(exit);
/// b.ret(&[total]);
/// let functions = [b.finish()?];
///
/// let outcome = eyot::Interpreter::new(&functions).call("triangle", &[10i64.into()])?;
/// assert_eq!(outcome, eyot::Outcome::Returned(vec![55i64.into()]));
/// # Ok::<(), eyot::Error>(())
/// ```
pub struct Builder {
    pub(crate) func: Function,
    pub(crate) current: Block,
    pub(crate) position: Position,
    pub(super) variables: Variables,
    /// The slots that hold roots during statepoints.
    pub(super) root_slots: Vec<StackSlot>,
    mistake: Option<Error>,
}

/// A [`Value`], or an integer that becomes a constant of the type that the instruction needs.
/// In a vector it fills every lane.
pub trait Operand: private::Sealed {}

mod private {
    pub trait Sealed {
        fn value(self, ty: super::Type, builder: &mut super::Builder) -> super::Value;
    }
}

impl Operand for Value {}
impl private::Sealed for Value {
    fn value(self, _: Type, _: &mut Builder) -> Value {
        self
    }
}

impl Operand for i64 {}
impl private::Sealed for i64 {
    fn value(self, ty: Type, builder: &mut Builder) -> Value {
        if ty.is_vector() {
            let lane = self.value(ty.lane(), builder);
            return builder.splat(ty, lane);
        }
        if ty != Type::I128 {
            return builder.iconst(ty, self);
        }
        let low = builder.iconst(Type::I64, self);
        builder.sextend(ty, low)
    }
}

/// The results of a call, as a slice of values.
#[derive(Clone, Debug)]
pub struct Results(pub(super) SmallVec<[Value; 4]>);

impl std::ops::Deref for Results {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.0
    }
}

include!(concat!(env!("OUT_DIR"), "/builder.rs"));

/// Structure and declarations.
impl Builder {
    /// Starts a function, in its entry block.
    pub fn new(name: &str, signature: Signature) -> Self {
        let mut func = Function::new(name.into(), signature);
        let current = func.add_block();
        for index in 0..func.signature.params.len() {
            func.add_param(current, func.signature.params[index].ty, Position::NONE);
        }
        let variables = Variables::default();
        Self {
            func,
            current,
            position: Position::NONE,
            variables,
            root_slots: Vec::new(),
            mistake: None,
        }
    }

    /// Turns variables into SSA, and verifies the function.
    pub fn finish(mut self) -> Result<Function> {
        if let Some(mistake) = self.mistake {
            return Err(mistake);
        }
        self.variables.resolve(&mut self.func).map_err(|error| self.func.blame(error))?;
        self.func.verify()?;
        Ok(self.func)
    }

    /// The function's parameter `index`. If there is none, a value that no instruction accepts.
    pub fn param(&self, index: usize) -> Value {
        self.func.params(Block::ENTRY).get(index).copied().unwrap_or_default()
    }

    /// The type of a value.
    pub fn type_of(&self, value: Value) -> Type {
        self.func.nodes.get(value.index()).map_or(Type::VOID, |node| node.ty)
    }

    /// Adds an empty block.
    pub fn block(&mut self) -> Block {
        self.func.add_block()
    }

    /// Adds an empty block that rarely runs, to be kept out of the way of the rest.
    pub fn cold_block(&mut self) -> Block {
        let block = self.block();
        self.func.blocks[block.index()].cold = true;
        block
    }

    /// Adds a parameter to a block. Every branch to the block passes an argument for it.
    pub fn block_param(&mut self, block: Block, ty: Type) -> Value {
        if self.owns(block) {
            self.func.add_param(block, ty, self.position)
        } else {
            Value::NOTHING
        }
    }

    /// Appends further instructions to `block`.
    pub fn switch_to(&mut self, block: Block) {
        if self.owns(block) {
            self.current = block;
        }
    }

    /// Marks further instructions with a source position of your own, which trap sites report.
    /// `u32::MAX` stands for none.
    pub fn set_source_position(&mut self, position: u32) {
        self.position.source = position;
    }

    /// Declares a mutable variable. It is zero until it is set.
    pub fn variable(&mut self, ty: Type) -> Variable {
        self.variables.declare(ty)
    }

    /// The value that `variable` has here.
    pub fn get(&mut self, variable: Variable) -> Value {
        if self.variables.type_of(variable).is_none() {
            return self.fail("a variable of another function is read".into());
        }
        self.variables.get(&mut self.func, self.current, variable)
    }

    /// Gives `variable` a new value.
    pub fn set(&mut self, variable: Variable, value: impl Operand) {
        let Some(ty) = self.variables.type_of(variable) else {
            self.fail("a variable of another function is set".into());
            return;
        };
        let value = value.value(ty, self);
        if self.type_of(value) != ty {
            self.fail(format!("a variable of type {ty} is set to {}", self.type_of(value)));
        } else if self.is_open() {
            self.variables.set(self.current, variable, value);
        }
    }

    /// Reserves `size` bytes of the frame, aligned to `align`, a power of two.
    pub fn stack_slot(&mut self, size: u32, align: u32) -> StackSlot {
        self.func.slots.push(SlotData { size, align });
        StackSlot::new(self.func.slots.len() - 1)
    }

    /// Declares a function to call, or to take the address of.
    pub fn callee(&mut self, name: &str, signature: Signature) -> FuncRef {
        let signature = self.signature(signature);
        self.func.add_callee(Callee { name: name.into(), signature, colocated: false })
    }

    /// Declares a signature for calls through pointers.
    pub fn signature(&mut self, signature: Signature) -> SigRef {
        self.func.add_signature(signature)
    }

    /// Declares a symbol, for [`symbol_value`](Self::symbol_value).
    pub fn symbol(&mut self, name: &str) -> Global {
        self.global(GlobalData::Symbol {
            name: name.into(),
            offset: 0,
            colocated: false,
            tls: false,
        })
    }

    /// Declares a thread-local symbol, for [`tls_value`](Self::tls_value).
    pub fn thread_local(&mut self, name: &str) -> Global {
        self.global(GlobalData::Symbol {
            name: name.into(),
            offset: 0,
            colocated: false,
            tls: true,
        })
    }

    /// Declares an alias region, for [`MemFlags::in_region`].
    pub fn region(&mut self, description: &str) -> Region {
        let id = self.func.regions.len() as u32;
        self.func.regions.push(RegionData { id, description: description.into() });
        Region(id)
    }

    /// Makes the function trap with `stk_ovf` rather than move the stack pointer below a limit.
    ///
    /// The limit is found by starting at the [`vm_context`](super::Param::vm_context) parameter,
    /// and loading a pointer at each of `offsets` in turn.
    pub fn set_stack_limit(&mut self, offsets: &[i32]) {
        let mut base = self.global(GlobalData::VmContext);
        for &offset in offsets {
            base = self.global(GlobalData::Load { base, offset, flags: MemFlags::trusted() });
        }
        self.func.stack_limit = Some(base);
    }

    pub(crate) fn global(&mut self, data: GlobalData) -> Global {
        self.func.globals.push(data);
        Global::new(self.func.globals.len() - 1)
    }

    /// Has every use of `old`, which no block lists, read `new` instead once the function is done.
    pub(crate) fn replace(&mut self, old: Value, new: Value) {
        self.variables.replace(old, new);
    }

    /// The first mistake so far.
    pub(crate) fn mistake(&mut self) -> Result<()> {
        self.mistake.take().map_or(Ok(()), Err)
    }

    pub(super) fn fail(&mut self, message: String) -> Value {
        self.refuse(Error::invalid(message))
    }

    pub(super) fn refuse(&mut self, error: Error) -> Value {
        self.mistake.get_or_insert_with(|| self.func.blame(error));
        Value::NOTHING
    }

    fn owns(&mut self, block: Block) -> bool {
        let owned = block.index() < self.func.blocks.len();
        if !owned {
            self.fail("a block of another function is used".into());
        }
        owned
    }

    fn is_open(&mut self) -> bool {
        let open = self.func.terminator(self.current) == Value::NOTHING;
        if !open {
            let block = self.func.block_name(self.current);
            self.fail(format!("{block} already has its terminator: switch to another block first"));
        }
        open
    }

    pub(crate) fn push(&mut self, node: Node) -> Value {
        self.is_open();
        self.func.append(self.current, node, self.position)
    }
}

/// The instructions that take floats or lists.
impl Builder {
    /// An `f32` constant.
    pub fn f32const(&mut self, value: f32) -> Value {
        self.push(Node::f32const(value.to_bits().into()))
    }

    /// An `f64` constant.
    pub fn f64const(&mut self, value: f64) -> Value {
        self.push(Node::f64const(value.to_bits()))
    }

    /// Continues at `block`.
    pub fn jump(&mut self, block: Block, args: &[Value]) {
        self.branch(Node::new(Opcode::Jump, Type::VOID, []), [(block, args)]);
    }

    /// Continues at `then` unless `condition` is zero, else at `otherwise`.
    pub fn brif(
        &mut self,
        condition: Value,
        then: Block,
        then_args: &[Value],
        otherwise: Block,
        otherwise_args: &[Value],
    ) {
        let node = Node::new(Opcode::Brif, Type::VOID, [condition]);
        self.branch(node, [(then, then_args), (otherwise, otherwise_args)]);
    }

    /// Continues at `cases[index]`, or at `default` if the `i32` index is past their end.
    pub fn br_table(
        &mut self,
        index: Value,
        default: (Block, &[Value]),
        cases: &[(Block, &[Value])],
    ) {
        let node = Node::new(Opcode::BrTable, Type::VOID, [index]);
        self.branch(node, [default].into_iter().chain(cases.iter().copied()));
    }

    /// Returns `values`.
    pub fn ret(&mut self, values: &[Value]) {
        self.push_with(Node::new(Opcode::Return, Type::VOID, []), values);
    }

    /// Calls a function.
    pub fn call(&mut self, callee: FuncRef, args: &[Value]) -> Results {
        self.push_with(Node::new(Opcode::Call, Type::VOID, []).with(callee), args)
    }

    /// Calls through a pointer.
    pub fn call_indirect(&mut self, signature: SigRef, callee: Value, args: &[Value]) -> Results {
        self.push_with(Node::new(Opcode::CallIndirect, Type::VOID, [callee]).with(signature), args)
    }

    /// Replaces this call with another. Both functions have the `tail` convention, or neither.
    ///
    /// If neither has, it does so where the callee's stack arguments fit in this function's own
    /// and none is a structure. Otherwise it is a call and a return.
    pub fn return_call(&mut self, callee: FuncRef, args: &[Value]) {
        self.push_with(Node::new(Opcode::ReturnCall, Type::VOID, []).with(callee), args);
    }

    /// Replaces this call with one through a pointer.
    pub fn return_call_indirect(&mut self, signature: SigRef, callee: Value, args: &[Value]) {
        let node = Node::new(Opcode::ReturnCallIndirect, Type::VOID, [callee]);
        self.push_with(node.with(signature), args);
    }

    pub(crate) fn push_with(&mut self, node: Node, values: &[Value]) -> Results {
        let list = self.func.add_list(values);
        let inst = self.push(node.with(list));
        Results(self.func.results(inst).collect())
    }

    fn branch<'a>(&mut self, node: Node, edges: impl IntoIterator<Item = (Block, &'a [Value])>) {
        let edges = self.add_edges(edges);
        self.push(node.with(edges));
    }

    pub(crate) fn add_edges<'a>(
        &mut self,
        edges: impl IntoIterator<Item = (Block, &'a [Value])>,
    ) -> List {
        let start = self.func.edges.len();
        for (to, args) in edges {
            self.owns(to);
            let args = self.func.add_list(args);
            self.func.edges.push(Edge { to, args });
        }
        List::since(start, &self.func.edges)
    }
}
