//! Modules: data, linkage, thread-locals and constructors.

use super::harness::{function, jit, tests};
use super::linking::{permissions, refused};
use eyot::ErrorKind::{Limit, Symbol};
use eyot::ir::{Data, Linkage, Module};
use eyot::{Jit, Options, Result};
use std::ffi::{CStr, c_void};
use std::sync::Mutex;
use std::thread;

tests![
    data_is_linked_and_protected,
    local_names_are_private,
    the_stronger_definition_counts,
    each_thread_has_its_own_copy,
    hooks_run_in_order_when_asked,
    the_process_is_searched_only_if_asked,
    a_failed_module_leaves_nothing,
    data_may_be_out_of_reach,
    wide_floats_have_their_routines,
    unwinders_walk_through,
];

fn define(jit: &Jit, text: &str) -> Result<()> {
    jit.define_module(&eyot::clif::read_module(text)?)
}

fn load(options: Options, modules: &[&str]) -> Result<Jit> {
    let jit = jit(options)?;
    let mut batch = jit.batch();
    modules.iter().try_for_each(|text| batch.define_module(&eyot::clif::read_module(text)?))?;
    batch.publish()?;
    Ok(jit)
}

/// A function that gives the address of `symbol`.
fn getter(name: &str, symbol: &str) -> String {
    let op = if symbol.contains("tls") { "tls_value" } else { "symbol_value" };
    format!(
        "function %{name}() -> i64 {{\ngv0 = symbol {symbol}\nblock0:\nv0 = {op}.i64 gv0\nreturn v0\n}}\n"
    )
}

fn read<T: Copy>(address: *const u8) -> T {
    // SAFETY: each test reads only data that its text defines, while its `Jit` lives.
    unsafe { address.cast::<T>().read() }
}

fn data_is_linked_and_protected(options: Options) -> Result<()> {
    let text = r#"
        import %absent weak
        data %text local = size 3, align 1 { "hi" }
        data %table = size 32 {
            0: address %text+1
            8: address %get
            16: address %absent
            24: distance32 %count
        }
        data %count = writable size 16, align 0x20000 { "\07\00\00\00\08" }
        alias %second = %count+4"#;
    let jit = load(options, &[&(getter("get", "colocated %second") + text)])?;
    let [table, count] = [jit.address("table")?, jit.address("count")?];
    let [text, get, absent] = read::<[*const u8; 3]>(table);
    assert_eq!((read(text), get, absent.addr()), (*b"i\0", jit.address("get")?, 0));
    let field = table.wrapping_add(24);
    assert_eq!(field.wrapping_offset(read::<i32>(field) as isize), count);
    assert_eq!((count.addr() % 0x20000, read(count)), (0, [7u32, 8, 0, 0]));
    assert_eq!(function!(jit, "get", fn() -> *const u8)(), count.wrapping_add(4));
    let allowed = [get, table, count].map(|address| permissions(address).unwrap_or_default());
    assert_eq!(allowed, ["r-x", "r--", "rw-"]);
    refused(jit.function("count"), Symbol, "not a function");
    Ok(())
}

fn local_names_are_private(options: Options) -> Result<()> {
    let module = |n| format!("data %.str local = size 1 {{ \"{n}\" }}\n") + &getter(n, "%.str");
    let jit = load(options, &[&module("a"), &module("b")])?;
    define(&jit, &module("c"))?;
    for name in ["a", "b", "c"] {
        assert_eq!(read::<u8>(function!(jit, name, fn() -> *const u8)()), name.as_bytes()[0]);
    }
    refused(jit.address(".str"), Symbol, "not defined");
    refused(define(&jit, &getter("d", "%.str")), Symbol, "%.str is not defined");
    Ok(())
}

