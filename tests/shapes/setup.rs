//! Builds `f`, from one word to another, and runs it on each target.

use crate::support::{self, tools};
use crate::{Result, on_stack, trial};
use eyot::gpu::{Argument, Emulator, Grid};
use eyot::ir::{
    Axis, Binding, Builder, Function, Linkage, MemFlags, Module, Param, Signature, Space,
};
use eyot::ir::{Type, Value};
use eyot::object::Object;
use eyot::{Arch, Code, Context, Jit, OptLevel, Options, Target};
use libtest_mimic::{Completion, Trial};
use std::fs;
use std::process::Command;

pub const CPUS: &[Arch] = &[Arch::X86_64, Arch::Aarch64, Arch::Riscv64];
pub const ALL: &[Arch] = &[Arch::X86_64, Arch::Aarch64, Arch::Riscv64, Arch::Amdgpu];

/// The stack on which compiled code runs: room for the largest frame.
const RUNNING_STACK: usize = 1100 << 20;

/// The work-items in a launch: one wave.
const LANES: usize = 64;

/// One step of a hash that no fold can shorten.
pub fn mix(b: &mut Builder, hash: Value, word: impl eyot::ir::Operand) -> Value {
    let turned = b.rotl(hash, 7);
    b.iadd(turned, word)
}

/// The model of [`mix`].
pub fn mixed(hash: u64, word: u64) -> u64 {
    hash.rotate_left(7).wrapping_add(word)
}

/// So many words, none of which is cheap to make again.
pub fn words(b: &mut Builder, input: Value, count: usize) -> Vec<Value> {
    let mut word = input;
    (0..count)
        .map(|_| {
            word = mix(b, word, input);
            word
        })
        .collect()
}

pub fn words_model(input: u64, count: usize) -> Vec<u64> {
    std::iter::successors(Some(input), |&word| Some(mixed(word, input)))
        .skip(1)
        .take(count)
        .collect()
}

pub fn function(body: impl FnOnce(&mut Builder, Value) -> Value) -> eyot::Result<Function> {
    let mut b = Builder::new("f", Signature::new(&[Type::I64], &[Type::I64]));
    let input = b.param(0);
    let result = body(&mut b, input);
    b.ret(&[result]);
    b.finish()
}

/// Each work-item replaces its own word of a buffer.
fn kernel(body: impl FnOnce(&mut Builder, Value) -> Value) -> eyot::Result<Function> {
    let mut b = Builder::new("f", Signature::kernel([Param::pointer(Space::Global)]));
    b.set_max_group_size(LANES as u32);
    let lane = b.workitem_id(Axis::X);
    let lane = b.uextend(Type::I64, lane);
    let offset = b.imul(lane, 8);
    let address = b.iadd(b.param(0), offset);
    let input = b.load(Type::I64, MemFlags::trusted(), address, 0);
    let result = body(&mut b, input);
    b.store(MemFlags::trusted(), result, address, 0);
    b.ret(&[]);
    b.finish()
}

#[derive(Clone)]
pub struct Setup {
    pub arch: Arch,
    pub features: &'static str,
    pub options: Options,
}

impl Setup {
    pub fn new(arch: Arch, level: OptLevel) -> Self {
        let mut options = Options::default();
        options.opt_level = level;
        Self { arch, features: "", options }
    }

    /// A test `NAME::ARCH::LEVEL` for each of `arches` at both levels. If `usual` is not empty, the
    /// setups that it does not name are left to `EYOT_SHAPES=all`.
    pub fn trials(
        name: &str,
        arches: &[Arch],
        usual: &[&str],
        test: impl Fn(Self) -> Result + Clone + Send + 'static,
    ) -> Vec<Trial> {
        let levels = [("O0", OptLevel::Quick), ("O2", OptLevel::Speed)];
        let one = |(&arch, (suffix, level)): (&Arch, (&str, OptLevel))| {
            let (label, setup, test) =
                (format!("{arch}::{suffix}"), Self::new(arch, level), test.clone());
            let is_usual = usual.is_empty() || usual.contains(&label.as_str());
            trial(format!("{name}::{label}"), is_usual, move || match setup.find_tools() {
                Ok(()) => test(setup).map(|()| Completion::Completed),
                Err(reason) => support::missing(&reason),
            })
        };
        arches.iter().flat_map(|arch| levels.map(|level| (arch, level))).map(one).collect()
    }

    fn find_tools(&self) -> std::result::Result<(), String> {
        let arch = self.arch.to_string();
        if self.arch != Arch::Amdgpu {
            tools::gcc(&arch)?;
            if !tools::is_host(&arch) {
                tools::qemu(&arch)?;
            }
        }
        Ok(())
    }

    fn target(&self) -> Target {
        let target = Target::new(&self.arch.to_string());
        target.and_then(|it| it.with_features(self.features)).expect("every target is built")
    }

