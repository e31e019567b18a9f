//! `alloca`, `getelementptr`, plain loads and stores, and `va_arg`.

use super::values::Operand;
use super::{Body, Parts, Typed, nothing, single};
use crate::ir::{MemFlags, Opcode, Type, Value};
use crate::read::llvm::attributes::{alignment, refusal};
use crate::read::llvm::constants::Constant;
use crate::read::llvm::literals::signed;
use crate::read::llvm::types::{Ty, container};
use crate::{Error, Result, limits};

/// A fault is undefined behaviour, but a check that guards an access must stay ahead of it.
pub(super) const PLAIN: MemFlags = MemFlags::new().notrap();

/// The largest that `vscale` is on any processor.
pub(super) const MAX_VSCALE: u32 = 16;

/// Where an access is, and how it is made.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub flags: MemFlags,
    pub address: Value,
    pub offset: i32,
}

impl Place {
    pub fn new(address: Value, is_volatile: bool) -> Self {
        Self { flags: if is_volatile { PLAIN.volatile() } else { PLAIN }, address, offset: 0 }
    }

    /// For a vector, the IR's `aligned` promises that its lanes are. With no `align`, they are.
    /// Of a scalar, only a GPU cares.
    pub fn aligned_to(self, align: Option<u64>, ty: Type) -> Self {
        let is_aligned = (ty.is_vector() || self.flags.space().is_some())
            && align.is_none_or(|align| align >= ty.lane().bytes().into());
        Self { flags: if is_aligned { self.flags.aligned() } else { self.flags }, ..self }
    }

    /// `bytes` further on, which is within one value.
    pub fn plus(self, bytes: u64) -> Self {
        Self { offset: self.offset + bytes as i32, ..self }
    }
}

/// Splits `len` bytes into accesses of up to eight, widest first. Gives their offsets and types.
pub(super) fn pieces(len: u64) -> impl Iterator<Item = (u64, Type)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let bytes = 1 << (len - at).min(8).checked_ilog2()?;
        at += bytes;
        Some((at - bytes, Type::int_of_bytes(bytes as u32)))
    })
}

impl Body<'_, '_> {
    /// Takes `, align 8` if it is next.
    pub fn eat_alignment(&mut self) -> Result<Option<u64>> {
        self.p.text.eat_clause("align").then(|| self.p.text.number()).transpose()
    }

    /// A pointer with its type, as the place of an access.
    #[inline]
    pub fn place(&mut self, is_volatile: bool) -> Result<Place> {
        let (start, ty) = (self.p.text.mark(), self.p.ty()?);
        let space = self.p.types.address_space(ty);
        if space.is_none() {
            self.p.same_type(ty, Ty::PTR).map_err(|error| self.p.text.place(start, error))?;
        }
        Ok(Place::new(self.single(ty)?, is_volatile).inside(space))
    }

    pub fn alloca(&mut self) -> Result<Typed> {
        let is_special = |word| matches!(word, "inalloca" | "swifterror").then_some(word);
        if let Some(word) = self.p.text.eat_with(is_special) {
            return Err(refusal(word));
        }
        let ty = self.p.ty()?;
        let (layout, mut count, mut align) = (self.p.types.layout(ty)?, None, None);
        let mut pointer = Ty::PTR;
        while self.p.text.eat_comma() {
            if self.p.text.eat_word("align") {
                align = Some(self.p.text.number()?);
            } else if let Some(ty) = self.p.eat_address_space()? {
                pointer = ty;
            } else {
                let (ty, value) = self.typed_single()?;
                self.p.check_integer(ty)?;
                count = Some(value);
            }
        }
        let align = alignment(align.unwrap_or(layout.align))?;
        let each = layout.size.saturating_mul(if layout.scalable { MAX_VSCALE.into() } else { 1 });
        let fixed = count.map_or(Some(1), |count| self.known(count));
        if let Some(count) = fixed.filter(|_| self.s.flow.is_in_entry()) {
            let size = each.saturating_mul(count).max(1);
            limits::FRAME.check(size)?;
            let slot = self.b.stack_slot(size as u32, align);
            self.slots.push(slot);
            return Ok(single(pointer, self.b.stack_addr(slot, 0)));
        }
        let mut size = self.b.iconst(Type::I64, each as i64);
        if let Some(count) = count {
            let count = self.resize(count, Type::I64, false);
            size = self.b.imul(count, size);
        }
        self.has_dynamic_stack = true;
        Ok(single(pointer, self.b.stack_alloc(size, align)))
    }

