//! `eyot explain`: gathers what the compiler says of each function, to show as text or as a page.

mod html;
mod text;

use crate::args::Explain;
use crate::setup::Setup;
use crate::source::{Source, split_comment};
use crate::{Result, call, listing, output};
use eyot::ir::Function;
use eyot::{Context, Firing, Miss, Rule};
use std::collections::BTreeMap;

/// Lines of the input by their numbers, without comments.
type Lines<'a> = BTreeMap<u32, &'a str>;

/// A line of IR or assembly, and the line of the input that it comes from.
type Marked = (Option<u32>, String);

/// What happened to one function.
struct Story<'a> {
    name: &'a str,
    input: Lines<'a>,
    /// By input line: each rule in the order of its first firing, and how often it fired.
    rules: BTreeMap<Option<u32>, Vec<(&'static Rule, usize)>>,
    /// In order of line.
    misses: Vec<Miss>,
    folded: Vec<Marked>,
    assembly: Vec<Marked>,
    bytes: usize,
    frame_title: &'static str,
    frame: String,
}

pub fn main(args: &Explain) -> Result<()> {
    let mut source = Source::read(&args.input.file)?;
    let mut setup = Setup::choose(&args.input, &source)?;
    (setup.options.trace_rules, setup.options.explain) = (true, true);
    source.inline(&setup.options, args.input.inline)?;
    let definitions = &source.file.definitions;
    let chosen: Vec<_> = match args.function.is_empty() {
        true => (0..definitions.len()).collect(),
        false => {
            args.function.iter().map(|name| call::find(&source, name)).collect::<Result<_>>()?
        }
    };
    if chosen.is_empty() {
        return Err(format!("{} has no function to explain", source.name));
    }
    let lines = source.lines().map(|(number, line)| (number, split_comment(line).0.trim_end()));
    let lines: Lines = lines.filter(|(_, code)| !code.is_empty()).collect();
    let mut context = setup.context();
    let stories = chosen.into_iter().map(|index| {
        let start = definitions[index].line;
        let end = definitions.get(index + 1).map_or(u32::MAX, |next| next.line.max(start + 1));
        let close = lines.range(start..end).find(|(_, code)| code.trim() == "}");
        let end = close.map_or(end, |(number, _)| number + 1);
        let input = lines.range(start..end).map(|(&number, &code)| (number, code)).collect();
        let func = source.function(&definitions[index])?;
        Story::of(func, input, &mut context).map_err(|error| source.blame(&error))
    });
    let stories: Vec<_> = stories.collect::<Result<_>>()?;
    let Some(path) = &args.html else {
        let texts: Vec<_> = stories.iter().map(|story| text::tell(story, &setup)).collect();
        return output::print(texts.join("\n"));
    };
    let page = html::page(&source.name, &setup, &stories);
    if path == "-" { output::print(page) } else { output::save(path, page.as_bytes()) }
}

impl<'a> Story<'a> {
    fn of(func: &'a Function, input: Lines<'a>, context: &mut Context) -> eyot::Result<Self> {
        let folded = format!("{:#}", context.fold(func)?);
        let code = context.compile(func)?;
        let mut misses = context.misses().to_vec();
        misses.sort_by_key(|miss| miss.line);
        Ok(Self {
            name: func.name(),
            input,
            rules: by_line(context.firings()),
            misses,
            folded: folded.lines().map(take_mark).map(|(mark, ir)| (mark.flatten(), ir)).collect(),
            assembly: carry_marks(&listing::assembly(&code)?),
            bytes: code.bytes().len(),
            frame_title: if code.stack_maps().is_empty() {
                "Frame"
            } else {
                "Frame and stack maps"
            },
            frame: listing::frame(context.target().arch(), &code),
        })
    }
}

fn by_line(firings: &[Firing]) -> BTreeMap<Option<u32>, Vec<(&'static Rule, usize)>> {
    let mut groups: BTreeMap<_, Vec<(&Rule, usize)>> = BTreeMap::new();
    for firing in firings {
        let group = groups.entry(firing.line).or_default();
        match group.iter_mut().find(|(rule, _)| *rule == firing.rule) {
            Some((_, count)) => *count += 1,
            None => group.push((firing.rule, 1)),
        }
    }
    groups
}

/// Splits off the comments `line 12` or `no line` that end `text`, and gives what the last says.
fn take_mark(mut text: &str) -> (Option<Option<u32>>, String) {
    let mut mark = None;
    while let Some((rest, comment)) = text.rsplit_once("  ")
        && let Some((";" | "#" | "//", said)) = comment.split_once(' ')
        && let line = said.strip_prefix("line ").and_then(|number| number.parse().ok())
        && (line.is_some() || said == "no line")
    {
        (mark, text) = (mark.or(Some(line)), rest);
    }
    (mark, text.trim_end().to_owned())
}

/// In assembly, a mark holds until the next. Labels and data have none.
fn carry_marks(assembly: &str) -> Vec<Marked> {
    let mut current = None;
    let marked = assembly.lines().map(take_mark).map(|(mark, text)| {
        current = mark.unwrap_or(current);
        let is_instruction = text.starts_with(' ') && !text.trim_start().starts_with('.');
        (current.filter(|_| is_instruction), text)
    });
    marked.collect()
}
