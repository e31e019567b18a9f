"""Runs ISLE on symbols, along one path.

A path is a list of choices: a type, whether a value is some instruction, whether a test holds. A
term that a rule calls is run too, with its priorities, unless it has a contract. Then that is
assumed, and proved of the term's own rules in turn.
"""

import contextlib
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

import z3

from proof.engine.isle import Form, Rule, Source
from proof.engine.solver import Answer, Method, solve

T = TypeVar("T")
Names = dict[str, Any]
Truth: TypeAlias = z3.BoolRef | bool


class NoMatch(Exception):
    """A pattern or a partial term has failed."""


class Impossible(Exception):
    """No input takes this path."""


class Fault(Exception):
    """The rule is wrong if any input takes this path."""


class NoModel(Exception):
    """The theory gives no meaning to a term."""


@dataclass
class Variant:
    name: str
    fields: Sequence[Any]


@dataclass
class Choice:
    taken: int
    options: Sequence[Any]


class Path:
    """One run. A theory is a subclass that gives meanings to terms, as methods.

    For an external term, `match_TERM(value)` gives an extractor's fields and `make_TERM(*args)` a
    constructor's result. Either may raise `NoMatch`. For a term with rules, `holds_TERM(*args,
    result)` is its contract, and `needs_TERM(*args)` what callers must see to. `any_TYPE()` gives
    an arbitrary value of an ISLE type.
    """

    solver: Method

    def __init__(self, source: Source, trail: list[Choice]) -> None:
        self.source, self.trail, self.step = source, trail, 0
        self.facts: list[Truth] = []
        # By z3's id of the condition, which lasts as it is among the facts.
        self.decided: dict[int, bool] = {}
        # What must be proved, each with what it means if it is false.
        self.demands: list[tuple[Truth, str]] = []
        # Short bit-vectors that a hard formula may be split on.
        self.cases: list[z3.BitVecRef] = []
        self.used: set[Rule] = set()
        self.symbols = 0
        # While the rule's own patterns are matched, a path on which they fail is of no interest.
        self.must_match = True

    # Choices, facts and demands.

    def choose(self, options: Iterable[T]) -> T:
        """The options are drawn only by the first path that comes here."""
        if self.step == len(self.trail):
            if not (listed := list(options)):
                raise Impossible
            self.trail.append(Choice(0, listed))
        choice = self.trail[self.step]
        self.step += 1
        return choice.options[choice.taken]

    def either(self) -> bool:
        """Whether a match that could go either way succeeds."""
        return self.must_match or self.choose([False, True])

    def decide(self, condition: Truth) -> bool:
        """Takes the condition to hold, or not to."""
        if isinstance(condition, bool):
            return condition
        simple = z3.simplify(condition)
        if z3.is_true(simple) or z3.is_false(simple):
            return bool(z3.is_true(simple))
        if simple.get_id() not in self.decided:
            holds = self.decided[simple.get_id()] = self.either()
            self.assume(simple if holds else z3.Not(simple))
        return self.decided[simple.get_id()]

    def branch(self, condition: z3.BoolRef) -> bool:
        """Follows each outcome that the facts allow. Two simple formulas can beat one with both."""
        outcomes = {True: condition, False: z3.Not(condition)}
        holds = self.choose(key for key, so in outcomes.items() if not self.can_hold(so).is_no())
        self.assume(outcomes[holds])
        return holds

    def require(self, condition: Truth) -> None:
        if not self.decide(condition):
            raise NoMatch

    def require_same(self, a: Any, b: Any) -> None:
        self.require(a == b)

    def assume(self, fact: Truth) -> None:
        if fact is False:
            raise Impossible
        self.facts.append(fact)

    def demand(self, condition: Truth, otherwise: str) -> None:
        self.demands.append((condition, otherwise))

    def known(self) -> z3.BoolRef:
        """All that holds on the path so far."""
        return z3.And(True, *self.facts)

    def can_hold(self, condition: Truth) -> Answer:
        return solve(z3.And(self.known(), condition), self.solver, self.cases)

    def fresh_name(self, name: str) -> str:
        self.symbols += 1
        return f"{name}_{self.symbols}"

    def fresh(self, sort: z3.SortRef, name: str) -> Any:
        return z3.Const(self.fresh_name(name), sort)

    # What a theory supplies.

    def method(self, kind: str, name: str) -> Callable[..., Any]:
        if not hasattr(self, f"{kind}_{name}"):
            raise NoModel(name)
        return getattr(self, f"{kind}_{name}")

    def number(self, value: int) -> Any:
        raise NotImplementedError

    def constant(self, name: str) -> Any:
        raise NoModel(f"${name}")

    def variant(self, name: str, fields: Sequence[Any]) -> Any:
        return Variant(name, fields)

    def extract(self, term: str, value: Any) -> Sequence[Any]:
        return self.method("match", term)(value)

    def construct(self, term: str, args: Sequence[Any]) -> Any:
        return self.method("make", term)(*args)

    def any_bool(self) -> z3.BoolRef:
        return self.fresh(z3.BoolSort(), "truth")

    def arbitrary(self, isle_type: str) -> Any:
        return self.method("any", isle_type.lower())()

    def inputs(self, term: str) -> list[Any]:
        return [self.arbitrary(ty) for ty in self.source.declarations[term].parameters]

    def result(self, term: str, args: Sequence[Any]) -> Any:
        return self.arbitrary(self.source.declarations[term].result)

    def needs(self, term: str, args: Sequence[Any]) -> Truth:
        return getattr(self, f"needs_{term}", lambda *_: True)(*args)

    def show(self, value: Any, model: z3.ModelRef) -> str:
        """How a counter-example gives the value, if it does."""
        if not (z3.is_bv(value) or z3.is_int(value) or z3.is_bool(value)):
            return ""
        known = model.eval(value, model_completion=True)
        return str(known.as_signed_long() if z3.is_bv(known) else known).lower()

    # ISLE.

    def literal(self, word: str) -> Any:
        if word in ("true", "false"):
            return word == "true"
        if re.match(r"-?\d", word):
            return self.number(int(word, 0))
        return self.constant(word[1:]) if word.startswith("$") else None

    def match(self, pattern: Form, value: Any, names: Names) -> None:
        if isinstance(pattern, str):
            known = names[pattern] if pattern in names else self.literal(pattern)
            if known is not None:
                self.require_same(known, value)
            elif pattern != "_":
                names[pattern] = value
            return
        head, parts = pattern[0], pattern[1:]
        if head in self.source.macros:
            return self.match(self.source.expand(head, parts), value, names)
        if head == "and":
            fields: Sequence[Any] = [value] * len(parts)
        elif "." not in head:
            fields = self.extract(head, value)
        elif isinstance(value, Variant):
            self.require(value.name == head)
            fields = value.fields
        else:
            return self.require_same(self.variant(head, []), value)
        for part, field in zip(parts, fields, strict=True):
            if field is None and part != "_":
                raise NoModel(head)
            self.match(part, field, names)

    def evaluate(self, form: Form, names: Names) -> Any:
        if isinstance(form, str):
            return names[form] if form in names else self.literal(form)
        if form[0] == "let":
            names = dict(names)
            for name, _, value in form[1]:
                names[name] = self.evaluate(value, names)
            return self.evaluate(form[2], names)
        term, args = form[0], [self.evaluate(part, names) for part in form[1:]]
        if "." in term:
            return self.variant(term, args)
        if hasattr(self, f"holds_{term}"):
            return self.call_by_contract(term, args)
        if term in self.source.rules_of:
            return self.call_by_rules(term, args)
        return self.construct(term, args)

    def call_by_contract(self, term: str, args: Sequence[Any]) -> Any:
        declaration, is_allowed = self.source.declarations[term], self.needs(term, args)
        complaint = f"`{term}` is given what it does not take"
        if is_allowed is False:
            raise Fault(complaint)
        self.demand(is_allowed, complaint)
        if declaration.is_partial and not self.either():
            raise NoMatch
        result = self.result(term, args)
        holds = self.method("holds", term)(*args, result)
        # The demand above must not follow from this. Plain `False` only rejects a choice of type.
        self.assume(holds is not False and z3.Implies(is_allowed, holds))
        return result

    def call_by_rules(self, term: str, args: Sequence[Any]) -> Any:
        was, self.must_match = self.must_match, False
        try:
            for rule in self.source.rules_of[term]:
                names: Names = {}
                try:
                    self.bind(rule, args, names)
                except NoMatch:
                    continue
                self.used.add(rule)
                return self.evaluate(rule.result, names)
        finally:
            self.must_match = was
        if self.source.declarations[term].is_partial:
            raise NoMatch
        raise Fault(f"no rule of `{term}` matches")

    def bind(self, rule: Rule, args: Sequence[Any], names: Names) -> None:
        for pattern, arg in zip(rule.patterns, args, strict=True):
            self.match(pattern, arg, names)
        for pattern, form in rule.guards:
            self.match(pattern, self.evaluate(form, names), names)

    def pass_over(self, rule: Rule, args: Sequence[Any]) -> None:
        """Takes the rules that outrank one to have failed."""
        self.must_match = False
        demands, used = list(self.demands), set(self.used)
        for other in self.source.rules_of[rule.term]:
            if other.priority > rule.priority:
                # A fault in that one is for its own proof to report.
                with contextlib.suppress(NoMatch, NoModel, Fault):
                    self.bind(other, args, {})
                    raise Impossible
        self.demands, self.used = demands, used
