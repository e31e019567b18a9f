//! Places an object's definitions, and decides how each reference reaches its symbol.
//!
//! Every output starts from here, which is why they agree.

use super::Object;
use super::sections::{Member, Sections};
use crate::code::{Relocation, RelocationKind};
use crate::ir::{Alias, Binding, Data, Import, Interface, Linkage, Name, Visibility};
use crate::target::backend;
use crate::target::link::{Header, Link};
use crate::{Arch, Code, Error, Result};
use rustc_hash::FxHashMap;

pub(super) struct Layout<'a> {
    pub arch: Arch,
    pub link: &'static dyn Link,
    pub header: Header,
    pub sections: Sections<'a>,
    pub functions: Vec<Placed<'a>>,
    pub data: Vec<PlacedData<'a>>,
    /// The functions, at their own indices; then data and aliases; then imports, as first used.
    pub symbols: Vec<Symbol<'a>>,
    pub by_name: FxHashMap<&'a str, usize>,
    declared: FxHashMap<&'a str, &'a Import>,
}

pub(super) struct Placed<'a> {
    pub code: &'a Code,
    /// The code's bytes, with what is resolved filled in.
    pub bytes: Vec<u8>,
    pub section: usize,
    pub start: usize,
    pub references: Vec<Reference>,
}

pub(super) struct PlacedData<'a> {
    pub data: &'a Data,
    /// An entry in a table of constructors has none.
    pub symbol: Option<usize>,
    pub section: usize,
    pub start: usize,
    /// One for each of the data's references.
    pub reaches: Vec<Reach>,
}

pub(super) struct Symbol<'a> {
    pub name: &'a str,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub class: Class,
    pub size: u64,
    pub place: Place,
    /// For an alias: the symbol that it is part of, and the offset from there.
    pub root: Option<(usize, i64)>,
    /// It has vectors in its signature, so a loader must not bind it lazily.
    pub variant: bool,
    /// A linker may keep another definition in place of this one.
    replaceable: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Function,
    Data,
    ThreadLocal,
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    At { section: usize, offset: i64 },
    Common { align: u32 },
    Import,
}

pub(super) struct Reference {
    /// From the start of the function.
    pub offset: usize,
    pub kind: RelocationKind,
    pub addend: i32,
    pub reach: Reach,
    /// Already filled in, so that a linker has nothing to do.
    pub resolved: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub symbol: usize,
    /// To this object's definition, whatever a linker makes of its name.
    pub direct: bool,
}

impl<'a> Layout<'a> {
    pub fn new(object: &'a Object) -> Result<Self> {
        let arch = object.target.arch();
        let link = backend::link(arch);
        let mut targets: Vec<_> = object.functions.iter().map(|(code, _)| code.target).collect();
        targets.dedup();
        if targets.is_empty() {
            targets.push(object.target);
        }
        let (header, sections) = (link.header(&targets), Sections::new());
        let declared = object.module.imports.iter().map(|import| (&*import.name, import)).collect();
        let (functions, data, symbols, by_name) = Default::default();
        let mut layout =
            Self { arch, link, header, sections, functions, data, symbols, by_name, declared };
        layout.define_all(object)?;
        for (index, (code, _)) in object.functions.iter().enumerate() {
            code.check_calls(|name| {
                Some(&layout.functions.get(*layout.by_name.get(name)?)?.code.signature)
            })?;
            for relocation in &code.relocations {
                layout.refer(index, relocation).map_err(|e| e.in_function(Name(&code.name)))?;
            }
        }
        for index in 0..layout.data.len() {
            let data = layout.data[index].data;
            layout.refer_from_data(index).map_err(|error| data.blame(error))?;
        }
        layout.mark_variants(object);
        Ok(layout)
    }

