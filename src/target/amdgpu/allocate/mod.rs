//! Register allocation, through regalloc2.
//!
//! That knows three classes of 64 single registers. So each of its registers stands for a whole
//! aligned tuple, a *unit*, and it runs once for every three pools of units.
//!
//! VGPRs are allocated on the flow of one lane: a move acts only on the active lanes, so each lane
//! runs an ordinary program. SGPRs are allocated on the wave's flow, in which both arms of a branch
//! may run.

mod place;
mod pools;
mod pressure;
mod rewrite;
mod view;

use super::inst::{Arg, Bank, FAR_BRANCH_SGPRS, Inst, Vreg};
use super::program::{Class, Program};
use super::table::Format;
use crate::code::Kernel;
use crate::regalloc::Regalloc;
use crate::{Options, Result, Stats, limits};
use place::Taken;
use pools::{MOST_UNITS, Pools, too_many_registers};
use regalloc2::{Algorithm, MachineEnv, PReg, PRegSet};
use rewrite::Rewriter;
use view::{CLASSES, View};

const SGPRS: u16 = FAR_BRANCH_SGPRS.start;

/// The most registers of a bank that aligning tuples around the inputs can waste.
const GAPS: i32 = 3;

/// The most VGPRs that are set aside, at the cost of spilling others, for SGPRs to spill to.
const MOST_SPILL_HOLDERS: u32 = 16;

#[derive(Default)]
pub(super) struct Allocator {
    regalloc: Regalloc,
    view: View,
}

/// The VGPRs and AGPRs that a lane may have, if a whole group is to fit on the four SIMDs of one
/// compute unit, each with 512 for all its waves.
fn vector_budget(kernel: &Kernel) -> u32 {
    512 / kernel.attributes.max_group_size().div_ceil(4 * 64).max(1) / 8 * 8
}

impl Allocator {
    /// Allocates VGPRs and AGPRs, on the lane's flow.
    pub fn vectors(
        &mut self,
        program: &mut Program,
        kernel: &mut Kernel,
        (options, stats): (&Options, &mut Stats),
    ) -> Result<()> {
        let mut taken = Taken::default();
        let reserved = shield_parked_lanes(program, &mut taken)?;
        program.split_edges();
        program.sort_blocks()?;
        program.inputs.sort_unstable();

        let scalars = program.classes.iter().filter(|class| class.bank == Bank::Scalar);
        let words = scalars.map(|class| u32::from(class.words)).sum::<u32>();
        let holders =
            (words + 4 * program.blocks.len() as u32).div_ceil(64).min(MOST_SPILL_HOLDERS);
        let spare = reserved + holders as i32 + GAPS;
        let room = ([0, 256 - spare, 256 - reserved], vector_budget(kernel) as i32 - spare - GAPS);
        let mut slots = program.private_bytes.div_ceil(4);
        let first_slot = slots;
        let units = self.run(program, Pools::new(program, room)?, &mut slots, (options, stats))?;
        taken.place(program, units)?;

        kernel.vgprs = taken.count(Bank::Vector).max(1);
        kernel.agprs = taken.count(Bank::Accumulator);
        kernel.private_bytes = if slots > first_slot { slots * 4 } else { program.private_bytes };
        limits::PRIVATE_MEMORY.check(kernel.private_bytes)
    }

    /// Allocates SGPRs, on the wave's flow.
    pub fn scalars(
        &mut self,
        program: &mut Program,
        kernel: &mut Kernel,
        (options, stats): (&Options, &mut Stats),
    ) -> Result<()> {
        let (room, mut slots) = (i32::from(SGPRS) - GAPS, kernel.vgprs * 64);
        let pools = Pools::new(program, ([room, 0, 0], room))?;
        let units = self.run(program, pools, &mut slots, (options, stats))?;
        let mut taken = Taken::default();
        taken.place(program, units)?;

        (kernel.sgprs, kernel.vgprs) = (taken.count(Bank::Scalar), slots.div_ceil(64));
        let total = kernel.vgprs.next_multiple_of(4) + kernel.agprs;
        if kernel.vgprs > 256 || total > vector_budget(kernel) {
            Err(too_many_registers())
        } else {
            Ok(())
        }
    }

