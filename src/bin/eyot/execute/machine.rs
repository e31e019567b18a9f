//! Chooses what runs a target's programs: this processor, or QEMU as one with its features.

use super::Toolchain;
use super::scratch::absolute;
use crate::setup::{LEAST_VECTOR, Setup};
use crate::{Result, tools};
use eyot::{Arch, Target};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::PoisonError;

/// The standard cipher for pointer authentication is very slow to emulate.
const ARM_MAX: &str = "max,pauth-impdef=on";

/// Something that runs programs.
pub enum Machine {
    Host,
    Qemu { path: PathBuf, cpu: String },
}

impl Machine {
    pub(super) fn command(&self, program: &Path) -> Command {
        let Self::Qemu { path, cpu } = self else { return Command::new(program) };
        let mut command = Command::new(path);
        command.args(["-cpu", cpu]).arg(program);
        command
    }
}

impl Toolchain {
    /// A machine for `setup`, or the tool that is missing. An emulated one has as few other
    /// features as can be, so that an instruction from outside the target is caught.
    pub fn machine(&self, setup @ &Setup { target, vector_bits, .. }: &Setup) -> Result<Machine> {
        tools::gcc(&self.arch().to_string())?;
        if let Some(streaming) = setup.streaming_length() {
            return sme_machine(streaming, vector_bits.unwrap_or(LEAST_VECTOR));
        }
        if host_runs(target) && vector_bits.is_none_or(|bits| bits == LEAST_VECTOR) {
            return Ok(Machine::Host);
        }
        let path = self.qemu()?;
        let cpu = match (self.arch(), vector_bits) {
            (Arch::Riscv64, _) => self.riscv_cpu(&path, &extensions(target), vector_bits)?,
            (Arch::X86_64, _) => "max".to_owned(),
            (_, Some(bits)) => format!("{ARM_MAX},sve-default-vector-length={}", bits / 8),
            _ if target.to_string() == "aarch64" => "cortex-a57".to_owned(),
            _ => ARM_MAX.to_owned(),
        };
        Ok(Machine::Qemu { path, cpu })
    }

    /// An emulated machine with all the features that can be had.
    pub fn ample_machine(&self) -> Result<Machine> {
        tools::gcc(&self.arch().to_string())?;
        let path = self.qemu()?;
        let cpu = match self.arch() {
            Arch::Riscv64 if self.knows(&path, "max") => "max",
            Arch::Riscv64 => "rv64,v=true,vext_spec=v1.0",
            Arch::X86_64 => "max",
            _ => ARM_MAX,
        };
        Ok(Machine::Qemu { path, cpu: cpu.to_owned() })
    }

    fn qemu(&self) -> Result<PathBuf> {
        absolute(&tools::qemu(&self.arch().to_string())?)
    }

    /// Compressed instructions stay on, because the C library has them.
    fn riscv_cpu(&self, qemu: &Path, wanted: &[String], bits: Option<u32>) -> Result<String> {
        const NEWER: [&str; 8] =
            ["zicond", "zcb", "zfa", "zfh", "zfhmin", "zvbb", "zvfh", "zvfhmin"];
        let has = |name: &str| wanted.contains(&format!("has_{name}"));
        let switches = ["zba", "zbb", "zbc", "zbs"].map(|name| format!(",{name}={}", has(name)));
        let mut cpu = "rv64".to_owned() + &switches.concat();
        if let Some(bits) = bits.or(has("v").then_some(LEAST_VECTOR)) {
            // Lanes that an instruction may spoil are spoilt, so that no code can rely on them.
            cpu += &format!(",v=true,vext_spec=v1.0,vlen={bits}");
            cpu += ",rvv_ta_all_1s=true,rvv_ma_all_1s=true";
        }
        for name in NEWER.into_iter().filter(|name| has(name)) {
            if !self.knows(qemu, &format!("rv64,{name}=true")) {
                return Err(format!("a QEMU with Z{} is not installed", &name[1..]));
            }
            cpu += &format!(",{name}=true");
        }
        Ok(cpu)
    }

    fn knows(&self, qemu: &Path, cpu: &str) -> bool {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry(cpu.to_owned()).or_insert_with(|| probe(qemu, cpu))
    }
}

/// With `sme_fa64`, Advanced SIMD in streaming mode would go unnoticed.
fn sme_machine(streaming_bits: u32, bits: u32) -> Result<Machine> {
    tools::sme_libgcc()?;
    let cpu = format!(
        "{ARM_MAX},sme_fa64=off,sme-default-vector-length={},sve-default-vector-length={}",
        streaming_bits / 8,
        bits / 8
    );
    Ok(Machine::Qemu { path: absolute(&tools::sme_qemu()?)?, cpu })
}

/// Whether QEMU knows `cpu`. It checks only once it has opened a program, so it is given itself:
/// it names a property that it lacks before it finds that it cannot run that.
fn probe(qemu: &Path, cpu: &str) -> bool {
    let output = Command::new(qemu).args(["-cpu", cpu]).arg(qemu).stdin(Stdio::null()).output();
    let refuses = |said: &str| said.contains("Property") || said.contains("CPU model");
    output.is_ok_and(|output| !refuses(&String::from_utf8_lossy(&output.stderr)))
}

/// The optional instructions that code for `target` may hold, by Cranelift's names.
fn extensions(target: Target) -> Vec<String> {
    let words = target.to_string();
    let added = |word: &&str| word.starts_with("has_") && !word.contains('=');
    words.split(' ').filter(added).map(str::to_owned).collect()
}

/// Whether this machine's own processor runs code for `target`.
pub fn host_runs(target: Target) -> bool {
    Target::host().is_ok_and(|host| {
        let present = extensions(host);
        host.arch() == target.arch() && extensions(target).iter().all(|e| present.contains(e))
    })
}
