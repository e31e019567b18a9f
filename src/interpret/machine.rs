//! Control flow, calls and memory accesses. Calls nest in a vector, not on the host's stack.

mod contrary;
mod kernel;
mod throw;

use super::library::{ROUTINES, Routine};
use super::memory::{Layout, Memory, TOP};
use super::vector::{Lanes, Work};
use super::{Interpreter, Stop, integer, scalar, stack, undefined};
use crate::ir::{
    Block, Callable, Edge, Effect, FuncRef, Function, Global, GlobalData, MemFlags, Name, Node,
    Opcode, Purpose, Scalar, Signature, TrapCode, Type, Value,
};
use crate::{Error, Result, limits};
use rustc_hash::FxHashMap;

/// Functions, then library routines, have addresses from here, `SPACING` apart.
const CODE: u64 = 0x1000_0000;
const SPACING: u64 = 16;

/// A call in progress.
#[derive(Clone, Copy)]
struct Frame<'a> {
    func: &'a Function,
    index: usize,
    block: Block,
    /// Which of the block's instructions is running.
    at: usize,
    /// Where its values start in `Machine::values`.
    base: usize,
    /// The address of the caller's frame pointer and the return address, as on a real machine.
    record: u64,
    /// The address of its slots, which is the end of its fixed frame.
    slots: u64,
    /// The address of its extra arguments.
    extra: u64,
    /// The stack pointer before the call.
    above: u64,
}

impl Frame<'_> {
    fn inst(&self) -> Value {
        let next = self.func.insts(self.block).get(self.at).copied();
        next.unwrap_or(self.func.terminator(self.block))
    }
}

