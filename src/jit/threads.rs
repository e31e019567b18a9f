//! Thread-local data.
//!
//! Only the system's loader can hand out room at a fixed distance from the thread pointer. So here
//! a thread-local's symbol stands for a handle, the number of its block and its offset there, and
//! compiled code calls [`address`] to have that turned into the address of its thread's copy.

use super::{lock, system};
use crate::code::RelocationKind;
use crate::ir::{
    Callee, FuncRef, Function, Global, GlobalData, Name, Node, Opcode, Signature, Type,
};
use crate::{Code, Context, Error, Result, limits};
use rustc_hash::FxHashSet;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};

/// The name by which compiled code calls [`address`].
pub(super) const ROUTINE: &str = "eyot.thread_address";
/// Handles leave this much room for each block, and for an alias just past its end.
const SPACING: usize = 2 * limits::THREAD_LOCAL.most as usize;

/// What each thread's copy of a block starts as.
pub(super) struct Template {
    pub size: usize,
    pub align: usize,
    /// Offsets and contents. The rest is zeros.
    pub parts: Vec<(usize, Vec<u8>)>,
}

/// A thread-local, which has a copy in each thread that has used it.
pub(super) struct Block(usize);

/// One thread's copy of a block.
struct Instance {
    _memory: Vec<u8>,
    start: usize,
}

fn templates() -> MutexGuard<'static, BTreeMap<usize, Template>> {
    static TEMPLATES: Mutex<BTreeMap<usize, Template>> = Mutex::new(BTreeMap::new());
    lock(&TEMPLATES)
}

thread_local! {
    /// Rust would drop this before `atexit` handlers run, so [`free_instances`] empties it instead.
    static INSTANCES: ManuallyDrop<RefCell<BTreeMap<usize, Instance>>> =
        const { ManuallyDrop::new(RefCell::new(BTreeMap::new())) };
}

impl Block {
    pub fn new() -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }

    pub fn handle(&self) -> usize {
        self.0 * SPACING
    }

    pub fn set_template(&self, template: Template) {
        templates().insert(self.0, template);
    }
}

impl Drop for Block {
    /// Other threads free their copies when they next make one, or when they end.
    fn drop(&mut self) {
        templates().remove(&self.0);
        INSTANCES.with(|instances| instances.borrow_mut().remove(&self.0));
    }
}

/// The address `offset` bytes from this thread's copy of what `handle` stands for.
pub(super) extern "C" fn address(handle: usize, offset: usize) -> usize {
    let start = INSTANCES.with(|instances| {
        let (mut instances, block) = (instances.borrow_mut(), handle / SPACING);
        if let Some(instance) = instances.get(&block) {
            return Some(instance.start);
        }
        let templates = templates();
        instances.retain(|block, _| templates.contains_key(block));
        system::at_thread_exit(free_instances);
        Some(instances.entry(block).or_insert(templates.get(&block)?.instantiate()).start)
    });
    start.map_or(0, |start| (start + handle % SPACING).wrapping_add(offset))
}

extern "C" fn free_instances(_: *mut std::ffi::c_void) {
    INSTANCES.with(|instances| instances.borrow_mut().clear());
}

impl Template {
    fn instantiate(&self) -> Instance {
        let mut memory = vec![0; self.size + self.align];
        let padding = memory.as_ptr().addr().wrapping_neg() % self.align;
        for (offset, bytes) in &self.parts {
            memory[padding + offset..][..bytes.len()].copy_from_slice(bytes);
        }
        Instance { start: memory.as_mut_ptr().expose_provenance() + padding, _memory: memory }
    }
}

/// Compiles `func` so that each of its `ThreadOffset` references wants a handle.
pub(super) fn compile(context: &mut Context, func: &Function) -> Result<Code> {
    let names = |wanted: bool| {
        func.globals.iter().filter_map(move |global| match global {
            GlobalData::Symbol { name, tls, .. } if *tls == wanted => Some(name),
            _ => None,
        })
    };
    let thread_locals: FxHashSet<_> = names(true).collect();
    if thread_locals.is_empty() {
        return context.compile(func);
    }
    let mut plain = names(false).chain(func.callees.iter().map(|callee| &callee.name));
    if let Some(name) = plain.find(|name| thread_locals.contains(name)) {
        return Err(func.blame(Error::mixed_use(Name(name))));
    }
    let mut code = context.compile(&with_calls(func.clone()))?;
    for relocation in code.relocations.iter_mut().filter(|r| thread_locals.contains(&r.symbol)) {
        if relocation.kind == RelocationKind::ThreadOffset {
            let message =
                format!("the JIT cannot reach the thread-local {}", Name(&relocation.symbol));
            return Err(
                func.blame(Error::unsupported(message).help("take its address with `tls_value`"))
            );
        }
        relocation.kind = RelocationKind::ThreadOffset;
    }
    Ok(code)
}

/// Turns each `tls_value` into a call of [`address`].
fn with_calls(mut func: Function) -> Function {
    let signature = func.add_signature(Signature::new(&[Type::I64; 2], &[Type::I64]));
    let routine: FuncRef =
        func.add_callee(Callee { name: ROUTINE.into(), signature, colocated: false });
    for block in func.block_ids() {
        for inst in func.take_insts(block) {
            let (node, position) = (*func.node(inst), func.positions[inst.index()]);
            if matches!(node.op, Opcode::TlsValue | Opcode::SymbolValue)
                && let GlobalData::Symbol { name, offset, tls: true, .. } =
                    func.globals[node.get::<Global>().index()].clone()
            {
                let handle = Global::new(func.globals.len());
                func.globals.push(GlobalData::Symbol {
                    name,
                    offset: 0,
                    colocated: false,
                    tls: false,
                });
                let make = |op| Node::new(op, Type::I64, []);
                let args =
                    [make(Opcode::SymbolValue).with(handle), make(Opcode::Iconst).with(offset)];
                let args = args.map(|arg| func.append(block, arg, position));
                func.nodes[inst.index()] =
                    make(Opcode::Call).with(routine).with(func.add_list(&args));
            }
            func.place(block, inst);
        }
    }
    func
}
