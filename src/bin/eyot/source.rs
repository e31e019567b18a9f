//! An input file, and errors that point into it.

use crate::Result;
use eyot::clif::{self, Definition};
use eyot::ir::Function;
use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::io::Read;
use std::path::Path;

pub struct Source {
    pub name: String,
    text: String,
    pub file: clif::File,
    /// Each name's first definition.
    index: HashMap<String, usize>,
}

impl Source {
    /// Reads a file, or standard input for `-`.
    pub fn read(path: &Path) -> Result<Self> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "<stdin>".to_owned() } else { path.display().to_string() };
        let mut piped = Vec::new();
        let bytes = match is_stdin {
            true => std::io::stdin().read_to_end(&mut piped).map(|_| piped),
            false => std::fs::read(path),
        };
        let bytes = bytes.map_err(|error| format!("cannot read {name}: {error}"))?;
        if path.extension().is_some_and(|extension| extension == "ll") {
            return Err(format!("cannot read {name}: eyot reads CLIF, and not yet LLVM IR"));
        }
        let text = String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = valid.split(|&byte| byte == b'\n').count();
            format!("the text is not UTF-8\n --> {name}:{line}\n = help: save the file as UTF-8")
        })?;
        // With only carriage returns between its lines, a file could read as one long comment.
        let text = if text.contains('\n') { text } else { text.replace('\r', "\n") };
        let file = clif::File::read(&text).map_err(|e| e.with_source(&name, &text).to_string())?;
        let names = file.definitions.iter().map(|definition| definition.name.clone());
        let index = names.enumerate().rev().map(|(index, name)| (name, index)).collect();
        Ok(Self { name, text, file, index })
    }

    /// Each line and its number.
    pub fn lines(&self) -> impl Iterator<Item = (u32, &str)> {
        (1..).zip(self.text.trim_start_matches('\u{feff}').lines())
    }

    /// The message for an error in one of the file's functions.
    pub fn blame(&self, error: &eyot::Error) -> String {
        error.clone().with_source(&self.name, &self.text).to_string()
    }

    /// The message for an error that has no place of its own.
    pub fn blame_line(&self, line: u32, error: impl Display) -> String {
        let text = error.to_string();
        let (cause, help) = text.split_at(text.find('\n').unwrap_or(text.len()));
        format!("{cause}\n --> {}:{line}{help}", self.name)
    }

    pub fn function<'a>(&self, definition: &'a Definition) -> Result<&'a Function> {
        definition.function.as_ref().map_err(|error| self.blame(error))
    }

    /// The index of the function called `name`.
    pub fn find(&self, name: &str) -> Result<usize> {
        let found = self.index.get(name).copied();
        found.ok_or_else(|| format!("{} has no function `{name}`", self.name))
    }

    /// Refuses a file in which a name does not say which function is meant.
    pub fn check_names(&self) -> Result<()> {
        let mut definitions = self.file.definitions.iter().enumerate();
        let Some((_, again)) = definitions.find(|(index, d)| self.index[&d.name] != *index) else {
            return Ok(());
        };
        let first = self.file.definitions[self.index[&again.name]].line;
        let cause = format!("`{}` is already defined on line {first}", again.name);
        Err(self.blame_line(again.line, cause))
    }

    /// The indices of `root` and of the file's functions that it may call, directly or not.
    pub fn reachable(&self, root: usize) -> Vec<usize> {
        let (mut found, mut seen) = (vec![root], HashSet::from([root]));
        let mut next = 0;
        while let Some(&index) = found.get(next) {
            let callees = self.file.definitions[index].function.iter().flat_map(|f| f.callees());
            let callees = callees.filter_map(|name| self.index.get(name).copied());
            found.extend(callees.filter(|&callee| seen.insert(callee)));
            next += 1;
        }
        found
    }
}

/// Splits a line into its code and its comment, if it has one.
pub fn split_comment(line: &str) -> (&str, Option<&str>) {
    match find_unquoted(line, ';') {
        Some(at) => (&line[..at], Some(line[at..].trim_start_matches(';').trim())),
        None => (line, None),
    }
}

/// Where `wanted` first stands outside a quoted name.
pub fn find_unquoted(text: &str, wanted: char) -> Option<usize> {
    let (mut quoted, mut escaped) = (false, false);
    text.find(|c| {
        quoted ^= c == '"' && !escaped;
        escaped = quoted && c == '\\' && !escaped;
        c == wanted && !quoted
    })
}
