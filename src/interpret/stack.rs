//! Dynamic allocation, structures by value, and variable arguments.
//!
//! Here a `va_list` is a pointer to the next argument, and each has sixteen bytes.

use super::Stop;
use super::memory::Memory;
use crate::ir::{MemFlags, Node, Opcode, Purpose, Scalar, Signature, Type};
use crate::{Error, limits};

const ARGUMENT_BYTES: u64 = 16;

/// Copies the structures that `passed` has by value, and moves its extra arguments to the stack.
/// Gives the address of those.
pub(super) fn receive(
    memory: &mut Memory,
    signature: &Signature,
    passed: &mut [Scalar],
) -> Result<u64, Stop> {
    for (param, arg) in signature.params.iter().zip(passed.iter_mut()) {
        if let Purpose::ByValue { size, align } = param.purpose {
            let original = memory.bytes(arg.bits() as u64, size.into()).map(|bytes| bytes.to_vec());
            let original = original.ok_or_else(|| Error::invalid("a `sarg` points at nothing"))?;
            let copy = memory.reserve(size.into(), 16.max(1 << align))?;
            memory.bytes(copy, size.into()).iter_mut().for_each(|to| to.copy_from_slice(&original));
            *arg = address(copy);
        }
    }
    let extra = passed.get(signature.params.len()..).unwrap_or_default();
    let start = memory.reserve(ARGUMENT_BYTES * extra.len() as u64, 16)?;
    for (at, &arg) in (start..).step_by(ARGUMENT_BYTES as usize).zip(extra) {
        memory.store(MemFlags::trusted(), at, arg)?;
    }
    Ok(start)
}

/// Runs an instruction of a call whose fixed frame ends at `floor`, and whose extra arguments are
/// at `extra`.
pub(super) fn evaluate(
    memory: &mut Memory,
    node: &Node,
    [x, y]: [u64; 2],
    [floor, extra]: [u64; 2],
) -> Result<u128, Stop> {
    let flags = MemFlags::trusted();
    match node.op {
        Opcode::StackAlloc => {
            let size = x.min(2 * limits::INTERPRETER_STACK.most);
            return Ok(memory.reserve(size, node.tag.max(16).into())?.into());
        }
        Opcode::StackSave => return Ok(memory.pointer.into()),
        Opcode::StackRestore if (memory.pointer..=floor).contains(&x) => memory.pointer = x,
        Opcode::StackRestore => {
            return Err(
                Error::invalid(format!("{x:#x} is not from a `stack_save` in force")).into()
            );
        }
        Opcode::VaStart => memory.store(flags, x, address(extra))?,
        Opcode::VaCopy => {
            let next = memory.load(flags, y, Type::I64)?;
            memory.store(flags, x, next)?;
        }
        _ => {
            let next = memory.load_word(flags, x)?;
            memory.store(flags, x, address(next.wrapping_add(ARGUMENT_BYTES)))?;
            return Ok(memory.load(flags, next, node.ty)?.bits());
        }
    }
    Ok(0)
}

fn address(at: u64) -> Scalar {
    Scalar::from_bits(Type::I64, at.into())
}
