"""Kinds of case with normal noise, new readings, trends and physical limits."""

import dataclasses
from math import comb
from typing import Any

import cases
import numpy as np
import spaces
import trends
import truth
from cases import Case, Random
from flint import arb
from normal import Normal
from spaces import Array, Space

NOISES = ["l2", "linf", "normal"]
WORST_CONDITION = 1e6  # of a trend's terms at the samples. Far beyond, it is rightly refused


def pick(rng: Random, words: Any) -> str:
    return str(rng.choice(list(words)))


def any_inputs(rng: Random) -> Space:
    kinds = [spaces.logarithms, spaces.dates, spaces.long_numbers]
    return kinds[rng.integers(len(kinds))](rng)


def term_values(space: Space, trend: str | None, places: Array) -> Array:
    points = space.points(space.write(places))
    terms = trends.monomials(trend, points[0], space.unit)
    return np.array([[float(value) for value in terms(point)] for point in points])


def determining(rng: Random, space: Space, trend: str | None, more: bool = True) -> Array:
    """As many places as the trend has terms, and then maybe more, which may repeat."""
    if trend is None:
        return cases.scattered(rng, space)[:16]
    count = comb(space.inputs + trends.DEGREES[trend], space.inputs)
    places = space.places(rng, count)
    while np.linalg.cond(term_values(space, trend, places)) > WORST_CONDITION:
        places = space.places(rng, count)
    if not more:
        return places
    repeats = places[rng.integers(count, size=rng.choice([0, 0, 1, 3]))]
    return np.vstack([places, cases.scattered(rng, space)[:10], repeats])


def assumed_case(
    rng: Random,
    space: Space,
    noise: str,
    trend: str | None = None,
    *,
    scope: str | None = None,
    places: Array | None = None,
    scales: dict[str, Array] | None = None,
    exact: bool = False,
    polynomial: bool = False,
) -> Case:
    """`exact` data have no noise, and a `polynomial` has no part beside its trend."""
    places = determining(rng, space, trend) if places is None else places
    n, X = len(places), space.write(places)
    values, norm, size = cases.random_function(rng, space, places)
    scales = cases.random_scales(rng, n, noise) if scales is None else scales
    root, covariance = cases.noise_shape(scales, n)
    deviation = 0.0 if exact else size * 10 ** rng.uniform(-7, 0.3)
    errors = deviation * (rng.normal(size=n) if noise == "normal" else rng.uniform(-1, 1, n))
    terms = term_values(space, trend, places)
    level = terms @ rng.normal(size=terms.shape[1]) * size * 10 ** rng.uniform(-3, 5)
    offset = 10 * size * rng.normal() if trend is None and rng.random() < 0.2 else 0.0
    y = offset + level + (0 if polynomial else values) + root @ errors
    sizes = {"l2": np.linalg.norm(errors), "linf": abs(errors).max(), "normal": deviation}
    parameters = {
        "kernel": space.kernel.text,
        "epsilon": float(sizes[noise] * (1 + 10 ** rng.uniform(-3, 0.3))),
        "noise": noise,
        "trend": trend,
        "offset": offset,
        "log": list(range(space.inputs)) if space.log else None,
    }
    points = space.points(X)
    monomials = trends.monomials(trend, points[0], space.unit)
    problem = trends.Trended(space.kernel.exact, points, covariance, noise == "linf", monomials)
    data = trends.Data(problem, [v - arb(offset) for v in truth.exactly(y)])
    reference: trends.Data | Normal = data
    if noise == "normal":
        confidence = float(rng.choice([0.95, rng.uniform(0.01, 1), 1 - 10 ** rng.uniform(-9, -1)]))
        scope = scope or pick(rng, ["each", "all"])
        parameters |= {"confidence": confidence, "scope": scope}
        reference = Normal(data, int(np.count_nonzero(root.diagonal())), confidence, scope)
    case = Case(parameters, X, y, reference, cases.usual_questions(rng, space, places), scales)
    if polynomial:
        case.parameters["delta"] = 0.0
        return case
    return cases.with_delta(rng, case, norm)


def with_any_solver(rng: Random, case: Case) -> Case:
    if rng.random() < 0.4:
        case.parameters |= {"basis": "sample", "solver": pick(rng, ["auto", "newton"])}
    else:
        case.parameters["solver"] = pick(rng, ["newton", "socp", "ceres"])
    return case


def some_exact(rng: Random, n: int) -> dict[str, Array]:
    sigma = 10 ** rng.uniform(-1, 1, n)
    sigma[rng.choice(n, min(n - 1, int(rng.integers(1, 3))), replace=False)] = 0
    return {"sigma": sigma}


