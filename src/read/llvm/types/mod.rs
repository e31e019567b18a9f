//! LLVM's types, interned, and the IR types that hold their values.
//!
//! An integer lives in the narrowest IR integer that is wide enough, and **the bits above its
//! width are zero**. So an `i1` is an `i8` that is 0 or 1, as the IR's comparisons give.

mod layout;
mod spaces;
mod syntax;

use super::cursor::{Mark, Name};
use crate::ir::Type;
use crate::{Error, Result, limits};
pub(super) use layout::DataLayout;
use layout::{Layout, Member};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
pub(super) use spaces::AddressSpace;
use std::fmt::{self, Display, from_fn};

/// A type. Two are the same exactly if they are equal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Ty(u32);

/// The widest integer that has a value in the IR.
const WIDEST: u32 = 128;

/// The types that a keyword names, which follow the integers in the table.
static KEYWORDS: [(&str, Shape, Type); 9] = [
    ("ptr", Shape::Pointer, Type::I64),
    ("half", Shape::Float(Format::HALF), Type::F16),
    ("bfloat", Shape::Float(Format::BFLOAT), Type::F16),
    ("float", Shape::Float(Format::SINGLE), Type::F32),
    ("double", Shape::Float(Format::DOUBLE), Type::F64),
    ("fp128", Shape::Float(Format::QUAD), Type::F128),
    ("token", Shape::Valueless("token"), Type::VOID),
    ("metadata", Shape::Valueless("metadata"), Type::VOID),
    ("label", Shape::Valueless("label"), Type::VOID),
];

impl Ty {
    pub const VOID: Self = Self(0);
    pub const I1: Self = Self(1);
    pub const I8: Self = Self(8);
    pub const I64: Self = Self(64);
    pub const PTR: Self = Self(WIDEST + 1);
    pub const BFLOAT: Self = Self(WIDEST + 3);
    pub const FLOAT: Self = Self(WIDEST + 4);
    pub const TOKEN: Self = Self(WIDEST + 7);
    pub const METADATA: Self = Self(WIDEST + 8);
    pub const LABEL: Self = Self(WIDEST + 9);

    /// The integer of 1 to 128 bits.
    pub const fn int(bits: u32) -> Self {
        Self(bits)
    }

    /// The width, if this is an integer of up to 128 bits.
    #[inline]
    pub fn int_bits(self) -> Option<u32> {
        (1..=WIDEST).contains(&self.0).then_some(self.0)
    }
}

/// The widths of a float's fields.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Format {
    pub exponent: u32,
    pub fraction: u32,
}

impl Format {
    pub const HALF: Self = Self { exponent: 5, fraction: 10 };
    pub const BFLOAT: Self = Self { exponent: 8, fraction: 7 };
    pub const SINGLE: Self = Self { exponent: 8, fraction: 23 };
    pub const DOUBLE: Self = Self { exponent: 11, fraction: 52 };
    pub const QUAD: Self = Self { exponent: 15, fraction: 112 };

    pub fn bits(self) -> u32 {
        1 + self.exponent + self.fraction
    }

    /// The bits of positive infinity.
    pub fn infinity(self) -> u128 {
        ((1 << self.exponent) - 1) << self.fraction
    }
}

pub(super) type TypeList = SmallVec<[Ty; 6]>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Int(u32),
    Float(Format),
    Pointer,
    /// On a GPU, where address spaces differ.
    PointerInto(AddressSpace),
    Vector {
        lane: Ty,
        count: u32,
        scalable: bool,
    },
    Array {
        element: Ty,
        count: u64,
    },
    Struct {
        fields: TypeList,
        packed: bool,
    },
    Function {
        result: Ty,
        params: TypeList,
        variadic: bool,
    },
    /// A named structure with no fields given, or none yet.
    Opaque,
    Valueless(&'static str),
    /// A type of other machines, which may be mentioned but not used.
    Foreign(&'static str),
}

struct Entry<'a> {
    shape: Shape,
    name: Option<Name<'a>>,
    /// What holds it, if one IR value does.
    ir: Type,
    layout: Option<Layout>,
    /// A structure's fields, once it has its layout.
    members: Box<[Member]>,
}

pub(super) struct Types<'a> {
    entries: Vec<Entry<'a>>,
    interned: FxHashMap<Shape, Ty>,
    /// Each name's type and, until it is defined, where it was first mentioned.
    named: FxHashMap<Name<'a>, (Ty, Option<Mark>)>,
    pub data_layout: DataLayout,
}

