//! The stack protector: a secret word above the function's slots, checked before it leaves.

use super::Body;
use super::flow::UNREACHABLE;
use super::memory::PLAIN;
use crate::ir::{Block, Global, IntCC, Opcode, StackSlot, Type, Value};
use crate::{Result, limits};

impl Body<'_, '_> {
    /// Guards the frame if it has a slot of at least `least` bytes, or a size that varies.
    pub fn protect(&mut self, least: u32) -> Result<()> {
        let is_large = |slot: &StackSlot| self.b.func.slots[slot.index()].size >= least;
        if least > 0 && !self.has_dynamic_stack && !self.slots.iter().any(is_large) {
            return Ok(());
        }
        let (slot, offset) = self.merge_slots()?;
        let guard = self.b.symbol("__stack_chk_guard");
        self.b.position.line = self.b.func.line;

        let (entry, before) = (self.reopen(Block::ENTRY), self.b.func.insts(Block::ENTRY).len());
        let (secret, place) = (self.secret(guard), self.b.stack_addr(slot, offset));
        self.b.store(PLAIN.volatile(), secret, place, 0);
        let func = &mut self.b.func;
        func.pool[func.blocks[0].insts.list.range()].rotate_left(before);
        func.blocks[0].terminator = entry;

        let (blocks, smashed) = (func.block_ids(), self.b.cold_block());
        for block in blocks {
            let op = self.b.func.node(self.b.func.terminator(block)).op;
            if op != Opcode::Return && !op.is_tail_call() {
                continue;
            }
            let (leave, intact) = (self.reopen(block), self.b.block());
            let (secret, place) = (self.secret(guard), self.b.stack_addr(slot, offset));
            let found = self.b.load(Type::I64, PLAIN.volatile(), place, 0);
            let is_same = self.b.icmp(IntCC::Eq, found, secret);
            self.b.brif(is_same, intact, &[], smashed, &[]);
            self.b.func.blocks[intact.index()].terminator = leave;
            self.b.func.nodes[leave.index()].block = intact;
        }
        self.b.switch_to(smashed);
        self.library_call("__stack_chk_fail", "", &[], None);
        self.b.trap(UNREACHABLE);
        Ok(())
    }

    /// Takes away a block's terminator, so that it can be added to.
    fn reopen(&mut self, block: Block) -> Value {
        self.b.switch_to(block);
        std::mem::take(&mut self.b.func.blocks[block.index()].terminator)
    }

    /// Loaded afresh each time, since a copy in the frame could be overwritten too.
    fn secret(&mut self, guard: Global) -> Value {
        let address = self.b.symbol_value(guard);
        self.b.load(Type::I64, PLAIN.volatile(), address, 0)
    }

    /// Makes all slots one, so that a word at its end is above them wherever it is put. The largest
    /// come last, where they overflow into nothing else. Gives the slot and that word's offset.
    fn merge_slots(&mut self) -> Result<(StackSlot, i32)> {
        let func = &self.b.func;
        self.slots.sort_by_key(|slot| func.slots[slot.index()].size);
        let (mut offsets, mut size, mut align) = (vec![None; func.slots.len()], 0usize, 8);
        for slot in &self.slots {
            let data = func.slots[slot.index()];
            size = size.next_multiple_of(data.align as usize);
            offsets[slot.index()] = Some(size as i32);
            (size, align) = (size + data.size as usize, align.max(data.align));
        }
        let end = size.next_multiple_of(8);
        limits::FRAME.check(end + 8)?;
        let merged = self.b.stack_slot(end as u32 + 8, align);
        for node in self.b.func.nodes.iter_mut().filter(|node| node.op == Opcode::StackAddr) {
            if let Some(offset) = offsets[node.get::<StackSlot>().index()] {
                *node = node.with(merged).with(offset.wrapping_add(node.get()));
            }
        }
        Ok((merged, end as i32))
    }
}
