//! What a target gives the tests that hold its table against other tools.

/// One instruction, printed and encoded from the same row.
#[derive(Clone, Debug)]
pub struct Sample {
    /// The row's name.
    pub row: &'static str,
    /// Its assembly, with any label as a distance in bytes.
    pub text: String,
    /// Its encoding.
    pub bytes: Vec<u8>,
    /// The assembly that the table's decoder makes of `bytes`.
    pub decoded: Option<String>,
    /// For a short form: the assembly of the long instruction that it stands for.
    pub long_text: Option<String>,
}
