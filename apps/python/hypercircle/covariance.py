"""A noise covariance that survives cross-validation."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from hypercircle._internal.checks import floats


class Covariance:
    """A matrix for ``fit(covariance=…)``, in which choosing rows chooses their columns too.

    Cross-validation takes only the rows of a plain array, and does not say which they were.
    """

    def __init__(self, matrix: ArrayLike) -> None:
        self._matrix = floats("covariance", matrix, 2)
        self.shape = self._matrix.shape

    def __len__(self) -> int:
        return len(self._matrix)

    def __getitem__(self, rows: Any) -> "Covariance":
        chosen = np.arange(len(self))[rows]
        return Covariance(self._matrix[np.ix_(chosen, chosen)])

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._matrix, dtype=dtype)
