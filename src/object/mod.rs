//! Writes compiled functions as an ELF object, as assembly or as a disassembly.
//!
//! ```
//! use eyot::ir::{Builder, Signature, Type};
//! use eyot::object::{Linkage, Object};
//! use eyot::{Context, Options, Target};
//!
//! let mut b = Builder::new("next", Signature::new(&[Type::I64], &[Type::I64]));
//! let sum = b.iadd(b.param(0), 1);
//! b.ret(&[sum]);
//!
//! let target = Target::new("aarch64-linux-gnu")?;
//! let code = Context::new(target, Options::default()).compile(&b.finish()?)?;
//! let mut object = Object::new(target);
//! object.add(code, Linkage::Export)?;
//! assert!(object.assembly()?.contains("add x0, x0, #1"));
//! assert!(object.elf()?.starts_with(b"\x7fELF"));
//! # Ok::<(), eyot::Error>(())
//! ```

mod assembly;
#[cfg(feature = "disasm")]
mod disassembly;
mod elf;
mod layout;
mod stack_maps;

use crate::ir::{Name, Symbol};
use crate::{Code, Error, Result, Target};
use layout::Layout;
use rustc_hash::FxHashMap;

/// Who can refer to a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Linkage {
    /// Any code that it is linked with.
    Export,
    /// Only the functions of the same object.
    Local,
}

/// Functions that are written out together, in the order that they were added.
#[derive(Clone, Debug)]
pub struct Object {
    target: Target,
    functions: Vec<(Code, Linkage)>,
    /// Indexes `functions`.
    by_name: FxHashMap<Symbol, usize>,
}

impl Object {
    /// An empty object.
    pub fn new(target: Target) -> Self {
        Self { target, functions: Vec::new(), by_name: FxHashMap::default() }
    }

    /// Adds a function. It may use features that the object's own target lacks.
    ///
    /// Fails, leaving the object as it was, if the name is taken or the architecture differs.
    pub fn add(&mut self, code: Code, linkage: Linkage) -> Result<()> {
        let (name, theirs, ours) = (Name(&code.name), code.target.arch(), self.target.arch());
        if theirs != ours {
            let message = format!("{name} is code for {theirs}, but the object is for {ours}");
            return Err(Error::invalid(message).help("compile it for the object's target"));
        }
        if self.by_name.contains_key(&code.name) {
            return Err(Error::defined_twice(name));
        }
        self.by_name.insert(code.name.clone(), self.functions.len());
        self.functions.push((code, linkage));
        Ok(())
    }

    /// A position-independent ELF object file, for a static or dynamic program or a library.
    ///
    /// This and the other outputs fail if a call's signature does not fit its callee's.
    pub fn elf(&self) -> Result<Vec<u8>> {
        elf::write(&Layout::new(self)?)
    }

    /// Text that LLVM's assembler turns into the same code as [`elf`](Self::elf) holds.
    pub fn assembly(&self) -> Result<String> {
        assembly::write(&Layout::new(self)?)
    }

    /// The code as capstone decodes it, with offsets and bytes.
    #[cfg(feature = "disasm")]
    pub fn disassembly(&self) -> Result<String> {
        disassembly::write(&Layout::new(self)?)
    }
}
