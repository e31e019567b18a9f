//! The prologue and epilogue. Registers are pushed, right below the return address.
//!
//! A frame with room for a tail call's arguments has that above the return address, as on the other
//! targets. So the prologue moves the address down, and a tail call moves it to its new place.

use super::x64::{self, Address, Q};
use super::{Emitter, R11, RBP, RSP, X86_64};
use crate::machine::{Frame, Framing};
use regalloc2::PReg;
use smallvec::SmallVec;

fn pushed(frame: &Frame) -> SmallVec<[PReg; 8]> {
    frame.saved.iter().copied().filter(|&reg| reg != Emitter::link_register()).collect()
}

/// Copies the return address from one offset from the stack pointer to another.
fn move_return_address(e: &mut Emitter, from: i32, to: i32) {
    e.put(x64::mov(Q, R11, Address::at(RSP, from)));
    e.put(x64::mov_store(Q, Address::at(RSP, to), R11));
    e.note_saved(Emitter::link_register(), to);
}

/// Leaves the return address on top of the stack.
fn unwind(e: &mut Emitter) {
    e.release_locals(0);
    for reg in pushed(&e.frame).into_iter().rev() {
        e.put(x64::pop(reg.hw_enc() as i32));
        e.note_sp_moved(8);
        e.note_restored(reg);
    }
}

/// Takes `bytes` off the stack from under the return address.
fn drop_arguments(e: &mut Emitter, bytes: i32) {
    if bytes != 0 {
        move_return_address(e, 0, bytes);
        e.move_sp(bytes);
    }
}

impl Framing for X86_64 {
    const PUSHED: i32 = 8;

    fn save_area(ints: usize, _: usize) -> (u32, u32) {
        (16 * ints.div_ceil(2) as u32, 8 * (ints % 2) as u32)
    }

    fn frame_pointer_depth(frame: &Frame) -> i32 {
        frame.tail_room + 16
    }

    fn prologue(e: &mut Emitter) {
        if e.frame.tail_room > 0 {
            e.grow_stack_first(e.frame.tail_room);
            move_return_address(e, e.frame.tail_room, 0);
        }
        for reg in pushed(&e.frame) {
            e.put(x64::push(reg.hw_enc() as i32));
            e.note_sp_moved(-8);
            e.note_saved(reg, 0);
            if e.frame.frame_pointer && reg.hw_enc() as i32 == RBP {
                e.set_frame_pointer();
            }
        }
        e.grow_stack(e.frame.locals);
    }

    fn epilogue(e: &mut Emitter, popped: i32) {
        unwind(e);
        drop_arguments(e, e.frame.tail_room + popped);
    }

    fn leave(e: &mut Emitter, popped: i32) {
        unwind(e);
        match e.frame.tail_room + popped {
            bytes @ 1..=0x7fff => e.put(x64::ret_imm(bytes)),
            bytes => {
                drop_arguments(e, bytes);
                e.put(x64::ret());
            }
        }
    }

    fn return_address(e: &mut Emitter, to: i32) {
        e.put(x64::mov(Q, to, Address::at(RBP, 8)));
    }
}
