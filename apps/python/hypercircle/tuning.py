"""Estimates of the kernel, delta and epsilon, with the checks that go with them."""

import dataclasses
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from hypercircle._internal import checks
from hypercircle._internal.estimator import means
from hypercircle._internal.problem import PRECOMPUTED
from hypercircle.regressor import HypercircleRegressor


class HeldOut(NamedTuple):
    """Some rows, bounded from the others alone. Passing is weak evidence, not validation."""

    rows: int
    distance: float  # the norm of the rows' distances from their intervals
    allowed: float  # what noise alone can explain: a given l2 or linf epsilon, in its own norm
    refuted: bool


@dataclasses.dataclass(frozen=True)
class Tuning:
    """Estimates, which carry no guarantee. A tuned epsilon assumes noise without bias."""

    model: HypercircleRegressor  # fitted, with the estimates as its parameters
    deviation: float  # the largest plausible deviation of the noise
    median_width: float  # from at most 1,500 of the rows
    held_out: HeldOut | None
    largest_residuals: dict[int, float]  # by row, from 0
    warnings: list[str]
    # Under l2 with a tuned epsilon: what ``model.set_params`` needs for normal noise, and the
    # median width that it gives.
    if_normal: dict[str, Any] | None = None
    normal_width: float | None = None


def tune(
    X: ArrayLike,
    y: ArrayLike,
    *,
    sigma: ArrayLike | None = None,
    covariance: ArrayLike | None = None,
    **known: Any,
) -> Tuning:
    """Estimates what is not ``known``, which are parameters of ``HypercircleRegressor``.

    Logarithms of positive inputs are tried unless ``log`` is given.
    """
    model = HypercircleRegressor(**{"log": "tune", **known})
    if means(model.kernel, PRECOMPUTED):
        raise ValueError("tune needs points; with a Gram matrix, fit with delta or epsilon='tune'")
    problem = model._problem(X, y, sigma, covariance)
    tuning = model._estimate(problem)
    width, normal_width, held_out, residuals, warnings = tuning.review(
        problem, checks.thread_count(model.threads)
    )
    if_normal = None
    if tuning.if_normal is not None:
        delta, epsilon = tuning.if_normal
        if_normal = {"noise": "normal", "delta": delta, "epsilon": epsilon}
    return Tuning(
        model=model.with_assumptions(),
        deviation=tuning.deviation,
        median_width=width,
        held_out=None if held_out is None else HeldOut(*held_out),
        largest_residuals=residuals,
        warnings=warnings,
        if_normal=if_normal,
        normal_width=normal_width,
    )
