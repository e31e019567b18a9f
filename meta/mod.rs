//! The build script's modules: tables that state each fact once, and their generators.

/// Appends a formatted line to a `String`.
macro_rules! line {
    ($out:expr, $($format:tt)*) => {{
        $out.push_str(&format!($($format)*));
        $out.push('\n');
    }};
}

mod aarch64;
mod amdgpu;
mod gen_ir;
mod gen_machine;
mod gen_recipes;
mod gpu_opcodes;
mod intrinsics;
mod isle;
mod opcodes;
mod riscv64;
mod sme_opcodes;
mod table;
mod vector_opcodes;
mod x86_64;

use intrinsics::Intrinsic;
use std::fs;
use std::path::Path;
use table::Table;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The rules of the pass that folds and legalises, which is the same for every target.
const FOLDS: &[&str] = &[
    "prelude.isle",
    "vectors.isle",
    "rewrite.isle",
    "folds/simplify",
    "folds/memory.isle",
    "folds/masked_memory.isle",
    "folds/masks.isle",
    "legalize",
    "legalize/vectors",
    "legalize/gpu",
];

/// Writes every generated file into `out`.
pub fn generate(out: &Path) -> Result<()> {
    let opcodes = opcodes::table();
    fs::write(out.join("opcodes.rs"), gen_ir::opcodes(&opcodes))?;
    fs::write(out.join("builder.rs"), gen_ir::builder(&opcodes))?;

    // The IR has every target's intrinsics, in order of name, whichever targets are built.
    let mut cpus = [x86_64::table(), riscv64::table(), aarch64::table()];
    cpus.iter_mut().for_each(|table| table.intrinsics.sort_by(|a, b| a.name.cmp(&b.name)));
    let of_gpu = amdgpu::intrinsics::table();
    let mut intrinsics: Vec<_> = cpus.iter().flat_map(|it| &it.intrinsics).chain(&of_gpu).collect();
    intrinsics.sort_by_key(|row| &row.name);
    fs::write(out.join("intrinsics.rs"), intrinsics::rows(&intrinsics))?;

    let mut rules = isle::Compiler::new(out)?;
    fs::write(out.join("clif_opcodes.txt"), rules.clif_opcodes()?)?;
    rules.compile("fold", &[gen_ir::terms(&opcodes, true)], FOLDS)?;
    rules.compile("constants", &[], &["folds/constants.isle"])?;

    fs::write(out.join("shared_table.rs"), gen_machine::constructors(&Table::shared(), None))?;
    let mut targets = Targets { out, rules: &mut rules, opcodes: &opcodes, intrinsics };
    cpus.iter().filter(|table| is_built(table.name)).try_for_each(|table| targets.cpu(table))?;
    if is_built("amdgpu") {
        targets.gpu(&of_gpu)?;
    }
    Ok(fs::write(out.join("rules.rs"), rules.index())?)
}

fn is_built(target: &str) -> bool {
    std::env::var_os(format!("CARGO_FEATURE_{}", target.to_uppercase())).is_some()
}

/// Generates each target's table and rules.
struct Targets<'a> {
    out: &'a Path,
    rules: &'a mut isle::Compiler,
    opcodes: &'a [opcodes::Opcode],
    intrinsics: Vec<&'a Intrinsic>,
}

impl Targets<'_> {
    fn cpu(&mut self, table: &Table) -> Result<()> {
        let name = table.name;
        let first = self.intrinsics.partition_point(|intrinsic| *intrinsic.name < *name);
        let code = gen_machine::constructors(table, Some(&Table::shared()))
            + &gen_machine::rows(table)
            + &gen_recipes::recipes(table, first);
        fs::write(self.out.join(format!("{name}_table.rs")), code)?;
        let by_rules = table.intrinsics.iter().filter(|row| row.selection.is_none());
        let terms = [
            gen_ir::terms(self.opcodes, false),
            gen_machine::terms(table),
            intrinsics::terms(&self.intrinsics, by_rules),
        ];
        let inputs = ["prelude.isle", "vectors.isle", "lower.isle", "folds/stack_map.isle", name];
        self.rules.compile(name, &terms, &inputs)
    }

    fn gpu(&mut self, own: &[Intrinsic]) -> Result<()> {
        let table = amdgpu::table();
        fs::write(self.out.join("amdgpu_table.rs"), table.rust())?;
        let intrinsics = intrinsics::terms(&self.intrinsics, own.iter());
        let terms = [gen_ir::terms(self.opcodes, false), table.terms(), intrinsics];
        self.rules.compile("amdgpu", &terms, &["prelude.isle", "vectors.isle", "amdgpu/lower"])?;
        let inputs = ["amdgpu/subreg_immediates.isle"];
        self.rules.compile("subreg_immediates", &[table.terms()], &inputs)
    }
}

/// `br_table` as `BrTable`, `c.addi` as `CAddi`.
fn camel_case(name: &str) -> String {
    name.split(['_', '.'])
        .filter(|word| !word.is_empty())
        .map(|word| word[..1].to_uppercase() + &word[1..])
        .collect()
}

fn join<T>(items: impl IntoIterator<Item = T>, between: &str, f: impl Fn(T) -> String) -> String {
    items.into_iter().map(f).collect::<Vec<_>>().join(between)
}
