"""Reads X without rounding it. Dates are days since 1970 UTC, and durations are days."""

import datetime
import numbers
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hypercircle._internal import exact
from hypercircle._internal.checks import Array, floats

Kind: TypeAlias = Literal["number", "date", "duration"]
_TIMES: dict[str, Kind] = {"M": "date", "m": "duration"}
_EPOCH = datetime.datetime(1970, 1, 1)
_MICROSECOND = datetime.timedelta(microseconds=1)
_MICROSECONDS_IN_DAY = 86_400_000_000


class Points(NamedTuple):
    values: Array
    low: Array | None = None  # what the doubles leave out
    times: dict[int, Kind] | None = None  # the columns that held dates or durations


def read_points(name: str, X: Any) -> Points:
    return beyond_doubles(X) or Points(floats(name, X, 2))


def beyond_doubles(X: Any) -> Points | None:
    """None if a plain cast to float64 loses nothing, or if X is no table."""
    columns = _columns(X)
    if all(_plain(column) for column in columns):
        return None
    kinds, parts = zip(*map(_read_column, columns), strict=True)
    high, low = (np.column_stack(part) for part in zip(*parts, strict=True))
    times = {j: kind for j, kind in enumerate(kinds) if kind != "number"}
    return Points(high, low if low.any() else None, times or None)


def frame_columns(X: Any) -> list[NDArray[Any]] | None:
    """A data frame's columns, each in its own type, which a cast of the whole would lose."""
    if len(getattr(X, "shape", ())) != 2 or not hasattr(X, "columns"):
        return None
    if not hasattr(X, "iloc"):  # Polars and Arrow
        return [np.asarray(X[name]) for name in getattr(X, "column_names", X.columns)]
    zoned = (c.dt.tz_convert(None) if getattr(c.dtype, "tz", None) else c for _, c in X.items())
    return [np.asarray(column) for column in zoned]


def _columns(X: Any) -> list[NDArray[Any]]:
    if (columns := frame_columns(X)) is not None:
        return columns
    array = np.asarray(X)
    if array.ndim != 2:
        return []
    # NumPy gives a list one type, by rounding large integers or taking numbers for durations.
    large = array.dtype.kind == "f" and (np.abs(array) >= np.float64(2**53)).any()
    if isinstance(X, list | tuple) and (large or array.dtype.kind in "mMO"):
        return [np.fromiter(column, object) for column in zip(*X, strict=True)]
    return [] if _plain(array) else list(array.T)


def _plain(values: NDArray[Any]) -> bool:
    if values.dtype.kind in "iu":
        return values.size == 0 or max(-int(values.min()), int(values.max())) <= 2**53
    if values.dtype.kind == "f":
        return values.dtype.itemsize <= 8
    return values.dtype.kind not in "mMO"


def _read_column(column: NDArray[Any]) -> tuple[Kind, exact.Parts]:
    if column.dtype.kind in _TIMES:
        return _TIMES[column.dtype.kind], exact.split_days(column)
    if column.dtype.kind == "f":
        return "number", exact.split_floats(column)
    if _plain(column):
        return "number", (floats("X", column, 1), np.zeros(len(column)))
    if column.dtype.kind in "iu":
        return "number", exact.split_integers(column)
    entries = [_read_entry(entry) for entry in column]
    kinds = sorted({kind for kind, _ in entries}) or ["number"]
    if len(kinds) > 1:
        raise ValueError(f"a column of X mixes {kinds[0]}s with {kinds[1]}s")
    return kinds[0], exact.split_fractions([value for _, value in entries])


def _read_entry(entry: Any) -> tuple[Kind, Fraction]:
    if hasattr(entry, "start_time"):  # a pandas Period
        entry = entry.start_time
    if isinstance(entry, datetime.date | datetime.timedelta) and hasattr(entry, "to_numpy"):
        entry = entry.to_numpy()  # pandas has nanoseconds, and NaT
    if isinstance(entry, np.datetime64 | np.timedelta64):
        count, tick = exact.ticks(np.asarray(entry))
        return _TIMES[entry.dtype.kind], int(count) * tick
    if isinstance(entry, datetime.datetime):
        ahead = entry.utcoffset() or datetime.timedelta()
        return "date", _days(entry.replace(tzinfo=None) - _EPOCH - ahead)
    if isinstance(entry, datetime.date):
        return "date", _days(entry - _EPOCH.date())
    if isinstance(entry, datetime.timedelta):
        return "duration", _days(entry)
    return "number", _fraction(entry)


def _days(duration: datetime.timedelta) -> Fraction:
    return Fraction(duration // _MICROSECOND, _MICROSECONDS_IN_DAY)


def _fraction(number: Any) -> Fraction:
    if isinstance(number, numbers.Rational):
        return Fraction(int(number.numerator), int(number.denominator))
    if number is None or not np.isfinite(float(number)):
        raise ValueError(f"X has a missing or infinite entry: {number}")
    if isinstance(number, Decimal | np.floating):
        return Fraction(*number.as_integer_ratio())
    return Fraction(float(number))
