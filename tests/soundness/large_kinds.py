"""Kinds of case with up to a million rows, which reduce exactly to a few."""

import numpy as np
import references
import spaces
import truth
from cases import Case, Random, random_function, usual_questions, values_at, with_delta
from flint import arb, arb_mat
from numpy.typing import NDArray
from scipy.spatial import ConvexHull
from truth import exactly

Integers = NDArray[np.int64]
# Inputs and values are whole multiples of these, so that their sums are exact in integers.
X_STEP, Y_STEP = 2.0**-20, 2.0**-30


def row_count(rng: Random) -> int:
    return 1_000_000 if rng.random() < 0.05 else int(10 ** rng.uniform(2, 5.3))


def line(name: str, parameters: list[float]) -> spaces.Space:
    text = f"{name}({','.join(map(repr, parameters))})"
    smooth = name not in ("matern12", "sobolev")
    return spaces.Space(1, 1.0, spaces.RandomKernel(text, truth.family(name, parameters), smooth))


def just_around(rng: Random, edge: float) -> float:
    """A few doubles to either side of the edge, or some way above it."""
    if rng.random() < 0.5:
        return float(edge + rng.integers(-3, 12) * np.spacing(edge))
    return float(edge * (1 + 10 ** rng.uniform(-14, 0)))


