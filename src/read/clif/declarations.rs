//! Types, memory flags, and the declarations before a function's first block.

use super::cursor::{Cursor, Mark, numbered};
use super::labels::Kind;
use super::{Reader, unsupported};
use crate::ir::{
    Callee, Global, GlobalData, MemFlags, Name, Region, RegionData, Scope, SigRef, SlotData, Space,
    Symbol, TrapCode, Type,
};
use crate::{Result, limits};
use rustc_hash::FxHashMap;

/// The alias regions that older CLIF had built in, as flags.
const OLD_REGIONS: [&str; 3] = ["heap", "table", "vmctx"];

impl Cursor<'_> {
    pub(super) fn ty(&mut self) -> Result<Type> {
        self.eat_with(Type::from_name).ok_or_else(|| {
            let lanes = self.peek_word().split('x').nth(1).and_then(|it| it.parse::<u64>().ok());
            match lanes.map(|lanes| limits::VECTOR.check(lanes)) {
                Some(Err(error)) => self.place(self.mark(), error),
                _ => (self.expected("a type"))
                    .help("use i8 to i128, f16 to f128, or a vector like i32x4, i1x4 or i32x4xN"),
            }
        })
    }

    /// The name of something outside the function, which may be one of CLIF's library calls.
    fn external_name(&mut self) -> Result<Symbol> {
        let quoted = self.peek(1) == b'"';
        let name = self.name()?;
        Ok(Name(&name).library_call().filter(|_| !quoted).unwrap_or(&name).into())
    }
}

impl Reader<'_, '_> {
    pub(super) fn declarations(&mut self) -> Result<()> {
        // Globals may be named before they are declared, so these hold labels at first.
        let mut bases = Vec::new();
        let mut stack_limit = None;
        let mut region_ids = FxHashMap::default();
        loop {
            let start = self.text.mark();
            if self.text.eat_word("stack_limit") {
                self.text.expect(b'=')?;
                if stack_limit.replace((self.text.mark(), self.text.label("gv")?)).is_some() {
                    return Err(self.text.error(start, "the stack limit is set twice"));
                }
                continue;
            }
            if self.text.attribute(&mut self.func.attributes)? || self.personality()? {
                continue;
            }
            let Some((mut kind, label)) = self.text.eat_with(Kind::of_declaration) else { break };
            self.text.expect(b'=')?;
            let index = match kind {
                Kind::Slot => self.slot()?,
                Kind::Constant => self.named_constant()?,
                Kind::DynamicType => self.dynamic_type()?,
                Kind::DynamicSlot => self.dynamic_slot()?,
                Kind::Global if self.text.eat_word("dyn_scale_target_const") => {
                    kind = Kind::Scale;
                    self.text.expect(b'.').and_then(|()| self.text.ty()).map(|_| 1)?
                }
                Kind::Global => self.global(&mut bases)?,
                Kind::Signature => self.text.signature().map(|s| self.func.add_signature(s).0)?,
                Kind::Callee => self.callee()?,
                _ => self.region(&mut region_ids)?,
            };
            self.declare(kind, label, index, start)?;
        }
        for (index, mark, label) in bases {
            let found = Global(self.find(Kind::Global, label, mark)?);
            if let GlobalData::Load { base, .. } | GlobalData::Add { base, .. } =
                &mut self.func.globals[index]
            {
                *base = found;
            }
        }
        if let Some((mark, label)) = stack_limit {
            self.func.stack_limit = Some(Global(self.find(Kind::Global, label, mark)?));
        }
        Ok(())
    }

    fn slot(&mut self) -> Result<u32> {
        self.text.expect_word("explicit_slot")?;
        let (start, is_negative) = (self.text.mark(), self.text.peek(0) == b'-');
        let size = self.text.integer()?;
        let size = u32::try_from(size).map_err(|_| match is_negative {
            true => self.text.error(start, format!("a slot's size cannot be {size}")),
            false => self.text.place(start, limits::FRAME.refusal(size as u64)),
        })?;
        let mut align = if size > 8 { 16 } else { 8 };
        while self.text.eat(b',') {
            let known = |word: &str| ["key", "align"].iter().position(|&flag| flag == word);
            let is_align = self.text.keyword("`align` or `key`", known)? == 1;
            self.text.expect(b'=')?;
            let start = self.text.mark();
            if !is_align {
                // A key only names the slot in Cranelift's debug metadata.
                self.text.integer()?;
                continue;
            }
            align = self.text.integer_as("an alignment")?;
            if !u32::is_power_of_two(align) {
                return Err(self.text.error(start, "an alignment must be a power of two"));
            }
        }
        self.func.slots.push(SlotData { size, align });
        Ok(self.func.slots.len() as u32 - 1)
    }

