//! Places an object's functions, and decides how each reference reaches its symbol.
//!
//! Every output starts from here, which is why they agree.

use super::{Linkage, Object};
use crate::code::{Relocation, RelocationKind};
use crate::ir::Name;
use crate::target::link::{self, FILL, Header, Link};
use crate::{Code, Error, ErrorKind, Result, limits};
use rustc_hash::FxHashMap;

pub(super) struct Layout<'a> {
    pub link: &'static dyn Link,
    pub header: Header,
    pub text: Vec<u8>,
    pub align: u32,
    pub functions: Vec<Placed<'a>>,
    /// The symbols that are used but not defined, in order of first use.
    pub imports: Vec<Import<'a>>,
}

pub(super) struct Placed<'a> {
    pub code: &'a Code,
    pub linkage: Linkage,
    /// In `text`.
    pub start: usize,
    pub references: Vec<Reference<'a>>,
}

pub(super) struct Import<'a> {
    pub name: &'a str,
    pub thread_local: bool,
    /// It must come from the same linked image, since no table entry can stand for it.
    pub protected: bool,
}

pub(super) struct Reference<'a> {
    /// From the start of the function.
    pub offset: usize,
    pub kind: RelocationKind,
    pub name: &'a str,
    pub addend: i32,
    pub binding: Binding,
    /// Already filled in, so that a linker has nothing to do.
    pub resolved: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Binding {
    /// To a function's code, whatever a dynamic linker makes of its name.
    Direct(usize),
    /// To a function's name.
    Function(usize),
    Import(usize),
}

impl<'a> Layout<'a> {
    pub fn new(object: &'a Object) -> Result<Self> {
        let link = link::for_arch(object.target.arch());
        let mut targets: Vec<_> = object.functions.iter().map(|(code, _)| code.target).collect();
        targets.dedup();
        if targets.is_empty() {
            targets.push(object.target);
        }
        let header = link.header(&targets);
        let (text, functions, imports) = Default::default();
        let mut layout = Self { link, header, text, align: 4, functions, imports };
        for (code, linkage) in &object.functions {
            code.check_calls(|name| {
                Some(&object.functions[*object.by_name.get(name)?].0.signature)
            })?;
            layout.place(code, *linkage)?;
        }
        let mut imported = FxHashMap::default();
        for (index, (code, _)) in object.functions.iter().enumerate() {
            for relocation in &code.relocations {
                let binding = match object.by_name.get(&relocation.symbol) {
                    Some(&function) => layout.bind(relocation, function),
                    None => layout.import(relocation, &mut imported),
                };
                binding
                    .and_then(|binding| layout.refer(index, relocation, binding))
                    .map_err(|error| error.in_function(Name(&code.name)))?;
            }
        }
        Ok(layout)
    }

    /// A function's bytes, with what is resolved filled in.
    pub fn bytes(&self, function: &Placed) -> &[u8] {
        &self.text[function.start..][..function.code.bytes.len()]
    }

    /// The names of all functions and imports.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let defined = self.functions.iter().map(|function| function.code.name());
        defined.chain(self.imports.iter().map(|import| import.name))
    }

    fn place(&mut self, code: &'a Code, linkage: Linkage) -> Result<()> {
        let start = self.text.len().next_multiple_of(code.align as usize);
        limits::check("bytes of code in one object", start + code.bytes.len(), limits::CODE)?;
        self.text.resize(start, FILL);
        self.text.extend_from_slice(&code.bytes);
        self.align = self.align.max(code.align);
        self.functions.push(Placed { code, linkage, start, references: Vec::new() });
        Ok(())
    }

    fn bind(&self, relocation: &Relocation, function: usize) -> Result<Binding> {
        match (relocation.kind, self.functions[function].linkage) {
            (RelocationKind::ThreadOffset, _) => Err(mixed_use(&relocation.symbol)),
            // A shared library may not take an exported name's address by distance.
            (RelocationKind::Address, _) | (RelocationKind::Call, Linkage::Local) => {
                Ok(Binding::Direct(function))
            }
            _ => Ok(Binding::Function(function)),
        }
    }

    fn import(
        &mut self,
        relocation: &'a Relocation,
        imported: &mut FxHashMap<&'a str, usize>,
    ) -> Result<Binding> {
        let name = &*relocation.symbol;
        let thread_local = relocation.kind == RelocationKind::ThreadOffset;
        let index = *imported.entry(name).or_insert_with(|| {
            self.imports.push(Import { name, thread_local, protected: false });
            self.imports.len() - 1
        });
        if self.imports[index].thread_local != thread_local {
            return Err(mixed_use(name));
        }
        self.imports[index].protected |= relocation.addend != 0;
        Ok(Binding::Import(index))
    }

    fn refer(&mut self, from: usize, relocation: &'a Relocation, binding: Binding) -> Result<()> {
        let &Relocation { offset, mut kind, ref symbol, addend } = relocation;
        let (offset, mut resolved) = (offset as usize, false);
        let place = self.functions[from].start + offset;
        let insts = &mut self.text[place..];
        match (binding, kind) {
            (Binding::Direct(to), _)
                if kind == RelocationKind::Call || self.link.facts().relative_addresses =>
            {
                // If it is too far, the linker is left to add a veneer.
                let target = (self.functions[to].start as u64).wrapping_add_signed(addend.into());
                resolved = self.link.patch(kind, insts, place as u64, target);
            }
            // Another object may export it, and then only a table will do in a shared library.
            (Binding::Import(_), RelocationKind::Address) if addend == 0 => {
                kind = RelocationKind::TableEntry;
                if !self.link.patch(kind, insts, 0, 0) {
                    return Err(Error::internal("an address cannot become a table entry"));
                }
            }
            _ => {}
        }
        let reference = Reference { offset, kind, name: symbol, addend, binding, resolved };
        self.functions[from].references.push(reference);
        Ok(())
    }
}

impl Placed<'_> {
    /// The trap sites and stack maps, in words and in order of offset.
    pub fn remarks(&self) -> Vec<(usize, String)> {
        let maps = self.code.stack_maps.iter();
        let maps = maps.map(|map| (map.offset as usize, format!("stackmap {}", map.id)));
        let traps = self.code.traps.iter().map(|trap| {
            let position = trap.source_position.map(|at| format!(" @{at:04x}"));
            (trap.offset as usize, format!("trap {}{}", trap.code, position.unwrap_or_default()))
        });
        let mut remarks: Vec<_> = maps.chain(traps).collect();
        remarks.sort_by_key(|&(offset, _)| offset);
        remarks
    }
}

fn mixed_use(name: &str) -> Error {
    let message = format!("{} is used both as a thread-local and as a plain symbol", Name(name));
    Error::new(ErrorKind::Symbol, message).help("declare it `tls` everywhere or nowhere")
}