    /// `getelementptr`. Constant offsets are added last, where an access can absorb them.
    pub fn element_address(&mut self) -> Result<Typed> {
        self.p.skip_flags();
        let mut ty = self.p.ty()?;
        self.p.text.expect(b',')?;
        let (mut result, mut address) = self.typed_single()?;
        if !self.p.types.is_pointer(self.p.types.lane(result)) {
            return Err(self.p.misfit("a pointer", result));
        }
        let (mut offset, mut is_first) = (0u64, true);
        while self.p.text.eat_comma() {
            let index_ty = self.p.ty()?;
            let (bits, index) = (self.p.int_bits(index_ty)?, self.operand(index_ty)?);
            if index_ty.int_bits().is_none() {
                (result, address) = self.spread_pointer(result, address, index_ty)?;
            }
            let known =
                if let Operand::Constant(index) = &index { index.uniform_bits() } else { None };
            let step = self.p.step(&mut ty, std::mem::take(&mut is_first), known)?;
            let units = match (step.stride, known) {
                (Some(stride), None) => {
                    let index = self.evaluate_single(index_ty, &index)?;
                    let index =
                        self.sign_extend(index, bits, self.b.type_of(index).with_lane(Type::I64));
                    if stride == 1 {
                        index
                    } else {
                        self.with_constant(Opcode::Imul, index, stride.into())
                    }
                }
                (stride, known) => {
                    let index = signed(known.unwrap_or(0), bits) as u64;
                    let bytes = stride.map_or(step.offset, |stride| stride.wrapping_mul(index));
                    if !step.scalable {
                        offset = offset.wrapping_add(bytes);
                        continue;
                    }
                    self.b.iconst(Type::I64, bytes as i64)
                }
            };
            address = self.advance(address, units, step.scalable);
        }
        Ok(single(result, self.offset(address, offset as i64)))
    }

    /// Adds `units` bytes, or so many times `vscale`, to an address or to each of a vector of them.
    fn advance(&mut self, address: Value, units: Value, is_scalable: bool) -> Value {
        let ty = self.b.type_of(address);
        let mut bytes = self.spread(units, ty);
        if is_scalable {
            let scale = self.b.vscale();
            let scale = self.spread(scale, ty);
            bytes = self.b.imul(bytes, scale);
        }
        self.b.iadd(address, bytes)
    }

    pub fn load(&mut self) -> Result<Typed> {
        let (is_atomic, is_volatile) =
            (self.p.text.eat_word("atomic"), self.p.text.eat_word("volatile"));
        let ty = self.p.ty()?;
        self.p.text.expect(b',')?;
        let place = self.place(is_volatile)?;
        if is_atomic {
            return Ok(single(ty, self.atomic_load(ty, place)?));
        }
        let align = self.eat_alignment()?;
        if self.p.types.is_held(ty) {
            return Ok(single(ty, self.load_part(ty, place, align)?));
        }
        Ok((ty, self.load_parts(ty, place)?))
    }

    pub fn load_parts(&mut self, ty: Ty, place: Place) -> Result<Parts> {
        let (scalable, mut parts) = (self.p.types.layout(ty)?.scalable, Parts::new());
        for (part, offset) in self.p.types.parts(ty)? {
            let place = self.part_place(place, offset, scalable);
            parts.push(self.load_part(part, place, Some(1))?);
        }
        Ok(parts)
    }

