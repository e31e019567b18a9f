//! Writes the allocated program, block by block.

mod buffer;
mod calls;
mod chains;
mod exceptions;
mod frame;
mod instructions;
mod live_outs;
pub(crate) mod modes;
mod order;
mod pairs;
mod put;
mod sites;
mod spills;
mod stack;
mod streaming;
mod twins;
mod unwind;

pub(crate) use buffer::{Buffer, Label};
pub(crate) use frame::Frame;
pub(crate) use pairs::Transfer;

use super::{Backend, Inst, Program};
use crate::ir::{CallConv, Function, Value};
use crate::{Code, Error, FrameLayout, Options, Result, Stats, Target, TrapSite, limits};
use modes::Plan;
use order::{Order, Placed};
use regalloc2::{Edit, InstPosition, Output, PRegSet};
use rustc_hash::FxHashMap;
use std::marker::PhantomData;
use streaming::Streaming;
use unwind::Unwinding;

/// The stage's memory, kept between functions.
#[derive(Default)]
pub(crate) struct Emission {
    buffer: Buffer,
    order: Order,
    modes: Vec<Plan>,
    /// Conditional traps that wait for a gap in the code.
    stubs: Vec<(Label, TrapSite)>,
}

pub(crate) struct Emitter<'a, T> {
    pub target: Target,
    pub options: &'a Options,
    pub frame: Frame,
    pub out: &'a mut Buffer,
    func: &'a Function,
    program: &'a Program,
    unwinding: Unwinding,
    modes: &'a mut [Plan],
    streaming: Streaming,
    /// Only in a function with sites: the frame for a runtime, and what is live after each
    /// patchpoint's group.
    layout: Option<FrameLayout>,
    live_outs: FxHashMap<usize, PRegSet>,
    /// The group being emitted.
    group: usize,
    /// How many calls that return twice have been emitted.
    returned_twice: i32,
    blocks: &'a [Placed],
    stubs: &'a mut Vec<(Label, TrapSite)>,
    stats: &'a mut Stats,
    /// What a fault in the instruction being emitted would mean.
    trap: Option<TrapSite>,
    /// What last set the flags, and the length of the code while they are sure to hold that.
    flags: Option<(Inst, usize)>,
    /// The latest access that another may join, and the length of the code while one still can.
    unpaired: Option<(Transfer, usize)>,
    failure: Option<Error>,
    backend: PhantomData<T>,
}

impl Emission {
    pub fn run<T: Backend>(
        &mut self,
        (func, program, allocation): (&Function, &Program, &Output),
        options: &Options,
        stats: &mut Stats,
        code: &mut Code,
    ) -> Result<()> {
        modes::plan::<T>(&mut self.modes, program, allocation);
        self.order.compute(program, allocation, &self.modes);
        self.buffer.reset(program.blocks.len());
        self.stubs.clear();
        let mut emitter = Emitter::<T> {
            target: code.target,
            options,
            frame: Frame::new::<T>(program, allocation)?,
            out: &mut self.buffer,
            func,
            program,
            unwinding: Unwinding::default(),
            modes: &mut self.modes,
            streaming: Streaming::new(program, code.target),
            layout: None,
            live_outs: FxHashMap::default(),
            group: 0,
            returned_twice: 0,
            blocks: &self.order.blocks,
            stubs: &mut self.stubs,
            stats,
            trap: None,
            flags: None,
            unpaired: None,
            failure: None,
            backend: PhantomData,
        };
        emitter.note_entry(emitter.popped_at_return());
        emitter.note_line(func.line);
        T::landing_pad(&mut emitter, true);
        emitter.check_stack_limit()?;
        T::prologue(&mut emitter);
        emitter.realign();
        if !func.sites.is_empty() {
            emitter.prepare_for_sites(allocation);
        }
        for (nth, &block) in self.order.emitted.iter().enumerate() {
            emitter.block(
                block as usize,
                self.order.emitted.get(nth + 1).map(|&next| Label(next)),
                allocation,
            )?;
        }
        emitter.end_shadow();
        code.frame_size = (emitter.frame.size() - T::PUSHED) as u32;
        let least = T::alignment(code.target).max(T::FAST_ALIGNMENT);
        code.align = least.max(options.function_alignment).max(func.attributes.align);
        code.frame = emitter.layout.map(Box::new);
        emitter.failure.map_or(Ok(()), Err)?;
        self.buffer.finish::<T>(code)
    }
}

impl<T: Backend> Emitter<'_, T> {
    /// Zero is for what no one line asked for, such as the allocator's moves.
    #[inline]
    fn note_line(&mut self, line: u32) {
        if self.options.explain {
            self.out.add_line(line);
        }
    }

    #[inline]
    fn note_origin(&mut self, origin: Value) {
        if self.options.explain {
            self.out.add_line(self.func.positions[origin.index()].line);
        }
    }

    fn popped_at_return(&self) -> i32 {
        if self.func.signature.conv == CallConv::Tail {
            self.program.frame.incoming as i32
        } else {
            0
        }
    }

    fn block(&mut self, index: usize, next: Option<Label>, allocation: &Output) -> Result<()> {
        self.bind(Label(index as u32));
        if self.blocks[index].in_table {
            T::landing_pad(self, false);
        }
        let mut edits = &allocation.edits[self.blocks[index].first_edit as usize..];
        let mut falls_through = false;
        self.enter_modes(index);
        self.streaming.enter(index);
        for group in self.program.blocks[index].groups.range() {
            self.group = group;
            self.note_line(0);
            let before =
                regalloc2::ProgPoint::new(regalloc2::Inst::new(group), InstPosition::Before);
            while let [(point, Edit::Move { from, to }), rest @ ..] = edits
                && *point <= before
            {
                self.edit(*from, *to);
                edits = rest;
            }
            let (mut allocations, mut result) =
                (&allocation.allocs[self.program.operand_range(group)], 0);
            for lowered in self.program.group_insts(group) {
                let mut inst = lowered.inst;
                let in_slot = self.apply(&mut inst, lowered, &mut allocations, &mut result);
                self.note_origin(lowered.origin);
                if !self.modes.is_empty() {
                    self.modes_for_inst(&inst, index);
                }
                let row = &T::ROWS[usize::from(inst.op)];
                if let Some((arg, offset)) = in_slot {
                    self.stats.reloads += 1;
                    T::put_reading_slot(self, inst, arg, offset);
                } else if row.label.is_some() {
                    falls_through = self.branch(inst, lowered.side_exit, index, next);
                } else if row.bytes > 0 {
                    T::put_chosen(self, inst);
                } else {
                    falls_through = self.pseudo(&inst, (lowered.origin, allocations), index, next);
                }
            }
        }
        if !falls_through {
            self.fill_gap();
        }
        limits::CODE.check(self.out.least_len())
    }

    /// Emits what goes where control does not fall through.
    fn fill_gap(&mut self) {
        for index in 0..self.stubs.len() {
            let (label, site) = self.stubs[index];
            self.bind(label);
            self.note_line(0);
            self.out.add_trap(site);
            if self.unwinding.before_frame == Some(label) {
                self.leaving(|this| {
                    this.note_no_frame();
                    this.put(T::trap());
                });
            } else {
                self.put(T::trap());
            }
        }
        self.stubs.clear();
        if self.options.block_padding > 0 {
            let start = self.out.least_len();
            self.put(T::trap());
            self.out.repeat_last(self.out.least_len() - start, self.options.block_padding as usize);
        }
    }
}
