//! Instruction tables at run time: encoding, decoding and printing. `meta/` has the tables.

pub(crate) type Args = [i32; 7];

/// Gives an instruction's bits, unless an argument does not fit its field.
pub(crate) type Encoder = fn(&Args) -> Option<u32>;

/// A row of the table, with its arguments in the order that they are first written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Inst {
    pub op: u16,
    pub args: Args,
}

impl Inst {
    #[inline]
    pub fn new<const N: usize>(op: u16, given: [i32; N]) -> Self {
        let mut args = Args::default();
        args[..N].copy_from_slice(&given);
        Self { op, args }
    }

    /// The same instruction with its label at `distance`. `rows` is its table.
    #[inline]
    pub fn to(mut self, rows: &[Row], distance: i32) -> Self {
        if let Some(index) = rows[usize::from(self.op)].label {
            self.args[index] = distance;
        }
        self
    }
}

/// The places of the bits that are set.
#[inline]
pub(crate) fn bits(mut set: u8) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

pub(crate) struct Row {
    pub name: &'static str,
    /// Zero for a pseudo-instruction.
    pub bytes: u8,
    /// The bits that no field covers, and their mask.
    pub bits: u32,
    pub fixed: u32,
    pub fields: &'static [Field],
    pub syntax: &'static [Piece],
    pub encode: Encoder,
    /// Encodes a two-byte instruction that does the same, if the arguments allow one.
    pub shorten: Option<Encoder>,
    /// A bit for each argument that is a register; is written; is written early; is of the float
    /// class; is of the vector class.
    pub registers: u8,
    pub defs: u8,
    pub early: u8,
    pub floats: u8,
    pub vectors: u8,
    /// Which argument is the distance to a label.
    pub label: Option<usize>,
    /// The arguments that may not be just any register of their class.
    pub constraints: &'static [(usize, Constraint)],
    pub sets_flags: bool,
    /// Whether it defines its first argument from the next four alone, which are numbers.
    pub constant: bool,
    /// For a short form, the instruction that it stands for.
    #[cfg(feature = "internals")]
    pub lengthen: Option<fn(&Args) -> Inst>,
}

#[derive(Clone, Copy)]
pub(crate) enum Constraint {
    /// The register of the old value, which is an extra argument after the row's own.
    Reuse,
    Only(u8),
    /// As `Only`, and read until the results have been written.
    Throughout(u8),
    Below(u8),
}

/// What an argument may be, and where its bits go.
pub(crate) struct Field {
    pub least: i32,
    pub most: i32,
    pub excluded: i32,
    /// The bits that must be zero.
    pub low_bits: i32,
    /// For a choice, a bit for each value that it may have.
    pub choices: u64,
    /// Each run's lowest bit in the value, its length, and its place in the word.
    pub runs: &'static [(u32, u32, u32)],
}

pub(crate) enum Piece {
    Text(&'static str),
    Arg(usize, Show),
}

pub(crate) enum Show {
    Decimal,
    Label,
    Names(&'static [&'static str]),
    /// Given the value and all the arguments. Gives nothing if they make no instruction together.
    Custom(fn(i32, &Args) -> Option<String>),
}

impl Field {
    #[inline]
    pub fn accepts(&self, value: i32) -> bool {
        self.least <= value
            && value <= self.most
            && value != self.excluded
            && value & self.low_bits == 0
            && self.choices >> (value & 63) & 1 != 0
    }

    fn read(&self, word: u32) -> Option<i32> {
        let bits = self.runs.iter().fold(0, |bits, &(low, length, place)| {
            bits | (word >> place & ((1 << length) - 1)) << low
        });
        // The bits above the runs are those that bring the value into range.
        let top = self.runs.iter().map(|run| run.0 + run.1).max().unwrap_or(0);
        let value = self.least + ((bits as i32).wrapping_sub(self.least) & ((1 << top) - 1));
        self.accepts(value).then_some(value)
    }
}

impl Row {
    /// The bits and length of the instruction, or if `short` allows, of a short form of it.
    #[inline]
    pub fn encode_shortest(&self, args: &Args, short: bool) -> Option<(u32, u8)> {
        match self.shorten.filter(|_| short).and_then(|shorten| shorten(args)) {
            Some(word) => Some((word, 2)),
            None => Some(((self.encode)(args)?, self.bytes)),
        }
    }

    /// The assembly, with `label` for any label.
    pub fn print(&self, args: &Args, label: &str) -> Option<String> {
        let text = self.syntax.iter().map(|piece| match *piece {
            Piece::Text(text) => Some(text.to_owned()),
            Piece::Arg(index, Show::Decimal) => Some(args[index].to_string()),
            Piece::Arg(_, Show::Label) => Some(label.to_owned()),
            Piece::Arg(index, Show::Names(names)) => {
                Some((*names.get(args[index] as usize)?).to_owned())
            }
            Piece::Arg(index, Show::Custom(show)) => show(args[index], args),
        });
        text.collect()
    }

    fn decode(&self, bytes: &[u8]) -> Option<Args> {
        let bytes = bytes.get(..self.bytes.into()).filter(|bytes| !bytes.is_empty())?;
        let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        if word & self.fixed != self.bits {
            return None;
        }
        let mut args = Args::default();
        for (arg, field) in args.iter_mut().zip(self.fields) {
            *arg = field.read(word)?;
        }
        ((self.encode)(&args) == Some(word)).then_some(args)
    }
}

/// The instruction that `bytes` start with. Where rows overlap, the one with most fixed bits.
pub(crate) fn decode(rows: &[Row], bytes: &[u8]) -> Option<Inst> {
    let first = bytes.iter().take(4).rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    let mut matches = Vec::new();
    for (op, row) in rows.iter().enumerate() {
        // Nearly all rows fail this, which is quick even in a build that is not optimised.
        if row.bytes == 2 || first & row.fixed == row.bits {
            matches.extend(row.decode(bytes).map(|args| (op, row, args)));
        }
    }
    let (op, _, args) = matches.into_iter().max_by_key(|(_, row, _)| row.fixed.count_ones())?;
    Some(Inst { op: op as u16, args })
}
