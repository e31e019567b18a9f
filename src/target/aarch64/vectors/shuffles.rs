//! Recognises the shuffles that one instruction does.

use super::terms::element_of_size;
use crate::ir::{Lanes, Type, Value};
use crate::machine::shuffles::{ByteShuffle, grouped};
use crate::target::aarch64::a64::Permute;
use crate::target::aarch64::rules::{C, Shuffle};

/// The integer vector of each lane size.
const TYPES: [Type; 4] = [Type::I8X16, Type::I16X8, Type::I32X4, Type::I64X2];

impl C<'_> {
    pub fn classify_shuffle(&mut self, ty: Type, x: Value, y: Value, lanes: Lanes) -> Shuffle {
        let bytes = ByteShuffle::new(self.func, ty, [x, y], lanes);
        let swapped = bytes.swapped();
        let mut readings = (0..4).rev().flat_map(|size| [(&bytes, size), (&swapped, size)]);
        readings.find_map(|(bytes, size)| one_instruction(bytes, size)).unwrap_or_else(|| {
            let indices = bytes.picks.iter().rfold(0, |high, &pick| high << 8 | pick as u128);
            Shuffle::Table { x: bytes.x, y: bytes.y, indices }
        })
    }
}

/// `size` is log2 of the bytes of the instruction's lanes.
fn one_instruction(bytes: &ByteShuffle, size: usize) -> Option<Shuffle> {
    let (&ByteShuffle { x, y, .. }, ty) = (bytes, TYPES[size]);
    let picks = grouped(&bytes.picks, 1 << size)?;
    let (first, count) = (picks[0], picks.len());
    let element = |lane: usize| element_of_size(size as i32, lane as u32);
    if x == y && bytes.follows(&picks, |_| first) {
        return Some(Shuffle::Dup { x, element: element(first) });
    }
    if first < count && bytes.follows(&picks, |to| first + to) {
        return Some(Shuffle::Ext { x, y, skipped: bytes.picks[0] as i64 });
    }
    let permutes: [(Permute, &dyn Fn(usize) -> usize); 6] = [
        (Permute::Zip1, &|to| to / 2 + to % 2 * count),
        (Permute::Zip2, &|to| to / 2 + to % 2 * count + count / 2),
        (Permute::Uzp1, &|to| 2 * to),
        (Permute::Uzp2, &|to| 2 * to + 1),
        (Permute::Trn1, &|to| to / 2 * 2 + to % 2 * count),
        (Permute::Trn2, &|to| to / 2 * 2 + to % 2 * count + 1),
    ];
    if let Some(&(how, _)) = permutes.iter().find(|(_, pick)| bytes.follows(&picks, pick)) {
        return Some(Shuffle::Permute { how, ty, x, y });
    }
    let reverses = |group: &usize| bytes.follows(&picks, |to| to ^ ((1 << (group - size)) - 1));
    if let Some(group) = (size + 1..4).find(reverses) {
        return Some(Shuffle::Reverse { bits: 8 << group, ty, x });
    }
    let mut moved = picks.iter().enumerate().filter(|&(to, &pick)| pick != to);
    let (Some((to, &pick)), None) = (moved.next(), moved.next()) else { return None };
    let (from, byte) = (if pick < count { x } else { y }, ((pick % count) << size) as i64);
    Some(Shuffle::Insert { into: x, element: element(to), from, byte })
}
