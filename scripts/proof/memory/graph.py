"""A function's values, as unknown functions of z3: their instructions, types and contents.

A *place* is a fraction of the way along a vector. A mask has a truth value there and any other
vector a byte, so neither the number of lanes nor a bitcast changes anything.
"""

from typing import Any, TypeAlias

import z3

from proof.limits import MOST_LANES
from proof.memory.integers import Int, by_cases

INT, BOOL = z3.IntSort(), z3.BoolSort()
VALUE, PLACE, LIST, FLAGS = map(z3.DeclareSort, ("Value", "Place", "Lanes", "MemFlags"))
Value: TypeAlias = z3.ExprRef
Place: TypeAlias = z3.ExprRef
List: TypeAlias = z3.ExprRef
Flags: TypeAlias = z3.ExprRef
Type: TypeAlias = z3.ExprRef

LANE_BYTES = (1, 2, 4, 8, 16)

# A mask's lanes have no bytes, and a scalar has one lane.
TYPE: Any = z3.Datatype("Type")
TYPE.declare(
    "type",
    ("lane_bytes", INT),
    ("lanes", INT),
    *((name, BOOL) for name in ("is_vector", "is_scalable", "is_float")),
)
TYPE = TYPE.create()

# `load` and `store` are the plain ones. Those that widen or narrow are `short`.
LOADS = ("load", "short_load", "masked_load", "masked_gather")
STORES = ("store", "short_store", "masked_store", "masked_scatter")
OTHERS = """nothing vconst bnot band bor vselect bitcast icmp_mask fcmp_mask
    iconst iadd imul ishl vscale stack_addr other"""
NAMES = (*LOADS, *STORES, *OTHERS.split())
OPCODE, MEMBERS = z3.EnumSort("Opcode", NAMES)
OPCODES = dict(zip(NAMES, MEMBERS))

opcode_of = z3.Function("opcode", VALUE, OPCODE)
type_of = z3.Function("type_of", VALUE, TYPE)
operands = [z3.Function(f"operand{nth}", VALUE, VALUE) for nth in range(3)]
list_of = z3.Function("list_of", VALUE, LIST)
flags_of = z3.Function("flags", VALUE, FLAGS)
# A condition or a slot; and an offset.
tag_of = z3.Function("tag", VALUE, INT)
offset_of = z3.Function("offset", VALUE, INT)

contents = z3.Function("contents", VALUE, PLACE, INT)
# Of a scalar integer, as signed.
number_of = z3.Function("number_of", VALUE, INT)

# Which of so many lanes a place is in; how long a list is; whether a number of it is not zero.
lane_at = z3.Function("lane_at", PLACE, INT, INT)
length_of = z3.Function("length", LIST, INT)
is_active = z3.Function("is_active", LIST, INT, BOOL)

NOTHING = z3.Const("no_value", VALUE)
# A fact about this holds of every place, and what is proved of it is proved of every place.
HERE = z3.Const("here", PLACE)


def is_one_of(value: Value, *names: str) -> z3.BoolRef:
    return z3.Or(*(opcode_of(value) == OPCODES[name] for name in names))


def is_true(mask: Value, place: Place = HERE) -> z3.BoolRef:
    return contents(mask, place) != 0


def agree(a: Value, b: Value) -> z3.BoolRef:
    return contents(a, HERE) == contents(b, HERE)


def is_mask(value: Value) -> z3.BoolRef:
    """`NOTHING` counts, and is true in every lane."""
    return TYPE.lane_bytes(type_of(value)) == 0


def mask_for(ty: Type) -> Type:
    return TYPE.type(0, TYPE.lanes(ty), True, TYPE.is_scalable(ty), False)


def is_data(ty: Type) -> z3.BoolRef:
    """Whether it is a type that memory can hold."""
    lanes = TYPE.lanes(ty)
    return z3.And(
        z3.Or(*(TYPE.lane_bytes(ty) == size for size in LANE_BYTES)),
        z3.And(1 <= lanes, lanes <= MOST_LANES),
        z3.Or(TYPE.is_vector(ty), z3.And(lanes == 1, z3.Not(TYPE.is_scalable(ty)))),
    )


def bytes_of(ty: Type) -> Int:
    """When `vscale` is 1."""
    return by_cases(TYPE.lane_bytes(ty), (0, *LANE_BYTES), lambda size: size * TYPE.lanes(ty))


def can_bitcast(a: Type, b: Type) -> z3.BoolRef:
    are_data = z3.And(TYPE.lane_bytes(a) != 0, TYPE.lane_bytes(b) != 0)
    return z3.And(are_data, bytes_of(a) == bytes_of(b), TYPE.is_scalable(a) == TYPE.is_scalable(b))
