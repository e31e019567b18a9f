//! An input file, and errors that point into it.

use crate::{Result, language};
use eyot::Options;
use eyot::clif::{self, Definition};
use eyot::ir::{Function, Module};
use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::io::Read;
use std::path::Path;
use std::string::FromUtf8Error;

pub struct Source {
    pub name: String,
    text: String,
    pub is_llvm: bool,
    pub file: clif::File,
    /// Each name's first definition.
    index: HashMap<String, usize>,
}

impl Source {
    /// Reads a file, or standard input for `-`.
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_skipping(path, &[])
    }

    /// Of LLVM IR, the `skipped` functions are not read at all.
    pub fn read_skipping(path: &Path, skipped: &[String]) -> Result<Self> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "<stdin>".to_owned() } else { path.display().to_string() };
        let mut piped = Vec::new();
        let bytes = match is_stdin {
            true => std::io::stdin().read_to_end(&mut piped).map(|_| piped),
            false => std::fs::read(path),
        };
        let bytes = bytes.map_err(|error| format!("cannot read {name}: {error}"))?;
        let is_llvm = language::is_llvm(path, &bytes);
        let (text, file) =
            if is_llvm { read_llvm(bytes, skipped) } else { read_clif(&name, bytes)? };
        let file = file.map_err(|error| error.with_source(&name, &text).to_string())?;
        let names = file.definitions.iter().map(|definition| definition.name.clone());
        let index = names.enumerate().rev().map(|(index, name)| (name, index)).collect();
        Ok(Self { name, text, is_llvm, file, index })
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
        // Data may lead to any of them.
        if self.is_llvm || !self.file.module.is_empty() {
            let others = (0..self.file.definitions.len()).filter(|&index| index != root);
            return std::iter::once(root).chain(others).collect();
        }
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

    /// Inlines calls between the functions that could be read. With `all`, CLIF's small ones may go.
    pub fn inline(&mut self, options: &Options, all: bool) -> Result<()> {
        // The module borrows the functions, which leave gaps among the other definitions.
        let (mut module, mut others) = (Module::new(), Vec::new());
        for definition in self.file.definitions.drain(..) {
            others.push(match definition.function {
                Ok(func) => {
                    module.add_function(func, definition.binding);
                    None
                }
                Err(_) => Some(definition),
            });
        }
        self.allow_inlining(&mut module, all);
        let inlined = module.inline(options);
        let mut readable = clif::File::from(module).definitions.into_iter();
        let all = others.into_iter().filter_map(|other| other.or_else(|| readable.next()));
        self.file.definitions.extend(all);
        inlined.map_err(|error| self.blame(&error))
    }

    /// Lets the small functions of CLIF be inlined, if that is `wanted`. LLVM IR says so itself.
    pub fn allow_inlining(&self, module: &mut Module, wanted: bool) {
        if wanted && !self.is_llvm {
            module.allow_inlining();
        }
    }

    /// The file's module, with these of its functions.
    pub fn module_with(&self, functions: &[&Function]) -> Module {
        let mut module = self.file.module.clone();
        for &func in functions {
            let definition = &self.file.definitions[self.index[func.name()]];
            module.add_function(func.clone(), definition.binding.clone());
        }
        module
    }
}

fn read_llvm(bytes: Vec<u8>, skipped: &[String]) -> (String, eyot::Result<clif::File>) {
    let file = language::read_llvm(&bytes, skipped);
    let lossy = |error: FromUtf8Error| String::from_utf8_lossy(error.as_bytes()).into_owned();
    let text = String::from_utf8(bytes).unwrap_or_else(lossy);
    let file = file.and_then(|mut file| {
        file.directives = language::directives(&text)?;
        Ok(file)
    });
    (text, file)
}

fn read_clif(name: &str, bytes: Vec<u8>) -> Result<(String, eyot::Result<clif::File>)> {
    let text = String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|&byte| byte == b'\n').count();
        format!("the text is not UTF-8\n --> {name}:{line}\n = help: save the file as UTF-8")
    })?;
    // With only carriage returns between its lines, a file could read as one long comment.
    let text = if text.contains('\n') { text } else { text.replace('\r', "\n") };
    let file = clif::File::read(&text);
    Ok((text, file))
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
