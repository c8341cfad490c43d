"""Compares the library's ends with true ones on random, awkward problems.

PYTHONPATH=build/python .venv/bin/python tests/soundness/check.py --ends 20000
"""

import argparse
import sys
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import truth
from flint import arb
from numpy.typing import NDArray

from hypercircle import HypercircleRegressor, InfeasibleError, kernel_matrix

Array = NDArray[np.float64]
RADIAL = ["gaussian", "gaussian", "matern12", "matern32", "matern52"]
OTHERS = ["periodic", "linear", "polynomial", "rational", "sobolev", "constant"]


@dataclass
class RandomKernel:
    text: str
    exact: truth.Kernel
    smooth: bool


def random_family(rng: np.random.Generator, inputs: int, unit: float) -> RandomKernel:
    name = str(rng.choice(RADIAL + (OTHERS if unit == 1 else ["periodic"])))
    parameters: list[float] = []
    if name in RADIAL:
        parameters = (unit * 10 ** rng.uniform(-1.2, 1, rng.choice([1, inputs]))).tolist()
    elif name == "periodic":
        parameters = [10 ** rng.uniform(-0.5, 0.5), unit * 10 ** rng.uniform(-3, 0.3)]
    elif name in ("polynomial", "sobolev"):
        parameters = [int(rng.integers(1, 5))]
    text = f"{name}({','.join(map(repr, parameters))})"
    rough = text.startswith(("matern12", "sobolev(1)"))
    return RandomKernel(text, truth.family(name, parameters), not rough)


def random_kernel(rng: np.random.Generator, inputs: int, unit: float) -> RandomKernel:
    a, b = random_family(rng, inputs, unit), random_family(rng, inputs, unit)
    factor = 10 ** rng.uniform(-18, 18) if rng.random() < 0.3 else 1.0
    shape = rng.choice(["a", "a + b", "a * b"], p=[0.7, 0.15, 0.15])

    def exact(x: truth.Point, y: truth.Point) -> arb:
        value = a.exact(x, y)
        if shape != "a":
            value = value + b.exact(x, y) if shape == "a + b" else value * b.exact(x, y)
        return arb(factor) * value

    text = a.text if shape == "a" else f"{a.text} {shape[2]} {b.text}"
    return RandomKernel(f"{factor!r}*({text})", exact, a.smooth and (shape == "a" or b.smooth))


def exactly(values: Array) -> list[Any]:
    return [exactly(v) if np.ndim(v) else arb(float(v)) for v in values]


