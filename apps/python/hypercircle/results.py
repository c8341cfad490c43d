"""What the estimators return."""

import os
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypercircle import _core
from hypercircle._internal.checks import Array


class Bounds(NamedTuple):
    """One entry for each query, as NumPy arrays, or as Dask arrays if the queries were one.

    The true range lies inside ``[lower, upper]``, and each true end is within ``gap`` of the one
    here. ``ok`` says that the gap is within the tolerance; an interval that is not is still valid.
    """

    lower: Array
    midpoint: Array
    upper: Array
    gap: Array
    ok: NDArray[np.bool_]
    claimed: NDArray[np.bool_]  # the solver itself says that it converged at both ends
    evaluations: NDArray[np.int64]

    @property
    def status(self) -> NDArray[np.str_]:
        """``"ok"`` or ``"loose"``."""
        return np.where(self.ok, "ok", "loose")

    def as_dict(self) -> dict[str, Any]:
        """The command line's columns, ready for ``pandas.DataFrame``."""
        return {
            name: getattr(self, name) for name in ("lower", "midpoint", "upper", "gap", "status")
        }


class Bracket(NamedTuple):
    """The least value that fits is proven to lie here. ``high`` is infinite if none was found."""

    low: float
    high: float


class Witness(NamedTuple):
    """Functions that fit the assumptions and attain one end, each to within its gap.

    For a value at ``q[j]``, the function is
    ``offset + Σ_i samples[j, i]·K(x[i], ·) + query[j]·K(q[j], ·)``, and ``value[j]`` is its value.
    Coefficients can be huge and cancel, so each is the unevaluated sum of two doubles: to check
    the function, add ``samples_low`` and ``query_low`` in higher precision.
    """

    samples: Array
    query: Array
    value: Array
    samples_low: Array
    query_low: Array


class Witnesses(NamedTuple):
    lower: Witness
    upper: Witness


class Text(str):
    """A file's contents."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file whole, or leaves what was there."""
        _core.write_file(os.path.abspath(path), self)


class Picture(Text):
    """An SVG file, which a notebook shows as a picture."""

    def _repr_svg_(self) -> str:
        return str(self)
