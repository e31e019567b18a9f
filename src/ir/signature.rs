//! What a function takes and gives.

use super::Type;
use super::immediates::keywords;
use smallvec::SmallVec;
use std::fmt;

keywords! {
    /// A calling convention.
    ///
    /// All but `Tail` compile as the target's C convention, so a function in another system's
    /// convention may only be called by eyot's code.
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
        /// Wasmtime's baseline compiler.
        Winch "winch",
        /// In Cranelift, keeps every register. Here only its callers in eyot's code lose nothing.
        PreserveAll "preserve_all",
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
    /// The low half of what was an `i128`; the high half follows.
    LowHalf,
}

/// A parameter or result of a [`Signature`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Param {
    pub(crate) ty: Type,
    pub(crate) extension: Extension,
    pub(crate) purpose: Purpose,
}

impl Param {
    /// A plain value of type `ty`.
    pub const fn new(ty: Type) -> Self {
        Self { ty, extension: Extension::None, purpose: Purpose::Normal }
    }

    /// The pointer that a stack limit is computed from: `vmctx` in text.
    pub const fn vm_context() -> Self {
        Self { purpose: Purpose::VmContext, ..Self::new(Type::I64) }
    }

    /// The pointer to a structure that C returns in memory: `sret` in text.
    pub const fn struct_return() -> Self {
        Self { purpose: Purpose::StructReturn, ..Self::new(Type::I64) }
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

    /// The value's type.
    pub const fn ty(self) -> Type {
        self.ty
    }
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
        }
    }

    /// The same signature in another convention.
    #[must_use]
    pub fn with_call_conv(self, conv: CallConv) -> Self {
        Self { conv, ..self }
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

    /// Whether a call with this signature may reach a function defined with `other`.
    pub(crate) fn can_call(&self, other: &Self) -> bool {
        let same = |a: &[Param], b: &[Param]| a.iter().map(|p| p.ty).eq(b.iter().map(|p| p.ty));
        same(&self.params, &other.params)
            && same(&self.results, &other.results)
            && (self.conv == CallConv::Tail) == (other.conv == CallConv::Tail)
    }
}

// By hand, because a `SmallVec` clones item by item.
impl Clone for Signature {
    fn clone(&self) -> Self {
        let (params, results) = (self.params[..].into(), self.results[..].into());
        Self { params, results, conv: self.conv }
    }
}

impl fmt::Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let extension = match self.extension {
            Extension::None => "",
            Extension::Zero => " uext",
            Extension::Sign => " sext",
        };
        let purpose = match self.purpose {
            Purpose::Normal | Purpose::LowHalf => "",
            Purpose::VmContext => " vmctx",
            Purpose::StructReturn => " sret",
        };
        write!(f, "{}{extension}{purpose}", self.ty)
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list =
            |items: &[Param]| items.iter().map(Param::to_string).collect::<Vec<_>>().join(", ");
        write!(f, "({})", list(&self.params))?;
        if !self.results.is_empty() {
            write!(f, " -> {}", list(&self.results))?;
        }
        write!(f, " {}", self.conv)
    }
}
