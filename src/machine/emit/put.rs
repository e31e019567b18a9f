//! What targets build code with: instructions, labels, trap sites and constants.

use crate::code::{Relocation, RelocationKind};
use crate::ir::{Symbol, TrapCode};
use crate::machine::{Backend, Emitter, Inst, Label};
use crate::{Error, TrapSite};

impl<T: Backend> Emitter<'_, T> {
    /// Emits a real instruction.
    #[inline]
    pub fn put(&mut self, inst: Inst) {
        if self.streaming.is_restricted() {
            self.check_mode(&inst);
        }
        self.put_in_any_mode(inst);
    }

    #[inline]
    pub fn put_in_any_mode(&mut self, inst: Inst) {
        if let Err(error) = self.out.put::<T>(self.target, &inst) {
            self.fail(error);
        }
    }

    /// Keeps the first error.
    #[cold]
    pub(in crate::machine) fn fail(&mut self, error: Error) {
        self.failure.get_or_insert(error);
    }

    /// Emits a memory access, as a trap site if the IR says that it may fault.
    #[inline]
    pub fn put_access(&mut self, inst: Inst) {
        if let Some(site) = self.trap {
            self.out.add_trap(site);
        }
        self.put(inst);
    }

    /// Emits an instruction that refers to `label`, in whatever form will reach it.
    #[inline]
    pub fn put_to(&mut self, inst: Inst, label: Label) {
        self.out.put_span(inst, label, T::reach_bytes(self.target, &inst, 0));
    }

    /// Emits instructions that the linker will fill in, and so in their long forms.
    pub fn put_relocated(
        &mut self,
        insts: &[Inst],
        kind: RelocationKind,
        symbol: &Symbol,
        addend: i32,
    ) {
        self.out.add_relocation(Relocation { offset: 0, kind, symbol: symbol.clone(), addend });
        for inst in insts {
            if let Err(error) = self.out.put_long::<T>(inst) {
                self.fail(error);
            }
        }
    }

    #[inline]
    pub fn bind(&mut self, label: Label) {
        self.end_shadow();
        (self.flags, self.unpaired) = (None, None);
        self.out.bind(label);
    }

    pub fn label_here(&mut self) -> Label {
        let label = self.out.new_label();
        self.bind(label);
        label
    }

    /// Pads out what is left of a stack map's shadow.
    #[inline]
    pub fn end_shadow(&mut self) {
        if self.out.shadow_left() > 0 {
            self.pad(self.out.shadow_left());
        }
    }

    pub(super) fn set_trap(&mut self, code: TrapCode) {
        self.trap = Some(TrapSite { offset: 0, code, source_position: None });
    }

    pub(super) fn clear_trap(&mut self) {
        self.trap = None;
    }

    /// The label of an instruction, out of the way, that raises the pending trap.
    pub(super) fn trap_label(&mut self) -> Label {
        let label = self.out.new_label();
        self.stubs.extend(self.trap.take().map(|site| (label, site)));
        label
    }

    /// Notes that the flags are now as `inst` leaves them.
    #[inline]
    pub fn note_flags(&mut self, inst: Inst) {
        self.flags = Some((inst, self.out.least_len()));
    }

    /// What was last noted, unless there has been any code or label since.
    #[inline]
    pub fn known_flags(&self) -> Option<Inst> {
        self.flags.filter(|&(_, at)| at == self.out.least_len()).map(|(inst, _)| inst)
    }

    /// The label of two or four words of the program's table, at a multiple of 16 bytes.
    #[cfg(feature = "x86_64")]
    pub fn aligned_constant(&mut self, first: i32, count: usize) -> Label {
        self.out.aligned_constant(&self.program.tabled[first as usize..][..count])
    }

    /// The label of the constants of a `constant_table`, which go after the code.
    pub fn constant_table(&mut self, first: i32, count: i32) -> Label {
        self.out.constants(&self.program.tabled[first as usize..][..count as usize])
    }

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
        self.fail(Error::internal(format!("`{name}` has no expansion")));
    }
}
