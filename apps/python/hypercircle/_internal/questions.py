"""Queries, answered here or, for a Dask array, wherever its blocks are."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from hypercircle import _core
from hypercircle._internal.checks import Array, floats, optional_floats
from hypercircle._internal.problem import Fitted


def is_dask(array: object) -> bool:
    # Dask is optional, and none of its arrays can exist before it is imported.
    module = sys.modules.get("dask.array")
    return module is not None and isinstance(array, module.Array)


class Question(NamedTuple):
    rows: Any
    k00: Any
    derivative: int | None
    weights: Any

    def queries(self, owned: bool = False) -> _core.Queries:
        return _core.Queries.make(
            floats("X", self.rows, 2),
            None if self.k00 is None else floats("k00", self.k00, 1),
            self.derivative,
            optional_floats("weights", self.weights, 1),
            owned,
        )


# Gives a table with a row for each query.
Answer = Callable[[Fitted, _core.Queries], Array]


def ask(fitted: Fitted, question: Question, answer: Answer, columns: int) -> Any:
    if not is_dask(question.rows):
        return answer(fitted, question.queries())

    import dask
    import dask.array as da

    # One weighted sum needs all of its points together.
    single = question.weights is not None
    rows = question.rows.rechunk(-1 if single else {1: -1})
    k00 = question.k00
    if k00 is not None:
        k00 = da.asarray(k00)[:, None].rechunk((rows.chunks[0], 1))
    # As a key of its own, the model goes once to each worker, and survives the loss of any.
    model = dask.delayed(fitted, name=f"hypercircle-model-{fitted.token}", traverse=False)
    return da.map_blocks(
        _answer_block,
        rows,
        k00,
        model,
        answer=answer,
        derivative=question.derivative,
        weights=optional_floats("weights", question.weights, 1),
        chunks=((1,) if single else rows.chunks[0], (columns,)),
        meta=np.empty((0, 0)),
    )


def _answer_block(
    rows: Array,
    k00: Array | None,
    fitted: Fitted,
    answer: Answer,
    derivative: int | None,
    weights: Array | None,
) -> Array:
    question = Question(rows, None if k00 is None else k00[:, 0], derivative, weights)
    return answer(fitted, question.queries())
