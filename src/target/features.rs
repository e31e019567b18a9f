//! Turns the names of features and processors into the few facts that change the code.

use super::names::{self, Role, Row};
use super::{Arch, Target};
use crate::ir::Attributes;
use crate::options::parse_switch;
use crate::{Error, Result};
use std::fmt;

/// A feature that changes the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Feature {
    Compressed,
    Zba,
    Zbb,
    Zbs,
    Zicond,
    /// RISC-V's V.
    Vector,
    /// Its accesses need not be aligned to their elements.
    UnalignedVectors,
    Lse,
    /// Landing pads for indirect branches.
    Bti,
    /// Sign the return address of functions that save it.
    SignReturn,
    /// With `SignReturn`: of all functions.
    SignAll,
    /// With `SignReturn`: using key B.
    SignKeyB,
    /// A speculation barrier after `select_spectre_guard` and a jump table's bounds check.
    Csdb,
    /// The Scalable Vector Extension, and its second version.
    Sve,
    Sve2,
    /// The Scalable Matrix Extension, its second version, and the lanes that each may add.
    Sme,
    Sme2,
    SmeI16I64,
    SmeF64F64,
    SmeF16F16,
    SmeB16B16,
    /// Only for one function: its body may run in streaming mode, which has no Advanced SIMD.
    MayStream,
    /// With `MayStream`: `Sve` is on only because the body is sure to run in that mode.
    SveOnlyStreaming,
    /// No instruction, but Apple's conventions. Only a triple sets it.
    Apple,
    /// x86-64's bit manipulation, its VEX encodings, and its fused multiplication and addition.
    Bmi1,
    Bmi2,
    Lzcnt,
    Avx,
    Avx2,
    Fma,
}

/// Features that cannot be on without another.
const EXTENDS: &[(Feature, Feature)] = &[
    (Feature::Sve2, Feature::Sve),
    (Feature::Sme2, Feature::Sme),
    (Feature::SmeI16I64, Feature::Sme),
    (Feature::SmeF64F64, Feature::Sme),
    (Feature::SmeF16F16, Feature::Sme2),
    (Feature::SmeB16B16, Feature::Sme2),
    (Feature::Avx2, Feature::Avx),
    (Feature::Fma, Feature::Avx),
];

impl Target {
    pub(super) fn baseline(arch: Arch) -> Self {
        Self { arch, features: 0 }.with(names::of(arch).baseline, true)
    }

    #[inline]
    pub(crate) fn has(self, feature: Feature) -> bool {
        self.features & 1 << feature as u32 != 0
    }

    /// Whether it has the feature that LLVM calls `name`.
    pub(super) fn has_named(self, name: &str) -> bool {
        names::of(self.arch).features.iter().any(|row| {
            matches!(row.role, Role::Used(feature) if self.has(feature) && lists(row.llvm, name))
        })
    }

    /// Adds the features of a processor that has LLVM's name `name`, or of the host for `native`.
    pub fn with_cpu(self, name: &str) -> Result<Self> {
        let arch = self.arch;
        if name == "native" {
            let host = Self::host().ok().filter(|host| host.arch == arch);
            let host = host.ok_or_else(|| {
                Error::invalid(format!("there is no `native` processor: the host is not {arch}"))
            })?;
            return Ok(Self {
                arch,
                features: self.features | host.with(&[Feature::Apple], false).features,
            });
        }
        let cpus = names::of(arch).cpus;
        let Some((_, features)) = cpus.iter().find(|(names, _)| lists(names, name)) else {
            let known = cpus.iter().flat_map(|(names, _)| names.split_whitespace());
            let known = known.collect::<Vec<_>>().join(", ");
            return Err(Error::invalid(format!("unknown {arch} processor `{name}`"))
                .help(format!("name its features instead, or one of {known}")));
        };
        Ok(self.with(features, true))
    }

