"""True interval ends in 1280-bit arithmetic, with no code or method of rounding from the library.

An end is accepted only when a function that fits reaches what a dual vector bounds, to 25 digits.
"""

from collections.abc import Callable, Sequence
from math import factorial
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx

ctx.prec = 1280
Point = Sequence[arb]
Kernel = Callable[[Point, Point], arb]
Functional = list[tuple[arb, Point]]  # Σ weight·f(point)
Vector = list[arb]

# Added to every diagonal entry, so that singular problems have a unique answer. It moves an end by
# about its square root.
WHITE = arb(2) ** -330
AGREEMENT = arb(10) ** -25


def exactly(values: Any) -> Any:
    """Numbers of any NumPy type, in nested lists, without rounding."""
    if np.ndim(values):
        return [exactly(value) for value in values]
    if isinstance(values, np.integer | int):
        return arb(int(values))
    numerator, denominator = values.as_integer_ratio()
    return arb(numerator) / denominator


def dot(x: Point, y: Point) -> arb:
    return sum((a * b for a, b in zip(x, y, strict=True)), arb(0)).mid()


def sobolev(order: int, x: arb, y: arb) -> arb:
    """The integral of ((x − u)(y − u))^(order − 1) is taken term by term in u."""
    terms = [arb(1)]
    for root in [x, y] * (order - 1):
        terms = [root * a - b for a, b in zip([*terms, arb(0)], [arb(0), *terms], strict=True)]
    low = x if x < y else y
    integral = sum(a * low ** (j + 1) / (j + 1) for j, a in enumerate(terms))
    taylor = 1 + sum((x * y) ** j / factorial(j) ** 2 for j in range(1, order))
    return taylor + integral / factorial(order - 1) ** 2


def family(name: str, parameters: Sequence[float]) -> Kernel:
    p = [arb(value) for value in parameters]

    def at(x: Point, y: Point) -> arb:
        if name == "constant":
            return arb(1)
        if name in ("linear", "polynomial"):
            return (1 + dot(x, y)) ** int(parameters[0] if parameters else 1)
        if name == "rational":
            return 1 / (1 - dot(x, y))
        if name == "sobolev":
            product = arb(1)
            for a, b in zip(x, y, strict=True):
                product *= sobolev(int(parameters[0]), a, b)
            return product
        differences = [a - b for a, b in zip(x, y, strict=True)]
        if name == "periodic":
            sines = [(arb.pi() * d / p[1]).sin() for d in differences]
            return (-2 * dot(sines, sines) / (p[0] * p[0])).exp()
        scales = p[1:] if name == "rational_quadratic" else p
        scaled = [d / scales[j % len(scales)] for j, d in enumerate(differences)]
        r2 = dot(scaled, scaled)
        if name == "rational_quadratic":
            return (1 + r2 / (2 * p[0])) ** -p[0]
        if name == "gaussian":
            return (-r2 / 2).exp()
        s = (int(name[6]) * r2).mid().sqrt()
        return {"1": 1, "3": 1 + s, "5": 1 + s + s * s / 3}[name[6]] * (-s).exp()

    return at


def derivative(point: Point, which: int, unit: arb) -> Functional:
    step = unit * arb(2) ** -110
    moved = [[v + side * step * (j == which) for j, v in enumerate(point)] for side in (1, -1)]
    return [(1 / (2 * step), moved[0]), (-1 / (2 * step), moved[1])]


def solve(matrix: list[Vector] | arb_mat, *columns: Vector) -> list[Vector]:
    answer = arb_mat(matrix).solve(arb_mat(list(columns)).transpose(), algorithm="approx")
    return [list(column) for column in answer.mid().transpose().tolist()]


