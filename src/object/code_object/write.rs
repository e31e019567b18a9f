//! Writes the shared object. Whatever is loaded has its offset in the file as its address.

use super::describe::{self, DESCRIPTOR_BYTES};
use super::image::{self, CODE, CONSTANTS, Image, PAGE, VARIABLES, ZEROS};
use crate::gpu::metadata;
use crate::ir::{Linkage, Name, Visibility};
use crate::object::layout::{Class, Layout};
use crate::{Error, Result};
use object::elf::{self, ProgramFlags, ProgramType, SectionFlags, SectionType};
use object::write::elf::{FileHeader, ProgramHeader, Rel, SectionHeader, SinglePhaseWriter, Sym};
use object::{Endianness, write};
use std::ops::Range;

const HSA: elf::OsAbi = elf::OsAbi(64);
/// Version 5 of the format, which every runtime that knows gfx942 loads.
const ABI_VERSION: u8 = 3;
const RELATIVE64: elf::RelocationType = elf::RelocationType(13);
const SEGMENTS: u32 = 5;
/// Sections 1 to 4 are the parts of the image.
const PARTS: [&[u8]; 4] = [b".rodata", b".text", b".data", b".bss"];

/// A dynamic symbol: its name, and the layout's symbol that it is, or is the descriptor of.
struct Export {
    name: String,
    symbol: usize,
    is_descriptor: bool,
}

/// Where the tables that the loader reads are.
struct Tables {
    note: Range<u64>,
    strings: Range<u64>,
    symbols: u64,
    hash: u64,
    relocations: Range<u64>,
}

pub(in crate::object) fn write(layout: &Layout) -> Result<Vec<u8>> {
    super::check(layout)?;
    let exports = exports(layout)?;
    let (mut bytes, mut headers) = (Vec::new(), Vec::new());
    let mut out = SinglePhaseWriter::new_single_phase(Endianness::Little, true, &mut bytes);
    let (os_abi, e_type, e_machine, e_flags) =
        (HSA, elf::ET_DYN, elf::EM_AMDGPU, layout.header.e_flags);
    let header =
        FileHeader { os_abi, abi_version: ABI_VERSION, e_type, e_machine, e_entry: 0, e_flags };
    out.write_file_header(&header).map_err(failed)?;
    out.write_program_headers_placeholder(SEGMENTS);

    let (tables, image) = write_tables(&mut out, layout, &exports)?;
    for part in &image.parts[..ZEROS] {
        out.pad_until(part.address);
        out.write(&part.bytes);
    }
    let dynamic = write_dynamic(&mut out, &tables).map_err(failed)?;
    write_symbols(&mut out, layout, &image, &exports).map_err(failed)?;
    write_sections(&mut out, &image, &tables, dynamic.start).map_err(failed)?;

    let ([constants, code, variables, zeros], read) = (&image.parts, elf::PF_R);
    let align = |part: usize| image.parts[part].align.max(PAGE);
    let (stored, data_align) = (variables.address..dynamic.end, align(VARIABLES).max(zeros.align));
    let data = segment(elf::PT_LOAD, read | elf::PF_W, stored, data_align);
    let segments = [
        segment(elf::PT_LOAD, read, 0..constants.end(), align(CONSTANTS)),
        segment(elf::PT_LOAD, read | elf::PF_X, code.address..code.end(), align(CODE)),
        ProgramHeader { p_memsz: zeros.end() - variables.address, ..data },
        segment(elf::PT_DYNAMIC, read | elf::PF_W, dynamic, 8),
        segment(elf::PT_NOTE, read, tables.note, 4),
    ];
    out.write_headers_to(&mut headers, &segments).map_err(failed)?;
    bytes[..headers.len()].copy_from_slice(&headers);
    Ok(bytes)
}

fn failed(error: write::Error) -> Error {
    Error::internal(format!("cannot write the code object: {error}"))
}

