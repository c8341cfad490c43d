#!/usr/bin/env python3
"""Measures the coverage of each scope at the worst function, and the widths beside others'.

PYTHONPATH=build/python python3 tests/benchmarks/confidence.py coverage --trials 1000
PYTHONPATH=build/python python3 tests/benchmarks/confidence.py widths
"""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.stats import chi2, norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, Matern

from hypercircle import HypercircleRegressor, InfeasibleError, kernel_matrix

Array = NDArray[np.float64]
Random = np.random.Generator
Function = Callable[[Array], Array]

KERNEL, DELTA, DEVIATION = "matern52(0.3)", 3.0, 0.1
INPUTS = np.linspace(0, 1, 30)[:, None]
QUERIES = np.linspace(0.03, 0.97, 10)[:, None]
CANDIDATES = np.linspace(0, 1, 41)[:, None]
STEPS = 15


def regressor(scope: Any, confidence: float, **more: Any) -> HypercircleRegressor:
    return HypercircleRegressor(
        KERNEL,
        DELTA,
        DEVIATION,
        noise="normal",
        scope=scope,
        confidence=confidence,
        threads=1,
        **more,
    )


def worst_function(query: Array, chance: float, linear_trend: bool = False) -> Function:
    """The function of norm delta with the largest bias at the query, found with NumPy alone.

    The bias of c·d is the inner product of f with K(q, ·) − Σ c_i·K(x_i, ·), so f is a multiple of
    that. The best c is a ridge fit's, for some penalty.
    """
    centres, n = np.vstack([INPUTS, query]), len(INPUTS)
    gram = kernel_matrix(KERNEL, centres, centres)
    terms = np.hstack([np.ones_like(centres), centres])[:, : 2 * linear_trend]
    system = np.block([[gram[:n, :n], terms[:n]], [terms[:n].T, 0 * terms.T @ terms]])

    def weights(log_penalty: float) -> Array:
        penalty = np.diag(np.exp(log_penalty) * (np.arange(len(system)) < n))
        return np.append(
            -np.linalg.solve(system + penalty, np.append(gram[n, :n], terms[n]))[:n], 1
        )

    def half_width(log_penalty: float) -> float:
        w = weights(log_penalty)
        spread = norm.isf(chance / 2) * DEVIATION * np.linalg.norm(w[:n])
        return float(DELTA * np.sqrt(w @ gram @ w) + spread)

    w = weights(minimize_scalar(half_width, bounds=(-15, 5)).x)
    w *= DELTA / np.sqrt(w @ gram @ w)
    return lambda x: kernel_matrix(KERNEL, x, centres) @ w + linear_trend * (40 - 70 * x[:, 0])


def measure(rng: Random, f: Function, x: Array) -> Array:
    return f(x) + DEVIATION * rng.normal(size=len(x))


def holds(model: HypercircleRegressor, x: Array, values: Array, reading: bool = False) -> bool:
    lower, upper = model.predict_interval(x, reading=reading)
    return bool(np.all((lower <= values) & (values <= upper)))


def fixed_inputs(
    scope: str, confidence: float, reading: bool = False, trend: bool = False
) -> Callable[[Random], bool]:
    """One query, or under `all` ten at once, with the function that is worst at the fifth."""
    queries = QUERIES if scope == "all" else QUERIES[4:5]
    f = worst_function(QUERIES[4:5], (1 - confidence) / len(queries), trend)
    model = regressor(scope, confidence, trend="linear" if trend else None)

    def trial(rng: Random) -> bool:
        model.fit(INPUTS, measure(rng, f, INPUTS))
        return holds(model, queries, measure(rng, f, queries) if reading else f(queries), reading)

    return trial


def chosen_inputs(scope: str, confidence: float) -> Callable[[Random], bool]:
    """Each input has the highest upper end so far. Every candidate must hold at every step."""
    f, model = worst_function(QUERIES[4:5], 1 - confidence), regressor(scope, confidence)
    truth = f(CANDIDATES)

    def trial(rng: Random) -> bool:
        x = CANDIDATES[[rng.integers(len(CANDIDATES))]]
        y = measure(rng, f, x)
        for _ in range(STEPS):
            lower, upper = model.fit(x, y).predict_interval(CANDIDATES)
            if np.any((truth < lower) | (upper < truth)):
                return False
            choice = CANDIDATES[[np.argmax(upper)]]
            x, y = np.vstack([x, choice]), np.append(y, measure(rng, f, choice))
        return True

    return trial


