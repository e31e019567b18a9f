//! Runs a GPU kernel, with one [`Machine`] for each work-item.
//!
//! A work-item runs alone until it meets an operation of its whole wave or group. Of a wave's
//! waiting lanes, those that are earliest in the kernel then go on together, so lanes that part at
//! a branch meet again as soon as they can.

use super::{Frame, Machine};
use crate::gpu::lanes::LANES;
use crate::gpu::{self, Argument, Grid, hidden};
use crate::interpret::memory::{Memory, TOP};
use crate::interpret::vector::Lanes;
use crate::interpret::{Interpreter, Stop, wave};
use crate::ir::cfg::{Cfg, NONE};
use crate::ir::{Block, Function, KernelLayout, Name, Opcode, Purpose, Scalar, Space, Type};
use crate::{Error, Result, limits};

const ARGUMENTS: u64 = 0x10_0000_0000;
const PACKET: u64 = 0x20_0000_0000;
const LOCAL: u64 = 0x30_0000_0000;
const PRIVATE: u64 = TOP - (1 << 32);

struct Launch<'a> {
    func: &'a Function,
    index: usize,
    layout: KernelLayout,
    local_bytes: u32,
    grid: &'a Grid,
    cfg: Cfg,
    /// What all work-items see. The one that is running holds it.
    shared: Memory,
    group: [u32; 3],
    steps: u64,
}

struct Item<'a> {
    machine: Machine<'a>,
    /// Within its group.
    number: usize,
    /// The header of each loop that it is in, outermost first, and how often it has gone round.
    loops: Vec<(u32, u64)>,
}

impl Interpreter<'_> {
    /// Runs the GPU kernel `name` for every work-item of `grid`, one work-group after another.
    ///
    /// A trap is an error here. The step limit is for all work-items together.
    pub fn launch(&mut self, name: &str, grid: &Grid, args: &mut [Argument]) -> Result<()> {
        let index = self.find(name)?.ok_or_else(|| Error::undefined(Name(name)))?;
        let func = self.functions[index];
        let mut regions = regions(func, grid, args).map_err(|error| func.blame(error))?;
        if self.contrary {
            let local = regions.iter_mut().filter(|region| region.0 == LOCAL);
            local.for_each(|region| super::contrary::fill_with_junk(&mut region.1));
        }
        let mut cfg = Cfg::default();
        cfg.compute(func);
        cfg.find_loops();
        let mut shared = Memory::new(std::mem::take(&mut self.data));
        shared.regions = regions;
        let (layout, local_bytes) = (func.kernel_layout(), func.local_bytes());
        let mut launch =
            Launch { func, index, layout, local_bytes, grid, cfg, shared, group: [0; 3], steps: 0 };
        let ended = grid.group_ids().try_for_each(|group| launch.group(self, group));
        let Memory { data, regions, .. } = launch.shared;
        self.data = data;
        let buffers = args.iter_mut().filter_map(|arg| match arg {
            Argument::Buffer(bytes) => Some(bytes),
            _ => None,
        });
        buffers.zip(&regions[3..]).for_each(|(to, from)| to.copy_from_slice(&from.1));
        ended
    }
}

/// The arguments, the packet, local memory, and then each buffer.
fn regions(func: &Function, grid: &Grid, args: &[Argument]) -> Result<Vec<(u64, Vec<u8>)>> {
    if !func.is_kernel() {
        return Err(Error::invalid("only a `kernel` can be launched"));
    }
    let (layout, promised) = (func.kernel_layout(), &func.attributes.kernel);
    grid.check(promised.max_group_size(), promised.group_size)?;
    gpu::check_count(layout.arguments.len(), args)?;
    let (lds, lds_starts) = grid.lay_out_lds(func.local_bytes(), args)?;
    let mut bytes = vec![0; layout.size as usize];
    for (index, (param, arg)) in layout.arguments.iter().zip(args).enumerate() {
        let slot = &mut bytes[param.offset as usize..][..param.size as usize];
        arg.pass(index, gpu::value_kind(param.space), lds_starts[index], slot)?;
    }
    for (start, row) in
        layout.hidden.iter().flat_map(|start| hidden::ALL.iter().map(move |row| (start, row)))
    {
        let slot = &mut bytes[(start + row.offset) as usize..][..row.size as usize];
        gpu::fill(slot, (row.value)(grid).into());
    }
    let packet = hidden::dispatch_packet(grid, 0, lds as u32).to_vec();
    let buffers = args.iter().enumerate().filter_map(|(index, arg)| match arg {
        Argument::Buffer(bytes) => Some((gpu::buffer_address(index), bytes.to_vec())),
        _ => None,
    });
    Ok([(ARGUMENTS, bytes), (PACKET, packet), (LOCAL, vec![0; lds])]
        .into_iter()
        .chain(buffers)
        .collect())
}

