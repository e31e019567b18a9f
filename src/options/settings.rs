//! Cranelift's shared settings, as CLIF's `set` lines give them.

use crate::{Error, OptLevel, Options, Result};
use std::ops::RangeInclusive;

/// The values that a setting takes, and what each does.
enum Setting {
    Switch(fn(&mut Options, bool)),
    Number(RangeInclusive<u32>, fn(&mut Options, u32)),
    Choice(&'static [&'static str], fn(&mut Options, &str)),
}

use Setting::{Choice, Number, Switch};

/// A switch that permits something, or steers a part of Cranelift that eyot does not have.
const UNUSED: Setting = Switch(|_, _| {});

const fn unused(choices: &'static [&'static str]) -> Setting {
    Choice(choices, |_, _| {})
}

const SETTINGS: &[(&str, Setting)] = &[
    ("opt_level", Choice(&["none", "speed", "speed_and_size"], set_level)),
    ("preserve_frame_pointers", Switch(|o, on| o.frame_pointers = on)),
    ("enable_pinned_reg", Switch(|o, on| o.pinned_register = on)),
    ("enable_probestack", Switch(set_probes)),
    ("probestack_size_log2", Number(4..=30, set_probe_interval)),
    ("enable_nan_canonicalization", Switch(|o, on| o.canonical_nans = on)),
    ("bb_padding_log2_minus_one", Number(0..=25, |o, n| o.block_padding = 1 << n >> 1)),
    ("log2_min_function_alignment", Number(0..=12, |o, n| o.function_alignment = 1 << n)),
    ("regalloc_checker", Switch(|o, on| o.check_allocation = on)),
    ("enable_alias_analysis", UNUSED),
    ("enable_compact_unwind_abi", UNUSED),
    ("enable_heap_access_spectre_mitigation", UNUSED),
    ("enable_incremental_compilation_cache_checks", UNUSED),
    ("enable_licm", UNUSED),
    ("enable_llvm_abi_extensions", UNUSED),
    ("enable_multi_ret_implicit_sret", UNUSED),
    ("enable_table_access_spectre_mitigation", UNUSED),
    ("enable_verifier", UNUSED),
    ("is_pic", UNUSED),
    ("libcall_call_conv", unused(LIBCALL_CONVENTIONS)),
    ("machine_code_cfg_info", UNUSED),
    ("probestack_strategy", unused(&["outline", "inline"])),
    ("regalloc_algorithm", unused(&["backtracking", "single_pass"])),
    ("regalloc_verbose_logs", UNUSED),
    ("stack_switch_model", unused(&["none", "basic", "update_windows_tib"])),
    ("tls_model", unused(&["none", "elf_gd", "macho", "coff"])),
    ("unwind_info", UNUSED),
    ("use_colocated_libcalls", UNUSED),
];

const LIBCALL_CONVENTIONS: &[&str] = &[
    "isa_default",
    "fast",
    "system_v",
    "windows_fastcall",
    "apple_aarch64",
    "probestack",
    "preserve_all",
];

/// Values that demand something that eyot cannot give.
const REFUSED: &[(&str, &[&str], &str)] = &[
    ("tls_model", &["macho", "coff"], "eyot has only ELF's thread-local storage"),
    ("libcall_call_conv", LIBCALL_CONVENTIONS.split_at(3).1, "eyot calls libraries as C does"),
];

const ON: &[&str] = &["true", "on", "yes", "1"];
const OFF: &[&str] = &["false", "off", "no", "0"];

fn set_level(options: &mut Options, level: &str) {
    options.opt_level = if level == "none" { OptLevel::Quick } else { OptLevel::Speed };
}

fn set_probes(options: &mut Options, on: bool) {
    let interval = options.stack_probe_interval.or(Options::default().stack_probe_interval);
    options.stack_probe_interval = interval.filter(|_| on);
}

fn set_probe_interval(options: &mut Options, log2: u32) {
    options.stack_probe_interval = options.stack_probe_interval.and(Some(1 << log2));
}

