"""Vector instructions on any number of lanes: which are well typed, and what each means."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import z3

from proof.engine.path import Path, Truth
from proof.limits import LANE_NUMBER_BITS
from proof.scalar.conditions import compare_ints
from proof.scalar.opcodes import OPCODES, truth
from proof.scalar.words import Bits, resize, word

VSCALE = z3.Function("scaled", z3.BitVecSort(64), z3.BitVecSort(LANE_NUMBER_BITS))


@dataclass(eq=False)
class Type:
    """Only the size of a lane is known outright. A mask's is 1, and a scalar has one lane."""

    bits: int
    count: Bits
    is_vector: Truth
    is_scalable: Truth
    is_float: Truth

    def equals(self, other: "Type") -> Truth:
        return self.bits == other.bits and z3.And(self.is_float == other.is_float, self.like(other))

    def like(self, other: "Type") -> Truth:
        return z3.And(
            self.count == other.count,
            self.is_vector == other.is_vector,
            self.is_scalable == other.is_scalable,
        )

    def lane(self) -> "Type":
        return scalar(max(self.bits, 8), self.is_float)

    def mask(self) -> "Type":
        return replace(self, bits=1, is_float=False)

    def is_fixed(self) -> Truth:
        return z3.And(self.is_vector, z3.Not(self.is_scalable))

    def is_int(self) -> Truth:
        return self.equals(scalar(self.bits))

    def last(self) -> Bits:
        """The last lane at run time. Of a scalable vector it is only known to be no earlier."""
        scaled = resize(VSCALE(self.count), 64)
        return z3.If(z3.And(self.is_scalable, scaled >= self.count), scaled, self.count - 1)


def scalar(bits: int, is_float: Truth = False) -> Type:
    return Type(bits, word(1), False, False, is_float)


@dataclass(eq=False)
class Row:
    """A function of a lane's number. A claim about every lane is assumed of each that is read."""

    path: Path
    function: Callable[[Bits], Bits]
    claims: list[Callable[[Bits, Bits], Truth]] = field(default_factory=list)

    def at(self, index: Bits) -> Bits:
        number = self.function(index)
        for claim in self.claims:
            self.path.assume(claim(index, number))
        return number


@dataclass(eq=False)
class Value:
    ty: Type
    row: Row
    # Its instruction with its fields, once a pattern has asked; and those that it is not.
    op: str | None = None
    fields: list[Any] = field(default_factory=list)
    is_not: set[str] = field(default_factory=set)

    def at(self, index: Bits) -> Bits:
        return self.row.at(index)

    def only(self) -> Bits:
        return self.row.at(word(0))


@dataclass(eq=False)
class List:
    """ISLE's `Lanes`: numbers of 128 bits."""

    length: Bits
    row: Row


@dataclass(frozen=True)
class Opcode:
    # A word for each field. A value's lanes have the result's size (`T`), the previous operand's
    # (`=`), one bit (`mask`), that of the result's `lane` as a scalar, or `any`.
    form: str
    # From the result's type and the fields.
    is_typed: Callable[..., Truth]
    # From those and, first, a lane's number.
    meaning: Callable[..., Bits]


def read(lane: Bits) -> Bits:
    return resize(lane, max(lane.size(), 8))


def written(ty: Type, x: Value) -> Bits:
    return truth(x.only() != 0, 1) if ty.bits == 1 else x.only()


def clamped(index: Value, ty: Type) -> Bits:
    number = resize(index.only(), 128)
    return z3.If(z3.ULT(number, resize(ty.last(), 128)), resize(number, 64), ty.last())


def shuffled(at: Bits, _: Type, x: Value, y: Value, indices: List) -> Bits:
    index = resize(indices.row.at(at), 64)
    is_first = x.row.path.branch(z3.ULT(index, x.ty.count))
    return x.at(index) if is_first else y.at(index - x.ty.count)


