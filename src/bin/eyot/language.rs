//! Tells LLVM IR from CLIF, and reads it into the same shape.

use eyot::clif::{Directive, File};
use std::path::Path;

/// Goes by the extension, or else by how the text starts.
pub fn is_llvm(path: &Path, bytes: &[u8]) -> bool {
    const BITCODE: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];
    const STARTS: [&str; 11] = [
        "source_filename",
        "define",
        "declare",
        "attributes",
        "module",
        "uselistorder",
        "@",
        "%",
        "!",
        "$",
        "^",
    ];
    match path.extension().and_then(|extension| extension.to_str()) {
        _ if BITCODE.iter().any(|magic| bytes.starts_with(magic)) => return true,
        Some("ll") => return true,
        Some("clif") => return false,
        _ => {}
    }
    let lines = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).split(|b| b"\r\n".contains(b));
    let mut code = lines.map(<[u8]>::trim_ascii).filter(|line| !matches!(line, [] | [b';', ..]));
    let first = code.next().unwrap_or_default();
    match first.strip_prefix(b"target").map(<[u8]>::trim_ascii_start) {
        Some(rest) => rest.starts_with(b"triple") || rest.starts_with(b"datalayout"),
        None => STARTS.iter().any(|start| first.starts_with(start.as_bytes())),
    }
}

/// Reads LLVM IR, less the bodies of the `skipped` functions.
pub fn read_llvm(bytes: &[u8], skipped: &[String]) -> eyot::Result<File> {
    let reader =
        skipped.iter().fold(eyot::llvm::Reader::new(), |all, name| all.skip_function(name));
    reader.read_bytes(bytes).map(File::from)
}

/// The `test`, `set` and `target` lines of a filetest in LLVM IR, which stand in its first comments.
/// In a file that asks for no test, such comments are prose.
pub fn directives(text: &str) -> eyot::Result<Vec<Directive>> {
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let head = lines.take_while(|line| line.is_empty() || line.starts_with(';'));
    let head = head.map(|line| line.trim_start_matches(';').trim_start()).map(|line| {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["test", _] | ["set" | "target", _, ..] => line,
            _ => "",
        }
    });
    let head: Vec<_> = head.collect();
    let mut tests = head.iter().filter_map(|line| line.strip_prefix("test"));
    if !tests.any(|kind| crate::filetest::is_kind(kind.trim())) {
        return Ok(Vec::new());
    }
    Ok(File::read(&head.join("\n"))?.directives)
}
