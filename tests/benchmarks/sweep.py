"""Times every feature through the command line and Python, to find the one that lags.

Each line gives seconds, the ratio to matern52's values under the same noise, and loose rows.
"""

import argparse
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from workloads import Noise, Workload, time_program

from hypercircle import HypercircleRegressor

# samples, inputs, queries
SIZES = {"small": (80, 1, 500), "medium": (600, 3, 4_000), "wide": (1_200, 20, 200)}
KERNELS = [
    *("gaussian(0.3)", "matern12(0.3)", "matern32(0.3)", "periodic(1,0.4)", "constant", "linear"),
    *("polynomial(3)", "rational", "sobolev(1)", "sobolev(2)"),
    "gaussian(0.5)*periodic(2,0.4) + linear",
]
BASE = "matern52(0.3)"
GENERAL_QUERIES = 40  # general solvers are timed on this many, and have no ratio


@dataclass
class Feature:
    name: str
    words: list[str] = field(default_factory=list)
    question: dict[str, Any] = field(default_factory=dict)
    kernel: str = BASE
    solver: str = "auto"


def bounds(size: str, noise: Noise, feature: Feature, folder: Path) -> tuple[float, float, int]:
    samples, inputs, count = SIZES[size]
    count = count if feature.solver == "auto" else GENERAL_QUERIES
    work = Workload(feature.kernel, samples, inputs, count, noise, side=0.95 / inputs**0.5)
    words = ["bound", "data.csv", "--at", "queries.csv", "--solver", feature.solver, *feature.words]
    program = time_program([*words, *work.save(folder), "--output", "out.csv"], folder)
    start = time.perf_counter()
    model = HypercircleRegressor(
        work.kernel, work.delta, work.epsilon, noise=noise, solver=feature.solver
    )
    result = model.fit(work.x, work.y).bound(work.queries, **feature.question)
    return program, time.perf_counter() - start, int(np.sum(~result.ok))


def other_commands(size: str, folder: Path) -> None:
    samples, inputs, count = SIZES[size]
    options = Workload(BASE, samples, inputs, count, side=0.95 / inputs**0.5).save(folder)
    asked = ["data.csv", "--at", "queries.csv"]
    slice_ = [word for j in range(inputs) for word in ("--grid", "60" if j < 2 else "0.1:0.1:1")]
    line = [
        word for j in range(inputs) for word in ("--grid", "0.1:0.2:5" if j == 0 else "0.1:0.1:1")
    ]
    commands = {
        **{
            name: ["bound", *asked, *options, "--format", name] for name in ("csv", "json", "table")
        },
        "plot": ["bound", "data.csv", *slice_, *options, "--plot", "out.svg"],
        "ridge": ["ridge", *asked, "--kernel", BASE, "--rho", "0.01"],
        "tune": ["tune", "data.csv"],
        "compare": ["compare", "data.csv", *line, *options],
    }
    for name, words in commands.items():
        print(f"{size:7} {name:47} {time_program(words, folder):9.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=list(SIZES), help=", ".join(SIZES))
    print(f"{'size':7} {'noise and feature':47} {'program':>9} {'Python':>9} {'ratio':>7} loose")
    with tempfile.TemporaryDirectory() as folder:
        for size in parser.parse_args().sizes:
            count = SIZES[size][2]
            features = [
                Feature(BASE),
                *(Feature(kernel, kernel=kernel) for kernel in KERNELS),
                Feature("derivative", ["--derivative", "x0"], {"derivative": 0}),
                Feature("mean", ["--weights", "w"], {"weights": np.full(count, 1 / count)}),
            ]
            general = [Feature(name, solver=name) for name in ("newton", "socp", "ceres", "nlopt")]
            for noise in ("l2", "linf"):
                base = None
                # Under linf a general solver's step is dense, and takes seconds on many samples.
                for feature in features + (general if noise == "l2" or size == "small" else []):
                    program, python, loose = bounds(size, noise, feature, Path(folder))
                    base = base or python
                    ratio = f"{python / base:.1f}" if feature.solver == "auto" else ""
                    times = f"{program:9.3f} {python:9.3f} {ratio:>7}"
                    print(f"{size:7} {noise:4} {feature.name:42} {times} {loose:5}", flush=True)
            other_commands(size, Path(folder))


if __name__ == "__main__":
    main()
