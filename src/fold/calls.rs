//! Binds the calling convention: parameters on the stack become loads of their slots, and values
//! that fill no single register are split, or passed through memory.

use super::Rewriter;
use super::blocks::Values;
use crate::ir::{
    Block, Callee, MemFlags, Node, Opcode, Param, SigRef, Signature, SlotData, StackSlot, Type,
    Value,
};
use crate::machine::abi::Place;

/// Each result's type and offset when results are in memory.
fn fields(results: &[Param]) -> impl Iterator<Item = (Type, u32)> {
    results.iter().scan(0, |end: &mut u32, result| {
        let offset = end.next_multiple_of(result.ty.bytes());
        *end = offset + result.ty.bytes();
        Some((result.ty, offset))
    })
}

impl Rewriter<'_> {
    /// How many values stand for one of type `ty` on an edge or in a call.
    #[inline]
    pub(super) fn parts(&self, ty: Type) -> usize {
        if ty == Type::I128 && self.needs.legalize { 2 } else { 1 }
    }

    /// The parts of a value, and how many there are.
    #[inline]
    pub(super) fn split(&self, value: Value) -> ([Value; 2], usize) {
        let node = self.func.node(value);
        match self.parts(node.ty) {
            1 => ([value; 2], 1),
            count => ([node.args[0], node.args[1]], count),
        }
    }

    /// Takes from `parts` a value of type `ty`.
    #[inline]
    pub(super) fn gather(&mut self, ty: Type, parts: &mut impl Iterator<Item = Value>) -> Value {
        let first = parts.next().unwrap_or_default();
        match self.parts(ty) {
            1 => self.cast(ty, first),
            _ => self.make(Node::iconcat(ty, first, parts.next().unwrap_or_default())),
        }
    }

    #[inline]
    fn cast(&mut self, ty: Type, value: Value) -> Value {
        if self.func.ty(value) == ty { value } else { self.make(Node::bitcast(ty, value)) }
    }

    fn returns_in_memory(&self, signature: &Signature) -> bool {
        self.needs.legalize && self.needs.convention.returns_in_memory(signature)
    }

    /// Makes the entry block's parameters.
    pub(super) fn bind_signature(&mut self) {
        let (input, convention) = (self.input, self.needs.convention);
        let mut flat = input.signature.clone();
        convention.flatten(&mut flat);
        let bound = self.needs.legalize || flat == input.signature;
        if self.needs.legalize {
            self.func.signatures.iter_mut().for_each(|signature| convention.flatten(signature));
            self.func.signature = flat;
            self.add_alignment_slots();
        }
        let (mut values, mut places) = (Values::new(), convention.places());
        for index in 0..self.func.signature.params.len() {
            let param = self.func.signature.params[index];
            let value = self.func.add_param(Block::ENTRY, param.ty, self.position);
            values.push(match places.next(param) {
                Place::Stack(_) if bound => self.make(Node::load_param(param.ty, index as u32)),
                _ => value,
            });
        }
        let mut values = values.into_iter();
        if self.returns_in_memory(&input.signature) {
            self.return_area = values.next();
        }
        for &param in input.params(Block::ENTRY) {
            self.state.renamed[param.index()] = self.gather(input.ty(param), &mut values);
        }
    }

    /// Frames are aligned to 16 bytes. If a slot needs more, every slot gets a twin, with room to
    /// spare, for `isle/legalize/` to carve an aligned address from. Unused slots take no space.
    fn add_alignment_slots(&mut self) {
        if self.input.slots.iter().any(|slot| slot.align > 16) {
            let roomy = |slot: &SlotData| SlotData {
                size: slot.size.saturating_add(slot.align),
                align: 16,
            };
            self.func.slots.extend(self.input.slots.iter().map(roomy));
        }
    }

    /// Gives a call its arguments: `hidden`, if there is one, and the parts of `args`.
    fn pass(
        &mut self,
        node: Node,
        signature: SigRef,
        hidden: Option<Value>,
        args: &[Value],
    ) -> Node {
        let mut values: Values = hidden.into_iter().collect();
        for &arg in args {
            let (parts, count) = self.split(arg);
            for &part in &parts[..count] {
                let ty = self.func.signatures[signature.index()].params[values.len()].ty;
                values.push(self.cast(ty, part));
            }
        }
        node.with(self.func.add_list(&values))
    }

    fn rewrite_arguments(&mut self, node: Node, hidden: Option<Value>) -> Node {
        let args: Values = self.input.listed(&node).iter().map(|&arg| self.renamed(arg)).collect();
        let signature = self.input.call_signature(&node).unwrap_or(SigRef(0));
        self.pass(node, signature, hidden, &args)
    }

    pub(super) fn rewrite_call(&mut self, inst: Value, node: Node) {
        let input = self.input;
        let signature = &input.signatures[input.call_signature(&node).map_or(0, SigRef::index)];
        let area = self.returns_in_memory(signature).then(|| {
            let size =
                fields(&signature.results).last().map_or(0, |(ty, offset)| offset + ty.bytes());
            self.func.slots.push(SlotData { size: size.next_multiple_of(16), align: 16 });
            self.make(Node::stack_addr(Type::I64, StackSlot::new(self.func.slots.len() - 1), 0))
        });
        let node = self.rewrite_arguments(Node { ty: Type::VOID, ..node }, area);
        let call = self.barrier(node);
        let mut parts = (0..).map(|index| call.result(index));
        for (index, (ty, offset)) in fields(&signature.results).enumerate() {
            self.state.renamed[inst.result(index).index()] = match area {
                Some(area) => self.make(Node::load(ty, MemFlags::trusted(), area, offset as i32)),
                None => self.gather(ty, &mut parts),
            };
        }
    }

    pub(super) fn rewrite_tail_call(&mut self, node: Node) -> Node {
        self.rewrite_arguments(node, self.return_area)
    }

    pub(super) fn rewrite_return(&mut self, node: Node) -> Node {
        let (input, mut values) = (self.input, Values::new());
        for (&value, (_, offset)) in
            input.listed(&node).iter().zip(fields(&input.signature.results))
        {
            let value = self.renamed(value);
            if let Some(area) = self.return_area {
                self.make(Node::store(MemFlags::trusted(), value, area, offset as i32));
            } else {
                let (parts, count) = self.split(value);
                values.extend_from_slice(&parts[..count]);
            }
        }
        node.with(self.func.add_list(&values))
    }

    /// Calls a routine of the compiler's runtime library. None of them touches memory.
    pub(super) fn call_routine(&mut self, name: &str, result: Type, args: &[Value]) -> Value {
        let known =
            self.func.callees[self.input.callees.len()..].iter().position(|c| &*c.name == name);
        let callee = match known {
            Some(index) => crate::ir::FuncRef::new(self.input.callees.len() + index),
            None => {
                let params = args.iter().map(|&arg| Param::new(self.func.ty(arg)));
                let mut signature = Signature::from_params(params, [result.into()]);
                self.needs.convention.flatten(&mut signature);
                let signature = self.func.add_signature(signature);
                self.func.add_callee(Callee { name: name.into(), signature, colocated: false })
            }
        };
        let node = Node::new(Opcode::Call, Type::VOID, []).with(callee);
        let node = self.pass(node, self.func.callees[callee.index()].signature, None, args);
        let call = self.func.append(self.block, node, self.position);
        self.gather(result, &mut (0..).map(|index| call.result(index)))
    }
}
