//! Writes assembly by decoding the final bytes, so that it cannot say anything else.

mod code;
mod contents;

use super::exceptions;
use super::layout::{Class, Layout, Place, Reach, Symbol};
use super::sections::{Member, Section};
use super::stack_maps::{self, Field, Meaning};
use crate::code::RelocationKind;
use crate::ir::{Linkage, Name, Visibility};
use crate::unwind::{self, eh_frame};
use crate::{Arch, Error, Location, Result};
use rustc_hash::FxHashSet;
use std::fmt::{self, Display, Formatter, from_fn};

pub(super) fn write(layout: &Layout) -> Result<String> {
    let ours = [".note.GNU-stack", ".note.gnu.property", eh_frame::SECTION, stack_maps::SECTION];
    let sections = &layout.sections.all;
    let taken: FxHashSet<_> = sections.iter().map(|section| section.name).chain(ours).collect();
    let groups = sections.iter().filter_map(|section| section.comdat);
    let mut names = layout.symbols.iter().map(|symbol| symbol.name).chain(groups);
    // No quoting hides a control character, or takes a name back from the assembler.
    let has_control = |name: &str| name.contains(|c: char| c.is_ascii_control());
    let is_reserved = |name| ["", ".", stack_maps::SYMBOL].contains(&name) || taken.contains(name);
    let symbol =
        names.find(|name| is_reserved(name) || name.starts_with(".L") || has_control(name));
    // The assembler reads no escapes in a section's name.
    let is_awkward = |name: &&str| has_control(name) || name.contains(['"', '\\']);
    if let Some(name) = symbol.or_else(|| sections.iter().map(|s| s.name).find(is_awkward)) {
        return Err(Error::unsupported(format!("assembly cannot spell the name {}", Name(name)))
            .help("rename it, or write an object file instead"));
    }
    Ok(Assembly::new(layout).to_string())
}

/// A name, in quotes unless it is an identifier.
pub(super) fn spell(name: &str) -> String {
    let plain = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '.');
    if plain {
        return name.to_owned();
    }
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
}

struct Assembly<'a> {
    layout: &'a Layout<'a>,
    comment: &'static str,
    /// The symbols that are referred to by a label, since their own name will not do.
    labelled: FxHashSet<usize>,
}

impl Display for Assembly<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Layout { header, symbols, sections, .. } = self.layout;
        writeln!(f, "{}\t.text", header.directives)?;
        for symbol in symbols.iter().filter(|symbol| symbol.place == Place::Import) {
            describe(f, self.layout, symbol)?;
        }
        let mut seen = FxHashSet::default();
        for (index, section) in sections.all.iter().enumerate() {
            let is_new = seen.insert((section.name, section.comdat));
            if index > 0 {
                open(f, section, (!is_new).then_some(index))?;
            }
            section.members.iter().try_for_each(|&member| match member {
                Member::Function(index) => self.function(f, index),
                Member::Data(index) => self.variable(f, &self.layout.data[index]),
            })?;
        }
        symbols.iter().try_for_each(|symbol| self.placeless(f, symbol))?;
        self.stack_maps(f)?;
        writeln!(f)?;
        if let Some((property, value)) = header.property {
            writeln!(f, "\t.section .note.gnu.property, \"a\", @note\n\t.p2align 3")?;
            writeln!(
                f,
                "\t.4byte 4, 16, 5\n\t.asciz \"GNU\"\n\t.4byte {property:#x}, 4, {value}, 0"
            )?;
        }
        #[cfg(feature = "amdgpu")]
        if self.layout.arch == Arch::Amdgpu {
            return super::code_object::directives(f, self.layout);
        }
        writeln!(f, "\t.section .note.GNU-stack, \"\", @progbits")
    }
}

