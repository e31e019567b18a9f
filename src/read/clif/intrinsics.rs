//! `intrinsic aarch64.sme.mopa.nxv4f32(0, v1, v1, v2, v3)`.

use super::Reader;
use super::body::Head;
use crate::Result;
use crate::ir::{Intrinsic, Value};
use smallvec::SmallVec;

impl<'a> Reader<'a, '_> {
    /// Reads an intrinsic, and gives it and the number of its results.
    pub(super) fn intrinsic(&mut self, head: Head<'a>) -> Result<(Value, usize)> {
        if self.open(head)?.suffix.is_some() {
            return Err(self.invalid(head.mark, "an intrinsic's types are part of its name".into()));
        }
        let (mark, name) = (self.text.mark(), self.text.literal("an intrinsic's name")?);
        let number = Intrinsic::find(name);
        let number = number.ok_or_else(|| self.text.place(mark, Intrinsic::unknown(name)))?;
        let (mut values, mut literals) = (SmallVec::<[_; 12]>::new(), SmallVec::<[_; 2]>::new());
        self.text.expect(b'(')?;
        self.list(b')', |this| match this.text.peek(0) {
            b'v' => this.value().map(|value| values.push(value)),
            _ => this.text.integer().map(|literal| literals.push(literal)),
        })?;
        let node = self.func.intrinsic_node(number, &literals).with(self.func.add_list(&values));
        let inst = self.func.append(head.block, node, head.position);
        Ok((inst, Intrinsic::get(number).results.len()))
    }
}
