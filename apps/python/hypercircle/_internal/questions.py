"""Queries, answered here or, for a Dask array, wherever its blocks are."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from hypercircle import _core
from hypercircle._internal.accuracy import coarseness, double_ulps
from hypercircle._internal.checks import Array, floats, number, optional_floats
from hypercircle._internal.points import Kind, Points, read_points
from hypercircle._internal.problem import Fitted, Problem


def is_dask(array: object) -> bool:
    # Dask is optional, and none of its arrays can exist before it is imported.
    module = sys.modules.get("dask.array")
    return module is not None and isinstance(array, module.Array)


class Question(NamedTuple):
    rows: Any  # Points, or a Dask array
    k00: Any
    derivative: int | None
    weights: Any
    coarseness: float = 1.0  # of the rows' own type, if they are inner products
    reading: bool = False
    sigma: Any = None  # the new readings' scale: one for all, or one each

    def scales(self) -> Array | None:
        """None for f itself, and empty for readings that were given no scale."""
        if self.sigma is None:
            return np.empty(0) if self.reading else None
        return optional_floats("sigma", [self.sigma] if np.ndim(self.sigma) == 0 else self.sigma, 1)

    def queries(self, problem: Problem, owned: bool = False) -> _core.Queries:
        points = self.rows if isinstance(self.rows, Points) else read_points("X", self.rows)
        if points.times:
            _check_times(points.times, problem.times or {})
        k00, ulps = None, 1.0
        if self.k00 is not None:
            k00 = floats("k00", self.k00, 1)
            coarse = max(self.coarseness, coarseness(self.k00, k00))
            ulps = double_ulps(problem.kernel_ulps, coarse)
        weights = optional_floats("weights", self.weights, 1)
        low = points.low if k00 is None else None
        return _core.Queries.make(
            points.values, low, k00, ulps, self.derivative, weights, self.scales(), owned
        )


def _check_times(asked: dict[int, Kind], fitted: dict[int, Kind]) -> None:
    """Fitted numbers may be ticks of any unit, as are the dates in a pickle of format 1."""
    for column, kind in asked.items():
        if fitted.get(column) != kind:
            raise ValueError(
                f"input {column} of X holds {kind}s, but the model holds "
                f"{fitted.get(column, 'number')}s there: ask in those, or fit again on {kind}s"
            )


# Gives a table with a row for each query.
Answer = Callable[[Fitted, _core.Queries], Array]


def ask(fitted: Fitted, question: Question, answer: Answer, columns: int) -> Any:
    if not is_dask(question.rows):
        return answer(fitted, question.queries(fitted.problem))

    import dask
    import dask.array as da

    # One weighted sum needs all of its points together.
    single = question.weights is not None
    rows = question.rows.rechunk(-1 if single else {1: -1})

    def beside_rows(name: str, values: Any) -> Any:
        column = da.asarray(values)
        if column.ndim != 1 or abs(column.shape[0] - rows.shape[0]) > 0:  # either may be NaN
            raise ValueError(f"{name} must have an entry for each row, not shape {column.shape}")
        return column[:, None].rechunk((rows.chunks[0], 1))

    k00 = None if question.k00 is None else beside_rows("k00", question.k00)
    sigma = question.sigma
    if np.size(sigma) != 1:
        sigma = beside_rows("sigma", sigma)
    elif sigma is not None:
        sigma = number("sigma", np.asarray(sigma).item())
    # As a key of its own, the model goes once to each worker, and survives the loss of any.
    model = dask.delayed(fitted, name=f"hypercircle-model-{fitted.token}", traverse=False)
    return da.map_blocks(
        _answer_block,
        rows,
        k00,
        sigma,
        model,
        answer=answer,
        derivative=question.derivative,
        weights=optional_floats("weights", question.weights, 1),
        reading=question.reading,
        chunks=((1,) if single else rows.chunks[0], (columns,)),
        meta=np.empty((0, 0)),
    )


def _answer_block(
    rows: Array,
    k00: Array | None,
    sigma: Array | float | None,
    fitted: Fitted,
    answer: Answer,
    derivative: int | None,
    weights: Array | None,
    reading: bool,
) -> Array:
    scales = None if sigma is None or not len(rows) else np.ravel(sigma)
    question = Question(rows, None, derivative, weights, reading=reading, sigma=scales)
    if k00 is not None:
        question = question._replace(k00=k00[:, 0], coarseness=coarseness(rows, k00))
    return answer(fitted, question.queries(fitted.problem))
