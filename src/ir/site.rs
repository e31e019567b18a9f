//! Sites: the stack maps, patchpoints and statepoints that tell a runtime where values are.
//!
//! A site's list of operands holds the call's arguments, then the recorded values, and last the
//! callee's address if that is a value. All else is literal, and so can never be hoisted.

use super::{
    Builder, CallConv, FuncRef, Function, MemFlags, Node, Opcode, Results, SigRef, Site, StackSlot,
    TrapCode, Type, Value,
};
use crate::{Error, Result, limits};
use rustc_hash::FxHashMap;
use std::fmt::{self, Formatter};

/// The error for a value that a site cannot record, whose type is written `ty`.
pub(crate) fn no_location(ty: impl fmt::Display) -> Error {
    Error::unsupported(format!("a value of type {ty} fits in no stack map location"))
        .help("record its parts, or store it and record the address")
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SiteData {
    pub id: u64,
    /// A stack map's shadow, or the bytes that a call must fill. A statepoint with any is all nops.
    pub bytes: u32,
    /// What is called. The value of a `Pointer` is in the list instead.
    pub callee: Option<Callable>,
    pub roots: Vec<RootData>,
    /// LLVM's numbers for a statepoint's convention and flags, which its record repeats.
    pub llvm: [u32; 2],
}

/// A pointer that a collector may rewrite, and the object that it points into.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RootData {
    pub ty: Type,
    pub pointer: (StackSlot, i32),
    pub base: (StackSlot, i32),
}

/// What a patchpoint or statepoint calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Callable {
    /// A function, by name.
    Function(FuncRef),
    /// The code at a fixed address. At zero, a patchpoint calls nothing until it is patched.
    Address(SigRef, u64),
    /// The code that a value points at. Not for patchpoints.
    Pointer(SigRef, Value),
}

impl From<FuncRef> for Callable {
    fn from(callee: FuncRef) -> Self {
        Self::Function(callee)
    }
}

/// A pointer that a moving collector may change during a [`statepoint`](Builder::statepoint).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Root {
    base: Value,
    pointer: Value,
}

impl Root {
    /// A pointer into, or near, the object at `base`. It moves as far as `base` does.
    pub fn derived(pointer: Value, base: Value) -> Self {
        Self { base, pointer }
    }
}

impl From<Value> for Root {
    /// A pointer to the start of an object.
    fn from(pointer: Value) -> Self {
        Self { base: pointer, pointer }
    }
}

/// How a function is left when a [`guard`](Builder::guard) fails.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Exit<'a> {
    /// By a trap, at the very address of the stack map.
    Trap(TrapCode),
    /// By returning what this callee returns, given these arguments. The call is a patchpoint, so
    /// values may be in any register: see [`Handler`](crate::Handler).
    Call(Callable, &'a [Value]),
}

/// The bytes of a guard's patchpoint: enough for a call to any 48-bit address on any target.
const GUARD_BYTES: u32 = 28;

/// Stack maps, and the calls that carry one.
impl Builder {
    /// Records under `id` where `values` are at this point, and keeps the next `shadow` bytes
    /// free of branch targets and return addresses so that they can be patched.
    pub fn stackmap(&mut self, id: u64, shadow: u32, values: &[Value]) {
        let site = SiteData { id, bytes: shadow, ..SiteData::default() };
        self.site(Opcode::Stackmap, site, &[], values);
    }

    /// Calls `callee` in exactly `bytes` bytes of code, which can be patched, and records under
    /// `id` where `values` are as the call starts.
    ///
    /// In the convention [`AnyReg`](CallConv::AnyReg) the result and `args` are in any registers,
    /// and come first in the record.
    pub fn patchpoint(
        &mut self,
        id: u64,
        bytes: u32,
        callee: impl Into<Callable>,
        args: &[Value],
        values: &[Value],
    ) -> Results {
        let site = SiteData { id, bytes, callee: Some(callee.into()), ..SiteData::default() };
        self.site(Opcode::Patchpoint, site, args, values)
    }

