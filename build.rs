//! Turns the tables in `meta/` and the rules in `isle/` into Rust.

mod meta;

use std::path::PathBuf;
use std::process::ExitCode;

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=isle");
    // tests/shapes/ asks, since frames are several times as large without optimisation.
    println!("cargo::rustc-env=EYOT_OPT_LEVEL={}", std::env::var("OPT_LEVEL").unwrap_or_default());
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    match meta::generate(&out) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
