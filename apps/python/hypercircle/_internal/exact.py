"""Numbers and times that one double cannot hold, each as the sum of two."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hypercircle._internal.checks import Array

# The nearest doubles, and what they leave out.
Parts: TypeAlias = tuple[Array, Array]

_DAYS_IN = {"W": Fraction(7), "D": Fraction(1), "h": Fraction(1, 24), "m": Fraction(1, 1440)} | {
    unit: Fraction(1, 86400 * 1000**power)
    for power, unit in enumerate(["s", "ms", "us", "ns", "ps", "fs", "as"])
}


def split_fractions(values: Sequence[Fraction]) -> Parts:
    high = [float(value) for value in values]
    low = [float(value - Fraction(near)) for value, near in zip(values, high, strict=True)]
    return np.array(high), np.array(low)


def split_integers(values: NDArray[np.integer[Any]]) -> Parts:
    """For 64-bit integers, whose two halves are each exact as doubles."""
    bottom = values & 0xFFFFFFFF
    upper, lower = (values - bottom).astype(np.float64), bottom.astype(np.float64)
    high = upper + lower
    return high, lower - (high - upper)


def split_floats(values: NDArray[np.floating[Any]]) -> Parts:
    with np.errstate(over="ignore", invalid="ignore"):  # infinities are refused later, by name
        high = values.astype(np.float64)
        return high, (values - high).astype(np.float64)


def ticks(times: NDArray[Any]) -> tuple[NDArray[np.int64], Fraction]:
    """Dates or durations as whole numbers, and the days in one tick."""
    if np.isnat(times).any():
        raise ValueError("X has a missing date or duration (NaT)")
    if times.dtype.kind == "M" and np.datetime_data(times.dtype)[0] in ("Y", "M"):
        times = times.astype("datetime64[D]")
    unit, count = np.datetime_data(times.dtype)
    if unit not in _DAYS_IN:
        raise ValueError(f"X holds {times.dtype}, which is no fixed number of days")
    return times.astype(np.int64), count * _DAYS_IN[unit]


def split_days(times: NDArray[Any]) -> Parts:
    """Both parts are correctly rounded, so that a moment is the same point in every unit."""
    counts, tick = ticks(times)
    if tick.numerator != 1:
        return split_fractions([tick * count for count in counts.tolist()])
    in_day = float(tick.denominator)  # exact: its odd part is at most 675·5^18, below 2^52
    high, low = split_integers(counts)
    first = high / in_day
    product, error = _exact_product(first, in_day)
    remainder = (high - product) - error + low
    days = first + remainder / in_day
    return days, (remainder - (days - first) * in_day) / in_day


def _exact_product(a: Array, b: float) -> Parts:
    """Dekker's product: halves of 26 bits multiply without rounding."""
    (a1, a2), (b1, b2) = _halves(a), _halves(np.array(b))
    product = a * b
    return product, a1 * b1 - product + a1 * b2 + a2 * b1 + a2 * b2


def _halves(values: Array) -> Parts:
    spread = values * (2.0**27 + 1)
    head = spread - (spread - values)
    return head, values - head
