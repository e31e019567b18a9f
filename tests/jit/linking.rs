//! Symbols, batches and memory.

use super::harness::{define, function, jit, join, publish, read, start, tests};
use eyot::{Context, ErrorKind, Jit, Options, Result, Target};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::{fs, ptr, thread};

tests![
    host_symbols_may_be_far,
    functions_call_earlier_ones,
    a_batch_may_outgrow_a_branch,
    functions_share_pages,
    memory_is_never_writable_and_executable,
    dropping_frees_the_code,
    a_jit_moves_between_threads,
];

/// A function that adds `step` to what `callee` gives, or else to its argument.
pub fn adder(name: &str, step: usize, callee: Option<&str>) -> String {
    let (declaration, start) = match callee {
        Some(callee) => (format!("fn0 = {callee}(i64) -> i64"), "v1 = call fn0(v0)"),
        None => (String::new(), "v1 -> v0"),
    };
    format!(
        "function %{name}(i64) -> i64 {{
            {declaration}
        block0(v0: i64):
            {start}
            v2 = iconst.i64 {step}
            v3 = iadd v1, v2
            return v3
        }}\n"
    )
}

/// A page of `contents`, tens of gigabytes from where the kernel would put one. It is never freed.
fn far_page(contents: &[u8]) -> *const u8 {
    static NEXT: AtomicUsize = AtomicUsize::new(0x12_0000_0000);
    let hint = ptr::without_provenance_mut(NEXT.fetch_add(1 << 20, SeqCst));
    let (access, flags) =
        (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: without `MAP_FIXED` the mapping replaces nothing, and the copy fits in it.
    unsafe {
        let page = libc::mmap(hint, contents.len(), access, flags, -1, 0);
        assert_eq!(page, hint);
        page.copy_from(contents.as_ptr().cast(), contents.len());
        assert_eq!(libc::mprotect(page, contents.len(), libc::PROT_READ | libc::PROT_EXEC), 0);
        page.cast()
    }
}

fn host_symbols_may_be_far(options: Options) -> Result<()> {
    let mut context = Context::new(Target::host()?, options.clone());
    let mut far_code =
        |text: &str| Ok(far_page(context.compile(&eyot::clif::read(text)?[0])?.bytes()));
    let add = far_code(&adder("add", 5, None))?;
    let tail = far_code(&adder("tail", 7, None).replace("i64 {", "i64 tail {"))?;
    let data = far_page(&[10u64, 20].map(u64::to_le_bytes).concat());
    let jit = publish(options, &[("add", add), ("tail", tail), ("data", data)], "")?;
    for (n, near) in ["", "colocated"].into_iter().enumerate() {
        let text = format!(
            "function %use{n}(i64) -> i64 {{
                gv0 = symbol {near} %data
                gv1 = symbol {near} %data+8
                fn0 = {near} %add(i64) -> i64
                fn1 = %leave{n}(i64) -> i64 tail
            block0(v0: i64):
                v1 = symbol_value.i64 gv0
                v2 = symbol_value.i64 gv1
                v3 = load.i64 v1
                v4 = load.i64 v2
                v5 = func_addr.i64 fn0
                store v5, v0
                v6 = imul v3, v4
                v7 = call fn0(v6)
                v8 = call fn1(v7)
                return v8
            }}
            function %leave{n}(i64) -> i64 tail {{
                fn0 = {near} %tail(i64) -> i64 tail
            block0(v0: i64):
                return_call fn0(v0)
            }}"
        );
        define(&jit, &text)?;
        let (name, mut taken) = (format!("use{n}"), ptr::null());
        assert!(jit.address(&name)?.addr().abs_diff(add.addr()) > 1 << 32);
        assert_eq!(function!(jit, &name, fn(*mut *const u8) -> u64)(&mut taken), 212);
        assert_eq!(taken, add, "a function's address is its own, not a veneer's");
    }
    Ok(())
}

fn functions_call_earlier_ones(options: Options) -> Result<()> {
    let jit = publish(options, &[], &adder("f0", 0, None))?;
    for n in 1..=20 {
        define(&jit, &adder(&format!("f{n}"), n, Some(&format!("colocated %f{}", n - 1))))?;
        assert_eq!(function!(jit, &format!("f{n}"), fn(usize) -> usize)(0), n * (n + 1) / 2);
    }
    Ok(())
}

