"""What loads and stores do at one arbitrary address, and the external terms that look into them."""

from collections.abc import Sequence
from typing import Any

import z3

from proof.engine.isle import Source
from proof.engine.path import Choice, Truth
from proof.limits import MOST_SCALE
from proof.memory.graph import (
    BOOL,
    FLAGS,
    HERE,
    INT,
    LANE_BYTES,
    LOADS,
    NOTHING,
    PLACE,
    STORES,
    TYPE,
    VALUE,
    Flags,
    List,
    Place,
    Type,
    Value,
    agree,
    bytes_of,
    flags_of,
    is_active,
    is_data,
    is_one_of,
    is_true,
    lane_at,
    length_of,
    mask_for,
    number_of,
    offset_of,
    operands,
    tag_of,
    type_of,
)
from proof.memory.integers import Int, by_cases, is_signed, power_of_two, wrap
from proof.memory.masks import Masks

ADDRESS, VSCALE = z3.Ints("address vscale")
# The slot and the region that the address is in, and whether it is read-only.
SLOT, REGION = z3.Ints("slot region")
IS_READONLY = z3.Bool("is_readonly")

base_of, mask_of, passthru_of, stored_by = (
    z3.Function(name, VALUE, VALUE) for name in ("base", "mask", "passthru", "stored")
)
# How far the address is past the start of an access, and how many bytes that spans.
distance_of, size_of = (z3.Function(name, VALUE, INT) for name in ("distance", "size"))
# Whether a gather or a scatter has a lane for the address, and where that lane is.
has_lane = z3.Function("has_lane", VALUE, BOOL)
lane_place = z3.Function("lane_place", VALUE, PLACE)
# From the distance, the size, and the size of the runs of bytes that are reversed.
place_at = z3.Function("place_at", INT, INT, INT, PLACE)
slot_start, slot_size = (z3.Function(name, INT, INT) for name in ("slot_start", "slot_size"))

FLAG_NAMES = ("is_volatile", "is_readonly", "may_fault", "is_big_endian")
FLAG = {name: z3.Function(name, FLAGS, BOOL) for name in FLAG_NAMES}
# Zero is none.
region_of = z3.Function("region_of", FLAGS, INT)

MASKED, SCATTERED = ("masked_load", "masked_store"), ("masked_gather", "masked_scatter")


def has(flag: str, access: Value) -> z3.BoolRef:
    return FLAG[flag](flags_of(access))


def is_load(access: Value) -> z3.BoolRef:
    return is_one_of(access, *LOADS)


def is_store(access: Value) -> z3.BoolRef:
    return is_one_of(access, *STORES)


def data_of(access: Value) -> Value:
    return z3.If(is_store(access), stored_by(access), access)


def data_type(access: Value) -> Type:
    return type_of(data_of(access))


def is_vector_access(access: Value) -> z3.BoolRef:
    return z3.And(is_one_of(access, "load", "store", *MASKED), TYPE.is_vector(data_type(access)))


def scaled(x: Int) -> Int:
    return by_cases(VSCALE, range(1, MOST_SCALE + 1), lambda scale: scale * x)


def distance_from(start: Int) -> Int:
    """Signed. An offset is far too small to bring a distance round from either end."""
    return wrap(ADDRESS - start)


def place_in(access: Value) -> Place:
    run = z3.If(has("is_big_endian", access), TYPE.lane_bytes(data_type(access)), 1)
    return place_at(distance_of(access), size_of(access), run)


def spans(access: Value) -> z3.BoolRef:
    return z3.And(0 <= distance_of(access), distance_of(access) < size_of(access))


def reaches(access: Value) -> z3.BoolRef:
    """Whether it reads or writes the address."""
    mask = mask_of(access)
    return z3.If(
        is_one_of(access, *SCATTERED),
        z3.And(has_lane(access), is_true(mask, lane_place(access))),
        z3.And(spans(access), is_true(mask, place_in(access))),
    )


def is_listed(mask: List, lane: Int) -> z3.BoolRef:
    return z3.And(0 <= lane, lane < length_of(mask), is_active(mask, lane))


