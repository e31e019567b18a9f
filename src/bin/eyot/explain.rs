//! `eyot explain`.

use crate::args::Input;
use crate::setup::Setup;
use crate::source::{Source, split_comment};
use crate::{Result, listing, output};
use eyot::ir::Function;
use eyot::{Context, Firing, Rule};
use std::collections::BTreeMap;

/// Lines of code by their numbers, without comments.
type Lines<'a> = BTreeMap<u32, &'a str>;

pub fn main(input: &Input) -> Result<()> {
    let source = Source::read(&input.file)?;
    let mut setup = Setup::choose(input, &source)?;
    setup.options.trace_rules = true;
    let definitions = &source.file.definitions;
    let functions: Vec<_> =
        definitions.iter().map(|d| source.function(d)).collect::<Result<_>>()?;
    if functions.is_empty() {
        return Err(format!("{} has no function to explain", source.name));
    }
    let lines = source.lines().map(|(number, line)| (number, split_comment(line).0.trim_end()));
    let lines: Lines = lines.filter(|(_, code)| !code.is_empty()).collect();
    let mut context = setup.context();
    for (index, func) in functions.into_iter().enumerate() {
        let start = definitions[index].line;
        let end = definitions.get(index + 1).map_or(u32::MAX, |next| next.line.max(start + 1));
        let close = lines.range(start..end).find(|(_, code)| code.trim() == "}");
        let end = close.map_or(end, |(number, _)| number + 1);
        let own = lines.range(start..end).map(|(&number, &code)| (number, code)).collect();
        let text = explain(&setup, &mut context, func, &own).map_err(|e| source.blame(&e))?;
        output::print(if index == 0 { text } else { format!("\n{text}") })?;
    }
    Ok(())
}

fn explain(
    setup: &Setup,
    context: &mut Context,
    func: &Function,
    lines: &Lines,
) -> eyot::Result<String> {
    let folded = context.fold(func)?;
    let code = context.compile(func)?;
    let frame = if code.stack_maps().is_empty() { "Frame" } else { "Frame and stack maps" };
    let sections = [
        ("Input".to_owned(), lines.iter().map(|(n, code)| format!("{n:>4}  {code}\n")).collect()),
        ("Rules that fired, by input line".to_owned(), rules(context.firings(), lines)),
        ("After folding".to_owned(), folded.to_string()),
        (format!("Assembly, {} bytes", code.bytes().len()), listing::assembly(&code)?),
        (frame.to_owned(), listing::frame(setup.target.arch(), &code)),
    ];
    let title = format!("{} for {setup}", func.name());
    let mut text = format!("{title}\n{}\n", "=".repeat(title.chars().count()));
    for (heading, body) in sections {
        text += &format!("\n{heading}:\n");
        text.extend(body.lines().map(|line| format!("  {line}").trim_end().to_owned() + "\n"));
    }
    Ok(text)
}

/// Each input line that a rule fired for, and under it those rules in the order of first firing.
fn rules(firings: &[Firing], lines: &Lines) -> String {
    let mut groups: BTreeMap<Option<u32>, Vec<(&Rule, usize)>> = BTreeMap::new();
    for firing in firings {
        let group = groups.entry(firing.line).or_default();
        match group.iter_mut().find(|(rule, _)| *rule == firing.rule) {
            Some((_, count)) => *count += 1,
            None => group.push((firing.rule, 1)),
        }
    }
    let width = firings.iter().map(|firing| firing.rule.name.len()).max().unwrap_or(0);
    let mut text = String::new();
    for (line, group) in groups {
        text += &match line.and_then(|line| lines.get_key_value(&line)) {
            Some((number, code)) => format!("{number:>4}  {}\n", shorten(code.trim())),
            None => "      (code with no line of its own)\n".to_owned(),
        };
        for (Rule { name, file, line, .. }, count) in group {
            let times = if count > 1 { format!(", {count} times") } else { String::new() };
            text += &format!("          {name:width$}  {file}:{line}{times}\n");
        }
    }
    if text.is_empty() { "none".to_owned() } else { text }
}

/// The whole line is in the section above.
fn shorten(code: &str) -> String {
    const WIDTH: usize = 80;
    match code.char_indices().nth(WIDTH) {
        Some((end, _)) => format!("{} ...", &code[..end]),
        None => code.to_owned(),
    }
}
