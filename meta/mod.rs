//! The build script's modules: tables that state each fact once, and their generators.

/// Appends a formatted line to a `String`.
macro_rules! line {
    ($out:expr, $($format:tt)*) => {{
        $out.push_str(&format!($($format)*));
        $out.push('\n');
    }};
}

mod gen_ir;
mod isle;
mod opcodes;

use std::fs;
use std::path::Path;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Writes every generated file into `out`.
pub fn generate(out: &Path) -> Result<()> {
    let opcodes = opcodes::table();
    fs::write(out.join("opcodes.rs"), gen_ir::opcodes(&opcodes))?;
    fs::write(out.join("builder.rs"), gen_ir::builder(&opcodes))?;

    let rules = isle::Compiler::new(out)?;
    fs::write(out.join("clif_opcodes.txt"), rules.clif_opcodes()?)?;
    Ok(fs::write(out.join("rules.rs"), rules.index())?)
}

/// `br_table` as `BrTable`, `c.addi` as `CAddi`.
fn camel_case(name: &str) -> String {
    name.split(['_', '.'])
        .filter(|word| !word.is_empty())
        .map(|word| word[..1].to_uppercase() + &word[1..])
        .collect()
}
