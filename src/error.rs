//! The one error type.

use std::fmt;

/// The result of anything that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Text that does not parse.
    Syntax,
    /// IR that breaks a rule of types, dominance or structure, or a request that makes no sense.
    Invalid,
    /// Meaningful input that eyot, or the chosen target, cannot do.
    Unsupported,
    /// Input past a stated limit.
    Limit,
    /// A symbol that is undefined, or defined twice.
    Symbol,
    /// The operating system refused something.
    System,
    /// A fault in eyot, caught before it could become wrong code.
    Internal,
}

/// An error that names the place, the cause and, where there is one, a way forward.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    help: Option<String>,
    file: Option<String>,
    function: Option<String>,
    /// Counted from 1; 0 if unknown.
    line: u32,
    /// In characters, counted from 1; 0 for the whole line.
    column: u32,
    /// The source line, or the printed instruction.
    excerpt: Option<String>,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            help: None,
            file: None,
            function: None,
            line: 0,
            column: 0,
            excerpt: None,
        }))
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    pub(crate) fn undefined(name: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Symbol, format!("{name} is not defined"))
    }

    pub(crate) fn defined_twice(name: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Symbol, format!("{name} is defined twice")).help("rename one of them")
    }

    pub(crate) fn mixed_use(name: impl fmt::Display) -> Self {
        let message = format!("{name} is used both as a thread-local and as a plain symbol");
        Self::new(ErrorKind::Symbol, message).help("declare it `tls` everywhere or nowhere")
    }

    pub(crate) fn internal(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Internal, message)
            .help("this is a fault in eyot: please report it with the function")
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    pub(crate) fn at(mut self, line: u32, column: u32) -> Self {
        (self.0.line, self.0.column) = (line, column);
        self
    }

    /// Names the function, unless the error already names one.
    pub(crate) fn in_function(mut self, name: impl fmt::Display) -> Self {
        self.0.function.get_or_insert_with(|| name.to_string());
        self
    }

    pub(crate) fn showing(mut self, excerpt: String) -> Self {
        self.0.excerpt = Some(excerpt);
        self
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause, in one line and without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The line of source text, counted from 1, if the IR came from text.
    pub fn line(&self) -> Option<u32> {
        (self.0.line > 0).then_some(self.0.line)
    }

    /// Names the file that the IR came from, and quotes the faulty line of its `text`.
    #[must_use]
    pub fn with_source(mut self, file: &str, text: &str) -> Self {
        self.0.file = Some(file.to_owned());
        let mut lines = text.trim_start_matches('\u{feff}').lines();
        if let Some(line) = self.line().and_then(|line| lines.nth(line as usize - 1)) {
            self.0.excerpt = Some(line.trim_end().replace('\t', " "));
        }
        self
    }
}

/// Shows up to a screen's width of `excerpt`, and a marker to put under its faulty part.
fn underline(excerpt: &str, column: u32) -> (String, String) {
    const WIDTH: usize = 120;
    let indent = excerpt.chars().take_while(|c| c.is_whitespace()).count();
    let start = if column == 0 { indent } else { column as usize - 1 };
    let skipped = start.saturating_sub(WIDTH * 3 / 4);
    let shown: String = excerpt.chars().skip(skipped).take(WIDTH).collect();
    let ends = |c: char| c == ';' || (column > 0 && " ,()[]".contains(c));
    let marked: String = shown.chars().skip(start - skipped).take_while(|&c| !ends(c)).collect();
    let marker =
        " ".repeat(start - skipped) + &"^".repeat(marked.trim_end().chars().count().max(1));
    (shown, marker)
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, help, file, function, line, column, excerpt, .. } = &*self.0;
        f.write_str(message)?;
        let position = match (file, line, column) {
            (Some(file), 0, _) => Some(file.clone()),
            (Some(file), _, 0) => Some(format!("{file}:{line}")),
            (Some(file), _, _) => Some(format!("{file}:{line}:{column}")),
            (None, 0, _) => None,
            (None, _, _) => Some(format!("line {line}")),
        };
        let function = function.as_ref().map(|name| format!("in {name}"));
        let place: Vec<_> = position.into_iter().chain(function).collect();
        let number = self.line().map(|line| line.to_string()).unwrap_or_default();
        let margin = " ".repeat(number.len());
        if !place.is_empty() {
            write!(f, "\n{margin}--> {}", place.join(", "))?;
        }
        if let Some(excerpt) = excerpt {
            let (shown, marker) = underline(excerpt, *column);
            write!(f, "\n{margin} |\n{number} | {shown}\n{margin} | {marker}")?;
        }
        help.iter().try_for_each(|help| write!(f, "\n{margin} = help: {help}"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.0.kind)
    }
}

impl std::error::Error for Error {}
