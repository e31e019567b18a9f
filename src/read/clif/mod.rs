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

mod attributes;
mod body;
mod cursor;
mod declarations;
mod exceptions;
mod intrinsics;
mod items;
mod labels;
mod signatures;
mod sites;
mod sugar;
mod unsupported;
mod vectors;

use crate::ir::{Binding, Function, Module, Name, Symbol, Type};
use crate::{Error, Result};
use cursor::{Cursor, Mark};
use items::Items;
use labels::{Labels, Values};

/// Reads and verifies every function in `text`, and fails on the first error.
///
/// Text that also has data or the like needs [`read_module`].
pub fn read(text: &str) -> Result<Vec<Function>> {
    let mut module = read_module(text)?;
    let functions = std::mem::take(&mut module.functions);
    if !module.is_empty() {
        let error = Error::unsupported("the text holds more than functions");
        return Err(error.help("read it with `read_module`"));
    }
    Ok(functions.into_iter().map(|(func, _)| func).collect())
}

/// Reads functions, data and all else that a [`Module`] holds, and fails on the first error.
pub fn read_module(text: &str) -> Result<Module> {
    let File { definitions, mut module, .. } = File::read_until(text, true)?;
    for Definition { function, binding, .. } in definitions {
        module.add_function(function?, binding);
    }
    Ok(module)
}

/// A file of CLIF, for tools that go on after a bad function or need its directives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct File {
    /// The `test`, `set` and `target` lines, in order.
    pub directives: Vec<Directive>,
    /// The functions, in order.
    pub definitions: Vec<Definition>,
    /// Everything else: a module without its functions.
    pub module: Module,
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
    /// How it is linked.
    pub binding: Binding,
}

impl File {
    /// Reads `text`. An error after a function's name fails only that [`Definition`].
    pub fn read(text: &str) -> Result<Self> {
        Self::read_until(text, false)
    }

    fn read_until(text: &str, first_error: bool) -> Result<Self> {
        let text = super::admit(text)?;
        // With only carriage returns between its lines, a file could read as one long comment.
        let mended = (!text.contains('\n')).then(|| text.replace('\r', "\n"));
        let text = &mut Cursor::new(mended.as_deref().unwrap_or(text));
        let (mut directives, mut definitions, mut items) = (vec![], vec![], Items::default());
        while !text.is_at_end() {
            match text.peek_word() {
                "function" => match definition(text, &mut items)? {
                    Definition { function: Err(error), .. } if first_error => return Err(error),
                    definition => definitions.push(definition),
                },
                keyword @ ("test" | "set" | "target") => directives.push(directive(text, keyword)),
                word if items::KEYWORDS.contains(&word) => items.read(text)?,
                _ => return Err(text.unexpected("`function`, `test`, `set` or `target`")),
            }
        }
        Ok(Self { directives, definitions, module: items.finish(text)? })
    }
}

impl From<Module> for File {
    /// Takes a module apart, wherever it came from.
    fn from(mut module: Module) -> Self {
        let define = |(func, binding): (Function, _)| Definition {
            name: func.name().to_owned(),
            line: func.line,
            function: Ok(func),
            binding,
        };
        let definitions = std::mem::take(&mut module.functions).into_iter().map(define).collect();
        Self { directives: Vec::new(), definitions, module }
    }
}

fn directive(text: &mut Cursor, keyword: &str) -> Directive {
    let line = text.mark().line;
    let words = text.rest_of_line().split_whitespace().skip(1).map(str::to_owned).collect();
    Directive { line, keyword: keyword.to_owned(), words }
}

fn definition(text: &mut Cursor, items: &mut Items) -> Result<Definition> {
    let start = text.mark();
    text.word();
    let name = text.name()?;
    let function = match Reader::function(text, name.as_str().into(), start) {
        Ok(func) => func.verify().map(|()| func),
        Err(error) => {
            text.skip_to_line_with(|w| w == "function" || items::KEYWORDS.contains(&w), start);
            Err(error.in_function(Name(&name)))
        }
    };
    let binding = items.bindings.remove(&name).map(|(_, binding)| binding).unwrap_or_default();
    Ok(Definition { name, line: start.line, function, binding })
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
