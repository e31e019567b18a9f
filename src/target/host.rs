//! The processor that this process runs on.

use super::Target;
use crate::Result;
use target_lexicon::HOST;

impl Target {
    /// The processor that this process runs on, with the features that it reports.
    pub fn host() -> Result<Self> {
        let baseline = Self::from_triple(&HOST, &HOST.to_string())?;
        let mut present = detect().into_iter().filter(|&(_, present)| present);
        present.try_fold(baseline, |target, (flag, _)| target.with_clif_flag(flag))
    }
}

#[cfg(target_arch = "aarch64")]
fn detect() -> [(&'static str, bool); 1] {
    [("has_lse", std::arch::is_aarch64_feature_detected!("lse"))]
}

/// Asks Linux's `riscv_hwprobe`. Kernels before 6.4 lack it, and get the baseline.
#[cfg(all(target_arch = "riscv64", target_os = "linux"))]
fn detect() -> [(&'static str, bool); 4] {
    const HWPROBE: libc::c_long = 258;
    const KEY_EXTENSIONS: u64 = 4;
    let mut pair = [KEY_EXTENSIONS, 0];
    // SAFETY: the call writes only to the one key and value that it is given. The zeros ask about
    // all processors, with no flags.
    let status =
        unsafe { libc::syscall(HWPROBE, pair.as_mut_ptr(), 1usize, 0usize, 0usize, 0usize) };
    [("has_zba", 3), ("has_zbb", 4), ("has_zbs", 5), ("has_zicond", 35)]
        .map(|(flag, bit)| (flag, status == 0 && pair[1] >> bit & 1 != 0))
}

#[cfg(not(any(target_arch = "aarch64", all(target_arch = "riscv64", target_os = "linux"))))]
fn detect() -> [(&'static str, bool); 0] {
    []
}
