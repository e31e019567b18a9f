//! Removes each `Tuple`, by having its words computed where they belong.
//!
//! Afterwards one register may be defined several times, a few words each time, all in one block.
//! A tuple may also start as a `Copy` of an older one that it replaces word by word, which the
//! allocator gives the same registers. That is what keeps a loop's vectors from being moved on
//! every trip.

use super::aliases::{Aliases, Parts, already_together};
use crate::target::amdgpu::inst::{Arg, Inst, Vreg};
use crate::target::amdgpu::operands::{is_one_move, writes_vcc};
use crate::target::amdgpu::program::{Block, Program};
use crate::target::amdgpu::table::{Format, Op};
use smallvec::SmallVec;

/// Times count instructions and ends of blocks, through all the blocks in order.
#[derive(Clone, Copy, Default)]
struct Facts {
    /// When all its words are defined.
    defined: u32,
    /// Where its words start in `last_reads`.
    first_word: u32,
    /// Whether its instruction could write it into a tuple instead.
    can_move: bool,
    /// Whether something needs it to be all of a register.
    is_whole: bool,
    is_replaced: bool,
    /// A loop's parameter that it is passed to.
    next_of: Option<Vreg>,
}

struct Builder {
    facts: Vec<Facts>,
    last_reads: Vec<u32>,
    homes: Aliases,
    /// The times of the block in hand.
    times: std::ops::Range<u32>,
    /// What to put at each time: the copies of a tuple, or the one that starts it.
    copies: Vec<(u32, Inst)>,
    /// From when on an old tuple is read from its replacement.
    replacements: Vec<(u32, Vreg, Arg)>,
}

pub(super) fn build_in_place(program: &mut Program) {
    let mut builder = Builder::new(program);
    let mut newer = Aliases::new(program);
    for index in 0..program.blocks.len() {
        let mut block = std::mem::take(&mut program.blocks[index]);
        let start = builder.times.end + 1;
        builder.times = start..start + block.insts.len() as u32 + 1;
        for (time, inst) in (start..).zip(&block.insts).filter(|it| it.1.op == Op::Tuple) {
            builder.plan(program, inst, time);
        }
        builder.rewrite(&mut block, &mut newer);
        program.blocks[index] = block;
    }
}

impl Builder {
    fn new(program: &Program) -> Self {
        let (mut facts, mut words) = (Vec::with_capacity(program.classes.len()), 0);
        for class in &program.classes {
            facts.push(Facts { first_word: words, ..Facts::default() });
            words += u32::from(class.words);
        }
        let (last_reads, homes) = (vec![0; words as usize], Aliases::new(program));
        let (copies, replacements) = (Vec::new(), Vec::new());
        let mut this = Self { facts, last_reads, homes, times: 0..0, copies, replacements };
        let mut time = 0;
        for (index, block) in program.blocks.iter().enumerate() {
            block.params.iter().for_each(|param| this.facts[param.index()].defined = time);
            for inst in &block.insts {
                time += 1;
                this.survey(program, inst, time);
            }
            time += 1;
            this.read(block.end.mask().unwrap_or_default(), 2, time);
            for edge in block.end.edges() {
                for (&arg, &param) in edge.args.iter().zip(&program.blocks[edge.to].params) {
                    this.read(arg, program.class(param).words, time);
                    let Some(facts) = this.facts_of(arg) else { continue };
                    facts.is_whole = true;
                    facts.next_of = facts.next_of.or((edge.to <= index).then_some(param));
                }
            }
            time += 1;
        }
        this
    }

    fn facts_of(&mut self, arg: Arg) -> Option<&mut Facts> {
        Some(&mut self.facts[arg.vreg()?.index()])
    }

