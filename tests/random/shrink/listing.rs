//! A program as the lines that it prints as, in a form that can be edited.

use crate::case::{Call, Case, list};
use crate::table::{OPCODES, Opcode};
use eyot::ir::{Signature, Type};
use std::collections::BTreeMap;
use std::fmt::{self, Display};

/// The number in `v7`.
pub type Value = u32;

#[derive(Clone)]
pub struct Listing {
    /// The definition of each piece of data.
    pub data: Vec<String>,
    pub functions: Vec<Function>,
    pub calls: Vec<Call>,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub signature: Signature,
    pub declarations: Vec<String>,
    pub blocks: Vec<Block>,
    pub types: BTreeMap<Value, Type>,
}

#[derive(Clone)]
pub struct Block {
    pub number: u32,
    pub is_cold: bool,
    pub params: Vec<Value>,
    pub insts: Vec<Inst>,
}

#[derive(Clone)]
pub struct Inst {
    pub results: Vec<Value>,
    /// From the opcode on.
    pub text: String,
}

pub struct Edge {
    pub to: u32,
    /// Values, or a `try_call`'s `ret0` and the like.
    pub args: Vec<String>,
}

fn ends_word(c: char) -> bool {
    !c.is_ascii_alphanumeric() && c != '_'
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(ends_word).filter(|word| !word.is_empty())
}

/// The number in a word such as `block3`.
pub fn number(word: &str, prefix: &str) -> Option<u32> {
    word.strip_prefix(prefix)?.parse().ok()
}

pub fn values(text: &str) -> Vec<Value> {
    words(text).filter_map(|word| number(word, "v")).collect()
}

impl Inst {
    pub fn new(results: &[Value], text: impl Into<String>) -> Self {
        Self { results: results.to_vec(), text: text.into() }
    }

    pub fn name(&self) -> &str {
        words(&self.text).next().unwrap_or_default()
    }

    /// A `try_call` has none.
    pub fn opcode(&self) -> Option<&'static Opcode> {
        OPCODES.get(self.name())
    }

    pub fn operands(&self) -> Vec<Value> {
        values(&self.text)
    }

    pub fn is_constant(&self) -> bool {
        self.name().ends_with("const")
    }

    /// Changes the number in each word that is `prefix` and a number.
    pub fn renumber(&mut self, prefix: &str, new: impl Fn(u32) -> u32) {
        let pieces = self.text.split_inclusive(ends_word).map(|piece| {
            let word = piece.trim_end_matches(ends_word);
            match number(word, prefix) {
                Some(old) => format!("{prefix}{}{}", new(old), &piece[word.len()..]),
                None => piece.to_owned(),
            }
        });
        self.text = pieces.collect();
    }

    pub fn edges(&self) -> Vec<Edge> {
        self.text.split("block").skip(1).map(|piece| Edge::read(piece).0).collect()
    }

    pub fn edit_edges(&mut self, edit: impl Fn(&mut Edge)) {
        let mut pieces = self.text.split("block");
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for (mut edge, rest) in pieces.map(Edge::read) {
            edit(&mut edge);
            text += &format!("{edge}{rest}");
        }
        self.text = text;
    }
}

impl Edge {
    /// Reads what follows `block`, and gives the rest of the text too.
    fn read(text: &str) -> (Self, &str) {
        let (to, rest) = text.split_at(text.find(ends_word).unwrap_or(text.len()));
        let listed = rest.strip_prefix('(').and_then(|rest| rest.split_once(')'));
        let (args, rest) = listed.unwrap_or(("", rest));
        let to = to.parse().expect("a block has a number");
        (Self { to, args: words(args).map(str::to_owned).collect() }, rest)
    }
}

impl Listing {
    pub fn of(case: &Case) -> Self {
        let printed = format!("\n{}", case.module);
        let head = printed.split("\nfunction ").next().unwrap_or_default();
        let data = head.split("\ndata ").skip(1).map(|rest| format!("data {}\n", rest.trim_end()));
        let functions = case.module.functions().map(Function::of).collect();
        Self { data: data.collect(), functions, calls: case.calls.clone() }
    }

    /// Fails if the edits have left something that the verifier refuses.
    pub fn case(&self) -> eyot::Result<Case> {
        let functions: String = self.functions.iter().map(Function::to_string).collect();
        Case::read(&(self.data.concat() + &functions), self.calls.clone())
    }
}

