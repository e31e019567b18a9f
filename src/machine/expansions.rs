//! What the expansions of all targets' pseudo-instructions have in common.

use super::{Backend, Emitter, Inst};
use crate::Error;

impl<T: Backend> Emitter<'_, T> {
    /// Emits code that is jumped over if `branch` is taken.
    #[inline]
    pub fn skipping(&mut self, branch: Inst, emit: impl FnOnce(&mut Self)) {
        let past = self.out.new_label();
        self.put_to(branch, past);
        emit(self);
        self.bind(past);
    }

    /// Fails the function, for a pseudo-instruction that has a row but no expansion.
    #[cold]
    pub fn lacks_expansion(&mut self, inst: &Inst) {
        let name = T::ROWS[usize::from(inst.op)].name;
        self.failure.get_or_insert(Error::internal(format!("`{name}` has no expansion")));
    }
}
