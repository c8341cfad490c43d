#!/usr/bin/env python3
"""Measures how often tuned bands hold the truth, and how wide they are.

Each problem has 15 to 300 samples of 1 to 3 inputs, and normal or uniform noise of up to 20% of
the truth's deviation. Widths are relative to the 2σ band of a Gaussian process whose family and
parameters scikit-learn fits to the same samples.

    PYTHONPATH=build/python python3 tests/benchmarks/tuned_coverage.py --problems 300 --seed 1
"""

import argparse
import warnings
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

from hypercircle import HypercircleRegressor

Array = NDArray[np.float64]
TRUTHS = ("expansion", "sine", "runge", "kink", "primer")
SMOOTHNESS = (np.inf, 2.5, 1.5)
TEST_POINTS = 300
BANDS: dict[str, dict[str, Any]] = {
    "l2": {"noise": "l2"},
    "linf": {"noise": "linf"},
    "normal, each": {"noise": "normal", "scope": "each"},
    "normal, all": {"noise": "normal", "scope": "all"},
    "normal, adaptive": {"noise": "normal", "scope": "adaptive"},
}


class Problem(NamedTuple):
    name: str
    x: Array
    y: Array
    queries: Array
    truth: Array


def make_truth(name: str, inputs: int, rng: np.random.Generator) -> Callable[[Array], Array]:
    if name == "expansion":
        kernel = Matern(rng.uniform(0.1, 0.6), nu=rng.choice(SMOOTHNESS))
        centres, weights = rng.random((20, inputs)), rng.normal(size=20)
        return lambda x: np.asarray(kernel(x, centres) @ weights)
    direction = rng.dirichlet(np.full(inputs, 3))
    cycles, place = rng.uniform(0.5, 3), rng.uniform(0.3, 0.7)
    truths: dict[str, Callable[[Array], Array]] = {
        "sine": lambda x: np.sin(2 * np.pi * (cycles * x @ direction + place)),
        "runge": lambda x: 1 / (1 + 25 * np.mean((2 * x - 1) ** 2, axis=1)),
        "kink": lambda x: np.abs(x @ direction - place),
        "primer": lambda x: np.exp(np.polyval([1, -3, 2, 1], 2.3 * x @ direction)),
    }
    return truths[name]


def make_problem(seed: int, number: int) -> Problem:
    rng = np.random.default_rng([seed, number])
    name, inputs = TRUTHS[number % len(TRUTHS)], int(rng.integers(1, 4))
    n = round(15 * 20 ** rng.random())
    truth = make_truth(name, inputs, rng)
    x, queries = rng.random((n, inputs)), rng.random((TEST_POINTS, inputs))
    deviation = np.std(truth(queries)) * 0.2 * 100 ** -rng.random()
    noise = rng.normal(size=n) if rng.random() < 0.5 else rng.uniform(-(3**0.5), 3**0.5, n)
    return Problem(name, x, truth(x) + deviation * noise, queries, truth(queries))


def gaussian_process(problem: Problem) -> tuple[Array, Array]:
    """The 2σ band of the function itself, without the noise of a new reading."""
    scales = np.full(problem.x.shape[1], 0.3)
    fits = [
        GaussianProcessRegressor(
            ConstantKernel() * Matern(scales, (0.005, 20), nu) + WhiteKernel(1e-2, (1e-8, 10)),
            normalize_y=True,
        ).fit(problem.x, problem.y)
        for nu in SMOOTHNESS
    ]
    best = max(fits, key=lambda fit: fit.log_marginal_likelihood_value_)
    best.kernel_ = best.kernel_.k1
    mean, deviation = best.predict(problem.queries, return_std=True)
    return mean - 2 * deviation, mean + 2 * deviation


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--problems", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)

    held: dict[str, list[float]] = defaultdict(list)
    widths: dict[str, list[float]] = defaultdict(list)
    for number in range(arguments.problems):
        problem = make_problem(arguments.seed, number)
        bands = {"Gaussian process, 2σ": gaussian_process(problem)}
        for name, known in BANDS.items():
            model = HypercircleRegressor("tune", "tune", "tune", log="tune", **known)
            model.set_params(tolerance=1e-3).fit(problem.x, problem.y)
            bands[f"tuned, {name}"] = model.predict_interval(problem.queries)
        for name, (lower, upper) in bands.items():
            held[name].append(float(np.mean((lower <= problem.truth) & (problem.truth <= upper))))
            widths[name].append(float(np.median(upper - lower)))

    print(
        f"| band | holds at all {TEST_POINTS} test points | at 95% of them "
        "| median width | 90th percentile |"
    )
    print("|---|---|---|---|---|")
    reference = np.array(next(iter(widths.values())))
    for name in held:
        shares = np.array(held[name])
        median, high = np.quantile(widths[name] / reference, [0.5, 0.9])
        print(
            f"| {name} | {np.mean(shares == 1):.1%} | {np.mean(shares >= 0.95):.1%} "
            f"| {median:.2f} | {high:.1f} |"
        )


if __name__ == "__main__":
    main()
