"""The theory of scalar simplification: every instruction at each of its types, on bit-vectors."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import z3

from proof.engine.path import Fault, Impossible, NoMatch, NoModel, Truth, Variant
from proof.scalar import conditions
from proof.scalar.opcodes import (
    F16,
    F32,
    F64,
    I32,
    I64,
    INTS,
    NO_TRAP,
    OPCODES,
    OPERANDS,
    VOID,
    WORDS,
    Type,
    truth,
)
from proof.scalar.words import Bits, Words, count_zeros, resize, word, wrap


@dataclass(eq=False)
class Value:
    ty: Type
    bits: Bits
    # Its instruction with its fields, once a pattern has asked; and those that it is not.
    op: str | None = None
    fields: list[Any] = field(default_factory=list)
    is_not: set[str] = field(default_factory=set)
    trap: Bits = NO_TRAP
    # Its `significant_bits`.
    size: Bits | None = None


def is_offered(ty: Type) -> bool:
    """Whether `Rewriter::simplify` offers work whose result or first operand has this type."""
    return ty.bits < 128 and ty != F16 and ty.kind != "v"


class Scalars(Words):
    opcodes = OPCODES
    # What `simplify` has been given.
    offered: Value | None = None
    # The code of the first trap among the instructions that the rule has built.
    trap = NO_TRAP

    # Values.

    def value(self, ty: Type) -> Value:
        return Value(ty, self.fresh_bits(ty.bits, str(ty)))

    def any_value(self) -> Value:
        return self.value(self.choose((*INTS, F32, F64, VOID)))

    def operand(self, kind: str, ty: Type, result: Type) -> Value:
        if kind != "amount":
            return self.value(ty)
        # In two parts, so that the bits that count are the same symbol whatever the type.
        low = self.fresh_case(result.bits.bit_length() - 1, "amount")
        return Value(ty, z3.Concat(self.fresh_bits(ty.bits - low.size(), "unused"), low))

    def immediate(self, kind: str, of: Value) -> Bits:
        if kind in ("signed", "unsigned"):
            return resize(of.bits, 64, kind == "signed")
        if kind == "offset":
            return self.any_i32()
        symbol = self.fresh_bits(64, kind)
        if kind == "intcc":
            self.assume(z3.ULT(symbol, len(conditions.INT_CONDITIONS)))
        elif kind == "floatcc":
            self.assume(z3.ULT(symbol, len(conditions.FLOAT_CONDITIONS)))
        return symbol

    def require_same(self, a: Any, b: Any) -> None:
        if not isinstance(a, Value):
            super().require_same(a, b)
        elif a is not b:
            if a.ty != b.ty or (a.op and b.op and a.op != b.op) or not self.either():
                raise NoMatch
            self.assume(a.bits == b.bits)

    def show(self, value: Any, model: z3.ModelRef) -> str:
        if isinstance(value, Value):
            return f"{super().show(value.bits, model)} ({value.ty})"
        return str(value) if isinstance(value, Type) else super().show(value, model)

    # Instructions.

    def extract(self, term: str, value: Any) -> Sequence[Any]:
        if term not in self.opcodes:
            return super().extract(term, value)
        row = self.opcodes[term]
        if value.op is None and value.ty in row.results and term not in value.is_not:
            value.is_not.add(term)
            if self.either():
                self.refine(value, term)
        if value.op != term:
            raise NoMatch
        shown = (None if kind == "hidden" else x for kind, x in zip(row.fields, value.fields))
        return [*[value.ty] * row.is_typed, *shown]

    def refine(self, value: Value, term: str) -> None:
        """Takes a value to be this instruction, of arbitrary operands."""
        row, previous = self.opcodes[term], VOID
        for kind in row.fields:
            if kind not in OPERANDS:
                value.fields.append(self.immediate(kind, value))
                continue
            ty = self.choose(OPERANDS[kind](value.ty, previous))
            if value is self.offered and previous == VOID and not is_offered(ty):
                raise Impossible
            value.fields.append(self.operand(kind, ty, value.ty))
            previous = ty
        value.op, (bits, trap) = term, self.meaning(term, value.ty, value.fields)
        self.assume(value.bits == bits)
        if row.is_unchecked:
            self.assume(trap == NO_TRAP)
        else:
            value.trap = trap

    def meaning(self, term: str, ty: Type, fields: Sequence[Any]) -> tuple[Bits, Bits]:
        row, args = self.opcodes[term], [getattr(item, "bits", item) for item in fields]
        return row.meaning(ty.bits, *args), row.trap(*args)

    def construct(self, term: str, args: Sequence[Any]) -> Any:
        """What is built is folded again, so nothing is known of its instruction."""
        if term not in self.opcodes:
            return super().construct(term, args)
        row, previous = self.opcodes[term], VOID
        ty, fields = (args[0], args[1:]) if row.is_typed else (row.results[0], args)
        if ty not in row.results:
            raise Fault(f"it builds `{term}.{ty}`")
        for kind, item in zip(row.fields, fields, strict=True):
            if kind == "hidden":
                raise NoModel(term)
            if kind == "unsigned":
                self.demand(wrap(item, ty.bits) == item, f"`{term}` is given too many bits")
            elif kind in OPERANDS:
                if item.ty not in OPERANDS[kind](ty, previous):
                    raise Fault(f"it builds `{term}.{ty}` of an {item.ty}")
                previous = item.ty
        bits, trap = self.meaning(term, ty, fields)
        if row.is_unchecked:
            self.demand(trap == NO_TRAP, f"it breaks the promise of `{term}`")
        elif self.offered is None:
            # Only the contract of `simplify` speaks of traps.
            self.demand(trap == NO_TRAP, f"it adds a `{term}` that may trap")
        elif trap is not NO_TRAP:
            self.trap = z3.If(self.trap == NO_TRAP, trap, self.trap)
        return Value(ty, bits)

    # The contracts.

    def needs_simplify(self, old: Value) -> bool:
        self.offered = old
        return is_offered(old.ty)

    def holds_simplify(self, old: Value, new: Value) -> Truth:
        if new.ty != old.ty:
            raise Fault(f"it makes an {new.ty} of an {old.ty}")
        return z3.And(old.trap == self.trap, z3.Implies(old.trap == NO_TRAP, old.bits == new.bits))

    def any_test(self) -> Variant:
        name = self.choose(("Test.Known", "Test.If", "Test.Unless"))
        return Variant(name, [self.any_bool() if name == "Test.Known" else self.any_value()])

    def needs_simplify_test(self, x: Value) -> bool:
        return x.ty in INTS

    def holds_simplify_test(self, x: Value, test: Variant) -> Truth:
        [part] = test.fields
        if test.name == "Test.Known":
            return (x.bits != 0) == part
        is_alike = (x.bits == 0) == (part.bits == 0)
        return part.ty in INTS and (is_alike if test.name == "Test.If" else z3.Not(is_alike))

    def needs_known_case(self, x: Value) -> bool:
        return x.ty == I32

    def holds_known_case(self, x: Value, case: Bits) -> Truth:
        return case == resize(x.bits, 64)

    def needs_simplify_address(self, base: Value, _: Bits) -> bool:
        return base.ty == I64

    def holds_simplify_address(self, base: Value, offset: Bits, new: Variant) -> Truth:
        new_base, new_offset = new.fields
        return new_base.ty == I64 and z3.And(
            base.bits + offset == new_base.bits + new_offset,
            wrap(new_offset, 32, True) == new_offset,
        )

    needs_significant_bits = needs_simplify_test

    def result(self, term: str, args: Sequence[Any]) -> Any:
        if term != "significant_bits":
            return super().result(term, args)
        # Two rules that ask of one value get one answer.
        [x] = args
        if x.size is None:
            x.size = resize(self.fresh_bits(8, "size"), 64)
        return x.size

    def holds_significant_bits(self, x: Value, size: Bits) -> Truth:
        return z3.And(1 <= size, size <= x.ty.bits, z3.LShR(x.bits, resize(size, x.ty.bits)) == 0)

    # The external terms of `isle/prelude.isle` and `isle/rewrite.isle`.

    def constant(self, name: str) -> Any:
        found = re.fullmatch(r"([IF])(\d+)", name)
        return Type(found[1].lower(), int(found[2])) if found else super().constant(name)

    def variant(self, name: str, fields: Sequence[Any]) -> Any:
        enum, _, member = name.partition(".")
        if enum == "Opcode":
            return re.sub(r"\B(?=[A-Z])", "_", member).lower()
        return conditions.int_condition(member) if enum == "IntCC" else Variant(name, fields)

    def match_node(self, value: Value) -> list[Any]:
        operands = [item for item in value.fields if isinstance(item, Value)]
        return [value.op, value.ty, *[*operands, None, None, None][:3]]

    def match_floatcc_of(self, value: Value) -> list[Bits | None]:
        return [value.fields[0] if value.op == "fcmp" else None]

    def match_is_narrow(self, ty: Type) -> list[bool]:
        return [ty.bits < 32]

    def match_is_float(self, ty: Type) -> list[bool]:
        return [ty.kind == "f"]

    def make_type_of(self, value: Value) -> Type:
        return value.ty

    def make_bits(self, ty: Type) -> Bits:
        return word(ty.bits)

    def make_same_size_int(self, ty: Type) -> Type:
        return Type("i", ty.bits) if ty.kind == "f" else ty

    def make_int_type(self, bits: Bits) -> Type:
        self.require(z3.Or(*(bits == ty.bits for ty in WORDS)))
        ty = self.choose([ty for ty in WORDS if not z3.is_false(z3.simplify(bits == ty.bits))])
        self.assume(bits == ty.bits)
        return ty

    def make_unsigned(self, ty: Type, k: Bits) -> Bits:
        return wrap(k, ty.bits)

    def make_amount(self, ty: Type, n: Bits) -> Bits:
        return n & ty.bits - 1

    def make_low_mask(self, bits: Bits) -> Bits:
        return (1 << wrap(bits, 32)) - 1

    def make_log2(self, ty: Type, k: Bits) -> Bits:
        low = resize(k, ty.bits)
        self.require(z3.And(low != 0, low & low - 1 == 0))
        exponent = self.fresh_case(ty.bits.bit_length() - 1, "exponent")
        self.assume(low == 1 << resize(exponent, ty.bits))
        return resize(exponent, 64)

    def make_width(self, ty: Type, k: Bits) -> Bits:
        return 64 - count_zeros(wrap(k, ty.bits), from_top=True)

    def make_inverse(self, cc: Bits) -> Bits:
        return conditions.inverse(cc)

    make_float_inverse = make_inverse

    def make_swapped(self, cc: Bits) -> Bits:
        return conditions.swapped(cc)

    def make_compare(self, cc: Bits, a: Bits, b: Bits) -> Bits:
        return truth(conditions.compare_ints(cc, a, b), 64)

    def make_is_native(self, _op: str, _ty: Type) -> Truth:
        return self.any_bool()

    def make_nothing_left(self) -> Value:
        return Value(VOID, z3.BitVecVal(0, 1))

    def make_unary(self, op: str, *args: Any) -> Value:
        return self.construct(op, args)

    make_binary = make_unary
