//! Readers, which turn text into functions.

pub mod clif;
pub mod llvm;

/// The column, in characters from 1, of the byte at `offset` in `text`.
fn column(text: &str, offset: usize) -> u32 {
    text[..offset].chars().rev().take_while(|&c| c != '\n').count() as u32 + 1
}