def byte_of(x: Value, at: Bits) -> Bits:
    """A bitcast has the bytes of its operand. The first lane has the first, from its lowest up."""
    if x.op == "bitcast":
        return byte_of(x.fields[0], at)
    if x.ty.bits == 8:
        return x.at(at)
    shift = (x.ty.bits // 8).bit_length() - 1
    return resize(z3.LShR(x.at(z3.LShR(at, shift)), resize(resize(at, shift), x.ty.bits) * 8), 8)


def recast(at: Bits, ty: Type, x: Value) -> Bits:
    if ty.bits == x.ty.bits and x.op != "bitcast":
        return x.at(at)
    size = ty.bits // 8
    parts = [byte_of(x, at << size.bit_length() - 1 | nth) for nth in reversed(range(size))]
    return z3.Concat(*parts) if size > 1 else parts[0]


def lanewise(name: str, on_masks: bool = False) -> Opcode:
    """A scalar instruction, on each lane. Only a shift's amount may be a scalar."""
    row = OPCODES[name]
    on_floats = any(ty.kind == "f" for ty in row.results)

    def is_typed(ty: Type, *operands: Value) -> Truth:
        each = (
            z3.Or(x.ty.equals(ty), kind == "amount" and x.ty.is_int())
            for kind, x in zip(row.fields, operands)
        )
        return (on_masks or ty.bits > 1) and z3.And(on_floats or z3.Not(ty.is_float), *each)

    def meaning(at: Bits, ty: Type, *operands: Value) -> Bits:
        return row.meaning(ty.bits, *(x.at(z3.If(x.ty.is_vector, at, 0)) for x in operands))

    return Opcode(row.form.replace("amount", "any"), is_typed, meaning)


def has_lane(vector: Type, x: Type) -> Truth:
    return z3.And(vector.is_vector, x.equals(vector.lane()))


VECTOR_OPCODES: dict[str, Opcode] = {
    "iconst": Opcode(
        "signed", lambda ty, _: ty.bits <= 64 and ty.is_int(), lambda _, ty, k: resize(k, ty.bits)
    ),
    "vconst": Opcode(
        "constants",
        lambda ty, lanes: z3.And(ty.is_fixed(), lanes.length == ty.count),
        lambda at, ty, lanes: resize(lanes.row.at(at), ty.bits),
    ),
    "splat": Opcode("lane", lambda ty, x: has_lane(ty, x.ty), lambda _, ty, x: written(ty, x)),
    "lane_pair": Opcode(
        "lane lane",
        lambda ty, x, y: (
            ty.bits > 1
            and z3.And(ty.is_fixed(), ty.count == 2, has_lane(ty, x.ty), has_lane(ty, y.ty))
        ),
        lambda at, ty, x, y: z3.If(at == 0, written(ty, x), written(ty, y)),
    ),
    "extractlane": Opcode(
        "any index",
        lambda ty, x, i: z3.And(has_lane(x.ty, ty), z3.ULT(i, x.ty.count)),
        lambda _, __, x, i: read(x.at(i)),
    ),
    "extractlane_at": Opcode(
        "any any",
        lambda ty, x, i: z3.And(has_lane(x.ty, ty), i.ty.is_int()),
        lambda _, __, x, i: read(x.at(clamped(i, x.ty))),
    ),
    "insertlane": Opcode(
        "T lane index",
        lambda ty, x, y, i: z3.And(x.ty.equals(ty), has_lane(ty, y.ty), z3.ULT(i, ty.count)),
        lambda at, ty, x, y, i: z3.If(at == i, written(ty, y), x.at(at)),
    ),
    "insertlane_at": Opcode(
        "T lane any",
        lambda ty, x, y, i: z3.And(x.ty.equals(ty), has_lane(ty, y.ty), i.ty.is_int()),
        lambda at, ty, x, y, i: z3.If(at == clamped(i, ty), written(ty, y), x.at(at)),
    ),
    "shuffle": Opcode(
        "T T indices",
        lambda ty, x, y, indices: z3.And(
            x.ty.is_fixed(), x.ty.equals(y.ty), ty.equals(replace(x.ty, count=indices.length))
        ),
        shuffled,
    ),
    "bitcast": Opcode(
        "any",
        lambda ty, x: (
            min(ty.bits, x.ty.bits) > 1
            and z3.And(
                ty.count * ty.bits == x.ty.count * x.ty.bits, ty.is_scalable == x.ty.is_scalable
            )
        ),
        recast,
    ),
    "icmp_mask": Opcode(
        "intcc any =",
        lambda ty, _, x, y: (
            x.ty.bits > 1
            and z3.And(z3.Not(x.ty.is_float), x.ty.equals(y.ty), ty.equals(x.ty.mask()))
        ),
        lambda at, _, cc, x, y: truth(compare_ints(cc, x.at(at), y.at(at)), 1),
    ),
    "vselect": Opcode(
        "mask T T",
        lambda ty, mask, x, y: z3.And(mask.ty.equals(ty.mask()), x.ty.equals(ty), y.ty.equals(ty)),
        lambda at, _, mask, x, y: z3.If(mask.at(at) == 1, x.at(at), y.at(at)),
    ),
    **{name: lanewise(name, on_masks=True) for name in ("band", "bor", "bxor", "bnot")},
    **{name: lanewise(name) for name in "bitselect iadd isub imul ineg ishl ushr sshr".split()},
}
