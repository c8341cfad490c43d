"""Solvers side by side, and the papers' experiments."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from numpy.typing import ArrayLike

from hypercircle import _core
from hypercircle._internal import checks
from hypercircle.regressor import HypercircleRegressor, NoiseNorm
from hypercircle.results import Picture, Text
from hypercircle.solvers import SolverLike, Solving, available_solvers, resolve

Rows: TypeAlias = list[dict[str, Any]]
Grouping: TypeAlias = Literal["solver", "noise", "problem"]
Entry: TypeAlias = SolverLike | tuple[SolverLike, Mapping[str, Any]]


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

    def report(self) -> Text:
        """One self-contained HTML page."""
        return Text(self._results.html())


def compare(
    model: HypercircleRegressor | None = None,
    X: ArrayLike | None = None,
    *,
    solvers: Sequence[Entry] | None = None,
    noise: NoiseNorm | None = None,
    **query: Any,
) -> Comparison:
    """Runs solvers on one thread of this process, judged by the library's certificates.

    Parameters
    ----------
    model, X
        A fitted model, with its ``tolerance`` and ``basis``, and the queries. Other keywords are
        those of its ``bound``. Without them, the built-in suite is run.
    solvers : list, optional
        Names, functions, or ``(solver, options)`` pairs. By default, all that accept a problem.
    noise : "l2" or "linf", optional
        Runs only this half of the suite.
    """
    if (model is None) != (X is None) or (query and model is None) or (noise and model is not None):
        raise ValueError("give a model with its queries, or neither and perhaps a noise")
    problem, solving = None, (HypercircleRegressor() if model is None else model)._solving()
    if model is not None and X is not None:
        kernel = model.kernel_ if isinstance(model.kernel_, str) else "a Python function"
        problem = _core.Problem.make(*model._call(X, query)[:2], kernel)
    coordinates = checks.choice("basis", solving.basis, _core.Coordinates)
    settings = _core.Settings.make(solving.tolerance, coordinates, {}, 1)
    entries = [solver.name for solver in available_solvers()] if solvers is None else solvers
    entrants = [_entrant(entry) for entry in ([entries] if isinstance(entries, str) else entries)]
    half = None if noise is None else checks.choice("noise", noise, _core.Noise)
    return Comparison(_core.compare(problem, half, entrants, solvers is None, settings))


def _entrant(entry: Entry) -> _core.Entrant:
    solver, options = entry if isinstance(entry, tuple) else (entry, {})
    found, passed = resolve(solver, options)
    label = " ".join([found.name, *(f"{key}={value}" for key, value in options.items())])
    return _core.Entrant(found, passed, label)


class Experiment(NamedTuple):
    rows: Rows
    picture: Picture


def experiment(
    name: Literal["gaussian", "rational", "primer"],
    solver: SolverLike = "auto",
    solver_options: Mapping[str, Any] | None = None,
) -> Experiment:
    """One of the papers' experiments, with the printed values beside ours."""
    solving = Solving(solver, solver_options, "auto", _core.EXPERIMENT_TOLERANCE, 0)
    rows, svg = _core.experiment(name, *solving.prepare("l2"))
    return Experiment(json.loads(rows), Picture(svg))