    /// Calls `callee`, and records under `id`, at the return address, where `values` and `roots`
    /// are throughout the call.
    ///
    /// Gives the call's results, and then each root's pointer as the collector has left it. Use
    /// those from here on: the old values, and addresses made from them, are stale.
    pub fn statepoint(
        &mut self,
        id: u64,
        callee: impl Into<Callable>,
        args: &[Value],
        values: &[Value],
        roots: &[Root],
    ) -> (Results, Results) {
        let site = SiteData { id, callee: Some(callee.into()), ..SiteData::default() };
        self.statepoint_at(site, args, values, roots)
    }

    /// Goes on if `holds` is not zero. Otherwise records under `id` where `values` are, and leaves.
    ///
    /// The stack map is in a cold block. So it is no barrier to the loads around the guard, and
    /// what only it needs is computed there.
    pub fn guard(&mut self, holds: Value, id: u64, values: &[Value], exit: Exit) {
        let (passed, failed) = (self.block(), self.cold_block());
        self.brif(holds, passed, &[], failed, &[]);
        self.switch_to(failed);
        match exit {
            Exit::Trap(code) => {
                self.stackmap(id, 0, values);
                self.trap(code);
            }
            Exit::Call(callee, args) => {
                let results = self.patchpoint(id, GUARD_BYTES, callee, args, values);
                self.ret(&results);
            }
        }
        self.switch_to(passed);
    }

    /// Each root has a slot of its own during the call, and is loaded from it as a new value.
    pub(crate) fn statepoint_at(
        &mut self,
        mut site: SiteData,
        args: &[Value],
        values: &[Value],
        roots: &[Root],
    ) -> (Results, Results) {
        let mut slots = FxHashMap::default();
        for root in roots {
            let [base, pointer] = [root.base, root.pointer].map(|value| {
                let nth = slots.len();
                (*slots.entry(value).or_insert_with(|| self.park_root(nth, value)), 0)
            });
            site.roots.push(RootData { ty: self.type_of(root.pointer), pointer, base });
        }
        let results = self.site(Opcode::Statepoint, site, args, values);
        let moved = roots.iter().map(|root| {
            let address = self.stack_addr(slots[&root.pointer], 0);
            self.load(self.type_of(root.pointer), MemFlags::trusted(), address, 0)
        });
        (results, Results(moved.collect()))
    }

    /// Stores a root in the `nth` of the slots that all statepoints share.
    fn park_root(&mut self, nth: usize, value: Value) -> StackSlot {
        if nth == self.root_slots.len() {
            let slot = self.stack_slot(8, 8);
            self.root_slots.push(slot);
        }
        let address = self.stack_addr(self.root_slots[nth], 0);
        self.store(MemFlags::trusted(), value, address, 0);
        self.root_slots[nth]
    }

    fn site(&mut self, op: Opcode, site: SiteData, args: &[Value], values: &[Value]) -> Results {
        let mut list = [args, values].concat();
        if let Some(Callable::Pointer(_, pointer)) = site.callee {
            list.push(pointer);
        }
        let expected = self.func.site_signature(&site);
        let expected = expected.and_then(|signature| self.func.signatures.get(signature.index()));
        if let Some(count) = expected.map(|s| s.params.len()).filter(|&count| count != args.len()) {
            self.fail(format!("the callee takes {count} arguments, not {}", args.len()));
        }
        let node = Node::new(op, Type::VOID, []).with(self.func.add_site(site));
        self.push_with(node, &list)
    }
}

/// The parts of a site's list of operands.
pub(crate) struct SiteOperands<'a> {
    pub args: &'a [Value],
    pub recorded: &'a [Value],
    pub pointer: Option<Value>,
}

impl Function {
    pub(crate) fn add_site(&mut self, site: SiteData) -> Site {
        self.sites.push(site);
        Site::new(self.sites.len() - 1)
    }

    pub(crate) fn site(&self, node: &Node) -> &SiteData {
        &self.sites[node.get::<Site>().index()]
    }

    pub(crate) fn site_signature(&self, site: &SiteData) -> Option<SigRef> {
        match site.callee? {
            Callable::Function(callee) => Some(self.callees.get(callee.index())?.signature),
            Callable::Address(signature, _) | Callable::Pointer(signature, _) => Some(signature),
        }
    }

