//! Recognises the shuffles that need no table of indices.

use super::terms::Pattern;
use crate::ir::{Lanes, Type, Value};
use crate::machine::shuffles::{ByteShuffle, Picks, grouped};
use crate::target::x86_64::rules::{C, Shuffle};
use crate::target::x86_64::x64::{Packed, PackedImm, PackedUnaryImm};

/// The bytes of a register's half. Most instructions do the same to each half by itself.
const HALF: usize = 16;

impl C<'_> {
    pub fn classify_shuffle(&mut self, ty: Type, x: Value, y: Value, lanes: Lanes) -> Shuffle {
        let bytes = ByteShuffle::new(self.func, ty, [x, y], lanes);
        let one = bytes.in_one_step().or_else(|| bytes.swapped().in_one_step());
        one.unwrap_or_else(|| bytes.by_tables())
    }
}

/// The numbers side by side, in fields of so many bits, from which their higher bits are dropped.
fn fields(numbers: impl IntoIterator<Item = usize>, bits: usize) -> i64 {
    let placed = numbers.into_iter().zip(0..).map(|(n, nth)| (n % (1 << bits)) << (bits * nth));
    placed.sum::<usize>() as i64
}

/// The instructions of x86-64 that a shuffle may be.
impl ByteShuffle {
    /// The vector of its length whose lanes have so many bytes.
    fn lanes_of(&self, bytes: usize) -> Type {
        Type::int_of_bytes(bytes as u32).with_lanes((self.picks.len() / bytes) as u32)
    }

    fn stays_in_halves(&self) -> bool {
        let len = self.picks.len();
        self.picks.iter().enumerate().all(|(place, pick)| pick % len / HALF == place / HALF)
    }

    /// The picks of one half, if every half has the same from its own.
    fn of_each_half(&self) -> Option<Picks> {
        let len = self.picks.len();
        let mut picks: Picks = self.picks.iter().map(|p| p / len * HALF + p % HALF).collect();
        let alike = self.stays_in_halves() && picks[..HALF] == picks[len - HALF..];
        picks.truncate(HALF);
        alike.then_some(picks)
    }

    fn picked(&self, op: PackedImm, lane_bytes: usize, picks: i64) -> Shuffle {
        let lanes = self.lanes_of(lane_bytes);
        Shuffle::Picked { op, lanes, x: self.x, y: self.y, picks }
    }

    fn in_one_step(&self) -> Option<Shuffle> {
        let within = self.of_each_half().and_then(|picks| {
            (self.of_one(&picks).or_else(|| self.unpacking(&picks)))
                .or_else(|| self.by_number(&picks))
        });
        within.or_else(|| self.blend()).or_else(|| self.across())
    }

    fn of_one(&self, picks: &[usize]) -> Option<Shuffle> {
        let words = grouped(picks, 2).filter(|_| self.x == self.y)?;
        let (low, high) = words.split_at(4);
        let (op, picks) = match grouped(picks, 4) {
            Some(picks) => (PackedUnaryImm::Pshufd, picks),
            None if high == [4, 5, 6, 7] && low.iter().all(|&pick| pick < 4) => {
                (PackedUnaryImm::Pshuflw, low.into())
            }
            None if low == [0, 1, 2, 3] && high.iter().all(|&pick| pick >= 4) => {
                (PackedUnaryImm::Pshufhw, high.into())
            }
            None => return None,
        };
        Some(Shuffle::Unary { op, x: self.x, picks: fields(picks, 2) })
    }

    /// Lanes of `x` and `y` in turn, from the start or the middle of each.
    fn unpacking(&self, picks: &[usize]) -> Option<Shuffle> {
        let starts = [(Packed::Punpckl, 0), (Packed::Punpckh, HALF / 2)];
        let mut all = [1, 2, 4, 8].into_iter().flat_map(|size| starts.map(|start| (size, start)));
        let (size, (op, _)) = all.find(|&(size, (_, start))| {
            self.follows(picks, |at| {
                start + at / size / 2 * size + at % size + at / size % 2 * HALF
            })
        })?;
        Some(Shuffle::Binary { op, lanes: self.lanes_of(size), x: self.x, y: self.y })
    }

    fn by_number(&self, picks: &[usize]) -> Option<Shuffle> {
        // `palignr` takes the vector with the higher bytes first.
        if picks[0] < HALF && self.follows(picks, |at| picks[0] + at) {
            return Some(self.swapped().picked(PackedImm::Palignr, 1, picks[0] as i64));
        }
        let words = grouped(picks, 2)?;
        if words.iter().enumerate().all(|(place, pick)| pick % 8 == place) {
            return Some(self.picked(PackedImm::Blend, 2, fields(words.iter().map(|p| p / 8), 1)));
        }
        let lanes = grouped(picks, 4)?;
        let mut moved = lanes.iter().enumerate().filter(|&(place, &pick)| pick != place);
        match (&lanes[..], moved.next(), moved.next()) {
            ([0..4, 0..4, 4..8, 4..8], ..) => {
                Some(self.picked(PackedImm::Shufp, 4, fields(lanes.clone(), 2)))
            }
            (_, Some((to, &from @ 4..)), None) if self.picks.len() == HALF => {
                Some(self.picked(PackedImm::Insertps, 4, fields([0, 0, to, from], 2)))
            }
            _ => None,
        }
    }

    /// Double words that stay where they are.
    fn blend(&self) -> Option<Shuffle> {
        let lanes = grouped(&self.picks, 4)?;
        let count = lanes.len();
        let stay = lanes.iter().enumerate().all(|(place, pick)| pick % count == place);
        stay.then(|| self.picked(PackedImm::Blend, 4, fields(lanes.iter().map(|p| p / count), 1)))
    }

    /// The quad words of one ymm register, or the halves of two.
    fn across(&self) -> Option<Shuffle> {
        let lanes = grouped(&self.picks, 8).filter(|lanes| lanes.len() == 4)?;
        if self.x == self.y {
            return Some(Shuffle::Unary {
                op: PackedUnaryImm::Permq,
                x: self.x,
                picks: fields(lanes, 2),
            });
        }
        Some(self.picked(PackedImm::Perm2i128, 8, fields(grouped(&self.picks, HALF)?, 4)))
    }

    fn by_tables(&self) -> Shuffle {
        let (x, y, len) = (self.x, self.y, self.picks.len());
        let table = |second| {
            let index = |&pick: &usize| if (pick >= len) == second { pick % HALF } else { 0x80 };
            Pattern::of_lanes(8, self.picks.iter().map(|pick| index(pick) as u128))
        };
        // The legalising rules let only lanes of four bytes or more leave their halves.
        let lanes = self.picks.iter().step_by(4).map(|pick| pick / 4);
        let indices = Pattern::of_lanes(32, lanes.clone().map(|lane| lane as u128 % 8));
        match (self.stays_in_halves(), x == y) {
            (true, true) => Shuffle::Table { x, indices: table(false) },
            (true, false) => Shuffle::Tables { x, of_x: table(false), y, of_y: table(true) },
            (false, true) => Shuffle::Across { x, indices },
            (false, false) => {
                Shuffle::AcrossBoth { x, y, indices, from_y: fields(lanes.map(|lane| lane / 8), 1) }
            }
        }
    }
}
