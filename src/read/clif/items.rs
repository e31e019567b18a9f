//! What a module holds besides functions: data, aliases, imports and the like.

use super::cursor::{Cursor, Mark};
use crate::ir::Visibility;
use crate::ir::{Alias, Binding, Data, Hook, Import, Linkage, Module, Name, Reference, Symbol};
use crate::{Result, limits};
use rustc_hash::FxHashMap;

/// The words that start an item.
pub(super) const KEYWORDS: [&str; 7] =
    ["triple", "import", "data", "alias", "constructor", "destructor", "bind"];

#[derive(Default)]
pub(super) struct Items {
    pub module: Module,
    /// The `bind` lines that no function has claimed yet.
    pub bindings: FxHashMap<String, (Mark, Binding)>,
}

impl Items {
    /// Reads an item that starts with one of the [`KEYWORDS`].
    pub fn read(&mut self, text: &mut Cursor) -> Result<()> {
        let (start, module) = (text.mark(), &mut self.module);
        match text.word() {
            "triple" if module.triple.is_some() => {
                return Err(text.error(start, "the triple is given twice"));
            }
            "triple" => module.triple = Some(text.string()?),
            "import" => module.imports.push(text.import()?),
            "data" => module.data.push(text.data(start)?),
            "alias" => module.aliases.push(text.alias()?),
            "constructor" => module.constructors.push(text.hook()?),
            "destructor" => module.destructors.push(text.hook()?),
            _ => {
                if self.bindings.insert(text.name()?, (start, text.binding()?)).is_some() {
                    return Err(text.error(start, "the function is bound twice"));
                }
            }
        }
        Ok(())
    }

    pub fn finish(self, text: &Cursor) -> Result<Module> {
        match self.bindings.iter().min_by_key(|(_, (mark, _))| mark.line) {
            None => Ok(self.module),
            Some((name, &(mark, _))) => {
                Err(text.error(mark, format!("no function {} follows this line", Name(name))))
            }
        }
    }
}

impl Cursor<'_> {
    fn eat_named<T: Copy>(&mut self, names: &[(T, &str)]) -> Option<T> {
        self.eat_with(|word| names.iter().find(|row| row.1 == word).map(|row| row.0))
    }

    /// `word "string"`, if it is next.
    fn tagged(&mut self, word: &str) -> Result<Option<Symbol>> {
        self.eat_word(word).then(|| self.string().map(Symbol::from)).transpose()
    }

    /// `word 8`
    fn number<T: TryFrom<i64>>(&mut self, word: &str) -> Result<T> {
        self.expect_word(word)?;
        self.integer_as(&format!("`{word}`"))
    }

    fn binding(&mut self) -> Result<Binding> {
        Ok(Binding {
            linkage: self.eat_named(&Linkage::NAMES).unwrap_or_default(),
            visibility: self.eat_named(&Visibility::NAMES).unwrap_or_default(),
            section: self.tagged("section")?,
            comdat: self.tagged("comdat")?,
            retain: self.eat_word("retain"),
        })
    }

    fn import(&mut self) -> Result<Import> {
        Ok(Import {
            name: self.name()?.into(),
            weak: self.eat_word("weak"),
            visibility: self.eat_named(&Visibility::NAMES).unwrap_or_default(),
            thread_local: self.eat_word("tls"),
        })
    }

    fn alias(&mut self) -> Result<(Alias, Binding)> {
        let (name, binding) = (self.name()?.into(), self.binding()?);
        self.expect(b'=')?;
        let (target, offset) = (self.name()?.into(), self.offset()?);
        let size = if self.eat(b',') { self.number("size")? } else { 0 };
        Ok((Alias { name, target, offset, size }, binding))
    }

    fn hook(&mut self) -> Result<Hook> {
        let function = self.name()?.into();
        let priority = if self.eat(b',') { self.number("priority")? } else { Hook::PLAIN };
        Ok(Hook { priority, function })
    }

    fn data(&mut self, start: Mark) -> Result<(Data, Binding)> {
        let (mut data, binding) = (Data::zeroed(&self.name()?, 0), self.binding()?);
        self.expect(b'=')?;
        (data.writable, data.thread_local) = (self.eat_word("writable"), self.eat_word("tls"));
        (data.size, data.line) = (self.number("size")?, start.line);
        limits::DATA.check(data.size).map_err(|e| data.blame(e))?;
        if self.eat(b',') {
            data.align = self.number("align")?;
        }
        self.expect(b'{')?;
        while !self.eat(b'}') {
            match self.peek(0) {
                b'"' => data.bytes.extend(self.bytes()?),
                b'0'..=b'9' => data.references.push(self.reference()?),
                _ => return Err(self.unexpected("a string, an offset or `}`")),
            }
        }
        Ok((data, binding))
    }

    fn reference(&mut self) -> Result<Reference> {
        let offset = self.integer_as("an offset")?;
        self.expect(b':')?;
        let kind = self.eat_named(&Reference::KINDS);
        let (bytes, relative) =
            kind.ok_or_else(|| self.expected("`address`, `distance32` or `distance64`"))?;
        let (symbol, addend) = (self.name()?.into(), self.offset()?);
        Ok(Reference { offset, symbol, addend, bytes, relative })
    }
}
