//! Lays the blocks out, and gives each branch a form that reaches.

use super::encode::{put, put_with_literal};
use super::formats::Form;
use crate::code::{Relocation, RelocationKind};
use crate::ir::{Function, Value};
use crate::target::amdgpu::inst::{ABORT, Arg, FAR_BRANCH_SGPRS, Inst};
use crate::target::amdgpu::program::{Condition, End, Program};
use crate::target::amdgpu::table::Op;
use crate::{Code, Options, Result, limits};

/// `s_getpc_b64`, two additions with their literals, and `s_setpc_b64`.
const FAR_JUMP_BYTES: usize = 24;

/// In this round of growth, every branch that could yet come to be far is made so. That bounds the work.
const LAST_ROUND: usize = 16;

/// Sends edges past blocks that only jump, and drops those.
pub(super) fn skip_empty_blocks(program: &mut Program) {
    let blocks = &mut program.blocks;
    let mut onward: Vec<usize> = (0..blocks.len()).collect();
    for (index, block) in blocks.iter().enumerate().skip(1).rev() {
        if let (End::Jump(edge), []) = (&block.end, &block.insts[..]) {
            onward[index] = onward[edge.to];
        }
    }
    let mut is_kept = vec![false; blocks.len()];
    is_kept[0] = true;
    for block in blocks.iter_mut() {
        for edge in block.end.edges_mut() {
            // A second step passes a loop's header that turned out to be empty.
            edge.to = onward[onward[edge.to]];
            is_kept[edge.to] = true;
        }
        if let End::Branch(_, [first, second]) = &block.end
            && first.to == second.to
        {
            block.end = End::Jump(first.clone());
        }
    }
    let order: Vec<_> = (0..blocks.len()).filter(|&index| is_kept[index]).collect();
    program.reorder(&order);
}

struct Branch {
    block: usize,
    /// The instruction, and for a conditional one its opposite.
    op: Op,
    opposite: Option<Op>,
    to: usize,
    is_far: bool,
}

impl Branch {
    fn bytes(&self) -> usize {
        if self.is_far { FAR_JUMP_BYTES + 4 * usize::from(self.opposite.is_some()) } else { 4 }
    }

    fn put(&self, target: usize, out: &mut Vec<u8>) {
        let mut plain = |op, defs: &[Arg], args: &[Arg], words: isize| {
            put(&Inst::new(op, defs, args).at(words as i32), Form::Own, out);
            target as isize - out.len() as isize
        };
        if !self.is_far {
            let words = (target as isize - out.len() as isize - 4) / 4;
            return put(&Inst::new(self.op, &[], &[]).at(words as i32), Form::Own, out);
        }
        if let Some(opposite) = self.opposite {
            plain(opposite, &[], &[], FAR_JUMP_BYTES as isize / 4);
        }
        let pair = Arg::Fixed(FAR_BRANCH_SGPRS.start);
        let distance = plain(Op::SGetpcB64, &[pair], &[], 0) as i64;
        add_literals(pair, distance, out);
        put(&Inst::new(Op::SSetpcB64, &[], &[pair]), Form::Own, out);
    }
}

fn add_literals(pair: Arg, addend: i64, out: &mut Vec<u8>) {
    put_with_literal(Op::SAddU32, pair, addend as u32, out);
    put_with_literal(Op::SAddcU32, pair.skip(1), (addend >> 32) as u32, out);
}

/// The branches that end a block, given that the next one follows it.
fn branches_of(program: &Program, block: usize, out: &mut Vec<Branch>) {
    let mut add = |op, opposite, to| out.push(Branch { block, op, opposite, to, is_far: false });
    let last = match &program.blocks[block].end {
        End::Jump(edge) => edge.to,
        End::Branch(condition, [first, second]) => {
            let (taken, untaken) = match condition {
                Condition::Exec => (Op::SCbranchExecnz, Op::SCbranchExecz),
                _ => (Op::SCbranchScc1, Op::SCbranchScc0),
            };
            if first.to == block + 1 {
                return add(untaken, Some(taken), second.to);
            }
            add(taken, Some(untaken), first.to);
            second.to
        }
        End::Return | End::Trap => return,
    };
    if last != block + 1 {
        add(Op::SBranch, None, last);
    }
}

