//! Lowers the function's entry, its calls and its returns. Their signatures are flat by now.

use super::Demand;
use crate::ir::{
    Block, CallConv, Extension, FramePointer, List, Node, Opcode, Param, Signature, Stacking, Type,
    Value,
};
use crate::machine::abi::Place;
use crate::machine::{Access, Backend, Inst, Lower, Reg, op};
use crate::target::Feature;
use crate::{Error, OptLevel};
use regalloc2::{Operand, PReg, RegClass};
use smallvec::SmallVec;

/// Where each of `params` goes, and how many bytes they take on the stack.
fn place_all<T: Backend>(params: &[Param]) -> (SmallVec<[(Param, Place); 12]>, u32) {
    let mut places = T::CONVENTION.places();
    (params.iter().map(|&param| (param, places.next(param))).collect(), places.stack_bytes())
}

pub(super) fn place_results<T: Backend>(results: &[Param]) -> SmallVec<[(Param, Place); 12]> {
    let mut places = T::CONVENTION.result_places();
    results.iter().map(|&result| (result, places.next(result))).collect()
}

/// The `index` of a call that goes through a register.
pub(in crate::machine) const INDIRECT: i32 = -1;

impl<T: Backend> Lower<'_, T> {
    pub(super) fn measure_incoming(&mut self) {
        let (places, bytes) = place_all::<T>(&self.func.signature.params);
        self.program.frame.incoming = bytes;
        self.refuse_scalable_on_stack(&places);
        self.state.param_places.clear();
        self.state.param_places.extend(places.iter().map(|(_, place)| place));
    }

    fn refuse_scalable_on_stack(&mut self, places: &[(Param, Place)]) {
        if places.iter().any(|(param, at)| param.ty.is_scalable() && matches!(at, Place::Stack(_)))
        {
            let message = "the `tail` convention passes scalable values only in registers";
            let error = Error::unsupported(message).help("pass fewer, or pass their addresses");
            self.failure = Some(self.func.blame(error));
        }
    }

    /// Decides what can only be decided once the whole function is lowered.
    pub(super) fn settle_frame(&mut self) {
        let frame = &mut self.program.frame;
        frame.frame_pointer |= self.options.frame_pointers || frame.dynamic || frame.align > 16;
        frame.frame_pointer |= match self.func.attributes.frame_pointer {
            FramePointer::Optional => false,
            FramePointer::NonLeaf => frame.calls,
            FramePointer::Always => true,
        };
        // On Apple's systems the frame pointer always points at a frame record.
        frame.spares_frame_pointer =
            self.target.has(Feature::Apple) || self.target.follows_apple(&self.func.signature);
        frame.frame_pointer |= frame.spares_frame_pointer && frame.calls;
        // If all calls are on the failing side of guards, the hot path need not pay for them.
        let guarded = frame.calls && !frame.hot_calls && !self.func.sites.is_empty();
        // A handler is entered without what follows the call.
        let guarded = guarded && self.func.catches.is_empty();
        if guarded
            && T::PUSHED == 0
            && !frame.frame_pointer
            && !self.target.has(Feature::SignReturn)
        {
            frame.slots = frame.slots.next_multiple_of(8) + 8;
            frame.link_slot = Some(frame.slots as i32 - 8);
        }
    }

    pub fn start_away(&mut self) {
        self.program.frame.starts_away = true;
    }

    pub fn note_mode_change(&mut self) {
        self.program.frame.changes_mode = true;
    }

    /// Only the prologue saves the link register for such a call.
    pub fn note_support_call(&mut self) {
        (self.program.frame.calls, self.program.frame.hot_calls) = (true, true);
    }

    /// Notes that the instruction being lowered changes the link register.
    pub(super) fn note_call(&mut self) {
        self.program.frame.calls = true;
        self.program.frame.hot_calls |=
            !self.func.blocks[self.func.node(self.inst).block.index()].cold;
    }

    /// Where the parameter `index`, which is on the stack, lies among the incoming arguments.
    pub fn param_offset(&mut self, index: u32) -> i64 {
        match self.state.param_places[index as usize] {
            Place::Stack(offset) => offset.into(),
            Place::Reg(_) => 0,
        }
    }

    /// How the sender has extended a parameter or a call's result, as far as we may rely on it.
    pub fn arrives_as(&mut self, value: Value) -> Extension {
        let (func, node) = (&*self.func, self.func.node(value));
        let callee = |call: &Node| Some(&func.signatures[func.call_signature(call)?.index()]);
        let declared = |signature: &Signature, param: Param| match param.extension {
            // Our own callers leave every i32 as we keep it.
            Extension::None if signature.conv == CallConv::Tail && param.ty == Type::I32 => {
                Extension::Sign
            }
            extension => extension,
        };
        let extension = match node.op {
            _ if !T::CONVENTION.trusts_extension => None,
            Opcode::Param | Opcode::LoadParam if node.block == Block::ENTRY => {
                Some(declared(&func.signature, func.signature.params[node.tag as usize]))
            }
            Opcode::Result => {
                callee(func.node(node.args[0])).map(|s| declared(s, s.results[node.tag as usize]))
            }
            _ => callee(node).and_then(|s| Some(declared(s, *s.results.first()?))),
        };
        extension.unwrap_or(Extension::None)
    }

    /// The operands listed since there were `first`, as an instruction's arguments.
    pub(super) fn listed_since(&self, first: usize) -> (i32, i32) {
        (first as i32, (self.state.listed.len() - first) as i32)
    }

    /// Lists a definition of each wanted value that arrives in a register.
    fn list_arrivals(
        &mut self,
        values: impl Iterator<Item = (Value, Place)>,
    ) -> SmallVec<[(Value, Reg); 8]> {
        let mut arrivals = SmallVec::new();
        for (value, place) in values {
            if let Place::Reg(fixed) = place
                && self.state.demands[value.index()] != Demand::None
            {
                let reg = self.temporary();
                let vreg = self.vreg(reg, self.func.ty(value));
                self.state.listed.push(Operand::reg_fixed_def(vreg, fixed));
                arrivals.push((value, reg));
            }
        }
        arrivals
    }

    /// A bit for each parameter that should leave its register at once. To be asked when all but
    /// the entry block's instructions have been lowered.
    ///
    /// If a call or the result wants the register that a long-lived value arrived in, Ion cuts the
    /// value into pieces, and puts moves between them even inside loops. One copy at entry is
    /// cheaper.
    pub(super) fn lasting_params(&self) -> u64 {
        let program = &*self.program;
        let loops = (0..program.blocks.len())
            .any(|from| program.succs(from).iter().any(|to| to.index() <= from));
        if !loops || self.options.opt_level != OptLevel::Speed {
            return 0;
        }
        let results = place_results::<T>(&self.func.signature.results);
        let params = self.func.params(Block::ENTRY).iter().zip(&self.state.param_places).take(64);
        params.enumerate().fold(0, |bits, (index, (param, place))| {
            let wanted = program.frame.calls || results.iter().any(|result| result.1 == *place);
            bits | u64::from(wanted && self.state.demands[param.index()] != Demand::None) << index
        })
    }

    pub(super) fn lower_entry(&mut self, lasting: u64) {
        let params = SmallVec::<[Value; 12]>::from_slice(self.func.params(Block::ENTRY));
        let places = SmallVec::<[Place; 12]>::from_slice(&self.state.param_places);
        let first = self.state.listed.len();
        let arrivals = self.list_arrivals(params.into_iter().zip(places));
        let (first, count) = self.listed_since(first);
        self.push(op::entry(first, count, T::CONVENTION.keeps_scalable(&self.func.signature)));
        for (param, arrived) in arrivals {
            let mut reg = T::receive(self, param, arrived);
            let lasts = lasting.unbounded_shr(self.func.node(param).tag) & 1 != 0;
            if reg == arrived && lasts && T::class_of(self.func.ty(param)) != RegClass::Vector {
                reg = self.temporary();
                let copy = if self.func.ty(param).is_int() { op::COPY } else { op::COPY_FLOAT };
                self.push(Inst::new(copy, [reg.0, arrived.0]));
            }
            self.define(param, reg);
        }
    }

    fn store_argument(&mut self, reg: Reg, param: Param, (base, start): (Reg, i32), offset: u32) {
        let (ty, offset) = (param.ty, start + offset as i32);
        // A callee may rely on the alignment of a vector of 256 bits.
        if ty.bytes() > 16 {
            self.program.frame.align = self.program.frame.align.max(ty.bytes());
        }
        let is_packed = param.stacking == Stacking::Packed;
        self.push(match ty {
            Type::F32 => op::store_float(reg.0, Access::F32, base.0, offset),
            Type::F64 => op::store_float(reg.0, Access::F64, base.0, offset),
            _ if ty.is_int() && is_packed => {
                op::store(reg.0, Access::from_arg(ty.bytes().ilog2() as i32), base.0, offset)
            }
            _ if ty.is_int() => op::store(reg.0, Access::U64, base.0, offset),
            _ => T::store_wide(ty, reg.0, base.0, offset),
        });
    }

    /// Puts `values` in their places, with those on the stack starting at `area`, and lists a use
    /// for each that goes in a register. The call or return must be emitted next.
    fn send_all(&mut self, values: List, places: &[(Param, Place)], area: (Reg, i32)) {
        let mut constants = SmallVec::<[(PReg, i64); 8]>::new();
        let mut held_back = SmallVec::<[(Reg, Param, u32); 4]>::new();
        // A site may record a value from any register, so there the allocator must see constants.
        let unseen = !self.func.node(self.inst).op.is_site();
        for (position, &(param, place)) in values.range().zip(places) {
            let value = self.func.pool[position];
            if param.is_structure() && T::CONVENTION.structures_on_stack {
                continue;
            }
            if let Place::Reg(fixed) = place
                && unseen
                && let Some(constant) = T::send_constant(self, param.extension, value)
            {
                constants.push((fixed, constant));
                continue;
            }
            let reg = T::send(self, param.extension, value);
            match place {
                Place::Reg(fixed) => {
                    let vreg = self.vreg(reg, param.ty);
                    self.state.listed.push(Operand::reg_fixed_use(vreg, fixed));
                }
                // A tail call overwrites our own arguments, so every load of them comes first.
                Place::Stack(offset) if area.0 == Reg::INCOMING => {
                    held_back.push((reg, param, offset))
                }
                Place::Stack(offset) => self.store_argument(reg, param, area, offset),
            }
        }
        for (reg, param, offset) in held_back {
            self.store_argument(reg, param, area, offset);
        }
        // No value is live in these registers here, so the allocator need not hear of them.
        for (fixed, value) in constants {
            self.push(op::constant(fixed.hw_enc() as i32, value as i32, (value >> 32) as i32));
        }
    }

    fn send_float_count(&mut self, fixed: PReg, places: &[(Param, Place)]) {
        let is_float =
            |place: &Place| matches!(place, Place::Reg(r) if r.class() == RegClass::Float);
        let count =
            self.build_constant(places.iter().filter(|(_, at)| is_float(at)).count() as i64);
        let vreg = self.vreg(count, Type::I64);
        self.state.listed.push(Operand::reg_fixed_use(vreg, fixed));
    }

    pub fn lower_return(&mut self) -> Reg {
        let places = place_results::<T>(&self.func.signature.results);
        let first = self.state.listed.len();
        self.send_all(self.func.node(self.inst).get(), &places, (Reg::NONE, 0));
        let (first, count) = self.listed_since(first);
        self.push(op::leave(first, count));
        Reg::NONE
    }

    /// Lowers a call of any kind. `address` is the callee's, or no register if that is literal.
    pub fn lower_call(&mut self, address: Reg) -> Reg {
        let (inst, node) = (self.inst, *self.func.node(self.inst));
        let signature =
            &self.func.signatures[self.func.call_signature(&node).map_or(0, |s| s.index())];
        let (places, bytes) = place_all::<T>(&signature.params);
        let results = place_results::<T>(&signature.results);
        let float_count = T::CONVENTION.float_count.filter(|_| signature.fixed.is_some());
        let keeps = T::CONVENTION.keeps_scalable(signature);
        let (pops, twice) = (signature.conv == CallConv::Tail, signature.returns_twice);
        self.refuse_scalable_on_stack(&places);
        let first = self.state.listed.len();
        let index = if address == Reg::NONE { node.tag as i32 } else { INDIRECT };
        if index == INDIRECT {
            let vreg = self.vreg(address, Type::I64);
            self.state
                .listed
                .push(Operand::reg_fixed_use(vreg, PReg::new(T::REGISTERS.callee, RegClass::Int)));
        }
        if let Some(register) = float_count {
            self.send_float_count(PReg::new(register, RegClass::Int), &places);
        }
        let frame = &mut self.program.frame;
        if node.op.is_tail_call() {
            // A callee that pops its arguments does so in our stead, so they end where ours do.
            let start = if pops { frame.incoming as i32 - bytes as i32 } else { 0 };
            self.among_incoming(start);
            self.send_all(node.get(), &places, (Reg::INCOMING, start));
            let (first, count) = self.listed_since(first);
            self.push(op::tail_call(first, count, index, start));
            return Reg::NONE;
        }
        frame.outgoing = frame.outgoing.max(bytes);
        frame.calls_returning_twice += u32::from(twice);
        self.send_all(node.get(), &places, (Reg(T::REGISTERS.sp), 0));
        let (sent, first_recorded) =
            (self.listed_since(first).1, self.program.recorded.len() as i32);
        match node.op.is_site() {
            true => self.record_values(&node),
            false => self.note_call(),
        }
        let arrivals =
            self.list_arrivals(results.iter().enumerate().map(|(n, r)| (inst.result(n), r.1)));
        let ((first, count), popped) =
            (self.listed_since(first), if pops { bytes as i32 } else { 0 });
        self.push(match node.op.is_site() {
            true => op::site_call(first, count, first_recorded, sent, popped),
            false => op::call(first, count, index, popped, keeps),
        });
        for (result, arrived) in arrivals {
            let reg = T::receive(self, result, arrived);
            self.define(result, reg);
        }
        Reg::NONE
    }
}
