//! What a function takes and gives.

use super::keywords::keywords;
use super::{Interface, Space, Type};
use smallvec::SmallVec;
use std::fmt;

keywords! {
    /// A calling convention.
    ///
    /// `Fast`, `Cold`, `WindowsFastcall`, `Winch` and `PreserveAll` compile as the target's C
    /// convention. So a function in another system's convention may only be called by eyot's code.
    #[non_exhaustive]
    CallConv {
        /// The target's C convention.
        SystemV "system_v",
        /// CLIF's default.
        Fast "fast",
        /// For functions that are rarely called.
        Cold "cold",
        /// Allows tail calls: the callee pops its stack arguments. Only for calls by eyot's code.
        Tail "tail",
        /// Windows on x86-64.
        WindowsFastcall "windows_fastcall",
        /// Apple's C convention, on AArch64. For an Apple target, `SystemV` means this too.
        AppleAarch64 "apple_aarch64",
        /// Wasmtime's baseline compiler.
        Winch "winch",
        /// In Cranelift, keeps every register. Here only its callers in eyot's code lose nothing.
        PreserveAll "preserve_all",
        /// The C convention as LLVM extends it to several results.
        Llvm "llvm",
        /// For patchpoints alone: arguments and the result are in any registers, and the callee
        /// keeps every register that is live.
        AnyReg "anyreg",
        /// A GPU kernel, which is launched rather than called.
        Kernel "kernel",
    }
}

/// How an integer is widened to fill its register or stack slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Extension {
    None,
    Zero,
    Sign,
}

/// What a parameter means to the calling convention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    Normal,
    /// The base of `stack_limit` expressions.
    VmContext,
    /// Where a result in memory goes.
    StructReturn,
    /// Points at a structure of which the callee gets a copy. `align` is a power of two's exponent.
    ByValue {
        size: u32,
        align: u8,
    },
    /// The first of `len` that go all in registers or all on the stack, where the convention says so.
    Array {
        len: u32,
        align: u8,
    },
    /// A kernel's pointer into one of a GPU's memories.
    Pointer(Space),
    /// The low half of what was an `i128`; the high half follows.
    LowHalf {
        even_register: bool,
    },
}

/// How a parameter of a flat signature uses the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stacking {
    /// It takes eight bytes or more, if it has no register.
    Slot,
    /// It takes its own size, if it has no register.
    Packed,
    /// It takes eight bytes or more, and never a register.
    Always,
}

/// A parameter or result of a [`Signature`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Param {
    pub(crate) ty: Type,
    pub(crate) extension: Extension,
    pub(crate) purpose: Purpose,
    pub(crate) stacking: Stacking,
}

impl Param {
    /// A plain value of type `ty`.
    pub const fn new(ty: Type) -> Self {
        Self { ty, extension: Extension::None, purpose: Purpose::Normal, stacking: Stacking::Slot }
    }

    /// The pointer that a stack limit is computed from: `vmctx` in text.
    pub const fn vm_context() -> Self {
        Self { purpose: Purpose::VmContext, ..Self::new(Type::I64) }
    }

    /// The pointer to a structure that C returns in memory: `sret` in text.
    pub const fn struct_return() -> Self {
        Self { purpose: Purpose::StructReturn, ..Self::new(Type::I64) }
    }

    /// The address of a structure that is passed by value: `i64 sarg(size, align)` in text.
    ///
    /// The callee gets the address of a copy of its own. This is LLVM's `byval`.
    pub const fn by_value(size: u32, align: u32) -> Self {
        Self { purpose: Purpose::ByValue { size, align: exponent(align) }, ..Self::new(Type::I64) }
    }

    /// The first of `len` parameters of one type that are one array: `array(len, align)` in text.
    ///
    /// AArch64 passes a small structure so: all in registers, or else packed on the stack.
    #[must_use]
    pub const fn starting_array(self, len: u32, align: u32) -> Self {
        Self { purpose: Purpose::Array { len, align: exponent(align) }, ..self }
    }

    /// Passed zero-extended, as C passes unsigned types of 8 and 16 bits: `uext` in text.
    ///
    /// Leave it off a `uint32_t`, which RISC-V's C convention sign-extends.
    #[must_use]
    pub const fn zero_extended(self) -> Self {
        Self { extension: Extension::Zero, ..self }
    }

    /// Passed sign-extended, as C passes narrow signed types: `sext` in text.
    #[must_use]
    pub const fn sign_extended(self) -> Self {
        Self { extension: Extension::Sign, ..self }
    }

    pub(crate) fn is_structure(self) -> bool {
        matches!(self.purpose, Purpose::ByValue { .. })
    }

    /// The value's type.
    pub const fn ty(self) -> Type {
        self.ty
    }
}

/// Of the least power of two that is no less than `align`.
const fn exponent(align: u32) -> u8 {
    (align as u64).next_power_of_two().trailing_zeros() as u8
}