/// Data that is never touched takes up the addresses between two functions, beyond any call's reach.
fn a_batch_may_outgrow_a_branch(mut options: Options) -> Result<()> {
    let gap = join(0..80, "", |n| format!("data %gap{n} = size 0x4000000 {{}}\n"));
    // Each is large, and so has new pages.
    options.apply_clif_setting("bb_padding_log2_minus_one=18")?;
    let jit = jit(options)?;
    let mut batch = jit.batch();
    let first =
        adder("first", 1, Some("%last")) + "bind %second hidden\n" + &adder("second", 4, None);
    batch.define_module(&eyot::clif::read_module(&(first + &gap))?)?;
    batch.define(&read(&adder("last", 2, Some("colocated %second")))?)?;
    batch.publish()?;
    let [first, second, last] = ["first", "second", "last"].map(|name| start(&jit, name).unwrap());
    assert!(last.abs_diff(first).max(last.abs_diff(second)) > 1 << 31);
    assert_eq!(function!(jit, "first", fn(u64) -> u64)(0), 7);
    Ok(())
}

#[track_caller]
pub fn refused<T>(result: Result<T>, kind: ErrorKind, words: &str) {
    let Err(error) = result else { panic!("expected an error about {words}") };
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

/// Even when they are published one at a time.
fn functions_share_pages(options: Options) -> Result<()> {
    let jit = jit(options)?;
    let mut pages = std::collections::BTreeSet::new();
    for n in 0..200 {
        let f = jit.define(&read(&adder(&format!("f{n}"), n, None))?)?;
        let (first, len) = (f.address().addr(), f.code().bytes().len());
        for address in [first, first + len - 1] {
            assert_eq!(Jit::function_name_at(address), Some(format!("f{n}").into()));
        }
        assert_eq!(
            Jit::function_name_at(first + len).filter(|name| **name == *f.code().name()),
            None
        );
        pages.insert(first / 4096);
    }
    assert!(pages.len() <= 8, "{pages:x?}");
    assert_eq!(function!(jit, "f57", fn(u64) -> u64)(1), 58);
    Ok(())
}

/// The address range and the permissions of every mapping.
fn mappings() -> Vec<(std::ops::Range<usize>, String)> {
    let parse = |line: &str| {
        let mut fields = line.split([' ', '-']).map(|field| usize::from_str_radix(field, 16).ok());
        Some((fields.next()??..fields.next()??, line.split(' ').nth(1)?[..3].to_owned()))
    };
    fs::read_to_string("/proc/self/maps").unwrap().lines().map(|l| parse(l).unwrap()).collect()
}

pub fn permissions(address: *const u8) -> Option<String> {
    mappings().into_iter().find(|(range, _)| range.contains(&address.addr())).map(|found| found.1)
}

/// Another thread watches, and runs the first batch, while large batches are published.
fn memory_is_never_writable_and_executable(mut options: Options) -> Result<()> {
    options.apply_clif_setting("bb_padding_log2_minus_one=23")?;
    let jit = publish(options, &[], &adder("first", 1, None))?;
    let first = function!(jit, "first", fn(u64) -> u64);
    let done = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(SeqCst) {
                assert_eq!(mappings().iter().find(|(_, allowed)| allowed.contains("wx")), None);
                assert_eq!(first(1), 2);
                // Reading the list holds a lock that mapping needs.
                thread::sleep(std::time::Duration::from_micros(200));
            }
        });
        let published =
            (0..10).try_for_each(|n| define(&jit, &adder(&format!("f{n}"), n, Some("%first"))));
        done.store(true, SeqCst);
        published
    })?;
    assert_eq!(permissions(jit.address("f9")?).as_deref(), Some("r-x"));
    Ok(())
}

/// A large function has pages of its own.
fn dropping_frees_the_code(mut options: Options) -> Result<()> {
    options.apply_clif_setting("bb_padding_log2_minus_one=20")?;
    let jit = publish(options, &[], &adder("f", 1, None))?;
    let address = jit.function("f")?.address();
    assert_eq!(permissions(address).as_deref(), Some("r-x"));
    drop(jit);
    assert_eq!(permissions(address).as_deref(), Some("---"));
    Ok(())
}

/// Each round is likely to reuse the pages of the one before, with other code.
fn a_jit_moves_between_threads(options: Options) -> Result<()> {
    for n in 0..10 {
        let jit = jit(options.clone())?;
        let compile = move || -> Result<Jit> { define(&jit, &adder("f", n, None)).map(|()| jit) };
        let jit = thread::spawn(compile).join().unwrap()?;
        assert_eq!(function!(jit, "f", fn(usize) -> usize)(100), 100 + n);
    }
    Ok(())
}
