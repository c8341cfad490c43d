"""Solvers by name: built in, from plugins, or written in Python."""

import dataclasses
import functools
import inspect
import os
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

from hypercircle import _core
from hypercircle._core import Objective, Solver
from hypercircle._internal import checks
from hypercircle._internal.checks import Array
from hypercircle._internal.problem import Fitted
from hypercircle.problems import Batch

# Called with an Objective and any options. Returns the best x, or something like SciPy's
# OptimizeResult, with `x` and `success`. Or else a class, which is made with the options, and has
# a method solve_batch(batch).
Minimize: TypeAlias = Callable[..., Any]
SolverLike: TypeAlias = str | Minimize
Assist: TypeAlias = Literal["full", "none"]

_registered: dict[str, Minimize] = {}


def register_solver(name: str, minimize: Minimize) -> None:
    """Lets ``solver=name`` and ``compare`` use a function or class, in place of any of that name.

    Its docstring's first line is its summary, and its keyword parameters are its options.
    """
    taken = ["", "auto", *(solver.name for solver in _core.available_solvers())]
    if not isinstance(name, str) or name in taken:
        raise ValueError(f"a solver cannot be named {name!r}: these are taken: {taken[1:]}")
    if not callable(minimize):
        raise ValueError(f"a solver must be a function or a class, not {minimize!r}")
    _registered[name] = minimize


def load_plugin(file: str | os.PathLike[str]) -> list[str]:
    """Adds a shared library's solvers, and returns their names."""
    return _core.load_plugin(file)


def available_solvers() -> list[Solver]:
    """Every solver that can be named."""
    return _core.available_solvers() + [_wrap(*entry, {}) for entry in _registered.items()]


class Check(NamedTuple):
    name: str
    passed: bool
    detail: str  # why it failed


def check_solver(
    solver: SolverLike, options: Mapping[str, Any] | None = None, *, assist: Assist = "full"
) -> list[Check]:
    """Runs the conformance checks, which the built-in solvers pass with the assistant."""
    way = checks.choice("assist", assist, _core.Assist)
    return [Check(*check) for check in _core.check_solver(*resolve(solver, options), way)]


def _wrap(name: str, solver: Minimize, options: Mapping[str, Any]) -> Solver:
    takes_batches = inspect.isclass(solver) and hasattr(solver, "solve_batch")
    objective = [] if takes_batches else [None]
    signature = inspect.signature(solver)
    try:
        signature.bind(*objective, **options)
    except TypeError as error:
        known = list(signature.parameters)[len(objective) :]
        raise ValueError(f"solver {name!r} has the options {known}: {error}") from None
    summary = (inspect.getdoc(solver) or "").partition("\n")[0]
    wrap = _wrap_class if takes_batches else _wrap_function
    return wrap(name, summary, solver, options)


def _wrap_function(
    name: str, summary: str, minimize: Minimize, options: Mapping[str, Any]
) -> Solver:
    def run(objective: Objective) -> tuple[Array, bool]:
        result = minimize(objective, **options)
        x = checks.floats("the solver's result", getattr(result, "x", result), 1)
        return x, bool(getattr(result, "success", True))

    return Solver.from_function(name, summary, run)


def _wrap_class(name: str, summary: str, kind: Minimize, options: Mapping[str, Any]) -> Solver:
    def create() -> Callable[[_core.Batch], None]:
        instance = kind(**options)
        return lambda lent: instance.solve_batch(Batch(lent))

    return Solver.from_class(
        name,
        summary,
        create,
        bool(getattr(kind, "l2", True)),
        bool(getattr(kind, "linf", True)),
        bool(getattr(kind, "specialised", False)),
    )


def resolve(
    solver: SolverLike,
    options: Mapping[str, Any] | None,
    noise: _core.Noise = _core.Noise.l2,
    coordinates: _core.Coordinates = _core.Coordinates.auto,
    assist: _core.Assist = _core.Assist.full,
) -> tuple[Solver, dict[str, str]]:
    """The solver, and the options that the library is to pass to it."""
    if options is not None and not isinstance(options, Mapping):
        raise ValueError(f"solver_options must be a dict, not {options!r}")
    options = options or {}
    if callable(solver):
        return _wrap(getattr(solver, "__name__", "python"), solver, options), {}
    if not isinstance(solver, str):
        raise ValueError(f"solver must be a name, a function or a class, not {solver!r}")
    if solver in _registered:
        return _wrap(solver, _registered[solver], options), {}
    found = _core.find_solver(solver, noise, coordinates, assist)
    return found, {str(key): str(value) for key, value in options.items()}


@dataclasses.dataclass
class Solving:
    """How to solve. A pickle of it brings along a solver that another process would not know."""

    solver: SolverLike
    options: Mapping[str, Any] | None
    basis: str
    tolerance: float
    threads: int
    assist: str = "full"
    intervals_in_all: int = 0  # of a job that is split over calls

    def prepare(self, noise: str) -> tuple[Solver, _core.Settings]:
        coordinates = checks.choice("basis", self.basis, _core.Coordinates)
        assist = checks.choice("assist", self.assist, _core.Assist)
        solver, options = resolve(
            self.solver,
            self.options,
            checks.choice("noise", noise, _core.Noise),
            coordinates,
            assist,
        )
        if options:
            solver.check_options(options)
        return solver, _core.Settings.make(
            self.tolerance, coordinates, options, self.threads, assist, self.intervals_in_all
        )

    def __call__(self, fitted: Fitted, queries: _core.Queries) -> Array:
        return fitted.model(self.threads).bound(queries, *self.prepare(fitted.numbers["noise"]))

    def __reduce__(self) -> tuple[Any, ...]:
        fields, plugin = dict(vars(self)), None
        if isinstance(self.solver, str) and self.solver != "auto":
            fields["solver"] = _registered.get(self.solver, self.solver)
            plugin = {one.name: one.origin for one in available_solvers()}[self.solver]
        return functools.partial(_arrive, plugin, fields), ()


def _arrive(plugin: str | None, fields: dict[str, Any]) -> Solving:
    name = fields["solver"]
    if plugin and isinstance(name, str) and all(one.name != name for one in available_solvers()):
        load_plugin(plugin)
    return Solving(**fields)
