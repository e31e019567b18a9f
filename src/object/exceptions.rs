//! The data that goes with a function that has a personality.
//!
//! Its table is read-only, so it reaches the personality and the types through words of their own,
//! which a loader can fill in.

use super::Object;
use crate::ir::{Binding, Data, Linkage, Reference, Symbol};
use crate::unwind::lsda::{self, Lsda};
use crate::{Code, Result};

/// The name of a function's table.
pub(super) fn table_of(code: &Code) -> String {
    format!("GCC_except_table.{}", code.name)
}

/// The name of the word that holds a function's personality.
pub(super) fn personality_of(code: &Code) -> Option<String> {
    code.personality.as_ref().map(|personality| word_for(&personality.routine))
}

/// The name of the word that holds a symbol's address.
fn word_for(symbol: &str) -> String {
    format!("DW.ref.{symbol}")
}

impl Object {
    /// Takes a function's name. If it has a personality, adds its table and the words that are new.
    pub(super) fn claim_function(&mut self, code: &Code, binding: &Binding) -> Result<()> {
        let Some(personality) = &code.personality else { return self.claim(&code.name) };
        let name: Symbol = table_of(code).into();
        if !self.defined.contains(&code.name) {
            self.claim(&name)?;
        }
        self.claim(&code.name)?;
        for symbol in personality.symbols() {
            let word = Data::zeroed(&word_for(symbol), 8).with_address(0, symbol, 0);
            if self.defined.insert(word.name.clone()) {
                self.module.data.push((word, Linkage::Local.into()));
            }
        }
        let Lsda { bytes, types } = Lsda::new(code, personality, false);
        let field = |(offset, ty): (usize, &Symbol)| Reference {
            offset: offset as u64,
            bytes: 4,
            relative: true,
            symbol: word_for(ty).into(),
            addend: 0,
        };
        let references = types.into_iter().map(field).collect();
        let table = Data { references, align: 1, ..Data::new(&name, bytes) };
        // A linker that drops the function drops this too.
        let local = Binding { comdat: binding.comdat.clone(), ..Linkage::Local.into() };
        self.module.data.push((table, local.in_section(lsda::SECTION)));
        Ok(())
    }
}
