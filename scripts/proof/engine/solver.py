"""Asks z3 whether a formula can hold. Effort is counted in its own steps, not in seconds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import z3

# For one formula; and for a first try at one that can be split into cases.
MOST_STEPS = 50_000_000
STEPS_BEFORE_SPLITTING = 150_000
STEPS_AT_A_GLANCE = 10_000
# z3 does not count some of its work on huge numbers. This is only there to end that.
MOST_MILLISECONDS = 120_000

# Its Python wrapper otherwise checks each term again, which is a good part of the whole time.
z3.z3.Z3_DEBUG = False

# Each makes a solver, for one kind of formula.
Method = Callable[[], z3.Solver]
BIT_BY_BIT: Method = z3.Then("ackermannize_bv", "simplify", "bit-blast", "sat").solver
GENERAL: Method = z3.Tactic("smt").solver

TIDY = z3.Then(
    z3.With("simplify", split_concat_eq=True),
    "propagate-values",
    "solve-eqs",
    z3.With("simplify", mul2concat=True),
)


@dataclass(frozen=True)
class Answer:
    result: z3.CheckSatResult
    # Which case it is, if the formula was split.
    case: tuple[z3.BoolRef, ...] = ()

    def is_yes(self) -> bool:
        return bool(self.result == z3.sat)

    def is_no(self) -> bool:
        return bool(self.result == z3.unsat)


# Paths that differ in what does not matter, such as the type of a shift's amount, give one formula.
# z3 keeps an id for as long as its formula lives.
ANSWERS: dict[int, tuple[z3.BoolRef, Answer]] = {}


def solve(formula: z3.BoolRef, method: Method, cases: Sequence[z3.BitVecRef] = ()) -> Answer:
    formula = z3.simplify(formula)
    if not z3.is_false(formula):
        formula = TIDY(formula).as_expr()
    if z3.is_false(formula):
        return Answer(z3.unsat)
    if formula.get_id() not in ANSWERS:
        ANSWERS[formula.get_id()] = formula, solve_by_cases(formula, method, cases)
    return ANSWERS[formula.get_id()][1]


def solve_by_cases(formula: z3.BoolRef, method: Method, cases: Sequence[z3.BitVecRef]) -> Answer:
    """Two shifts by unknown amounts are hard, and by known ones trivial."""
    # Most formulas are easy, and this solver starts soonest.
    if method is BIT_BY_BIT and not has_divider(formula):
        result = limited(GENERAL, min(STEPS_AT_A_GLANCE, MOST_STEPS), formula).check()
        if result != z3.unknown:
            return Answer(result)
    cases = [symbol for symbol in cases if not with_value(formula, symbol, 0).eq(formula)]
    if not cases:
        return Answer(limited(method, MOST_STEPS, formula).check())
    if not has_divider(formula):
        result = limited(method, STEPS_BEFORE_SPLITTING, formula).check()
        if result != z3.unknown:
            return Answer(result)
    symbol, *others = cases
    for value in range(1 << symbol.size()):
        answer = solve(with_value(formula, symbol, value), method, others)
        if not answer.is_no():
            return Answer(answer.result, (symbol == value, *answer.case))
    return Answer(z3.unsat)


def has_divider(formula: z3.BoolRef) -> bool:
    """It takes long even to set one up."""
    return "bvudiv" in formula.sexpr()


def with_value(formula: z3.BoolRef, symbol: z3.BitVecRef, value: int) -> z3.BoolRef:
    return z3.substitute(formula, (symbol, z3.BitVecVal(value, symbol.size())))


def limited(method: Method, steps: int, *facts: z3.BoolRef) -> z3.Solver:
    solver = method()
    solver.set(rlimit=steps, timeout=MOST_MILLISECONDS)
    solver.add(*facts)
    return solver


def example(formula: z3.BoolRef, answer: Answer) -> z3.ModelRef | None:
    """Values for which a formula holds, given the answer that there are some."""
    solver = limited(z3.Solver, MOST_STEPS, formula, *answer.case)
    return solver.model() if solver.check() == z3.sat else None
