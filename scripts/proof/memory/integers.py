"""ISLE's numeric terms, on z3's integers. These suit addresses far better than bit-vectors do."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import z3

from proof.engine.path import Path
from proof.engine.solver import GENERAL

Int: TypeAlias = z3.ArithRef


def by_cases(key: Int, values: Iterable[int], term: Callable[[int], Any]) -> Int:
    """`term(key)`, where the key has one of these values. It keeps a product linear."""
    *others, last = values
    result = term(last)
    for value in others:
        result = z3.If(key == value, term(value), result)
    return result


def is_signed(x: Int, bits: int) -> z3.BoolRef:
    return z3.And(-(1 << bits - 1) <= x, x < 1 << bits - 1)


def wrap(x: Int) -> Int:
    """The `i64` with the low bits of a sum or difference of two."""
    return z3.If(x >= 1 << 63, x - (1 << 64), z3.If(x < -(1 << 63), x + (1 << 64), x))


def power_of_two(n: Int, bits: int) -> Int:
    """For an `n` from 0 up to, but without, `bits`."""
    return by_cases(n, range(bits), lambda n: z3.IntVal(1 << n))


TOTAL: dict[str, Callable[..., Any]] = {
    "i64_wrapping_add": lambda a, b: wrap(a + b),
    "i64_wrapping_sub": lambda a, b: wrap(a - b),
    "i64_eq": lambda a, b: a == b,
    "i64_lt": lambda a, b: a < b,
    "i64_lt_eq": lambda a, b: a <= b,
    "u32_lt": lambda a, b: a < b,
}

# The extractors that give a number back as it is, and when they do.
FILTERS: dict[str, Callable[[Int], z3.BoolRef]] = {
    "i32_from_i64": lambda a: is_signed(a, 32),
    "u32_from_i64": lambda a: z3.And(0 <= a, a < 1 << 32),
}


class Integers(Path):
    solver = GENERAL

    def number(self, value: int) -> Int:
        return z3.IntVal(value)

    def extract(self, term: str, value: Any) -> Sequence[Any]:
        if term not in FILTERS:
            return super().extract(term, value)
        self.require(FILTERS[term](value))
        return [value]

    def construct(self, term: str, args: Sequence[Any]) -> Any:
        return TOTAL[term](*args) if term in TOTAL else super().construct(term, args)

    def make_i32_wrapping_shl(self, x: Int, n: Int) -> Int:
        """It is left open where it wraps."""
        exact = x * power_of_two(n, 32)
        return z3.If(z3.And(n < 32, is_signed(exact, 32)), exact, self.any_i32())

    def any_u32(self) -> Int:
        number = self.fresh(z3.IntSort(), "number")
        self.assume(FILTERS["u32_from_i64"](number))
        return number

    def any_i32(self) -> Int:
        number = self.fresh(z3.IntSort(), "number")
        self.assume(is_signed(number, 32))
        return number
