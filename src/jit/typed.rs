//! Calls from Rust, with the signature checked once.

use super::Compiled;
use crate::ir::{Extension, Interface, Name, Purpose, Signature, Type};
use crate::{Error, ErrorKind, Result};
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

/// A [`Compiled`] function that is known to have the signature `F`, such as `fn(i64) -> f64`.
///
/// It has a method `call`, which takes the arguments one by one.
///
/// ```
/// use eyot::ir::{Builder, MemFlags, Signature, Type};
///
/// let mut b = Builder::new("put", Signature::new(&[Type::I64, Type::F64], &[]));
/// b.store(MemFlags::trusted(), b.param(1), b.param(0), 0);
/// b.ret(&[]);
/// let put = eyot::Jit::new()?.compile(&b.finish()?)?;
///
/// assert!(put.typed::<fn(*mut f64, f32)>().is_err());
/// let put = put.typed::<fn(*mut f64, f64)>()?;
/// let mut cell = 0.0;
/// // SAFETY: the function stores only to `cell`.
/// unsafe { put.call(&mut cell, 2.5) };
/// assert_eq!(cell, 2.5);
/// # Ok::<(), eyot::Error>(())
/// ```
pub struct Typed<F> {
    function: Compiled,
    /// A bit for each parameter that is passed zero-extended.
    unsigned: u16,
    signature: PhantomData<F>,
}

/// A `fn` type that [`Compiled::typed`] takes.
///
/// It has up to twelve parameters and at most one result. Each is an integer, `f32`, `f64` or a
/// raw pointer. Signed and unsigned integers of one width both stand for the IR's type.
pub trait FnType: sealed::FnType {}

mod sealed {
    use crate::ir::{Signature, Type};

    pub trait FnType {
        fn signature() -> Signature;
    }

    /// A narrow integer crosses as a whole register, so that neither side relies on how Rust or
    /// the other side extends it.
    pub trait Output {
        const RESULTS: &[Type];
        type Wide;
        fn narrow(wide: Self::Wide) -> Self;
    }

    pub trait Input: Output {
        fn widen(self, unsigned: bool) -> Self::Wide;
    }
}
use sealed::{Input, Output};

macro_rules! narrow {
    ($($ty:ident: $signed:ty, $unsigned:ty;)*) => {$(
        narrow!($ty, $signed, $signed, $unsigned);
        narrow!($ty, $unsigned, $signed, $unsigned);
    )*};
    ($ty:ident, $rust:ty, $signed:ty, $unsigned:ty) => {
        impl Output for $rust {
            const RESULTS: &[Type] = &[Type::$ty];
            type Wide = i64;
            #[inline]
            fn narrow(wide: i64) -> Self {
                wide as Self
            }
        }
        impl Input for $rust {
            #[inline]
            fn widen(self, unsigned: bool) -> i64 {
                if unsigned { (self as $unsigned).into() } else { (self as $signed).into() }
            }
        }
    };
}
narrow! { I8: i8, u8; I16: i16, u16; I32: i32, u32; }

macro_rules! whole {
    ($($ty:ident: $rust:ty $(where $generic:ident)?;)*) => {$(
        impl$(<$generic>)? Output for $rust {
            const RESULTS: &[Type] = &[Type::$ty];
            type Wide = Self;
            #[inline]
            fn narrow(wide: Self) -> Self {
                wide
            }
        }
        impl$(<$generic>)? Input for $rust {
            #[inline]
            fn widen(self, _: bool) -> Self {
                self
            }
        }
    )*};
}
whole! {
    I64: i64; I64: u64; I64: isize; I64: usize; I64: *const T where T; I64: *mut T where T;
    I128: i128; I128: u128; F32: f32; F64: f64;
}

impl Output for () {
    const RESULTS: &[Type] = &[];
    type Wide = ();
    fn narrow((): ()) {}
}