    fn mark_variants(&mut self, object: &Object) {
        let is_variant = self.link.facts().is_variant;
        for (code, _) in &object.functions {
            let callees = code.callees.iter().map(|(name, signature)| (name, signature));
            for (name, signature) in callees.chain([(&code.name, &code.signature)]) {
                let mut values = signature.params.iter().chain(&signature.results);
                // A lazy binder keeps neither such registers, nor SME's mode and state.
                let has_sme = signature.sme != Interface::default();
                if (has_sme || values.any(|value| is_variant(code.target, value.ty)))
                    && let Some(&index) = self.by_name.get(&**name)
                {
                    self.symbols[index].variant = true;
                }
            }
        }
        for index in 0..self.symbols.len() {
            if let Some((root, _)) = self.symbols[index].root {
                self.symbols[index].variant |= self.symbols[root].variant;
            }
        }
    }

    fn define_all(&mut self, object: &'a Object) -> Result<()> {
        for (code, binding) in &object.functions {
            self.place_code(code, binding).map_err(|error| error.in_function(Name(&code.name)))?;
        }
        for (data, binding) in &object.module.data {
            self.define_data(data, binding).map_err(|error| data.blame(error))?;
        }
        for (entry, binding) in &object.hooks {
            self.place_data(entry, binding, None)?;
        }
        let module = &object.module;
        let mut aliases = module.aliases.iter().zip(module.alias_roots()?);
        aliases.try_for_each(|((alias, binding), root)| self.define_alias(alias, binding, root))
    }

    fn define(&mut self, name: &'a str, binding: &Binding, class: Class, size: u64, place: Place) {
        let linkage = match (binding.linkage, place) {
            (Linkage::Common, Place::At { .. }) => Linkage::Weak,
            (linkage, _) => linkage,
        };
        let visibility =
            if linkage == Linkage::Local { Visibility::Default } else { binding.visibility };
        let (root, replaceable) = (None, binding.is_replaceable());
        self.by_name.insert(name, self.symbols.len());
        self.symbols.push(Symbol {
            name,
            linkage,
            visibility,
            class,
            size,
            place,
            root,
            variant: false,
            replaceable,
        });
    }

    fn place_code(&mut self, code: &'a Code, binding: &'a Binding) -> Result<()> {
        let (section, size) = (self.sections.for_code(binding)?, code.bytes.len() as u64);
        let member = Member::Function(self.functions.len());
        let start = self.sections.append(section, member, size, code.align)? as usize;
        let (bytes, references) = (code.bytes.clone(), Vec::new());
        self.functions.push(Placed { code, bytes, section, start, references });
        let place = Place::At { section, offset: start as i64 };
        // The symbol covers the instructions alone, so that no tool decodes the constants after them.
        self.define(&code.name, binding, Class::Function, code.text_len.into(), place);
        Ok(())
    }

    fn define_data(&mut self, data: &'a Data, binding: &'a Binding) -> Result<()> {
        let class = if data.thread_local { Class::ThreadLocal } else { Class::Data };
        let needs_section =
            data.thread_local || binding.section.is_some() || binding.comdat.is_some();
        let (size, place) = match binding.linkage {
            Linkage::Common if !needs_section => {
                (data.size.max(1), Place::Common { align: data.align })
            }
            _ => (data.size, self.place_data(data, binding, Some(self.symbols.len()))?),
        };
        self.define(&data.name, binding, class, size, place);
        Ok(())
    }

    fn place_data(
        &mut self,
        data: &'a Data,
        binding: &'a Binding,
        symbol: Option<usize>,
    ) -> Result<Place> {
        let (section, member) =
            (self.sections.for_data(data, binding)?, Member::Data(self.data.len()));
        let start = self.sections.append(section, member, data.size, data.align)?;
        let reaches = Vec::new();
        self.data.push(PlacedData { data, symbol, section, start: start as usize, reaches });
        Ok(Place::At { section, offset: start as i64 })
    }

    fn define_alias(
        &mut self,
        alias: &'a Alias,
        binding: &Binding,
        (name, by): (&crate::ir::Symbol, i64),
    ) -> Result<()> {
        let root = self.by_name.get(&**name).map(|&root| (root, &self.symbols[root]));
        let Some((root, &Symbol { place: Place::At { section, offset }, class, size, .. })) = root
        else {
            return Err(alias.dangling(name));
        };
        let size = if class == Class::Function && by == 0 { size } else { alias.size };
        let place = Place::At { section, offset: offset.wrapping_add(by) };
        // It goes wherever its section goes.
        let comdat = self.sections.all[section].comdat.map(Into::into);
        let index = self.symbols.len();
        self.define(&alias.name, &Binding { comdat, ..binding.clone() }, class, size, place);
        self.symbols[index].root = Some((root, by));
        Ok(())
    }

