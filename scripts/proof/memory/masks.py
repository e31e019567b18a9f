"""The theory of `isle/folds/masks.isle`: masks, and vectors under them, of any size and length."""

from collections.abc import Callable, Sequence
from typing import Any

import z3

from proof.engine.path import NoMatch, Truth
from proof.memory.graph import (
    BOOL,
    HERE,
    INT,
    LOADS,
    NOTHING,
    OPCODES,
    PLACE,
    STORES,
    TYPE,
    VALUE,
    List,
    Type,
    Value,
    agree,
    can_bitcast,
    contents,
    is_active,
    is_mask,
    is_one_of,
    is_true,
    lane_at,
    length_of,
    list_of,
    mask_for,
    opcode_of,
    operands,
    tag_of,
    type_of,
)
from proof.memory.integers import Int, Integers

# What the verifier asks of an instruction, and what is then true of its result.
Meaning = tuple[Truth, Truth]


def logic(operation: Callable[..., z3.BoolRef]) -> Callable[..., Meaning]:
    def meaning(result: Value, *inputs: Value) -> Meaning:
        is_typed = z3.And(*(type_of(x) == type_of(result) for x in inputs))
        holds = is_true(result) == operation(*map(is_true, inputs))
        return is_typed, z3.Implies(is_mask(result), holds)

    return meaning


def comparison(name: str) -> Callable[..., Meaning]:
    """Each condition is beside its inverse. The rules for scalars prove that they are so."""
    holds = z3.Function(name, INT, VALUE, VALUE, PLACE, BOOL)

    def meaning(result: Value, cc: Int, x: Value, y: Value) -> Meaning:
        is_typed = z3.And(type_of(x) == type_of(y), type_of(result) == mask_for(type_of(x)))
        return is_typed, is_true(result) == z3.Xor(holds(cc / 2, x, y, HERE), cc % 2 == 1)

    return meaning


def vconst(result: Value, lanes: List) -> Meaning:
    ty = type_of(result)
    is_fixed = z3.And(TYPE.is_vector(ty), z3.Not(TYPE.is_scalable(ty)))
    is_typed = z3.And(is_fixed, length_of(lanes) == TYPE.lanes(ty), length_of(lanes) > 0)
    holds = is_true(result) == is_active(lanes, lane_at(HERE, length_of(lanes)))
    return is_typed, z3.Implies(is_mask(result), holds)


def vselect(result: Value, mask: Value, x: Value, y: Value) -> Meaning:
    ty = type_of(result)
    is_typed = z3.And(type_of(mask) == mask_for(ty), type_of(x) == ty, type_of(y) == ty)
    return is_typed, z3.If(is_true(mask), agree(result, x), agree(result, y))


def bitcast(result: Value, x: Value) -> Meaning:
    return can_bitcast(type_of(result), type_of(x)), agree(result, x)


# Each instruction's fields after its type, and its meaning.
INSTRUCTIONS: dict[str, tuple[Sequence[z3.FuncDeclRef], Callable[..., Meaning]]] = {
    "vconst": ([list_of], vconst),
    "bnot": (operands[:1], logic(z3.Not)),
    "band": (operands[:2], logic(z3.And)),
    "bor": (operands[:2], logic(z3.Or)),
    "vselect": (operands, vselect),
    "bitcast": (operands[:1], bitcast),
    "icmp_mask": ([tag_of, *operands[:2]], comparison("icmp")),
    "fcmp_mask": ([tag_of, *operands[:2]], comparison("fcmp")),
}

ABOUT_NOTHING = z3.And(
    opcode_of(NOTHING) == OPCODES["nothing"],
    type_of(NOTHING) == TYPE.type(0, 0, False, False, False),
    is_true(NOTHING),
)


