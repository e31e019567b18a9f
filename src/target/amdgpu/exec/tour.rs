//! One attempt at the wave's flow. It goes through the stops in order, knowing at each which
//! later ones may have lanes waiting for them.

use super::stops::{Moment, Place, Stop};
use crate::target::amdgpu::inst::{ABORT, Arg, Bank, Inst, Vreg};
use crate::target::amdgpu::program::{Block, Condition, Edge, End, Program};
use crate::target::amdgpu::table::{Format, Op, flag};
use crate::{Result, limits};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::RangeInclusive;

/// Stops that lanes may be waiting for, in ascending order.
pub(super) type Waiting = SmallVec<[usize; 4]>;

/// A longer block is worth a branch past it when no lane is active.
const MOST_IDLE_INSTS: usize = 8;

/// What is known of EXEC on the way to a stop.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Active {
    Some,
    Maybe,
    None,
    /// It holds lanes that are now waiting for another stop.
    Stale,
}

/// A point in the wave's flow: the end of a block, or one edge of its branch.
#[derive(Clone)]
struct Way {
    block: usize,
    edge: Option<usize>,
    waiting: Waiting,
    active: Active,
}

pub(super) struct Tour<'a> {
    program: &'a mut Program,
    lane_blocks: &'a [Block],
    stops: &'a [Stop],
    /// For each header: the stops for which lanes may be waiting since an earlier trip.
    carried: &'a mut [Waiting],
    arrivals: Vec<Vec<Way>>,
    /// The variables that hold each stop's waiting lanes, and each parameter's next value.
    masks: Vec<Option<Arg>>,
    next_values: FxHashMap<Vreg, Arg>,
    /// The start of each loop that is open.
    tops: Vec<Way>,
    pub outcome: Outcome,
}

#[derive(Default)]
pub(super) struct Outcome {
    /// Whether `carried` grew, so that this attempt is void.
    pub is_void: bool,
    pub waited_for: Vec<usize>,
    /// The lane's blocks that may run while lanes with work to do are waiting.
    pub partial: Vec<usize>,
    /// The wave's blocks of each loop, inner ones first.
    pub loops: Vec<RangeInclusive<usize>>,
}

fn insert(waiting: &mut Waiting, stop: usize) -> bool {
    waiting.binary_search(&stop).map_err(|at| waiting.insert(at, stop)).is_err()
}

impl<'a> Tour<'a> {
    /// Fills `program`, which has no blocks.
    pub fn run(
        program: &'a mut Program,
        lane_blocks: &'a [Block],
        stops: &'a [Stop],
        carried: &'a mut [Waiting],
    ) -> Result<Outcome> {
        let (arrivals, masks) = (vec![Vec::new(); stops.len()], vec![None; stops.len()]);
        let (next_values, tops, outcome) = Default::default();
        let mut tour = Self {
            program,
            lane_blocks,
            stops,
            carried,
            arrivals,
            masks,
            next_values,
            tops,
            outcome,
        };
        tour.program.blocks.push(Block::default());
        tour.arrivals[0].push(Way {
            block: 0,
            edge: None,
            waiting: Waiting::new(),
            active: Active::Some,
        });
        for (index, stop) in stops.iter().enumerate() {
            let Some(way) = tour.gather(index) else { continue };
            limits::DIVERGENCE.check(way.waiting.len())?;
            match stop.place {
                Place::Block(block) => tour.block(way, index, block),
                Place::Latch(header) => tour.latch(way, header),
                Place::Exit => {}
            }
        }
        Ok(tour.outcome)
    }

    fn exit(&self) -> usize {
        self.stops.len() - 1
    }

    fn mask(&mut self, stop: usize) -> Arg {
        *self.masks[stop].get_or_insert_with(|| self.program.temporary(Bank::Scalar, 2))
    }

    fn next_value(&mut self, param: Vreg) -> Inst {
        let words = self.program.class(param).words;
        let next = self.next_values.entry(param);
        let next = *next.or_insert_with(|| self.program.temporary(Bank::Scalar, words));
        Inst::copy(Arg::Reg(param, 0), next, words)
    }

    fn link(&mut self, way: &Way, to: usize) {
        let end = &mut self.program.blocks[way.block].end;
        match way.edge {
            Some(edge) => end.edges_mut()[edge].to = to,
            None => *end = End::Jump(Edge::to(to)),
        }
    }

    /// Goes on in a new block.
    fn advance(&mut self, way: &mut Way) {
        self.link(way, self.program.blocks.len());
        (way.block, way.edge) = (self.program.blocks.len(), None);
        self.program.blocks.push(Block::default());
    }

    /// Gives a branch's edge a block of its own.
    fn split(&mut self, way: &mut Way) {
        if way.edge.is_some() {
            self.advance(way);
        }
    }

    fn push(&mut self, way: &mut Way, inst: Inst) {
        self.split(way);
        self.program.blocks[way.block].insts.push(inst);
    }

