//! The test of a file that has a C program beside it.

use super::batch::Batch;
use super::file::FileTest;
use super::report::Verdict;
use crate::execute::Toolchain;
use crate::{Result, tools};
use eyot::Code;
use eyot::object::Object;
use std::path::Path;

impl FileTest<'_> {
    /// Links the program `main` with each batch of code, and wants each to exit with 0.
    pub fn driver_test(&self, main: &Path) -> Verdict {
        let definitions = 0..self.source.file.definitions.len();
        if let Some(verdict) = definitions.into_iter().find_map(|index| self.unreadable(index)) {
            return verdict;
        }
        let mut verdict = self.plan.lack().map(Verdict::skipped).unwrap_or_default();
        for toolchain in &self.suite.toolchains {
            self.drive(toolchain, main, &mut verdict);
        }
        verdict
    }

    fn drive(&self, toolchain: &Toolchain, main: &Path, verdict: &mut Verdict) {
        let mut driver = None;
        for batch @ Batch { setup, .. } in self.compiled_for(toolchain.arch()) {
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
                    driver.run(self.object(batch)?, &machine, self.suite.args.timeout.get())?;
                    let called = driver.imports().filter_map(|name| self.source.find(name).ok());
                    called.for_each(|index| batch.note_checked(index));
                    Ok(())
                }),
            };
            ended.unwrap_or_else(|message| verdict.fail(setup, message));
        }
    }

    fn object(&self, Batch { setup, results, .. }: &Batch<Code>) -> Result<Vec<u8>> {
        let (file, blame) = (&self.source.file, |error| self.source.blame(&error));
        let mut object = Object::from_module(&file.module, &mut setup.context()).map_err(blame)?;
        for (definition, code) in file.definitions.iter().zip(results.iter().flatten()) {
            object.add(code.clone()?, definition.binding.clone()).map_err(blame)?;
        }
        object.elf().map_err(blame)
    }
}
