//! The table by which unwinders and debuggers walk frames: DWARF call frame information.

use super::{ABSOLUTE, INDIRECT_32, Numbers, RELATIVE_32};
use crate::Code;
use crate::code::Unwind;
use crate::target::Feature;
use crate::target::link::Facts;
use std::fmt::{Display, from_fn};

pub(crate) const SECTION: &str = ".eh_frame";

/// Offsets in the table count in these bytes. Everything in a frame is aligned to them.
const DATA_UNIT: i32 = -4;

const ADVANCE: u8 = 0x40;
const ADVANCE_1: u8 = 0x02;
const ADVANCE_2: u8 = 0x03;
const ADVANCE_4: u8 = 0x04;
const OFFSET: u8 = 0x80;
const OFFSET_SIGNED: u8 = 0x11;
const RESTORE: u8 = 0xc0;
const RESTORE_EXTENDED: u8 = 0x06;
const UNDEFINED: u8 = 0x07;
const REMEMBER_STATE: u8 = 0x0a;
const RESTORE_STATE: u8 = 0x0b;
const DEFINE_CFA: u8 = 0x0c;
const DEFINE_CFA_SIGNED: u8 = 0x12;
const NEGATE_RA_STATE: u8 = 0x2d;

#[derive(Default)]
pub(crate) struct Table {
    pub bytes: Vec<u8>,
    /// For each function, the four bytes that are to hold the distance from there to its start.
    pub starts: Vec<usize>,
    /// More such fields, each for the word that holds a function's personality, or for its
    /// language-specific data. The function is given by its index.
    pub personalities: Vec<(usize, usize)>,
    pub data: Vec<(usize, usize)>,
}

/// One function's frames, for a table that gives addresses whole and so may lie anywhere.
pub(crate) struct Absolute {
    /// The entry that the function's own refers to.
    pub common: Vec<u8>,
    /// What follows the header in its own.
    pub rules: Vec<u8>,
}

impl Absolute {
    /// The bytes of an entry's length, its distance from the common entry, and its range.
    pub const HEADER: usize = 24;

    pub fn new(facts: &Facts, code: &Code) -> Self {
        Self::of(facts, uses_key_b(code), &code.unwind, None)
    }

    /// With the addresses of a personality, and of the language-specific data or zero.
    pub fn with_handlers(facts: &Facts, code: &Code, addresses: [usize; 2]) -> Self {
        Self::of(facts, uses_key_b(code), &code.unwind, Some(addresses))
    }

    /// For code that leaves everything as it was on entry.
    pub fn frameless(facts: &Facts) -> Self {
        Self::of(facts, false, &[], None)
    }

    /// For code of which nothing is known. Unwinders stop there.
    pub fn unknown(facts: &Facts) -> Self {
        let mut frames = Self::frameless(facts);
        frames.rules.extend([UNDEFINED, facts.return_address]);
        frames
    }

    fn of(
        facts: &Facts,
        key_b: bool,
        steps: &[(u32, Unwind)],
        handlers: Option<[usize; 2]>,
    ) -> Self {
        let [mut common, mut rules] =
            [(); 2].map(|()| Table { bytes: Vec::with_capacity(40), ..Table::default() });
        let fields = handlers.map(|addresses| addresses.map(|at| (at as u64).to_le_bytes()));
        let personality = fields.as_ref().map(|[routine, _]| (ABSOLUTE, &routine[..]));
        common.common(facts, key_b, ABSOLUTE, personality);
        rules.rules(fields.as_ref().map_or(&[], |[_, data]| data), steps);
        Self { common: common.bytes, rules: rules.bytes }
    }

    /// A whole table that has these rules for each start and length.
    pub fn table(&self, ranges: impl IntoIterator<Item = (usize, usize)>) -> Vec<u8> {
        let mut table = Table { bytes: self.common.clone(), ..Table::default() };
        for (start, len) in ranges {
            table.entry(|table| {
                table.bytes.word(table.bytes.len() as u32);
                table.bytes.extend([start as u64, len as u64].map(u64::to_le_bytes).as_flattened());
                table.bytes.extend(&self.rules);
            });
        }
        table.bytes.word(0);
        table.bytes
    }
}

/// Whether an unwinder must take a signed return address to be signed with AArch64's key B.
pub(crate) fn uses_key_b(code: &Code) -> bool {
    code.target.has(Feature::SignKeyB)
}