    /// Allocates every pool, takes spill slots from `slots` on, and gives the units that are used.
    fn run(
        &mut self,
        program: &mut Program,
        mut pools: Pools,
        slots: &mut u32,
        (options, stats): (&Options, &mut Stats),
    ) -> Result<Vec<Vreg>> {
        let (mut all, count) = (Vec::new(), pools.list.len());
        for shown in (0..count).step_by(3).map(|first| first..count.min(first + 3)) {
            self.view.build(program, &pools, shown.clone());
            let peaks: Vec<_> = pools.list[shown.clone()].iter().map(|pool| pool.units).collect();
            // A little more than the peak nearly always does. If not, offer all that there is.
            let mut offered = None;
            for generous in [false, true] {
                for (index, peak) in shown.clone().zip(&peaks) {
                    pools.grow(index, 2 + peak / 8);
                }
                shown.clone().filter(|_| generous).for_each(|index| pools.grow(index, MOST_UNITS));
                let environment = self.environment(&pools, &peaks);
                let sets = Some(environment.non_preferred_regs_by_class);
                if std::mem::replace(&mut offered, sets) == sets {
                    break;
                }
                let output =
                    self.regalloc.run(&self.view, &environment, Algorithm::Ion, options)?;
                if output.num_spillslots == 0 {
                    break;
                }
            }
            let (view, output, units) =
                (&self.view, self.regalloc.output(), [None; PReg::NUM_INDEX]);
            let mut rewriter =
                Rewriter { program, pools: &pools, view, stats, first_slot: *slots, units };
            rewriter.run(output);
            *slots += output.num_spillslots as u32;
            for (index, units) in shown.zip({ rewriter.units }.chunks(64)) {
                pools.resize(index, units.iter().flatten().count() as u32);
                all.extend(units.iter().flatten());
            }
        }
        Ok(all)
    }

    /// A pool's units up to its peak are preferred, so the others are touched only at need.
    fn environment(&self, pools: &Pools, peaks: &[u32]) -> MachineEnv {
        let (mut preferred, mut others) = ([PRegSet::empty(); 3], [PRegSet::empty(); 3]);
        for (nth, pool) in pools.list[self.view.pools.clone()].iter().enumerate() {
            for unit in 0..pool.units {
                let sets = if unit < peaks[nth] { &mut preferred } else { &mut others };
                sets[nth].add(PReg::new(unit as usize, CLASSES[nth]));
            }
        }
        MachineEnv {
            preferred_regs_by_class: preferred,
            non_preferred_regs_by_class: others,
            scratch_by_class: [None; 3],
            fixed_stack_slots: Vec::new(),
        }
    }
}

/// MFMA writes every lane, active or not, and a lane that waits elsewhere may keep anything in
/// any pool's registers. So where lanes may be waiting, it writes registers that are in no pool,
/// from which the active lanes copy. Gives how many those are.
fn shield_parked_lanes(program: &mut Program, taken: &mut Taken) -> Result<i32> {
    let is_matrix = |inst: &Inst| inst.row().format == Format::Mfma;
    if !program.blocks.iter().any(|block| block.insts.iter().any(is_matrix)) {
        return Ok(0);
    }
    let mut widest = [0; 3];
    for index in super::exec::blocks_with_waiting_lanes(program)? {
        for mut inst in std::mem::take(&mut program.blocks[index].insts) {
            let result = inst.defs[0].vreg().filter(|_| is_matrix(&inst));
            let copy = result.map(|vreg| {
                let Class { bank, words } = program.class(vreg);
                // Clear of the work-item's ids, and aligned.
                let first = bank.first() + if bank == Bank::Vector { 2 } else { 0 };
                taken.take(first, words);
                widest[bank as usize] = widest[bank as usize].max(words.into());
                inst.defs[0] = Arg::Fixed(first);
                Inst { origin: inst.origin, ..Inst::copy(Arg::Reg(vreg, 0), inst.defs[0], words) }
            });
            program.blocks[index].insts.extend([inst].into_iter().chain(copy));
        }
    }
    Ok(widest.iter().sum())
}
