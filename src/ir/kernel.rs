//! GPU kernels: their arguments, their memories and their work-groups.
//!
//! Every address is a flat `i64`. Local and private memory each lie in a window that starts at a
//! multiple of 2^32, so the low word of such an address is its offset. An access's [`Space`] is
//! only a promise of which window it is in.

use super::keywords::keywords;
use super::verify::require;
use super::{Builder, CallConv, Function, MemFlags, Param, Purpose, Signature, Type, Value};
use crate::{Error, Result, limits};
use std::fmt;

keywords! {
    /// One of a GPU's memories.
    #[non_exhaustive]
    Space {
        /// The device's memory, which all work-items see.
        Global "global",
        /// What a work-group shares: the LDS.
        Local "local",
        /// A work-item's stack slots.
        Private "private",
    }
}

keywords! {
    /// The work-items with which an atomic access or a fence synchronises.
    #[non_exhaustive]
    Scope {
        /// Those of every device, and the host.
        System "system",
        /// Those of this device.
        Agent "agent",
        /// Those of this work-group.
        Workgroup "workgroup",
        /// Those of this wave.
        Wavefront "wavefront",
    }
}

keywords! {
    /// One dimension of a grid of work-items.
    Axis { X "x", Y "y", Z "z", }
}

/// The alignment of local memory that is sized at launch.
const LAUNCH_ALIGNMENT: u32 = 16;
/// The bytes of hidden arguments, and where the block counts and group sizes are among them.
const HIDDEN_BYTES: u32 = 256;
const GROUP_COUNTS_AT: i32 = 0;
const GROUP_SIZES_AT: i32 = 12;

impl Param {
    /// A kernel's pointer into `space`, as in `i64 global`.
    ///
    /// The launch gives a buffer for a global pointer, and a size for a local one.
    pub const fn pointer(space: Space) -> Self {
        Self { purpose: Purpose::Pointer(space), ..Self::new(Type::I64) }
    }
}

impl Signature {
    /// The signature of a GPU kernel: `kernel` in text.
    pub fn kernel(params: impl IntoIterator<Item = Param>) -> Self {
        Self::from_params(params, []).with_call_conv(CallConv::Kernel)
    }
}

/// What a kernel says of its work-groups.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct KernelAttributes {
    /// Bytes of local memory, before any that a launch adds.
    pub local_memory: u32,
    pub max_group_size: Option<u32>,
    /// The one size with which it may be launched.
    pub group_size: Option<[u32; 3]>,
}

impl KernelAttributes {
    /// The most work-items that a group may have.
    pub fn max_group_size(&self) -> u32 {
        let exact = self.group_size.map(|size| size.into_iter().fold(1, u32::saturating_mul));
        exact.or(self.max_group_size).unwrap_or(limits::GROUP_SIZE.most as u32)
    }
}

impl fmt::Display for KernelAttributes {
    /// As declarations, a line each.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.local_memory > 0 {
            writeln!(f, "    local_memory = {}", self.local_memory)?;
        }
        if let Some(size) = self.max_group_size {
            writeln!(f, "    max_group_size = {size}")?;
        }
        self.group_size
            .iter()
            .try_for_each(|[x, y, z]| writeln!(f, "    group_size = {x}, {y}, {z}"))
    }
}

/// Where a kernel's parameter lies among its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Argument {
    pub offset: u32,
    pub size: u32,
    /// What it points into, if it is a pointer.
    pub space: Option<Space>,
}

/// The memory in which a launch passes a kernel's arguments.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct KernelLayout {
    /// One for each parameter.
    pub arguments: Vec<Argument>,
    /// Where the hidden arguments start, if the kernel reads any.
    pub hidden: Option<u32>,
    pub size: u32,
    pub align: u32,
}

impl Function {
    pub(crate) fn is_kernel(&self) -> bool {
        self.signature.conv == CallConv::Kernel
    }

    fn uses_intrinsic(&self, name: &str) -> bool {
        self.intrinsics().any(|(_, row)| row.name == name)
    }

    pub(crate) fn kernel_layout(&self) -> KernelLayout {
        let mut layout = KernelLayout { align: 4, ..KernelLayout::default() };
        let mut place = |size: u32, align: u32| {
            let offset = layout.size.checked_next_multiple_of(align).unwrap_or(u32::MAX);
            (layout.size, layout.align) = (offset.saturating_add(size), layout.align.max(align));
            offset
        };
        let arguments = self.signature.params.iter().map(|param| {
            let natural = param.ty.bytes().next_power_of_two();
            let (size, align, space) = match param.purpose {
                Purpose::ByValue { size, align } => (size, 1 << align, None),
                Purpose::Pointer(Space::Local) => (4, 4, Some(Space::Local)),
                Purpose::Pointer(space) => (natural, natural, Some(space)),
                _ => (natural, natural, None),
            };
            Argument { offset: place(size, align), size, space }
        });
        let arguments = arguments.collect();
        let hidden = self.uses_intrinsic("amdgcn.implicitarg.ptr").then(|| place(HIDDEN_BYTES, 8));
        // The last argument is read as part of a word.
        let size = layout.size.saturating_add(3) & !3;
        KernelLayout { arguments, hidden, size, ..layout }
    }

    /// The bytes of local memory that come before those which a launch adds.
    pub(crate) fn local_bytes(&self) -> u32 {
        let bytes = self.attributes.kernel.local_memory;
        match self.uses_intrinsic("amdgcn.groupstaticsize") {
            true => bytes.next_multiple_of(LAUNCH_ALIGNMENT),
            false => bytes,
        }
    }

