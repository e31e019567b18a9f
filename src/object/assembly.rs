//! Writes assembly by decoding the final bytes, so that it cannot say anything else.

use super::Linkage;
use super::layout::{Binding, Layout, Placed, Reference};
use super::stack_maps::{self, Field, Meaning};
use crate::ir::Name;
use crate::target::link::FILL;
use crate::{Error, Location, Result};
use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter, from_fn};

pub(super) fn write(layout: &Layout) -> Result<String> {
    if let Some(name) = layout.names().find(|name| !can_spell(name)) {
        return Err(Error::unsupported(format!("assembly cannot spell the name {}", Name(name)))
            .help("rename it, or write an object file instead"));
    }
    Ok(Assembly::new(layout).to_string())
}

/// No quoting hides a control character, or takes a name back from the assembler.
fn can_spell(name: &str) -> bool {
    let taken = ["", ".", ".text", ".note.GNU-stack", ".note.gnu.property", stack_maps::SECTION];
    !(taken.contains(&name)
        || name == stack_maps::SYMBOL
        || name.starts_with(".L")
        || name.contains(|c: char| c.is_ascii_control()))
}

/// A name, in quotes unless it is an identifier.
fn spell(name: &str) -> String {
    let plain = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '.');
    if plain {
        return name.to_owned();
    }
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
}

/// A stretch of a function's instructions.
enum Piece<'a> {
    /// Text, in which `{}` stands for a label on the offset given.
    Instruction(String, Option<usize>),
    Reference(&'a Reference<'a>),
    /// So many bytes that are no instruction.
    Data(usize),
}

struct Assembly<'a> {
    layout: &'a Layout<'a>,
    comment: &'static str,
    /// The functions that are referred to by a label, since their own name will not do.
    aliased: BTreeSet<usize>,
}

impl Display for Assembly<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\t.text", self.layout.header.directives)?;
        for import in &self.layout.imports {
            if import.thread_local {
                writeln!(f, "\t.type {}, @tls_object", spell(import.name))?;
            } else if import.protected {
                writeln!(f, "\t.protected {}", spell(import.name))?;
            }
        }
        (0..self.layout.functions.len()).try_for_each(|index| self.function(f, index))?;
        self.stack_maps(f)?;
        writeln!(f)?;
        if let Some((property, value)) = self.layout.header.property {
            writeln!(f, "\t.section .note.gnu.property, \"a\", @note\n\t.p2align 3")?;
            writeln!(
                f,
                "\t.4byte 4, 16, 5\n\t.asciz \"GNU\"\n\t.4byte {property:#x}, 4, {value}, 0"
            )?;
        }
        writeln!(f, "\t.section .note.GNU-stack, \"\", @progbits")
    }
}

impl<'a> Assembly<'a> {
    fn new(layout: &'a Layout<'a>) -> Self {
        let references = layout.functions.iter().flat_map(|function| &function.references);
        let aliased = references.filter_map(|reference| alias(layout, reference)).collect();
        Self { layout, comment: layout.link.facts().comment, aliased }
    }

    fn function(&self, f: &mut Formatter<'_>, index: usize) -> fmt::Result {
        let function = &self.layout.functions[index];
        let name = spell(&function.code.name);
        writeln!(f, "\n\t.p2align {}, {FILL}", function.code.align.ilog2())?;
        if function.linkage == Linkage::Export {
            writeln!(f, "\t.globl {name}")?;
        }
        writeln!(f, "\t.type {name}, @function\n{name}:")?;
        if self.aliased.contains(&index) {
            writeln!(f, ".Lfunction{index}:")?;
        }
        self.body(f, index)?;
        writeln!(f, "\t.size {name}, . - {name}")
    }

    fn body(&self, f: &mut Formatter<'_>, index: usize) -> fmt::Result {
        let function = &self.layout.functions[index];
        let bytes = self.layout.bytes(function);
        let pieces = self.pieces(function);
        let targets = pieces.iter().filter_map(|(_, piece)| match piece {
            Piece::Instruction(_, target) => *target,
            _ => None,
        });
        let mut labels: Vec<_> = targets.collect();
        labels.sort_unstable();
        labels.dedup();
        let label = |offset| labels.binary_search(&offset).map(|n| format!(".L{index}_{n}"));
        let define = |f: &mut Formatter<'_>, offset| match label(offset) {
            Ok(label) => writeln!(f, "{label}:"),
            Err(_) => Ok(()),
        };

