//! What a function demands of its target: streaming mode, intrinsics, or to be run as a kernel.

use super::{Arch, Feature, Target};
use crate::ir::{Function, Intrinsic, Mode, Name, Need};
use crate::{Error, Result};

impl Target {
    /// The target as the function's body sees it, in its mode.
    pub(crate) fn in_mode_of(self, func: &Function) -> Result<Self> {
        if self.arch != Arch::Aarch64 {
            let message = format!("target `{self}` has no streaming mode, ZA or ZT0");
            return Err(Error::unsupported(message).help("compile the function for aarch64"));
        }
        let added: &[Feature] = match func.body_mode() {
            Mode::Normal => &[],
            Mode::Compatible => &[Feature::MayStream],
            Mode::Streaming if self.has(Feature::Sve) => &[Feature::MayStream, Feature::Sve2],
            Mode::Streaming => &[Feature::MayStream, Feature::Sve2, Feature::SveOnlyStreaming],
        };
        Ok(self.with(added, true))
    }

    pub(crate) fn check_intrinsics(self, func: &Function) -> Result<()> {
        if func.is_kernel() || self.arch == Arch::Amdgpu {
            self.check_kernel(func)?;
        }
        func.intrinsics().try_for_each(|(inst, row)| {
            self.check_intrinsic(func, row).map_err(|error| func.blame_inst(inst, error))
        })
    }

    /// A GPU runs kernels and nothing else, and only those that were written for its generation.
    fn check_kernel(self, func: &Function) -> Result<()> {
        let (cpu, features) = (func.attributes.cpu.as_deref(), func.attributes.features.as_deref());
        let (message, help) = match cpu.filter(|&cpu| self.with_cpu(cpu).is_err()) {
            _ if self.arch != Arch::Amdgpu => {
                (format!("target `{self}` cannot run a kernel"), "compile it for amdgcn-amd-amdhsa")
            }
            _ if !func.is_kernel() => (
                "only kernels can be compiled for AMDGPU".into(),
                "make it a `kernel` (`amdgpu_kernel` in LLVM IR), or inline it and leave it out",
            ),
            Some(cpu) => (
                format!("the kernel is for `{cpu}`, but eyot compiles only for gfx942"),
                "generate it with `-mcpu=gfx942`",
            ),
            None if features.is_some_and(|list| list.contains("+wavefrontsize32")) => (
                "the kernel asks for `wavefrontsize32`, but a wave of gfx942 has 64 lanes".into(),
                "generate it with `-mcpu=gfx942`",
            ),
            None => return Ok(()),
        };
        Err(Error::unsupported(message).help(help))
    }

    fn check_intrinsic(self, func: &Function, row: &Intrinsic) -> Result<()> {
        let name = row.name;
        let own = if self.arch == Arch::Amdgpu { "amdgcn".into() } else { self.arch.to_string() };
        if name.split('.').next() != Some(&own) {
            return Err(Error::unsupported(format!("target `{self}` has no `{name}`"))
                .help("compile the function for the architecture that the name starts with"));
        }
        row.needs.iter().try_for_each(|&need| match need {
            Need::Feature(feature) if !self.has_named(feature) => {
                let message = format!("`{name}` needs `{feature}`, which target `{self}` lacks");
                Err(Error::unsupported(message).help(format!("enable `+{feature}`")))
            }
            Need::Scalable if func.body_mode() != Mode::Streaming && !self.has_named("sve") => {
                let function = Name(func.name());
                Err(Error::unsupported(format!(
                    "without `+sve`, `{name}` needs streaming mode, but {function} lacks the \
                     attribute `streaming` (`aarch64_pstate_sm_enabled` in LLVM IR)"
                ))
                .help("add it to the signature, or give the function `locally_streaming`"))
            }
            _ => Ok(()),
        })
    }
}