    pub(super) fn verify_kernel(&self) -> Result<()> {
        let (Signature { params, results, fixed, .. }, own) =
            (&self.signature, &self.attributes.kernel);
        let is_pointer = |param: &&Param| matches!(param.purpose, Purpose::Pointer(_));
        let mut called = self.signatures.iter();
        require!(called.all(|it| it.conv != CallConv::Kernel), "a `kernel` cannot be called");
        if !self.is_kernel() {
            let is_plain = *own == KernelAttributes::default();
            require!(is_plain, "only a `kernel` has local memory or a group size");
            let has_pointer = params.iter().chain(results).any(|param| is_pointer(&param));
            require!(!has_pointer, "only a `kernel` has `global` or `local` parameters");
            return Ok(());
        }
        require!(results.is_empty(), "a `kernel` cannot have results");
        require!(fixed.is_none(), "a `kernel` cannot be variadic");
        for param in params {
            let fits = match param.purpose {
                Purpose::Normal => !param.ty.is_mask() && !param.ty.is_scalable(),
                Purpose::Pointer(space) => param.ty == Type::I64 && space != Space::Private,
                other => matches!(other, Purpose::ByValue { .. }),
            };
            require!(fits, "a `kernel` cannot take `{param}`");
        }
        let (most, stated) = (own.max_group_size(), own.max_group_size);
        require!(most > 0, "a work-group needs at least one work-item");
        require!(stated.is_none_or(|it| most <= it), "`group_size` is above `max_group_size`");
        limits::GROUP_SIZE.check(stated.unwrap_or(most))?;
        let size = self.kernel_layout().size as usize;
        limits::KERNEL_ARGUMENTS.check(size)?;
        limits::LOCAL_MEMORY.check(own.local_memory)
    }
}

/// GPU kernels; see `docs/amdgpu.md`.
impl Builder {
    /// The one result of an intrinsic that takes nothing.
    pub(crate) fn gpu_value(&mut self, name: &str) -> Value {
        self.intrinsic(name, &[], &[]).first().copied().unwrap_or_default()
    }

    /// The work-item's place in its group, as an `i32`.
    pub fn workitem_id(&mut self, axis: Axis) -> Value {
        self.gpu_value(&format!("amdgcn.workitem.id.{axis}"))
    }

    /// The work-group's place in the grid, as an `i32`.
    pub fn workgroup_id(&mut self, axis: Axis) -> Value {
        self.gpu_value(&format!("amdgcn.workgroup.id.{axis}"))
    }

    /// How many work-items a group has, as an `i32`.
    pub fn workgroup_size(&mut self, axis: Axis) -> Value {
        let (hidden, flags) = self.hidden_arguments();
        self.uload16(Type::I32, flags, hidden, GROUP_SIZES_AT + 2 * axis as i32)
    }

    /// How many whole work-groups the grid has, as an `i32`.
    pub fn workgroup_count(&mut self, axis: Axis) -> Value {
        let (hidden, flags) = self.hidden_arguments();
        self.load(Type::I32, flags, hidden, GROUP_COUNTS_AT + 4 * axis as i32)
    }

    fn hidden_arguments(&mut self) -> (Value, MemFlags) {
        let flags = MemFlags::trusted().readonly().in_space(Space::Global);
        (self.gpu_value("amdgcn.implicitarg.ptr"), flags)
    }

    /// Promises that no launch has more than `work_items` in a group. The default is 1024.
    pub fn set_max_group_size(&mut self, work_items: u32) {
        self.func.attributes.kernel.max_group_size = Some(work_items);
    }

    /// Promises that every launch has groups of exactly this size.
    pub fn set_group_size(&mut self, size: [u32; 3]) {
        self.func.attributes.kernel.group_size = Some(size);
    }

    /// The address of `size` new bytes that the work-group shares. They start undefined.
    pub fn local_memory(&mut self, size: u32, align: u32) -> Value {
        let offset = self.reserve_local(size, align);
        let base = self.gpu_value("amdgcn.local.base");
        self.iadd(base, i64::from(offset))
    }

    /// The address of the local memory whose size the launch gives. It is aligned to 16.
    pub fn launch_memory(&mut self) -> Value {
        let (base, size) =
            (self.gpu_value("amdgcn.local.base"), self.gpu_value("amdgcn.groupstaticsize"));
        let size = self.uextend(Type::I64, size);
        self.iadd(base, size)
    }

    /// Adds to the kernel's local memory, and gives the offset of what it added.
    pub(crate) fn reserve_local(&mut self, size: u32, align: u32) -> u32 {
        if !align.is_power_of_two() {
            self.fail("the alignment of local memory is not a power of two".into());
        }
        let used = &mut self.func.attributes.kernel.local_memory;
        let offset = used.checked_next_multiple_of(align).unwrap_or(u32::MAX);
        *used = offset.saturating_add(size);
        offset
    }

    /// Waits for the whole work-group, each of which then sees what the others have stored.
    pub fn workgroup_barrier(&mut self) {
        let scope = [Scope::Workgroup as i64];
        self.intrinsic("amdgcn.release", &[], &scope);
        self.intrinsic("amdgcn.s.barrier", &[], &[]);
        self.intrinsic("amdgcn.acquire", &[], &scope);
    }

    /// A fence that orders accesses for the work-items in `scope`.
    pub fn scoped_fence(&mut self, scope: Scope) {
        self.intrinsic("amdgcn.release", &[], &[scope as i64]);
        self.intrinsic("amdgcn.acquire", &[], &[scope as i64]);
    }
}
