//! Sets the processor's modes, such as RISC-V's `vtype`, only where they must change.
//!
//! Each instruction accepts a set of modes. The emitter knows the mode in force, and sets another
//! when an instruction does not accept that. The plan made here, after allocation, tells it which to
//! choose, what mode each block starts in, and what mode it must end in. The code is right so long as
//! every block ends in the mode that its successors start in; all else is a matter of speed.

use crate::machine::program::MachineBlock;
use crate::machine::{Backend, Emitter, Inst, Program, op};
use regalloc2::{Allocation, Edit, InstPosition, Output, RegClass};

/// A set of up to seven modes, with the more desirable in the lower bits.
pub(crate) type Modes = u8;
/// As a mode: whatever other code has left.
const UNKNOWN: Modes = 1 << 7;
pub(crate) const ANY: Modes = !0;

/// One thing that has modes. Only functions with vector registers need any.
pub(crate) struct Setting {
    pub needs: fn(&Inst) -> Modes,
    /// For the allocator's moves of a vector register: to another, and to or from memory.
    pub copy: Modes,
    pub spill: Modes,
    /// The instruction that sets one mode.
    pub set: fn(Modes) -> Inst,
}

impl Setting {
    fn for_move(&self, from: Allocation, to: Allocation) -> Modes {
        match (from.as_reg(), to.as_reg()) {
            (Some(reg), Some(_)) if reg.class() == RegClass::Vector => self.copy,
            (Some(reg), None) | (None, Some(reg)) if reg.class() == RegClass::Vector => self.spill,
            _ => ANY,
        }
    }
}

/// Whether other code may run here: a callee, or what a runtime patches in.
fn forgets(inst: &Inst) -> bool {
    matches!(inst.op, op::CALL | op::TRY_CALL | op::SITE_CALL | op::STACK_MAP)
}

/// Those of `needs` that are also in `wish`, or all of them if there are none.
fn narrow(needs: Modes, wish: Modes) -> Modes {
    if needs & wish != 0 { needs & wish } else { needs }
}

/// The mode to be in for `needs`: `current` if it will do.
fn choose(current: Modes, needs: Modes, wish: Modes) -> Modes {
    if current & needs != 0 { current } else { 1 << narrow(needs, wish).trailing_zeros() }
}

/// A group of the program.
#[derive(Clone, Copy)]
struct Step {
    /// What the moves before it need, and then what it does.
    moves: Modes,
    needs: Modes,
    forgets: bool,
    /// The modes that would serve longest from here.
    wish: Modes,
}

#[derive(Clone, Copy)]
struct BlockPlan {
    entry: Modes,
    exit: Modes,
    wish: Modes,
    /// The last need on the way to its end, as far back as the last join.
    last: Modes,
    /// For each mode, how many blocks before this one would leave it. Cold blocks do not count.
    leavers: [u32; 8],
}

#[derive(Default)]
pub(super) struct Plan {
    steps: Vec<Step>,
    /// With one more, for its `leavers`.
    blocks: Vec<BlockPlan>,
    /// While emitting, the mode in force.
    current: Modes,
}

/// Makes a plan for each of the target's settings, or none.
pub(super) fn plan<T: Backend>(plans: &mut Vec<Plan>, program: &Program, allocation: &Output) {
    let has_vectors = program.frame.widest[RegClass::Vector as usize] > 0;
    plans.resize_with(if has_vectors { T::SETTINGS.len() } else { 0 }, Plan::default);
    for (plan, setting) in plans.iter_mut().zip(T::SETTINGS) {
        plan.find_needs(setting, program, allocation);
        plan.summarise(program);
        // The second round carries wishes along the edges that go back.
        for index in (0..program.blocks.len()).rev().cycle().take(2 * program.blocks.len()) {
            plan.wish(program, index);
        }
        (0..program.blocks.len()).for_each(|index| plan.decide(program, index));
    }
}

fn preds<'a>(
    program: &'a Program,
    block: &MachineBlock,
) -> impl Iterator<Item = usize> + Clone + 'a {
    program.block_pool[block.preds.range()].iter().map(|pred| pred.index())
}

impl Plan {
    /// Whether a block sets a mode even if all else that it does is jump.
    pub fn switches_in(&self, block: usize) -> bool {
        self.blocks[block].exit & (self.blocks[block].entry | UNKNOWN) == 0
    }

    fn find_needs(&mut self, setting: &Setting, program: &Program, allocation: &Output) {
        self.steps.clear();
        self.steps.extend((0..program.groups.len() - 1).map(|group| {
            let insts = program.group_insts(group).iter().map(|lowered| &lowered.inst);
            let needs = insts.clone().fold(ANY, |all, inst| narrow((setting.needs)(inst), all));
            Step { moves: ANY, needs, forgets: insts.clone().any(forgets), wish: ANY }
        }));
        for (point, Edit::Move { from, to }) in &allocation.edits {
            let next = point.inst().index() + usize::from(point.pos() == InstPosition::After);
            if let Some(step) = self.steps.get_mut(next) {
                step.moves = narrow(setting.for_move(*from, *to), step.moves);
            }
        }
    }

    fn summarise(&mut self, program: &Program) {
        let blank =
            BlockPlan { entry: UNKNOWN, exit: UNKNOWN, wish: ANY, last: ANY, leavers: [0; 8] };
        self.blocks.clear();
        self.blocks.resize(program.blocks.len() + 1, blank);
        for (index, block) in program.blocks.iter().enumerate() {
            let only_pred = preds(program, block).next().filter(|_| block.preds.len == 1);
            let (mut kept, mut last) = (ANY, only_pred.map_or(ANY, |pred| self.blocks[pred].last));
            for step in &self.steps[block.groups.range()] {
                for needs in [step.moves, step.needs, if step.forgets { UNKNOWN } else { ANY }] {
                    (kept, last) = (kept & needs, narrow(needs, last));
                }
            }
            self.blocks[index].last = last;
            let before = self.blocks[index].leavers;
            self.blocks[index + 1].leavers = std::array::from_fn(|mode| {
                before[mode] + u32::from(!block.cold && kept >> mode & 1 == 0)
            });
        }
    }

