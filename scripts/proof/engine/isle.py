"""Reads ISLE source: its declarations, extractor macros and rules."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

# A word, or a tuple of forms.
Form = Any


@dataclass(frozen=True)
class Declaration:
    parameters: tuple[str, ...]
    result: str
    is_partial: bool


@dataclass(frozen=True, eq=False)
class Rule:
    name: str
    file: str
    line: int
    text: str
    priority: int
    term: str
    patterns: tuple[Form, ...]
    # Each is a pattern, and the expression that must match it.
    guards: tuple[tuple[Form, Form], ...]
    result: Form

    def __str__(self) -> str:
        return f"{self.name} ({self.file}:{self.line})"


@dataclass
class Source:
    declarations: dict[str, Declaration] = field(default_factory=dict)
    macros: dict[str, tuple[tuple[str, ...], Form]] = field(default_factory=dict)
    rules: list[Rule] = field(default_factory=list)

    def read(self, file: str, text: str) -> None:
        for form, start, end in forms(text):
            if form[0] == "decl":
                *words, term, parameters, result = form
                self.declarations[term] = Declaration(parameters, result, "partial" in words)
            elif form[0] == "extractor":
                self.macros[form[1][0]] = (form[1][1:], form[2])
            elif form[0] == "rule":
                line = text.count("\n", 0, start) + 1
                self.rules.append(read_rule(form, file, line, text[start:end]))

    @cached_property
    def rules_of(self) -> dict[str, list[Rule]]:
        """Each term's, from the highest priority down."""
        by_term: dict[str, list[Rule]] = {}
        for rule in sorted(self.rules, key=lambda rule: -rule.priority):
            by_term.setdefault(rule.term, []).append(rule)
        return by_term

    def rewritten(self, rule: Rule, text: str) -> tuple["Source", Rule]:
        """The same with one rule changed, and what that becomes."""
        [(form, _, _)] = forms(text)
        new = read_rule(form, rule.file, rule.line, text)
        return replace(self, rules=[new if old is rule else old for old in self.rules]), new

    def expand(self, macro: str, arguments: tuple[Form, ...]) -> Form:
        parameters, body = self.macros[macro]
        return substitute(body, dict(zip(parameters, arguments, strict=True)))


def read_rule(form: Form, file: str, line: int, text: str) -> Rule:
    _, name, *rest = form
    priority = int(rest.pop(0)) if isinstance(rest[0], str) else 0
    head, *conditions, result = rest
    guards = tuple(("_", guard[1]) if guard[0] == "if" else guard[1:] for guard in conditions)
    return Rule(name, file, line, text, priority, head[0], head[1:], guards, result)


def forms(text: str) -> Iterator[tuple[Form, int, int]]:
    """Each top-level form, with where it starts and ends. `x @ p` becomes `(and x p)`."""
    open_forms: list[list[Form]] = []
    start = 0
    for token in re.finditer(r";.*|[()@]|[^\s()@;]+", text):
        if token[0] == "(":
            start = start if open_forms else token.start()
            open_forms.append([])
        elif not token[0].startswith(";"):
            form = tuple(open_forms.pop()) if token[0] == ")" else token[0]
            if not open_forms:
                yield form, start, token.end()
            elif open_forms[-1][-1:] == ["@"]:
                open_forms[-1][-2:] = [("and", open_forms[-1][-2], form)]
            else:
                open_forms[-1].append(form)


def substitute(form: Form, names: Mapping[str, Form]) -> Form:
    if isinstance(form, str):
        return names.get(form, form)
    return (form[0], *(substitute(part, names) for part in form[1:]))
