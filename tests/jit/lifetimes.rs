//! Freeing and redefining, and doing so on many threads.

use super::harness::{define, function, jit, join, publish, read, start, tests};
use super::linking::adder;
use eyot::{Compiled, Jit, Options, Result};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;

tests![
    a_handle_outlives_its_name_and_its_jit,
    a_function_lives_as_long_as_its_callers,
    cycles_are_freed,
    callers_and_pointers_follow_a_redefinition,
    a_version_that_nothing_can_reach_goes_at_once,
    a_running_function_is_redefined_and_freed,
    a_batch_redefines_and_defines_together,
    inlining_spares_what_may_be_redefined,
    data_starts_as_zeros_in_used_memory,
    eight_threads_compile_and_call,
    threads_compile_into_one_batch,
];

pub fn call(function: &Compiled, x: usize) -> usize {
    // SAFETY: the functions of these tests only compute, and call each other.
    unsafe { function.typed::<fn(usize) -> usize>().unwrap().call(x) }
}

fn is_live(address: usize) -> bool {
    Jit::function_name_at(address).is_some()
}

fn a_handle_outlives_its_name_and_its_jit(options: Options) -> Result<()> {
    let jit = publish(
        options,
        &[],
        &(adder("f", 1, Some("%g")) + &adder("g", 2, None) + &adder("h", 0, None)),
    )?;
    let (f, starts) =
        (jit.function("f")?, [start(&jit, "f")?, start(&jit, "g")?, start(&jit, "h")?]);
    jit.free("f")?;
    assert_eq!(call(&jit.define(&read(&adder("f", 50, None))?)?, 0), 50);
    drop(jit);
    assert_eq!((call(&f, 10), starts.map(is_live)), (13, [true, true, false]));
    drop(f);
    assert_eq!(starts.map(is_live), [false; 3]);
    Ok(())
}

fn a_function_lives_as_long_as_its_callers(options: Options) -> Result<()> {
    let jit =
        publish(options, &[], &(adder("callee", 1, None) + &adder("caller", 2, Some("%callee"))))?;
    let callee = start(&jit, "callee")?;
    jit.free("callee")?;
    define(&jit, &adder("callee", 100, None))?;
    assert_eq!(call(&jit.function("caller")?, 0), 3);
    jit.free("caller")?;
    assert!(!is_live(callee));
    Ok(())
}

fn cycles_are_freed(options: Options) -> Result<()> {
    let ring = join(0..3, "", |n| adder(&format!("f{n}"), 1, Some(&format!("%f{}", (n + 1) % 3))));
    let jit = publish(options, &[], &ring)?;
    let starts = [start(&jit, "f0")?, start(&jit, "f1")?, start(&jit, "f2")?];
    for name in ["f0", "f1", "f2"] {
        assert_eq!(starts.map(is_live), [true; 3]);
        jit.free(name)?;
    }
    assert_eq!(starts.map(is_live), [false; 3]);
    Ok(())
}

fn callers_and_pointers_follow_a_redefinition(options: Options) -> Result<()> {
    let jit =
        publish(options, &[], &(adder("f", 1, None) + &adder("caller", 10, Some("colocated %f"))))?;
    jit.define_module(&eyot::clif::read_module("data %table = size 8 { 0: address %f }")?)?;
    let (first, caller, pointer) =
        (jit.function("f")?, jit.function("caller")?, function!(jit, "f", fn(usize) -> usize));
    // SAFETY: the data is one address.
    assert_eq!(unsafe { *jit.address("table")?.cast::<*const u8>() }, jit.address("f")?);
    let mut starts = Vec::new();
    for step in 2..5 {
        let version = jit.redefine(&read(&adder("f", step, None))?)?;
        assert_eq!(
            [call(&version, 0), pointer(0), call(&caller, 0), call(&first, 0)],
            [step, step, step + 10, 1]
        );
        starts.push(version.address().addr());
    }
    assert!(starts.iter().all(|&start| is_live(start)));
    // SAFETY: nothing is running.
    assert_eq!(unsafe { [jit.reclaim().len(), jit.reclaim().len()] }, [3, 0]);
    assert_eq!(starts.into_iter().map(is_live).collect::<Vec<_>>(), [false, false, true]);
    assert_eq!([call(&caller, 0), call(&first, 0)], [14, 1]);
    Ok(())
}

fn a_version_that_nothing_can_reach_goes_at_once(options: Options) -> Result<()> {
    let jit = publish(options, &[], &adder("f", 1, None))?;
    let old = start(&jit, "f")?;
    jit.redefine(&read(&adder("f", 2, None))?)?;
    assert_eq!((is_live(old), call(&jit.function("f")?, 0)), (false, 2));
    Ok(())
}

