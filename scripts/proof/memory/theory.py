"""The theory of `masked_memory.isle` and `memory.isle`: what each of their answers promises."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import z3

from proof.engine.path import Fault, Truth, Variant
from proof.memory.accesses import (
    Accesses,
    base_of,
    data_of,
    data_type,
    has,
    is_load,
    is_store,
    is_vector_access,
    mask_of,
    passthru_of,
    place_in,
    reaches,
    scaled,
    spans,
    stored_by,
)
from proof.memory.graph import (
    BOOL,
    HERE,
    INT,
    NOTHING,
    PLACE,
    TYPE,
    Flags,
    Type,
    Value,
    agree,
    can_bitcast,
    contents,
    flags_of,
    is_mask,
    is_one_of,
    is_true,
    mask_for,
    number_of,
    offset_of,
    type_of,
)
from proof.memory.integers import Int, is_signed, wrap
from proof.memory.masks import vselect

# A list of masked stores that line up with a vector: where they wrote, what, and that one's type.
PATCHES = z3.DeclareSort("Patches")
Patches: TypeAlias = z3.ExprRef
is_written = z3.Function("is_written", PATCHES, PLACE, BOOL)
written = z3.Function("written", PATCHES, PLACE, INT)
is_empty = z3.Function("is_empty", PATCHES, BOOL)
patched_type = z3.Function("patched_type", PATCHES, TYPE)

# What the address holds just after the earlier access.
MEMORY = z3.Int("memory")

# How many of each term's first parameters are loads or stores.
ACCESSES = {"drop_mask": 1} | dict.fromkeys(
    "lined_up covers misses untouched pair_up load_after_store overwrites blind_to".split(), 2
)


def after(patches: Patches, before: Int, place: Any = HERE) -> Int:
    return z3.If(is_written(patches, place), written(patches, place), before)


def line_up(a: Value, b: Value) -> z3.BoolRef:
    are_alike = z3.And(
        is_vector_access(a), is_vector_access(b), can_bitcast(data_type(a), data_type(b))
    )
    return z3.And(are_alike, spans(a) == spans(b), place_in(a) == place_in(b))


def miss(a: Value, b: Value) -> z3.BoolRef:
    return z3.Not(z3.And(reaches(a), reaches(b)))


def are_plain(a: Value, b: Value) -> z3.BoolRef:
    return z3.Not(z3.Or(has("is_volatile", a), has("is_volatile", b)))


def stands_for(access: Value, result: Value, memory: Int) -> z3.BoolRef:
    """Whether an access can go, and leave `result`, if the address holds `memory`."""
    place = place_in(access)
    changes_nothing = z3.Implies(reaches(access), contents(stored_by(access), place) == memory)
    loaded = z3.If(reaches(access), memory, contents(passthru_of(access), place))
    is_loaded = z3.Implies(spans(access), contents(result, place) == loaded)
    return z3.If(
        is_store(access),
        z3.And(result == NOTHING, changes_nothing),
        z3.And(type_of(result) == type_of(access), is_loaded),
    )


def is_redundant(earlier: Value, later: Value, result: Value, memory: Int) -> z3.BoolRef:
    was_seen = z3.Implies(reaches(earlier), MEMORY == contents(data_of(earlier), place_in(earlier)))
    # What has been written can be written again, and what has been read or written can be read.
    was_allowed = z3.And(reaches(earlier), z3.Or(is_store(earlier), is_load(later)))
    return z3.And(
        is_vector_access(earlier),
        is_vector_access(later),
        are_plain(earlier, later),
        z3.Implies(z3.And(reaches(later), has("may_fault", later)), was_allowed),
        z3.Implies(was_seen, stands_for(later, result, memory)),
    )


class Memory(Accesses):
    # Only `drop_mask` may build an access, in place of its own.
    may_access = False
    built: Value | None = None

    def inputs(self, term: str) -> list[Any]:
        self.may_access, count = term == "drop_mask", ACCESSES.get(term, 0)
        return [self.any_access() for _ in range(count)] + super().inputs(term)[count:]

    def needs(self, term: str, args: Sequence[Any]) -> Truth:
        accesses = args[: ACCESSES.get(term, 0)]
        is_known = all(any(map(access.eq, self.accesses)) for access in accesses)
        return is_known and super().needs(term, args)

    # One access.

    def holds_drop_mask(self, old: Value, new: Value) -> Truth:
        if self.built is None:
            passes_through = z3.And(type_of(new) == type_of(old), agree(new, passthru_of(old)))
            is_left = z3.If(is_store(old), new == NOTHING, passes_through)
            return z3.And(z3.Not(reaches(old)), z3.Not(is_true(mask_of(old))), is_left)
        is_same_data = z3.If(is_store(old), data_of(new) == data_of(old), is_true(mask_of(old)))
        return z3.And(
            new == self.built,
            flags_of(new) == flags_of(old),
            is_store(new) == is_store(old),
            data_type(new) == data_type(old),
            line_up(old, new),
            reaches(old) == reaches(new),
            is_same_data,
        )

    def build(self, term: str, flags: Flags, base: Value, offset: Int) -> Value:
        if not self.may_access or self.built is not None:
            raise Fault(f"it adds a `{term}`")
        self.built = new = self.any_access()
        self.assume(z3.And(is_one_of(new, term), flags_of(new) == flags))
        self.assume(z3.And(base_of(new) == base, offset_of(new) == offset))
        return new

    def make_load(self, ty: Type, flags: Flags, base: Value, offset: Int) -> Value:
        new = self.build("load", flags, base, offset)
        self.assume(type_of(new) == ty)
        return new

    def make_store(self, flags: Flags, x: Value, base: Value, offset: Int) -> Value:
        new = self.build("store", flags, base, offset)
        self.assume(stored_by(new) == x)
        return new

    def make_nothing_left(self) -> Value:
        return NOTHING

    def holds_simplify_vector(self, old: Value, new: Value) -> Truth:
        return z3.And(type_of(old) == type_of(new), agree(old, new))

    # How two accesses relate.

    def holds_lined_up(self, a: Value, b: Value, _: Truth) -> Truth:
        return line_up(a, b)

    def holds_covers(self, a: Value, b: Value, _: Truth) -> Truth:
        return z3.And(line_up(a, b), are_plain(a, b), z3.Implies(reaches(b), reaches(a)))

    def holds_misses(self, a: Value, b: Value, _: Truth) -> Truth:
        return miss(a, b)

    def holds_untouched(self, store: Value, other: Value, _: Truth) -> Truth:
        return z3.Implies(is_store(store), miss(store, other))

    def holds_times_vscale(self, x: Value, factor: Int) -> Truth:
        return z3.And(number_of(x) == scaled(factor), is_signed(factor, 32))

    def any_scaled(self) -> Variant:
        return Variant("Scaled.Of", [self.any_value(), self.any_i32()])

    def needs_scaled_address(self, address: Value) -> Truth:
        return is_signed(number_of(address), 64)

    def holds_scaled_address(self, address: Value, parts: Variant) -> Truth:
        base, factor = parts.fields
        is_sum = number_of(address) == wrap(number_of(base) + scaled(factor))
        return z3.And(is_sum, is_signed(number_of(base), 64), is_signed(factor, 32))

    # Looking back.

    def needs_load_after_store(self, store: Value, load: Value) -> Truth:
        return z3.And(is_store(store), is_load(load), are_plain(store, load))

    def holds_load_after_store(self, store: Value, load: Value, pairing: Variant) -> Truth:
        if pairing.name == "Pairing.Misses":
            return miss(store, load)
        return is_redundant(store, load, pairing.fields[0], MEMORY)

    def needs_pair_up(self, _earlier: Value, later: Value, patches: Patches) -> Truth:
        return z3.And(is_vector_access(later), patched_type(patches) == data_type(later))

    def holds_pair_up(self, earlier: Value, later: Value, patches: Patches, step: Variant) -> Truth:
        if step.name == "Step.Past":
            return z3.Or(is_load(earlier), miss(earlier, later))
        if step.name == "Step.Beneath":
            is_patch = z3.And(is_one_of(earlier, "masked_store"), line_up(earlier, later))
            return z3.And(is_patch, z3.Not(has("is_volatile", earlier)))
        return is_redundant(earlier, later, step.fields[0], after(patches, MEMORY, place_in(later)))

    def any_patches(self) -> Patches:
        patches = self.fresh(PATCHES, "patches")
        self.assume(z3.Implies(is_empty(patches), z3.Not(is_written(patches, HERE))))
        return patches

    def match_no_patches(self, patches: Patches) -> list[Truth]:
        return [is_empty(patches)]

    def match_patch(self, patches: Patches) -> list[Any]:
        """Each was let in by `Step.Beneath`."""
        self.require(z3.Not(is_empty(patches)))
        store, older, ty = self.any_value(), self.any_patches(), patched_type(patches)
        is_active, data = is_true(mask_of(store)), contents(stored_by(store), HERE)
        self.facts += [
            z3.And(self.sound(store), is_one_of(store, "masked_store")),
            z3.And(can_bitcast(data_type(store), ty), patched_type(older) == ty),
            is_written(patches, HERE) == z3.Or(is_active, is_written(older, HERE)),
            written(patches, HERE) == z3.If(is_active, data, written(older, HERE)),
        ]
        return [store, older]

    def needs_patched(self, patches: Patches, x: Value) -> Truth:
        return can_bitcast(patched_type(patches), type_of(x))

    def holds_patched(self, patches: Patches, x: Value, result: Value) -> Truth:
        is_patched = contents(result, HERE) == after(patches, contents(x, HERE))
        return z3.And(can_bitcast(type_of(result), type_of(x)), is_patched)

    def needs_already_there(self, mask: Value, y: Value, _: Patches, x: Value) -> Truth:
        return z3.And(is_mask(mask), z3.Not(is_mask(x)), z3.Not(is_mask(y)))

    def holds_already_there(
        self, mask: Value, y: Value, patches: Patches, x: Value, _: Truth
    ) -> Truth:
        return z3.Implies(is_true(mask), contents(y, HERE) == after(patches, contents(x, HERE)))

    def needs_blend(self, mask: Value, x: Value, y: Value) -> Truth:
        return z3.And(type_of(x) == type_of(y), type_of(mask) == mask_for(type_of(x)))

    def holds_blend(self, mask: Value, x: Value, y: Value, result: Value) -> Truth:
        return z3.And(*vselect(result, mask, x, y))

    def needs_passes_through(self, mask: Value, *_: Any) -> Truth:
        return is_mask(mask)

    def holds_passes_through(self, mask: Value, x: Value, y: Value, *_: Any) -> Truth:
        return z3.Or(is_true(mask), agree(x, y))

    # A store that a later store overwrites.

    def needs_overwrites(self, later: Value, earlier: Value) -> Truth:
        return z3.And(is_store(later), is_store(earlier))

    def holds_overwrites(self, later: Value, earlier: Value, _: Truth) -> Truth:
        may_fault_alone = z3.And(has("may_fault", later), reaches(later), z3.Not(reaches(earlier)))
        return z3.And(
            z3.Implies(reaches(earlier), reaches(later)),
            are_plain(earlier, later),
            z3.Not(z3.Or(has("may_fault", earlier), may_fault_alone)),
        )

    def needs_blind_to(self, _between: Value, earlier: Value) -> Truth:
        return is_store(earlier)

    def holds_blind_to(self, between: Value, earlier: Value, _: Truth) -> Truth:
        return z3.And(
            z3.Not(has("may_fault", between)), z3.Or(is_store(between), miss(earlier, between))
        )
