//! Reads the text of LLVM IR, as clang, rustc and llvmlite write it. `docs/llvm.md` lists the
//! subset.
//!
//! ```
//! let text = "
//!     define i32 @double(i32 %x) {
//!       %sum = add i32 %x, %x
//!       ret i32 %sum
//!     }";
//! let module = eyot::llvm::read(text)?;
//! assert_eq!(module.functions().next().unwrap().name(), "double");
//! # Ok::<(), eyot::Error>(())
//! ```

mod attributes;
mod body;
mod constants;
mod cursor;
mod data;

mod literals;
mod metadata;
mod operators;
mod outline;
mod sme;
mod symbols;
mod types;
mod typing;

use crate::ir::{Binding, Import, Module, Visibility};
use crate::{Error, ErrorKind, Result, limits};
use cursor::Cursor;
use rustc_hash::FxHashMap;
use std::fmt::{Display, Write};
use symbols::{Kind, SymbolId};

/// Reads and verifies a module, and fails on the first error.
pub fn read(text: &str) -> Result<Module> {
    Reader::new().read(text)
}

/// Reads modules, with options.
#[derive(Clone, Debug, Default)]
pub struct Reader {
    skipped: Vec<String>,
}

impl Reader {
    /// A reader that does as [`read`] does.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads the function `name` as a declaration, whatever its body holds.
    #[must_use]
    pub fn skip_function(mut self, name: &str) -> Self {
        self.skipped.push(name.to_owned());
        self
    }

    /// Reads and verifies a module, and fails on the first error.
    pub fn read(&self, text: &str) -> Result<Module> {
        let mut parser = Parser::new(super::admit(text)?);
        parser.outline()?;
        self.skipped.iter().try_for_each(|name| parser.skip_function(name))?;
        parser.define_all()?;
        Ok(parser.module)
    }

    /// Reads a file's contents, whose strings and comments need not be UTF-8.
    pub fn read_bytes(&self, bytes: &[u8]) -> Result<Module> {
        let refuse =
            |what: &str, help| Err(Error::unsupported(format!("this is {what}")).help(help));
        match bytes {
            [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => {
                return refuse(
                    "LLVM bitcode, not text",
                    "run llvm-dis on it, and give eyot the .ll file",
                );
            }
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => return refuse("UTF-16", "save it as UTF-8"),
            _ => {}
        }
        if let Ok(text) = str::from_utf8(bytes) {
            return self.read(text);
        }
        // Escaped, a byte means the same in a string, and nothing in a comment.
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            chunk.invalid().iter().for_each(|byte| _ = write!(text, "\\{byte:02X}"));
        }
        self.read(&text)
    }
}

#[cold]
fn unsupported(what: impl Display) -> Error {
    Error::unsupported(format!("{what} is not supported"))
}

/// The text, and what is known of its module so far.
struct Parser<'a> {
    text: Cursor<'a>,
    types: types::Types<'a>,
    symbols: symbols::Symbols<'a>,
    groups: FxHashMap<u32, attributes::Attributes<'a>>,
    metadata: metadata::Metadata<'a>,
    module: Module,
    /// The first pass is over, so every name at the top level is known.
    outlined: bool,
    /// How many types and constants enclose the cursor.
    depth: usize,
    data_bytes: usize,
    /// Whether the text has a GPU kernel, once that has been asked.
    has_kernel: Option<bool>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            text: Cursor::new(text),
            types: types::Types::new(),
            symbols: Default::default(),
            groups: Default::default(),
            metadata: Default::default(),
            module: Module::new(),
            outlined: false,
            depth: 0,
            data_bytes: 0,
            has_kernel: None,
        }
    }

    /// Runs `read` one level deeper. All recursion over the text goes through here.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        limits::NESTING.check(self.depth + 1)?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn skip_function(&mut self, name: &str) -> Result<()> {
        let is_it = |&id: &SymbolId| {
            matches!(self.symbols[id].kind, Kind::Function(_)) && &*self.symbols[id].symbol == name
        };
        let Some(id) = self.symbols.ids().find(is_it) else {
            return Err(Error::new(
                ErrorKind::Symbol,
                format!("there is no function @{name} to skip"),
            ));
        };
        let global = &mut self.symbols[id];
        (global.definition, global.binding, global.dso_local) = (None, Binding::default(), false);
        Ok(())
    }

    /// The second pass. LLVM's own lists come first, since they change bindings; and functions
    /// last, so that each can check the addresses of its blocks that data holds.
    fn define_all(&mut self) -> Result<()> {
        let mut ids: Vec<_> = self.symbols.ids().collect();
        ids.sort_by_key(|&id| {
            let global = &self.symbols[id];
            (matches!(global.kind, Kind::Function(_)), !global.symbol.starts_with("llvm."))
        });
        let mut scratch = body::Scratch::default();
        for id in ids {
            let start = self.symbols[id].start;
            self.define(id, &mut scratch).map_err(|error| self.text.place(start, error))?;
        }
        Ok(())
    }

    fn define(&mut self, id: SymbolId, scratch: &mut body::Scratch<'a>) -> Result<()> {
        let global = &self.symbols[id];
        if self.types.narrow_space(global.pointer).is_some() {
            return self.check_local_variable(id);
        }
        let Some(definition) = global.definition else {
            let (weak, thread_local) = (global.extern_weak, global.thread_local);
            let (name, visibility) = (global.symbol.clone(), global.binding.visibility);
            if weak || thread_local || visibility != Visibility::Default {
                self.module.imports.push(Import { name, weak, visibility, thread_local });
            }
            return Ok(());
        };
        self.text.go_to(definition);
        match global.kind {
            Kind::Function(ref header) => {
                let (header, binding) = (header.clone(), global.binding.clone());
                let func = body::read(self, scratch, id, &header).map_err(|error| {
                    error.in_function(format_args!("@{}", self.symbols[id].name))
                })?;
                self.module.functions.push((func, binding));
                Ok(())
            }
            Kind::Variable { ty, .. } if global.symbol.starts_with("llvm.") => {
                self.reserved_list(id, ty)
            }
            _ if global.binding.section.as_deref() == Some("llvm.metadata") => Ok(()),
            Kind::Variable { ty, constant, align } => self.variable(id, ty, constant, align),
            Kind::Alias { ty } => self.alias(id, ty),
        }
    }
}
