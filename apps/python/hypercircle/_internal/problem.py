"""Samples and a kernel as plain data, and what the library builds from them on first use."""

import contextlib
import dataclasses
import threading
import uuid
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from hypercircle import _core
from hypercircle._internal.accuracy import coarseness, double_ulps
from hypercircle._internal.checks import Array, choice, floats
from hypercircle._internal.points import Kind, read_points
from hypercircle.errors import InfeasibleError

# An expression, "precomputed", or a function from two sets of points to their kernel matrix.
KernelLike: TypeAlias = str | Callable[[Array, Array], ArrayLike]
PRECOMPUTED = "precomputed"
CONFIDENCE = 0.95
LIMITS = {"slope": 1, "curvature": 2}  # the order of the derivative


@dataclasses.dataclass
class Problem:
    """Its fields are part of the pickle format, and the bindings read them by name."""

    x: Array  # the Gram matrix, if the kernel is precomputed
    y: Array
    sigma: Array | None
    covariance: Array | None
    offset: float
    log: list[int]
    kernel: KernelLike
    kernel_ulps: float
    max_memory: int
    x_low: Array | None = None  # what the doubles of x leave out
    times: dict[int, Kind] | None = None  # the inputs that were dates or durations
    coarseness: float = 1.0  # of the Gram matrix's own type
    trend: str = "none"
    limit: tuple[str, float] | None = None  # "slope" or "curvature", and delta for each unit of it

    @property
    def trend_kind(self) -> _core.Trend:
        return choice("trend", self.trend, _core.Trend)

    @property
    def precomputed(self) -> bool:
        return isinstance(self.kernel, str) and self.kernel == PRECOMPUTED

    @property
    def gram_ulps(self) -> float:
        return double_ulps(self.kernel_ulps, self.coarseness)


@contextlib.contextmanager
def own_terms(problem: Problem, noise: str) -> Iterator[None]:
    """Lets a refusal speak of the parameters that the user gave."""
    try:
        yield
    except InfeasibleError as error:
        error._restate(noise, problem.limit)
        raise


def with_limit(problem: Problem, name: str) -> Problem:
    """With the kernel and trend under which delta is a multiple of that limit."""
    kernel, trend, unit = _core.spline_space(problem, LIMITS[name])
    return dataclasses.replace(problem, kernel=kernel, trend=trend.name, limit=(name, unit))


def make_kernel(problem: Problem) -> _core.Kernel:
    kernel = problem.kernel
    if isinstance(kernel, str):
        return _core.Kernel.parse(kernel)
    if not callable(kernel):
        raise ValueError(f"kernel must be an expression or a function, not {kernel!r}")

    # One value shows the function's type. The library refuses an input that has no logarithm.
    first = problem.x[:1].copy()
    first[:, problem.log] = np.log(np.where(first > 0, first, 1)[:, problem.log])
    value = kernel(first, first.copy())
    coarse = coarseness(value, floats("the kernel's result", value, 2))

    def row(point: Array, points: Array) -> Array:
        result = kernel(point, points)
        values = floats("the kernel's result", result, 2)
        if values.shape != (1, len(points)):
            raise ValueError(
                f"the kernel's result must have shape {(1, len(points))}, not {values.shape}"
            )
        if values is not result and coarseness(result) > coarse:
            raise ValueError("the kernel's result has a narrower type than its first one had")
        return np.ravel(values)

    return _core.Kernel.from_function(row, double_ulps(problem.kernel_ulps, coarse))


class Fitted:
    """A problem and the numbers that complete it. Unpickling one factorises nothing."""

    def __init__(
        self, problem: Problem, numbers: dict[str, Any], basis: _core.Basis | None = None
    ) -> None:
        self.problem = problem
        self.numbers = numbers  # the assumptions, and whether they are estimated; or rho
        self.token = uuid.uuid4().hex
        self._lock = threading.RLock()
        self._basis: _core.Basis | None = None
        self._model: _core.Model | None = None
        self._ridge: _core.Ridge | None = None
        self._smallest: Array | None = None
        if basis is not None:
            self._adopt(basis)

    @property
    def estimated(self) -> bool:
        """Some assumption came from the data."""
        return bool(self.numbers.get("estimated"))

    @property
    def confidence(self) -> float:
        return float(self.numbers.get("confidence", CONFIDENCE))

    @property
    def scope(self) -> str:
        return str(self.numbers.get("scope", "each"))

    def assumptions(self) -> _core.Assumptions:
        return _core.Assumptions(
            self.numbers["delta"],
            self.numbers["epsilon"],
            choice("noise", self.numbers["noise"], _core.Noise),
            self.confidence,
            choice("scope", self.scope, _core.Scope),
        )

    def _adopt(self, basis: _core.Basis) -> None:
        # The caller's arrays may change later, and the basis has its own.
        self.problem = dataclasses.replace(self.problem, **basis.arrays())
        self._basis = basis

    def basis(self) -> _core.Basis:
        with self._lock:
            if self._basis is None:
                given = self.problem
                kernel = None if given.precomputed else make_kernel(given)
                self._adopt(_core.Basis.make(given, kernel))
            assert self._basis is not None
            return self._basis

    def model(self, threads: int = 0) -> _core.Model:
        with self._lock:
            if self._model is None:
                with own_terms(self.problem, self.numbers["noise"]):
                    self._model = _core.Model.make(self.basis(), self.assumptions(), threads)
            return self._model

    def ridge(self, threads: int = 0) -> _core.Ridge:
        with self._lock:
            if self._ridge is None:
                self._ridge = _core.Ridge.make(self.basis(), self.numbers["rho"], threads)
            return self._ridge

    def smallest_function(self, settings: _core.Settings, threads: int) -> Array:
        """For a Gram matrix, the coefficients of the smallest function that fits."""
        with self._lock:
            if self._smallest is None:
                # To be largest in a direction that no sample sees, f spends least on the samples.
                unseen = np.zeros((1, len(self.problem.y)))
                query = _core.Queries.make(unseen, None, np.ones(1), 1.0, None, None, None, True)
                self._smallest = self.model(threads).witnesses(query, settings)[1]["samples"][0]
            return self._smallest

    def stored(self) -> dict[str, Any]:
        return {"problem": dict(vars(self.problem)), "numbers": self.numbers}

    @classmethod
    def restore(cls, stored: dict[str, Any]) -> "Fitted":
        return cls(Problem(**stored["problem"]), stored["numbers"])

    def __reduce__(self) -> tuple[Any, ...]:
        return Fitted.restore, (self.stored(),)


def kernel_matrix(kernel: str, X: ArrayLike, Y: ArrayLike) -> Array:
    """K(X[i], Y[j]) for a kernel expression, at the doubles nearest to the points."""
    return _core.Kernel.parse(kernel)(read_points("X", X).values, read_points("Y", Y).values)
