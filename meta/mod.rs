//! The build script's modules: tables that state each fact once, and their generators.

/// Appends a formatted line to a `String`.
macro_rules! line {
    ($out:expr, $($format:tt)*) => {{
        $out.push_str(&format!($($format)*));
        $out.push('\n');
    }};
}

mod aarch64;
mod gen_ir;
mod gen_machine;
mod intrinsics;
mod isle;
mod opcodes;
mod riscv64;
mod table;
mod vector_opcodes;

use std::fs;
use std::path::Path;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Writes every generated file into `out`.
pub fn generate(out: &Path) -> Result<()> {
    let opcodes = opcodes::table();
    fs::write(out.join("opcodes.rs"), gen_ir::opcodes(&opcodes))?;
    fs::write(out.join("builder.rs"), gen_ir::builder(&opcodes))?;

    let intrinsics = intrinsics::table();
    let intrinsics: Vec<_> = intrinsics.iter().collect();
    fs::write(out.join("intrinsics.rs"), intrinsics::rows(&intrinsics))?;

    let mut rules = isle::Compiler::new(out)?;
    fs::write(out.join("clif_opcodes.txt"), rules.clif_opcodes()?)?;
    rules.compile(
        "fold",
        &[gen_ir::terms(&opcodes, true)],
        &[
            "prelude.isle",
            "vectors.isle",
            "rewrite.isle",
            "folds/simplify",
            "folds/memory.isle",
            "folds/masked_memory.isle",
            "folds/masks.isle",
            "legalize",
            "legalize/vectors",
        ],
    )?;
    rules.compile("constants", &[], &["folds/constants.isle"])?;
    let shared = table::Table::new("", "");
    fs::write(out.join("shared_table.rs"), gen_machine::constructors(&shared, None))?;
    for table in [riscv64::table(), aarch64::table()] {
        let name = table.name;
        if std::env::var_os(format!("CARGO_FEATURE_{}", name.to_uppercase())).is_some() {
            let code =
                gen_machine::constructors(&table, Some(&shared)) + &gen_machine::rows(&table);
            fs::write(out.join(format!("{name}_table.rs")), code)?;
            rules.compile(
                name,
                &[
                    gen_ir::terms(&opcodes, false),
                    gen_machine::terms(&table),
                    intrinsics::terms(&intrinsics, intrinsics.iter().copied()),
                ],
                &["prelude.isle", "vectors.isle", "lower.isle", "folds/stack_map.isle", name],
            )?;
        }
    }
    Ok(fs::write(out.join("rules.rs"), rules.index())?)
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
