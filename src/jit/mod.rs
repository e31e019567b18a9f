//! Turns functions and modules into code and data of this process.
//!
//! A function is compiled into a [`pending`] batch. Publishing [`link`]s it into slots of the
//! [`heap`], lists it in the [`index`], and hands it to the [`store`], which decides when it goes.
//! A store's lock is taken before the heap's, and neither is held while compiling.

mod batch;
mod builtins;
mod compiled;
#[cfg(feature = "cranelift")]
pub mod cranelift;
mod gdb;
mod graph;
mod handler;
mod heap;
mod index;
mod link;
mod names;
mod pages;
mod pending;
mod perf;
mod publish;
mod registers;
mod sites;
#[cfg(all(target_os = "linux", target_arch = "aarch64"))]
mod sme;
mod store;
mod system;
mod threads;
#[cfg_attr(not(all(unix, target_pointer_width = "64")), path = "no_throw.rs")]
pub(crate) mod throw;
mod typed;
mod unwind;

pub use batch::Batch;
pub use compiled::Compiled;
pub use handler::Handler;
pub use registers::Registers;
pub use sites::{Patch, Site};
pub use typed::{FnType, Typed};

use crate::ir::{Binding, Function, Linkage, Module};
use crate::{Code, Context, Error, Options, Result, Target};
use names::{Definition, Strength};
use pending::Pending;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use store::Store;

/// Compiles functions and modules into this process's memory.
///
/// Every method takes `&self`, so any number of threads may compile and call at once. A function
/// may refer to those published before it, and to the symbols that you
/// [define](Self::define_symbol). It lives as long as its name, a [handle](Compiled) to it, or
/// anything that refers to it. No error spoils the `Jit`.
///
/// ```
/// use eyot::ir::{Builder, Signature, Type};
///
/// let mut b = Builder::new("square", Signature::new(&[Type::I64], &[Type::I64]));
/// let product = b.imul(b.param(0), b.param(0));
/// b.ret(&[product]);
///
/// let jit = eyot::Jit::new()?;
/// let square = jit.define(&b.finish()?)?.typed::<fn(i64) -> i64>()?;
/// // SAFETY: the function only computes.
/// assert_eq!(unsafe { square.call(12) }, 144);
/// # Ok::<(), eyot::Error>(())
/// ```
pub struct Jit {
    target: Target,
    options: Options,
    /// Those that no thread is compiling with.
    contexts: Mutex<Vec<Box<Context>>>,
    store: Arc<Mutex<Store>>,
}

