"""The types and the meaning of each scalar instruction that a proved rule matches or builds."""

from collections.abc import Callable
from dataclasses import dataclass

import z3

from proof.scalar.conditions import compare_floats, compare_ints
from proof.scalar.words import (
    Bits,
    count_zeros,
    magnitude,
    overflows_division,
    resize,
    signed_quotient,
    word,
)


@dataclass(frozen=True)
class Type:
    # `i`, `f`, or `v` for any vector of the size.
    kind: str
    bits: int

    def __str__(self) -> str:
        return f"{self.kind}{self.bits}"


INTS = I8, I16, I32, I64, I128 = tuple(Type("i", 8 << n) for n in range(5))
FLOATS = F16, F32, F64, F128 = tuple(Type("f", 16 << n) for n in range(4))
VECTORS = tuple(Type("v", ty.bits) for ty in INTS)
WORDS, SCALARS = INTS[:-1], INTS + FLOATS
# The result of an instruction that has none.
VOID = Type("void", 1)

# The types that an operand may have, given the result's and the previous operand's.
OPERANDS: dict[str, Callable[[Type, Type], tuple[Type, ...]]] = {
    "T": lambda ty, _: (ty,),
    "=": lambda _, previous: (previous,),
    "int": lambda *_: INTS,
    "amount": lambda *_: INTS,
    "float": lambda *_: FLOATS,
    "i64": lambda *_: (I64,),
    "half": lambda ty, _: (Type("i", ty.bits // 2),),
    "narrower": lambda ty, _: tuple(other for other in INTS if other.bits < ty.bits),
    "wider": lambda ty, _: tuple(other for other in INTS if other.bits > ty.bits),
    "same_size": lambda ty, _: tuple(other for other in SCALARS + VECTORS if other.bits == ty.bits),
}

NO_TRAP, DIVISION_BY_ZERO, OVERFLOW = word(0), word(254), word(252)


@dataclass(frozen=True)
class Opcode:
    results: tuple[Type, ...]
    # A word for each field: one of `OPERANDS`, or a kind of immediate.
    form: str
    # From the result's size and the fields.
    meaning: Callable[..., Bits]
    # Whether its term starts with the result's type.
    is_typed: bool = True
    # The code that it traps with, from the fields. If it is unchecked, the program promises none.
    trap: Callable[..., Bits] = lambda *_: NO_TRAP
    is_unchecked: bool = False

    @property
    def fields(self) -> list[str]:
        return self.form.split()


def truth(holds: z3.BoolRef, bits: int) -> Bits:
    return z3.If(holds, z3.BitVecVal(1, bits), z3.BitVecVal(0, bits))


def resized(bits: int, x: Bits) -> Bits:
    return resize(x, bits)


def amount(x: Bits, n: Bits) -> Bits:
    return resize(resize(n, x.size().bit_length() - 1), x.size())


def rotate_right(x: Bits, n: Bits) -> Bits:
    return z3.LShR(x, amount(x, n)) | x << amount(x, -n)


def rotate_left(x: Bits, n: Bits) -> Bits:
    return x << amount(x, n) | z3.LShR(x, amount(x, -n))


def products_and_quotients(
    product: Callable[[Bits, Bits], Bits], quotient: Callable[[Bits, Bits], Bits]
) -> dict[str, Opcode]:
    """All follow from the whole product and the quotient of two unsigned words."""

    def smulhi(_: int, a: Bits, b: Bits) -> Bits:
        whole = product(magnitude(a), b)
        return z3.Extract(127, 64, z3.If(a < 0, -whole, whole)) - z3.If(b < 0, a, 0)

    def udiv(bits: int, a: Bits, b: Bits) -> Bits:
        return resize(quotient(resize(a, 64), resize(b, 64)), bits)

    def sdiv(bits: int, a: Bits, b: Bits) -> Bits:
        return resize(signed_quotient(resize(a, 64, True), resize(b, 64, True), quotient), bits)

    def by_zero(_: Bits, b: Bits) -> Bits:
        return z3.If(b == 0, DIVISION_BY_ZERO, NO_TRAP)

    rows = {
        "umulhi": Opcode((I64,), "T T", lambda _, a, b: z3.Extract(127, 64, product(a, b))),
        "smulhi": Opcode((I64,), "T T", smulhi),
    }
    for name, meaning, trap in (
        ("udiv", udiv, by_zero),
        ("urem", lambda bits, a, b: a - udiv(bits, a, b) * b, by_zero),
        ("sdiv", sdiv, lambda a, b: z3.If(overflows_division(a, b), OVERFLOW, by_zero(a, b))),
        ("srem", lambda bits, a, b: a - sdiv(bits, a, b) * b, by_zero),
    ):
        rows[name] = Opcode(WORDS, "T T", meaning, trap=trap)
        rows[f"{name}_unchecked"] = Opcode(WORDS, "T T", meaning, trap=trap, is_unchecked=True)
    return rows


def check(traps: Callable[[Bits], z3.BoolRef]) -> Opcode:
    return Opcode(
        (VOID,),
        "int code",
        lambda *_: z3.BitVecVal(0, 1),
        is_typed=False,
        trap=lambda x, code: z3.If(traps(x), code, NO_TRAP),
    )


SLOT = z3.Function("slot", z3.BitVecSort(64), z3.BitVecSort(64))
# No rule may look at these fields, or build them, so any two loads are unrelated.
LOAD = "hidden hidden hidden"

OPCODES: dict[str, Opcode] = {
    "iconst": Opcode(WORDS, "signed", resized),
    "f32const": Opcode((F32,), "unsigned", resized, is_typed=False),
    "f64const": Opcode((F64,), "unsigned", resized, is_typed=False),
    "stack_addr": Opcode((I64,), "opaque offset", lambda _, slot, offset: SLOT(slot) + offset),
    "uload8": Opcode(WORDS[1:], LOAD, lambda bits, loaded, *_: resize(loaded & 0xFF, bits)),
    "uload16": Opcode(WORDS[2:], LOAD, lambda bits, loaded, *_: resize(loaded & 0xFFFF, bits)),
    "iadd": Opcode(INTS, "T T", lambda _, a, b: a + b),
    "isub": Opcode(INTS, "T T", lambda _, a, b: a - b),
    "imul": Opcode(INTS, "T T", lambda _, a, b: a * b),
    "ineg": Opcode(INTS, "T", lambda _, a: -a),
    "smin": Opcode(INTS, "T T", lambda _, a, b: z3.If(a < b, a, b)),
    "smax": Opcode(INTS, "T T", lambda _, a, b: z3.If(a < b, b, a)),
    "umin": Opcode(INTS, "T T", lambda _, a, b: z3.If(z3.ULT(a, b), a, b)),
    "umax": Opcode(INTS, "T T", lambda _, a, b: z3.If(z3.ULT(a, b), b, a)),
    "band": Opcode(SCALARS, "T T", lambda _, a, b: a & b),
    "bor": Opcode(SCALARS, "T T", lambda _, a, b: a | b),
    "bxor": Opcode(SCALARS, "T T", lambda _, a, b: a ^ b),
    "bnot": Opcode(SCALARS, "T", lambda _, a: ~a),
    "ishl": Opcode(INTS, "T amount", lambda _, a, n: a << amount(a, n)),
    "ushr": Opcode(INTS, "T amount", lambda _, a, n: z3.LShR(a, amount(a, n))),
    "sshr": Opcode(INTS, "T amount", lambda _, a, n: a >> amount(a, n)),
    "rotr": Opcode(INTS, "T amount", lambda _, a, n: rotate_right(a, n)),
    "rotl": Opcode(INTS, "T amount", lambda _, a, n: rotate_left(a, n)),
    "clz": Opcode(INTS, "T", lambda _, a: count_zeros(a, from_top=True)),
    "ctz": Opcode(INTS, "T", lambda _, a: count_zeros(a, from_top=False)),
    "uextend": Opcode(INTS[1:], "narrower", resized),
    "sextend": Opcode(INTS[1:], "narrower", lambda bits, a: resize(a, bits, True)),
    "ireduce": Opcode(WORDS, "wider", resized),
    "iconcat": Opcode(INTS[1:], "half half", lambda _, low, high: z3.Concat(high, low)),
    "upper_word": Opcode((I32,), "i64", lambda _, a: z3.Extract(63, 32, a), is_typed=False),
    "bitcast": Opcode(SCALARS + VECTORS, "same_size", lambda _, a: a),
    "fneg": Opcode(FLOATS, "T", lambda bits, a: a ^ 1 << bits - 1),
    "fabs": Opcode(FLOATS, "T", lambda bits, a: a & (1 << bits - 1) - 1),
    "icmp": Opcode((I8,), "intcc int =", lambda _, *of: truth(compare_ints(*of), 8), False),
    "fcmp": Opcode((I8,), "floatcc float =", lambda _, *of: truth(compare_floats(*of), 8), False),
    "select": Opcode(SCALARS, "int T T", lambda _, c, a, b: z3.If(c != 0, a, b)),
    "bitselect": Opcode(SCALARS, "T T T", lambda _, c, a, b: c & a | ~c & b),
    "trapz": check(lambda x: x == 0),
    "trapnz": check(lambda x: x != 0),
    **products_and_quotients(lambda a, b: resize(a, 128) * resize(b, 128), z3.UDiv),
}
