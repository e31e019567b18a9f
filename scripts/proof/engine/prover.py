"""Proves one rule: on every path through it, z3 must find no input that breaks its contract."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum

import z3

from proof.engine.isle import Rule, Source
from proof.engine.path import Choice, Fault, Impossible, Names, NoMatch, NoModel, Path
from proof.engine.solver import example

MOST_PATHS = 10_000


class Outcome(Enum):
    PROVED = "proved"
    WRONG = "counter-example"
    VACUOUS = "no input matches it"
    GAVE_UP = "z3 gave up"
    NO_MODEL = "no model"
    UNREACHED = "no proved rule reaches it"


@dataclass
class Verdict:
    outcome: Outcome
    detail: str = ""
    paths: int = 0
    # The rules that some input is known to reach: this one, and those that it calls.
    used: set[Rule] = field(default_factory=set)

    def __str__(self) -> str:
        return self.outcome.value + (f": {self.detail}" if self.detail else "")


def prove(source: Source, rule: Rule, theories: Sequence[type[Path]]) -> Verdict:
    """In the first theory that has the contract of the rule's term, and a model of all it meets."""
    missing = []
    for theory in theories:
        if hasattr(theory, f"holds_{rule.term}"):
            verdict = prove_in(source, rule, theory)
            if verdict.outcome != Outcome.NO_MODEL:
                return verdict
            missing.append(verdict.detail)
    return Verdict(Outcome.NO_MODEL, ", ".join(dict.fromkeys(missing)))


def prove_in(source: Source, rule: Rule, theory: type[Path]) -> Verdict:
    verdict = Verdict(Outcome.PROVED)
    for count, trail in enumerate(trails()):
        if count == MOST_PATHS:
            return Verdict(Outcome.GAVE_UP, f"it has more than {MOST_PATHS} paths")
        path = theory(source, trail)
        try:
            if failure := check_path(path, rule):
                return failure
        except Impossible:
            continue
        verdict.paths += bool(path.demands)
        # Anything follows from facts that contradict each other.
        if not path.used <= verdict.used and path.can_hold(True).is_yes():
            verdict.used |= path.used
    return verdict if rule in verdict.used else Verdict(Outcome.VACUOUS)


def trails() -> Iterator[list[Choice]]:
    """Each is to be run, and extended by that, before the next is asked for."""
    trail: list[Choice] = []
    while True:
        yield trail
        while trail and trail[-1].taken + 1 == len(trail[-1].options):
            trail.pop()
        if not trail:
            return
        trail[-1].taken += 1


def check_path(path: Path, rule: Rule) -> Verdict | None:
    args = path.inputs(rule.term)
    names: Names = {}
    try:
        path.assume(path.needs(rule.term, args))
        path.bind(rule, args, names)
        result = path.evaluate(rule.result, names)
        path.demand(path.method("holds", rule.term)(*args, result), "the result is wrong")
        path.used.add(rule)
    except NoMatch:
        pass
    except Fault as fault:
        path.demand(False, str(fault))
    except NoModel as term:
        return None if path.can_hold(True).is_no() else Verdict(Outcome.NO_MODEL, f"`{term}`")
    if not path.demands:
        return None
    is_broken = z3.Not(z3.And(*(condition for condition, _ in path.demands)))
    # Most rules are right whatever their priority, and that is quicker to prove.
    if path.can_hold(is_broken).is_no():
        return None
    path.pass_over(rule, args)
    answer = path.can_hold(is_broken)
    if answer.is_no():
        return None
    model = answer.is_yes() and example(z3.And(path.known(), is_broken), answer)
    if not isinstance(model, z3.ModelRef):
        return Verdict(Outcome.GAVE_UP)
    return Verdict(Outcome.WRONG, describe(path, names or {"the input": args[0]}, model))


def describe(path: Path, names: Names, model: z3.ModelRef) -> str:
    broken = (
        why
        for condition, why in path.demands
        if z3.is_false(model.eval(z3.And(condition), model_completion=True))
    )
    shown = ((name, path.show(value, model)) for name, value in names.items())
    inputs = ", ".join(f"{name} = {text}" for name, text in shown if text)
    return next(broken) + (f" for {inputs}" if inputs else "")
