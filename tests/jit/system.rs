//! What involves the rest of the system: memory, `fork`, security policies, perf and gdb.

use super::harness::{jit, publish, read};
use super::lifetimes::call;
use super::linking::{adder, refused};
use eyot::ir::{Builder, Signature, Type};
use eyot::{ErrorKind, Jit, Options, Result};
use libtest_mimic::{Completion, Trial};
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::{env, fs, thread};

/// Set in the copy of this program that gdb runs.
const UNDER_GDB: &str = "EYOT_UNDER_GDB";

pub fn trials() -> Vec<Trial> {
    let anywhere = |name, test: fn() -> Result<()>| Trial::test(name, move || Ok(test()?));
    let natively = |name, test: fn() -> Result<()>| {
        Trial::ignorable_test(name, move || match is_emulated() {
            true => Ok(Completion::ignored_with("an emulator cannot show this")),
            false => Ok(test().map(|()| Completion::Completed)?),
        })
    };
    let gdb = match Command::new("gdb").arg("--version").output() {
        Err(_) if env::var_os("CI").is_none() => Trial::ignorable_test("gdb_names_frames", || {
            Ok(Completion::ignored_with("gdb is not installed"))
        }),
        _ => natively("gdb_names_frames", gdb_names_frames),
    };
    vec![
        natively("memory_stays_flat", memory_stays_flat),
        natively("no_executable_memory", no_executable_memory),
        natively("publishing_makes_no_mapping", publishing_makes_no_mapping),
        natively("more_data_than_there_are_addresses", more_data_than_there_are_addresses),
        anywhere("each_side_of_a_fork_has_its_own_code", each_side_of_a_fork_has_its_own_code),
        anywhere("a_handler_may_interrupt_publishing", a_handler_may_interrupt_publishing),
        anywhere("perf_gets_a_map", perf_gets_a_map),
        gdb,
    ]
}

/// A program that an emulated one starts runs on the real processor.
fn is_emulated() -> bool {
    let machine = Command::new("uname").arg("-m").output().unwrap().stdout;
    machine.trim_ascii() != env::consts::ARCH.as_bytes()
}

/// Defines, calls and frees a function for each number.
fn churn(jit: &Jit, numbers: std::ops::Range<usize>) -> Result<()> {
    for n in numbers {
        let mut b = Builder::new(&format!("f{n}"), Signature::new(&[Type::I64], &[Type::I64]));
        let sum = b.iadd(b.param(0), n as i64);
        b.ret(&[sum]);
        assert_eq!(call(&jit.define(&b.finish()?)?, 1), n + 1);
        jit.free(&format!("f{n}"))?;
    }
    Ok(())
}

/// `examples/churn.rs` does this a million times.
fn memory_stays_flat() -> Result<()> {
    // SAFETY: it only reads the allocator's counts.
    let allocated = || unsafe { libc::mallinfo2() }.uordblks;
    let shared = || {
        let status = fs::read_to_string("/proc/self/status").unwrap();
        status.lines().find(|line| line.starts_with("RssShmem")).unwrap().to_owned()
    };
    let jit = Jit::new()?;
    churn(&jit, 1000..1200)?;
    let before = (shared(), allocated());
    churn(&jit, 1200..2200)?;
    assert_eq!(shared(), before.0);
    assert!(allocated() < before.1 + 4000, "{} bytes became {}", before.1, allocated());
    Ok(())
}

/// Runs `work` on a thread whose calls of `mmap` and `mprotect` fail if they ask for `access`.
fn forbidding(access: i32, work: impl FnOnce() -> Result<()> + Send) -> Result<()> {
    use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET};
    let step = |code: u32, k, jt, jf| libc::sock_filter { code: code as u16, jt, jf, k };
    // The call's number is at offset 0, and its third argument at 32.
    let mut steps = [
        step(BPF_LD | BPF_ABS, 0, 0, 0),
        step(BPF_JMP | BPF_JEQ, libc::SYS_mmap as u32, 1, 0),
        step(BPF_JMP | BPF_JEQ, libc::SYS_mprotect as u32, 0, 3),
        step(BPF_LD | BPF_ABS, 32, 0, 0),
        step(BPF_JMP | BPF_JSET, access as u32, 0, 1),
        step(BPF_RET, libc::SECCOMP_RET_ERRNO | libc::EACCES as u32, 0, 0),
        step(BPF_RET, libc::SECCOMP_RET_ALLOW, 0, 0),
    ];
    let confined = move || {
        let filter = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
        // SAFETY: the calls only restrict this thread.
        unsafe {
            assert_eq!(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
            assert_eq!(libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &filter), 0);
        }
        work()
    };
    thread::scope(|scope| scope.spawn(confined).join().unwrap())
}

fn no_executable_memory() -> Result<()> {
    // So large a function needs new pages.
    let mut options = Options::default();
    options.apply_clif_setting("bb_padding_log2_minus_one=19")?;
    let (jit, f) = (jit(options)?, read(&adder("f", 1, None))?);
    forbidding(libc::PROT_EXEC, || {
        refused(
            jit.define(&f),
            ErrorKind::System,
            "cannot get executable memory: Permission denied",
        );
        Ok(())
    })?;
    assert_eq!(call(&jit.define(&f)?, 1), 2);
    Ok(())
}

fn publishing_makes_no_mapping() -> Result<()> {
    let jit = Jit::new()?;
    churn(&jit, 1000..1001)?;
    forbidding(libc::PROT_EXEC, || churn(&jit, 1001..1100))
}

