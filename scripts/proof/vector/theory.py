"""The theory of vector simplification: any one lane, of any size, of a vector of any length."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import z3

from proof.engine.path import Fault, Impossible, NoMatch, Truth, Variant
from proof.limits import LANE_NUMBER_BITS, MOST_LANES
from proof.scalar import conditions
from proof.scalar.opcodes import OPCODES
from proof.scalar.words import Bits, Words, resize, word, wrap
from proof.vector.lanes import VECTOR_OPCODES, List, Row, Type, Value, scalar

LANE_BITS = (8, 16, 32, 64, 128, 1)
WORD = z3.BitVecSort(64)
ANY_LANE = resize(z3.BitVec("lane", LANE_NUMBER_BITS), 64)
REMAINDER = z3.Function("remainder", WORD, WORD, WORD)


def is_false(condition: Truth) -> bool:
    return bool(z3.is_false(z3.simplify(z3.And(condition))))


class Vectors(Words):
    # Values and lists.

    def small(self, bits: int, name: str) -> Bits:
        return resize(self.fresh_bits(bits, name), 64)

    def any_count(self) -> Bits:
        count = self.small(MOST_LANES.bit_length(), "lanes")
        self.assume(z3.And(1 <= count, count <= MOST_LANES))
        return count

    def any_lane(self, ty: Type) -> Bits:
        """One number serves the whole proof, but for a vector that is too short for it."""
        return z3.If(ANY_LANE <= ty.last(), ANY_LANE, 0)

    def row(self, bits: int) -> Row:
        return Row(self, z3.Function(self.fresh_name("row"), WORD, z3.BitVecSort(bits)))

    def value(self, bits: int) -> Value:
        is_vector, is_float = bits == 1 or self.any_bool(), bits > 8 and self.any_bool()
        ty = Type(bits, self.any_count(), is_vector, self.any_bool(), is_float)
        self.assume(z3.Or(is_vector, z3.And(ty.count == 1, z3.Not(ty.is_scalable))))
        return Value(ty, self.row(bits))

    def any_value(self) -> Value:
        return self.value(self.choose(LANE_BITS))

    def list_of(self, length: Bits, number: Callable[[Bits], Bits]) -> List:
        return List(length, Row(self, lambda at: resize(number(at), 128)))

    def require_same(self, a: Any, b: Any) -> None:
        if isinstance(a, Type):
            self.require(a.equals(b))
        elif not isinstance(a, Value):
            super().require_same(a, b)
        elif a is not b:
            if a.ty.bits != b.ty.bits or (a.op and b.op and a.op != b.op) or not self.either():
                raise NoMatch
            self.assume(a.ty.equals(b.ty))
            a.row = b.row = b.row if b.op else a.row

    def show(self, value: Any, model: z3.ModelRef) -> str:
        if isinstance(value, Value):
            return f"an {self.show(value.ty, model)}"
        if not isinstance(value, Type):
            return super().show(value, model)
        flags = (value.is_float, value.is_vector, value.is_scalable)
        is_float, is_vector, is_scalable = (z3.is_true(model.eval(z3.And(f), True)) for f in flags)
        lanes = f"x{super().show(value.count, model)}" * is_vector + "xN" * is_scalable
        return f"{'f' if is_float else 'i'}{value.bits}{lanes}"

    # Instructions.

    def extract(self, term: str, value: Any) -> Sequence[Any]:
        if term not in VECTOR_OPCODES:
            return super().extract(term, value)
        if value.op is None and term not in value.is_not:
            value.is_not.add(term)
            if self.either():
                self.refine(value, term)
        if value.op != term:
            raise NoMatch
        return [value.ty, *value.fields]

    def refine(self, value: Value, term: str) -> None:
        """Takes a value to be this instruction, of arbitrary operands."""
        row, ty, fields = VECTOR_OPCODES[term], value.ty, value.fields
        for kind in row.form.split():
            fields.append(self.field(kind, value))
        is_typed = row.is_typed(ty, *fields)
        if is_false(is_typed):
            raise Impossible
        self.assume(is_typed)
        value.op = term
        value.row.function = lambda at: row.meaning(at, ty, *fields)

    def field(self, kind: str, of: Value) -> Any:
        sizes = {"T": of.ty.bits, "mask": 1, "lane": of.ty.lane().bits}
        match kind:
            case "any":
                return self.any_value()
            case "=":
                return self.value(of.fields[-1].ty.bits)
            case "signed":
                return resize(self.fresh_bits(of.ty.bits, "constant"), 64, True)
            case "index":
                return self.small(32, "index")
            case "intcc":
                cc = self.small(4, "intcc")
                self.assume(cc < len(conditions.INT_CONDITIONS))
                return cc
            case "constants":
                return self.list_of(self.any_count(), self.row(of.ty.bits).at)
            case "indices":
                indices, limit = self.row(MOST_LANES.bit_length()), 2 * of.fields[0].ty.count
                indices.claims.append(lambda _, index: resize(index, 64) < limit)
                return self.list_of(self.any_count(), indices.at)
        return self.value(sizes[kind])

    def construct(self, term: str, args: Sequence[Any]) -> Any:
        """What is built is folded again, so nothing is known of its instruction."""
        if term not in VECTOR_OPCODES:
            return super().construct(term, args)
        row, (ty, *fields) = VECTOR_OPCODES[term], args
        is_typed, complaint = row.is_typed(ty, *fields), f"it builds an ill-typed `{term}`"
        if is_false(is_typed):
            raise Fault(complaint)
        self.demand(is_typed, complaint)
        if isinstance(fields[-1], List):
            number = fields[-1].row.at(self.any_lane(ty))
            is_small = (
                z3.ULT(number, resize(2 * fields[0].ty.count, 128))
                if term == "shuffle"
                else resize(resize(number, ty.bits), 128) == number
            )
            self.demand(is_small, f"it gives `{term}` too great a number")
        return Value(ty, Row(self, lambda at: row.meaning(at, ty, *fields)))

    # The contract.

    def needs_simplify_vector(self, old: Value) -> Truth:
        """`Rewriter::simplify` offers nothing that gives an `i128` or an `f128`."""
        return old.ty.bits < 128 or old.ty.is_vector

    def holds_simplify_vector(self, old: Value, new: Value) -> Truth:
        index = self.any_lane(old.ty)
        is_typed = old.ty.equals(new.ty)
        return is_typed is not False and z3.And(is_typed, old.at(index) == new.at(index))

    # The external terms: `src/prelude.rs`, and `src/fold/vectors/terms.rs`.

    def constant(self, name: str) -> Any:
        return scalar(128) if name == "I128" else super().constant(name)

    def variant(self, name: str, fields: Sequence[Any]) -> Any:
        enum, _, member = name.partition(".")
        return member.lower() if enum == "Opcode" else Variant(name, fields)

    def match_node(self, value: Value) -> list[Any]:
        return [None, value.ty, None, None, None]

    def match_is_mask(self, ty: Type) -> list[Truth]:
        return [ty.bits == 1]

    def match_is_float(self, ty: Type) -> list[Truth]:
        return [z3.And(ty.is_float, z3.Not(ty.is_vector))]

    def match_is_vector(self, ty: Type) -> list[Truth]:
        return [ty.is_vector]

    def match_is_scalable(self, ty: Type) -> list[Truth]:
        return [ty.is_scalable]

    def match_uniform(self, value: Value) -> list[Bits]:
        if value.ty.bits > 64 or not self.either():
            raise NoMatch
        self.assume(z3.And(value.ty.is_vector, z3.Not(value.ty.is_float)))
        each = self.fresh_bits(value.ty.bits, "each")
        value.row.claims.append(lambda _, lane: lane == each)
        return [resize(each, 64, True)]

    def steps_by(self, lanes: List, step: int) -> list[Truth]:
        holds, first = self.any_bool(), lanes.row.at(word(0))
        lanes.row.claims.append(
            lambda at, number: z3.Implies(
                z3.And(holds, z3.ULT(at, lanes.length)), number == first + resize(at, 128) * step
            )
        )
        return [holds]

    def match_is_repeated(self, lanes: List) -> list[Truth]:
        return self.steps_by(lanes, 0)

    def match_counts_up(self, lanes: List) -> list[Truth]:
        return self.steps_by(lanes, 1)

    def make_lane_count(self, ty: Type) -> Bits:
        return ty.count

    def make_same_size_int(self, ty: Type) -> Type:
        return replace(ty, is_float=False)

    def make_unsigned(self, ty: Type, k: Bits) -> Bits:
        self.demand(z3.Not(ty.is_vector), "`unsigned` is given a vector")
        return wrap(k, ty.bits)

    def make_inverse(self, cc: Bits) -> Bits:
        return conditions.inverse(cc)

    def make_u32_rem(self, a: Bits, n: Bits) -> Bits:
        self.demand(n != 0, "it divides by zero")
        return self.remainder(a, n)

    def remainder(self, a: Bits, n: Bits) -> Bits:
        """It is left open from `2 * n` up, which spares z3 a divider."""
        if self.branch(z3.ULT(a, n)):
            return a
        return a - n if self.branch(z3.ULT(a - n, n)) else REMAINDER(a, n)

    def listed(self, lanes: List, place: Bits) -> Bits:
        return lanes.row.at(self.remainder(place, lanes.length))

    def make_number_at(self, lanes: List, place: Bits) -> Bits:
        return wrap(self.listed(lanes, place), 32)

    def make_lane_at(self, lanes: List, index: Bits) -> Bits:
        return z3.If(z3.ULT(index, lanes.length), resize(lanes.row.at(index), 64), 0)

    def make_slice(self, lanes: List, first: Bits, length: Bits) -> List:
        return self.list_of(length, lambda at: self.listed(lanes, first + at))

    def make_combined(self, op: str, a: List, b: List) -> List:
        combine = OPCODES[op if op in ("band", "bor") else "bxor"].meaning
        return self.list_of(
            a.length, lambda at: combine(128, self.listed(a, at), self.listed(b, at))
        )

    def make_complemented(self, ty: Type, lanes: List) -> List:
        return self.list_of(ty.count, lambda at: ~resize(self.listed(lanes, at), ty.bits))

    def make_composed(self, ty: Type, first: List, second: List, indices: List) -> List:
        def number(at: Bits) -> Bits:
            index = self.make_number_at(indices, at)
            if self.branch(z3.ULT(index, ty.count)):
                return self.remainder(self.make_number_at(first, index), ty.count)
            return ty.count + self.remainder(self.make_number_at(second, index), ty.count)

        return self.list_of(ty.count, number)