impl Jit {
    /// A JIT for this processor and its features, with the default options.
    ///
    /// Fails with [`Unsupported`](crate::ErrorKind::Unsupported) unless this is Linux on x86-64,
    /// AArch64 or RISC-V, or macOS on Apple silicon.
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
        let is_apple = |target: Target| target.has(crate::target::Feature::Apple);
        if is_apple(target) != is_apple(host()?) {
            return Err(Error::unsupported(format!("`{target}` has another system's conventions"))
                .help("start from `Target::host()`"));
        }
        heap::watch_forks();
        let store = Arc::new(Mutex::new(Store::new(crate::target::backend::link(actual))));
        Ok(Self { target, options, contexts: Mutex::default(), store })
    }

    /// Names a function or data of yours, at any distance, for compiled code to use.
    ///
    /// The routines that compiled code needs, and `memcpy` and its like, have defaults that a
    /// definition replaces. For a panic to leave your function, declare it `extern "C-unwind"`.
    ///
    /// ```
    /// extern "C" fn double(x: i64) -> i64 {
    ///     2 * x
    /// }
    /// let text = "function %f(i64) -> i64 {
    ///         fn0 = %double(i64) -> i64
    ///     block0(v0: i64):
    ///         v1 = call fn0(v0)
    ///         return v1
    ///     }";
    /// let jit = eyot::Jit::new()?;
    /// jit.define_symbol("double", double as *const u8)?;
    /// let f = jit.define(&eyot::clif::read(text)?[0])?.typed::<fn(i64) -> i64>()?;
    /// // SAFETY: `double` has the signature that it is declared with.
    /// assert_eq!(unsafe { f.call(21) }, 42);
    /// # Ok::<(), eyot::Error>(())
    /// ```
    pub fn define_symbol(&self, name: &str, address: *const u8) -> Result<()> {
        let mut store = self.store();
        Strength::Firm.prevails_over_published(name, &store.symbols)?;
        store.symbols.insert(name.into(), Definition::host(address.expose_provenance()));
        Ok(())
    }

    /// From now on, looks up each name that nothing defines among those that this program and its
    /// shared libraries export, as `dlsym` does. Compiled code can then call all of the C library.
    pub fn use_process_symbols(&self) {
        self.store().uses_process_symbols = true;
    }

    /// Compiles and publishes a function, which has its name until that is [freed](Self::free).
    pub fn define(&self, func: &Function) -> Result<Compiled> {
        self.define_as(func, Linkage::Export)
    }

    /// Compiles and publishes a function without taking its name. It goes with its last handle.
    pub fn compile(&self, func: &Function) -> Result<Compiled> {
        self.define_as(func, Linkage::Local)
    }

    fn define_as(&self, func: &Function, linkage: Linkage) -> Result<Compiled> {
        let (binding, mut pending) = (Binding::from(linkage), Pending::default());
        let function = (self.generate(func)?, &binding);
        let mut store = self.store();
        pending.add(&store.symbols, [function], &Module::new())?;
        self.publish_one(&mut store, pending)
    }

    /// Compiles and publishes a new version of a function, with the same name and signature.
    ///
    /// From now on every call by name reaches it, as does every pointer from compiled code or from
    /// [`address`](Self::address). Calls in progress finish in the old version, and handles to
    /// that stay with it. If any but a handle could lead there, it is kept until you
    /// [`reclaim`](Self::reclaim) it.
    ///
    /// ```
    /// let read = |text: &str| Ok::<_, eyot::Error>(eyot::clif::read(text)?.remove(0));
    /// let rate = |n| format!("function %rate() -> i32 {{\n block0:\n v0 = iconst.i32 {n}\n return v0\n }}");
    /// let jit = eyot::Jit::new()?;
    /// jit.define(&read(&rate(1))?)?;
    /// let caller = "function %caller() -> i32 {
    ///         fn0 = %rate() -> i32
    ///     block0:
    ///         v0 = call fn0()
    ///         return v0
    ///     }";
    /// let caller = jit.define(&read(caller)?)?.typed::<fn() -> i32>()?;
    ///
    /// jit.redefine(&read(&rate(2))?)?;
    /// // SAFETY: the functions only compute, and no call is in progress.
    /// unsafe {
    ///     assert_eq!(caller.call(), 2);
    ///     assert_eq!(jit.reclaim().len(), 1);
    /// }
    /// # Ok::<(), eyot::Error>(())
    /// ```
    pub fn redefine(&self, func: &Function) -> Result<Compiled> {
        let mut pending = Pending::default();
        pending.add_replacement(self.generate(func)?)?;
        self.publish_one(&mut self.store(), pending)
    }

    fn publish_one(&self, store: &mut Store, mut pending: Pending) -> Result<Compiled> {
        let id = store.publish(&mut pending, &|_| None)?.expect("a function is pending");
        Ok(Compiled::new(&self.store, store, id))
    }

    /// Compiles and publishes a module's functions and data: all of them, or on failure none.
    ///
    /// Its local names stay its own. A weak definition gives way to any earlier one, and to a firm
    /// one in its [batch](Self::batch). A function that is local, weak, hidden, protected or always
    /// inlined is called directly or inlined, and so cannot be redefined.
    pub fn define_module(&self, module: &Module) -> Result<()> {
        let mut batch = self.batch();
        batch.define_module(module)?;
        batch.publish()
    }

    /// An empty batch, for definitions that refer to each other or must take effect together.
    pub fn batch(&self) -> Batch<'_> {
        Batch::new(self)
    }

    /// Forgets a name, so that it can be defined anew.
    ///
    /// What it named is freed once no handle and no other live definition refers to it. Until then
    /// its callers go on reaching it.
    ///
    /// ```
    /// let func = &eyot::clif::read("function %f() {\n block0:\n return\n }")?[0];
    /// let jit = eyot::Jit::new()?;
    /// let f = jit.define(func)?;
    /// let address = f.address().addr();
    /// jit.free("f")?;
    /// assert!(jit.function("f").is_err() && eyot::Jit::function_name_at(address).is_some());
    /// drop(f);
    /// assert_eq!(eyot::Jit::function_name_at(address), None);
    /// # Ok::<(), eyot::Error>(())
    /// ```
    pub fn free(&self, name: &str) -> Result<()> {
        self.store().free(name)
    }

    /// Hands over the versions that [`redefine`](Self::redefine) has replaced but kept. Dropping
    /// them frees them.
    ///
    /// # Safety
    /// Keep each handle until no thread is in a call of that version.
    pub unsafe fn reclaim(&self) -> Vec<Compiled> {
        let mut store = self.store();
        let entries = std::mem::take(&mut store.notes.redefined).into_iter();
        let old: Vec<_> = entries.flat_map(|entry| store.graph.disconnect_earlier(entry)).collect();
        old.into_iter().map(|id| Compiled::new(&self.store, &store, id)).collect()
    }

    /// The current version of a published function.
    pub fn function(&self, name: &str) -> Result<Compiled> {
        let mut store = self.store();
        let id = store.current(store.function(name)?);
        store.graph.hold(id);
        Ok(Compiled::new(&self.store, &store, id))
    }

    /// The address that compiled code gets for a name. It is good until the name is freed or the
    /// `Jit` is dropped.
    ///
    /// A function's leads to whichever version is current. A thread-local's is this thread's copy.
    pub fn address(&self, name: &str) -> Result<*const u8> {
        self.store().address_for_host(name).map(std::ptr::with_exposed_provenance)
    }

    /// The name of the function that holds `address`, in any `Jit`.
    ///
    /// It neither allocates nor waits, so a signal handler may call it.
    pub fn function_name_at(address: usize) -> Option<Arc<str>> {
        index::find(address, |code, _| Some(code.name.clone()))
    }

    /// Calls the published constructors that have not run yet, the lowest priority first.
    ///
    /// # Safety
    /// Each must be a C function that takes nothing and is sound to call now.
    pub unsafe fn run_constructors(&self) {
        let mut hooks = std::mem::take(&mut self.store().constructors);
        hooks.sort_by_key(|&(priority, _)| priority);
        // SAFETY: the caller's promise.
        hooks.into_iter().for_each(|(_, address)| unsafe { call(address) });
    }

    /// Calls the published destructors that have not run yet, the highest priority first.
    /// Dropping the `Jit` does not.
    ///
    /// # Safety
    /// Each must be a C function that takes nothing and is sound to call now.
    pub unsafe fn run_destructors(&self) {
        let mut hooks = std::mem::take(&mut self.store().destructors);
        hooks.sort_by_key(|&(priority, _)| priority);
        // SAFETY: the caller's promise.
        hooks.into_iter().rev().for_each(|(_, address)| unsafe { call(address) });
    }

    /// Names each function published from now on in `/tmp/perf-PID.map`, where `perf` looks.
    ///
    /// That file cannot take a name back, so the memory of these functions is never used again.
    pub fn enable_perf_map(&self) -> Result<()> {
        perf::open().map(|_| self.store().tells_perf = true)
    }

    /// Gives gdb the name and the frames of each function published from now on. Linux only.
    pub fn enable_gdb(&self) -> Result<()> {
        if !gdb::is_available() {
            return Err(Error::unsupported("gdb's JIT interface is offered only on Linux"));
        }
        self.store().tells_gdb = true;
        Ok(())
    }

    fn generate(&self, func: &Function) -> Result<Code> {
        self.with_context(|context| threads::compile(context, func))
    }

    /// Gives `work` a context that no other thread is using.
    fn with_context<T>(&self, work: impl FnOnce(&mut Context) -> T) -> T {
        let idle = lock(&self.contexts).pop();
        let mut context =
            idle.unwrap_or_else(|| Box::new(Context::new(self.target, self.options.clone())));
        let made = work(&mut context);
        lock(&self.contexts).push(context);
        made
    }

    fn store(&self) -> MutexGuard<'_, Store> {
        lock(&self.store)
    }
}

