//! Sets up a launch as the runtime does, and runs its waves in turn.

use super::decode::{self, Inst};
use super::hazards::Hazards;
use super::load::{Kernel, Segment};
use super::memory::{JUNK, Memory};
use super::waits::Waits;
use super::wave::{AGPR, Register, State, VCC, VGPR, Wave};
use crate::gpu::lanes::LANES;
use crate::gpu::{self, Argument, Grid, hidden};
use crate::{Error, Result, limits};
use std::rc::Rc;

const KERNARGS: u64 = 0x10_0000_0000;
const PACKET: u64 = 0x20_0000_0000;
/// A wave gives way after this many instructions, so that it can wait for another in a loop.
const TURN: usize = 1024;

struct Launch<'a> {
    kernel: &'a Kernel,
    grid: &'a Grid,
    /// By the index of their first word.
    decoded: Vec<Option<Rc<Inst>>>,
    steps: u64,
    step_limit: u64,
}

/// A wave, and what is kept to judge it.
struct Watched {
    wave: Wave,
    waits: Waits,
    hazards: Hazards,
}

pub(super) fn run(
    kernel: &Kernel,
    segments: &mut [Segment],
    grid: &Grid,
    args: &mut [Argument],
    step_limit: u64,
) -> Result<()> {
    grid.check(kernel.most_items, kernel.exact_size)?;
    limits::PRIVATE_MEMORY.check(kernel.scratch)?;
    let (lds, lds_starts) = grid.lay_out_lds(kernel.lds, args)?;
    let mut kernargs = kernargs(kernel, grid, args, &lds_starts)?;
    let mut packet = hidden::dispatch_packet(grid, kernel.scratch, lds as u32);

    let mut memory = Memory::default();
    memory.grant("the kernel's arguments".into(), KERNARGS, &mut kernargs, false);
    memory.grant("the dispatch packet".into(), PACKET, &mut packet, false);
    for Segment { address, bytes, is_writable, .. } in segments {
        memory.grant("a segment of the code object".into(), *address, bytes, *is_writable);
    }
    for (index, arg) in args.iter_mut().enumerate() {
        if let Argument::Buffer(bytes) = arg {
            memory.grant(format!("argument {index}"), gpu::buffer_address(index), bytes, true);
        }
    }
    let decoded = kernel.code.chunks(4).map(|_| None).collect();
    let mut launch = Launch { kernel, grid, decoded, steps: 0, step_limit };
    grid.group_ids().try_for_each(|id| {
        memory.start_group(lds);
        launch.group(id, &mut memory)
    })
}

/// The argument segment. What the metadata does not list is junk.
fn kernargs(kernel: &Kernel, grid: &Grid, args: &[Argument], lds: &[u32]) -> Result<Vec<u8>> {
    // The runtime hands out this memory in units of 16 bytes, and compilers count on that.
    let mut bytes = vec![JUNK; (kernel.kernarg_bytes as usize).next_multiple_of(16)];
    let (hidden, explicit): (Vec<_>, Vec<_>) =
        kernel.params.iter().partition(|param| param.kind.starts_with("hidden_"));
    gpu::check_count(explicit.len(), args)?;
    for (index, (param, arg)) in explicit.iter().zip(args).enumerate() {
        arg.pass(index, &param.kind, lds[index], &mut bytes[param.bytes.clone()])?;
    }
    for param in hidden {
        let row = hidden::ALL.iter().find(|row| row.kind == param.kind);
        gpu::fill(&mut bytes[param.bytes.clone()], row.map_or(0, |row| (row.value)(grid).into()));
    }
    Ok(bytes)
}

