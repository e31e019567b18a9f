//! Many programs of one family as one filetest, and what is done when that fails.

use crate::case::Case;
use crate::families::{Family, GPU, Platform, SETTINGS, architecture};
use crate::runner::{Fault, Runner};
use crate::shrink::shrink;
use eyot::Fold;
use fastrand::Rng;
use libtest_mimic::Failed;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

/// The first lines of a filetest.
#[derive(Clone)]
pub struct Header {
    pub target: &'static str,
    /// What follows each `set`.
    pub settings: Vec<String>,
    /// Whether the calls are also interpreted from the text, before and after folding.
    pub interprets: bool,
}

impl Header {
    /// Without a fold, lowering meets shapes that it otherwise would not.
    pub fn random(target: &'static str, rng: &mut Rng) -> Self {
        let settings = SETTINGS.iter().filter(|_| target != GPU).map(|&it| (it.to_owned(), 4));
        let folds = Fold::ALL.iter().map(|fold| (format!("no_fold={fold}"), 8));
        let chosen = settings.chain(folds).filter(|&(_, rarity)| rng.u8(..rarity) == 0);
        Self { target, settings: chosen.map(|it| it.0).collect(), interprets: rng.u8(..4) == 0 }
    }

    fn lines(&self, tests: &str) -> String {
        let settings: String = self.settings.iter().map(|it| format!("set {it}\n")).collect();
        format!("{tests}{settings}target {}\n", self.target)
    }

    pub fn filetest(&self, cases: &[Case]) -> eyot::Result<String> {
        let interprets = self.interprets && !cases.iter().any(Case::is_modelled);
        let tests = if interprets { "test interpret\ntest optimize\n" } else { "" };
        let bodies = cases.iter().map(Case::text).collect::<eyot::Result<String>>()?;
        Ok(self.lines(&format!("{tests}test run\n")) + &bodies)
    }

    /// A filetest that only compiles, which is far quicker than one that links and runs.
    fn compilation(&self, case: &Case) -> String {
        format!("{}\n{}", self.lines("test compile\n"), case.module)
    }
}

pub struct Batch {
    pub name: String,
    pub header: Header,
    pub cases: Vec<Case>,
}

/// What a batch that fails leaves behind: a small filetest that fails too.
pub struct Finding {
    pub path: PathBuf,
    fault: Fault,
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fault.0.lines().take(12).try_for_each(|line| writeln!(f, "{line}"))?;
        write!(f, "kept {}", self.path.display())
    }
}

impl Batch {
    /// At least so many `functions` have calls of their own.
    pub fn new(
        family: &Family,
        target: &'static str,
        seed: u64,
        functions: usize,
    ) -> eyot::Result<Self> {
        // Each target gets other programs from one seed.
        let stir = |seed: u64, byte: u8| Rng::with_seed(seed ^ u64::from(byte) << 56).u64(..);
        let mut rng = Rng::with_seed(target.bytes().fold(seed, stir));
        let header = Header::random(target, &mut rng);
        let platform = Platform::new(target, &header.settings);
        let (mut cases, mut count) = (Vec::new(), 0);
        while count < functions {
            let case = (family.generate)(&format!("p{}", cases.len()), platform, &mut rng)?;
            count += case.entries();
            cases.push(case);
        }
        let name = format!("{}-{}-{seed}", family.name, architecture(target));
        Ok(Self { name, header, cases })
    }

    pub fn check(&self, runner: &Runner) -> Result<Option<Finding>, Failed> {
        let Some(mut fault) = runner.test(&self.header.filetest(&self.cases)?)? else {
            return Ok(None);
        };
        let mut cases = &self.cases[..];
        'halving: while cases.len() > 1 {
            for half in cases.chunks(cases.len().div_ceil(2)) {
                if let Some(found) = runner.test(&self.header.filetest(half)?)? {
                    (cases, fault) = (half, found);
                    continue 'halving;
                }
            }
            break;
        }
        let text = match cases {
            [case] => reduce(runner, self.header.clone(), case, &fault)?,
            // It takes more than one program.
            _ => self.header.filetest(cases)?,
        };
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}.clif", self.name));
        std::fs::write(&path, &text)?;
        Ok(Some(Finding { path, fault: runner.test(&text)?.unwrap_or(fault) }))
    }
}

/// A filetest of as little of `case` and `header` as still gives the same kind of `fault`.
fn reduce(
    runner: &Runner,
    mut header: Header,
    case: &Case,
    fault: &Fault,
) -> Result<String, Failed> {
    let refusal = runner.test(&header.compilation(case))?;
    let kind = refusal.as_ref().unwrap_or(fault).kind();
    let fails = |header: &Header, case: &Case| {
        let text = match refusal {
            Some(_) => Some(header.compilation(case)),
            None => header.filetest(std::slice::from_ref(case)).ok(),
        };
        text.and_then(|text| runner.test(&text).ok()?).is_some_and(|fault| fault.kind() == kind)
    };
    let case = shrink(case, |case| fails(&header, case))
        .map_err(|why| format!("{why}:\n{}\n{}", case.module, fault.0))?;
    for index in (0..header.settings.len()).rev() {
        let mut plainer = header.clone();
        plainer.settings.remove(index);
        if fails(&plainer, &case) {
            header = plainer;
        }
    }
    header.interprets = true;
    Ok(header.filetest(&[case])?)
}
