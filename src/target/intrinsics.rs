//! Whether a target has what a function's intrinsics need, and what streaming mode makes of it.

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
        func.intrinsics().try_for_each(|(inst, row)| {
            self.check_intrinsic(func, row).map_err(|error| func.blame_inst(inst, error))
        })
    }

    fn check_intrinsic(self, func: &Function, row: &Intrinsic) -> Result<()> {
        let name = row.name;
        if name.split('.').next() != Some(&self.arch.to_string()) {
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
