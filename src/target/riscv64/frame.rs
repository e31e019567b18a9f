//! The prologue and epilogue. As the psABI has it, the frame pointer points just above the saved
//! return address, which is above the saved frame pointer.

use super::{Emitter, FP, Riscv64, SP};
use crate::machine::{Access, Addressing, Direction, Frame, Framing};

/// The largest frame that one compressed instruction can make and reach all of.
const SMALL_FRAME: i32 = 496;

/// How much of the locals is made in the same step as the room for the saved registers.
fn early_locals(e: &Emitter) -> i32 {
    if e.frame.size() <= SMALL_FRAME { e.frame.locals } else { 0 }
}

fn transfer_saved(e: &mut Emitter, direction: Direction) {
    let top = early_locals(e) + e.frame.saved_bytes;
    for (index, reg) in e.frame.saved.clone().into_iter().enumerate() {
        let place = if e.frame.frame_pointer && index < 2 { index ^ 1 } else { index };
        let offset = top - 8 * (place as i32 + 1);
        Riscv64::access(e, direction, Access::whole(reg), reg.hw_enc() as i32, SP, offset);
        match direction {
            Direction::Store => e.note_saved(reg, offset),
            Direction::Load => e.note_restored(reg),
        }
    }
}

impl Framing for Riscv64 {
    fn save_area(ints: usize, floats: usize) -> (u32, u32) {
        let bytes = 8 * (ints + floats) as u32;
        (bytes.next_multiple_of(16), bytes % 16)
    }

    fn frame_pointer_depth(frame: &Frame) -> i32 {
        frame.tail_room
    }

    fn prologue(e: &mut Emitter) {
        let early = early_locals(e);
        e.grow_stack_first(e.frame.tail_room + e.frame.saved_bytes + early);
        transfer_saved(e, Direction::Store);
        if e.frame.frame_pointer {
            e.set_frame_pointer();
        }
        e.grow_stack(e.frame.locals - early);
    }

    fn epilogue(e: &mut Emitter, popped: i32) {
        let early = early_locals(e);
        e.release_locals(early);
        transfer_saved(e, Direction::Load);
        e.move_sp(early + e.frame.saved_bytes + e.frame.tail_room + popped);
    }

    fn return_address(e: &mut Emitter, to: i32) {
        Self::access(e, Direction::Load, Access::U64, to, FP, -8);
    }
}
