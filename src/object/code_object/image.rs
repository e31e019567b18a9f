//! Gathers an object's sections into the four that a loader maps, and fills in their references.

use super::describe::{self, DESCRIPTOR_BYTES, NOP, PADDING_WORDS};
use crate::object::layout::{Layout, Place};
use crate::{Error, Result, limits};

pub(super) const PAGE: u64 = 4096;
/// The parts, in order of address.
pub(super) const CONSTANTS: usize = 0;
pub(super) const CODE: usize = 1;
pub(super) const VARIABLES: usize = 2;
/// The file holds only its size.
pub(super) const ZEROS: usize = 3;
/// Room for the dynamic table, which lies between the last two.
const DYNAMIC_BYTES: u64 = 256;

#[derive(Default)]
pub(super) struct Part {
    /// Also its offset in the file.
    pub address: u64,
    pub align: u64,
    size: u64,
    pub bytes: Vec<u8>,
}

impl Part {
    pub fn end(&self) -> u64 {
        self.address + self.size
    }

    fn reserve(&mut self, size: u64, align: u32) -> Result<u64> {
        let start = self.size.next_multiple_of(align.into());
        limits::STORED.check(start + size)?;
        (self.size, self.align) = (start + size, self.align.max(align.into()));
        Ok(start)
    }
}

pub(super) struct Image {
    pub parts: [Part; 4],
    /// The part of each of the layout's symbols, and its offset there.
    pub symbols: Vec<(usize, u64)>,
    /// Each address that the loader must adjust, and what it holds if the image is loaded at 0.
    pub pointers: Vec<(u64, u64)>,
}

/// The kernels' descriptors start the constants.
pub(super) fn descriptor_offset(kernel: usize) -> u64 {
    (kernel * DESCRIPTOR_BYTES) as u64
}

impl Image {
    /// Lays the parts out from the address `start`.
    pub fn new(layout: &Layout, start: u64) -> Result<Self> {
        let mut parts: [Part; 4] = Default::default();
        parts[CONSTANTS].reserve(descriptor_offset(layout.functions.len()), 64)?;
        let mut place = |part: usize, size, align| Ok((part, parts[part].reserve(size, align)?));
        let sections = layout.sections.all.iter().map(|section| match section.flags {
            flags if flags.executable => place(CODE, section.size, section.align),
            _ if section.is_blank() => place(ZEROS, section.size, section.align),
            flags if flags.writable => place(VARIABLES, section.size, section.align),
            _ => place(CONSTANTS, section.size, section.align),
        });
        let sections = sections.collect::<Result<Vec<_>>>()?;
        let symbols = layout.symbols.iter().map(|symbol| match symbol.place {
            Place::At { section, offset } => {
                Ok((sections[section].0, sections[section].1.wrapping_add_signed(offset)))
            }
            Place::Common { align } => place(ZEROS, symbol.size, align),
            Place::Import => Err(Error::internal("a code object has an import")),
        });
        let symbols = symbols.collect::<Result<_>>()?;
        let padding = NOP.to_le_bytes().repeat(PADDING_WORDS);
        let code_end = parts[CODE].reserve(padding.len() as u64, 4)?;

        let mut end = start;
        for (index, part) in parts.iter_mut().enumerate() {
            let (gap, least) = match index {
                CONSTANTS => (0, 1),
                ZEROS => (DYNAMIC_BYTES, 1),
                _ => (0, PAGE),
            };
            part.address = (end + gap).next_multiple_of(part.align.max(least));
            end = part.end();
        }
        limits::STORED.check(end)?;
        parts[..ZEROS].iter_mut().for_each(|part| part.bytes = vec![0; part.size as usize]);
        let mut image = Self { parts, symbols, pointers: Vec::new() };
        image.put((CODE, code_end), &padding);
        image.fill_code(layout)?;
        image.fill_data(layout);
        Ok(image)
    }

    pub fn address(&self, symbol: usize) -> u64 {
        let (part, offset) = self.symbols[symbol];
        self.parts[part].address.wrapping_add(offset)
    }

    fn put(&mut self, (part, offset): (usize, u64), bytes: &[u8]) {
        self.parts[part].bytes[offset as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    fn fill_code(&mut self, layout: &Layout) -> Result<()> {
        for (index, function) in layout.functions.iter().enumerate() {
            let mut bytes = function.bytes.clone();
            for it in &function.references {
                let place = self.address(index) + it.offset as u64;
                let target = self.address(it.reach.symbol).wrapping_add_signed(it.addend.into());
                if !layout.link.patch(it.kind, &mut bytes[it.offset..], place, target) {
                    return Err(Error::internal("a kernel cannot reach its data"));
                }
            }
            self.put(self.symbols[index], &bytes);
        }
        for (index, (_, kernel)) in describe::kernels(layout).enumerate() {
            let offset = descriptor_offset(index);
            let entry = self.address(index) - (self.parts[CONSTANTS].address + offset);
            self.put((CONSTANTS, offset), &kernel.descriptor(entry));
        }
        Ok(())
    }

    fn fill_data(&mut self, layout: &Layout) {
        for (placed, symbol) in layout.data.iter().filter_map(|it| Some((it, it.symbol?))) {
            let (part, start) = self.symbols[symbol];
            if part != ZEROS {
                self.put((part, start), &placed.data.bytes);
            }
            for (field, reach) in placed.data.references.iter().zip(&placed.reaches) {
                let place = self.address(symbol) + field.offset;
                let target = self.address(reach.symbol).wrapping_add_signed(field.addend);
                if field.relative {
                    let distance = target.wrapping_sub(place).to_le_bytes();
                    self.put((part, start + field.offset), &distance[..field.bytes.into()]);
                } else {
                    self.pointers.push((place, target));
                }
            }
        }
    }
}
