"""Seeded problems for the benchmarks, and the program run on one as a user would run it."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from hypercircle import kernel_matrix

Array = NDArray[np.float64]
Noise = Literal["l2", "linf"]
BUILD = Path(os.environ.get("HYPERCIRCLE_BUILD_DIR", Path(__file__).parents[2] / "build"))
LEVEL = 0.01  # the noise is uniform within this


@dataclass
class Workload:
    """Samples of a function of norm 1, with delta 2 and an epsilon a tenth above the noise."""

    kernel: str
    samples: int
    inputs: int
    count: int  # of queries
    noise: Noise = "l2"
    seed: int = 0
    side: float = 1.0  # of the cube that holds the points
    level: float = LEVEL

    def __post_init__(self) -> None:
        rng = np.random.default_rng([self.seed, self.samples])
        centres, self.x, self.queries = (
            rng.uniform(0, self.side, (rows, self.inputs))
            for rows in (16, self.samples, self.count)
        )
        weights = rng.standard_normal(16)
        weights /= np.sqrt(weights @ kernel_matrix(self.kernel, centres, centres) @ weights)
        errors = rng.uniform(-self.level, self.level, self.samples)
        self.y: Array = kernel_matrix(self.kernel, self.x, centres) @ weights + errors
        self.truth: Array = kernel_matrix(self.kernel, self.queries, centres) @ weights
        self.delta = 2.0
        self.epsilon = 1.1 * (float(np.linalg.norm(errors)) if self.noise == "l2" else self.level)

    def save(self, folder: Path) -> list[str]:
        """Writes data.csv and queries.csv, and returns the options that state the assumptions."""
        names = [f"x{j}" for j in range(self.inputs)]
        weights = np.full(self.count, 1 / self.count)
        for name, last, columns in [
            ("data", "y", [self.x, self.y]),
            ("queries", "w", [self.queries, weights]),
        ]:
            with (folder / f"{name}.csv").open("w") as file:
                print(*names, last, sep=",", file=file)
                np.savetxt(file, np.column_stack(columns), "%.17g", ",")
        return [
            *("--kernel", self.kernel, "--noise", self.noise),
            *("--delta", repr(self.delta), "--epsilon", repr(self.epsilon)),
        ]


def time_program(words: list[str], folder: Path) -> float:
    """Seconds from start to exit, with the files in `folder`."""
    start = time.perf_counter()
    done = subprocess.run([BUILD / "bin/hypercircle", *words], cwd=folder, capture_output=True)
    if done.returncode:
        raise RuntimeError(done.stderr.decode())
    return time.perf_counter() - start
