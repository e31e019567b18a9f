//! Random tuples for SME2: columns, rows and misfits, in straight lines and round loops.
//!
//! Every vector has one number in all its lanes, so scalar arithmetic gives the results at any
//! length. The least and the greatest lane are both checked, which shows up a partial copy.

use crate::case::{Call, Case};
use fastrand::Rng;
use std::fmt::Write;

/// Vectors in memory.
const CELLS: usize = 24;
const TRIPS: usize = 3;

/// A vector, by its number in the text.
type Vector = usize;

/// What an instruction does to the vectors' numbers and to memory.
type Step = Box<dyn Fn(&mut State)>;

struct State {
    vectors: Vec<u32>,
    memory: [u32; CELLS],
}

struct Writer<'a> {
    rng: &'a mut Rng,
    text: String,
    values: usize,
    blocks: usize,
    steps: Vec<Step>,
    /// The results of each instruction so far that may be used here.
    rows: Vec<Vec<Vector>>,
    /// How often in a hundred a tuple is neither a row nor a column.
    chaos: u32,
    /// Depends on every result that is to be checked.
    digest: Vector,
}

fn names(vectors: &[Vector]) -> String {
    vectors.iter().map(|vector| format!("v{vector}")).collect::<Vec<_>>().join(", ")
}

fn dot(x: u32, y: u32) -> u32 {
    x.to_le_bytes().into_iter().zip(y.to_le_bytes()).map(|(x, y)| u32::from(x) * u32::from(y)).sum()
}

