//! Lays out and links the functions and data that are published together.
//!
//! ```text
//! | functions, stubs | functions, stubs | unwind table | read-only data | writable data |
//! ```
//!
//! The functions are split into groups, each small enough for a call to cross. After each group come
//! its stubs, one for each outside target: a veneer, then the target's address. A reference goes
//! straight to its target if that is near enough. If not, a call goes to the veneer, and an address
//! is loaded from the stub.

use super::batch::{Base, Batch, Place};
use super::memory::Regions;
use super::system;
use super::threads::{Block, Template};
use crate::code::{Relocation, RelocationKind};
use crate::ir::{Data, Name};
use crate::target::link::{FILL, Link};
use crate::{Code, Error, ErrorKind, Result, eh_frame, limits};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Finds a name as a scope sees it, given whether it should be a thread-local.
pub(super) type Find<'a> = &'a dyn Fn(usize, &str, bool) -> Result<Place>;

pub(super) struct Image<'a> {
    link: &'static dyn Link,
    batch: &'a Batch,
    find: Find<'a>,
    /// The offset of each function.
    starts: Vec<usize>,
    /// The offset of each data: in the image, or in the block of thread-locals.
    data_starts: Vec<usize>,
    /// For each relocation of each function: its target, and the offset of its stub.
    references: Vec<(Place, Option<usize>)>,
    unwind: eh_frame::Table,
    pub regions: Regions,
    pub block: Option<Block>,
}

impl<'a> Image<'a> {
    /// Decides everything that does not depend on the image's address.
    pub fn plan(link: &'static dyn Link, batch: &'a Batch, find: Find<'a>) -> Result<Self> {
        let codes = || batch.functions.iter().map(|(code, _)| code);
        let unwind = eh_frame::Table::new(link.facts(), codes());
        let align = codes().map(|code| code.align as usize).fold(8, usize::max);
        let regions = Regions { align, ..Regions::default() };
        let (starts, references, data_starts) = (vec![], vec![], vec![0; batch.data.len()]);
        let block = batch.data.iter().any(|(data, _)| data.thread_local).then(Block::new);
        let mut image =
            Self { link, batch, find, starts, data_starts, references, unwind, regions, block };
        while image.starts.len() < batch.functions.len() {
            let group = image.place_group();
            image.place_stubs(group)?;
            limits::check("bytes of code to publish at once", image.regions.end, limits::CODE)?;
        }
        image.place_rest()?;
        Ok(image)
    }

    /// Where `place` is in an image at `base`. Of a thread-local, this is its handle.
    pub fn address(&self, Place(from, offset): Place, base: usize) -> usize {
        let start = match (from, &self.block) {
            (Base::Function(index), _) => base + self.starts[index],
            (Base::Data(index), Some(block)) if self.batch.data[index].0.thread_local => {
                block.handle(self.data_starts[index])
            }
            (Base::Data(index), _) => base + self.data_starts[index],
            (Base::Absolute(address), _) => address,
        };
        start.wrapping_add_signed(offset as isize)
    }

    fn veneer_len(&self) -> usize {
        size_of_val(self.link.facts().veneer)
    }

    /// Places functions for as long as the first could still reach a stub for every relocation.
    fn place_group(&mut self) -> Range<usize> {
        let first = self.starts.len();
        let mut span = 8;
        for (code, _) in &self.batch.functions[first..] {
            let stubs = code.relocations.len() * (self.veneer_len() + 8);
            span += code.align as usize + code.bytes.len() + stubs;
            if span >= self.link.facts().call_reach && self.starts.len() > first {
                break;
            }
            self.starts.push(take(&mut self.regions.end, code.bytes.len(), code.align as usize));
        }
        first..self.starts.len()
    }

    fn place_stubs(&mut self, group: Range<usize>) -> Result<()> {
        let stub_len = self.veneer_len() + 8;
        let mut stubs = FxHashMap::default();
        for (code, scope) in &self.batch.functions[group.clone()] {
            for &Relocation { ref symbol, addend, kind, .. } in &code.relocations {
                let found = (self.find)(*scope, symbol, kind == RelocationKind::ThreadOffset);
                let Place(base, offset) = found.map_err(|e| e.in_function(Name(&code.name)))?;
                let place = Place(base, offset.wrapping_add(addend.into()));
                let near =
                    matches!(place, Place(Base::Function(index), 0) if group.contains(&index));
                let new_stub = || take(&mut self.regions.end, stub_len, 8);
                self.references
                    .push((place, (!near).then(|| *stubs.entry(place).or_insert_with(new_stub))));
            }
        }
        Ok(())
    }

    fn place_rest(&mut self) -> Result<()> {
        let mut end = self.regions.end;
        // Four zeros end the table.
        self.regions.unwind = take(&mut end, self.unwind.bytes.len() + 4, 8);
        self.regions.read_only = take(&mut end, 0, system::page_size());
        self.place_data(&mut end, |data| !data.thread_local && !data.writable)?;
        self.regions.writable = take(&mut end, 0, system::page_size());
        self.place_data(&mut end, |data| !data.thread_local && data.writable)?;
        self.regions.end = end;
        let mut block_size = 0;
        self.place_data(&mut block_size, |data| data.thread_local)?;
        limits::check(
            "bytes of thread-locals to publish at once",
            block_size,
            limits::THREAD_LOCALS,
        )
    }

