"""Samples and a kernel as plain data, and what the library builds from them on first use."""

import dataclasses
import threading
import uuid
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from hypercircle import _core
from hypercircle._internal.checks import Array, choice, floats

# An expression, "precomputed", or a function from two sets of points to their kernel matrix.
KernelLike: TypeAlias = str | Callable[[Array, Array], ArrayLike]
PRECOMPUTED = "precomputed"


def make_kernel(kernel: object, ulps: float) -> _core.Kernel:
    if isinstance(kernel, str):
        return _core.Kernel.parse(kernel)
    if not callable(kernel):
        raise ValueError(f"kernel must be an expression or a function, not {kernel!r}")

    def row(point: Array, points: Array) -> Array:
        values = floats("the kernel's result", kernel(point, points), 2)
        if values.shape != (1, len(points)):
            raise ValueError(
                f"the kernel's result must have shape {(1, len(points))}, not {values.shape}"
            )
        return np.ravel(values)

    return _core.Kernel.from_function(row, ulps)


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

    @property
    def precomputed(self) -> bool:
        return isinstance(self.kernel, str) and self.kernel == PRECOMPUTED


class Fitted:
    """A problem and the numbers that complete it. Unpickling one factorises nothing."""

    def __init__(
        self, problem: Problem, numbers: dict[str, Any], basis: _core.Basis | None = None
    ) -> None:
        self.problem = problem
        self.numbers = numbers  # delta, epsilon and noise; or rho
        self.token = uuid.uuid4().hex
        self._lock = threading.RLock()
        self._basis: _core.Basis | None = None
        self._model: _core.Model | None = None
        self._ridge: _core.Ridge | None = None
        if basis is not None:
            self._adopt(basis)

    def _adopt(self, basis: _core.Basis) -> None:
        # The caller's arrays may change later, and the basis has its own.
        self.problem = dataclasses.replace(self.problem, **basis.arrays())
        self._basis = basis

    def basis(self) -> _core.Basis:
        with self._lock:
            if self._basis is None:
                given = self.problem
                kernel = None if given.precomputed else make_kernel(given.kernel, given.kernel_ulps)
                self._adopt(_core.Basis.make(given, kernel))
            assert self._basis is not None
            return self._basis

    def model(self, threads: int = 0) -> _core.Model:
        with self._lock:
            if self._model is None:
                delta, epsilon = self.numbers["delta"], self.numbers["epsilon"]
                noise = choice("noise", self.numbers["noise"], _core.Noise)
                self._model = _core.Model.make(self.basis(), delta, epsilon, noise, threads)
            return self._model

    def ridge(self, threads: int = 0) -> _core.Ridge:
        with self._lock:
            if self._ridge is None:
                self._ridge = _core.Ridge.make(self.basis(), self.numbers["rho"], threads)
            return self._ridge

    def stored(self) -> dict[str, Any]:
        return {"problem": dict(vars(self.problem)), "numbers": self.numbers}

    @classmethod
    def restore(cls, stored: dict[str, Any]) -> "Fitted":
        return cls(Problem(**stored["problem"]), stored["numbers"])

    def __reduce__(self) -> tuple[Any, ...]:
        return Fitted.restore, (self.stored(),)


def kernel_matrix(kernel: str, X: ArrayLike, Y: ArrayLike) -> Array:
    """K(X[i], Y[j]) for a kernel expression."""
    return _core.Kernel.parse(kernel)(floats("X", X, 2), floats("Y", Y, 2))
