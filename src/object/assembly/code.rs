//! A function's instructions and constants.

use super::{Assembly, data, data_len};
use crate::code::RelocationKind;
use crate::object::layout::{Placed, Reference};
use crate::unwind::eh_frame;
use std::fmt::{self, Formatter};

/// A stretch of a function's instructions.
enum Piece<'a> {
    /// Text, in which `{}` stands for a label on the offset given.
    Instruction(String, Option<usize>),
    Reference(&'a Reference),
    /// So many bytes that are no instruction.
    Data(usize),
}

impl<'a> Assembly<'a> {
    pub(super) fn body(&self, f: &mut Formatter<'_>, index: usize) -> fmt::Result {
        let function = &self.layout.functions[index];
        let bytes = &function.bytes;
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
        let mut rules = function.code.unwind.iter().peekable();
        let mut unwind = |f: &mut Formatter<'_>, offset| {
            let mut due = std::iter::from_fn(|| rules.next_if(|rule| rule.0 as usize <= offset));
            due.try_for_each(|(_, rule)| writeln!(f, "\t{}", eh_frame::directive(rule)))
        };
        for &(offset, ref piece) in &pieces {
            unwind(f, offset)?;
            define(f, offset)?;
            match piece {
                Piece::Instruction(text, target) => {
                    let label = target.and_then(|target| label(target).ok()).unwrap_or_default();
                    write!(f, "\t{}", text.replace("{}", &label))?;
                }
                Piece::Reference(reference) => {
                    let is_call = reference.kind == RelocationKind::Call;
                    let symbol = self.operand(reference.reach, reference.addend.into(), is_call);
                    let label = format!(".Lpair{index}_{offset:x}");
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
        unwind(f, offset)?;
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
        let (link, bytes) = (self.layout.link, &function.bytes);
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
                let len = link.instruction_len(&bytes[offset..]).min(text_len - offset);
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
                pieces[index].1 = Piece::Data(link.instruction_len(&bytes[offset..]));
            }
        }
        pieces
    }
}
