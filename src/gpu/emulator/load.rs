//! Reads a code object as a loader does: by its segments, its dynamic symbols and its note.

use crate::gpu::metadata::{self, Tree};
use crate::{Error, Result, limits};
use object::read::elf::{ElfFile64, FileHeader, ProgramHeader};
use object::{LittleEndian as LE, Object, ObjectSymbol, ObjectSymbolTable};
use object::{RelocationFlags, RelocationTarget, elf};
use rustc_hash::FxHashMap;
use std::ops::Range;

type File<'a> = ElfFile64<'a, LE>;

/// Where the code object's address 0 is loaded: just below a multiple of 4 GiB.
const BASE: u64 = 0x7e_ffff_f000;
const GFX942: u32 = 0x4c;

pub(super) struct Segment {
    pub address: u64,
    pub bytes: Vec<u8>,
    pub is_writable: bool,
    is_code: bool,
}

/// What a kernel's descriptor and its entry in the note say.
pub(super) struct Kernel {
    pub name: String,
    pub entry: u64,
    /// Its instructions, as far as its symbol's size.
    pub code: Vec<u8>,
    pub lds: u32,
    pub scratch: u32,
    pub kernarg_bytes: u32,
    pub sgprs: u16,
    pub vgprs: u16,
    pub agprs: u16,
    /// Bit n is set if the user SGPRs of kind n are wanted.
    pub properties: u32,
    pub user_sgprs: usize,
    pub group_ids: [bool; 3],
    /// How many of a work-item's ids are packed into v0.
    pub item_ids: usize,
    pub most_items: u32,
    pub exact_size: Option<[u32; 3]>,
    pub params: Vec<Param>,
}

pub(super) struct Param {
    pub kind: String,
    pub bytes: Range<usize>,
}

fn malformed(why: impl std::fmt::Display) -> Error {
    Error::invalid(format!("this is no loadable code object: {why}"))
}

pub(super) fn read(bytes: &[u8]) -> Result<(Vec<Segment>, Vec<Kernel>)> {
    let file = File::parse(bytes).map_err(malformed)?;
    let header = file.elf_header();
    if header.e_machine(LE) != elf::EM_AMDGPU {
        return Err(malformed("it is not for an AMD GPU"));
    }
    if header.e_type(LE) != elf::ET_DYN {
        return Err(malformed("it is not linked").help("link it with `ld.lld -shared`"));
    }
    let processor = header.e_flags(LE).0 & 0xff;
    if processor != GFX942 {
        let message = format!("the code object is for processor {processor:#x}, not gfx942");
        return Err(Error::unsupported(message));
    }
    let mut segments = segments(&file)?;
    relocate(&file, &mut segments).ok_or_else(|| malformed("a relocation cannot be applied"))?;
    let symbols = file.dynamic_symbols().filter(|symbol| symbol.is_definition());
    let symbols = symbols.filter_map(|s| Some((s.name().ok()?, (loaded(s.address()), s.size()))));
    let (symbols, note) = (symbols.collect(), note(&file)?);
    let kernels = note.list("amdhsa.kernels").iter().map(|k| kernel(k, &symbols, &segments));
    let kernels = kernels.collect::<Result<_>>()?;
    Ok((segments, kernels))
}

fn loaded(address: u64) -> u64 {
    BASE.wrapping_add(address)
}

fn segments(file: &File) -> Result<Vec<Segment>> {
    let mut total = 0u64;
    let headers = file.elf_program_headers().iter().filter(|h| h.p_type(LE) == elf::PT_LOAD);
    let segments = headers.map(|header| {
        total = total.saturating_add(header.p_memsz(LE).max(header.p_filesz(LE)));
        limits::STORED.check(total)?;
        let stored = header.data(LE, file.data()).map_err(|()| malformed("it is cut short"))?;
        let mut bytes = stored.to_vec();
        bytes.resize(header.p_memsz(LE) as usize, 0);
        let has = |flag| header.p_flags(LE).contains(flag);
        let address = loaded(header.p_vaddr(LE));
        Ok(Segment { address, bytes, is_writable: has(elf::PF_W), is_code: has(elf::PF_X) })
    });
    segments.collect()
}

/// The index of the segment that holds `len` bytes at `address`, and their place in it.
fn find(segments: &[Segment], address: u64, len: u64) -> Option<(usize, Range<usize>)> {
    segments.iter().enumerate().find_map(|(index, segment)| {
        let start = address.checked_sub(segment.address)?;
        let end = start.checked_add(len).filter(|&end| end <= segment.bytes.len() as u64)?;
        Some((index, start as usize..end as usize))
    })
}

