//! Turns a function's body into IR, in one pass over its text.
//!
//! Instructions are built as they are read. Branches wait until the end, when every `phi` is
//! known. Then calls in tail position become tail calls, and slots that can be become variables.

mod assembly;
mod atomics;
mod calls;
mod copies;
mod exceptions;
mod floats;
mod flow;
mod integers;
mod intrinsics;
mod kernels;
mod locals;
mod masked;
mod memory;
mod operations;
mod packing;
mod protect;

mod settings;
mod shuffles;
mod signatures;
mod sites;
mod tables;
mod tail;
mod values;
mod vectors;
mod wide;

use super::cursor::Mark;
use super::symbols::{Header, SymbolId};
use super::types::Ty;
use super::{Parser, unsupported};
use crate::ir::{
    Builder, FuncRef, Function, Global, Inline, SigRef, Signature, StackSlot, Value, promote,
};
use crate::{Error, Result, limits};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use std::borrow::Cow;

/// The IR values that one of LLVM's flattens to.
type Parts = SmallVec<[Value; 4]>;

/// What an instruction gives.
type Typed = (Ty, Parts);

fn single(ty: Ty, value: Value) -> Typed {
    (ty, smallvec![value])
}

fn nothing() -> Typed {
    (Ty::VOID, Parts::new())
}

/// Tables that keep their memory from one function to the next.
#[derive(Default)]
pub(super) struct Scratch<'a> {
    tables: tables::Tables,
    locals: locals::Locals<'a>,
    flow: flow::Flow<'a>,
    /// One entry in the function for each of these, however often it is used.
    signatures: FxHashMap<Signature, SigRef>,
    callees: FxHashMap<(calls::Target, SigRef), FuncRef>,
    globals: FxHashMap<SymbolId, Global>,
    /// These last for the whole module.
    intrinsics: FxHashMap<Cow<'a, str>, Option<&'static intrinsics::Row>>,
    values_made: usize,
}

/// A function that is being read.
struct Body<'a, 's> {
    p: &'s mut Parser<'a>,
    s: &'s mut Scratch<'a>,
    b: Builder,
    id: SymbolId,
    header: &'s Header<'a>,
    /// Where the instruction that is being read starts.
    start: Mark,
    /// The slots that `alloca` has made.
    slots: Vec<StackSlot>,
    /// Values with uses that the IR does not show yet, or never will.
    escaped: Vec<Value>,
    tail_calls: Vec<tail::Candidate>,
    statepoints: Vec<sites::Statepoint>,
    exceptions: exceptions::Exceptions,
    local_memory: kernels::LocalMemory,
    has_dynamic_stack: bool,
    calls_returning_twice: bool,
    /// A `musttail` call waits for its `ret`.
    must_return: bool,
    /// Whether the processor that the function was written for can fuse a product with a sum.
    has_fma: bool,
}

/// Reads the body of the function `id`, whose brace is next.
pub(super) fn read<'a>(
    p: &mut Parser<'a>,
    s: &mut Scratch<'a>,
    id: SymbolId,
    header: &Header<'a>,
) -> Result<Function> {
    let settings = settings::Settings::of(p, id, header)?;
    let signature = p.own_signature(header)?;
    let mut b = Builder::new(&p.symbols[id].symbol, signature);
    b.func.line = p.symbols[id].start.line;
    b.position.line = b.func.line;
    s.tables.lend(&mut b.func);
    s.locals.clear();
    s.flow.clear();
    s.signatures.clear();
    s.callees.clear();
    s.globals.clear();
    let (slots, escaped, tail_calls) = Default::default();
    let features = settings.attributes.features.as_deref().unwrap_or_default();
    let has_fma = p.module.triple.as_ref().is_none_or(|triple| !triple.starts_with("x86_64"))
        || features.split(',').any(|feature| feature == "+fma");
    let mut body = Body {
        start: p.symbols[id].start,
        p,
        s,
        b,
        id,
        header,
        slots,
        escaped,
        tail_calls,
        statepoints: Vec::new(),
        exceptions: Default::default(),
        local_memory: Default::default(),
        has_dynamic_stack: false,
        calls_returning_twice: false,
        must_return: false,
        has_fma,
    };
    body.parameters()?;
    body.blocks()?;
    body.finish(settings)
}

