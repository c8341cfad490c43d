"""The truth about a set of samples, through an exact reduction to a small problem."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import truth
from flint import arb

# Stands for a scale of 0, as a share of the largest. It moves an end by less than the white noise.
EXACT = arb(2) ** -200


class Reference(Protocol):
    def smallest_delta(self, epsilon: float) -> arb:
        """Infinite if nothing fits."""

    def ends(self, query: truth.Functional, delta: float, epsilon: float) -> tuple[arb, arb, arb]:
        """The lower and upper ends for f − offset, and how far they may be wrong."""


class Excesses(NamedTuple):
    ends: list[arb]  # how far outside the truth each lies, which must be from 0 to the gap
    doubt: arb
    width: arb  # the true one


def outside(ends: tuple[arb, arb, arb], margin: arb, lower: arb, upper: arb) -> Excesses:
    """`margin` widens the true ends, for a new reading."""
    low, high, doubt = ends
    return Excesses([low - margin - lower, upper - high - margin], doubt, high - low + 2 * margin)


@dataclass
class Small:
    problem: truth.Problem
    d: truth.Vector
    epsilon: arb


@dataclass
class Reduced:
    """For each epsilon, a small problem that the same functions fit; or None, if none does."""

    reduce: Callable[[arb], Small | None]

    def smallest_delta(self, epsilon: float) -> arb:
        small = self.reduce(arb(epsilon))
        if small is None:
            return arb.pos_inf()
        if small.problem.noise_norm(small.d) <= small.epsilon:
            return arb(0)
        return small.problem.smallest_delta(small.d, small.epsilon).mid()

    def ends(self, query: truth.Functional, delta: float, epsilon: float) -> tuple[arb, arb, arb]:
        small = self.reduce(arb(epsilon))
        assert small is not None
        k, k00 = small.problem.section(query)
        below, above = (
            small.problem.upper(k, k00, [sign * v for v in small.d], arb(delta), small.epsilon)[0]
            for sign in (-1, 1)
        )
        return -below, above, 10 * small.problem.accuracy(k00, arb(delta), small.epsilon)


def diagonal(variances: truth.Vector) -> list[truth.Vector]:
    return [[v * (i == j) for j in range(len(variances))] for i, v in enumerate(variances)]


def direct(problem: truth.Problem, d: truth.Vector, scatter: arb | int = 0) -> Reduced:
    """Under l2, `scatter` is the part of the squared misfit that no function can remove."""

    def reduce(epsilon: arb) -> Small | None:
        room = (epsilon * epsilon - scatter).mid()
        return Small(problem, d, room.sqrt().mid()) if room > 0 else None

    return Reduced(reduce)


# The readings at one point: each distinct value, and how often it came.
Readings = list[tuple[arb, int]]


def merged_l2(kernel: truth.Kernel, points: list[truth.Point], groups: list[Readings]) -> Reduced:
    counts = [sum(count for _, count in group) for group in groups]
    means = [sum(v * c for v, c in group) / n for group, n in zip(groups, counts, strict=True)]
    scatter = sum(
        c * (v - mean) * (v - mean) for g, mean in zip(groups, means, strict=True) for v, c in g
    )
    problem = truth.Problem(kernel, points, diagonal([1 / arb(n) for n in counts]), False)
    return direct(problem, [mean.mid() for mean in means], scatter)


def merged_linf(kernel: truth.Kernel, points: list[truth.Point], groups: list[Readings]) -> Reduced:
    lows, highs = ([pick(v for v, _ in group) for group in groups] for pick in (min, max))

    def reduce(epsilon: arb) -> Small | None:
        radii = [epsilon - (high - low) / 2 for low, high in zip(lows, highs, strict=True)]
        if min(radii) < 0:
            return None
        noise = diagonal([max(radius, EXACT * epsilon) ** 2 for radius in radii])
        centres = [(low + high) / 2 for low, high in zip(lows, highs, strict=True)]
        return Small(truth.Problem(kernel, points, noise, True), centres, arb(1))

    return Reduced(reduce)


@dataclass
class Markov:
    """Exact data under a kernel for which only the neighbours of a query matter."""

    kernel: truth.Kernel
    neighbours: Callable[[arb], list[tuple[truth.Point, arb]]]
    norm2: arb  # of the interpolant

    def smallest_delta(self, epsilon: float) -> arb:
        assert epsilon == 0
        return self.norm2.sqrt().mid()

    def ends(self, query: truth.Functional, delta: float, epsilon: float) -> tuple[arb, arb, arb]:
        ((_, q),) = query
        points, values = zip(*self.neighbours(q[0]), strict=True)
        k = [self.kernel(q, x) for x in points]
        (c,) = truth.solve([[self.kernel(x, y) for y in points] for x in points], k)
        power2 = abs(self.kernel(q, q) - truth.dot(c, k))
        radius = (power2 * (arb(delta) ** 2 - self.norm2)).mid().sqrt()
        middle = truth.dot(c, values)
        return middle - radius, middle + radius, delta * truth.AGREEMENT
