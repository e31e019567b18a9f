//! The external terms of the rules for vectors. Their ISLE declarations say what each means.

use super::pool_address;
use crate::ir::{Lanes, Opcode, Type, Value};
use crate::target::x86_64::rules::C;
use crate::target::x86_64::x64::Address;

/// The bytes of a ymm register. For an xmm register, its own twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pattern([u8; 32]);

impl Pattern {
    /// Lanes of so many bits, which start again until the register is full.
    pub(super) fn of_lanes(bits: u32, lanes: impl Iterator<Item = u128> + Clone) -> Self {
        let bytes = lanes.flat_map(|lane| lane.to_le_bytes().into_iter().take(bits as usize / 8));
        let mut bytes = bytes.cycle();
        Self([(); 32].map(|()| bytes.next().unwrap_or(0)))
    }

    fn repeating(ty: Type, lane: i64) -> Self {
        Self::of_lanes(ty.lane_bits(), [lane as u128].into_iter())
    }
}

impl C<'_> {
    pub fn working_on(&mut self, inst: Value) -> Value {
        self.note_width(self.func.ty(self.func.node(inst).args[0]));
        inst
    }

    pub fn is_sinkable(&mut self, value: Value) -> bool {
        self.func.node(value).op == Opcode::Load && self.may_sink(value)
    }

    pub fn in_lanes(&mut self, ty: Type, bits: i64) -> Type {
        ty.with_lane(Type::int_of_bytes(bits as u32 / 8)).with_lanes(ty.bits() / bits as u32)
    }

    pub fn lane_width(&mut self, ty: Type) -> i64 {
        ty.lane_bits().into()
    }

    pub fn takes_even_lanes(&mut self, indices: Lanes) -> bool {
        self.func.lanes(indices).iter().zip(0..).all(|(&index, place)| index == 2 * place)
    }

    pub fn patterned(&mut self, value: Value) -> Option<Pattern> {
        let node = self.func.node(value);
        if node.op != Opcode::Fused {
            return self.pattern_of_half(value);
        }
        let [mut lower, upper] =
            [self.pattern_of_half(node.args[0])?, self.pattern_of_half(node.args[1])?];
        lower.0[16..].copy_from_slice(&upper.0[16..]);
        Some(lower)
    }

    fn pattern_of_half(&self, value: Value) -> Option<Pattern> {
        let mut node = self.func.node(value);
        if node.op == Opcode::Bitcast {
            node = self.func.node(node.args[0]);
        }
        let lane = self.func.node(node.args[0]);
        match (node.op, lane.op) {
            (Opcode::Vconst, _) => {
                let lanes = self.func.lanes(node.get()).iter().copied();
                Some(Pattern::of_lanes(node.ty.lane_bits(), lanes))
            }
            (Opcode::Splat, Opcode::Iconst | Opcode::F32const | Opcode::F64const) => {
                Some(Pattern::repeating(node.ty, lane.get()))
            }
            _ => None,
        }
    }

    pub fn repeating(&mut self, ty: Type, lane: i64) -> Pattern {
        Pattern::repeating(ty, lane)
    }

    pub fn nibble_counts(&mut self) -> Pattern {
        Pattern::of_lanes(8, (0..16u8).map(|nibble| nibble.count_ones().into()))
    }

    pub fn filled_with(&mut self, Pattern(bytes): Pattern) -> Option<i64> {
        (bytes == [bytes[0]; 32]).then_some((bytes[0] as i8).into())
    }

    pub fn quad_word(&mut self, Pattern(bytes): Pattern, nth: u32) -> i64 {
        i64::from_le_bytes(bytes.as_chunks().0[nth as usize])
    }

    pub fn pooled(&mut self, ty: Type, Pattern(bytes): Pattern) -> Address {
        let words = bytes[..ty.bytes() as usize].as_chunks().0.iter().copied();
        pool_address(self.add_to_table(words.map(u64::from_le_bytes)), ty)
    }
}
