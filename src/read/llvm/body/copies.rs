//! Copying and filling memory: with plain accesses, a loop, or the C library.

use super::Body;
use super::memory::{Place, pieces};
use crate::ir::{IntCC, Type, Value};
use crate::read::llvm::types::container;
use smallvec::SmallVec;

/// The most bytes that are copied or filled without a call.
const INLINE: u64 = 64;
/// The same in a kernel, which has only a loop over bytes to fall back on.
const INLINE_IN_KERNEL: u64 = 1024;

impl Body<'_, '_> {
    fn inline_length(&self, len: Value) -> Option<u64> {
        let most = if self.b.func.is_kernel() { INLINE_IN_KERNEL } else { INLINE };
        self.known(len).filter(|&len| len <= most)
    }

    /// `memcpy` or `memmove`. Every load comes before the first store, which serves both.
    pub fn copy(&mut self, name: &'static str, to: Place, from: Value, len: Value, may_call: bool) {
        let Some(len) = self.inline_length(len) else {
            let len = self.resize(len, Type::I64, false);
            if may_call {
                self.library_call(name, "", &[to.address, from, len], Some(Type::I64));
                return;
            }
            return self.each_byte(len, |this, index| {
                let (source, target) = (this.b.iadd(from, index), this.b.iadd(to.address, index));
                let byte = this.b.load(Type::I8, to.flags, source, 0);
                this.b.store(to.flags, byte, target, 0);
            });
        };
        let load = |(at, ty): (u64, Type)| self.b.load(ty, to.flags, from, at as i32);
        let values: SmallVec<[Value; 12]> = pieces(len).map(load).collect();
        for ((at, _), value) in pieces(len).zip(values) {
            self.b.store(to.flags, value, to.address, at as i32);
        }
    }

    /// `memset`
    pub fn fill(&mut self, to: Place, byte: Value, len: Value, may_call: bool) {
        let Some(len) = self.inline_length(len) else {
            let len = self.resize(len, Type::I64, false);
            if may_call {
                let byte = self.resize(byte, Type::I32, false);
                self.library_call("memset", "", &[to.address, byte, len], Some(Type::I64));
                return;
            }
            return self.each_byte(len, |this, index| {
                let target = this.b.iadd(to.address, index);
                this.b.store(to.flags, byte, target, 0);
            });
        };
        let widest = container(8 * len.clamp(1, 8) as u32);
        let wide = self.resize(byte, widest, false);
        let repeated = self.b.imul(wide, 0x0101_0101_0101_0101);
        for (at, ty) in pieces(len) {
            let value = self.resize(repeated, ty, false);
            self.b.store(to.flags, value, to.address, at as i32);
        }
    }

    /// A loop that counts from zero up to `len`.
    fn each_byte(&mut self, len: Value, body: impl FnOnce(&mut Self, Value)) {
        let (again, done, zero) = (self.b.block(), self.b.block(), self.b.iconst(Type::I64, 0));
        let index = self.b.block_param(again, Type::I64);
        self.b.brif(len, again, &[zero], done, &[]);
        self.b.switch_to(again);
        body(self, index);
        let next = self.b.iadd(index, 1);
        let more = self.b.icmp(IntCC::Ne, next, len);
        self.b.brif(more, again, &[next], done, &[]);
        self.b.switch_to(done);
    }
}