fn relocate(file: &File, segments: &mut [Segment]) -> Option<()> {
    const ABS64: u32 = 3;
    const RELATIVE64: u32 = 13;
    for (at, relocation) in file.dynamic_relocations().into_iter().flatten() {
        let RelocationFlags::Elf { r_type } = relocation.flags() else { return None };
        let target = match (r_type.0, relocation.target()) {
            (RELATIVE64, _) => 0,
            (ABS64, RelocationTarget::Symbol(index)) => {
                let symbol = file.dynamic_symbol_table()?.symbol_by_index(index).ok()?;
                symbol.is_definition().then(|| symbol.address())?
            }
            _ => return None,
        };
        let (segment, range) = find(segments, loaded(at), 8)?;
        let value = loaded(target).wrapping_add_signed(relocation.addend());
        segments[segment].bytes[range].copy_from_slice(&value.to_le_bytes());
    }
    Some(())
}

fn note(file: &File) -> Result<Tree> {
    for header in file.elf_program_headers() {
        for note in header.notes(LE, file.data()).map_err(malformed)?.into_iter().flatten() {
            let note = note.map_err(malformed)?;
            if (note.name(), note.n_type(LE).0) == (metadata::OWNER, metadata::NOTE) {
                return Tree::unpack(note.desc()).ok_or_else(|| malformed("its note is damaged"));
            }
        }
    }
    Err(malformed("it has no metadata note"))
}

fn kernel(note: &Tree, symbols: &FxHashMap<&str, (u64, u64)>, all: &[Segment]) -> Result<Kernel> {
    let lacks = |key: &str| malformed(format!("a kernel's metadata lacks `{key}`"));
    let number = |key| note.number(key).ok_or_else(|| lacks(key));
    let name = note.text(".name").ok_or_else(|| lacks(".name"))?;
    let wrong = |why: &str| malformed(format!("the kernel `{name}` {why}"));

    let symbol = note.text(".symbol").and_then(|symbol| symbols.get(symbol));
    let place = symbol.filter(|s| s.0 % 64 == 0).and_then(|s| Some((s.0, find(all, s.0, 64)?)));
    let (address, (segment, range)) = place.ok_or_else(|| wrong("has no aligned descriptor"))?;
    let words = all[segment].bytes[range].as_chunks::<4>().0;
    let word = |offset: usize| u32::from_le_bytes(words[offset / 4]);
    let (rsrc3, rsrc1, rsrc2, properties) = (word(44), word(48), word(52), word(56));

    let entry = address.wrapping_add(u64::from(word(20)) << 32 | u64::from(word(16)));
    let symbol = symbols.get(name).filter(|s| s.0 == entry && entry % 256 == 0);
    let code = symbol.and_then(|s| find(all, entry, s.1)).filter(|found| all[found.0].is_code);
    let (segment, code) = code.ok_or_else(|| wrong("has no aligned code at its entry"))?;

    let sizes =
        [".group_segment_fixed_size", ".private_segment_fixed_size", ".kernarg_segment_size"];
    for (index, key) in sizes.into_iter().enumerate() {
        if number(key)? != word(4 * index) {
            return Err(wrong(&format!("has a descriptor that disagrees with its `{key}`")));
        }
    }
    // Rounding to nearest, denormals kept, and IEEE mode; no arguments preloaded into SGPRs.
    if rsrc1 & 0x008f_f000 != 0x008f_0000 || properties >> 16 != 0 {
        return Err(Error::unsupported(format!("`{name}` asks for a mode that is not emulated")));
    }
    limits::KERNEL_ARGUMENTS.check(word(8))?;
    let params = note.list(".args").iter().map(|arg| param(arg, word(8))).collect::<Option<_>>();
    let registers = ((rsrc1 & 63) as u16 + 1) * 8;
    let vgprs = registers.min(((rsrc3 & 63) as u16 + 1) * 4);
    Ok(Kernel {
        name: name.to_owned(),
        entry,
        code: all[segment].bytes[code].to_vec(),
        lds: word(0),
        scratch: if rsrc2 & 1 == 1 { word(4) } else { 0 },
        kernarg_bytes: word(8),
        // VCC and two other pairs come out of the same allowance.
        sgprs: ((rsrc1 >> 6 & 15) as u16 + 1) * 8 - 6,
        vgprs,
        agprs: registers - vgprs,
        properties,
        user_sgprs: (rsrc2 >> 1 & 31) as usize,
        group_ids: [7, 8, 9].map(|bit| rsrc2 >> bit & 1 == 1),
        item_ids: (rsrc2 >> 11 & 3).min(2) as usize + 1,
        most_items: number(".max_flat_workgroup_size")?,
        exact_size: match *note.list(".reqd_workgroup_size") {
            [Tree::Number(x), Tree::Number(y), Tree::Number(z)] => {
                Some([x, y, z].map(|n| n as u32))
            }
            _ => None,
        },
        params: params.ok_or_else(|| wrong("has an argument outside its segment"))?,
    })
}

fn param(note: &Tree, limit: u32) -> Option<Param> {
    let start = note.number(".offset")?;
    let end = start.checked_add(note.number(".size")?).filter(|&end| end <= limit)?;
    Some(Param { kind: note.text(".value_kind")?.to_owned(), bytes: start as usize..end as usize })
}
