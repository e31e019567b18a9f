//! The external terms of `isle/aarch64/sme_modes.isle`, whose declarations say what each means.

use super::Lower;
use super::steps::{OFF, ZA, ZT0};
use crate::ir::{Effect, Mode, Opcode, Value};
use crate::machine::Reg;
use crate::target::Feature;

impl Lower<'_> {
    pub fn is_local_work(&mut self, value: Value) -> bool {
        use Opcode::*;
        let op = self.func.node(value).op;
        let atomic =
            matches!(op, AtomicLoad | AtomicStore | AtomicRmw | AtomicCas | Fence | SequencePoint);
        let local = matches!(
            op.effect(),
            Effect::Rebuilt
                | Effect::Pure
                | Effect::Guarded
                | Effect::Traps
                | Effect::Load
                | Effect::Store
        );
        atomic || (local && op != EntryMode && !op.is_intrinsic())
    }

    pub fn may_be_repeated(&mut self, value: Value) -> bool {
        self.func.node(value).op.effect() == Effect::Pure
    }

    pub fn may_stream(&self) -> bool {
        self.target.has(Feature::MayStream)
    }

    pub fn is_streaming_length(&self, value: Value) -> bool {
        let intrinsic = self.func.intrinsic(self.func.node(value));
        intrinsic.is_some_and(|row| row.name.starts_with("aarch64.sme.cnts"))
    }

    pub fn enters_with_vectors(&mut self) -> bool {
        let always = self.target.has(Feature::Sve) && !self.target.has(Feature::SveOnlyStreaming);
        always || self.func.signature.sme.mode == Mode::Streaming
    }

    pub fn changing_mode(&mut self, _: Reg) -> Reg {
        self.note_mode_change();
        Reg::NONE
    }

    pub fn calling_support(&mut self, result: Reg) -> Reg {
        self.note_support_call();
        result
    }
}

const _: () = assert!(ZA == 1 && ZT0 == 2 && OFF == 4, "the rules spell these as numbers");
