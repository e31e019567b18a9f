//! The attributes of Arm's Scalable Matrix Extension.

use crate::ir::{Attributes, Interface, Mode};
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sme {
    Entered(Mode),
    SharesZa,
    SharesZt0,
    LocallyStreaming,
    NewZa,
    NewZt0,
}

impl Sme {
    /// Whether a function reads, writes or keeps what it shares makes no difference to its callers.
    pub fn from_key(key: &str) -> Option<Self> {
        Some(match key.strip_prefix("aarch64_")? {
            "pstate_sm_enabled" => Self::Entered(Mode::Streaming),
            "pstate_sm_compatible" => Self::Entered(Mode::Compatible),
            "pstate_sm_body" => Self::LocallyStreaming,
            "in_za" | "out_za" | "inout_za" | "preserves_za" | "pstate_za_shared" => Self::SharesZa,
            "in_zt0" | "out_zt0" | "inout_zt0" | "preserves_zt0" => Self::SharesZt0,
            "new_za" | "pstate_za_new" => Self::NewZa,
            "new_zt0" => Self::NewZt0,
            _ => return None,
        })
    }

    pub fn add_to_interface(self, interface: &mut Interface) -> Result<()> {
        match self {
            Self::Entered(mode) if interface.mode != Mode::Normal && interface.mode != mode => {
                return Err(Error::invalid(
                    "`aarch64_pstate_sm_enabled` contradicts `aarch64_pstate_sm_compatible`",
                ));
            }
            Self::Entered(mode) => interface.mode = mode,
            Self::SharesZa => interface.shares_za = true,
            Self::SharesZt0 => interface.shares_zt0 = true,
            Self::LocallyStreaming | Self::NewZa | Self::NewZt0 => {}
        }
        Ok(())
    }

    pub fn add_to_body(self, attributes: &mut Attributes) {
        attributes.locally_streaming |= self == Self::LocallyStreaming;
        attributes.new_za |= self == Self::NewZa;
        attributes.new_zt0 |= self == Self::NewZt0;
    }
}
