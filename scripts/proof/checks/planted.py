"""Tests the prover itself: each fault that is planted here, or in `planted.toml`, must be found."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from unittest.mock import patch

from proof.checks import filetests, unproved
from proof.checks.stand_ins import STAND_INS
from proof.checks.unproved import Entry
from proof.division import arithmetic
from proof.engine import solver
from proof.engine.isle import Rule, Source
from proof.engine.prover import Outcome, Verdict
from proof.subjects import FOLDER, callers, judge, prove_rule, subjects


@dataclass(frozen=True)
class Plant:
    outcome: Outcome
    rule: str
    old: str
    new: str


def read_plants() -> list[Plant]:
    table = tomllib.loads((FOLDER / "planted.toml").read_text())
    return [Plant(Outcome[name.upper()], *row) for name, rows in table.items() for row in rows]


def prove_planted(source: Source, plant: Plant, verdicts: Mapping[Rule, Verdict]) -> Verdict:
    """A rule with no contract of its own is proved through its callers, until one fails."""
    rule = subjects(source).get(plant.rule)
    if rule is None or rule.text.count(plant.old) != 1:
        raise SystemExit(f"error: planted.toml needs a rule {plant.rule} with one `{plant.old}`")
    planted, changed = source.rewritten(rule, rule.text.replace(plant.old, plant.new))
    steps = 1 if plant.outcome == Outcome.GAVE_UP else solver.MOST_STEPS
    again: dict[Rule, Verdict] = {}
    with patch.object(solver, "MOST_STEPS", steps):
        for subject in [changed] if rule in verdicts else callers(rule, verdicts):
            again[subject] = prove_rule(planted, subject)
            if again[subject].outcome != Outcome.PROVED:
                return again[subject]
    return judge(changed, again)


def missed_in_list(source: Source) -> Iterator[str]:
    """Each is a verdict on one rule, a list, and what must be said of the two."""
    rule, open_verdict = subjects(source)["fold_fadd"], Verdict(Outcome.NO_MODEL)
    good = Entry([rule.name], "A reason.", "float_arithmetic")
    for verdict, entries, complaint in (
        (open_verdict, [], "neither proved nor listed"),
        (Verdict(Outcome.GAVE_UP), [], "neither proved nor listed"),
        (Verdict(Outcome.UNREACHED), [], "neither proved nor listed"),
        (Verdict(Outcome.PROVED), [good], "take it out"),
        (Verdict(Outcome.WRONG), [good], Outcome.WRONG.value),
        (Verdict(Outcome.VACUOUS), [good], Outcome.VACUOUS.value),
        (open_verdict, [Entry(good.rules, "", good.test)], "no reason"),
        (open_verdict, [Entry(good.rules, good.reason, "absent")], "does not have"),
        (open_verdict, [Entry(good.rules, good.reason, "float_conversions")], "does not fire"),
        (open_verdict, [good, Entry(["absent"], good.reason, good.test)], "no such rule"),
    ):
        if not any(complaint in said for said in unproved.failures({rule: verdict}, entries)):
            yield f"nothing says `{complaint}` of {entries} when {verdict}"
    if not filetests.failure(STAND_INS["float_conversions"]().replace(" == ", " != ", 1)):
        yield "a test passes with a wrong run line"


def missed_in_lemmas() -> Iterator[str]:
    a, b = arithmetic.a, arithmetic.b
    for claim, because in ((a <= a * b, arithmetic.SIGNS), (a > 0, a > 1)):
        try:
            arithmetic.Proof(arithmetic.SIGNS).have(claim, because)
        except arithmetic.Unproved:
            continue
        yield f"{claim} is taken to follow from {arithmetic.SIGNS}"