/// The narrowest IR integer of at least `bits` bits.
#[inline]
pub(super) fn container(bits: u32) -> Type {
    Type::int_of_bytes(bits.div_ceil(8).next_power_of_two())
}

impl<'a> Types<'a> {
    pub fn new() -> Self {
        let (interned, named) = Default::default();
        let mut types =
            Self { entries: Vec::new(), interned, named, data_layout: DataLayout::default() };
        types.add(Shape::Valueless("void"), Type::VOID);
        for bits in 1..=WIDEST {
            types.add(Shape::Int(bits), container(bits));
        }
        for (_, shape, ir) in &KEYWORDS {
            types.add(shape.clone(), *ir);
        }
        types
    }

    fn add(&mut self, shape: Shape, ir: Type) -> Ty {
        self.entries.push(Entry { shape, name: None, ir, layout: None, members: Box::default() });
        Ty(self.entries.len() as u32 - 1)
    }

    pub fn intern(&mut self, shape: Shape) -> Ty {
        if let Some(&ty) = self.interned.get(&shape) {
            return ty;
        }
        let ir = match shape {
            Shape::Vector { lane, .. } if self.narrow_space(lane).is_some() => None,
            Shape::Vector { lane, count, scalable } => self.vector(lane, count, scalable),
            Shape::PointerInto(_) => Some(Type::I64),
            _ => None,
        };
        let ty = self.add(shape.clone(), ir.unwrap_or(Type::VOID));
        self.interned.insert(shape, ty);
        ty
    }

    fn vector(&self, lane: Ty, count: u32, scalable: bool) -> Option<Type> {
        let fixed = if lane == Ty::I1 { Type::mask(count) } else { self.ir(lane).ok()?.by(count) }?;
        if scalable { fixed.scalable() } else { Some(fixed) }
    }

