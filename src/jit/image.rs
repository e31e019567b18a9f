//! Lays out and links the functions that are published together.
//!
//! They are split into groups, each small enough for a call to cross. After each group come its
//! stubs, one for each outside target: a veneer, then the target's address. A reference goes
//! straight to its target if that is near enough. If not, a call goes to the veneer, and an address
//! is loaded from the stub.

use crate::code::{Relocation, RelocationKind};
use crate::ir::Name;
use crate::target::link::{FILL, Link};
use crate::{Code, Error, ErrorKind, Result, limits};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Where a symbol is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Place {
    /// At the start of one of the image's functions.
    Function(usize),
    Absolute(usize),
}

pub(super) struct Image<'a> {
    link: &'static dyn Link,
    functions: &'a [Code],
    /// The offset of each function.
    starts: Vec<usize>,
    /// For each relocation of each function: its symbol, and the offset of its stub.
    references: Vec<(Place, Option<usize>)>,
    len: usize,
}

impl<'a> Image<'a> {
    /// Decides everything that does not depend on the image's address.
    pub fn plan(
        link: &'static dyn Link,
        functions: &'a [Code],
        find: impl Fn(&str) -> Option<Place>,
    ) -> Result<Self> {
        let mut image = Self { link, functions, starts: vec![], references: vec![], len: 0 };
        while image.starts.len() < functions.len() {
            let group = image.place_group();
            image.place_stubs(group, &find)?;
            limits::check("bytes of code to publish at once", image.len, limits::CODE)?;
        }
        Ok(image)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn align(&self) -> usize {
        self.functions.iter().map(|code| code.align as usize).fold(8, usize::max)
    }

    pub fn into_starts(self) -> Vec<usize> {
        self.starts
    }

    fn veneer_len(&self) -> usize {
        size_of_val(self.link.facts().veneer)
    }

    /// Places functions for as long as the first could still reach a stub for every relocation.
    fn place_group(&mut self) -> Range<usize> {
        let first = self.starts.len();
        let mut span = 8;
        for code in &self.functions[first..] {
            let stubs = code.relocations.len() * (self.veneer_len() + 8);
            span += code.align as usize + code.bytes.len() + stubs;
            if span >= self.link.facts().call_reach && self.starts.len() > first {
                break;
            }
            let start = self.len.next_multiple_of(code.align as usize);
            self.starts.push(start);
            self.len = start + code.bytes.len();
        }
        first..self.starts.len()
    }

    fn place_stubs(
        &mut self,
        group: Range<usize>,
        find: impl Fn(&str) -> Option<Place>,
    ) -> Result<()> {
        let stub_len = self.veneer_len() + 8;
        let mut stubs = FxHashMap::default();
        self.len = self.len.next_multiple_of(8);
        for code in &self.functions[group.clone()] {
            for Relocation { symbol, addend, .. } in &code.relocations {
                let place = find(symbol).ok_or_else(|| undefined(symbol, code))?;
                let near = matches!(place, Place::Function(index) if group.contains(&index));
                let stub = (!near || *addend != 0).then(|| {
                    *stubs.entry((place, *addend)).or_insert_with(|| {
                        self.len += stub_len;
                        self.len - stub_len
                    })
                });
                self.references.push((place, stub));
            }
        }
        Ok(())
    }

    /// Writes the image into `memory`, to run at `base`.
    pub fn write(&self, memory: &mut [u8], base: usize) -> Result<()> {
        memory.fill(FILL);
        let mut references = self.references.iter();
        for (code, &start) in self.functions.iter().zip(&self.starts) {
            memory[start..][..code.bytes.len()].copy_from_slice(&code.bytes);
            for (relocation, &(place, stub)) in code.relocations.iter().zip(&mut references) {
                let symbol = match place {
                    Place::Function(index) => base + self.starts[index],
                    Place::Absolute(address) => address,
                };
                let target = (symbol as u64).wrapping_add_signed(relocation.addend.into());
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

fn undefined(symbol: &str, user: &Code) -> Error {
    Error::new(ErrorKind::Symbol, format!("{} is not defined", Name(symbol)))
        .in_function(Name(&user.name))
        .help("give it to `define` or `define_symbol`, and publish again")
}

fn too_long(code: &Code) -> Error {
    let message =
        format!("a call cannot reach past the {} bytes of its function", code.bytes.len());
    Error::new(ErrorKind::Limit, message).in_function(Name(&code.name)).help("split the function")
}