impl<'a> Item<'a> {
    /// The intrinsic that it is about to run, without `amdgcn.`.
    fn intrinsic(&self) -> Option<(&'static str, Frame<'a>)> {
        let frame = *self.machine.frames.last()?;
        let row = frame.func.intrinsic(frame.func.node(frame.inst()))?;
        Some((row.name.strip_prefix("amdgcn.")?, frame))
    }

    fn operands(&self, frame: &Frame) -> Vec<Lanes> {
        let values = frame.func.listed(frame.func.node(frame.inst()));
        values.iter().map(|&value| self.machine.lanes(frame, value)).collect()
    }

    /// Ends the instruction, with these as the bits of its result's lanes.
    fn finish(&mut self, frame: &Frame, result: &[u128]) {
        if !result.is_empty() {
            let ty = frame.func.ty(frame.inst()).lane();
            let lanes = result.iter().map(|&bits| Scalar::from_bits(ty, bits)).collect();
            self.machine.set_lanes(frame, frame.inst(), lanes);
            if self.machine.program.contrary {
                self.machine.change_nans(frame, frame.inst());
            }
        }
        self.machine.go_to(frame.block, frame.at + 1);
    }

    fn enter_block(&mut self, cfg: &Cfg, block: Block) {
        let rank = cfg.rank(block);
        let real = |header| (header != NONE).then_some(header);
        let headers = std::iter::successors(real(cfg.header(rank)), |&it| real(cfg.outer(it)));
        let mut loops: Vec<_> = headers.map(|header| (header, 0)).collect();
        loops.reverse();
        for (new, old) in loops.iter_mut().zip(&self.loops).filter(|(new, old)| new.0 == old.0) {
            new.1 = old.1 + u64::from(new.0 == rank);
        }
        self.loops = loops;
    }

    /// How far it has come, in an order that every path through the kernel follows.
    fn progress(&self, cfg: &Cfg) -> Option<Vec<(u32, u64)>> {
        let frame = self.machine.frames.last()?;
        Some([&self.loops[..], &[(cfg.rank(frame.block), frame.at as u64)]].concat())
    }
}

impl<'a> Launch<'a> {
    fn group(&mut self, program: &'a Interpreter<'a>, id: [u32; 3]) -> Result<()> {
        let values = self.func.nodes.len().saturating_mul(self.grid.items());
        limits::INTERPRETER_VALUES.check(values)?;
        self.group = id;
        let mut items = Vec::new();
        for number in 0..self.grid.items() {
            items.push(Item {
                machine: Machine::new(program, Vec::new()),
                number,
                loops: Vec::new(),
            });
            self.as_item(&mut items[number], Self::start)?;
        }
        while items.iter().any(|item| !item.machine.frames.is_empty()) {
            items.chunks_mut(LANES).try_for_each(|wave| self.wave(wave))?;
        }
        Ok(())
    }

