//! Calls and returns. Calls nest in a vector, not on the host's stack.

use super::addresses::{CODE, address_of};
use super::{Frame, Machine};
use crate::interpret::library::{ROUTINES, Routine};
use crate::interpret::memory::{Layout, TOP};
use crate::interpret::{Stop, stack, vector};
use crate::ir::{
    Block, Callable, MemFlags, Name, Node, Opcode, Scalar, Signature, TrapCode, Type, Value,
};
use crate::{Error, Result, limits};

impl Machine<'_> {
    pub(super) fn call(
        &mut self,
        frame: &Frame,
        node: &Node,
        (callee, args): (Callable, &[Value]),
        used: &Signature,
    ) -> Result<(), Stop> {
        let func = frame.func;
        let index = match callee {
            Callable::Function(callee) => self.find(&func.callees[callee.index()].name)?,
            // Nothing is called, so any result is some value.
            Callable::Address(_, 0) if node.op == Opcode::Patchpoint => {
                for result in func.results(frame.inst()) {
                    self.set_lanes(frame, result, vector::zeros(func.ty(result)));
                }
                self.go_to(frame.block, frame.at + 1);
                return Ok(());
            }
            Callable::Address(_, address) => self.find_at(address)?,
            Callable::Pointer(_, to) => self.find_at(self.get(frame, to).bits() as u64)?,
        };
        self.pass(frame, args);
        if let Some(callee) = self.program.functions.get(index) {
            check_signature(used, callee.name(), &callee.signature)?;
            let above = if node.op.is_tail_call() { frame.above } else { self.memory.pointer };
            if node.op.is_tail_call() {
                self.frames.pop();
                // A structure is copied before the frame that may hold it is given up.
                if !used.has_structures() {
                    self.memory.pointer = above;
                }
            }
            return self.enter(index, above);
        }
        let (name, routine) = ROUTINES[index - self.program.functions.len()];
        let mut signature = routine.signature();
        // C lets a caller ignore the result.
        signature.results.truncate(used.results.len());
        check_signature(used, name, &signature)?;
        if matches!(routine, Routine::Throw) && self.throw() {
            return Ok(());
        }
        let (result, bytes) = routine.call(&self.passed, &mut self.memory)?;
        self.steps += bytes / 64;
        self.passed.clear();
        self.passed.extend((!used.results.is_empty()).then_some(result));
        if node.op.is_tail_call() {
            self.leave();
        }
        self.resume();
        Ok(())
    }

    /// Starts a function, with the arguments that were passed.
    pub(super) fn enter(&mut self, index: usize, above: u64) -> Result<(), Stop> {
        let func = self.program.functions[index];
        let caller = self.frames.last();
        let base = caller.map_or(0, |caller| caller.base + caller.func.nodes.len());
        let link = caller.map_or([0, CODE - 4], |c| [c.record, address_of(c.index) + 4]);
        let end = base + func.nodes.len();
        limits::INTERPRETER_CALLS
            .at(self.program.depth_limit as u64)
            .check(self.frames.len() + 1)?;
        limits::INTERPRETER_VALUES.check(end)?;
        self.values.resize(self.values.len().max(end), 0);
        // An operand that an instruction lacks, such as a carry, reads as zero.
        self.values[base + Value::NOTHING.index()] = 0;

        let extra = stack::receive(&mut self.memory, &func.signature, &mut self.passed)?;
        let record = self.memory.reserve(16, 16)?;
        let link = Scalar::from_bits(Type::I128, u128::from(link[1]) << 64 | u128::from(link[0]));
        self.memory.store(MemFlags::trusted(), record, link)?;
        let layout = self.layouts.entry(index).or_insert_with(|| Layout::of(func));
        let slots = self.memory.reserve(layout.size, layout.align)?;
        if self.program.contrary {
            self.spoil(slots, record - slots);
        }
        let frame =
            Frame { func, index, block: Block::ENTRY, at: 0, base, record, slots, extra, above };
        self.receive(&frame, func.params(Block::ENTRY).iter().copied());
        self.frames.push(frame);
        match func.stack_limit {
            Some(limit) if slots < self.global(&frame, limit)? => {
                Err(TrapCode::STACK_OVERFLOW.into())
            }
            _ => Ok(()),
        }
    }

    pub(super) fn leave(&mut self) {
        self.memory.pointer = self.frames.pop().map_or(TOP, |frame| frame.above);
    }

    /// Gives the results that were passed to the call that waits for them, if any.
    pub(super) fn resume(&mut self) {
        if let Some(&caller) = self.frames.last() {
            self.receive(&caller, caller.func.results(caller.inst()));
            self.go_to(caller.block, caller.at + 1);
        }
    }
}

fn check_signature(used: &Signature, name: &str, defined: &Signature) -> Result<()> {
    if used.agrees_with(defined) && used.can_call(defined) {
        return Ok(());
    }
    Err(Error::invalid(format!("{} is called as {used}, but defined as {defined}", Name(name))))
}