/// What takes the freed memory would give another answer.
fn a_running_function_is_redefined_and_freed(options: Options) -> Result<()> {
    extern "C" fn meddle(jit: &Jit) -> usize {
        jit.redefine(&read(&adder("f", 2, None)).unwrap()).unwrap();
        ["f", "caller"].into_iter().for_each(|name| jit.free(name).unwrap());
        define(jit, &join(0..20, "", |n| adder(&format!("other{n}"), 7, Some("%meddle")))).unwrap();
        0
    }
    let text = adder("f", 1, Some("%meddle")) + &adder("caller", 10, Some("%f"));
    let jit = publish(options, &[("meddle", meddle as *const u8)], &text)?;
    let caller = jit.function("caller")?;
    assert_eq!([call(&caller, (&raw const jit).expose_provenance()), call(&caller, 0)], [11, 12]);
    Ok(())
}

fn a_batch_redefines_and_defines_together(options: Options) -> Result<()> {
    let jit = publish(options, &[], &(adder("f", 1, None) + &adder("caller", 10, Some("%f"))))?;
    let (mut batch, caller) = (jit.batch(), jit.function("caller")?);
    batch.redefine(&read(&adder("f", 2, Some("%helper")))?)?;
    assert!(batch.publish().is_err());
    batch.define(&read(&adder("helper", 100, None))?)?;
    assert_eq!(call(&caller, 0), 11);
    batch.publish()?;
    assert_eq!(call(&caller, 0), 112);
    Ok(())
}

fn inlining_spares_what_may_be_redefined(options: Options) -> Result<()> {
    let text = "
        define i64 @exported(i64 %x) { ret i64 1 }
        define i64 @always(i64 %x) alwaysinline { ret i64 20 }
        define i64 @caller(i64 %x) {
          %a = call i64 @exported(i64 %x)
          %b = call i64 @always(i64 %x)
          %sum = add i64 %a, %b
          ret i64 %sum
        }";
    let jit = jit(options)?;
    jit.define_module(&eyot::llvm::read(text)?)?;
    jit.redefine(&read(&adder("exported", 2, None))?)?;
    assert!(jit.redefine(&read(&adder("always", 2, None))?).is_err());
    assert_eq!(call(&jit.function("caller")?, 0), 22);
    Ok(())
}

fn data_starts_as_zeros_in_used_memory(options: Options) -> Result<()> {
    let jit = jit(options)?;
    for kind in ["", "writable"] {
        for (contents, expected) in [("\"abcd\"", *b"abcd"), ("", [0; 4])] {
            jit.define_module(&eyot::clif::read_module(&format!(
                "data %d = {kind} size 4 {{ {contents} }}"
            ))?)?;
            // SAFETY: the data has four bytes.
            assert_eq!(unsafe { *jit.address("d")?.cast::<[u8; 4]>() }, expected);
            jit.free("d")?;
        }
    }
    Ok(())
}

/// Each function calls one that a ninth thread keeps redefining, to add a multiple of 1000.
fn eight_threads_compile_and_call(options: Options) -> Result<()> {
    let jit = &publish(options, &[], &adder("shared", 0, None))?;
    let done = AtomicBool::new(false);
    let work = |thread: usize| -> Result<()> {
        let (name, mut version) = (format!("f{thread}"), 0);
        for round in 0..20 {
            let f = jit.define(&read(&adder(&name, 100 * thread + round, Some("%shared")))?)?;
            jit.free(&name)?;
            for _ in 0..20 {
                let result = call(&f, 1);
                assert_eq!(Jit::function_name_at(f.address().addr()).as_deref(), Some(&*name));
                assert!(result % 1000 == 100 * thread + round + 1 && result / 1000 >= version);
                version = result / 1000;
            }
        }
        Ok(())
    };
    thread::scope(|scope| {
        scope.spawn(|| {
            for version in (1..).take_while(|_| !done.load(SeqCst)) {
                jit.redefine(&read(&adder("shared", 1000 * version, None)).unwrap()).unwrap();
                thread::sleep(std::time::Duration::from_micros(500));
            }
        });
        let threads: Vec<_> = (0..8).map(|thread| scope.spawn(move || work(thread))).collect();
        let outcomes: Vec<_> = threads.into_iter().map(|thread| thread.join()).collect();
        done.store(true, SeqCst);
        outcomes.into_iter().try_for_each(Result::unwrap)
    })
}

fn threads_compile_into_one_batch(options: Options) -> Result<()> {
    let jit = publish(options, &[], &adder("f8", 0, None))?;
    let mut batch = jit.batch();
    thread::scope(|scope| {
        for n in 0..8 {
            let (batch, text) =
                (&batch, adder(&format!("f{n}"), 1 << n, Some(&format!("%f{}", n + 1))));
            scope.spawn(move || batch.define(&read(&text).unwrap()).unwrap());
        }
    });
    batch.publish()?;
    assert_eq!(call(&jit.function("f0")?, 0), 255);
    Ok(())
}
