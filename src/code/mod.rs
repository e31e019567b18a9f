//! What compiling a function gives.

mod call_site;
#[cfg(feature = "amdgpu")]
mod kernel;
mod stack_map;

pub use call_site::{CallSite, Landing};
#[cfg(feature = "amdgpu")]
pub(crate) use kernel::Kernel;
pub use stack_map::{FrameLayout, LiveOut, Location, RootLocation, SiteKind, StackMap};

use crate::ir::{Callee, Function, Inline, Name, Personality, Signature, Symbol, TrapCode};
use crate::{Error, ErrorKind, Result, Target};

/// One function's machine code, not yet linked.
#[derive(Clone, Debug)]
pub struct Code {
    pub(crate) name: Symbol,
    pub(crate) signature: Signature,
    pub(crate) target: Target,
    /// Whether callers in its module may hold copies of it.
    pub(crate) inline: Inline,
    pub(crate) bytes: Vec<u8>,
    /// Where the instructions end. Padding, constants and jump tables follow.
    pub(crate) text_len: u32,
    pub(crate) align: u32,
    pub(crate) frame_size: u32,
    /// Worked out only for a function with stack maps.
    pub(crate) frame: Option<Box<FrameLayout>>,
    /// Each in ascending order of offset.
    pub(crate) relocations: Vec<Relocation>,
    pub(crate) traps: Vec<TrapSite>,
    pub(crate) stack_maps: Vec<StackMap>,
    pub(crate) call_sites: Vec<CallSite>,
    pub(crate) personality: Option<std::sync::Arc<Personality>>,
    /// The line of IR that the code comes from, from each offset on. Only with `Options::explain`.
    pub(crate) lines: Vec<(u32, u32)>,
    /// How to find the caller's registers, from each offset on. At entry the CFA is the stack
    /// pointer, and the return address is in the link register.
    pub(crate) unwind: Vec<(u32, Unwind)>,
    /// The functions that it declares, and the signatures that it expects of them.
    pub(crate) callees: Vec<(Symbol, Signature)>,
    /// What a launch must provide, if it is a GPU's.
    #[cfg(feature = "amdgpu")]
    pub(crate) kernel: Option<Box<Kernel>>,
}

impl Code {
    /// What is known of a function's code before any is emitted.
    pub(crate) fn empty(func: &Function, target: Target) -> Self {
        let declared = |callee: &Callee| {
            (callee.name.clone(), func.signatures[callee.signature.index()].clone())
        };
        Self {
            name: func.name.clone(),
            signature: func.signature.clone(),
            target,
            inline: func.attributes.inline,
            bytes: Vec::new(),
            text_len: 0,
            align: 1,
            frame_size: 0,
            frame: None,
            relocations: Vec::new(),
            traps: Vec::new(),
            stack_maps: Vec::new(),
            call_sites: Vec::new(),
            personality: func.personality.clone(),
            lines: Vec::new(),
            unwind: Vec::new(),
            callees: func.callees.iter().map(declared).collect(),
            #[cfg(feature = "amdgpu")]
            kernel: None,
        }
    }

    /// The function's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The instructions and then their constants. References to symbols are not yet filled in.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The symbol of each reference that a linker must fill in, in address order.
    pub fn symbols(&self) -> impl Iterator<Item = &str> {
        self.relocations.iter().map(|relocation| &*relocation.symbol)
    }

    /// How far the prologue lowers the stack pointer, not counting any realignment.
    pub fn frame_size(&self) -> u32 {
        self.frame_size
    }

    /// The layout of the frame, if the function has stack maps.
    pub fn frame(&self) -> Option<&FrameLayout> {
        self.frame.as_deref()
    }

    /// The instructions that may trap, in address order.
    pub fn traps(&self) -> &[TrapSite] {
        &self.traps
    }

    /// The record of each reachable stack map, patchpoint and statepoint, in address order.
    pub fn stack_maps(&self) -> &[StackMap] {
        &self.stack_maps
    }

    /// Each reachable `try_call` that has handlers, in address order.
    pub fn call_sites(&self) -> &[CallSite] {
        &self.call_sites
    }

    /// Refuses a direct call that does not fit its callee, where `defined` knows the callee.
    pub(crate) fn check_calls<'a>(
        &self,
        defined: impl Fn(&str) -> Option<&'a Signature>,
    ) -> Result<()> {
        let is_apple = |signature: &Signature| self.target.follows_apple(signature);
        let fits = |declared: &Signature, actual: &Signature| {
            declared.can_call(actual) && is_apple(declared) == is_apple(actual)
        };
        let mut called = None;
        for (name, declared) in &self.callees {
            let Some(actual) = defined(name).filter(|actual| !fits(declared, actual)) else {
                continue;
            };
            // A declaration that only gives an address may say anything.
            let called: &rustc_hash::FxHashSet<_> = called.get_or_insert_with(|| {
                let calls = self.relocations.iter().filter(|r| r.kind == RelocationKind::Call);
                calls.map(|call| &call.symbol).collect()
            });
            if called.contains(name) {
                let name = Name(name);
                let message = format!("{name} is called as `{declared}` but defined as `{actual}`");
                return Err(Error::new(ErrorKind::Symbol, message)
                    .in_function(Name(&self.name))
                    .help("declare it with the signature of its definition"));
            }
        }
        Ok(())
    }
}

/// A change in how to unwind, as DWARF describes it and with its register numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unwind {
    /// Where the caller's stack pointer is. The offset may be negative.
    Cfa {
        register: u16,
        offset: i32,
    },
    /// The caller's value is at this offset from the CFA.
    Saved {
        register: u16,
        offset: i32,
    },
    Restored {
        register: u16,
    },
    Remember,
    Recall,
    /// The return address has been signed, or authenticated.
    ToggleSigned,
}

/// A reference to a symbol, from instructions whose address fields are zero.
#[derive(Clone, Debug)]
pub(crate) struct Relocation {
    /// Of the first instruction.
    pub offset: u32,
    pub kind: RelocationKind,
    pub symbol: Symbol,
    /// Zero unless the kind is `Address`.
    pub addend: i32,
}

/// On x86-64 each is one instruction. On AArch64 and RISC-V they are those named here, adjacent and
/// uncompressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RelocationKind {
    /// `bl` or `b`; `auipc` and `jalr`.
    Call,
    /// `adrp` and `add`; `auipc` and `addi`. Both use one register throughout.
    Address,
    /// Loads the address from a table: `adrp` and `ldr`; `auipc` and `ld`.
    TableEntry,
    /// As `TableEntry`, but loads the symbol's offset from the thread pointer.
    ThreadOffset,
}

/// An instruction that may trap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TrapSite {
    /// From the start of the function.
    pub offset: u32,
    /// What a fault here means.
    pub code: TrapCode,
    /// The front end's mark on the IR instruction, if it has one.
    pub source_position: Option<u32>,
}