    /// Runs a wave until it ends or reaches a barrier.
    fn wave(&mut self, lanes: &mut [Item<'a>]) -> Result<()> {
        loop {
            lanes.iter_mut().try_for_each(|item| self.as_item(item, Self::run_alone))?;
            let progress: Vec<_> = lanes.iter().map(|item| item.progress(&self.cfg)).collect();
            let Some(earliest) = progress.iter().flatten().min() else { return Ok(()) };
            let is_active = |lane: &usize| progress[*lane].as_ref() == Some(earliest);
            let active: Vec<_> = (0..lanes.len()).filter(is_active).collect();
            let Some((name, frame)) = lanes[active[0]].intrinsic() else { return Ok(()) };
            let mut operands = [const { None }; LANES];
            active.iter().for_each(|&lane| operands[lane] = Some(lanes[lane].operands(&frame)));
            let literals: Vec<_> = self.func.literals(self.func.node(frame.inst())).collect();
            let results = wave::together(name, &operands, &literals);
            let results = results.map_err(|error| self.func.blame_inst(frame.inst(), error))?;
            active
                .iter()
                .zip(results)
                .for_each(|(&lane, result)| lanes[lane].finish(&frame, &result));
            if name == "s.barrier" {
                return Ok(());
            }
        }
    }

    /// Lends `item` the shared memory and the count of steps while it does `work`.
    fn as_item(
        &mut self,
        item: &mut Item<'a>,
        work: fn(&Self, &mut Item<'a>) -> Result<(), Stop>,
    ) -> Result<()> {
        let exchange = |launch: &mut Self, machine: &mut Machine| {
            std::mem::swap(&mut launch.shared.data, &mut machine.memory.data);
            std::mem::swap(&mut launch.shared.regions, &mut machine.memory.regions);
            std::mem::swap(&mut launch.steps, &mut machine.steps);
        };
        exchange(self, &mut item.machine);
        let ended = work(self, item);
        exchange(self, &mut item.machine);
        let error = match ended {
            Ok(()) => return Ok(()),
            Err(Stop::Error(error)) => error,
            Err(Stop::Trap(code)) => {
                let (id, group) = (self.grid.item_id(item.number), self.group);
                Error::invalid(format!("work-item {id:?} of group {group:?} traps with {code}"))
            }
        };
        Err(match item.machine.frames.last() {
            Some(frame) => frame.func.blame_inst(frame.inst(), error),
            None => self.func.blame(error),
        })
    }

    fn start(&self, Item { machine, .. }: &mut Item<'a>) -> Result<(), Stop> {
        for (param, place) in self.func.signature.params.iter().zip(&self.layout.arguments) {
            let address = ARGUMENTS + u64::from(place.offset);
            let mut load = |ty: Type, index: u32| {
                let at = address + u64::from(index * ty.bytes());
                machine.memory.load(Default::default(), at, ty)
            };
            let lanes: Lanes = match param.purpose {
                Purpose::ByValue { .. } => [Scalar::from(address as i64)].into(),
                Purpose::Pointer(Space::Local) => {
                    [Scalar::from(LOCAL as i64 + load(Type::I32, 0)?.bits() as i64)].into()
                }
                _ => (0..param.ty.lanes())
                    .map(|at| load(param.ty.lane(), at))
                    .collect::<Result<_, _>>()?,
            };
            machine.passed.push(lanes[0]);
            machine.passed_vectors.extend(param.ty.is_vector().then_some(lanes));
        }
        machine.enter(self.index, TOP)
    }

    /// Runs until the kernel ends, or the next instruction needs other lanes.
    fn run_alone(&self, item: &mut Item<'a>) -> Result<(), Stop> {
        while let Some(&frame) = item.machine.frames.last() {
            let Some((name, _)) = item.intrinsic() else {
                item.machine.step(&frame)?;
                if let [Frame { block, at: 0, .. }] = item.machine.frames[..] {
                    item.enter_block(&self.cfg, block);
                }
                continue;
            };
            if matches!(name, "acquire" | "release") {
                item.finish(&frame, &[]);
            } else if frame.func.node(frame.inst()).op == Opcode::Intrinsic {
                let known = self.input(name, item.number).map(u128::from);
                let alone = || wave::alone(name, &item.operands(&frame), item.number % LANES);
                let result = known.map_or_else(alone, Ok)?;
                item.finish(&frame, &[result]);
            } else {
                break;
            }
        }
        Ok(())
    }

    /// The value of an intrinsic that tells a work-item about its launch.
    fn input(&self, name: &str, item: usize) -> Option<u64> {
        let axis = || ['x', 'y', 'z'].iter().position(|&axis| name.ends_with(axis));
        Some(match name {
            _ if name.starts_with("workitem.id") => self.grid.item_id(item)[axis()?].into(),
            _ if name.starts_with("workgroup.id") => self.group[axis()?].into(),
            "groupstaticsize" => self.local_bytes.into(),
            "kernarg.segment.ptr" => ARGUMENTS,
            "implicitarg.ptr" => ARGUMENTS + u64::from(self.layout.hidden?),
            "dispatch.ptr" => PACKET,
            "local.base" => LOCAL,
            "private.base" => PRIVATE,
            _ => return None,
        })
    }
}
