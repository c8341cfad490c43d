"""Solvers side by side, and the papers' experiments."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from hypercircle import _core
from hypercircle._internal import checks
from hypercircle.regressor import HypercircleRegressor, NoiseNorm
from hypercircle.results import Picture, Text
from hypercircle.solvers import SolverLike, Solving, available_solvers, resolve

Rows: TypeAlias = list[dict[str, Any]]
Grouping: TypeAlias = Literal["solver", "noise", "problem"]
Entry: TypeAlias = SolverLike | tuple[SolverLike, Mapping[str, Any]]

_MOST_COUNT = 2**31 - 1  # what the bindings take; the library has limits of its own


class Comparison:
    """Prints as a table. Its rows are ready for ``pandas.DataFrame``."""

    def __init__(self, results: _core.Comparison) -> None:
        self._results = results

    def __repr__(self) -> str:
        return self._results.scores(_core.Grouping.solver, False)

    def scores(self, by: Grouping = "solver") -> Rows:
        """A row for each solver, or for each solver under each noise or on each problem."""
        return list(json.loads(self._results.scores(checks.choice("by", by, _core.Grouping), True)))

    def intervals(self) -> Rows:
        """A row for each interval of each solver, at each tolerance."""
        return list(json.loads(self._results.raw_rows()))

    def trace(self) -> Rows:
        """The certified gap against evaluations and seconds, for each solver and traced end."""
        return list(json.loads(self._results.trace_rows()))

    def figures(self) -> dict[str, Picture]:
        """Each of the report's figures, by name."""
        return {name: Picture(svg) for name, svg in self._results.figures().items()}

    def report(self) -> Text:
        """One self-contained HTML page."""
        return Text(self._results.html())


def compare(
    model: HypercircleRegressor | None = None,
    X: ArrayLike | None = None,
    *,
    solvers: Sequence[Entry] | None = None,
    options: Mapping[str, Any] | None = None,
    assist: Literal["full", "none", "both"] | None = None,
    basis: Literal["auto", "spectral", "sample"] | None = None,
    tolerance: float | None = None,
    repeats: int | None = None,
    traced: int = 1,
    timeout: float | None = None,
    threads: int = 1,
    noise: NoiseNorm | None = None,
    problem: str | Sequence[str] = (),
    samples: int | Sequence[int] = (),
    seed: int | None = None,
    **query: Any,
) -> Comparison:
    """Runs solvers on the same problems, judged by the library's certificates.

    Parameters
    ----------
    model, X
        A fitted model and the queries. Other keywords are those of its ``bound``. Without them, the
        built-in suite is run.
    solvers : list, optional
        Names, which may go on as in ``"ceres:method=bfgs:assist=none"``, functions, or
        ``(solver, options)`` pairs. By default, all that accept a problem.
    options : dict, optional
        Each goes to every solver that has its key.
    assist : "full", "none" or "both"
        By default the model's, and "both" for the suite.
    basis, tolerance
        By default the model's.
    repeats : int, optional
        Timed passes over each problem. By default up to 7, within 0.03 s.
    traced : int
        How many of each problem's queries get a trace.
    timeout : float, optional
        Seconds for one end of one interval. Solvers then run in forked processes, which also
        contains their crashes. Otherwise they run in this one.
    threads : int
        One is fair to the solvers that cannot use more.
    noise, problem, samples, seed
        Keep one kind of noise or some problems of the suite, run each at these sizes, and draw
        other data.
    """
    if (model is None) != (X is None) or (query and model is None):
        raise ValueError("give a model with its queries, or neither for the built-in suite")
    solving = (HypercircleRegressor() if model is None else model)._solving()
    source: _core.Problem | _core.SuiteChoice
    if model is None or X is None:
        source, kind, usual = _suite(noise, problem, samples, seed or 0), noise or "l2", "both"
    elif noise or len(problem) or np.size(samples) or seed is not None:
        raise ValueError("noise, problem, samples and seed are for the suite, and take no model")
    else:
        kernel = model.kernel_ if isinstance(model.kernel_, str) else "a Python function"
        source = _core.Problem.make(*model._call(X, query)[:2], kernel)
        kind, usual = model._fitted.numbers["noise"], solving.assist
    settings = _core.Settings.make(
        solving.tolerance if tolerance is None else checks.number("tolerance", tolerance),
        checks.choice("basis", basis or solving.basis, _core.Coordinates),
        {},
        checks.thread_count(threads),
        _core.Assist.full,
        0,
    )
    plan = _core.Plan.make(
        settings,
        None if timeout is None else checks.number("timeout", timeout),
        None if repeats is None else checks.count("repeats", repeats, _MOST_COUNT),
        checks.count("traced", traced, _MOST_COUNT),
    )
    ways = checks.choice("assist", assist or usual, _core.Ways)
    entrants = _entrants(solvers, checks.choice("noise", kind, _core.Noise), ways)
    shared = {str(key): str(value) for key, value in (options or {}).items()}
    return Comparison(_core.compare(source, entrants, solvers is None, shared, plan))


