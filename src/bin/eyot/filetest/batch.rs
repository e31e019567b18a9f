//! All of a file's functions, compiled or folded in one way, and which of the results were run.

use super::coverage::Coverage;
use crate::Result;
use crate::setup::Setup;
use crate::source::Source;
use eyot::ir::Function;
use eyot::{Code, Context, Rule};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// What a batch makes of a function: machine code, or folded IR.
pub trait Product: Sized {
    fn make(context: &mut Context, func: &Function) -> eyot::Result<Self>;

    /// Names that it is known to lead to.
    fn leads_to(&self) -> impl Iterator<Item = &str>;
}

impl Product for Code {
    fn make(context: &mut Context, func: &Function) -> eyot::Result<Self> {
        context.compile(func)
    }

    fn leads_to(&self) -> impl Iterator<Item = &str> {
        self.symbols()
    }
}

impl Product for Function {
    fn make(context: &mut Context, func: &Function) -> eyot::Result<Self> {
        context.fold(func)
    }

    /// It still declares the callees whose calls were folded away, so they prove nothing.
    fn leads_to(&self) -> impl Iterator<Item = &str> {
        std::iter::empty()
    }
}

pub struct Batch<T> {
    pub setup: Setup,
    /// For each of the file's definitions. `None` if it cannot be read.
    pub results: Vec<Option<Result<T>>>,
    /// For each definition, if rules are traced.
    fired: Vec<Vec<&'static Rule>>,
    /// The definitions that were called from outside, with the outcome that a test wanted.
    checked: RefCell<BTreeSet<usize>>,
}

impl<T: Product> Batch<T> {
    /// A panic fails only the function that caused it.
    pub fn new(source: &Source, setup: Setup, trace_rules: bool) -> Self {
        let mut strict = setup.clone();
        strict.options.check_allocation = true;
        strict.options.trace_rules = trace_rules;
        let mut context = strict.context();
        let mut attempt = |func: &Function| {
            let Ok(result) = catch_unwind(AssertUnwindSafe(|| T::make(&mut context, func))) else {
                context = strict.context();
                return (Some(Err(format!("eyot panicked on `{}`", func.name()))), Vec::new());
            };
            let fired = context.firings().iter().map(|firing| firing.rule).collect();
            (Some(result.map_err(|error| source.blame(&error))), fired)
        };
        let functions = source.file.definitions.iter().map(|it| it.function.as_ref());
        let (results, fired) =
            functions.map(|func| func.map(&mut attempt).unwrap_or_default()).unzip();
        Self { setup, results, fired, checked: RefCell::default() }
    }

    /// What a definition became, if all went well.
    pub fn product(&self, index: usize) -> Option<&T> {
        self.results[index].as_ref()?.as_ref().ok()
    }

    /// Notes that what a definition became was run, and gave the result that a test wanted.
    pub fn note_checked(&self, index: usize) {
        self.checked.borrow_mut().insert(index);
    }

    /// Adds the rules that fired, once every test of the file has run.
    pub fn add_rules_to(&self, coverage: &mut Coverage, source: &Source) {
        let mut executed = self.checked.take();
        let mut pending = Vec::from_iter(executed.iter().copied());
        while let Some(index) = pending.pop() {
            let names = self.product(index).into_iter().flat_map(T::leads_to);
            let callees = names.filter_map(|name| source.find(name).ok());
            pending.extend(callees.filter(|&callee| executed.insert(callee)));
        }
        for (index, rules) in self.fired.iter().enumerate() {
            if executed.contains(&index) {
                coverage.add_executed(rules);
            } else {
                let (file, line) = (&source.name, source.file.definitions[index].line);
                coverage.add_fired(rules, || format!("{file}:{line} for {}", self.setup));
            }
        }
    }
}

/// Prints a folded function and reads it again, which verifies it.
pub fn read_back(folded: &Function) -> Result<Function> {
    let text = folded.to_string();
    let failure = |cause| format!("the folded IR does not read back: {cause}\n{text}");
    let functions = eyot::clif::read(&text).map_err(|error| error.with_source("folded", &text));
    let last = functions.map_err(|error| failure(error.to_string()))?.pop();
    last.ok_or_else(|| failure("it holds no function".to_owned()))
}