def rational_quadratic(rng: Random) -> Case:
    unit = 10 ** rng.uniform(-9, 9) if rng.random() < 0.25 else 1.0
    return cases.small_case(rng, spaces.random_space(rng, unit, ["rational_quadratic"]))


def normal_each(rng: Random) -> Case:
    space = any_inputs(rng) if rng.random() < 0.2 else spaces.doubles(rng)
    if rng.random() < 0.15:
        places = space.places(rng, int(rng.integers(2, 10)))
        scales = some_exact(rng, len(places))
        return assumed_case(rng, space, "normal", scope="each", places=places, scales=scales)
    case = assumed_case(rng, space, "normal", scope="each")
    return with_any_solver(rng, case) if rng.random() < 0.3 else case


def normal_all(rng: Random) -> Case:
    space = spaces.doubles(rng)
    case = assumed_case(rng, space, "normal", scope="all")
    many = space.places(rng, int(10 ** rng.uniform(0.3, 3.3)))
    case.questions = [cases.values_at(space, "batch", many, rng.choice(len(many), 5))]
    return case


def normal_adaptive(rng: Random) -> Case:
    space = any_inputs(rng) if rng.random() < 0.2 else spaces.doubles(rng)
    case = assumed_case(rng, space, "normal", scope="adaptive")
    return with_any_solver(rng, case) if rng.random() < 0.3 else case


def new_readings(rng: Random) -> Case:
    noise, scope = pick(rng, ["linf", "normal", "normal"]), pick(rng, ["each", "all", "adaptive"])
    trend = pick(rng, trends.DEGREES) if scope != "adaptive" and rng.random() < 0.4 else None
    case = assumed_case(rng, spaces.doubles(rng), noise, trend, scope=scope)
    scale = {"sigma": 10 ** rng.uniform(-2, 2)} if case.fit_options else {}
    values = [asked for asked in case.questions if not asked.options]
    case.questions = [asked._replace(options={"reading": True} | scale) for asked in values]
    return case


def plain_trend(rng: Random) -> Case:
    return assumed_case(rng, spaces.doubles(rng), pick(rng, NOISES), pick(rng, trends.DEGREES))


def trend_inputs(rng: Random) -> Case:
    """Logarithms, dates and integers beyond a double."""
    return assumed_case(rng, any_inputs(rng), pick(rng, NOISES), pick(rng, trends.DEGREES))


def trend_edges(rng: Random) -> Case:
    """As few samples as terms, exact data, some exact readings, or a delta of 0."""
    space, trend = spaces.doubles(rng), pick(rng, trends.DEGREES)
    edge = pick(rng, ["few", "exact", "some exact", "polynomial"])
    places = determining(rng, space, trend, more=edge == "polynomial")
    if edge in ("exact", "some exact"):
        places = np.vstack([places, space.places(rng, int(rng.integers(1, 6)))])
    return assumed_case(
        rng,
        space,
        pick(rng, NOISES),
        trend,
        places=places,
        scales=some_exact(rng, len(places)) if edge == "some exact" else None,
        exact=edge == "exact",
        polynomial=edge == "polynomial",
    )


def trend_solvers(rng: Random) -> Case:
    return with_any_solver(rng, plain_trend(rng))


def limits(rng: Random) -> Case:
    """The truth's spline starts a whole range before the samples, and its delta is the limit."""
    order = int(rng.integers(1, 3))
    name, trend = [("slope", "constant"), ("curvature", "linear")][order - 1]
    space = any_inputs(rng) if rng.random() < 0.4 else spaces.doubles(rng)
    space = dataclasses.replace(space, inputs=1)
    ends = space.unit * np.array([[0.0005], [0.995]])  # around every query
    places = np.vstack([cases.scattered(rng, space)[:12], ends, space.places(rng, 1)])
    (low,), (high,) = space.points(space.write(ends))
    length = high - low

    def exact(x: truth.Point, y: truth.Point) -> arb:
        u, v = ((1 + (point[0] - low) / length).mid() for point in (x, y))
        return length ** (2 * order) * truth.sobolev(order, u, v)

    sampled = f"{space.unit ** (2 * order)!r}*matern32({space.unit!r})"
    space.kernel = spaces.RandomKernel(sampled, exact, order == 2)
    case = assumed_case(rng, space, pick(rng, NOISES), trend, places=places)
    case.parameters |= {
        name: case.parameters["delta"],
        "kernel": None,
        "delta": None,
        "trend": None,
    }
    case.size = name
    case.questions.append(cases.values_at(space, "edge", ends, (0, 1)))
    return case
