//! Collects bytes and labels, and gives each branch the shortest form that reaches.
//!
//! An instruction with a label is kept aside as a *span*, out of the byte stream. At the end, spans
//! grow until all of them reach, and are then written between the other bytes.

use crate::code::{Relocation, Unwind};
use crate::machine::table::Row;
use crate::machine::{Backend, Inst};
use crate::{CallSite, Code, Error, Result, StackMap, Target, TrapSite, limits};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// After so many rounds of growth, spans are sized as if twice as far, which bounds the work.
const EXACT_ROUNDS: usize = 16;

/// What an encoder may write past the end of its instruction, and then take back.
const ENCODING_ROOM: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Label(pub u32);

/// A place in the code: after so many bytes and so many spans.
#[derive(Clone, Copy, Default, PartialEq)]
struct Mark {
    bytes: u32,
    spans: u32,
}

/// As a mark's `spans`: its `bytes` count from the start of the constants, or of the jump tables.
const IN_CONSTANTS: u32 = u32::MAX;
const IN_TABLES: u32 = u32::MAX - 1;

struct Span {
    inst: Inst,
    label: Label,
    after_bytes: u32,
    bytes: u8,
}

#[derive(Default)]
pub(crate) struct Buffer {
    bytes: Vec<u8>,
    spans: Vec<Span>,
    /// For each span, and for the end, the size of all the spans before it.
    span_totals: Vec<u32>,
    least_span_bytes: usize,
    labels: Vec<Mark>,
    constants: Vec<u64>,
    constant_labels: FxHashMap<u64, Label>,
    wide_constant_labels: FxHashMap<[u64; 2], Label>,
    aligned_constant_labels: FxHashMap<SmallVec<[u64; 4]>, Label>,
    /// Each jump table entry: the start of its table, and its destination.
    table_entries: Vec<(Label, Label)>,
    traps: Vec<(Mark, TrapSite)>,
    relocations: Vec<(Mark, Relocation)>,
    stack_maps: Vec<(Mark, StackMap)>,
    /// Until the end, the offset of each handler is its label.
    call_sites: Vec<(Mark, CallSite)>,
    latest_return: Mark,
    unwind: Vec<(Mark, Unwind)>,
    lines: Vec<(Mark, u32)>,
    /// Where the latest stack map's shadow ends, were every span its shortest.
    shadow_end: usize,
}

#[cold]
fn unencodable(rows: &[Row], inst: &Inst) -> Error {
    let name = rows[usize::from(inst.op)].name;
    Error::internal(format!("`{name}` cannot encode the operands {:?}", inst.args))
}

impl Buffer {
    /// Empties the buffer, and makes the first `labels` labels.
    pub(super) fn reset(&mut self, labels: usize) {
        self.bytes.clear();
        self.spans.clear();
        self.labels.clear();
        self.labels.resize(labels, Mark::default());
        self.constants.clear();
        self.constant_labels.clear();
        self.wide_constant_labels.clear();
        self.aligned_constant_labels.clear();
        self.table_entries.clear();
        self.traps.clear();
        self.relocations.clear();
        self.stack_maps.clear();
        self.call_sites.clear();
        self.unwind.clear();
        self.lines.clear();
        (self.least_span_bytes, self.shadow_end) = (0, 0);
    }

    /// Appends an instruction in its shortest form.
    #[inline]
    pub fn put<T: Backend>(&mut self, target: Target, inst: &Inst) -> Result<()> {
        self.put_form::<T>(inst, T::shortens(target))
    }

    /// Appends an instruction as its own row has it.
    pub fn put_long<T: Backend>(&mut self, inst: &Inst) -> Result<()> {
        self.put_form::<T>(inst, false)
    }

    #[inline]
    fn put_form<T: Backend>(&mut self, inst: &Inst, short: bool) -> Result<()> {
        T::encode(inst, short, &mut self.bytes).ok_or_else(|| unencodable(T::ROWS, inst))
    }

    /// Removes the last instruction, so that another of the same length can take its place.
    #[inline]
    pub(super) fn take_back(&mut self, len: usize) {
        self.bytes.truncate(self.bytes.len() - len);
    }

    /// Doubles the last `len` bytes until there are at least `total` of them.
    pub(super) fn repeat_last(&mut self, len: usize, total: usize) {
        let start = self.bytes.len() - len;
        while (1..total).contains(&(self.bytes.len() - start)) {
            self.bytes.extend_from_within(start..);
        }
    }

