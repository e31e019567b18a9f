"""The property tests that stand in for proofs. Each is a filetest, with z3's floats as oracle."""

from collections.abc import Callable, Iterator
from functools import cache
from random import Random

import z3

from proof.checks.samples import sample

CASES = 100
FORMATS = {32: z3.Float32(), 64: z3.Float64()}
ARITHMETIC = {"fadd": z3.fpAdd, "fsub": z3.fpSub, "fmul": z3.fpMul, "fdiv": z3.fpDiv}

# Instructions that end in `v5`; the one among them that is to be folded; and what `v5` must be.
Case = tuple[list[str], str, z3.FPRef]


def function(name: str, body: list[str], op: str, expected: z3.FPRef) -> str:
    """A NaN is left for the target to make, and the interpreter's has no sign or payload."""
    bits = expected.ebits() + expected.sbits()
    if z3.is_true(z3.simplify(z3.fpIsNaN(expected))):
        check, result = "check", (1 << bits - 1) - (1 << expected.sbits() - 2)
    else:
        check, result = "not", z3.simplify(z3.fpToIEEEBV(expected)).as_long()
    lines = "".join(f"    {line}\n" for line in (*body, f"v6 = bitcast.i{bits} v5", "return v6"))
    return (
        f"function %{name}() -> i{bits} {{\nblock0:\n{lines}}}\n"
        f"; {check}: {op}\n; run: %{name}() == {result:#x}\n"
    )


def filetest(cases: Iterator[Case]) -> str:
    functions = (function(f"f{nth}", *case) for nth, case in enumerate(cases))
    return "test optimize\ntarget aarch64\n" + "".join(functions)


def arithmetic() -> Iterator[Case]:
    rng = Random(0)
    for bits, sort in FORMATS.items():
        for op, operation in ARITHMETIC.items():
            for _ in range(CASES):
                numbers = [sample(rng, bits), sample(rng, bits)]
                body = [
                    f"v{nth} = iconst.i{bits} {number:#x}" for nth, number in enumerate(numbers)
                ]
                body += [f"v{nth + 2} = bitcast.f{bits} v{nth}" for nth in (0, 1)]
                operands = (z3.fpBVToFP(z3.BitVecVal(number, bits), sort) for number in numbers)
                yield [*body, f"v5 = {op} v2, v3"], op, operation(z3.RNE(), *operands)


def conversions() -> Iterator[Case]:
    rng = Random(0)
    for bits, sort in FORMATS.items():
        for width in (8, 16, 32, 64):
            # Just past a tie between two `f32`s, which rounding to `f64` first would miss.
            near_tie = (1 << width - 2) + ((1 << width) >> 26) + 1
            for number in (near_tie, *(sample(rng, width) for _ in range(CASES))):
                body = [f"v0 = iconst.i{width} {number:#x}", f"v5 = fcvt_from_sint.f{bits} v0"]
                expected = z3.fpSignedToFP(z3.RNE(), z3.BitVecVal(number, width), sort)
                yield body, "fcvt_from_sint", expected


STAND_INS: dict[str, Callable[[], str]] = {
    "float_arithmetic": cache(lambda: filetest(arithmetic())),
    "float_conversions": cache(lambda: filetest(conversions())),
}