impl Function {
    fn of(func: &eyot::ir::Function) -> Self {
        let (mut declarations, mut blocks) = (Vec::new(), Vec::<Block>::new());
        let text = func.to_string();
        for line in text.lines().skip(1).map(str::trim).filter(|it| !["", "}"].contains(it)) {
            let label = words(line).next().and_then(|word| number(word, "block"));
            match (label, blocks.last_mut()) {
                (Some(number), _) => {
                    let (is_cold, params) = (line.ends_with("cold:"), values(line));
                    blocks.push(Block { number, is_cold, params, insts: Vec::new() });
                }
                (None, None) => declarations.push(line.to_owned()),
                (None, Some(block)) => {
                    let (results, text) = line.split_once(" = ").unwrap_or(("", line));
                    block.insts.push(Inst::new(&values(results), text));
                }
            }
        }
        // What a `try_call` gives has no number in text that was read.
        let numbered = eyot::internals::values(func).map(|(name, ty)| (values(&name)[0], ty));
        let types = numbered.filter(|&(value, _)| value != Value::MAX).collect();
        let (name, signature) = (func.name().to_owned(), func.signature().clone());
        Self { name, signature, declarations, blocks, types }
    }

    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }

    pub fn insts_mut(&mut self) -> impl Iterator<Item = &mut Inst> {
        self.blocks.iter_mut().flat_map(|block| &mut block.insts)
    }

    pub fn edges(&self) -> impl Iterator<Item = Edge> {
        self.blocks.iter().flat_map(|block| block.insts.last()).flat_map(Inst::edges)
    }

    pub fn block(&self, number: u32) -> &Block {
        self.blocks.iter().find(|block| block.number == number).expect("an edge leads to a block")
    }

    /// The values that each parameter of a block is given.
    pub fn arguments(&self) -> BTreeMap<Value, Vec<Value>> {
        let mut given = BTreeMap::<_, Vec<_>>::new();
        for edge in self.edges() {
            for (&param, arg) in self.block(edge.to).params.iter().zip(&edge.args) {
                given.entry(param).or_default().extend(number(arg, "v"));
            }
        }
        given
    }

    pub fn definitions(&self) -> BTreeMap<Value, &Inst> {
        self.insts().flat_map(|inst| inst.results.iter().map(move |&value| (value, inst))).collect()
    }

    pub fn new_value(&mut self, ty: Type) -> Value {
        let value = self.types.keys().last().map_or(0, |last| last + 1);
        self.types.insert(value, ty);
        value
    }

    /// Makes each user of `old` use `new`.
    pub fn replace(&mut self, old: Value, new: Value) {
        let name = format!("v{old}");
        for inst in self.insts_mut().filter(|inst| inst.text.contains(&name)) {
            inst.renumber("v", |value| if value == old { new } else { value });
        }
    }

    /// Numbers the values and blocks from 0, in the order of the text.
    pub fn renumber(&mut self) {
        let defined = self.blocks.iter().flat_map(|block| {
            block.params.iter().chain(block.insts.iter().flat_map(|inst| &inst.results))
        });
        let values: BTreeMap<_, _> = defined.copied().zip(0..).collect();
        let blocks: BTreeMap<_, _> = self.blocks.iter().map(|it| it.number).zip(0..).collect();
        self.types = values.iter().map(|(old, &new)| (new, self.types[old])).collect();
        for block in &mut self.blocks {
            block.number = blocks[&block.number];
            block.params.iter_mut().for_each(|param| *param = values[param]);
            for inst in &mut block.insts {
                inst.results.iter_mut().for_each(|result| *result = values[result]);
                inst.renumber("v", |old| values[&old]);
                inst.renumber("block", |old| blocks[&old]);
            }
        }
    }
}

fn write_label(f: &mut fmt::Formatter<'_>, number: u32, items: String) -> fmt::Result {
    if items.is_empty() { write!(f, "block{number}") } else { write!(f, "block{number}({items})") }
}

impl Display for Edge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_label(f, self.to, list(&self.args))
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "function %{}{} {{", self.name, self.signature)?;
        self.declarations.iter().try_for_each(|line| writeln!(f, "{line}"))?;
        for Block { number, is_cold, params, insts } in &self.blocks {
            let params = params.iter().map(|param| format!("v{param}: {}", self.types[param]));
            write_label(f, *number, list(params))?;
            writeln!(f, "{}:", if *is_cold { " cold" } else { "" })?;
            for Inst { results, text } in insts {
                let equals = if results.is_empty() { "" } else { " = " };
                writeln!(f, "{}{equals}{text}", list(results.iter().map(|it| format!("v{it}"))))?;
            }
        }
        writeln!(f, "}}")
    }
}
