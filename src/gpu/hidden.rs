//! The hidden arguments, with which the runtime tells a kernel the shape of its launch.

use super::Grid;

pub(crate) struct Hidden {
    /// Its `.value_kind` in the metadata.
    pub kind: &'static str,
    pub offset: u32,
    pub size: u32,
    pub value: fn(&Grid) -> u32,
}

const fn row(kind: &'static str, offset: u32, size: u32, value: fn(&Grid) -> u32) -> Hidden {
    Hidden { kind, offset, size, value }
}

pub(crate) const ALL: [Hidden; 14] = [
    row("hidden_block_count_x", 0, 4, |grid| grid.groups[0]),
    row("hidden_block_count_y", 4, 4, |grid| grid.groups[1]),
    row("hidden_block_count_z", 8, 4, |grid| grid.groups[2]),
    row("hidden_group_size_x", 12, 2, |grid| grid.size[0]),
    row("hidden_group_size_y", 14, 2, |grid| grid.size[1]),
    row("hidden_group_size_z", 16, 2, |grid| grid.size[2]),
    row("hidden_remainder_x", 18, 2, |_| 0),
    row("hidden_remainder_y", 20, 2, |_| 0),
    row("hidden_remainder_z", 22, 2, |_| 0),
    row("hidden_global_offset_x", 40, 8, |_| 0),
    row("hidden_global_offset_y", 48, 8, |_| 0),
    row("hidden_global_offset_z", 56, 8, |_| 0),
    row("hidden_grid_dims", 64, 2, dimensions),
    row("hidden_dynamic_lds_size", 120, 4, |grid| grid.lds),
];

fn dimensions(grid: &Grid) -> u32 {
    (1..3).rfind(|&axis| grid.groups[axis] > 1 || grid.size[axis] > 1).map_or(1, |a| a as u32 + 1)
}

/// The packet that starts a launch, as far as a kernel has use for it.
pub(crate) fn dispatch_packet(grid: &Grid, scratch: u32, lds: u32) -> [u8; 64] {
    let mut packet = [0; 64];
    packet[2] = dimensions(grid) as u8;
    for axis in 0..3 {
        let size = grid.size[axis];
        packet[4 + 2 * axis..][..2].copy_from_slice(&(size as u16).to_le_bytes());
        packet[12 + 4 * axis..][..4].copy_from_slice(&(size * grid.groups[axis]).to_le_bytes());
    }
    packet[24..28].copy_from_slice(&scratch.to_le_bytes());
    packet[28..32].copy_from_slice(&lds.to_le_bytes());
    packet
}
