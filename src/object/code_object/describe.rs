//! What tells the runtime about a kernel: its descriptor and its metadata, as bytes and as assembly.

use super::descriptor_name;
use crate::code::Kernel;
use crate::gpu::metadata::Tree;
use crate::gpu::{self, hidden};
use crate::ir::{Argument, Space};
use crate::object::assembly::spell;
use crate::object::layout::Layout;
use crate::target::amdgpu::link::TARGET_ID;
use std::fmt::{self, Formatter};

pub(super) const DESCRIPTOR_BYTES: usize = 64;
/// The wave fetches ahead, so this many words of `s_nop` follow the last kernel.
pub(super) const PADDING_WORDS: usize = 256;
pub(super) const NOP: u32 = 0xbf80_0000;
/// VCC, and the pairs for flat scratch and for replaying page faults.
const SPECIAL_SGPRS: u32 = 6;
/// Rounding to nearest, denormals kept, and IEEE's rules for NaNs.
const FLOAT_MODE: u32 = 0x00af_0000;

pub(super) fn kernels<'a>(layout: &'a Layout) -> impl Iterator<Item = (&'a str, &'a Kernel)> {
    let codes = layout.functions.iter().map(|function| function.code);
    codes.filter_map(|code| Some((code.name(), code.kernel.as_deref()?)))
}

impl Kernel {
    fn user_sgprs(&self) -> u32 {
        2 * (u32::from(self.dispatch_pointer) + u32::from(self.kernarg_pointer))
    }

    /// The hardware fills the first registers, whether or not the code reads them.
    fn sgpr_count(&self) -> u32 {
        self.sgprs.max(self.user_sgprs() + self.group_ids.map(u32::from).iter().sum::<u32>())
    }

    /// Where the AGPRs start, in the file that they share with the VGPRs.
    fn accum_offset(&self) -> u32 {
        self.vgprs.max(1).next_multiple_of(4)
    }

    fn vector_count(&self) -> u32 {
        if self.agprs == 0 { self.vgprs.max(1) } else { self.accum_offset() + self.agprs }
    }

    /// `entry` is the distance from the descriptor to the code.
    pub(super) fn descriptor(&self, entry: u64) -> [u8; DESCRIPTOR_BYTES] {
        let blocks = |count: u32| count.div_ceil(8) - 1;
        let group_ids = self.group_ids.iter().rfold(0, |bits, &on| bits << 1 | u32::from(on));
        let registers =
            blocks(self.sgpr_count() + SPECIAL_SGPRS) << 6 | blocks(self.vector_count());
        let inputs = u32::from(self.last_item_id) << 11 | group_ids << 7 | self.user_sgprs() << 1;
        let words = [
            (0, self.local_bytes),
            (4, self.private_bytes),
            (8, self.layout.size),
            (16, entry as u32),
            (20, (entry >> 32) as u32),
            (44, self.accum_offset() / 4 - 1),
            (48, FLOAT_MODE | registers),
            (52, inputs | u32::from(self.private_bytes > 0)),
            (56, u32::from(self.kernarg_pointer) << 3 | u32::from(self.dispatch_pointer) << 1),
        ];
        let mut bytes = [0; DESCRIPTOR_BYTES];
        words.iter().for_each(|(at, word)| bytes[*at..][..4].copy_from_slice(&word.to_le_bytes()));
        bytes
    }