class Case:
    """Samples of a function in the kernel's space, under roomy to barely feasible assumptions."""

    def __init__(self, seed: int):
        self.rng = rng = np.random.default_rng(seed)
        self.inputs = int(rng.integers(1, 4))
        self.unit = 10 ** rng.uniform(-9, 9) if rng.random() < 0.25 else 1.0
        self.kernel = random_kernel(rng, self.inputs, self.unit)
        n = int(rng.integers(1, 13) if rng.random() < 0.9 else rng.integers(13, 41))
        self.x = x = self.points(n)
        if n > 2 and rng.random() < 0.4:
            x[1] = x[0] * (1 + rng.choice([0, 10 ** rng.uniform(-14, -3)]))

        centres, weights = self.points(3), rng.normal(size=3) * 10 ** rng.uniform(-6, 6)
        self.norm = float(np.sqrt(abs(weights @ self.matrix(centres, centres) @ weights)))
        size = self.norm * np.sqrt(self.matrix(x, x).diagonal().mean())
        self.noise = str(rng.choice(["l2", "linf"]))
        self.fit_options: dict[str, Array] = {}
        root = np.eye(n)
        if rng.random() < 0.25:
            root = np.diag(10 ** rng.uniform(-1.5, 1.5, n))
            self.fit_options = {"sigma": root.diagonal()}
        elif self.noise == "l2" and rng.random() < 0.2:
            root = np.eye(n) + rng.normal(size=(n, n)) / np.sqrt(n)
            self.fit_options = {"covariance": (root @ root.T + (root @ root.T).T) / 2}
        errors = rng.uniform(-1, 1, n) * size * 10 ** rng.uniform(-7, 0.3)
        self.offset = float(size * rng.normal() * 10) if rng.random() < 0.2 else 0.0
        self.y = self.offset + self.matrix(x, centres) @ weights + root @ errors
        self.epsilon = float(np.linalg.norm(errors, 2 if self.noise == "l2" else np.inf))
        self.epsilon *= 1 + 10 ** rng.uniform(-3, 0.3)

        if "covariance" in self.fit_options:
            covariance = exactly(self.fit_options["covariance"])
        else:
            covariance = [[v * v for v in row] for row in exactly(root)]
        self.exact = truth.Problem(self.kernel.exact, exactly(x), covariance, self.noise == "linf")
        self.d = [value - arb(self.offset) for value in exactly(self.y)]
        self.least = self.smallest_delta(self.epsilon)
        self.delta = self.norm * 10 ** rng.uniform(0, 1.5)
        if self.least > 0 and rng.random() < 0.4:
            self.delta = self.least * (1 + rng.choice([1, 1, 1, -0.5]) * 10 ** rng.uniform(-8, 0))

    def points(self, count: int) -> Array:
        return self.unit * self.rng.uniform(
            0.001, 0.99 / np.sqrt(self.inputs), (count, self.inputs)
        )

    def matrix(self, a: Array, b: Array) -> Array:
        return np.asarray(kernel_matrix(self.kernel.text, a, b))

    def smallest_delta(self, epsilon: float) -> float:
        if self.exact.noise_norm(self.d) <= epsilon:
            return 0.0
        return float(self.exact.smallest_delta(self.d, arb(epsilon)))

    def model(self, solver: str) -> HypercircleRegressor:
        return HypercircleRegressor(
            self.kernel.text,
            self.delta,
            self.epsilon,
            noise=self.noise,
            offset=self.offset,
            solver=solver,
            threads=1,
        ).fit(self.x, self.y, **self.fit_options)

    def questions(self) -> list[tuple[str, Array, dict[str, Any], truth.Functional]]:
        rng, one = self.rng, arb(1)
        near = self.x[-1:] * (1 + 10 ** rng.uniform(-13, -3))
        asked: list[tuple[str, Array, dict[str, Any], truth.Functional]] = [
            (kind, q, {}, [(one, exactly(q[0]))])
            for kind, q in [("value", self.points(1)), ("at", self.x[:1]), ("near", near)]
        ]
        q, weights = self.points(3), rng.normal(size=3)
        if rng.random() < 0.3:  # a difference that cancels
            q[1], weights = q[0] * (1 + 10 ** rng.uniform(-8, -2)), np.array([1.0, -1.0, 0.0])
        terms = list(zip(exactly(weights), exactly(q), strict=True))
        asked.append(("sum", q, {"weights": weights}, terms))
        if self.kernel.smooth:
            q, j = self.points(1) if rng.random() < 0.7 else self.x[:1], self.inputs - 1
            slope = truth.derivative(exactly(q[0]), j, self.unit)
            asked.append(("slope", q, {"derivative": j}, slope))
        return asked


def check(seed: int, solver: str, tally: Counter[str]) -> list[str]:
    """Returns what is wrong in one case, and counts what was seen."""
    case = Case(seed)
    try:
        model = case.model(solver)
    except InfeasibleError as error:
        tally["refusals"] += 1
        sound = (
            case.delta < case.least <= error.smallest_delta
            and case.smallest_delta(error.smallest_epsilon) <= case.delta
        )
        return [] if sound else [f"seed {seed}: {error}, but the least delta is {case.least}"]
    if case.delta < case.least:
        tally["infeasible by too little to prove"] += 1
        return []

    faults = []
    delta, epsilon = arb(case.delta), arb(case.epsilon)
    for kind, points, options, functional in case.questions():
        got = model.bound(points, **options)
        k, k00 = case.exact.section(functional)
        shift = arb(case.offset) * sum(weight for weight, _ in functional)
        doubt = 10 * delta * case.exact.accuracy(k00)
        gap = arb(float(got.gap[0]))
        for sign, end in ((1, got.upper[0]), (-1, got.lower[0])):
            true = case.exact.upper(k, k00, [sign * v for v in case.d], delta, epsilon)
            excess = sign * (arb(float(end)) - shift) - true
            if not -doubt <= excess.mid() <= gap + doubt:
                faults.append(f"seed {seed}, {kind}: {float(excess):.2e} outside, gap {got.gap[0]}")
        tally["ends"] += 2
        tally["loose ends"] += 0 if got.ok[0] else 2
        if not got.ok[0]:
            barely = "barely feasible" if case.delta < 1.001 * case.least else "roomy"
            tally[f"loose ends: {case.noise}, {barely}"] += 2
    return faults


def run(ends: int, seed: int = 0, solver: str = "auto") -> tuple[list[str], Counter[str]]:
    faults: list[str] = []
    tally: Counter[str] = Counter()
    while tally["ends"] < ends:
        faults += check(seed + tally["cases"], solver, tally)
        tally["cases"] += 1
    return faults, tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ends", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--solver", default="auto")
    arguments = parser.parse_args()
    faults, tally = run(arguments.ends, arguments.seed, arguments.solver)
    print(*faults, *(f"{count:7} {name}" for name, count in sorted(tally.items())), sep="\n")
    print(f"{len(faults):7} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
