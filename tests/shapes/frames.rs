//! Frames past the limit are refused, from every source, and those just under it work.

use crate::setup::{ALL, CPUS, Setup, mix, mixed};
use crate::{Result, join, refused};
use eyot::ir::{Builder, Function, MemFlags, Module, Signature, Type, Value};
use eyot::{Arch, clif, llvm};
use libtest_mimic::Trial;

const GIB: u64 = 1 << 30;

/// The sizes of a frame's slots.
const TOO_LARGE: &[&[u64]] = &[
    &[GIB + 1],
    &[2 * GIB - 1],
    &[2 * GIB],
    &[4 * GIB - 1],
    &[4 * GIB],
    &[4 * GIB + 16],
    // Each fits. The sum does not, or it wraps in 32 bits, signed or not.
    &[GIB / 2 + 16; 2],
    &[GIB; 2],
    &[GIB; 4],
    &[GIB, GIB, GIB, GIB, 16],
    &[4 * GIB - 16, 32],
    // These wrap in 64 bits.
    &[1 << 63; 2],
    &[u64::MAX, 17],
    &[1 << 61; 8],
];

fn compile(setup: &Setup, module: eyot::Result<Module>) -> eyot::Result<()> {
    setup.context().compile_module(&module?).map(drop)
}

fn slots_from_the_builder(setup: &Setup, sizes: &[u32]) -> eyot::Result<()> {
    let func = setup.build(|b, input| {
        for &size in sizes {
            let slot = b.stack_slot(size, 16);
            let address = b.stack_addr(slot, 0);
            b.store(MemFlags::new().volatile(), input, address, 0);
        }
        input
    });
    setup.context().compile(&func?).map(drop)
}

fn slots_from_clif(setup: &Setup, sizes: &[u64]) -> eyot::Result<()> {
    let convention = if setup.arch == Arch::Amdgpu { "kernel" } else { "" };
    let slots = join(sizes.len(), "\n", |n| format!("ss{n} = explicit_slot {}", sizes[n]));
    let uses = join(sizes.len(), "\n", |n| {
        format!("v1{n} = stack_addr.i64 ss{n}\nstore volatile v0, v1{n}")
    });
    let text =
        format!("function %f(i64) {convention} {{\n{slots}\nblock0(v0: i64):\n{uses}\nreturn\n}}");
    compile(setup, clif::read_module(&text))
}

/// `allocas` are what follows the word `alloca`.
fn slots_from_llvm(setup: &Setup, allocas: &[String], attribute: &str) -> eyot::Result<()> {
    let (convention, suffix, space) = match setup.arch {
        Arch::Amdgpu => ("amdgpu_kernel", ", addrspace(5)", "addrspace(5)"),
        _ => ("", "", ""),
    };
    let body = join(allocas.len(), "\n", |n| {
        format!("%a{n} = alloca {}{suffix}\nstore volatile i8 1, ptr {space} %a{n}", allocas[n])
    });
    compile(
        setup,
        llvm::read(&format!("define {convention} void @f() {attribute} {{\n{body}\nret void\n}}")),
    )
}

fn too_large_a_frame(setup: Setup) -> Result {
    let check = |result: eyot::Result<()>| {
        let is_private = setup.arch == Arch::Amdgpu
            && result.as_ref().is_err_and(|error| error.message().contains("private"));
        refused(result, if is_private { "bytes of private memory" } else { "bytes of frame" })
    };
    for &sizes in TOO_LARGE {
        if let Ok(sizes) = sizes
            .iter()
            .map(|&size| u32::try_from(size))
            .collect::<std::result::Result<Vec<_>, _>>()
        {
            check(slots_from_the_builder(&setup, &sizes))?;
        }
        check(slots_from_clif(&setup, sizes))?;
        let spelt = |spell: fn(u64) -> String| sizes.iter().copied().map(spell).collect::<Vec<_>>();
        check(slots_from_llvm(&setup, &spelt(|size| format!("i8, i64 {size}")), ""))?;
        if sizes[0] <= 1 << 61 {
            let arrays = spelt(|size| format!("[{size} x i8]"));
            check(slots_from_llvm(&setup, &arrays, ""))?;
            if setup.arch != Arch::Amdgpu {
                // A canary joins the arrays into one slot.
                check(slots_from_llvm(&setup, &arrays, "sspstrong"))?;
            }
        }
    }
    // The product wraps, in 32 and in 64 bits.
    for alloca in ["i64, i32 536870912", "i64, i64 2305843009213693952"] {
        check(slots_from_llvm(&setup, &[alloca.into()], ""))?;
    }
    Ok(())
}

/// Structures that are passed by value count towards the frames of both functions.
fn too_many_bytes_of_arguments(setup: Setup) -> Result {
    for count in [5, 8, 16, 17] {
        let params = join(count, ", ", |_| "i64 sarg(0x10000000)".into());
        let (names, args) =
            (join(count, ", ", |n| format!("v{n}: i64")), join(count, ", ", |_| "v0".into()));
        let last = count - 1;
        for text in [
            format!("function %f({params}) -> i64 {{\nblock0({names}):\nreturn v{last}\n}}"),
            format!(
                "function %f(i64) {{\nfn0 = %g({params})\nblock0(v0: i64):\ncall fn0({args})\nreturn\n}}"
            ),
        ] {
            // Where the copy is the caller's and its address is passed, the callee has no need of room.
            let result = compile(&setup, clif::read_module(&text));
            if result.is_err() || text.contains("call") || setup.arch == Arch::X86_64 {
                refused(result, "bytes of frame")?;
            }
        }
    }
    Ok(())
}

const ARGUMENTS: usize = 12;

/// The size and alignment of each.
type Slots = &'static [(u32, u32)];

