//! The types that generated kernels work on, and numbers of those types.

use fastrand::Rng;
use std::fmt;

/// Each type of lane, with its size and its name in an intrinsic's.
const LANES: [(&str, usize, &str); 8] = [
    ("i8", 8, "i8"),
    ("i16", 16, "i16"),
    ("i32", 32, "i32"),
    ("i64", 64, "i64"),
    ("half", 16, "f16"),
    ("float", 32, "f32"),
    ("double", 64, "f64"),
    ("i1", 1, "i1"),
];

#[derive(Clone, Copy, PartialEq)]
pub struct Ty {
    lane: usize,
    pub lanes: usize,
}

impl Ty {
    /// As in `i32` or `2xhalf`.
    pub fn named(name: &str) -> Self {
        let (lanes, lane) =
            name.split_once('x').map_or((1, name), |(n, lane)| (n.parse().unwrap(), lane));
        Self { lane: LANES.iter().position(|row| row.0 == lane).expect(name), lanes }
    }

    pub fn lane(self) -> Self {
        Self { lanes: 1, ..self }
    }

    pub fn lane_bits(self) -> usize {
        LANES[self.lane].1
    }

    pub fn is_float(self) -> bool {
        LANES[self.lane].2.starts_with('f')
    }

    pub fn with_lane(self, name: &str) -> Self {
        Self { lanes: self.lanes, ..Self::named(name) }
    }

    pub fn suffix(self) -> String {
        let count = if self.lanes > 1 { format!("v{}", self.lanes) } else { String::new() };
        count + LANES[self.lane].2
    }

    /// Where its cell starts in a row of inputs.
    pub fn cell(self) -> usize {
        self.lane * 16
    }

    pub fn splat(self, lane: &str) -> String {
        if self.lanes == 1 { lane.to_owned() } else { format!("splat ({} {lane})", self.lane()) }
    }

    /// The bits of one lane: often an inline constant, its neighbour, or the edge of a range.
    fn draw(self, rng: &mut Rng) -> u64 {
        const HALVES: [u64; 16] = [
            0, 0x3800, 0x3c00, 0x4000, 0x4400, 0x3118, 0x4200, 0x3e00, 0x4100, 0x3c01, 1, 0x3ff,
            0x400, 0x7bff, 0x7c00, 0x7e00,
        ];
        const REALS: [f64; 12] =
            [0.0, 0.5, 1.0, 2.0, 4.0, 3.0, 1.5, 2.5, 11.0, 2147483648.0, f64::INFINITY, f64::NAN];
        const WORDS: [i64; 14] = [
            0,
            1,
            -1,
            64,
            65,
            -16,
            -17,
            255,
            0x3c00,
            0x8000,
            0xffff,
            0x3f80_0000,
            1 << 31,
            1 << 24,
        ];
        let (bits, pick) = (self.lane_bits(), rng.usize(..));
        let real = match rng.u8(..3) {
            0 => REALS[pick % REALS.len()],
            _ => (rng.f64() * 8192.0).round() / f64::from(1 << rng.u8(..13)),
        };
        let word = |rng: &mut Rng| WORDS[rng.usize(..WORDS.len())];
        let drawn = match (self.is_float(), bits, rng.u8(..8)) {
            // A finite number of any size.
            (true, _, 0..2) => rng.u64(..) & !(1 << (bits - 3 - rng.usize(..3))),
            (true, 16, 2..4) => HALVES[pick % HALVES.len()],
            (true, 16, _) => rng.u64(0x3000..0x5800),
            (true, 32, 2) => [1, 0x7f_ffff, 0x80_0000, 0x7f7f_ffff, 0x3e22_f983][pick % 5],
            (true, 64, 2) => [1, 1 << 52, f64::MAX.to_bits(), 0x3fc4_5f30_6dc9_c882][pick % 4],
            (true, 32, _) => (real as f32).to_bits().into(),
            (true, ..) => real.to_bits(),
            (_, _, 0..2) => word(rng) as u64,
            (_, _, 2) => (word(rng) << 32 | word(rng) & 0xffff_ffff) as u64,
            (_, _, 3) => (1 << (bits - 1)) - rng.u64(..2),
            (_, _, 4..6) => rng.i64(-20..70) as u64,
            _ => (rng.i64(..) >> rng.u8(..64) >> (32 - bits / 2)) as u64,
        };
        let sign = u64::from(self.is_float() && rng.bool()) << (bits - 1);
        (drawn ^ sign) & u64::MAX >> (64 - bits)
    }

    /// A constant in LLVM's syntax. A vector's lanes are often equal, or zero.
    pub fn constant(self, rng: &mut Rng) -> String {
        let (shared, unused) = (self.draw(rng), 64 - self.lane_bits());
        let lanes = (0..self.lanes).map(|_| {
            let bits = [shared, shared, 0, self.draw(rng)]
                [rng.usize(..if self.lanes > 1 { 4 } else { 1 })];
            match LANES[self.lane].0 {
                "half" => format!("0xH{bits:04X}"),
                "float" => format!("{:#018X}", f64::from(f32::from_bits(bits as u32)).to_bits()),
                "double" => format!("{bits:#018X}"),
                _ => ((bits as i64) << unused >> unused).to_string(),
            }
        });
        let lanes: Vec<_> = lanes.collect();
        let typed: Vec<_> = lanes.iter().map(|lane| format!("{} {lane}", self.lane())).collect();
        if self.lanes == 1 { lanes.concat() } else { format!("<{}>", typed.join(", ")) }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.lanes, LANES[self.lane].0) {
            (1, lane) => f.write_str(lane),
            (lanes, lane) => write!(f, "<{lanes} x {lane}>"),
        }
    }
}

/// So many rows of inputs. A row has a cell of 16 bytes for each type of lane.
pub fn inputs(rows: usize, rng: &mut Rng) -> Vec<u8> {
    let mut inputs = Vec::new();
    for lane in (0..rows).flat_map(|_| 0..LANES.len()) {
        let ty = Ty { lane, lanes: 1 };
        // No kernel loads an `i1`.
        if ty.lane_bits() == 1 {
            inputs.extend([0; 16]);
            continue;
        }
        for _ in 0..128 / ty.lane_bits() {
            inputs.extend(&ty.draw(rng).to_le_bytes()[..ty.lane_bits() / 8]);
        }
    }
    inputs
}
