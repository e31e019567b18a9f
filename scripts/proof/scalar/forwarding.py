"""The theory of a scalar load after a store: each kind of both, at each type and byte order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import z3

from proof.engine.path import NoMatch, NoModel, Truth, Variant
from proof.scalar.opcodes import I64, INTS, SCALARS, VECTORS, Type
from proof.scalar.theory import Scalars, Value
from proof.scalar.words import Bits, resize, word, wrap


def kinds(whole: str, narrow: Sequence[str]) -> list[tuple[str, Type, int]]:
    """Each opcode, with a type that it takes and how many bits of memory it touches."""
    parts = ((f"{op}{bits}", ty, bits) for op in narrow for bits in (8, 16, 32) for ty in INTS[:-1])
    wholes = [(whole, ty, ty.bits) for ty in SCALARS + VECTORS]
    return wholes + [(op, ty, bits) for op, ty, bits in parts if bits < ty.bits]


LOADS, STORES = kinds("load", ("uload", "sload")), kinds("store", ("istore",))


@dataclass(eq=False)
class Access:
    op: str
    # What it loads or stores.
    data: Value
    memory_bits: int
    # Its flags are known by this alone.
    is_big_endian: z3.BoolRef
    base: Value
    offset: Bits

    def is_store(self) -> bool:
        return "store" in self.op

    def in_memory_order(self, x: Bits) -> Bits:
        if x.size() == 8:
            return x
        reversed_bytes = z3.Concat(*(z3.Extract(at + 7, at, x) for at in range(0, x.size(), 8)))
        return z3.If(self.is_big_endian, reversed_bytes, x)


class Forwarding(Scalars):
    def access(self, among: Sequence[tuple[str, Type, int]]) -> Access:
        op, ty, bits = self.choose(among)
        return Access(op, self.value(ty), bits, self.any_bool(), self.value(I64), self.any_i32())

    def inputs(self, term: str) -> list[Any]:
        if term != "load_after_store":
            return super().inputs(term)
        store, load = self.access(STORES), self.access(LOADS)
        # Any offset is the store's plus some number, and z3 then has no difference to work out.
        load.offset = store.offset + self.any_i64()
        self.assume(wrap(load.offset, 32, True) == load.offset)
        return [store, load]

    def holds_load_after_store(self, store: Access, load: Access, pairing: Variant) -> Truth:
        if pairing.name != "Pairing.Gives":
            raise NoModel(pairing.name)
        [result] = pairing.fields
        if result.ty != load.data.ty or load.memory_bits > store.memory_bits:
            return False
        skipped = load.base.bits + load.offset - store.base.bits - store.offset
        written = store.in_memory_order(resize(store.data.bits, store.memory_bits))
        read = z3.LShR(written, resize(skipped * 8, store.memory_bits))
        loaded = load.in_memory_order(resize(read, load.memory_bits))
        return z3.And(
            z3.ULE(skipped, (store.memory_bits - load.memory_bits) // 8),
            result.bits == resize(loaded, result.ty.bits, load.op.startswith("sload")),
        )

    def extract(self, term: str, value: Any) -> Sequence[Any]:
        if not isinstance(value, Access):
            return super().extract(term, value)
        if any(term == op for op, _, _ in LOADS):
            if term != value.op:
                raise NoMatch
            return [value.data.ty, value.is_big_endian, value.base, value.offset]
        fields: dict[str, list[Any]] = {
            "is_load": [not value.is_store()],
            "is_store": [value.is_store()],
            "memflags_of": [value.is_big_endian],
            "offset_of": [value.offset],
            "node": [value.op, None, value.data, value.base, None]
            if value.is_store()
            else [value.op, value.data.ty, value.base, None, None],
        }
        if term not in fields:
            raise NoModel(term)
        return fields[term]

    def match_is_big_endian(self, flags: z3.BoolRef) -> list[Truth]:
        return [flags]

    def match_is_vector(self, ty: Type) -> list[bool]:
        return [ty.kind == "v"]

    def make_access_bytes(self, access: Access) -> Bits:
        return word(access.memory_bits // 8)
