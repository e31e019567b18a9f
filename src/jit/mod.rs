//! Turns functions and modules into code and data of this process.

mod batch;
mod builtins;
mod handler;
mod image;
mod memory;
mod registers;
mod sites;
#[cfg(all(target_os = "linux", target_arch = "aarch64"))]
mod sme;
#[cfg_attr(not(target_os = "linux"), path = "no_system.rs")]
mod system;
mod threads;

pub use handler::Handler;
pub use registers::Registers;
pub use sites::{Patch, Site};

use crate::ir::{Binding, Function, Hook, Module, Name, Signature, Symbol};
use crate::target::Feature;
use crate::target::link::{self, Link};
use crate::{
    Code, Context, Error, ErrorKind, FrameLayout, Options, Result, StackMap, Target, TrapSite,
};
use batch::{Base, Batch, Definition, Kind, Place, Strength, Symbols};
use image::Image;
use memory::{Executable, Writable};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Compiles functions and modules into this process's memory.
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
    uses_process_symbols: bool,
    /// The host's, and those that are published.
    symbols: Symbols,
    pending: Batch,
    /// By address.
    published: BTreeMap<usize, Published>,
    /// For each id, keys of `published` and indices of their stack maps.
    sites_by_id: FxHashMap<u64, Vec<(usize, usize)>>,
    /// The priority and the address of each that has yet to run.
    constructors: Vec<(u32, usize)>,
    destructors: Vec<(u32, usize)>,
    memory: Vec<(Executable, Option<threads::Block>)>,
}

