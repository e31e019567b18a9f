//! A program of compiled functions and `driver.c`, and the talk with it that that file describes.

use super::scratch::{scratch, write};
use super::{Machine, harness};
use crate::Result;
use crate::call::Call;
use crate::setup::Setup;
use eyot::ir::{Function, Linkage, Module, Scalar};
use eyot::object::Object;
use eyot::{Code, Context, Location, Options, Outcome};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use tempfile::TempDir;

/// Functions compiled in one way.
pub struct Build<'a> {
    pub setup: &'a Setup,
    pub machine: &'a Machine,
    /// The data, and all else but functions.
    pub module: &'a Module,
    /// A [`Call`] names one by its index here.
    pub functions: Vec<(&'a Function, &'a Code)>,
}

pub struct Program<'a> {
    builds: &'a [Build<'a>],
    folder: TempDir,
}

impl Build<'_> {
    /// Compiles harness code, to which a test's padding and other settings do not apply.
    fn context(&self) -> Context {
        let mut options = Options::default();
        options.opt_level = self.setup.options.opt_level;
        options.check_allocation = self.setup.options.check_allocation;
        options.pinned_register = self.setup.options.pinned_register;
        Context::new(self.setup.target, options)
    }

    /// An object, and the table that is all it exports: so a function may have any name, and
    /// the same one in every build.
    fn object(&self, name: &str) -> eyot::Result<(Vec<u8>, Function)> {
        let mut context = self.context();
        let mut object = Object::from_module(self.module, &mut context)?;
        object.localize();
        let mut trampolines = Vec::new();
        for (index, &(func, code)) in self.functions.iter().enumerate() {
            let trampoline =
                harness::trampoline(&format!("eyot.call.{index}"), func, &self.setup.options)?;
            object.add(code.clone(), Linkage::Local)?;
            object.add(context.compile(&trampoline)?, Linkage::Local)?;
            trampolines.push(trampoline);
        }
        let table = harness::table(name, self.functions.iter().map(|f| f.0).chain(&trampolines))?;
        object.add(context.compile(&table)?, Linkage::Export)?;
        Ok((object.elf()?, table))
    }

    /// How many handlers there are, and then each as `throw.c` has it, after its function.
    fn handlers(&self) -> String {
        let or_none = |number: Option<u32>| number.map_or(u64::MAX, u64::from);
        let mut lines = Vec::new();
        for (index, (_, code)) in self.functions.iter().enumerate() {
            for site in code.call_sites() {
                let (returns_to, keeps) = (site.return_offset, u8::from(site.keeps_registers));
                for handler in &site.handlers {
                    let (base, offset) = match handler.context {
                        Some(Location::Indirect { base, offset, .. }) => (base.into(), offset),
                        _ => (u64::MAX, 0),
                    };
                    let (start, offset) = (handler.offset, i64::from(offset));
                    let [tag, frame] = [handler.tag, site.frame_offset].map(or_none);
                    lines.push(format!(
                        "\n{index:x} {returns_to:x} {start:x} {tag:x} {keeps} {frame:x} {base:x} {offset:x}"
                    ));
                }
            }
        }
        format!("\n{:x}{}", lines.len(), lines.concat())
    }

    fn read_reply(&self, call: &Call, reply: &str, addresses: &[u64]) -> Result<Outcome> {
        let types = self.functions[call.function].0.signature().results();
        match (reply.chars().next(), &numbers(reply)[..]) {
            (Some('='), halves) if halves.len() == 2 * types.len() => {
                let bits = halves.chunks(2).map(|h| u128::from(h[1]) << 64 | u128::from(h[0]));
                let results =
                    types.iter().zip(bits).map(|(p, bits)| Scalar::from_bits(p.ty(), bits));
                Ok(Outcome::Returned(results.collect()))
            }
            (Some('!'), &[signal, address]) => self.read_signal(signal, address, addresses),
            _ => Err(format!("the call garbled the driver's reply: `{reply}`")),
        }
    }

    fn read_signal(&self, signal: u64, address: u64, addresses: &[u64]) -> Result<Outcome> {
        // Linux's numbers, whatever the host's are.
        let name = match signal {
            4 => "SIGILL",
            5 => "SIGTRAP",
            7 => "SIGBUS",
            8 => "SIGFPE",
            11 => "SIGSEGV",
            _ => return Err("the call ran out of time".to_owned()),
        };
        let mut places = self.functions.iter().zip(addresses).filter_map(|(&(_, code), &start)| {
            Some((code, address.checked_sub(start).filter(|&at| at < code.bytes().len() as u64)?))
        });
        let Some((code, offset)) = places.next() else {
            return Err(format!("the call crashed with {name} outside the file's functions"));
        };
        match code.traps().iter().find(|site| u64::from(site.offset) == offset) {
            Some(site) => Ok(Outcome::Trapped(site.code)),
            None => Err(format!("the call crashed with {name} at {}+{offset:#x}", code.name())),
        }
    }
}

