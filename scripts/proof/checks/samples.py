"""Seeded numbers for tests: the edges of a type, as integers and as floats, and random ones."""

from random import Random

from proof.scalar.conditions import INFINITIES


def sample(rng: Random, bits: int) -> int:
    sign = 1 << bits - 1
    infinity = INFINITIES.get(bits, sign)
    one = infinity >> 1 & infinity
    least_normal = infinity & -infinity
    edges = (0, 1, 2, bits, sign - 1, least_normal, one, infinity - 1, infinity, infinity + 1)
    short, near_one = rng.getrandbits(bits) >> rng.randrange(bits), one ^ rng.getrandbits(bits - 7)
    number = rng.choice((rng.choice(edges), short, near_one))
    return rng.choice((number, -number, number ^ sign)) % (1 << bits)
