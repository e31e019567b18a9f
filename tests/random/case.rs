//! One generated program, the calls to make of it, and how the interpreter says that they end.

use eyot::gpu::{Argument, Grid};
use eyot::ir::{Function, Module, Scalar};
use eyot::{Interpreter, Outcome};
use std::collections::HashSet;
use std::fmt::{self, Display};

/// No generated call runs longer.
pub const MOST_STEPS: u64 = 50_000_000;

/// A kernel's inputs come in rows of so many words, in which each place has its own type.
pub const ROW_WORDS: usize = crate::kernels::body::ROW_BYTES / 8;

/// What a kernel's output holds before the launch.
const UNWRITTEN: u64 = 0x1111_1111_1111_1111;

#[derive(Clone)]
pub struct Case {
    pub module: Module,
    /// In the order of their functions, since data keeps its contents from one to the next.
    pub calls: Vec<Call>,
}

#[derive(Clone)]
pub enum Call {
    Run {
        function: String,
        args: Vec<Scalar>,
    },
    /// Of a function that the interpreter cannot run, with results from the generator's own model.
    Modelled {
        function: String,
        args: Vec<Scalar>,
        results: Vec<Scalar>,
    },
    Launch(Launch),
}

/// The kernel takes its output, its input, and then `values`.
#[derive(Clone)]
pub struct Launch {
    pub kernel: String,
    pub groups: usize,
    pub size: usize,
    pub output_words: usize,
    pub input_words: usize,
    /// Whole rows, which repeat to fill the input.
    pub inputs: Vec<u64>,
    pub values: Vec<Scalar>,
}

#[derive(PartialEq)]
pub enum Ending {
    Call(Outcome),
    /// The output of a launch.
    Left(Vec<u8>),
}

impl Case {
    pub fn read(text: &str, calls: Vec<Call>) -> eyot::Result<Self> {
        let module =
            eyot::clif::read_module(text).map_err(|it| it.with_source("generated", text))?;
        Ok(Self { module, calls })
    }

    /// How many functions the calls enter directly. Each of those is sure to run.
    pub fn entries(&self) -> usize {
        self.calls.iter().map(Call::function).collect::<HashSet<_>>().len()
    }

    pub fn instructions(&self) -> usize {
        self.module.functions().map(Function::instruction_count).sum()
    }

    pub fn is_modelled(&self) -> bool {
        self.calls.iter().any(|call| matches!(call, Call::Modelled { .. }))
    }

    pub fn endings(&self) -> eyot::Result<Vec<Ending>> {
        self.interpret(&self.calls, MOST_STEPS, false)
    }

    /// Whether each call ends within so many `steps`, and in the same way when the interpreter makes
    /// other choices for all that the IR leaves open.
    pub fn is_well_defined(&self, steps: u64) -> bool {
        let endings = |contrary| self.interpret(&self.calls, steps, contrary).ok();
        endings(false).is_some_and(|usual| Some(usual) == endings(true))
    }

    fn interpret(&self, calls: &[Call], steps: u64, contrary: bool) -> eyot::Result<Vec<Ending>> {
        let functions: Vec<_> = self.module.functions().cloned().collect();
        let mut interpreter =
            Interpreter::new(&functions).with_step_limit(steps).with_data(&self.module)?;
        if contrary {
            interpreter = eyot::internals::contrary(interpreter);
        }
        let end = |call: &Call| match call {
            Call::Run { function, args } => interpreter.call(function, args).map(Ending::Call),
            Call::Modelled { results, .. } => Ok(Ending::Call(Outcome::Returned(results.clone()))),
            Call::Launch(launch) => launch.interpret(&mut interpreter).map(Ending::Left),
        };
        calls.iter().map(end).collect()
    }

    /// The body of a filetest: the program, with each call and what it must give after its function.
    pub fn text(&self) -> eyot::Result<String> {
        // The runner interprets a launch itself.
        let runs = self.calls.iter().filter(|call| !matches!(call, Call::Launch(_))).cloned();
        let mut endings = self.interpret(&runs.collect::<Vec<_>>(), MOST_STEPS, false)?.into_iter();
        let (mut text, mut calls) = ("\n".to_owned(), self.calls.iter().peekable());
        let printed = self.module.to_string();
        let mut name = None;
        for line in printed.split_inclusive('\n') {
            text += line;
            let head = line.strip_prefix("function %").and_then(|rest| rest.split('(').next());
            name = head.or(name);
            while let Some(call) = calls.next_if(|it| line == "}\n" && name == Some(it.function()))
            {
                text += &match call {
                    Call::Launch(launch) => launch.to_string(),
                    Call::Run { function, args } | Call::Modelled { function, args, .. } => {
                        let expectation = expectation(endings.next());
                        format!("; run: %{function}({}) {expectation}\n", list(args))
                    }
                };
            }
        }
        assert!(calls.next().is_none(), "the calls are not in the order of their functions");
        Ok(text)
    }
}

fn expectation(ending: Option<Ending>) -> String {
    match ending {
        Some(Ending::Call(Outcome::Returned(results))) => format!("== [{}]", list(&results)),
        Some(Ending::Call(Outcome::Trapped(code))) => format!("traps {code}"),
        _ => panic!("no run line can say how the call ended"),
    }
}

pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Call {
    pub fn function(&self) -> &str {
        match self {
            Self::Run { function, .. } | Self::Modelled { function, .. } => function,
            Self::Launch(launch) => &launch.kernel,
        }
    }
}

impl Launch {
    fn interpret(&self, interpreter: &mut Interpreter) -> eyot::Result<Vec<u8>> {
        let filled = |words: &[u64], len| -> Vec<u8> {
            words.iter().cycle().take(len).flat_map(|word| word.to_le_bytes()).collect()
        };
        let mut output = filled(&[UNWRITTEN], self.output_words);
        let mut input = filled(&self.inputs, self.input_words);
        let mut args = vec![Argument::Buffer(&mut output), Argument::Buffer(&mut input)];
        args.extend(self.values.iter().copied().map(Argument::Value));
        let grid = Grid::new([self.groups as u32, 1, 1], [self.size as u32, 1, 1]);
        interpreter.launch(&self.kernel, &grid, &mut args)?;
        Ok(output)
    }
}

/// The lines of a filetest that make the launch and judge it.
impl Display for Launch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kernel, groups, size, output_words, input_words, inputs, values } = self;
        let inputs: Vec<_> = inputs.iter().map(|word| format!("{word:#x}")).collect();
        write!(f, "; launch: %{kernel}<groups={groups} size={size}>(")?;
        write!(f, "i64[{output_words}] = [{UNWRITTEN:#x}], ")?;
        write!(f, "i64[{input_words}] = [{}]", inputs.join(" "))?;
        values.iter().try_for_each(|value| write!(f, ", {value}"))?;
        writeln!(f, ")\n; expect: arg0 = interpreted")
    }
}