class Masks(Integers):
    def known(self) -> z3.BoolRef:
        return z3.And(ABOUT_NOTHING, super().known())

    def any_value(self) -> Value:
        return self.fresh(VALUE, "value")

    def extract(self, term: str, value: Any) -> Sequence[Any]:
        if term not in INSTRUCTIONS:
            return super().extract(term, value)
        self.require(is_one_of(value, term))
        selectors, meaning = INSTRUCTIONS[term]
        fields = [select(value) for select in selectors]
        self.facts += meaning(value, *fields)
        return [type_of(value), *fields]

    def construct(self, term: str, args: Sequence[Any]) -> Any:
        """What is built is folded again, so nothing is known of its instruction."""
        if term not in INSTRUCTIONS:
            return super().construct(term, args)
        (ty, *fields), result = args, self.any_value()
        is_typed, holds = INSTRUCTIONS[term][1](result, *fields)
        self.demand(is_typed, f"it builds an ill-typed `{term}`")
        self.facts += [type_of(result) == ty, holds]
        return result

    def show(self, value: Any, model: z3.ModelRef) -> str:
        """A mask is shown by one of its lanes, and a load or a store by its opcode."""
        if not z3.is_expr(value) or value.sort() not in (VALUE, TYPE):
            return super().show(value, model)
        if value.sort() == TYPE:
            size, lanes, *flags = model.eval(value, model_completion=True).children()
            is_vector, is_scalable, is_float = map(z3.is_true, flags)
            shape = f"x{lanes}" * is_vector + "xN" * is_scalable
            return f"{'f' if is_float else 'i'}{8 * size.as_long() or 1}{shape}"
        opcode = str(model.eval(opcode_of(value), model_completion=True))
        if opcode in LOADS + STORES:
            return opcode
        is_truth = z3.is_true(model.eval(is_mask(value), model_completion=True))
        return super().show(is_true(value) if is_truth else contents(value, HERE), model)

    # The contracts.

    def needs_submask(self, *args: Any) -> Truth:
        values = (arg for arg in args if z3.is_expr(arg) and arg.sort() == VALUE)
        return z3.And(*map(is_mask, values))

    needs_disjoint = needs_never = needs_rules_out = needs_submask
    needs_never_one = needs_never_both = needs_submask

    def holds_submask(self, a: Value, b: Value, _: Truth) -> Truth:
        return z3.Implies(is_true(a), is_true(b))

    def holds_disjoint(self, a: Value, b: Value, _: Truth) -> Truth:
        return z3.Not(z3.And(is_true(a), is_true(b)))

    def holds_never(self, *args: Any) -> Truth:
        *pairs, _depth, _result = args
        return z3.Not(z3.And(*(is_true(mask) == p for mask, p in zip(pairs[::2], pairs[1::2]))))

    holds_rules_out = holds_never_one = holds_never_both = holds_never

    def needs_where(self, mask: Value, _p: Truth, x: Value, *_: Int) -> Truth:
        return z3.And(is_mask(mask), z3.Not(is_mask(x)))

    def holds_where(self, mask: Value, p: Truth, x: Value, *rest: Any) -> Truth:
        result = rest[-1]
        is_alike = z3.Implies(is_true(mask) == p, agree(result, x))
        return z3.And(can_bitcast(type_of(result), type_of(x)), is_alike)

    needs_peeled, holds_peeled = needs_where, holds_where

    # The external terms: `src/prelude.rs`, and `src/fold/masked/terms.rs`.

    def match_nothing(self, value: Value) -> list[Any]:
        self.require(value == NOTHING)
        return []

    def match_node(self, value: Value) -> list[Any]:
        return [None, type_of(value), None, None, None]

    def match_shaped(self, ty: Type) -> list[Type]:
        kept = (TYPE.lane_bytes, TYPE.lanes, TYPE.is_vector, TYPE.is_scalable)
        return [TYPE.type(*(part(ty) for part in kept), False)]

    def match_uniform(self, value: Value) -> list[Int]:
        if not self.either():
            raise NoMatch
        each = self.fresh(INT, "each")
        self.assume(z3.Implies(is_mask(value), each == z3.If(is_true(value), -1, 0)))
        return [each]

    def make_deeper(self, depth: Int) -> Int:
        self.require(z3.And(depth > 0, self.any_bool()))
        return depth - 1

    def make_same_truth(self, a: Any, b: Any) -> Truth:
        return a == b

    make_same_intcc = make_same_floatcc = make_one_value = make_same_truth

    def make_inverse(self, cc: Int) -> Int:
        return z3.If(cc % 2 == 0, cc + 1, cc - 1)

    make_float_inverse = make_inverse

    def make_some_lane_is(self, a: List, p: Truth, b: List, q: Truth) -> Truth:
        """It is true if any lane of both is such. The proof needs that of only one."""
        found, lane = self.any_bool(), lane_at(HERE, length_of(a))
        is_such = z3.And(is_active(a, lane) == p, is_active(b, lane) == q)
        self.assume(z3.Implies(z3.And(length_of(a) <= length_of(b), is_such), found))
        return found
