//! The processors that eyot compiles for.

use crate::{Error, Result};

/// An instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Arch {
    /// RV64GC with the lp64d convention.
    Riscv64,
    /// Armv8.0-A with AAPCS64.
    Aarch64,
}

/// A feature that changes the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Feature {
    Compressed,
    Zba,
    Zbb,
    Zbs,
    Zicond,
    Lse,
    /// Landing pads for indirect branches.
    Bti,
    /// Sign the return address of functions that save it.
    SignReturn,
    /// With `SignReturn`: of all functions.
    SignAll,
    /// With `SignReturn`: using key B.
    SignKeyB,
    /// A speculation barrier after `select_spectre_guard` and a jump table's bounds check.
    Csdb,
}

/// An instruction set and its features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    arch: Arch,
    features: u32,
}

impl Target {
    /// The baseline of an architecture, named alone (`riscv64`) or in a triple.
    pub fn new(triple: &str) -> Result<Self> {
        match triple.split('-').next() {
            Some("riscv64") => Ok(Self { arch: Arch::Riscv64, features: 1 }),
            Some("aarch64") => Ok(Self { arch: Arch::Aarch64, features: 0 }),
            _ => Err(Error::unsupported(format!("unknown target `{triple}`"))),
        }
    }

    /// The instruction set.
    pub fn arch(self) -> Arch {
        self.arch
    }

    #[inline]
    pub(crate) fn has(self, feature: Feature) -> bool {
        self.features & 1 << feature as u32 != 0
    }
}
