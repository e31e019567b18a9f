//! Lowers stack maps, patchpoints and statepoints. `isle/folds/stack_map.isle` chooses where each
//! recorded value is to be found.

use super::Demand;
use crate::ir::{Block, CallConv, Callable, Effect, Node, Opcode, Type, Value, no_location};
use crate::machine::abi::Place;
use crate::machine::{Access, Backend, Lower, Reg, op, patch};
use crate::report::at_line;
use crate::{Error, Fold, OptLevel};
use regalloc2::{Operand, OperandConstraint, OperandKind, OperandPos, PReg, PRegSet};
use smallvec::SmallVec;

/// Where a stack map finds a value, before allocation.
#[derive(Clone, Copy)]
pub(crate) enum Recorded {
    /// Wherever the allocator has the register.
    Allocated {
        reg: Reg,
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
    },
    Constant {
        value: i64,
    },
}

/// The bytes of the call in a patchpoint.
pub(in crate::machine) fn call_len<T: Backend>(
    target: crate::Target,
    callee: Option<Callable>,
) -> u32 {
    match callee {
        Some(Callable::Function(_)) => T::LINK.facts().call_len as u32,
        Some(Callable::Address(_, address @ 1..)) => {
            patch::len_of::<T>(target, &T::go_to_address(address, true))
        }
        _ => 0,
    }
}