    /// Appends an instruction that is `bytes` long if its label turns out to be near.
    #[inline]
    pub(super) fn put_span(&mut self, inst: Inst, label: Label, bytes: u8) {
        self.least_span_bytes += usize::from(bytes);
        self.spans.push(Span { inst, label, after_bytes: self.bytes.len() as u32, bytes });
    }

    #[inline]
    fn here(&self) -> Mark {
        Mark { bytes: self.bytes.len() as u32, spans: self.spans.len() as u32 }
    }

    /// The least that the code so far can come to.
    #[inline]
    pub(super) fn least_len(&self) -> usize {
        self.bytes.len() + self.least_span_bytes
    }

    fn label_at(&mut self, mark: Mark) -> Label {
        self.labels.push(mark);
        Label(self.labels.len() as u32 - 1)
    }

    pub fn new_label(&mut self) -> Label {
        self.label_at(Mark::default())
    }

    #[inline]
    pub(super) fn bind(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.here();
    }

    /// The label of eight bytes after the code that hold `bits`.
    pub fn constant(&mut self, bits: u64) -> Label {
        if let Some(&label) = self.constant_labels.get(&bits) {
            return label;
        }
        let label = self.constants(&[bits]);
        self.constant_labels.insert(bits, label);
        label
    }

    /// The same for sixteen bytes.
    pub fn wide_constant(&mut self, halves: [u64; 2]) -> Label {
        if let Some(&label) = self.wide_constant_labels.get(&halves) {
            return label;
        }
        let label = self.constants(&halves);
        self.wide_constant_labels.insert(halves, label);
        label
    }

    /// The same for any number, at a multiple of sixteen.
    #[cfg(feature = "x86_64")]
    pub(super) fn aligned_constant(&mut self, words: &[u64]) -> Label {
        if let Some(&label) = self.aligned_constant_labels.get(words) {
            return label;
        }
        self.constants.resize(self.constants.len().next_multiple_of(2), 0);
        let label = self.constants(words);
        self.aligned_constant_labels.insert(words.into(), label);
        label
    }

    /// The label of the first of these, which lie side by side after the code.
    pub fn constants(&mut self, all: &[u64]) -> Label {
        let bytes = 8 * self.constants.len() as u32;
        self.constants.extend_from_slice(all);
        self.label_at(Mark { bytes, spans: IN_CONSTANTS })
    }

    /// The label of a table, after the code, of the distances from there to each of `entries`.
    pub(super) fn jump_table(&mut self, entries: impl Iterator<Item = Label>) -> Label {
        let table =
            self.label_at(Mark { bytes: 4 * self.table_entries.len() as u32, spans: IN_TABLES });
        self.table_entries.extend(entries.map(|entry| (table, entry)));
        table
    }

    #[inline]
    pub(super) fn add_trap(&mut self, site: TrapSite) {
        self.traps.push((self.here(), site));
    }

    /// Says that what follows comes from this line of the IR.
    #[cold]
    pub(super) fn add_line(&mut self, line: u32) {
        let here = self.here();
        self.lines.pop_if(|(mark, _)| *mark == here);
        if self.lines.last().is_none_or(|&(_, last)| last != line) {
            self.lines.push((here, line));
        }
    }

    #[inline]
    pub(super) fn mark_return(&mut self) {
        self.latest_return = self.here();
    }

    /// Describes the latest call.
    pub(super) fn add_call_site(&mut self, site: CallSite) {
        self.call_sites.push((self.latest_return, site));
    }

    pub(super) fn add_relocation(&mut self, relocation: Relocation) {
        self.relocations.push((self.here(), relocation));
    }

    #[inline]
    pub(super) fn add_unwind(&mut self, step: Unwind) {
        self.unwind.push((self.here(), step));
    }

    pub(super) fn unwinding(&self) -> impl Iterator<Item = Unwind> {
        self.unwind.iter().map(|&(_, step)| step)
    }