    pub fn context(&self) -> Context {
        Context::new(self.target(), self.options.clone())
    }

    /// `f` as a function, or as a kernel.
    pub fn build(&self, body: impl FnOnce(&mut Builder, Value) -> Value) -> eyot::Result<Function> {
        if self.arch == Arch::Amdgpu { kernel(body) } else { function(body) }
    }

    /// Requires that `f`, the first of `functions`, agrees with `model`, and gives its code.
    pub fn check(
        &self,
        functions: Vec<Function>,
        inputs: &[u64],
        model: impl Fn(u64) -> u64,
    ) -> Result<Code> {
        let inputs =
            if self.arch == Arch::Amdgpu { &inputs[..inputs.len().min(LANES)] } else { inputs };
        let (code, results) = match self.arch {
            Arch::Amdgpu => self.launch(&functions, inputs)?,
            arch if tools::is_host(&arch.to_string()) => self.call(functions, inputs)?,
            _ => self.drive(&functions, inputs, |_| Vec::new())?,
        };
        assert_eq!(results.len(), inputs.len());
        for (&input, result) in inputs.iter().zip(results) {
            assert_eq!(result, model(input), "f({input:#x})");
        }
        Ok(code)
    }

    /// The code of the first function, and an object with all of them.
    fn compile(&self, functions: &[Function]) -> Result<(Code, Vec<u8>)> {
        let (mut context, mut object) = (self.context(), Object::new(self.target()));
        let bound = |linkage| match self.arch {
            Arch::Amdgpu => Binding::from(linkage),
            _ => Binding::from(linkage).in_section("shape"),
        };
        let first = context.compile(&functions[0])?;
        object.add(first.clone(), bound(Linkage::Export))?;
        for func in &functions[1..] {
            object.add(context.compile(func)?, bound(Linkage::Local))?;
        }
        Ok((first, object.elf()?))
    }

    fn launch(&self, functions: &[Function], inputs: &[u64]) -> Result<(Code, Vec<u64>)> {
        let (code, object) = self.compile(functions)?;
        let mut buffer: Vec<u8> = inputs.iter().flat_map(|input| input.to_le_bytes()).collect();
        let grid = Grid::new([1; 3], [inputs.len() as u32, 1, 1]);
        let mut emulator = Emulator::load(&object)?.with_step_limit(100_000_000);
        emulator.launch("f", &grid, &mut [Argument::Buffer(&mut buffer)])?;
        Ok((code, buffer.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect()))
    }

    fn call(&self, functions: Vec<Function>, inputs: &[u64]) -> Result<(Code, Vec<u64>)> {
        let (jit, mut module) =
            (Jit::with_options(self.target(), self.options.clone())?, Module::new());
        functions.into_iter().for_each(|func| module.add_function(func, Linkage::Export));
        jit.define_module(&module)?;
        let f = jit.function("f")?.typed::<fn(u64) -> u64>()?;
        // SAFETY: the functions of these tests touch only their own frames, and do not trap.
        let call = || inputs.iter().map(|&input| unsafe { f.call(input) }).collect();
        Ok((f.code().clone(), on_stack(RUNNING_STACK, call)))
    }

    /// Links with `driver.c`, and gives the words that it prints.
    pub fn drive(
        &self,
        functions: &[Function],
        inputs: &[u64],
        arguments: impl FnOnce(&Code) -> Vec<u32>,
    ) -> Result<(Code, Vec<u64>)> {
        let (code, object) = self.compile(functions)?;
        let (arch, folder) = (self.arch.to_string(), tempfile::tempdir()?);
        let path = |name| folder.path().join(name);
        fs::write(path("f.o"), object)?;
        fs::write(
            path("inputs"),
            inputs.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>(),
        )?;
        let driver = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/shapes/driver.c");
        let mut gcc = Command::new(tools::gcc(&arch)?);
        gcc.args([
            "-static",
            "-s",
            "-pthread",
            "-Wl,--build-id=none",
            driver,
            "f.o",
            "-o",
            "program",
        ]);
        // In the midst of the C library, 128 MiB of code would put its calls out of reach.
        gcc.arg("-Wl,--section-start=shape=0x1000000");
        support::output(gcc.arg(format!("-DSTACK={RUNNING_STACK}")).current_dir(&folder))?;

        let mut program = Command::new(path("program"));
        if !tools::is_host(&arch) {
            program = Command::new(tools::qemu(&arch)?);
            program.arg(path("program"));
        }
        program.args(arguments(&code).iter().map(u32::to_string));
        let printed = support::output(program.stdin(fs::File::open(path("inputs"))?))?;
        let words = printed.lines().map(|line| u64::from_str_radix(line, 16));
        Ok((code, words.collect::<std::result::Result<_, _>>()?))
    }
}
