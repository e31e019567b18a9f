"""Proves `lemmas.py` for all natural numbers, in steps that z3 can follow."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeAlias

import z3

from proof.division import lemmas
from proof.division.naturals import Exact, Exponent, over
from proof.engine.solver import GENERAL, solve

Int: TypeAlias = z3.ArithRef
Fact: TypeAlias = z3.BoolRef


class Unproved(Exception):
    pass


class Proof:
    """Nothing is known but the premises, and what has been shown to follow from them."""

    def __init__(self, *premises: Fact) -> None:
        self.known = list(premises)

    def have(self, claim: Fact, *because: Fact, whatever: Sequence[Int] = ()) -> Fact:
        """It may be easier to prove whatever some of its terms are."""
        is_founded = all(any(map(reason.eq, self.known)) for reason in because)
        names = [(term, z3.Int(f"any_{nth}")) for nth, term in enumerate(whatever)]
        denial = z3.substitute(z3.And(z3.Not(claim), *because), *names)
        if not is_founded or not solve(denial, GENERAL).is_no():
            raise Unproved(f"z3 does not prove {claim}")
        self.known.append(claim)
        return claim

    def divide(self, a: Int, b: Int, *because: Fact) -> Fact:
        """What it means to be the quotient."""
        self.have(b > 0, *because)
        self.known.append(z3.And(over(a, b) * b <= a, a < over(a, b) * b + b))
        return self.known[-1]

    def quotient_is(self, a: Int, b: Int, quotient: Int | int, *because: Fact) -> Fact:
        """Only one number has that meaning."""
        self.have(z3.And(quotient * b <= a, a < quotient * b + b), *because)
        self.known.append(over(a, b) == quotient)
        return self.known[-1]


@contextmanager
def proof_of(lemma: Fact, *premises: Fact) -> Iterator[tuple[Proof, Fact]]:
    """Gives a proof, and the lemma's own condition. The lemma must follow from the last step."""
    given, claim = lemma.children() if z3.is_implies(lemma) else (z3.BoolVal(True), lemma)
    proof = Proof(given, *premises)
    yield proof, given
    proof.have(claim, proof.known[-1])


a, b, c, i, j = z3.Ints("a b c i j")
A, B, C, I, J = Exact(a), Exact(b), Exact(c), Exponent(i), Exponent(j)
SIGNS = z3.And(a >= 0, b >= 0, c >= 0, i >= 1, j >= 1)


def products() -> None:
    proof = Proof(SIGNS)
    proof.have(lemmas.product_scales(A, B, C, I))
    proof.have(lemmas.product_negates(A, B, Exact(j), C))
    with proof_of(lemmas.high_half_is_small(A, B), SIGNS) as (proof, given):
        proof.have(a * b <= a * (1 << 64), SIGNS, proof.have(b < 1 << 64, given))
    with proof_of(lemmas.product_fits(A, B, I, J), SIGNS) as (proof, given):
        left = proof.have(a <= i, given, SIGNS, proof.divide(A.before().value, i, SIGNS))
        right = proof.have(b < j, given, proof.divide(b, j, SIGNS))
        proof.quotient_is(a * b, i * j, 0, SIGNS, left, right)


def quotients() -> None:
    with proof_of(lemmas.long_product(A, B, C, I, J), SIGNS) as (proof, given):
        whole, mean = a * b + a * (1 << 64), a * b / (1 << 64) + c / 2
        halves = proof.have(
            z3.And(mean * (1 << 65) <= whole, whole < (mean + 1) * (1 << 65)), given
        )
        scaled = proof.have(i == j * (1 << 65), given)
        proof.quotient_is(whole, i, over(mean, j), halves, scaled, proof.divide(mean, j, SIGNS))
    with proof_of(lemmas.twos_cancel(A, B, I), SIGNS) as (proof, given):
        less, odd, q = over(a, i), over(b, i), over(a, b)
        known = (given, SIGNS, proof.divide(a, b, SIGNS, given), proof.divide(a, i, SIGNS))
        below = proof.have(q * odd * i < (less + 1) * i, *known)
        above = proof.have(less * i < (q + 1) * odd * i, *known)
        below = proof.have(q * odd < less + 1, SIGNS, below, whatever=[q * odd])
        above = proof.have(less < (q + 1) * odd, SIGNS, above, whatever=[(q + 1) * odd])
        proof.quotient_is(less, odd, q, below, above)


# `Rewriter::magic`, for a dividend `x`. `limit` is two to the power of its bits, `power` to that of
# the shift, and `wide` to that of the divisor's width.
x, d, m, limit, power, wide, extra, excess, whole_times = z3.Ints(
    "x d m limit power wide extra excess whole_times"
)
WORST = whole_times * d - 1
MAGIC = (Exact(d), Exact(m), Exponent(limit), Exponent(power))
SIZES = z3.And(x >= 0, d >= 3, d < wide, wide + 2 <= 2 * d, wide <= limit)
LAST_MULTIPLE = z3.And(whole_times * d <= limit, limit < whole_times * d + d)
# A divisor that is no power of two does not divide one.
ROUNDS_UP = z3.And(m * d == power + excess, 1 <= excess, excess < d)
IS_EXACT = excess * WORST < power
SHIFT = z3.And(power == limit * extra, 2 <= extra, extra <= wide)
SEARCH = (SIZES, LAST_MULTIPLE, ROUNDS_UP, IS_EXACT, SHIFT)


