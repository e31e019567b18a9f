//! Compiles the same LLVM IR with eyot and with llc, from text to object, and compares processor
//! time and peak memory. Each run is a whole process, on one thread, for the file's own triple.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: cargo bench --bench llc -- [--repetitions N] FILE.ll|FOLDER...";

/// Each compiler's title, program and flags. Both make position-independent code.
const COMPILERS: [(&str, &str, &str); 4] = [
    ("eyot -O2", env!("CARGO_BIN_EXE_eyot"), "compile -O2"),
    ("eyot -O0", env!("CARGO_BIN_EXE_eyot"), "compile -O0"),
    ("llc -O2", "llc-22", "-O2 -filetype=obj -relocation-model=pic"),
    ("llc -O0", "llc-22", "-O0 -filetype=obj -relocation-model=pic"),
];

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    mebibytes: f64,
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}\n{USAGE}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let (mut words, mut repetitions, mut files) = (env::args().skip(1), 3u32, Vec::new());
    while let Some(word) = words.next() {
        match word.as_str() {
            "--bench" => {}
            "--repetitions" => repetitions = words.next().unwrap_or_default().parse()?,
            _ => search(word.into(), &mut files)?,
        }
    }
    if files.is_empty() || repetitions == 0 {
        return Err("there is nothing to measure".into());
    }
    files.sort();
    let titles = COMPILERS.map(|row| row.0).join(" | ");
    println!("| File | {titles} | Of llc -O2's time | Of llc -O0's |\n|---|{}", "--:|".repeat(6));
    for file in files {
        let costs = compare(&file, repetitions)?;
        let cells = costs.map(|cost| format!("{:.2} s, {:.0} MiB", cost.seconds, cost.mebibytes));
        let [of_best, of_quickest] = [2, 3].map(|llc| costs[0].seconds / costs[llc].seconds);
        println!(
            "| {} | {} | {of_best:.3} | {of_quickest:.3} |",
            file.display(),
            cells.join(" | ")
        );
    }
    Ok(())
}

fn search(path: PathBuf, files: &mut Vec<PathBuf>) -> Result<()> {
    if !path.is_dir() {
        files.push(path);
        return Ok(());
    }
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() || entry.path().extension().is_some_and(|e| e == "ll") {
            search(entry.path(), files)?;
        }
    }
    Ok(())
}

/// Each compiler's least cost. They take turns, so that a slow spell of the machine meets them all.
fn compare(file: &Path, repetitions: u32) -> Result<[Cost; COMPILERS.len()]> {
    let scratch = tempfile::tempdir()?;
    let mut least = COMPILERS.map(|_| Cost { seconds: f64::MAX, mebibytes: f64::MAX });
    for _ in 0..repetitions {
        for ((_, program, flags), least) in COMPILERS.iter().zip(&mut least) {
            let mut command = Command::new(program);
            command.args(flags.split(' ')).arg(file).arg("-o").arg(scratch.path().join("out.o"));
            let cost = measure(&mut command).map_err(|error| format!("{command:?}: {error}"))?;
            least.seconds = least.seconds.min(cost.seconds);
            least.mebibytes = least.mebibytes.min(cost.mebibytes);
        }
    }
    Ok(least)
}

#[cfg(target_os = "linux")]
fn measure(command: &mut Command) -> Result<Cost> {
    let (child, mut status) = (command.spawn()?.id() as libc::pid_t, 0);
    // SAFETY: zeros are a valid `rusage`, and nothing else waits for the child.
    let (waited, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(child, &mut status, 0, &mut usage), usage)
    };
    if (waited, status) != (child, 0) {
        return Err("it failed".into());
    }
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let seconds = seconds(usage.ru_utime) + seconds(usage.ru_stime);
    Ok(Cost { seconds, mebibytes: usage.ru_maxrss as f64 / 1024.0 })
}

#[cfg(not(target_os = "linux"))]
fn measure(_: &mut Command) -> Result<Cost> {
    Err("only Linux's measures are understood".into())
}