/// Starts a section. One that shares its name and group with an earlier one needs a `unique` id.
fn open(f: &mut Formatter<'_>, section: &Section, unique: Option<usize>) -> fmt::Result {
    let plain = section.name.chars().all(|c| c.is_ascii_alphanumeric() || "._".contains(c));
    let name = if plain { section.name.to_owned() } else { format!("\"{}\"", section.name) };
    let flags: String = section.elf_flags().map(|(_, letter)| letter).collect();
    write!(f, "\n\t.section {name}, \"{flags}\", @{}", section.type_name)?;
    section.comdat.iter().try_for_each(|name| write!(f, ", {}, comdat", spell(name)))?;
    unique.iter().try_for_each(|id| write!(f, ", unique, {id}"))?;
    writeln!(f)
}

/// States a symbol's linkage, visibility and type.
fn describe(f: &mut Formatter<'_>, layout: &Layout, symbol: &Symbol) -> fmt::Result {
    let linkage = match symbol.linkage {
        Linkage::Export if symbol.place != Place::Import => Some("globl"),
        Linkage::Weak => Some("weak"),
        _ => None,
    };
    let visibility = Visibility::NAMES.iter().find(|row| row.0 == symbol.visibility);
    let name = spell(symbol.name);
    let variant = symbol.variant.then_some(layout.link.facts().variant_directive);
    for directive in linkage.into_iter().chain(visibility.map(|row| row.1)).chain(variant) {
        writeln!(f, "\t.{directive} {name}")?;
    }
    match symbol.class {
        Class::Function => writeln!(f, "\t.type {name}, @function"),
        Class::Data => writeln!(f, "\t.type {name}, @object"),
        Class::ThreadLocal => writeln!(f, "\t.type {name}, @tls_object"),
        Class::Unknown => Ok(()),
    }
}

fn with_offset(name: String, offset: i64) -> String {
    if offset == 0 { name } else { format!("{name}{offset:+}") }
}

/// The symbol whose label must stand for `reach` to be bound directly, and the offset from it.
fn label_for(layout: &Layout, reach: Reach, is_call: bool) -> Option<(usize, i64)> {
    let Symbol { name, linkage, root, .. } = layout.symbols[reach.symbol];
    // Some instructions take no quoted name.
    let name_will_do =
        linkage == Linkage::Local && root.is_none() && (!is_call || spell(name) == name);
    (reach.direct && !name_will_do).then(|| root.unwrap_or((reach.symbol, 0)))
}

impl<'a> Assembly<'a> {
    fn new(layout: &'a Layout<'a>) -> Self {
        let in_code = layout.functions.iter().flat_map(|function| &function.references);
        let in_code = in_code.map(|r| label_for(layout, r.reach, r.kind == RelocationKind::Call));
        let in_data = layout.data.iter().flat_map(|data| &data.reaches);
        let in_data = in_data.map(|&reach| label_for(layout, reach, false));
        let roots = layout.symbols.iter().map(|symbol| symbol.root);
        let labelled = in_code.chain(in_data).chain(roots).flatten().map(|label| label.0).collect();
        Self { layout, comment: layout.link.facts().comment, labelled }
    }

    /// Defines a symbol here.
    fn define(&self, f: &mut Formatter<'_>, index: usize) -> fmt::Result {
        let symbol = &self.layout.symbols[index];
        describe(f, self.layout, symbol)?;
        writeln!(f, "{}:", spell(symbol.name))?;
        if self.labelled.contains(&index) { writeln!(f, ".Lsymbol{index}:") } else { Ok(()) }
    }

    fn function(&self, f: &mut Formatter<'_>, index: usize) -> fmt::Result {
        let code = self.layout.functions[index].code;
        writeln!(f, "\n\t.p2align {}, {}", code.align.ilog2(), self.layout.link.facts().fill)?;
        self.define(f, index)?;
        // Nothing unwinds a kernel.
        let cfi = |what| {
            from_fn(move |f| match self.layout.arch {
                Arch::Amdgpu => Ok(()),
                _ => writeln!(f, "\t.cfi_{what}"),
            })
        };
        cfi("startproc").fmt(f)?;
        if eh_frame::uses_key_b(code) {
            writeln!(f, "\t.cfi_b_key_frame")?;
        }
        if let Some(personality) = exceptions::personality_of(code) {
            let (personality, table) = (spell(&personality), spell(&exceptions::table_of(code)));
            writeln!(f, "\t.cfi_personality {:#x}, {personality}", unwind::INDIRECT_32)?;
            writeln!(f, "\t.cfi_lsda {:#x}, {table}", unwind::RELATIVE_32)?;
        }
        self.body(f, index)?;
        writeln!(f, "{}\t.size {}, {}", cfi("endproc"), spell(&code.name), code.text_len)
    }

