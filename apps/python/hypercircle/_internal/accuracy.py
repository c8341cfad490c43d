"""How far a user's own kernel values are trusted, which depends on their type."""

from typing import Any

import numpy as np

from hypercircle._internal.points import frame_columns

# The library's limit, at which an error is 1% of the value.
MOST_ULPS = 1e14


def coarseness(values: Any, diagonal: Any = ()) -> float:
    """One rounding error of the values' type, in those of a double: 2^29 for float32.

    Below a type's smallest normal number its errors stop shrinking, so beside a `diagonal` entry
    that small they count for more. A 0 there is exact.
    """
    types = {column.dtype for column in frame_columns(values) or [np.asarray(values)]}
    narrow = [np.finfo(kind) for kind in types if kind.kind == "f" and kind.itemsize < 8]
    if not narrow:
        return 1.0
    worst = max(narrow, key=lambda info: info.eps)
    sizes, tiny = np.asarray(diagonal, dtype=np.float64), float(worst.smallest_normal)
    least = sizes.min(initial=tiny, where=sizes > 0)
    return float(worst.eps) * 2.0**52 * tiny / float(least)


def double_ulps(kernel_ulps: float, coarse: float) -> float:
    if not 1 <= kernel_ulps <= MOST_ULPS:
        raise ValueError(f"kernel_ulps must be from 1 to {MOST_ULPS:g}, not {kernel_ulps:g}")
    if kernel_ulps * coarse > MOST_ULPS:
        raise ValueError(
            f"with kernel_ulps={kernel_ulps:g}, kernel values of this type and size may be wrong "
            "by over 1%: compute them in a wider type"
        )
    return kernel_ulps * coarse
