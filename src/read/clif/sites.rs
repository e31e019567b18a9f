//! The literal operands of stack maps, patchpoints and statepoints.

use super::Reader;
use super::labels::Kind;
use crate::Result;
use crate::ir::{
    Callable, FuncRef, List, Node, Opcode, RootData, SigRef, Site, SiteData, StackSlot, Type,
};

/// The id of a call with CLIF's `stack_map`, which gives none. It is LLVM's default.
const UNNAMED_STATEPOINT: u64 = 0xabcd_ef00;

impl Reader<'_, '_> {
    /// The id and the size.
    pub(super) fn site(&mut self) -> Result<Site> {
        let id = self.site_literal("id")? as u64;
        self.text.expect(b',')?;
        let start = self.text.mark();
        let bytes = self.site_literal("size")?;
        let bytes = u32::try_from(bytes)
            .map_err(|_| self.text.error(start, format!("a site's size cannot be {bytes}")))?;
        Ok(self.func.add_site(SiteData { id, bytes, ..SiteData::default() }))
    }

    fn site_literal(&mut self, what: &str) -> Result<i64> {
        let start = self.text.mark();
        if self.text.eat_label("v").is_some() {
            let error = self.invalid(start, format!("a site's {what} must be a constant"));
            return Err(error.help("write the number itself"));
        }
        self.text.integer()
    }

    /// `fn0(v1), [v2]`, and what a statepoint has after that.
    pub(super) fn site_call(&mut self, node: Node) -> Result<List> {
        let callee = if self.text.peek_word().starts_with("sig") {
            let signature = SigRef(self.reference(Kind::Signature)?);
            self.text.expect(b',')?;
            match self.text.peek(0) {
                b'v' => Callable::Pointer(signature, self.value()?),
                _ => Callable::Address(signature, self.text.integer()? as u64),
            }
        } else {
            Callable::Function(FuncRef(self.reference(Kind::Callee)?))
        };
        let (site, start) = (node.get::<Site>().index(), self.text.mark());
        self.func.sites[site].callee = Some(callee);
        let args = self.values_between(b'(', b')')?;
        let signature = self.func.site_signature(&self.func.sites[site]);
        let count = signature.map_or(0, |s| self.func.signatures[s.index()].params.len());
        if count != args.len as usize {
            let message = format!("the callee takes {count} arguments, not {}", args.len);
            return Err(self.invalid(start, message));
        }
        self.text.expect(b',')?;
        self.values_between(b'[', b']')?;
        while node.op == Opcode::Statepoint && self.text.eat(b',') {
            if self.text.eat_word("llvm") {
                self.func.sites[site].llvm = self.llvm_header()?;
            } else {
                self.func.sites[site].roots = self.roots()?;
            }
        }
        Ok(self.end_list(args, callee))
    }

    /// Turns a call that goes on with `stack_map=[...]` into a statepoint.
    pub(super) fn call_with_roots(&mut self, call: Node) -> Result<Node> {
        let callee = match call.op {
            Opcode::Call => Callable::Function(call.get()),
            Opcode::CallIndirect => Callable::Pointer(call.get(), call.args[0]),
            _ => return Err(self.invalid(self.text.mark(), "a tail call has no stack map".into())),
        };
        let (id, roots) = (UNNAMED_STATEPOINT, self.roots()?);
        let site = SiteData { id, callee: Some(callee), roots, ..SiteData::default() };
        let node = Node::new(Opcode::Statepoint, Type::VOID, []).with(self.func.add_site(site));
        Ok(node.with(self.end_list(call.get(), callee)))
    }

    /// The list of all that has been pooled since `args`, and the callee's address.
    fn end_list(&mut self, args: List, callee: Callable) -> List {
        if let Callable::Pointer(_, pointer) = callee {
            self.func.pool.push(pointer);
        }
        List::since(args.start as usize, &self.func.pool)
    }

    /// `stack_map=[i64 @ ss0+0, i64 @ ss1+0 from ss0+0]`
    fn roots(&mut self) -> Result<Vec<RootData>> {
        self.text.expect_word("stack_map")?;
        self.text.expect(b'=')?;
        self.text.expect(b'[')?;
        let mut roots = Vec::new();
        self.list(b']', |this| {
            let ty = this.text.ty()?;
            this.text.expect(b'@')?;
            let pointer = this.place_in_slot()?;
            let base = if this.text.eat_word("from") { this.place_in_slot()? } else { pointer };
            roots.push(RootData { ty, pointer, base });
            Ok(())
        })?;
        Ok(roots)
    }

    fn place_in_slot(&mut self) -> Result<(StackSlot, i32)> {
        Ok((StackSlot(self.reference(Kind::Slot)?), self.text.offset()?))
    }

    /// `=[8, 1]`
    fn llvm_header(&mut self) -> Result<[u32; 2]> {
        self.text.expect(b'=')?;
        self.text.expect(b'[')?;
        let convention = self.text.integer_as("a convention")?;
        self.text.expect(b',')?;
        let flags = self.text.integer_as("the flags")?;
        self.text.expect(b']').map(|()| [convention, flags])
    }
}