        let mut remarks = function.remarks().into_iter().peekable();
        for &(offset, ref piece) in &pieces {
            define(f, offset)?;
            match piece {
                Piece::Instruction(text, target) => {
                    let label = target.and_then(|target| label(target).ok()).unwrap_or_default();
                    write!(f, "\t{}", text.replace("{}", &label))?;
                }
                Piece::Reference(reference) => {
                    let (symbol, label) =
                        (self.operand(reference), format!(".Lpair{index}_{offset:x}"));
                    let link = self.layout.link;
                    f.write_str(&link.symbolic(reference.kind, &bytes[offset..], &symbol, &label))?;
                }
                Piece::Data(len) => write!(f, "\t{}", data(&bytes[offset..offset + len]))?,
            }
            while let Some((_, remark)) = remarks.next_if(|&(at, _)| at <= offset) {
                write!(f, "  {} {remark}", self.comment)?;
            }
            writeln!(f)?;
        }

        let mut offset = function.code.text_len as usize;
        while offset < bytes.len() {
            define(f, offset)?;
            let next = labels.get(labels.partition_point(|&label| label <= offset));
            let len = data_len(offset, next.copied().unwrap_or(bytes.len()));
            writeln!(f, "\t{}", data(&bytes[offset..offset + len]))?;
            offset += len;
        }
        define(f, offset)
    }

    /// Splits a function's instructions into pieces, each with its offset.
    fn pieces(&self, function: &'a Placed<'a>) -> Vec<(usize, Piece<'a>)> {
        let (link, bytes) = (self.layout.link, self.layout.bytes(function));
        let text_len = function.code.text_len as usize;
        let mut references = function.references.iter().peekable();
        let (mut pieces, mut offset) = (Vec::new(), 0);
        while offset < text_len {
            let (len, piece) = if let Some(found) = references.next_if(|r| r.offset == offset) {
                (link.facts().len(found.kind), Piece::Reference(found))
            } else if let Some(inst) = function.code.target.decode(&bytes[offset..text_len]) {
                let target = inst.label.map(|by| offset.wrapping_add_signed(by as isize));
                (inst.len, Piece::Instruction(inst.text, target))
            } else {
                let len = link.instruction_len(bytes[offset]).min(text_len - offset);
                (len, Piece::Data(len))
            };
            pieces.push((offset, piece));
            offset += len;
        }
        // What only looks like an instruction may point where no label can stand.
        for index in 0..pieces.len() {
            if let (offset, Piece::Instruction(_, Some(target))) = pieces[index]
                && !(text_len..=bytes.len()).contains(&target)
                && pieces.binary_search_by_key(&target, |&(offset, _)| offset).is_err()
            {
                pieces[index].1 = Piece::Data(link.instruction_len(bytes[offset]));
            }
        }
        pieces
    }

    fn operand(&self, reference: &Reference) -> String {
        let name = match alias(self.layout, reference) {
            Some(index) => format!(".Lfunction{index}"),
            None => spell(reference.name),
        };
        if reference.addend == 0 { name } else { format!("{name}{:+}", reference.addend) }
    }

    fn stack_maps(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let rows = stack_maps::rows(self.layout);
        if !rows.is_empty() {
            // LLVM has a read-only section of this name in mind, unless told to make a new one.
            writeln!(f, "\n\t.section {}, \"aw\", @progbits, unique, 1", stack_maps::SECTION)?;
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

/// The function that `reference` must name by a label for the assembler to bind it directly.
fn alias(layout: &Layout, reference: &Reference) -> Option<usize> {
    let Binding::Direct(index) = reference.binding else { return None };
    let local = layout.functions[index].linkage == Linkage::Local;
    (!local || spell(reference.name) != reference.name).then_some(index)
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