/// What is still needed of a function once its bytes are in place.
struct Published {
    name: Symbol,
    signature: Signature,
    len: usize,
    traps: Vec<TrapSite>,
    stack_maps: Vec<StackMap>,
    frame: Option<Box<FrameLayout>>,
    target: Target,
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
            uses_process_symbols: false,
            symbols: Symbols::default(),
            pending: Batch::default(),
            constructors: Vec::new(),
            destructors: Vec::new(),
            published: BTreeMap::new(),
            sites_by_id: FxHashMap::default(),
            memory: Vec::new(),
        })
    }

    /// Names a function or data of yours, at any distance, for compiled code to use.
    ///
    /// The routines that compiled code needs, and `memcpy` and its like, have defaults that a
    /// definition replaces.
    pub fn define_symbol(&mut self, name: &str, address: *const u8) -> Result<()> {
        self.pending.prevails(name, Strength::Firm, &self.symbols)?;
        self.pending.exports.remove(name);
        self.symbols.insert(name.into(), Definition::host(address.expose_provenance()));
        Ok(())
    }

    /// From now on, looks up each name that nothing defines among those that this program and its
    /// shared libraries export, as `dlsym` does. Compiled code can then call all of the C library.
    pub fn use_process_symbols(&mut self) {
        self.uses_process_symbols = true;
    }

    /// Compiles a function, to be published with all else that is pending.
    pub fn define(&mut self, func: &Function) -> Result<()> {
        let (binding, rest) = (Binding::default(), Module::new());
        self.pending.add(&mut self.context, &self.symbols, [(func, &binding)].into_iter(), &rest)
    }

    /// Compiles a module, to be published with all else that is pending. On failure, none of it is.
    ///
    /// Its local names stay its own. A weak definition gives way to any earlier one, and to a
    /// firm one that is defined before it is published.
    pub fn define_module(&mut self, module: &Module) -> Result<()> {
        let functions = module.functions.iter().map(|(func, binding)| (func, binding));
        self.pending.add(&mut self.context, &self.symbols, functions, module)
    }

    /// Links what is pending, and makes its code executable.
    ///
    /// Each call takes whole pages, so publish many functions at once where you can. On failure
    /// it all stays pending: define what was missing and try again, or
    /// [`discard`](Self::discard) it.
    pub fn publish(&mut self) -> Result<()> {
        if self.pending.scopes.is_empty() {
            return Ok(());
        }
        for (code, scope) in &self.pending.functions {
            code.check_calls(|name| self.signature(*scope, name))?;
        }
        let find = |scope, name: &str, thread_local| self.place(scope, name, thread_local);
        let image = Image::plan(self.link, &self.pending, &find)?;
        let mut memory = Writable::new(image.regions)?;
        let base = memory.address();
        image.write(memory.bytes(), base)?;

        let address = |place| image.address(place, base);
        let hooks = |hooks: &[(Hook, usize)]| -> Result<Vec<_>> {
            let found = |(hook, scope): &(Hook, _)| {
                Ok((hook.priority, address(find(*scope, &hook.function, false)?)))
            };
            hooks.iter().map(found).collect()
        };
        let (first, last) = (hooks(&self.pending.constructors)?, hooks(&self.pending.destructors)?);
        let functions = 0..self.pending.functions.len();
        let starts: Vec<_> = functions.map(|i| address(Place(Base::Function(i), 0))).collect();
        let exports = self.pending.exports.iter().map(|(name, &definition)| {
            let place = Place(Base::Absolute(address(definition.place)), 0);
            (name.clone(), Definition { place, ..definition })
        });
        let exports: Vec<_> = exports.collect();
        let loaded = (memory.make_executable(self.guard_branches)?, image.block);

        self.memory.push(loaded);
        self.symbols.extend(exports);
        self.constructors.extend(first);
        self.destructors.extend(last);
        for ((code, _), start) in
            std::mem::take(&mut self.pending).functions.into_iter().zip(starts)
        {
            let Code { name, signature, bytes, traps, stack_maps, frame, target, .. } = code;
            for (index, map) in stack_maps.iter().enumerate() {
                self.sites_by_id.entry(map.id).or_default().push((start, index));
            }
            let function =
                Published { name, signature, len: bytes.len(), traps, stack_maps, frame, target };
            self.published.insert(start, function);
        }
        Ok(())
    }

    /// Forgets what is pending, which frees its names.
    pub fn discard(&mut self) {
        self.pending = Batch::default();
    }

    /// Calls the published constructors that have not run yet, the lowest priority first.
    ///
    /// # Safety
    /// Each must be a C function that takes nothing and is sound to call now.
    pub unsafe fn run_constructors(&mut self) {
        self.constructors.sort_by_key(|&(priority, _)| priority);
        // SAFETY: the caller's promise.
        self.constructors.drain(..).for_each(|(_, address)| unsafe { call(address) });
    }

    /// Calls the published destructors that have not run yet, the highest priority first.
    /// Dropping the `Jit` does not.
    ///
    /// # Safety
    /// Each must be a C function that takes nothing and is sound to call now.
    pub unsafe fn run_destructors(&mut self) {
        self.destructors.sort_by_key(|&(priority, _)| priority);
        // SAFETY: the caller's promise.
        self.destructors.drain(..).rev().for_each(|(_, address)| unsafe { call(address) });
    }

    /// Where a published function or data starts. Of a thread-local, this is this thread's copy.
    pub fn address(&self, name: &str) -> Result<*const u8> {
        Ok(std::ptr::with_exposed_provenance(match self.start(name)? {
            (handle, Kind::ThreadLocal) => threads::address(handle, 0),
            (address, _) => address,
        }))
    }

    /// The stack maps of a published function, with offsets from its [`address`](Self::address).
    pub fn stack_maps(&self, name: &str) -> Result<&[StackMap]> {
        let (start, kind) = self.start(name)?;
        match self.published.get(&start).filter(|_| kind == Kind::Function) {
            Some(function) => Ok(&function.stack_maps),
            None => Err(Error::new(ErrorKind::Symbol, format!("{} is not a function", Name(name)))),
        }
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

    fn start(&self, name: &str) -> Result<(usize, Kind)> {
        let (fault, help) = match self.symbols.get(name) {
            Some(Definition { kind: Kind::Host, .. }) => {
                ("is a host symbol", "name a function given to `define`")
            }
            Some(&Definition { place: Place(Base::Absolute(address), _), kind, .. }) => {
                return Ok((address, kind));
            }
            _ if self.pending.exports.contains_key(name) => {
                ("is not published yet", "call `publish` first")
            }
            _ => ("is not defined", "call `define` and `publish` first"),
        };
        Err(Error::new(ErrorKind::Symbol, format!("{} {fault}", Name(name))).help(help))
    }

    /// What was defined as `name`, as a pending scope sees it.
    fn definition(&self, scope: usize, name: &str) -> Option<Definition> {
        let tables = [&self.pending.scopes[scope].locals, &self.pending.exports, &self.symbols];
        tables.into_iter().find_map(|table| table.get(name).copied())
    }

    fn signature(&self, scope: usize, name: &str) -> Option<&Signature> {
        match self.definition(scope, name).filter(|found| found.kind == Kind::Function)?.place {
            Place(Base::Function(index), 0) => Some(&self.pending.functions[index].0.signature),
            Place(Base::Absolute(address), _) => Some(&self.published.get(&address)?.signature),
            _ => None,
        }
    }

    fn place(&self, scope: usize, name: &str, thread_local: bool) -> Result<Place> {
        let outside = || {
            let in_process = || self.uses_process_symbols.then(|| system::look_up(name)).flatten();
            let absent = || self.pending.scopes[scope].weak_imports.contains(name).then_some(0);
            builtins::address(name).or_else(in_process).or_else(absent).map(Definition::host)
        };
        match self.definition(scope, name).or_else(|| if thread_local { None } else { outside() }) {
            Some(found) if (found.kind == Kind::ThreadLocal) == thread_local => Ok(found.place),
            Some(_) => Err(Error::mixed_use(Name(name))),
            None => Err(undefined(name, thread_local)),
        }
    }
}

fn undefined(name: &str, thread_local: bool) -> Error {
    let (what, help) = match thread_local {
        true => ("the thread-local ", "define it in a module: the host's own cannot be reached"),
        false => ("", "define it, or call `use_process_symbols`, and publish again"),
    };
    Error::new(ErrorKind::Symbol, format!("{what}{} is not defined", Name(name))).help(help)
}

/// # Safety
/// `address` is zero, for an absent weak import, or that of a C function that is sound to call.
unsafe fn call(address: usize) {
    let address = std::ptr::with_exposed_provenance::<()>(address);
    // SAFETY: the caller's promise. A null function pointer is `None`.
    if let Some(hook) =
        unsafe { std::mem::transmute::<*const (), Option<extern "C" fn()>>(address) }
    {
        hook();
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