fn exports(layout: &Layout) -> Result<Vec<Export>> {
    let mut exports = Vec::new();
    for (symbol, it) in layout.symbols.iter().enumerate() {
        let is_kernel = symbol < layout.functions.len();
        if !is_kernel && (it.linkage == Linkage::Local || it.visibility == Visibility::Hidden) {
            continue;
        }
        if it.name.is_empty() || it.name.contains('\0') {
            return Err(Error::unsupported(format!("ELF cannot hold the name {}", Name(it.name))));
        }
        exports.push(Export { name: it.name.to_owned(), symbol, is_descriptor: false });
        if is_kernel {
            exports.push(Export {
                name: super::descriptor_name(it.name),
                symbol,
                is_descriptor: true,
            });
        }
    }
    Ok(exports)
}

/// The image starts after these tables, so it is laid out once their sizes are known.
fn write_tables<'a>(
    out: &mut SinglePhaseWriter<'a>,
    layout: &Layout,
    exports: &'a [Export],
) -> Result<(Tables, Image)> {
    let note = write_note(out, layout);
    let names: Vec<_> =
        exports.iter().map(|it| out.add_dynamic_string(it.name.as_bytes())).collect();
    // There must be a table of strings, even with no symbol.
    out.add_dynamic_string(metadata::OWNER);
    let (strings, len) = out.write_dynstr().map_err(failed)?;
    let count = exports.len() as u32 + 1;
    let name_hash =
        |index: u32| Some(elf::hash(exports[index.checked_sub(1)? as usize].name.as_bytes()));
    let hash = out.write_hash(count, count, name_hash);

    let symbols = out.write_null_dynamic_symbol();
    let fields = layout.data.iter().flat_map(|placed| &placed.data.references);
    let entries = exports.len() + fields.filter(|field| !field.relative).count();
    let image = Image::new(layout, out.offset() + 24 * entries as u64)?;
    for (export, name) in exports.iter().zip(names) {
        out.write_dynamic_symbol(&symbol(
            layout,
            &image,
            export,
            out.dynamic_string_offset(Some(name)),
        ));
    }
    let start = out.write_align_relocation();
    for &(r_offset, target) in &image.pointers {
        out.write_relocation(
            true,
            &Rel { r_offset, r_sym: 0, r_type: RELATIVE64, r_addend: target as i64 },
        );
    }
    let (strings, relocations) = (strings..strings + u64::from(len), start..out.offset());
    Ok((Tables { note, strings, symbols, hash, relocations }, image))
}

fn write_note(out: &mut SinglePhaseWriter, layout: &Layout) -> Range<u64> {
    let (start, mut contents) = (out.write_align(4), Vec::new());
    describe::metadata(layout).pack(&mut contents);
    for word in [metadata::OWNER.len() as u32 + 1, contents.len() as u32, metadata::NOTE] {
        out.write(&word.to_le_bytes());
    }
    // Padding ends the owner's name.
    for field in [metadata::OWNER, &contents] {
        out.write(field);
        out.write_align(4);
    }
    start..out.offset()
}

fn symbol(layout: &Layout, image: &Image, export: &Export, st_name: u32) -> Sym {
    let it = &layout.symbols[export.symbol];
    let ((part, offset), st_size, kind) = match (export.is_descriptor, it.class) {
        (true, _) => {
            let place = (CONSTANTS, image::descriptor_offset(export.symbol));
            (place, DESCRIPTOR_BYTES as u64, elf::STT_OBJECT)
        }
        (_, Class::Function) => (image.symbols[export.symbol], it.size, elf::STT_FUNC),
        _ => (image.symbols[export.symbol], it.size, elf::STT_OBJECT),
    };
    Sym {
        section: Some(part as u32 + 1),
        st_name,
        st_info: elf::SymbolInfo::new(elf::STB_GLOBAL, kind),
        st_other: elf::SymbolOther::default().with_visibility(elf::STV_PROTECTED),
        st_shndx: Default::default(),
        st_value: image.parts[part].address.wrapping_add(offset),
        st_size,
    }
}

