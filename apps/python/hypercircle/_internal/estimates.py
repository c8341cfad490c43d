"""Hands a problem to the library's tuning, and takes back what it chose."""

import dataclasses
from typing import Any

import numpy as np

from hypercircle import _core
from hypercircle._internal import checks
from hypercircle._internal.estimator import means
from hypercircle._internal.problem import Fitted, Problem, make_kernel, own_terms


def estimate(problem: Problem, parameters: dict[str, Any]) -> tuple[Fitted, _core.Tuning]:
    """Fills in those of a regressor's parameters that are None or "tune"."""
    delta, epsilon, offset = (
        None if value is None or means(value, "tune") else checks.number(name, value)
        for name, value in ((name, parameters[name]) for name in ("delta", "epsilon", "offset"))
    )
    seen = _by_index(problem) if problem.precomputed else problem
    kernel = None if means(seen.kernel, "tune") else make_kernel(seen)
    # A logarithm rules out later queries at or below 0, so it is tried only on request.
    # It would also change what a limit on the slope or curvature means.
    try_logs = means(parameters["log"], "tune") and problem.limit is None
    never_log = [] if try_logs else list(range(seen.x.shape[1]))
    noise = checks.choice("noise", parameters["noise"], _core.Noise)
    threads = checks.thread_count(parameters["threads"])
    confidence = checks.number("confidence", parameters["confidence"])
    scope = checks.choice("scope", parameters["scope"], _core.Scope)
    known = (noise, kernel, delta, epsilon, offset, never_log)
    find_trend = parameters["trend"] is None and problem.limit is None
    with own_terms(problem, noise.name):
        tuning = _core.tune(seen, *known, threads, confidence, scope, find_trend)

    chosen = dataclasses.replace(
        problem,
        kernel=tuning.expression if kernel is None else problem.kernel,
        offset=tuning.offset,
        log=tuning.log,
        trend=tuning.trend,
    )
    numbers = {"delta": tuning.delta, "epsilon": tuning.epsilon, "noise": noise.name}
    numbers |= {"confidence": confidence, "scope": scope.name, "estimated": True}
    fitted = Fitted(chosen, numbers, None if problem.precomputed else tuning.basis)
    fitted.model(threads)
    return fitted, tuning


def _by_index(problem: Problem) -> Problem:
    """A Gram matrix is a kernel on the rows' numbers."""
    gram = problem.x
    Fitted(problem, {}).basis()  # checks the matrix
    return dataclasses.replace(
        problem,
        x=np.arange(len(gram), dtype=np.float64)[:, None],
        kernel=lambda i, j: gram[i.astype(int), j.astype(int).T],
        kernel_ulps=problem.gram_ulps,
    )
