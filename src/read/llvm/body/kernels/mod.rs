//! GPU kernels: their parameters, pointers, local memory and fences.

mod bfloat;
mod math;

use super::Body;
use super::memory::Place;
use crate::ir::{IntCC, KernelAttributes, Opcode, Param, Scope, Signature, Space, Type, Value};
use crate::read::llvm::attributes::{Passing, alignment, refusal};
use smallvec::smallvec;

use crate::read::llvm::symbols::{Header, Kind, SymbolId};
use crate::read::llvm::types::{AddressSpace, Ty};
use crate::read::llvm::{Parser, unsupported};
use crate::{Error, Result, limits};
use rustc_hash::FxHashMap;

/// The local variables that a kernel has used so far.
#[derive(Default)]
pub(super) struct LocalMemory {
    offsets: FxHashMap<SymbolId, u32>,
    /// The greatest alignment of those that a launch sizes.
    launch_align: u32,
}

impl<'a> Parser<'a> {
    /// An aggregate goes whole, as C lays it out.
    pub(super) fn kernel_signature(&mut self, header: &Header<'a>) -> Result<Signature> {
        if header.result.0 != Ty::VOID || header.variadic || !self.is_for_gpu() {
            return Err(Error::invalid(
                "an `amdgpu_kernel` returns `void`, is not variadic, and is in a module for amdgcn",
            ));
        }
        let params = header.params.iter().map(|(ty, passing)| self.kernel_param(*ty, passing));
        Ok(Signature::kernel(params.collect::<Result<Vec<_>>>()?))
    }

    fn kernel_param(&mut self, ty: Ty, passing: &Passing<'a>) -> Result<Param> {
        if let Some(name) = passing.refused.or(passing.by_value.map(|_| "byval")) {
            return Err(refusal(name));
        }
        let whole = passing.by_reference.or(self.is_passed_whole(ty).then_some(ty));
        Ok(match (whole, self.types.address_space(ty)) {
            (Some(whole), _) => {
                let layout = self.types.layout(whole)?;
                let size = layout.size as usize;
                limits::KERNEL_ARGUMENTS.check(size)?;
                let align = passing.align.map_or(layout.align, u64::from);
                Param::by_value(size as u32, alignment(align)?)
            }
            (_, Some(space)) => Param::pointer(space.space()),
            _ => Param::new(self.types.ir(ty)?),
        })
    }

    /// Whether a kernel's argument lies in memory otherwise than the IR's type for it would.
    fn is_passed_whole(&self, ty: Ty) -> bool {
        let is_packed =
            |ir: Type| ir.is_vector() && (ir.is_mask() || self.types.bits(ty) != ir.bits().into());
        self.types.ir(ty).map_or(true, is_packed)
    }
}

impl Body<'_, '_> {
    pub fn kernel_parameters(&mut self) -> Result<()> {
        let header = self.header;
        for (index, (&(ty, _), name)) in header.params.iter().zip(&header.names).enumerate() {
            let mut parts = smallvec![self.b.param(index)];
            if self.p.is_passed_whole(ty) {
                let place = Place::new(parts[0], false).inside(Some(AddressSpace::Constant));
                parts = self.load_parts(ty, place)?;
            } else {
                self.receive(ty, &Passing::default(), &mut parts)?;
            }
            self.define(name.clone(), ty, &parts)?;
        }
        Ok(())
    }

    /// The kernel's attributes, once its local memory is all known.
    pub fn kernel_attributes(&mut self, stated: KernelAttributes) -> KernelAttributes {
        let local_memory = self.b.reserve_local(0, self.local_memory.launch_align.max(1));
        KernelAttributes { local_memory, ..stated }
    }

    /// The pointer of type `ty` that LLVM has these bits for.
    pub fn pointer_from_bits(&mut self, ty: Ty, bits: Value) -> Value {
        let base = match self.p.types.narrow_space(ty) {
            Some(AddressSpace::Local) => self.b.gpu_value("amdgcn.local.base"),
            Some(_) => self.b.gpu_value("amdgcn.private.base"),
            None => return bits,
        };
        let offset = self.resize(bits, Type::I32, false);
        let offset = self.b.uextend(Type::I64, offset);
        self.b.iadd(base, offset)
    }

