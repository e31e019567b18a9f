//! Writes an ELF relocatable file.

use super::exceptions;
use super::layout::{self, Class, Layout, Place, Placed, PlacedData, Reach, Reference};
use super::sections::{Member, Section};
use super::stack_maps::{self, Field};
use crate::ir::{Linkage, Name, Visibility};
use crate::target::link::Second;
use crate::unwind::eh_frame;
use crate::{Error, Result};
use object::write::{self, Comdat, SectionId, Symbol, SymbolId, SymbolSection};
use object::{
    BinaryFormat, ComdatKind, Endianness, FileFlags, RelocationFlags, SectionFlags, SectionKind,
    SymbolFlags, SymbolKind, SymbolScope, elf,
};
use std::collections::BTreeMap;

pub(super) fn write(layout: &Layout) -> Result<Vec<u8>> {
    let groups = layout.sections.all.iter().filter_map(|section| section.comdat);
    let mut names = layout.symbols.iter().map(|symbol| symbol.name).chain(groups);
    if let Some(name) = names.find(|name| name.is_empty() || name.contains('\0')) {
        return Err(Error::unsupported(format!("ELF cannot hold the name {}", Name(name)))
            .help("use a name that is not empty and has no NUL"));
    }
    let architecture = layout.link.facts().architecture;
    let file = write::Object::new(BinaryFormat::Elf, architecture, Endianness::Little);
    let mut writer = Writer { layout, file, sections: Vec::new(), symbols: Vec::new() };
    layout.sections.all.iter().for_each(|section| writer.fill(section));
    layout.symbols.iter().for_each(|symbol| writer.name(symbol));
    layout.functions.iter().try_for_each(|function| writer.link_code(function))?;
    layout.data.iter().try_for_each(|data| writer.link_data(data))?;
    writer.groups();
    writer.unwind_table()?;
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
    /// In the layout's order.
    sections: Vec<SectionId>,
    symbols: Vec<SymbolId>,
}