    /// The bytes of code that has no labels.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    pub(super) fn add_stack_map(&mut self, map: StackMap, shadow: u32) {
        self.stack_maps.push((self.here(), map));
        self.shadow_end = self.least_len() + shadow as usize;
    }

    #[inline]
    pub(super) fn shadow_left(&self) -> u32 {
        self.shadow_end.saturating_sub(self.least_len()) as u32
    }

    /// What the data after the code must be aligned to.
    fn data_alignment(&self) -> u32 {
        match (self.constants.is_empty(), self.table_entries.is_empty()) {
            (false, _) if !self.aligned_constant_labels.is_empty() => 16,
            (false, _) => 8,
            (true, false) => 4,
            (true, true) => 1,
        }
    }

    fn data_start(&self) -> u32 {
        self.offset(self.here()).next_multiple_of(self.data_alignment())
    }

    #[inline]
    fn offset(&self, mark: Mark) -> u32 {
        match mark.spans {
            IN_CONSTANTS => self.data_start() + mark.bytes,
            IN_TABLES => self.data_start() + 8 * self.constants.len() as u32 + mark.bytes,
            spans => self.span_totals[spans as usize] + mark.bytes,
        }
    }

    /// From the start of the span `index` to its label.
    #[inline]
    fn distance(&self, index: usize) -> i32 {
        let span = &self.spans[index];
        self.offset(self.labels[span.label.0 as usize]) as i32
            - (span.after_bytes + self.span_totals[index]) as i32
    }

    fn relax<T: Backend>(&mut self, target: Target) -> Result<()> {
        for round in 0.. {
            let mut total = 0usize;
            self.span_totals.clear();
            self.span_totals.push(0);
            self.span_totals.extend(self.spans.iter().map(|span| {
                total += usize::from(span.bytes);
                total as u32
            }));
            let data = 8 * self.constants.len() + 4 * self.table_entries.len();
            limits::CODE.check(self.bytes.len() + total + data)?;
            let mut grew = false;
            for index in 0..self.spans.len() {
                let (distance, span) = (self.distance(index), &mut self.spans[index]);
                let needed = T::reach_bytes(target, &span.inst, distance);
                grew |= needed > span.bytes;
                let spare = if round < EXACT_ROUNDS {
                    0
                } else {
                    T::reach_bytes(target, &span.inst, distance * 2)
                };
                span.bytes = span.bytes.max(needed).max(if grew { spare } else { 0 });
            }
            if !grew {
                break;
            }
        }
        Ok(())
    }

    /// Fills in the bytes and the tables of `code`.
    pub(super) fn finish<T: Backend>(&mut self, code: &mut Code) -> Result<()> {
        self.relax::<T>(code.target)?;
        code.text_len = self.offset(self.here());
        code.align = code.align.max(self.data_alignment());
        let mut out = Self::default();
        out.bytes.reserve_exact(
            self.data_start() as usize
                + 8 * self.constants.len()
                + 4 * self.table_entries.len()
                + ENCODING_ROOM,
        );
        let mut copied = 0;
        for (index, span) in self.spans.iter().enumerate() {
            out.bytes.extend_from_slice(&self.bytes[copied..span.after_bytes as usize]);
            copied = span.after_bytes as usize;
            T::reach(&mut out, code.target, &span.inst, self.distance(index), span.bytes)?;
            if out.bytes.len() != copied + self.span_totals[index + 1] as usize {
                return Err(Error::internal("a branch is not the size that was planned for it"));
            }
        }
        code.bytes = out.bytes;
        code.bytes.extend_from_slice(&self.bytes[copied..]);
        code.bytes.resize(self.data_start() as usize, 0);
        code.bytes.extend(self.constants.iter().flat_map(|bits| bits.to_le_bytes()));
        let at = |label: Label| self.offset(self.labels[label.0 as usize]);
        code.bytes.extend(
            self.table_entries
                .iter()
                .flat_map(|&(table, to)| at(to).wrapping_sub(at(table)).to_le_bytes()),
        );

        let (totals, traps) = (&self.span_totals, &self.traps);
        let offset = |mark: Mark| totals[mark.spans as usize] + mark.bytes;
        code.traps =
            traps.iter().map(|&(mark, site)| TrapSite { offset: offset(mark), ..site }).collect();
        code.lines = self.lines.iter().map(|&(mark, line)| (offset(mark), line)).collect();
        let unwind = self.unwind.iter().map(|&(mark, step)| (offset(mark), step));
        code.unwind = unwind.take_while(|&(offset, _)| offset < code.text_len).collect();
        for (mark, mut site) in self.call_sites.drain(..) {
            site.handlers
                .iter_mut()
                .for_each(|it| it.offset = offset(self.labels[it.offset as usize]));
            code.call_sites.push(CallSite { return_offset: offset(mark), ..site });
        }
        code.relocations = self
            .relocations
            .drain(..)
            .map(|(mark, r)| Relocation { offset: offset(mark), ..r })
            .collect();
        code.stack_maps = self
            .stack_maps
            .drain(..)
            .map(|(mark, map)| StackMap { offset: offset(mark), ..map })
            .collect();
        Ok(())
    }
}
