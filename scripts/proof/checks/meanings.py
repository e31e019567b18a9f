"""A filetest that holds the meanings in `scalar/opcodes.py` against the interpreter."""

from collections.abc import Iterator, Sequence
from random import Random

import z3

from proof.checks.samples import sample
from proof.scalar.conditions import FLOAT_CONDITIONS, INT_CONDITIONS
from proof.scalar.opcodes import DIVISION_BY_ZERO, OPCODES, OPERANDS, OVERFLOW, VOID, Type
from proof.scalar.words import word

RUNS = 12
# What each kind of immediate may be, in text and as a number. Other kinds are left out.
IMMEDIATES = {
    "intcc": [(name.lower(), nth) for nth, name in enumerate(INT_CONDITIONS)],
    "floatcc": [(name.lower(), nth) for nth, name in enumerate(FLOAT_CONDITIONS)],
    "code": [("user7", 7)],
}
TRAPS = {7: "user7", DIVISION_BY_ZERO.as_long(): "int_divz", OVERFLOW.as_long(): "int_ovf"}
WITHOUT_TEXT = ("upper_word",)

Field = Type | tuple[str, int]


def forms(ty: Type, kinds: Sequence[str], previous: Type = VOID) -> Iterator[list[Field]]:
    """Each way to fill an instruction's fields."""
    if not kinds:
        yield []
    elif kinds[0] in OPERANDS:
        for operand in OPERANDS[kinds[0]](ty, previous):
            if operand.kind != "v":
                yield from ([operand, *rest] for rest in forms(ty, kinds[1:], operand))
    else:
        for immediate in IMMEDIATES.get(kinds[0], []):
            yield from ([immediate, *rest] for rest in forms(ty, kinds[1:], previous))


def function(name: str, op: str, ty: Type, fields: Sequence[Field]) -> str:
    """It takes and gives every value as an integer."""
    operands = [(nth, field) for nth, field in enumerate(fields) if isinstance(field, Type)]
    words = [f"v1{nth}" if isinstance(f, Type) else f[0] for nth, f in enumerate(fields)]
    if not isinstance(fields[0], Type):
        op += f" {words.pop(0)}"
    elif OPCODES[op].form in ("narrower", "wider", "same_size"):
        op += f".{ty}"
    lines = [f"v1{nth} = bitcast.{operand} v{nth}" for nth, operand in operands]
    if ty == VOID:
        lines += [f"{op} {', '.join(words)}", "v21 = iconst.i8 0"]
    else:
        lines += [f"v20 = {op} {', '.join(words)}", f"v21 = bitcast.i{ty.bits} v20"]
    types = ", ".join(f"i{operand.bits}" for _, operand in operands)
    parameters = ", ".join(f"v{nth}: i{operand.bits}" for nth, operand in operands)
    body = "".join(f"    {line}\n" for line in (*lines, "return v21"))
    return f"function %{name}({types}) -> i{max(ty.bits, 8)} {{\nblock0({parameters}):\n{body}}}\n"


def runs(name: str, op: str, ty: Type, fields: Sequence[Field], rng: Random) -> Iterator[str]:
    row = OPCODES[op]
    args = [
        z3.BitVec(f"x{nth}", field.bits) if isinstance(field, Type) else word(field[1])
        for nth, field in enumerate(fields)
    ]
    symbols = [arg for arg in args if not z3.is_bv_value(arg)]
    outcome = z3.simplify(z3.Concat(row.meaning(ty.bits, *args), row.trap(*args)))
    sizes = [symbol.size() for symbol in symbols]
    overflowing = [1 << sizes[0] - 1, *((1 << size) - 1 for size in sizes[1:])]
    drawn = ([sample(rng, size) for size in sizes] for _ in range(RUNS))
    for numbers in ([0] * len(sizes), overflowing, *drawn):
        values = zip(symbols, map(z3.BitVecVal, numbers, sizes))
        result, trap = divmod(z3.simplify(z3.substitute(outcome, *values)).as_long(), 1 << 64)
        if not (trap and row.is_unchecked):
            expected = f"traps {TRAPS[trap]}" if trap else f"== {result:#x}"
            yield f"; run: %{name}({', '.join(map(hex, numbers))}) {expected}\n"


def filetest() -> str:
    rng, parts = Random(0), ["test interpret\n"]
    for op, row in OPCODES.items():
        for ty in row.results:
            if ty.kind == "v" or op in WITHOUT_TEXT:
                continue
            for fields in forms(ty, row.fields):
                name = f"{op}_{len(parts)}"
                parts += [function(name, op, ty, fields), *runs(name, op, ty, fields, rng)]
    return "".join(parts)