# Each makes a trial for a confidence.
SETTINGS: dict[str, Callable[[float], Callable[[Random], bool]]] = {
    "each": partial(fixed_inputs, "each"),
    "each, with a linear trend": partial(fixed_inputs, "each", trend=True),
    "each, a new reading": partial(fixed_inputs, "each", reading=True),
    "all": partial(fixed_inputs, "all"),
    "all, new readings": partial(fixed_inputs, "all", reading=True),
    "adaptive": partial(chosen_inputs, "adaptive"),
    "adaptive, a new reading": partial(fixed_inputs, "adaptive", reading=True),
}


def coverage(trial: Callable[[Random], bool], trials: int, seed: int) -> float:
    """A refusal of the true assumptions counts as a miss."""
    rng, held = np.random.default_rng(seed), 0
    for _ in range(trials):
        try:
            held += trial(rng)
        except InfeasibleError:
            continue
    return held / trials


def print_coverage(trials: int, seed: int) -> None:
    confidences = (0.5, 0.8, 0.95)
    print("| setting | trials |", " | ".join(f"at {c:.0%}" for c in confidences), "|")
    misused = {"each, misused in the adaptive loop": partial(chosen_inputs, "each")}
    for name, make in (SETTINGS | misused).items():
        count = trials // 10 if name in ("adaptive", *misused) else trials  # these fit at each step
        shares = [f"{coverage(make(c), count, seed):.1%}" for c in confidences]
        print(f"| {name} | {count:,} |", " | ".join(shares), "|", flush=True)


def mixture_radius(gram: Array, y: Array, tau: float, chance: float) -> float:
    """Flynn and Reeb's bound on the true misfit, for a covariance of S²/τ times the kernel."""
    matrix = np.eye(len(y)) + gram / tau
    information = np.linalg.slogdet(matrix)[1] - 2 * np.log(chance)
    return float(np.sqrt(y @ np.linalg.solve(matrix, y) + DEVIATION**2 * information))


def widths(kernel: str, peer: Any, inputs: int, samples: int, seed: int) -> list[float]:
    """Medians over a Gaussian process's 2σ band, whose prior has the true norm as its deviation."""
    rng = np.random.default_rng(seed)
    centres, weights = rng.random((20, inputs)), rng.normal(size=20)
    weights /= np.sqrt(weights @ kernel_matrix(kernel, centres, centres) @ weights)
    x, queries = rng.random((samples, inputs)), rng.random((300, inputs))
    y = measure(rng, lambda at: kernel_matrix(kernel, at, centres) @ weights, x)
    process = GaussianProcessRegressor(peer, alpha=DEVIATION**2, optimizer=None).fit(x, y)
    band = 4 * np.median(process.predict(queries, return_std=True)[1])

    normal = HypercircleRegressor(kernel, 2.0, DEVIATION, noise="normal").fit(x, y)
    models = [normal.with_assumptions(scope=scope) for scope in ("each", "all", "adaptive")]
    radii = [
        mixture_radius(kernel_matrix(kernel, x, x), y, DEVIATION**2, 0.05),
        DEVIATION * np.sqrt(chi2.isf(0.05, samples)),
    ]
    models += [normal.with_assumptions(epsilon=radius, noise="l2") for radius in radii]
    ends = [model.predict_interval(queries) for model in models]
    return [float(np.median(upper - lower) / band) for lower, upper in ends]


def print_widths(seed: int) -> None:
    print("| kernel | inputs | samples | each | all | adaptive | Flynn and Reeb | l2 |")
    for kernel, peer, inputs in ((KERNEL, Matern(0.3, nu=2.5), 1), ("gaussian(0.3)", RBF(0.3), 2)):
        for samples in (50, 1500):
            ratios = " | ".join(f"{r:.2f}" for r in widths(kernel, peer, inputs, samples, seed))
            print(f"| `{kernel}` | {inputs} | {samples:,} | {ratios} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["coverage", "widths"])
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    if given.table == "coverage":
        print_coverage(given.trials, given.seed)
    else:
        print_widths(given.seed)


if __name__ == "__main__":
    main()
