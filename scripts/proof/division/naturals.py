"""Natural numbers in two forms, so that one statement can be both proved and used.

A lemma is proved of `Exact` numbers, which have no bound. It is used on `Held` ones, which are
bit-vectors that grow so as never to wrap, and whose products and quotients z3 does not work out.
"""

from dataclasses import dataclass
from typing import Any

import z3

from proof.scalar.words import Bits, resize

WORD = z3.BitVecSort(64)
PRODUCT = z3.Function("product", WORD, WORD, z3.BitVecSort(128))
QUOTIENT = z3.Function("quotient", WORD, WORD, WORD)


@dataclass(eq=False)
class Held:
    bits: Bits

    def beside(self, other: "Held | int", more: int = 0) -> tuple[Bits, Bits]:
        """Both, at the size of the longer and so many more bits."""
        bits = held(other).bits
        size = max(self.bits.size(), bits.size()) + more
        return resize(self.bits, size), resize(bits, size)

    def __add__(self, other: "Held | int") -> "Held":
        a, b = self.beside(other, 1)
        return Held(a + b)

    def __mul__(self, other: "Held") -> "Held":
        """Of a word, and a word or a number of 65 bits."""
        assert self.bits.size() == 64 and other.bits.size() in (64, 65)
        low = Held(PRODUCT(self.bits, resize(other.bits, 64)))
        if other.bits.size() == 64:
            return low
        return low + (Held(z3.If(z3.Extract(64, 64, other.bits) == 1, self.bits, 0)) << 64)

    def __floordiv__(self, other: "Held") -> "Held":
        return Held(QUOTIENT(self.bits, other.bits))

    def __lshift__(self, exponent: "Held | int") -> "Held":
        most = exponent if isinstance(exponent, int) else (1 << exponent.bits.size()) - 1
        a, n = self.beside(exponent, most)
        return Held(a << n)

    def __rshift__(self, exponent: "Held | int") -> "Held":
        a, n = self.beside(exponent)
        return Held(resize(z3.LShR(a, n), self.bits.size()))

    def __le__(self, other: "Held | int") -> z3.BoolRef:
        return z3.ULE(*self.beside(other))

    def equals(self, other: "Held | int") -> z3.BoolRef:
        a, b = self.beside(other)
        return a == b

    def word(self) -> Bits:
        return resize(self.bits, 64)

    def before(self) -> "Held":
        """One less, but never below zero."""
        return Held(z3.If(self.bits == 0, self.bits, self.bits - 1))


def held(number: Held | int) -> Held:
    if isinstance(number, Held):
        return number
    return Held(z3.BitVecVal(number, max(number.bit_length(), 1)))


@dataclass(eq=False)
class Exponent:
    """It is known by two to its power, which may be any positive number."""

    power: Any

    def __add__(self, other: "Exponent | int") -> "Exponent":
        return Exponent(self.power * power_of(other))

    def __le__(self, other: "Exponent | int") -> z3.BoolRef:
        return self.power <= power_of(other)

    def equals(self, other: "Exponent") -> z3.BoolRef:
        return self.power == other.power


def power_of(exponent: Exponent | int) -> Any:
    return 1 << exponent if isinstance(exponent, int) else exponent.power


def over(a: z3.ArithRef, b: z3.ArithRef) -> z3.ArithRef:
    """A name for the quotient, rounded down. A proof says where it uses that meaning."""
    return z3.Int(f"{a.sexpr()} over {b.sexpr()}")


@dataclass(eq=False)
class Exact:
    value: z3.ArithRef

    def __add__(self, other: "Exact") -> "Exact":
        return Exact(self.value + other.value)

    def __mul__(self, other: "Exact") -> "Exact":
        return Exact(self.value * other.value)

    def __floordiv__(self, other: "Exact") -> "Exact":
        return Exact(over(self.value, other.value))

    def __lshift__(self, exponent: Exponent | int) -> "Exact":
        return Exact(self.value * power_of(exponent))

    def __rshift__(self, exponent: Exponent | int) -> "Exact":
        if isinstance(exponent, int):
            return Exact(self.value / power_of(exponent))
        return Exact(over(self.value, exponent.power))

    def __le__(self, other: "Exact") -> z3.BoolRef:
        return self.value <= other.value

    def equals(self, other: "Exact | int") -> z3.BoolRef:
        return self.value == (other if isinstance(other, int) else other.value)

    def before(self) -> "Exact":
        return Exact(z3.If(self.value == 0, 0, self.value - 1))
