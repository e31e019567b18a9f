//! The pipeline.

mod module;

use crate::fold::{Folder, Needs};
use crate::ir::{Attributes, Function, Signature};
use crate::machine::{
    Allocator, Backend, Carrying, Delaying, Emission, Flow, Fusing, Hoisting, Lowering, Program,
    Stowing,
};
use crate::report::{Report, Stage};
use crate::target::backend::with_backend;
use crate::{Code, Firing, Fold, Miss, OptLevel, Options, Result, Stats, Target};
use std::time::Instant;

/// Compiles functions for one target. Keep it: it reuses its memory from one to the next.
///
/// ```
/// # #[cfg(feature = "aarch64")] {
/// let text = "function %next(i64) -> i64 {
///     block0(v0: i64):
///         v1 = iconst.i64 1
///         v2 = iadd v0, v1
///         return v2
///     }";
/// let mut context = eyot::Context::new(eyot::Target::new("aarch64")?, eyot::Options::default());
/// let code = context.compile(&eyot::clif::read(text)?[0])?;
/// assert_eq!(code.bytes().len(), 8);
/// # }
/// # Ok::<(), eyot::Error>(())
/// ```
pub struct Context {
    target: Target,
    latest_features: (Attributes, Target),
    options: Options,
    report: Report,
    folder: Folder,
    folded: Function,
    lowering: Lowering,
    flow: Flow,
    delaying: Delaying,
    hoisting: Hoisting,
    fusing: Fusing,
    stowing: Stowing,
    program: Program,
    /// Made on first use, since a GPU has its own.
    allocator: Option<Allocator>,
    emission: Emission,
    #[cfg(feature = "amdgpu")]
    gpu: crate::target::amdgpu::Compiler,
}

impl std::fmt::Debug for Context {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Context").field("target", &self.target).finish_non_exhaustive()
    }
}

impl Context {
    /// A context that compiles for `target`.
    pub fn new(target: Target, options: Options) -> Self {
        Self {
            target,
            latest_features: (Attributes::default(), target),
            options,
            report: Report::default(),
            folder: Folder::default(),
            folded: Function::new("".into(), Signature::new(&[], &[])),
            lowering: Lowering::default(),
            flow: Flow::default(),
            delaying: Delaying::default(),
            hoisting: Hoisting::default(),
            fusing: Fusing::default(),
            stowing: Stowing::default(),
            program: Program::default(),
            allocator: None,
            emission: Emission::default(),
            #[cfg(feature = "amdgpu")]
            gpu: Default::default(),
        }
    }

    /// Compiles a function to machine code.
    pub fn compile(&mut self, func: &Function) -> Result<Code> {
        let code = self.start(func).and_then(|target| match target.arch() {
            #[cfg(feature = "amdgpu")]
            crate::Arch::Amdgpu => self.gpu.compile(func, target, &self.options, &mut self.report),
            arch => with_backend!(arch, T => self.run::<T>(func, &target)),
        });
        code.map_err(|error| func.blame(error))
    }

    fn run<T: Carrying>(&mut self, func: &Function, target: &Target) -> Result<Code> {
        self.run_folds::<T>(func, *target, true)?;
        let Self { options, report, folded, program, .. } = self;
        report.finished(Stage::Fold);

        self.lowering.run::<T>(folded, program, *target, options, report)?;
        report.finished(Stage::Lower);

        let is_optimising = options.opt_level == OptLevel::Speed;
        if is_optimising {
            self.flow.compute(folded, &self.lowering, program);
            self.delaying.run::<T>(folded, &mut self.flow, program);
            self.hoisting.run::<T>((folded, &self.flow, program), *target, options, report);
        }
        report.finished(Stage::Hoist);

        // Tuples say for themselves where their values should be.
        if is_optimising && !folded.has_intrinsics {
            self.fusing.run::<T>(program);
            self.stowing.run::<T>((folded, &self.flow, program), options);
        }
        if folded.has_intrinsics {
            crate::machine::tuples::plan::<T>(program, options.opt_level)?;
            if options.explain {
                crate::machine::tuples::explain_moves::<T>(folded, program, report);
            }
        }
        report.finished(Stage::Prepare);

        let allocation =
            self.allocator.get_or_insert_with(Allocator::new::<T>).run::<T>(program, options)?;
        report.finished(Stage::Allocate);

        let mut code = Code::empty(func, *target);
        self.emission.run::<T>(
            (folded, program, allocation),
            options,
            &mut report.stats,
            &mut code,
        )?;
        report.finished(Stage::Emit);
        Ok(code)
    }

