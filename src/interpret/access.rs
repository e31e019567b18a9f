//! Loads, stores and atomics of scalars. Each gives its result, or zero if it has none.

use super::memory::Memory;
use super::{Stop, integer, scalar};
use crate::ir::{Effect, MemFlags, Node, Opcode, Scalar, Type};

pub(super) fn plain(
    memory: &mut Memory,
    node: &Node,
    [x, y, _]: [Scalar; 3],
) -> Result<u128, Stop> {
    let address = |base: Scalar| (base.bits() as u64).wrapping_add_signed(node.get::<i32>().into());
    let in_memory = |ty| Type::int_of_bytes(node.op.access_bytes(ty));
    if node.op.effect() == Effect::Store {
        let value = Scalar::from_bits(in_memory(x.ty()), x.bits());
        return memory.store(node.get(), address(y), value).map(|()| 0);
    }
    let value = memory.load(node.get(), address(x), in_memory(node.ty))?;
    Ok(if node.op.is_signed_load() { value.signed() as u128 } else { value.bits() })
}

pub(super) fn atomic(
    memory: &mut Memory,
    node: &Node,
    [x, y, z]: [Scalar; 3],
) -> Result<u128, Stop> {
    let flags = node.get::<MemFlags>().aligned();
    if node.op == Opcode::AtomicStore {
        return memory.store(flags, y.bits() as u64, x).map(|()| 0);
    }
    let old = memory.load(flags, x.bits() as u64, node.ty)?;
    let new = match node.op {
        Opcode::AtomicRmw => Scalar::from_bits(node.ty, integer::combine(node.get(), old, y)),
        Opcode::AtomicFadd => {
            let add = Node::new(Opcode::Fadd, node.ty, []);
            Scalar::from_bits(node.ty, scalar(&add, [old, y, z])?)
        }
        Opcode::AtomicCas if old == y => z,
        _ => old,
    };
    memory.store(flags, x.bits() as u64, new)?;
    Ok(old.bits())
}