impl Launch<'_> {
    fn group(&mut self, id: [u32; 3], memory: &mut Memory) -> Result<()> {
        let waves = 0..self.grid.items().div_ceil(LANES);
        let mut waves: Vec<_> = waves.map(|index| self.start(id, index)).collect();
        while waves.iter().any(|it| it.wave.state != State::Ended) {
            for watched in &mut waves {
                self.take_turn(watched, memory).map_err(|error| {
                    error.help(format!("this is wave {} of group {id:?}", watched.wave.index))
                })?;
                limits::EMULATOR_STEPS.at(self.step_limit).check(self.steps)?;
            }
            if waves.iter().all(|it| it.wave.state != State::Running) {
                memory.unsettled.clear();
                for Watched { wave, .. } in &mut waves {
                    if wave.state == State::AtBarrier {
                        wave.state = State::Running;
                        memory.unsettled.extend(wave.lds_stores.keys().map(|&at| (at, wave.index)));
                    }
                }
            }
        }
        Ok(())
    }

    fn start(&self, group: [u32; 3], index: usize) -> Watched {
        let (kernel, first) = (self.kernel, index * LANES);
        let mut wave = Wave::new(index, kernel.entry, kernel.scratch as usize);
        let lanes = (self.grid.items() - first).min(LANES);
        wave.set_exec(u64::MAX >> (LANES - lanes));
        for lane in 0..lanes {
            let ids = self.grid.item_id(first + lane);
            let packed = ids[..kernel.item_ids].iter().rfold(0, |high, id| high << 10 | id);
            wave.set(VGPR, lane, packed);
        }
        // The dispatch packet, the queue, the arguments and the dispatch's number.
        let offered = (1..).zip([PACKET, 0, KERNARGS, 0]);
        let wanted = offered.filter(|(bit, _)| kernel.properties >> bit & 1 == 1);
        let user = wanted.flat_map(|(_, value)| [value as u32, (value >> 32) as u32]);
        let ids = group.into_iter().zip(kernel.group_ids).filter_map(|(id, on)| on.then_some(id));
        let user = user.chain(std::iter::repeat(0)).take(kernel.user_sgprs);
        (0..).zip(user.chain(ids)).for_each(|(register, value)| wave.set(register, 0, value));
        Watched { wave, waits: Waits::default(), hazards: Hazards::default() }
    }

    fn take_turn(&mut self, watched: &mut Watched, memory: &mut Memory) -> Result<()> {
        for _ in 0..TURN {
            if watched.wave.state != State::Running || self.steps > self.step_limit {
                break;
            }
            self.step(watched, memory)?;
        }
        Ok(())
    }

    fn step(&mut self, watched: &mut Watched, memory: &mut Memory) -> Result<()> {
        let (Watched { wave, waits, hazards }, kernel) = (watched, self.kernel);
        self.steps += 1;
        let offset = wave.pc.wrapping_sub(kernel.entry);
        let slot = self.decoded.get_mut((offset / 4) as usize).filter(|_| offset % 4 == 0);
        let slot = slot.ok_or_else(|| Error::invalid("the wave leaves the kernel's code"))?;
        let blame = |name: &str, error: Error| {
            Error::new(error.kind(), format!("{name} at {offset:#x} {}", error.message()))
        };
        let inst = match slot {
            Some(inst) => inst,
            None => {
                let inst = decode::decode(&kernel.code[offset as usize..]);
                let inst = inst.map_err(|error| blame("the instruction", error))?;
                check_grant(kernel, &inst).map_err(|error| blame(&inst.name, error))?;
                slot.insert(Rc::new(inst))
            }
        };
        wave.pc += inst.len as u64;
        (waits.issue(inst, wave))
            .and_then(|()| hazards.issue(inst))
            .and_then(|()| (inst.run)(wave, memory))
            .map_err(|error| blame(&inst.name, error))
    }
}

fn check_grant(kernel: &Kernel, inst: &Inst) -> Result<()> {
    for register in inst.reads.iter().map(|read| read.0).chain(inst.writes.iter().copied()) {
        let (first, granted, file) = match register {
            AGPR.. => (AGPR, kernel.agprs, "AGPRs"),
            VGPR.. => (VGPR, kernel.vgprs, "VGPRs"),
            VCC.. => continue,
            _ => (0, kernel.sgprs, "SGPRs"),
        };
        if register - first >= granted {
            let register = Register(register);
            let message = format!("uses {register}, but the descriptor grants {granted} {file}");
            return Err(Error::invalid(message));
        }
    }
    Ok(())
}