/// Stores a word at both ends and in the middle of each slot, has a callee add to one, and hashes
/// them all with its arguments, some of which lie beyond the slots and some of which are spilled.
fn large_frame(slots: Slots, allocates: bool) -> eyot::Result<Function> {
    let mut b = Builder::new("large", Signature::new(&[Type::I64; ARGUMENTS], &[Type::I64]));
    let flags = MemFlags::new().volatile();
    let args: Vec<_> = (0..ARGUMENTS).map(|index| b.param(index)).collect();
    let spilled: Vec<_> = args.iter().flat_map(|&arg| [1, 2, 3].map(|n| b.rotl(arg, n))).collect();
    let (mut places, mut word) = (Vec::new(), args[0]);
    for &(size, align) in slots {
        let slot = b.stack_slot(size, align);
        for offset in [0, size as i32 / 2, size as i32 - 8] {
            let address = b.stack_addr(slot, offset);
            word = mix(&mut b, word, 1);
            b.store(flags, word, address, 0);
            places.push((slot, offset));
        }
    }
    if allocates {
        let size = b.iconst(Type::I64, 5000);
        let room = b.stack_alloc(size, 16);
        b.store(flags, word, room, 4992);
    }
    let increment = b.callee("increment", Signature::new(&[Type::I64], &[]));
    let last = b.stack_addr(places[places.len() - 1].0, places[places.len() - 1].1);
    b.call(increment, &[last]);

    let mut hash = b.iconst(Type::I64, 0);
    for (slot, offset) in places {
        // The same place, with its offset in the load, and by way of addresses outside the frame.
        for detour in [0, offset, offset - (1 << 28) + 8, offset + (1 << 28) - 8, i32::MAX] {
            let address = b.stack_addr(slot, detour);
            let word = b.load(Type::I64, flags, address, offset - detour);
            hash = mix(&mut b, hash, word);
        }
    }
    let hash = spilled.iter().chain(&args).fold(hash, |hash, &word| mix(&mut b, hash, word));
    b.ret(&[hash]);
    b.finish()
}

fn large_frame_model(slots: usize, input: u64) -> u64 {
    let args = (0..ARGUMENTS as u64).map(|index| input ^ index);
    let mut words: Vec<_> = std::iter::successors(Some(input), |&word| Some(mixed(word, 1)))
        .skip(1)
        .take(3 * slots)
        .collect();
    words[3 * slots - 1] = words[3 * slots - 1].wrapping_add(1);
    let spilled = args.clone().flat_map(|arg| [1, 2, 3].map(|n| arg.rotate_left(n)));
    words.into_iter().flat_map(|word| [word; 5]).chain(spilled).chain(args).fold(0, mixed)
}

const INCREMENT: &str = "function %increment(i64) system_v {
block0(v0: i64):
    v1 = load.i64 v0
    v2 = iadd_imm v1, 1
    store v2, v0
    return
}";

fn a_frame_just_under_the_limit(mut setup: Setup, slots: Slots, allocates: bool) -> Result {
    // The usual interval would touch the whole of a gigabyte.
    setup.options.stack_probe_interval = Some(1 << 20);
    let large = large_frame(slots, allocates)?;
    assert!(setup.context().compile(&large)?.frame_size() > (GIB as u32) - (3 << 20));
    let f = setup.build(|b, input| {
        let args: Vec<_> = (0..ARGUMENTS as i64).map(|index| b.bxor(input, index)).collect();
        let callee = b.callee("large", large.signature().clone());
        b.call(callee, &args)[0]
    })?;
    let functions = vec![f, large, clif::read(INCREMENT)?.remove(0)];
    setup
        .check(functions, &[0x0123_4567_89ab_cdef], |x| large_frame_model(slots.len(), x))
        .map(drop)
}

fn the_most_private_memory(setup: Setup) -> Result {
    const SIZE: i32 = (1 << 17) - 16;
    let body = |b: &mut Builder, input: Value| {
        let (slot, flags) = (b.stack_slot(SIZE as u32, 8), MemFlags::trusted().volatile());
        let places = [0, SIZE / 2, SIZE - 8].map(|offset| b.stack_addr(slot, offset));
        for (word, place) in (0..).zip(places) {
            let word = mix(b, input, word);
            b.store(flags, word, place, 0);
        }
        places.into_iter().fold(input, |hash, place| {
            let word = b.load(Type::I64, flags, place, 0);
            mix(b, hash, word)
        })
    };
    let model = |x| (0..3).map(|word| mixed(x, word)).fold(x, mixed);
    setup.check(vec![setup.build(body)?], &[1, 77, u64::MAX], model).map(drop)
}

pub fn trials() -> Vec<Trial> {
    const MOST: u32 = GIB as u32 - 1024;
    let frames: [(&str, Slots, bool); 3] = [
        ("one_slot", &[(MOST, 16)], false),
        (
            "small_slots_far_apart",
            &[(32, 8), (MOST / 2, 16), (32, 8), (MOST / 2 - 96, 8), (32, 8)],
            true,
        ),
        ("realigned", &[(MOST - (2 << 20), 1 << 20), (32, 64)], false),
    ];
    let mut trials = Setup::trials("too_large_a_frame", ALL, &[], too_large_a_frame);
    trials.extend(Setup::trials(
        "too_many_bytes_of_arguments",
        CPUS,
        &[],
        too_many_bytes_of_arguments,
    ));
    for (name, slots, allocates) in frames {
        let test = move |setup| a_frame_just_under_the_limit(setup, slots, allocates);
        trials.extend(Setup::trials(&format!("largest_frame::{name}"), CPUS, &[], test));
    }
    trials.extend(Setup::trials(
        "largest_frame::private",
        &[Arch::Amdgpu],
        &[],
        the_most_private_memory,
    ));
    trials
}
