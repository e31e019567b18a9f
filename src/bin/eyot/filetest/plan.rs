//! What a file asks for. A file that would test less than it seems to is refused.

use super::Suite;
use super::checks::{Check, Subject};
use super::comments::{Comment, Word};
use crate::Result;
use crate::setup::{self, Setup, directives};
use crate::source::Source;
use eyot::{Arch, ErrorKind, OptLevel, Target};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Interpret,
    Run,
    Compile,
    Optimize,
    Verifier,
}

const KINDS: [(&str, Kind); 5] = [
    ("interpret", Kind::Interpret),
    ("run", Kind::Run),
    ("compile", Kind::Compile),
    ("optimize", Kind::Optimize),
    ("verifier", Kind::Verifier),
];

/// Whether `name` may follow `test`.
pub fn is_kind(name: &str) -> bool {
    KINDS.iter().any(|row| row.0 == name)
}

pub struct Plan<'a> {
    kinds: Vec<Kind>,
    /// One for each `target` line that is to be tested, without repeats.
    pub setups: Vec<Setup>,
    /// The `target` lines that ask for something that eyot lacks.
    refusals: Vec<(Arch, eyot::Error)>,
    pub checks: Vec<Check<'a>>,
}

impl<'a> Plan<'a> {
    pub fn read(
        suite: &Suite,
        source: &Source,
        comments: &'a [Comment],
        has_driver: bool,
    ) -> Result<Self> {
        let kinds = read_kinds(source)?;
        let mut plan = Self { kinds, setups: Vec::new(), refusals: Vec::new(), checks: Vec::new() };
        plan.read_setups(source)?;
        for comment in comments {
            plan.admit(comment).map_err(|cause| source.blame_line(comment.line, cause))?;
        }
        if has_driver && !plan.has(Kind::Run) {
            return Err("the C driver beside the file needs `test run`".to_owned());
        }
        if plan.has(Kind::Run) || plan.has(Kind::Interpret) {
            let is_driven = has_driver && !plan.has(Kind::Interpret);
            if !is_driven && !comments.iter().any(|it| it.is_call() || it.word == Word::Launch) {
                return Err("the file asks to run its functions, but has no run line".to_owned());
            }
            source.check_names()?;
        }
        if source.file.definitions.is_empty() && !has_driver {
            return Err("the file has no function".to_owned());
        }
        plan.setups.retain(|setup| suite.covers(setup.target.arch()));
        for bits in plan.setups.iter_mut().filter_map(|setup| setup.vector_bits.as_mut()) {
            *bits = suite.args.vlen.max(*bits);
        }
        plan.refusals.retain(|&(arch, _)| suite.covers(arch));
        Ok(plan)
    }

    /// Why a `target` line that should be tested cannot be.
    fn refusal(&self) -> Option<&str> {
        self.refusals.first().map(|(_, error)| error.message())
    }

    /// Why a test that needs a `target` line is skipped, if it is.
    pub fn lack(&self) -> Option<&str> {
        self.refusal()
            .or(self.setups.is_empty().then_some("the file names no target that eyot has"))
    }

    /// Why a run or launch line is skipped, if it is. The interpreter needs no target.
    pub fn lack_for_runs(&self) -> Option<&str> {
        if self.setups.is_empty() && !self.has(Kind::Interpret) {
            self.lack()
        } else {
            self.refusal().filter(|_| self.has(Kind::Run))
        }
    }

    /// The setups to compile with: each at both levels, if any test needs machine code.
    pub fn to_compile(&self) -> Vec<Setup> {
        let mut all = Vec::new();
        for setup in self.setups.iter().filter(|_| self.has(Kind::Run) || self.has(Kind::Compile)) {
            for setup in [OptLevel::Quick, OptLevel::Speed].map(|level| setup.at_level(level)) {
                if !all.contains(&setup) {
                    all.push(setup);
                }
            }
        }
        all
    }

    /// The setups to fold with.
    pub fn to_fold(&self) -> Vec<Setup> {
        if self.has(Kind::Optimize) { self.setups.clone() } else { Vec::new() }
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.kinds.contains(&kind)
    }

    fn read_setups(&mut self, source: &Source) -> Result<()> {
        // Settings are checked even where they are for another architecture.
        if let Err((line, error)) = setup::settings(source, None)
            && error.kind() != ErrorKind::Unsupported
        {
            return Err(source.blame_line(line, error));
        }
        let usable = setup::usable_targets(source)?.into_iter();
        let mut targets: Vec<_> = usable.map(|(line, target)| (Some(line), target)).collect();
        if directives(source, "target").next().is_none() {
            if self.has(Kind::Run) || self.has(Kind::Compile) {
                return Err("`test run` and `test compile` need a `target` line".to_owned());
            }
            // Any target will do for folding.
            let any = ["riscv64", "aarch64", "x86_64"]
                .into_iter()
                .find_map(|name| Target::new(name).ok());
            targets.extend(any.map(|target| (None, target)));
        }
        for (line, target) in targets {
            match Setup::of_line(source, line, target) {
                Ok(setup) if self.setups.contains(&setup) => {}
                Ok(setup) => self.setups.push(setup),
                Err((_, error)) if error.kind() == ErrorKind::Unsupported => {
                    self.refusals.push((target.arch(), error));
                }
                Err((line, error)) => return Err(source.blame_line(line, error)),
            }
        }
        Ok(())
    }

    /// Makes sure that some test will look at `comment`.
    fn admit(&mut self, comment: &'a Comment) -> Result<()> {
        let wanted: &[Kind] = match comment.word {
            Word::Run | Word::Print | Word::Launch | Word::Expect => {
                &[Kind::Run, Kind::Interpret, Kind::Optimize]
            }
            Word::Error => &[Kind::Verifier],
            _ => &[Kind::Compile, Kind::Optimize],
        };
        self.require(comment, wanted)?;
        if !comment.is_check() {
            return Ok(());
        }
        let default = if self.has(Kind::Compile) { Subject::Assembly } else { Subject::Ir };
        let Some(check) = Check::read(comment, default)? else { return Ok(()) };
        if check.subject == Subject::Ir {
            self.require(comment, &[Kind::Optimize])?;
        }
        let applies = self.setups.iter().any(|setup| check.applies_to(setup.target));
        if !applies && !comment.qualifier.is_empty() && self.refusals.is_empty() {
            return Err(format!("no `target` line matches `{}`", comment.qualifier));
        }
        self.checks.push(check);
        Ok(())
    }

    fn require(&self, comment: &Comment, any: &[Kind]) -> Result<()> {
        if any.iter().any(|&kind| self.has(kind)) {
            return Ok(());
        }
        let names = KINDS.iter().filter(|row| any.contains(&row.1));
        let names: Vec<_> = names.map(|row| format!("`test {}`", row.0)).collect();
        Err(format!("`{}` needs {}", comment.whole, names.join(" or ")))
    }
}

fn read_kinds(source: &Source) -> Result<Vec<Kind>> {
    let help = format!("\n = help: the tests are {}", KINDS.map(|row| row.0).join(", "));
    let kinds = directives(source, "test").map(|line| {
        let name = line.words.join(" ");
        let kind = KINDS.iter().find(|row| row.0 == name).map(|row| row.1);
        kind.ok_or_else(|| source.blame_line(line.line, format!("unknown test `{name}`{help}")))
    });
    let kinds = kinds.collect::<Result<Vec<_>>>()?;
    if kinds.is_empty() { Err(format!("the file has no `test` line{help}")) } else { Ok(kinds) }
}
