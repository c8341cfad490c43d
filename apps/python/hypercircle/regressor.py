"""Guaranteed intervals, as a scikit-learn regressor."""

import copy
import dataclasses
import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self, TypeAlias, overload

from numpy.typing import ArrayLike

from hypercircle import _core
from hypercircle._internal import checks
from hypercircle._internal.checks import Array, Column
from hypercircle._internal.estimates import estimate
from hypercircle._internal.estimator import KernelEstimator, Trend, means
from hypercircle._internal.problem import (
    CONFIDENCE,
    LIMITS,
    Fitted,
    KernelLike,
    Problem,
    with_limit,
)
from hypercircle._internal.questions import ask, is_dask
from hypercircle.errors import TuningWarning
from hypercircle.results import Bounds, Bracket, Picture, Text, Witness, Witnesses
from hypercircle.solvers import Assist, SolverLike, Solving

Bound: TypeAlias = float | Literal["tune"] | None
NoiseNorm: TypeAlias = Literal["l2", "linf", "normal"]
Scope: TypeAlias = Literal["each", "all", "adaptive"]


def _keywords(query: dict[str, Any]) -> dict[str, Any]:
    """The keywords of ``bound`` that were given."""
    spreads = ("return_std", "return_cov")
    for name, value in query.items():
        if name in spreads and value:
            raise TypeError(
                f"{name} is not offered, because these are intervals and not a distribution: "
                "predict(X, return_interval=True) gives (midpoint, lower, upper)"
            )
        if name not in ("derivative", "weights", "k00", "reading", "sigma", *spreads):
            raise TypeError(
                f"unknown keyword {name!r}: a query takes derivative, weights, k00, reading and "
                "sigma"
            )
    return {name: v for name, v in query.items() if name not in spreads and v is not None}


def _known_rows(X: Any) -> int:
    if math.isnan(X.shape[0]):
        raise ValueError("scope='all' counts the queries: call X.compute_chunk_sizes() first")
    return int(X.shape[0])


