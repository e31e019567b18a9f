//! Recognises the shuffles that one instruction does, whatever lanes they were written with.

use super::a64::Permute;
use super::rules::{C, Shuffle};
use super::vector_terms::{element_of_size, lane_size};
use crate::ir::{Lanes, Type, Value};

/// The integer vector of each lane size.
const TYPES: [Type; 4] = [Type::I8X16, Type::I16X8, Type::I32X4, Type::I64X2];

/// Where each byte of a result comes from: the first 16 are in `x`, and the others in `y`.
#[derive(Clone, Copy)]
struct Bytes {
    from: [u8; 16],
    x: Value,
    y: Value,
}

impl Bytes {
    fn swapped(self) -> Self {
        Self { from: self.from.map(|from| from ^ 16), x: self.y, y: self.x }
    }

    /// Whether the lane `to`, of this size, is the whole of the lane `from`.
    fn moves(&self, size: u8, to: u8, from: u8) -> bool {
        let known = if self.x == self.y { 15 } else { 31 };
        let bytes = self.from[usize::from(to << size)..][..1 << size].iter();
        bytes.zip(from << size..).all(|(actual, wanted)| (actual ^ wanted) & known == 0)
    }

    fn is(&self, size: u8, from: impl Fn(u8) -> u8) -> bool {
        (0..16 >> size).all(|to| self.moves(size, to, from(to)))
    }

    fn one_instruction(&self, size: u8) -> Option<Shuffle> {
        let (Self { x, y, .. }, ty) = (*self, TYPES[usize::from(size)]);
        let (first, count) = (self.from[0] >> size, 16 >> size);
        if x == y && self.is(size, |_| first) {
            return Some(Shuffle::Dup {
                x,
                element: element_of_size(size.into(), (first % count).into()),
            });
        }
        if first < count && self.is(size, |to| first + to) {
            return Some(Shuffle::Ext { x, y, skipped: self.from[0].into() });
        }
        let permutes: [(Permute, &dyn Fn(u8) -> u8); 6] = [
            (Permute::Zip1, &|to| to / 2 + to % 2 * count),
            (Permute::Zip2, &|to| to / 2 + to % 2 * count + count / 2),
            (Permute::Uzp1, &|to| 2 * to),
            (Permute::Uzp2, &|to| 2 * to + 1),
            (Permute::Trn1, &|to| to / 2 * 2 + to % 2 * count),
            (Permute::Trn2, &|to| to / 2 * 2 + to % 2 * count + 1),
        ];
        if let Some(&(how, _)) = permutes.iter().find(|(_, from)| self.is(size, from)) {
            return Some(Shuffle::Permute { how, ty, x, y });
        }
        let mut groups = size + 1..4;
        if let Some(group) =
            groups.find(|group| self.is(size, |to| to ^ ((1 << (group - size)) - 1)))
        {
            return Some(Shuffle::Reverse { bits: 8 << group, ty, x });
        }
        self.insertion(size)
    }

    fn insertion(&self, size: u8) -> Option<Shuffle> {
        let mut changed = (0..16 >> size).filter(|&to| !self.moves(size, to, to));
        let (Some(to), None) = (changed.next(), changed.next()) else { return None };
        let byte = self.from[usize::from(to << size)];
        self.moves(size, to, byte >> size).then(|| Shuffle::Insert {
            into: self.x,
            element: element_of_size(size.into(), to.into()),
            from: if byte < 16 { self.x } else { self.y },
            byte: (byte % 16).into(),
        })
    }
}

impl C<'_> {
    pub(super) fn classify_shuffle(
        &mut self,
        ty: Type,
        x: Value,
        y: Value,
        lanes: Lanes,
    ) -> Shuffle {
        let (lanes, size) = (self.func.lanes(lanes), lane_size(ty));
        let from: [u8; 16] = std::array::from_fn(|byte| {
            let lane = lanes.get(byte >> size).map_or(0, |&lane| lane as usize);
            ((lane << size) | (byte % (1 << size))) as u8 % 32
        });
        let [x, y] = match from.map(|from| from / 16) {
            sources if sources == [0; 16] => [x, x],
            sources if sources == [1; 16] => [y, y],
            _ => [x, y],
        };
        let bytes = Bytes { from: if x == y { from.map(|from| from % 16) } else { from }, x, y };
        let mut readings = (0..4).rev().flat_map(|size| [(bytes, size), (bytes.swapped(), size)]);
        readings.find_map(|(bytes, size)| bytes.one_instruction(size)).unwrap_or(Shuffle::Table {
            x,
            y,
            indices: u128::from_le_bytes(bytes.from),
        })
    }
}