    fn global(&mut self, bases: &mut Vec<(usize, Mark, u32)>) -> Result<u32> {
        let index = self.func.globals.len();
        let mut base = |text: &mut Cursor| -> Result<Global> {
            bases.push((index, text.mark(), text.label("gv")?));
            Ok(Global(0))
        };
        let global = if self.text.eat_word("vmctx") {
            GlobalData::VmContext
        } else if self.text.eat_word("load") {
            self.pointer_suffix()?;
            let flags = self.mem_flags()?;
            GlobalData::Load { flags, base: base(self.text)?, offset: self.text.offset()? }
        } else if self.text.eat_word("iadd_imm") {
            self.pointer_suffix()?;
            let base = base(self.text)?;
            self.text.expect(b',')?;
            GlobalData::Add { base, offset: self.text.integer()? }
        } else if self.text.eat_word("symbol") {
            let (colocated, tls) = (self.text.eat_word("colocated"), self.text.eat_word("tls"));
            let name = self.text.external_name()?;
            GlobalData::Symbol { name, offset: self.text.offset()?, colocated, tls }
        } else {
            return Err(self.text.expected("`vmctx`, `load`, `iadd_imm` or `symbol`"));
        };
        self.func.globals.push(global);
        Ok(index as u32)
    }

    fn pointer_suffix(&mut self) -> Result<()> {
        self.text.expect(b'.')?;
        let start = self.text.mark();
        match self.text.ty()? {
            Type::I64 => Ok(()),
            ty => Err(self.text.place(start, unsupported::error(&format!("globals of type {ty}")))),
        }
    }

    fn callee(&mut self) -> Result<u32> {
        let colocated = self.text.eat_word("colocated");
        // This only permits patching, and eyot reports no call sites to patch.
        self.text.eat_word("patchable");
        let name = self.text.external_name()?;
        let signature = if self.text.peek(0) == b'(' {
            let start = self.text.mark();
            let signature = self.text.signature()?;
            let signature = self.func.add_signature(signature);
            self.declare(Kind::Signature, self.labels.next_signature, signature.0, start)?;
            signature
        } else {
            SigRef(self.reference(Kind::Signature)?)
        };
        Ok(self.func.add_callee(Callee { name, signature, colocated }).0)
    }

    /// A region is known by its id, so two declarations with one id may alias.
    fn region(&mut self, ids: &mut FxHashMap<u32, u32>) -> Result<u32> {
        let id = self.text.integer_as("a region's id")?;
        let description = self.text.string()?;
        if let Some(&index) = ids.get(&id) {
            return Ok(index);
        }
        let index = self.add_region(id, &description)?;
        ids.insert(id, index);
        Ok(index)
    }

    fn add_region(&mut self, id: u32, description: &str) -> Result<u32> {
        self.func.regions.push(RegionData { id, description: description.into() });
        limits::REGIONS
            .check(self.func.regions.len())
            .map_err(|error| self.text.place(self.text.mark(), error))?;
        Ok(self.func.regions.len() as u32 - 1)
    }

    pub(super) fn mem_flags(&mut self) -> Result<MemFlags> {
        let mut flags = MemFlags::new();
        loop {
            let (start, word) = (self.text.mark(), self.text.peek_word());
            if let Some((bit, _)) = MemFlags::SWITCHES.iter().find(|switch| switch.1 == word) {
                flags.0 |= bit;
            } else if word == "notrap" {
                flags = flags.notrap();
            } else if let Some(space) = Space::from_name(word) {
                flags = flags.in_space(space);
            } else if let Some(scope) = Scope::from_name(word) {
                flags = flags.in_scope(scope);
            } else if let Some(region) = self.region_named(word, start)? {
                if flags.region().is_some() {
                    return Err(self.text.error(start, "an access can be in only one region"));
                }
                flags = flags.in_region(Region(region));
            } else if let Some(code) = TrapCode::from_name(word) {
                flags = flags.trapping(code);
            } else {
                return Ok(flags);
            }
            self.text.word();
        }
    }

    fn region_named(&mut self, word: &str, start: Mark) -> Result<Option<u32>> {
        if let Some(label) = numbered(word, Kind::Region.prefix()) {
            return self.find(Kind::Region, label, start).map(Some);
        }
        let Some(old) = OLD_REGIONS.iter().position(|&name| name == word) else { return Ok(None) };
        if self.labels.old_regions[old].is_none() {
            self.labels.old_regions[old] = Some(self.add_region(u32::MAX - old as u32, word)?);
        }
        Ok(self.labels.old_regions[old])
    }
}
