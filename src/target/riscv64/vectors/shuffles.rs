//! Facts about the indices of a shuffle, for `isle/riscv64/vector_lanes.isle`.

use super::super::Riscv64;
use crate::ir::Lanes;
use crate::machine::Lower;
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub(crate) enum Pattern {
    Broadcast { lane: i64 },
    Window { start: i64 },
    Append { kept: i64 },
    Blend,
    Unzip { start: i64 },
    Zip { start: i64 },
    Other,
}

impl Lower<'_, Riscv64> {
    /// The indices, and how many there are.
    fn indices(&self, lanes: Lanes) -> (SmallVec<[i64; 16]>, i64) {
        let list = self.func.lanes(lanes);
        (list.iter().map(|&index| index as i64).collect(), list.len() as i64)
    }

    fn intern(&mut self, indices: impl Iterator<Item = i64>) -> Lanes {
        self.func.intern_lanes(indices.map(|index| index as u128))
    }

    /// How many lanes it has to choose from: those of one operand, or of both.
    fn sources(&mut self, lanes: Lanes, count: i64) -> i64 {
        if self.second_lanes(lanes) == 0 { count } else { 2 * count }
    }

    pub fn pattern(&mut self, lanes: Lanes) -> Pattern {
        let (indices, count) = self.indices(lanes);
        let sources = self.sources(lanes, count);
        let is = |source: &dyn Fn(i64) -> i64| {
            (0..).zip(&indices).all(|(lane, &index)| index == source(lane) % sources)
        };
        let start = indices[0];
        let kept = (0..).zip(&indices).take_while(|&(lane, &index)| lane == index).count() as i64;
        match () {
            _ if is(&|_| start) => Pattern::Broadcast { lane: start },
            _ if is(&|lane| start + lane) => Pattern::Window { start },
            _ if is(&|lane| if lane < kept { lane } else { count + lane - kept }) => {
                Pattern::Append { kept }
            }
            _ if (0..).zip(&indices).all(|(lane, index)| index % count == lane) => Pattern::Blend,
            _ if start < 2 && is(&|lane| start + 2 * lane) => Pattern::Unzip { start },
            _ if start <= count / 2 && is(&|lane| start + lane / 2 + lane % 2 * count) => {
                Pattern::Zip { start }
            }
            _ => Pattern::Other,
        }
    }

    pub fn second_lanes(&mut self, lanes: Lanes) -> i64 {
        let (indices, count) = self.indices(lanes);
        indices.iter().rfold(0, |bits, &index| bits << 1 | i64::from(index >= count))
    }

    pub fn for_exchanged(&mut self, lanes: Lanes) -> Lanes {
        let (indices, count) = self.indices(lanes);
        self.intern(indices.iter().map(|index| index ^ count))
    }

    pub fn for_one_operand(&mut self, lanes: Lanes) -> Lanes {
        let (indices, count) = self.indices(lanes);
        self.intern(indices.iter().map(|index| index % count))
    }

    pub fn takes_even_lanes(&mut self, lanes: Lanes) -> bool {
        let (indices, count) = self.indices(lanes);
        let sources = self.sources(lanes, count);
        (0..).zip(indices).all(|(lane, index)| index == 2 * lane % sources)
    }

    pub fn after(&mut self, outer: Lanes, inner: Lanes) -> Option<Lanes> {
        let ((outer, outer_count), (inner, count)) = (self.indices(outer), self.indices(inner));
        let parts = outer_count / count;
        let source = |index: &i64| inner[(index / parts) as usize] % count * parts + index % parts;
        (parts > 0).then(|| self.intern(outer.iter().map(source)))
    }

    pub fn in_pairs(&mut self, lanes: Lanes) -> Option<Lanes> {
        let (indices, _) = self.indices(lanes);
        let paired = indices.chunks(2).all(|pair| pair[0] % 2 == 0 && pair[1] == pair[0] + 1);
        paired.then(|| self.intern(indices.iter().step_by(2).map(|index| index / 2)))
    }
}
