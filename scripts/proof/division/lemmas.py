"""What the division rules need to know of products and quotients. `arithmetic.py` proves it."""

from typing import Any

import z3

# `Held` where a lemma is used; `Exact`, or `Exponent` after a shift, where it is proved.
Natural = Any


def fits(a: Natural, bits: Natural) -> z3.BoolRef:
    return (a >> bits).equals(0)


def product_fits(a: Natural, b: Natural, i: Natural, j: Natural) -> z3.BoolRef:
    return z3.Implies(z3.And(fits(a.before(), i), fits(b, j)), fits(a * b, i + j))


def product_scales(a: Natural, b: Natural, scaled: Natural, k: Natural) -> z3.BoolRef:
    return z3.Implies(scaled.equals(b << k), (a * scaled).equals((a * b) << k))


def product_negates(a: Natural, negated: Natural, b: Natural, one: Natural) -> z3.BoolRef:
    is_negated = z3.And(one.equals(1), (a + negated).equals(one << 64))
    return z3.Implies(is_negated, (a * b + negated * b).equals(b << 64))


def twos_cancel(a: Natural, d: Natural, k: Natural) -> z3.BoolRef:
    is_multiple = z3.And(z3.Not(d.equals(0)), ((d >> k) << k).equals(d))
    return z3.Implies(is_multiple, ((a >> k) // (d >> k)).equals(a // d))


def high_half_is_small(a: Natural, b: Natural) -> z3.BoolRef:
    return z3.Implies(fits(b, 64), (a * b) >> 64 <= a)


def long_product(a: Natural, b: Natural, gap: Natural, shift: Natural, rest: Natural) -> z3.BoolRef:
    """The product with `2^64 + b`, shifted, follows from the mean of `a` and a high half."""
    high = (a * b) >> 64
    return z3.Implies(
        z3.And((high + gap).equals(a), shift.equals(rest + 65)),
        ((a * b + (a << 64)) >> shift).equals((high + (gap >> 1)) >> rest),
    )


def magic_is_bounded(_: Natural, m: Natural, bits: Natural, shift: Natural) -> z3.BoolRef:
    return z3.And(fits(m, bits + 1), fits(m, shift), bits + 1 <= shift, shift <= bits + bits)


def magic_divides(x: Natural, d: Natural, m: Natural, bits: Natural, shift: Natural) -> z3.BoolRef:
    return z3.Implies(fits(x, bits), ((x * m) >> shift).equals(x // d))


def magic_overshoots(
    x: Natural, d: Natural, m: Natural, bits: Natural, shift: Natural
) -> z3.BoolRef:
    """So a negated product rounds down to one less than the quotient, even for `x = 2^bits`."""
    is_in_range = z3.And(z3.Not(x.equals(0)), fits(x.before(), bits))
    divides = z3.And(z3.Not((x * m).equals(0)), ((x * m).before() >> shift).equals(x // d))
    return z3.Implies(is_in_range, divides)