impl Writer<'_> {
    fn fresh(&mut self, count: usize) -> Vec<usize> {
        self.values += count;
        (self.values - count..self.values).collect()
    }

    fn emit(&mut self, count: usize, instruction: &str) -> Vec<usize> {
        let results = self.fresh(count);
        let equals = if count > 0 { " = " } else { "" };
        writeln!(self.text, "    {}{equals}{instruction}", names(&results)).unwrap();
        results
    }

    fn value(&mut self, instruction: &str) -> usize {
        self.emit(1, instruction)[0]
    }

    /// Emits an instruction whose result `k` is `meaning(state, k)`.
    fn compute(
        &mut self,
        count: usize,
        instruction: &str,
        meaning: impl Fn(&State, usize) -> u32 + 'static,
    ) -> Vec<Vector> {
        let results = self.emit(count, instruction);
        let first = results[0];
        self.steps.push(Box::new(move |state| {
            (0..count).for_each(|k| state.vectors[first + k] = meaning(state, k));
        }));
        results
    }

    fn address(&mut self, cell: usize) -> usize {
        let offset = self.value(&format!("imul_imm v3, {}", 16 * cell));
        self.value(&format!("iadd v2, v{offset}"))
    }

    fn any_vector(&mut self) -> Vector {
        let row = &self.rows[self.rng.usize(..self.rows.len())];
        row[self.rng.usize(..row.len())]
    }

    fn tuple(&mut self, count: usize) -> Vec<Vector> {
        let recent = self.rows.len().saturating_sub(count * self.rng.usize(1..3));
        let (rows, j) = (&self.rows[recent..], self.rng.usize(..4));
        let mut tuple: Vec<_> = match self.rng.u32(..4) {
            0 => rows[self.rng.usize(..rows.len())].iter().cycle().take(count).copied().collect(),
            _ => rows.iter().cycle().take(count).map(|row| row[j % row.len()]).collect(),
        };
        if self.rng.u32(..100) < self.chaos {
            match self.rng.u32(..4) {
                0 => self.rng.shuffle(&mut tuple),
                1 => tuple[self.rng.usize(..count)] = tuple[0],
                2 => tuple[self.rng.usize(..count)] = self.any_vector(),
                _ => tuple = (0..count).map(|_| self.any_vector()).collect(),
            }
        }
        tuple
    }

    fn load(&mut self, count: usize) {
        let cell = self.rng.usize(..=CELLS - count);
        let address = self.address(cell);
        let instruction = match count {
            1 => format!("load.i32x4xN notrap v{address}"),
            _ => format!("intrinsic aarch64.sve.ld1.pn.x{count}.nxv4i32(v4, v{address})"),
        };
        let row = self.compute(count, &instruction, move |state, k| state.memory[cell + k]);
        self.rows.push(row);
    }

    fn store(&mut self, count: usize) {
        let (tuple, cell) = (self.tuple(count), self.rng.usize(..=CELLS - count));
        let (address, list) = (self.address(cell), names(&tuple));
        self.emit(
            0,
            &format!("intrinsic aarch64.sve.st1.pn.x{count}.nxv4i32({list}, v4, v{address})"),
        );
        self.steps.push(Box::new(move |state| {
            tuple.iter().zip(cell..).for_each(|(&x, cell)| state.memory[cell] = state.vectors[x]);
        }));
    }

    /// Works on ZA, and reads the group back.
    fn through_za(&mut self, n: usize) -> Vec<Vector> {
        let slice = match (self.rng.bool(), self.rng.u32(..12)) {
            (true, k) => self.value(&format!("iconst.i32 {k}")),
            (false, k) => self.value(&format!("iadd_imm v0, {k}")),
        };
        let (xs, kind) = (self.tuple(n), self.rng.u32(..4));
        let ys = if kind == 0 { self.tuple(n) } else { vec![self.any_vector(); n] };
        let call = |this: &mut Self, name: &str, lanes: &str, operands: String| {
            this.emit(
                0,
                &format!("intrinsic aarch64.sme.{name}.vg1x{n}.{lanes}(v{slice}, {operands})"),
            );
        };
        let meaning: fn(u32, u32) -> u32 = match kind {
            0 => {
                call(self, "sub.write.za", "nxv4i32", names(&[&xs[..], &ys].concat()));
                u32::wrapping_sub
            }
            1 => {
                call(self, "add.write.single.za", "nxv4i32", names(&[&xs[..], &ys[..1]].concat()));
                u32::wrapping_add
            }
            2 => {
                call(self, "write", "nxv4i32", names(&xs));
                |x, _| x
            }
            _ => {
                self.emit(0, "intrinsic aarch64.sme.zero(255)");
                let bytes =
                    xs.iter().chain(&ys[..1]).map(|x| self.value(&format!("bitcast.i8x16xN v{x}")));
                let operands =
                    format!("{}, {}", names(&bytes.collect::<Vec<_>>()), self.rng.u32(..4));
                call(self, "udot.lane.za32", "nxv16i8", operands);
                dot
            }
        };
        let read = format!("intrinsic aarch64.sme.read.vg1x{n}.nxv4i32(v{slice})");
        self.compute(n, &read, move |state, k| meaning(state.vectors[xs[k]], state.vectors[ys[k]]))
    }

    /// An instruction that overwrites its tuple.
    fn in_place(&mut self, n: usize) -> Vec<Vector> {
        let (xs, kind) = (self.tuple(n), self.rng.u32(..3));
        let (name, ys) = match kind {
            0 => ("umax", self.tuple(n)),
            1 => ("add.single", vec![self.any_vector()]),
            _ => ("uclamp.single", vec![self.any_vector(), self.any_vector()]),
        };
        let instruction =
            format!("intrinsic aarch64.sve.{name}.x{n}.nxv4i32({}, {})", names(&xs), names(&ys));
        self.compute(n, &instruction, move |State { vectors, .. }, k| match kind {
            0 => vectors[xs[k]].max(vectors[ys[k]]),
            1 => vectors[xs[k]].wrapping_add(vectors[ys[0]]),
            _ => vectors[xs[k]].max(vectors[ys[0]]).min(vectors[ys[1]]),
        })
    }

    fn digest(&mut self, vectors: &[Vector]) {
        for &x in vectors {
            let old = self.digest;
            let scaled = self.value(&format!("imul v{old}, v5"));
            self.digest = self.compute(1, &format!("iadd v{scaled}, v{x}"), move |state, _| {
                state.vectors[old].wrapping_mul(31).wrapping_add(state.vectors[x])
            })[0];
        }
    }

    /// Some loads, and then some users.
    fn phrase(&mut self) {
        let n = if self.rng.bool() { 2 } else { 4 };
        for _ in 0..n * self.rng.usize(1..3) {
            let count = if self.rng.u32(..100) < self.chaos { 1 << self.rng.u32(..3) } else { n };
            self.load(count);
        }
        let mut results = Vec::new();
        for _ in 0..self.rng.u32(1..6) {
            match self.rng.u32(..6) {
                0 => self.store(n),
                1 => results.push(self.in_place(n)),
                _ => results.push(self.through_za(n)),
            }
        }
        results.iter().for_each(|row| self.digest(row));
        self.rows.extend(results);
        if self.rng.bool() {
            self.store(n);
        }
    }

    /// A loop that passes tuples from one round to the next.
    fn repeated(&mut self) {
        let carried = |this: &mut Self| [this.tuple(2), this.tuple(4), vec![this.digest]].concat();
        let (first, zero, body) = (carried(self), self.value("iconst.i32 0"), self.blocks + 1);
        let (params, round) = (self.fresh(first.len()), self.fresh(1)[0]);
        let typed: String = params.iter().map(|param| format!("v{param}: i32x4xN, ")).collect();
        self.blocks += 2;
        self.emit(
            0,
            &format!(
                "jump block{body}({}, v{zero})\nblock{body}({typed}v{round}: i32):",
                names(&first)
            ),
        );
        self.rows.extend([params[..2].to_vec(), params[2..6].to_vec()]);
        self.digest = params[6];
        let before = std::mem::take(&mut self.steps);
        let early = self.through_za(4);
        self.digest(&[&params[..6], &early].concat());
        self.phrase();
        let (again, next) = (carried(self), self.value(&format!("iadd_imm v{round}, 1")));
        let more = self.value(&format!("icmp_imm ult v{next}, {TRIPS}"));
        let exit = self.blocks;
        self.emit(
            0,
            &format!(
                "brif v{more}, block{body}({}, v{next}), block{exit}\nblock{exit}:",
                names(&again)
            ),
        );
        let steps = std::mem::replace(&mut self.steps, before);
        self.steps.push(Box::new(move |state| {
            for trip in 0..TRIPS {
                let args = if trip == 0 { &first } else { &again };
                let args: Vec<_> = args.iter().map(|&arg| state.vectors[arg]).collect();
                params.iter().zip(args).for_each(|(&param, arg)| state.vectors[param] = arg);
                steps.iter().for_each(|step| step(state));
            }
        }));
    }
}