def is_sound(access: Value) -> z3.BoolRef:
    """What the verifier asks of a load or a store, and what its flags promise."""
    ty, size, region = data_type(access), size_of(access), region_of(flags_of(access))
    is_masked = is_one_of(access, *MASKED, *SCATTERED)
    is_short = is_one_of(access, "short_load", "short_store")
    return z3.And(
        z3.Or(is_load(access), is_store(access)),
        is_data(ty),
        is_signed(offset_of(access), 32),
        distance_of(access) == distance_from(number_of(base_of(access))) - offset_of(access),
        is_signed(number_of(base_of(access)), 64),
        z3.If(
            is_short,
            z3.And(z3.Not(TYPE.is_vector(ty)), 1 <= size, size <= 4),
            size == z3.If(TYPE.is_scalable(ty), scaled(bytes_of(ty)), bytes_of(ty)),
        ),
        z3.If(
            is_masked,
            z3.And(
                TYPE.is_vector(ty),
                type_of(mask_of(access)) == mask_for(ty),
                type_of(passthru_of(access)) == ty,
                z3.Not(has("is_big_endian", access)),
            ),
            mask_of(access) == NOTHING,
        ),
        z3.Implies(z3.And(reaches(access), region != 0), REGION == region),
        z3.Implies(z3.And(reaches(access), is_store(access)), z3.Not(IS_READONLY)),
        z3.Implies(
            z3.And(reaches(access), is_load(access), has("is_readonly", access)), IS_READONLY
        ),
    )


# It takes Python a while to build, so that is done once.
SOME_ACCESS = z3.Const("some_access", VALUE)
IS_SOUND = is_sound(SOME_ACCESS)


