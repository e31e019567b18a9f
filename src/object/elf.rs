//! Writes an ELF relocatable file.

use super::Linkage;
use super::layout::{Binding, Import, Layout, Placed, Reference};
use super::stack_maps::{self, Field};
use crate::ir::Name;
use crate::target::link::Second;
use crate::{Error, Result};
use object::write::{self, SectionId, StandardSection, Symbol, SymbolId, SymbolSection};
use object::{
    BinaryFormat, Endianness, FileFlags, RelocationFlags, SectionFlags, SectionKind, SymbolFlags,
    SymbolKind, SymbolScope, elf,
};

pub(super) fn write(layout: &Layout) -> Result<Vec<u8>> {
    if let Some(name) = layout.names().find(|name| name.is_empty() || name.contains('\0')) {
        return Err(Error::unsupported(format!("ELF cannot hold the name {}", Name(name)))
            .help("use a name that is not empty and has no NUL"));
    }
    let architecture = layout.link.facts().architecture;
    let mut file = write::Object::new(BinaryFormat::Elf, architecture, Endianness::Little);
    let text = file.section_id(StandardSection::Text);
    file.set_section_data(text, &layout.text[..], layout.align.into());

    let mut writer = Writer { layout, file, text, functions: Vec::new(), imports: Vec::new() };
    layout.functions.iter().for_each(|function| writer.define(function));
    layout.imports.iter().for_each(|import| writer.import(import));
    for function in &layout.functions {
        for reference in function.references.iter().filter(|reference| !reference.resolved) {
            writer.refer(function.start + reference.offset, reference)?;
        }
    }
    writer.stack_maps()?;
    writer.describe();
    writer.file.write().map_err(failed)
}

fn failed(error: write::Error) -> Error {
    Error::internal(format!("cannot write the ELF file: {error}"))
}

/// A local symbol with no type and no size.
fn label(name: &str, section: SectionId, offset: usize) -> Symbol {
    Symbol {
        name: name.into(),
        value: offset as u64,
        size: 0,
        kind: SymbolKind::Label,
        scope: SymbolScope::Compilation,
        weak: false,
        section: SymbolSection::Section(section),
        flags: SymbolFlags::None,
    }
}

struct Writer<'a> {
    layout: &'a Layout<'a>,
    file: write::Object<'a>,
    text: SectionId,
    /// The symbols of the layout's functions and imports.
    functions: Vec<SymbolId>,
    imports: Vec<SymbolId>,
}

impl Writer<'_> {
    fn define(&mut self, &Placed { code, linkage, start, .. }: &Placed) {
        let scope = match linkage {
            Linkage::Export => SymbolScope::Dynamic,
            Linkage::Local => SymbolScope::Compilation,
        };
        let (size, kind) = (code.bytes.len() as u64, SymbolKind::Text);
        let symbol = Symbol { size, kind, scope, ..label(&code.name, self.text, start) };
        self.functions.push(self.file.add_symbol(symbol));

        // Mapping symbols tell instructions from data, for disassemblers and erratum fixes.
        self.file.add_symbol(label("$x", self.text, start));
        if (code.text_len as usize) < code.bytes.len() {
            self.file.add_symbol(label("$d", self.text, start + code.text_len as usize));
        }
    }

    fn import(&mut self, import: &Import) {
        let st_type = if import.thread_local { elf::STT_TLS } else { elf::STT_NOTYPE };
        let visibility = if import.protected { elf::STV_PROTECTED } else { elf::STV_DEFAULT };
        self.imports.push(self.file.add_symbol(Symbol {
            kind: SymbolKind::Unknown,
            scope: SymbolScope::Unknown,
            section: SymbolSection::Undefined,
            flags: SymbolFlags::Elf {
                st_info: elf::STB_GLOBAL | st_type,
                st_other: visibility.into(),
            },
            ..label(import.name, self.text, 0)
        }));
    }

    fn refer(&mut self, place: usize, reference: &Reference) -> Result<()> {
        let (text, addend) = (self.text, i64::from(reference.addend));
        let target = match reference.binding {
            Binding::Direct(index) => {
                let start = self.layout.functions[index].start as i64;
                (self.file.section_symbol(text), start + addend)
            }
            Binding::Function(index) => (self.functions[index], addend),
            Binding::Import(index) => (self.imports[index], addend),
        };
        let (first, second) =
            self.layout.link.elf_types(reference.kind, &self.layout.text[place..]);
        self.relocate(text, place, first, target)?;
        match second {
            Second::None => Ok(()),
            Second::OfSymbol(r_type) => self.relocate(text, place + 4, r_type, target),
            Second::OfFirst(r_type) => {
                let first = self.file.add_symbol(label(&format!(".Lpair{place:x}"), text, place));
                self.relocate(text, place + 4, r_type, (first, 0))
            }
        }
    }

    fn relocate(
        &mut self,
        section: SectionId,
        offset: usize,
        r_type: elf::RelocationType,
        (symbol, addend): (SymbolId, i64),
    ) -> Result<()> {
        let (offset, flags) = (offset as u64, RelocationFlags::Elf { r_type });
        let relocation = write::Relocation { offset, symbol, addend, flags };
        self.file.add_relocation(section, relocation).map_err(failed)
    }

    fn stack_maps(&mut self) -> Result<()> {
        let rows = stack_maps::rows(self.layout);
        if rows.is_empty() {
            return Ok(());
        }
        // Writable, because the loader of a position-independent program fills in the addresses.
        let section = self.section(stack_maps::SECTION, SectionKind::Data);
        self.file.add_symbol(label(stack_maps::SYMBOL, section, 0));
        let mut data = Vec::new();
        for field in rows.iter().flat_map(|row| &row.fields) {
            match *field {
                Field::Int(value, size) => data.extend_from_slice(&value.to_le_bytes()[..size]),
                Field::Address(index) => {
                    let absolute = self.layout.link.facts().absolute;
                    self.relocate(section, data.len(), absolute, (self.functions[index], 0))?;
                    data.extend_from_slice(&[0; 8]);
                }
            }
        }
        self.file.set_section_data(section, data, 8);
        Ok(())
    }

    /// States what the code needs of a processor, and that it needs no executable stack.
    fn describe(&mut self) {
        let header = &self.layout.header;
        let (os_abi, e_flags) = (elf::ELFOSABI_NONE, header.e_flags);
        self.file.flags = FileFlags::Elf { os_abi, abi_version: 0, e_flags };
        self.section(".note.GNU-stack", SectionKind::Other);
        if let Some((property, value)) = header.property {
            self.file.add_elf_gnu_property_u32(property, value);
        }
        if let Some((name, sh_type, contents)) = &header.attributes {
            let section = self.section(name, SectionKind::Other);
            let flags = SectionFlags::Elf { sh_type: *sh_type, sh_flags: elf::SectionFlags(0) };
            self.file.section_mut(section).flags = flags;
            self.file.set_section_data(section, &contents[..], 1);
        }
    }

    fn section(&mut self, name: &str, kind: SectionKind) -> SectionId {
        self.file.add_section(Vec::new(), name.into(), kind)
    }
}