def export_suite(
    folder: str | os.PathLike[str],
    *,
    noise: NoiseNorm | None = None,
    problem: str | Sequence[str] = (),
    samples: int | Sequence[int] = (),
    seed: int = 0,
) -> None:
    """Writes the data and the queries of the problems that ``compare`` would run."""
    _suite(noise, problem, samples, seed).export(folder)


def _suite(
    noise: NoiseNorm | None, problem: str | Sequence[str], samples: int | Sequence[int], seed: int
) -> _core.SuiteChoice:
    return _core.SuiteChoice(
        None if noise is None else checks.choice("noise", noise, _core.Noise),
        [problem] if isinstance(problem, str) else [str(name) for name in problem],
        [checks.count("samples", size, _MOST_COUNT) for size in np.ravel(samples).tolist()],
        checks.count("seed", seed, 2**32 - 1),
    )


def _entrants(
    solvers: Sequence[Entry] | None, noise: _core.Noise, ways: _core.Ways
) -> list[_core.Entrant]:
    if solvers is None:
        everyone = [_core.Entrant(solver, {}, "") for solver in available_solvers()]
        return [entrant for one in everyone for entrant in one.each_way(ways)]
    entries = [solvers] if isinstance(solvers, str) else solvers
    return [entrant for entry in entries for entrant in _named(entry, noise, ways)]


def _named(entry: Entry, noise: _core.Noise, ways: _core.Ways) -> list[_core.Entrant]:
    """An entry that names its own ``assist`` enters in that way alone."""
    solver, given = entry if isinstance(entry, tuple) else (entry, {})
    if not isinstance(given, Mapping):
        raise ValueError(f"a solver's options must be a dict, not {given!r}")
    options = dict(given)
    if "assist" in options:
        ways = _core.Ways[checks.choice("assist", options.pop("assist"), _core.Assist).name]
    words = [f" {key}={value}" for key, value in options.items()]
    if isinstance(solver, str) and "=" in solver:
        solver, spelt, assist = _core.parse_solver(solver)
        ways = ways if assist is None else _core.Ways[assist.name]
        words = [f":{key}={value}" for key, value in spelt.items()] + words
        options = spelt | options
    way = _core.Assist.none if ways == _core.Ways.none else _core.Assist.full
    found, passed = resolve(solver, options, noise, assist=way)
    return _core.Entrant(found, passed, found.name + "".join(words)).each_way(ways)


class Experiment(NamedTuple):
    rows: Rows
    picture: Picture


def experiment(
    name: Literal["gaussian", "rational", "primer"],
    solver: SolverLike = "auto",
    solver_options: Mapping[str, Any] | None = None,
    *,
    assist: Literal["full", "none"] = "full",
    basis: Literal["auto", "spectral", "sample"] = "auto",
    tolerance: float = _core.EXPERIMENT_TOLERANCE,
    threads: int | None = None,
) -> Experiment:
    """One of the papers' experiments, with the printed values beside ours.

    ``assist="none"`` runs the solver as the paper ran its own. The other keywords are those of
    ``HypercircleRegressor``.
    """
    gap = checks.number("tolerance", tolerance)
    solving = Solving(solver, solver_options, basis, gap, checks.thread_count(threads), assist)
    rows, svg = _core.experiment(name, *solving.prepare("l2"))
    return Experiment(json.loads(rows), Picture(svg))
