//! Which functions can be copied into others, and which are worth it.

use crate::ir::{
    CallConv, Effect, Field, FuncRef, Function, GlobalData, Inline, Opcode, SigRef, Signature,
    StackSlot,
};
use rustc_hash::FxHashMap;

/// How many instructions more than its call a small function may have, and how much frame.
const SMALL: usize = 20;
const SMALL_FRAME: u32 = 256;

/// A function of more instructions than so many times `SMALL` is not even looked at.
const SLACK: usize = 8;

/// What a call costs beside its arguments: itself, the return, and saving a register or two.
const CALL: usize = 4;

/// No body is copied that would have more instructions, with those that it brings along.
const LARGEST: usize = 20_000;

pub(super) struct Body<'a> {
    pub func: &'a Function,
    /// Its instructions, with those of the bodies that will be copied into it.
    cost: usize,
}

impl Body<'_> {
    /// By how many instructions a copy is longer than a call.
    fn growth(&self) -> usize {
        self.cost.saturating_sub(cost_of_call(&self.func.signature))
    }

    /// Whether to copy it for a call that `caller` makes with `signature`.
    pub fn suits(&self, caller: &Function, signature: SigRef, is_cold: bool) -> bool {
        let (ours, theirs) = (&self.func.attributes, &caller.attributes);
        let called = &caller.signatures[signature.index()];
        (!is_cold || self.growth() == 0 || ours.inline == Inline::Always)
            && (ours.cpu.is_none() || ours.cpu == theirs.cpu)
            && (ours.features.is_none() || ours.features == theirs.features)
            && ours.probe_interval.is_none_or(|most| theirs.probe_interval.is_some_and(|n| n <= most))
            && is_plain(called)
            && called.conv == self.func.signature.conv
            && called.agrees_with(&self.func.signature)
            // Its own tail calls become the caller's, which must declare the same results.
            && (called.conv != CallConv::Tail || called.results == self.func.signature.results)
    }
}

fn cost_of_call(signature: &Signature) -> usize {
    CALL + signature.params.len()
}

/// Whether a call does no more than pass values.
fn is_plain(signature: &Signature) -> bool {
    signature.fixed.is_none() && !signature.returns_twice && !signature.has_structures()
}

/// Whether other functions' code can be put in this one.
pub(super) fn may_grow(func: &Function) -> bool {
    !func.is_kernel() && !func.involves_sme() && !func.signatures.iter().any(|s| s.returns_twice)
}

/// Whether nothing in the function depends on having a frame, a mode or tables of its own.
fn can_move(func: &Function) -> bool {
    let moves = |inst| {
        let node = func.node(inst);
        match node.op {
            Opcode::StackAlloc | Opcode::StackSave | Opcode::StackRestore => false,
            Opcode::VaStart | Opcode::LoadParam | Opcode::Catch => false,
            Opcode::GetFramePointer | Opcode::GetStackPointer | Opcode::GetReturnAddress => false,
            op => op.info().fields.iter().all(Field::can_be_copied),
        }
    };
    may_grow(func)
        && is_plain(&func.signature)
        && !func.has_intrinsics
        && func.stack_limit.is_none()
        && func.globals.iter().all(|global| matches!(global, GlobalData::Symbol { .. }))
        && func.block_ids().flat_map(|block| func.body(block)).all(moves)
}

/// The bodies to copy, by name. No chain of calls among them leads back to where it began.
pub(super) fn choose<'a>(
    wanted: impl Iterator<Item = &'a Function>,
) -> FxHashMap<&'a str, Body<'a>> {
    let is_always = |func: &Function| func.attributes.inline == Inline::Always;
    let wanted = wanted.filter(|func| is_always(func) || func.instruction_count() <= SLACK * SMALL);
    let wanted: Vec<_> = wanted.filter(|func| can_move(func)).collect();
    let mut unvisited: FxHashMap<_, _> = wanted.iter().map(|&func| (func.name(), func)).collect();
    let (mut bodies, mut path, mut open) = (FxHashMap::default(), Vec::new(), FxHashMap::default());
    // Callees first. One that is met again before it is finished is recursive, and is left out.
    for root in wanted {
        let mut next = Some(root.name());
        loop {
            if let Some(func) = next.and_then(|name| unvisited.remove(name)) {
                open.insert(func.name(), false);
                path.push((func, func.callees()));
            } else if let Some(is_recursive) = next.and_then(|name| open.get_mut(name)) {
                *is_recursive = true;
            }
            let Some((func, callees)) = path.last_mut() else { break };
            next = callees.next();
            if next.is_none() {
                let (cost, frame) = measure(func, &bodies);
                let body = Body { func, cost };
                let is_small = body.growth() <= SMALL && frame <= SMALL_FRAME;
                let is_recursive = open.remove(func.name()) == Some(true);
                if !is_recursive && cost <= LARGEST && (is_small || is_always(func)) {
                    bodies.insert(func.name(), body);
                }
                path.pop();
            }
        }
    }
    bodies
}

/// About how many machine instructions a copy comes to, and its largest slot.
fn measure(func: &Function, bodies: &FxHashMap<&str, Body>) -> (usize, u32) {
    let (mut cost, mut frame) = (0, 0);
    for node in func.block_ids().flat_map(|block| func.body(block)).map(|inst| func.node(inst)) {
        if node.op == Opcode::StackAddr {
            frame = frame.max(func.slots[node.get::<StackSlot>().index()].size);
        }
        cost += match (node.op, func.call_signature(node)) {
            (op, Some(signature)) => {
                let is_direct = matches!(op, Opcode::Call | Opcode::ReturnCall);
                let name = is_direct.then(|| &*func.callees[node.get::<FuncRef>().index()].name);
                let copied = name.and_then(|name| bodies.get(name)).map(|body| body.cost.max(1));
                copied.unwrap_or_else(|| cost_of_call(&func.signatures[signature.index()]))
            }
            (Opcode::Jump | Opcode::Return | Opcode::Nop | Opcode::Ireduce, _) => 0,
            (Opcode::BrTable, _) => node.get::<crate::ir::List>().len as usize,
            (op, _) => usize::from(op.effect() != Effect::Rebuilt),
        };
    }
    (cost, frame)
}