fn the_stronger_definition_counts(options: Options) -> Result<()> {
    let first = getter("get", "colocated %x")
        + r#"data %x weak = size 1 { "a" }
        data %y weak = size 1 { "b" }
        data %z common = writable size 1 {}"#;
    let second = r#"data %x = size 1 { "c" }
        data %y weak = size 1 { "d" }
        data %z common = writable size 0x20000, align 0x20000 {}"#;
    let jit = load(options, &[&first, second])?;
    assert_eq!(read::<u8>(function!(jit, "get", fn() -> *const u8)()), b'c');
    let common = jit.address("z")?;
    assert_eq!((common.addr() % 0x20000, read::<u8>(common.wrapping_add(0x1ffff))), (0, 0));
    define(&jit, r#"data %y weak = size 1 { "e" }"#)?;
    assert_eq!(read::<u8>(jit.address("y")?), b'b');
    refused(define(&jit, "data %y = size 1 {}"), Symbol, "already published");
    refused(define(&jit, "data %x = size 1 {}"), Symbol, "twice");
    Ok(())
}

fn each_thread_has_its_own_copy(options: Options) -> Result<()> {
    let text = r#"
        data %zero local = writable tls size 1 {}
        data %state = writable tls size 16, align 256 { "\05" 8: address %plain }
        data %plain = size 1 {}"#;
    let jit = load(options, &[&(getter("zero_address", "tls %zero") + text)])?;
    define(&jit, &getter("pointer_address", "tls %state+8"))?;
    let check = || -> Result<usize> {
        let state = jit.address("state")?;
        assert_eq!((state.addr() % 256, read::<u64>(state)), (0, 5));
        let pointer = function!(jit, "pointer_address", fn() -> *const u8)();
        assert_eq!((pointer, read(pointer)), (state.wrapping_add(8), jit.address("plain")?));
        assert_eq!(read::<u8>(function!(jit, "zero_address", fn() -> *const u8)()), 0);
        // SAFETY: this is the thread's own copy, of sixteen writable bytes.
        unsafe { state.cast_mut().write(6) };
        Ok(state.addr())
    };
    let ours = check()?;
    for _ in 0..3 {
        assert_ne!(thread::scope(|scope| scope.spawn(check).join().unwrap())?, ours);
    }
    assert_eq!(read::<u64>(jit.address("state")?), 6);
    for misuse in ["%state", "tls %plain"] {
        refused(define(&jit, &getter("misuse", misuse)), Symbol, "both as a thread-local");
    }
    Ok(())
}

fn hooks_run_in_order_when_asked(options: Options) -> Result<()> {
    static NOTES: Mutex<String> = Mutex::new(String::new());
    extern "C" fn note<const LETTER: char>() {
        NOTES.lock().unwrap().push(LETTER);
    }
    let jit = jit(options)?;
    for (name, hook) in ["a", "b", "c"].into_iter().zip([note::<'a'>, note::<'b'>, note::<'c'>]) {
        jit.define_symbol(name, hook as *const u8)?;
    }
    let hooks = "constructor %b\nconstructor %c\nconstructor %a, priority 101\n";
    define(&jit, &(hooks.replace("constructor", "destructor") + hooks))?;
    let notes = || std::mem::take(&mut *NOTES.lock().unwrap());
    assert_eq!(notes(), "");
    for expected in ["abccba", ""] {
        // SAFETY: the hooks are the functions above.
        unsafe {
            jit.run_constructors();
            jit.run_destructors();
        }
        assert_eq!(notes(), expected);
    }
    Ok(())
}

fn the_process_is_searched_only_if_asked(options: Options) -> Result<()> {
    let mut module = Module::new();
    module.add_data(Data::zeroed("slot", 8).with_address(0, "strlen", 0), Linkage::Export);
    let jit = jit(options)?;
    refused(jit.define_module(&module), Symbol, "%strlen is not defined");
    jit.use_process_symbols();
    jit.define_module(&module)?;
    let text: &CStr = c"four";
    assert_eq!(
        read::<extern "C" fn(*const u8) -> usize>(jit.address("slot")?)(text.as_ptr().cast()),
        4
    );
    Ok(())
}

fn a_failed_module_leaves_nothing(options: Options) -> Result<()> {
    let jit = load(options, &["data %taken = size 1 {}"])?;
    let good = getter("get", "%taken");
    refused(define(&jit, &(good.clone() + "data %taken = size 1 {}")), Symbol, "twice");
    refused(define(&jit, &(good.clone() + "alias %a = %b")), Symbol, "alias");
    define(&jit, &good)?;
    assert_eq!(function!(jit, "get", fn() -> *const u8)(), jit.address("taken")?);
    Ok(())
}

fn data_may_be_out_of_reach(options: Options) -> Result<()> {
    let text = "data %big = size 0x140000000 { \"n\" 0x13ffffff8: address %big }\nalias %far = %big+0x13ffffff8\n";
    let jit = load(
        options,
        &[&(getter("far_end", "colocated %far") + &getter("near_end", "colocated %big") + text)],
    )?;
    let near_end = function!(jit, "near_end", fn() -> *const u8)();
    let far_end = function!(jit, "far_end", fn() -> *const u8)();
    assert_eq!((read(near_end), read(far_end)), (b'n', near_end));
    refused(define(&jit, "data %d = size 4 { 0: distance32 %d+0x80000000 }"), Limit, "too far");
    Ok(())
}

/// The sum has low bits that an f64 would lose.
fn wide_floats_have_their_routines(options: Options) -> Result<()> {
    let text = "function %f(i64, f64) -> i64 {
        block0(v0: i64, v1: f64):
            v2 = fcvt_from_sint.f128 v0
            v3 = fpromote.f128 v1
            v4 = fmul v2, v3
            v5 = fadd v4, v2
            v6 = fcvt_to_sint_sat.i64 v5
            return v6
        }";
    let jit = load(options, &[text])?;
    assert_eq!(function!(jit, "f", fn(i64, f64) -> i64)((1 << 60) + 2, 0.5), (3 << 59) + 3);
    Ok(())
}