fn bad_value(name: &str, value: &str, wanted: &str) -> Error {
    Error::invalid(format!("`{name}` cannot be `{value}`")).help(format!("it takes {wanted}"))
}

pub(crate) fn parse_switch(name: &str, value: &str) -> Result<bool> {
    match (ON.contains(&value), OFF.contains(&value)) {
        (false, false) => Err(bad_value(name, value, "true or false")),
        (on, _) => Ok(on),
    }
}

impl Options {
    /// Applies one word of a CLIF `set` line: `opt_level=speed`, or `preserve_frame_pointers`.
    ///
    /// A setting that only permits something is accepted and unused. One that demands what eyot
    /// cannot give is [`Unsupported`](crate::ErrorKind::Unsupported).
    pub fn apply_clif_setting(&mut self, setting: &str) -> Result<()> {
        let (name, value) = setting.split_once('=').unwrap_or((setting, "true"));
        if let Some((.., why)) = REFUSED.iter().find(|r| r.0 == name && r.1.contains(&value)) {
            return Err(Error::unsupported(format!("cannot honour `{setting}`: {why}")));
        }
        match SETTINGS.iter().find(|row| row.0 == name).map(|row| &row.1) {
            Some(Switch(apply)) => apply(self, parse_switch(name, value)?),
            Some(Number(range, apply)) => match value.parse() {
                Ok(number) if range.contains(&number) => apply(self, number),
                _ => {
                    let wanted = format!("a number from {} to {}", range.start(), range.end());
                    return Err(bad_value(name, value, &wanted));
                }
            },
            Some(Choice(choices, apply)) if choices.contains(&value) => apply(self, value),
            Some(Choice(choices, _)) => return Err(bad_value(name, value, &choices.join(", "))),
            None => {
                return Err(Error::invalid(format!("unknown setting `{name}`"))
                    .help("docs/targets.md lists the settings; features go on the `target` line"));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    fn applied(settings: &str) -> Result<Options> {
        let mut options = Options::default();
        settings.split(' ').try_for_each(|setting| options.apply_clif_setting(setting))?;
        Ok(options)
    }

    #[test]
    fn demands_are_honoured() -> Result<()> {
        assert_eq!(applied("opt_level=none")?.opt_level, OptLevel::Quick);
        assert!(applied("preserve_frame_pointers")?.frame_pointers);
        assert!(applied("enable_nan_canonicalization=true")?.canonical_nans);
        assert!(applied("enable_pinned_reg")?.pinned_register);
        assert!(applied("regalloc_checker=on")?.check_allocation);
        assert_eq!(applied("bb_padding_log2_minus_one=12")?.block_padding, 2048);
        assert_eq!(applied("bb_padding_log2_minus_one=0")?.block_padding, 0);
        assert_eq!(applied("log2_min_function_alignment=6")?.function_alignment, 64);
        let interval = |settings| applied(settings).map(|options| options.stack_probe_interval);
        assert_eq!(interval("probestack_size_log2=16 enable_probestack")?, Some(1 << 16));
        assert_eq!(interval("enable_probestack=false probestack_size_log2=16")?, None);
        Ok(())
    }

    #[test]
    fn permissions_change_nothing() {
        let options = applied("is_pic enable_pinned_reg=false tls_model=elf_gd");
        assert_eq!(options, Ok(Options::default()));
    }

    #[test]
    fn the_rest_is_refused() {
        let kind = |setting| applied(setting).unwrap_err().kind();
        for setting in ["tls_model=macho", "libcall_call_conv=preserve_all"] {
            assert_eq!(kind(setting), ErrorKind::Unsupported, "{setting}");
        }
        for setting in ["fast", "opt_level", "is_pic=2", "bb_padding_log2_minus_one=40", ""] {
            assert_eq!(kind(setting), ErrorKind::Invalid, "{setting}");
        }
    }
}