class Problem:
    """Rows with noise of covariance `noise`. Under linf only its diagonal counts."""

    most_log_penalty = 120

    def __init__(self, kernel: Kernel, points: list[Point], noise: list[Vector], linf: bool):
        self.kernel, self.points, self.noise, self.linf = kernel, points, noise, linf
        self.gram = [[kernel(x, y).mid() for y in points] for x in points]
        for i, row in enumerate(self.gram):
            row[i] = (row[i] * (1 + WHITE)).mid()
        self.scale = self.gram[0][0]
        self.gram_matrix, self.noise_matrix = arb_mat(self.gram), arb_mat(noise)
        self.sigma = [noise[i][i].sqrt().mid() for i in range(len(points))]

    def section(self, query: Functional) -> tuple[Vector, arb]:
        k = [sum(w * self.kernel(x, t) for w, x in query).mid() for t in self.points]
        k00 = sum(v * w * self.kernel(x, y) for v, x in query for w, y in query)
        return k, (k00 + WHITE * (k00 + self.scale)).mid()

    def noise_norm(self, residual: Vector) -> arb:
        if self.linf:
            return max((abs(r) / s).mid() for r, s in zip(residual, self.sigma, strict=True))
        return dot(residual, solve(self.noise, residual)[0]).sqrt()

    def dual_norm(self, c: Vector) -> arb:
        if self.linf:
            return dot([abs(v) for v in c], self.sigma)
        row = arb_mat([c])
        return (row * self.noise_matrix * row.transpose())[0, 0].mid().sqrt()

    def ridge(self, log_penalty: arb, *columns: Vector) -> list[Vector]:
        matrix = self.gram_matrix + self.noise_matrix * log_penalty.exp().mid()
        return solve(matrix, *columns)

    def root(self, rising: Callable[[arb], arb]) -> arb:
        """Where an increasing function of log λ crosses 0, by bisection and then false position."""
        centre = (self.scale / max(self.sigma) ** 2).log().mid()
        low, high = centre - 260, centre + self.most_log_penalty
        below, above = rising(low), rising(high)
        if not below < 0 < above:
            return low if below >= 0 else high
        for step in range(400):
            share = arb(0.5) if high - low > 0.5 or step % 6 == 5 else below / (below - above)
            at = (low + share * (high - low)).mid()
            value = rising(at)
            if abs(value) < 1e-35 or high - low < 1e-50:
                break
            if value < 0:
                low, below, above = at, value, above * max(1 - value / below, arb(0.1)).mid()
            else:
                high, above, below = at, value, below * max(1 - value / above, arb(0.1)).mid()
        return at

    def smallest_delta(self, d: Vector, epsilon: arb) -> arb:
        if self.linf:
            c, _ = self.contacts([arb(0)] * len(d), arb(0), d, None, epsilon)
        else:
            at = self.root(
                lambda u: (u + (self.dual_norm(self.ridge(u, d)[0]) / epsilon + WHITE).log()).mid()
            )
            (c,) = self.ridge(at, d)
        return dot(c, [dot(row, c) for row in self.gram]).sqrt()

    def along_curve(
        self, k: Vector, k00: arb, d: Vector, delta: arb, epsilon: arb
    ) -> tuple[Vector, arb]:
        def at(u: arb) -> tuple[Vector, arb]:
            from_k, from_d = self.ridge(u, k, d)
            budget = delta * delta + epsilon * epsilon / u.exp() - dot(d, from_d)
            tau = ((k00 - dot(k, from_k)) / budget).sqrt().mid()
            return [(a - tau * b).mid() for a, b in zip(from_k, from_d, strict=True)], tau

        def imbalance(u: arb) -> arb:
            c, tau = at(u)
            misfit = u.exp() * self.dual_norm(c) / tau
            norm2 = delta * delta + (epsilon * epsilon - misfit * misfit) / u.exp()
            return ((misfit * delta / epsilon) ** 2 / abs(norm2) + WHITE).log().mid()

        return at(self.root(imbalance))

    def contacts(
        self, k: Vector, k00: arb, d: Vector, delta: arb | None, epsilon: arb
    ) -> tuple[Vector, arb]:
        """Descends V one face of the cross-polytope at a time. Without delta, f is the smallest."""
        c, sides = [arb(0)] * len(d), dict[int, int]()
        for _ in range(5000):
            face = list(sides)
            y = [d[i] + sides[i] * epsilon * self.sigma[i] for i in face]
            on_face = [k[i] for i in face]
            block = [[self.gram[i][j] for j in face] for i in face]
            from_k, from_y = solve(block, on_face, y) if face else ([], [])
            room = arb(1) if delta is None else delta * delta - dot(y, from_y)
            tau = arb(1) if delta is None else abs((k00 - dot(on_face, from_k)) / room).sqrt().mid()
            step = {
                i: (a - tau * b - c[i] if room > 0 else -b).mid()
                for i, a, b in zip(face, from_k, from_y, strict=True)
            }
            blocks = [((-c[i] / step[i]).mid(), i) for i in face if step[i] * sides[i] < 0]
            length, leaving = min([*blocks, (arb(1), -1)] if room > 0 else blocks)
            c = [(v + length * step[i]).mid() if i in step else v for i, v in enumerate(c)]
            if leaving >= 0:
                c[leaving] = arb(0)
                del sides[leaving]
                continue
            misses = {
                i: (((k[i] - dot(self.gram[i], c)) / tau - d[i]) / self.sigma[i]).mid()
                for i in range(len(d))
                if i not in sides
            }
            worst = max(misses, key=lambda i: abs(misses[i]), default=None)
            if worst is None or not abs(misses[worst]) > epsilon * (1 + arb(10) ** -40):
                return c, tau
            sides[worst] = 1 if misses[worst] > 0 else -1
        raise ArithmeticError("the search for contacts did not end")

    def accuracy(self, k00: arb, delta: arb, epsilon: arb) -> arb:
        """Of an end. The second term covers the white noise."""
        return AGREEMENT * delta * (k00 + self.scale * arb(10) ** -30).sqrt()

    def upper(self, k: Vector, k00: arb, d: Vector, delta: arb, epsilon: arb) -> tuple[arb, Vector]:
        """The end, and the dual vector that attains it."""
        c, tau = (self.contacts if self.linf else self.along_curve)(k, k00, d, delta, epsilon)
        values = [k[i] - dot(row, c) for i, row in enumerate(self.gram)]
        norm = (k00 - dot(c, k) - dot(c, values)).sqrt()
        bound = delta * norm + epsilon * self.dual_norm(c) + dot(c, d)
        misfit = self.noise_norm([v / tau - y for v, y in zip(values, d, strict=True)])
        if not (
            norm / tau < delta * (1 + AGREEMENT)
            and misfit < epsilon * (1 + AGREEMENT)
            and abs(bound - (k00 - dot(c, k)) / tau) < self.accuracy(k00, delta, epsilon)
        ):
            raise ArithmeticError("the primal and dual values disagree")
        return bound.mid(), c