    fn place_data(&mut self, end: &mut usize, wanted: fn(&Data) -> bool) -> Result<()> {
        let all = self.batch.data.iter().zip(&mut self.data_starts);
        for ((data, _), start) in all.filter(|((data, _), _)| wanted(data)) {
            *start = take(end, data.size as usize, data.align as usize);
            self.regions.align = self.regions.align.max(data.align as usize);
            limits::check_wide("bytes to publish at once", *end as u64, limits::ZEROS)?;
        }
        Ok(())
    }

    /// Writes the image into `memory`, which is all zeros, to run at `base`.
    pub fn write(&self, memory: &mut [u8], base: usize) -> Result<()> {
        memory[..self.regions.unwind].fill(FILL);
        self.write_code(memory, base)?;
        let table = &mut memory[self.regions.unwind..][..self.unwind.bytes.len()];
        table.copy_from_slice(&self.unwind.bytes);
        for (&field, &start) in self.unwind.starts.iter().zip(&self.starts) {
            let distance = start.wrapping_sub(self.regions.unwind + field) as u32;
            table[field..][..4].copy_from_slice(&distance.to_le_bytes());
        }

        let mut template = Template { size: 0, align: 1, parts: Vec::new() };
        for ((data, scope), &start) in self.batch.data.iter().zip(&self.data_starts) {
            let mut part = Vec::new();
            if data.thread_local {
                let fields = data.references.last().map_or(0, |last| last.offset as usize + 8);
                part.resize(data.bytes.len().max(fields), 0);
            }
            let room = if data.thread_local { &mut part[..] } else { &mut memory[start..] };
            self.write_data(data, *scope, room, base, start).map_err(|error| data.blame(error))?;
            if data.thread_local {
                template.size = start + data.size as usize;
                template.align = template.align.max(data.align as usize);
                template.parts.push((start, part));
            }
        }
        if let Some(block) = &self.block {
            block.set_template(template);
        }
        Ok(())
    }

    fn write_data(
        &self,
        data: &Data,
        scope: usize,
        room: &mut [u8],
        base: usize,
        start: usize,
    ) -> Result<()> {
        room[..data.bytes.len()].copy_from_slice(&data.bytes);
        for field in &data.references {
            let (offset, len) = (field.offset as usize, field.bytes.into());
            let target = self.address((self.find)(scope, &field.symbol, false)?, base) as i64;
            let origin = if field.relative { base + start + offset } else { 0 };
            let value = target.wrapping_add(field.addend).wrapping_sub(origin as i64);
            if len == 4 && i32::try_from(value).is_err() {
                let message =
                    format!("{} is too far for a distance of 32 bits", Name(&field.symbol));
                return Err(Error::new(ErrorKind::Limit, message).help("publish them together"));
            }
            room[offset..][..len].copy_from_slice(&value.to_le_bytes()[..len]);
        }
        Ok(())
    }

    fn write_code(&self, memory: &mut [u8], base: usize) -> Result<()> {
        let mut references = self.references.iter();
        for ((code, _), &start) in self.batch.functions.iter().zip(&self.starts) {
            memory[start..][..code.bytes.len()].copy_from_slice(&code.bytes);
            for (relocation, &(place, stub)) in code.relocations.iter().zip(&mut references) {
                let target = self.address(place, base) as u64;
                let offset = start + relocation.offset as usize;
                let patch = |memory: &mut [u8], kind, target| {
                    self.link.patch(kind, &mut memory[offset..], (base + offset) as u64, target)
                };
                let (direct, indirect, into_stub) = match relocation.kind {
                    RelocationKind::Call => (RelocationKind::Call, RelocationKind::Call, 0),
                    _ => (RelocationKind::Address, RelocationKind::TableEntry, self.veneer_len()),
                };
                let linked = patch(memory, direct, target)
                    || stub.is_some_and(|stub| {
                        self.write_stub(&mut memory[stub..], target);
                        patch(memory, indirect, (base + stub + into_stub) as u64)
                    });
                if !linked {
                    return Err(too_long(code));
                }
            }
        }
        Ok(())
    }

    fn write_stub(&self, stub: &mut [u8], target: u64) {
        let veneer = self.link.facts().veneer.iter().flat_map(|word| word.to_le_bytes());
        for (byte, value) in stub.iter_mut().zip(veneer.chain(target.to_le_bytes())) {
            *byte = value;
        }
    }
}

/// Moves `end` past `len` aligned bytes, and gives their start.
fn take(end: &mut usize, len: usize, align: usize) -> usize {
    let start = end.next_multiple_of(align);
    *end = start + len;
    start
}

fn too_long(code: &Code) -> Error {
    let message =
        format!("a call cannot reach past the {} bytes of its function", code.bytes.len());
    Error::new(ErrorKind::Limit, message).in_function(Name(&code.name)).help("split the function")
}