    fn survey(&mut self, program: &Program, inst: &Inst, time: u32) {
        for (index, &arg) in program.sources(inst).iter().enumerate() {
            self.read(arg, if inst.op == Op::Tuple { 1 } else { inst.arg_words(index) }, time);
        }
        let constrained = inst.tied().or(inst.reads_vcc().then_some(3));
        if let Some(facts) = constrained.and_then(|index| self.facts_of(inst.args[index])) {
            facts.is_whole = true;
        }
        let is_free = inst.tied().is_none()
            && inst.op != Op::Tuple
            && inst.row().format != Format::Mfma
            && !writes_vcc(inst);
        for def in inst.defs {
            if let Some(facts) = self.facts_of(def) {
                (facts.defined, facts.can_move) = (time, is_free);
            }
        }
    }

    /// When each of so many words is last read.
    fn reads(&mut self, vreg: Vreg, word: u8, words: u8) -> &mut [u32] {
        let first = self.facts[vreg.index()].first_word as usize + usize::from(word);
        &mut self.last_reads[first..][..words.into()]
    }

    fn read(&mut self, arg: Arg, words: u8, time: u32) {
        if let Arg::Reg(vreg, word) = arg {
            self.reads(vreg, word, words).iter_mut().for_each(|last| *last = time.max(*last));
        }
    }

    fn settle(&mut self, vreg: Vreg, words: u8, home: Arg) {
        self.homes.set(vreg, home);
        for word in 0..words {
            let time = self.reads(vreg, word, 1)[0];
            self.read(home.skip(word), 1, time);
        }
    }

    fn plan(&mut self, program: &Program, inst: &Inst, time: u32) {
        let to @ Arg::Reg(tuple, _) = inst.defs[0] else { return };
        let (class, mut parts) =
            (program.class(tuple), self.homes.resolve_all(program.parts(inst)));
        let is_whole = self.facts[tuple.index()].is_whole;
        if let Some(home @ Arg::Reg(old, _)) = already_together(program, &parts, class)
            && !self.facts[old.index()].is_replaced
            && (!is_whole || program.class(old) == class)
        {
            self.facts[old.index()].is_whole |= is_whole;
            return self.settle(tuple, class.words, home);
        }
        // When each word is written: at its own instruction's time, or else by a copy at `time`.
        let mut written = SmallVec::<[u32; 4]>::from_elem(time, parts.len());
        for word in 0..class.words {
            let at = usize::from(word);
            if let Some(part) = self.movable_part(program, tuple, &parts[at..], word) {
                let words = program.class(part).words;
                self.settle(part, words, to.skip(word));
                written[at..][..words.into()].fill(self.facts[part.index()].defined);
                parts = self.homes.resolve_all(&parts);
            }
        }
        let start = written.iter().copied().min().unwrap_or(time);
        let old = self.replaceable(program, tuple, &parts, &written, time);
        if let Some(old) = old {
            self.replace(old, to, &mut parts, start);
        }
        let planned = self.copies.len();
        self.copy_rest(inst, &parts, time);
        if start == time && old.is_none() && self.copies.len() == planned {
            self.copies.push((time, Inst::copy(to, Arg::None, class.words)));
        }
    }

    /// The register that `parts` start with, if it can be computed at `word` of the tuple.
    fn movable_part(
        &mut self,
        program: &Program,
        tuple: Vreg,
        parts: &[Arg],
        word: u8,
    ) -> Option<Vreg> {
        let Arg::Reg(part, 0) = parts[0] else { return None };
        let (facts, class, whole) =
            (self.facts[part.index()], program.class(part), program.class(tuple));
        already_together(program, parts.get(..class.words.into())?, class)?;
        // One word that lives on would keep all of a wide tuple's registers.
        let end = self.times.end;
        let is_worth_it = whole.words <= 2
            || self.facts[tuple.index()].is_whole
            || self.reads(part, 0, class.words).iter().all(|&read| read < end);
        let can_move = facts.can_move && !facts.is_whole && !facts.is_replaced;
        let fits =
            class.bank == whole.bank && word.is_multiple_of(class.bank.alignment(class.words));
        (can_move && fits && is_worth_it && self.times.contains(&facts.defined)).then_some(part)
    }

