//! The table of generators, and the targets and settings that each is tried with.

use crate::case::{Call, Case, Launch, ROW_WORDS};
use crate::kernels::{body, outline, types, writer};
use crate::{masked, scalar, sme, vectors};
use eyot::ir::{Linkage, Module};
use fastrand::Rng;

pub const GPU: &str = "amdgcn";
pub const ARCHITECTURES: [&str; 4] = ["x86_64", "aarch64", "riscv64", GPU];

pub struct Family {
    pub name: &'static str,
    /// Makes a program whose names all start with the one given.
    pub generate: fn(&str, Platform, &mut Rng) -> eyot::Result<Case>,
    /// What follows `target` in a filetest. A batch has one of them.
    pub targets: &'static [&'static str],
    /// How many functions make a batch in `cargo test`.
    pub in_test: usize,
    /// How many in a campaign: enough that linking takes little of the time.
    pub in_campaign: usize,
}

/// For scalars: each architecture's baseline, and its optional instructions.
const PROCESSORS: &[&str] = &[
    "x86_64",
    "x86_64 haswell",
    "x86_64 has_avx has_bmi1",
    "aarch64",
    "aarch64 has_lse",
    "aarch64 use_bti sign_return_address use_csdb",
    "riscv64",
    "riscv64 has_c=false",
    "riscv64 has_zba has_zbb has_zbs has_zicond",
];

pub const FAMILIES: &[Family] = &[
    Family {
        name: "scalar",
        generate: |name, platform, rng| scalar::program(name, scalar::ANY_SIZE, platform, rng),
        targets: PROCESSORS,
        in_test: 60,
        in_campaign: 400,
    },
    Family {
        name: "small",
        generate: |name, platform, rng| scalar::program(name, scalar::SMALL, platform, rng),
        targets: PROCESSORS,
        in_test: 60,
        in_campaign: 2000,
    },
    Family {
        name: "vectors",
        generate: |name, _, rng| vectors::function(name, false, rng),
        targets: &[
            "x86_64",
            "x86_64 has_avx",
            "x86_64 has_avx2",
            "x86_64 has_avx2 has_fma",
            "aarch64",
            "aarch64 has_sve",
            "riscv64",
            "riscv64 has_zbb",
            "riscv64 has_v",
            "riscv64 has_v vlen=256",
        ],
        in_test: 20,
        in_campaign: 80,
    },
    Family {
        name: "masked",
        generate: |name, _, rng| masked::sequences::case(name, false, rng),
        targets: &["x86_64", "x86_64 has_avx2", "aarch64", "aarch64 has_sve", "riscv64 has_v"],
        in_test: 24,
        in_campaign: 120,
    },
    Family {
        name: "scalable",
        generate: |name, _, rng| match rng.u8(..3) {
            0 => masked::sequences::case(name, true, rng),
            _ => vectors::function(name, true, rng),
        },
        targets: &["aarch64 has_sve vlen=256", "aarch64 has_sve2 vlen=256"],
        in_test: 30,
        in_campaign: 120,
    },
    Family {
        name: "sme_modes",
        generate: |name, platform, rng| sme::modes::program(name, platform.has_sve, rng),
        targets: &[
            "aarch64 has_sme2 vlen=256 svlen=512",
            "aarch64 has_sme2 has_sve vlen=256 svlen=512",
        ],
        in_test: 40,
        in_campaign: 200,
    },
    Family {
        name: "sme_tuples",
        generate: |name, _, rng| sme::tuples::function(name, rng),
        targets: &[
            "aarch64 has_sme2",
            "aarch64 has_sme2 svlen=128 vlen=512",
            "aarch64 has_sme2 svlen=1024",
        ],
        in_test: 24,
        in_campaign: 50,
    },
    Family {
        name: "scalar_kernels",
        generate: scalar::kernel,
        targets: &[GPU],
        in_test: 60,
        in_campaign: 400,
    },
    Family {
        name: "vector_kernels",
        generate: |name, _, rng| vectors::kernel(name, rng),
        targets: &[GPU],
        in_test: 10,
        in_campaign: 50,
    },
    Family {
        name: "wave_kernels",
        generate: wave_kernel,
        targets: &[GPU],
        in_test: 8,
        in_campaign: 50,
    },
];

/// What may follow `set`, besides `no_fold`, for a processor.
pub const SETTINGS: &[&str] = &[
    "preserve_frame_pointers",
    "enable_probestack=false",
    "enable_pinned_reg",
    "enable_nan_canonicalization",
    "bb_padding_log2_minus_one=8",
    "no_constant_pools",
    "inline",
];

/// What a generator may rely on.
#[derive(Clone, Copy)]
pub struct Platform {
    pub is_gpu: bool,
    pub has_sve: bool,
    pub has_wide_atomics: bool,
    pub has_pinned_register: bool,
    pub inlines: bool,
}

impl Platform {
    pub fn new(target: &str, settings: &[impl AsRef<str>]) -> Self {
        let is_set = |name| settings.iter().any(|setting| setting.as_ref() == name);
        Self {
            is_gpu: target == GPU,
            has_sve: target.contains("has_sve"),
            has_wide_atomics: ["x86_64", "aarch64"].contains(&architecture(target)),
            has_pinned_register: is_set("enable_pinned_reg"),
            inlines: is_set("inline"),
        }
    }
}

pub fn architecture(target: &str) -> &str {
    target.split(' ').next().unwrap_or_default()
}

impl Family {
    pub fn named(name: &str) -> Option<&'static Self> {
        FAMILIES.iter().find(|family| family.name == name)
    }

    pub fn targets_on(&self, arch: &str) -> Vec<&'static str> {
        self.targets.iter().copied().filter(|target| architecture(target) == arch).collect()
    }
}

/// A kernel of whole waves, with divergent flow, work across lanes, spills and packed constants.
fn wave_kernel(name: &str, _: Platform, rng: &mut Rng) -> eyot::Result<Case> {
    const DIFFERENT_ROWS: usize = 32;
    let program = outline::Program::new(rng.u64(..));
    let mut module = Module::new();
    for kernel in eyot::llvm::read(&writer::write(name, &program))?.functions() {
        module.add_function(kernel.clone(), Linkage::Export);
    }
    let inputs = types::inputs(DIFFERENT_ROWS, rng);
    let launch = Launch {
        kernel: name.to_owned(),
        groups: program.groups,
        size: program.size,
        output_words: 2 * program.output_slots(),
        input_words: body::ROWS * ROW_WORDS,
        inputs: inputs.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect(),
        values: Vec::new(),
    };
    Ok(Case { module, calls: vec![Call::Launch(launch)] })
}