/// Where each block starts, once every branch reaches. Branches only grow, so this ends.
fn relax(sizes: &[usize], branches: &mut [Branch]) -> Vec<usize> {
    let mut round = 0;
    loop {
        round += 1;
        let slack = if round == LAST_ROUND { (FAR_JUMP_BYTES as isize + 4) / 4 } else { 1 };
        let (mut starts, mut ends, mut at) = (Vec::new(), Vec::new(), 0);
        let mut rest = branches.iter().peekable();
        for (block, size) in sizes.iter().enumerate() {
            starts.push(at);
            at += size;
            while let Some(branch) = rest.next_if(|branch| branch.block == block) {
                at += branch.bytes();
                ends.push(at as isize);
            }
        }
        let mut grew = false;
        for (branch, end) in branches.iter_mut().zip(ends).filter(|it| !it.0.is_far) {
            branch.is_far = i16::try_from((starts[branch.to] as isize - end) / 4 * slack).is_err();
            grew |= branch.is_far;
        }
        if !grew {
            return starts;
        }
    }
}

/// Encodes everything but the block's branches. Offsets in `code` are into `out` for now.
fn put_body(
    (program, block): (&Program, usize),
    lines: Option<&Function>,
    code: &mut Code,
    out: &mut Vec<u8>,
) -> Result<()> {
    let block = &program.blocks[block];
    let plain = |op, number, out: &mut _| put(&Inst::new(op, &[], &[]).at(number), Form::Own, out);
    for inst in &block.insts {
        if let Some(func) = lines.filter(|_| inst.origin != Value::NOTHING) {
            let line = func.positions[inst.origin.index()].line;
            if code.lines.last().is_none_or(|last| last.1 != line) {
                code.lines.push((out.len() as u32, line));
            }
        }
        match inst.op {
            Op::Address => {
                let (symbol, addend) = program.symbols[inst.offset as usize].clone();
                let (offset, kind) = (out.len() as u32, RelocationKind::Address);
                code.relocations.push(Relocation { offset, kind, symbol, addend });
                put(&Inst::new(Op::SGetpcB64, &inst.defs, &[]), Form::Own, out);
                add_literals(inst.defs[0], 0, out);
            }
            Op::TrapIf => {
                plain(Op::SCbranchScc0, 1, out);
                plain(Op::STrap, ABORT, out);
            }
            _ => program.encode(inst, out)?,
        }
    }
    if block.end.edges().is_empty() {
        plain(Op::SEndpgm, 0, out);
    }
    Ok(())
}

/// Fills in the code, and says whether any branch is far.
pub(super) fn assemble(
    program: &Program,
    func: &Function,
    options: &Options,
    code: &mut Code,
) -> Result<bool> {
    let (mut bodies, mut sizes, mut branches) = (Vec::new(), Vec::new(), Vec::new());
    for block in 0..program.blocks.len() {
        let start = bodies.len();
        for _ in 0..options.block_padding / 4 {
            put(&Inst::new(Op::SNop, &[], &[]), Form::Own, &mut bodies);
        }
        put_body((program, block), options.explain.then_some(func), code, &mut bodies)?;
        limits::CODE.check(bodies.len())?;
        sizes.push(bodies.len() - start);
        branches_of(program, block, &mut branches);
    }
    let starts = relax(&sizes, &mut branches);

    let mut rest = branches.iter().peekable();
    let mut relocations = code.relocations.iter_mut().map(|it| &mut it.offset).peekable();
    let mut lines = code.lines.iter_mut().map(|it| &mut it.0).peekable();
    let mut done = 0;
    for (block, size) in sizes.into_iter().enumerate() {
        let is_inside = |offset: &&mut u32| (**offset as usize) < done + size;
        while let Some(offset) = relocations.next_if(is_inside).or_else(|| lines.next_if(is_inside))
        {
            *offset += (starts[block] - done) as u32;
        }
        code.bytes.extend_from_slice(&bodies[done..][..size]);
        done += size;
        while let Some(branch) = rest.next_if(|branch| branch.block == block) {
            branch.put(starts[branch.to], &mut code.bytes);
        }
    }
    code.text_len = code.bytes.len() as u32;
    Ok(branches.iter().any(|branch| branch.is_far))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each branch just reaches over the next, until that one grows. The first has room to spare.
    #[test]
    fn growth_spreads_through_more_branches_than_there_are_rounds() {
        let count = 4 * LAST_ROUND;
        let mut sizes = vec![4 * (i16::MAX as usize - 1); count + 2];
        (sizes[1], sizes[count]) = (4, 1 << 18);
        let branch =
            |block| Branch { block, op: Op::SBranch, opposite: None, to: block + 2, is_far: false };
        let mut branches: Vec<_> = (0..count).map(branch).collect();
        relax(&sizes, &mut branches);
        assert!(branches.iter().all(|branch| branch.is_far == (branch.block > 0)));
    }
}