    fn set(&mut self, way: &mut Way, op: Op, to: Arg, from: &[Arg]) {
        self.push(way, Inst::new(op, &[to], from));
    }

    fn branch(&mut self, mut way: Way, condition: Condition) -> [Way; 2] {
        self.split(&mut way);
        self.program.blocks[way.block].end = End::Branch(condition, Default::default());
        [0, 1].map(|edge| Way { edge: Some(edge), ..way.clone() })
    }

    /// Makes a way fit to meet others on which lanes may be waiting for all of `stops`.
    fn widen(&mut self, way: &mut Way, stops: &[usize]) {
        for &stop in stops {
            if insert(&mut way.waiting, stop) && stop != self.exit() {
                let mask = self.mask(stop);
                self.set(way, Op::SMovB64, mask, &[Arg::Imm(0)]);
            }
        }
    }

    /// Joins the ways to a stop, and wakes the lanes that wait for it.
    fn gather(&mut self, stop: usize) -> Option<Way> {
        let mut ways = std::mem::take(&mut self.arrivals[stop]);
        let mut waiting = ways.first()?.waiting.clone();
        ways.iter().flat_map(|way| &way.waiting).for_each(|&stop| _ = insert(&mut waiting, stop));
        let wakes = waiting.first() == Some(&stop) && stop != self.exit();
        let is_saved = wakes && self.stops[stop].is_saved;
        let adds =
            !is_saved && ways.iter().any(|way| matches!(way.active, Active::Some | Active::Maybe));
        let is_sure = is_saved || ways.iter().all(|way| way.active == Active::Some);
        let is_join = ways.len() > 1;
        for way in &mut ways {
            self.widen(way, &waiting);
            if wakes && adds && way.active == Active::Stale {
                self.set(way, Op::SMovB64, Arg::EXEC, &[Arg::Imm(0)]);
            }
            if is_join {
                self.split(way);
            }
        }
        let mut way = ways.pop()?;
        if is_join || way.edge.is_some() || way.block + 1 < self.program.blocks.len() {
            self.advance(&mut way);
        }
        ways.iter().for_each(|other| self.link(other, way.block));
        if wakes {
            let mask = self.mask(way.waiting.remove(0));
            match adds {
                true => self.set(&mut way, Op::SOrB64, Arg::EXEC, &[Arg::EXEC, mask]),
                false => self.set(&mut way, Op::SMovB64, Arg::EXEC, &[mask]),
            }
        }
        way.active = if is_sure || way.waiting.is_empty() { Active::Some } else { Active::Maybe };
        Some(way)
    }

    /// If no lane is active, leaves for the first stop that has any waiting.
    fn skip_if_idle(&mut self, way: Way) -> Way {
        if way.active == Active::Some {
            return way;
        }
        let [busy, idle] = self.branch(way, Condition::Exec);
        self.arrivals[idle.waiting[0]].push(Way { active: Active::None, ..idle });
        Way { active: Active::Some, ..busy }
    }

    /// Records that `op(EXEC, mask)` are waiting for a stop.
    fn park(&mut self, way: &mut Way, stop: usize, op: Op, mask: Arg) {
        let is_first = insert(&mut way.waiting, stop);
        if stop == self.exit() || self.stops[stop].is_saved {
            return;
        }
        self.outcome.waited_for.push(stop);
        let waiting = self.mask(stop);
        let mut lanes = Arg::EXEC;
        if is_first || mask != Arg::EXEC {
            lanes = if is_first { waiting } else { self.program.temporary(Bank::Scalar, 2) };
            self.set(way, op, lanes, &[Arg::EXEC, mask]);
        }
        if !is_first {
            self.set(way, Op::SOrB64, waiting, &[waiting, lanes]);
        }
    }

    /// Sends the active lanes to a stop. They wait if others are waiting for an earlier one.
    fn go(&mut self, mut way: Way, stop: usize) {
        match way.waiting.first() {
            Some(&earlier) if earlier < stop => {
                self.park(&mut way, stop, Op::SAndB64, Arg::EXEC);
                self.arrivals[earlier].push(Way { active: Active::Stale, ..way });
            }
            _ => self.arrivals[stop].push(way),
        }
    }

    /// Gives the mask that is to hold EXEC, if the stop saves it at this moment.
    fn saved(&mut self, way: &mut Way, stop: usize, moment: Moment) -> Option<Arg> {
        let join = self.stops[stop].saves_for[moment as usize]?;
        insert(&mut way.waiting, join);
        Some(self.mask(join))
    }

    fn save(&mut self, way: &mut Way, stop: usize, moment: Moment) {
        if let Some(mask) = self.saved(way, stop, moment) {
            self.set(way, Op::SMovB64, mask, &[Arg::EXEC]);
        }
    }

