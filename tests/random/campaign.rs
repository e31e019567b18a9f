//! `scripts/fuzz-code`: batches for one architecture, until so many functions have passed.

use crate::batch::Batch;
use crate::case::Case;
use crate::families::{ARCHITECTURES, FAMILIES, Family};
use crate::runner::Runner;
use clap::Parser;
use clap::builder::PossibleValuesParser;
use libtest_mimic::Failed;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

/// Compares random functions, as machine code at both levels, with the interpreter
#[derive(Parser)]
#[command(name = "fuzz-code", bin_name = "scripts/fuzz-code")]
pub struct Campaign {
    #[arg(long, value_name = "ARCH", value_parser = ARCHITECTURES)]
    target: String,
    /// Go on until at least this many have run and agreed
    #[arg(long, value_name = "N")]
    functions: usize,
    /// The seed of the first batch; each later batch takes the next
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Use only this generator [default: each in turn]
    #[arg(long, value_parser = PossibleValuesParser::new(FAMILIES.iter().map(|it| it.name)))]
    family: Option<String>,
    /// Stop after this many batches have failed
    #[arg(long, value_name = "N", default_value_t = 1)]
    faults: usize,
    /// Test this binary [default: the one built from the checkout]
    #[arg(long, value_name = "PATH")]
    eyot: Option<PathBuf>,
}

/// What has passed.
#[derive(Clone, Copy, Default)]
struct Tally {
    functions: usize,
    calls: usize,
    instructions: usize,
}

impl Tally {
    fn add(&mut self, case: &Case) {
        self.functions += case.entries();
        self.calls += case.calls.len();
        self.instructions += case.instructions();
    }
}

impl Campaign {
    pub fn main(self) -> ExitCode {
        match self.run() {
            Ok(0) => ExitCode::SUCCESS,
            Ok(_) => ExitCode::FAILURE,
            Err(error) => {
                eprintln!("error: {}", error.message().unwrap_or_default());
                ExitCode::FAILURE
            }
        }
    }

    /// Gives the number of faults.
    fn run(&self) -> Result<usize, Failed> {
        let runner = self.eyot.clone().map_or_else(Runner::default, |eyot| Runner { eyot });
        let is_wanted = |family: &&Family| self.family.as_ref().is_none_or(|it| it == family.name);
        let suits = |family: &&Family| !family.targets_on(&self.target).is_empty();
        let families: Vec<_> = FAMILIES.iter().filter(suits).collect();
        if !families.iter().any(is_wanted) {
            return Err(format!("that family has no programs for {}", self.target).into());
        }
        let (mut tallies, mut total) = (BTreeMap::<_, Tally>::new(), Tally::default());
        let (mut seeds, mut faults) = (self.seed.., 0);
        while total.functions < self.functions && faults < self.faults {
            let seed = seeds.next().ok_or("the seeds have run out")?;
            let (round, turn) = (seed as usize / families.len(), seed as usize % families.len());
            let Some(family) = Some(families[turn]).filter(is_wanted) else { continue };
            let targets = family.targets_on(&self.target);
            let target = targets[round % targets.len()];
            let batch = Batch::new(family, target, seed, family.in_campaign)?;
            let verdict = batch.check(&runner)?;
            for case in batch.cases.iter().filter(|_| verdict.is_none()) {
                tallies.entry(family.name).or_default().add(case);
                total.add(case);
            }
            faults += usize::from(verdict.is_some());
            let verdict =
                verdict.map_or(format!("{} so far", total.functions), |it| it.to_string());
            println!("seed {seed}, {} on {target}: {verdict}", family.name);
        }
        for (name, Tally { functions, calls, instructions }) in
            tallies.into_iter().chain([("total", total)])
        {
            println!("{name}: {functions} functions, {calls} calls, {instructions} instructions");
        }
        println!("seeds {}..{}: {faults} failed", self.seed, seeds.start);
        Ok(faults)
    }
}
