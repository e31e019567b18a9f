//! Launch lines: each is one test of a kernel, with the `expect` lines that follow it.

use super::batch::read_back;
use super::comments::{Comment, Word};
use super::file::FileTest;
use super::plan::Kind;
use super::report::{Report, Verdict};
use crate::Result;
use crate::kernels::{self, Buffer, Given, Launch};
use std::collections::HashSet;

enum Expectation {
    /// An argument's elements, and their relative tolerance.
    Holds(usize, Buffer, f64),
    Checksum(usize, u32),
    /// The launch ends in an error with this text.
    Fails(String),
}

struct Case {
    launch: Launch,
    /// The index of the kernel's definition.
    kernel: usize,
    expectations: Vec<Expectation>,
}

impl Case {
    fn judge(&self, ended: Result<Vec<Given>>) -> Result<()> {
        let mut unnamed: Vec<_> = self.launch.args.iter().map(Some).collect();
        for expectation in &self.expectations {
            let buffer = |index| buffer(ended.as_ref()?, index);
            match *expectation {
                Expectation::Fails(ref text) => {
                    return match ended {
                        Ok(_) => Err("the launch does not fail".to_owned()),
                        Err(error) if error.contains(text) => Ok(()),
                        Err(error) => Err(error),
                    };
                }
                Expectation::Holds(index, ref expected, tolerance) => {
                    let difference = buffer(index)?.difference(expected, tolerance);
                    difference.map_or(Ok(()), |it| Err(format!("arg{index}{it}")))?;
                    unnamed[index] = None;
                }
                Expectation::Checksum(index, expected) => {
                    match crc32fast::hash(&buffer(index)?.bytes) {
                        found if found == expected => unnamed[index] = None,
                        found => return Err(format!("the CRC-32 of arg{index} is {found:#010x}")),
                    }
                }
            }
        }
        for (index, pair) in unnamed.into_iter().zip(ended?).enumerate() {
            if let (Some(Given::Buffer(before)), Given::Buffer(after)) = pair
                && let Some(change) = after.difference(before, 0.0)
            {
                return Err(format!(
                    "no `expect` line lets arg{index} change, but arg{index}{change}"
                ));
            }
        }
        Ok(())
    }
}

fn buffer(args: &[Given], index: usize) -> Result<&Buffer> {
    match args.get(index) {
        Some(Given::Buffer(buffer)) => Ok(buffer),
        _ => Err(format!("arg{index} is not a buffer")),
    }
}

impl FileTest<'_> {
    /// Counts each launch line, and gives the definitions whose faults those lines would show.
    pub fn launch_lines(&self, report: &mut Report) -> HashSet<usize> {
        let lines =
            self.comments.iter().filter(|it| matches!(it.word, Word::Launch | Word::Expect));
        let (lines, mut shown): (Vec<_>, HashSet<_>) = (lines.collect(), HashSet::new());
        for lines in lines.chunk_by(|_, next| next.word == Word::Expect) {
            let verdict = self.read_case(lines).map_or_else(Verdict::failure, |case| {
                shown.insert(case.kernel);
                self.launch_everywhere(&case)
            });
            let title = lines[0].whole.split_inclusive('>').next().unwrap_or_default();
            self.count(report, lines[0].line, title, verdict);
        }
        shown
    }

    fn read_case(&self, lines: &[&Comment]) -> Result<Case> {
        let [Comment { word: Word::Launch, text, .. }, _, ..] = lines else {
            return Err("a `launch` line and one or more `expect` lines go together".to_owned());
        };
        let launch = Launch::read(text, Some(self.source))?;
        let mut case =
            Case { kernel: self.source.find(&launch.name)?, launch, expectations: Vec::new() };
        for Comment { text, line, .. } in &lines[1..] {
            let expectation = self.read_expectation(text, &case);
            case.expectations.push(expectation.map_err(|cause| format!("line {line}: {cause}"))?);
        }
        Ok(case)
    }

    fn read_expectation(&self, text: &str, case: &Case) -> Result<Expectation> {
        const FORMS: &str = "expected `argN = VALUES`, `argN crc32 0xSUM` or `error TEXT`";
        let (first, rest) = text.split_once([' ', '\t']).ok_or(FORMS)?;
        if first == "error" {
            return Ok(Expectation::Fails(rest.trim().to_owned()));
        }
        let index = first.strip_prefix("arg").and_then(|index| index.parse().ok()).ok_or(FORMS)?;
        let (args, rest) = (&case.launch.args, rest.trim());
        if let Some(sum) = rest.strip_prefix("crc32 0x") {
            return Ok(Expectation::Checksum(index, u32::from_str_radix(sum, 16).or(Err(FORMS))?));
        }
        let rest = rest.strip_prefix('=').ok_or(FORMS)?;
        let (values, tolerance) = rest.split_once(" within ").unwrap_or((rest, "0"));
        let tolerance = tolerance.trim().parse().map_err(|_| "`within` takes a number")?;
        let expected = match values.trim() {
            "interpreted" => buffer(&self.interpret_case(case)?, index)?.clone(),
            _ => buffer(args, index)?.refilled(values, args)?,
        };
        Ok(Expectation::Holds(index, expected, tolerance))
    }

    fn interpret_case(&self, case: &Case) -> Result<Vec<Given>> {
        let kernel = self.source.function(&self.source.file.definitions[case.kernel])?;
        case.launch.interpret(self.source, std::slice::from_ref(kernel))
    }

    fn launch_everywhere(&self, case: &Case) -> Verdict {
        let (mut verdict, plan, source) = (Verdict::default(), &self.plan, self.source);
        // Says whether the kernel's results are known to be right.
        let mut judge = |place: String, ended: Result<Result<Vec<Given>>>| {
            let has_results = matches!(ended, Ok(Ok(_)));
            let judged = ended.and_then(|ended| case.judge(ended));
            judged.map_err(|message| verdict.fail(place, message)).is_ok() && has_results
        };
        if let Some(path) = &self.suite.args.code_object {
            let bytes = std::fs::read(path).map_err(|error| format!("cannot be read: {error}"));
            judge(path.display().to_string(), bytes.map(|bytes| case.launch.emulate(&bytes)));
            return verdict;
        }
        if plan.has(Kind::Interpret) {
            judge("interpreter".to_owned(), Ok(self.interpret_case(case)));
        }
        for batch in &self.folded {
            let Some(kernel) = &batch.results[case.kernel] else { continue };
            let kernel = kernel.as_ref().map_err(String::clone).and_then(read_back);
            let ended = kernel.map(|kernel| case.launch.interpret(source, &[kernel]));
            if judge(format!("interpreter after folding for {}", batch.setup), ended) {
                batch.note_checked(case.kernel);
            }
        }
        for batch in self.compiled.iter().filter(|_| plan.has(Kind::Run)) {
            let Some(code) = batch.results[case.kernel].clone() else { continue };
            let bytes =
                code.and_then(|it| kernels::code_object(source, &mut batch.setup.context(), it));
            if judge(batch.setup.to_string(), bytes.map(|bytes| case.launch.emulate(&bytes))) {
                batch.note_checked(case.kernel);
            }
        }
        if let Some(reason) = plan.lack_for_runs() {
            verdict.skip(reason);
        }
        verdict
    }
}
