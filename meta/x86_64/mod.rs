//! The x86-64 instruction table. `notation.rs` says how to read it.

mod floats;
mod generate;
mod integers;
mod notation;
mod pseudo;
mod vectors;

use super::table::Table;

pub fn table() -> Table {
    let mut table = Table::new("x86_64", "x64");
    table.features = &["bmi1", "bmi2", "lzcnt", "avx", "avx2"];
    pseudo::add(&mut table);
    let mut families = notation::Families::default();
    integers::add(&mut families);
    floats::add(&mut families);
    vectors::add(&mut families);
    table.appended = generate::rows(&families.0, table.rows.len());
    table
}