fn more_data_than_there_are_addresses() -> Result<()> {
    let huge = (0..5).map(|n| format!("data %d{n} = size 0x400000000000 {{}}\n"));
    let module = eyot::clif::read_module(&(adder("f", 1, None) + &huge.collect::<String>()))?;
    let jit = Jit::new()?;
    refused(jit.define_module(&module), ErrorKind::System, "cannot map");
    assert_eq!(call(&jit.define(&read(&adder("f", 2, None))?)?, 0), 2);
    Ok(())
}

/// Each side redefines one function, and then sees that the other's is still as it was.
fn each_side_of_a_fork_has_its_own_code() -> Result<()> {
    use std::io::{Read, Write};
    let text = [adder("a", 1, None), adder("b", 2, Some("%a")), adder("top", 4, Some("%b"))];
    let jit = publish(Options::default(), &[], &text.concat())?;
    let top = jit.function("top")?;
    let (parent, child) = std::os::unix::net::UnixStream::pair().unwrap();
    let side = |mut other: &std::os::unix::net::UnixStream, text: String| -> Result<usize> {
        jit.redefine(&read(&text)?)?;
        other.write_all(&[0]).and_then(|()| other.read_exact(&mut [0])).unwrap();
        Ok(call(&top, 0))
    };
    // SAFETY: no other thread is running, and the child ends without returning.
    unsafe {
        let pid = libc::fork();
        if pid == 0 {
            libc::_exit(side(&child, adder("a", 16, None)).map_or(0, |sum| sum as i32));
        }
        drop(child);
        let (sum, mut status) = (side(&parent, adder("b", 32, Some("%a")))?, 0);
        assert_eq!(libc::waitpid(pid, &mut status, 0), pid);
        assert_eq!((sum, libc::WEXITSTATUS(status)), (37, 22));
    }
    Ok(())
}

/// As a profiler's does.
fn a_handler_may_interrupt_publishing() -> Result<()> {
    static ADDRESS: AtomicUsize = AtomicUsize::new(0);
    static FOUND: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];
    extern "C" fn sample(_: i32) {
        let found = Jit::function_name_at(ADDRESS.load(SeqCst)).as_deref() == Some("sampled");
        FOUND[usize::from(found)].fetch_add(1, SeqCst);
    }
    let (jit, done) = (Jit::new()?, AtomicBool::new(false));
    ADDRESS.store(jit.define(&read(&adder("sampled", 1, None))?)?.address().addr(), SeqCst);
    // SAFETY: the handler only looks up an address, and this thread outlives the other.
    unsafe {
        libc::signal(libc::SIGPROF, sample as *const () as usize);
        let target = libc::pthread_self();
        thread::scope(|scope| {
            scope.spawn(|| {
                while !done.load(SeqCst) {
                    libc::pthread_kill(target, libc::SIGPROF);
                    thread::sleep(std::time::Duration::from_micros(300));
                }
            });
            let mut rounds = (0..).take_while(|_| FOUND.iter().all(|n| n.load(SeqCst) < 300));
            let outcome = rounds.try_for_each(|_| churn(&jit, 0..10));
            done.store(true, SeqCst);
            outcome
        })?;
    }
    assert_eq!(FOUND[0].load(SeqCst), 0);
    Ok(())
}

fn perf_gets_a_map() -> Result<()> {
    let path = format!("/tmp/perf-{}.map", std::process::id());
    _ = fs::remove_file(&path);
    let jit = publish(Options::default(), &[], &adder("before", 1, None))?;
    assert!(!fs::exists(&path).unwrap());
    jit.enable_perf_map()?;
    let mut expected = String::new();
    let mut addresses = Vec::new();
    for (spelling, name) in [("hot", "hot"), ("\"två\\0arader\"", "två rader")] {
        let f = jit.compile(&read(&adder(spelling, 1, None))?)?;
        expected += &format!("{:x} {:x} {name}\n", f.address().addr(), f.code().bytes().len());
        addresses.push(f.address());
    }
    let map = fs::read_to_string(&path).unwrap();
    fs::remove_file(&path).unwrap();
    assert_eq!(map, expected);
    assert_ne!(addresses[0], addresses[1]);
    Ok(())
}

fn gdb_names_frames() -> Result<()> {
    if env::var_os(UNDER_GDB).is_some() {
        return stop_in_compiled_code();
    }
    let output = Command::new("gdb")
        .args(["-nx", "-batch", "-iex", "set debuginfod enabled off", "-iex", "set auto-load off"])
        .args(["-ex", "run", "-ex", "backtrace", "-ex", "info functions ^jit_", "--args"])
        .arg(env::current_exe().unwrap())
        .args(["--exact", "gdb_names_frames"])
        .env(UNDER_GDB, "1")
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    let frames: Vec<_> = text.lines().filter(|line| line.starts_with('#')).collect();
    let has = |frame: usize, name| frames.get(frame).is_some_and(|line| line.contains(name));
    assert!(has(0, "jit_inner ()") && has(1, "jit_outer ()"), "{text}");
    assert!((2..frames.len()).any(|frame| has(frame, "stop_in_compiled_code")), "{text}");
    assert!(text.contains("jit_kept") && !text.contains("jit_freed"), "{text}");
    Ok(())
}

#[inline(never)]
fn stop_in_compiled_code() -> Result<()> {
    let jit = Jit::new()?;
    jit.enable_gdb()?;
    let inner = "function %jit_inner(i64) -> i64 {\nblock0(v0: i64):\ntrap user1\n}".to_owned();
    for text in [adder("jit_kept", 0, None), adder("jit_freed", 0, None), inner] {
        jit.define(&read(&text)?)?;
    }
    jit.free("jit_freed")?;
    call(&jit.define(&read(&adder("jit_outer", 1, Some("%jit_inner")))?)?, 0);
    Ok(())
}
