//! What a launch must provide for a GPU's code.

use crate::ir::{KernelAttributes, KernelLayout};

/// What a kernel's descriptor and metadata say.
#[derive(Clone, Debug, Default)]
pub(crate) struct Kernel {
    /// One more than the highest register of each bank. VCC and the other special ones are apart.
    pub sgprs: u32,
    pub vgprs: u32,
    pub agprs: u32,
    /// Of LDS for a group, before any that a launch adds, and of scratch memory for a lane.
    pub local_bytes: u32,
    pub private_bytes: u32,
    /// Which inputs the code expects in its first SGPRs.
    pub dispatch_pointer: bool,
    pub kernarg_pointer: bool,
    pub group_ids: [bool; 3],
    /// The last of the work-item's ids that v0 must hold: 0 for x, up to 2 for z.
    pub last_item_id: u8,
    pub layout: KernelLayout,
    pub attributes: KernelAttributes,
}