    pub(crate) fn site_operands(&self, node: &Node) -> SiteOperands<'_> {
        let (site, mut list) = (self.site(node), self.listed(node));
        let indirect = matches!(site.callee, Some(Callable::Pointer(..)));
        let pointer = if indirect { list.split_off_last().copied() } else { None };
        let signature = self.site_signature(site).and_then(|s| self.signatures.get(s.index()));
        let (args, recorded) =
            list.split_at(signature.map_or(0, |s| s.params.len()).min(list.len()));
        SiteOperands { args, recorded, pointer }
    }

    /// Checks all but the call's arguments.
    pub(super) fn verify_site(&self, node: &Node) -> Result<()> {
        let (site, operands) = (self.site(node), self.site_operands(node));
        let signature = self.site_signature(site).and_then(|s| self.signatures.get(s.index()));
        let any_reg = signature.filter(|signature| signature.conv == CallConv::AnyReg);
        let in_registers = any_reg.map_or(0, |s| s.params.len() + s.results.len());
        let header = if node.op == Opcode::Statepoint { 3 } else { 0 };
        let locations = header + in_registers + operands.recorded.len() + 2 * site.roots.len();
        limits::RECORDED.check(locations)?;
        limits::SHADOW.check(site.bytes)?;
        if site.callee.is_some() && signature.is_none() {
            return Err(Error::invalid("the callee is not one of this function's"));
        }
        if let Some(pointer) = operands.pointer {
            if node.op == Opcode::Patchpoint {
                return Err(Error::invalid("a patchpoint's target must be a constant")
                    .help("give a function or an address, or use a statepoint"));
            }
            if self.ty(pointer) != Type::I64 {
                return Err(Error::invalid("the callee's address must be an i64"));
            }
        }
        if any_reg.is_some_and(|signature| signature.results.len() > 1) {
            return Err(Error::invalid("an `anyreg` patchpoint has at most one result"));
        }
        if signature.is_some_and(|s| s.conv == CallConv::Tail) && node.op == Opcode::Patchpoint {
            return Err(Error::unsupported("a patchpoint cannot use the `tail` convention")
                .help("use the C convention or `anyreg`"));
        }
        site.roots.iter().try_for_each(|root| self.verify_root(root))
    }

    fn verify_root(&self, root: &RootData) -> Result<()> {
        if !root.ty.is_int() || root.ty.bits() > 64 {
            return Err(Error::invalid(format!("a root cannot have type {}", root.ty))
                .help("give an integer of at most 64 bits"));
        }
        for (slot, offset) in [root.pointer, root.base] {
            let end = i64::from(offset) + i64::from(root.ty.bytes());
            match self.slots.get(slot.index()) {
                Some(data) if data.align > 16 => {
                    return Err(Error::unsupported("a root's slot is aligned to over 16 bytes"));
                }
                Some(data) if offset >= 0 && end <= data.size.into() => {}
                _ => return Err(Error::invalid(format!("a root lies outside ss{}", slot.0))),
            }
        }
        Ok(())
    }

    /// Prints what follows the id and the size of a patchpoint or statepoint.
    pub(super) fn write_site_call(&self, f: &mut Formatter<'_>, node: &Node) -> fmt::Result {
        let (site, operands) = (self.site(node), self.site_operands(node));
        match self.call_operands(node).map(|(callee, _)| callee) {
            Some(Callable::Function(callee)) => write!(f, " fn{}", callee.0)?,
            Some(Callable::Address(sig, to)) => write!(f, " sig{}, {to:#x}", sig.0)?,
            Some(Callable::Pointer(sig, to)) => {
                write!(f, " sig{}, {}", sig.0, self.value_name(to))?
            }
            None => {}
        }
        write!(f, "({}), [{}]", self.names(operands.args), self.names(operands.recorded))?;
        site.write_roots(f)?;
        match site.llvm {
            [0, 0] => Ok(()),
            [convention, flags] => write!(f, ", llvm=[{convention}, {flags}]"),
        }
    }
}

impl SiteData {
    pub(super) fn write_roots(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (nth, root) in self.roots.iter().enumerate() {
            let before = if nth == 0 { ", stack_map=[" } else { ", " };
            write!(f, "{before}{} @ ss{}{:+}", root.ty, root.pointer.0.0, root.pointer.1)?;
            if root.base != root.pointer {
                write!(f, " from ss{}{:+}", root.base.0.0, root.base.1)?;
            }
        }
        f.write_str(if self.roots.is_empty() { "" } else { "]" })
    }
}
