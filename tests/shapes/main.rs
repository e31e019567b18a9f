//! Input of the sizes and shapes that break compilers, and input at each limit.
//!
//! Every test runs on a small stack, and holds the results of the code against a model in Rust.

mod calls;
mod crowds;
mod depth;
mod frames;
mod large;
mod limits;
mod reach;
mod setup;
#[path = "../support/mod.rs"]
mod support;

use libtest_mimic::{Arguments, Completion, Failed, Trial};

type Result<T = ()> = std::result::Result<T, Failed>;

const SMALL_STACK: usize = 256 << 10;

fn on_stack<T: Send>(bytes: usize, work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(bytes).spawn_scoped(scope, work);
        thread.expect("a thread starts").join().unwrap_or_else(|it| std::panic::resume_unwind(it))
    })
}

/// For LLVM IR that nests as deep as it may, which only an optimised build reads on the small stack.
fn deeply<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    on_stack(if env!("EYOT_OPT_LEVEL") == "0" { 4 * SMALL_STACK } else { SMALL_STACK }, work)
}

/// A test on the small stack. One that is not `usual` takes too long for every run.
fn trial(
    name: impl Into<String>,
    usual: bool,
    test: impl FnOnce() -> Result<Completion> + Send + 'static,
) -> Trial {
    Trial::ignorable_test(name, move || match std::env::var("EYOT_SHAPES").as_deref() {
        Ok("all") => on_stack(SMALL_STACK, test),
        Ok(other) => Err(format!("EYOT_SHAPES is `all` or unset, not `{other}`").into()),
        Err(_) if usual => on_stack(SMALL_STACK, test),
        Err(_) => Ok(Completion::ignored_with("it is slow; EYOT_SHAPES=all runs it")),
    })
}

/// As [`trial`], for a test that needs no tool.
fn plain(
    name: impl Into<String>,
    usual: bool,
    test: impl FnOnce() -> Result + Send + 'static,
) -> Trial {
    trial(name, usual, || test().map(|()| Completion::Completed))
}

/// Requires that `result` is a refusal by the limit of this name.
fn refused<T>(result: eyot::Result<T>, limit: &str) -> Result {
    match result {
        Err(error) if error.kind() == eyot::ErrorKind::Limit && error.message().contains(limit) => {
            Ok(())
        }
        Err(error) => Err(format!("expected the limit on {limit}, found {error:?}").into()),
        Ok(_) => Err(format!("the limit on {limit} let it through").into()),
    }
}

fn join(count: usize, between: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(between)
}

fn main() -> std::process::ExitCode {
    let groups = [
        large::trials,
        frames::trials,
        reach::trials,
        calls::trials,
        crowds::trials,
        depth::trials,
        limits::trials,
    ];
    let trials = groups.into_iter().flat_map(|trials| trials()).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