    /// The target with the function's own features. Most functions have those of the one before.
    fn target_of(&mut self, func: &Function) -> Result<Target> {
        let (last, asked) = (&self.latest_features.0, &func.attributes);
        if (&last.cpu, &last.features) != (&asked.cpu, &asked.features) {
            self.latest_features = (asked.clone(), self.target.with_attributes(asked)?);
        }
        let target = self.latest_features.1;
        target.check_intrinsics(func)?;
        if func.involves_sme() { target.in_mode_of(func) } else { Ok(target) }
    }

    /// Starts the report on a function, and gives its target.
    fn start(&mut self, func: &Function) -> Result<Target> {
        let target = self.target_of(func)?;
        self.report.firings.clear();
        self.report.misses.clear();
        if self.options.explain {
            for &fold in Fold::ALL.iter().filter(|&&fold| !self.options.runs(fold)) {
                self.report.missed(fold, [0, 0], "it is off with these options");
            }
        }
        self.report.clock = self.options.time_stages.then(Instant::now);
        Ok(target)
    }

    fn run_folds<T: Backend>(
        &mut self,
        func: &Function,
        target: Target,
        legalize: bool,
    ) -> Result<()> {
        let needs = Needs { target, convention: T::CONVENTION, is_native: T::is_native, legalize };
        self.folder.run(func, &mut self.folded, needs, &self.options, &mut self.report)
    }

    /// The function after its folds, but before anything is expanded for the target.
    pub fn fold(&mut self, func: &Function) -> Result<Function> {
        let target = self.start(func).map_err(|error| func.blame(error))?;
        let outcome: Result<()> = match target.arch() {
            #[cfg(feature = "amdgpu")]
            crate::Arch::Amdgpu => {
                self.gpu.fold(func, &mut self.folded, target, &self.options, &mut self.report)
            }
            arch => with_backend!(arch, T => self.run_folds::<T>(func, target, false)),
        };
        outcome?;
        let mut folded = self.folded.clone();
        self.lowering.uses.compute(&folded);
        self.lowering.uses.prune(&mut folded);
        folded.verify()?;
        self.report.finished(Stage::Fold);
        Ok(folded)
    }

    /// What it compiles for.
    pub fn target(&self) -> Target {
        self.target
    }

    pub(crate) fn options(&self) -> &Options {
        &self.options
    }

    pub(crate) fn stats_mut(&mut self) -> &mut Stats {
        &mut self.report.stats
    }

    /// Totals over everything that this context has compiled.
    pub fn stats(&self) -> &Stats {
        &self.report.stats
    }

    /// The rules that fired for the latest function, in order, if [`Options::trace_rules`] is on.
    pub fn firings(&self) -> &[Firing] {
        &self.report.firings
    }

    /// Why folds did not fire in the latest function, if [`Options::explain`] is on.
    ///
    /// ```
    /// # #[cfg(feature = "aarch64")] {
    /// let text = "function %twice(i64, i64) -> i32x4 {
    ///     block0(v0: i64, v1: i64):
    ///         v2 = load.i32x4 v0
    ///         store v1, v1
    ///         v3 = load.i32x4 v0
    ///         v4 = iadd v2, v3
    ///         return v4
    ///     }";
    /// let mut options = eyot::Options::default();
    /// options.explain = true;
    /// let mut context = eyot::Context::new(eyot::Target::new("aarch64")?, options);
    /// context.compile(&eyot::clif::read(text)?[0])?;
    /// let miss = &context.misses()[0];
    /// assert_eq!((miss.line, miss.cause), (Some(5), Some(4)));
    /// # }
    /// # Ok::<(), eyot::Error>(())
    /// ```
    pub fn misses(&self) -> &[Miss] {
        &self.report.misses
    }
}