    /// Turns features on and off by LLVM's names, from left to right: `+zba,-c`.
    pub fn with_features(self, list: &str) -> Result<Self> {
        let mut items = list.split(',').map(str::trim).filter(|item| !item.is_empty());
        items.try_fold(self, |target, item| match item.split_at_checked(1) {
            Some((sign @ ("+" | "-"), name)) => target.switch(|row| row.llvm, name, sign == "+"),
            _ => Err(Error::invalid(format!("the feature `{item}` has no sign"))
                .help(format!("write `+{item}` or `-{item}`"))),
        })
    }

    /// Adds what a function asks for. Its list comes from another tool, so a name that is unknown
    /// here is passed over, and one that is off only says that the function does not ask for it.
    pub(crate) fn with_attributes(self, attributes: &Attributes) -> Result<Self> {
        let cpu = attributes.cpu.as_deref().filter(|&name| name != "native");
        let start = cpu.and_then(|name| self.with_cpu(name).ok()).unwrap_or(self);
        let rows = names::of(self.arch).features;
        let items = attributes.features.as_deref().unwrap_or_default().split(',');
        let own = items.filter_map(|item| item.trim().split_at_checked(1)).try_fold(
            start,
            |target, (sign, name)| {
                let columns: [fn(&Row) -> &'static str; 2] = [|row| row.llvm, |row| row.clif];
                match columns
                    .into_iter()
                    .find(|column| rows.iter().any(|row| lists(column(row), name)))
                {
                    Some(column) if sign == "+" => target.switch(column, name, true),
                    Some(column) => Ok(target.switch(column, name, false).unwrap_or(target)),
                    None => Ok(target),
                }
            },
        )?;
        Ok(Self { features: own.features | self.features, ..self })
    }

    /// Applies one word of a CLIF `target` line: `has_zba`, or `has_c=false`.
    pub fn with_clif_flag(self, flag: &str) -> Result<Self> {
        let (name, value) = flag.split_once('=').unwrap_or((flag, "true"));
        self.switch(|row| row.clif, name, parse_switch(name, value)?)
    }

    fn switch(self, column: fn(&Row) -> &'static str, name: &str, on: bool) -> Result<Self> {
        let (arch, rows) = (self.arch, names::of(self.arch).features);
        let Some(row) = rows.iter().find(|row| lists(column(row), name)) else {
            let used = rows.iter().filter(|row| matches!(row.role, Role::Used(_)));
            let used: Vec<_> = used.flat_map(|row| column(row).split_whitespace()).collect();
            return Err(Error::invalid(format!("unknown {arch} feature `{name}`"))
                .help(format!("the features that change the code are {}", used.join(", "))));
        };
        match (row.role, on) {
            (Role::Used(feature), _) | (Role::PartOf(feature), false) => {
                Ok(self.with(&[feature], on))
            }
            (Role::Implies(features), true) => Ok(self.with(features, true)),
            (Role::Required, false) => {
                Err(Error::unsupported(format!("eyot's {arch} code cannot do without `{name}`"))
                    .help("leave it on"))
            }
            (Role::Refused, true) => {
                Err(Error::unsupported(format!("eyot's {arch} code cannot honour `{name}`"))
                    .help("leave it off"))
            }
            _ => Ok(self),
        }
    }

    pub(super) fn with(self, features: &[Feature], on: bool) -> Self {
        let bits = features.iter().fold(0, |bits, &feature| bits | 1 << feature as u32);
        let target = Self {
            features: if on { self.features | bits } else { self.features & !bits },
            ..self
        };
        let broken = EXTENDS.iter().find(|(more, base)| target.has(*more) && !target.has(*base));
        broken.map_or(target, |&(more, base)| target.with(&[if on { base } else { more }], on))
    }
}

fn lists(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|listed| listed == name)
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.arch, if self.has(Feature::Apple) { "-apple-darwin" } else { "" })?;
        let baseline = Self::baseline(self.arch);
        for row in names::of(self.arch).features {
            if let Role::Used(feature) = row.role
                && self.has(feature) != baseline.has(feature)
            {
                write!(f, " {}{}", row.clif, if self.has(feature) { "" } else { "=false" })?;
            }
        }
        Ok(())
    }
}
