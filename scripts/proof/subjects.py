"""Which rules must be proved, and in which theories."""

from collections.abc import Mapping
from pathlib import Path

from proof.division.theory import Division
from proof.engine.isle import Rule, Source
from proof.engine.prover import Outcome, Verdict, prove
from proof.memory.theory import Memory
from proof.scalar.forwarding import Forwarding
from proof.scalar.theory import Scalars
from proof.vector.theory import Vectors

FOLDER = Path(__file__).resolve().parent
ROOT = FOLDER.parents[1]

# What the folding pass is compiled from, or more.
SOURCES = ("*.isle", "folds/**/*.isle", "legalize/**/*.isle")
# Every rule of these must be proved. So must every rule, wherever it is, of a term with a contract.
SUBJECTS = ("isle/folds/simplify/", "isle/folds/mask", "isle/folds/memory")
THEORIES = (Scalars, Division, Vectors, Memory, Forwarding)


def read_source() -> Source:
    source = Source()
    for pattern in SOURCES:
        for file in sorted((ROOT / "isle").glob(pattern)):
            source.read(str(file.relative_to(ROOT)), file.read_text())
    return source


def has_contract(rule: Rule) -> bool:
    return any(hasattr(theory, f"holds_{rule.term}") for theory in THEORIES)


def subjects(source: Source) -> dict[str, Rule]:
    rules: dict[str, Rule] = {}
    for rule in source.rules:
        if rule.file.startswith(SUBJECTS) or has_contract(rule):
            if rules.setdefault(rule.name, rule) is not rule:
                raise SystemExit(f"error: {rule} and {rules[rule.name]} need names of their own")
    return rules


def prove_rule(source: Source, rule: Rule) -> Verdict:
    return prove(source, rule, THEORIES)


def callers(rule: Rule, verdicts: Mapping[Rule, Verdict]) -> list[Rule]:
    """The proved rules whose proofs went through this one."""
    return [caller for caller, verdict in verdicts.items() if rule in verdict.used]


def judge(rule: Rule, verdicts: Mapping[Rule, Verdict]) -> Verdict:
    """A rule whose term has no contract is proved as a part of each rule that calls it."""
    if rule in verdicts:
        return verdicts[rule]
    return Verdict(Outcome.PROVED if callers(rule, verdicts) else Outcome.UNREACHED)
