//! Chooses a section for each definition, and a place in it.

use crate::ir::{Binding, Data};
use crate::{Error, Result, limits};
use object::elf::{self, SectionFlags, SectionType};
use rustc_hash::FxHashMap;

/// What a linker does with a section.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Flags {
    pub writable: bool,
    pub executable: bool,
    pub thread_local: bool,
    pub retain: bool,
}

const READ: Flags =
    Flags { writable: false, executable: false, thread_local: false, retain: false };
const CODE: Flags = Flags { executable: true, ..READ };
const WRITE: Flags = Flags { writable: true, ..READ };
const THREAD: Flags = Flags { thread_local: true, ..WRITE };

/// What linkers and assemblers assume of these names, alone or before a dot.
const KNOWN: &[(&str, SectionType, &str, Flags)] = &[
    (".text", elf::SHT_PROGBITS, "progbits", CODE),
    (".init", elf::SHT_PROGBITS, "progbits", CODE),
    (".fini", elf::SHT_PROGBITS, "progbits", CODE),
    (".data", elf::SHT_PROGBITS, "progbits", WRITE),
    (".bss", elf::SHT_NOBITS, "nobits", WRITE),
    (".sbss", elf::SHT_NOBITS, "nobits", WRITE),
    (".tdata", elf::SHT_PROGBITS, "progbits", THREAD),
    (".tbss", elf::SHT_NOBITS, "nobits", THREAD),
    (".init_array", elf::SHT_INIT_ARRAY, "init_array", WRITE),
    (".fini_array", elf::SHT_FINI_ARRAY, "fini_array", WRITE),
    (".preinit_array", elf::SHT_PREINIT_ARRAY, "preinit_array", WRITE),
    (".note", elf::SHT_NOTE, "note", READ),
];

/// Read-only zeros of this size are kept out of the file. Only lld then protects them.
const HUGE: u64 = 1 << 16;

#[derive(Clone, Copy)]
pub(super) enum Member {
    /// Each indexes the layout's list of its kind.
    Function(usize),
    Data(usize),
}

pub(super) struct Section<'a> {
    pub name: &'a str,
    pub sh_type: SectionType,
    /// The type, in assembly.
    pub type_name: &'static str,
    pub flags: Flags,
    pub comdat: Option<&'a str>,
    pub align: u32,
    pub size: u64,
    pub members: Vec<Member>,
}

impl Section<'_> {
    /// Whether it is all zeros, of which the file holds only the number.
    pub fn is_blank(&self) -> bool {
        self.sh_type == elf::SHT_NOBITS
    }

    /// Each flag that it has, and its letter in assembly.
    pub fn elf_flags(&self) -> impl Iterator<Item = (SectionFlags, char)> {
        let all = [
            (true, elf::SHF_ALLOC, 'a'),
            (self.flags.writable, elf::SHF_WRITE, 'w'),
            (self.flags.executable, elf::SHF_EXECINSTR, 'x'),
            (self.flags.thread_local, elf::SHF_TLS, 'T'),
            (self.flags.retain, elf::SHF_GNU_RETAIN, 'R'),
            (self.comdat.is_some(), elf::SHF_GROUP, 'G'),
        ];
        all.into_iter().filter(|row| row.0).map(|(_, flag, letter)| (flag, letter))
    }
}

/// The first is the plain `.text`.
pub(super) struct Sections<'a> {
    pub all: Vec<Section<'a>>,
    by_key: FxHashMap<(&'a str, Flags, Option<&'a str>), usize>,
    /// The bytes that the file must hold.
    stored: u64,
}

impl<'a> Sections<'a> {
    pub fn new() -> Self {
        let mut sections = Self { all: Vec::new(), by_key: FxHashMap::default(), stored: 0 };
        sections.find(".text", CODE, None);
        sections.all[0].align = 4;
        sections
    }

    pub fn for_code(&mut self, binding: &'a Binding) -> Result<usize> {
        self.choose(binding, ".text", CODE, false)
    }

    pub fn for_data(&mut self, data: &Data, binding: &'a Binding) -> Result<usize> {
        let is_zero = data.is_zero();
        // The loader writes addresses even into constants.
        let relocated = data.references.iter().any(|reference| !reference.relative);
        let (name, flags) = match (data.thread_local, data.writable, is_zero) {
            (true, _, true) => (".tbss", THREAD),
            (true, _, false) => (".tdata", THREAD),
            (_, true, true) => (".bss", WRITE),
            (_, true, false) => (".data", WRITE),
            _ if relocated => (".data.rel.ro", WRITE),
            (_, _, true) if data.size >= HUGE => (".bss.rel.ro", READ),
            _ => (".rodata", READ),
        };
        self.choose(binding, name, flags, is_zero)
    }

    fn choose(
        &mut self,
        binding: &'a Binding,
        usual: &'a str,
        needed: Flags,
        is_zero: bool,
    ) -> Result<usize> {
        let name = binding.section.as_deref().unwrap_or(usual);
        let flags = Flags { retain: binding.retain, ..needed };
        let index = self.find(name, flags, binding.comdat.as_deref());
        let section = &self.all[index];
        let fault = match () {
            _ if name.is_empty() || name.contains('\0') => "is no name for ELF",
            _ if section.is_blank() && !is_zero => "holds only zeros",
            _ if section.flags.thread_local && !needed.thread_local => "holds only thread-locals",
            _ => return Ok(index),
        };
        Err(Error::invalid(format!("the section {name:?} {fault}")).help("name another section"))
    }

    fn find(&mut self, name: &'a str, mut flags: Flags, comdat: Option<&'a str>) -> usize {
        let is_stem =
            |stem| name.strip_prefix(stem).is_some_and(|r| r.is_empty() || r.starts_with('.'));
        let known = KNOWN.iter().find(|row| is_stem(row.0));
        let &(_, sh_type, type_name, implied) =
            known.unwrap_or(&("", elf::SHT_PROGBITS, "progbits", READ));
        flags.writable |= implied.writable;
        flags.executable |= implied.executable;
        flags.thread_local |= implied.thread_local;
        *self.by_key.entry((name, flags, comdat)).or_insert_with(|| {
            let (align, size, members) = (1, 0, Vec::new());
            self.all.push(Section {
                name,
                sh_type,
                type_name,
                flags,
                comdat,
                align,
                size,
                members,
            });
            self.all.len() - 1
        })
    }

    /// Makes room at the end of a section, and gives its offset.
    pub fn append(&mut self, index: usize, member: Member, size: u64, align: u32) -> Result<u64> {
        let section = &mut self.all[index];
        let start = section.size.next_multiple_of(align.into());
        if !section.is_blank() {
            // The file is padded to a section's alignment too.
            self.stored +=
                start + size - section.size + u64::from(align.saturating_sub(section.align));
        }
        (section.size, section.align) = (start + size, section.align.max(align));
        section.members.push(member);
        if section.flags.executable {
            limits::CODE.check(section.size)?;
        }
        limits::DATA.check(section.size)?;
        limits::STORED.check(self.stored)?;
        Ok(start)
    }
}
