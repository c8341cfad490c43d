"""Compares the library's ends with true ones on random, awkward problems.

PYTHONPATH=build/python .venv/bin/python tests/soundness/check.py --ends 20000

Each fault is printed with the arguments that repeat its case alone.
"""

import argparse
import itertools
import math
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import assumption_kinds
import large_kinds
import numpy as np
import small_kinds
import truth
from cases import Case, Question, Random
from flint import arb
from normal import Normal
from references import Excesses, Markov, outside

from hypercircle import Bracket, HypercircleRegressor, InfeasibleError

# Each kind, and its cases in one round. The costly ones are rare.
ROUND: dict[Callable[[Random], Case], int] = {
    small_kinds.plain: 6,
    small_kinds.logarithms: 4,
    small_kinds.dates: 4,
    small_kinds.long_numbers: 2,
    small_kinds.far_offset: 4,
    small_kinds.gram: 4,
    small_kinds.own_kernel: 1,
    small_kinds.sample_coordinates: 3,
    small_kinds.general_solver: 3,
    small_kinds.batch: 3,
    small_kinds.grid: 2,
    small_kinds.exact_readings: 3,
    small_kinds.unequal_scales: 3,
    assumption_kinds.rational_quadratic: 2,
    assumption_kinds.normal_each: 3,
    assumption_kinds.normal_all: 1,
    assumption_kinds.normal_adaptive: 2,
    assumption_kinds.new_readings: 2,
    assumption_kinds.plain_trend: 4,
    assumption_kinds.trend_inputs: 2,
    assumption_kinds.trend_edges: 3,
    assumption_kinds.trend_solvers: 2,
    assumption_kinds.limits: 3,
    large_kinds.repeats: 3,
    large_kinds.two_readings: 1,
    large_kinds.polynomials: 2,
    large_kinds.markov: 1,
}
KINDS = {kind.__name__: kind for kind in ROUND}

INSIDE, BEYOND, REFUSAL = "inside the truth", "beyond its gap", "false refusal"
STATEMENT, NO_TRUTH = "false statement", "no truth"


class Fault(NamedTuple):
    sort: str
    detail: str


def bracket_faults(case: Case, needed: Bracket) -> Iterator[Fault]:
    if case.size != "delta":
        return  # the bracket is in units of the library's own kernel
    slack = 1 + 1e5 * truth.AGREEMENT
    if (
        needed.low > case.least * slack
        and math.isfinite(needed.low)
        or (case.least > needed.high * slack)
    ):
        yield Fault(STATEMENT, f"the least delta is {float(case.least)!r}, outside {needed}")


def adaptive_is_empty(case: Case, delta: float, epsilon: float) -> bool:
    return isinstance(case.reference, Normal) and case.reference.is_empty(delta, epsilon)


def refusal_faults(case: Case, error: InfeasibleError) -> Iterator[Fault]:
    delta, epsilon = case.parameters[case.size], case.parameters["epsilon"]
    offered = error.smallest_limit if error.limit else error.smallest_delta
    for remedy in ((offered, epsilon), (delta, error.smallest_epsilon)):
        if math.isfinite(sum(remedy)) and adaptive_is_empty(case, *remedy):
            yield Fault(STATEMENT, f"the offered delta and epsilon {remedy} leave no function")
    if case.least <= delta:
        if not adaptive_is_empty(case, delta, epsilon):
            yield Fault(REFUSAL, f"delta is {delta!r}, and {float(case.least)!r} fits")
        return
    yield from bracket_faults(case, error.delta_needed)
    if case.least > offered:
        yield Fault(STATEMENT, f"the offered {case.size} {offered!r} does not fit")
    if isinstance(case.reference, Markov):
        return  # its truth is known only for exact data
    fits = case.reference.smallest_delta
    if math.isfinite(error.smallest_epsilon) and fits(error.smallest_epsilon) > delta:
        yield Fault(STATEMENT, f"the offered epsilon {error.smallest_epsilon!r} does not fit")
    if error.epsilon_needed.low > 0 and fits(math.nextafter(error.epsilon_needed.low, 0)) < delta:
        yield Fault(STATEMENT, f"an epsilon below {error.epsilon_needed} fits")


def excesses(
    case: Case, question: Question, query: truth.Functional, lower: arb, upper: arb
) -> Excesses:
    """For an interval of f − offset."""
    delta, epsilon = case.parameters[case.size], case.parameters["epsilon"]
    scale = question.options.get("sigma", 1.0) if question.options.get("reading") else None
    if isinstance(case.reference, Normal):
        intervals = 1 if "weights" in question.options else len(question.X)
        return case.reference.excesses(query, delta, epsilon, intervals, scale, lower, upper)
    return outside(
        case.reference.ends(query, delta, epsilon), epsilon * arb(scale or 0), lower, upper
    )


