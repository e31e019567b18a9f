//! Runs functions, one instruction at a time.

mod addresses;
mod calls;
mod contrary;
mod kernel;
mod throw;
mod values;

use super::memory::{Layout, Memory, TOP};
use super::vector::{Lanes, Work};
use super::{Interpreter, Stop, access, integer, scalar, stack};
use crate::ir::{Block, Edge, Effect, FuncRef, Function, MemFlags, Node, Opcode, Scalar, Value};
use crate::{Error, Result, limits};
use rustc_hash::FxHashMap;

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

    pub fn run(&mut self, index: usize, args: &[Scalar]) -> Result<Vec<Scalar>, Stop> {
        self.passed.extend(args);
        let vectors = args.iter().filter(|arg| arg.ty().is_vector());
        self.passed_vectors.extend(vectors.map(|arg| arg.lanes().collect()));
        if self.program.contrary {
            self.start_otherwise()?;
        }
        let func = self.program.functions[index];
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
        if let Some((signature, operands)) = func.call_signature(node).zip(func.call_operands(node))
        {
            return self.call(frame, node, operands, &func.signatures[signature.index()]);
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
            GetReturnAddress => self.memory.load_word(MemFlags::trusted(), frame.record + 8)?,
            AtomicLoad | AtomicStore | AtomicRmw | AtomicCas | AtomicFadd => {
                return access::atomic(&mut self.memory, node, args);
            }
            _ if matches!(node.op.effect(), Effect::Load | Effect::Store) => {
                return access::plain(&mut self.memory, node, args);
            }
            _ => return scalar(node, args),
        };
        Ok(word.into())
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
}
