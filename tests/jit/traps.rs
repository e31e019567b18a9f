//! Real signals, mapped back to what they mean.

use super::harness::{function, publish, start, tests};
use super::signals::{STACK_SIZE, Signal, catch};
use eyot::ir::TrapCode;
use eyot::{Jit, Options, Result, TrapSite};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

tests![
    traps_give_code_and_position,
    faults_give_code_and_position,
    the_stack_limit_stops_recursion,
    probes_touch_the_guard_page,
];

/// The signal's number, and the code and source position of its site.
fn meaning(signal: Option<Signal>) -> Option<(i32, TrapCode, Option<u32>)> {
    let signal = signal?;
    let site = signal.site.unwrap_or_else(|| panic!("no trap site: {signal:x?}"));
    Some((signal.number, site.code, site.source_position))
}

fn traps_give_code_and_position(options: Options) -> Result<()> {
    let jit = publish(
        options,
        &[],
        "function %risky(i64, i64, f64) -> i64 {
        block0(v0: i64, v1: i64, v2: f64):
        @0010 trapz v0, user7
        @0020 v3 = sdiv v0, v1
        @0030 v4 = fcvt_to_sint.i64 v2
        @0040 v5 = uadd_overflow_trap v3, v4, user9
              trapz v5, user7
              return v5
        }",
    )?;
    let risky = function!(jit, "risky", fn(i64, i64, f64) -> i64);
    let user = |code| TrapCode::user(code).unwrap();
    for ((x, y, z), code, position) in [
        ((0, 1, 0.0), user(7), Some(0x10)),
        ((1, 0, 0.0), TrapCode::INTEGER_DIVISION_BY_ZERO, Some(0x20)),
        ((i64::MIN, -1, 0.0), TrapCode::INTEGER_OVERFLOW, Some(0x20)),
        ((1, 1, f64::NAN), TrapCode::BAD_CONVERSION_TO_INTEGER, Some(0x30)),
        ((1, 1, 1e30), TrapCode::INTEGER_OVERFLOW, Some(0x30)),
        ((-1, 1, 5.0), user(9), Some(0x40)),
        ((1, 2, 0.0), user(7), None),
    ] {
        let signal = catch(move || _ = risky(x, y, z));
        assert_eq!(meaning(signal), Some((libc::SIGILL, code, position)), "{x}, {y}, {z}");
    }
    assert_eq!(risky(12, 4, 2.5), 5);
    assert_eq!(TrapSite::at(start(&jit, "risky")? + 1), None);
    Ok(())
}

fn faults_give_code_and_position(options: Options) -> Result<()> {
    let accesses = [
        "v2 = load.i32 user5 v0+8",
        "v2 = load.f64 user5 v0+0x5008",
        "v2 = load.i128 user5 v0",
        "v2 = sload8.i64 user5 v0+3",
        "store user5 v1, v0+16",
        "v2 = atomic_load.i64 user5 v0",
        "atomic_store user5 v1, v0",
        "v2 = atomic_rmw.i8 user5 nand v0, v1",
        "v2 = atomic_cas user5 v0, v1, v1",
    ];
    // An unused load still has to fault.
    for access in accesses {
        let text = format!(
            "function %f(i64, i8) {{\nblock0(v0: i64, v1: i8):\n@0abc {access}\nreturn\n}}"
        );
        let jit = publish(options.clone(), &[], &text)?;
        let f = function!(jit, "f", fn(usize, i8));
        let signal = catch(move || f(64, 1));
        assert_eq!(
            signal.as_ref().and_then(|s| Jit::function_name_at(s.pc)),
            Some("f".into()),
            "{access}"
        );
        let expected = (libc::SIGSEGV, TrapCode::user(5).unwrap(), Some(0xabc));
        assert_eq!(meaning(signal), Some(expected), "{access}");
    }
    Ok(())
}

/// An address near the top of the caller's stack.
#[inline(never)]
fn stack_address() -> usize {
    std::hint::black_box(&raw const *std::hint::black_box(&mut 0u8)).addr()
}

fn the_stack_limit_stops_recursion(options: Options) -> Result<()> {
    static LIMIT: AtomicUsize = AtomicUsize::new(0);
    let jit = publish(
        options,
        &[],
        "function %descend(i64 vmctx, i64) {
            gv0 = vmctx
            gv1 = load.i64 notrap aligned gv0
            stack_limit = gv1
            ss0 = explicit_slot 1000
            fn0 = %descend(i64 vmctx, i64)
        block0(v0: i64, v1: i64):
            v2 = stack_addr.i64 ss0
            store v1, v2
            brif v1, block1, block2
        block1:
            v3 = iconst.i64 1
            v4 = isub v1, v3
            call fn0(v0, v4)
            jump block2
        block2:
            return
        }",
    )?;
    let descend = function!(jit, "descend", fn(*const AtomicUsize, u64));
    let run = |depth| {
        catch(move || {
            LIMIT.store(stack_address() - 100_000, SeqCst);
            descend(&LIMIT, depth);
        })
    };
    assert_eq!(meaning(run(80)), None);
    let signal = run(1 << 40).expect("the recursion is stopped");
    let sp = signal
        .registers
        .get(cfg_select! { target_arch = "riscv64" => 2, target_arch = "x86_64" => 7, _ => 31 })
        .unwrap() as usize;
    assert!((0..2000).contains(&sp.wrapping_sub(LIMIT.load(SeqCst))), "stopped at {sp:#x}");
    assert_eq!(meaning(Some(signal)), Some((libc::SIGILL, TrapCode::STACK_OVERFLOW, None)));
    Ok(())
}

/// The frame spans one forbidden page. Without probes, the function steps right over it.
fn probes_touch_the_guard_page(mut options: Options) -> Result<()> {
    static GUARD: AtomicUsize = AtomicUsize::new(0);
    // SAFETY: it only reads a setting.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    let protect = move |access| {
        let guard = std::ptr::without_provenance_mut(GUARD.load(SeqCst));
        // SAFETY: the page is in this thread's stack, below every live frame.
        assert_eq!(unsafe { libc::mprotect(guard, page, access) }, 0);
    };
    for (frame, depth) in [(4 * page, 3 * page), (STACK_SIZE / 2, STACK_SIZE / 4)] {
        for interval in [Some(4096), None] {
            options.stack_probe_interval = interval;
            let text = format!(
                "function %large(i64) {{
                    ss0 = explicit_slot {frame}
                block0(v0: i64):
                    v1 = stack_addr.i64 ss0
                    store v0, v1
                    store v1, v0
                    return
                }}"
            );
            let jit = publish(options.clone(), &[], &text)?;
            let large = function!(jit, "large", fn(*mut usize));
            let signal = catch(move || {
                GUARD.store((stack_address() - depth).next_multiple_of(page), SeqCst);
                protect(libc::PROT_NONE);
                let mut slot = 0;
                large(&mut slot);
                protect(libc::PROT_READ | libc::PROT_WRITE);
                assert!(slot < GUARD.load(SeqCst));
            });
            let hit =
                signal.map(|s| (s.number, s.address / page * page, Jit::function_name_at(s.pc)));
            assert_eq!(
                hit,
                interval.map(|_| (libc::SIGSEGV, GUARD.load(SeqCst), Some("large".into())))
            );
        }
    }
    Ok(())
}
