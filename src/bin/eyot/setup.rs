//! What to compile for: a file's `target` and `set` lines, and the flags that override them.

use crate::Result;
use crate::args::{Input, Level};
use crate::source::Source;
use eyot::clif::Directive;
use eyot::{Context, ErrorKind, OptLevel, Options, Target};
use std::fmt;

#[derive(Clone, PartialEq)]
pub struct Setup {
    pub target: Target,
    pub options: Options,
    /// How long an emulator's scalable vectors are to be, if it needs them.
    pub vector_bits: Option<u32>,
    /// How long they are to be in SME's streaming mode, if not `STREAMING_VECTOR`.
    pub streaming_bits: Option<u32>,
}

/// The fewest bits in a scalable vector.
pub const LEAST_VECTOR: u32 = 128;
/// More than that, so that code which takes one length for the other fails.
const STREAMING_VECTOR: u32 = 256;

/// An error, and the line of the directive that caused it.
type Refusal = (u32, eyot::Error);

impl Setup {
    /// `target` with the features of one of the file's `target` lines, and the settings for it.
    pub fn of_line(
        source: &Source,
        line: Option<&Directive>,
        mut target: Target,
    ) -> std::result::Result<Self, Refusal> {
        let (mut vector_bits, mut streaming_bits) = (None, None);
        if let Some(line) = line {
            for flag in &line.words[1..] {
                let length = |prefix| {
                    let bits: u32 = flag.strip_prefix(prefix)?.parse().ok()?;
                    (bits.is_power_of_two() && bits >= LEAST_VECTOR).then_some(bits)
                };
                if let lengths @ ((Some(_), _) | (_, Some(_))) = (length("vlen="), length("svlen="))
                {
                    vector_bits = lengths.0.or(vector_bits);
                    streaming_bits = lengths.1.or(streaming_bits);
                    continue;
                }
                target = target.with_clif_flag(flag).map_err(|error| (line.line, error))?;
                if ["has_v", "has_sve", "has_sve2"].contains(&flag.as_str()) {
                    vector_bits.get_or_insert(LEAST_VECTOR);
                }
            }
        }
        Ok(Self { target, options: settings(source, line)?, vector_bits, streaming_bits })
    }

    /// What the flags and the file ask for, or the host if neither names a target.
    pub fn choose(input: &Input, source: &Source) -> Result<Self> {
        let (line, target) = choose_target(input, source)?.ok_or_else(|| {
            let cause = match directives(source, "target").next() {
                Some(line) => source.blame_line(line.line, "eyot has none of the file's targets"),
                None => match source.file.module.triple() {
                    Some(triple) => format!("eyot cannot compile for {}'s `{triple}`", source.name),
                    None => "no target is named, and eyot cannot compile for this host".to_owned(),
                },
            };
            cause + "\n = help: add a target, such as `--target x86_64-linux-gnu`"
        })?;
        let setup = Self::of_line(source, line, target);
        let setup = setup.map_err(|(line, error)| source.blame_line(line, error))?;
        setup.with_flags(input).map_err(|error| error.to_string())
    }

    fn with_flags(mut self, input: &Input) -> eyot::Result<Self> {
        if let Some(cpu) = &input.cpu {
            self.target = self.target.with_cpu(cpu)?;
        }
        self.target = self.target.with_features(&input.features.join(","))?;
        self.options.opt_level = match input.level {
            Some(Level::Quick) => OptLevel::Quick,
            Some(Level::Speed) => OptLevel::Speed,
            None => self.options.opt_level,
        };
        for name in &input.no_fold {
            self.options.disable(name.parse()?);
        }
        self.options.constant_pools &= !input.no_constant_pools;
        self.options.check_allocation |= input.check_allocation;
        Ok(self)
    }

    /// The streaming length to emulate, if the target has SME or its line names one.
    pub fn streaming_length(&self) -> Option<u32> {
        let has_sme = self.target.to_string().split(' ').any(|word| word == "has_sme");
        self.streaming_bits.or(has_sme.then_some(STREAMING_VECTOR))
    }

    pub fn at_level(&self, level: OptLevel) -> Self {
        let mut setup = self.clone();
        setup.options.opt_level = level;
        setup
    }

    pub fn context(&self) -> Context {
        Context::new(self.target, self.options.clone())
    }
}

impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = if self.options.opt_level == OptLevel::Quick { 0 } else { 2 };
        let length = self.vector_bits.filter(|&bits| bits != LEAST_VECTOR);
        let length = length.map(|bits| format!(" vlen={bits}")).unwrap_or_default();
        let streaming =
            self.streaming_bits.map(|bits| format!(" svlen={bits}")).unwrap_or_default();
        write!(f, "{}{length}{streaming} -O{level}", self.target)
    }
}

pub fn directives<'a>(source: &'a Source, keyword: &str) -> impl Iterator<Item = &'a Directive> {
    source.file.directives.iter().filter(move |directive| directive.keyword == keyword)
}

/// The `target` lines that name a target that eyot has, each with its baseline.
pub fn usable_targets(source: &Source) -> Result<Vec<(&Directive, Target)>> {
    let mut usable = Vec::new();
    for line in directives(source, "target") {
        match Target::new(line.words.first().map_or("", String::as_str)) {
            Ok(target) => usable.push((line, target)),
            Err(error) if error.kind() == ErrorKind::Unsupported => {}
            Err(error) => return Err(source.blame_line(line.line, error)),
        }
    }
    Ok(usable)
}

/// The target before any features are added, and the file's line for it.
pub fn choose_target<'a>(
    input: &Input,
    source: &'a Source,
) -> Result<Option<(Option<&'a Directive>, Target)>> {
    let usable = usable_targets(source)?;
    if let Some(triple) = &input.target {
        let target = Target::new(triple).map_err(|error| error.to_string())?;
        let line = usable.iter().find(|(_, named)| named.arch() == target.arch());
        return Ok(Some((line.map(|&(line, _)| line), target)));
    }
    if directives(source, "target").next().is_some() {
        return Ok(usable.first().map(|&(line, target)| (Some(line), target)));
    }
    let named = source.file.module.triple().map_or_else(Target::host, Target::new);
    Ok(named.ok().map(|target| (None, target)))
}

/// Applies the `set` lines before `target`, and those that no `target` line follows.
pub fn settings(
    source: &Source,
    target: Option<&Directive>,
) -> std::result::Result<Options, Refusal> {
    let last = directives(source, "target").last().map_or(0, |last| last.line);
    let applies = |set: &&Directive| target.is_none_or(|t| set.line < t.line || set.line > last);
    let mut options = Options::default();
    for set in directives(source, "set").filter(applies) {
        for word in set.words.iter().filter(|&word| word != "inline") {
            if word == "no_constant_pools" {
                options.constant_pools = false;
                continue;
            }
            let applied = match word.strip_prefix("no_fold=") {
                Some(name) => name.parse().map(|fold| options.disable(fold)),
                None => options.apply_clif_setting(word),
            };
            applied.map_err(|error| (set.line, error))?;
        }
    }
    Ok(options)
}
