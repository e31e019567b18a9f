//! From a [`Target`] to its backend.

use super::link::Link;
use super::{Arch, Target};
use crate::machine::Decoded;
use crate::machine::{Backend, Calling};

/// Evaluates `$body` with the type `$T` standing for the backend of `$arch`.
macro_rules! with_backend {
    ($arch:expr, $T:ident => $body:expr) => {
        match $arch {
            #[cfg(feature = "riscv64")]
            $crate::Arch::Riscv64 => {
                type $T = $crate::target::riscv64::Riscv64;
                $body
            }
            #[cfg(feature = "aarch64")]
            $crate::Arch::Aarch64 => {
                type $T = $crate::target::aarch64::Aarch64;
                $body
            }
            #[cfg(feature = "x86_64")]
            $crate::Arch::X86_64 => {
                type $T = $crate::target::x86_64::X86_64;
                $body
            }
            #[allow(unreachable_patterns)]
            _ => unreachable!("no `Target` is made for an architecture that is left out"),
        }
    };
}
pub(crate) use with_backend;

#[cfg(not(any(feature = "riscv64", feature = "aarch64", feature = "x86_64", feature = "amdgpu")))]
compile_error!(
    "eyot needs a target: turn on the cargo feature `x86_64`, `aarch64`, `riscv64` or `amdgpu`"
);

impl Target {
    /// The instruction that `bytes` start with, if it is one that eyot makes.
    pub(crate) fn decode(self, bytes: &[u8]) -> Option<Decoded> {
        #[cfg(feature = "amdgpu")]
        if self.arch == Arch::Amdgpu {
            return super::amdgpu::emit::decode(bytes);
        }
        with_backend!(self.arch, T => T::decode(bytes))
    }
}

/// How to link code for `arch`.
pub(crate) fn link(arch: Arch) -> &'static dyn Link {
    #[cfg(feature = "amdgpu")]
    if arch == Arch::Amdgpu {
        return &super::amdgpu::link::Linker;
    }
    with_backend!(arch, T => T::LINK)
}
