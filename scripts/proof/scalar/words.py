"""ISLE's numeric terms, on bit-vectors. A number is held in 64 bits, extended as its type is."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import z3

from proof.engine.path import Path
from proof.engine.solver import BIT_BY_BIT

Bits: TypeAlias = z3.BitVecRef


def resize(x: Bits, bits: int, signed: bool = False) -> Bits:
    if bits == x.size():
        return x
    if bits < x.size():
        return z3.Extract(bits - 1, 0, x)
    return (z3.SignExt if signed else z3.ZeroExt)(bits - x.size(), x)


def wrap(x: Bits, bits: int, signed: bool = False) -> Bits:
    """The number that the low bits of `x` stand for."""
    return resize(resize(x, bits, signed), 64, signed)


def word(value: int) -> Bits:
    return z3.BitVecVal(value, 64)


@functools.cache
def counter(bits: int, from_top: bool) -> tuple[Bits, Bits]:
    """A symbol, and how many zeros one end of it has."""
    x, count = z3.BitVec("counted", bits), z3.BitVecVal(bits, 8)
    for nth in reversed(range(bits)):
        bit = bits - 1 - nth if from_top else nth
        count = z3.If(z3.Extract(bit, bit, x) == 1, nth, count)
    return x, resize(count, bits)


def count_zeros(x: Bits, from_top: bool) -> Bits:
    symbol, count = counter(x.size(), from_top)
    return z3.substitute(count, (symbol, x))


def magnitude(x: Bits) -> Bits:
    return z3.If(x < 0, -x, x)


def signed_quotient(a: Bits, b: Bits, divide: Callable[[Bits, Bits], Bits] = z3.UDiv) -> Bits:
    quotient = divide(magnitude(a), magnitude(b))
    return z3.If((a < 0) == (b < 0), quotient, -quotient)


def overflows_division(a: Bits, b: Bits) -> z3.BoolRef:
    return z3.And(a == 1 << a.size() - 1, b == -1)


def can_divide(a: Bits, b: Bits) -> z3.BoolRef:
    return z3.And(b != 0, z3.Not(overflows_division(a, b)))


TOTAL: dict[str, Callable[..., Any]] = {
    "i64_wrapping_add": lambda a, b: a + b,
    "i64_wrapping_sub": lambda a, b: a - b,
    "i64_wrapping_mul": lambda a, b: a * b,
    "i64_wrapping_neg": lambda a: -a,
    "i64_wrapping_shl": lambda a, n: a << (n & 63),
    "i64_wrapping_shr": lambda a, n: a >> (n & 63),
    "u64_wrapping_shr": lambda a, n: z3.LShR(a, n & 63),
    "i64_and": lambda a, b: a & b,
    "i64_or": lambda a, b: a | b,
    "i64_xor": lambda a, b: a ^ b,
    "u64_xor": lambda a, b: a ^ b,
    "i64_not": lambda a: ~a,
    "i64_eq": lambda a, b: a == b,
    "u32_eq": lambda a, b: a == b,
    "i64_ne": lambda a, b: a != b,
    "i64_lt": lambda a, b: a < b,
    "i64_gt": lambda a, b: a > b,
    "i64_lt_eq": lambda a, b: a <= b,
    "i64_gt_eq": lambda a, b: a >= b,
    "u32_lt": z3.ULT,
    "u64_lt": z3.ULT,
    "u64_cast_signed": lambda a: a,
    "i64_cast_unsigned": lambda a: a,
    "u64_truncate_into_u32": lambda a: wrap(a, 32),
}

# When each has a result, and what that is.
PARTIAL: dict[str, Callable[[Bits, Bits], tuple[z3.BoolRef, Bits]]] = {
    "i32_checked_add": lambda a, b: (wrap(a + b, 32, True) == a + b, a + b),
    "u64_checked_div": lambda a, b: (b != 0, z3.UDiv(a, b)),
    "u64_checked_rem": lambda a, b: (b != 0, a - z3.UDiv(a, b) * b),
    "i64_checked_div": lambda a, b: (can_divide(a, b), signed_quotient(a, b)),
    "i64_checked_rem": lambda a, b: (can_divide(a, b), a - signed_quotient(a, b) * b),
}

# The extractors that give a number back as it is, and when they do.
FILTERS: dict[str, Callable[[Bits], z3.BoolRef]] = {
    "i64_extract_non_zero": lambda a: a != 0,
    "i32_extract_non_zero": lambda a: a != 0,
    "u32_extract_non_zero": lambda a: a != 0,
    "i32_from_i64": lambda a: wrap(a, 32, True) == a,
}


class Words(Path):
    solver = BIT_BY_BIT

    def number(self, value: int) -> Bits:
        return word(value)

    def extract(self, term: str, value: Any) -> Sequence[Any]:
        if term not in FILTERS:
            return super().extract(term, value)
        self.require(FILTERS[term](value))
        return [value]

    def construct(self, term: str, args: Sequence[Any]) -> Any:
        if term in PARTIAL:
            exists, result = PARTIAL[term](*args)
            self.require(exists)
            return result
        return TOTAL[term](*args) if term in TOTAL else super().construct(term, args)

    def fresh_bits(self, bits: int, name: str) -> Bits:
        return self.fresh(z3.BitVecSort(bits), name)

    def fresh_case(self, bits: int, name: str) -> Bits:
        """A number that a hard formula may be split on."""
        self.cases.append(self.fresh_bits(bits, name))
        return self.cases[-1]

    def any_i32(self) -> Bits:
        return resize(self.fresh_bits(32, "number"), 64, True)

    def any_i64(self) -> Bits:
        return self.fresh_bits(64, "number")

    any_u64 = any_i64
