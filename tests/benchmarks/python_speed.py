#!/usr/bin/env python3
"""Times one query, and tuning, beside scikit-learn's Gaussian process, in CPU time on one thread.

PYTHONPATH=build/python python3 tests/benchmarks/python_speed.py
"""

import time
import timeit
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern, WhiteKernel
from threadpoolctl import threadpool_limits

import hypercircle


def report(task: str, ours: Callable[[], object], theirs: Callable[[], object], calls: int) -> None:
    seconds = [
        min(timeit.repeat(work, timer=time.process_time, number=calls, repeat=calls)) / calls
        for work in (ours, theirs)
    ]
    print(f"| {task} | {seconds[0]:.2g} s | {seconds[1]:.2g} s | {seconds[1] / seconds[0]:.1f} |")


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    threadpool_limits(1)
    rng = np.random.default_rng(0)
    print("| task | hypercircle | scikit-learn | ratio |\n|---|---|---|---|")

    x, query = rng.random((200, 2)), rng.random((1, 2))
    y = np.sin(3 * x[:, 0]) + rng.uniform(-0.01, 0.01, 200)
    model = hypercircle.HypercircleRegressor("matern52(0.3)", 4, 0.1).fit(x, y)
    peer = GaussianProcessRegressor(Matern(0.3, nu=2.5), alpha=1e-4, optimizer=None).fit(x, y)
    ours, theirs = partial(model.predict_interval, query), partial(peer.predict, query, True)
    report("one query on 200 samples", ours, theirs, 60)

    for inputs in (1, 2, 5):
        x = rng.random((1000, inputs))
        y = np.sin(3 * x.sum(axis=1) / inputs**0.5) + rng.normal(0, 0.01, 1000)
        kernel = ConstantKernel() * RBF(np.ones(inputs)) + WhiteKernel()
        fit = partial(GaussianProcessRegressor(kernel, normalize_y=True).fit, x, y)
        report(f"tune 1,000 rows of {inputs}", partial(hypercircle.tune, x, y, threads=1), fit, 1)


if __name__ == "__main__":
    main()