    fn pass(&mut self, way: &mut Way, edge: &Edge) {
        for (&arg, &param) in edge.args.iter().zip(&self.lane_blocks[edge.to].params) {
            let Inst { args: [next, ..], words, .. } = self.next_value(param);
            self.push(way, Inst::copy(next, arg, words));
        }
    }

    fn block(&mut self, mut way: Way, index: usize, number: usize) {
        let (stop, block) = (&self.stops[index], &self.lane_blocks[number]);
        if stop.latch.is_some() || stop.saves_for != [None; 2] || !can_idle(block) {
            way = self.skip_if_idle(way);
        }
        if stop.latch.is_some() {
            self.save(&mut way, index, Moment::BeforeLoop);
            self.widen(&mut way, &self.carried[index].clone());
            self.split(&mut way);
            self.advance(&mut way);
            self.tops.push(way.clone());
        }
        if way.waiting.iter().any(|&stop| stop != self.exit()) {
            self.outcome.partial.push(number);
        }
        for &param in &block.params {
            let copy = self.next_value(param);
            self.push(&mut way, copy);
        }
        for inst in &block.insts {
            if inst.op == Op::TrapIf {
                self.test_any(&mut way, inst.args[0]);
                self.push(&mut way, Inst { args: Default::default(), ..*inst });
            } else {
                self.push(&mut way, *inst);
            }
        }
        self.leave(way, index, &block.end);
    }

    /// Sets SCC if the mask has an active lane.
    fn test_any(&mut self, way: &mut Way, mask: Arg) {
        let unused = self.program.temporary(Bank::Scalar, 2);
        self.set(way, Op::SAndB64, unused, &[mask, Arg::EXEC]);
    }

    fn leave(&mut self, mut way: Way, index: usize, end: &End) {
        let targets = &self.stops[index].targets;
        match end {
            &End::Branch(Condition::Lanes(mask), ref edges) if targets[0] != targets[1] => {
                edges.iter().for_each(|edge| self.pass(&mut way, edge));
                self.part(way, index, mask);
            }
            End::Branch(condition @ (Condition::Scc | Condition::AnyLane(_)), edges) => {
                self.save(&mut way, index, Moment::AtBranch);
                if let Condition::AnyLane(mask) = *condition {
                    self.test_any(&mut way, mask);
                }
                for (nth, mut way) in self.branch(way, Condition::Scc).into_iter().enumerate() {
                    self.pass(&mut way, &edges[nth]);
                    self.go(way, targets[nth]);
                }
            }
            _ => {
                self.save(&mut way, index, Moment::AtBranch);
                match end {
                    End::Trap => self.push(&mut way, Inst::new(Op::STrap, &[], &[]).at(ABORT)),
                    _ => end.edges().iter().take(1).for_each(|edge| self.pass(&mut way, edge)),
                }
                self.go(way, targets[0]);
            }
        }
    }

    /// The lanes for the earlier target go on, and the others wait.
    fn part(&mut self, mut way: Way, index: usize, mask: Arg) {
        let targets = &self.stops[index].targets;
        let (first, second) = (targets[0].min(targets[1]), targets[0].max(targets[1]));
        let [going, saving, staying] = match first == targets[0] {
            true => [Op::SAndB64, Op::SAndSaveexecB64, Op::SAndn2B64],
            false => [Op::SAndn2B64, Op::SAndn1SaveexecB64, Op::SAndB64],
        };
        self.park(&mut way, second, staying, mask);
        match self.saved(&mut way, index, Moment::AtBranch) {
            Some(saved) => self.set(&mut way, saving, saved, &[mask]),
            None => self.set(&mut way, going, Arg::EXEC, &[Arg::EXEC, mask]),
        }
        self.go(Way { active: Active::Maybe, ..way }, first);
    }

    fn latch(&mut self, way: Way, header: usize) {
        let (mut way, Some(top)) = (self.skip_if_idle(way), self.tops.pop()) else { return };
        for &stop in way.waiting.iter().filter(|stop| !top.waiting.contains(stop)) {
            self.outcome.is_void |= insert(&mut self.carried[header], stop);
        }
        self.split(&mut way);
        self.link(&way, top.block);
        self.outcome.loops.push(top.block..=self.program.blocks.len() - 1);
    }
}

/// Whether it is safe, and as quick, to run the block with no lane active. Scalar instructions
/// ignore EXEC, so nothing that they do may last.
fn can_idle(block: &Block) -> bool {
    let is_idle = |inst: &Inst| {
        inst.row().format != Format::Smem
            && !inst.op.is(flag::ONE_LANE)
            && inst.row().format != Format::Mfma
            && (inst.op.is(flag::STORES) || !inst.op.is(flag::EFFECT))
    };
    let goes_on = match &block.end {
        End::Jump(edge) => edge.args.is_empty(),
        end => matches!(end, End::Return),
    };
    goes_on && block.insts.len() <= MOST_IDLE_INSTS && block.insts.iter().all(is_idle)
}
