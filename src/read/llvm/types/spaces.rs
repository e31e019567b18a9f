//! AMDGPU's address spaces.
//!
//! The IR holds every pointer as a flat `i64`. One into local or private memory has 32 bits in
//! LLVM, which are its low word; they gain the high word wherever they become a pointer.

use super::{Shape, Ty, Types};
use crate::Result;
use crate::ir::Space;
use crate::read::llvm::{Parser, unsupported};

const TRIPLE: &str = "amdgcn-amd-amdhsa";

/// An address space other than the flat one, by LLVM's number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::read::llvm) enum AddressSpace {
    Global = 1,
    Local = 3,
    Constant = 4,
    Private = 5,
}

impl AddressSpace {
    pub fn space(self) -> Space {
        match self {
            Self::Global | Self::Constant => Space::Global,
            Self::Local => Space::Local,
            Self::Private => Space::Private,
        }
    }

    /// Whether its pointers have 32 bits.
    pub fn is_narrow(self) -> bool {
        self.space() != Space::Global
    }
}

impl Types<'_> {
    #[inline]
    pub fn is_pointer(&self, ty: Ty) -> bool {
        ty == Ty::PTR || self.address_space(ty).is_some()
    }

    /// What a pointer points into.
    #[inline]
    pub fn address_space(&self, ty: Ty) -> Option<AddressSpace> {
        if let Shape::PointerInto(space) = *self.shape(ty) { Some(space) } else { None }
    }

    /// The address space of a pointer that has 32 bits.
    #[inline]
    pub fn narrow_space(&self, ty: Ty) -> Option<AddressSpace> {
        self.address_space(ty).filter(|space| space.is_narrow())
    }
}

impl Parser<'_> {
    /// Whether the module is for a GPU. One with no triple is if it has a kernel.
    pub fn is_for_gpu(&mut self) -> bool {
        if self.module.triple.is_none()
            && *self.has_kernel.get_or_insert_with(|| self.text.has_word("amdgpu_kernel"))
        {
            self.module.triple = Some(TRIPLE.into());
        }
        self.module.triple.as_ref().is_some_and(|triple| triple.starts_with("amdgcn"))
    }

    /// The type of a GPU's pointers into the address space `number`.
    pub fn gpu_pointer(&mut self, number: u64) -> Result<Ty> {
        use AddressSpace::*;
        match [Global, Local, Constant, Private].into_iter().find(|&it| it as u64 == number) {
            Some(space) => Ok(self.types.intern(Shape::PointerInto(space))),
            None if number == 0 => Ok(Ty::PTR),
            None => Err(unsupported(format_args!("`addrspace({number})`"))
                .help("a kernel can use the address spaces 0, 1, 3, 4 and 5")),
        }
    }
}