fn numbers(line: &str) -> Vec<u64> {
    line.split(' ').skip(1).map_while(|word| u64::from_str_radix(word, 16).ok()).collect()
}

impl<'a> Program<'a> {
    pub(super) const FILE: &'static str = "program";

    pub(super) fn new(builds: &'a [Build<'a>]) -> Result<Self> {
        Ok(Self { builds, folder: scratch()? })
    }

    pub(super) fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Writes everything but the driver, and gives the files' names within the folder.
    pub(super) fn write_objects(&self) -> Result<Vec<PathBuf>> {
        let objects = self.objects().map_err(|error| error.to_string())?;
        let save = |(index, bytes)| {
            let name = PathBuf::from(format!("{index}.o"));
            write(&self.folder().join(&name), bytes).map(|()| name)
        };
        objects.iter().enumerate().map(save).collect()
    }

    fn objects(&self) -> eyot::Result<Vec<Vec<u8>>> {
        let builds = self.builds.iter().enumerate();
        let objects = builds.map(|(index, build)| build.object(&format!("eyot.build.{index}")));
        let (mut objects, tables): (Vec<_>, Vec<_>) = objects.collect::<eyot::Result<_>>()?;
        // Every build runs this one, so it must use no optional instruction.
        let baseline = eyot::Target::new(&self.builds[0].setup.target.arch().to_string())?;
        let table = harness::table("eyot_builds", tables.iter())?;
        let mut root = Object::new(baseline);
        root.add(Context::new(baseline, Options::default()).compile(&table)?, Linkage::Export)?;
        objects.push(root.elf()?);
        Ok(objects)
    }

    /// Makes one call, with this process's standard streams and no time limit.
    pub fn call_attached(&self, build: usize, call: &Call) -> Result<Outcome> {
        self.start(build, std::slice::from_ref(call), None)?.swap_remove(0)
    }

    /// Makes each call. One that crashes or runs out of time does not stop the rest.
    pub fn call_all(&self, build: usize, calls: &[Call], seconds: u16) -> Vec<Result<Outcome>> {
        let mut outcomes = Vec::new();
        while outcomes.len() < calls.len() {
            match self.start(build, &calls[outcomes.len()..], Some(seconds)) {
                Ok(more) => outcomes.extend(more),
                Err(error) => outcomes.resize(calls.len(), Err(error)),
            }
        }
        outcomes
    }

    /// Runs the program once, and gives the outcomes of at least the first call.
    fn start(
        &self,
        index: usize,
        calls: &[Call],
        seconds: Option<u16>,
    ) -> Result<Vec<Result<Outcome>>> {
        let build = &self.builds[index];
        let [program, requests, replies] =
            [Self::FILE, "calls", "replies"].map(|name| self.folder().join(name));
        write(&requests, self.requests(index, calls, seconds.unwrap_or(0)))?;
        write(&replies, "")?;
        let mut command = build.machine.command(&program);
        command.arg(&requests).arg(&replies);
        if seconds.is_some() {
            // QEMU dumps core into the current folder.
            command.current_dir(self.folder()).stdin(Stdio::null()).stdout(Stdio::null());
        } else {
            command.stdin(Stdio::inherit()).stdout(Stdio::inherit()).stderr(Stdio::inherit());
        }
        let name = command.get_program().display().to_string();
        let ended = command.output().map_err(|error| format!("cannot start {name}: {error}"))?;
        let ending = format!("({})\n{}", ended.status, String::from_utf8_lossy(&ended.stderr));

        let replies = std::fs::read(&replies).map_err(|error| error.to_string())?;
        let replies = String::from_utf8_lossy(&replies);
        let mut lines = replies.lines();
        let addresses = lines.next().map(numbers);
        let addresses =
            addresses.ok_or_else(|| format!("{name} made no call {}", ending.trim()))?;
        let read = |(call, reply)| build.read_reply(call, reply, &addresses);
        let mut outcomes: Vec<_> = calls.iter().zip(lines).map(read).collect();
        if outcomes.is_empty() {
            outcomes.push(Err(format!("the call ended the process {}", ending.trim())));
        }
        Ok(outcomes)
    }

    fn requests(&self, index: usize, calls: &[Call], seconds: u16) -> String {
        let functions = &self.builds[index].functions;
        let mut text =
            format!("{:x} {index:x} {:x} {seconds:x}", self.builds.len(), functions.len());
        text += &self.builds[index].handlers();
        for Call { function, args } in calls {
            let results = functions[*function].0.signature().results().len();
            text += &format!("\n{function:x} {:x} {results:x}", args.len());
            for bits in args.iter().map(|arg| arg.bits()) {
                text += &format!(" {:x} {:x}", bits as u64, bits >> 64);
            }
        }
        text
    }
}
