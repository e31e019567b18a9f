//! The processors that eyot compiles for.

#[cfg(feature = "aarch64")]
pub(crate) mod aarch64;
#[cfg(feature = "amdgpu")]
pub(crate) mod amdgpu;
pub(crate) mod backend;
pub(crate) mod link;
#[cfg(feature = "riscv64")]
pub(crate) mod riscv64;
#[cfg(feature = "internals")]
pub(crate) mod sample;
#[cfg(test)]
#[path = "../../tests/support/samples.rs"]
mod samples;
#[cfg(feature = "x86_64")]
pub(crate) mod x86_64;

mod demands;
mod features;
mod host;
mod names;

pub(crate) use features::Feature;

use crate::{Error, Result};
use std::fmt;
use target_lexicon::{
    Aarch64Architecture, Architecture, BinaryFormat, Environment, OperatingSystem,
    Riscv64Architecture, Triple,
};

/// An instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Arch {
    /// RV64GC with the lp64d convention.
    Riscv64,
    /// Armv8.0-A with AAPCS64, or with Apple's convention.
    Aarch64,
    /// x86-64-v2 with the System V convention.
    X86_64,
    /// AMD's gfx942, for kernels.
    Amdgpu,
}

impl Arch {
    /// Whether its cargo feature is on.
    fn is_built(self) -> bool {
        match self {
            Self::Riscv64 => cfg!(feature = "riscv64"),
            Self::Aarch64 => cfg!(feature = "aarch64"),
            Self::X86_64 => cfg!(feature = "x86_64"),
            Self::Amdgpu => cfg!(feature = "amdgpu"),
        }
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Riscv64 => "riscv64",
            Self::Aarch64 => "aarch64",
            Self::X86_64 => "x86_64",
            Self::Amdgpu => "amdgpu",
        })
    }
}

/// An instruction set and its features.
///
/// It prints as the words of a CLIF `target` line, with the features that change the code.
///
/// ```
/// # #[cfg(feature = "riscv64")] {
/// let target = eyot::Target::new("riscv64-linux-gnu")?.with_features("+zba,+v")?;
/// assert_eq!(target.to_string(), "riscv64 has_zba has_v");
/// # }
/// # Ok::<(), eyot::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Target {
    arch: Arch,
    features: u64,
}

const WAY_FORWARD: &str =
    "the targets are x86_64-linux-gnu, aarch64-linux-gnu, riscv64-linux-gnu and amdgcn-amd-amdhsa";

impl Target {
    /// The baseline of an architecture, named alone (`riscv64`) or in a triple.
    ///
    /// A real target that eyot lacks is [`Unsupported`](crate::ErrorKind::Unsupported); a name
    /// that is no target's is [`Invalid`](crate::ErrorKind::Invalid).
    pub fn new(triple: &str) -> Result<Self> {
        let Ok(parsed) = if triple == "amdgpu" { "amdgcn" } else { triple }.parse() else {
            return Err(Error::invalid(format!("unknown target `{triple}`")).help(WAY_FORWARD));
        };
        Self::from_triple(&parsed, triple)
    }

    fn from_triple(triple: &Triple, name: &str) -> Result<Self> {
        use Riscv64Architecture::{Riscv64, Riscv64a23, Riscv64gc, Riscv64imac};
        let refuse = |why: &str| {
            Err(Error::unsupported(format!("cannot compile for `{name}`: {why}")).help(WAY_FORWARD))
        };
        let (arch, features) = match triple.architecture {
            Architecture::Riscv64(Riscv64 | Riscv64gc) => (Arch::Riscv64, ""),
            Architecture::Riscv64(Riscv64a23) => (Arch::Riscv64, "+rva23u64"),
            Architecture::Riscv64(Riscv64imac) => return refuse("eyot needs hardware floats"),
            Architecture::Aarch64(Aarch64Architecture::Aarch64) => (Arch::Aarch64, ""),
            Architecture::Aarch64(_) => return refuse("eyot makes only little-endian code"),
            Architecture::X86_64 => (Arch::X86_64, ""),
            Architecture::AmdGcn => (Arch::Amdgpu, ""),
            _ => return refuse("eyot has no backend for this architecture"),
        };
        let is_apple = arch == Arch::Aarch64
            && matches!(
                triple.operating_system,
                OperatingSystem::Darwin(_) | OperatingSystem::MacOSX(_)
            );
        let system_fits = match triple.operating_system {
            OperatingSystem::Unknown => true,
            OperatingSystem::AmdHsa => arch == Arch::Amdgpu,
            OperatingSystem::Linux | OperatingSystem::None_ => arch != Arch::Amdgpu,
            _ => false,
        };
        let is_elf = matches!(triple.binary_format, BinaryFormat::Elf | BinaryFormat::Unknown);
        if !(is_apple || system_fits && is_elf) {
            return refuse(match arch {
                Arch::Amdgpu => "eyot follows only HSA's conventions",
                Arch::Aarch64 => "eyot follows only the conventions of Linux and macOS",
                _ => "eyot follows only Linux's conventions",
            });
        }
        if !matches!(
            triple.environment,
            Environment::Unknown | Environment::None | Environment::Gnu | Environment::Musl
        ) {
            return refuse(&format!("eyot lacks the `{}` conventions", triple.environment));
        }
        if !arch.is_built() {
            return Err(Error::unsupported(format!("this build of eyot leaves out {arch}"))
                .help(format!("turn on its cargo feature `{arch}`")));
        }
        Self::baseline(arch).with(&[Feature::Apple], is_apple).with_features(features)
    }

    /// The instruction set.
    pub fn arch(self) -> Arch {
        self.arch
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
