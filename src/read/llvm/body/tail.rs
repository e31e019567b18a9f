//! Tail calls. `tail` promises that the callee leaves the caller's frame alone, and the call
//! replaces its caller if nothing but a return follows it. `musttail` always does.

use super::flow::UNREACHABLE;
use super::{Body, Parts, Typed};
use crate::ir::{
    CallConv, Effect, Extension, Function, Node, Opcode, Param, Purpose, SigRef, Signature, Type,
    Value,
};
use crate::read::llvm::constants::Constant;
use crate::read::llvm::types::Ty;
use crate::read::llvm::unsupported;
use crate::{Error, Result};

/// A call marked `tail`, which so far is the last in its block.
pub(super) struct Candidate {
    call: Value,
    results: Parts,
}

/// Whether a function of signature `caller` may leave by a call of signature `callee`.
fn can_replace(caller: &Signature, callee: &Signature) -> bool {
    let pops = caller.conv == CallConv::Tail;
    let serves = |(ours, theirs): (&Param, &Param)| {
        ours == theirs || ours.ty == theirs.ty && ours.extension == Extension::None && !pops
    };
    pops == (callee.conv == CallConv::Tail)
        && caller.results.len() == callee.results.len()
        && caller.results.iter().zip(&callee.results).all(serves)
        && !callee.params.iter().any(|param| matches!(param.purpose, Purpose::ByValue { .. }))
}

fn as_tail_call(call: Node) -> Node {
    let op = if call.op == Opcode::Call { Opcode::ReturnCall } else { Opcode::ReturnCallIndirect };
    Node { op, ty: Type::VOID, ..call }
}

impl Candidate {
    /// Whether the block returns the call's results, at once or by way of a block that only returns.
    fn is_returned(&self, func: &Function) -> bool {
        let block = func.node(self.call).block;
        let last = func.node(func.terminator(block));
        let &[edge] = func.edges_from(block) else {
            return last.op == Opcode::Return && func.listed(last) == &self.results[..];
        };
        let last = func.node(func.terminator(edge.to));
        let passed = |&returned: &Value| {
            let param = func.node(returned);
            let is_param = param.op == Opcode::Param && param.block == edge.to;
            is_param.then(|| func.values(edge.args)[param.tag as usize])
        };
        last.op == Opcode::Return
            && func.insts(edge.to).is_empty()
            && func.listed(last).iter().map(passed).eq(self.results.iter().copied().map(Some))
    }
}

impl Body<'_, '_> {
    pub fn note_tail_call(&mut self, call: Value, results: &Parts) {
        self.tail_calls.pop_if(|earlier| self.b.func.node(earlier.call).block == self.b.current);
        self.tail_calls.push(Candidate { call, results: results.clone() });
    }

    /// In the `tailcc` convention they are promised, and so are made even where `allowed` is not.
    pub fn make_tail_calls(&mut self, allowed: bool) {
        let func = &mut self.b.func;
        if !allowed && func.signature.conv != CallConv::Tail {
            return;
        }
        let mut dropped = Vec::new();
        for candidate in &self.tail_calls {
            let call = *func.node(candidate.call);
            let is_idle = |&inst: &Value| {
                matches!(func.node(inst).op.effect(), Effect::Rebuilt | Effect::Pure)
            };
            let insts = func.insts(call.block);
            let last = insts.iter().rposition(|inst| !is_idle(inst)).unwrap_or(0);
            let fits = |signature: SigRef| {
                can_replace(&func.signature, &func.signatures[signature.index()])
            };
            if insts[last] == candidate.call
                && func.call_signature(&call).is_some_and(fits)
                && candidate.is_returned(func)
            {
                dropped.extend(insts[last..].iter().flat_map(|&inst| func.results(inst)));
                func.blocks[call.block.index()].insts.list.len = last as u32;
                func.append(call.block, as_tail_call(call), func.positions[candidate.call.index()]);
            }
        }
        self.keep_defined(dropped);
    }

    /// A block that nothing reaches may use a value that a tail call has dropped. Such values
    /// become the parameters of one more such block.
    fn keep_defined(&mut self, dropped: Vec<Value>) {
        if dropped.is_empty() {
            return;
        }
        let (func, mut is_used) = (&self.b.func, vec![false; self.b.func.nodes.len()]);
        let mut note = |values: &[Value]| values.iter().for_each(|it| is_used[it.index()] = true);
        note(&self.escaped);
        for block in func.block_ids() {
            func.edges_from(block).iter().for_each(|edge| note(func.values(edge.args)));
            for node in func.body(block).map(|inst| func.node(inst)) {
                note(node.args());
                note(func.listed(node));
            }
        }
        let mut home = None;
        for value in dropped.into_iter().filter(|value| is_used[value.index()]) {
            let home = *home.get_or_insert_with(|| self.b.cold_block());
            self.b.func.nodes[value.index()] = Node::param(self.b.type_of(value), 0);
            self.b.func.attach_param(home, value);
        }
        if let Some(home) = home {
            self.b.switch_to(home);
            self.b.trap(UNREACHABLE);
        }
    }

    pub fn check_must_tail(&self, callee: &Signature) -> Result<()> {
        let caller = &self.b.func.signature;
        if callee.params.iter().any(|param| matches!(param.purpose, Purpose::ByValue { .. })) {
            return Err(unsupported("`musttail` with a `byval` argument"));
        }
        if caller.fixed.is_some() {
            return Err(unsupported("`musttail` in a variadic function"));
        }
        if !self.b.func.may_be_replaced_by(callee.sme) {
            return Err(unsupported("`musttail` where the mode, ZA or ZT0 must be put back"));
        }
        let is_alike = caller.params.iter().map(|p| p.ty).eq(callee.params.iter().map(|p| p.ty));
        if !can_replace(caller, callee) || !is_alike && caller.conv != CallConv::Tail {
            return Err(Error::invalid("a `musttail` call must have the signature of its caller"));
        }
        Ok(())
    }

    /// The `ret` that follows is read into a block that nothing reaches.
    pub fn must_tail(&mut self, call: Node, args: &[Value], result: Ty) -> Result<Typed> {
        self.b.push_with(as_tail_call(call), args);
        let (rest, mut parts) = (self.b.block(), Parts::new());
        self.b.switch_to(rest);
        self.must_return = true;
        self.constant_parts(result, &Constant::Zero, &mut parts)?;
        Ok((result, parts))
    }
}