    fn wish(&mut self, program: &Program, index: usize) {
        let warm = program.succs(index).iter().filter(|succ| !program.blocks[succ.index()].cold);
        let mut wish = warm.fold(ANY, |all, succ| narrow(all, self.blocks[succ.index()].wish));
        for step in self.steps[program.blocks[index].groups.range()].iter_mut().rev() {
            step.wish = narrow(step.needs, if step.forgets { ANY } else { wish });
            wish = narrow(step.moves, step.wish);
        }
        self.blocks[index].wish = wish;
    }

    /// Blocks come in reverse postorder, and one that leads to a join leads nowhere else. So the
    /// mode in which it ends can still be changed.
    fn decide(&mut self, program: &Program, index: usize) {
        let block = &program.blocks[index];
        let mut mode = match preds(program, block).max() {
            None => UNKNOWN,
            Some(latch) if latch >= index => self.for_loop(program, index, latch),
            Some(pred) if block.preds.len == 1 => self.blocks[pred].exit,
            Some(_) => self.for_join(program, index),
        };
        self.blocks[index].entry = mode;
        for pred in preds(program, block).filter(|_| mode != UNKNOWN) {
            self.blocks[pred].exit = mode;
        }
        for step in &self.steps[block.groups.range()] {
            mode = choose(choose(mode, step.moves, step.wish), step.needs, step.wish);
            mode = if step.forgets { UNKNOWN } else { mode };
        }
        // A loop's header has already told its latches how to end.
        if self.blocks[index].exit == UNKNOWN {
            self.blocks[index].exit = mode;
        }
    }

    /// The mode for the header of the loop that ends at `latch`.
    fn for_loop(&self, program: &Program, header: usize, latch: usize) -> Modes {
        let (start, end) = (&self.blocks[header], &self.blocks[latch + 1]);
        let stays = |mode: usize| Modes::from(start.leavers[mode] == end.leavers[mode]) << mode;
        let preds = preds(program, &program.blocks[header]);
        let entering =
            preds.clone().filter(|&pred| pred < header).map(|pred| self.blocks[pred].exit);
        let arriving = entering.fold(ANY, |all, mode| all & mode);
        let modes = match (0..8).map(stays).sum() {
            // It needs none, but may carry one through to code that does.
            ANY if start.wish != ANY => arriving & start.wish,
            // It changes mode, which is worth knowing only if it ends as it would like to start.
            0 if preds.filter(|&pred| pred >= header).count() == 1 => {
                let last = self.blocks[latch].last;
                if last == ANY || start.wish == ANY { 0 } else { last & start.wish }
            }
            kept => kept,
        };
        if modes == 0 || modes & UNKNOWN != 0 {
            UNKNOWN
        } else {
            choose(arriving, modes, start.wish)
        }
    }

    /// The mode that all ways in agree on. Or one that is wanted here and that all but one bring, if
    /// that one has code of its own to add to.
    fn for_join(&self, program: &Program, index: usize) -> Modes {
        let (preds, wish) = (preds(program, &program.blocks[index]), self.blocks[index].wish);
        let exit = |pred: usize| self.blocks[pred].exit;
        let brought = preds.clone().map(exit).find(|&mode| mode != UNKNOWN && mode & wish != 0);
        let mode = brought.unwrap_or(UNKNOWN);
        let mut others = preds.filter(|&pred| exit(pred) != mode);
        match (others.next(), others.next()) {
            (None, _) => mode,
            (Some(other), None) if wish != ANY && program.blocks[other].groups.len > 1 => mode,
            _ => UNKNOWN,
        }
    }
}

impl<T: Backend> Emitter<'_, T> {
    /// The mode in force for one of the target's settings.
    pub fn mode(&self, setting: usize) -> Modes {
        self.modes.get(setting).map_or(UNKNOWN, |plan| plan.current)
    }

    #[inline]
    fn require(&mut self, needs: impl Fn(&Setting, &Plan) -> Modes) {
        for (nth, setting) in T::SETTINGS.iter().enumerate().take(self.modes.len()) {
            let plan = &mut self.modes[nth];
            let mode = choose(plan.current, needs(setting, plan), plan.steps[self.group].wish);
            if std::mem::replace(&mut plan.current, mode) != mode {
                self.put((setting.set)(mode));
            }
        }
    }

    #[inline]
    pub(super) fn enter_modes(&mut self, block: usize) {
        self.modes.iter_mut().for_each(|plan| plan.current = plan.blocks[block].entry);
    }

    #[inline]
    pub(super) fn modes_for_move(&mut self, from: Allocation, to: Allocation) {
        self.require(|setting, _| setting.for_move(from, to));
    }

    /// Gets ready for an instruction of `block`, and for what follows that if this is its last.
    pub(super) fn modes_for_inst(&mut self, inst: &Inst, block: usize) {
        self.require(|setting, _| (setting.needs)(inst));
        if forgets(inst) {
            self.modes.iter_mut().for_each(|plan| plan.current = UNKNOWN);
        }
        if self.group + 1 == self.program.blocks[block].groups.range().end
            && !self.program.succs(block).is_empty()
        {
            self.require(|_, plan| match plan.blocks[block].exit {
                UNKNOWN => ANY,
                mode => mode,
            });
        }
    }
}
