"""What the estimators share: their samples, their queries and their pickles."""

import functools
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, check_X_y, validate_data

from hypercircle import _core
from hypercircle._internal import checks
from hypercircle._internal.accuracy import coarseness
from hypercircle._internal.checks import Array, Column
from hypercircle._internal.points import Points, beyond_doubles
from hypercircle._internal.problem import PRECOMPUTED, Fitted, KernelLike, Problem
from hypercircle._internal.questions import Answer, Question, ask, is_dask
from hypercircle.results import Picture

# Format 1 lacks those fields of a Problem that have defaults.
PICKLE_FORMAT = 2

Trend: TypeAlias = Literal["none", "constant", "linear", "quadratic"]


def means(value: object, word: str) -> bool:
    return isinstance(value, str) and value == word


def _values(y: Any) -> Array:
    whole = beyond_doubles(y[:, None]) if y.dtype.kind in "iu" else None
    if whole is not None and whole.low is not None:
        raise ValueError("y has integers above 2**53 that would be rounded: subtract a baseline")
    return checks.floats("y", y, 1)


def _covariance(given: ArrayLike | None, rows: int) -> Array | None:
    matrix = checks.optional_floats("covariance", given, 2)
    if matrix is not None and rows == len(matrix) < matrix.shape[1]:
        raise ValueError(
            f"covariance has shape {matrix.shape}, and must be square. Cross-validation takes only "
            "the rows of an array: pass hypercircle.Covariance(matrix) instead"
        )
    return matrix


def _fit_column(threads: int, fitted: Fitted, queries: _core.Queries) -> Array:
    return fitted.ridge(threads).predict(fitted.basis(), queries, threads)[:, None]


