//! Gives a module's data a place in the interpreter's memory.

use super::machine::Machine;
use super::memory::DATA;
use super::{Interpreter, Outcome};
use crate::ir::{Data, Module, Name};
use crate::{Error, Result, limits};

impl<'a> Interpreter<'a> {
    /// Adds the data and aliases of `module`, though not its functions, and runs its constructors.
    ///
    /// The data keeps its contents from one call to the next. Nothing guards it against stores.
    pub fn with_data(mut self, module: &'a Module) -> Result<Self> {
        let mut placed = Vec::new();
        for (data, binding) in &module.data {
            let start = self.data.len().next_multiple_of(data.checked(binding)?.align as usize);
            let end = start as u64 + data.size;
            limits::INTERPRETER_DATA.check(end)?;
            self.data.resize(end as usize, 0);
            self.data[start..][..data.bytes.len()].copy_from_slice(&data.bytes);
            self.name(&data.name, DATA + start as u64)?;
            placed.push((data, start));
        }
        for ((alias, _), (root, offset)) in module.aliases.iter().zip(module.alias_roots()?) {
            let address = self.address(root).map_err(|_| alias.dangling(root))?;
            self.name(&alias.name, address.wrapping_add_signed(offset))?;
            if let Some(&function) = self.by_name.get(&**root).filter(|_| offset == 0) {
                self.by_name.insert(&alias.name, function);
            }
        }
        for import in module.imports.iter().filter(|import| import.weak) {
            let address = self.address(&import.name).unwrap_or(0);
            self.addresses.insert(&import.name, address);
        }
        for (data, start) in placed {
            self.relocate(data, start).map_err(|error| data.blame(error))?;
        }
        self.construct(module)?;
        Ok(self)
    }

    fn address(&self, name: &str) -> Result<u64> {
        Machine::new(self, Vec::new()).address(name)
    }

    fn name(&mut self, name: &'a str, address: u64) -> Result<()> {
        if self.by_name.contains_key(name) || self.addresses.insert(name, address).is_some() {
            return Err(Error::defined_twice(Name(name)));
        }
        Ok(())
    }

    fn relocate(&mut self, data: &Data, start: usize) -> Result<()> {
        for field in &data.references {
            let (offset, len) = (start + field.offset as usize, field.bytes.into());
            let origin = if field.relative { DATA + offset as u64 } else { 0 };
            let target = self.address(&field.symbol)?.wrapping_add_signed(field.addend);
            let value = target.wrapping_sub(origin).to_le_bytes();
            self.data[offset..][..len].copy_from_slice(&value[..len]);
        }
        Ok(())
    }

    fn construct(&mut self, module: &Module) -> Result<()> {
        let mut hooks: Vec<_> = module.constructors.iter().collect();
        hooks.sort_by_key(|hook| hook.priority);
        hooks.into_iter().try_for_each(|hook| match self.call(&hook.function, &[])? {
            Outcome::Returned(_) => Ok(()),
            Outcome::Trapped(code) => Err(Error::invalid(format!(
                "the constructor {} traps with {code}",
                Name(&hook.function)
            ))),
        })
    }
}
