//! Finds the outside programs that link and run code. The tests share this file.

use std::env;
use std::path::PathBuf;

/// A program's path, or why there is none.
pub type Found = Result<PathBuf, String>;

/// Whether a missing tool is a failure rather than a reason to skip.
pub fn are_required() -> bool {
    env::var_os("CI").is_some_and(|value| !["", "0", "false"].iter().any(|off| value == *off))
}

/// The first of `names` that is on `PATH`.
pub fn on_path(names: &[&str]) -> Found {
    let path = env::var_os("PATH").unwrap_or_default();
    let places = |name| env::split_paths(&path).map(move |folder| folder.join(name));
    let found = names.iter().flat_map(places).find(|file| file.is_file());
    found.ok_or_else(|| format!("{} is not installed", names[0]))
}

/// The C compiler for `arch`: `riscv64`, `aarch64` or `x86_64`.
pub fn gcc(arch: &str) -> Found {
    let cross = format!("{arch}-linux-gnu-gcc");
    if is_host(arch) { on_path(&[&cross, "gcc", "cc"]) } else { on_path(&[&cross]) }
}

/// QEMU for `arch`: the one that the environment names, else the one that `scripts/install-tools`
/// unpacked, else the system's. `scripts/find-qemu` gives other scripts the same one.
pub fn qemu(arch: &str) -> Found {
    let variable = format!("EYOT_QEMU_{}", arch.to_uppercase());
    if let Some(named) = env::var_os(&variable).filter(|named| !named.is_empty()) {
        let file = Some(PathBuf::from(&named)).filter(|file| file.is_file());
        let found = file.or_else(|| on_path(&[named.to_str()?]).ok());
        return found.ok_or_else(|| format!("{variable}'s {} is not installed", named.display()));
    }
    let name = format!("qemu-{arch}");
    let unpacked = cache().map(|cache| cache.join("qemu").join(&name));
    match unpacked.filter(|file| file.is_file()) {
        Some(file) => Ok(file),
        None => on_path(&[&name, &format!("{name}-static")]),
    }
}

/// Where `scripts/install-tools` puts what it fetches.
fn cache() -> Option<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME").filter(|cache| !cache.is_empty()).map(PathBuf::from);
    Some(cache.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("eyot"))
}

/// What `variable` names, or else `path` among the tools for SME.
fn for_sme(variable: &str, path: &str, what: &str) -> Found {
    let named = env::var_os(variable).filter(|named| !named.is_empty()).map(PathBuf::from);
    let found = named.or_else(|| Some(cache()?.join("sme").join(path)));
    found.filter(|found| found.exists()).ok_or_else(|| format!("{what} is not installed"))
}

/// A QEMU that has SME2.
pub fn sme_qemu() -> Found {
    for_sme("QEMU_SME", "bin/qemu-execve-aarch64", "a QEMU with SME2")
}

/// The folder of a libgcc that has the support routines of SME's calling convention.
pub fn sme_libgcc() -> Found {
    for_sme("SME_LIBGCC", "lib/gcc/aarch64-conda-linux-gnu/16.2.0", "a libgcc for SME")
}

/// The C compiler for programs that use SME.
pub fn sme_clang() -> Found {
    on_path(&["clang-22", "clang"])
}

/// Whether this machine runs Linux programs for `arch` itself.
pub fn is_host(arch: &str) -> bool {
    (env::consts::ARCH, env::consts::OS) == (arch, "linux")
}