def repeated(
    rng: Random, space: spaces.Space, places: spaces.Array, readings: spaces.Array, each: int
) -> Case:
    """At each place, each of its row of two readings comes `each` times."""
    noise = str(rng.choice(["l2", "linf"], p=[0.75, 0.25]))
    halves = np.ptp(readings, axis=1) / 2
    edge = np.sqrt(2 * each * halves @ halves) if noise == "l2" else halves.max()
    order = np.repeat(np.arange(readings.size), each)
    if rng.random() < 0.5:
        rng.shuffle(order)
    merge = references.merged_l2 if noise == "l2" else references.merged_linf
    groups = [[(value, each) for value in row] for row in exactly(readings)]
    return Case(
        {"kernel": space.kernel.text, "epsilon": just_around(rng, edge), "noise": noise},
        places[order // 2],
        readings.ravel()[order],
        merge(space.kernel.exact, space.points(places), groups),
        usual_questions(rng, space, places),
    )


def repeats(rng: Random) -> Case:
    space = spaces.doubles(rng)
    places = space.places(rng, int(rng.integers(1, 5)))
    values, norm, size = random_function(rng, space, places)
    spread = np.outer(rng.uniform(0.5, 1, len(places)), [-1, 1]) * size * 10 ** rng.uniform(-6, 0)
    each = row_count(rng) // (2 * len(places))
    return with_delta(rng, repeated(rng, space, places, values[:, None] + spread, each), norm)


def two_readings(rng: Random) -> Case:
    """Equal terms round the same way, so the error of their scatter grows with their number."""
    each = int(rng.choice([50_000, 500_000]))
    case = repeated(rng, line("constant", []), np.zeros((1, 1)), np.array([[0.3, 0.9]]), each)
    case.parameters["delta"] = 100.0
    return case


def distinct_inputs(rng: Random, n: int) -> Integers:
    if rng.random() < 0.5:
        return np.arange(n) * (2**20 // n)
    return rng.choice(2**20, n, replace=False)


def least_squares(
    space: spaces.Space, terms: int, x: Integers, y: Integers
) -> tuple[references.Reduced, float]:
    """A polynomial's misfit is the best one's, and a quadratic in its values at a few nodes."""
    whole_x, whole_y, power = x.astype(object), y.astype(object), np.ones(len(x), dtype=object)
    moments, products = [], []
    for j in range(2 * terms - 1):
        moments.append(arb(int(power.sum())) * arb(X_STEP) ** j)
        if j < terms:
            products.append(arb(int(power @ whole_y)) * arb(X_STEP) ** j * Y_STEP)
        power = power * whole_x
    normal = arb_mat([moments[i : i + terms] for i in range(terms)])
    (best,) = truth.solve(normal, products)
    scatter = arb(int(whole_y @ whole_y)) * arb(Y_STEP) ** 2 - truth.dot(best, products)
    nodes = [arb(i + 1) / 4 for i in range(terms)]
    powers = [[node**j for j in range(terms)] for node in nodes]
    noise = (arb_mat(powers) * normal.inv() * arb_mat(powers).transpose()).mid().tolist()
    problem = truth.Problem(space.kernel.exact, [[node] for node in nodes], noise, False)
    d = [truth.dot(row, best) for row in powers]
    return references.direct(problem, d, scatter), float(scatter.sqrt())


def hull(space: spaces.Space, x: spaces.Array, y: spaces.Array) -> references.Reduced:
    """A line that is within epsilon of the corners of the samples' hull is within it of all."""
    corners = ConvexHull(np.column_stack([x, y / np.ptp(y)])).vertices
    noise = references.diagonal([arb(1)] * len(corners))
    problem = truth.Problem(space.kernel.exact, exactly(x[corners]), noise, True)
    return references.direct(problem, exactly(y[corners]))


def polynomials(rng: Random) -> Case:
    noise, n = str(rng.choice(["l2", "linf"], p=[0.7, 0.3])), row_count(rng)
    degree = int(rng.integers(4 if noise == "l2" else 2))
    space = line(*[("constant", []), ("linear", []), ("polynomial", [degree])][min(degree, 2)])
    x, weights = distinct_inputs(rng, n), rng.normal(size=degree + 1)
    size = 10 ** rng.uniform(-6, 0)
    errors = size * (rng.uniform(-1, 1, n) if rng.random() < 0.5 else rng.choice([-1, 1], n))
    y = np.rint((np.polyval(weights, x * X_STEP) + errors) / Y_STEP).astype(np.int64)
    X = x[:, None] * X_STEP
    if noise == "l2":
        reference, edge = least_squares(space, degree + 1, x, y)
        epsilon = just_around(rng, edge)
    else:
        reference = hull(space, X, y * Y_STEP)
        epsilon = (size + Y_STEP) * (1 + 10 ** rng.uniform(-6, 0))
    parameters = {"kernel": space.kernel.text, "epsilon": epsilon, "noise": noise}
    case = Case(parameters, X, y * Y_STEP, reference, usual_questions(rng, space, X))
    return with_delta(rng, case, float(np.linalg.norm(weights)))


def markov(rng: Random) -> Case:
    """Exact data on a grid. Each value is a multiple of the last, plus an independent step."""
    n = row_count(rng)
    scale = 10 ** rng.uniform(-2, 1)
    space = line("matern12", [scale]) if rng.random() < 0.5 else line("sobolev", [1])
    kernel, spacing = space.kernel.exact, 2**20 // n * X_STEP
    X = np.arange(n)[:, None] * spacing
    y = np.rint(np.sin(rng.uniform(1, 9) * X[:, 0] + rng.normal()) / Y_STEP).astype(np.int64)
    zero, next_ = [arb(0)], [arb(spacing)]
    carried = kernel(zero, next_)  # both kernels are 1 at (0, 0)
    step_variance = kernel(next_, next_) - carried * carried
    before, after = y[:-1].astype(object), y[1:].astype(object)
    steps2 = after @ after - 2 * carried * (after @ before) + carried * carried * (before @ before)
    norm2 = (int(y[0]) ** 2 + steps2 / step_variance) * arb(Y_STEP) ** 2

    def neighbours(q: arb) -> list[tuple[truth.Point, arb]]:
        left = min(int(float(q) // spacing), n - 2)
        return [(exactly(X[i]), arb(int(y[i])) * Y_STEP) for i in (left, left + 1)]

    places = np.vstack([X[[n // 3]], space.places(rng, 4)])
    # A full factorisation of many rows takes minutes. One that is cut short must be sound too.
    memory = None if n < 700 else 400 * n + 2**22
    parameters = {"kernel": space.kernel.text, "epsilon": 0.0, "max_memory": memory}
    parameters["noise"] = str(rng.choice(["l2", "linf"])) if n < 700 else "l2"
    reference = references.Markov(kernel, neighbours, norm2)
    case = Case(parameters, X, y * Y_STEP, reference, [values_at(space, "value", places, range(5))])
    return with_delta(rng, case, float(norm2.sqrt()))