    /// An older tuple worth replacing, none of whose words is read after it would be overwritten.
    fn replaceable(
        &mut self,
        program: &Program,
        tuple: Vreg,
        parts: &[Arg],
        written: &[u32],
        time: u32,
    ) -> Option<Vreg> {
        let (class, start, end) = (program.class(tuple), *written.iter().min()?, self.times.end);
        let kept = (0..).zip(parts).filter_map(|(word, &part)| match part {
            Arg::Reg(old, at) if at == word && old != tuple => Some(old),
            _ => None,
        });
        self.facts[tuple.index()].next_of.into_iter().chain(kept).find(|&old| {
            let facts = self.facts[old.index()];
            let is_safe = |(word, &read): (usize, &u32)| match parts[word] {
                part if part == Arg::None || part == Arg::Reg(old, word as u8) => read < end,
                _ => read <= written[word] && read < time,
            };
            program.class(old) == class
                && !facts.is_replaced
                && facts.defined < start
                && self.reads(old, 0, class.words).iter().any(|&read| read >= start)
                && self.reads(old, 0, class.words).iter().enumerate().all(is_safe)
        })
    }

    fn replace(&mut self, old: Vreg, to: Arg, parts: &mut Parts, start: u32) {
        self.facts[old.index()].is_replaced = true;
        self.copies.push((start, Inst::copy(to, Arg::Reg(old, 0), parts.len() as u8)));
        self.replacements.push((start, old, to));
        for (word, part) in (0..).zip(parts) {
            if *part == Arg::None || *part == Arg::Reg(old, word) {
                *part = Arg::None;
                let time = self.reads(old, word, 1)[0];
                self.read(to.skip(word), 1, time);
            }
        }
    }

    /// Copies the words that are not yet in place, in pairs where one move may do.
    fn copy_rest(&mut self, tuple: &Inst, parts: &[Arg], time: u32) {
        let mut word = 0;
        while let Some(&part) = parts.get(usize::from(word)) {
            let pair = match (part, parts.get(usize::from(word) + 1).filter(|_| word % 2 == 0)) {
                (Arg::Imm(low), Some(&Arg::Imm(high))) => Some(high << 32 | low & 0xffff_ffff)
                    .filter(|&bits| is_one_move(bits))
                    .map(Arg::Imm),
                (Arg::Reg(..) | Arg::Fixed(_), Some(&next)) => {
                    (next == part.skip(1)).then_some(part)
                }
                _ => None,
            };
            let (to, words) = (tuple.defs[0].skip(word), 1 + u8::from(pair.is_some()));
            if part != Arg::None && part != to {
                let copy = Inst::copy(to, pair.unwrap_or(part), words);
                self.copies.push((time, Inst { origin: tuple.origin, ..copy }));
            }
            word += words;
        }
    }

    fn rewrite(&mut self, block: &mut Block, newer: &mut Aliases) {
        self.copies.sort_by_key(|copy| copy.0);
        self.replacements.sort_by_key(|replacement| replacement.0);
        let mut out = Vec::with_capacity(block.insts.len() + self.copies.len());
        let (mut copies, mut replacements) =
            (self.copies.drain(..).peekable(), self.replacements.iter().peekable());
        let homes = &self.homes;
        for (time, inst) in self.times.clone().zip(block.insts.drain(..)) {
            let due = std::iter::from_fn(|| copies.next_if(|copy| copy.0 == time).map(|it| it.1));
            for mut inst in due.chain((inst.op != Op::Tuple).then_some(inst)) {
                inst.args = inst.args.map(|arg| newer.resolve(homes.resolve(arg)));
                inst.defs = inst.defs.map(|def| homes.resolve(def));
                out.push(inst);
                if let Some(&(_, old, new)) = replacements.next_if(|it| it.0 == time) {
                    newer.set(old, new);
                }
            }
        }
        block.for_each_read(|arg| *arg = newer.resolve(homes.resolve(*arg)));
        self.replacements.drain(..).for_each(|(_, old, _)| newer.set(old, Arg::None));
        block.insts = out;
    }
}
