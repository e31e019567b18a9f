//! Expands the pseudo-instructions of SME's mode and state.

use super::super::a64::{self, Arith, Cc};
use super::super::{Aarch64, Emitter, IP0, IP1, X, ZR};
use crate::machine::{
    Access, Addressing, Backend, Calling, Destination, Direction, GroupKind, Inst, Reg,
};
use crate::target::Feature;
use std::ops::RangeInclusive;

/// DWARF's register for the vector length, in 64-bit granules.
pub(in super::super) const VG: u16 = 46;

/// The rows of SVE that streaming mode lacks.
const NOT_STREAMING: [RangeInclusive<u16>; 2] =
    [a64::Z_FADD_ORDERED..=a64::Z_FADD_ORDERED, a64::Z_GATHER..=a64::Z_SCATTER_INDEXED];

/// What a pseudo-instruction does to the registers.
#[inline]
pub(in super::super) fn group_kind(op: u16) -> GroupKind {
    match op {
        a64::CHANGE_MODE => GroupKind::ModeChange,
        a64::ASK_MODE | a64::ASK_LENGTH | a64::COMMIT_LAZY_SAVE | a64::RESTORE_LAZY_SAVE => {
            GroupKind::Support
        }
        _ => GroupKind::Plain,
    }
}

/// Whether Advanced SIMD may be used here.
pub(in super::super) fn has_simd(e: &Emitter) -> bool {
    !e.is_away() && !e.target.has(Feature::MayStream)
}

/// Whether an instruction is sure to run here as its rule meant it to.
pub(in super::super) fn suits_mode(e: &Emitter, inst: &Inst) -> bool {
    let Some(word) = (Aarch64::ROWS[usize::from(inst.op)].encode)(&inst.args) else { return true };
    let is = |mask, bits| word & mask == bits;
    let is_simd = is(0x9e00_0000, 0x0e00_0000)
        || is(0xde00_0000, 0x5e00_0000)
        || is(0xbe00_0000, 0x0c00_0000);
    // `smov` and `umov` of lane 0.
    let reads_first_lane = is(0xbfe0_ec00, 0x0e00_2c00) && (word >> 16 & 31).is_power_of_two();
    match is(0x1e00_0000, 0x0400_0000) {
        true if NOT_STREAMING.iter().any(|ops| ops.contains(&inst.op)) => has_simd(e),
        true => !e.is_away() || inst.op == a64::STREAMING_LENGTH,
        false => !is_simd || reads_first_lane || has_simd(e),
    }
}

pub(in super::super) fn expand(e: &mut Emitter, inst: &Inst) {
    let [a, b, c, d, ..] = inst.args;
    match inst.op {
        a64::CHANGE_MODE => {
            change_mode(e, a != 0, b, c);
            e.turn();
        }
        a64::ASK_MODE => {
            call(e, "__arm_sme_state");
            e.put(a64::mov(X, a, 0));
        }
        a64::STORE_LENGTH => {
            e.put_in_any_mode(a64::z_count(3, IP1, 0));
            store_length(e, IP1, a, b);
        }
        a64::ASK_LENGTH => {
            call(e, "__arm_get_current_vg");
            store_length(e, 0, a, b);
        }
        a64::COMMIT_LAZY_SAVE => unless_tpidr2(e, Cc::Eq, |e| {
            call(e, "__arm_tpidr2_save");
            e.put(a64::write_tpidr2(ZR));
        }),
        // A callee that has saved ZA says so by clearing the register.
        a64::RESTORE_LAZY_SAVE => unless_tpidr2(e, Cc::Ne, |e| {
            let (base, offset) = e.frame.resolve::<Aarch64>(a, b);
            Aarch64::add_offset(e, 0, base, offset);
            call(e, "__arm_tpidr2_restore");
        }),
        a64::RESERVE_LAZY_SAVE => reserve(e, [a, b], c, d),
        _ => e.lacks_expansion(inst),
    }
}

/// If `when` is not 0, changes only if bit 0 of `entered` is 1 less than that.
fn change_mode(e: &mut Emitter, starts: bool, when: i32, entered: i32) {
    let change = if starts { a64::smstart_sm() } else { a64::smstop_sm() };
    if when == 0 {
        return e.put(change);
    }
    let is_needless = a64::tbz(if when == 1 { Cc::Ne } else { Cc::Eq }, 0, entered, 0);
    e.skipping(is_needless, |e| e.put(change));
}

fn call(e: &mut Emitter, routine: &str) {
    e.end_shadow();
    Aarch64::call(e, Destination::Symbol(&routine.into()), false);
}

fn store_length(e: &mut Emitter, length: i32, area: i32, offset: i32) {
    let (base, at) = e.frame.resolve::<Aarch64>(area, offset);
    Aarch64::access(e, Direction::Store, Access::U64, length, base, at);
    e.note_kept(VG, offset);
}

/// Emits `then`, to be skipped if TPIDR2_EL0 compares with zero as `skip` says.
fn unless_tpidr2(e: &mut Emitter, skip: Cc, then: impl FnOnce(&mut Emitter)) {
    e.put(a64::read_tpidr2(IP0));
    e.skipping(a64::cbz(skip, X, IP0, 0), then);
}

/// Takes as many bytes of stack as ZA has, and writes their address and ZA's number of rows.
fn reserve(e: &mut Emitter, [buffer, rows]: [i32; 2], area: i32, offset: i32) {
    let ((base, at), (sp, bottom)) =
        (e.frame.resolve::<Aarch64>(area, offset), e.frame.resolve::<Aarch64>(Reg::BOTTOM.0, 0));
    e.put(a64::streaming_length(rows, 1));
    Aarch64::add_offset(e, buffer, sp, bottom);
    e.put(a64::mul_add(Arith::Sub, X, buffer, rows, rows, buffer));
    Aarch64::access(e, Direction::Store, Access::U64, buffer, base, at);
    Aarch64::access(e, Direction::Store, Access::U64, rows, base, at + 8);
    e.set_bottom(buffer, true);
}