    #[inline]
    fn entry(&self, ty: Ty) -> &Entry<'a> {
        &self.entries[ty.0 as usize]
    }

    fn entry_mut(&mut self, ty: Ty) -> &mut Entry<'a> {
        &mut self.entries[ty.0 as usize]
    }

    #[inline]
    pub fn shape(&self, ty: Ty) -> &Shape {
        &self.entry(ty).shape
    }

    /// Whether one IR value holds a value of this type.
    #[inline]
    pub fn is_held(&self, ty: Ty) -> bool {
        self.entry(ty).ir != Type::VOID
    }

    /// The IR type that holds a scalar or a vector.
    #[inline]
    pub fn ir(&self, ty: Ty) -> Result<Type> {
        if self.is_held(ty) { Ok(self.entry(ty).ir) } else { Err(self.refusal(ty)) }
    }

    /// The width, if this is an integer that is held as several words.
    #[inline]
    pub fn wide_bits(&self, ty: Ty) -> Option<u32> {
        match *self.shape(ty) {
            Shape::Int(bits) if bits > WIDEST && u64::from(bits) <= limits::INTEGER.most => {
                Some(bits)
            }
            _ => None,
        }
    }

    /// Says why one IR value cannot hold a `ty`.
    #[cold]
    pub fn refusal(&self, ty: Ty) -> Error {
        let name = self.show(ty);
        let refusal = Error::unsupported(format!("the type `{name}` is not supported"));
        match self.shape(ty) {
            _ if self.wide_bits(ty).is_some() => {
                Error::unsupported(format!("the type `{name}` is not supported here")).help(
                    "past 128 bits, integers can only be moved, added, subtracted, shifted, \
                     compared, resized and combined bit by bit",
                )
            }
            &Shape::Int(bits) if bits > WIDEST => limits::INTEGER.refusal(bits.into()),
            Shape::Int(_) => refusal,
            &Shape::Vector { count, .. } if count > Type::MAX_LANES => {
                limits::VECTOR.refusal(count.into())
            }
            Shape::Vector { .. } => refusal.help(
                "lanes have up to 128 bits; if the vector is scalable, their number is a power of \
                 two from 2 on",
            ),
            Shape::Foreign(_) => refusal,
            _ => Error::invalid(format!("a scalar or a vector is needed here, not `{name}`")),
        }
    }

    /// A vector's lane, or else the type itself.
    #[inline]
    pub fn lane(&self, ty: Ty) -> Ty {
        if let Shape::Vector { lane, .. } = *self.shape(ty) { lane } else { ty }
    }

    /// A vector's least number of lanes, and whether it is scalable.
    #[inline]
    pub fn lanes(&self, ty: Ty) -> Option<(u32, bool)> {
        match *self.shape(ty) {
            Shape::Vector { count, scalable, .. } => Some((count, scalable)),
            _ => None,
        }
    }

    /// As many of `lane` as `ty` has lanes.
    #[inline]
    pub fn with_lane(&mut self, ty: Ty, lane: Ty) -> Ty {
        let Some((count, scalable)) = self.lanes(ty) else { return lane };
        self.intern(Shape::Vector { lane, count, scalable })
    }

    /// The format of a float, or of a vector's lanes.
    pub fn format(&self, ty: Ty) -> Option<Format> {
        if let Shape::Float(format) = *self.shape(self.lane(ty)) { Some(format) } else { None }
    }

    /// The bits in a scalar or a vector, or else zero.
    pub fn bits(&self, ty: Ty) -> u64 {
        match *self.shape(ty) {
            Shape::Int(bits) => bits.into(),
            Shape::Float(format) => format.bits().into(),
            Shape::PointerInto(space) if space.is_narrow() => 32,
            Shape::Pointer | Shape::PointerInto(_) => 64,
            Shape::Vector { lane, count, .. } => self.bits(lane) * u64::from(count),
            _ => 0,
        }
    }

    /// How many fields or elements an aggregate has.
    pub fn member_count(&self, ty: Ty) -> Option<u64> {
        match self.shape(ty) {
            Shape::Array { count, .. } => Some(*count),
            Shape::Struct { fields, .. } => Some(fields.len() as u64),
            _ => None,
        }
    }

    /// The name that is mentioned first among those that nothing defines.
    pub fn first_undefined(&self) -> Option<(&Name<'a>, Mark)> {
        let undefined = self.named.iter().filter_map(|(name, entry)| Some((name, entry.1?)));
        undefined.min_by_key(|(_, mark)| mark.line)
    }

    /// The type as LLVM writes it.
    pub fn show(&self, ty: Ty) -> impl Display {
        from_fn(move |f| self.write(f, ty))
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, ty: Ty) -> fmt::Result {
        let brief = |ty: Ty| from_fn(move |f| self.write_brief(f, ty));
        let list = |types: &[Ty]| {
            types.iter().map(|&ty| brief(ty).to_string()).collect::<Vec<_>>().join(", ")
        };
        match self.shape(ty) {
            _ if self.entry(ty).name.is_some() => self.write_brief(f, ty),
            Shape::Array { element, count } => write!(f, "[{count} x {}]", brief(*element)),
            Shape::Struct { fields, packed: false } => write!(f, "{{ {} }}", list(fields)),
            Shape::Struct { fields, packed: true } => write!(f, "<{{ {} }}>", list(fields)),
            Shape::Function { result, params, variadic } => {
                let more = if *variadic { ", ..." } else { "" };
                write!(f, "{} ({}{more})", brief(*result), list(params))
            }
            _ => self.write_brief(f, ty),
        }
    }

    /// Leaves out what an aggregate holds, which aliases can make longer than the whole text.
    fn write_brief(&self, f: &mut fmt::Formatter<'_>, ty: Ty) -> fmt::Result {
        if let Some(name) = &self.entry(ty).name {
            return write!(f, "%{name}");
        }
        match self.shape(ty) {
            Shape::Int(bits) => write!(f, "i{bits}"),
            Shape::PointerInto(space) => write!(f, "ptr addrspace({})", *space as u8),
            Shape::Pointer | Shape::Float(_) => {
                f.write_str(KEYWORDS[(ty.0 - Ty::PTR.0) as usize].0)
            }
            Shape::Valueless(name) | Shape::Foreign(name) => f.write_str(name),
            Shape::Vector { lane, count, scalable } => {
                let scale = if *scalable { "vscale x " } else { "" };
                write!(f, "<{scale}{count} x {}>", self.show(*lane))
            }
            Shape::Array { count, .. } => write!(f, "[{count} x ...]"),
            _ => f.write_str("{ ... }"),
        }
    }
}

pub(super) fn undefined(name: &Name<'_>) -> Error {
    Error::invalid(format!("the type %{name} is not defined"))
}
