//! Which values are live into each block, as sets of bits. Exact unless the flow is irreducible.
//!
//! The values that leave their blocks have the first words of a set, in the order of their
//! definitions. Those of one block alone are numbered after these, afresh in each block.

use super::super::Program;
use super::super::flow::Flow;
use super::{Holding, NONE, Value};
use regalloc2::{Function, Inst, OperandKind, RegClass, VReg};

#[derive(Default)]
pub(super) struct Liveness {
    /// How many words the global values take, and that many for each block.
    pub words: usize,
    sets: Vec<u64>,
    /// The value that each bit stands for.
    globals: Vec<u32>,
    locals: Vec<u32>,
    /// For each block and for the end, how many of each come before it.
    starts: Vec<[u32; 2]>,
    defined: Vec<u32>,
    /// Each use of a value from another block, with the block that it is in.
    imports: Vec<(u32, u32)>,
}

impl Liveness {
    pub fn compute(
        &mut self,
        values: &mut Vec<Value>,
        (program, flow): (&Program, &Flow),
        class: RegClass,
        work: &mut usize,
    ) -> Option<()> {
        self.find_homes(values, program, class);
        self.number(values, program.blocks.len());
        *work = work.checked_sub(self.words * program.blocks.len())?;
        self.solve(values, program, flow);
        Some(())
    }

    fn find_homes(&mut self, values: &mut Vec<Value>, program: &Program, class: RegClass) {
        values.clear();
        values.extend((0..program.vreg_count as u32).map(|parent| Value {
            block: NONE,
            bit: 0,
            is_global: false,
            is_stuck: false,
            has_pieces: false,
            parent,
            piece: NONE,
            latest: Holding::NEVER,
        }));
        self.defined.clear();
        self.imports.clear();
        for (index, block) in (0..).zip(&program.blocks) {
            let mut note = |vreg: VReg, kind: OperandKind, is_last: bool| {
                let value = &mut values[vreg.vreg()];
                match kind {
                    _ if vreg.class() != class => {}
                    OperandKind::Def => {
                        (value.block, value.is_stuck) = (index, is_last);
                        self.defined.push(vreg.vreg() as u32);
                    }
                    OperandKind::Use if value.block == index => {}
                    OperandKind::Use => {
                        value.is_global = true;
                        self.imports.push((index, vreg.vreg() as u32));
                    }
                }
            };
            program.params(block).iter().for_each(|&param| note(param, OperandKind::Def, false));
            let last = program.inst_operands(Inst::new(block.groups.range().end - 1));
            let operands = program.operands_of(block);
            for (nth, operand) in operands.iter().enumerate() {
                note(operand.vreg(), operand.kind(), nth + last.len() >= operands.len());
            }
            program.args(block).iter().for_each(|&arg| note(arg, OperandKind::Use, false));
        }
    }

    fn number(&mut self, values: &mut [Value], blocks: usize) {
        let globals = self.defined.iter().filter(|&&vreg| values[vreg as usize].is_global).count();
        self.words = globals.div_ceil(64);
        self.globals.clear();
        self.locals.clear();
        self.starts.clear();
        for &vreg in &self.defined {
            let value = &mut values[vreg as usize];
            let counts @ [globals, locals] = [self.globals.len() as u32, self.locals.len() as u32];
            self.starts.resize(value.block as usize + 1, counts);
            if value.is_global {
                value.bit = globals;
                self.globals.push(vreg);
            } else {
                value.bit = 64 * self.words as u32 + locals - self.starts[value.block as usize][1];
                self.locals.push(vreg);
            }
        }
        self.starts.resize(blocks + 1, [self.globals.len() as u32, self.locals.len() as u32]);
    }

    /// One pass backwards misses only what is live round a loop, which is what enters its header.
    fn solve(&mut self, values: &[Value], program: &Program, flow: &Flow) {
        self.sets.clear();
        self.sets.resize(self.words * program.blocks.len(), 0);
        for &(block, vreg) in &self.imports {
            let bit = values[vreg as usize].bit as usize;
            self.sets[block as usize * self.words + bit / 64] |= 1 << (bit % 64);
        }
        for block in (0..program.blocks.len()).rev() {
            program.succs(block).iter().for_each(|succ| self.include(block, succ.index()));
            let earlier = self.starts[block][0] as usize;
            let set = &mut self.sets[block * self.words..][..self.words];
            if let Some((partly, rest)) = set[earlier / 64..].split_first_mut() {
                *partly &= (1 << (earlier % 64)) - 1;
                rest.fill(0);
            }
        }
        for (block, facts) in flow.blocks.iter().enumerate() {
            let within = facts.within.map(|within| &flow.loops[within]);
            let around = match within {
                Some(own) if own.header == block => own.outer.map(|outer| &flow.loops[outer]),
                _ => within,
            };
            around.into_iter().for_each(|around| self.include(block, around.header));
        }
    }

    fn include(&mut self, block: usize, other: usize) {
        for word in 0..self.words {
            self.sets[block * self.words + word] |= self.sets[other * self.words + word];
        }
    }

    pub fn entering(&self, block: usize) -> &[u64] {
        &self.sets[block * self.words..][..self.words]
    }

    pub fn enters(&self, value: &Value, block: usize) -> bool {
        value.is_global
            && self.entering(block)[value.bit as usize / 64] >> (value.bit % 64) & 1 != 0
    }

    /// A bound on how many values are live anywhere in a block: those that enter, and its own.
    #[inline]
    pub fn most_inside(&self, block: usize) -> i32 {
        let [own, next] = [block, block + 1].map(|at| self.starts[at][0] + self.starts[at][1]);
        let entering: u32 = self.entering(block).iter().map(|word| word.count_ones()).sum();
        (entering + next - own) as i32
    }

    /// How many words a set of what is live inside a block takes.
    pub fn words_inside(&self, block: usize) -> usize {
        self.words + (self.starts[block + 1][1] - self.starts[block][1]).div_ceil(64) as usize
    }

    /// The value that a bit stands for in a block.
    #[inline]
    pub fn value(&self, block: usize, bit: usize) -> u32 {
        match bit.checked_sub(64 * self.words) {
            None => self.globals[bit],
            Some(local) => self.locals[self.starts[block][1] as usize + local],
        }
    }
}