class HypercircleRegressor(KernelEstimator):
    """Bounds every f with ``‖f − offset‖ ≤ delta`` and ``‖f(X) − y‖ ≤ epsilon``.

    Parameters
    ----------
    kernel : str or callable
        An expression such as ``"4*matern52(0.6) + constant"``; a function from two arrays of
        points to their kernel matrix; ``"precomputed"``; or ``"tune"``.
    delta, epsilon : float or "tune"
        The bounds on the function's norm and on the noise. Tuned values are estimates, and carry no
        guarantee. Any of these three that is left out is tuned, with a ``TuningWarning``.
    noise : "l2", "linf" or "normal"
        Whether epsilon bounds the noise vector's length, its largest entry, or the deviation of
        independent normal errors.
    confidence : float
        Under normal noise, the least chance that the intervals hold.
    scope : "each", "all" or "adaptive"
        What has that chance: each interval by itself; all those of one call at once; or every
        interval at every step, even if the inputs were chosen from earlier readings.
    trend : "none", "constant", "linear" or "quadratic", optional
        A polynomial in the inputs that is added to f, and that delta does not limit. By default
        there is none, unless the kernel is tuned and finds one.
    slope, curvature : float, optional
        In place of a kernel, delta and trend, for one input: a limit on the root mean square of
        f′ or f″ across the samples' range. Queries must then lie in that range.
    offset : float, optional
        By default 0, or the mean of y if the kernel or delta is tuned.
    log : input, list of inputs or "tune", optional
        The inputs whose logarithm the kernel sees, by position or name.
    solver : str or callable
        A name from ``available_solvers()``, or a function as for ``register_solver``.
    solver_options : dict, optional
    basis : "auto", "spectral" or "sample"
        The coordinates that the solver works in.
    assist : "full" or "none"
        With "none" the solver gets V itself, in one variable for each sample, once and from 0, and
        stops by its own test. The intervals still hold, but may be loose.
    tolerance : float
        The gap to reach, as a share of an interval's width.
    threads : int, optional
        By default every core. Results do not depend on it.
    max_memory : int, optional
        Bytes for factorisations; by default half of the machine's.
    kernel_ulps : float
        How many rounding errors of their own type the values of a kernel function, or of a
        precomputed kernel, may carry.
    """

    # For a pickle that was stored without them.
    assist: Assist = "full"
    confidence: float = CONFIDENCE
    scope: Scope = "each"
    slope: float | None = None
    curvature: float | None = None

    def __init__(
        self,
        kernel: KernelLike | None = None,
        delta: Bound = None,
        epsilon: Bound = None,
        *,
        noise: NoiseNorm = "l2",
        confidence: float = CONFIDENCE,
        scope: Scope = "each",
        trend: Trend | None = None,
        slope: float | None = None,
        curvature: float | None = None,
        offset: float | None = None,
        log: Column | Sequence[Column] | None = None,
        solver: SolverLike = "auto",
        solver_options: Mapping[str, Any] | None = None,
        basis: Literal["auto", "spectral", "sample"] = "auto",
        assist: Assist = "full",
        tolerance: float = 1e-6,
        threads: int | None = None,
        max_memory: int | None = None,
        kernel_ulps: float = 8,
    ) -> None:
        self.kernel = kernel
        self.delta = delta
        self.epsilon = epsilon
        self.noise = noise
        self.confidence = confidence
        self.scope = scope
        self.trend = trend
        self.slope = slope
        self.curvature = curvature
        self.offset = offset
        self.log = log
        self.solver = solver
        self.solver_options = solver_options
        self.basis = basis
        self.assist = assist
        self.tolerance = tolerance
        self.threads = threads
        self.max_memory = max_memory
        self.kernel_ulps = kernel_ulps

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sigma: ArrayLike | None = None,
        covariance: ArrayLike | None = None,
    ) -> Self:
        """Factorises the samples, or raises ``InfeasibleError`` if no function fits them.

        Noise is measured in units of each row's ``sigma``, or of a ``covariance`` (not linf). A
        ``sigma`` of 0 is an exact reading. Dates count as days since 1970 UTC.
        """
        problem = self._problem(X, y, sigma, covariance)
        self._solving().prepare(self.noise)
        names = ("epsilon",) if problem.limit else ("kernel", "delta", "epsilon")
        missing = [name for name in names if getattr(self, name) is None]
        if not missing and not any(means(getattr(self, name), "tune") for name in names):
            self._assume(problem)
            return self
        *_, doubts = self._estimate(problem).review(problem, checks.thread_count(self.threads))
        if missing:
            warnings.warn(
                f"{', '.join(missing)}: not given, so estimated from the data, with no guarantee. "
                "Give what you know, and 'tune' for the rest.",
                TuningWarning,
                stacklevel=2,
            )
        for doubt in doubts:
            warnings.warn(doubt, TuningWarning, stacklevel=2)
        return self

    def _limit(self) -> str | None:
        """The name of the physical limit that stands for the kernel, if one does."""
        given = [name for name in LIMITS if getattr(self, name) is not None]
        if not given:
            return None
        others = [name for name in ("kernel", "delta", "trend") if getattr(self, name) is not None]
        if clashes := given[1:] + others:
            raise ValueError(
                f"{given[0]} sets the kernel, delta and the trend: leave out {', '.join(clashes)}"
            )
        return given[0]

    def _problem(
        self, X: ArrayLike, y: ArrayLike, sigma: ArrayLike | None, covariance: ArrayLike | None
    ) -> Problem:
        problem, limit = super()._problem(X, y, sigma, covariance), self._limit()
        return problem if limit is None else with_limit(problem, limit)

    def _delta(self, problem: Problem) -> Bound:
        if problem.limit is None:
            return self.delta
        name, unit = problem.limit
        limit = checks.number(name, getattr(self, name))
        if not 0 <= limit < math.inf:
            raise ValueError(f"{name} must be finite and not negative, but is {limit}")
        return limit * unit

    def _estimate(self, problem: Problem) -> _core.Tuning:
        parameters = self.get_params(deep=False) | {"delta": self._delta(problem)}
        self._state, tuning = estimate(problem, parameters)
        return tuning

    def _assume(self, problem: Problem, source: Fitted | None = None) -> None:
        given = dict(delta=self._delta(problem), epsilon=self.epsilon, confidence=self.confidence)
        numbers = {name: checks.number(name, value) for name, value in given.items()}
        basis, estimated = (source.basis(), source.estimated) if source else (None, False)
        words = {"noise": self.noise, "scope": self.scope, "estimated": estimated}
        state = Fitted(problem, numbers | words, basis)
        state.model(checks.thread_count(self.threads))
        self._state = state

    def _solving(self) -> Solving:
        tolerance = checks.number("tolerance", self.tolerance)
        threads = checks.thread_count(self.threads)
        return Solving(
            self.solver, self.solver_options, self.basis, tolerance, threads, self.assist
        )

    def with_assumptions(
        self,
        delta: float | None = None,
        epsilon: float | None = None,
        noise: NoiseNorm | None = None,
        *,
        confidence: float | None = None,
        scope: Scope | None = None,
        slope: float | None = None,
        curvature: float | None = None,
    ) -> Self:
        """A fitted copy with other assumptions, which shares this one's factorisation."""
        fitted, problem = self._fitted, self._fitted.problem
        kind = fitted.numbers["noise"] if noise is None else noise
        kept = (fitted.confidence, fitted.scope) if kind == "normal" else (CONFIDENCE, "each")
        other = copy.copy(self).set_params(
            offset=problem.offset,
            log=problem.log or None,
            epsilon=self.epsilon_ if epsilon is None else epsilon,
            noise=kind,
            confidence=kept[0] if confidence is None else confidence,
            scope=kept[1] if scope is None else scope,
        )
        sizes = {"delta": delta, "slope": slope, "curvature": curvature}
        own = problem.limit[0] if problem.limit else "delta"
        if foreign := [name for name, size in sizes.items() if name != own and size is not None]:
            raise ValueError(f"this model was fitted with {own}: fit another for {foreign[0]}")
        if problem.limit is None:
            trend = None if problem.trend == "none" else problem.trend
            other.set_params(kernel=problem.kernel, delta=self.delta_, trend=trend)
        if sizes[own] is not None:
            other.set_params(**{own: sizes[own]})
        other._assume(problem, self._fitted)
        return other  # type: ignore[no-any-return]

    @overload
    def predict(
        self, X: ArrayLike, return_interval: Literal[False] = False, **query: Any
    ) -> Array: ...
    @overload
    def predict(
        self, X: ArrayLike, return_interval: Literal[True], **query: Any
    ) -> tuple[Array, Array, Array]: ...
    def predict(self, X: ArrayLike, return_interval: bool = False, **query: Any) -> Any:
        """The intervals' midpoints, which have the least worst-case error.

        With ``return_interval``, which a ``Pipeline`` passes on: ``(midpoint, lower, upper)``.
        Other keywords are those of ``bound``. A precomputed kernel has no midpoint without ``k00``,
        as under cross-validation. The result is then the smallest function that fits, or with
        normal noise or a trend, the ridge fit with ``rho = (epsilon / delta)²``.
        """
        query = _keywords(query)
        if self._fitted.problem.precomputed and not return_interval and not query:
            return self._smallest_values(X)
        bounds = self.bound(X, **query)
        return (bounds.midpoint, bounds.lower, bounds.upper) if return_interval else bounds.midpoint

    def _smallest_values(self, X: Any) -> Array:
        fitted, solving = self._fitted, self._solving()
        plain = fitted.numbers["noise"] != "normal" and fitted.problem.trend == "none"
        if self.epsilon_ == 0 or not plain:
            # Delta may be 0. The library takes numbers up to 1e60.
            rho = min(self.epsilon_ / max(self.delta_, 1e-60), 1e30) ** 2
            return self._ridge_values(Fitted(fitted.problem, {"rho": rho}, fitted.basis()), X)
        _, settings = solving.prepare(fitted.numbers["noise"])
        rows = X if is_dask(X) else self._points(X).values
        return self.offset_ + rows @ fitted.smallest_function(settings, solving.threads)

    def predict_interval(self, X: ArrayLike, **query: Any) -> tuple[Array, Array]:
        """``(lower, upper)``. Keywords are those of ``bound``."""
        bounds = self.bound(X, **_keywords(query))
        return bounds.lower, bounds.upper

    def bound(
        self,
        X: ArrayLike,
        *,
        derivative: Column | None = None,
        weights: ArrayLike | None = None,
        k00: ArrayLike | None = None,
        reading: bool = False,
        sigma: ArrayLike | None = None,
    ) -> Bounds:
        """The interval of f at each row of X, with its gap and status.

        Parameters
        ----------
        X : array, data frame or Dask array
            With a precomputed kernel, each row holds a query's inner products with the samples.
        derivative : input, optional
            Bound the partial derivative in this input instead.
        weights : array, optional
            Bound one weighted sum over the rows instead.
        k00 : array
            With a precomputed kernel, each query's inner product with itself.
        reading : bool
            Bound a new reading at each row instead, under normal or linf noise.
        sigma : float or array, optional
            The new readings' scale, which is needed if the samples had scales or a covariance.
        """
        question = self._question(X, derivative, weights, k00, reading, sigma)
        solving = self._solving()
        if self._fitted.scope == "all" and is_dask(X) and weights is None:
            solving = dataclasses.replace(solving, intervals_in_all=_known_rows(X))
        columns = _core.RESULT_COLUMNS
        table = ask(self._fitted, question, solving, len(columns))
        return Bounds(
            **{name: table[:, i].astype(dtype, copy=False) for name, (i, dtype) in columns.items()}
        )

    def _call(
        self, X: ArrayLike, query: dict[str, Any]
    ) -> tuple[_core.Model, _core.Queries, _core.Settings]:
        """The library's arguments, with a copy of the queries."""
        question = self._question(X, **_keywords(query))
        queries = question.queries(self._fitted.problem, owned=True)
        solving = self._solving()
        _, settings = solving.prepare(self._fitted.numbers["noise"])
        return self._fitted.model(solving.threads), queries, settings

    def witnesses(self, X: ArrayLike, **query: Any) -> Witnesses:
        """The functions that attain each interval's ends. Keywords are those of ``bound``."""
        ends = _core.Model.witnesses(*self._call(X, query))
        return Witnesses(*(Witness(**end) for end in ends))

    def export(self, X: ArrayLike, end: Literal["lower", "upper"] = "upper", **query: Any) -> Text:
        """The cone program, in CBF, whose optimum is one end of a single query's interval.

        Under normal noise with the scope "each" or "all", the optimum is the half-width.
        """
        if end not in ("lower", "upper"):
            raise ValueError(f"end must be 'lower' or 'upper', not {end!r}")
        half_width = self._fitted.numbers["noise"] == "normal" and self._fitted.scope != "adaptive"
        if half_width and end == "lower":
            raise ValueError("with this scope, one program gives the half-width: leave out end")
        return Text(_core.cone_file(*self._call(X, query), end == "lower", half_width))

    def plot(
        self,
        X: ArrayLike,
        *,
        derivative: Column | None = None,
        reading: bool = False,
        sigma: float | None = None,
    ) -> Picture:
        """The band over one input, or maps of the midpoint and the width over two."""
        scale = None if sigma is None else checks.number("a plot's sigma", sigma)
        return self._draw(X, self._solving(), derivative=derivative, reading=reading, sigma=scale)

    def guarantee(self, reading: bool = False) -> str:
        """What the intervals promise if the assumptions are true, in one sentence."""
        return self._fitted.assumptions().guarantee(bool(reading))

    @property
    def kernel_(self) -> KernelLike:
        """The kernel in use, whether given or tuned."""
        return self._fitted.problem.kernel

    @property
    def offset_(self) -> float:
        return self._fitted.problem.offset

    @property
    def trend_(self) -> str:
        return self._fitted.problem.trend

    @property
    def log_(self) -> list[int]:
        return list(self._fitted.problem.log)

    @property
    def delta_(self) -> float:
        return float(self._fitted.numbers["delta"])

    @property
    def epsilon_(self) -> float:
        return float(self._fitted.numbers["epsilon"])

    @property
    def smallest_delta_(self) -> float:
        """A delta that is proven to fit, or infinity if none is: ``delta_needed_.high``."""
        return self.delta_needed_.high

    @property
    def delta_needed_(self) -> Bracket:
        """Brackets the norm of the smallest function that fits the samples to within epsilon."""
        return Bracket(*self._fitted.model().delta_needed())