/// Implements each number of parameters, from those in brackets up to all of them.
macro_rules! arities {
    ([$($P:ident $p:ident $n:literal)*]) => {
        impl<$($P: Input,)* R: Output> FnType for fn($($P),*) -> R {}

        impl<$($P: Input,)* R: Output> sealed::FnType for fn($($P),*) -> R {
            fn signature() -> Signature {
                Signature::new(&[$($P::RESULTS[0]),*], R::RESULTS)
            }
        }

        impl<$($P: Input,)* R: Output> Typed<fn($($P),*) -> R> {
            /// Calls the function. A panic in what it calls unwinds through it.
            ///
            /// # Safety
            /// What the function does with these arguments is sound. The compiler checks none of
            /// its accesses to memory, nor the signatures of the host's functions that it calls,
            /// nor what a [`Handler`](crate::Handler) makes of its registers.
            #[inline]
            #[allow(clippy::too_many_arguments)]
            pub unsafe fn call(&self, $($p: $P),*) -> R {
                // SAFETY: `typed` has checked the signature, and `self` keeps the code alive.
                let function: extern "C-unwind" fn($($P::Wide),*) -> R::Wide =
                    unsafe { std::mem::transmute(self.function.address()) };
                R::narrow(function($($p.widen(self.unsigned >> $n & 1 != 0)),*))
            }
        }
    };
    ([$($done:tt)*] $P:ident $p:ident $n:literal $($rest:tt)*) => {
        arities!([$($done)*]);
        arities!([$($done)* $P $p $n] $($rest)*);
    };
}
arities!([] A a 0 B b 1 C c 2 D d 3 E e 4 F f 5 G g 6 H h 7 I i 8 J j 9 K k 10 L l 11);

impl Compiled {
    /// A handle that can be called as `F`. Fails unless that is the function's signature.
    pub fn typed<F: FnType>(&self) -> Result<Typed<F>> {
        let (actual, wanted) = (&self.code().signature, F::signature());
        let help = if !wanted.agrees_with(actual) {
            "give each parameter and the result a Rust type of its width"
        } else if !is_plain(actual) {
            "call it from a function in the C convention, or through its `address`"
        } else {
            let unsigned = actual.params.iter().map(|param| param.extension == Extension::Zero);
            let unsigned = unsigned.rev().fold(0, |bits, bit| bits << 1 | u16::from(bit));
            return Ok(Typed { function: self.clone(), unsigned, signature: PhantomData });
        };
        let (name, wanted) = (Name(self.code().name()), std::any::type_name::<F>());
        let message =
            format!("{name} is defined as `{actual}`, and cannot be called as `{wanted}`");
        Err(Error::new(ErrorKind::Symbol, message).help(help))
    }
}

/// Whether Rust's C convention passes its values where the function looks for them.
fn is_plain(signature: &Signature) -> bool {
    let params = || signature.params.iter();
    // Apple packs narrow values on the stack, so there they cannot be widened.
    let words: u32 = params().filter(|p| p.ty.is_int()).map(|p| p.ty.bits().div_ceil(64)).sum();
    let packed = cfg!(target_os = "macos") && words > 8 && params().any(|p| p.ty.bits() < 64);
    signature.conv.is_the_hosts()
        && params().all(|param| matches!(param.purpose, Purpose::Normal | Purpose::VmContext))
        && (signature.fixed, signature.sme, packed) == (None, Interface::default(), false)
}

impl crate::ir::CallConv {
    /// Whether it compiles as this machine's C convention.
    fn is_the_hosts(self) -> bool {
        matches!(self, Self::SystemV | Self::Fast | Self::Cold | Self::Llvm)
            || (self == Self::AppleAarch64 && cfg!(target_vendor = "apple"))
    }
}

impl Signature {
    /// Whether code that calls a function of the one signature may call one of the other.
    pub(super) fn is_interchangeable_with(&self, other: &Self) -> bool {
        let both_c =
            self.conv.is_the_hosts() && other.conv.is_the_hosts() && self.results.len() < 2;
        *self == other.clone().with_call_conv(if both_c { self.conv } else { other.conv })
    }
}

impl<F> Deref for Typed<F> {
    type Target = Compiled;

    fn deref(&self) -> &Compiled {
        &self.function
    }
}

impl<F> Clone for Typed<F> {
    fn clone(&self) -> Self {
        Self { function: self.function.clone(), ..*self }
    }
}

impl<F> fmt::Debug for Typed<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.function.fmt(f)
    }
}
