"""Holds the verdicts against `unproved.toml`: a rule is either proved, or listed and tested."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from proof.checks import filetests
from proof.checks.stand_ins import STAND_INS
from proof.engine.isle import Rule
from proof.engine.prover import Outcome, Verdict
from proof.subjects import FOLDER

# A rule that is wrong, or can never match, is not excused.
EXCUSABLE = (Outcome.NO_MODEL, Outcome.GAVE_UP, Outcome.UNREACHED)


@dataclass(frozen=True)
class Entry:
    rules: Sequence[str]
    reason: str = ""
    test: str = ""


def read_entries() -> list[Entry]:
    table = tomllib.loads((FOLDER / "unproved.toml").read_text())
    return [Entry(**entry) for entry in table.get("unproved", [])]


def failures(verdicts: Mapping[Rule, Verdict], entries: Sequence[Entry]) -> Iterator[str]:
    listed = {name for entry in entries for name in entry.rules}
    for rule, verdict in verdicts.items():
        if verdict.outcome == Outcome.PROVED:
            if rule.name in listed:
                yield f"{rule} is proved, so take it out of unproved.toml"
        elif verdict.outcome not in EXCUSABLE:
            yield f"{rule}: {verdict}"
        elif rule.name not in listed:
            yield f"{rule} is neither proved nor listed in unproved.toml: {verdict}"
    for entry in entries:
        yield from entry_failures(entry, {rule.name: rule for rule in verdicts})


def entry_failures(entry: Entry, rules: Mapping[str, Rule]) -> Iterator[str]:
    if not entry.reason.strip():
        yield f"unproved.toml gives no reason for {', '.join(entry.rules)}"
    if entry.test not in STAND_INS:
        yield f"unproved.toml names the test `{entry.test}`, which stand_ins.py does not have"
        return
    text = STAND_INS[entry.test]()
    if report := filetests.failure(text):
        yield f"the test `{entry.test}` fails:\n{report}"
    for name in entry.rules:
        if name not in rules:
            yield f"unproved.toml lists `{name}`, but there is no such rule to prove"
        elif (name, rules[name].file) not in filetests.fired(text):
            yield f"the test `{entry.test}` does not fire {rules[name]}"