    /// What makes an assembler write the same descriptor.
    fn settings(&self) -> [(&'static str, u32); 16] {
        [
            ("group_segment_fixed_size", self.local_bytes),
            ("private_segment_fixed_size", self.private_bytes),
            ("kernarg_size", self.layout.size),
            ("user_sgpr_dispatch_ptr", self.dispatch_pointer.into()),
            ("user_sgpr_kernarg_segment_ptr", self.kernarg_pointer.into()),
            ("enable_private_segment", (self.private_bytes > 0).into()),
            ("system_sgpr_workgroup_id_x", self.group_ids[0].into()),
            ("system_sgpr_workgroup_id_y", self.group_ids[1].into()),
            ("system_sgpr_workgroup_id_z", self.group_ids[2].into()),
            ("system_vgpr_workitem_id", self.last_item_id.into()),
            ("next_free_vgpr", self.vector_count()),
            ("next_free_sgpr", self.sgpr_count()),
            ("accum_offset", self.accum_offset()),
            ("float_denorm_mode_32", 3),
            ("float_denorm_mode_16_64", 3),
            ("ieee_mode", 1),
        ]
    }

    fn metadata(&self, name: &str) -> Tree {
        let explicit = self.layout.arguments.iter().map(|&Argument { offset, size, space }| {
            let space_name = space.map(|space: Space| (".address_space", text(space)));
            argument(offset, size, gpu::value_kind(space), space_name)
        });
        let hidden = self.layout.hidden.iter().flat_map(|start| {
            hidden::ALL
                .iter()
                .map(move |row| argument(start + row.offset, row.size, row.kind, None))
        });
        let numbers = [
            (".agpr_count", self.agprs),
            (".group_segment_fixed_size", self.local_bytes),
            (".kernarg_segment_align", self.layout.align),
            (".kernarg_segment_size", self.layout.size),
            (".max_flat_workgroup_size", self.attributes.max_group_size()),
            (".private_segment_fixed_size", self.private_bytes),
            (".sgpr_count", self.sgpr_count() + SPECIAL_SGPRS),
            (".vgpr_count", self.vector_count()),
            (".wavefront_size", 64),
        ];
        let others = [
            (".args", Tree::List(explicit.chain(hidden).collect())),
            (".name", text(name)),
            (".symbol", text(descriptor_name(name))),
            (".uses_dynamic_stack", Tree::Flag(false)),
        ];
        let size = self.attributes.group_size;
        let size = size.map(|size| (".reqd_workgroup_size", Tree::List(size.map(number).into())));
        map(numbers.map(|(key, value)| (key, number(value))).into_iter().chain(others).chain(size))
    }
}

fn number(value: u32) -> Tree {
    Tree::Number(value.into())
}

fn text(value: impl ToString) -> Tree {
    Tree::Text(value.to_string())
}

fn map(entries: impl IntoIterator<Item = (&'static str, Tree)>) -> Tree {
    Tree::Map(entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
}

fn argument(offset: u32, size: u32, kind: &str, space: Option<(&'static str, Tree)>) -> Tree {
    let always =
        [(".offset", number(offset)), (".size", number(size)), (".value_kind", text(kind))];
    map(always.into_iter().chain(space))
}

/// The contents of the note.
pub(super) fn metadata(layout: &Layout) -> Tree {
    let kernels = kernels(layout).map(|(name, kernel)| kernel.metadata(name));
    map([
        ("amdhsa.kernels", Tree::List(kernels.collect())),
        ("amdhsa.target", text(TARGET_ID)),
        ("amdhsa.version", Tree::List([1, 2].map(number).into())),
    ])
}

/// The end of a file of assembly: the padding, the descriptors and the note.
pub(in crate::object) fn directives(f: &mut Formatter<'_>, layout: &Layout) -> fmt::Result {
    writeln!(f, "\t.text\n\t.fill {PADDING_WORDS}, 4, {NOP:#x}\n\n\t.section .rodata")?;
    for (name, kernel) in kernels(layout) {
        writeln!(f, "\n\t.p2align 6\n\t.amdhsa_kernel {}", spell(name))?;
        (kernel.settings().iter())
            .try_for_each(|(key, value)| writeln!(f, "\t\t.amdhsa_{key} {value}"))?;
        writeln!(f, "\t.end_amdhsa_kernel")?;
    }
    f.write_str("\n\t.amdgpu_metadata\n---")?;
    yaml(f, &metadata(layout), 0)?;
    writeln!(f, "\n...\n\t.end_amdgpu_metadata")
}

/// A list or map that holds no other goes on one line.
fn yaml(f: &mut Formatter<'_>, tree: &Tree, depth: usize) -> fmt::Result {
    let (items, [open, close]): (Vec<_>, _) = match tree {
        Tree::Flag(flag) => return write!(f, " {flag}"),
        Tree::Number(number) => return write!(f, " {number}"),
        Tree::Text(text) => return yaml_text(f, text),
        Tree::List(list) => (list.iter().map(|item| (None, item)).collect(), ['[', ']']),
        Tree::Map(map) => (map.iter().map(|(key, item)| (Some(key), item)).collect(), ['{', '}']),
    };
    let is_flat = items.iter().all(|(_, item)| !matches!(item, Tree::List(_) | Tree::Map(_)));
    if is_flat {
        write!(f, " {open}")?;
    }
    for (index, (key, item)) in items.into_iter().enumerate() {
        match (is_flat, key) {
            (true, _) if index > 0 => f.write_str(",")?,
            (true, _) => {}
            (false, Some(_)) => write!(f, "\n{:1$}", "", 2 * depth)?,
            (false, None) => write!(f, "\n{:1$}-", "", 2 * depth)?,
        }
        key.iter().try_for_each(|key| write!(f, "{}{key}:", if is_flat { " " } else { "" }))?;
        yaml(f, item, depth + 1)?;
    }
    if is_flat { write!(f, " {close}") } else { Ok(()) }
}

/// The assembler would take `;` for a comment, and even a quoted `12` or `yes` for something else.
fn yaml_text(f: &mut Formatter<'_>, text: &str) -> fmt::Result {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
    let is_word = text.len() > 5 && text.starts_with(|c: char| c.is_ascii_lowercase() && c != 'i');
    if is_word && text.chars().all(is_plain) {
        return write!(f, " {text}");
    }
    let escape = |c: char| if is_plain(c) { c.to_string() } else { format!("\\U{:08x}", c as u32) };
    write!(f, " !str \"{}\"", text.chars().map(escape).collect::<String>())
}
