//! The states of the vector unit that instructions run in. `src/machine/emit/modes.rs` places the changes.
//!
//! A state has one register to a group and as many elements as make 128 bits, or else half of each,
//! for widening and narrowing. In all of them the tail is agnostic and inactive lanes are undisturbed.

use super::super::rv::{self, Element, IntOp, MulOp, Need};
use crate::machine::Inst;
use crate::machine::modes::{ANY, Modes, Setting};

/// Each state's log2 of its element's bytes, and whether it is a half, in the order of their bits.
const STATES: [(i32, bool); 7] =
    [(3, false), (2, false), (1, false), (0, false), (2, true), (1, true), (0, true)];

/// The states that meet each `Need`. An access takes its width from its instruction, and only its
/// length from the state, so it can also run in the half state that has as many elements.
const MEETS: [Modes; 11] = {
    let mut meets = [0; 11];
    meets[Need::E64 as usize] = 0b000_0001;
    meets[Need::E32 as usize] = 0b000_0010;
    meets[Need::E16 as usize] = 0b000_0100;
    meets[Need::E8 as usize] = 0b000_1000;
    meets[Need::Half32 as usize] = 0b001_0000;
    meets[Need::Half16 as usize] = 0b010_0000;
    meets[Need::Half8 as usize] = 0b100_0000;
    meets[Need::Whole as usize] = 0b000_1111;
    meets[Need::Aligned2 as usize] = 0b100_1100;
    meets[Need::Aligned4 as usize] = 0b110_1110;
    meets[Need::Aligned8 as usize] = EVERY_STATE;
    meets
};
const EVERY_STATE: Modes = 0b111_1111;

/// The index of `vl` and `vtype` among the settings. The other is `vxrm`.
pub(super) const VTYPE: usize = 0;

pub(in super::super) const SETTINGS: &[Setting] = &[
    // Even a move of a whole register is illegal until `vtype` has been set.
    Setting { needs: vtype_needs, copy: EVERY_STATE, spill: EVERY_STATE, set: set_vtype },
    Setting { needs: vxrm_needs, copy: ANY, spill: ANY, set: |_| rv::round_up_halves() },
];

fn vtype_needs(inst: &Inst) -> Modes {
    match inst.op {
        rv::ZERO_VECTOR => MEETS[Need::Whole as usize],
        rv::POOLED_VECTOR => EVERY_STATE,
        rv::LOAD_VECTOR.. => MEETS[inst.args[0] as usize],
        _ => ANY,
    }
}

fn vxrm_needs(inst: &Inst) -> Modes {
    let rounds = match inst.op {
        rv::VINT_VV | rv::VINT_VX => inst.args[1] == IntOp::Smul as i32,
        rv::VMUL_VV | rv::VMUL_VX => inst.args[1] == MulOp::Aaddu as i32,
        _ => false,
    };
    if rounds { 1 } else { ANY }
}

/// The log2 of the bytes that make 128 bits, when there are as many of them as the state has elements.
fn log2_width(state: Modes) -> i32 {
    STATES.get(state.trailing_zeros() as usize).map_or(0, |&(sew, half)| sew + i32::from(half))
}

fn set_vtype(state: Modes) -> Inst {
    let (sew, half) = STATES[state.trailing_zeros() as usize];
    rv::vsetivli(16 >> log2_width(state), sew, if half { rv::Group::Half } else { rv::Group::One })
}

/// The elements as which a state accesses 128 bits.
pub(super) fn elements(state: Modes) -> Element {
    [Element::E8, Element::E16, Element::E32, Element::E64][log2_width(state) as usize]
}
