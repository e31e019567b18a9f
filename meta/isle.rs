//! Runs cranelift-isle over `isle/`, and adapts its output.
//!
//! Two changes are made to the generated Rust. Its `Context` trait is dropped in favour of a
//! concrete type `C`, so that targets share their external terms as ordinary methods. And each
//! rule reports to `C::fired`, which serves `eyot explain` and rule coverage.

use super::Result;
use cranelift_isle::ast::Def;
use cranelift_isle::codegen::CodegenOptions;
use cranelift_isle::error::Errors;
use cranelift_isle::files::Files;
use cranelift_isle::lexer::Lexer;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// ISLE declarations made from a table, with the methods behind them, one on each line.
pub struct Generated {
    pub name: &'static str,
    pub isle: String,
    pub rust: String,
}

struct Rule {
    name: String,
    file: String,
    line: usize,
}

/// Compiles sets of rules, and numbers the rules across all of them.
pub struct Compiler {
    out: PathBuf,
    rules: Vec<Rule>,
    by_name: HashMap<String, usize>,
}

impl Compiler {
    pub fn new(out: &Path) -> Result<Self> {
        fs::create_dir_all(out.join("cranelift"))?;
        cranelift_codegen_meta::generate_isle(&out.join("cranelift"))?;
        Ok(Self { out: out.to_owned(), rules: Vec::new(), by_name: HashMap::new() })
    }

    /// A file by cranelift-codegen-meta, less its comments.
    fn borrowed(&self, name: &str, comment: &str) -> Result<String> {
        let text = fs::read_to_string(self.out.join("cranelift").join(name))?;
        let code = text.lines().filter_map(|line| line.split(comment).next());
        Ok(code.map(str::trim_end).collect::<Vec<_>>().join("\n"))
    }

    /// The names of CLIF's instructions, one on each line.
    pub fn clif_opcodes(&self) -> Result<String> {
        let text = self.borrowed("clif_lower.isle", ";;")?;
        let terms = text.lines().filter(|line| line.ends_with(" Inst)"));
        let names = terms.filter_map(|line| line.strip_prefix("(decl ")?.split(' ').next());
        Ok(names.collect::<Vec<_>>().join("\n"))
    }

    /// Compiles `inputs` (files or folders in `isle/`) into `{unit}_rules.rs`.
    pub fn compile(&mut self, unit: &str, generated: &[Generated], inputs: &[&str]) -> Result<()> {
        let mut sources = vec![("(numerics)".to_owned(), self.borrowed("numerics.isle", ";;")?)];
        sources.extend(generated.iter().map(|part| (part.name.to_owned(), part.isle.clone())));
        for input in inputs {
            for path in files_in(&format!("isle/{input}"))? {
                sources.push((path.clone(), fs::read_to_string(path)?));
            }
        }
        let files = Arc::new(Files::from_names_and_contents(sources));
        let mut defs = Vec::new();
        for (file, text) in files.file_texts.iter().enumerate() {
            let parsed = Lexer::new(file, text).and_then(cranelift_isle::parser::parse);
            let report = |error| format!("{}", Errors::new(vec![error], files.clone()));
            defs.extend(parsed.map_err(report)?);
        }
        let numbers = self.number_rules(&files, &defs)?;
        let options = CodegenOptions { exclude_global_allow_pragmas: true, ..Default::default() };
        let code = cranelift_isle::compile::compile(files, &defs, &options)
            .map_err(|errors| format!("{errors}"))?;

        let mut code = adapt(&code, &numbers);
        let called: HashSet<String> = (code.split("C::").skip(1))
            .filter_map(|rest| Some(rest.split_once('(')?.0.to_owned()))
            .collect();
        let numerics = self.borrowed("isle_numerics.rs", "//")?;
        let numerics = numerics.split("#[inline]").skip(1).filter_map(|method| {
            Some(format!("#[inline]{}}}", method.split_once("\n        }")?.0))
        });
        let tables = generated.iter().flat_map(|part| part.rust.lines()).map(str::to_owned);
        line!(code, "impl C<'_> {{");
        for method in numerics.chain(tables) {
            let name = method.split_once("fn ").and_then(|(_, rest)| rest.split_once('('));
            if name.is_some_and(|(name, _)| called.contains(name)) {
                line!(code, "{method}");
            }
        }
        Ok(fs::write(self.out.join(format!("{unit}_rules.rs")), code + "}\n")?)
    }

    /// Maps each rule's position, as cranelift-isle prints it, to the rule's number.
    fn number_rules(&mut self, files: &Files, defs: &[Def]) -> Result<HashMap<String, usize>> {
        let mut numbers = HashMap::new();
        for def in defs {
            let Def::Rule(rule) = def else { continue };
            let file = files.file_names[rule.pos.file].clone();
            let before = &files.file_texts[rule.pos.file][..rule.pos.offset];
            let line = before.matches('\n').count() + 1;
            let Some(name) = rule.name.as_ref().map(|name| name.0.clone()) else {
                return Err(format!("{file}:{line}: every rule needs a name").into());
            };
            // A name is unique within its folder, so targets may use the same names.
            let folder = file.rsplit_once('/').map_or("", |(folder, _)| folder);
            let number =
                *self.by_name.entry(format!("{folder}/{name}")).or_insert(self.rules.len());
            match self.rules.get(number) {
                None => self.rules.push(Rule { name, file, line }),
                Some(other) if other.file == file && other.line == line => {}
                Some(other) => {
                    let (first, at) = (&other.file, other.line);
                    return Err(format!("{file}:{line}: {first}:{at} is also named {name}").into());
                }
            }
            numbers.insert(rule.pos.pretty_print_line(files), number);
        }
        Ok(numbers)
    }

    /// The table of all rules, by number.
    pub fn index(&self) -> String {
        let mut out = "static RULES: &[Rule] = &[\n".to_owned();
        for Rule { name, file, line } in &self.rules {
            line!(out, "Rule {{ name: {name:?}, file: {file:?}, line: {line} }},");
        }
        out + "];\n"
    }
}

fn files_in(path: &str) -> Result<Vec<String>> {
    if Path::new(path).is_file() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path).map_err(|error| format!("{path}: {error}"))? {
        files.push(format!("{path}/{}", entry?.file_name().to_string_lossy()));
    }
    files.retain(|file| file.ends_with(".isle"));
    files.sort();
    Ok(files)
}

fn adapt(code: &str, numbers: &HashMap<String, usize>) -> String {
    let mut out = "use super::*;\n".to_owned();
    let starts = ["/// Internal type", "// Generated as internal constructor"];
    for text in code.lines().skip_while(|text| !starts.iter().any(|s| text.starts_with(s))) {
        let mut text = text.replace("<C: Context>", "").replace("pub ", "pub(crate) ");
        // cranelift-isle forgets to copy a matched enum that a partial term returns as it is.
        if text.contains(" = Some(v") && text.matches('(').count() == 1 {
            text = text.replace(");", ".clone());");
        }
        line!(out, "{text}");
        if let Some(position) = text.trim_start().strip_prefix("// Rule at ") {
            line!(out, "ctx.fired({});", numbers[position.trim_end_matches('.')]);
        }
    }
    out
}
