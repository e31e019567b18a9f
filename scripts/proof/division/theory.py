"""The theory of division by multiplication.

z3 cannot reason about a 64-bit multiplier or divider bit by bit. Here a product and a quotient are
unknown functions, of which only `lemmas.py` is known.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import z3

from proof.division import lemmas
from proof.division.naturals import PRODUCT, QUOTIENT, Held, held
from proof.engine.path import NoModel, Truth, Variant
from proof.scalar.opcodes import I64, OPCODES, WORDS, Type, products_and_quotients
from proof.scalar.theory import Scalars, Value
from proof.scalar.words import Bits, count_zeros, magnitude, resize


def exponent(n: Bits, bits: int = 7) -> Held:
    return Held(resize(n, bits))


@dataclass
class Magic(Variant):
    """With what it was asked for."""

    divisor: Bits
    bits: Bits

    def is_allowed(self) -> Truth:
        """The conditions that `division.isle` states for `magic`."""
        divisor, bits = self.divisor, self.bits
        is_narrow = z3.And(1 <= bits, bits <= 64, divisor > 0, z3.LShR(divisor, bits) == 0)
        return z3.And(is_narrow, divisor & divisor - 1 != 0)

    def is_long(self) -> bool:
        return self.name == "Magic.Long"

    def has(self, lemma: Callable[..., Truth], *x: Held) -> Truth:
        m, shift = self.fields
        whole = Held(z3.Concat(z3.BitVecVal(1, 1), m) if self.is_long() else m)
        holds = lemma(*x, Held(self.divisor), whole, exponent(self.bits), exponent(shift))
        return z3.Implies(self.is_allowed(), holds)


class Division(Scalars):
    opcodes = OPCODES | products_and_quotients(PRODUCT, QUOTIENT)
    # The latest that the rule has met.
    magic: Magic
    # That of `unsigned_quotient`.
    dividend: Value | None = None

    def any_type(self) -> Type:
        return self.choose(WORDS)

    def any_magic(self) -> Magic:
        name = self.choose(("Magic.Short", "Magic.Long"))
        shift = self.fresh_bits(7, "shift")
        self.magic = Magic(
            name, [self.any_i64(), resize(shift, 64)], self.any_u64(), self.any_i64()
        )
        self.assume(self.magic.has(lemmas.magic_is_bounded))
        return self.magic

    def make_magic(self, divisor: Bits, bits: Bits) -> Magic:
        magic = self.any_magic()
        self.assume(z3.And(magic.divisor == divisor, magic.bits == bits))
        self.demand(magic.is_allowed(), "`magic` is given what it does not take")
        return magic

    def make_u64_trailing_zeros(self, divisor: Bits) -> Bits:
        twos = resize(self.fresh_bits(7, "twos"), 64)
        self.assume(twos == count_zeros(divisor, from_top=False))
        if self.dividend:
            x = Held(self.dividend.bits)
            self.assume(lemmas.twos_cancel(x, Held(divisor), exponent(twos, 6)))
        return twos

    def meaning(self, term: str, ty: Type, fields: Sequence[Any]) -> tuple[Bits, Bits]:
        bits, trap = super().meaning(term, ty, fields)
        if ty != I64 or term not in ("imul", "umulhi", "smulhi"):
            return bits, trap
        if not hasattr(self, "magic"):
            raise NoModel(term)
        x, factor = (value.bits for value in fields)
        about = self.about_unsigned if self.dividend else self.about_signed
        self.facts += about(term, x, factor)
        return resize(PRODUCT(x, factor), 64) if term == "imul" else bits, trap

    def about_unsigned(self, term: str, dividend: Bits, factor: Bits) -> list[Truth]:
        """The lemmas that bear on one multiplication."""
        x, m, shift = Held(dividend), Held(factor), self.magic.fields[1]
        if term == "imul":
            width = exponent(self.make_width(I64, factor))
            lemma = lemmas.product_fits(x, m, exponent(self.magic.bits), width)
        elif self.magic.is_long():
            gap = Held(dividend - ((x * m) >> 64).word())
            lemma = lemmas.long_product(x, m, gap, exponent(shift), exponent(shift - 65, 6))
        else:
            lemma = lemmas.product_scales(x, Held(self.magic.fields[0]), m, exponent(-shift, 6))
        return [lemma, lemmas.high_half_is_small(x, m), self.magic.has(lemmas.magic_divides, x)]

    def about_signed(self, term: str, dividend: Bits, factor: Bits) -> list[Truth]:
        x, m, bits = Held(magnitude(dividend)), Held(factor), exponent(self.magic.bits)
        lemma = lemmas.magic_overshoots if self.branch(dividend < 0) else lemmas.magic_divides
        negates = term != "imul" or lemmas.product_negates(Held(dividend), x, m, held(1))
        return [self.magic.has(lemma, x), lemmas.product_fits(x, m, bits, bits + 1), negates]

    # The contracts.

    def inputs(self, term: str) -> list[Any]:
        if term == "signed_product":
            self.any_magic()
        args = super().inputs(term)
        self.dividend = args[0] if term == "unsigned_quotient" else None
        return args

    def needs_unsigned_quotient(self, x: Value, size: Bits, divisor: Bits, magic: Magic) -> Truth:
        is_for_them = z3.And(magic.is_allowed(), magic.divisor == divisor, magic.bits == size)
        return x.ty == I64 and z3.And(is_for_them, z3.LShR(x.bits, size) == 0)

    def holds_unsigned_quotient(
        self, x: Value, _size: Bits, divisor: Bits, _magic: Magic, result: Value
    ) -> Truth:
        return result.ty == I64 and result.bits == QUOTIENT(x.bits, divisor)

    def needs_signed_product(self, ty: Type, x: Value, m: Bits, shift: Bits) -> Truth:
        magic = self.magic
        is_for_them = z3.And(
            magic.fields[0] == m, magic.fields[1] == shift, magic.bits == ty.bits - 1
        )
        return x.ty == ty and not magic.is_long() and z3.And(magic.is_allowed(), is_for_them)

    def holds_signed_product(
        self, ty: Type, x: Value, _m: Bits, _shift: Bits, result: Value
    ) -> Truth:
        """The quotient, less one if `x` is negative."""
        quotient = resize(
            QUOTIENT(magnitude(resize(x.bits, 64, True)), self.magic.divisor), ty.bits
        )
        return result.ty == ty and result.bits == z3.If(x.bits < 0, ~quotient, quotient)
