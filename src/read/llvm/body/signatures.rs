//! The IR's signatures for LLVM's functions and calls. An aggregate goes as its parts.

use super::Body;
use crate::ir::{Extension, Param, SigRef, Signature, Value};
use crate::read::llvm::attributes::{Attribute, Passing, alignment, call_conv, refusal};
use crate::read::llvm::symbols::Header;
use crate::read::llvm::types::{Shape, Ty};
use crate::read::llvm::{Parser, unsupported};
use crate::{Result, limits};

impl<'a> Parser<'a> {
    pub(super) fn own_signature(&mut self, header: &Header<'a>) -> Result<Signature> {
        if header.convention == "amdgpu_kernel" {
            return self.kernel_signature(header);
        }
        let fixed = header.variadic.then_some(header.params.len());
        let mut signature = self.signature(&header.result, header.params.iter().copied(), fixed)?;
        for attribute in self.expanded(&header.attributes) {
            if let Attribute::Sme(sme) = attribute {
                sme.add_to_interface(&mut signature.sme)?;
            }
        }
        Ok(signature.with_call_conv(call_conv(&header.convention)?))
    }

    /// `fixed` says how many of `params` come before the extra arguments, if there may be any.
    pub(super) fn signature(
        &mut self,
        result: &(Ty, Passing<'a>),
        params: impl Iterator<Item = (Ty, Passing<'a>)>,
        fixed: Option<usize>,
    ) -> Result<Signature> {
        let (mut signature, mut fixed_parts) = (Signature::new(&[], &[]), 0);
        for (index, (ty, passing)) in params.enumerate() {
            let start = signature.params.len();
            self.add_params(ty, &passing, &mut signature.params)?;
            limits::PARAMS.check(signature.params.len())?;
            if let (Shape::Array { .. }, parts @ [_, ..]) =
                (self.types.shape(ty), &mut signature.params[start..])
                && parts.iter().all(|part| *part == parts[0])
            {
                let align = alignment(passing.stack_align.unwrap_or(8).into())?;
                parts[0] = parts[0].starting_array(parts.len() as u32, align);
            }
            if Some(index) < fixed {
                fixed_parts = signature.params.len();
            }
        }
        self.add_params(result.0, &result.1, &mut signature.results)?;
        Ok(if fixed.is_some() { signature.variadic(fixed_parts) } else { signature })
    }

    fn add_params(
        &mut self,
        ty: Ty,
        passing: &Passing<'a>,
        params: &mut impl Extend<Param>,
    ) -> Result<()> {
        if let Some(name) = passing.refused {
            return Err(refusal(name));
        }
        if passing.by_value.is_some() || passing.struct_return {
            self.same_type(ty, Ty::PTR)?;
        }
        if let Some(pointee) = passing.by_value {
            let layout = self.types.layout(pointee)?;
            limits::BY_VALUE.check(layout.size)?;
            let align = passing.stack_align.or(passing.align).map_or(layout.align, u64::from);
            params.extend([Param::by_value(layout.size as u32, alignment(align)?)]);
        } else if passing.struct_return {
            params.extend([Param::struct_return()]);
        } else {
            if !self.types.is_held(ty)
                && self.types.part_count(ty)? > 0
                && self.types.layout(ty)?.wide
            {
                return Err(unsupported(format_args!(
                    "passing or returning `{}`",
                    self.types.show(ty)
                ))
                .help("pass a pointer to an integer of more than 128 bits"));
            }
            for (part, _) in self.types.parts(ty)? {
                let extension = passing.extension.filter(|_| part.int_bits().is_some());
                let extension = extension.unwrap_or(Extension::None);
                params.extend([Param { extension, ..Param::new(self.types.ir(part)?) }]);
            }
        }
        Ok(())
    }
}

impl Body<'_, '_> {
    pub fn intern_signature(&mut self, signature: Signature) -> SigRef {
        let entry = self.s.signatures.entry(signature);
        *entry.or_insert_with_key(|signature| self.b.signature(signature.clone()))
    }

    /// Makes parts that are about to be passed or returned what `passing` promises.
    #[inline]
    pub fn send(&mut self, ty: Ty, passing: &Passing<'_>, parts: &mut [Value]) -> Result<()> {
        if passing.extension == Some(Extension::Sign) {
            self.each_integer(ty, parts, |this, part, bits| {
                if this.b.type_of(part).is_int() { this.signed(part, bits) } else { part }
            })?;
        }
        Ok(())
    }

    /// Clears the spare bits of parts that have arrived, unless the sender has promised to.
    #[inline]
    pub fn receive(&mut self, ty: Ty, passing: &Passing<'_>, parts: &mut [Value]) -> Result<()> {
        if passing.extension == Some(Extension::Zero) && ty.int_bits().is_some() {
            return Ok(());
        }
        self.each_integer(ty, parts, Self::wrap)
    }

    fn each_integer(
        &mut self,
        ty: Ty,
        parts: &mut [Value],
        change: impl Fn(&mut Self, Value, u32) -> Value,
    ) -> Result<()> {
        for (part, (ty, _)) in parts.iter_mut().zip(self.p.types.parts(ty)?) {
            if let Some(bits) = self.p.types.lane(ty).int_bits() {
                *part = change(self, *part, bits);
            }
        }
        Ok(())
    }
}