impl From<Type> for Param {
    fn from(ty: Type) -> Self {
        Self::new(ty)
    }
}

/// A function's parameters, results and calling convention.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub(crate) params: SmallVec<[Param; 10]>,
    pub(crate) results: SmallVec<[Param; 4]>,
    pub(crate) conv: CallConv,
    /// If it is variadic, how many of the parameters are not extra arguments.
    pub(crate) fixed: Option<u32>,
    pub(crate) returns_twice: bool,
    pub(crate) sme: Interface,
}

impl Signature {
    /// A signature in the C convention.
    pub fn new(params: &[Type], results: &[Type]) -> Self {
        let plain = |&ty: &Type| Param::new(ty);
        Self::from_params(params.iter().map(plain), results.iter().map(plain))
    }

    /// A signature in the C convention whose parameters or results have attributes.
    pub fn from_params(
        params: impl IntoIterator<Item = Param>,
        results: impl IntoIterator<Item = Param>,
    ) -> Self {
        Self {
            params: params.into_iter().collect(),
            results: results.into_iter().collect(),
            conv: CallConv::SystemV,
            fixed: None,
            returns_twice: false,
            sme: Interface::default(),
        }
    }

    /// The same signature in another convention.
    #[must_use]
    pub fn with_call_conv(self, conv: CallConv) -> Self {
        Self { conv, ..self }
    }

    /// The signature of a C function that takes more arguments after its first `fixed`.
    ///
    /// For a call, list the extra arguments as parameters too, promoted as C promotes them.
    #[must_use]
    pub fn variadic(self, fixed: usize) -> Self {
        Self { fixed: Some(fixed.try_into().unwrap_or(u32::MAX)), ..self }
    }

    /// The signature of a function that may return more than once, as `setjmp` does.
    #[must_use]
    pub fn returning_twice(self) -> Self {
        Self { returns_twice: true, ..self }
    }

    /// The parameters.
    pub fn params(&self) -> &[Param] {
        &self.params
    }

    /// The results.
    pub fn results(&self) -> &[Param] {
        &self.results
    }

    /// The calling convention.
    pub fn call_conv(&self) -> CallConv {
        self.conv
    }

    #[inline]
    pub(crate) fn has_scalable(&self) -> bool {
        self.params.iter().chain(&self.results).any(|param| param.ty.is_scalable())
    }

    pub(crate) fn has_structures(&self) -> bool {
        self.params.iter().any(|param| param.is_structure())
    }

    /// Whether a call with this signature may reach a function defined with `other`.
    pub(crate) fn can_call(&self, other: &Self) -> bool {
        // C may call a function by a type other than its own.
        (self.conv == CallConv::Llvm || self.agrees_with(other))
            && (self.conv == CallConv::Tail) == (other.conv == CallConv::Tail)
    }

    /// Whether a call with this signature has the types of a function defined with `other`.
    pub(crate) fn agrees_with(&self, other: &Self) -> bool {
        let same = |a: &[Param], b: &[Param]| a.iter().map(|p| p.ty).eq(b.iter().map(|p| p.ty));
        let fixed = other.fixed.and(self.fixed).and_then(|count| self.params.get(..count as usize));
        same(fixed.unwrap_or(&self.params), &other.params) && same(&self.results, &other.results)
    }
}

// By hand, because a `SmallVec` clones item by item.
impl Clone for Signature {
    fn clone(&self) -> Self {
        let (params, results) = (self.params[..].into(), self.results[..].into());
        Self { params, results, ..*self }
    }
}

impl fmt::Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let extension = match self.extension {
            Extension::None => "",
            Extension::Zero => " uext",
            Extension::Sign => " sext",
        };
        write!(f, "{}{extension}", self.ty)?;
        match self.purpose {
            Purpose::Normal | Purpose::LowHalf { .. } => Ok(()),
            Purpose::Pointer(space) => write!(f, " {space}"),
            Purpose::VmContext => f.write_str(" vmctx"),
            Purpose::StructReturn => f.write_str(" sret"),
            Purpose::ByValue { size, align } => write!(f, " sarg({size}, {})", 1u64 << align),
            Purpose::Array { len, align } => write!(f, " array({len}, {})", 1u64 << align),
        }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |items: &[Param]| items.iter().map(Param::to_string).collect::<Vec<_>>();
        let mut params = list(&self.params);
        if let Some(fixed) = self.fixed {
            params.insert(params.len().min(fixed as usize), "...".into());
        }
        write!(f, "({})", params.join(", "))?;
        if !self.results.is_empty() {
            write!(f, " -> {}", list(&self.results).join(", "))?;
        }
        let twice = if self.returns_twice { " returns_twice" } else { "" };
        write!(f, " {}{twice}{}", self.conv, self.sme)
    }
}