impl Drop for Jit {
    /// Frees every name. What handles keep alive stays.
    fn drop(&mut self) {
        self.store().clear();
    }
}

impl std::fmt::Debug for Jit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Jit").field("target", &self.target).finish_non_exhaustive()
    }
}

/// Only a look-up function of the host's can panic under a lock, and it leaves nothing half done.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// # Safety
/// `address` is zero, for an absent weak import, or that of a C function that is sound to call.
unsafe fn call(address: usize) {
    type Hook = Option<extern "C-unwind" fn()>;
    let address = std::ptr::with_exposed_provenance::<()>(address);
    // SAFETY: the caller's promise. A null function pointer is `None`.
    if let Some(hook) = unsafe { std::mem::transmute::<*const (), Hook>(address) } {
        hook();
    }
}

fn host() -> Result<Target> {
    let why = match Target::host() {
        _ if !system::IS_SUPPORTED => "it needs Linux on a target of eyot, or Apple silicon".into(),
        Ok(target) => return Ok(target),
        Err(error) => error.message().to_owned(),
    };
    Err(Error::unsupported(format!("the JIT cannot run on `{}`: {why}", target_lexicon::HOST))
        .help("use the `Interpreter`, or compile with a `Context` for another machine"))
}

// An embedder may compile and call on any thread.
const _: () = {
    const fn shareable<T: Send + Sync>() {}
    shareable::<(Jit, Batch, Typed<fn(*mut u8)>, Site)>();
};