impl<T: Backend> Lower<'_, T> {
    pub fn folds_stack_arguments(&mut self) -> bool {
        self.options.runs(Fold::StackMap)
    }

    pub fn lower_site(&mut self) -> Reg {
        let node = *self.func.node(self.inst);
        let site = self.func.site(&node);
        let (callee, bytes) = (site.callee, site.bytes);
        let Some(signature) = self.func.site_signature(site) else {
            return self.lower_stack_map(&node);
        };
        let len =
            if node.op == Opcode::Patchpoint { call_len::<T>(self.target, callee) } else { 0 };
        if let Err(error) = patch::check_size::<T>(self.target, bytes, len) {
            self.fail(error);
        }
        if node.op == Opcode::Statepoint || len > 0 || !T::IDLE_PATCHPOINT_KEEPS_LINK {
            self.note_call();
        }
        if self.func.signatures[signature.index()].conv == CallConv::AnyReg {
            return self.lower_any_reg(&node);
        }
        let address = match (callee, self.func.site_operands(&node).pointer) {
            // A statepoint with bytes of its own is all nops.
            _ if node.op == Opcode::Patchpoint || bytes > 0 => Reg::NONE,
            (Some(Callable::Address(_, address)), _) => self.build_constant(address as i64),
            (_, pointer) => pointer.map_or(Reg::NONE, |pointer| self.reg(pointer)),
        };
        self.lower_call(address)
    }

    fn lower_stack_map(&mut self, node: &Node) -> Reg {
        let (first, first_recorded) = (self.state.listed.len(), self.program.recorded.len());
        self.record_values(node);
        let (first, count) = self.listed_since(first);
        self.push(op::stack_map(first, count, first_recorded as i32));
        Reg::NONE
    }

    /// The result and the arguments are recorded too, and must be in registers.
    fn lower_any_reg(&mut self, node: &Node) -> Reg {
        let (first, first_recorded) = (self.state.listed.len(), self.program.recorded.len());
        let args = self.func.site_operands(node).args.to_vec();
        let mut types = args.iter().map(|&arg| self.func.ty(arg)).chain([node.ty]);
        if let Some(ty) = types.find(|ty| ty.is_wide() || ty.is_vector()) {
            self.fail(no_location(ty));
            return Reg::NONE;
        }
        let result = (node.ty != Type::VOID).then(|| self.temporary());
        if let Some(reg) = result {
            self.in_any_register(reg, node.ty, Operand::reg_def);
        }
        let mut distinct = [(); 3].map(|()| rustc_hash::FxHashMap::default());
        for arg in args {
            let ty = self.func.ty(arg);
            let reg =
                *distinct[T::class_of(ty) as usize].entry(arg).or_insert_with(|| self.reg(arg));
            self.in_any_register(reg, ty, Operand::reg_use);
        }
        for (class, args) in distinct.iter().enumerate() {
            let all = T::REGISTERS.caller_saved[class] | T::REGISTERS.callee_saved[class];
            // One may be the frame pointer, and the result may need one to itself.
            let most = (all.count_ones() as usize).saturating_sub(2);
            if args.len() > most {
                let (count, kind) = (args.len(), ["integer", "float", "vector"][class]);
                let message = format!(
                    "{count} {kind} `anyreg` arguments are more than the {most} registers of `{}`",
                    self.target
                );
                self.fail(
                    Error::unsupported(message).help("record some of them instead of passing them"),
                );
            }
        }
        self.program.frame.every_register = true;
        self.record_values(node);
        let (first, count) = self.listed_since(first);
        self.push(op::stack_map(first, count, first_recorded as i32));
        result.unwrap_or(Reg::NONE)
    }

    fn in_any_register(&mut self, reg: Reg, ty: Type, operand: fn(regalloc2::VReg) -> Operand) {
        let vreg = self.vreg(reg, ty);
        self.state.listed.push(operand(vreg));
        self.program.recorded.push((Recorded::Allocated { reg }, ty));
    }

    /// Lists a site's recorded values and roots.
    pub(super) fn record_values(&mut self, node: &Node) {
        // A statepoint's values must last through its call.
        let when = if node.op == Opcode::Statepoint { OperandPos::Late } else { OperandPos::Early };
        // Fastalloc refuses an instruction that asks for one register twice.
        let mut pinned = PRegSet::empty();
        for value in SmallVec::<[Value; 16]>::from_slice(self.func.site_operands(node).recorded) {
            let ty = self.func.ty(value);
            let Some(recorded) = T::locate(self, value) else { return self.fail(no_location(ty)) };
            match recorded {
                Recorded::Allocated { reg } => {
                    if self.options.explain {
                        self.explain_loaded(value);
                    }
                    let fixed =
                        self.arrival_register(node, value).filter(|&reg| !pinned.contains(reg));
                    fixed.into_iter().for_each(|reg| pinned.add(reg));
                    let constraint =
                        fixed.map_or(OperandConstraint::Any, OperandConstraint::FixedReg);
                    let vreg = self.vreg(reg, ty);
                    self.state.listed.push(Operand::new(vreg, constraint, OperandKind::Use, when));
                }
                Recorded::Memory { .. } => self.report.count(Fold::StackMap),
                _ => {}
            }
            self.program.recorded.push((recorded, ty));
        }
        for root in self.func.site(node).roots.clone() {
            for (slot, offset) in [root.base, root.pointer] {
                let offset = self.slot_offset(slot) + i64::from(offset);
                self.program
                    .recorded
                    .push((Recorded::Memory { base: Reg::SLOTS, offset }, root.ty));
            }
        }
    }

    /// Says why a recorded value that comes from memory is not recorded there.
    #[cold]
    fn explain_loaded(&mut self, value: Value) {
        let (func, node) = (&*self.func, self.func.node(value));
        let lines = [self.inst, value].map(|inst| func.positions[inst.index()].line);
        let (name, at) = (node.op.info().name, at_line(lines[1]));
        let is_from_argument = node.args().iter().any(|&x| func.node(x).op == Opcode::LoadParam);
        let reason = match node.op {
            op if op.effect() == Effect::Load => format!(
                "the `{name}`{at} stays: only a stack argument is sure to be unchanged when the \
                 runtime reads it"
            ),
            _ if !is_from_argument => return,
            Opcode::Uextend | Opcode::Sextend => format!(
                "the `{name}`{at} stays: the convention does not extend that argument in its slot"
            ),
            _ => format!("the `{name}`{at} changes a stack argument, so that must be loaded"),
        };
        if self.options.runs(Fold::StackMap) {
            self.report.missed(Fold::StackMap, lines, reason);
        }
    }

    /// Where to ask for a parameter that a stack map in the entry block records. Fastalloc works
    /// backwards, so left to choose, it would pick other registers and shuffle every argument.
    fn arrival_register(&self, site: &Node, value: Value) -> Option<PReg> {
        let node = self.func.node(value);
        let at_entry = node.op == Opcode::Param && site.block == Block::ENTRY;
        let quick = self.options.opt_level == OptLevel::Quick;
        match self.state.param_places.get(node.tag as usize)? {
            Place::Reg(reg) if at_entry && quick && site.op == Opcode::Stackmap => Some(*reg),
            _ => None,
        }
    }

    /// Whether `node` extends a stack argument, or moves it to the other register file. Like the
    /// argument itself, that is loaded at each use.
    #[inline]
    pub(super) fn is_converted_argument(&mut self, value: Value) -> bool {
        let node = self.func.node(value);
        self.program.frame.incoming > 0
            && self.func.node(node.args[0]).op == Opcode::LoadParam
            && T::converting_load(self, value).is_some()
    }

    /// If the conversion being lowered has become the one instruction at `start`, lets that take
    /// its operand from a spill slot, as a load.
    pub(super) fn allow_reload(&mut self, start: usize, result: Reg) {
        let operand = self.func.node(self.inst).args[0];
        let ([lowered], true) =
            (&self.program.insts[start..], self.state.demands[operand.index()] != Demand::None)
        else {
            return;
        };
        let (args, row) = (lowered.inst.args, &T::ROWS[usize::from(lowered.inst.op)]);
        let registers = (0..args.len())
            .filter(|index| row.registers >> index & 1 != 0)
            .map(|index| Reg(args[index]));
        if registers
            .filter(|reg| reg.index().is_some())
            .eq([result, Reg::from_index(operand.index())])
        {
            let access: Option<Access> = T::converting_load(self, self.inst);
            self.program.insts[start].reload = access;
        }
    }
}