impl<'a> Body<'a, '_> {
    fn parameters(&mut self) -> Result<()> {
        if self.b.func.is_kernel() {
            return self.kernel_parameters();
        }
        let mut next = 0;
        for (&(ty, ref passing), name) in self.header.params.iter().zip(&self.header.names) {
            let count = self.p.types.part_count(ty)?;
            let mut parts: Parts = (next..next + count).map(|index| self.b.param(index)).collect();
            self.receive(ty, passing, &mut parts)?;
            self.define(name.clone(), ty, &parts)?;
            next += count;
        }
        Ok(())
    }

    fn blocks(&mut self) -> Result<()> {
        self.p.text.expect(b'{')?;
        loop {
            let start = self.p.text.mark();
            self.start = start;
            let name = self.p.text.eat_label()?;
            self.start_block(name).map_err(|error| self.p.text.place(start, error))?;
            while self.s.flow.is_open() {
                let start = self.p.text.mark();
                (self.start, self.b.position.line) = (start, start.line);
                self.statement().map_err(|error| self.p.text.place(start, error))?;
            }
            while self.p.text.eat_word("uselistorder") {
                self.p.skip_use_list()?;
            }
            if self.p.text.eat(b'}') {
                return Ok(());
            }
        }
    }

    /// An instruction with its name and its metadata, or a debug record.
    fn statement(&mut self) -> Result<()> {
        let name = match self.p.text.peek(0) {
            b'%' => Some(self.p.text.name(b'%')?),
            b'#' if self.p.text.peek(1) == b'd' => {
                self.p.text.skip(1);
                self.p.text.word();
                return self.p.text.skip_group();
            }
            _ => None,
        };
        if name.is_some() {
            self.p.text.expect(b'=')?;
        }
        let (ty, parts) = self.instruction()?;
        if ty != Ty::VOID {
            self.define(name, ty, &parts)?;
        } else if let Some(name) = name {
            return Err(Error::invalid(format!(
                "%{name} names an instruction that gives no value"
            )));
        }
        while self.p.text.eat(b',') {
            if let Some(weights) = self.p.attachment()? {
                self.s.flow.weigh(weights);
            }
        }
        self.check_size()
    }

    fn instruction(&mut self) -> Result<Typed> {
        let (start, word) = (self.p.text.mark(), self.p.text.word());
        if self.must_return && !matches!(word, "ret" | "bitcast") {
            return Err(Error::invalid("a `musttail` call must be followed by `ret`"));
        }
        match word {
            "load" => self.load(),
            "store" => self.store(),
            "getelementptr" => self.element_address(),
            "br" => self.branch(),
            "call" => self.call(""),
            "phi" => self.phi(),
            "alloca" => self.alloca(),
            "ret" => self.ret(),
            "tail" | "musttail" | "notail" => {
                self.p.text.expect_word("call")?;
                self.call(word)
            }
            _ => match self.p.operator(word)? {
                Some(operator) => self.operation(operator),
                None => self.rarer_instruction(word).unwrap_or_else(|| {
                    self.p.text.go_to(start);
                    Err(self.not_an_instruction())
                }),
            },
        }
    }

    fn rarer_instruction(&mut self, word: &str) -> Option<Result<Typed>> {
        Some(match word {
            "switch" => self.switch(),
            "unreachable" => self.unreachable(),
            "indirectbr" => self.indirect_branch(),
            "extractvalue" => self.extract_value(),
            "insertvalue" => self.insert_value(),
            // With no poison, there is nothing to freeze.
            "freeze" => self.typed_value(),
            "shufflevector" => self.shuffle(),
            "atomicrmw" => self.read_modify_write(),
            "cmpxchg" => self.compare_exchange(),
            "fence" => self.fence(),
            "va_arg" => self.va_arg(),
            "landingpad" => self.landing_pad(),
            "resume" => self.resume(),
            "invoke" => self.invoke(),
            "catchswitch" | "catchpad" | "catchret" | "cleanuppad" | "cleanupret" => {
                Err(unsupported(format_args!("`{word}`"))
                    .help("it is for Windows' exceptions: build for Linux, which has `landingpad`"))
            }
            "callbr" => Err(unsupported("`callbr`")),
            _ => return None,
        })
    }

    #[cold]
    fn not_an_instruction(&mut self) -> Error {
        let (start, error) = (self.p.text.mark(), self.p.text.expected("an instruction"));
        if self.p.text.peek(0) == b'}' || matches!(self.p.text.eat_label(), Ok(Some(_))) {
            let error = self.p.text.error(start, "the block before this has no terminator");
            return error.help("end it with `br`, `ret`, `switch` or `unreachable`");
        }
        error
    }

    fn size(&self) -> usize {
        self.b.func.nodes.len() + self.b.func.pool.len() + self.s.locals.part_count()
    }

    /// A few words can stand for thousands of values, so their number is tied to the text's size.
    #[inline]
    fn check_size(&self) -> Result<()> {
        let most = limits::FLATTENED.most + self.p.text.text_len() as u64;
        limits::FLATTENED.at(most).check(self.s.values_made + self.size())
    }

    fn finish(mut self, mut settings: settings::Settings) -> Result<Function> {
        self.check_names()?;
        self.emit_branches()?;
        self.settle_exceptions()?;
        // After a second return, a local must hold what was last stored, as only memory does.
        if !self.calls_returning_twice {
            self.make_tail_calls(settings.allows_tail_calls);
            promote(&mut self.b, &mut self.slots, &self.escaped);
        }
        if let Some(least) = settings.protected_size {
            // The canary guards a frame of its own.
            if !self.slots.is_empty() {
                settings.attributes.inline = Inline::Never;
            }
            self.protect(least)?;
        }
        self.s.values_made += self.size();
        let is_kernel = self.b.func.is_kernel();
        let kernel = is_kernel.then(|| self.kernel_attributes(settings.attributes.kernel));
        self.b.func.attributes = settings.attributes;
        self.b.func.attributes.kernel = kernel.unwrap_or_default();
        let mut func = self.b.finish().map_err(reword)?;
        self.s.tables.take_back(&mut func);
        Ok(func)
    }
}

/// The builder and the verifier speak in the IR's terms, which the text does not have.
fn reword(error: Error) -> Error {
    let reworded = match error.message() {
        message if message.ends_with("does not dominate this use") => {
            Error::invalid("a value is used where its definition may not have run")
                .help("define it on every path to here, or merge the paths with `phi`")
        }
        message => Error::new(error.kind(), message),
    };
    reworded.at(error.line().unwrap_or(0), 0)
}
