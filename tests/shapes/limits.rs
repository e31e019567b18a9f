//! Each limit refuses what is just past it, by name, and lets through what is at it.

use crate::depth::nested_loops;
use crate::setup::{Setup, function, mix, words};
use crate::{Result, join, plain, refused, trial};
use eyot::gpu::{Argument, Emulator, Grid};
use eyot::ir::{Builder, Function, Linkage, MemFlags, Param, Signature, Type, Value};
use eyot::object::Object;
use eyot::{Arch, Interpreter, Jit, OptLevel, clif, llvm};
use libtest_mimic::{Completion, Trial};

type Attempt = eyot::Result<()>;

/// How near to a limit an attempt can come from below.
#[derive(Clone, Copy)]
enum Near {
    Exactly,
    /// The input has a little of what is counted besides, or comes in steps of this size.
    Within(u64),
    /// As `Within`, but that takes seconds.
    Slowly(u64),
    /// It would take gigabytes, or another limit comes first.
    Never,
}
use Near::{Exactly, Never, Slowly, Within};

/// A limit's name, and an attempt with about so many of what it counts.
type Case = (&'static str, Near, fn(usize) -> Attempt);

const CASES: &[Case] = &[
    ("values in a function", Slowly(0), |n| {
        // Besides them there are the parameter, the return and the value that names nothing.
        function(|b, x| (3..n).fold(x, |x, _| b.bnot(x))).map(drop)
    }),
    ("operands in a function", Slowly(1 << 16), |n| {
        let record = |b: &mut Builder, x| {
            let values = [x; 1 << 15];
            (0..n.div_ceil(values.len())).for_each(|_| b.stackmap(1, 0, &values));
            x
        };
        function(record).map(drop)
    }),
    ("words of virtual registers", Slowly(1000), |n| {
        let setup = Setup { features: "+sve", ..Setup::new(Arch::Aarch64, OptLevel::Quick) };
        let func = function(|b, x| {
            let start = b.splat(Type::I64X2.scalable().expect("it can be"), x);
            let last = (0..n.div_ceil(32)).fold(start, |sum, _| b.iadd(sum, start));
            b.reduce_add(last)
        });
        setup.context().compile(&func?).map(drop)
    }),
    ("lanes in a vector", Exactly, |n| {
        alike([
            read(&in_clif("", &format!("v1 = load.i8x{n} v0"))),
            read(&format!("function %f(i1x{n}) {{\nblock0(v0: i1x{n}):\nreturn\n}}")),
            read_llvm(&in_llvm(&format!("%x = load <{n} x i8>, ptr %p"))),
        ])
    }),
    ("lanes of vectors in a function", Exactly, |n| {
        let unused = |b: &mut Builder, x| {
            let ty = Type::I8.by(Type::MAX_LANES).expect("it is the longest");
            (0..n.div_ceil(1024)).for_each(|_| _ = b.load(ty, MemFlags::trusted(), x, 0));
            x
        };
        compile(Arch::Aarch64, &function(unused)?)
    }),
    ("parameters or results", Exactly, |n| {
        let signature = Signature::new(&vec![Type::I64; n], &vec![Type::I64; n]);
        let mut b = Builder::new("f", signature);
        let params: Vec<_> = (0..n).map(|index| b.param(index)).collect();
        b.ret(&params);
        let declared = format!("define void @f({}) {{ ret void }}", join(n, ", ", |_| "i8".into()));
        alike([b.finish().and_then(|func| compile(Arch::Riscv64, &func)), read_llvm(&declared)])
    }),
    ("alias regions", Exactly, |n| {
        let built = function(|b, x| {
            (0..n).for_each(|_| _ = b.region("heap"));
            x
        });
        let declared = join(n, "\n", |id| format!("region{id} = {id} \"heap\""));
        alike([built.map(drop), read(&in_clif(&declared, ""))])
    }),
    ("values in a stack map", Exactly, |n| {
        let func = function(|b, x| {
            let callee = b.callee("g", Signature::new(&[Type::I64; 8], &[Type::I64; 2]));
            let values = words(b, x, n);
            b.patchpoint(1, 32, callee, &values[..8], &values)[0]
        });
        Setup::new(Arch::Aarch64, OptLevel::Speed).context().compile(&func?).map(drop)
    }),
    ("bytes of shadow or patchpoint", Exactly, |n| {
        alike([
            compile_clif(Arch::X86_64, &in_clif("", &format!("stackmap 1, {n}, []"))),
            compile_clif(
                Arch::X86_64,
                &in_clif("sig0 = ()", &format!("patchpoint 1, {n}, sig0, 0(), []")),
            ),
        ])
    }),
    ("bytes of alignment", Exactly, |n| {
        let n = n.next_power_of_two();
        alike([
            compile_clif(
                Arch::X86_64,
                &in_clif(&format!("ss0 = explicit_slot 8, align = {n}"), USE_SLOT),
            ),
            compile_clif(Arch::X86_64, &in_clif("", &format!("v1 = stack_alloc v0, {n}"))),
            read_llvm(&in_llvm(&format!("%a = alloca i8, align {n}"))),
        ])
    }),
    ("bytes in a structure passed by value", Exactly, |n| {
        alike([
            compile_clif(
                Arch::X86_64,
                &in_clif(&format!("fn0 = %g(i64 sarg({n}))"), "call fn0(v0)"),
            ),
            read_llvm(&format!("define void @f(ptr byval([{n} x i8]) %p) {{ ret void }}")),
        ])
    }),
    ("bytes of frame", Exactly, |n| {
        compile_clif(Arch::Aarch64, &in_clif(&format!("ss0 = explicit_slot {n}"), USE_SLOT))
    }),
    ("bytes of code", Slowly(4 << 24), |n| {
        let mut setup = Setup::new(Arch::Riscv64, OptLevel::Quick);
        setup.options.apply_clif_setting("bb_padding_log2_minus_one=25")?;
        // It has three blocks of 16 MiB for each level, and one more.
        let func = function(|b, x| nested_branches(b, x, n / (3 << 24)));
        setup.context().compile(&func?).map(drop)
    }),
    ("bytes of text", Never, |n| {
        // SAFETY: zeros are UTF-8. To check would be to touch them all.
        let text = unsafe { String::from_utf8_unchecked(vec![0; n]) };
        alike([read(&text), read_llvm(&text)])
    }),
    ("bytes of data", Exactly, |n| write_object(&format!("data %d = writable size {n} {{}}"))),
    ("bytes in one object", Never, |n| write_object(&format!("data %d = size {n} {{ \"a\" }}"))),
    ("bytes of data alignment", Exactly, |n| {
        write_object(&format!("data %d = writable size 1, align {} {{}}", n.next_power_of_two()))
    }),
    (NEEDS_JIT, Exactly, |n| {
        Jit::new()?
            .define_module(&clif::read_module(&format!("data %d = writable tls size {n} {{}}"))?)
    }),
    ("aliases in a chain", Exactly, |n| {
        let aliases = join(n, "\n", |link| format!("alias %d{} = %d{link}", link + 1));
        write_object(&format!("data %d0 = size 1 {{}}\n{aliases}"))
    }),
    ("levels of nested types or constants", Exactly, |n| {
        crate::deeply(|| {
            read_llvm(&format!("@g = global {}i8{} undef", "[1 x ".repeat(n), "]".repeat(n)))
        })
    }),
    ("bits in an integer", Exactly, |n| read_llvm(&in_llvm(&format!("%x = load i{n}, ptr %p")))),
    ("bytes in a type", Exactly, |n| {
        read_llvm(&in_llvm(&format!("%x = getelementptr [{n} x i8], ptr %p, i64 1")))
    }),
    ("scalars in an aggregate value", Exactly, |n| {
        read_llvm(&in_llvm(&format!("%x = load [{n} x i8], ptr %p")))
    }),
    ("values in a call", Never, |n| {
        let values = ", ptr %p".repeat(n);
        let call =
            format!("call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 0{values})");
        read_llvm(&format!(
            "declare void @llvm.experimental.stackmap(i64, i32, ...)\n{}",
            in_llvm(&call)
        ))
    }),
    ("values flattened from aggregates and vectors", Never, |n| {
        read_llvm(&in_llvm(&"load volatile [16384 x i8], ptr %p\n".repeat(n / 16384 + 1)))
    }),
    ("bytes of initialised data", Never, |n| {
        let zeros = format!("[{} x i8]", n - 1);
        read_llvm(&format!("@g = global {{ {zeros}, i8 }} {{ {zeros} undef, i8 1 }}"))
    }),
    ("attributes in a list", Exactly, |n| {
        read_llvm(&format!("define void @f() {}{{ ret void }}", "noinline ".repeat(n)))
    }),
    ("bytes of data layout", Exactly, |n| {
        let first = ["S128", "e"][n % 2];
        read_llvm(&format!("target datalayout = \"{first}{}\"", "-e".repeat((n - first.len()) / 2)))
    }),
    ("work-items in a group", Exactly, |n| {
        alike([
            compile_clif(Arch::Amdgpu, &in_kernel(&format!("max_group_size = {n}"), "")),
            launch(&in_kernel("", ""), Grid::new([1; 3], [n as u32, 1, 1]), 1000),
        ])
    }),
    ("work-items along one dimension", Never, |n| {
        launch(&in_kernel("", ""), Grid::new([1, (n / 2) as u32, 1], [1, 2, 1]), 1000)
    }),
    ("bytes of kernel arguments", Exactly, |n| {
        let mut b = Builder::new("f", Signature::kernel([Param::by_value(n as u32, 1)]));
        b.ret(&[]);
        compile(Arch::Amdgpu, &b.finish()?)
    }),
    ("bytes of LDS", Exactly, |n| {
        compile_clif(Arch::Amdgpu, &in_kernel(&format!("local_memory = {n}"), ""))
    }),
    ("bytes of private memory", Exactly, |n| {
        compile_clif(Arch::Amdgpu, &in_kernel(&format!("ss0 = explicit_slot {n}"), USE_SLOT))
    }),
    ("nested loops in a kernel", Exactly, |n| compile_kernel(|b, x| nested_loops(b, x, n))),
    // Lanes wait at two places for each level: on an edge, and where it leads.
    ("nested divergent branches", Within(2), |n| {
        compile_kernel(|b, x| nested_branches(b, x, n.div_ceil(2)))
    }),
    // The two limits on steps are lowered, as a user can, since each takes seconds to reach.
    ("interpreted steps", Never, |_| {
        let functions = clif::read(&in_clif("", ENDLESS))?;
        Interpreter::new(&functions).with_step_limit(1000).call("f", &[1i64.into()]).map(drop)
    }),
    ("emulated steps", Never, |_| launch(&in_kernel("", ENDLESS), Grid::new([1; 3], [1; 3]), 1000)),
    ("nested calls", Exactly, |n| recurse(n, 0)),
    ("interpreted values", Slowly(1 << 20), |n| recurse(n / 1000, 1000)),
    ("bytes of interpreted stack", Within(64), |n| {
        let functions = clif::read(&in_clif(&format!("ss0 = explicit_slot {n}"), USE_SLOT))?;
        Interpreter::new(&functions).call("f", &[1i64.into()]).map(drop)
    }),
    ("bytes of interpreted data", Slowly(0), |n| {
        let module = clif::read_module(&format!("data %d = size {n} {{}}"))?;
        Interpreter::new(&[]).with_data(&module).map(drop)
    }),
];

const NEEDS_JIT: &str = "bytes in a thread-local";
const USE_SLOT: &str = "v1 = stack_addr.i64 ss0\nstore volatile v0, v1";
const ENDLESS: &str = "jump block1\nblock1:\nv1 = ireduce.i8 v0\nbrif v0, block1, block2\nblock2:";

/// The one result of several ways to the same limit.
fn alike<const N: usize>(attempts: [Attempt; N]) -> Attempt {
    let verdict =
        |attempt: &Attempt| attempt.as_ref().err().map(|error| error.message().to_owned());
    assert!(attempts.iter().all(|it| verdict(it) == verdict(&attempts[0])), "{attempts:#?}");
    attempts.into_iter().collect()
}

fn in_clif(declarations: &str, body: &str) -> String {
    format!("function %f(i64) {{\n{declarations}\nblock0(v0: i64):\n{body}\nreturn\n}}")
}

fn in_kernel(declarations: &str, body: &str) -> String {
    in_clif(declarations, body).replacen("(i64)", "(i64) kernel", 1)
}

fn in_llvm(body: &str) -> String {
    format!("define void @f(ptr %p) {{\n{body}\nret void\n}}")
}

fn read(text: &str) -> Attempt {
    clif::read(text).map(drop)
}

fn read_llvm(text: &str) -> Attempt {
    llvm::read(text).map(drop)
}

fn compile(arch: Arch, func: &Function) -> Attempt {
    Setup::new(arch, OptLevel::Quick).context().compile(func).map(drop)
}

fn compile_clif(arch: Arch, text: &str) -> Attempt {
    compile(arch, &clif::read(text)?[0])
}

fn compile_kernel(body: impl FnOnce(&mut Builder, Value) -> Value) -> Attempt {
    compile(Arch::Amdgpu, &Setup::new(Arch::Amdgpu, OptLevel::Quick).build(body)?)
}

fn write_object(text: &str) -> Attempt {
    let mut context = Setup::new(Arch::X86_64, OptLevel::Quick).context();
    Object::from_module(&clif::read_module(text)?, &mut context)?.assembly().map(drop)
}

fn launch(text: &str, grid: Grid, steps: u64) -> Attempt {
    let mut context = Setup::new(Arch::Amdgpu, OptLevel::Quick).context();
    let mut object = Object::new(context.target());
    object.add(context.compile(&clif::read(text)?[0])?, Linkage::Export)?;
    let mut emulator = Emulator::load(&object.elf()?)?.with_step_limit(steps);
    emulator.launch("f", &grid, &mut [Argument::Value(1i64.into())])
}

/// Interprets so many calls within one another, of a function with so many spare values.
fn recurse(depth: usize, spare: usize) -> Attempt {
    let unreached = join(spare, "\n", |n| format!("v{} = bnot v0", n + 2));
    let body = format!(
        "v1 = iadd_imm v0, -1\nbrif v1, block1, block2\nblock3:\n{unreached}\nreturn\n\
         block1:\ncall fn0(v1)\nreturn\nblock2:"
    );
    let functions = clif::read(&in_clif("fn0 = %f(i64)", &body))?;
    Interpreter::new(&functions).call("f", &[(depth as i64).into()]).map(drop)
}

fn nested_branches(b: &mut Builder, input: Value, depth: usize) -> Value {
    let (mut hash, mut joins) = (input, Vec::new());
    for _ in 0..depth {
        let (inside, join) = (b.block(), b.block());
        joins.push((join, b.block_param(join, Type::I64)));
        b.brif(hash, inside, &[], join, &[input]);
        b.switch_to(inside);
        hash = mix(b, hash, input);
    }
    for (join, joined) in joins.into_iter().rev() {
        b.jump(join, &[hash]);
        b.switch_to(join);
        hash = mix(b, joined, input);
    }
    hash
}

/// A few calls of the builder can ask for a parameter for every variable in every block.
fn variables_times_blocks() -> Result {
    let func = function(|b, input| {
        let variables: Vec<_> = (0..20_000).map(|_| b.variable(Type::I64)).collect();
        for _ in 0..20_000 {
            let next = b.block();
            b.jump(next, &[]);
            b.switch_to(next);
        }
        variables.into_iter().fold(input, |hash, variable| {
            let word = b.get(variable);
            mix(b, hash, word)
        })
    });
    refused(func, "values in a function")
}

/// `65,000`, `64 KiB` or `100 million`.
fn parse_height(text: &str) -> Option<u64> {
    let (number, unit) = text.split_once(' ').unwrap_or((text, ""));
    let scale =
        match ["", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"].iter().position(|&it| it == unit) {
            Some(power) => 1 << (10 * power),
            None => (unit == "million").then_some(1_000_000)?,
        };
    Some(number.replace(',', "").parse::<u64>().ok()? * scale)
}

fn the_manual_lists_them_all() -> Result {
    let row = |line: &'static str| {
        let (name, rest) = line.strip_prefix("| `")?.split_once("` | ")?;
        Some((name, parse_height(rest.split_once(" |")?.0)))
    };
    let listed: Vec<_> = include_str!("../../docs/limits.md").lines().filter_map(row).collect();
    let limits: Vec<_> =
        eyot::internals::limits().map(|(name, most, _)| (name, Some(most))).collect();
    let absent = |from: &[_], of: &[_]| {
        of.iter().filter(|it| !from.contains(*it)).copied().collect::<Vec<(&str, Option<u64>)>>()
    };
    assert_eq!(absent(&listed, &limits), [], "docs/limits.md lacks these");
    assert_eq!(absent(&limits, &listed), [], "src/limits.rs lacks these");
    Ok(())
}

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![
        plain("limits::in_the_manual", true, the_manual_lists_them_all),
        plain("limits::variables_times_blocks", false, variables_times_blocks),
    ];
    for (name, most, help) in eyot::internals::limits() {
        let label = format!("limits::{}", name.replace(' ', "_"));
        let Some(&(_, near, attempt)) = CASES.iter().find(|case| case.0 == name) else {
            trials.push(plain(label, true, || Err("this limit needs a row in `CASES`".into())));
            continue;
        };
        let mut add = |side: &str, usual: bool, test: Box<dyn FnOnce() -> Result + Send>| {
            trials.push(trial(format!("{label}::{side}"), usual, move || match Jit::new() {
                Err(error) if name == NEEDS_JIT => Ok(Completion::ignored_with(error.message())),
                _ => test().map(|()| Completion::Completed),
            }));
        };
        add(
            "past",
            true,
            Box::new(move || {
                let result = attempt(most as usize + 1);
                refused(result.clone(), name)?;
                assert!(
                    result.is_err_and(|error| error.to_string().contains(help)),
                    "it gives no help"
                );
                Ok(())
            }),
        );
        let (margin, usual) = match near {
            Exactly => (0, true),
            Within(margin) => (margin, true),
            Slowly(margin) => (margin, false),
            Never => continue,
        };
        add("at", usual, Box::new(move || Ok(attempt((most - margin) as usize)?)));
    }
    trials
}