def magic_search() -> None:
    """It ends by the time that the shift is the two widths together, and what it finds is small."""
    numbers = z3.And(d == 7, limit == 256, wide == 8, extra == 8, whole_times == 36)
    if not solve(z3.And(*SEARCH, numbers), GENERAL).is_yes():
        raise Unproved("the premises about `magic` do not hold even for 7")
    proof = Proof(SIZES, LAST_MULTIPLE, ROUNDS_UP)
    less = proof.have(excess * WORST < excess * limit, LAST_MULTIPLE, ROUNDS_UP)
    proof.have(excess * WORST < wide * limit, less, SIZES, ROUNDS_UP)
    with proof_of(lemmas.magic_is_bounded(*MAGIC), *SEARCH) as (proof, _):
        most = proof.have(power <= limit * wide, SHIFT, SIZES)
        least = proof.have(2 * limit <= power, SHIFT, SIZES)
        room = proof.have(limit * wide + 2 * limit <= 2 * limit * d, SIZES)
        small = proof.have(m * d < 2 * limit * d, most, room, ROUNDS_UP, SIZES)
        bounds = proof.have(z3.And(0 <= m, m < 2 * limit), small, least, ROUNDS_UP, SIZES)
        facts = (
            proof.quotient_is(m, limit * 2, 0, bounds),
            proof.quotient_is(m, power, 0, bounds, least),
            proof.have(power <= limit * limit, most, SIZES),
            least,
        )
        proof.have(z3.And(*facts), *facts)


def magic_error(proof: Proof, in_range: Fact) -> tuple[Fact, Fact]:
    """For an `x` up to `limit`, how `x * m` lies against the multiples of `power` around it."""
    q = over(x, d)
    r = x - q * d
    divided = proof.divide(x, d, SIZES)
    positive = proof.have(power > 0, SHIFT, SIZES)
    some = proof.have(whole_times >= 1, LAST_MULTIPLE, SIZES)
    # Up to the worst dividend, the error is less than one.
    early = z3.Implies(x <= WORST, x * excess < power)
    proof.have(early, IS_EXACT, ROUNDS_UP)
    # After it the error is less than two, and there is room for that.
    longer = proof.have(d - 1 <= WORST, some, SIZES)
    twice = proof.have(x <= 2 * WORST + 1, in_range, LAST_MULTIPLE, longer)
    late = z3.Implies(x <= 2 * WORST, x * excess < 2 * power)
    proof.have(late, IS_EXACT, ROUNDS_UP)
    at_most = proof.have(q <= whole_times, divided, in_range, LAST_MULTIPLE, SIZES)
    is_last = proof.have(z3.Implies(x > WORST, q == whole_times), at_most, divided, SIZES)
    short = limit + 1 - whole_times * d - d
    is_limit = z3.And(x == limit, short == 0)
    cases = z3.Or(x <= WORST, z3.And(x <= 2 * WORST, r <= d - 2), is_limit)
    proof.have(cases, is_last, in_range, LAST_MULTIPLE, longer, twice)
    # Only `limit` can be one short of the next multiple. Then `excess` is `extra` modulo `d`.
    times = extra * (whole_times + 1) - m
    congruent = proof.have(extra - excess == times * d + extra * short, SHIFT, ROUNDS_UP)
    no_more = z3.Implies(is_limit, excess <= extra)
    proof.have(
        no_more,
        congruent,
        proof.have(z3.And(0 < extra, 0 < excess, excess < d), SHIFT, ROUNDS_UP),
        whatever=[times, short],
    )
    at_limit = proof.have(z3.Implies(is_limit, x * excess <= power), no_more, SHIFT, SIZES)
    once = proof.have(power <= (d - r) * power, divided, positive)
    double = proof.have(z3.Implies(r <= d - 2, 2 * power <= (d - r) * power), positive)
    error = z3.And(
        x * excess <= (d - r) * power, z3.Implies(x < limit, x * excess < (d - r) * power)
    )
    proof.have(error, cases, early, late, at_limit, once, double)
    # So much for `x * m * d`, which is `x * power + x * excess`.
    product = proof.have(x * m * d == x * power + x * excess, ROUNDS_UP)
    gains = proof.have(z3.And(x * excess >= x, r * power >= 0), ROUNDS_UP, SIZES, divided, positive)
    low, high = x * m - q * power, q * power + power - x * m
    above = proof.have(low * d >= x, product, gains)
    below = proof.have(z3.And(high * d >= 0, z3.Implies(x < limit, high * d > 0)), product, error)
    return (
        proof.have(z3.And(low >= 0, z3.Implies(x > 0, low > 0)), above, SIZES),
        proof.have(z3.And(high >= 0, z3.Implies(x < limit, high > 0)), below, SIZES),
    )


def magic_quotients() -> None:
    with proof_of(lemmas.magic_divides(Exact(x), *MAGIC), *SEARCH) as (proof, given):
        in_range = proof.have(x < limit, given, proof.divide(x, limit, SIZES))
        proof.quotient_is(x * m, power, over(x, d), in_range, *magic_error(proof, in_range))
    with proof_of(lemmas.magic_overshoots(Exact(x), *MAGIC), *SEARCH) as (proof, given):
        divided = proof.divide(Exact(x).before().value, limit, SIZES)
        in_range = proof.have(z3.And(0 < x, x <= limit), given, divided, SIZES)
        positive = proof.have(x * m > 0, in_range, proof.have(m > 0, ROUNDS_UP, SHIFT, SIZES))
        bounds = magic_error(proof, in_range)
        before = Exact(x * m).before().value
        quotient = proof.quotient_is(before, power, over(x, d), in_range, positive, *bounds)
        proof.have(z3.And(positive, quotient), positive, quotient)


def prove_lemmas() -> None:
    products()
    quotients()
    magic_search()
    magic_quotients()
