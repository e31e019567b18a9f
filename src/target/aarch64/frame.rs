//! The prologue and epilogue. Registers are saved in pairs, with the frame record lowest.

use super::a64::{self, Hint, Step, Way};
use super::streaming::emit::VG;
use super::vectors::scalable;
use super::{Aarch64, Emitter, FP, IP0, IP1, LR, SP, X};
use crate::machine::{Access, Addressing, Direction, Frame, Framing, Inst};
use crate::target::Feature;
use regalloc2::{PReg, RegClass};
use smallvec::SmallVec;

/// Saves or restores each pair of registers. The lowest also moves the stack pointer.
fn transfer_saved(e: &mut Emitter, way: Way) {
    let (saved, bytes) = (e.frame.saved.clone(), e.frame.saved_bytes);
    let pairs = saved.chunk_by(|a, b| a.class() == b.class()).flat_map(|class| class.chunks(2));
    let mut pairs: SmallVec<[(i32, &[PReg]); 12]> = (0..).step_by(16).zip(pairs).collect();
    if way == Way::Load {
        pairs.reverse();
    }
    for (at, pair) in pairs {
        let (offset, step) = match (at, way) {
            (0, Way::Store) => (-bytes, Step::Before),
            (0, Way::Load) => (bytes, Step::After),
            _ => (at, Step::None),
        };
        // An odd one out is paired with a scratch register of its class that holds nothing here.
        let (op, spare) = if pair[0].class() == RegClass::Int {
            (a64::PAIR, super::ZR)
        } else {
            (a64::FLOAT_PAIR, 31)
        };
        let second = pair.get(1).map_or(spare, |reg| reg.hw_enc() as i32);
        // A Z register is back whole by now. Its low bits were stored here only for an unwinder.
        if way == Way::Store || op == a64::PAIR || e.frame.kept_whole.0[1] == 0 {
            e.put(Inst::new(
                op,
                [way.into(), pair[0].hw_enc() as i32, second, offset, step.into()],
            ));
        } else if at == 0 {
            Aarch64::add_offset(e, SP, SP, offset);
        }
        if at == 0 {
            e.note_sp_moved(offset);
        }
        for (&reg, at) in pair.iter().zip([at, at + 8]) {
            match way {
                Way::Store => e.note_saved(reg, at),
                Way::Load => e.note_restored(reg),
            }
        }
    }
}

fn signs_return_address(e: &Emitter) -> bool {
    let saves_link = e.frame.saved.contains(&PReg::new(LR as usize, RegClass::Int));
    e.target.has(Feature::SignReturn) && (saves_link || e.target.has(Feature::SignAll))
}

/// For key A and key B: the hint that works on x30 with the stack pointer, and on x17 with x16.
type Hints = [(Hint, Hint); 2];
const SIGN: Hints = [(Hint::Paciasp, Hint::Pacia1716), (Hint::Pacibsp, Hint::Pacib1716)];
const AUTHENTICATE: Hints = [(Hint::Autiasp, Hint::Autia1716), (Hint::Autibsp, Hint::Autib1716)];

/// Signs or authenticates the return address, with the stack pointer just below the tail room.
///
/// An unwinder authenticates with the stack pointer that the caller gets back. That is higher if
/// there is tail room or the function pops its arguments, which must stay above the stack pointer.
fn protect_return_address(e: &mut Emitter, hints: Hints) {
    if !signs_return_address(e) {
        return;
    }
    let (with_sp, with_x16) = hints[usize::from(e.target.has(Feature::SignKeyB))];
    match e.frame.tail_room + e.popped_bytes() {
        0 => e.put(a64::hint(with_sp)),
        height => {
            Aarch64::add_offset(e, IP0, SP, height);
            e.put(a64::mov(X, IP1, LR));
            e.put(a64::hint(with_x16));
            e.put(a64::mov(X, LR, IP1));
        }
    }
    e.note_signed();
}

impl Framing for Aarch64 {
    fn save_area(ints: usize, floats: usize) -> (u32, u32) {
        (16 * (ints.div_ceil(2) + floats.div_ceil(2)) as u32, 0)
    }

    fn frame_pointer_depth(frame: &Frame) -> i32 {
        frame.tail_room + frame.saved_bytes
    }

    /// An addition holds twelve bits, shifted by twelve or not.
    fn stack_steps(bytes: i32) -> [i32; 2] {
        if bytes.unsigned_abs() < 1 << 24 {
            [bytes - bytes % 4096, bytes % 4096]
        } else {
            [bytes, 0]
        }
    }

    fn prologue(e: &mut Emitter) {
        e.grow_stack_first(e.frame.tail_room);
        protect_return_address(e, SIGN);
        transfer_saved(e, Way::Store);
        if e.frame.frame_pointer {
            e.set_frame_pointer();
        }
        e.grow_stack(e.frame.locals);
        scalable::transfer_kept(e, Direction::Store);
    }

    fn epilogue(e: &mut Emitter, popped: i32) {
        scalable::transfer_kept(e, Direction::Load);
        if e.frame.changes_mode {
            e.note_no_longer_kept(VG);
        }
        e.release_locals(0);
        transfer_saved(e, Way::Load);
        protect_return_address(e, AUTHENTICATE);
        e.move_sp(e.frame.tail_room + popped);
    }

    /// The function has a frame record, so the link register is free to strip a signature in.
    fn return_address(e: &mut Emitter, to: i32) {
        let signed = signs_return_address(e);
        Self::access(e, Direction::Load, Access::U64, if signed { LR } else { to }, FP, 8);
        if signed {
            e.put(a64::hint(Hint::Xpaclri));
            e.put(a64::mov(X, to, LR));
        }
    }
}
