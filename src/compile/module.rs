//! Compiles a whole module: with inlining, and on several threads.

use crate::inline::Inliner;
use crate::ir::{Binding, Function, Inline, Linkage, Module, Name};
use crate::{Code, Context, Error, Fold, Result};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

const MOST_THREADS: usize = 256;

type Compile = fn(&mut Context, &Function) -> Result<Code>;

impl Context {
    /// Compiles a module's functions, on up to [`Options::threads`](crate::Options::threads).
    ///
    /// The code is in the module's order, and neither it nor any error depends on the number of
    /// threads. A local function is left out if every use of it has been inlined.
    ///
    /// ```
    /// # #[cfg(feature = "x86_64")] {
    /// let module = eyot::llvm::read("
    ///     define internal i64 @twice(i64 %x) {
    ///       %sum = add i64 %x, %x
    ///       ret i64 %sum
    ///     }
    ///     define i64 @six() {
    ///       %six = call i64 @twice(i64 3)
    ///       ret i64 %six
    ///     }")?;
    /// let mut options = eyot::Options::default();
    /// options.threads = 2;
    /// let compiled = eyot::Context::new(eyot::Target::new("x86_64")?, options).compile_module(&module)?;
    /// assert_eq!(compiled.len(), 1);
    /// assert_eq!(compiled[0].0.name(), "six");
    /// # }
    /// # Ok::<(), eyot::Error>(())
    /// ```
    pub fn compile_module(&mut self, module: &Module) -> Result<Vec<(Code, Binding)>> {
        self.compile_module_by(module, |_, _| true, Self::compile)
    }

    /// As [`compile_module`](Self::compile_module), inlining only the functions that it `may_copy`.
    pub(crate) fn compile_module_by(
        &mut self,
        module: &Module,
        may_copy: fn(Inline, &Binding) -> bool,
        compile: Compile,
    ) -> Result<Vec<(Code, Binding)>> {
        let mut names = FxHashSet::default();
        if let Some(again) = module.functions().find(|func| !names.insert(func.name())) {
            return Err(again.blame(Error::defined_twice(Name(&again.name))));
        }
        let callees = module.functions.iter().filter_map(|(func, binding)| {
            may_copy(func.attributes.inline, binding).then_some(func)
        });
        let inliner = Inliner::new(callees, self.options());
        let mut optional = optional_functions(module, &inliner);
        let is_needed = |&index: &usize| !optional.contains_key(module.functions[index].0.name());
        let mut waiting: Vec<_> = (0..module.functions.len()).filter(is_needed).collect();
        let mut done = Vec::new();
        while !waiting.is_empty() {
            let compiled = self.compile_each(module, &inliner, compile, &mut waiting);
            let codes = compiled.iter().flat_map(|(_, code)| code).filter(|_| !optional.is_empty());
            let used: Vec<_> = codes.flat_map(|code| &code.relocations).collect();
            waiting = used.into_iter().filter_map(|used| optional.remove(&*used.symbol)).collect();
            done.extend(compiled);
        }
        done.sort_unstable_by_key(|&(index, _)| index);
        done.into_iter()
            .map(|(index, code)| Ok((code?, module.functions[index].1.clone())))
            .collect()
    }

    fn compile_each(
        &mut self,
        module: &Module,
        inliner: &Inliner,
        compile: Compile,
        indices: &mut [usize],
    ) -> Vec<(usize, Result<Code>)> {
        let threads = self.options().threads.min(indices.len()).min(MOST_THREADS);
        if threads > 1 {
            // So that no thread is left with a large one at the end.
            indices.sort_by_key(|&index| Reverse(module.functions[index].0.nodes.len()));
        }
        let (next, indices) = (AtomicUsize::new(0), &*indices);
        let work = |context: &mut Self| -> Vec<_> {
            let claims = std::iter::from_fn(|| indices.get(next.fetch_add(1, Ordering::Relaxed)));
            claims
                .map(|&index| {
                    (index, context.compile_inlining(&module.functions[index].0, inliner, compile))
                })
                .collect()
        };
        thread::scope(|scope| {
            // If a thread cannot be started, the others take its share.
            let helpers = (1..threads).flat_map(|_| {
                let mut context = Self::new(self.target(), self.options().clone());
                thread::Builder::new().spawn_scoped(scope, move || (work(&mut context), context))
            });
            let (helpers, mut done) = (helpers.collect::<Vec<_>>(), work(self));
            for helper in helpers {
                let (share, context) =
                    helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                done.extend(share);
                *self.stats_mut() += context.stats();
            }
            done
        })
    }

    fn compile_inlining(
        &mut self,
        func: &Function,
        inliner: &Inliner,
        compile: Compile,
    ) -> Result<Code> {
        let (func, count) = inliner.expand(func)?;
        self.stats_mut().add_folds(Fold::Inline, count);
        compile(self, &func)
    }
}

/// The functions that are needed only if some code still refers to them after inlining, by name.
fn optional_functions<'a>(module: &'a Module, inliner: &Inliner) -> FxHashMap<&'a str, usize> {
    let all = module.functions.iter().enumerate();
    let local = all.filter(|(_, (func, binding))| {
        binding.linkage == Linkage::Local
            && !binding.retain
            && binding.section.is_none()
            && inliner.may_copy(func)
    });
    let mut optional: FxHashMap<_, _> =
        local.map(|(index, (func, _))| (func.name(), index)).collect();
    if !optional.is_empty() {
        let called: FxHashSet<_> = module.functions().flat_map(Function::callees).collect();
        optional.retain(|name, _| called.contains(name));
        let data =
            module.data.iter().flat_map(|(data, _)| &data.references).map(|field| &field.symbol);
        let aliases = module.aliases.iter().map(|(alias, _)| &alias.target);
        let hooks =
            module.constructors.iter().chain(&module.destructors).map(|hook| &hook.function);
        let personalities = module.functions().flat_map(|func| &func.personality);
        let unwinding = personalities.flat_map(|personality| personality.symbols());
        let named = data.chain(aliases).chain(hooks).chain(unwinding);
        named.for_each(|name| _ = optional.remove(&**name));
    }
    optional
}