impl Table {
    pub fn new<'a>(facts: &Facts, functions: impl Iterator<Item = &'a Code>) -> Self {
        let mut table = Self::default();
        let mut common = rustc_hash::FxHashMap::default();
        for code in functions {
            let (key_b, routine) =
                (uses_key_b(code), code.personality.as_ref().map(|p| &p.routine));
            let entry = common.entry((key_b, routine)).or_insert_with(|| {
                table.common(facts, key_b, RELATIVE_32, routine.map(|_| (INDIRECT_32, &[0; 4][..])))
            });
            table.function(*entry, code);
        }
        table
    }

    /// Writes a length and then `contents`, padded, and gives where the entry starts.
    fn entry(&mut self, contents: impl FnOnce(&mut Self)) -> usize {
        let start = self.bytes.len();
        self.bytes.word(0);
        contents(self);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        let len = (self.bytes.len() - start - 4) as u32;
        self.bytes[start..][..4].copy_from_slice(&len.to_le_bytes());
        start
    }

    /// What holds on entry to any function. A personality comes as its encoding and its field.
    fn common(
        &mut self,
        facts: &Facts,
        key_b: bool,
        addresses: u8,
        personality: Option<(u8, &[u8])>,
    ) -> usize {
        const VERSION: u8 = 1;
        self.entry(|table| {
            table.bytes.word(0);
            table.bytes.push(VERSION);
            table.bytes.extend(if personality.is_some() { &b"zPLR"[..] } else { b"zR" });
            table.bytes.extend(if key_b { &b"B\0"[..] } else { b"\0" });
            table.bytes.unsigned(1);
            table.bytes.signed(DATA_UNIT);
            table.bytes.push(facts.return_address);
            table.bytes.unsigned(personality.map_or(1, |(_, field)| 3 + field.len() as u32));
            if let Some((encoding, field)) = personality {
                table.bytes.push(encoding);
                table.personalities.push((table.bytes.len(), table.starts.len()));
                table.bytes.extend(field);
                table.bytes.push(addresses);
            }
            table.bytes.push(addresses);
            table.rule(&Unwind::Cfa { register: facts.stack_pointer.into(), offset: facts.pushed });
            if facts.pushed > 0 {
                table.rule(&Unwind::Saved {
                    register: facts.return_address.into(),
                    offset: -facts.pushed,
                });
            }
        })
    }

    fn function(&mut self, common: usize, code: &Code) {
        self.entry(|table| {
            table.bytes.word((table.bytes.len() - common) as u32);
            table.starts.push(table.bytes.len());
            table.bytes.word(0);
            table.bytes.word(code.bytes.len() as u32);
            let data: &[u8] = if code.personality.is_some() { &[0; 4] } else { &[] };
            let field = (table.bytes.len() + 1, table.starts.len() - 1);
            table.data.extend(code.personality.as_ref().map(|_| field));
            table.rules(data, &code.unwind);
        });
    }

    /// `data` is the field for the language-specific data, or is empty.
    fn rules(&mut self, data: &[u8], steps: &[(u32, Unwind)]) {
        self.bytes.push(data.len() as u8);
        self.bytes.extend(data);
        let mut reached = 0;
        for (offset, rule) in steps {
            self.advance(offset - std::mem::replace(&mut reached, *offset));
            self.rule(rule);
        }
    }

    fn advance(&mut self, by: u32) {
        let (opcode, len) = match by {
            0 => return,
            1..0x40 => (ADVANCE | by as u8, 0),
            0x40..0x100 => (ADVANCE_1, 1),
            0x100..0x1_0000 => (ADVANCE_2, 2),
            _ => (ADVANCE_4, 4),
        };
        self.bytes.push(opcode);
        self.bytes.extend(&by.to_le_bytes()[..len]);
    }

    fn rule(&mut self, rule: &Unwind) {
        match *rule {
            Unwind::Cfa { register, offset: offset @ 0.. } => {
                self.about(DEFINE_CFA, register);
                self.bytes.unsigned(offset as u32);
            }
            Unwind::Cfa { register, offset } => {
                self.about(DEFINE_CFA_SIGNED, register);
                self.bytes.signed(offset / DATA_UNIT);
            }
            Unwind::Saved { register: register @ ..0x40, offset: offset @ ..0 } => {
                self.bytes.push(OFFSET | register as u8);
                self.bytes.unsigned((offset / DATA_UNIT) as u32);
            }
            Unwind::Saved { register, offset } => {
                self.about(OFFSET_SIGNED, register);
                self.bytes.signed(offset / DATA_UNIT);
            }
            Unwind::Restored { register: register @ ..0x40 } => {
                self.bytes.push(RESTORE | register as u8);
            }
            Unwind::Restored { register } => self.about(RESTORE_EXTENDED, register),
            Unwind::Remember => self.bytes.push(REMEMBER_STATE),
            Unwind::Recall => self.bytes.push(RESTORE_STATE),
            Unwind::ToggleSigned => self.bytes.push(NEGATE_RA_STATE),
        }
    }

    fn about(&mut self, opcode: u8, register: u16) {
        self.bytes.push(opcode);
        self.bytes.unsigned(register.into());
    }
}

/// The directive from which an assembler makes the same rule.
pub(crate) fn directive(rule: &Unwind) -> impl Display {
    from_fn(move |f| match *rule {
        Unwind::Cfa { register, offset } => write!(f, ".cfi_def_cfa {register}, {offset}"),
        Unwind::Saved { register, offset } => write!(f, ".cfi_offset {register}, {offset}"),
        Unwind::Restored { register } => write!(f, ".cfi_restore {register}"),
        Unwind::Remember => f.write_str(".cfi_remember_state"),
        Unwind::Recall => f.write_str(".cfi_restore_state"),
        Unwind::ToggleSigned => f.write_str(".cfi_negate_ra_state"),
    })
}