    /// Defines `symbol` if it is common or an alias.
    fn placeless(&self, f: &mut Formatter<'_>, symbol: &Symbol) -> fmt::Result {
        let (name, size) = (spell(symbol.name), symbol.size);
        let definition = match (symbol.place, symbol.root) {
            (Place::Common { align }, _) => format!(".comm {name}, {size}, {align}"),
            (_, Some((root, by))) => {
                let place = with_offset(format!(".Lsymbol{root}"), by);
                format!(".set {name}, {place}\n\t.size {name}, {size}")
            }
            _ => return Ok(()),
        };
        writeln!(f)?;
        describe(f, self.layout, symbol)?;
        writeln!(f, "\t{definition}")
    }

    fn operand(&self, reach: Reach, addend: i64, is_call: bool) -> String {
        match label_for(self.layout, reach, is_call) {
            Some((index, by)) => with_offset(format!(".Lsymbol{index}"), by.wrapping_add(addend)),
            None => with_offset(spell(self.layout.symbols[reach.symbol].name), addend),
        }
    }

    fn stack_maps(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let rows = stack_maps::rows(self.layout);
        if !rows.is_empty() {
            // LLVM has a read-only section of this name in mind, unless told to make a new one.
            writeln!(f, "\n\t.section {}, \"aw\", @progbits, unique, 0", stack_maps::SECTION)?;
            writeln!(f, "\t.p2align 3\n{}:", stack_maps::SYMBOL)?;
        }
        for row in rows {
            let fields = row.fields.iter().map(|field| match *field {
                Field::Int(value, size) => (size, value.to_string()),
                Field::Address(index) => (8, spell(&self.layout.functions[index].code.name)),
            });
            let fields: Vec<_> = fields.collect();
            // Neighbours of one size share a line, and the first line carries the comment.
            for (index, run) in fields.chunk_by(|a, b| a.0 == b.0).enumerate() {
                let values: Vec<_> = run.iter().map(|(_, value)| &value[..]).collect();
                let line = format!("{} {}", directive(run[0].0), values.join(", "));
                match index {
                    0 => writeln!(f, "\t{line:<23} {} {}", self.comment, explain(&row.meaning))?,
                    _ => writeln!(f, "\t{line}")?,
                }
            }
        }
        Ok(())
    }
}

fn explain(meaning: &Meaning) -> impl Display {
    from_fn(move |f| match *meaning {
        Meaning::Fixed(text) => f.write_str(text),
        Meaning::Location(Location::Register { register, .. }) => write!(f, "register r{register}"),
        Meaning::Location(Location::Direct { base, offset }) => {
            write!(f, "direct r{base}{offset:+}")
        }
        Meaning::Location(Location::Indirect { base, offset, .. }) => {
            write!(f, "indirect [r{base}{offset:+}]")
        }
        Meaning::Location(Location::Constant(value)) => write!(f, "constant {value}"),
    })
}

fn directive(size: usize) -> String {
    if size == 1 { ".byte".to_owned() } else { format!(".{size}byte") }
}

/// The size of the widest aligned word, of up to four bytes, at `offset` and before `end`.
pub(super) fn data_len(offset: usize, end: usize) -> usize {
    [4, 2].into_iter().find(|&len| offset.is_multiple_of(len) && offset + len <= end).unwrap_or(1)
}

/// A directive for one little-endian word.
pub(super) fn data(bytes: &[u8]) -> String {
    let digits: String = bytes.iter().rev().map(|byte| format!("{byte:02x}")).collect();
    format!("{} 0x{digits}", directive(bytes.len()))
}