class KernelEstimator(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    kernel: KernelLike | None
    offset: float | None
    log: Column | Sequence[Column] | None
    trend: Trend | None = None  # a pickle may have been stored without one
    kernel_ulps: float
    max_memory: int | None
    threads: int | None

    _state: Fitted | None = None
    _response: str

    def __sklearn_is_fitted__(self) -> bool:
        return self._state is not None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = means(self.kernel, PRECOMPUTED)
        return tags

    def __getstate__(self) -> dict[str, Any]:
        attributes = dict(vars(self))
        state = attributes.pop("_state", None)
        return {
            "format": PICKLE_FORMAT,
            "attributes": attributes,
            "fitted": None if state is None else state.stored(),
        }

    def __setstate__(self, stored: dict[str, Any]) -> None:
        if stored.get("format") not in range(1, PICKLE_FORMAT + 1):
            raise ValueError(
                f"this pickle has format {stored.get('format')!r}, and this version of hypercircle "
                f"reads up to format {PICKLE_FORMAT}: upgrade hypercircle"
            )
        self.__dict__.update(stored["attributes"])
        if stored["fitted"] is not None:
            self._state = Fitted.restore(stored["fitted"])

    @property
    def _fitted(self) -> Fitted:
        if self._state is None:
            check_is_fitted(self)
        assert self._state is not None
        return self._state

    @property
    def rank_(self) -> int:
        """The largest rank factorised so far."""
        return self._fitted.basis().rank()

    def _position(self, name: str, column: object) -> int:
        names = getattr(self, "feature_names_in_", None)
        return checks.position(name, column, self.n_features_in_, names)

    def _problem(
        self, X: ArrayLike, y: ArrayLike, sigma: ArrayLike | None, covariance: ArrayLike | None
    ) -> Problem:
        """Starts a fit, forgetting the last one."""
        self.__dict__.pop("_state", None)
        if np.ma.is_masked(X) or np.ma.is_masked(y):
            raise ValueError("X or y has masked entries")
        self._response = str(getattr(y, "name", None) or "y")
        gram = means(self.kernel, PRECOMPUTED)
        points = None if gram else beyond_doubles(X)
        if points is None:
            x, values = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
            points = Points(checks.floats("X", x, 2))
        else:
            validate_data(self, X, y, skip_check_array=True)
            _, values = check_X_y(points.values, y, y_numeric=True, estimator=self)
        log = [] if self.log is None or means(self.log, "tune") else self.log
        columns = log if isinstance(log, list | tuple | np.ndarray) else [log]
        trend = "none" if self.trend is None else self.trend
        return Problem(
            x=points.values.copy() if gram else points.values,
            y=_values(values),
            sigma=checks.optional_floats("sigma", sigma, 1),
            covariance=_covariance(covariance, len(values)),
            offset=0.0 if self.offset is None else checks.number("offset", self.offset),
            log=sorted({self._position("log", column) for column in columns}),
            kernel="tune" if self.kernel is None else self.kernel,
            kernel_ulps=checks.number("kernel_ulps", self.kernel_ulps),
            max_memory=checks.count("max_memory", self.max_memory, 2**63),
            x_low=points.low,
            times=points.times,
            coarseness=coarseness(X, points.values.diagonal()) if gram else 1.0,
            trend=checks.choice("trend", trend, _core.Trend).name,
        )

    def _points(self, X: Any) -> Points:
        # Validation takes longer than a query. A plain, finite array of the right shape needs none.
        plain = type(X) is np.ndarray and X.ndim == 2 and X.dtype.char in "efd"
        expected = plain and X.shape[1] == self.n_features_in_ and np.isfinite(X).all()
        if not expected or hasattr(self, "feature_names_in_"):
            if np.ma.is_masked(X):
                raise ValueError("X has masked entries")
            if (points := beyond_doubles(X)) is not None:
                validate_data(self, X, reset=False, skip_check_array=True)
                check_array(points.values, ensure_min_samples=0, estimator=self, input_name="X")
                return points
            X = validate_data(self, X, reset=False, dtype=np.float64, ensure_min_samples=0)
        return Points(checks.floats("X", X, 2))

    def _question(
        self,
        X: Any,
        derivative: Column | None = None,
        weights: ArrayLike | None = None,
        k00: ArrayLike | None = None,
        reading: bool = False,
        sigma: ArrayLike | None = None,
    ) -> Question:
        if not isinstance(reading, bool | np.bool_):
            raise ValueError(f"reading must be True or False, not {reading!r}")
        if sigma is not None and not reading:
            raise ValueError("a query's sigma is the scale of a new reading: add reading=True")
        if self._fitted.problem.precomputed != (k00 is not None):
            raise ValueError(
                "an interval needs k00, each query's inner product with itself, with "
                "kernel='precomputed'. No other kernel takes it"
            )
        input_ = None if derivative is None else self._position("derivative", derivative)
        if not is_dask(X):
            coarse = 1.0 if k00 is None else coarseness(X, k00)
            return Question(self._points(X), k00, input_, weights, coarse, reading, sigma)
        if X.ndim != 2 or X.shape[1] != self.n_features_in_:
            raise ValueError(f"X must have {self.n_features_in_} columns, not shape {X.shape}")
        return Question(X, k00, input_, weights, 1.0, reading, sigma)

    def _ridge_answer(self) -> Answer:
        return functools.partial(_fit_column, checks.thread_count(self.threads))

    def _ridge_values(
        self,
        fit: Fitted,
        X: Any,
        derivative: Column | None = None,
        weights: ArrayLike | None = None,
        k00: ArrayLike | None = None,
    ) -> Array:
        if k00 is None and fit.problem.precomputed:
            k00 = np.ones(np.shape(X)[:1])  # a fit's value does not depend on it
        question = self._question(X, derivative, weights, k00)
        values: Array = ask(fit, question, self._ridge_answer(), 1)[:, 0]
        return values

    def _blank_plot(self, question: Question) -> _core.Plot:
        numbered = [f"x{i}" for i in range(self.n_features_in_)]
        inputs = list(getattr(self, "feature_names_in_", numbered))
        response = self._response
        if question.derivative is not None:
            response = f"d {response} / d {inputs[question.derivative]}"
        fitted, problem = self._fitted, self._fitted.problem
        title = problem.kernel if isinstance(problem.kernel, str) else ""
        if problem.limit is not None:
            name, unit = problem.limit
            title = f"root mean square {name} at most {fitted.numbers['delta'] / unit:g}"
        dates = [column for column, kind in (problem.times or {}).items() if kind == "date"]
        assumed = None if "rho" in fitted.numbers else fitted.assumptions()
        notes = (fitted.estimated, assumed, bool(question.reading))
        return _core.Plot(fitted.basis(), inputs, dates, response, title, *notes)

    def _draw(self, X: ArrayLike, answer: Answer, **query: Any) -> Picture:
        fitted = self._fitted
        question = self._question(np.asarray(X) if is_dask(X) else X, **query)
        plot = self._blank_plot(question)

        def add(points: Points) -> None:
            queries = question._replace(rows=points).queries(fitted.problem)
            plot.add(points.values, answer(fitted, queries))

        given = question.rows
        add(given)
        # A straight line between distant results could cut into the band.
        if len(more := plot.missing_points()):
            fixed = more == given.values[0]
            add(Points(more, None if given.low is None else given.low[0] * fixed))
        return Picture(plot.svg(fitted.basis(), question.derivative is None))