    /// The symbol called `name`, which is an import if it is not defined.
    fn find(&mut self, name: &'a str, thread_local: bool) -> Result<usize> {
        if !self.by_name.contains_key(name) {
            let mut binding = Binding::default();
            let mut class = if thread_local { Class::ThreadLocal } else { Class::Unknown };
            if let Some(import) = self.declared.get(name) {
                binding.linkage = if import.weak { Linkage::Weak } else { Linkage::Export };
                binding.visibility = import.visibility;
                class = if import.thread_local { Class::ThreadLocal } else { class };
            }
            self.define(name, &binding, class, 0, Place::Import);
        }
        let index = self.by_name[name];
        if (self.symbols[index].class == Class::ThreadLocal) != thread_local {
            return Err(Error::mixed_use(Name(name)));
        }
        Ok(index)
    }

    fn refer(&mut self, from: usize, relocation: &'a Relocation) -> Result<()> {
        use RelocationKind::{Address, Call, TableEntry, ThreadOffset};
        let &Relocation { offset, kind: given, ref symbol, addend } = relocation;
        let index = self.find(symbol, given == ThreadOffset)?;
        let symbol = &mut self.symbols[index];
        let is_ours = symbol.is_settled();
        let is_private =
            symbol.linkage == Linkage::Local || symbol.visibility == Visibility::Hidden;
        let is_absent = symbol.place == Place::Import && symbol.linkage == Linkage::Weak;
        let (kind, direct) = match given {
            Call => (Call, symbol.linkage == Linkage::Local),
            // A shared library may not take an exported name's address by distance.
            Address if is_ours => (Address, true),
            TableEntry if is_ours && is_private => (Address, true),
            // Another object may define it, and then only a table will do in a shared library.
            Address if addend == 0 && (is_absent || !is_private) => (TableEntry, false),
            kind => (kind, false),
        };
        if (kind, symbol.place, is_absent, is_private) == (Address, Place::Import, false, false) {
            // It must come from the same linked image, since no table entry can stand for it.
            symbol.visibility = Visibility::Protected;
        }

        let (function, offset) = (&mut self.functions[from], offset as usize);
        let insts = &mut function.bytes[offset..];
        if kind != given && !self.link.patch(kind, insts, 0, self.link.facts().origin(kind) as u64)
        {
            return Err(Error::internal("a reference cannot change its kind"));
        }
        let by_distance = direct && (kind == Call || self.link.facts().relative_addresses);
        // If it is too far, the linker is left to add a veneer.
        let resolved = matches!(symbol.place, Place::At { section, offset: target }
        if by_distance && section == function.section && {
            let target = target.wrapping_add(addend.into()) as u64;
            self.link.patch(kind, insts, (function.start + offset) as u64, target)
        });
        let reach = Reach { symbol: index, direct };
        function.references.push(Reference { offset, kind, addend, reach, resolved });
        Ok(())
    }

    fn refer_from_data(&mut self, from: usize) -> Result<()> {
        for reference in &self.data[from].data.references {
            let symbol = self.find(&reference.symbol, false)?;
            // No loader fills in a distance, so it cannot follow a name to another library.
            let direct = reference.relative && self.symbols[symbol].is_settled();
            self.data[from].reaches.push(Reach { symbol, direct });
        }
        Ok(())
    }
}

impl Symbol<'_> {
    /// Whether it is defined here, and no static linker will choose another definition.
    fn is_settled(&self) -> bool {
        matches!(self.place, Place::At { .. }) && !self.replaceable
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
        let lines = self.code.lines.iter().map(|&(offset, line)| match line {
            0 => (offset as usize, "no line".to_owned()),
            _ => (offset as usize, format!("line {line}")),
        });
        let mut remarks: Vec<_> = maps.chain(traps).chain(lines).collect();
        remarks.sort_by_key(|&(offset, _)| offset);
        remarks
    }
}