pub(super) struct Machine<'a> {
    program: &'a Interpreter<'a>,
    frames: Vec<Frame<'a>>,
    /// Never cleared: dominance puts a write before each read.
    values: Vec<u128>,
    /// Arguments or results on their way to a block or a frame.
    passed: Vec<Scalar>,
    /// As `values` and `passed`, for vectors. Each has a stand-in in `passed`.
    vectors: FxHashMap<usize, Lanes>,
    passed_vectors: Vec<Lanes>,
    layouts: FxHashMap<usize, Layout>,
    memory: Memory,
    pinned: u64,
    steps: u64,
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Interpreter<'a>, data: Vec<u8>) -> Self {
        let (frames, values, passed, vectors, passed_vectors, layouts) = Default::default();
        Self {
            program,
            frames,
            values,
            passed,
            vectors,
            passed_vectors,
            layouts,
            memory: Memory::new(data),
            pinned: 0,
            steps: 0,
        }
    }

    pub fn into_data(self) -> Vec<u8> {
        self.memory.data
    }

    /// The address of a function or of data.
    pub fn address(&self, name: &str) -> Result<u64> {
        let data = self.program.addresses.get(name);
        data.map_or_else(|| self.find(name).map(address_of), |&address| Ok(address))
    }

    pub fn run(&mut self, index: usize, args: &[Scalar]) -> Result<Vec<Scalar>, Stop> {
        self.passed.extend(args);
        let vectors = args.iter().filter(|arg| arg.ty().is_vector());
        self.passed_vectors.extend(vectors.map(|arg| arg.lanes().collect()));
        if self.program.contrary {
            self.start_otherwise()?;
        }
        let func = &self.program.functions[index];
        self.enter(index, TOP).map_err(|stop| stop.map_error(|error| func.blame(error)))?;
        while let Some(&frame) = self.frames.last() {
            let blame = |error| frame.func.blame_inst(frame.inst(), error);
            self.step(&frame).map_err(|stop| stop.map_error(blame))?;
        }
        let results = func.signature.results.iter().zip(&mut self.passed);
        let vectors = results.filter(|(result, _)| result.ty.is_vector());
        for ((result, passed), lanes) in vectors.zip(&self.passed_vectors) {
            *passed = Scalar::from_lanes(result.ty, lanes);
        }
        Ok(std::mem::take(&mut self.passed))
    }

    fn get(&self, frame: &Frame, value: Value) -> Scalar {
        Scalar::from_bits(frame.func.ty(value).lane(), self.values[frame.base + value.index()])
    }

    fn lanes(&self, frame: &Frame, value: Value) -> Lanes {
        match frame.func.ty(value).is_vector() {
            true => self.vectors[&(frame.base + value.index())].clone(),
            false => [self.get(frame, value)].into(),
        }
    }

    fn set_lanes(&mut self, frame: &Frame, value: Value, lanes: Lanes) {
        self.steps += lanes.len() as u64;
        match *lanes {
            [only] if !frame.func.ty(value).is_vector() => self.set(frame, value, only.bits()),
            _ => drop(self.vectors.insert(frame.base + value.index(), lanes)),
        }
    }

    fn set(&mut self, frame: &Frame, value: Value, bits: u128) {
        self.values[frame.base + value.index()] = bits;
    }

    fn pass(&mut self, frame: &Frame, values: &[Value]) {
        let mut passed = std::mem::take(&mut self.passed);
        passed.clear();
        passed.extend(values.iter().map(|&value| self.get(frame, value)));
        self.passed = passed;
        let vectors = values.iter().filter(|&&value| frame.func.ty(value).is_vector());
        self.passed_vectors = vectors.map(|&value| self.lanes(frame, value)).collect();
        self.steps += values.len() as u64 / 8;
    }

    fn receive(&mut self, frame: &Frame, values: impl Iterator<Item = Value>) {
        let mut vectors = self.passed_vectors.iter().cloned();
        for (value, passed) in values.zip(&self.passed) {
            let place = frame.base + value.index();
            self.values[place] = passed.bits();
            if frame.func.ty(value).is_vector() {
                self.vectors.extend(vectors.next().map(|lanes| (place, lanes)));
            }
        }
    }

    fn go_to(&mut self, block: Block, at: usize) {
        if let Some(frame) = self.frames.last_mut() {
            (frame.block, frame.at) = (block, at);
        }
    }

    fn step(&mut self, frame: &Frame<'a>) -> Result<(), Stop> {
        self.steps += 1;
        limits::INTERPRETER_STEPS.at(self.program.step_limit).check(self.steps)?;
        let (func, inst) = (frame.func, frame.inst());
        let node = func.node(inst);
        let args = node.args.map(|arg| self.get(frame, arg));
        if let Some(signature) = func.call_signature(node) {
            return self.call(frame, node, args[0], &func.signatures[signature.index()]);
        }
        if node.op.effect() == Effect::Terminator {
            return self.terminate(frame, node, args[0]);
        }
        if func.is_vector_work(node) {
            let args = node.args.map(|arg| self.lanes(frame, arg));
            self.steps += args[0].len() as u64;
            let lanes = Work { func, node, args }.run(&mut self.memory)?;
            self.set_lanes(frame, inst, lanes);
        } else if node.op == Opcode::LoadParam {
            let lanes = self.lanes(frame, func.params(Block::ENTRY)[node.tag as usize]);
            self.set_lanes(frame, inst, lanes);
        } else if node.op == Opcode::Isplit {
            self.set(frame, inst, args[0].bits());
            self.set(frame, inst.result(1), args[0].bits() >> node.ty.bits());
        } else if node.op.info().results.len() == 2 {
            let (result, overflowed) = integer::overflowing(node.op, args);
            self.set(frame, inst, result);
            self.set(frame, inst.result(1), overflowed.into());
        } else {
            let result = self.evaluate(frame, node, args)?;
            self.set(frame, inst, result);
        }
        if self.program.contrary {
            self.choose_otherwise(frame, inst)?;
        }
        self.go_to(frame.block, frame.at + 1);
        Ok(())
    }

    /// Runs an instruction with at most one result.
    fn evaluate(&mut self, frame: &Frame, node: &Node, args: [Scalar; 3]) -> Result<u128, Stop> {
        use Opcode::*;
        let func = frame.func;
        let word = match node.op {
            Trapz | Trapnz if (args[0].bits() == 0) == (node.op == Trapz) => {
                return Err(Stop::Trap(node.get()));
            }
            Trapz | Trapnz | Nop | SequencePoint | Fence | Stackmap => 0,
            Intrinsic | OrderedIntrinsic | MemoryIntrinsic => {
                let error =
                    Error::unsupported("the interpreter does not run a target's intrinsics");
                return Err(error.help("run the function as machine code").into());
            }
            Debugtrap => return Err(Error::unsupported("there is no debugger to stop in").into()),
            StackAddr => {
                let slot = frame.slots + self.layouts[&frame.index].offsets[node.tag as usize];
                slot.wrapping_add_signed(node.get::<i32>().into())
            }
            FuncAddr => self.address(&func.callees[node.get::<FuncRef>().index()].name)?,
            SymbolValue | TlsValue => self.global(frame, node.get())?,
            GetFramePointer => frame.record,
            GetPinnedReg => self.pinned,
            SetPinnedReg => std::mem::replace(&mut self.pinned, args[0].bits() as u64),
            GetStackPointer => self.memory.pointer,
            StackAlloc | StackSave | StackRestore | VaStart | VaCopy | VaArg => {
                let args = [args[0], args[1]].map(|arg| arg.bits() as u64);
                return stack::evaluate(&mut self.memory, node, args, [frame.slots, frame.extra]);
            }
            GetReturnAddress => self.load_word(MemFlags::trusted(), frame.record + 8)?,
            AtomicLoad | AtomicStore | AtomicRmw | AtomicCas | AtomicFadd => {
                return self.atomic(node, args);
            }
            _ if matches!(node.op.effect(), Effect::Load | Effect::Store) => {
                return self.access(node, args);
            }
            _ => return scalar(node, args),
        };
        Ok(word.into())
    }

    fn access(&mut self, node: &Node, [x, y, _]: [Scalar; 3]) -> Result<u128, Stop> {
        let address =
            |base: Scalar| (base.bits() as u64).wrapping_add_signed(node.get::<i32>().into());
        let in_memory = |ty| Type::int_of_bytes(node.op.access_bytes(ty));
        if node.op.effect() == Effect::Store {
            let value = Scalar::from_bits(in_memory(x.ty()), x.bits());
            return self.memory.store(node.get(), address(y), value).map(|()| 0);
        }
        let value = self.memory.load(node.get(), address(x), in_memory(node.ty))?;
        Ok(if node.op.is_signed_load() { value.signed() as u128 } else { value.bits() })
    }

    fn atomic(&mut self, node: &Node, [x, y, z]: [Scalar; 3]) -> Result<u128, Stop> {
        let flags = node.get::<MemFlags>().aligned();
        if node.op == Opcode::AtomicStore {
            return self.memory.store(flags, y.bits() as u64, x).map(|()| 0);
        }
        let old = self.memory.load(flags, x.bits() as u64, node.ty)?;
        let new = match node.op {
            Opcode::AtomicRmw => Scalar::from_bits(node.ty, integer::combine(node.get(), old, y)),
            Opcode::AtomicFadd => {
                let add = Node::new(Opcode::Fadd, node.ty, []);
                Scalar::from_bits(node.ty, scalar(&add, [old, y, z])?)
            }
            Opcode::AtomicCas if old == y => z,
            _ => old,
        };
        self.memory.store(flags, x.bits() as u64, new)?;
        Ok(old.bits())
    }

    fn load_word(&mut self, flags: MemFlags, address: u64) -> Result<u64, Stop> {
        Ok(self.memory.load(flags, address, Type::I64)?.bits() as u64)
    }

    /// The value of a symbol or a stack limit. The verifier has ruled out cycles.
    fn global(&mut self, frame: &Frame, mut global: Global) -> Result<u64, Stop> {
        let func = frame.func;
        let mut chain = vec![&func.globals[global.index()]];
        while let GlobalData::Load { base, .. } | GlobalData::Add { base, .. } =
            func.globals[global.index()]
        {
            global = base;
            chain.push(&func.globals[global.index()]);
        }
        self.steps += chain.len() as u64;
        chain.into_iter().rev().try_fold(0u64, |base, step| match *step {
            GlobalData::VmContext => {
                let mut params = func.signature.params.iter().zip(func.params(Block::ENTRY));
                let found = params.find(|(param, _)| param.purpose == Purpose::VmContext);
                Ok(found.map_or(0, |(_, &value)| self.get(frame, value).bits() as u64))
            }
            GlobalData::Symbol { ref name, offset, .. } => {
                Ok(self.address(name)?.wrapping_add_signed(offset))
            }
            GlobalData::Add { offset, .. } => Ok(base.wrapping_add_signed(offset)),
            GlobalData::Load { offset, flags, .. } => {
                self.load_word(flags, base.wrapping_add_signed(offset.into()))
            }
        })
    }

    fn terminate(&mut self, frame: &Frame, node: &Node, x: Scalar) -> Result<(), Stop> {
        let edges = frame.func.edges_from(frame.block);
        let edge = match node.op {
            Opcode::Jump | Opcode::Catch => edges[0],
            Opcode::Brif => edges[usize::from(x.bits() == 0)],
            Opcode::BrTable => *edges[1..].get(x.bits() as usize).unwrap_or(&edges[0]),
            Opcode::Return => {
                self.pass(frame, frame.func.listed(node));
                self.leave();
                self.resume();
                return Ok(());
            }
            _ => return Err(Stop::Trap(node.get())),
        };
        self.follow(frame, edge);
        Ok(())
    }

    fn follow(&mut self, frame: &Frame, edge: Edge) {
        self.pass(frame, frame.func.values(edge.args));
        self.receive(frame, frame.func.params(edge.to).iter().copied());
        self.go_to(edge.to, 0);
    }

    /// The index of a function or, counting on from those, of a library routine.
    fn find(&self, name: &str) -> Result<usize> {
        let routine = || ROUTINES.iter().position(|row| row.0 == name);
        let routine = || Some(self.program.functions.len() + routine()?);
        self.program.find(name)?.or_else(routine).ok_or_else(|| undefined(name))
    }

    fn find_at(&self, address: u64) -> Result<usize> {
        let index = (address.wrapping_sub(CODE) / SPACING) as usize;
        if index < self.program.functions.len() + ROUTINES.len() && address_of(index) == address {
            return Ok(index);
        }
        Err(Error::invalid(format!("{address:#x} is not the address of a function")))
    }

    fn call(
        &mut self,
        frame: &Frame,
        node: &Node,
        x: Scalar,
        used: &Signature,
    ) -> Result<(), Stop> {
        let func = frame.func;
        let (callee, args) = match node.op {
            Opcode::Call | Opcode::ReturnCall => {
                (Some(Callable::Function(node.get())), func.listed(node))
            }
            op if op.is_site() => (func.site(node).callee, func.site_operands(node).args),
            _ => (None, func.listed(node)),
        };
        let index = match callee {
            Some(Callable::Function(callee)) => self.find(&func.callees[callee.index()].name)?,
            // Nothing is called, so any result is some value.
            Some(Callable::Address(_, 0)) if node.op == Opcode::Patchpoint => {
                for result in func.results(frame.inst()) {
                    self.set_lanes(frame, result, super::vector::zeros(func.ty(result)));
                }
                self.go_to(frame.block, frame.at + 1);
                return Ok(());
            }
            Some(Callable::Address(_, address)) => self.find_at(address)?,
            Some(Callable::Pointer(..)) => {
                let pointer = func.site_operands(node).pointer.unwrap_or_default();
                self.find_at(self.get(frame, pointer).bits() as u64)?
            }
            None => self.find_at(x.bits() as u64)?,
        };
        self.pass(frame, args);
        if let Some(callee) = self.program.functions.get(index) {
            check_signature(used, callee.name(), &callee.signature)?;
            let above = if node.op.is_tail_call() { frame.above } else { self.memory.pointer };
            // A structure is copied before the frame that may hold it is given up.
            let copies = used.params.iter().any(|p| matches!(p.purpose, Purpose::ByValue { .. }));
            if node.op.is_tail_call() {
                self.frames.pop();
                self.memory.pointer = if copies { self.memory.pointer } else { above };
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
    fn enter(&mut self, index: usize, above: u64) -> Result<(), Stop> {
        let func = &self.program.functions[index];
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

    fn leave(&mut self) {
        self.memory.pointer = self.frames.pop().map_or(TOP, |frame| frame.above);
    }

    /// Gives the results that were passed to the call that waits for them, if any.
    fn resume(&mut self) {
        if let Some(&caller) = self.frames.last() {
            self.receive(&caller, caller.func.results(caller.inst()));
            self.go_to(caller.block, caller.at + 1);
        }
    }
}

impl Stop {
    fn map_error(self, change: impl FnOnce(Error) -> Error) -> Self {
        match self {
            Self::Error(error) => Self::Error(change(error)),
            trap => trap,
        }
    }
}

fn address_of(index: usize) -> u64 {
    CODE + SPACING * index as u64
}

fn check_signature(used: &Signature, name: &str, defined: &Signature) -> Result<()> {
    if used.agrees_with(defined) && used.can_call(defined) {
        return Ok(());
    }
    Err(Error::invalid(format!("{} is called as {used}, but defined as {defined}", Name(name))))
}