fn write_dynamic(out: &mut SinglePhaseWriter, tables: &Tables) -> write::Result<Range<u64>> {
    let (start, Tables { strings, relocations, .. }) = (out.write_align_dynamic(), tables);
    let entries = [
        (elf::DT_RELA, relocations.start),
        (elf::DT_RELASZ, relocations.end - relocations.start),
        (elf::DT_RELAENT, 24),
        (elf::DT_SYMTAB, tables.symbols),
        (elf::DT_SYMENT, 24),
        (elf::DT_STRTAB, strings.start),
        (elf::DT_STRSZ, strings.end - strings.start),
        (elf::DT_HASH, tables.hash),
        (elf::DT_NULL, 0),
    ];
    let entries = &entries[if relocations.is_empty() { 3 } else { 0 }..];
    entries.iter().try_for_each(|&(tag, value)| out.write_dynamic(tag, value))?;
    Ok(start..out.offset())
}

/// The same symbols again, in the plain table: that is the one that AMD's loader reads.
fn write_symbols<'a>(
    out: &mut SinglePhaseWriter<'a>,
    layout: &Layout,
    image: &Image,
    exports: &'a [Export],
) -> write::Result<()> {
    let names: Vec<_> = exports.iter().map(|it| out.add_string(it.name.as_bytes())).collect();
    // There must be a table of strings, even with no symbol.
    out.add_string(metadata::OWNER);
    out.write_strtab()?;
    out.write_null_symbol();
    for (export, name) in exports.iter().zip(names) {
        let name = out.string_offset(Some(name));
        out.write_symbol(&symbol(layout, image, export, name));
    }
    Ok(())
}

fn write_sections(
    out: &mut SinglePhaseWriter,
    image: &Image,
    tables: &Tables,
    dynamic: u64,
) -> write::Result<()> {
    let parts = PARTS.map(|name| out.add_section_name(name));
    let [note, relocations] = [&b".note"[..], b".rela.dyn"].map(|name| out.add_section_name(name));
    out.write_shstrtab()?;
    out.write_null_section_header();
    let flags = [elf::SHF_ALLOC, elf::SHF_EXECINSTR, elf::SHF_WRITE, elf::SHF_WRITE];
    for (index, part) in image.parts.iter().enumerate() {
        let (name, range) = (out.section_name_offset(Some(parts[index])), part.address..part.end());
        let mut header = section(name, elf::SHT_PROGBITS, flags[index], range, part.align);
        if index == ZEROS {
            (header.sh_type, header.sh_offset) = (elf::SHT_NOBITS, dynamic);
        }
        out.write_section_header(&header);
    }
    let name = out.section_name_offset(Some(note));
    out.write_section_header(&section(name, elf::SHT_NOTE, elf::SHF_ALLOC, tables.note.clone(), 4));
    out.write_dynstr_section_header(tables.strings.start);
    out.write_dynsym_section_header(tables.symbols, 1);
    out.write_hash_section_header(tables.hash);
    if !tables.relocations.is_empty() {
        let (name, range) =
            (out.section_name_offset(Some(relocations)), tables.relocations.clone());
        let header = section(name, elf::SHT_RELA, elf::SHF_ALLOC, range, 8);
        // The symbols follow the parts, the note and the strings.
        let sh_link = PARTS.len() as u32 + 3;
        out.write_section_header(&SectionHeader { sh_link, sh_entsize: 24, ..header });
    }
    out.write_dynamic_section_header(dynamic);
    out.write_strtab_section_header();
    out.write_symtab_section_header(1);
    out.write_shstrtab_section_header();
    Ok(())
}

fn section(
    name: u32,
    kind: SectionType,
    flag: SectionFlags,
    at: Range<u64>,
    align: u64,
) -> SectionHeader {
    SectionHeader {
        sh_name: name,
        sh_type: kind,
        sh_flags: elf::SHF_ALLOC | flag,
        sh_addr: at.start,
        sh_offset: at.start,
        sh_size: at.end - at.start,
        sh_link: 0,
        sh_info: 0,
        sh_addralign: align.max(1),
        sh_entsize: 0,
    }
}

fn segment(
    p_type: ProgramType,
    p_flags: ProgramFlags,
    at: Range<u64>,
    p_align: u64,
) -> ProgramHeader {
    let (start, size) = (at.start, at.end - at.start);
    let (p_offset, p_vaddr, p_paddr, p_filesz, p_memsz) = (start, start, start, size, size);
    ProgramHeader { p_type, p_flags, p_offset, p_vaddr, p_paddr, p_filesz, p_memsz, p_align }
}
