//! Turns functions into code that this process can call.

mod builtins;
mod image;
mod memory;

use crate::code::RelocationKind;
use crate::ir::{Function, Name, Signature, Symbol};
use crate::target::Feature;
use crate::target::link::{self, Link};
use crate::{Code, Context, Error, ErrorKind, Options, Result, StackMap, Target, TrapSite};
use image::{Image, Place};
use memory::{Executable, Writable};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Compiles functions into this process's memory.
///
/// [`define`](Self::define) some functions, [`publish`](Self::publish) them, and call their
/// [`address`](Self::address). They may call each other, anything published earlier, and the
/// symbols that you [define](Self::define_symbol). The code lives until the `Jit` is dropped, and
/// any thread may run it, even while more is published. No error spoils the `Jit`.
///
/// ```no_run
/// use eyot::ir::{Builder, Signature, Type};
///
/// let mut b = Builder::new("square", Signature::new(&[Type::I64], &[Type::I64]));
/// let product = b.imul(b.param(0), b.param(0));
/// b.ret(&[product]);
///
/// let mut jit = eyot::Jit::new()?;
/// jit.define(&b.finish()?)?;
/// jit.publish()?;
/// // SAFETY: this is the function's signature, and `jit` outlives the call.
/// let square: extern "C" fn(i64) -> i64 = unsafe { std::mem::transmute(jit.address("square")?) };
/// assert_eq!(square(12), 144);
/// # Ok::<(), eyot::Error>(())
/// ```
pub struct Jit {
    context: Context,
    link: &'static dyn Link,
    /// Whether every indirect branch lands on a pad, so that the processor may insist on it.
    guard_branches: bool,
    symbols: FxHashMap<Symbol, Definition>,
    pending: Vec<Code>,
    /// By address.
    published: BTreeMap<usize, Published>,
    memory: Vec<Executable>,
}

#[derive(Clone, Copy)]
enum Definition {
    Host(usize),
    /// An index into `pending`.
    Pending(usize),
    /// A key of `published`.
    Published(usize),
}

/// What is still needed of a function once its bytes are in place.
struct Published {
    name: Symbol,
    signature: Signature,
    len: usize,
    traps: Vec<TrapSite>,
    stack_maps: Vec<StackMap>,
}

impl Jit {
    /// A JIT for this processor and its features, with the default options.
    ///
    /// Fails with [`Unsupported`](ErrorKind::Unsupported) unless this is Linux on a target of eyot.
    pub fn new() -> Result<Self> {
        Self::with_options(host()?, Options::default())
    }

    /// A JIT for `target`, which must have this processor's architecture.
    ///
    /// Its features are taken on trust, since not every kernel reports them.
    pub fn with_options(target: Target, options: Options) -> Result<Self> {
        let (wanted, actual) = (target.arch(), host()?.arch());
        if wanted != actual {
            return Err(Error::unsupported(format!("{wanted} code cannot run on {actual}"))
                .help("start from `Target::host()`"));
        }
        Ok(Self {
            context: Context::new(target, options),
            link: link::for_arch(actual),
            guard_branches: target.has(Feature::Bti),
            symbols: FxHashMap::default(),
            pending: Vec::new(),
            published: BTreeMap::new(),
            memory: Vec::new(),
        })
    }

    /// Names a function or data of yours, at any distance, for compiled code to use.
    ///
    /// The routines that compiled code needs, and `memcpy` and its like, have defaults that a
    /// definition replaces. No other symbol of the process is looked up.
    pub fn define_symbol(&mut self, name: &str, address: *const u8) -> Result<()> {
        self.check_free(name)?;
        self.symbols.insert(name.into(), Definition::Host(address.expose_provenance()));
        Ok(())
    }

    /// Compiles a function, to be published with the others that are pending.
    pub fn define(&mut self, func: &Function) -> Result<()> {
        self.check_free(func.name())?;
        let code = self.context.compile(func)?;
        if let Some(tls) = code.relocations.iter().find(|r| r.kind == RelocationKind::ThreadOffset)
        {
            let message = format!("the JIT cannot reach the thread-local {}", Name(&tls.symbol));
            return Err(Error::unsupported(message)
                .in_function(Name(&code.name))
                .help("pass its address as an argument, or call a host function that returns it"));
        }
        self.symbols.insert(code.name.clone(), Definition::Pending(self.pending.len()));
        self.pending.push(code);
        Ok(())
    }