fn unwinders_walk_through(options: Options) -> Result<()> {
    unsafe extern "C" {
        fn _Unwind_Backtrace(step: *const (), state: *mut c_void) -> i32;
        fn _Unwind_GetIP(context: *mut c_void) -> usize;
    }
    extern "C" fn step(context: *mut c_void, trace: &mut Vec<usize>) -> i32 {
        // SAFETY: the unwinder passes its own context.
        trace.push(unsafe { _Unwind_GetIP(context) });
        0
    }
    extern "C" fn walk(trace: &mut Vec<usize>) {
        // SAFETY: `step` has the signature that the unwinder wants.
        unsafe { _Unwind_Backtrace(step as *const (), std::ptr::from_mut(trace).cast()) };
    }
    let caller = |name, callee| {
        format!(
            "function %{name}(i64) {{
                ss0 = explicit_slot 5000
                fn0 = %{callee}(i64, i64)
            block0(v0: i64):
                v1 = stack_addr.i64 ss0
                call fn0(v0, v1)
                return
            }}\n"
        )
    };
    let jit = jit(options)?;
    jit.define_symbol("walk", walk as *const u8)?;
    let inner = caller("inner", "walk").replace("inner(i64)", "inner(i64, i64)");
    define(&jit, &(inner.replace("(v0: i64)", "(v0: i64, v9: i64)") + &caller("outer", "inner")))?;
    let mut trace = Vec::new();
    function!(jit, "outer", fn(&mut Vec<usize>))(&mut trace);
    let names: Vec<_> = trace.iter().map(|&address| Jit::function_name_at(address)).collect();
    let ours = [Some("inner".into()), Some("outer".into()), None, None];
    assert!(names.windows(4).any(|frames| frames == ours), "{names:?}");
    Ok(())
}
