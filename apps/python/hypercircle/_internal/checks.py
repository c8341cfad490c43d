"""Turns what users pass into what the bindings take, or raises a ValueError that names it."""

import enum
import numbers
from collections.abc import Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[np.float64]
# An input: its position from 0, or its name in a data frame.
Column: TypeAlias = int | str
Choice = TypeVar("Choice", bound=enum.Enum)


def floats(name: str, values: object, dimensions: int) -> Array:
    """Copies only an array of another type, or one that is unaligned or runs backwards."""
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries")
    array = np.asarray(values)
    if array.dtype.kind not in "fiubO":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    if array.ndim != dimensions:
        raise ValueError(f"{name} must have {dimensions} dimension(s), not shape {array.shape}")
    if array.dtype != np.float64 or not array.flags.aligned or min(array.strides) < 0:
        return np.array(array, dtype=np.float64)
    return array


def optional_floats(name: str, values: ArrayLike | None, dimensions: int) -> Array | None:
    if values is None:
        return None
    array = floats(name, values, dimensions)
    # The library reads an empty array as one that was not given.
    if array.size == 0:
        raise ValueError(f"{name} is empty")
    return array


def number(name: str, value: object) -> float:
    if type(value) is float:
        return value
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise ValueError(f"{name} must be a number, not {value!r}")
    return float(value)


def count(name: str, value: object, most: int) -> int:
    """None counts as 0, which asks for the default."""
    if value is None:
        return 0
    if not isinstance(value, numbers.Integral) or not 0 <= int(value) <= most:
        raise ValueError(f"{name} must be a whole number from 0 to {most}, not {value!r}")
    return int(value)


def thread_count(threads: object) -> int:
    return 0 if threads == -1 else count("threads", threads, 4096)


def choice(name: str, value: str, kind: type[Choice]) -> Choice:
    try:
        return kind[value]
    except (KeyError, TypeError):
        known = ", ".join(map(repr, kind.__members__))
        raise ValueError(f"{name} must be one of {known}, not {value!r}") from None


def position(name: str, column: object, inputs: int, names: Sequence[Any] | None) -> int:
    known = [] if names is None else list(names)
    if isinstance(column, str) and column in known:
        return known.index(column)
    if isinstance(column, int | np.integer) and type(column) is not bool and 0 <= column < inputs:
        return int(column)
    named = f", or one of {known}" if known else ""
    raise ValueError(f"{name} must be an input from 0 to {inputs - 1}{named}, not {column!r}")