class Accesses(Masks):
    def __init__(self, source: Source, trail: list[Choice]) -> None:
        super().__init__(source, trail)
        self.assume(z3.And(1 <= VSCALE, VSCALE <= MOST_SCALE, is_signed(ADDRESS, 64)))
        # Those whose place for the address the proof is about.
        self.accesses: list[Value] = []

    def sound(self, access: Value) -> z3.BoolRef:
        return z3.substitute(IS_SOUND, (SOME_ACCESS, access))

    def any_access(self) -> Value:
        self.accesses.append(self.any_value())
        self.assume(self.sound(self.accesses[-1]))
        return self.accesses[-1]

    def known(self) -> z3.BoolRef:
        facts = super().known()
        places = (find(access) for access in self.accesses for find in (place_in, lane_place))
        return z3.And(facts, *(z3.substitute(facts, (HERE, place)) for place in places))

    # Loads and stores.

    def extract(self, term: str, value: Any) -> Sequence[Any]:
        if term in FLAG:
            return [FLAG[term](value)]
        if term not in LOADS + STORES:
            return super().extract(term, value)
        self.require(is_one_of(value, term))
        self.assume(self.sound(value))
        masks = [mask_of(value)] if term in MASKED + SCATTERED else []
        address = [base_of(value), offset_of(value), *masks]
        if term in STORES:
            return [flags_of(value), stored_by(value), *address]
        self.assume(z3.Or(is_true(mask_of(value)), agree(value, passthru_of(value))))
        return [type_of(value), flags_of(value), *address, *(passthru_of(value) for _ in masks)]

    def match_is_load(self, value: Value) -> list[Truth]:
        return [is_load(value)]

    def match_is_store(self, value: Value) -> list[Truth]:
        return [is_store(value)]

    def match_memflags_of(self, access: Value) -> list[Flags]:
        return [flags_of(access)]

    def match_placed(self, access: Value) -> list[Any]:
        is_access = z3.Or(is_load(access), is_store(access))
        self.require(z3.And(is_access, z3.Not(is_one_of(access, *SCATTERED))))
        return [base_of(access), offset_of(access)]

    def match_vector_access(self, access: Value) -> list[Any]:
        self.require(is_vector_access(access))
        return [
            data_type(access),
            base_of(access),
            offset_of(access),
            mask_of(access),
            data_of(access),
        ]

    def match_is_vector(self, ty: Type) -> list[Truth]:
        return [TYPE.is_vector(ty)]

    def match_is_scalable(self, ty: Type) -> list[Truth]:
        return [TYPE.is_scalable(ty)]

    def make_bits(self, ty: Type) -> Int:
        return 8 * bytes_of(ty)

    def make_byte_count(self, ty: Type) -> Int:
        return bytes_of(ty)

    def make_access_bytes(self, access: Value) -> Int:
        ty = data_type(access)
        whole = z3.If(TYPE.is_scalable(ty), MOST_SCALE * bytes_of(ty), bytes_of(ty))
        return z3.If(is_one_of(access, "short_load", "short_store"), size_of(access), whole)

    def make_other_regions(self, a: Flags, b: Flags) -> Truth:
        return z3.Distinct(region_of(a), region_of(b), 0)

    # Constant masks. Rust tries every lane, and the proof needs only those that have the address.

    def lanes_with_address(self, size: int) -> list[Int]:
        lanes = [distance_of(access) / size for access in self.accesses]
        for access, lane in zip(self.accesses, lanes):
            ty = data_type(access)
            is_plain = z3.Not(z3.Or(TYPE.is_scalable(ty), has("is_big_endian", access)))
            is_such = z3.And(is_vector_access(access), is_plain, TYPE.lane_bytes(ty) == size)
            is_there = lane_at(place_in(access), TYPE.lanes(ty)) == lane
            self.assume(z3.Implies(z3.And(is_such, spans(access)), is_there))
        return lanes

    def lane_size(self, ty: Type) -> int:
        self.demand(is_data(ty), "a type has no bytes")
        size = self.choose(LANE_BYTES)
        self.assume(z3.Implies(is_data(ty), TYPE.lane_bytes(ty) == size))
        return size

    def has_lane_in(self, size: int, mask: List, start: Int, count: Any) -> z3.BoolRef:
        first, end = start / size, (start + count + size - 1) / size
        return z3.Or(
            *(
                z3.And(first <= lane, lane < end, is_listed(mask, lane))
                for lane in self.lanes_with_address(size)
            )
        )

    def make_lanes_reach(self, ty: Type, at: Int, mask: List, start: Int, count: Int) -> Truth:
        return z3.Or(self.any_bool(), self.has_lane_in(self.lane_size(ty), mask, start - at, count))

    def make_lanes_meet(
        self, ty: Type, at: Int, mask: List, other_ty: Type, start: Int, other: List
    ) -> Truth:
        size, other_size = self.lane_size(ty), self.lane_size(other_ty)
        overlaps = (
            z3.And(
                is_listed(other, lane),
                self.has_lane_in(size, mask, start - at + lane * other_size, other_size),
            )
            for lane in self.lanes_with_address(other_size)
        )
        return z3.Or(self.any_bool(), *overlaps)

    # Addresses. Of a product, only one with `vscale` that cannot wrap is known.

    def arithmetic(self, value: Value, term: str) -> tuple[list[Any], Int, Int]:
        self.require(is_one_of(value, term))
        x, y = (select(value) for select in operands[:2])
        self.facts += [is_signed(number_of(operand), 64) for operand in (x, y)]
        return [None, x, y], number_of(x), number_of(y)

    def match_iadd(self, value: Value) -> list[Any]:
        fields, x, y = self.arithmetic(value, "iadd")
        self.assume(number_of(value) == wrap(x + y))
        return fields

    def match_imul(self, value: Value) -> list[Any]:
        fields, x, y = self.arithmetic(value, "imul")
        self.assume(
            z3.Implies(z3.And(x == VSCALE, is_signed(y, 58)), number_of(value) == scaled(y))
        )
        return fields

    def match_ishl(self, value: Value) -> list[Any]:
        fields, x, n = self.arithmetic(value, "ishl")
        is_exact = z3.And(x == VSCALE, 0 <= n, n < 58)
        self.assume(z3.Implies(is_exact, number_of(value) == scaled(power_of_two(n, 58))))
        return fields

    def match_iconst(self, value: Value) -> list[Any]:
        self.require(is_one_of(value, "iconst"))
        self.assume(is_signed(number_of(value), 64))
        return [None, number_of(value)]

    def match_vscale(self, value: Value) -> list[Any]:
        self.require(is_one_of(value, "vscale"))
        self.assume(number_of(value) == VSCALE)
        return []

    def match_stack_addr(self, value: Value) -> list[Any]:
        """No address is in two slots."""
        self.require(is_one_of(value, "stack_addr"))
        slot = tag_of(value)
        self.assume(number_of(value) == wrap(slot_start(slot) + offset_of(value)))
        distance = distance_from(slot_start(slot))
        self.assume(z3.And(is_signed(slot_start(slot), 64), is_signed(slot_size(slot), 33)))
        self.assume(z3.Implies(z3.And(0 <= distance, distance < slot_size(slot)), SLOT == slot))
        return [None, slot, offset_of(value)]

    def make_other_slots(self, a: Int, b: Int) -> Truth:
        return a != b

    def make_stays_in_slot(self, slot: Int, offset: Int, count: Int) -> Truth:
        return z3.And(offset >= 0, offset + count <= slot_size(slot))