fn cell_at_first(seed: u32, cell: usize) -> u32 {
    seed ^ (cell as u32 + 1).wrapping_mul(0x9e37_79b9)
}

pub fn function(name: &str, rng: &mut Rng) -> eyot::Result<Case> {
    let text = format!(
        "\nfunction %{name}(i32) -> i32, i32 {{
    locally_streaming
    new_za
    ss0 = explicit_slot {}
block0(v0: i32):
    v1 = iconst.i32 31
    v2 = stack_addr.i64 ss0
    v3 = vscale
    v4 = intrinsic aarch64.sve.ptrue.c32()
    v5 = splat.i32x4xN v1\n",
        CELLS * 256
    );
    let chaos = [0, 20, 80][rng.usize(..3)];
    let (steps, rows) = (Vec::new(), Vec::new());
    let mut w = Writer { rng, text, values: 6, blocks: 0, steps, rows, chaos, digest: 5 };
    for cell in 0..CELLS {
        let number = w.value(&format!("bxor_imm v0, {}", cell_at_first(0, cell) as i32));
        let (vector, address) = (w.value(&format!("splat.i32x4xN v{number}")), w.address(cell));
        w.emit(0, &format!("store notrap v{vector}, v{address}"));
    }
    w.phrase();
    for _ in 0..w.rng.u32(..3) {
        if w.rng.bool() { w.repeated() } else { w.phrase() }
    }
    for cell in 0..CELLS {
        let address = w.address(cell);
        let load = format!("load.i32x4xN notrap v{address}");
        let loaded = w.compute(1, &load, move |state, _| state.memory[cell]);
        w.digest(&loaded);
    }
    let ends = ["umin", "umax"].map(|end| w.value(&format!("reduce_{end} v{}", w.digest)));
    w.emit(0, &format!("return {}\n}}", names(&ends)));

    let seed = w.rng.u32(..);
    let memory = std::array::from_fn(|cell| cell_at_first(seed, cell));
    let mut state = State { vectors: vec![31; w.values], memory };
    w.steps.iter().for_each(|step| step(&mut state));
    let (args, results) =
        (vec![(seed as i32).into()], vec![(state.vectors[w.digest] as i32).into(); 2]);
    Case::read(&w.text, vec![Call::Modelled { function: name.to_owned(), args, results }])
}