def end_faults(
    case: Case, model: HypercircleRegressor, question: Question, tally: Counter[str]
) -> Iterator[Fault]:
    got = model.bound(question.X, **question.options)
    for row, query in question.checked.items():
        shift = arb(model.offset_) * sum(weight for weight, _ in query)
        lower, upper = (float(end[row]) - shift for end in (got.lower, got.upper))
        found = excesses(case, question, query, lower, upper)
        for excess in found.ends:
            if not -found.doubt <= excess.mid() <= float(got.gap[row]) + found.doubt:
                yield Fault(
                    INSIDE if excess.mid() < 0 else BEYOND,
                    f"{question.name} {row}: {float(excess):.3e} outside, with gap "
                    f"{got.gap[row]:.3e} and true width {float(found.width):.3e}",
                )
        tally["ends"] += 2
        tally["loose"] += 0 if got.ok[row] else 2


def case_faults(case: Case, tally: Counter[str]) -> Iterator[Fault]:
    try:
        model = HypercircleRegressor(**case.parameters, threads=1)
        model.fit(case.X, case.y, **case.fit_options)
        yield from bracket_faults(case, model.delta_needed_)
        delta = case.parameters[case.size]
        if case.least > delta or adaptive_is_empty(case, delta, model.epsilon_):
            tally["unproven"] += 1  # nothing fits, so every interval is valid
            return
        for question in case.questions:
            yield from end_faults(case, model, question, tally)
    except InfeasibleError as error:
        tally["refused"] += 1
        yield from refusal_faults(case, error)
    except (ValueError, RuntimeError) as error:
        yield Fault(REFUSAL, repr(error))


def check(kind: str, seed: int, tally: Counter[str], solver: str | None = None) -> list[str]:
    """Returns what is wrong in one case, and counts what was seen."""
    started, faults = time.process_time(), []
    try:
        case = KINDS[kind](np.random.default_rng([seed, *kind.encode()]))
        case.parameters |= {"solver": solver} if solver else {}
        faults += case_faults(case, tally)
        tally["most rows"] = max(tally["most rows"], len(case.y))
    except ArithmeticError as error:
        faults.append(Fault(NO_TRUTH, repr(error)))
    tally.update(["cases", *(fault.sort for fault in faults)])
    tally["CPU ms"] += round(1000 * (time.process_time() - started))
    again = f"--kind {kind} --seed {seed} --cases 1" + (f" --solver {solver}" if solver else "")
    return [f"{again}: {fault.sort}: {fault.detail}" for fault in faults]


def run(
    ends: int,
    seed: int = 0,
    solver: str | None = None,
    kinds: Sequence[str] = tuple(KINDS),
    cases: int | None = None,
) -> tuple[list[str], dict[str, Counter[str]]]:
    """Stops after that many ends or cases. Each kind counts its own seeds up from `seed`."""
    faults: list[str] = []
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    turns = itertools.cycle([kind for kind in kinds for _ in range(ROUND[KINDS[kind]])])
    # No kind needs a case for each end, unless the library refuses them all.
    for kind in itertools.islice(turns, cases or ends):
        for fault in check(kind, seed + tallies[kind]["cases"], tallies[kind], solver):
            print(fault, flush=True)
            faults.append(fault)
        if sum(tally["ends"] for tally in tallies.values()) >= ends:
            break
    return faults, tallies


def table(tallies: dict[str, Counter[str]]) -> str:
    total = sum(tallies.values(), Counter[str]())
    total["most rows"] = max(tally["most rows"] for tally in tallies.values())
    columns = ["cases", "ends", "loose", "refused", "unproven", "most rows", "CPU ms"]
    columns += [INSIDE, BEYOND, REFUSAL, STATEMENT, NO_TRUTH]
    rows = {"": {column: column for column in columns}, **tallies, "all": total}
    return "\n".join(
        f"{name:19}" + "".join(f"{row[c]:>{max(len(c), 5) + 2}}" for c in columns)
        for name, row in rows.items()
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ends", type=int, default=20_000)
    parser.add_argument("--cases", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kind", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--solver", help="in place of each case's own")
    given = parser.parse_args()
    faults, tallies = run(given.ends, given.seed, given.solver, given.kind, given.cases)
    print(table(tallies), f"{len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
