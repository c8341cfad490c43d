"""Kernel ridge regression, and the assumptions that the paper derives from it."""

from collections.abc import Sequence
from typing import Any, Self

from numpy.typing import ArrayLike

from hypercircle import _core
from hypercircle._internal import checks
from hypercircle._internal.checks import Array, Column
from hypercircle._internal.estimator import KernelEstimator, Trend
from hypercircle._internal.problem import Fitted, KernelLike
from hypercircle.regressor import NoiseNorm
from hypercircle.results import Picture


class HypercircleRidge(KernelEstimator):
    """The f that minimises ``|f(X) − y|² + rho·‖f − offset‖²``. With ``rho=0`` it interpolates.

    The other parameters are those of ``HypercircleRegressor``, and none can be tuned.
    """

    def __init__(
        self,
        kernel: KernelLike = "matern52(1)",
        rho: float = 1e-3,
        *,
        offset: float | None = None,
        log: Column | Sequence[Column] | None = None,
        trend: Trend | None = None,
        threads: int | None = None,
        max_memory: int | None = None,
        kernel_ulps: float = 8,
    ) -> None:
        self.kernel = kernel
        self.rho = rho
        self.offset = offset
        self.log = log
        self.trend = trend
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
        problem = self._problem(X, y, sigma, covariance)
        state = Fitted(problem, {"rho": checks.number("rho", self.rho)})
        state.ridge(checks.thread_count(self.threads))
        self._state = state
        return self

    def predict(
        self,
        X: ArrayLike,
        *,
        derivative: Column | None = None,
        weights: ArrayLike | None = None,
        k00: ArrayLike | None = None,
    ) -> Array:
        """The fit at each row. Keywords are as for intervals, but ``k00`` is not needed."""
        return self._ridge_values(self._fitted, X, derivative, weights, k00)

    def plot(self, X: ArrayLike, *, derivative: Column | None = None) -> Picture:
        """The fit over one or two inputs."""
        return self._draw(X, self._ridge_answer(), derivative=derivative)

    def assumptions(self, alpha: float, noise: NoiseNorm = "l2") -> dict[str, Any]:
        """The paper's rule, as keywords for ``HypercircleRegressor``.

        Epsilon is this fit's misfit in the given norm, and delta is ``alpha`` times its norm. For
        normal noise, epsilon is the root mean square of the residuals.
        """
        delta, epsilon = self._fitted.ridge().assumptions(
            checks.number("alpha", alpha), checks.choice("noise", noise, _core.Noise)
        )
        return {"delta": delta, "epsilon": epsilon, "noise": noise}

    @property
    def misfit_(self) -> float:
        """The length of the residuals, in units of the samples' scales or covariance."""
        return self._fitted.ridge().misfit()

    @property
    def norm_(self) -> float:
        return self._fitted.ridge().norm()
