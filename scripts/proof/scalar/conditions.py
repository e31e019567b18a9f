"""What `IntCC` and `FloatCC` mean. Each is its place in a table, in the order of Rust's enum."""

from collections.abc import Callable, Sequence
from typing import Any

import z3

from proof.scalar.words import Bits, resize, word

INT_CONDITIONS: dict[str, Callable[[Bits, Bits], z3.BoolRef]] = {
    "Eq": lambda a, b: a == b,
    "Ne": lambda a, b: a != b,
    "Slt": lambda a, b: a < b,
    "Sge": lambda a, b: a >= b,
    "Sgt": lambda a, b: a > b,
    "Sle": lambda a, b: a <= b,
    "Ult": z3.ULT,
    "Uge": z3.UGE,
    "Ugt": z3.UGT,
    "Ule": z3.ULE,
}

# The relations for which each holds; `?` is that of a NaN to anything.
FLOAT_CONDITIONS = {
    "Ord": "<=>",
    "Uno": "?",
    "Eq": "=",
    "Ne": "<>?",
    "One": "<>",
    "Ueq": "=?",
    "Lt": "<",
    "Uge": "=>?",
    "Le": "<=",
    "Ugt": ">?",
    "Gt": ">",
    "Ule": "<=?",
    "Ge": "=>",
    "Ult": "<?",
}

INFINITIES = {16: 0x1F << 10, 32: 0xFF << 23, 64: 0x7FF << 52, 128: 0x7FFF << 112}


def int_condition(name: str) -> Bits:
    return word(list(INT_CONDITIONS).index(name))


def pick(cc: Bits, rows: Sequence[Any]) -> Any:
    *others, result = rows
    for index, row in enumerate(others):
        result = z3.If(cc == index, row, result)
    return result


def compare_ints(cc: Bits, a: Bits, b: Bits) -> z3.BoolRef:
    return pick(cc, [holds(a, b) for holds in INT_CONDITIONS.values()])


def compare_floats(cc: Bits, a: Bits, b: Bits) -> z3.BoolRef:
    bits = a.size()
    sizes = [resize(resize(x, bits - 1), bits) for x in (a, b)]
    has_nan = z3.Or(*(size > INFINITIES[bits] for size in sizes))
    x, y = (z3.If(x < 0, -size, size) for x, size in zip((a, b), sizes))
    less, equal = x < y, x == y
    orders = {"<": less, "=": z3.And(z3.Not(less), equal), ">": z3.Not(z3.Or(less, equal))}
    relations = {sign: z3.And(z3.Not(has_nan), holds) for sign, holds in orders.items()}
    relations["?"] = has_nan
    return pick(cc, [z3.Or(*map(relations.get, signs)) for signs in FLOAT_CONDITIONS.values()])


def inverse(cc: Bits) -> Bits:
    """`IntCC::inverse` and `FloatCC::inverse`."""
    return cc ^ 1


def swapped(cc: Bits) -> Bits:
    """`IntCC::swapped`."""
    return pick(
        cc, [int_condition(name) for name in "Eq Ne Sgt Sle Slt Sge Ugt Ule Ult Uge".split()]
    )
