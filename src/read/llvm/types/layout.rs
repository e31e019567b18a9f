//! The `target datalayout` string, and the sizes and alignments that follow from it.

use super::{Shape, Ty, Types};
use crate::{Error, Result, limits};

/// The alignments that a module asks for.
pub(in crate::read::llvm) struct DataLayout {
    /// A letter for the kind of type, a size in bits, and an alignment in bytes. The last row for
    /// a type counts.
    alignments: Vec<(u8, u64, u64)>,
    /// Address spaces whose pointers do not have 64 bits.
    narrow_spaces: Vec<u64>,
}

impl Default for DataLayout {
    /// What all our targets agree on.
    fn default() -> Self {
        Self::aligning(&[(64, 8), (128, 16)])
    }
}

impl DataLayout {
    fn aligning(wide_integers: &[(u64, u64)]) -> Self {
        let integers = [(8, 1), (16, 2), (32, 4)].iter().chain(wide_integers);
        let alignments = integers.map(|&(bits, align)| (b'i', bits, align)).collect();
        Self { alignments, narrow_spaces: Vec::new() }
    }

    pub fn parse(text: &str) -> Result<Self> {
        if text.is_empty() {
            return Ok(Self::default());
        }
        limits::DATA_LAYOUT.check(text.len())?;
        let mut layout = Self::aligning(&[(64, 4)]);
        for item in text.split('-') {
            let malformed = || Error::invalid(format!("`{item}` has no meaning in a data layout"));
            let refusal = |what: &str| {
                Error::unsupported(format!("the data layout's `{item}` asks for {what}"))
                    .help("generate the IR for a little-endian 64-bit target")
            };
            let (kind, rest) = item.split_at_checked(1).ok_or_else(malformed)?;
            let mut numbers = rest.split(':').map(|n| if n.is_empty() { Ok(0) } else { n.parse() });
            let mut number = || numbers.next().and_then(Result::ok).ok_or_else(malformed);
            let key: u64 = match kind {
                "E" => return Err(refusal("big-endian memory")),
                "e" | "m" | "n" | "S" | "F" | "P" | "G" | "A" | "s" => continue,
                "i" | "f" | "v" | "a" => number()?,
                "p" => match (number()?, number()?) {
                    (0, 64) => 64,
                    (0, bits) => return Err(refusal(&format!("pointers of {bits} bits"))),
                    (space, bits) => {
                        layout.narrow_spaces.extend((bits != 64).then_some(space));
                        continue;
                    }
                },
                _ => return Err(malformed()),
            };
            let align = (number()? / 8).max(1);
            if !align.is_power_of_two() || align > limits::ALIGNMENT.most {
                return Err(malformed());
            }
            layout.alignments.push((kind.as_bytes()[0], key, align));
        }
        Ok(layout)
    }

    pub fn has_narrow_pointers(&self, space: u64) -> bool {
        self.narrow_spaces.contains(&space)
    }

    fn stated(&self, kind: u8, bits: u64) -> Option<u64> {
        self.alignments.iter().rfind(|row| (row.0, row.1) == (kind, bits)).map(|row| row.2)
    }

    /// An integer with no row of its own is aligned as the next wider one, or else the widest.
    fn integer(&self, bits: u64) -> u64 {
        let widths = self.alignments.iter().filter(|row| row.0 == b'i').map(|row| row.1);
        let width = widths.clone().filter(|&width| width >= bits).min().or(widths.max());
        width.and_then(|width| self.stated(b'i', width)).unwrap_or(1)
    }
}

/// How a type lies in memory. The sizes of a scalable one are to be multiplied by `vscale`.
#[derive(Clone, Copy)]
pub(in crate::read::llvm) struct Layout {
    /// From one element of an array to the next.
    pub size: u64,
    /// The bytes that a store writes.
    pub stored: u64,
    pub align: u64,
    /// How many scalars and vectors it flattens to.
    pub parts: u64,
    pub scalable: bool,
    /// Whether it is or holds an integer of several parts.
    pub wide: bool,
    /// How many aggregates nest in it.
    depth: usize,
}

/// A member of an aggregate.
#[derive(Clone, Copy)]
pub(in crate::read::llvm) struct Member {
    pub ty: Ty,
    pub offset: u64,
    /// How many parts come before it.
    pub first_part: u64,
}