    /// The bits that LLVM has for a value of type `ty`.
    #[inline]
    pub fn pointer_bits(&mut self, ty: Ty, x: Value) -> Value {
        if self.p.types.narrow_space(ty).is_some() { self.b.ireduce(Type::I32, x) } else { x }
    }

    /// `addrspacecast` to or from a pointer of 32 bits. Null is all ones there.
    pub fn cast_address_space(&mut self, from: Ty, x: Value, to: Ty) -> Value {
        let is_narrow = self.p.types.narrow_space(from).is_some();
        if from == to || is_narrow && self.b.func.node(x).op == Opcode::StackAddr {
            return x;
        }
        let bits = self.pointer_bits(from, x);
        let null = self.like(bits, if is_narrow { u128::MAX } else { 0 });
        let is_null = self.b.icmp(IntCC::Eq, bits, null);
        let other_null = self.b.iconst(Type::I64, if is_narrow { 0 } else { -1 });
        let other_null = self.pointer_from_bits(to, other_null);
        self.b.select(is_null, other_null, x)
    }

    /// The address of a variable in local memory, which gets its place when it is first used.
    pub fn local_variable(&mut self, id: SymbolId) -> Result<Value> {
        let global = &self.p.symbols[id];
        let (Kind::Variable { ty, align, .. }, true) = (&global.kind, self.b.func.is_kernel())
        else {
            return Err(unsupported("local memory that is not a variable of a kernel"));
        };
        let (ty, align, is_defined) = (*ty, *align, global.definition.is_some());
        let layout = self.p.types.layout(ty)?;
        let align = alignment(align.unwrap_or(layout.align))?;
        if !is_defined && layout.size == 0 {
            self.local_memory.launch_align = self.local_memory.launch_align.max(align);
            return Ok(self.b.launch_memory());
        }
        let size = u32::try_from(layout.size).unwrap_or(u32::MAX);
        // A wide access to LDS is quick only where it is aligned.
        let align = align.max(1 << size.clamp(1, 16).ilog2());
        let offset = *self
            .local_memory
            .offsets
            .entry(id)
            .or_insert_with(|| self.b.reserve_local(size, align));
        let base = self.b.gpu_value("amdgcn.local.base");
        Ok(self.b.iadd(base, i64::from(offset)))
    }

    /// The scope that `syncscope` names. A CPU's is always the system.
    pub fn scope_named(&mut self, name: &str) -> Result<Scope> {
        match name.strip_suffix("one-as").map_or(name, |name| name.trim_end_matches('-')) {
            _ if !self.b.func.is_kernel() => Ok(Scope::System),
            "" => Ok(Scope::System),
            "singlethread" => Ok(Scope::Wavefront),
            "cluster" => Ok(Scope::Agent),
            other => Scope::from_name(other)
                .ok_or_else(|| unsupported(format_args!("the scope \"{name}\""))),
        }
    }

    /// A kernel's `fence`, with LLVM's word for its ordering.
    pub fn kernel_fence(&mut self, scope: Scope, ordering: &str) {
        match ordering {
            "acquire" | "release" => {
                self.b.intrinsic(&format!("amdgcn.{ordering}"), &[], &[scope as i64]);
            }
            _ => self.b.scoped_fence(scope),
        }
    }
}

impl Place {
    /// With what a pointer's type promises.
    #[inline]
    pub fn inside(self, space: Option<AddressSpace>) -> Self {
        let flags = match space {
            None => return self,
            Some(AddressSpace::Constant) => self.flags.readonly().in_space(Space::Global),
            Some(space) => self.flags.in_space(space.space()),
        };
        Self { flags, ..self }
    }
}

/// The greatest of the sizes in `"amdgpu-flat-work-group-size"="1,256"`.
pub(super) fn max_group_size(sizes: &str) -> Result<u32> {
    let most = sizes.split_once(',').and_then(|(_, most)| most.trim().parse().ok());
    most.ok_or_else(|| Error::invalid("\"amdgpu-flat-work-group-size\" must be two numbers"))
}
