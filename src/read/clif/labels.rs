//! From the numbers in the text, which may be sparse and used early, to dense indices.

use super::Reader;
use super::cursor::{Mark, numbered};
use crate::ir::{Block, Slot, Type, Value};
use crate::{Error, Result};
use rustc_hash::FxHashMap;

/// What a label such as `ss3` names. Values have a table of their own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Slot,
    Global,
    Signature,
    Callee,
    Region,
    Block,
    Constant,
    DynamicType,
    DynamicSlot,
    /// A global that is the scale of dynamic types.
    Scale,
}

impl Kind {
    pub fn prefix(self) -> &'static str {
        ["ss", "gv", "sig", "fn", "region", "block", "const", "dt", "dss", "gv"][self as usize]
    }

    pub fn of_declaration(word: &str) -> Option<(Self, u32)> {
        use Kind::*;
        let kinds = [Slot, Global, Signature, Callee, Region, Constant, DynamicType, DynamicSlot];
        kinds.into_iter().find_map(|kind| Some((kind, numbered(word, kind.prefix())?)))
    }
}

#[derive(Default)]
pub(super) struct Labels {
    indices: FxHashMap<(Kind, u32), u32>,
    /// The label that a signature written inside a callee's declaration takes.
    pub next_signature: u32,
    pub old_regions: [Option<u32>; 3],
}

impl Labels {
    /// The scale that a word like `gv0` names, if it names one.
    pub fn scale(&self, word: &str) -> Option<u32> {
        self.indices.get(&(Kind::Scale, numbered(word, Kind::Scale.prefix())?)).copied()
    }
}

/// Marks a stand-in for a value that is not defined yet. The other bits index `Values::early`.
const EARLY: u32 = 1 << 31;

#[derive(Default)]
pub(super) struct Values {
    /// An alias maps to what it names, which may be a stand-in.
    by_label: FxHashMap<u32, Value>,
    /// The label and place of each use that came before its definition.
    early: Vec<(u32, Mark)>,
    /// Results whose types follow from an operand whose own was not known.
    pub untyped: Vec<Untyped>,
    /// Type suffixes to hold against such operands.
    pub suffixes: Vec<(Value, Type, Mark)>,
    /// Values that stand for no label, such as the constant of an `iadd_imm`.
    pub unlabelled: Vec<Value>,
}

#[derive(Clone, Copy)]
pub(super) struct Untyped {
    pub result: Value,
    pub slot: Slot,
    pub operand: Value,
    pub mark: Mark,
}

impl Reader<'_, '_> {
    pub(super) fn declare(&mut self, kind: Kind, label: u32, index: u32, mark: Mark) -> Result<()> {
        if kind == Kind::Signature {
            self.labels.next_signature = self.labels.next_signature.max(label.saturating_add(1));
        }
        match self.labels.indices.insert((kind, label), index) {
            None => Ok(()),
            Some(_) => {
                Err(self.invalid(mark, format!("{}{label} is defined twice", kind.prefix())))
            }
        }
    }

    pub(super) fn find(&self, kind: Kind, label: u32, mark: Mark) -> Result<u32> {
        let index = self.labels.indices.get(&(kind, label)).copied();
        index.ok_or_else(|| self.invalid(mark, format!("{}{label} is not defined", kind.prefix())))
    }

    /// Reads the label of something that is already declared.
    pub(super) fn reference(&mut self, kind: Kind) -> Result<u32> {
        let mark = self.text.mark();
        let label = self.text.label(kind.prefix())?;
        self.find(kind, label, mark)
    }

    /// Makes `label` name `value`, which keeps its own label if it has one.
    pub(super) fn alias(&mut self, label: u32, value: Value, mark: Mark) -> Result<()> {
        match self.values.by_label.insert(label, value) {
            None => Ok(()),
            Some(_) => Err(self.invalid(mark, format!("v{label} is defined twice"))),
        }
    }

    pub(super) fn define(&mut self, label: u32, value: Value, mark: Mark) -> Result<()> {
        self.func.value_labels.resize(self.func.nodes.len(), u32::MAX);
        self.func.value_labels[value.index()] = label;
        self.alias(label, value, mark)
    }

