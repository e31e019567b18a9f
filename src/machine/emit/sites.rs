//! Emits the code of stack maps, patchpoints and statepoints, and gives their records final form.

use super::unwind::dwarf;
use crate::ir::{Callable, Node, Opcode, SiteData, Type};
use crate::machine::lower::{INDIRECT, Recorded, call_len};
use crate::machine::program::Lowered;
use crate::machine::{Backend, Emitter, Inst, Reg, op, patch, register_set};
use crate::{LiveOut, Location, RootLocation, SiteKind, StackMap};
use regalloc2::{Allocation, PRegSet};

impl<T: Backend> Emitter<'_, T> {
    pub(super) fn prepare_for_sites(&mut self, allocation: &regalloc2::Output) {
        self.layout = Some(self.frame_layout());
        let (func, program) = (self.func, self.program);
        let is_patchpoint = |lowered: &Lowered| {
            matches!(lowered.inst.op, op::SITE_CALL | op::STACK_MAP)
                && func.node(lowered.origin).op == Opcode::Patchpoint
        };
        if program.insts.iter().any(is_patchpoint) {
            let wanted = |group| program.group_insts(group).iter().any(is_patchpoint);
            self.live_outs = super::live_outs::find(program, allocation, wanted);
        }
    }

    /// `allocations` are those of all the site's operands.
    pub(super) fn site(&mut self, inst: &Inst, node: &Node, allocations: &[Allocation]) {
        let [_, _, first_recorded, skipped, popped, ..] = inst.args;
        let site = self.func.site(node);
        let mut map = self.record(node, first_recorded as usize, &allocations[skipped as usize..]);
        self.end_shadow();
        match node.op {
            Opcode::Stackmap => {
                map.call_end =
                    patch::call_end::<T>(site.bytes - site.bytes % T::alignment(self.target), 0);
                self.out.add_stack_map(map, site.bytes);
            }
            Opcode::Patchpoint => {
                let len = call_len::<T>(self.target, site.callee);
                let calls = len > 0 || !T::IDLE_PATCHPOINT_KEEPS_LINK;
                map.call_end = patch::call_end::<T>(site.bytes, len);
                map.live_outs = self.live_outs(calls);
                self.keeping_link(calls, |this| {
                    map.return_address = this.return_address(calls);
                    let before = map.call_end - len;
                    this.out.add_stack_map(map, 0);
                    this.patchpoint(site, before);
                });
            }
            _ => self.keeping_link(true, |this| {
                match site.callee {
                    _ if site.bytes > 0 => this.pad(site.bytes),
                    Some(Callable::Function(callee)) => this.call_popping(callee.0 as i32, popped),
                    _ => this.call_popping(INDIRECT, popped),
                }
                map.return_address = this.return_address(true);
                this.out.add_stack_map(map, 0);
                this.move_sp(if site.bytes > 0 { 0 } else { -popped });
            }),
        }
    }

    pub(super) fn pad(&mut self, bytes: u32) {
        patch::nops::<T>(self.target, bytes).for_each(|nop| self.put(nop));
    }

    /// `before` is the bytes of nops ahead of the call.
    fn patchpoint(&mut self, site: &SiteData, before: u32) {
        let end = self.out.least_len() + site.bytes as usize;
        self.pad(before);
        match site.callee {
            Some(Callable::Function(callee)) => self.call(callee.0 as i32, false),
            Some(Callable::Address(_, address @ 1..)) => {
                T::go_to_address(address, true).into_iter().for_each(|inst| self.put(inst));
            }
            _ => {}
        }
        self.pad((end - self.out.least_len()) as u32);
    }

    fn record(&self, node: &Node, first: usize, allocations: &[Allocation]) -> StackMap {
        let (site, operands) = (self.func.site(node), self.func.site_operands(node));
        let any_reg = self
            .func
            .site_signature(site)
            .map(|signature| &self.func.signatures[signature.index()]);
        let any_reg = any_reg.filter(|signature| signature.conv == crate::ir::CallConv::AnyReg);
        let count =
            operands.recorded.len() + any_reg.map_or(0, |s| s.params.len() + s.results.len());
        let (values, roots) =
            self.program.recorded[first..][..count + 2 * site.roots.len()].split_at(count);
        let mut allocations = allocations.iter().copied();
        let mut locate =
            |&(recorded, ty): &(Recorded, Type)| self.locate(recorded, ty, &mut allocations);
        let locations = values.iter().map(&mut locate).collect();
        let root = |pair: &[_]| RootLocation { base: locate(&pair[0]), pointer: locate(&pair[1]) };
        StackMap {
            id: site.id,
            offset: 0,
            kind: match node.op {
                Opcode::Stackmap => SiteKind::StackMap,
                Opcode::Patchpoint => SiteKind::Patchpoint,
                _ => SiteKind::Statepoint,
            },
            bytes: site.bytes,
            locations,
            types: values.iter().map(|&(_, ty)| ty).collect(),
            roots: roots.chunks(2).map(root).collect(),
            live_outs: Vec::new(),
            return_address: self.return_address(false),
            call_end: 0,
            llvm: site.llvm,
        }
    }

    fn locate(
        &self,
        recorded: Recorded,
        ty: Type,
        allocations: &mut impl Iterator<Item = Allocation>,
    ) -> Location {
        let size = ty.bytes() as u16;
        match recorded {
            Recorded::Constant { value } => Location::Constant(value),
            Recorded::Address { base, offset } => {
                let (base, offset) = self.frame.resolve::<T>(base.0, offset as i32);
                Location::Direct { base: T::dwarf_int(base), offset }
            }
            Recorded::Memory { base, offset } => self.in_frame(base, offset as i32, size),
            Recorded::Allocated { .. } => {
                let allocation = allocations.next().unwrap_or(Allocation::none());
                match allocation.as_reg() {
                    Some(reg) => Location::Register { register: dwarf::<T>(reg), size },
                    None => self.in_frame(Reg::SPILLS, self.frame.spills.offset(allocation), size),
                }
            }
        }
    }

    pub(super) fn in_frame(&self, area: Reg, offset: i32, size: u16) -> Location {
        let (base, offset) = self.frame.resolve::<T>(area.0, offset);
        Location::Indirect { base: T::dwarf_int(base), offset, size }
    }

    /// Where the function's own return address is, in a call or elsewhere.
    fn return_address(&self, in_call: bool) -> Location {
        let register = T::dwarf_int(T::REGISTERS.link);
        let saved =
            self.layout.iter().flat_map(|layout| &layout.saved).find(|saved| saved.0 == register);
        match (saved, self.frame.link_slot) {
            _ if T::PUSHED > 0 => {
                self.in_frame(Reg::INCOMING, -self.frame.tail_room - T::PUSHED, 8)
            }
            (Some(&(_, location)), _) => location,
            (None, Some(slot)) if in_call => self.in_frame(Reg::SLOTS, slot, 8),
            _ => Location::Register { register, size: 8 },
        }
    }

    /// What the current patchpoint must keep: what is live in the function, and what its caller
    /// expects to find unchanged.
    fn live_outs(&self, calls: bool) -> Vec<LiveOut> {
        let registers = T::REGISTERS;
        let saved: PRegSet = self.frame.saved.iter().copied().collect();
        let link = u32::from(!calls) << registers.link;
        let callers = register_set(registers.callee_saved) | register_set([link, 0, 0]);
        let ours = 1 << (registers.sp & 31) | u32::from(self.frame.frame_pointer) << registers.fp;
        let allocated = self.live_outs.get(&self.group).copied().unwrap_or_default();
        let live = allocated | (callers & saved.invert()) | register_set([ours, 0, 0]);
        let mut live: Vec<_> = live
            .into_iter()
            .map(|reg| {
                let size = if allocated.contains(reg) {
                    self.frame.widest[reg.class() as usize]
                } else {
                    8
                };
                LiveOut { register: dwarf::<T>(reg), size: size.clamp(8, 255) as u8 }
            })
            .collect();
        live.sort_unstable_by_key(|live| live.register);
        live
    }
}