    pub fn store(&mut self) -> Result<Typed> {
        let (is_atomic, is_volatile) =
            (self.p.text.eat_word("atomic"), self.p.text.eat_word("volatile"));
        let ty = self.p.ty()?;
        let operand = self.operand(ty)?;
        self.p.text.expect(b',')?;
        let place = self.place(is_volatile)?;
        if is_atomic {
            self.p.types.ir(ty)?;
            let value = self.evaluate_single(ty, &operand)?;
            return self.atomic_store(ty, value, place).map(|()| nothing());
        }
        let align = self.eat_alignment()?;
        if self.p.types.is_held(ty) {
            let value = self.evaluate_single(ty, &operand)?;
            return self.store_part(ty, value, place, align).map(|()| nothing());
        }
        let layout = self.p.types.layout(ty)?;
        if matches!(operand, Operand::Constant(Constant::Zero))
            && layout.parts > 16
            && !layout.scalable
        {
            let (zero, len) =
                (self.b.iconst(Type::I8, 0), self.b.iconst(Type::I64, layout.stored as i64));
            self.fill(place, zero, len, !self.b.func.is_kernel());
            return Ok(nothing());
        }
        let mut values = Parts::new();
        self.evaluate(ty, &operand, &mut values)?;
        for ((part, offset), value) in self.p.types.parts(ty)?.into_iter().zip(values) {
            let place = self.part_place(place, offset, layout.scalable);
            self.store_part(part, value, place, Some(1))?;
        }
        Ok(nothing())
    }

    fn part_place(&mut self, whole: Place, offset: u64, is_scalable: bool) -> Place {
        if !is_scalable && offset < 1 << 30 {
            return whole.plus(offset);
        }
        let units = self.b.iconst(Type::I64, offset as i64);
        Place { address: self.advance(whole.address, units, is_scalable), ..whole }
    }

    /// Whether the IR's type lies in memory as LLVM's does.
    #[inline]
    fn has_same_bytes(&self, ty: Ty, ir: Type) -> bool {
        let bits = self.lane_bits(ty);
        if ir.is_vector() { bits > 1 && bits == ir.lane_bits() } else { bits + 8 > ir.bits() }
    }

    #[inline]
    fn load_part(&mut self, ty: Ty, place: Place, align: Option<u64>) -> Result<Value> {
        let ir = self.p.types.ir(ty)?;
        if !self.has_same_bytes(ty, ir) {
            return self.load_packed(ty, place);
        }
        let value = self.b.load(ir, place.aligned_to(align, ir).flags, place.address, place.offset);
        // Another type may have been stored there, so the spare bits are not trusted.
        Ok(ty.int_bits().map_or(value, |bits| self.wrap(value, bits)))
    }

    #[inline]
    fn store_part(&mut self, ty: Ty, value: Value, place: Place, align: Option<u64>) -> Result<()> {
        if !self.has_same_bytes(ty, self.b.type_of(value)) {
            return self.store_packed(ty, value, place);
        }
        let flags = place.aligned_to(align, self.b.type_of(value)).flags;
        self.b.store(flags, value, place.address, place.offset);
        Ok(())
    }

    pub fn va_arg(&mut self) -> Result<Typed> {
        let list = self.single_of(Ty::PTR)?;
        self.p.text.expect(b',')?;
        let ty = self.p.ty()?;
        let value = match self.p.types.ir(ty) {
            Ok(ir @ (Type::F64 | Type::F128)) => self.b.va_arg(ir, list),
            Ok(ir) if ir.is_int() => {
                let value = self.b.va_arg(container(ir.bits().max(32)), list);
                let value = self.resize(value, ir, false);
                self.wrap(value, self.lane_bits(ty))
            }
            _ => {
                let message = format!("`va_arg` of `{}` is not supported", self.p.types.show(ty));
                return Err(Error::unsupported(message).help("C passes a `float` as a `double`"));
            }
        };
        Ok(single(ty, value))
    }
}