    /// Reads an operand.
    #[inline]
    pub(super) fn value(&mut self) -> Result<Value> {
        let mark = self.text.mark();
        let label = self.text.eat_label("v").ok_or_else(|| self.text.expected("a value"))?;
        Ok(self.values.by_label.get(&label).copied().unwrap_or_else(|| {
            self.values.early.push((label, mark));
            Value(EARLY | (self.values.early.len() as u32 - 1))
        }))
    }

    /// The type of an operand, if the text so far shows it.
    pub(super) fn known_type(&self, value: Value) -> Option<Type> {
        self.func.nodes.get(value.index()).map(|node| node.ty).filter(|&ty| ty != Type::VOID)
    }

    pub(super) fn check_suffix(&self, operand: Value, suffix: Type, mark: Mark) -> Result<()> {
        let found = self.func.ty(operand);
        if found == suffix {
            return Ok(());
        }
        let name = self.func.value_name(operand);
        Err(self.invalid(mark, format!("the suffix is {suffix}, but {name} has type {found}")))
    }

    #[cold]
    pub(super) fn invalid(&self, mark: Mark, message: String) -> Error {
        self.text.place(mark, Error::invalid(message))
    }

    /// Settles everything that was used before its definition.
    pub(super) fn resolve(&mut self) -> Result<()> {
        for (index, &mark) in self.targets.iter().enumerate() {
            let label = self.func.edges[index].to.0;
            self.func.edges[index].to = Block(self.find(Kind::Block, label, mark)?);
        }
        self.func.value_labels.resize(self.func.nodes.len(), u32::MAX);
        let free = (0..).filter(|label| !self.values.by_label.contains_key(label));
        for (value, label) in self.values.unlabelled.iter().zip(free) {
            self.func.value_labels[value.index()] = label;
        }
        if self.values.early.is_empty() {
            return Ok(());
        }
        let meanings = self.resolve_early()?;
        let real = |v: Value| if v.0 < EARLY { v } else { meanings[(v.0 - EARLY) as usize] };
        self.func.rename_operands(real);
        self.values.untyped.iter_mut().for_each(|entry| entry.operand = real(entry.operand));
        self.infer_types()?;
        let mut suffixes = self.values.suffixes.iter();
        suffixes.try_for_each(|&(operand, ty, mark)| self.check_suffix(real(operand), ty, mark))
    }

    /// What each stand-in means. A chain of aliases is walked once.
    fn resolve_early(&self) -> Result<Vec<Value>> {
        let Values { early, by_label, .. } = &self.values;
        let mut meanings = vec![Value::NOTHING; early.len()];
        let mut chain = Vec::new();
        for first in 0..early.len() {
            let mut value = Value(EARLY | first as u32);
            while let Some(index) = value.0.checked_sub(EARLY).map(|index| index as usize) {
                let (label, mark) = early[index];
                if chain.len() > early.len() {
                    return Err(self.invalid(mark, format!("v{label} is an alias of itself")));
                }
                chain.push(index);
                value = match (meanings[index], by_label.get(&label)) {
                    (Value::NOTHING, Some(&next)) => next,
                    (Value::NOTHING, None) => {
                        return Err(self.invalid(mark, format!("v{label} is not defined")));
                    }
                    (known, _) => known,
                };
            }
            chain.drain(..).for_each(|index| meanings[index] = value);
        }
        Ok(meanings)
    }

    /// Types each untyped result, after the one that it depends on.
    fn infer_types(&mut self) -> Result<()> {
        let untyped = std::mem::take(&mut self.values.untyped);
        let mut chain = Vec::new();
        for &first in &untyped {
            chain.push(first);
            while let Some(&Untyped { result, slot, operand, mark }) = chain.last() {
                let ty = self.func.ty(operand);
                let earlier = untyped.binary_search_by_key(&operand.0, |entry| entry.result.0);
                match (slot.result_type(ty), earlier) {
                    (_, Ok(index)) if ty == Type::VOID && chain.len() <= untyped.len() => {
                        chain.push(untyped[index]);
                    }
                    (Type::VOID, _) => {
                        let name = self.func.value_name(result);
                        let error = self.invalid(mark, format!("nothing gives {name} a type"));
                        return Err(error.help("check its operands, or add a suffix like `.i32`"));
                    }
                    (ty, _) => {
                        self.func.nodes[result.index()].ty = ty;
                        chain.pop();
                    }
                }
            }
        }
        Ok(())
    }
}
