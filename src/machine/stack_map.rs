//! Stack maps, from the places that `isle/folds/stack_map.isle` chooses to their final form.

use super::abi::Place;
use super::{Backend, Emitter, Inst, Lower, Reg, op};
use crate::ir::{Block, List, Opcode, Type, Value};
use crate::{Error, Fold, Location, OptLevel, StackMap};
use regalloc2::{Allocation, Operand, PReg, PRegSet, RegClass};

/// Where a stack map finds a value, before allocation.
#[derive(Clone, Copy)]
pub(crate) enum Recorded {
    /// Wherever the allocator has the register.
    Allocated {
        reg: Reg,
        ty: Type,
    },
    /// It is this address in the frame.
    Address {
        base: Reg,
        offset: i64,
    },
    /// It is in the frame at this address.
    Memory {
        base: Reg,
        offset: i64,
        ty: Type,
    },
    Constant {
        value: i64,
    },
}

impl<T: Backend> Lower<'_, T> {
    pub fn folds_stack_arguments(&mut self) -> bool {
        self.options.runs(Fold::StackMap)
    }

    /// Where to ask for a parameter that the entry block records. Fastalloc works backwards, so
    /// left to choose, it would pick other registers and shuffle every argument at entry.
    fn arrival_register(&self, value: Value) -> Option<PReg> {
        let node = self.func.node(value);
        let at_entry = node.op == Opcode::Param && self.func.node(self.inst).block == Block::ENTRY;
        match self.state.param_places.get(node.tag as usize)? {
            Place::Reg(reg) if at_entry && self.options.opt_level == OptLevel::Quick => Some(*reg),
            _ => None,
        }
    }

    pub fn lower_stack_map(&mut self) -> Reg {
        let node = *self.func.node(self.inst);
        let (first, first_recorded) = (self.state.listed.len(), self.program.recorded.len());
        // Fastalloc refuses an instruction that asks for one register twice.
        let mut pinned = PRegSet::empty();
        for position in node.get::<List>().range() {
            let value = self.func.pool[position];
            let Some(recorded) = T::locate(self, value) else {
                let error = Error::unsupported("an i128 fits in no stack map location");
                self.fail(error.help("record its halves, from `isplit`"));
                break;
            };
            match recorded {
                Recorded::Allocated { reg, ty } => {
                    let vreg = self.vreg(reg, ty);
                    let operand =
                        match self.arrival_register(value).filter(|&reg| !pinned.contains(reg)) {
                            Some(fixed) => {
                                pinned.add(fixed);
                                Operand::reg_fixed_use(vreg, fixed)
                            }
                            None => Operand::any_use(vreg),
                        };
                    self.state.listed.push(operand);
                }
                Recorded::Memory { .. } => self.report.count(Fold::StackMap),
                _ => {}
            }
            self.program.recorded.push(recorded);
        }
        let (first, count) = self.listed_since(first);
        self.push(op::stack_map(first, count, self.inst.0 as i32, first_recorded as i32));
        Reg::NONE
    }
}

impl<T: Backend> Emitter<'_, T> {
    pub(super) fn stack_map(&mut self, inst: &Inst, allocations: &[Allocation]) {
        let [_, _, origin, first, ..] = inst.args.map(|arg| arg as usize);
        let node = &self.func.nodes[origin];
        let site = self.func.site(node);
        // The stack pointer's number is its DWARF number, modulo 32.
        let base = (T::REGISTERS.sp & 31) as u16;
        let mut allocations = allocations.iter();
        let recorded = &self.program.recorded[first..][..node.get::<List>().len as usize];
        let locations = recorded.iter().map(|&recorded| match recorded {
            Recorded::Constant { value } => Location::Constant(value),
            Recorded::Address { base: area, offset } => {
                Location::Direct { base, offset: self.frame.resolve::<T>(area.0, offset as i32).1 }
            }
            Recorded::Memory { base: area, offset, ty } => {
                let offset = self.frame.resolve::<T>(area.0, offset as i32).1;
                Location::Indirect { base, offset, size: ty.bytes() as u16 }
            }
            Recorded::Allocated { ty, .. } => {
                let (allocation, size) =
                    (allocations.next().copied().unwrap_or(Allocation::none()), ty.bytes() as u16);
                match allocation.as_reg() {
                    Some(reg) => {
                        let first = if reg.class() == RegClass::Int {
                            0
                        } else {
                            T::REGISTERS.first_dwarf_float
                        };
                        Location::Register { register: first + reg.hw_enc() as u16, size }
                    }
                    None => Location::Indirect {
                        base,
                        offset: self.frame.spill_offset(allocation),
                        size,
                    },
                }
            }
        });
        let map = StackMap { id: site.id, offset: 0, locations: locations.collect() };
        self.end_shadow();
        self.out.add_stack_map(map, site.bytes);
    }
}
