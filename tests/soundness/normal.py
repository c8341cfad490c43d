"""The truth under normal noise, from the definition of each scope."""

from dataclasses import dataclass
from typing import NamedTuple

import references
import truth
from flint import arb
from references import Excesses
from scipy.stats import chi2
from trends import Data, Trended
from truth import Functional, Point, dot

FALSE_REFUSALS = 1e-6
ERROR: Point = ()  # where the error of a new reading is measured


def quantile(chance: arb) -> arb:
    """The size that a standard normal variable passes with this chance."""
    return (arb(2).sqrt() * chance.erfcinv()).mid()


def plausible_misfit(rows: int) -> arb:
    """The root of the chi-squared quantile, by Newton's method from SciPy's double."""
    a, x = arb(rows) / 2, arb(float(chi2.isf(FALSE_REFUSALS, rows))) / 2
    for _ in range(2):
        density = x ** (a - 1) * (-x).exp() / a.gamma()
        x = (x + (x.gamma_upper(a, regularized=1) - FALSE_REFUSALS) / density).mid()
    return (2 * x).sqrt().mid()


def with_new_reading(data: Data, scale: float) -> Data:
    """One more row measures one more free term, so its weight is 1: it is the reading's error."""
    old = data.problem
    zeros = [arb(0)] * len(old.points)
    variance = max(arb(scale), references.EXACT * max(old.sigma)) ** 2
    problem = Trended(
        lambda x, y: old.kernel(x, y) if x and y else arb(0),
        [*old.points, ERROR],
        [*([*row, arb(0)] for row in old.noise), [*zeros, variance]],
        False,
        lambda x: [*old.terms(x), arb(0)] if x else [*(arb(0) for _ in old.rows[0]), arb(1)],
    )
    return Data(problem, [*data.d, arb(0)])


class Estimator(NamedTuple):
    """A dual vector c, which is the best one for the readings tilt·d."""

    tilt: arb
    half_width: arb  # V₀(c)
    miss: arb  # c·d less the interval's centre


def shortfall(
    data: Data, query: Functional, bounds: tuple[arb, arb], centre: arb, half: arb
) -> tuple[arb, arb, arb]:
    """How far the interval is from holding c·d ± V₀(c) for any c; the least V₀; and their doubt.

    The half-width that this centre needs is the least V₀(c) + |c·d − centre|. By duality that is
    the largest, over t from −1 to 1, of the upper end for the readings t·d, less t·centre. The
    search ends with a c that shows the interval to be valid, or a t that shows it not to be.
    """
    problem = data.problem
    k, k00 = problem.section(query)
    doubt = 10 * problem.accuracy(k00, *bounds)

    def best(tilt: arb) -> Estimator | None:
        d = [(tilt * v).mid() for v in data.d]
        if not Data(problem, d).smallest_delta(bounds[1]) < bounds[0]:
            return None
        end, c = problem.upper(k, k00, d, *bounds)
        return Estimator(tilt, (end - dot(c, d)).mid(), (dot(c, data.d) - centre).mid())

    near, far = best(arb(0)), None
    assert near is not None
    least, side = near.half_width, 1 if near.miss > 0 else -1
    limit = arb(side)
    for step in range(200):
        known = [near, far] if far else [near]
        needed = max((one.half_width + one.tilt * one.miss).mid() for one in known)
        if needed > half + doubt:
            return needed - half, least, doubt
        enough = near.half_width + abs(near.miss)
        if far:  # V₀ is convex, and this mixture of the two hits the centre
            share = near.miss / (near.miss - far.miss)
            enough = near.half_width + share * (far.half_width - near.half_width)
        if enough <= half + doubt:
            return arb(0), least, doubt
        tilt = (near.tilt + limit) / 2
        if far and step % 2:
            tilt = near.tilt + share * (far.tilt - near.tilt)
        elif not far:  # beyond this, a concave function that still rises has passed `half`
            reach = near.tilt + 2 * (half + 2 * doubt - needed) / near.miss
            tilt = reach if abs(reach) < abs(limit) else tilt
        found = best(tilt.mid())
        if found and found.miss * side > 0:
            near = found
        else:
            far, limit = found or far, tilt.mid()
    raise ArithmeticError("the search for an estimator did not end")


@dataclass
class Normal:
    data: Data
    noisy_rows: int
    confidence: float
    scope: str

    def smallest_delta(self, epsilon: float) -> arb:
        return self.data.smallest_delta(epsilon * plausible_misfit(max(self.noisy_rows, 1)))

    def radius(self, delta: float, epsilon: float, chance: arb) -> arb:
        """ε² = τ·dᵀ(G + τI)⁻¹d + S²·log det(I + G/τ) + 2S²·ln(1/p), once whitened."""
        problem, d, variance = self.data.problem, self.data.d, arb(epsilon) ** 2
        tau = 100 * variance / arb(delta) ** 2
        matrix = (problem.gram_matrix / tau + problem.noise_matrix).mid()
        information = (matrix.det() / problem.noise_matrix.det()).log()
        fit = dot(d, truth.solve(matrix, d)[0])
        return (fit + variance * (information - 2 * chance.log())).sqrt().mid()

    def is_empty(self, delta: float, epsilon: float) -> bool:
        if self.scope != "adaptive":
            return False
        radius = self.radius(delta, epsilon, 1 - arb(self.confidence))
        return bool(self.data.smallest_delta(radius) > delta)

    def excesses(
        self,
        query: Functional,
        delta: float,
        epsilon: float,
        intervals: int,
        scale: float | None,
        lower: arb,
        upper: arb,
    ) -> Excesses:
        """`scale` is that of a new reading, or None for f itself."""
        chance = (1 - arb(self.confidence)) / (intervals if self.scope == "all" else 1)
        if self.scope == "adaptive":
            chance /= 1 if scale is None else 2  # half for f, and half for the reading's error
            ends = self.data.ends(query, delta, self.radius(delta, epsilon, chance))
            margin = quantile(chance) * epsilon * (scale or 0)
            return references.outside(ends, margin, lower, upper)

        bounds = self.data.positive(delta, quantile(chance) * epsilon)
        centre, half = ((lower + upper) / 2).mid(), ((upper - lower) / 2).mid()
        if scale is None:
            short, least, doubt = shortfall(self.data, query, bounds, centre, half)
            return Excesses([-short, half - least], doubt, 2 * least)
        # A reading takes the c that is best for f, so it may be wider than its own least.
        data, reading = with_new_reading(self.data, scale), [*query, (arb(1), ERROR)]
        short, least, doubt = shortfall(data, reading, bounds, centre, half)
        zeros = [arb(0)] * len(self.data.d)
        for_f, _ = self.data.problem.upper(*self.data.problem.section(query), zeros, *bounds)
        beyond = max((half - for_f - bounds[1] * scale).mid(), arb(0))
        return Excesses([-short, beyond], doubt, 2 * least)
