"""The truth with a trend, and with a delta or an epsilon of 0, as limits of ordinary problems.

The library eliminates a trend. Here it is a part of the kernel, so large that it costs no norm.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from math import prod

import truth
from flint import arb, arb_mat
from truth import Functional, Point, Vector, dot

Terms = Callable[[Point], Vector]
DEGREES = {"constant": 0, "linear": 1, "quadratic": 2}

STIFFNESS = arb(2) ** 400  # the trend's kernel over the other
NO_NORM = arb(2) ** -150  # as a share of the data: above what a trend costs, and far below a double
NO_DELTA = arb(10) ** -35  # stands for 0, as a share of the noise
NO_EPSILON = arb(2) ** -200  # stands for 0, as a share of the data


def monomials(trend: str | None, origin: Point, unit: float) -> Terms:
    def at(point: Point) -> Vector:
        if trend is None:
            return []
        factors = [arb(1), *((x - o) / unit for x, o in zip(point, origin, strict=True))]
        chosen = itertools.combinations_with_replacement(factors, DEGREES[trend])
        return [prod(some, start=arb(1)).mid() for some in chosen]

    return at


class Trended(truth.Problem):
    most_log_penalty = 240  # reaches 1/NO_DELTA², and stays below the stiffness

    def __init__(
        self,
        kernel: truth.Kernel,
        points: list[Point],
        noise: list[Vector],
        linf: bool,
        terms: Terms,
    ):
        super().__init__(kernel, points, noise, linf)
        self.terms, self.rows = terms, [terms(point) for point in points]
        self.weight = STIFFNESS * self.scale
        self.gram = [
            [(g + self.weight * dot(a, b)).mid() for g, b in zip(row, self.rows, strict=True)]
            for row, a in zip(self.gram, self.rows, strict=True)
        ]
        self.gram_matrix = arb_mat(self.gram)

    def section(self, query: Functional) -> tuple[Vector, arb]:
        k, k00 = super().section(query)
        columns = zip(*(self.terms(point) for _, point in query), strict=True)
        asked = [dot([weight for weight, _ in query], column) for column in columns]
        k = [(v + self.weight * dot(asked, row)).mid() for v, row in zip(k, self.rows, strict=True)]
        return k, (k00 + self.weight * dot(asked, asked)).mid()

    def accuracy(self, k00: arb, delta: arb, epsilon: arb) -> arb:
        size = delta * self.scale.sqrt() + epsilon * max(self.sigma)
        return truth.AGREEMENT * size * (1 + k00 / self.weight).sqrt()


@dataclass
class Data:
    """A reference for which delta or epsilon may be 0."""

    problem: Trended
    d: Vector

    @property
    def largest(self) -> arb:
        return max(abs(v).mid() for v in self.d)

    def positive(self, delta: float, epsilon: float | arb) -> tuple[arb, arb]:
        sigma = max(self.problem.sigma)
        noise = arb(epsilon) if epsilon > 0 else NO_EPSILON * self.largest / sigma
        norm = arb(delta) if delta > 0 else NO_DELTA * noise * sigma / self.problem.scale.sqrt()
        return norm.mid(), noise.mid()

    def smallest_delta(self, epsilon: float | arb) -> arb:
        _, noise = self.positive(1.0, epsilon)
        if self.problem.noise_norm(self.d) <= noise:
            return arb(0)
        least = self.problem.smallest_delta(self.d, noise).mid()
        if least * self.problem.scale.sqrt() > self.largest / truth.WHITE.root(4):
            return arb.pos_inf()  # only the white noise fits
        return least if least * self.problem.scale.sqrt() > NO_NORM * self.largest else arb(0)

    def ends(self, query: Functional, delta: float, epsilon: float | arb) -> tuple[arb, arb, arb]:
        bounds = self.positive(delta, epsilon)
        k, k00 = self.problem.section(query)
        below, above = (
            self.problem.upper(k, k00, [sign * v for v in self.d], *bounds)[0] for sign in (-1, 1)
        )
        return -below, above, 10 * self.problem.accuracy(k00, *bounds)