    /// Links the pending functions and makes them executable.
    ///
    /// Each call takes whole pages, so publish many functions at once where you can. On failure
    /// they all stay pending: define what was missing and try again, or
    /// [`discard`](Self::discard) them.
    pub fn publish(&mut self) -> Result<()> {
        if self.pending.is_empty() {
            return Ok(());
        }
        for code in &self.pending {
            code.check_calls(|name| self.signature(name))?;
        }
        let image = Image::plan(self.link, &self.pending, |name| self.place(name))?;
        let mut memory = Writable::new(image.len(), image.align())?;
        let base = memory.address();
        image.write(memory.bytes(), base)?;
        self.memory.push(memory.make_executable(self.guard_branches)?);

        let starts = image.into_starts();
        for (code, start) in self.pending.drain(..).zip(starts) {
            let Code { name, signature, bytes, traps, stack_maps, .. } = code;
            self.symbols.insert(name.clone(), Definition::Published(base + start));
            let function = Published { name, signature, len: bytes.len(), traps, stack_maps };
            self.published.insert(base + start, function);
        }
        Ok(())
    }

    /// Forgets the pending functions, which frees their names.
    pub fn discard(&mut self) {
        for code in self.pending.drain(..) {
            self.symbols.remove(&code.name);
        }
    }

    /// Where a published function starts.
    pub fn address(&self, name: &str) -> Result<*const u8> {
        self.start(name).map(std::ptr::with_exposed_provenance)
    }

    /// The stack maps of a published function, with offsets from its [`address`](Self::address).
    pub fn stack_maps(&self, name: &str) -> Result<&[StackMap]> {
        Ok(&self.published[&self.start(name)?].stack_maps)
    }

    /// The name of the published function that holds `address`.
    ///
    /// It neither allocates nor locks, so a signal handler may call it.
    pub fn function_at(&self, address: usize) -> Option<&str> {
        self.find(address).map(|(function, _)| &*function.name)
    }

    /// What a signal at the program counter `address` means, if that instruction may trap.
    ///
    /// It neither allocates nor locks, so a signal handler may call it.
    pub fn trap_site(&self, address: usize) -> Option<TrapSite> {
        let (Published { traps, .. }, offset) = self.find(address)?;
        let index = traps.binary_search_by_key(&offset, |trap| trap.offset as usize).ok()?;
        Some(traps[index])
    }

    fn find(&self, address: usize) -> Option<(&Published, usize)> {
        let (start, function) = self.published.range(..=address).next_back()?;
        (address - start < function.len).then_some((function, address - start))
    }

    fn start(&self, name: &str) -> Result<usize> {
        let (fault, help) = match self.symbols.get(name) {
            Some(&Definition::Published(address)) => return Ok(address),
            Some(Definition::Pending(_)) => ("is not published yet", "call `publish` first"),
            Some(Definition::Host(_)) => ("is a host symbol", "name a function given to `define`"),
            None => ("is not defined", "call `define` and `publish` first"),
        };
        Err(Error::new(ErrorKind::Symbol, format!("{} {fault}", Name(name))).help(help))
    }

    fn check_free(&self, name: &str) -> Result<()> {
        if self.symbols.contains_key(name) {
            return Err(Error::defined_twice(Name(name)));
        }
        Ok(())
    }

    fn signature(&self, name: &str) -> Option<&Signature> {
        match *self.symbols.get(name)? {
            Definition::Host(_) => None,
            Definition::Pending(index) => Some(&self.pending[index].signature),
            Definition::Published(address) => Some(&self.published[&address].signature),
        }
    }

    fn place(&self, name: &str) -> Option<Place> {
        match self.symbols.get(name) {
            Some(&Definition::Pending(index)) => Some(Place::Function(index)),
            Some(&(Definition::Host(at) | Definition::Published(at))) => Some(Place::Absolute(at)),
            None => builtins::address(name).map(Place::Absolute),
        }
    }
}

fn host() -> Result<Target> {
    Target::host().map_err(|error| {
        Error::unsupported(format!("the JIT cannot run here: {}", error.message()))
            .help("use the `Interpreter`, or compile with a `Context` for another machine")
    })
}

// An embedder may compile on any thread, and look up traps from all of them.
const _: () = {
    const fn shareable<T: Send + Sync>() {}
    shareable::<Jit>();
};
