//! A shuffle as a list of bytes, in which a target can look for its instructions whatever lanes the
//! shuffle was written with.

use crate::ir::{Function, Lanes, Type, Value};
use smallvec::SmallVec;

/// For each lane of a result, the lane that it takes. Those of `y` follow those of `x`.
pub(crate) type Picks = SmallVec<[usize; 32]>;

/// If it reads only one vector, that is both `x` and `y`, and the picks are all of `x`.
pub(crate) struct ByteShuffle {
    pub x: Value,
    pub y: Value,
    pub picks: Picks,
}

impl ByteShuffle {
    /// Both operands have the result's type, `ty`.
    pub fn new(func: &Function, ty: Type, [x, y]: [Value; 2], lanes: Lanes) -> Self {
        let (size, len) = (ty.lane().bytes() as usize, ty.bytes() as usize);
        let bytes = |&lane: &u128| (0..size).map(move |byte| lane as usize * size + byte);
        let mut picks: Picks = func.lanes(lanes).iter().flat_map(bytes).collect();
        let reads = |second| picks.iter().any(|&pick| (pick >= len) == second);
        let [x, y] = [if reads(false) { x } else { y }, if reads(true) { y } else { x }];
        if x == y {
            picks.iter_mut().for_each(|pick| *pick %= len);
        }
        Self { x, y, picks }
    }

    /// The same shuffle with its operands exchanged.
    pub fn swapped(&self) -> Self {
        let flip = if self.x == self.y { 0 } else { self.picks.len() };
        Self { x: self.y, y: self.x, picks: self.picks.iter().map(|pick| pick ^ flip).collect() }
    }

    /// Whether `picks`, of lanes of any size, are those that `pick` gives for each place.
    pub fn follows(&self, picks: &[usize], pick: impl Fn(usize) -> usize) -> bool {
        let choices = picks.len() << u8::from(self.x != self.y);
        picks.iter().copied().eq((0..picks.len()).map(|place| pick(place) % choices))
    }
}

/// The same picks as lanes of `size` bytes, if they move such lanes whole.
pub(crate) fn grouped(picks: &[usize], size: usize) -> Option<Picks> {
    let lane = |bytes: &[usize]| {
        let start = bytes[0] / size * size;
        bytes.iter().copied().eq(start..start + size).then_some(start / size)
    };
    picks.chunks(size).map(lane).collect()
}
