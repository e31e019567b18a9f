//! The test of a file that has a C program beside it.

use super::file::{Batch, FileTest, NO_TARGET};
use super::report::Verdict;
use crate::execute::Toolchain;
use crate::{Result, tools};
use eyot::Code;
use eyot::object::Object;
use std::path::Path;

impl FileTest<'_> {
    /// Links the program `main` with each of `compiled`, and wants each to exit with 0.
    pub fn driver_test(&self, main: &Path, compiled: &[Batch<Code>]) -> Verdict {
        let definitions = 0..self.source.file.definitions.len();
        if let Some(verdict) = definitions.into_iter().find_map(|index| self.unreadable(index)) {
            return verdict;
        }
        let mut verdict = Verdict::default();
        if let Some(reason) = self.plan.refusal().or(compiled.is_empty().then_some(NO_TARGET)) {
            verdict.skip(reason);
        }
        for toolchain in &self.suite.toolchains {
            let own = compiled.iter().filter(|batch| batch.0.target.arch() == toolchain.arch());
            self.drive(toolchain, main, own, &mut verdict);
        }
        verdict
    }

    fn drive<'a>(
        &self,
        toolchain: &Toolchain,
        main: &Path,
        batches: impl Iterator<Item = &'a Batch<Code>>,
        verdict: &mut Verdict,
    ) {
        let mut driver = None;
        for batch @ (setup, _) in batches {
            let has_sme = setup.streaming_length().is_some();
            let compiler = if has_sme { tools::sme_clang().map(drop) } else { Ok(()) };
            let ended = match compiler.and_then(|()| toolchain.machine(setup)) {
                Err(why) if !tools::are_required() => {
                    verdict.skip(&why);
                    continue;
                }
                machine => machine.and_then(|machine| {
                    let driver =
                        driver.get_or_insert_with(|| toolchain.driver(main, has_sme)).as_mut();
                    let driver = driver.map_err(|message| message.clone())?;
                    driver.run(self.object(batch)?, &machine, self.suite.args.timeout.get())
                }),
            };
            ended.unwrap_or_else(|message| verdict.fail(setup, message));
        }
    }

    fn object(&self, (setup, codes): &Batch<Code>) -> Result<Vec<u8>> {
        let (file, blame) = (&self.source.file, |error| self.source.blame(&error));
        let mut object = Object::from_module(&file.module, &mut setup.context()).map_err(blame)?;
        for (definition, code) in file.definitions.iter().zip(codes.iter().flatten()) {
            object.add(code.clone()?, definition.binding.clone()).map_err(blame)?;
        }
        object.elf().map_err(blame)
    }
}
