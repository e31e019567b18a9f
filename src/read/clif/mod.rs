//! Reads CLIF, Cranelift's text format, with eyot's additions.
//!
//! ```
//! let text = "
//!     function %double(i32) -> i32 {
//!     block0(v0: i32):
//!         v1 = iadd v0, v0
//!         return v1
//!     }";
//! let functions = eyot::clif::read(text)?;
//! assert_eq!(functions[0].name(), "double");
//! # Ok::<(), eyot::Error>(())
//! ```

mod body;
mod cursor;
mod declarations;
mod labels;
mod signatures;
mod sites;
mod sugar;
mod unsupported;
mod vectors;

use crate::ir::{Function, Name, Symbol, Type};
use crate::{Result, limits};
use cursor::{Cursor, Mark};
use labels::{Labels, Values};

/// Reads and verifies every function in `text`, and fails on the first error.
pub fn read(text: &str) -> Result<Vec<Function>> {
    let mut text = open(text)?;
    let mut functions = Vec::new();
    while let Some(item) = next_item(&mut text)? {
        if let Item::Definition(definition) = item {
            functions.push(definition.function?);
        }
    }
    Ok(functions)
}

/// A file of CLIF, for tools that go on after a bad function or need its directives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct File {
    /// The `test`, `set` and `target` lines, in order.
    pub directives: Vec<Directive>,
    /// The functions, in order.
    pub definitions: Vec<Definition>,
}

/// A line such as `target riscv64 has_zba`. The reader gives it no meaning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Directive {
    /// Counted from 1.
    pub line: u32,
    /// `test`, `set` or `target`.
    pub keyword: String,
    /// The rest of the line, up to any comment.
    pub words: Vec<String>,
}

/// A function of a [`File`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Definition {
    /// The name, without its `%`.
    pub name: String,
    /// The line of the `function` keyword, counted from 1.
    pub line: u32,
    /// The verified function, or what is wrong with it.
    pub function: Result<Function>,
}

impl File {
    /// Reads `text`. An error after a function's name fails only that [`Definition`].
    pub fn read(text: &str) -> Result<Self> {
        let mut text = open(text)?;
        let mut file = Self { directives: Vec::new(), definitions: Vec::new() };
        while let Some(item) = next_item(&mut text)? {
            match item {
                Item::Directive(directive) => file.directives.push(directive),
                Item::Definition(definition) => file.definitions.push(definition),
            }
        }
        Ok(file)
    }
}

#[expect(clippy::large_enum_variant, reason = "items are never stored")]
enum Item {
    Directive(Directive),
    Definition(Definition),
}

fn open(text: &str) -> Result<Cursor<'_>> {
    limits::check("bytes of text", text.len(), limits::TEXT)?;
    Ok(Cursor::new(text.trim_start_matches('\u{feff}')))
}

fn next_item(text: &mut Cursor) -> Result<Option<Item>> {
    let start = text.mark();
    match text.peek_word() {
        "function" => Ok(Some(Item::Definition(definition(text)?))),
        keyword @ ("test" | "set" | "target") => {
            let words = text.rest_of_line().split_whitespace().skip(1).map(str::to_owned).collect();
            let directive = Directive { line: start.line, keyword: keyword.to_owned(), words };
            Ok(Some(Item::Directive(directive)))
        }
        _ if text.is_at_end() => Ok(None),
        _ => Err(text.unexpected("`function`, `test`, `set` or `target`")),
    }
}

fn definition(text: &mut Cursor) -> Result<Definition> {
    let start = text.mark();
    text.word();
    let name = text.name()?;
    let function = match Reader::function(text, name.as_str().into(), start) {
        Ok(func) => func.verify().map(|()| func),
        Err(error) => {
            text.skip_to_line_with("function", start);
            Err(error.in_function(Name(&name)))
        }
    };
    Ok(Definition { name, line: start.line, function })
}

/// The state of reading one function.
struct Reader<'a, 'c> {
    text: &'c mut Cursor<'a>,
    func: Function,
    labels: Labels,
    values: Values,
    /// Where each edge is written. Until the function ends, an edge holds its block's label.
    targets: Vec<Mark>,
    dynamic_types: Vec<Type>,
    /// The bytes of each `const`.
    constants: Vec<Vec<u8>>,
}

impl<'a, 'c> Reader<'a, 'c> {
    fn function(text: &'c mut Cursor<'a>, name: Symbol, start: Mark) -> Result<Function> {
        let mut func = Function::new(name, text.signature()?);
        func.line = start.line;
        let (labels, values, targets, dynamic_types, constants) = Default::default();
        let mut reader = Self { text, func, labels, values, targets, dynamic_types, constants };
        reader.text.expect(b'{')?;
        reader.declarations()?;
        reader.blocks()?;
        reader.resolve()?;
        Ok(reader.func)
    }
}