impl Writer<'_> {
    fn fill(&mut self, section: &Section) {
        let kind =
            if section.is_blank() { SectionKind::UninitializedData } else { SectionKind::Other };
        let id = self.section(section.name, kind);
        let sh_flags = elf::SectionFlags(section.elf_flags().map(|(flag, _)| flag.0).sum());
        self.file.section_mut(id).flags = SectionFlags::Elf { sh_type: section.sh_type, sh_flags };
        self.sections.push(id);
        if section.is_blank() {
            self.file.append_section_bss(id, section.size, section.align.into());
            return;
        }
        let mut contents = vec![0; section.size as usize];
        let mut end = 0;
        for &member in &section.members {
            match member {
                Member::Function(index) => {
                    let Placed { start, bytes, .. } = &self.layout.functions[index];
                    contents[*start..][..bytes.len()].copy_from_slice(bytes);
                    contents[end..*start].fill(self.layout.link.facts().fill);
                    end = start + bytes.len();
                }
                Member::Data(index) => {
                    let PlacedData { start, data, .. } = self.layout.data[index];
                    contents[start..][..data.bytes.len()].copy_from_slice(&data.bytes);
                    end = start + data.size as usize;
                    for field in &data.references {
                        contents[start + field.offset as usize..][..field.bytes.into()].fill(0);
                    }
                }
            }
        }
        self.file.set_section_data(id, contents, section.align.into());
    }

    fn name(&mut self, symbol: &layout::Symbol) {
        let (section, value) = match symbol.place {
            Place::At { section, offset } => {
                (SymbolSection::Section(self.sections[section]), offset as u64)
            }
            Place::Common { align } => (SymbolSection::Common, align.into()),
            Place::Import => (SymbolSection::Undefined, 0),
        };
        let (scope, bind) = match symbol.linkage {
            Linkage::Local => (SymbolScope::Compilation, elf::STB_LOCAL),
            Linkage::Weak => (SymbolScope::Dynamic, elf::STB_WEAK),
            Linkage::Export | Linkage::Common => (SymbolScope::Dynamic, elf::STB_GLOBAL),
        };
        let st_type = match symbol.class {
            Class::Function => elf::STT_FUNC,
            Class::Data => elf::STT_OBJECT,
            Class::ThreadLocal => elf::STT_TLS,
            Class::Unknown => elf::STT_NOTYPE,
        };
        let visibility = match symbol.visibility {
            Visibility::Default => elf::STV_DEFAULT,
            Visibility::Hidden => elf::STV_HIDDEN,
            Visibility::Protected => elf::STV_PROTECTED,
        };
        let mut st_other = elf::SymbolOther::from(visibility);
        if symbol.variant {
            // AArch64's flag is the same bit.
            st_other |= elf::STO_RISCV_VARIANT_CC;
        }
        let flags = SymbolFlags::Elf { st_info: bind | st_type, st_other };
        let (size, plain) = (symbol.size, label(symbol.name, self.sections[0], 0));
        self.symbols.push(self.file.add_symbol(Symbol {
            value,
            size,
            scope,
            section,
            flags,
            ..plain
        }));
    }

    fn target(&mut self, Reach { symbol, direct }: Reach, addend: i64) -> (SymbolId, i64) {
        match self.layout.symbols[symbol].place {
            Place::At { section, offset } if direct => {
                (self.file.section_symbol(self.sections[section]), offset.wrapping_add(addend))
            }
            _ => (self.symbols[symbol], addend),
        }
    }

    /// Mapping symbols tell instructions from data, for disassemblers and erratum fixes.
    fn map(&mut self, name: &str, section: SectionId, offset: usize) {
        if self.layout.link.facts().has_mapping_symbols {
            self.file.add_symbol(label(name, section, offset));
        }
    }

    fn link_code(&mut self, function: &Placed) -> Result<()> {
        let (section, Placed { code, start, .. }) = (self.sections[function.section], function);
        self.map("$x", section, *start);
        if (code.text_len as usize) < code.bytes.len() {
            self.map("$d", section, start + code.text_len as usize);
        }
        let mut open = function.references.iter().filter(|reference| !reference.resolved);
        open.try_for_each(|reference| self.refer(function, reference))
    }

    fn refer(&mut self, function: &Placed, reference: &Reference) -> Result<()> {
        let (section, origin) =
            (self.sections[function.section], self.layout.link.facts().origin(reference.kind));
        // ELF counts from the field, and the processor from the origin.
        let field = origin.saturating_sub(4);
        let place = function.start + reference.offset + field;
        let target =
            self.target(reference.reach, i64::from(reference.addend) - (origin - field) as i64);
        let (first, second) =
            self.layout.link.elf_types(reference.kind, &function.bytes[reference.offset..]);
        self.relocate(section, place, first, target)?;
        match second {
            Second::None => Ok(()),
            Second::OfSymbol(r_type) => self.relocate(section, place + 4, r_type, target),
            Second::OfFirst(r_type) => {
                let first = self.file.add_symbol(label(".Lpair", section, place));
                self.relocate(section, place + 4, r_type, (first, 0))
            }
        }
    }

    fn link_data(&mut self, placed: &PlacedData) -> Result<()> {
        let (section, facts) = (self.sections[placed.section], self.layout.link.facts());
        if self.layout.sections.all[placed.section].flags.executable {
            self.map("$d", section, placed.start);
        }
        for (field, &reach) in placed.data.references.iter().zip(&placed.reaches) {
            let place = placed.start + field.offset as usize;
            let target = self.target(reach, field.addend);
            if !field.relative {
                self.relocate(section, place, facts.absolute, target)?;
                continue;
            }
            let distance = facts.distance(field.bytes);
            self.relocate(section, place, distance.to.0, target)?;
            if let Some((r_type, _)) = distance.from {
                // GNU ld would add an addend, where it should subtract it.
                let here = (self.file.add_symbol(label(".Lfield", section, place)), 0);
                self.relocate(section, place, r_type, here)?;
            }
        }
        Ok(())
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

    fn groups(&mut self) {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (section, &id) in self.layout.sections.all.iter().zip(&self.sections) {
            section.comdat.into_iter().for_each(|name| groups.entry(name).or_default().push(id));
        }
        for (name, sections) in groups {
            let symbol = match self.layout.by_name.get(name) {
                Some(&index) => self.symbols[index],
                None => self.file.add_symbol(label(name, sections[0], 0)),
            };
            self.file.add_comdat(Comdat { kind: ComdatKind::Any, symbol, sections });
        }
    }

    fn unwind_table(&mut self) -> Result<()> {
        let (facts, functions) = (self.layout.link.facts(), &self.layout.functions);
        if functions.is_empty() {
            return Ok(());
        }
        let table = eh_frame::Table::new(facts, functions.iter().map(|function| function.code));
        let section = self.section(eh_frame::SECTION, SectionKind::ReadOnlyData);
        self.file.set_section_data(section, table.bytes, 8);
        let named = |name: String| self.layout.by_name[&*name];
        let personalities = table.personalities.into_iter().filter_map(|(field, index)| {
            Some((named(exceptions::personality_of(functions[index].code)?), field))
        });
        let data = table.data.into_iter();
        let data =
            data.map(|(field, index)| (named(exceptions::table_of(functions[index].code)), field));
        let starts = table.starts.into_iter().enumerate();
        let mut fields: Vec<_> = starts.chain(personalities).chain(data).collect();
        // Linkers read the relocations of this section in step with its entries.
        fields.sort_unstable_by_key(|&(_, field)| field);
        for (symbol, field) in fields {
            let start = self.target(Reach { symbol, direct: true }, 0);
            self.relocate(section, field, facts.distance(4).to.0, start)?;
        }
        Ok(())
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
                    self.relocate(section, data.len(), absolute, (self.symbols[index], 0))?;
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
        // GNU ld heeds the flag that retains a section only in a file that claims its extensions.
        let retains = self.layout.sections.all.iter().any(|section| section.flags.retain);
        let os_abi = if retains { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE };
        self.file.flags = FileFlags::Elf { os_abi, abi_version: 0, e_flags: header.e_flags };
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