impl Types<'_> {
    #[inline]
    pub fn layout(&mut self, ty: Ty) -> Result<Layout> {
        self.layout_within(ty, 0)
    }

    #[inline]
    fn layout_within(&mut self, ty: Ty, outer: usize) -> Result<Layout> {
        if let Some(layout) = self.entry(ty).layout {
            return Ok(layout);
        }
        self.lay_out(ty, outer)
    }

    fn lay_out(&mut self, ty: Ty, outer: usize) -> Result<Layout> {
        limits::NESTING.check(outer)?;
        let leaf = |bits: u64, align: Option<u64>| {
            let stored = bits.div_ceil(8);
            let align = align.unwrap_or(stored.next_power_of_two());
            let size = stored.next_multiple_of(align);
            Layout { size, stored, align, parts: 1, scalable: false, wide: false, depth: 0 }
        };
        let (bits, stated) = (self.bits(ty), &self.data_layout);
        let layout = match self.shape(ty).clone() {
            Shape::Int(_) => {
                let wide = self.wide_bits(ty).is_some();
                let parts = if wide { bits.div_ceil(64) } else { 1 };
                Layout { parts, wide, ..leaf(bits, Some(stated.integer(bits))) }
            }
            Shape::Float(_) => leaf(bits, stated.stated(b'f', bits)),
            Shape::Pointer | Shape::PointerInto(_) => leaf(bits, stated.stated(b'p', bits)),
            Shape::Vector { scalable, .. } => {
                Layout { scalable, ..leaf(bits, stated.stated(b'v', bits)) }
            }
            Shape::Array { element, count } => {
                let one = self.layout_within(element, outer + 1)?;
                let (size, parts) =
                    (one.size.saturating_mul(count), one.parts.saturating_mul(count));
                Layout { size, stored: size, parts, depth: one.depth + 1, ..one }
            }
            Shape::Struct { fields, packed } => self.lay_out_struct(ty, &fields, packed, outer)?,
            Shape::Foreign(_) => return Err(self.refusal(ty)),
            _ => return Err(Error::invalid(format!("`{}` has no size", self.show(ty)))),
        };
        limits::NESTING.check(layout.depth)?;
        limits::TYPE.check(layout.size)?;
        self.entry_mut(ty).layout = Some(layout);
        Ok(layout)
    }

    fn lay_out_struct(
        &mut self,
        ty: Ty,
        fields: &[Ty],
        packed: bool,
        outer: usize,
    ) -> Result<Layout> {
        let mut all = Layout {
            size: 0,
            stored: 0,
            align: 1,
            parts: 0,
            scalable: false,
            wide: false,
            depth: 0,
        };
        let mut members = Vec::with_capacity(fields.len());
        for &field in fields {
            let one = self.layout_within(field, outer + 1)?;
            if !members.is_empty() && one.scalable != all.scalable {
                return Err(Error::invalid("a structure cannot mix scalable and fixed sizes"));
            }
            let align = if packed { 1 } else { one.align };
            let offset = all.size.next_multiple_of(align);
            members.push(Member { ty: field, offset, first_part: all.parts });
            all.size = (offset + one.size).min(limits::TYPE.most + 1);
            all.parts = all.parts.saturating_add(one.parts);
            (all.align, all.depth) = (all.align.max(align), all.depth.max(one.depth + 1));
            (all.scalable, all.wide) = (one.scalable, all.wide || one.wide);
        }
        all.size = all.size.next_multiple_of(all.align);
        let least = self.data_layout.stated(b'a', 0).filter(|_| !packed).unwrap_or(1);
        let align = all.align.max(least);
        self.entry_mut(ty).members = members.into();
        Ok(Layout { stored: all.size, size: all.size.next_multiple_of(align), align, ..all })
    }

    /// The field or element at `index` of an aggregate.
    pub fn member(&mut self, ty: Ty, index: u64) -> Result<Member> {
        self.layout(ty)?;
        let member = match *self.shape(ty) {
            Shape::Array { element, count } if index < count => {
                let Layout { size, parts, .. } = self.layout(element)?;
                let first_part = parts.saturating_mul(index);
                Some(Member { ty: element, offset: size * index, first_part })
            }
            _ => self.entry(ty).members.get(index as usize).copied(),
        };
        member.ok_or_else(|| Error::invalid(format!("`{}` has no member {index}", self.show(ty))))
    }

    /// How many parts a value of this type has, if eyot can hold such a value.
    #[inline]
    pub fn part_count(&mut self, ty: Ty) -> Result<usize> {
        if self.is_held(ty) {
            return Ok(1);
        }
        if matches!(ty, Ty::VOID | Ty::TOKEN | Ty::METADATA) {
            return Ok(0);
        }
        let parts = self.layout(ty)?.parts as usize;
        limits::AGGREGATE.check(parts)?;
        Ok(parts)
    }

    /// The scalars and vectors that a value is made of, in order, each with its offset.
    #[inline]
    pub fn parts(&mut self, ty: Ty) -> Result<PartTypes> {
        let mut parts = PartTypes::new();
        if self.is_held(ty) {
            parts.push((ty, 0));
        } else if self.part_count(ty)? > 0 {
            self.flatten(ty, 0, &mut parts)?;
        }
        Ok(parts)
    }

    fn flatten(&mut self, ty: Ty, offset: u64, parts: &mut PartTypes) -> Result<()> {
        if let Some(bits) = self.wide_bits(ty) {
            let word = |at: u32| (Ty::int(64.min(bits - at)), offset + u64::from(at / 8));
            parts.extend((0..bits).step_by(64).map(word));
            return Ok(());
        }
        let Some(count) = self.member_count(ty) else {
            self.ir(ty)?;
            parts.push((ty, offset));
            return Ok(());
        };
        if self.layout(ty)?.parts > 0 {
            for index in 0..count {
                let member = self.member(ty, index)?;
                self.flatten(member.ty, offset + member.offset, parts)?;
            }
        }
        Ok(())
    }
}

pub(in crate::read::llvm) type PartTypes = smallvec::SmallVec<[(Ty, u64); 4]>;
