"""Random kernels, and the ways in which a user can write their inputs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import truth
from flint import arb
from numpy.typing import NDArray

from hypercircle import kernel_matrix

Array = NDArray[np.float64]
RADIAL = ["gaussian", "gaussian", "matern12", "matern32", "matern52"]
STATIONARY = [*RADIAL, "periodic"]
FAMILIES = [*STATIONARY, "linear", "polynomial", "rational", "sobolev", "constant"]


@dataclass
class RandomKernel:
    text: str
    exact: truth.Kernel
    smooth: bool


def random_family(
    rng: np.random.Generator, inputs: int, unit: float, names: list[str]
) -> RandomKernel:
    name = str(rng.choice(names))
    parameters: list[float] = []
    if name in RADIAL:
        parameters = (unit * 10 ** rng.uniform(-1.2, 1, rng.choice([1, inputs]))).tolist()
    elif name == "rational_quadratic":
        scales = unit * 10 ** rng.uniform(-1.2, 1, rng.choice([1, inputs]))
        parameters = [10 ** rng.uniform(*rng.choice([(-1, 1), (-6, 6)])), *scales.tolist()]
    elif name == "periodic":
        parameters = [10 ** rng.uniform(-0.5, 0.5), unit * 10 ** rng.uniform(-3, 0.3)]
    elif name in ("polynomial", "sobolev"):
        parameters = [int(rng.integers(1, 5))]
    text = f"{name}({','.join(map(repr, parameters))})"
    rough = text.startswith(("matern12", "sobolev(1)"))
    return RandomKernel(text, truth.family(name, parameters), not rough)


def random_kernel(
    rng: np.random.Generator, inputs: int, unit: float, names: list[str]
) -> RandomKernel:
    a, b = random_family(rng, inputs, unit, names), random_family(rng, inputs, unit, names)
    factor = 10 ** rng.uniform(-18, 18) if rng.random() < 0.3 else 1.0
    shape = rng.choice(["a", "a + b", "a * b"], p=[0.7, 0.15, 0.15])

    def exact(x: truth.Point, y: truth.Point) -> arb:
        value = a.exact(x, y)
        if shape != "a":
            value = value + b.exact(x, y) if shape == "a + b" else value * b.exact(x, y)
        return arb(factor) * value

    text = a.text if shape == "a" else f"{a.text} {shape[2]} {b.text}"
    return RandomKernel(f"{factor!r}*({text})", exact, a.smooth and (shape == "a" or b.smooth))


@dataclass
class Space:
    """Places are drawn near 0. The user gives `write(places)`, where the truth starts."""

    inputs: int
    unit: float  # the places' extent
    kernel: RandomKernel
    write: Callable[[Array], NDArray[Any]] = np.asarray
    read: Callable[[NDArray[Any]], list[truth.Vector]] = truth.exactly
    log: bool = False

    def places(self, rng: np.random.Generator, count: int) -> Array:
        return self.unit * rng.uniform(0.001, 0.99 / np.sqrt(self.inputs), (count, self.inputs))

    def matrix(self, a: Array, b: Array) -> Array:
        return kernel_matrix(self.kernel.text, a, b)

    def seen(self, point: truth.Point) -> truth.Point:
        return [value.log().mid() for value in point] if self.log else point

    def points(self, written: NDArray[Any]) -> list[truth.Point]:
        return [self.seen(point) for point in self.read(written)]

    def slope(self, written: NDArray[Any], which: int) -> truth.Functional:
        (point,) = self.read(written)
        step = arb(self.unit) * (point[which] if self.log else 1)
        return [(w, self.seen(moved)) for w, moved in truth.derivative(point, which, step)]


def random_space(rng: np.random.Generator, unit: float, names: list[str], **writing: Any) -> Space:
    inputs = int(rng.integers(1, 4))
    return Space(inputs, unit, random_kernel(rng, inputs, unit, names), **writing)


def doubles(rng: np.random.Generator) -> Space:
    if rng.random() < 0.25:
        return random_space(rng, 10 ** rng.uniform(-9, 9), STATIONARY)
    return random_space(rng, 1.0, FAMILIES)


def logarithms(rng: np.random.Generator) -> Space:
    base = 10 ** rng.uniform(-30, 30)
    unit = 10 ** rng.uniform(-9, 1)
    names = STATIONARY if unit > 1e-6 else RADIAL  # a periodic kernel ends at 1e12 periods
    return random_space(rng, unit, names, write=lambda at: base * np.exp(at), log=True)


def dates(rng: np.random.Generator) -> Space:
    in_day = {"h": 24, "s": 86400, "ms": 86400 * 10**3, "us": 86400 * 10**6, "ns": 86400 * 10**9}
    name = str(rng.choice(list(in_day)))
    kind, ticks = rng.choice(["datetime64", "timedelta64"], p=[0.8, 0.2]), in_day[name]
    start = int(rng.uniform(-3e4, 3e4) * ticks)
    return random_space(
        rng,
        10 ** rng.uniform(2, 6) / ticks,
        STATIONARY if name in ("h", "s") else RADIAL,  # a periodic kernel ends at 1e12 periods
        write=lambda at: (start + np.rint(at * ticks).astype(np.int64)).astype(f"{kind}[{name}]"),
        read=lambda times: [[v / ticks for v in row] for row in truth.exactly(times.view("i8"))],
    )


def long_numbers(rng: np.random.Generator) -> Space:
    start, kind = int(rng.integers(2**53, 2**62)), rng.choice(["int64", "uint64", "longdouble"])
    unit = 10 ** rng.uniform(2, 9)
    return random_space(rng, unit, RADIAL, write=lambda at: start + np.rint(at).astype(kind))
